//! What XML and JSON share: a stream of elements written out in full.

use super::Filter;
use super::element::{Course, Cursor, Element, Extent, Member, Shape, Source, Spot};
use anyhow::{Context, Result, bail};
use geo::Rect;
use serde::Deserialize;
use std::collections::BTreeMap;

/// The type of an element.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// A point.
    Node,
    /// A line of nodes.
    Way,
    /// A group of elements.
    Relation,
    /// Overpass's areas and counts, which have no geometry.
    #[default]
    #[serde(other)]
    Other,
}

/// A position as written.
#[derive(Clone, Copy, Deserialize)]
pub struct Degrees {
    /// North.
    pub lat: f64,
    /// East.
    pub lon: f64,
}

/// An element, or a relation's member, with the fields of Overpass JSON.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Record {
    /// Its type.
    #[serde(rename = "type")]
    pub kind: Kind,
    /// Its number among those of its type.
    #[serde(alias = "ref")]
    pub id: i64,
    /// A member's role.
    pub role: String,
    /// A node's latitude.
    pub lat: Option<f64>,
    /// A node's longitude.
    pub lon: Option<f64>,
    /// From `out center`.
    pub center: Option<Degrees>,
    /// From `out geom`.
    pub geometry: Vec<Option<Degrees>>,
    /// A way's nodes.
    pub nodes: Vec<i64>,
    /// A relation's members.
    pub members: Vec<Record>,
    /// Keys and values.
    pub tags: BTreeMap<String, String>,
}

impl Record {
    fn spot(&self) -> Result<Option<Spot>> {
        let at = self.lat.zip(self.lon).or(self.center.map(|at| (at.lat, at.lon)));
        at.map(|(lat, lon)| Spot::new(lat, lon).with_context(|| format!("element {}", self.id))).transpose()
    }

    fn spots(&self) -> Vec<Option<Spot>> {
        self.geometry.iter().map(|at| at.and_then(|at| Spot::new(at.lat, at.lon).ok())).collect()
    }

    fn course(&self) -> Course {
        Course { nodes: self.nodes.clone(), spots: self.spots() }
    }
}

/// Fails for the remark with which Overpass ends a reply that it could not finish.
pub fn check_remark(remark: &str) -> Result<()> {
    if remark.trim_start().starts_with("runtime error") {
        bail!("Overpass did not finish the query: {}", remark.trim());
    }
    Ok(())
}

/// A text format.
pub trait Records {
    /// Visits the elements of one kind, or of all, and returns the declared bounds.
    fn each(&self, only: Option<Kind>, visit: &mut dyn FnMut(&Record) -> Result<()>) -> Result<Option<Rect>>;
}

fn look_up<T: Clone + Default>(
    records: &impl Records,
    kind: Kind,
    ids: &[i64],
    value: impl Fn(&Record) -> Result<Option<T>>,
) -> Result<Vec<T>> {
    let (mut found, mut cursor) = (vec![T::default(); ids.len()], Cursor::new(ids));
    records.each(Some(kind), &mut |record| {
        if let Some(index) = cursor.find(record.id)
            && let Some(value) = value(record)?
        {
            found[index] = value;
        }
        Ok(())
    })?;
    Ok(found)
}

impl<R: Records> Source for R {
    fn elements(&self, filter: &Filter, sink: &mut dyn FnMut(Element) -> Result<()>) -> Result<Option<Rect>> {
        let mut extent = Extent::default();
        let declared = self.each(None, &mut |record| {
            let spot = record.spot()?;
            let drawn = record.members.iter().chain([record]).flat_map(Record::spots).flatten();
            extent.extend(drawn.chain(spot));
            if !record.tags.keys().any(|key| filter.keys.contains_key(key)) {
                return Ok(());
            }
            let (kind, shape) = match record.kind {
                Kind::Node => ("node", None),
                Kind::Way => ("way", Some(Shape::Way(record.course()))),
                Kind::Relation => {
                    let ways = record.members.iter().filter(|member| member.kind == Kind::Way);
                    let members = ways.filter_map(|way| Member::new(way.id, &way.role, way.spots()));
                    ("relation", Some(Shape::Relation(members.collect())))
                }
                Kind::Other => return Ok(()),
            };
            let tags: Vec<_> = record.tags.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect();
            let shape = spot.map(Shape::Point).or(shape);
            shape.and_then(|shape| filter.element(kind, record.id, &tags, shape)).map_or(Ok(()), &mut *sink)
        })?;
        Ok(declared.or(extent.rect()))
    }

    fn ways(&self, ids: &[i64]) -> Result<Vec<Course>> {
        look_up(self, Kind::Way, ids, |way| Ok((way.nodes.len() + way.geometry.len() > 0).then(|| way.course())))
    }

    fn nodes(&self, ids: &[i64]) -> Result<Vec<Option<Spot>>> {
        look_up(self, Kind::Node, ids, |node| Ok(node.spot()?.map(Some)))
    }
}

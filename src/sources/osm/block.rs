//! The contents of one PBF block. Field numbers are those of `osmformat.proto`.

use super::Filter;
use super::element::{Course, Element, Extent, Member, Shape, Spot};
use super::wire::{Fields, repeated};
use anyhow::{Context, Result, ensure};

const NODE: u64 = 1;
const DENSE_NODES: u64 = 2;
/// The field of a group that holds its ways.
pub const WAY: u64 = 3;
const RELATION: u64 = 4;

/// The fields of a node, way or relation.
pub type Entity<'a> = Fields<'a, 11>;

/// The lowest and highest ids in a block.
#[derive(Clone, Copy, Default)]
pub struct Ids {
    /// Of its nodes.
    pub nodes: Option<(i64, i64)>,
    /// Of its ways.
    pub ways: Option<(i64, i64)>,
}

/// An unpacked data block.
pub struct Block<'a> {
    strings: &'a [u8],
    groups: Vec<&'a [u8]>,
    /// Nanodegrees in a unit.
    granularity: f64,
    /// The latitude and longitude of zero, in nanodegrees.
    origin: (f64, f64),
}

impl<'a> Block<'a> {
    /// Finds the block's parts.
    pub fn new(bytes: &'a [u8]) -> Result<Self> {
        let fields = Fields::<21>::of(bytes)?;
        Ok(Self {
            strings: fields.bytes(1)?,
            groups: repeated(bytes, 2).collect::<Result<_>>()?,
            granularity: if fields.has(17) { fields.int(17)? as f64 } else { 100.0 },
            origin: (fields.int(19)? as f64, fields.int(20)? as f64),
        })
    }

    fn spot(&self, latitude: i64, longitude: i64) -> Result<Spot> {
        let degrees = |origin: f64, units: i64| (origin + self.granularity * units as f64) / 1e9;
        Spot::new(degrees(self.origin.0, latitude), degrees(self.origin.1, longitude))
    }

    /// Visits the entities of one kind.
    pub fn each(&self, kind: u64, mut visit: impl FnMut(&Entity<'a>) -> Result<()>) -> Result<()> {
        self.groups.iter().flat_map(|group| repeated(group, kind)).try_for_each(|entity| visit(&Fields::of(entity?)?))
    }

    /// Visits the nodes, with their tags as pairs of string numbers if `tagged`.
    pub fn nodes(&self, tagged: bool, mut visit: impl FnMut(i64, Spot, &[(u64, u64)]) -> Result<()>) -> Result<()> {
        self.each(NODE, |node| visit(node.signed(1)?, self.spot(node.signed(8)?, node.signed(9)?)?, &tags(node)?))?;
        self.each(DENSE_NODES, |dense| {
            let (ids, latitudes, longitudes) = (dense.deltas(1)?, dense.deltas(8)?, dense.deltas(9)?);
            ensure!(ids.len() == latitudes.len() && ids.len() == longitudes.len(), "some nodes have no position");
            let mut numbers = if tagged { dense.numbers(10)? } else { Vec::new() }.into_iter();
            let mut tags = Vec::new();
            for ((id, latitude), longitude) in ids.into_iter().zip(latitudes).zip(longitudes) {
                tags.clear();
                while let Some(key @ 1..) = numbers.next() {
                    tags.push((key, numbers.next().context("a tag has no value")?));
                }
                visit(id, self.spot(latitude, longitude)?, &tags)?;
            }
            Ok(())
        })
    }

    /// A way's nodes, and their positions in a file from `osmium add-locations-to-ways`.
    pub fn course(&self, way: &Entity) -> Result<Course> {
        let spots = way.deltas(9)?.into_iter().zip(way.deltas(10)?).map(|(y, x)| self.spot(y, x).ok());
        Ok(Course { nodes: way.deltas(8)?, spots: spots.collect() })
    }

    /// The range of the block's ids.
    pub fn ids(&self) -> Result<Ids> {
        let widen = |range: &mut Option<(i64, i64)>, id: i64| {
            *range = Some(range.map_or((id, id), |(low, high)| (low.min(id), high.max(id))));
        };
        let mut ids = Ids::default();
        self.each(NODE, |node| node.signed(1).map(|id| widen(&mut ids.nodes, id)))?;
        self.each(DENSE_NODES, |dense| {
            dense.deltas(1).map(|all| all.iter().for_each(|&id| widen(&mut ids.nodes, id)))
        })?;
        self.each(WAY, |way| way.int(1).map(|id| widen(&mut ids.ways, id)))?;
        Ok(ids)
    }

    /// The wanted elements, and the box around all nodes.
    pub fn elements(&self, filter: &Filter) -> Result<(Vec<Element>, Extent)> {
        let strings: Vec<_> = repeated(self.strings, 1).collect::<Result<_>>()?;
        let is_key: Vec<_> = strings.iter().map(|text| filter.keys.keys().any(|key| key.as_bytes() == *text)).collect();
        let promising = |tags: &[(u64, u64)]| tags.iter().any(|&(key, _)| is_key.get(key as usize) == Some(&true));
        let string = |number: u64| {
            strings.get(number as usize).map(|text| String::from_utf8_lossy(text)).context("a string is missing")
        };
        let (mut elements, mut extent) = (Vec::new(), Extent::default());
        let mut offer = |kind, id, tags: &[(u64, u64)], shape| {
            let texts: Vec<_> = tags.iter().map(|&(k, v)| Ok((string(k)?, string(v)?))).collect::<Result<_>>()?;
            let tags: Vec<_> = texts.iter().map(|(key, value)| (&**key, &**value)).collect();
            elements.extend(filter.element(kind, id, &tags, shape));
            Ok(())
        };
        self.nodes(true, |id, spot, tags| {
            extent.extend([spot]);
            let wanted = promising(tags) && filter.circles.cover(spot.coord());
            if wanted { offer("node", id, tags, Shape::Point(spot)) } else { Ok(()) }
        })?;
        self.each(WAY, |way| {
            let tags = tags(way)?;
            if promising(&tags) { offer("way", way.int(1)?, &tags, Shape::Way(self.course(way)?)) } else { Ok(()) }
        })?;
        self.each(RELATION, |relation| {
            const IS_WAY: u64 = 1;
            let tags = tags(relation)?;
            if !promising(&tags) {
                return Ok(());
            }
            let mut members = Vec::new();
            for ((role, id), kind) in
                relation.numbers(8)?.into_iter().zip(relation.deltas(9)?).zip(relation.numbers(10)?)
            {
                if kind == IS_WAY {
                    members.extend(Member::new(id, &string(role)?, Vec::new()));
                }
            }
            offer("relation", relation.int(1)?, &tags, Shape::Relation(members))
        })?;
        Ok((elements, extent))
    }
}

fn tags(entity: &Entity) -> Result<Vec<(u64, u64)>> {
    Ok(entity.numbers(2)?.into_iter().zip(entity.numbers(3)?).collect())
}

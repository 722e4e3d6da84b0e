//! The spatial and time indexes over a source's features.

use super::{namesakes::rename_namesakes, triples::Triples};
use crate::{
    graph::{
        Graph, Node,
        terms::{AS_WKT, HAS_GEOMETRY, parse_geometry},
    },
    model::{Instant, Interval, Metres, Position, Span, Term, lore},
    ontology::Ontology,
};
use anyhow::Result;
use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, TimeDelta};
use geo::{BoundingRect, Geometry, Point};
use oxigraph::model::{NamedNode, NamedOrBlankNode, Triple, TripleRef};
use rstar::{
    AABB, RTree,
    primitives::{GeomWithData, Rectangle},
};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

type Tree = RTree<GeomWithData<Rectangle<[f64; 2]>, usize>>;

/// Something in a source's data that has a place or a time.
#[derive(Debug)]
pub struct Feature {
    pub iri: NamedNode,
    pub geometry: Option<Geometry>,
    /// How far it is felt, where that exceeds the source's reach: an airport that is mapped as a point.
    pub reach: Option<Metres>,
    /// Whether anything says that it is well known.
    pub is_notable: bool,
    /// Changes with any statement about it.
    pub digest: u64,
    instants: Option<Interval>,
    /// Its wall clock, read as UTC.
    walls: Option<Interval>,
}

impl Feature {
    /// When it is, on the timeline of a stop. A stop with no zone is compared by the wall clock.
    pub fn interval_for(&self, span: Span) -> Option<Interval> {
        let offset = TimeDelta::seconds(span.start.time.offset().local_minus_utc().into());
        let by_wall = self.walls.map(|walls| Interval { start: walls.start - offset, end: walls.end - offset });
        if span.is_zoned() { self.instants.or(by_wall) } else { by_wall }
    }

    pub fn has_time(&self) -> bool {
        self.instants.is_some() || self.walls.is_some()
    }
}

/// Some named graphs, held in memory for the many small questions that a source is asked.
#[derive(Debug, Default)]
pub struct Index {
    /// Their statements, the ontology's and any facts, as one default graph.
    pub data: Triples,
    pub features: Vec<Feature>,
    space: Tree,
    time: Tree,
}

impl Index {
    pub fn load(graph: &Graph, names: &[NamedNode], ontology: &Ontology, facts: &[Triple]) -> Result<Self> {
        let mut graphs: Vec<_> = names.iter().map(|name| graph.nodes(name.as_ref())).collect::<Result<_>>()?;
        rename_namesakes(&mut graphs);
        let stated = graphs.iter().flatten().flat_map(|(subject, node)| {
            node.0.iter().map(move |(predicate, object)| TripleRef::new(subject, predicate, object))
        });
        let data = ontology
            .documents
            .iter()
            .flat_map(|document| &document.triples)
            .chain(facts)
            .map(Triple::as_ref)
            .chain(stated)
            .collect();
        let mut features: Vec<_> = graphs.iter().flat_map(|nodes| features(nodes)).collect();
        // Overlapping extracts hold the same features.
        features.sort_by(|a, b| a.iri.cmp(&b.iri));
        features.dedup_by(|a, b| a.iri == b.iri);
        let tree = |bounds: &dyn Fn(&Feature) -> Option<AABB<[f64; 2]>>| {
            let boxes = features
                .iter()
                .enumerate()
                .filter_map(|(at, feature)| Some(GeomWithData::new(bounds(feature)?.into(), at)));
            RTree::bulk_load(boxes.collect())
        };
        let space = tree(&|feature| {
            Some(around(feature.geometry.as_ref()?.bounding_rect()?, feature.reach.unwrap_or_default()))
        });
        let time = tree(&|feature| feature.instants.or(feature.walls).map(during));
        Ok(Self { data, features, space, time })
    }

    /// The features whose bounds come within reach, sorted.
    pub fn near(&self, position: Position, reach: Metres) -> Vec<usize> {
        search(&self.space, around(position.point().bounding_rect(), reach))
    }

    /// The features that hold an instant, sorted.
    pub fn at(&self, instant: Instant) -> Vec<usize> {
        search(&self.time, during(Interval { start: instant, end: instant }))
    }

    /// The features that may overlap the interval in any zone, sorted.
    pub fn about(&self, interval: Interval) -> Vec<usize> {
        search(&self.time, during(interval.padded(TimeDelta::hours(15))))
    }
}

/// The subjects of one graph that have a place or a time.
fn features(nodes: &[(NamedOrBlankNode, Node)]) -> impl Iterator<Item = Feature> {
    let named = nodes.iter().filter_map(|(subject, node)| match subject {
        NamedOrBlankNode::NamedNode(iri) => Some((iri, node)),
        NamedOrBlankNode::BlankNode(_) => None,
    });
    let shapes: FxHashMap<_, _> =
        named.clone().filter_map(|(iri, node)| Some((iri.as_str(), node.text(AS_WKT)?))).collect();
    let features = named.map(move |(iri, node)| {
        let wkt = node.text(AS_WKT).or_else(|| shapes.get(node.text(HAS_GEOMETRY)?).copied());
        let point = || Some(Point::new(node.get(lore::longitude)?, node.get(lore::latitude)?).into());
        let instant = |predicate: &Term| node.get::<DateTime<FixedOffset>>(predicate).map(|time| time.to_utc());
        Feature {
            iri: iri.clone(),
            geometry: wkt.and_then(parse_geometry).or_else(point),
            reach: node.get(lore::reachMetres).map(Metres),
            is_notable: node.text(lore::notability).is_some(),
            digest: node.0.iter().fold(0, |sum, pair| FxBuildHasher.hash_one((iri, pair)).wrapping_add(sum)),
            instants: interval(instant(lore::start), instant(lore::end)),
            walls: walls(node),
        }
    });
    features.filter(|feature| feature.geometry.is_some() || feature.has_time())
}

/// A bare date stands for its whole day.
fn walls(node: &Node) -> Option<Interval> {
    let wall = |predicate: &Term| node.get::<NaiveDateTime>(predicate);
    let day = |predicate: &Term| node.get::<NaiveDate>(predicate);
    let start = wall(lore::localStart).or_else(|| wall(lore::start)).or_else(|| Some(day(lore::start)?.into()));
    let end = wall(lore::localEnd)
        .or_else(|| wall(lore::end))
        .or_else(|| Some(day(lore::end).or(day(lore::start))?.succ_opt()?.into()));
    interval(start.map(|wall| wall.and_utc()), end.map(|wall| wall.and_utc()))
}

fn interval(start: Option<Instant>, end: Option<Instant>) -> Option<Interval> {
    start.map(|start| Interval { start, end: end.unwrap_or(start).max(start) })
}

fn search(tree: &Tree, bounds: AABB<[f64; 2]>) -> Vec<usize> {
    let mut found: Vec<_> = tree.locate_in_envelope_intersecting(bounds).map(|item| item.data).collect();
    found.sort_unstable();
    found
}

fn around(bounds: geo::Rect, reach: Metres) -> AABB<[f64; 2]> {
    let north = reach.0 / Position::METRES_PER_DEGREE;
    let east = north / bounds.center().y.to_radians().cos().max(0.01);
    AABB::from_corners([bounds.min().x - east, bounds.min().y - north], [bounds.max().x + east, bounds.max().y + north])
}

/// An R-tree needs two dimensions, so time is used for both.
fn during(interval: Interval) -> AABB<[f64; 2]> {
    AABB::from_corners([interval.start.timestamp() as f64; 2], [interval.end.timestamp() as f64; 2])
}

//! The spatial and time indexes over a source's features.

use crate::{
    graph::{
        Graph, Node,
        terms::{AS_WKT, HAS_GEOMETRY, parse_geometry},
    },
    model::{Instant, Interval, Metres, Position, Span},
    ontology::Ontology,
};
use anyhow::Result;
use chrono::{DateTime, FixedOffset, NaiveDateTime, TimeDelta};
use geo::{BoundingRect, Geometry, Point};
use oxigraph::model::{Dataset, GraphNameRef, NamedNode, NamedOrBlankNode, QuadRef};
use rstar::{
    AABB, RTree,
    primitives::{GeomWithData, Rectangle},
};
use rustc_hash::FxHashMap;

type Tree = RTree<GeomWithData<Rectangle<[f64; 2]>, usize>>;

const METRES_IN_A_DEGREE: f64 = 111_195.0;

/// Something in a source's data that has a place or a time.
#[derive(Debug)]
pub struct Feature {
    pub iri: NamedNode,
    pub geometry: Option<Geometry>,
    /// How far it is felt, where that exceeds the source's reach: an airport that is mapped as a point.
    pub reach: Option<Metres>,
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
    /// Their statements and the ontology's, as one default graph.
    pub data: Dataset,
    pub features: Vec<Feature>,
    space: Tree,
    time: Tree,
}

impl Index {
    pub fn load(graph: &Graph, names: &[NamedNode], ontology: &Ontology) -> Result<Self> {
        let triples = ontology.documents.iter().flat_map(|document| &document.triples);
        let mut data: Dataset = triples.map(|triple| triple.as_ref().in_graph(GraphNameRef::DefaultGraph)).collect();
        let mut features = Vec::new();
        for name in names {
            let nodes = graph.nodes(name.as_ref())?;
            let key = |subject: &NamedOrBlankNode| crate::graph::terms::text(&subject.clone().into()).to_owned();
            let shapes: FxHashMap<String, &str> =
                nodes.iter().filter_map(|(subject, node)| Some((key(subject), node.text(AS_WKT)?))).collect();
            for (subject, node) in &nodes {
                data.extend(
                    node.0.iter().map(|(predicate, object)| {
                        QuadRef::new(subject, predicate, object, GraphNameRef::DefaultGraph)
                    }),
                );
                let NamedOrBlankNode::NamedNode(iri) = subject else { continue };
                let wkt = node.text(AS_WKT).or_else(|| shapes.get(node.text(HAS_GEOMETRY)?).copied());
                let point = || Some(Point::new(node.get("longitude")?, node.get("latitude")?).into());
                let instant = |name: &str| node.get::<DateTime<FixedOffset>>(name).map(|time| time.to_utc());
                let feature = Feature {
                    iri: iri.clone(),
                    geometry: wkt.and_then(parse_geometry).or_else(point),
                    reach: node.get("reachMetres").map(Metres),
                    instants: interval(instant("start"), instant("end")),
                    walls: interval(
                        wall(node, "localStart").or(wall(node, "start")),
                        wall(node, "localEnd").or(wall(node, "end")),
                    ),
                };
                if feature.geometry.is_some() || feature.has_time() {
                    features.push(feature);
                }
            }
        }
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

fn wall(node: &Node, name: &str) -> Option<Instant> {
    node.get::<NaiveDateTime>(name).map(|wall| wall.and_utc())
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
    let north = reach.0 / METRES_IN_A_DEGREE;
    let east = north / bounds.center().y.to_radians().cos().max(0.01);
    AABB::from_corners([bounds.min().x - east, bounds.min().y - north], [bounds.max().x + east, bounds.max().y + north])
}

/// An R-tree needs two dimensions, so time is used for both.
fn during(interval: Interval) -> AABB<[f64; 2]> {
    AABB::from_corners([interval.start.timestamp() as f64; 2], [interval.end.timestamp() as f64; 2])
}

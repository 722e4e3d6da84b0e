//! What the map of an event draws: its stops and route, over the imported places and the built-in towns.

use super::{Site, sea, spread, tree::EventTree};
use crate::{
    graph::{
        Record,
        terms::{self, AS_WKT, DATA},
    },
    model::{Metres, Position, lore},
    sources::ContextKind,
    sources::gazetteer,
    story::{Role, Story},
    workspace::Workspace,
};
use anyhow::Result;
use geo::{Centroid, Geometry, Simplify};
use itertools::Itertools;
use oxigraph::model::NamedNode;
use rstar::{RTree, primitives::GeomWithData};
use serde_json::{Value, json};

const ROUTE_POINTS: usize = 500;
/// Places are drawn this far from a stop or the route, the best known first.
const SURROUNDINGS: Metres = Metres(1_500.0);
const PLACES: usize = 2_500;
/// Places with these tags are named before shops and restaurants.
const SIGHTS: [&str; 4] = ["historic=", "natural=", "tourism=attraction", "tourism=museum"];
const TOWNS: usize = 500;
/// A town with fewer people is not drawn.
const LABELLED: u32 = 5_000;
/// An outline is kept to about two metres.
const TOLERANCE_DEGREES: f64 = 2e-5;

struct Feature {
    name: Option<String>,
    /// Its first OpenStreetMap tag.
    tag: String,
    notability: f64,
    centre: Position,
    /// The outer rings, as latitude and longitude.
    rings: Vec<Vec<[f64; 2]>>,
}

/// The places of every imported map.
pub struct Atlas {
    features: Vec<Feature>,
    tree: RTree<GeomWithData<[f64; 3], usize>>,
}

impl Atlas {
    pub(super) fn read(workspace: &Workspace) -> Result<Self> {
        let files = workspace.settings.contexts.iter().filter(|context| context.kind == ContextKind::Map);
        let graphs = files.map(|file| file.graph()).chain([NamedNode::new_unchecked(format!("{DATA}graph:overpass"))]);
        let mut features = Vec::new();
        for graph in graphs {
            features.extend(workspace.graph.nodes(graph.as_ref())?.iter().filter_map(|(_, node)| {
                let shape = terms::parse_geometry(node.text(AS_WKT)?)?;
                let centre = shape.centroid()?;
                let polygons = match shape {
                    Geometry::MultiPolygon(polygons) => polygons.0,
                    Geometry::Polygon(polygon) => vec![polygon],
                    _ => Vec::new(),
                };
                let ring = |polygon: &geo::Polygon| {
                    polygon.exterior().simplify(TOLERANCE_DEGREES).coords().map(|at| rounded(at.y, at.x)).collect()
                };
                Some(Feature {
                    name: node.text(lore::translation).or(node.label()).map(String::from),
                    tag: node.get(lore::code).unwrap_or_default(),
                    notability: node.get(lore::notability).unwrap_or_default(),
                    centre: Position::new(centre.y(), centre.x())?,
                    rings: polygons.iter().map(ring).collect(),
                })
            }));
        }
        let points = features.iter().zip(0..).map(|(feature, at)| GeomWithData::new(feature.centre.cartesian(), at));
        Ok(Self { tree: RTree::bulk_load(points.collect()), features })
    }

    fn around(&self, points: &[Position]) -> Vec<Value> {
        // Points within a few hundred metres of each other have the same surroundings.
        let cell = |point: &&Position| point.cartesian().map(|metres| (metres / 400.0) as i64);
        let mut distances = rustc_hash::FxHashMap::default();
        for point in points.iter().unique_by(cell) {
            let near = self.tree.nearest_neighbor_iter_with_distance_2(point.cartesian());
            for (found, squared) in near.take_while(|(_, squared)| *squared <= SURROUNDINGS.0.powi(2)) {
                let least = distances.entry(found.data).or_insert(squared);
                *least = squared.min(*least);
            }
        }
        let rank = |&(at, squared): &(usize, f64)| {
            let feature = &self.features[at];
            let is_sight = SIGHTS.iter().any(|tag| feature.tag.starts_with(tag));
            squared.sqrt() / SURROUNDINGS.0
                - 2.0 * feature.notability
                - f64::from(is_sight || !feature.rings.is_empty())
        };
        let best = distances.into_iter().sorted_by(|a, b| rank(a).total_cmp(&rank(b)).then(a.0.cmp(&b.0)));
        let place = |(at, _): (usize, f64)| {
            let Feature { name, tag, centre, rings, .. } = &self.features[at];
            json!({ "name": name, "tag": tag, "at": pair(*centre), "rings": rings })
        };
        best.take(PLACES).map(place).collect()
    }
}

impl EventTree {
    /// The map of an event. `name` gives a stop's label, and what `is_shown` refuses is left out.
    pub(super) fn map(
        &self,
        workspace: &Workspace,
        atlas: &Atlas,
        at: usize,
        name: &dyn Fn(usize) -> String,
        is_shown: &dyn Fn(Position) -> bool,
    ) -> Result<Value> {
        let details = self.details(workspace, self.within(at))?;
        let stops =
            self.within(at).zip(details).filter(|&(inner, _)| inner == at || self.events[inner].role == Role::Tag);
        let stops = stops.filter_map(|(at, detail)| Some((at, detail.position.filter(|&at| is_shown(at))?)));
        let stops = stops.collect_vec();
        let frames = self.all_frames(workspace, at)?;
        let route = spread(&frames, ROUTE_POINTS)
            .map(|frame| Story::of(&workspace.graph).position(Record::iri(frame.id).as_str()));
        let route: Vec<Position> = route.flatten_ok().filter_ok(|&at| is_shown(at)).try_collect()?;
        let points = stops.iter().map(|stop| stop.1).chain(route.iter().copied()).collect_vec();
        let region = points.get(points.len() / 2).map(|&centre| {
            (centre, Metres(2.5 * points.iter().map(|point| point.distance(centre).0).fold(40_000.0, f64::max)))
        });
        let id = |at: usize| self.events[at].short_id();
        let stop =
            |&(at, position): &(usize, Position)| json!({ "id": id(at), "name": name(at), "at": pair(position) });
        Ok(json!({
            "stops": stops.iter().map(stop).collect_vec(),
            "route": route.into_iter().map(pair).dedup().collect_vec(),
            "places": atlas.around(&points),
            "towns": region.map(|(centre, reach)| towns(centre, reach)).unwrap_or_default(),
            "seas": region.map(|(centre, reach)| sea::around(centre, reach)).unwrap_or_default(),
        }))
    }
}

impl Site {
    pub(super) fn atlas(&self) -> Result<&Atlas> {
        self.atlas.get(|| Atlas::read(&self.workspace))
    }

    /// What the map of an event draws, as JSON.
    pub fn map(&self, id: &str) -> Result<Value> {
        let at = self.tree.find(&self.workspace, id)?;
        self.tree.map(&self.workspace, self.atlas()?, at, &|at| self.tree.events[at].label.clone(), &|_| true)
    }
}

/// The towns within reach of a point. The large and the near come first.
fn towns(middle: Position, reach: Metres) -> Vec<Value> {
    let near = gazetteer::towns_within(middle, reach).filter(|(town, _)| town.population >= LABELLED);
    let near = near.sorted_by_key(|(town, metres)| (1e6 * metres.0.max(100_000.0) / f64::from(town.population)) as u64);
    // A label needs no more than a kilometre's precision.
    let coarse = |centre: Position| pair(centre).map(|degrees| (degrees * 100.0).round() / 100.0);
    near.take(TOWNS).map(|(town, _)| json!({ "name": town.names.english, "at": coarse(town.centre) })).collect()
}

fn pair(position: Position) -> [f64; 2] {
    rounded(position.latitude, position.longitude)
}

fn rounded(latitude: f64, longitude: f64) -> [f64; 2] {
    [latitude, longitude].map(|degrees| (degrees * 1e5).round() / 1e5)
}

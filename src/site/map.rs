//! What the map of an event draws: its stops and route, over the imported places and the built-in towns.

use super::{Site, coast, spread, tree::EventTree};
use crate::{
    graph::{
        Record,
        terms::{self, AS_WKT, DATA},
    },
    model::{Fix, Metres, Position, lore},
    sources::{
        ContextKind,
        gazetteer::{self, Town},
        read_tracks,
    },
    story::{Role, Story},
    workspace::Workspace,
};
use anyhow::Result;
use geo::{Centroid, Geometry, Simplify};
use itertools::Itertools;
use oxigraph::model::NamedNode;
use rstar::{RTree, primitives::GeomWithData};
use serde_json::{Value, json};
use std::cmp::Reverse;

const ROUTE_POINTS: usize = 500;
const TRACK_POINTS: usize = 4_000;
/// The towns of an event are those of this many of its points.
const VISITED: usize = 80;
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
        let id = |at: usize| self.events[at].short_id();
        let stop =
            |&(at, position): &(usize, Position)| json!({ "id": id(at), "name": name(at), "at": pair(position) });
        Ok(json!({
            "stops": stops.iter().map(stop).collect_vec(),
            "route": route.into_iter().map(pair).dedup().collect_vec(),
            "places": atlas.around(&points),
            "towns": towns(&points, workspace.settings.language.code()),
            "land": coast::around(&points),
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
        let mut map =
            self.tree.map(&self.workspace, self.atlas()?, at, &|at| self.tree.events[at].label.clone(), &|_| true)?;
        map["tracks"] =
            self.tracks(at)?.into_iter().map(|line| json!(line.into_iter().map(pair).dedup().collect_vec())).collect();
        Ok(map)
    }

    /// The stretches of the imported tracks that an event's photos lie on.
    fn tracks(&self, at: usize) -> Result<Vec<Vec<Position>>> {
        let tracks = self.tracks.get(|| Ok(read_tracks(&self.workspace.settings.contexts)))?;
        let frames = self.tree.all_frames(&self.workspace, at)?;
        let mut photos = Vec::new();
        for frame in spread(&frames, ROUTE_POINTS).filter(|_| !tracks.is_empty()) {
            let position = self.story().position(Record::iri(frame.id).as_str())?;
            photos.extend(frame.instant().zip(position.map(|position| Fix { position, error: None })));
        }
        let lines = tracks.iter().flat_map(|track| track.followed_by(&photos)).collect_vec();
        let step = lines.iter().map(Vec::len).sum::<usize>().div_ceil(TRACK_POINTS).max(1);
        Ok(lines.into_iter().map(|line| line.iter().step_by(step).chain(line.last()).copied().collect()).collect())
    }
}

/// The towns of some points, those with most of them first, and then the large and near towns around them.
fn towns(points: &[Position], language: &str) -> Vec<Value> {
    let Some(&middle) = points.get(points.len() / 2) else { return Vec::new() };
    let reach = Metres(2.5 * points.iter().map(|point| point.distance(middle).0).fold(40_000.0, f64::max));
    let near = gazetteer::towns_within(middle, reach).filter(|(town, _)| town.population >= LABELLED);
    let near = near
        .k_smallest_by_key(TOWNS, |(town, metres)| (1e6 * metres.0.max(100_000.0) / f64::from(town.population)) as u64);
    let visited = spread(points, VISITED).filter_map(|&point| gazetteer::drawing_town(point)).collect_vec();
    let counts = visited.iter().counts_by(|town| town.names);
    let visited = visited.iter().sorted_by_key(|town| Reverse(counts[&town.names] as u64 * u64::from(town.population)));
    let all = visited.map(|&town| (town, true)).chain(near.map(|(town, _)| (town, false)));
    // A label needs no more than a kilometre's precision.
    let coarse = |centre: Position| pair(centre).map(|degrees| (degrees * 100.0).round() / 100.0);
    let label = |(town, is_visited): (&Town, bool)| json!({ "name": town.names.in_language(language), "at": coarse(town.centre), "isVisited": is_visited });
    all.unique_by(|(town, _)| std::ptr::from_ref(*town)).map(label).collect()
}

fn pair(position: Position) -> [f64; 2] {
    rounded(position.latitude, position.longitude)
}

fn rounded(latitude: f64, longitude: f64) -> [f64; 2] {
    [latitude, longitude].map(|degrees| (degrees * 1e5).round() / 1e5)
}

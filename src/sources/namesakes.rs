//! Keeps apart the features of different files that have one identifier and are not the same place.
//!
//! Extracts of OpenStreetMap share their identifiers, but editors and converters number each file from the start.

use crate::{
    graph::{
        Node,
        terms::{AS_WKT, minted, parse_geometry},
    },
    model::{Metres, Position, lore},
};
use geo::{BoundingRect, Coord, Rect};
use itertools::Itertools;
use oxigraph::model::NamedOrBlankNode;

/// Between an older and a newer extract, a place may have been renamed on the spot, or moved this far under its name.
const SAME_SPOT: Metres = Metres(10.0);
const MOVED: Metres = Metres(1000.0);

/// Where several graphs give one subject to different places, gives each an IRI from what is said about it.
pub fn rename_namesakes(graphs: &mut [Vec<(NamedOrBlankNode, Node)>]) {
    if graphs.len() < 2 {
        return;
    }
    let placed = graphs.iter_mut().flatten().filter(|(_, node)| node.text(AS_WKT).and(node.text(lore::code)).is_some());
    for mut namesakes in placed.into_group_map_by(|(subject, _)| subject.clone()).into_values() {
        namesakes.sort_by_cached_key(|(_, node)| description(node));
        // For each, the first that is the same place.
        let first_alike = |at: usize| (0..at).find(|&other| is_same_place(&namesakes[at].1, &namesakes[other].1));
        let places = (0..namesakes.len()).map(|at| first_alike(at).unwrap_or(at)).collect_vec();
        if !places.iter().all_equal() {
            for (at, place) in places.into_iter().enumerate() {
                namesakes[at].0 = minted("place", description(&namesakes[place].1)).into();
            }
        }
    }
}

fn description(node: &Node) -> String {
    format!("{:?}", (node.text(AS_WKT), node.label(), node.all(lore::code)))
}

fn is_same_place(a: &Node, b: &Node) -> bool {
    let bounds = |node: &Node| parse_geometry(node.text(AS_WKT)?)?.bounding_rect();
    let Some((first, second)) = bounds(a).zip(bounds(b)) else { return true };
    let is_alike = a.label() == b.label() && (a.label().is_some() || a.all(lore::code) == b.all(lore::code));
    if is_alike {
        // An extract that cuts a large place off has only a part of it.
        let near = nearest_in(first, second.center());
        distance(near, nearest_in(second, near)) <= MOVED
    } else {
        distance(first.center(), second.center()) <= SAME_SPOT
    }
}

fn nearest_in(bounds: Rect, to: Coord) -> Coord {
    Coord { x: to.x.clamp(bounds.min().x, bounds.max().x), y: to.y.clamp(bounds.min().y, bounds.max().y) }
}

fn distance(a: Coord, b: Coord) -> Metres {
    let [a, b] = [a, b].map(|point| Position { latitude: point.y, longitude: point.x });
    a.distance(b)
}

//! From the pieces of a way or relation to an outline or a point.

use super::Feature;
use super::circles::Circles;
use super::element::{Extent, Spot};
use crate::model::Position;
use geo::coordinate_position::{CoordPos, coord_pos_relative_to_ring};
use geo::orient::Direction;
use geo::{
    Area, BoundingRect, Contains, Coord, Distance, Euclidean, InteriorPoint, Length, LineString, MultiPolygon, Orient,
    Polygon, Simplify,
};
use std::collections::BTreeMap;

/// Rings with more points than this are simplified.
const DETAILED: usize = 64;
/// How far simplification may move an edge: 2 m, in degrees.
const TOLERANCE: f64 = 2.0 / Position::METRES_PER_DEGREE;
/// A clipped ring is closed with a straight line up to this share of its length.
const BRIDGE: f64 = 0.35;

/// The stretches of ways that the file has positions for.
#[derive(Default)]
pub struct Pieces {
    outer: Vec<Vec<Spot>>,
    inner: Vec<Vec<Spot>>,
    /// Whether the file lacks some of the ways or nodes.
    pub clipped: bool,
}

impl Pieces {
    /// Adds a way, which is cut where a position is missing.
    pub fn add(&mut self, spots: &[Option<Spot>], inner: bool) {
        self.clipped |= spots.is_empty() || spots.contains(&None);
        let stretches = spots.split(Option::is_none).filter(|stretch| !stretch.is_empty());
        let side = if inner { &mut self.inner } else { &mut self.outer };
        side.extend(stretches.map(|stretch| stretch.iter().flatten().copied().collect()));
    }

    /// Whether no position is known.
    pub fn is_empty(&self) -> bool {
        self.outer.is_empty() && self.inner.is_empty()
    }

    /// Gives the feature its geometry, if that reaches a circle. What encloses nothing is treated as a line.
    pub fn place(self, mut feature: Feature, area: bool, circles: &Circles) -> Option<Feature> {
        let mut extent = Extent::default();
        extent.extend(self.outer.iter().flatten().copied());
        if !circles.may_reach(extent.rect()?) {
            return None;
        }
        // An extract often holds only the stretch of a neighbour's border that runs around its own land.
        let bridge = self.clipped && feature.admin_level.is_none();
        let (shells, lines) = if area { rings(self.outer, bridge) } else { (Vec::new(), lines(self.outer).collect()) };
        let outline = polygons(shells, rings(self.inner, bridge).0);
        let point = if circles.overlap(&outline) {
            let inside = outline.interior_point()?.0;
            feature.outline = Some(outline);
            inside
        } else {
            circles.nearest(&lines)?
        };
        feature.position = position(point);
        Some(feature)
    }
}

/// The position of a point with x as longitude.
pub fn position(point: Coord) -> Position {
    Position { latitude: point.y, longitude: point.x }
}

fn lines(chains: Vec<Vec<Spot>>) -> impl Iterator<Item = LineString> {
    chains.into_iter().map(|mut chain| {
        chain.resize(chain.len().max(2), chain[0]);
        chain.into_iter().map(Spot::coord).collect()
    })
}

/// The closed rings that the pieces make, and the lines that are left.
fn rings(pieces: Vec<Vec<Spot>>, bridge: bool) -> (Vec<LineString>, Vec<LineString>) {
    let encloses = |line: &LineString| {
        let gap = Euclidean.distance(line.0[0], line.0[line.0.len() - 1]);
        line.0.len() >= 4 && (gap == 0.0 || bridge && gap <= BRIDGE * Euclidean.length(line))
    };
    let (mut rings, rest): (Vec<_>, _) = lines(join(pieces)).partition(encloses);
    for ring in &mut rings {
        ring.close();
        if ring.0.len() > DETAILED {
            *ring = simplified(ring);
        }
    }
    (rings, rest)
}

fn simplified(ring: &LineString) -> LineString {
    // Douglas-Peucker recurses once a point at worst, so it is given a stretch at a time.
    const STRETCH: usize = 500;
    let mut points = Vec::new();
    for start in (0..ring.0.len() - 1).step_by(STRETCH) {
        let stretch = LineString::new(ring.0[start..ring.0.len().min(start + STRETCH + 1)].to_vec());
        points.pop();
        points.extend(stretch.simplify(TOLERANCE));
    }
    if points.len() >= 4 { LineString::new(points) } else { ring.clone() }
}

/// Joins pieces that share an end, whatever their order and direction.
fn join(mut pieces: Vec<Vec<Spot>>) -> Vec<Vec<Spot>> {
    if pieces.len() < 2 {
        return pieces;
    }
    let mut ends: BTreeMap<Spot, Vec<usize>> = BTreeMap::new();
    for (index, piece) in pieces.iter().enumerate().filter(|(_, piece)| piece.first() != piece.last()) {
        for end in [piece[0], piece[piece.len() - 1]] {
            ends.entry(end).or_default().push(index);
        }
    }
    let mut chains = Vec::new();
    for index in 0..pieces.len() {
        let mut chain = std::mem::take(&mut pieces[index]);
        for _direction in 0..2 {
            while let Some(&end) = chain.last().filter(|&end| *end != chain[0]) {
                let Some(next) = ends.get_mut(&end).and_then(Vec::pop) else { break };
                let mut piece = std::mem::take(&mut pieces[next]);
                if piece.first() != Some(&end) {
                    piece.reverse();
                }
                chain.extend(piece.into_iter().skip(1));
            }
            chain.reverse();
        }
        if !chain.is_empty() {
            chains.push(chain);
        }
    }
    chains
}

/// Gives each hole to the smallest shell around it, so that an island's pond belongs to the island.
fn polygons(shells: Vec<LineString>, holes: Vec<LineString>) -> MultiPolygon {
    let mut polygons: Vec<_> = shells.into_iter().map(|shell| Polygon::new(shell, Vec::new())).collect();
    polygons.sort_by_cached_key(|polygon| polygon.unsigned_area().to_bits());
    let boxes: Vec<_> = polygons.iter().map(BoundingRect::bounding_rect).collect();
    for hole in holes {
        // Simplification may have moved the shell's edge past a point or two of the hole, so several points vote.
        let voters = || hole.coords().step_by(hole.0.len().div_ceil(5));
        let holds = |shell: &Polygon| {
            let outside = voters().filter(|&&at| coord_pos_relative_to_ring(at, shell.exterior()) == CoordPos::Outside);
            2 * outside.count() < voters().count()
        };
        let bounds = hole.bounding_rect();
        let fits = |index: usize| {
            boxes[index]
                .zip(bounds)
                .is_some_and(|(a, b)| a.contains(&b.center()) && a.width() + 2.0 * TOLERANCE >= b.width())
        };
        if let Some(index) = (0..polygons.len()).find(|&index| fits(index) && holds(&polygons[index])) {
            polygons[index].interiors_push(hole);
        }
    }
    MultiPolygon::new(polygons).orient(Direction::Default)
}

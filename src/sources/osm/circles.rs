//! The wanted circles, and what reaches into them.

use crate::model::{Metres, Position};
use anyhow::{Result, ensure};
use geo::indexed::IntervalTreeMultiPolygon;
use geo::{BoundingRect, Contains, Coord, Line, LineString, MultiPolygon, Rect};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

const MAX_CIRCLES: usize = 1_000_000;

/// The box around a circle. Near the date line its longitudes run past ±180.
pub fn degrees_around(centre: Position, radius: Metres) -> Rect {
    let y = radius.0 / Position::METRES_PER_DEGREE;
    let half = Coord { x: (y / centre.latitude.to_radians().cos()).min(180.0), y };
    Rect::new(centre.point().0 - half, centre.point().0 + half)
}

/// A circle in the plane that touches the Earth at its centre.
struct Circle {
    centre: Coord,
    /// The length of a degree of longitude, in degrees of latitude.
    squeeze: f64,
    /// In degrees of latitude.
    radius: f64,
}

impl Circle {
    /// The squared distance from the centre to the line's nearest point, and that point, if it is in the circle.
    fn reach(&self, line: Line) -> Option<(f64, Coord)> {
        let flat = |offset: Coord| Coord { x: offset.x * self.squeeze, y: offset.y };
        let dot = |a: Coord, b: Coord| a.x * b.x + a.y * b.y;
        let (along, to_centre) = (flat(line.delta()), flat(self.centre - line.start));
        let length = dot(along, along);
        let share = if length > 0.0 { (dot(along, to_centre) / length).clamp(0.0, 1.0) } else { 0.0 };
        let gap = to_centre - along * share;
        (dot(gap, gap) <= self.radius.powi(2)).then(|| (dot(gap, gap), line.start + line.delta() * share))
    }
}

/// Circles in a spatial index.
pub struct Circles(RTree<GeomWithData<Rectangle<[f64; 2]>, Circle>>);

impl Circles {
    /// Fails for a circle that is not on the Earth, or for too many.
    pub fn new(near: &[(Position, Metres)]) -> Result<Self> {
        ensure!(near.len() <= MAX_CIRCLES, "{} places are wanted, and the limit is {MAX_CIRCLES}", near.len());
        let mut near = near.to_vec();
        near.sort_by_key(|(at, radius)| [at.latitude, at.longitude, radius.0].map(f64::to_bits));
        near.dedup();
        let mut entries = Vec::new();
        for (at, radius) in near {
            let real = at.latitude.abs() <= 90.0 && at.longitude.abs() <= 180.0 && (0.0..=4e7).contains(&radius.0);
            ensure!(real, "{radius} around {}, {} is no circle on the Earth", at.latitude, at.longitude);
            let around = degrees_around(at, radius);
            // A circle across the date line is entered on both sides.
            for shift in [0.0, -360.0, 360.0].map(|x| Coord { x, y: 0.0 }) {
                let (low, high) = (around.min() + shift, around.max() + shift);
                if low.x <= 180.0 && high.x >= -180.0 {
                    let (centre, squeeze) = (at.point().0 + shift, at.latitude.to_radians().cos());
                    let circle = Circle { centre, squeeze, radius: radius.0 / Position::METRES_PER_DEGREE };
                    entries.push(GeomWithData::new(Rectangle::from_corners(low.into(), high.into()), circle));
                }
            }
        }
        Ok(Self(RTree::bulk_load(entries)))
    }

    fn around(&self, rect: Rect) -> impl Iterator<Item = &Circle> {
        let envelope = AABB::from_corners(rect.min().into(), rect.max().into());
        self.0.locate_in_envelope_intersecting(envelope).map(|entry| &entry.data)
    }

    fn reached(&self, lines: impl Iterator<Item = Line>) -> impl Iterator<Item = (f64, Coord)> {
        lines.flat_map(|line| self.around(line.bounding_rect()).filter_map(move |circle| circle.reach(line)))
    }

    /// A quick test that is false for most boxes that reach no circle.
    pub fn may_reach(&self, rect: Rect) -> bool {
        self.around(rect).next().is_some()
    }

    /// Whether a circle holds the point.
    pub fn cover(&self, point: Coord) -> bool {
        self.reached([Line::new(point, point)].into_iter()).next().is_some()
    }

    /// Of the lines' points that lie in a circle, the nearest to its centre.
    pub fn nearest(&self, lines: &[LineString]) -> Option<Coord> {
        self.reached(lines.iter().flat_map(LineString::lines)).min_by(|a, b| a.0.total_cmp(&b.0)).map(|hit| hit.1)
    }

    /// Whether the outline's edge enters a circle, or a circle lies inside it.
    pub fn overlap(&self, outline: &MultiPolygon) -> bool {
        const WORTH_AN_INDEX: usize = 32;
        let rings = outline.iter().flat_map(|polygon| polygon.interiors().iter().chain([polygon.exterior()]));
        let mut centres = outline.bounding_rect().into_iter().flat_map(|rect| self.around(rect)).map(|c| c.centre);
        centres.by_ref().take(WORTH_AN_INDEX).any(|centre| outline.contains(&centre))
            || self.reached(rings.flat_map(LineString::lines)).next().is_some()
            || centres.next().is_some_and(|first| {
                let index = IntervalTreeMultiPolygon::new(outline);
                centres.chain([first]).any(|centre| index.contains(&centre))
            })
    }
}

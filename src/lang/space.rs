//! The ground that an event covers. Everything takes one pass over the fixes, with no trigonometry for each.

use crate::model::{Fix, Metres, Position};
use std::f64::consts::PI;

const DEGREE: f64 = Position::METRES_PER_DEGREE;

/// A difference of longitudes, taken the short way round.
fn wrapped(degrees: f64) -> f64 {
    if degrees.abs() > 180.0 { degrees - 360f64.copysign(degrees) } else { degrees }
}

/// Metres in a degree of longitude at the fix.
fn parallel(fix: &Fix) -> f64 {
    DEGREE * fix.position.latitude.to_radians().cos().max(1e-6)
}

/// The bounding box of some fixes, each padded by its accuracy. West and east are degrees from `meridian`, so that
/// a box can cross the date line.
#[derive(Clone, Copy)]
struct Bounds {
    meridian: f64,
    west: f64,
    east: f64,
    south: f64,
    north: f64,
}

impl Bounds {
    fn around(fix: &Fix, meridian: f64, parallel: f64) -> Self {
        let (x, y) = (wrapped(fix.position.longitude - meridian), fix.position.latitude);
        let (dx, dy) = (fix.accuracy().0 / parallel, fix.accuracy().0 / DEGREE);
        Self { meridian, west: x - dx, east: x + dx, south: y - dy, north: y + dy }
    }

    fn of(fixes: &[Fix]) -> Option<Self> {
        let first = fixes.first()?;
        let parallel = parallel(first);
        fixes.iter().map(|fix| Self::around(fix, first.position.longitude, parallel)).reduce(|a, b| Self {
            west: a.west.min(b.west),
            east: a.east.max(b.east),
            south: a.south.min(b.south),
            north: a.north.max(b.north),
            ..a
        })
    }

    /// Degrees of longitude between the boxes, zero where they share some.
    fn longitude_gap(self, other: Self) -> f64 {
        let centre = |bounds: Self| wrapped(bounds.meridian + (bounds.west + bounds.east) / 2.0);
        let widths = self.east - self.west + other.east - other.west;
        (wrapped(centre(self) - centre(other)).abs() - widths / 2.0).max(0.0)
    }

    fn touches(self, other: Self) -> bool {
        self.south <= other.north && other.south <= self.north && self.longitude_gap(other) == 0.0
    }
}

/// The distance between the bounding boxes; `None` unless both have fixes.
pub(super) fn distance(a: &[Fix], b: &[Fix]) -> Option<Metres> {
    let (a, b) = (Bounds::of(a)?, Bounds::of(b)?);
    let (low, high) = (a.south.max(b.south), a.north.min(b.north));
    // Where the boxes share latitudes, they come closest at the one nearest a pole.
    let poleward = if low.abs() > high.abs() { low } else { high };
    let (from, to) = if low <= high { (poleward, poleward) } else { (low, high) };
    let point = |latitude: f64, longitude| Position { latitude: latitude.clamp(-90.0, 90.0), longitude };
    Some(point(from, 0.0).distance(point(to, a.longitude_gap(b))))
}

/// Whether every inner fix could lie in the outer bounding box; `None` unless both have fixes.
pub(super) fn inside(inner: &[Fix], outer: &[Fix]) -> Option<bool> {
    let (parallel, outer) = (parallel(inner.first()?), Bounds::of(outer)?);
    Some(inner.iter().all(|fix| Bounds::around(fix, outer.meridian, parallel).touches(outer)))
}

/// The widest gap between two fixes; `None` for fewer than two.
///
/// Only the outermost pairs along eight axes are measured. One axis lies within 11.25° of the true diameter, so the
/// result is at most 2% short of it.
pub(super) fn extent(fixes: &[Fix]) -> Option<Metres> {
    const AXES: usize = 8;
    let [first, _, ..] = fixes else { return None };
    let parallel = parallel(first);
    let axes: [_; AXES] = std::array::from_fn(|axis| (PI * axis as f64 / AXES as f64).sin_cos());
    let mut outermost = [[(f64::MIN, first); 2]; AXES];
    for fix in fixes {
        let x = wrapped(fix.position.longitude - first.position.longitude) * parallel;
        let y = (fix.position.latitude - first.position.latitude) * DEGREE;
        for ((sin, cos), ends) in axes.iter().zip(&mut outermost) {
            let along = x * cos + y * sin;
            for (end, reach) in ends.iter_mut().zip([along - fix.accuracy().0, -along - fix.accuracy().0]) {
                if reach > end.0 {
                    *end = (reach, fix);
                }
            }
        }
    }
    Some(Metres(outermost.iter().map(|[(_, a), (_, b)]| a.gap(**b).0).fold(0.0, f64::max)))
}

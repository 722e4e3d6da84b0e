//! The land, for a map that has no tiles. `data/README.md` describes its source.

use crate::model::{Metres, Position};
use flate2::read::GzDecoder;
use geo::{Coord, LineString, Simplify};
use std::{io::Read, sync::LazyLock};

const STEPS_TO_THE_DEGREE: f64 = 300.0;
/// How closely an outline is followed near an event, in the region around it, and in the rest of the world.
const TOLERANCES_DEGREES: [f64; 3] = [0.0, 0.04, 0.4];
/// How far from the event the first two reach.
const REACHES: [Metres; 2] = [Metres(120_000.0), Metres(1_000_000.0)];
/// The event's points are rounded to cells of this side. So they are few, and the detail shows none of them.
const CELL: Metres = Metres(100_000.0);

struct Corner {
    /// Latitude and longitude.
    degrees: [f64; 2],
    cell: [i16; 3],
    /// The coarsest of the tolerances that keeps it.
    level: usize,
}

static RINGS: LazyLock<Vec<Vec<Corner>>> = LazyLock::new(|| {
    let mut bytes = Vec::new();
    let mut compressed = GzDecoder::new(&include_bytes!("../../data/coast.bin.gz")[..]);
    compressed.read_to_end(&mut bytes).expect("the built-in coast is valid");
    let mut numbers = bytes.as_chunks().0.iter().map(|&bytes| i32::from_le_bytes(bytes));
    let ring = || {
        let (count, mut at) = (numbers.next()?, [0; 2]);
        let mut corner = |_| {
            at = [at[0] + numbers.next()?, at[1] + numbers.next()?];
            Some(Coord { y: f64::from(at[0]), x: f64::from(at[1]) } / STEPS_TO_THE_DEGREE)
        };
        Some(corners(&(0..count).map_while(&mut corner).collect()))
    };
    std::iter::from_fn(ring).collect()
});

fn corners(ring: &LineString) -> Vec<Corner> {
    let corner = |point: &Coord| Corner {
        degrees: [point.y, point.x].map(|degrees| (degrees * 1000.0).round() / 1000.0),
        cell: cell(Position { latitude: point.y, longitude: point.x }),
        level: 0,
    };
    let mut corners: Vec<_> = ring.coords().map(corner).collect();
    for (level, &tolerance) in TOLERANCES_DEGREES.iter().enumerate().skip(1) {
        let kept = ring.simplify_idx(tolerance);
        // An islet shrinks to a few corners, and is then left out.
        let is_seen = kept.len() > 4;
        kept.into_iter().filter(|_| is_seen).for_each(|at| corners[at].level = level);
    }
    corners
}

fn cell(position: Position) -> [i16; 3] {
    position.cartesian().map(|metres| (metres / CELL.0).round() as i16)
}

/// Reads the outlines, so that the first map need not.
pub fn prepare() {
    LazyLock::force(&RINGS);
}

/// The rings of all land, in more detail the nearer they are to some points.
pub fn around(points: &[Position]) -> Vec<Vec<[f64; 2]>> {
    let mut cells: Vec<_> = points.iter().copied().map(cell).collect();
    cells.sort_unstable();
    cells.dedup();
    // Neighbouring corners are mostly in one cell.
    let mut last = ([i16::MAX; 3], 0);
    let mut level = |cell: [i16; 3]| {
        if cell != last.0 {
            let squared = |other: &[i16; 3]| cell.iter().zip(other).map(|(a, b)| i32::from(a - b).pow(2)).sum::<i32>();
            let distance = f64::from(cells.iter().map(squared).min().unwrap_or(i32::MAX)).sqrt() * CELL.0;
            last = (cell, REACHES.iter().filter(|reach| distance > reach.0 + CELL.0).count());
        }
        last.1
    };
    let mut kept = |ring: &Vec<Corner>| -> Vec<_> {
        ring.iter().filter(|corner| corner.level >= level(corner.cell)).map(|corner| corner.degrees).collect()
    };
    RINGS.iter().map(&mut kept).filter(|ring| ring.len() > 3).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use geo::{Contains, Point, Polygon};

    #[test]
    fn the_irish_sea_parts_ireland_from_scotland() {
        let rings = around(&[Position { latitude: 55.0, longitude: -6.0 }]);
        let land: Vec<_> = rings.into_iter().map(|ring| Polygon::new(ring.into(), Vec::new())).collect();
        let island = |latitude, longitude| land.iter().position(|ring| ring.contains(&Point::new(latitude, longitude)));
        let [belfast, dublin, glasgow, london] =
            [(54.58, -5.95), (53.34, -6.3), (55.86, -4.25), (51.55, -0.13)].map(|(north, east)| island(north, east));
        assert!(belfast.is_some() && glasgow.is_some() && belfast != glasgow);
        assert_eq!((dublin, london, island(55.25, -5.93)), (belfast, glasgow, None));
    }
}

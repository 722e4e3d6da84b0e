//! The few spots at which ordinary days are mostly photographed: home, work, the grandparents'.
//!
//! No map has them, so the café next door would otherwise name every day that is spent there.

use crate::model::{Position, Shot};
use chrono::{Datelike, NaiveDate};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

/// A spot is a cell of about 55 m with the eight around it.
const CELLS_PER_DEGREE: f64 = 2_000.0;
/// A haunt has photos on this many days of a year, and on this share of the days of that year's commonest spot.
const FEWEST_DAYS: usize = 3;
const SHARE: f64 = 0.3;

type Cell = (i32, [i32; 2]);

/// Marks the shots of ordinary days that were taken at a haunt.
pub fn mark(shots: &mut [Shot]) {
    let visit = |shot: &Shot| {
        let (day, position) = shot.day().zip(shot.fix().map(|fix| fix.position))?;
        Some((cell(day.year(), position), day))
    };
    let visits = shots.iter().filter_map(visit).dedup().unique().into_group_map();
    let days_around = |&(year, [north, east]): &Cell| {
        let around =
            (-1..=1).cartesian_product(-1..=1).filter_map(|(up, on)| visits.get(&(year, [north + up, east + on])));
        around.flatten().collect::<FxHashSet<&NaiveDate>>().len()
    };
    let days: FxHashMap<Cell, usize> = visits.keys().map(|cell| (*cell, days_around(cell))).collect();
    let most = days.iter().map(|((year, _), days)| (*year, *days)).into_grouping_map().max();
    for shot in shots {
        shot.is_at_haunt = visit(shot)
            .is_some_and(|(cell, _)| days[&cell] >= FEWEST_DAYS && days[&cell] as f64 >= SHARE * most[&cell.0] as f64);
    }
}

fn cell(year: i32, Position { latitude, longitude }: Position) -> Cell {
    let shrink = latitude.round().to_radians().cos();
    (year, [latitude, longitude * shrink].map(|degrees| (degrees * CELLS_PER_DEGREE).floor() as i32))
}

//! The places that photos show, at the scale of a town or of a neighbourhood.

use crate::model::{Metres, Position, Shot};
use chrono::{Datelike, NaiveDate};
use itertools::Itertools;
use rayon::prelude::*;
use rstar::{RTree, primitives::GeomWithData};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

/// Cells of the grid in one degree: about a kilometre each.
const CELLS_PER_DEGREE: f64 = 100.0;

/// A cell of the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    north: i32,
    east: i32,
}

impl Cell {
    pub fn of(position: Position) -> Self {
        let index = |degrees: f64| (degrees * CELLS_PER_DEGREE).round() as i32;
        Self { north: index(position.latitude), east: index(position.longitude) }
    }

    pub fn centre(self) -> Position {
        let degrees = |index: i32| f64::from(index) / CELLS_PER_DEGREE;
        Position { latitude: degrees(self.north), longitude: degrees(self.east) }
    }
}

/// A day with a photo in a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Visit {
    pub day: NaiveDate,
    pub cell: Cell,
}

/// Every visit that some shots show, sorted.
pub fn visits(shots: &[Shot]) -> Vec<Visit> {
    let visit = |shot: &Shot| Some(Visit { day: shot.day()?, cell: Cell::of(shot.whereabouts()?.position) });
    let mut visits = shots.iter().filter_map(visit).dedup().collect_vec();
    visits.par_sort_unstable();
    visits.dedup();
    visits
}

/// A number that the days of one week share.
pub fn week(day: NaiveDate) -> i32 {
    day.num_days_from_ce() / 7
}

/// The cells of some sorted visits, those that are visited in the most weeks first.
pub fn busiest_cells(visits: &[Visit]) -> impl Iterator<Item = Cell> + use<> {
    let weeks = visits.iter().map(|visit| (visit.cell, week(visit.day))).unique().counts_by(|(cell, _)| cell);
    weeks.into_iter().sorted_unstable_by_key(|&(cell, weeks)| (Reverse(weeks), cell)).map(|(cell, _)| cell)
}

/// A region, known by its busiest cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Region(Cell);

/// The region of each visited cell: that of the nearest busier centre within the radius, or else one of its own.
pub fn regions(visits: &[Visit], radius: Metres) -> FxHashMap<Cell, Region> {
    let mut centres: RTree<GeomWithData<[f64; 3], Cell>> = RTree::new();
    let mut regions = FxHashMap::default();
    for cell in busiest_cells(visits) {
        let point = cell.centre().cartesian();
        let nearest = centres.nearest_neighbor(point).map(|centre| centre.data);
        let centre = nearest.filter(|centre| centre.centre().distance(cell.centre()) <= radius);
        if centre.is_none() {
            centres.insert(GeomWithData::new(point, cell));
        }
        regions.insert(cell, Region(centre.unwrap_or(cell)));
    }
    regions
}

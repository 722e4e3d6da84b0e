//! The places and days for which context is kept. They are coarse, so that most new photos need no new import.

use crate::model::{CameraTime, Interval, Metres, Position, Shot};
use chrono::{NaiveDate, NaiveTime, TimeDelta};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

/// Cells of the grid in one degree.
const CELLS: f64 = 200.0;

/// Where and when there are photos.
#[derive(Clone, Debug, Default)]
pub struct Need {
    cells: BTreeSet<(i32, i32)>,
    days: BTreeSet<NaiveDate>,
    visits: BTreeSet<((i32, i32), NaiveDate)>,
}

impl Need {
    /// No point of a cell is further than this from its centre.
    pub const CELL_RADIUS: Metres = Metres(400.0);

    /// Every place of a map this near to a photo is kept.
    pub const NEAR: Metres = Metres(600.0);

    /// What some shots need.
    pub fn of<'a>(shots: impl IntoIterator<Item = &'a Shot<'a>>) -> Self {
        let coarse = |shot: &Shot| {
            let cell = shot.whereabouts().map(|fix| {
                ((fix.position.latitude * CELLS).round() as i32, (fix.position.longitude * CELLS).round() as i32)
            });
            // The camera's own day too, since a calendar is evidence for repairing its clock.
            let own_day = shot.photo.camera_time.and_then(CameraTime::reading).map(|time| time.date());
            (cell, shot.instant().map(|instant| instant.date_naive()), own_day)
        };
        let all: FxHashSet<_> = shots.into_iter().map(coarse).collect();
        Self {
            cells: all.iter().filter_map(|(cell, ..)| *cell).collect(),
            days: all.iter().flat_map(|(_, day, own_day)| [*day, *own_day]).flatten().collect(),
            visits: all.iter().filter_map(|(cell, day, _)| cell.zip(*day)).collect(),
        }
    }

    fn centre((north, east): (i32, i32)) -> Position {
        Position { latitude: f64::from(north) / CELLS, longitude: f64::from(east) / CELLS }
    }

    /// The centres of the cells that hold photos.
    pub fn places(&self) -> Vec<Position> {
        self.cells.iter().copied().map(Self::centre).collect()
    }

    /// Each UTC day with photos.
    pub fn days(&self) -> impl Iterator<Item = Interval> {
        let starts = self.days.iter().map(|day| day.and_time(NaiveTime::MIN).and_utc());
        starts.map(|start| Interval { start, end: start + TimeDelta::days(1) })
    }

    /// The cells themselves, with x as longitude.
    pub fn areas(&self) -> impl Iterator<Item = geo::Rect> {
        let corner = |centre: Position, side: f64| (centre.longitude + side / CELLS, centre.latitude + side / CELLS);
        self.places().into_iter().map(move |centre| geo::Rect::new(corner(centre, -0.5), corner(centre, 0.5)))
    }

    /// Each cell's centre with each UTC day on which it has photos.
    pub fn visits(&self) -> Vec<(Position, NaiveDate)> {
        self.visits.iter().map(|&(cell, day)| (Self::centre(cell), day)).collect()
    }

    /// The days with photos and those beside them, as sorted intervals that do not overlap.
    pub fn windows(&self) -> Vec<Interval> {
        let mut windows: Vec<Interval> = Vec::new();
        for window in self.days().map(|day| day.padded(TimeDelta::days(1))) {
            match windows.last_mut() {
                Some(last) if last.end >= window.start => last.end = window.end,
                _ => windows.push(window),
            }
        }
        windows
    }
}

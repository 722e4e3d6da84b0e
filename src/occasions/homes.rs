//! A home is a place that is returned to over months. There can be several, and they change over the years.

use crate::model::{Metres, Position, Shot};
use chrono::{Datelike, NaiveDate};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// Cells of the grid in one degree: about a kilometre each.
const CELLS: f64 = 100.0;
/// Everyday life around one home reaches this far.
const REGION: Metres = Metres(25_000.0);
/// A month's homes are judged from this many days on each side of it.
const WINDOW: i32 = 183;
/// A home has photos in this many weeks and months of the window, and in this share of the main home's weeks.
const FEWEST_WEEKS: usize = 6;
const FEWEST_MONTHS: usize = 4;
const LEAST_SHARE: f64 = 0.25;
/// A home is lived in when it has photos in this many of so many weeks before or after.
const LIVED_WEEKS: usize = 4;
const SIDE: i32 = 10;

/// A home that the user has stated.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Home {
    /// Degrees north.
    pub latitude: f64,
    /// Degrees east.
    pub longitude: f64,
    /// The first day, if it was not always home.
    pub from: Option<NaiveDate>,
    /// The last day, if it is no longer home.
    pub to: Option<NaiveDate>,
}

impl Home {
    fn position(&self) -> Position {
        Position { latitude: self.latitude, longitude: self.longitude }
    }

    fn holds(&self, day: NaiveDate) -> bool {
        self.from.is_none_or(|from| from <= day) && self.to.is_none_or(|to| day <= to)
    }
}

/// The homes of each week.
pub struct Homes<'a> {
    found: BTreeMap<i32, Vec<Position>>,
    stated: &'a [Home],
}

impl<'a> Homes<'a> {
    /// Finds the homes among some shots. Those that the user has stated outrank them.
    pub fn find(shots: &[Shot], stated: &'a [Home]) -> Self {
        let visit = |shot: &Shot| {
            let position = shot.whereabouts()?.position;
            Some((
                shot.time?.time.date_naive(),
                ((position.latitude * CELLS).round() as i32, (position.longitude * CELLS).round() as i32),
            ))
        };
        let visits = shots.iter().filter_map(visit).collect::<BTreeSet<_>>().into_iter().collect_vec();
        let mut found = BTreeMap::new();
        for month in visits.chunk_by(|a, b| (a.0.year(), a.0.month()) == (b.0.year(), b.0.month())) {
            let middle = month[0].0.with_day(15).unwrap_or_default().num_days_from_ce();
            let from = |day: i32| visits.partition_point(|visit| visit.0.num_days_from_ce() < day);
            let homes = most_visited(&visits[from(middle - WINDOW)..from(middle + WINDOW)]);
            found.extend(month.iter().map(|(day, _)| week(day)).dedup().map(|week| (week, lived_in(&homes, week))));
        }
        Self { found, stated }
    }

    /// Every home of any time, whether it was stated or found.
    pub fn all(&self) -> impl Iterator<Item = Position> {
        let found = self.found.values().flatten().unique_by(|home| (home.latitude.to_bits(), home.longitude.to_bits()));
        self.stated.iter().map(Home::position).chain(found.copied())
    }

    /// Whether a home is stated for that day, or was found in the weeks around it.
    pub fn is_known(&self, day: NaiveDate) -> bool {
        let mut around = self.found.range(week(&day) - SIDE..=week(&day) + SIDE);
        self.stated.iter().any(|home| home.holds(day)) || around.any(|(_, homes)| !homes.is_empty())
    }

    /// The distance to the nearest home of that day. Where the user has stated one, only stated ones count.
    pub fn distance(&self, position: Position, day: NaiveDate) -> Option<Metres> {
        let stated = self.stated.iter().filter(|home| home.holds(day)).map(Home::position);
        let found = self.found.get(&week(&day)).into_iter().flatten().copied();
        let nearest = |homes: &mut dyn Iterator<Item = Position>| {
            homes.map(|home| home.distance(position).0).reduce(f64::min).map(Metres)
        };
        nearest(&mut stated.into_iter()).or_else(|| nearest(&mut found.into_iter()))
    }
}

fn week(day: &NaiveDate) -> i32 {
    day.num_days_from_ce() / 7
}

/// Around a move both homes are returned to. While one is lived in, a visit to the other is a trip.
fn lived_in(homes: &[(Position, Vec<i32>)], week: i32) -> Vec<Position> {
    let sides = |weeks: &[i32]| {
        [week - SIDE..=week, week..=week + SIDE]
            .map(|side| weeks.iter().filter(|week| side.contains(*week)).count() >= LIVED_WEEKS)
    };
    let is_settled = homes.iter().any(|(_, weeks)| sides(weeks) == [true; 2]);
    homes.iter().filter(|(_, weeks)| !is_settled || sides(weeks) != [false; 2]).map(|(centre, _)| *centre).collect()
}

/// The busiest cell of each region that is returned to often enough, with the weeks in which it is.
fn most_visited(visits: &[(NaiveDate, (i32, i32))]) -> Vec<(Position, Vec<i32>)> {
    let cells = visits.iter().map(|(day, cell)| (*cell, *day)).into_group_map();
    let busiest = cells
        .into_iter()
        .sorted_by_cached_key(|(cell, days)| (std::cmp::Reverse(days.iter().map(week).dedup().count()), *cell));
    let mut regions: Vec<(Position, Vec<NaiveDate>)> = Vec::new();
    for ((north, east), days) in busiest {
        let centre = Position { latitude: f64::from(north) / CELLS, longitude: f64::from(east) / CELLS };
        match regions.iter_mut().find(|region| region.0.distance(centre) <= REGION) {
            Some(region) => region.1.extend(days),
            None => regions.push((centre, days)),
        }
    }
    let weeks = |days: &[NaiveDate]| days.iter().map(week).unique().count();
    let most = regions.iter().map(|(_, days)| weeks(days)).max().unwrap_or_default();
    let is_home = |days: &[NaiveDate]| {
        // Two holidays at one resort can touch four months, but not four stretches of a month that lie apart.
        let stretches = days
            .iter()
            .sorted()
            .coalesce(|first, next| if (*next - *first).num_days() < 28 { Ok(first) } else { Err((first, next)) });
        weeks(days) >= FEWEST_WEEKS
            && weeks(days) as f64 >= LEAST_SHARE * most as f64
            && stretches.count() >= FEWEST_MONTHS
    };
    regions
        .into_iter()
        .filter(|(_, days)| is_home(days))
        .map(|(centre, days)| (centre, days.iter().map(week).unique().collect()))
        .collect()
}

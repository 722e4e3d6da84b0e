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

/// The homes of each month.
pub struct Homes<'a> {
    found: BTreeMap<(i32, u32), Vec<Position>>,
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
        let months: BTreeSet<_> = visits.iter().map(|(day, _)| (day.year(), day.month())).collect();
        let homes_of = |(year, month): (i32, u32)| {
            let middle = NaiveDate::from_ymd_opt(year, month, 15).unwrap_or_default().num_days_from_ce();
            let from = |day: i32| visits.partition_point(|visit| visit.0.num_days_from_ce() < day);
            ((year, month), most_visited(&visits[from(middle - WINDOW)..from(middle + WINDOW)]))
        };
        Self { found: months.into_iter().map(homes_of).collect(), stated }
    }

    /// The distance to the nearest home of that day. Where the user has stated one, only stated ones count.
    pub fn distance(&self, position: Position, day: NaiveDate) -> Option<Metres> {
        let holds = |home: &&Home| home.from.is_none_or(|from| from <= day) && home.to.is_none_or(|to| day <= to);
        let stated = self
            .stated
            .iter()
            .filter(holds)
            .map(|home| Position { latitude: home.latitude, longitude: home.longitude });
        let found = self.found.get(&(day.year(), day.month())).into_iter().flatten().copied();
        let nearest = |homes: &mut dyn Iterator<Item = Position>| {
            homes.map(|home| home.distance(position).0).reduce(f64::min).map(Metres)
        };
        nearest(&mut stated.into_iter()).or_else(|| nearest(&mut found.into_iter()))
    }
}

/// The busiest cell of each region that is returned to often enough.
fn most_visited(visits: &[(NaiveDate, (i32, i32))]) -> Vec<Position> {
    let week = |day: &NaiveDate| day.num_days_from_ce() / 7;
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
    regions.into_iter().filter(|(_, days)| is_home(days)).map(|(centre, _)| centre).collect()
}

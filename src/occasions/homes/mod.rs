//! A home is where the time between occasions is spent. There can be several, and they change over the years.

mod periods;
mod regions;

pub(super) use regions::week;

use crate::model::{Metres, Position, Shot, nearest};
use chrono::{NaiveDate, TimeDelta};
use itertools::Itertools;
use periods::{Period, main_periods, presences, second_periods};
use regions::{Cell, Region, Visit, busiest_cells, regions, visits};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

/// Everyday life around one home reaches this far.
const TOWN: Metres = Metres(25_000.0);
/// A move within a town, and a place that is often gone to, are told at this scale.
const NEIGHBOURHOOD: Metres = Metres(5_000.0);
/// Further from its photos than this, a home is only presumed.
const LATELY: TimeDelta = TimeDelta::weeks(10);
/// The weeks on each side of a day that make the year around it.
pub(super) const HALF_YEAR: i32 = 26;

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
    /// Where it is.
    pub fn position(&self) -> Position {
        Position { latitude: self.latitude, longitude: self.longitude }
    }

    /// Whether it is home on a day.
    pub fn holds(&self, day: NaiveDate) -> bool {
        self.from.is_none_or(|from| from <= day) && self.to.is_none_or(|to| day <= to)
    }
}

/// A home that the photos show.
#[derive(Clone, Debug, PartialEq)]
pub struct FoundHome {
    /// The middle of its busiest square kilometre.
    pub position: Position,
    /// The days with photos in its town, in order. There is at least one.
    pub days: Vec<NaiveDate>,
    /// Whether another home had more of the time.
    pub is_second: bool,
    /// Its busiest square kilometre in each half year. A move of a few streets shows only in these.
    centres: Vec<Position>,
    /// The days on which it counts. A main home counts from the last day at the one before to the first at the next.
    counts: RangeInclusive<NaiveDate>,
}

/// The homes of a library.
pub struct Homes<'a> {
    /// Those that the photos show, by their first day.
    pub found: Vec<FoundHome>,
    stated: &'a [Home],
    neighbourhoods: FxHashMap<Cell, Region>,
    /// The weeks with photos in each neighbourhood, in order.
    weeks: FxHashMap<Region, Vec<i32>>,
}

impl<'a> Homes<'a> {
    /// Finds the homes among some shots. Those that the user has stated outrank them.
    pub fn find(shots: &[Shot], stated: &'a [Home]) -> Self {
        let visits = visits(shots);
        let towns = regions(&visits, TOWN);
        let neighbourhoods = regions(&visits, NEIGHBOURHOOD);
        let in_towns = presences(&visits, &towns);
        let main = main_periods(&in_towns).into_iter().filter(Period::is_lived_in).collect_vec();
        let second = second_periods(&in_towns, &main);
        let visits_of = |period: &Period| {
            during(&visits, period).iter().copied().filter(|visit| towns[&visit.cell] == period.region()).collect_vec()
        };
        let addresses = main.iter().flat_map(|period| addresses(&visits_of(period), &neighbourhoods));
        let mut found = addresses.collect_vec();
        extend_to_neighbours(&mut found);
        let second = second.iter().filter_map(|period| FoundHome::of(&visits_of(period)));
        // A second home's photos are few, so it was there some while before the first and after the last.
        let widened = |home: FoundHome| {
            let counts = *home.counts.start() - LATELY..=*home.counts.end() + LATELY;
            FoundHome { is_second: true, counts, ..home }
        };
        found.extend(second.map(widened));
        found.sort_by_key(|home| (home.days[0], Cell::of(home.position)));
        let mut weeks: FxHashMap<Region, Vec<i32>> = FxHashMap::default();
        visits.iter().for_each(|visit| weeks.entry(neighbourhoods[&visit.cell]).or_default().push(week(visit.day)));
        weeks.values_mut().for_each(Vec::dedup);
        Self { found, stated, neighbourhoods, weeks }
    }

    /// Wherever a home of any time may be, whether it was stated or found.
    pub fn all(&self) -> impl Iterator<Item = Position> {
        let found = self.found.iter().flat_map(|home| home.centres.iter().chain([&home.position]).copied());
        self.stated.iter().map(Home::position).chain(found)
    }

    /// Whether a home is stated for that day, or has photos in the weeks around it.
    pub fn is_known(&self, day: NaiveDate) -> bool {
        let is_seen = |home: &FoundHome| nearest(&home.days, day, |day| *day).is_some_and(|(_, gap)| gap <= LATELY);
        self.stated.iter().any(|home| home.holds(day)) || self.found.iter().any(is_seen)
    }

    /// The distance to the nearest home of that day. Where the user has stated one, only stated ones count.
    pub fn distance(&self, position: Position, day: NaiveDate) -> Option<Metres> {
        let mut stated = self.stated.iter().filter(|home| home.holds(day)).map(Home::position);
        let mut found = self.found.iter().filter(|home| home.counts.contains(&day)).map(|home| home.position);
        let least = |homes: &mut dyn Iterator<Item = Position>| {
            homes.map(|home| home.distance(position).0).reduce(f64::min).map(Metres)
        };
        least(&mut stated).or_else(|| least(&mut found))
    }

    /// In how many weeks of the year around a day there are photos in a position's neighbourhood.
    pub fn weeks_at(&self, position: Position, day: NaiveDate) -> usize {
        let Some(region) = self.neighbourhoods.get(&Cell::of(position)) else { return 0 };
        let before = |offset: i32| self.weeks[region].partition_point(|&other| other < week(day) + offset);
        before(HALF_YEAR) - before(-HALF_YEAR)
    }
}

impl FoundHome {
    /// The home that some sorted visits show.
    fn of(visits: &[Visit]) -> Option<Self> {
        let half_year = |visit: &Visit| week(visit.day) / HALF_YEAR;
        let halves = visits.chunk_by(|a, b| half_year(a) == half_year(b));
        Some(Self {
            centres: halves.filter_map(|half| busiest_cells(half).next()).unique().map(Cell::centre).collect(),
            position: busiest_cells(visits).next()?.centre(),
            days: visits.iter().map(|visit| visit.day).dedup().collect(),
            is_second: false,
            counts: visits.first()?.day..=visits.last()?.day,
        })
    }
}

/// Those of some sorted visits that fall within a period.
fn during<'v>(visits: &'v [Visit], period: &Period) -> &'v [Visit] {
    let start = visits.partition_point(|visit| visit.day < period.first());
    &visits[start..visits.partition_point(|visit| visit.day <= period.last())]
}

/// The homes in one town, one after another, from the sorted visits to it.
fn addresses(visits: &[Visit], neighbourhoods: &FxHashMap<Cell, Region>) -> Vec<FoundHome> {
    let periods = main_periods(&presences(visits, neighbourhoods));
    let moves = periods.iter().skip(1).map(Period::first).collect_vec();
    let moves_by = |visit: &Visit| moves.partition_point(|&day| day <= visit.day);
    visits.chunk_by(|a, b| moves_by(a) == moves_by(b)).filter_map(FoundHome::of).collect()
}

/// People live somewhere in the years without photos too, so each main home counts until the next one is seen.
fn extend_to_neighbours(homes: &mut [FoundHome]) {
    let seen = homes.iter().map(|home| home.counts.clone()).collect_vec();
    for (at, home) in homes.iter_mut().enumerate() {
        let from = at.checked_sub(1).map_or(NaiveDate::MIN, |before| *seen[before].end());
        home.counts = from..=seen.get(at + 1).map_or(NaiveDate::MAX, |next| *next.start());
    }
}

//! Which region was lived in, and when.
//!
//! Most photos are taken away from home, so their number misleads. What counts is time: each day with photos stands for
//! the days around it that have none. The main homes are the sequence of regions that accounts for the most time, less a
//! cost for each move.

use super::regions::{Cell, Region, Visit, week};
use chrono::{Datelike, NaiveDate};
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// A lone day with photos stands for at most this many days on each side of it.
const REACH_DAYS: f64 = 14.0;
/// Days with photos this close together share that reach: a run of them is how a holiday looks.
const RUN_DAYS: i64 = 3;
/// The days that a move costs. A stay that ends where it began takes two, so under half a year it is a trip.
const MOVE_DAYS: f64 = 90.0;
/// A home accounts for at least this many days.
const FEWEST_DAYS: f64 = 56.0;
/// It accounts for this share of its period, or for the smaller share if it is seen in so many months of the calendar,
/// which a place for summer holidays is not.
const MOST_OF_PERIOD: f64 = 0.5;
const SOME_OF_PERIOD: f64 = 0.05;
const FEWEST_MONTHS: usize = 4;
/// A second home accounts for this share of at least so many days, and has photos in so many weeks of them.
const SECOND_SHARE: f64 = 0.25;
const SECOND_DAYS: f64 = 183.0;
const SECOND_WEEKS: usize = 12;

/// A day with photos in a region.
#[derive(Clone, Copy, Debug)]
pub struct Presence {
    pub day: NaiveDate,
    pub region: Region,
    /// How many days it stands for.
    weight: f64,
}

/// The presences in one region while it is lived in, in order. There is at least one.
#[derive(Clone, Debug)]
pub struct Period(Vec<Presence>);

impl Period {
    pub fn region(&self) -> Region {
        self.0[0].region
    }

    pub fn first(&self) -> NaiveDate {
        self.0[0].day
    }

    pub fn last(&self) -> NaiveDate {
        self.0[self.0.len() - 1].day
    }

    /// Whether it looks like living somewhere, and not like going there now and then.
    pub fn is_lived_in(&self) -> bool {
        let days: f64 = self.0.iter().map(|presence| presence.weight).sum();
        let months = self.0.iter().map(|presence| presence.day.month()).unique().count();
        let least_share = if months >= FEWEST_MONTHS { SOME_OF_PERIOD } else { MOST_OF_PERIOD };
        days >= FEWEST_DAYS.max(least_share * days_between(self.first(), self.last()))
    }
}

fn days_between(first: NaiveDate, last: NaiveDate) -> f64 {
    (last - first).num_days() as f64
}

/// The presences of some sorted visits, in order.
pub fn presences(visits: &[Visit], regions: &FxHashMap<Cell, Region>) -> Vec<Presence> {
    let days = visits.iter().map(|visit| visit.day).dedup().collect_vec();
    let mut presences = Vec::new();
    for (at, same_day) in visits.chunk_by(|a, b| a.day == b.day).enumerate() {
        let day = days[at];
        let up_to = |offset: i64| days.partition_point(|other| (*other - day).num_days() <= offset);
        let reach = REACH_DAYS / (up_to(RUN_DAYS) - up_to(-RUN_DAYS - 1)) as f64;
        let neighbours = [at.checked_sub(1).map(|before| &days[before]), days.get(at + 1)];
        let half_way = |other: Option<&NaiveDate>| other.map_or(0.5, |other| days_between(day, *other).abs() / 2.0);
        let weight = neighbours.into_iter().map(|other| half_way(other).min(reach)).sum();
        let seen = same_day.iter().map(|visit| regions[&visit.cell]).sorted().dedup();
        presences.extend(seen.map(|region| Presence { day, region, weight }));
    }
    presences
}

/// A sequence of presences, by the days that it accounts for and the index of its last.
#[derive(Clone, Copy, Default)]
struct Path {
    days: f64,
    last: Option<usize>,
}

impl Path {
    /// The one that accounts for more, and this one in a tie.
    fn or_better(self, other: Self) -> Self {
        if other.days > self.days { other } else { self }
    }
}

/// The periods of the best sequence, in order. This is Viterbi's algorithm, and linear, because a path gains only on the
/// days when its region is seen.
pub fn main_periods(presences: &[Presence]) -> Vec<Period> {
    let mut best_in: FxHashMap<Region, Path> = FxHashMap::default();
    let mut best = Path::default();
    let mut predecessors = Vec::with_capacity(presences.len());
    for same_day in presences.chunk_by(|a, b| a.day == b.day) {
        let moved = Path { days: best.days - MOVE_DAYS, ..best };
        for presence in same_day {
            let path = best_in.entry(presence.region).or_default();
            let before = path.or_better(moved);
            *path = Path { days: before.days + presence.weight, last: Some(predecessors.len()) };
            predecessors.push(before.last);
            best = best.or_better(*path);
        }
    }
    let mut chosen = std::iter::successors(best.last, |&at| predecessors[at]).map(|at| presences[at]).collect_vec();
    chosen.reverse();
    chosen.chunk_by(|a, b| a.region == b.region).map(|period| Period(period.to_vec())).collect()
}

/// The periods in which another region is lived in beside the main home, as by a student or at weekends.
pub fn second_periods(presences: &[Presence], main: &[Period]) -> Vec<Period> {
    let is_main = |presence: &Presence| {
        let period = main.get(main.partition_point(|period| period.last() < presence.day));
        period.is_some_and(|period| period.region() == presence.region && period.first() <= presence.day)
    };
    let by_region = presences.iter().copied().filter(|it| !is_main(it)).into_group_map_by(|it| it.region);
    let is_lasting = |period: &Period| {
        let weeks = period.0.iter().map(|presence| week(presence.day)).dedup().count();
        weeks >= SECOND_WEEKS && days_between(period.first(), period.last()) >= SECOND_DAYS
    };
    by_region.values().flat_map(|own| dense_periods(own)).filter(is_lasting).collect()
}

/// The stretches of one region's presences that account for more than `SECOND_SHARE` of their time. Each runs to where
/// its surplus is highest, as in Kadane's algorithm.
fn dense_periods(presences: &[Presence]) -> Vec<Period> {
    let mut periods: Vec<std::ops::Range<usize>> = Vec::new();
    let mut surplus = 0.0;
    let mut highest = 0.0;
    for (at, presence) in presences.iter().enumerate() {
        surplus -= SECOND_SHARE * days_between(presences[at.saturating_sub(1)].day, presence.day);
        // Otherwise the surplus of some years would carry a period across years of absence.
        if surplus <= f64::max(0.0, highest - SECOND_SHARE * SECOND_DAYS) {
            periods.push(at..at);
            surplus = 0.0;
            highest = 0.0;
        }
        surplus += presence.weight;
        if let Some(period) = periods.last_mut().filter(|_| surplus > highest) {
            period.end = at + 1;
            highest = surplus;
        }
    }
    periods.into_iter().map(|range| Period(presences[range].to_vec())).collect()
}

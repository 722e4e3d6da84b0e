//! Where each person is on each day.

use super::{
    Recipe, log_normal,
    world::{FAR_TOWNS, TOWNS, VENUES, scattered},
};
use crate::model::{Metres, Position};
use chrono::{Datelike, NaiveDate, TimeDelta};
use fastrand::Rng;
use itertools::Itertools;

const LAST_YEAR: i32 = 2024;
/// How many a year.
const TRIPS: f64 = 7.0;
const DAYS_OUT: f64 = 8.0;
const GATHERINGS: f64 = 5.0;
/// The share of the trips that one person makes alone, and of those during which the other travels elsewhere.
const ALONE: f64 = 0.3;
const BOTH_APART: f64 = 0.2;
/// The chance of no photo on a day within a trip, and of some on a person's ordinary day.
const IDLE: f64 = 0.15;
const ORDINARY: f64 = 0.45;
const LONG_STAY_DAYS: std::ops::Range<usize> = 70..130;
/// The photos a year at which a day has its usual number of stops.
const USUAL_PHOTOS: f64 = 10_000.0;

/// What an episode is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Sort {
    /// More than 50 km from home.
    Trip,
    /// Within 35 km of home.
    DayOut,
    Gathering,
}

/// An occasion, as it really was.
pub struct Episode {
    pub sort: Sort,
    pub title: String,
    pub has_camera: bool,
    /// Whether the camera's clock was left on the time at home.
    pub keeps_home_time: bool,
}

/// Somewhere that photos are taken.
pub struct Halt {
    pub position: Position,
    pub venue: Option<String>,
    pub exposure: f64,
    /// Its share of the photos, before they are scaled to the total.
    pub weight: f64,
}

/// The stops that some people make together on one day.
pub struct Outing {
    pub day: NaiveDate,
    pub people: &'static [usize],
    pub town: usize,
    pub home: usize,
    pub episode: Option<usize>,
    pub halts: Vec<Halt>,
}

const BOTH: &[usize] = &[0, 1];

struct Diary<'a> {
    random: &'a mut Rng,
    episodes: Vec<Episode>,
    outings: Vec<Outing>,
    /// How many times the usual number of stops a day has.
    pace: f64,
    /// The first day on which each person is back.
    back: [NaiveDate; 2],
    home: usize,
}

/// The episodes, and the outings in order of their days.
pub fn live(recipe: &Recipe, has_long_stay: bool, random: &mut Rng) -> (Vec<Episode>, Vec<Outing>) {
    let new_year = |year: i32| NaiveDate::from_yo_opt(year, 1).unwrap_or_default();
    let (first, end) = (new_year(LAST_YEAR + 1 - i32::from(recipe.years)), new_year(LAST_YEAR + 1));
    let days = (end - first).num_days() as f64;
    let moves = [0.25, 0.6].map(|share| first + TimeDelta::days((days * (share + 0.15 * random.f64())) as i64));
    let pace = (recipe.photos as f64 / f64::from(recipe.years) / USUAL_PHOTOS).sqrt().clamp(0.5, 3.0);
    let mut diary = Diary { random, episodes: Vec::new(), outings: Vec::new(), pace, back: [first; 2], home: 0 };
    let mut long_stay = has_long_stay.then(|| first + TimeDelta::days((days * 0.85) as i64));
    for day in first.iter_days().take_while(|day| *day < end) {
        diary.home = moves.iter().filter(|moved| **moved <= day).count();
        if long_stay.take_if(|start| *start <= day && diary.is_everyone_back(day)).is_some() {
            diary.long_stay(day);
        }
        diary.day(day);
    }
    diary.outings.sort_by_key(|outing| outing.day);
    (diary.episodes, diary.outings)
}

impl Diary<'_> {
    /// People are at home for a day at least between two occasions.
    fn is_everyone_back(&self, day: NaiveDate) -> bool {
        self.back.iter().all(|back| *back < day)
    }

    /// Months in one town abroad, with photos as few as on ordinary days.
    fn long_stay(&mut self, start: NaiveDate) {
        let town = self.random.usize(FAR_TOWNS);
        let episode = self.episode(Sort::Trip, &format!("Stay in {}", TOWNS[town].0));
        for day in start.iter_days().take(self.random.usize(LONG_STAY_DAYS)).filter(|day| day.year() <= LAST_YEAR) {
            let stops = if self.random.f64() < ORDINARY { 1.4 } else { 0.0 };
            let halts = self.halts(stops, 4.0, |random| TOWNS[town].sight(random));
            self.go(day, BOTH, town, Some(episode), halts);
        }
    }

    fn day(&mut self, day: NaiveDate) {
        let draw = if self.is_everyone_back(day) { self.random.f64() * 300.0 } else { f64::MAX };
        let house = TOWNS[self.home].venue(usize::MAX).position;
        if draw < TRIPS && self.random.f64() < ALONE {
            let person = self.random.usize(..2);
            let town = self.trip(day, &BOTH[person..=person], None);
            if self.random.f64() < BOTH_APART {
                self.trip(day, &BOTH[1 - person..=1 - person], Some(town));
            }
        } else if draw < TRIPS {
            self.trip(day, BOTH, None);
        } else if draw < TRIPS + DAYS_OUT {
            let (episode, goal) =
                (self.episode(Sort::DayOut, "Walk"), scattered(house, 12_000.0..33_000.0, self.random));
            let halts = self.halts(3.0, 12.0, |random| (scattered(goal, 0.0..2_000.0, random), None, 14.0));
            self.go(day, BOTH, self.home, Some(episode), halts);
        } else if draw < TRIPS + DAYS_OUT + GATHERINGS {
            let title = ["Birthday tea", "Garden party", "Family lunch"][self.random.usize(..3)];
            let (episode, host) = (self.episode(Sort::Gathering, title), scattered(house, 0.0..4_000.0, self.random));
            let halts = self.halts(1.5, 35.0, |_| (host, None, 6.0));
            self.go(day, BOTH, self.home, Some(episode), halts);
        }
        for person in 0..2 {
            if self.back[person] <= day && self.random.f64() < ORDINARY {
                let town = TOWNS[self.home];
                let halts = self.halts(1.4, 4.0, |random| {
                    let venue = town.venue(random.usize(..VENUES));
                    if random.bool() { (house, None, 6.0) } else { (venue.position, Some(venue.name), venue.exposure) }
                });
                self.outings.push(Outing {
                    day,
                    people: &BOTH[person..=person],
                    town: self.home,
                    home: self.home,
                    episode: None,
                    halts,
                });
            }
        }
    }

    /// Returns the first town. Someone else's trip to `avoided` is not joined by chance.
    fn trip(&mut self, start: NaiveDate, people: &'static [usize], avoided: Option<usize>) -> usize {
        // Short trips are the commonest.
        let days = 31_f64.powf(self.random.f64().powf(1.3)) as usize;
        let reach = Metres(match days {
            1 => 180_000.0,
            2..=3 => 700_000.0,
            4..=9 => 2_500_000.0,
            _ => f64::MAX,
        });
        let between = |a: usize, b: usize| TOWNS[a].centre().distance(TOWNS[b].centre());
        let home = self.home;
        let is_open = |town: &usize| *town != home && avoided.is_none_or(|other| town.abs_diff(other) > 6);
        let near = (0..TOWNS.len()).filter(is_open).filter(|&town| between(home, town) <= reach).collect_vec();
        let Some(first) = self.random.choice(near) else { return home };
        let (episode, mut town) = (self.episode(Sort::Trip, &format!("Trip to {}", TOWNS[first].0)), first);
        for (number, day) in start.iter_days().take(days).filter(|day| day.year() <= LAST_YEAR).enumerate() {
            let next = (town + 1) % TOWNS.len();
            if number > 1 && self.random.f64() < 0.2 && is_open(&next) && between(town, next) < Metres(900_000.0) {
                town = next;
            }
            let stops = if number > 0 && number + 1 < days && self.random.f64() < IDLE { 0.0 } else { 4.0 };
            let halts = self.halts(stops, 5.0 * people.len() as f64, |random| TOWNS[town].sight(random));
            self.go(day, people, town, Some(episode), halts);
        }
        first
    }

    fn episode(&mut self, sort: Sort, title: &str) -> usize {
        let (has_camera, keeps_home_time) = (self.random.f64() < 0.6, self.random.f64() < 0.4);
        self.episodes.push(Episode { sort, title: title.to_owned(), has_camera, keeps_home_time });
        self.episodes.len() - 1
    }

    /// About `stops` of them, each with about `photos`.
    fn halts(
        &mut self,
        stops: f64,
        photos: f64,
        place: impl Fn(&mut Rng) -> (Position, Option<String>, f64),
    ) -> Vec<Halt> {
        let count = (stops * self.pace * (0.3 + self.random.f64())).ceil() as usize;
        let halt = |_| {
            let (position, venue, exposure) = place(self.random);
            Halt { position, venue, exposure, weight: photos * log_normal(self.random, 0.9) }
        };
        (0..count).map(halt).collect()
    }

    fn go(&mut self, day: NaiveDate, people: &'static [usize], town: usize, episode: Option<usize>, halts: Vec<Halt>) {
        people.iter().for_each(|&person| self.back[person] = day + TimeDelta::days(1));
        self.outings.push(Outing { day, people, town, home: self.home, episode, halts });
    }
}

//! How made-up libraries are divided into occasions.
//!
//! Each test states what a person did, and what any method should make of it. So the cases lie far from every
//! threshold, and only the homes and the final division are looked at.

mod bursts;
mod company;
mod folders;
mod homes;
mod rhythm;
mod sessions;
mod trips;

use super::{Candidate, Certainty, Home, candidates};
use crate::{
    graph::Graph,
    model::{DeviceId, Fix, LocalTime, Located, Photo, PhotoId, Position, PositionSource, Shot, ZoneSource, day_of},
    ontology::Ontology,
    sources::Bucket,
};
use chrono::{FixedOffset, NaiveDate, TimeDelta};
use itertools::Itertools;
use std::{ops::Range, path::Path};

const LYON: Position = Position { latitude: 45.76, longitude: 4.84 };
/// 20 km from Lyon.
const LAKE: Position = Position { latitude: 45.94, longitude: 4.84 };
const NANTES: Position = Position { latitude: 47.22, longitude: -1.55 };
const NAPLES: Position = Position { latitude: 40.85, longitude: 14.27 };
const OSLO: Position = Position { latitude: 59.91, longitude: 10.75 };
const YEAR: Range<i64> = 0..365;

/// The day with a number, counted from the first of 2023.
fn date(day: i64) -> NaiveDate {
    NaiveDate::from_ymd_opt(2023, 1, 1).unwrap() + TimeDelta::days(day)
}

/// One photo, and the name by which a test knows it and the others of its activity.
#[derive(Clone)]
struct Capture {
    label: &'static str,
    device: &'static str,
    photo: Photo,
    time: Option<LocalTime>,
    position: Option<Position>,
}

/// A library in the making.
#[derive(Default)]
struct Roll {
    captures: Vec<Capture>,
    stated_homes: Vec<Home>,
    /// Whether a photo lies in a folder that is named by its label.
    has_folders: bool,
}

/// The photos that were added last, to say more about them.
struct Added<'a>(&'a mut [Capture]);

impl Added<'_> {
    fn at(self, position: Position) -> Self {
        self.0.iter_mut().for_each(|capture| capture.position = Some(position));
        self
    }

    /// Gives the clock readings an offset from UTC, as a phone does.
    fn in_zone(self, hours: i32) -> Self {
        let offset = FixedOffset::east_opt(hours * 3600).unwrap();
        for time in self.0.iter_mut().filter_map(|capture| capture.time.as_mut()) {
            let zoned = time.time.naive_local().and_local_timezone(offset).unwrap();
            *time = LocalTime { time: zoned, zone: ZoneSource::Tag };
        }
        self
    }
}

impl Roll {
    /// A year in Lyon on the phone `ana`, which has GPS, without some days.
    fn in_lyon(absences: impl IntoIterator<Item = i64>) -> Self {
        let mut roll = Self::default();
        roll.everyday("ana", days_without(absences)).at(LYON);
        roll
    }

    fn add(&mut self, label: &'static str, device: &'static str, times: Vec<Option<LocalTime>>) -> Added<'_> {
        let start = self.captures.len();
        for (number, time) in (start..).zip(times) {
            let folder = if self.has_folders { label } else { "DCIM" };
            let path = format!("/photos/{folder}/{number:05}.jpg").into();
            let photo = Photo { id: PhotoId(number as u128), path, ..Photo::default() };
            self.captures.push(Capture { label, device, photo, time, position: None });
        }
        Added(&mut self.captures[start..])
    }

    /// Photos on each of some days, at the same minutes after midnight.
    fn take(
        &mut self,
        label: &'static str,
        device: &'static str,
        days: impl IntoIterator<Item = i64>,
        minutes: &[i64],
    ) -> Added<'_> {
        let time = |(day, &minute): (i64, &i64)| {
            Some(LocalTime::floating(date(day).and_time(Default::default()) + TimeDelta::minutes(minute)))
        };
        self.add(label, device, days.into_iter().cartesian_product(minutes).map(time).collect())
    }

    /// Two photos on every other evening, labelled `everyday`.
    fn everyday(&mut self, device: &'static str, days: impl IntoIterator<Item = i64>) -> Added<'_> {
        self.take("everyday", device, days.into_iter().filter(|day| day % 2 == 0), &[1140, 1142])
    }

    /// A tourist's days: four photos at each of five stops.
    fn sightseeing(&mut self, label: &'static str, device: &'static str, days: Range<i64>) -> Added<'_> {
        self.take(label, device, days, &stops(0))
    }

    fn undated(&mut self, label: &'static str, count: usize) -> Added<'_> {
        self.add(label, "scanner", vec![None; count])
    }

    fn shots(&self) -> Vec<Shot<'_>> {
        // No devices are known to be together, so each day of each is a party.
        let day = |capture: &Capture| (capture.device, capture.time.map(|time| day_of(time.time.naive_local())));
        let parties = self.captures.iter().map(day).sorted().dedup().collect_vec();
        let located = |position| Located { fix: Fix { position, error: None }, source: PositionSource::File };
        let shots = self.captures.iter().map(|capture| Shot {
            time: capture.time,
            located: capture.position.map(located),
            party: parties.binary_search(&day(capture)).unwrap(),
            ..Shot::new(&capture.photo, DeviceId(capture.device.into()), None)
        });
        shots.collect()
    }

    fn found(&self) -> Vec<Candidate> {
        let ontology = Ontology::load(&[] as &[&Path]).unwrap();
        let graph = Graph::in_memory().unwrap();
        let mut bucket = Bucket::new(&graph, &ontology, &[], None).unwrap();
        let mut candidates = candidates(&self.shots(), &self.stated_homes, &["/photos".into()], &ontology, &mut bucket);
        assert!(candidates.iter().flat_map(|candidate| &candidate.shots).all_unique(), "a photo is in two occasions");
        // Nearly every other day is an unlikely one.
        candidates.retain(|candidate| candidate.certainty > Certainty::Unlikely);
        candidates
    }

    /// The certain occasions, sorted, each as its labels: `a + b`. A label with photos elsewhere too is `part of a`.
    fn occasions(&self) -> Vec<String> {
        self.described(true)
    }

    /// Likewise those that are occasions only if a domain finds evidence.
    fn candidates(&self) -> Vec<String> {
        self.described(false)
    }

    fn described(&self, is_certain: bool) -> Vec<String> {
        let totals = self.captures.iter().counts_by(|capture| capture.label);
        let name = |(label, count): (&str, usize)| {
            if count == totals[label] { label.to_owned() } else { format!("part of {label}") }
        };
        let describe = |candidate: &Candidate| {
            candidate
                .shots
                .iter()
                .counts_by(|&shot| self.captures[shot].label)
                .into_iter()
                .sorted()
                .map(name)
                .join(" + ")
        };
        self.found()
            .iter()
            .filter(|candidate| (candidate.certainty > Certainty::Doubtful) == is_certain)
            .map(describe)
            .sorted()
            .collect()
    }
}

const NONE: [&str; 0] = [];

fn days_without(absences: impl IntoIterator<Item = i64>) -> Vec<i64> {
    let absences = absences.into_iter().collect_vec();
    YEAR.filter(|day| !absences.contains(day)).collect()
}

/// The minutes of four photos at each of five stops between nine and six, some minutes later.
fn stops(delay: i64) -> Vec<i64> {
    [540, 675, 790, 935, 1060].into_iter().flat_map(|stop| [0, 2, 5, 7].map(|step| stop + step + delay)).collect()
}

/// The minutes of some photos that are taken three minutes apart from an hour on.
fn from_hour(hour: i64, photos: i64) -> Vec<i64> {
    (0..photos).map(|step| hour * 60 + step * 3).collect()
}

//! Each device's photos in sittings, each at home, away or of unknown whereabouts.

use super::homes::Homes;
use crate::model::{
    DeviceId, Instant, Interval, MediaKind, Metres, Position, Shot, Span, ZoneSource, by_device, day_of,
};
use chrono::{Datelike, NaiveDate, TimeDelta};
use itertools::Itertools;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

/// Further than this from every home is away.
const AWAY: Metres = Metres(45_000.0);
const PAUSE: TimeDelta = TimeDelta::hours(3);
/// Photos in this many weeks of the surrounding year show everyday life, and not an album.
const EVERYDAY_WEEKS: usize = 10;
const HALF_YEAR: i32 = 26;

/// Where a session is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Home,
    Away,
    Unknown,
}

/// Photos of one device with no long pause between them.
#[derive(Clone, Debug)]
pub struct Session<'a> {
    pub shots: Vec<usize>,
    /// Their instants, in order.
    pub times: Vec<Instant>,
    pub device: &'a DeviceId,
    pub party: usize,
    pub interval: Interval,
    pub day: NaiveDate,
    pub state: State,
    pub position: Option<Position>,
    pub from_home: Option<Metres>,
    /// The offset from UTC in seconds, where the device itself knew it.
    pub offset: Option<i32>,
    /// Whether it lies among everyday photos.
    pub is_amid_everyday: bool,
    /// Whether its device is in daily use, as a phone is.
    pub is_routine: bool,
}

/// The sessions, device by device and in order.
pub fn sessions<'a>(shots: &'a [Shot], homes: &Homes) -> Vec<Session<'a>> {
    let from_home = |shot: &Shot| homes.distance(shot.whereabouts()?.position, shot.time?.time.date_naive());
    let (distances, rolls): (Vec<_>, _) =
        rayon::join(|| shots.par_iter().map(from_home).collect(), || by_device(shots));
    let mut sessions: Vec<Session> = Vec::new();
    for index in rolls.into_iter().flatten() {
        let shot = &shots[index];
        let Some(time) = shot.time.filter(|_| shot.photo.kind != MediaKind::Screenshot) else { continue };
        let (position, from_home) = (shot.whereabouts().map(|fix| fix.position), distances[index]);
        let next = Session {
            shots: vec![index],
            times: vec![time.instant()],
            device: &shot.device,
            party: shot.party,
            interval: Span { start: time, end: time }.interval(),
            day: day_of(time.time.naive_local()),
            state: position.map_or(State::Unknown, |_| {
                if from_home.is_some_and(|distance| distance <= AWAY) { State::Home } else { State::Away }
            }),
            position,
            from_home,
            offset: matches!(time.zone, ZoneSource::Tag | ZoneSource::GpsTime | ZoneSource::Place)
                .then(|| time.time.offset().local_minus_utc()),
            is_amid_everyday: false,
            is_routine: false,
        };
        match sessions.last_mut().filter(|last| last.continues_with(&next)) {
            Some(last) => last.extend(next),
            None => sessions.push(next),
        }
    }
    let week = |session: &Session| session.day.num_days_from_ce() / 7;
    let active: BTreeSet<i32> = sessions.iter().map(week).collect();
    let mut by_offset: BTreeMap<i32, BTreeSet<i32>> = BTreeMap::new();
    for session in &sessions {
        if let Some(offset) = session.offset {
            by_offset.entry(offset).or_default().insert(week(session));
        }
    }
    for session in &mut sessions {
        let around = week(session) - HALF_YEAR..=week(session) + HALF_YEAR;
        let weeks = |weeks: &BTreeSet<i32>| weeks.range(around.clone()).count();
        session.is_amid_everyday = session.from_home.is_some() || weeks(&active) >= EVERYDAY_WEEKS;
        // Summer time is in force for months, so an offset that is rare around this time is another country's.
        let usual = by_offset.values().map(weeks).max().unwrap_or_default();
        let is_abroad = session.offset.is_some_and(|offset| {
            usual >= EVERYDAY_WEEKS && weeks(&by_offset[&offset]) * 4 < usual && !is_summer_time(offset, &by_offset)
        });
        if session.state == State::Unknown && (is_abroad || !session.is_amid_everyday) {
            session.state = State::Away;
        }
    }
    sessions
}

/// At the ends of a library the other half of the year is barely seen, but over the years it is common.
fn is_summer_time(offset: i32, by_offset: &BTreeMap<i32, BTreeSet<i32>>) -> bool {
    let commonest = by_offset.iter().sorted_by_key(|(_, weeks)| std::cmp::Reverse(weeks.len())).next();
    commonest
        .is_some_and(|(usual, weeks)| (usual - offset).abs() <= 3600 && by_offset[&offset].len() * 4 >= weeks.len())
}

impl Session<'_> {
    fn continues_with(&self, next: &Self) -> bool {
        let agrees = self.state == next.state || self.state == State::Unknown || next.state == State::Unknown;
        self.device == next.device && self.day == next.day && self.interval.gap(next.interval) <= PAUSE && agrees
    }

    fn extend(&mut self, next: Self) {
        self.shots.extend(next.shots);
        self.times.extend(next.times);
        self.interval.end = next.interval.end;
        self.position = next.position.or(self.position);
        self.offset = next.offset.or(self.offset);
        self.state = if next.state == State::Unknown { self.state } else { next.state };
        self.from_home = if next.from_home > self.from_home { next.from_home } else { self.from_home };
    }
}

//! Each device's photos in sittings, each at home, away or of unknown whereabouts.

use super::homes::{HALF_YEAR, Homes, week};
use crate::{
    media,
    model::{DeviceId, Instant, Interval, MediaKind, Metres, Position, Shot, ZoneSource, by_device},
};
use chrono::{NaiveDate, TimeDelta};
use itertools::Itertools;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

/// Further than this from every home is away.
const AWAY: Metres = Metres(45_000.0);
const PAUSE: TimeDelta = TimeDelta::hours(3);
/// Photos in this many weeks of the surrounding year show everyday life, and not an album.
const EVERYDAY_WEEKS: usize = 10;
/// A neighbourhood with photos in this many weeks of the surrounding year is part of everyday life.
const FAMILIAR_WEEKS: usize = 8;

/// Where a session is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Home,
    Away(Clue),
    Unknown,
}

/// What shows that a session is away, the strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Clue {
    /// Its position, or that of a companion.
    Position,
    /// An offset from UTC that is rare around that time.
    Zone,
    /// How the device is used on its day and those around it.
    Rhythm,
    /// Only that the camera seldom comes out.
    Rarity,
}

impl State {
    pub fn clue(self) -> Option<Clue> {
        if let Self::Away(clue) = self { Some(clue) } else { None }
    }

    pub fn is_away(self) -> bool {
        self.clue().is_some()
    }
}

/// Photos of one device with no long pause between them.
#[derive(Clone, Debug)]
pub struct Session<'a> {
    pub shots: Vec<usize>,
    /// Their instants, in order. Photos with only a date have none.
    pub times: Vec<Instant>,
    pub device: &'a DeviceId,
    pub party: usize,
    /// Photos with only a date are put at noon.
    pub interval: Interval,
    pub day: NaiveDate,
    pub state: State,
    pub position: Option<Position>,
    pub from_home: Option<Metres>,
    /// How many of its photos are in a neighbourhood that is often gone to.
    pub familiar: usize,
    /// The offset from UTC in seconds, where the device itself knew it.
    pub offset: Option<i32>,
    /// Whether it lies among everyday photos.
    pub is_amid_everyday: bool,
    /// Whether its device is in daily use, as a phone is.
    pub is_routine: bool,
}

/// How many photos some sessions have.
pub fn photos(sessions: &[Session], members: &[usize]) -> usize {
    members.iter().map(|&at| sessions[at].shots.len()).sum()
}

/// When a shot was taken, if that is known to the day. The day on which a picture was sent does not tell.
fn instant(shot: &Shot) -> Option<Instant> {
    let is_sent = shot.time.is_none() && media::is_named_by_messenger(&shot.photo.path);
    Some(shot.approximate_time()?.instant()).filter(|_| !is_sent && shot.photo.kind != MediaKind::Screenshot)
}

/// The sessions, device by device and in order.
pub fn sessions<'a>(shots: &'a [Shot], homes: &Homes) -> Vec<Session<'a>> {
    let of_roll = |roll: Vec<usize>| {
        let mut dated = roll.into_iter().filter_map(|index| Some((instant(&shots[index])?, index))).collect_vec();
        dated.sort_by_key(|(instant, _)| *instant);
        let mut sessions: Vec<Session> = Vec::new();
        for next in dated.into_iter().filter_map(|(instant, index)| Session::of(index, &shots[index], instant, homes)) {
            match sessions.last_mut().filter(|last| last.continues_with(&next)) {
                Some(last) => last.extend(next),
                None => sessions.push(next),
            }
        }
        sessions
    };
    let mut sessions: Vec<Session> = by_device(shots).into_par_iter().flat_map_iter(of_roll).collect();
    judge_by_surroundings(&mut sessions);
    sessions
}

/// Finds the sessions without a position that are abroad by their zone, or stand apart from everyday life.
fn judge_by_surroundings(sessions: &mut [Session]) {
    let active: BTreeSet<i32> = sessions.iter().map(|session| week(session.day)).collect();
    let at_home: BTreeSet<NaiveDate> = sessions.iter().filter(|it| it.state == State::Home).map(|it| it.day).collect();
    let mut by_offset: BTreeMap<i32, BTreeSet<i32>> = BTreeMap::new();
    for session in sessions.iter() {
        if let Some(offset) = session.offset {
            by_offset.entry(offset).or_default().insert(week(session.day));
        }
    }
    for session in sessions {
        let around = week(session.day) - HALF_YEAR..=week(session.day) + HALF_YEAR;
        let weeks = |weeks: &BTreeSet<i32>| weeks.range(around.clone()).count();
        session.is_amid_everyday = session.from_home.is_some() || weeks(&active) >= EVERYDAY_WEEKS;
        if session.state != State::Unknown {
            continue;
        }
        // Summer time is in force for months, so an offset that is rare around this time is another country's.
        let usual = by_offset.values().map(weeks).max().unwrap_or_default();
        let is_abroad = session.offset.is_some_and(|offset| {
            usual >= EVERYDAY_WEEKS && weeks(&by_offset[&offset]) * 4 < usual && !is_summer_time(offset, &by_offset)
        });
        if is_abroad {
            session.state = State::Away(Clue::Zone);
        } else if !session.is_amid_everyday && !at_home.contains(&session.day) {
            session.state = State::Away(Clue::Rarity);
        }
    }
}

/// At the ends of a library the other half of the year is barely seen, but over the years it is common.
fn is_summer_time(offset: i32, by_offset: &BTreeMap<i32, BTreeSet<i32>>) -> bool {
    let commonest = by_offset.iter().sorted_by_key(|(_, weeks)| std::cmp::Reverse(weeks.len())).next();
    commonest
        .is_some_and(|(usual, weeks)| (usual - offset).abs() <= 3600 && by_offset[&offset].len() * 4 >= weeks.len())
}

impl<'a> Session<'a> {
    /// The session of one shot.
    fn of(index: usize, shot: &'a Shot, instant: Instant, homes: &Homes) -> Option<Self> {
        let day = shot.day()?;
        let position = shot.whereabouts().map(|fix| fix.position);
        let from_home = position.and_then(|position| homes.distance(position, day));
        let own_zone =
            shot.time.filter(|time| matches!(time.zone, ZoneSource::Tag | ZoneSource::GpsTime | ZoneSource::Place));
        Some(Self {
            shots: vec![index],
            times: shot.instant().into_iter().collect(),
            device: &shot.device,
            party: shot.party,
            interval: Interval { start: instant, end: instant },
            day,
            state: match (position, from_home) {
                (None, _) => State::Unknown,
                (_, Some(distance)) if distance <= AWAY => State::Home,
                _ => State::Away(Clue::Position),
            },
            position,
            from_home,
            familiar: position.is_some_and(|position| homes.weeks_at(position, day) >= FAMILIAR_WEEKS).into(),
            offset: own_zone.map(|time| time.time.offset().local_minus_utc()),
            is_amid_everyday: false,
            is_routine: false,
        })
    }

    /// Whether a position shows it at home.
    pub fn is_seen_at_home(&self) -> bool {
        self.state == State::Home && self.position.is_some()
    }

    fn continues_with(&self, next: &Self) -> bool {
        let agrees = self.state == next.state || self.state == State::Unknown || next.state == State::Unknown;
        self.day == next.day && self.interval.gap(next.interval) <= PAUSE && agrees
    }

    fn extend(&mut self, next: Self) {
        self.shots.extend(next.shots);
        self.times.extend(next.times);
        self.interval.end = next.interval.end;
        self.position = next.position.or(self.position);
        self.familiar += next.familiar;
        self.offset = next.offset.or(self.offset);
        self.state = if next.state == State::Unknown { self.state } else { next.state };
        self.from_home = if next.from_home > self.from_home { next.from_home } else { self.from_home };
    }
}

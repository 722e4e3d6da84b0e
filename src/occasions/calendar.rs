//! What the calendar says about whole occasions.

use super::sessions::{Session, State};
use crate::{
    model::{About, Appointment, Fact, Interval, Shot},
    sources::{Bucket, Stop},
};
use chrono::{NaiveDate, TimeDelta};
use rustc_hash::FxHashSet;
use std::ops::RangeInclusive;

/// An entry of a single whole day is mostly a reminder, and one of months a term or a season.
const WHOLE_DAY: RangeInclusive<i64> = 23..=25;
const LONGEST: TimeDelta = TimeDelta::days(45);
/// An entry names an occasion when it holds this share of it, and the occasion fills this share of the entry.
const HOLDS: f64 = 0.7;
const FILLS: f64 = 0.35;

fn entries(facts: &[Fact]) -> impl DoubleEndedIterator<Item = &Appointment> {
    let all = facts.iter().filter_map(|fact| if let About::Entry(entry) = &fact.about { Some(&**entry) } else { None });
    all.filter(|entry| {
        let duration = entry.interval.duration();
        !entry.is_call && !WHOLE_DAY.contains(&duration.num_hours()) && duration <= LONGEST
    })
}

/// The days of unknown whereabouts that an entry of several days holds.
pub fn booked(shots: &[Shot], sessions: &[Session], bucket: &mut Bucket) -> FxHashSet<NaiveDate> {
    let unknown = || sessions.iter().filter(|session| session.state == State::Unknown);
    let mut stops: Vec<_> = unknown().map(|session| Stop::new(shots, vec![session.shots[0]])).collect();
    bucket.run(&mut stops);
    let is_booked = |stop: &Stop| entries(&stop.facts).any(|entry| entry.interval.duration() > TimeDelta::hours(18));
    unknown().zip(&stops).filter(|(_, stop)| is_booked(stop)).map(|(session, _)| session.day).collect()
}

/// The entry that is most nearly the occasion itself.
pub fn entry_of(facts: &[Fact], occasion: Interval) -> Option<&Appointment> {
    let shares = |entry: &Appointment| {
        let shared = (occasion.end.min(entry.interval.end) - occasion.start.max(entry.interval.start)).as_seconds_f64();
        [occasion, entry.interval].map(|whole| shared / whole.duration().as_seconds_f64().max(1.0))
    };
    let fitting = entries(facts)
        .map(|entry| (entry, shares(entry)))
        .filter(|(_, [holds, fills])| *holds >= HOLDS && *fills >= FILLS);
    let (best, _) = fitting.rev().max_by(|(_, a), (_, b)| (a[0] * a[1]).total_cmp(&(b[0] * b[1])))?;
    Some(best)
}

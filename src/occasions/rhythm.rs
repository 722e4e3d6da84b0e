//! Tells the days away from the days at home, where no position does, by how a device is used.
//!
//! Travellers photograph on more days, at more stops, and more often side by side. How much more differs from family
//! to family, so it is learnt from the days that do have a position. A hidden Markov model then runs over each device's
//! days, so that one lively day is no trip and one quiet day does not end it.

use super::{
    company::times,
    sessions::{Clue, Session, State, photos},
};
use crate::model::markov;
use chrono::{Datelike, NaiveDate, TimeDelta};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// The chance on any day of leaving home, and of coming back.
const LEAVES: f64 = 0.02;
const RETURNS: f64 = 0.15;
/// The chance that a day away has no photo.
const IDLE_AWAY: f64 = 0.2;
/// A device is in daily use when it has photos in this many of the weeks around, and is judged against those weeks.
const WEEKS_AROUND: i32 = 13;
const FEWEST_WEEKS: usize = 16;
/// A longer pause leads to another stop.
const STOP: TimeDelta = TimeDelta::minutes(30);
/// What is assumed before anything is learnt counts as this many days.
const ASSUMED_DAYS: f64 = 4.0;
/// How much likelier a day away is when a calendar entry of several days holds it.
const IN_CALENDAR: f64 = 6.0;
/// How much likelier it is when someone else sets off on that day, and when they come back after it.
const LEAVING_TOGETHER: f64 = 40.0;
const RETURNING_TOGETHER: f64 = 5.0;
/// Above the first probability a day is away, and below the second at home.
const AWAY: f64 = 0.5;
const HOME: f64 = 0.25;

/// How a day looks: doublings of the device's usual photos, stops, and whether another device was there too.
type Look = (u32, usize, bool);

/// One day of one device.
struct Day {
    number: i32,
    date: NaiveDate,
    sessions: Vec<usize>,
    state: State,
    look: Look,
    /// The share of the days around on which it takes no photo, if it is in daily use.
    idle: Option<f64>,
}

/// Settles the sessions of unknown whereabouts, for devices in daily use. `is_booked` says whether a calendar entry of
/// several days holds a day.
pub fn judge(sessions: &mut [Session], is_booked: &dyn Fn(NaiveDate) -> bool) {
    let rolls = days(sessions);
    let mut seen: FxHashMap<Look, [f64; 2]> = FxHashMap::default();
    for day in rolls.iter().flatten().filter(|day| day.idle.is_some() && day.state != State::Unknown) {
        seen.entry(day.look).or_default()[usize::from(day.state.is_away())] += 1.0;
    }
    let [home, away] = seen.values().fold([10.0, 2.0], |all, some| [all[0] + some[0], all[1] + some[1]]);
    let gone: FxHashSet<i32> = rolls.iter().flatten().filter(|day| day.state.is_away()).map(|day| day.number).collect();
    let with_others = |day: i32| {
        let is_edge = |step: i32| gone.contains(&day) && (1..=3).all(|days| !gone.contains(&(day + step * days)));
        (if is_edge(-1) { LEAVING_TOGETHER } else { 1.0 }) * if is_edge(1) { RETURNING_TOGETHER } else { 1.0 }
    };
    let ratio = |day: &Day| {
        let (doublings, stops, _) = day.look;
        let assumed =
            (f64::from(doublings).exp2() / 3.0 * (stops as f64 / 2.0).powf(1.5)).clamp(0.1, 12.0) * away / home;
        let ([at_home, abroad], share) = (seen.get(&day.look).copied().unwrap_or_default(), assumed / (1.0 + assumed));
        let learnt = (abroad + ASSUMED_DAYS * share) / (at_home + ASSUMED_DAYS * (1.0 - share)) * home / away;
        learnt * with_others(day.number) * if is_booked(day.date) { IN_CALENDAR } else { 1.0 }
    };
    for roll in rolls.iter().flat_map(|roll| roll.chunk_by(|a, b| b.number - a.number <= 7 * WEEKS_AROUND)) {
        let mut odds = Vec::new();
        for (at, day) in roll.iter().enumerate() {
            let idle = at.checked_sub(1).map_or(0, |last| day.number - roll[last].number - 1);
            odds.extend((0..idle).map(|_| [day.idle.unwrap_or(1.0).max(IDLE_AWAY), IDLE_AWAY]));
            odds.push(match day.state {
                State::Home => [1.0, 0.0],
                State::Away(_) => [0.0, 1.0],
                State::Unknown => [1.0 - day.idle.unwrap_or(0.5), (1.0 - IDLE_AWAY) * ratio(day)],
            });
        }
        let beliefs = smoothed(&odds);
        for day in roll.iter().filter(|day| day.idle.is_some()) {
            let belief = beliefs[(day.number - roll[0].number) as usize];
            let has_both = day.sessions.iter().any(|&at| sessions[at].state != State::Unknown);
            for &at in &day.sessions {
                let session = &mut sessions[at];
                session.is_routine = true;
                // On a day of leaving or returning, the hour decides.
                if session.state == State::Unknown && !has_both && !(HOME..=AWAY).contains(&belief) {
                    session.state = if belief > AWAY { State::Away(Clue::Rhythm) } else { State::Home };
                }
            }
        }
    }
}

/// Each device's days with photos, in order.
fn days(sessions: &[Session]) -> Vec<Vec<Day>> {
    let parties = sessions.iter().into_group_map_by(|session| (session.day, session.party));
    let state = |members: &[usize]| {
        let states = || members.iter().map(|&at| sessions[at].state);
        let away = states().find(|state| state.is_away());
        away.or_else(|| states().find(|state| *state == State::Home)).unwrap_or(State::Unknown)
    };
    let mut rolls: BTreeMap<_, BTreeMap<NaiveDate, Vec<usize>>> = BTreeMap::new();
    for (at, session) in sessions.iter().enumerate() {
        rolls.entry(session.device).or_default().entry(session.day).or_default().push(at);
    }
    let roll = |days: BTreeMap<NaiveDate, Vec<usize>>| {
        let counts =
            days.iter().map(|(date, members)| (date.num_days_from_ce(), photos(sessions, members))).collect_vec();
        let day = |(date, members): (NaiveDate, Vec<usize>)| {
            let number = date.num_days_from_ce();
            let party = &parties[&(date, sessions[members[0]].party)];
            // At either end of a device's life, the weeks around lie on one side.
            let (first, last, width) = (counts[0].0, counts[counts.len() - 1].0, 14 * WEEKS_AROUND);
            let start = (number - width / 2).min(last - width).max(first);
            let from = |day: i32| counts.partition_point(|count| count.0 < day);
            let around = &counts[from(start)..from(start + width + 1)];
            let is_daily = around.iter().map(|count| count.0 / 7).dedup().count() >= FEWEST_WEEKS;
            let mut sizes = around.iter().map(|count| count.1).collect_vec();
            let usual = *sizes.select_nth_unstable(around.len() / 2).1;
            let times = times(party.iter().copied());
            let stops = times.chunk_by(|a, b| *b - *a <= STOP).count();
            let in_company = !party.iter().map(|session| session.device).all_equal();
            Day {
                number,
                date,
                state: state(&members),
                look: (
                    (party.iter().map(|session| session.shots.len()).sum::<usize>() / usual).max(1).ilog2().min(4),
                    stops.clamp(1, 5),
                    in_company,
                ),
                idle: is_daily.then(|| (1.0 - around.len() as f64 / f64::from(width + 1)).max(0.01)),
                sessions: members,
            }
        };
        days.into_iter().map(day).collect()
    };
    rolls.into_values().map(roll).collect()
}

/// From each day's likelihood at home and away, the probability that it was away.
fn smoothed(odds: &[[f64; 2]]) -> Vec<f64> {
    let transitions = |day: usize, from: usize| {
        // Before the first day, the chain has run for long enough to forget where it began.
        let away = if day == 0 { LEAVES / (LEAVES + RETURNS) } else { [LEAVES, 1.0 - RETURNS][from] };
        [(0, (1.0 - away) * odds[day][0]), (1, away * odds[day][1])]
    };
    markov::posteriors(&vec![2; odds.len()], transitions).into_iter().map(|belief| belief[1]).collect()
}

//! Occasions that show only as activity: days out near home, gatherings, and trips with no position.

use super::{
    Candidate, Certainty, Finding,
    sessions::{Session, State, photos},
};
use crate::model::{Ground, Metres};
use chrono::NaiveDate;
use itertools::Itertools;
use std::collections::BTreeMap;

/// A day is compared with this many ordinary days on each side of it.
const NEIGHBOURS: usize = 60;
/// The photos of a day of a trip, of a day that may be something, and of one that surely is: at least this many, and
/// this many times those of an ordinary day.
const BUSY: (usize, usize) = (5, 2);
const NOTABLE: (usize, usize) = (10, 3);
const REMARKABLE: (usize, usize) = (30, 8);
/// Even a birthday may have only this many photos.
const FEWEST: usize = 4;
/// A notable day this far from home, in places that are not gone to often, is a day out.
const OUT: Metres = Metres(10_000.0);

struct Day {
    date: NaiveDate,
    sessions: Vec<usize>,
    photos: usize,
    usual: usize,
    is_home: bool,
}

impl Day {
    fn is(&self, (least, times): (usize, usize)) -> bool {
        self.photos >= least.max(times * self.usual)
    }
}

/// The bursts among the sessions that no trip has.
pub fn bursts(sessions: &[Session], trips: &[Finding]) -> Vec<Finding> {
    let days = days(sessions, trips);
    let mut found = Vec::new();
    let mut is_used = vec![false; days.len()];
    let busy = days.iter().positions(|day| !day.is_home && day.is(BUSY)).collect_vec();
    let follows = |&a: &usize, &b: &usize| {
        (days[b].date - days[a].date).num_days() <= 3 && !days[a..b].iter().any(|day| day.is_home)
    };
    for run in busy.chunk_by(follows) {
        let range = run[0]..=run[run.len() - 1];
        let total: usize = days[range.clone()].iter().map(|day| day.photos).sum();
        let usual = days[run[0]].usual;
        // Two lively days in a row happen at home too.
        if run.len() >= 2 && total >= REMARKABLE.0.max(REMARKABLE.1 * usual) {
            found.push(Finding {
                sessions: days[range.clone()].iter().flat_map(|day| day.sessions.iter().copied()).collect(),
                certainty: Certainty::Likely,
                grounds: vec![Ground::Busy],
            });
            is_used[range].fill(true);
        }
    }
    let notable = days.iter().zip(is_used).filter(|(day, is_used)| !is_used && day.is(NOTABLE));
    found.extend(notable.map(|(day, _)| day_out(sessions, day).unwrap_or_else(|| busy_day(day))));
    found
}

/// Each other day that is not spent away and has a few photos, since its date, words or pictures may make it an occasion.
pub fn other_days(sessions: &[Session], candidates: &[Candidate], shots: usize) -> Vec<Candidate> {
    let mut is_taken = vec![false; shots];
    candidates.iter().flat_map(|candidate| &candidate.shots).for_each(|&shot| is_taken[shot] = true);
    let mut by_date: BTreeMap<NaiveDate, Vec<usize>> = BTreeMap::new();
    for session in sessions.iter().filter(|session| !session.state.is_away()) {
        by_date.entry(session.day).or_default().extend(session.shots.iter().filter(|&&shot| !is_taken[shot]));
    }
    let grounds = vec![Ground::Evidence];
    let day =
        |shots| Candidate { shots, certainty: Certainty::Unlikely, grounds: grounds.clone(), ..Candidate::default() };
    by_date.into_values().filter(|shots| shots.len() >= FEWEST).map(day).collect()
}

/// The days with sessions that are neither away nor of a trip, in order.
fn days(sessions: &[Session], trips: &[Finding]) -> Vec<Day> {
    let mut is_taken = vec![false; sessions.len()];
    trips.iter().flat_map(|trip| &trip.sessions).for_each(|&at| is_taken[at] = true);
    let mut by_date: BTreeMap<NaiveDate, Vec<usize>> = BTreeMap::new();
    for (at, session) in sessions.iter().enumerate().filter(|(at, session)| !is_taken[*at] && !session.state.is_away())
    {
        by_date.entry(session.day).or_default().push(at);
    }
    let counts = by_date.values().map(|members| photos(sessions, members)).collect_vec();
    let day = |(at, (date, members)): (usize, (NaiveDate, Vec<usize>))| {
        let around = counts[at.saturating_sub(NEIGHBOURS)..(at + NEIGHBOURS + 1).min(counts.len())]
            .iter()
            .sorted()
            .collect_vec();
        // The rhythm of a device in daily use has been judged already.
        let is_home = members.iter().any(|&at| sessions[at].state == State::Home || sessions[at].is_routine);
        Day { date, sessions: members, photos: counts[at], usual: *around[around.len() / 2], is_home }
    };
    by_date.into_iter().enumerate().map(day).collect()
}

fn day_out(sessions: &[Session], day: &Day) -> Option<Finding> {
    let is_out = |&at: &usize| sessions[at].from_home.is_some_and(|distance| distance > OUT);
    let (out, rest): (Vec<usize>, Vec<usize>) = day.sessions.iter().copied().partition(is_out);
    let familiar: usize = out.iter().map(|&at| sessions[at].familiar).sum();
    let taken = photos(sessions, &out);
    if taken < NOTABLE.0 || familiar * 2 > taken {
        return None;
    }
    let farthest = Metres::longest(out.iter().filter_map(|&at| sessions[at].from_home))?.roughly();
    let is_meanwhile = |&at: &usize| {
        sessions[at].position.is_none()
            && out.iter().any(|&other| sessions[other].interval.gap(sessions[at].interval).is_zero())
    };
    Some(Finding {
        sessions: out.iter().copied().chain(rest.into_iter().filter(is_meanwhile)).collect(),
        certainty: Certainty::Likely,
        grounds: vec![Ground::AwayFromHome(farthest), Ground::Busy],
    })
}

fn busy_day(day: &Day) -> Finding {
    let certainty = if day.is(REMARKABLE) { Certainty::Likely } else { Certainty::Doubtful };
    Finding { sessions: day.sessions.clone(), certainty, grounds: vec![Ground::Busy] }
}

//! Joins sessions away from home into stays.

use super::{
    company::{are_together, shared, times},
    pauses::{LONGEST, is_continuous, resumes},
    sessions::{Session, State},
};
use crate::model::{Interval, Metres, nearest};
use chrono::TimeDelta;
use itertools::Itertools;

/// Devices this near to each other on one day travel together.
const TOGETHER: Metres = Metres(100_000.0);
const SAME_DAY: TimeDelta = TimeDelta::hours(12);
/// A session of unknown whereabouts this near to a trip's end may still be of it.
const FRINGE: TimeDelta = TimeDelta::hours(30);
/// It takes this many photos to be so, unless it is within hours.
const FEWEST: usize = 3;

/// Of this many photos, companions take more than this share at the same moments.
const MANY: usize = 50;
const SELDOM: f64 = 0.3;

/// Sessions that are one stay away.
struct Run {
    sessions: Vec<usize>,
    interval: Interval,
}

impl Run {
    fn add(&mut self, at: usize, session: &Session) {
        self.sessions.push(at);
        self.interval = Interval {
            start: self.interval.start.min(session.interval.start),
            end: self.interval.end.max(session.interval.end),
        };
    }
}

/// Each device's stays away.
fn runs(sessions: &[Session]) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    let mut last_away: Option<usize> = None;
    for (at, session) in sessions.iter().enumerate().filter(|(_, session)| session.state.is_away()) {
        let continues = |&last: &usize| sessions[last].device == session.device && is_continuous(&sessions[last..=at]);
        match last_away.filter(continues).zip(runs.last_mut()) {
            Some((last, run)) => {
                (last + 1..=at).filter(|&at| !sessions[at].is_seen_at_home()).for_each(|at| run.add(at, &sessions[at]))
            }
            None => runs.push(Run { sessions: vec![at], interval: session.interval }),
        }
        last_away = Some(at);
    }
    runs
}

/// The sessions of each stay away from home, however few photos it has.
pub fn stays(sessions: &[Session]) -> Vec<Vec<usize>> {
    let mut runs = runs(sessions);
    runs.sort_by_key(|run| run.interval);
    let mut trips: Vec<Run> = Vec::new();
    for run in runs {
        let mut whole = run;
        // One device's run can bridge two of another's, so every recent trip is asked.
        let recent = trips.len().saturating_sub(32);
        for trip in trips.extract_if(recent.., |trip| are_one(sessions, trip, &whole)).collect_vec() {
            trip.sessions.into_iter().for_each(|at| whole.add(at, &sessions[at]));
        }
        trips.push(whole);
    }
    let mut trips = trips.into_iter().flat_map(|trip| cut_at_home(sessions, trip)).collect_vec();
    adopt_unknown(sessions, &mut trips);
    trips.into_iter().map(|trip| trip.sessions).collect()
}

/// A device that took no photo between two trips would join them, although its companion shows that they came home.
fn cut_at_home(sessions: &[Session], trip: Run) -> Vec<Run> {
    let own = trip.sessions.iter().copied().sorted().collect_vec();
    let is_broken = |pair: &&[usize]| {
        sessions[pair[0]].device == sessions[pair[1]].device && !is_continuous(&sessions[pair[0]..=pair[1]])
    };
    let between = own.windows(2).filter(is_broken).flat_map(|pair| &sessions[pair[0] + 1..pair[1]]);
    let at_home = between.filter(|session| session.is_seen_at_home());
    // Someone who is photographed away on that very day has stayed on.
    let is_over =
        |home: &&Session| own.iter().all(|&at| sessions[at].day != home.day || sessions[at].position.is_none());
    let cuts = at_home.filter(is_over).map(|home| home.interval.start).sorted().collect_vec();
    let parts =
        own.iter().copied().into_group_map_by(|&at| cuts.partition_point(|cut| *cut < sessions[at].interval.start));
    let run = |(_, members): (usize, Vec<usize>)| {
        let mut run = Run { sessions: Vec::new(), interval: sessions[members[0]].interval };
        members.into_iter().for_each(|at| run.add(at, &sessions[at]));
        run
    };
    parts.into_iter().sorted().map(run).collect()
}

/// Whether another device takes up a stay after a pause in which neither has a photo.
fn is_taken_up(sessions: &[Session], trip: &Run, run: &Run) -> bool {
    let last = trip.sessions.iter().copied().max_by_key(|&at| sessions[at].interval.end);
    let first = run.sessions.iter().copied().min_by_key(|&at| sessions[at].interval.start);
    let Some((last, first)) = last.zip(first) else { return false };
    let pause = Interval { start: trip.interval.end, end: run.interval.start };
    let is_in_pause = |at: usize| sessions.get(at).is_some_and(|session| pause.contains(session.interval.start));
    trip.interval.end < run.interval.start
        && resumes(&sessions[last], &sessions[first])
        && !is_in_pause(last + 1)
        && !first.checked_sub(1).is_some_and(is_in_pause)
}

fn are_one(sessions: &[Session], trip: &Run, run: &Run) -> bool {
    let gap = trip.interval.gap(run.interval);
    if (SAME_DAY * 4..=LONGEST).contains(&gap) && is_taken_up(sessions, trip, run) {
        return true;
    }
    if gap > TimeDelta::days(4) {
        return false;
    }
    let located = |run: &Run| {
        run.sessions
            .iter()
            .map(|&at| &sessions[at])
            .filter(|session| session.position.is_some())
            .sorted_by_key(|session| session.interval)
            .collect_vec()
    };
    let theirs = located(trip);
    let (mut near, mut apart) = (0, 0);
    for session in located(run) {
        let Some((other, _)) = nearest(&theirs, session.interval.start, |other| other.interval.start) else { break };
        let is_near = session.position.zip(other.position).is_some_and(|(a, b)| a.distance(b) <= TOGETHER);
        let time = session.interval.gap(other.interval);
        near += usize::from(is_near && time <= SAME_DAY * 4 && (other.device != session.device));
        apart += usize::from(!is_near && time <= SAME_DAY);
    }
    let (first, last) = (&sessions[run.sessions[0]], &sessions[trip.sessions[trip.sessions.len() - 1]]);
    // A device that ended one run and began the next was at home in between.
    let was_home = |device| run.sessions.iter().any(|&at| sessions[at].device == device) && !gap.is_zero();
    if first.is_amid_everyday && trip.sessions.iter().any(|&at| was_home(sessions[at].device)) {
        return false;
    }
    if near + apart > 0 {
        return near > apart;
    }
    let mut both = [trip, run].map(|run| times(run.sessions.iter().map(|&at| &sessions[at])));
    both.sort_by_key(Vec::len);
    let [few, many] = both;
    if are_together(&few, &many) {
        return true;
    }
    // Two phones that are both busy, and seldom at the same moments, are on different trips.
    if first.is_routine && last.is_routine && gap.is_zero() && few.len() >= MANY && shared(&few, &many) < SELDOM {
        return false;
    }
    let zones_agree = first.offset.zip(last.offset).is_none_or(|(a, b)| a == b);
    !first.is_amid_everyday || (gap <= SAME_DAY * 2 && zones_agree && (theirs.is_empty() || first.position.is_none()))
}

/// Gives trips the sessions of unknown whereabouts that fall within them or at their fringes, unless they are of someone
/// who stayed behind.
fn adopt_unknown(sessions: &[Session], trips: &mut [Run]) {
    let mut is_taken = vec![false; sessions.len()];
    trips.iter().flat_map(|trip| &trip.sessions).for_each(|&at| is_taken[at] = true);
    let timeline = (0..sessions.len()).sorted_by_key(|&at| sessions[at].interval).collect_vec();
    for trip in trips {
        let (core, reach) = (trip.interval, trip.interval.padded(FRINGE * 2));
        let from = |instant| timeline.partition_point(|&at| sessions[at].interval.start < instant);
        let around = &timeline[from(reach.start)..from(reach.end)];
        let at_home =
            around.iter().map(|&at| &sessions[at]).filter(|session| session.state == State::Home).collect_vec();
        let travellers = trip.sessions.iter().map(|&at| &sessions[at]).collect_vec();
        let [home_times, away_times] = [&at_home, &travellers].map(|all| times(all.iter().copied()));
        let belongs = |session: &Session| {
            let gap = core.gap(session.interval);
            let is_traveller =
                travellers.iter().any(|other| other.device == session.device || other.party == session.party);
            let home_gap = |own: bool| {
                at_home
                    .iter()
                    .filter(|home| !own || home.device == session.device)
                    .map(|home| home.interval.gap(session.interval))
                    .min()
            };
            let stayed = |own: bool| {
                at_home.iter().any(|home| (!own || home.device == session.device) && home.interval.gap(core).is_zero())
            };
            let zone_agrees = session.offset.is_none_or(|offset| {
                travellers.iter().all(|other| other.offset.is_none())
                    || travellers.iter().any(|other| other.offset == Some(offset))
            });
            if is_traveller {
                zone_agrees
                    && gap <= FRINGE
                    && home_gap(true).is_none_or(|home| gap < home)
                    && (gap <= SAME_DAY / 2 || session.shots.len() >= FEWEST)
            } else {
                // A camera that comes out only now and then is on the trip, unless it keeps those at home company.
                let is_packed = !session.is_routine
                    && !stayed(true)
                    && shared(&session.times, &away_times) >= shared(&session.times, &home_times);
                zone_agrees && gap <= SAME_DAY / 2 && (is_packed || !stayed(false))
            }
        };
        for &at in around {
            if !is_taken[at] && sessions[at].state == State::Unknown && belongs(&sessions[at]) {
                is_taken[at] = true;
                trip.add(at, &sessions[at]);
            }
        }
    }
}

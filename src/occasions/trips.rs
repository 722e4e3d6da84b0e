//! Joins sessions away from home into trips.

use super::{
    company::{are_together, shared, times},
    sessions::{Session, State},
};
use crate::model::{Interval, Metres, nearest};
use chrono::TimeDelta;
use itertools::Itertools;

/// From further than this, nobody goes home for the night.
const FAR: Metres = Metres(150_000.0);
/// Devices this near to each other on one day travel together.
const TOGETHER: Metres = Metres(100_000.0);
const SAME_DAY: TimeDelta = TimeDelta::hours(12);
/// A session of unknown whereabouts this near to a trip's end may still be of it.
const FRINGE: TimeDelta = TimeDelta::hours(30);
/// Fewer photos are not worth opening.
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

/// The longest time without a photo inside one trip.
fn longest_pause(a: &Session, b: &Session) -> TimeDelta {
    let is_far = |session: &Session| session.from_home.is_none_or(|distance| distance > FAR);
    let is_same_area = a
        .position
        .zip(b.position)
        .zip(a.from_home)
        .is_some_and(|((a, b), from_home)| a.distance(b).0 < from_home.0 / 2.0);
    TimeDelta::hours(match (is_far(a), is_far(b), is_same_area) {
        (true, true, true) => 7 * 24,
        (true, _, _) | (_, true, _) => 4 * 24,
        // A phone in daily use would probably have shown a night at home.
        _ if is_same_area || a.is_routine => 3 * 24,
        _ => 30,
    })
}

/// Each trip's sessions, and that it is certain.
pub fn trips(sessions: &[Session]) -> Vec<(Vec<usize>, bool)> {
    let mut runs: Vec<Run> = Vec::new();
    let mut last_away: Option<usize> = None;
    for (at, session) in sessions.iter().enumerate() {
        let previous = last_away.filter(|&last| sessions[last].device == session.device);
        match (session.state, previous.zip(runs.last_mut())) {
            (State::Unknown, _) => continue,
            (State::Home, _) => {}
            (State::Away, Some((last, run))) if is_continuous(&sessions[last..=at]) => {
                (last + 1..=at).for_each(|at| run.add(at, &sessions[at]))
            }
            (State::Away, _) => runs.push(Run { sessions: vec![at], interval: session.interval }),
        }
        last_away = (session.state == State::Away).then_some(at);
    }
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
    let photos = |trip: &Run| trip.sessions.iter().map(|&at| sessions[at].shots.len()).sum::<usize>();
    trips.into_iter().filter(|trip| photos(trip) >= FEWEST).map(|trip| (trip.sessions, true)).collect()
}

/// A device that took no photo between two trips would join them, although its companion shows that they came home.
fn cut_at_home(sessions: &[Session], trip: Run) -> Vec<Run> {
    let own = trip.sessions.iter().copied().sorted().collect_vec();
    let between = own.windows(2).filter(|pair| sessions[pair[0]].device == sessions[pair[1]].device);
    let at_home = between
        .flat_map(|pair| &sessions[pair[0] + 1..pair[1]])
        .filter(|it| it.state == State::Home && it.position.is_some());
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

/// Whether a device stayed away from the first session to the last. Those between have no position.
fn is_continuous(sessions: &[Session]) -> bool {
    let (first, last) = (&sessions[0], &sessions[sessions.len() - 1]);
    let pause = longest_pause(first, last);
    first.interval.gap(last.interval) <= pause * 2
        && sessions.windows(2).all(|pair| pair[0].interval.gap(pair[1].interval) <= pause)
}

fn are_one(sessions: &[Session], trip: &Run, run: &Run) -> bool {
    let gap = trip.interval.gap(run.interval);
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

//! Whether a traveller went home between two sessions away from it.

use super::sessions::{Clue, Session, State};
use crate::model::Metres;
use chrono::TimeDelta;
use itertools::Itertools;
use rustc_hash::FxHashSet;

/// From further than this, nobody goes home for the night.
pub const FAR: Metres = Metres(150_000.0);
/// Sessions this near to each other are in one place, and so are those within this share of their distance from home.
const SAME_PLACE: Metres = Metres(50_000.0);
const SAME_PLACE_SHARE: f64 = 0.05;
/// The longest pause in one place grows with the root of its distance from home. It is this many days at 100 km.
const DAYS_AT_100_KM: f64 = 5.0;
pub const LONGEST: TimeDelta = TimeDelta::days(30);
/// People take photos when they move on, so a pause between two places may be only this share as long, and a week.
const BETWEEN_PLACES: f64 = 1.0 / 3.0;
/// Any trip may pause for a night, and one that is far from home for a whole day.
const NIGHT: TimeDelta = TimeDelta::hours(30);
const IDLE_DAY: TimeDelta = TimeDelta::hours(60);
/// The longest pause where positions or a home are missing.
const UNPLACED: TimeDelta = TimeDelta::days(4);
/// Near home, a phone in daily use would probably have shown a night there within this time.
const UNSEEN_AT_HOME: TimeDelta = TimeDelta::days(3);

/// The distances between two sessions, and from each to home.
#[derive(Clone, Copy)]
struct Triangle {
    apart: f64,
    from_home: [f64; 2],
}

impl Triangle {
    fn of(a: &Session, b: &Session) -> Option<Self> {
        Some(Self { apart: a.position?.distance(b.position?).0, from_home: [a.from_home?.0, b.from_home?.0] })
    }

    /// What going home in between adds to the journey, each way. It is zero if home lies on the way.
    fn detour(self) -> f64 {
        ((self.from_home[0] + self.from_home[1] - self.apart) / 2.0).max(0.0)
    }

    fn is_one_place(self) -> bool {
        self.apart <= SAME_PLACE.0.max(SAME_PLACE_SHARE * self.detour())
    }

    fn longest_pause(self) -> TimeDelta {
        let (share, longest) = if self.is_one_place() { (1.0, LONGEST) } else { (BETWEEN_PLACES, TimeDelta::weeks(1)) };
        let days = share * DAYS_AT_100_KM * (self.detour() / 100_000.0).sqrt();
        TimeDelta::hours((days * 24.0) as i64).min(longest)
    }
}

/// The longest time without a photo between two sessions of one trip.
fn longest_pause(a: &Session, b: &Session) -> TimeDelta {
    let is_far = [a, b].iter().any(|session| session.from_home.is_none_or(|distance| distance > FAR));
    let least = match (is_far, a.is_routine) {
        (true, _) => IDLE_DAY,
        (false, true) => UNSEEN_AT_HOME,
        (false, false) => NIGHT,
    };
    Triangle::of(a, b).map_or(UNPLACED, |triangle| triangle.longest_pause().max(least))
}

/// Whether a later session is in the same place as an earlier one, and soon enough to be of the same stay.
pub fn resumes(earlier: &Session, later: &Session) -> bool {
    let gap = earlier.interval.gap(later.interval);
    Triangle::of(earlier, later).is_some_and(|it| it.is_one_place() && gap <= it.longest_pause())
}

/// Takes the days that follow or precede a day away to be away too, on a device that is seldom used at home.
pub fn extend_stays(sessions: &mut [Session]) {
    let forward = (0..sessions.len()).tuple_windows();
    let backward = (0..sessions.len()).rev().tuple_windows();
    let at_home: FxHashSet<_> =
        sessions.iter().filter(|it| it.state == State::Home).map(|it| (it.device, it.day)).collect();
    for (from, to) in forward.chain(backward) {
        let (known, next) = (&sessions[from], &sessions[to]);
        let is_open = next.state == State::Unknown && !next.is_routine && !at_home.contains(&(next.device, next.day));
        let is_away = known.state.clue().is_some_and(|clue| clue < Clue::Rarity);
        if is_open && is_away && known.device == next.device && known.interval.gap(next.interval) <= IDLE_DAY {
            sessions[to].state = State::Away(Clue::Rhythm);
        }
    }
}

/// Whether a device stayed away from the first of its sessions to the last. None of those between is away.
pub fn is_continuous(sessions: &[Session]) -> bool {
    let [first, between @ .., last] = sessions else { return true };
    let gap = first.interval.gap(last.interval);
    let pause = longest_pause(first, last);
    if gap > pause * 2 || sessions.windows(2).any(|pair| pair[0].interval.gap(pair[1].interval) > pause) {
        return false;
    }
    let is_far_off = Triangle::of(first, last).is_some_and(|it| it.is_one_place() && it.detour() > FAR.0);
    between.iter().filter(|session| session.state == State::Home).all(|at_home| match at_home.position {
        // Nobody goes there and back in a night. It is a stale fix, or from someone else's phone of the same model.
        Some(_) => is_far_off && gap <= NIGHT,
        // Its quiet rhythm alone put it at home.
        None => is_far_off && gap <= pause,
    })
}

//! Decides which fixes to believe, and lends positions to photos that have none.

use crate::model::{
    Fix, Instant, Located, MediaKind, Metres, Position, PositionSource, Shot, ZoneSource, some_by_device,
};
use chrono::TimeDelta;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// A wider fix comes from a phone mast, and names no venue.
const WIDEST_FIX: Metres = Metres(1000.0);
/// In metres a second: a fast car, and an airliner with a tail wind.
const FAST: f64 = 40.0;
const IMPOSSIBLE: f64 = 330.0;
/// Receivers jump this far among buildings without being stale.
const SHORTEST_JUMP: Metres = Metres(3000.0);
/// A receiver that is switched on repeats its last fix for about this many photos.
const LONGEST_STALE_RUN: usize = 3;
const STALE: TimeDelta = TimeDelta::minutes(30);

/// Gives each shot its file's fix, unless that is too wide, stale or out of reach of the device's other fixes.
pub fn trust_positions(shots: &mut [Shot]) {
    for shot in shots.iter_mut() {
        let fix = shot.photo.fix;
        shot.rough = fix.filter(|fix| fix.accuracy() > WIDEST_FIX);
        shot.located = fix.filter(|_| shot.rough.is_none()).map(|fix| Located { fix, source: PositionSource::File });
    }
    let doubted = |marks: Vec<Mark>| [lagging(shots, &marks), out_of_reach(shots, &marks)].concat();
    for index in marks(shots).into_par_iter().flat_map_iter(doubted).collect::<Vec<_>>() {
        shots[index].located = None;
    }
}

/// The marks of each device that has any, in order.
fn marks(shots: &[Shot]) -> Vec<Vec<Mark>> {
    let mark = |index: usize| Mark::of(index, &shots[index]);
    let rolls = some_by_device(shots, (0..shots.len()).filter(|&index| mark(index).is_some()));
    rolls.into_iter().map(|roll| roll.into_iter().filter_map(mark).collect()).collect()
}

/// A shot with a time and a fix.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub index: usize,
    pub instant: Instant,
    pub fix: Fix,
}

impl Mark {
    pub fn of(index: usize, shot: &Shot) -> Option<Self> {
        Some(Self { index, instant: shot.instant()?, fix: shot.fix()? })
    }
}

/// The shots whose receiver's time is much older than the photo. A wrong camera clock lags alike on every photo.
fn lagging(shots: &[Shot], marks: &[Mark]) -> Vec<usize> {
    let lags: Vec<_> =
        marks.iter().filter_map(|mark| Some((mark.index, mark.instant - shots[mark.index].photo.gps_time?))).collect();
    let is_stale = |at: usize| {
        let (index, lag) = lags[at];
        let mut around: Vec<_> =
            lags[at.saturating_sub(4)..(at + 5).min(lags.len())].iter().map(|(_, lag)| *lag).collect();
        around.sort();
        let is_tagged = shots[index].time.is_some_and(|time| time.zone == ZoneSource::Tag);
        let usual = if around.len() < 3 && is_tagged { TimeDelta::zero() } else { around[(around.len() - 1) / 2] };
        // Whole hours are a zone or a date written wrongly, not an old fix.
        let is_whole_hours = ((lag - usual).num_seconds() + 60).rem_euclid(3600) <= 120;
        lag - usual > STALE && !is_whole_hours
    };
    (0..lags.len()).filter(|&at| is_stale(at)).map(|at| lags[at].0).collect()
}

/// The shots of short runs that nobody could have reached: a spike away and back, or one side of an impossible jump.
fn out_of_reach(shots: &[Shot], marks: &[Mark]) -> Vec<usize> {
    let speed = |a: &Mark, b: &Mark| {
        let wall = |mark: &Mark| shots[mark.index].time.map(|time| time.time.naive_local()).unwrap_or_default();
        // A stale fix can bring the wrong zone, so the longer reading of the time between them is taken.
        let time = || (b.instant - a.instant).abs().max((wall(b) - wall(a)).abs()).as_seconds_f64() + 1.0;
        let gap = a.fix.gap(b.fix);
        if gap > SHORTEST_JUMP { gap.0 / time() } else { 0.0 }
    };
    let runs: Vec<&[Mark]> = marks.chunk_by(|a, b| speed(a, b) <= FAST && b.instant - a.instant <= STALE).collect();
    let is_weak = |run: &[Mark]| {
        run.len() <= LONGEST_STALE_RUN || run.iter().all(|mark| mark.fix.position == run[0].fix.position)
    };
    let mut doubted = vec![false; runs.len()];
    for at in 1..runs.len().saturating_sub(1) {
        let (before, run, after) = (&runs[at - 1][runs[at - 1].len() - 1], runs[at], &runs[at + 1][0]);
        let (out, back) = (speed(before, &run[0]), speed(&run[run.len() - 1], after));
        let returns = before.fix.gap(after.fix).0 * 5.0 < before.fix.gap(run[0].fix).0;
        doubted[at] =
            !doubted[at - 1] && is_weak(run) && returns && (out.min(back) > FAST || out.max(back) > IMPOSSIBLE);
    }
    for at in 1..runs.len() {
        let (earlier, later) = (runs[at - 1], runs[at]);
        if !doubted[at - 1] && !doubted[at] && speed(&earlier[earlier.len() - 1], &later[0]) > IMPOSSIBLE {
            // Stale fixes come before fresh ones, so a tie goes against the earlier side.
            let frozen = earlier.len() > 1 && earlier.iter().all(|mark| mark.fix.position == earlier[0].fix.position);
            let weaker = if frozen || earlier.len() <= later.len() { at - 1 } else { at };
            doubted[weaker] = is_weak(runs[weaker]);
        }
    }
    runs.iter()
        .zip(doubted)
        .filter(|(_, doubted)| *doubted)
        .flat_map(|(run, _)| run.iter().map(|mark| mark.index))
        .collect()
}

/// Lends each shot without a position that of photos just before and after it: on its own device, or else in its party.
pub fn borrow_positions(shots: &mut [Shot]) {
    let mut parties: FxHashMap<usize, Vec<Mark>> = FxHashMap::default();
    let rolls = marks(shots);
    for mark in rolls.iter().flatten() {
        parties.entry(shots[mark.index].party).or_default().push(*mark);
    }
    parties.values_mut().for_each(|marks| marks.sort_by_key(|mark| mark.instant));
    let own: FxHashMap<_, _> = rolls.iter().map(|roll| (shots[roll[0].index].device.clone(), roll)).collect();
    let is_wanting = |shot: &&mut Shot| shot.located.is_none() && shot.photo.kind != MediaKind::Screenshot;
    shots.par_iter_mut().filter(is_wanting).for_each(|shot| {
        let from = |marks: &[Mark], source| between(marks, shot.instant()?).map(|fix| Located { fix, source });
        shot.located = (own.get(&shot.device).and_then(|marks| from(marks, PositionSource::Neighbours)))
            .or_else(|| from(parties.get(&shot.party)?, PositionSource::Companions))
            .filter(|located| shot.rough.is_none_or(|rough| rough.gap(located.fix) <= WIDEST_FIX));
    });
}

/// Where someone was at an instant, from the marks on either side, if they leave little doubt.
fn between(marks: &[Mark], instant: Instant) -> Option<Fix> {
    const BRACKET: TimeDelta = TimeDelta::minutes(60);
    const ALONE: TimeDelta = TimeDelta::minutes(5);
    const STROLL: f64 = 0.7;
    let at = marks.partition_point(|mark| mark.instant < instant);
    let (before, after) = (at.checked_sub(1).map(|at| marks[at]), marks.get(at).copied());
    let seconds = |mark: Mark| (mark.instant - instant).abs().as_seconds_f64();
    let mut speed = STROLL;
    if let Some((before, after)) = before.zip(after) {
        let (apart, time) = (before.fix.position.distance(after.fix.position), seconds(before) + seconds(after));
        if apart <= Metres(500.0) && seconds(before).max(seconds(after)) <= BRACKET.as_seconds_f64() {
            let share = seconds(before) / time.max(1.0);
            let (from, to) = (before.fix.position.cartesian(), after.fix.position.cartesian());
            let position =
                Position::from_cartesian(std::array::from_fn(|axis| from[axis] + (to[axis] - from[axis]) * share));
            let wander = (seconds(before).min(seconds(after)) * STROLL).min(60.0 + apart.0 / 2.0);
            let error = before.fix.accuracy().0 * (1.0 - share) + after.fix.accuracy().0 * share + wander;
            return Some(Fix { position, error: Some(Metres(error)) });
        }
        speed = speed.max(apart.0 / time.max(1.0));
    }
    let closest = before.into_iter().chain(after).min_by(|a, b| seconds(*a).total_cmp(&seconds(*b)))?;
    let error = Metres(closest.fix.accuracy().0 + seconds(closest) * speed);
    (seconds(closest) <= ALONE.as_seconds_f64() && error <= WIDEST_FIX)
        .then_some(Fix { position: closest.fix.position, error: Some(error) })
}

//! Decides which fixes to believe.

use super::speed;
use crate::model::{Fix, Instant, Located, Metres, PositionSource, Shot, ZoneSource, some_by_device};
use chrono::TimeDelta;
use rayon::prelude::*;

/// A wider fix comes from a phone mast, and names no venue.
pub(super) const WIDEST_FIX: Metres = Metres(1000.0);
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
    for index in marks(shots, |_| true).into_par_iter().flat_map_iter(doubted).collect::<Vec<_>>() {
        shots[index].located = None;
    }
}

/// The marks of the wanted shots, in order, for each device that has any.
pub(super) fn marks(shots: &[Shot], is_wanted: impl Fn(&Shot) -> bool) -> Vec<Vec<Mark>> {
    let mark = |index: usize| Mark::of(index, &shots[index]).filter(|_| is_wanted(&shots[index]));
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

    /// Of some marks in order, the last before an instant and the first that is not.
    pub fn either_side(marks: &[Self], instant: Instant) -> (Option<Self>, Option<Self>) {
        let (before, after) = marks.split_at(marks.partition_point(|mark| mark.instant < instant));
        (before.last().copied(), after.first().copied())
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
    let pace = |a: &Mark, b: &Mark| {
        let wall = |mark: &Mark| shots[mark.index].time.map(|time| time.time.naive_local()).unwrap_or_default();
        // A stale fix can bring the wrong zone, so the longer reading of the time between them is taken.
        let time = || (b.instant - a.instant).abs().max((wall(b) - wall(a)).abs()).as_seconds_f64() + 1.0;
        let gap = a.fix.gap(b.fix);
        if gap > SHORTEST_JUMP { gap.0 / time() } else { 0.0 }
    };
    let runs: Vec<&[Mark]> =
        marks.chunk_by(|a, b| pace(a, b) <= speed::CAR && b.instant - a.instant <= STALE).collect();
    let is_weak = |run: &[Mark]| {
        run.len() <= LONGEST_STALE_RUN || run.iter().all(|mark| mark.fix.position == run[0].fix.position)
    };
    let mut doubted = vec![false; runs.len()];
    for at in 1..runs.len().saturating_sub(1) {
        let (before, run, after) = (&runs[at - 1][runs[at - 1].len() - 1], runs[at], &runs[at + 1][0]);
        let (out, back) = (pace(before, &run[0]), pace(&run[run.len() - 1], after));
        let returns = before.fix.gap(after.fix).0 * 5.0 < before.fix.gap(run[0].fix).0;
        doubted[at] = !doubted[at - 1]
            && is_weak(run)
            && returns
            && (out.min(back) > speed::CAR || out.max(back) > speed::AIRLINER);
    }
    for at in 1..runs.len() {
        let (earlier, later) = (runs[at - 1], runs[at]);
        if !doubted[at - 1] && !doubted[at] && pace(&earlier[earlier.len() - 1], &later[0]) > speed::AIRLINER {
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

//! Gives positions to photos that have none: from sources, from their own device, and from its companions.

use super::{
    Paths,
    positions::{Mark, WIDEST_FIX},
    speed,
};
use crate::model::{Fix, Instant, Located, MediaKind, Metres, Position, PositionSource, Shot, day_of, nearest};
use chrono::TimeDelta;
use itertools::Itertools;
use rayon::prelude::*;

/// Someone elsewhere is looked for among this many marks on either side.
const RIVALS: usize = 16;

/// Gives shots the positions that sources offer for them, each with the shot's index.
///
/// Offers that contradict each other are of different people, and nothing tells whom the device was with. Where they
/// mostly do, it gets none that day, not even after one of the tracks has ended.
pub fn take_offers(shots: &mut [Shot], offers: impl Iterator<Item = (usize, Vec<Fix>)>) {
    let paths = Paths::new(shots);
    let possible = offers.filter_map(|(index, mut fixes)| {
        let (shot, time) = (&shots[index], shots[index].time?);
        fixes.retain(|&fix| !paths.is_out_of_reach(&shot.device, time.instant(), fix) && fits_rough_fix(shot, fix));
        Some(((shot.device.clone(), day_of(time.time.naive_local())), (index, fixes)))
    });
    for day in possible.into_group_map().into_values() {
        let contested = day.iter().filter(|(_, fixes)| fixes.len() > 1).collect_vec();
        let conflicts = contested.iter().filter(|(_, fixes)| Fix::agreed(fixes).is_none()).count();
        if conflicts * 2 <= contested.len() {
            for (index, fixes) in &day {
                shots[*index].located = Fix::agreed(fixes).map(|fix| Located { fix, source: PositionSource::Track });
            }
        }
    }
}

/// Lends each shot without a position that of photos just before and after it: on its own device, or else in its party.
pub fn borrow_positions(shots: &mut [Shot]) {
    let paths = Paths::new(shots);
    let everyone = paths.all().copied().sorted_by_key(|mark| (mark.instant, mark.index)).collect_vec();
    let parties = everyone.iter().copied().into_group_map_by(|mark| shots[mark.index].party);
    let from_companions = |shot: &Shot, instant: Instant| {
        let party = parties.get(&shot.party)?;
        let fix = between(party, instant)?;
        let (lender, _) = nearest(party, instant, |mark| mark.instant)?;
        let is_doubtful =
            paths.is_elsewhere(&shot.device, instant, fix) || has_rival(shots, &paths, &everyone, lender, instant);
        (!is_doubtful).then_some(Located { fix, source: PositionSource::Companions })
    };
    let borrow = |(index, shot): (usize, &Shot)| {
        let instant = shot.instant().filter(|_| shot.located.is_none() && shot.photo.kind != MediaKind::Screenshot)?;
        let own = between(paths.of(&shot.device), instant);
        let own = own.map(|fix| Located { fix, source: PositionSource::Neighbours });
        let located = own.or_else(|| from_companions(shot, instant))?;
        fits_rough_fix(shot, located.fix).then_some((index, located))
    };
    for (index, located) in shots.par_iter().enumerate().filter_map(borrow).collect::<Vec<_>>() {
        shots[index].located = Some(located);
    }
}

fn fits_rough_fix(shot: &Shot, fix: Fix) -> bool {
    shot.rough.is_none_or(|rough| rough.gap(fix) <= WIDEST_FIX)
}

/// Whether someone in another place than the lender took a photo about as near to an instant.
fn has_rival(shots: &[Shot], paths: &Paths, everyone: &[Mark], lender: &Mark, instant: Instant) -> bool {
    let as_near = (lender.instant - instant).abs() * 2 + TimeDelta::minutes(1);
    let (before, after) = everyone.split_at(everyone.partition_point(|mark| mark.instant < instant));
    let around = before.iter().rev().take(RIVALS).chain(after.iter().take(RIVALS));
    around
        .filter(|mark| (mark.instant - instant).abs() <= as_near)
        .any(|mark| paths.are_apart(&shots[mark.index], &shots[lender.index]))
}

/// Where someone was at an instant, from the marks on either side, if they leave little doubt.
fn between(marks: &[Mark], instant: Instant) -> Option<Fix> {
    const BRACKET: TimeDelta = TimeDelta::minutes(60);
    const ALONE: TimeDelta = TimeDelta::minutes(5);
    let (before, after) = Mark::either_side(marks, instant);
    let seconds = |mark: Mark| (mark.instant - instant).abs().as_seconds_f64();
    let mut pace = speed::STROLL;
    if let Some((before, after)) = before.zip(after) {
        let (apart, time) = (before.fix.position.distance(after.fix.position), seconds(before) + seconds(after));
        if apart <= Metres(500.0) && seconds(before).max(seconds(after)) <= BRACKET.as_seconds_f64() {
            let share = seconds(before) / time.max(1.0);
            let (from, to) = (before.fix.position.cartesian(), after.fix.position.cartesian());
            let position =
                Position::from_cartesian(std::array::from_fn(|axis| from[axis] + (to[axis] - from[axis]) * share));
            let wander = (seconds(before).min(seconds(after)) * speed::STROLL).min(60.0 + apart.0 / 2.0);
            let error = before.fix.accuracy().0 * (1.0 - share) + after.fix.accuracy().0 * share + wander;
            return Some(Fix { position, error: Some(Metres(error)) });
        }
        pace = pace.max(apart.0 / time.max(1.0));
    }
    let closest = before.into_iter().chain(after).min_by(|a, b| seconds(*a).total_cmp(&seconds(*b)))?;
    let error = Metres(closest.fix.accuracy().0 + seconds(closest) * pace);
    (seconds(closest) <= ALONE.as_seconds_f64() && error <= WIDEST_FIX)
        .then_some(Fix { position: closest.fix.position, error: Some(error) })
}

//! Repairs cameras across a whole library, before its occasions are known.
//!
//! A wrong date puts a camera's photos far from the occasion at which they were taken. So each stretch of a camera's
//! use is compared with the trusted clocks of its own days, and then with those of the days that are most like it.

mod carry;
mod hosts;

use super::{
    Basis, Clock, Evidence, Status,
    group::{Solution, alone, best_shift},
    roll::{self, DAY, Known, MINUTE, Roll},
    witness,
};
use crate::model::Shot;
use hosts::Hosts;
use itertools::Itertools;
use rayon::prelude::*;

/// A stretch ends at a pause this long, and lasts no longer than this.
const PAUSE: f64 = 3.0 * DAY;
const LONGEST_STRETCH: f64 = 21.0 * DAY;
/// The fewest photos that can place a stretch: with pictures or positions, and with only their times.
const FEWEST_DESCRIBED: usize = 5;
const FEWEST_BARE: usize = 30;
/// Log odds against a camera having been with the others on its own days, and on days that it does not name.
const DOUBT_NEARBY: f64 = 3.0;
const DOUBT_ELSEWHERE: f64 = 8.0;
/// The parts of a stretch agree within this if they are from the day that they resemble.
const SAME_PACE: f64 = 4.0 * MINUTE;

/// The clocks that are shown to be wrong, among shots of any number of occasions. They are settled as for
/// [`repair`](super::repair), except that those whose clock the user has set (`is_set`) hold that correction.
pub fn repair_library(shots: &[Shot], evidence: &Evidence, is_set: &(dyn Fn(usize) -> bool + Sync)) -> Vec<Clock> {
    let stretches: Vec<Roll> = roll::rolls(shots, evidence)
        .into_par_iter()
        .flat_map_iter(|roll| stretches(&roll, shots, evidence, is_set))
        .collect();
    if stretches.iter().all(Roll::sets_itself) {
        return Vec::new();
    }
    let hosts = Hosts::new(&stretches);
    let verdict = |(at, stretch): (usize, &Roll)| match stretch.known {
        None if hosts.is_trusted(at) => Clock { status: Status::Agrees, ..alone(stretch) },
        None => placed(stretch, &hosts, evidence).unwrap_or_else(|| alone(stretch)),
        Some(_) => alone(stretch),
    };
    let mut clocks: Vec<_> = stretches.par_iter().enumerate().map(verdict).collect();
    carry::keep_frame_order(&stretches, shots, &mut clocks);
    carry::carry_dates(&stretches, shots, &mut clocks);
    clocks.retain(|clock| clock.status == Status::Repaired);
    clocks
}

/// An occasion's clocks, with those from [`repair_library`] for the shots that the occasion itself did not move.
pub fn with_library(mut clocks: Vec<Clock>, mut library: Vec<Clock>) -> Vec<Clock> {
    let shots_of = |clocks: &mut dyn Iterator<Item = &Clock>| -> Vec<usize> {
        clocks.flat_map(|clock| clock.shots.iter().copied()).sorted().collect()
    };
    let remove = |clocks: &mut Vec<Clock>, shots: &[usize]| {
        clocks.iter_mut().for_each(|clock| clock.shots.retain(|shot| shots.binary_search(shot).is_err()));
        clocks.retain(|clock| !clock.shots.is_empty());
    };
    let moved = shots_of(&mut clocks.iter().filter(|clock| matches!(clock.status, Status::Repaired | Status::Set)));
    remove(&mut library, &moved);
    remove(&mut clocks, &shots_of(&mut library.iter()));
    clocks.extend(library);
    clocks.sort_by(|a, b| a.device.cmp(&b.device));
    clocks
}

/// A roll's stretches of use, with what the user and GPS times say of them.
fn stretches<'a>(
    roll: &Roll<'a>,
    shots: &[Shot],
    evidence: &Evidence,
    is_set: impl Fn(usize) -> bool,
) -> Vec<Roll<'a>> {
    let mut starts: Vec<f64> = roll.marks.first().map(|mark| mark.wall).into_iter().collect();
    for (earlier, later) in roll.marks.iter().tuple_windows() {
        if later.wall - earlier.wall > PAUSE || starts.last().is_some_and(|start| later.wall - start > LONGEST_STRETCH)
        {
            starts.push(later.wall);
        }
    }
    let examined = |mut stretch: Roll<'a>| {
        if stretch.marks.iter().any(|mark| is_set(mark.shot)) {
            stretch.known = Some(Known { correction: 0.0, uncertainty: None, basis: Basis::User });
        }
        if stretch.sets_itself() { vec![stretch] } else { witness::examine(stretch, shots, evidence) }
    };
    let parts = roll.cut(starts.get(1..).unwrap_or_default());
    parts.into_iter().filter(|stretch| !stretch.marks.is_empty()).flat_map(examined).collect()
}

/// The verdict against the first of the likely hosts that shares the stretch's moments.
fn placed<'a>(stretch: &Roll<'a>, hosts: &Hosts<'_, 'a>, evidence: &Evidence<'a>) -> Option<Clock> {
    let described = stretch.marks.iter().filter(|mark| mark.look.is_some() || mark.fix.is_some()).count();
    if described < FEWEST_DESCRIBED && stretch.marks.len() < FEWEST_BARE {
        return None;
    }
    let against = |host: &Roll<'a>, doubt: f64| {
        let clock = Solution::new(&[stretch.clone(), host.clone()], evidence, doubt).clocks().swap_remove(0);
        matches!(clock.status, Status::Agrees | Status::Repaired).then_some(clock)
    };
    let elsewhere = |host: Roll<'a>| {
        let clock = against(&host, DOUBT_ELSEWHERE)?;
        (!stretch.was_set() || keeps_pace(stretch, &host, clock.correction.as_seconds_f64(), evidence)).then_some(clock)
    };
    let nearby = Roll::settled(hosts.nearby(stretch)).and_then(|host| against(&host, DOUBT_NEARBY));
    nearby.or_else(|| hosts.elsewhere(stretch).into_iter().filter_map(Roll::settled).find_map(elsewhere))
}

/// Whether the parts of a stretch, each placed by itself, call for the same correction. A walk or a feast of another
/// day shows the same things in the same order, but not at the same pace.
fn keeps_pace<'a>(stretch: &Roll<'a>, host: &Roll<'a>, correction: f64, evidence: &Evidence<'a>) -> bool {
    // A wrong year is the commonest wrong date, while a second visit falls on any.
    let parts = if is_whole_years(correction) { 2 } else { 3 };
    let cuts = (1..parts).map(|part| stretch.marks[part * stretch.marks.len() / parts].wall).collect_vec();
    let shifts = stretch.cut(&cuts).into_iter().map(|part| best_shift(&[part, host.clone()], evidence));
    let shifts: Option<Vec<_>> = shifts.collect();
    shifts
        .and_then(|shifts| shifts.into_iter().minmax().into_option())
        .is_some_and(|(low, high)| high - low <= SAME_PACE)
}

/// Whether some seconds are a number of years, to within a leap day and a zone.
fn is_whole_years(seconds: f64) -> bool {
    const YEAR: f64 = 365.25 * DAY;
    (seconds + 1.5 * DAY).rem_euclid(YEAR) <= 3.0 * DAY
}

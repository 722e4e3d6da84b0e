//! Follows a camera's frame counter from stretch to stretch, to check a wrong date and to carry it on.
//!
//! The stretches are in order of device and time, and the clocks are parallel to them.

use super::super::{
    Basis, Clock, Status,
    group::alone,
    roll::{DAY, Roll},
};
use crate::model::Shot;
use std::iter::successors;

/// A smaller error may be a zone, which is wrong on a journey and right again at home.
const WRONG_DATE: f64 = 1.5 * DAY;
/// As a share of the error: twelve days for a wrong year.
const SHORT_PAUSE: f64 = 1.0 / 30.0;

/// Takes back each correction that would move a stretch past one that follows its frames and is right.
pub fn keep_frame_order(stretches: &[Roll], shots: &[Shot], clocks: &mut [Clock]) {
    for at in 0..stretches.len() {
        let correction = clocks[at].correction.as_seconds_f64();
        let next = |&from: &usize| {
            let to = if correction > 0.0 { from + 1 } else { from.checked_sub(1)? };
            let is_passed = (stretches.get(to)?.span().start - stretches[at].span().start).abs() < correction.abs();
            (is_passed && stretches[from.min(to)].is_followed_by(&stretches[from.max(to)], shots)).then_some(to)
        };
        if stretches[at].known.is_none()
            && successors(Some(at), next).any(|other| clocks[other].status == Status::Agrees)
            && correction != 0.0
        {
            clocks[at] = alone(&stretches[at]);
        }
    }
}

/// Gives the stretches that nothing could place the correction of a neighbour on the same run of the clock.
pub fn carry_dates(stretches: &[Roll], shots: &[Shot], clocks: &mut [Clock]) {
    let onwards = (1..stretches.len()).map(|at| (at - 1, at));
    for (from, to) in onwards.clone().chain(onwards.rev().map(|(earlier, later)| (later, earlier))) {
        let correction = clocks[from].correction.as_seconds_f64();
        let (earlier, later) = (&stretches[from.min(to)], &stretches[from.max(to)]);
        // Left behind, a stretch that the correction passes over would be out of the order of its frames. On the other
        // side, a pause about as long as the error could hide the day on which the date was changed.
        let is_passed = (to > from) == (correction > 0.0);
        let longest_pause = correction.abs() * if is_passed { 1.0 } else { SHORT_PAUSE };
        let ran_on = (0.0..longest_pause).contains(&(later.span().start - earlier.span().end));
        if (clocks[from].status, clocks[to].status) == (Status::Repaired, Status::CannotTell)
            && correction.abs() >= WRONG_DATE
            && ran_on
            && earlier.is_followed_by(later, shots)
        {
            (clocks[to].status, clocks[to].correction) = (Status::Repaired, clocks[from].correction);
            clocks[to].basis = vec![Basis::OtherDays];
        }
    }
}

//! Clocks that start again from New Year whenever the camera is switched on.

use crate::model::{CameraTime, Shot};
use chrono::{Datelike, NaiveDateTime, TimeDelta, Timelike};
use itertools::Itertools;

/// A camera is seldom left on for longer.
const SWITCHED_ON: u32 = 900;
/// A clock that ran, or a real New Year's Eve, has other photos this near.
const AROUND: TimeDelta = TimeDelta::days(2);

/// The shots whose clock did not run, and whose time the user has neither corrected nor set in an editor.
pub fn never_ran(shots: &[Shot]) -> Vec<usize> {
    let is_at_start = |wall: &NaiveDateTime| wall.ordinal() == 1 && wall.num_seconds_from_midnight() < SWITCHED_ON;
    let wall =
        |shot: &Shot| shot.photo.camera_time.and_then(CameraTime::reading).filter(|_| !shot.photo.is_dated_by_owner());
    let suspects = shots.iter().filter(|shot| wall(shot).is_some_and(|wall| is_at_start(&wall)));
    let mut stopped = Vec::new();
    for device in suspects.map(|shot| &shot.device).unique() {
        let own = shots.iter().enumerate().filter(|(_, shot)| shot.device == *device && shot.correction.is_zero());
        let roll = own.filter_map(|(index, shot)| Some((wall(shot)?, shot.frame, index))).sorted().collect_vec();
        for run in roll.chunk_by(|a, b| b.0 - a.0 <= AROUND).filter(|run| run.iter().all(|shot| is_at_start(&shot.0))) {
            // Fireworks are photographed in those minutes too, but in order, and in this century.
            let is_frozen = run.len() > 1 && run.iter().map(|shot| shot.0).all_equal();
            if run[0].0.year() <= 2000 || is_frozen || !run.iter().filter_map(|shot| shot.1).is_sorted() {
                stopped.extend(run.iter().map(|shot| shot.2));
            }
        }
    }
    stopped
}

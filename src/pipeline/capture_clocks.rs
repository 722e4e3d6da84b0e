//! Clocks that were found for one group of captures, as other groups see them.

use super::ShotGroup;
use crate::{
    captures::CaptureId,
    clocks::{Clock, Status},
};
use chrono::TimeDelta;
use itertools::Itertools;
use std::cmp::Reverse;

/// Clocks, with the captures that their shots are.
pub struct CaptureClocks {
    pub clocks: Vec<Clock>,
    /// Ascending.
    pub captures: Vec<CaptureId>,
}

impl CaptureClocks {
    /// Their parts in one group, numbered as its shots are.
    pub fn within(&self, group: &ShotGroup) -> Vec<Clock> {
        let ends = |clock: &Clock| [clock.shots.first(), clock.shots.last()].map(|shot| Some(&self.captures[*shot?]));
        let overlaps = |clock: &&Clock| {
            let [first, last] = ends(clock);
            first <= group.captures.last() && last >= group.captures.first()
        };
        let number = |shot: usize| group.captures.binary_search(&self.captures[shot]).ok();
        self.clocks.iter().filter(overlaps).filter_map(|clock| clock.renumbered(number)).collect()
    }
}

/// The clocks of a group whose captures come from several. Ordinary days list only the clocks that were corrected.
pub fn gathered(all: &[CaptureClocks], group: &ShotGroup) -> Vec<Clock> {
    let mut parts = all.iter().flat_map(|clocks| clocks.within(group)).collect_vec();
    if group.domain.root.is_none() {
        parts.retain(|clock| matches!(clock.status, Status::Repaired | Status::Set));
        return parts;
    }
    let mut has_clock = vec![false; group.shots.len()];
    parts.iter().flat_map(|clock| &clock.shots).for_each(|&shot| has_clock[shot] = true);
    let others = has_clock.iter().positions(|has| !has).into_group_map_by(|&shot| &group.shots[shot].device);
    for (device, shots) in others {
        let is_timed = shots.iter().any(|&shot| group.shots[shot].time.is_some());
        let status = if is_timed { Status::CannotTell } else { Status::NoClock };
        parts.push(Clock::unmeasured(device.clone(), shots, status, TimeDelta::zero()));
    }
    let mut clocks: Vec<Clock> = Vec::new();
    for part in parts.into_iter().sorted_by_key(|clock| (Reverse(clock.shots.len()), clock.shots[0])) {
        let is_same = |clock: &&mut Clock| (&clock.device, clock.correction) == (&part.device, part.correction);
        match clocks.iter_mut().find(is_same) {
            Some(clock) => clock.shots = clock.shots.iter().copied().merge(part.shots).collect(),
            None => clocks.push(part),
        }
    }
    clocks.sort_by(|a, b| (&a.device, a.shots[0]).cmp(&(&b.device, b.shots[0])));
    clocks
}

//! Lays the clocks that the user has set over those that were found. They take no part in the search, so that setting
//! one clock cannot undo the repair of another.

use super::{Basis, Clock, Status};
use chrono::TimeDelta;
use rustc_hash::FxHashSet;

/// A clock that agreed with a reference no longer does when that has been moved by more than this.
const IN_STEP: TimeDelta = TimeDelta::minutes(2);

/// The clocks with the `set` ones in place. Those that were repaired against a set reference follow it.
pub fn with_set(mut clocks: Vec<Clock>, set: Vec<Clock>) -> Vec<Clock> {
    if set.is_empty() {
        return clocks;
    }
    let references: Vec<Clock> = clocks.iter().filter(|clock| clock.status == Status::Reference).cloned().collect();
    let set_shots: FxHashSet<usize> = set.iter().flat_map(|clock| clock.shots.iter().copied()).collect();
    clocks.iter_mut().for_each(|clock| clock.shots.retain(|shot| !set_shots.contains(shot)));
    clocks.retain(|clock| !clock.shots.is_empty());

    let has = |clock: &Clock, shot: usize| clock.shots.binary_search(&shot).is_ok();
    for reference in &references {
        let replaces =
            |own: &&Clock| 2 * own.shots.iter().filter(|&&it| has(reference, it)).count() > reference.shots.len();
        let Some(moved) = set.iter().find(replaces) else { continue };
        for clock in &mut clocks {
            let is_tied = references.len() == 1 || clock.pairs.iter().any(|pair| has(reference, pair.1));
            let is_held = set.iter().flat_map(|own| &own.pairs).any(|pair| has(clock, pair.1));
            let is_absolute = clock.basis.iter().any(|basis| matches!(basis, Basis::GpsTime | Basis::Track));
            match clock.status {
                _ if !is_tied || is_held || is_absolute => {}
                Status::Repaired => clock.correction += moved.correction,
                Status::Agrees if moved.correction.abs() > IN_STEP => clock.status = Status::CannotTell,
                _ => {}
            }
        }
    }
    clocks.extend(set);
    clocks.sort_by(|a, b| (&a.device, a.shots[0]).cmp(&(&b.device, b.shots[0])));
    clocks
}

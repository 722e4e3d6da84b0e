//! Which later corrections build on an earlier one, and would keep some of its effect if it alone were undone.

use super::{Action, Correction};
use rustc_hash::FxHashSet;

/// The indexes of the corrections that build on one, directly or through another, ascending.
pub fn dependents(all: &[Correction], at: usize) -> Vec<usize> {
    let mut chain = vec![(at, changed(&all[at]))];
    for (index, later) in all.iter().enumerate().skip(at + 1) {
        if chain.iter().any(|(earlier, photos)| builds_on(later, &all[*earlier], photos)) {
            chain.push((index, changed(later)));
        }
    }
    chain[1..].iter().map(|(index, _)| *index).collect()
}

/// The photos that a correction changes.
fn changed(correction: &Correction) -> FxHashSet<&str> {
    let groups = correction.groups.iter().flatten().filter(|_| !correction.action.is_of_clock());
    groups.chain(&correction.moved).map(|photo| photo.id.as_str()).collect()
}

fn builds_on(later: &Correction, earlier: &Correction, changed: &FxHashSet<&str>) -> bool {
    use Action::*;
    let mut is_changed = later.groups.iter().flatten().chain(&later.moved).map(|photo| changed.contains(&*photo.id));
    if !is_changed.clone().any(|it| it) {
        return false;
    }
    let is_same_level = later.of_occasions == earlier.of_occasions;
    match (&earlier.action, &later.action) {
        (Facts { .. }, _) | (_, Facts { .. }) => false,
        (_, action) if action.is_of_clock() => earlier.action.is_of_clock(),
        (Merge | Split, Name { .. }) => earlier.of_occasions,
        (_, Name { .. }) => false,
        // An event of several cameras holds the photos that their clocks put together.
        (action, _) if action.is_of_clock() => !later.of_occasions && !is_changed.all(|it| it),
        (Merge | Split | Move, _) => is_same_level,
        (Class { .. } | Reject { .. }, _) if earlier.of_occasions => is_same_level,
        // Confirming an event repeats its class and place.
        (Class { class, .. }, Class { class: repeated, .. }) => is_same_level && class == repeated,
        (Place { place }, Class { place: repeated, .. }) => is_same_level && Some(place) == repeated.as_ref(),
        _ => false,
    }
}

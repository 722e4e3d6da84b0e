//! Chooses photos within one moment: by dissimilarity to what the seed has, or by significance.

use super::{Collection, SubEvent, space::Space, thinned};
use crate::model::{Instant, MediaKind};
use chrono::TimeDelta;
use itertools::Itertools;

/// The time over which a photo adds to the significance of its neighbours, 1 / g.
const ATTENTION: TimeDelta = TimeDelta::seconds(60);
/// A photo this close to one already held is not temporally distant.
const SAME_INSTANT: TimeDelta = TimeDelta::minutes(2);
/// A picture with less fine detail is plainly blurred.
pub const SHARP: f32 = 0.2;
/// The seed's photos with which each candidate is first compared.
const COMPARED: usize = 32;

/// How sure it is that the seed has a photo's sub-event, or lacks it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumIter)]
pub(super) enum Certainty {
    Sure,
    Likely,
    Doubtful,
}

impl Certainty {
    /// The joint distance makes it likely, and the clock alone must agree to make it sure.
    pub fn of(by_distance: bool, by_clock: bool) -> Self {
        match (by_distance, by_clock) {
            (true, true) => Self::Sure,
            (true, false) => Self::Likely,
            (false, _) => Self::Doubtful,
        }
    }
}

/// A photo that could be added.
pub(super) struct Candidate {
    pub shot: usize,
    pub certainty: Certainty,
    pub significance: f64,
    /// The visual distance to the closest photo held of this moment, where dissimilarity decides.
    pub novelty: Option<f64>,
    is_distant: bool,
}

/// What is left to choose from in one moment.
pub(super) struct Pool<'a> {
    collection: &'a Collection<'a>,
    space: &'a Space,
    by_dissimilarity: bool,
    candidates: Vec<Candidate>,
}

impl<'a> Pool<'a> {
    /// The usable photos of some sub-events. `held` are the seed's own photos of the moment, if it has any.
    pub fn new(
        collection: &'a Collection<'a>,
        space: &'a Space,
        sub_events: &[&SubEvent],
        held: &[usize],
        certainty: impl Fn(usize) -> Certainty,
    ) -> Self {
        let usable = |sub_event: &&SubEvent| {
            collection
                .distinct(&sub_event.shots.iter().copied().filter(|&shot| is_usable(collection, shot)).collect_vec())
        };
        let shots = sub_events.iter().flat_map(usable).sorted_by_cached_key(|&shot| collection.shots[shot].order());
        let shots = shots.collect_vec();
        let instants = shots.iter().filter_map(|&shot| collection.shots[shot].instant()).collect_vec();
        // Shots with no time come first, and count only themselves.
        let scores = std::iter::repeat_n(1.0, shots.len() - instants.len()).chain(significance(&instants));
        let candidate = |(shot, significance)| Candidate {
            shot,
            certainty: certainty(shot),
            significance,
            novelty: None,
            is_distant: true,
        };
        let candidates = shots.iter().copied().zip(scores).map(candidate).collect();
        let mut pool = Self { collection, space, by_dissimilarity: !held.is_empty(), candidates };
        thinned(held.len(), COMPARED).for_each(|at| pool.hold(held[at]));
        pool
    }

    /// Takes the best photo of one certainty that duplicates none in `kept`.
    pub fn take(&mut self, certainty: Certainty, kept: &[usize]) -> Option<Candidate> {
        loop {
            let open = self.candidates.iter().enumerate().filter(|(_, candidate)| candidate.certainty == certainty);
            let (best, _) = open.min_by(|(_, a), (_, b)| {
                (b.novelty.unwrap_or(-1.0).total_cmp(&a.novelty.unwrap_or(-1.0)))
                    .then(b.is_distant.cmp(&a.is_distant))
                    .then(b.significance.total_cmp(&a.significance))
            })?;
            let best = self.candidates.remove(best);
            if !kept.iter().any(|&shot| self.collection.are_duplicates(shot, best.shot)) {
                self.hold(best.shot);
                return Some(best);
            }
        }
    }

    /// Lowers the claim of the photos that are like one now held, or taken with it.
    fn hold(&mut self, shot: usize) {
        let held = &self.space.shots[shot];
        for candidate in &mut self.candidates {
            let group = &self.space.shots[candidate.shot];
            candidate.is_distant &= group.gap(held).is_none_or(|gap| gap >= SAME_INSTANT);
            if let Some(likeness) = self.by_dissimilarity.then(|| group.likeness(held)).flatten() {
                candidate.novelty = Some(candidate.novelty.unwrap_or(f64::INFINITY).min(1.0 - likeness));
            }
        }
    }
}

/// Dissimilarity rewards blur, blank frames and screenshots, so they are ruled out first.
fn is_usable(collection: &Collection, shot: usize) -> bool {
    matches!(collection.shots[shot].photo.kind, MediaKind::Still | MediaKind::Raw)
        && collection.appearance(shot).is_none_or(|seen| !seen.is_blank && seen.sharpness >= SHARP)
}

/// Σ exp(−g·|tₗ − tₚ|) for each of some sorted instants, exactly, by one sweep in each direction.
pub fn significance(instants: &[Instant]) -> Vec<f64> {
    let mut scores = vec![1.0; instants.len()];
    let (mut before, mut after) = (0.0, 0.0);
    let decay = |at: usize| (-(instants[at] - instants[at - 1]).as_seconds_f64() / ATTENTION.as_seconds_f64()).exp();
    for (forward, backward) in (1..instants.len()).zip((1..instants.len()).rev()) {
        before = (before + 1.0) * decay(forward);
        after = (after + 1.0) * decay(backward);
        scores[forward] += before;
        scores[backward - 1] += after;
    }
    scores
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_sweeps_give_the_double_sum() {
        let mut random = fastrand::Rng::with_seed(1);
        let seconds = (0..50).map(|_| random.i64(0..2000)).sorted().collect_vec();
        let instants = seconds.iter().map(|&at| Instant::UNIX_EPOCH + TimeDelta::seconds(at)).collect_vec();
        for (score, at) in significance(&instants).into_iter().zip_eq(&seconds) {
            let sum: f64 = seconds.iter().map(|other| (-(at - other).abs() as f64 / 60.0).exp()).sum();
            assert!((score - sum).abs() < 1e-9);
        }
    }
}

//! Keeps a kind of event from being believed where nothing speaks for it.
//!
//! Neighbours tend to share a kind for as far as its class reaches, so belief gathers in the classes that reach
//! furthest, such as a flight, merely because nothing speaks against them.

use super::tags::Tag;
use crate::{model::Interval, ontology::Domain};
use itertools::Itertools;

/// Evidence counts for a kind if it is more than this share of what beats Miscellaneous. Less is a mere trace, such as
/// an airport among the least likely venues.
const TRACE: f64 = 0.5;
/// A belief below this is shown as a guess.
const GUESS: f64 = 0.5;

/// Takes their kind from the events that none of their clusters speaks for, and hands that belief to Miscellaneous.
/// Such an event may stay as a guess beside one of its kind that has evidence. Photos with no time are exempt, since
/// all that they have may be their lookalikes. True if any kind was taken.
pub fn drop_unsupported(
    domain: &Domain,
    tags: &[Tag],
    evidence: &[Vec<f64>],
    kinds: &mut [usize],
    beliefs: &mut [Vec<f64>],
) -> bool {
    let has_evidence = |tag: &Tag| {
        let speaks_for_it = |odds: &[f64]| odds[tag.kind] > TRACE * odds[Domain::MISCELLANEOUS].max(0.0);
        tag.pin.is_some() || tag.clusters.iter().any(|&at| speaks_for_it(&evidence[at]))
    };
    let classified = tags.iter().filter(|tag| tag.kind != Domain::MISCELLANEOUS);
    let dated = classified.filter_map(|tag| Some((tag, tag.evidence.span?.interval())));
    let (supported, unsupported): (Vec<_>, Vec<_>) = dated.partition(|(tag, _)| has_evidence(tag));
    let supported = supported.into_iter().map(|(tag, interval)| (tag.kind, interval)).sorted().collect_vec();
    let has_neighbour = |kind: usize, interval: Interval| {
        let (before, after) = supported.split_at(supported.partition_point(|other| *other < (kind, interval)));
        let mut neighbours = before.last().into_iter().chain(after.first());
        neighbours.any(|other| other.0 == kind && other.1.gap(interval) <= domain.head(kind).pause * 2)
    };
    let mut is_changed = false;
    for (tag, interval) in unsupported {
        let is_guess = tag.clusters.iter().all(|&at| beliefs[at][tag.kind] < GUESS);
        if is_guess && has_neighbour(tag.kind, interval) {
            continue;
        }
        is_changed = true;
        for &at in &tag.clusters {
            kinds[at] = Domain::MISCELLANEOUS;
            beliefs[at][Domain::MISCELLANEOUS] += std::mem::take(&mut beliefs[at][tag.kind]);
        }
    }
    is_changed
}

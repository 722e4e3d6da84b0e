//! Chooses the kinds of all clusters together, so that an event carries on through a photo that shows little of it.
//!
//! Each device's clusters form a chain. Neighbours that are close in time, place and look tend to share a kind, and
//! kinds keep the order that the ontology gives them. Devices then pass their beliefs to each other.

use super::{Cluster, Occasion, links::ClusterLinks};
use crate::{model::markov, ontology::Domain};
use chrono::TimeDelta;
use itertools::Itertools;
use rayon::prelude::*;

/// The log odds against a kind coming after one that it should precede.
const DISORDER: f64 = 5.0;
/// After a pause this long the order starts again.
const NEW_START: TimeDelta = TimeDelta::hours(8);
/// How often beliefs are passed between the chains.
const PASSES: usize = 2;

/// The likeliest kind of each cluster and the probability of every kind, given the log odds of each by itself.
pub fn decode(
    occasion: Occasion,
    clusters: &[Cluster],
    links: &ClusterLinks,
    evidence: &[Vec<f64>],
) -> (Vec<usize>, Vec<Vec<f64>>) {
    let smooth = |scores: &[Vec<f64>]| -> Vec<Vec<f64>> {
        let of_chain = |chain: &std::ops::Range<usize>| {
            marginals(occasion.domain, &clusters[chain.clone()], &links.keeps[chain.clone()], &scores[chain.clone()])
        };
        links.chains.par_iter().flat_map_iter(of_chain).collect()
    };
    let mut beliefs = smooth(evidence);
    for _ in (0..PASSES).filter(|_| links.has_lenders()) {
        let mut scores = evidence.to_vec();
        scores.par_iter_mut().enumerate().for_each(|(at, scores)| links.lend(occasion.domain, &beliefs, at, scores));
        beliefs = smooth(&scores);
    }
    // Among equals the first wins, which is Miscellaneous and then the lowest IRI.
    let best = |belief: &Vec<f64>| {
        belief
            .iter()
            .enumerate()
            .rev()
            .max_by(|a, b| a.1.total_cmp(b.1))
            .map_or(Domain::MISCELLANEOUS, |(kind, _)| kind)
    };
    (beliefs.iter().map(best).collect(), beliefs)
}

/// The probability of each kind along one chain. A state is a kind together with the last ordered kind that was seen.
fn marginals(domain: &Domain, chain: &[Cluster], keeps: &[Vec<f64>], scores: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let count = domain.kinds.len();
    let is_ordered = |kind: &usize| {
        !domain.kinds[*kind].before.is_empty() || domain.kinds.iter().any(|other| other.before.contains(kind))
    };
    let phases = std::iter::once(None).chain((0..count).filter(is_ordered).map(Some)).collect_vec();
    let states = phases.len() * count;
    // Where a phase and the next kind lead, and the odds of entering and of staying in it.
    // A kind out of order is a lapse that leaves the phase.
    let step = |phase: usize, kind: usize| match phases[phase] {
        Some(last) if domain.kinds[kind].before.contains(&last) => {
            (phase * count + kind, (-DISORDER).exp(), (-DISORDER / 5.0).exp())
        }
        _ => (phases.iter().position(|other| *other == Some(kind)).unwrap_or(phase) * count + kind, 1.0, 1.0),
    };
    let steps = (0..phases.len()).cartesian_product(0..count).map(|(phase, kind)| step(phase, kind)).collect_vec();
    let odds = scores.iter().map(|scores| {
        let best = scores.iter().copied().fold(f64::MIN, f64::max);
        scores.iter().map(|score| (score - best).exp()).collect_vec()
    });
    let odds = odds.collect_vec();
    let pauses = chain.windows(2).map(|pair| pair[0].span.zip(pair[1].span));
    let is_new = pauses.map(|pair| pair.is_some_and(|(a, b)| a.interval().gap(b.interval()) > NEW_START));
    let restarts = std::iter::once(true).chain(is_new).collect_vec();
    // A change of kind is as likely one way as the other, or a class that allows long pauses would gather belief from
    // no evidence at all.
    let moves = keeps.iter().map(|keeps| {
        let leaves = keeps.iter().map(|keep| 1.0 / (keep + (count - 1) as f64)).collect_vec();
        let stay = |own: &f64| 1.0 + own - leaves.iter().map(|other| other.min(*own)).sum::<f64>();
        let stays = leaves.iter().map(stay).collect_vec();
        (leaves, stays)
    });
    let moves = moves.collect_vec();
    let transition = |at: usize, from: usize, kind: usize| {
        let (to, lapse, lasting_lapse) = steps[if restarts[at] { kind } else { from / count * count + kind }];
        let ((leaves, stays), last) = (&moves[at], from % count);
        let chance = if last == kind { stays[kind] * lasting_lapse } else { leaves[last].min(leaves[kind]) * lapse };
        (to, odds[at][kind] * chance)
    };
    let transition = &transition;
    let beliefs = markov::posteriors(&vec![states; chain.len()], |at, from| {
        (0..count).map(move |kind| transition(at, from, kind))
    });
    let of_kinds = |belief: Vec<f64>| (0..count).map(|kind| belief[kind..].iter().step_by(count).sum()).collect();
    beliefs.into_iter().map(of_kinds).collect()
}

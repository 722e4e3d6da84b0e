//! Chooses the kinds of all clusters together, so that an event carries on through a photo that shows little of it.
//!
//! Each device's clusters form a chain. Neighbours that are close in time, place and look tend to share a kind, and
//! kinds keep the order that the ontology gives them. Devices then pass their beliefs to each other.

use super::{Cluster, Occasion, pixels::likeness, rank::VETOED, venues::normalised};
use crate::ontology::{Domain, EventClass};
use chrono::TimeDelta;
use itertools::Itertools;
use rayon::prelude::*;

/// Log odds for each unit of evidence.
const SHARPNESS: f64 = 1.0;
/// A cluster of n photos counts as n to this power: they are far from independent.
const INDEPENDENCE: f64 = 0.3;
/// The log odds for two adjacent clusters sharing a kind, when they are as close as can be.
const COHESION: f64 = 4.0;
/// The log odds that another device's photo of the same moment lends.
const COMPANY: f64 = 1.5;
/// The log odds against a kind coming after one that it should precede.
const DISORDER: f64 = 5.0;
/// After a pause this long the order starts again.
const NEW_START: TimeDelta = TimeDelta::hours(8);
/// Clusters of other devices are looked for this many places each way along the timeline.
const WINDOW: usize = 12;

/// The likeliest kind of each cluster, and the probability of every kind.
pub fn decode(occasion: Occasion, clusters: &[Cluster], evidence: &[Vec<f64>]) -> (Vec<usize>, Vec<Vec<f64>>) {
    let weight = |cluster: &Cluster| SHARPNESS * (cluster.shots.len() as f64).powf(INDEPENDENCE);
    let mut scores = clusters
        .iter()
        .zip(evidence)
        .map(|(cluster, kinds)| kinds.iter().map(|evidence| (evidence * weight(cluster)).max(VETOED)).collect_vec())
        .collect_vec();
    let chain_of = |cluster: &Cluster| (&occasion.shots[cluster.shots[0]].device, cluster.span.is_some());
    let chains = clusters
        .chunk_by(|a, b| chain_of(a) == chain_of(b))
        .scan(0, |start, chain| Some((std::mem::replace(start, *start + chain.len()), chain)))
        .collect_vec();
    let smooth = |scores: &[Vec<f64>]| -> Vec<Vec<f64>> {
        chains
            .par_iter()
            .flat_map_iter(|&(start, chain)| marginals(occasion, chain, &scores[start..start + chain.len()]))
            .collect()
    };
    let mut beliefs = smooth(&scores);
    if chains.len() > 1 && occasion.domain.kinds.len() > 1 {
        for (scores, lent) in scores.iter_mut().zip(from_company(occasion, clusters, &beliefs)) {
            scores.iter_mut().zip(lent).for_each(|(score, lent)| *score += COMPANY * lent);
        }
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

/// From 0 to 1: how strongly two clusters should be one event of a class.
fn closeness(class: &EventClass, a: &Cluster, b: &Cluster, alike: Option<f64>) -> f64 {
    let in_space = a.fix.zip(b.fix).map_or(1.0, |(a, b)| (-a.gap(b).0 / class.reach.0.max(1.0)).exp());
    let Some((first, second)) = a.span.zip(b.span) else {
        return in_space * alike.map_or(0.0, |alike| 0.5 + 0.5 * alike);
    };
    let pauses = first.interval().gap(second.interval()).as_seconds_f64() / class.pause.as_seconds_f64().max(1.0);
    in_space * (-4.0 * pauses).exp() * alike.map_or(0.5, |alike| 0.5 + 0.5 * alike)
}

/// The forward-backward pass over one chain. A state is a kind together with the last ordered kind that was seen.
fn marginals(occasion: Occasion, chain: &[Cluster], scores: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let (domain, count) = (occasion.domain, occasion.domain.kinds.len());
    let is_ordered = |kind: &usize| {
        !domain.kinds[*kind].before.is_empty() || domain.kinds.iter().any(|other| other.before.contains(kind))
    };
    let phases = std::iter::once(None).chain((0..count).filter(is_ordered).map(Some)).collect_vec();
    let states = phases.len() * count;
    // Where a phase and the next kind lead, and at what odds. A kind out of order is a lapse that leaves the phase.
    let step = |phase: usize, kind: usize| match phases[phase] {
        Some(last) if domain.kinds[kind].before.contains(&last) => (phase * count + kind, (-DISORDER).exp()),
        _ => (phases.iter().position(|other| *other == Some(kind)).unwrap_or(phase) * count + kind, 1.0),
    };
    let steps = (0..phases.len()).cartesian_product(0..count).map(|(phase, kind)| step(phase, kind)).collect_vec();
    let odds = scores.iter().map(|scores| {
        let best = scores.iter().copied().fold(f64::MIN, f64::max);
        scores.iter().map(|score| (score - best).exp()).collect_vec()
    });
    let odds = odds.collect_vec();
    // For each cluster: whether the order starts again there, and the odds of keeping each kind from the one before.
    let link = |at: usize| {
        let Some((a, b)) = at.checked_sub(1).map(|last| (&chain[last], &chain[at])) else {
            return (true, vec![1.0; count]);
        };
        let alike = likeness(a.look.as_ref(), b.look.as_ref());
        let restarts = a.span.zip(b.span).is_some_and(|(a, b)| a.interval().gap(b.interval()) > NEW_START);
        // Having no class is not an event that carries on.
        let keeps = |kind| if kind == Domain::MISCELLANEOUS { 0.5 } else { 1.0 } * COHESION * closeness(domain.head(kind), a, b, alike);
        (restarts, (0..count).map(|kind| keeps(kind).exp()).collect_vec())
    };
    let links = (0..chain.len()).map(link).collect_vec();
    let transition = |at: usize, from: usize, kind: usize| {
        let (restarts, keeps) = &links[at];
        let (to, lapse) = steps[if *restarts { kind } else { from / count * count + kind }];
        (to, odds[at][kind] * if from % count == kind { keeps[kind] * lapse.powf(0.2) } else { lapse })
    };
    let mut forward: Vec<Vec<f64>> = Vec::new();
    for at in 0..chain.len() {
        let mut next = vec![0.0; states];
        for (from, weight) in
            forward.last().map_or(&[1.0][..], Vec::as_slice).iter().enumerate().filter(|(_, weight)| **weight > 0.0)
        {
            (0..count).map(|kind| transition(at, from, kind)).for_each(|(to, odds)| next[to] += weight * odds);
        }
        forward.push(normalised(next.into_iter()));
    }
    let mut backward = vec![1.0; states];
    for at in (0..chain.len()).rev() {
        forward[at] = normalised(
            (0..count)
                .map(|kind| (kind..states).step_by(count).map(|state| forward[at][state] * backward[state]).sum()),
        );
        backward =
            normalised((0..states).map(|from| {
                (0..count).map(|kind| transition(at, from, kind)).map(|(to, odds)| odds * backward[to]).sum()
            }));
    }
    forward
}

/// For each cluster and kind: how firmly the closest cluster of another device believes in it.
fn from_company(occasion: Occasion, clusters: &[Cluster], beliefs: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let timeline = (0..clusters.len())
        .filter(|&at| clusters[at].span.is_some())
        .sorted_by_key(|&at| clusters[at].span.map(|span| span.interval()))
        .collect_vec();
    let device = |at: usize| &occasion.shots[clusters[at].shots[0]].device;
    let lent = |at: usize| {
        let cluster = &clusters[at];
        let mut lent = vec![0.0_f64; occasion.domain.kinds.len()];
        let mut lend = |other: usize, strength: &dyn Fn(usize) -> f64| {
            (1..lent.len()).for_each(|kind| lent[kind] = lent[kind].max(strength(kind) * beliefs[other][kind]))
        };
        match cluster.span {
            Some(span) => {
                let rank = timeline
                    .partition_point(|&other| clusters[other].span.map(|span| span.interval()) < Some(span.interval()));
                for &other in timeline[rank.saturating_sub(WINDOW)..(rank + WINDOW).min(timeline.len())]
                    .iter()
                    .filter(|&&other| device(other) != device(at))
                {
                    let alike = likeness(cluster.look.as_ref(), clusters[other].look.as_ref());
                    lend(other, &|kind| closeness(occasion.domain.head(kind), cluster, &clusters[other], alike));
                }
            }
            None => {
                if let Some((other, alike)) = lookalike(clusters, at, timeline.iter().copied()) {
                    lend(other, &|_| alike * alike);
                }
            }
        }
        lent
    };
    (0..clusters.len()).into_par_iter().map(lent).collect()
}

/// Of some clusters, the one that looks most like this one.
pub fn lookalike(clusters: &[Cluster], at: usize, among: impl Iterator<Item = usize>) -> Option<(usize, f64)> {
    let look = clusters[at].look.as_ref()?;
    let (other, _) = among
        .filter_map(|other| Some((other, look.cosine(clusters[other].look.as_ref()?))))
        .max_by(|a, b| a.1.total_cmp(&b.1))?;
    Some((other, likeness(Some(look), clusters[other].look.as_ref())?))
}

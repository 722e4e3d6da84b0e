//! What ties each cluster to others: its neighbours on the roll, other devices at that moment, and its lookalikes.

use super::{Cluster, Occasion, Tuning, pixels::likeness};
use crate::{
    cluster::Paths,
    model::Span,
    ontology::{Domain, EventClass},
    vision::Embedding,
};
use itertools::Itertools;
use rayon::prelude::*;
use std::ops::Range;

/// Neighbours are looked for this many places each way along a roll or the timeline.
const WINDOW: usize = 12;
/// For about this many seconds, alike pictures repeat each other; and so do the place, the hour and the calendar.
const PICTURES_REPEAT: f64 = 300.0;
const CONTEXT_REPEATS: f64 = 900.0;
/// Other devices' photos are of the same moment for about this many seconds.
const MOMENT: f64 = 900.0;
/// The share of cohesion that remains between pictures with nothing in common.
const UNALIKE: f64 = 0.7;
/// A cluster with no time hears from this many lookalikes, found among at most this many clusters.
const LOOKALIKES: usize = 3;
const SEARCHED: usize = 2_000;
/// File names give the order of a roll if neighbours are this much more alike than other pairs.
const IN_ORDER: f64 = 0.2;

/// How much a cluster's verdicts count, in log odds for each unit of weight.
#[derive(Clone, Copy, Debug)]
pub struct EvidenceWeight {
    pub pictures: f64,
    pub context: f64,
}

/// The ties of an occasion's clusters.
pub struct ClusterLinks {
    /// Each device's clusters with a time, and those without.
    pub chains: Vec<Range<usize>>,
    /// For each cluster and kind, the odds that it keeps the kind of the cluster before it.
    pub keeps: Vec<Vec<f64>>,
    pub evidence_weights: Vec<EvidenceWeight>,
    /// For each cluster, the clusters outside its chain that it hears from, each with the log odds that it lends.
    lenders: Vec<Vec<(usize, Gap, f64)>>,
    tuning: Tuning,
}

/// What lies between two clusters. What is not known counts as nothing.
#[derive(Clone, Copy, Default)]
struct Gap {
    seconds: f64,
    metres: f64,
}

impl Gap {
    fn between(a: &Cluster, b: &Cluster) -> Self {
        let metres = a.fix.zip(b.fix).map_or(0.0, |(a, b)| a.gap(b).0);
        Self { seconds: seconds_between(a, b).unwrap_or_default(), metres }
    }

    /// From 0 to 1: how easily one event of a class spans it.
    fn closeness(self, class: &EventClass, tuning: Tuning) -> f64 {
        let pauses = self.seconds / class.pause.as_seconds_f64().max(1.0);
        (-self.metres / class.reach.0.max(1.0) - tuning.fading * pauses).exp()
    }
}

impl ClusterLinks {
    pub fn new(occasion: Occasion, clusters: &[Cluster], paths: &Paths, tuning: Tuning) -> Self {
        let device = |cluster: &Cluster| &cluster.first(occasion).device;
        let chains = clusters
            .chunk_by(|a, b| device(a) == device(b) && a.span.is_some() == b.span.is_some())
            .scan(0, |end, chain| Some(std::mem::replace(end, *end + chain.len())..*end))
            .collect_vec();
        let along = |chain: &Range<usize>| {
            let chain = &clusters[chain.clone()];
            let order = if chain[0].span.is_some() { 1.0 } else { orderliness(chain) };
            (0..chain.len())
                .map(move |at| (keeps(occasion.domain, chain, at, order, tuning), evidence_weight(chain, at, tuning)))
        };
        let (keeps, evidence_weights) = chains.par_iter().flat_map_iter(along).unzip();
        let interval = |at: usize| clusters[at].span.map(Span::interval);
        let timeline = (0..clusters.len()).filter(|&at| interval(at).is_some()).sorted_by_key(|&at| interval(at));
        let timeline = timeline.collect_vec();
        let undated = (0..clusters.len()).filter(|&at| interval(at).is_none()).collect_vec();
        let lenders = |(at, cluster): (usize, &Cluster)| {
            if cluster.span.is_none() {
                // Those with a time know the calendar and their neighbours, so they are heard even if less alike.
                let among = |all: &[usize]| {
                    let some = all.iter().copied().step_by(all.len().div_ceil(SEARCHED).max(1));
                    lookalikes(clusters, at, some.filter(|&other| other != at)).collect_vec()
                };
                let lends = |(other, alike): (usize, f64)| {
                    (other, Gap::default(), tuning.lookalikes * alike * alike / LOOKALIKES as f64)
                };
                return among(&timeline).into_iter().chain(among(&undated)).map(lends).collect();
            }
            let rank = timeline.partition_point(|&other| interval(other) < interval(at));
            let others = timeline[around(rank, timeline.len())].iter().copied();
            let company = others.filter(|&other| {
                let other = &clusters[other];
                device(other) != device(cluster) && !cluster.is_apart_from(other, occasion, paths)
            });
            let company = company.map(|other| (other, Gap::between(cluster, &clusters[other]))).collect_vec();
            // However many cameras there are, together they lend no more than one beside it would.
            let crowd = company.iter().map(|(_, gap)| (-gap.seconds / MOMENT).exp()).sum::<f64>().max(1.0);
            let lends = |(other, gap)| (other, gap, tuning.company * resemblance(cluster, &clusters[other]) / crowd);
            company.into_iter().map(lends).collect_vec()
        };
        Self {
            chains,
            keeps,
            evidence_weights,
            lenders: clusters.par_iter().enumerate().map(lenders).collect(),
            tuning,
        }
    }

    /// Whether any cluster hears from outside its chain.
    pub fn has_lenders(&self) -> bool {
        self.lenders.iter().any(|lenders| !lenders.is_empty())
    }

    /// Adds to a cluster's log odds what others believe.
    pub fn lend(&self, domain: &Domain, beliefs: &[Vec<f64>], at: usize, scores: &mut [f64]) {
        for &(other, gap, odds) in &self.lenders[at] {
            // What is no likelier than having no class is nothing to pass on: two cameras would talk each other into it.
            let floor = beliefs[other][Domain::MISCELLANEOUS].max(0.01);
            for (kind, belief) in beliefs[other].iter().enumerate().filter(|(_, belief)| **belief > floor) {
                scores[kind] += odds * belief * gap.closeness(domain.head(kind), self.tuning);
            }
        }
    }
}

/// Some clusters with their likeness to this one, the most alike first.
pub fn lookalikes(
    clusters: &[Cluster],
    at: usize,
    among: impl Iterator<Item = usize>,
) -> impl Iterator<Item = (usize, f64)> {
    let look = clusters[at].look.as_ref();
    among
        .filter_map(|other| Some((other, look?.cosine(clusters[other].look.as_ref()?))))
        .k_largest_by(LOOKALIKES, |a, b| a.1.total_cmp(&b.1))
        .filter_map(move |(other, _)| Some((other, likeness(look, clusters[other].look.as_ref())?)))
}

fn around(at: usize, count: usize) -> Range<usize> {
    at.saturating_sub(WINDOW)..(at + WINDOW + 1).min(count)
}

fn seconds_between(a: &Cluster, b: &Cluster) -> Option<f64> {
    Some(a.span?.interval().gap(b.span?.interval()).as_seconds_f64())
}

fn resemblance(a: &Cluster, b: &Cluster) -> f64 {
    UNALIKE + (1.0 - UNALIKE) * likeness(a.look.as_ref(), b.look.as_ref()).unwrap_or(0.5)
}

/// From 0 to 1: how far the file names of a roll with no times follow the order of shooting.
fn orderliness(chain: &[Cluster]) -> f64 {
    let looks: Vec<&Embedding> = chain.iter().filter_map(|cluster| cluster.look.as_ref()).collect();
    let alike = |step: usize| {
        let pairs = looks.iter().zip(looks.iter().cycle().skip(step));
        pairs.filter_map(|(a, b)| likeness(Some(a), Some(b))).sum::<f64>() / looks.len().max(1) as f64
    };
    let far = (1..=3).map(|part| alike(looks.len() * part / 6 + 1)).sum::<f64>() / 3.0;
    ((alike(1) - far) / IN_ORDER).clamp(0.0, 1.0)
}

fn keeps(domain: &Domain, chain: &[Cluster], at: usize, order: f64, tuning: Tuning) -> Vec<f64> {
    let Some((a, b)) = at.checked_sub(1).map(|last| (&chain[last], &chain[at])) else {
        return vec![1.0; domain.kinds.len()];
    };
    let (cohesion, gap) = (tuning.cohesion * order * resemblance(a, b), Gap::between(a, b));
    (0..domain.kinds.len()).map(|kind| (cohesion * gap.closeness(domain.head(kind), tuning)).exp()).collect()
}

/// A cluster's share of what its moment says. Twenty frames of one toast are not twenty witnesses.
fn evidence_weight(chain: &[Cluster], at: usize, tuning: Tuning) -> EvidenceWeight {
    let (cluster, mut repeats) = (&chain[at], [0.0; 2]);
    for (index, other) in around(at, chain.len()).map(|index| (index, &chain[index])) {
        // With no times, each step along the roll is taken for a few minutes.
        let seconds = seconds_between(cluster, other).unwrap_or(PICTURES_REPEAT / 2.0 * index.abs_diff(at) as f64);
        let alike = likeness(cluster.look.as_ref(), other.look.as_ref()).unwrap_or(1.0);
        repeats[0] += other.shots.len() as f64 * (-seconds / PICTURES_REPEAT).exp() * alike;
        repeats[1] += other.shots.len() as f64 * (-seconds / CONTEXT_REPEATS).exp();
    }
    let photos = cluster.shots.len() as f64;
    EvidenceWeight {
        pictures: tuning.pictures * photos * repeats[0].powf(tuning.independence - 1.0),
        context: tuning.context * photos * repeats[1].powf(tuning.independence / 2.0 - 1.0),
    }
}

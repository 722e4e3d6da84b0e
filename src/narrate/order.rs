//! How far a kind would break the order that the ontology gives its classes.
//!
//! The order is a tendency within a day. A second ceremony makes the arrival before it only half as wrong.

use super::{Cluster, neighbours::Neighbours};
use crate::ontology::Domain;
use chrono::TimeDelta;
use itertools::Itertools;

/// After a pause this long the order starts again.
const NEW_START: TimeDelta = TimeDelta::hours(6);

/// The stated order, and the clusters among which it should hold.
pub struct Order {
    /// An earlier kind and a later one.
    pairs: Vec<(usize, usize)>,
    /// Runs of clusters in the order of shooting, each with its number of photos.
    runs: Vec<Vec<(usize, f64)>>,
}

impl Order {
    pub fn new(domain: &Domain, clusters: &[Cluster], neighbours: &Neighbours) -> Self {
        let pairs =
            domain.kinds.iter().enumerate().flat_map(|(at, kind)| kind.before.iter().map(move |&later| (at, later)));
        let is_one_run = |&a: &usize, &b: &usize| {
            clusters[a].span.zip(clusters[b].span).is_some_and(|(a, b)| a.interval().gap(b.interval()) <= NEW_START)
        };
        let dated = neighbours.timeline.chunk_by(is_one_run).map(<[usize]>::to_vec);
        let in_order = |at: usize| clusters[at].span.is_none() && neighbours.orderliness[at] > 0.5;
        let undated =
            neighbours.rolls.iter().filter(|roll| in_order(roll.start)).map(|roll| roll.clone().collect_vec());
        let sized = |run: Vec<usize>| run.into_iter().map(|at| (at, clusters[at].shots.len() as f64)).collect();
        Self { pairs: pairs.collect(), runs: dated.chain(undated).map(sized).collect() }
    }

    pub fn is_stated(&self) -> bool {
        !self.pairs.is_empty()
    }

    /// A cluster, a kind, and the share of another kind's photos that would then be on the wrong side of it.
    pub fn disorder(&self, beliefs: &[Vec<f64>]) -> Vec<(usize, usize, f64)> {
        let mut found = Vec::new();
        for (run, &(earlier, later)) in self.runs.iter().cartesian_product(&self.pairs) {
            found.extend(shares_passed(run.iter(), beliefs, later).map(|(at, share)| (at, earlier, share)));
            found.extend(shares_passed(run.iter().rev(), beliefs, earlier).map(|(at, share)| (at, later, share)));
        }
        found
    }
}

/// For each cluster of a run, the share of a kind's photos that come before it. One photo is added to the total, so that
/// a mere trace of the kind has a small share.
fn shares_passed<'a>(
    run: impl Iterator<Item = &'a (usize, f64)> + Clone,
    beliefs: &[Vec<f64>],
    kind: usize,
) -> impl Iterator<Item = (usize, f64)> {
    let photos = run.map(move |&(at, photos)| (at, photos * beliefs[at][kind]));
    let total = photos.clone().map(|(_, photos)| photos).sum::<f64>() + 1.0;
    photos.scan(0.0, move |passed, (at, photos)| Some((at, std::mem::replace(passed, *passed + photos) / total)))
}

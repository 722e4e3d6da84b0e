//! Chooses the kinds of all clusters together, so that an event carries on through a photo that shows little of it.
//!
//! The clusters of all devices are joined by single linkage, the pairs that are likeliest to be one event first. A kind
//! tends to carry on along the edges of that tree. A short event hangs from the side of a long one, which therefore
//! neither swallows it nor is cut by it.

use super::{
    Cluster, Occasion, Weight, Weights,
    examples::{self, Resemblance},
    forest::{Edge, Forest},
    neighbours::{Gap, Neighbours},
    order::Order,
    pixels::likeness,
    rank::Support,
};
use crate::ontology::Domain;
use itertools::Itertools;
use rayon::prelude::*;

/// Neighbours are looked for this many places each way along a roll or the timeline.
const WINDOW: usize = 12;
/// For about this many seconds, alike photos repeat each other.
const MOMENT: f64 = 300.0;
/// How often the kinds are chosen again in the light of their order.
const ORDER_PASSES: usize = 2;
/// The paper's penalty for a class that cannot be.
const VETOED: f64 = -100.0;

/// For each cluster, a number for each kind.
pub type ByKind = Vec<Vec<f64>>;

/// All that bears on the kinds of an occasion's clusters, but for the verdicts of their constraints.
pub struct KindModel {
    /// With the features that tell, for each kind, whether it carries on.
    tree: Forest<Vec<[(Weight, f64); 3]>>,
    witnesses: Vec<Witness>,
    is_incidental: Vec<bool>,
    order: Order,
}

/// One cluster as a witness of its kind.
struct Witness {
    photos: f64,
    /// How many photos there are of its moment, its own among them. Twenty frames of a toast are not twenty witnesses.
    repeats: f64,
    has_pictures: bool,
    /// For each kind.
    examples: Vec<Resemblance>,
}

impl KindModel {
    pub(super) fn new(occasion: Occasion, clusters: &[Cluster], neighbours: &Neighbours, weights: &Weights) -> Self {
        let repeats = neighbours.rolls.par_iter().flat_map_iter(|roll| {
            let roll = &clusters[roll.clone()];
            (0..roll.len()).map(|at| repeats(roll, at))
        });
        let repeats: Vec<f64> = repeats.collect();
        let witness = |((cluster, repeats), examples): ((&Cluster, f64), _)| Witness {
            photos: cluster.shots.len() as f64,
            repeats,
            has_pictures: cluster.evidence.concepts.is_some(),
            examples,
        };
        Self {
            tree: tree(occasion, clusters, neighbours, weights),
            witnesses: clusters.iter().zip(repeats).zip(examples::compare(occasion, clusters)).map(witness).collect(),
            is_incidental: occasion.domain.kinds.iter().map(|kind| kind.is_incidental).collect(),
            order: Order::new(occasion.domain, clusters, neighbours),
        }
    }

    /// The log odds of each kind for each cluster by itself. A kind with no support is vetoed.
    pub fn evidence(&self, supports: &[Vec<Option<Support>>], weights: &Weights) -> ByKind {
        let of_cluster = |(witness, supports): (&Witness, &Vec<Option<Support>>)| {
            let pictures = witness.share_of_pictures(weights);
            // The place, the hour and the calendar are the same for a whole moment.
            let context = witness.photos / witness.repeats;
            let (circumstances, all) = match witness.has_pictures {
                true => (Weight::CircumstancesWithPictures, pictures),
                false => (Weight::Circumstances, context),
            };
            let of_kind = |(kind, support): (usize, &Option<Support>)| {
                let Some(support) = support else { return VETOED };
                let log_odds = weights.log_odds(&[
                    (Weight::Pictures, support.pictures * pictures),
                    (Weight::Names, support.names * context),
                    (circumstances, support.circumstances * context),
                    (Weight::Incidental, f64::from(self.is_incidental[kind]) * all),
                    (Weight::ExampleLikeness, witness.examples[kind].likeness * pictures),
                    (Weight::ExampleNearness, witness.examples[kind].nearness * context),
                ]);
                log_odds.max(VETOED / 2.0)
            };
            supports.iter().enumerate().map(of_kind).collect()
        };
        self.witnesses.iter().zip(supports).map(of_cluster).collect()
    }

    /// The probability of each kind for each cluster, given the evidence of all.
    pub fn beliefs(&self, evidence: &[Vec<f64>], weights: &Weights) -> ByKind {
        let marginals = |log_odds: &[Vec<f64>]| {
            let odds = log_odds.iter().map(|log_odds| {
                let best = log_odds.iter().copied().fold(f64::MIN, f64::max);
                log_odds.iter().map(|log_odds| (log_odds - best).exp()).collect()
            });
            self.tree.marginals(odds.collect(), |features, kind| weights.probability(&features[kind]))
        };
        let mut beliefs = marginals(evidence);
        for _ in (0..ORDER_PASSES).filter(|_| self.order.is_stated()) {
            let mut log_odds = evidence.to_vec();
            for (at, kind, disorder) in self.order.disorder(&beliefs) {
                let penalty = weights[Weight::Disorder] * disorder * self.witnesses[at].share_of_pictures(weights);
                log_odds[at][kind] += penalty.max(VETOED / 4.0);
            }
            beliefs = marginals(&log_odds);
        }
        beliefs
    }
}

impl Witness {
    fn share_of_pictures(&self, weights: &Weights) -> f64 {
        self.photos / self.repeats.powf(weights[Weight::Redundancy])
    }
}

/// Among equals the first wins, which is Miscellaneous and then the lowest IRI.
pub fn likeliest(belief: &[f64]) -> usize {
    (0..belief.len()).rev().max_by(|&a, &b| belief[a].total_cmp(&belief[b])).unwrap_or(Domain::MISCELLANEOUS)
}

fn tree(
    occasion: Occasion,
    clusters: &[Cluster],
    neighbours: &Neighbours,
    weights: &Weights,
) -> Forest<Vec<[(Weight, f64); 3]>> {
    let (domain, timeline) = (occasion.domain, &neighbours.timeline);
    let earlier = |(rank, &child): (usize, &usize)| {
        let together = timeline[rank.saturating_sub(WINDOW)..rank]
            .iter()
            .filter(move |&&other| !clusters[child].is_apart_from(&clusters[other], occasion, &neighbours.paths));
        together.map(move |&parent| Edge { parent, child, value: Gap::between(&clusters[parent], &clusters[child]) })
    };
    let likeliest_first = |edges: Vec<Edge<Gap>>| {
        let odds =
            |edge: &Edge<Gap>| weights.log_odds(&neighbours.joining(edge.value, domain.head(Domain::MISCELLANEOUS)));
        let weighed = edges.into_iter().map(|edge| (odds(&edge), edge));
        weighed.sorted_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, edge)| edge).collect_vec()
    };
    let dated = likeliest_first(timeline.par_iter().enumerate().flat_map_iter(earlier).collect());
    let undated = likeliest_first(neighbours.of_undated(occasion, clusters, &(0..clusters.len()).collect_vec()));
    let is_dated = clusters.iter().map(|cluster| cluster.span.is_some()).collect_vec();
    Forest::spanning(&is_dated, dated, undated).map(|gap| {
        let carrying = |kind: usize| {
            let distance = (Weight::CarryDistance, gap.steps(domain.head(kind).reach));
            match gap.pause {
                Some(_) => {
                    [(Weight::Carry, 1.0), (Weight::CarryPause, neighbours.paced(gap, domain.head(kind))), distance]
                }
                None => [(Weight::UndatedCarry, 1.0), (Weight::UndatedCarryRoll, gap.on_roll), distance],
            }
        };
        (0..domain.kinds.len()).map(carrying).collect()
    })
}

fn repeats(roll: &[Cluster], at: usize) -> f64 {
    let repeated = |other: usize| {
        let spans = roll[at].span.zip(roll[other].span);
        // With no times, each step along the roll is taken for half a moment.
        let moments = spans
            .map_or(other.abs_diff(at) as f64 / 2.0, |(a, b)| a.interval().gap(b.interval()).as_seconds_f64() / MOMENT);
        let alike = likeness(roll[at].look.as_ref(), roll[other].look.as_ref()).unwrap_or(1.0);
        roll[other].shots.len() as f64 * (-moments).exp() * alike
    };
    (at.saturating_sub(WINDOW)..(at + WINDOW + 1).min(roll.len())).map(repeated).sum()
}

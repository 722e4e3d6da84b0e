//! From sound clusters to validated tags: ranks, groups and validates in rounds.

use super::{
    Cluster, Clustered, Occasion, Weights,
    boundaries::{Boundaries, Link},
    filter::{self, Filtering},
    forest::Forest,
    kinds::{ByKind, KindModel, likeliest},
    pins,
    rank::{self, Cancellation, Siblings, Support},
    refine, support,
    tags::{self, Tag},
};
use crate::{
    model::{CORE, lore},
    ontology::Domain,
};

/// Relative constraints and cancellations feed back into the ranking for at most this many rounds.
const MOST_ROUNDS: usize = 6;

/// The outcome of ranking.
#[derive(Default)]
pub(super) struct Inference {
    pub tags: Vec<Tag>,
    /// The probability of each kind.
    pub beliefs: ByKind,
    /// For each cluster, the tags that were cancelled.
    pub cancelled: Vec<Vec<Cancellation>>,
    /// The clusters that filtering moved.
    pub filtered: Vec<(usize, Filtering)>,
    /// What the last round chose for each cluster, and from what.
    pub kinds: Vec<usize>,
    pub supports: Vec<Vec<Option<Support>>>,
}

/// The features of an occasion's last round, on which other weights can be tried without telling it again.
pub struct Features {
    model: KindModel,
    supports: Vec<Vec<Option<Support>>>,
    /// The links between clusters.
    pub links: Forest<Link>,
}

impl Features {
    /// For each cluster, the probability of each kind.
    pub fn beliefs(&self, weights: &Weights) -> ByKind {
        self.model.beliefs(&self.model.evidence(&self.supports, weights), weights)
    }
}

impl Clustered {
    /// Its sound clusters.
    pub fn clusters(&self) -> &[Cluster] {
        &self.clusters
    }

    /// The features that ranking with some weights ends on.
    pub fn features(&self, occasion: Occasion, weights: &Weights) -> Features {
        let model = KindModel::new(occasion, &self.clusters, &self.neighbours, weights);
        let Inference { kinds, supports, .. } = self.rank(occasion, &model, weights);
        Features { model, supports, links: self.boundaries(occasion, &kinds, weights).links() }
    }

    pub(super) fn infer(&self, occasion: Occasion, weights: &Weights) -> Inference {
        let count = self.clusters.len();
        // The hour and the light alone give no class to an ordinary day, and most days have no more.
        let is_bare = occasion.domain.root.is_none() && !self.clusters.iter().any(has_telling_evidence);
        if is_bare || occasion.domain.kinds.len() == 1 {
            let mut certain = vec![0.0; occasion.domain.kinds.len()];
            certain[Domain::MISCELLANEOUS] = 1.0;
            return Inference {
                tags: tags::group(&self.boundaries(occasion, &vec![Domain::MISCELLANEOUS; count], weights)),
                beliefs: vec![certain; count],
                cancelled: vec![Vec::new(); count],
                ..Inference::default()
            };
        }
        let model = KindModel::new(occasion, &self.clusters, &self.neighbours, weights);
        let mut inference = self.rank(occasion, &model, weights);
        (inference.tags, inference.filtered) = filter::filter(occasion, &self.clusters, &inference, self.span);
        inference
    }

    fn boundaries<'a>(&'a self, occasion: Occasion<'a>, kinds: &'a [usize], weights: &'a Weights) -> Boundaries<'a> {
        Boundaries { occasion, clusters: &self.clusters, neighbours: &self.neighbours, kinds, weights }
    }

    /// Each round sees the tags of the last, until they repeat and none is cancelled.
    fn rank(&self, occasion: Occasion, model: &KindModel, weights: &Weights) -> Inference {
        let clusters = &self.clusters[..];
        let group = |kinds: &[usize]| tags::group(&self.boundaries(occasion, kinds, weights));
        let mut last = Inference { cancelled: vec![Vec::new(); clusters.len()], ..Inference::default() };
        let mut seen = Vec::new();
        for round in 1..=MOST_ROUNDS {
            let siblings = Siblings::new(occasion, clusters, &last.tags, self.span, round > 1);
            let mut supports = rank::supports(&siblings, &last.cancelled);
            pins::constrain(occasion, clusters, &mut supports);
            let evidence = model.evidence(&supports, weights);
            let mut beliefs = model.beliefs(&evidence, weights);
            let mut kinds: Vec<usize> = beliefs.iter().map(|belief| likeliest(belief)).collect();
            pins::unify(clusters, &beliefs, &mut kinds);
            let mut tags = group(&kinds);
            if support::drop_unsupported(occasion.domain, &tags, &evidence, &mut kinds, &mut beliefs) {
                tags = group(&kinds);
            }
            let siblings = Siblings::new(occasion, clusters, &tags, self.span, true);
            let failures = refine::validate(&siblings, &evidence, &last.cancelled);
            let is_settled = failures.is_empty() && (!occasion.domain.is_relative() || seen.contains(&kinds));
            for (tag, cancellation) in failures {
                let tag = &mut tags[tag];
                tag.clusters.iter().for_each(|&cluster| last.cancelled[cluster].push(cancellation.clone()));
                // There is no round left in which a runner-up could be validated.
                if round == MOST_ROUNDS {
                    tag.kind = Domain::MISCELLANEOUS;
                }
            }
            seen.push(kinds.clone());
            last = Inference { tags, beliefs, cancelled: last.cancelled, kinds, supports, filtered: Vec::new() };
            if is_settled {
                break;
            }
        }
        last
    }
}

/// Whether it has pictures, a venue, words, a correction, or an answer from one of the user's own sources.
fn has_telling_evidence(cluster: &Cluster) -> bool {
    let mut kinds = cluster.evidence.facts.iter().map(|fact| &fact.descriptor.kind);
    cluster.pin.is_some()
        || cluster.evidence.concepts.is_some()
        || cluster.evidence.facts.iter().any(|fact| !fact.descriptor.source.iri().starts_with(CORE))
        || kinds.any(|kind| [lore::place, lore::entry, lore::note].contains(&kind))
}

//! Asks the user's own sources about each sound cluster, since only a cluster has every descriptor that can be an input.

use super::{Cluster, Occasion, checks::concept, consistency::Reconciler, dates};
use crate::{
    lang::Range,
    model::{Fact, Term, Value, lore},
    sources::{Bucket, Stop},
};
use itertools::Itertools;

/// A rule may draw from an answer the input of another source. Such chains are followed this far.
const MOST_PASSES: usize = 3;
/// A prompt is an input from this probability.
const SEEN: f32 = 0.2;

/// Adds the answers to the clusters' evidence, and the inquiries to their stops.
pub fn consult(occasion: Occasion, stops: &mut [Stop], clusters: &mut [Cluster], bucket: &mut Bucket) {
    let inputs = bucket.own_inputs();
    if inputs.is_empty() {
        return;
    }
    let (_, reconciler) = Reconciler::for_photos_and_clusters(occasion);
    for _ in 0..MOST_PASSES {
        let as_stop = |cluster: &Cluster| {
            let implied = inputs.iter().flat_map(|kind| implied(occasion, cluster, kind));
            let facts = cluster.evidence.facts.iter().cloned().chain(implied).collect();
            Stop { span: cluster.span, facts, ..stops[cluster.stop].clone() }
        };
        let mut asked = clusters.iter().map(as_stop).collect_vec();
        let known = asked.iter().map(|stop| stop.facts.len()).collect_vec();
        bucket.run(&mut asked);
        let mut has_learnt = false;
        for ((cluster, asked), known) in clusters.iter_mut().zip(asked).zip(known) {
            asked.inquiries.iter().for_each(|inquiry| inquiry.merge_into(&mut stops[cluster.stop].inquiries));
            let has_lost = |fact: &Fact| {
                cluster
                    .discarded
                    .iter()
                    .any(|(lost, _)| (&lost.kind, &lost.value) == (&fact.descriptor.kind, &fact.descriptor.value))
            };
            let learnt = asked.facts[known..].iter().filter(|fact| !has_lost(fact)).cloned().collect_vec();
            if !learnt.is_empty() {
                let given = [cluster.evidence.facts.clone(), learnt].concat();
                let (facts, discarded) = reconciler.reconcile(&cluster.evidence, &given, &[]);
                cluster.evidence.facts = facts;
                cluster.discarded.extend(discarded);
                has_learnt = true;
            }
        }
        if !has_learnt {
            return;
        }
    }
}

/// The values of a type that constraints work out when they test it, and that so are not among a cluster's descriptors.
fn implied(occasion: Occasion, cluster: &Cluster, kind: &Term) -> Vec<Fact> {
    let Occasion { ontology, domain, .. } = occasion;
    if kind == lore::concept {
        let scores = domain.prompts.iter().zip(cluster.evidence.concepts.iter().flatten());
        return scores.filter(|(_, score)| **score >= SEEN).map(|(prompt, score)| concept(prompt, *score)).collect();
    }
    let is_narrower = |fact: &&Fact| ontology.values(&fact.descriptor.kind, lore::broader).any(|it| it == kind.iri());
    let mut facts = cluster.evidence.facts.iter().filter(is_narrower).cloned().collect_vec();
    facts.iter_mut().for_each(|fact| fact.descriptor.kind = kind.clone());
    if let (true, Range::Terms(values)) =
        ([lore::month, lore::weekday, lore::feast].contains(&kind), ontology.range(kind))
    {
        let holds =
            |value: &Term| dates::verdict(ontology, cluster.span, kind, value).is_some_and(|it| it.support() > 0.0);
        facts
            .extend(values.into_iter().filter(holds).map(|value| Fact::new(kind, Value::Term(value), 1.0, lore::Exif)));
    }
    facts
}

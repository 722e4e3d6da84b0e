//! Entailment and update: derives descriptors by rule, and keeps them consistent.

use super::{
    Occasion,
    observed::{Evidence, Observed},
};
use crate::{
    lang::{Conclusion, Rule, Subject},
    model::{Confidence, Descriptor, Fact, Term, Value, lore},
};
use std::cmp::Ordering;

/// Chains of rules are followed this far, and one contradiction is updated this often before both sides become null.
const MOST_PASSES: usize = 5;
const MOST_UPDATES: usize = 3;

/// A descriptor that lost, and why.
pub type Discarded = (Descriptor, String);

/// Makes a set of descriptors consistent.
pub struct Reconciler<'a> {
    occasion: Occasion<'a>,
    rules: Vec<&'a (Term, Rule)>,
}

impl<'a> Reconciler<'a> {
    /// The rules that need only what one photo has, and the rest, which wait for a cluster's context.
    pub fn for_photos_and_clusters(occasion: Occasion<'a>) -> (Self, Self) {
        let mut known =
            Vec::from([lore::exposure, lore::lighting, lore::focus, lore::framing, lore::sun].map(Term::clone));
        let (mut early, mut late): (Vec<&(Term, Rule)>, Vec<_>) = (Vec::new(), occasion.domain.rules.iter().collect());
        loop {
            let ready: Vec<_> = late
                .extract_if(.., |(_, rule)| {
                    rule.premise.descriptor_types().iter().all(|kind| known.contains(kind))
                        && rule.premise.prompts().is_empty()
                })
                .collect();
            if ready.is_empty() {
                return (Self { occasion, rules: early }, Self { occasion, rules: late });
            }
            known.extend(ready.iter().filter_map(|(_, rule)| match &rule.conclusion {
                Conclusion::Derive(kind, _) => Some(kind.clone()),
                _ => None,
            }));
            early.extend(ready);
        }
    }

    /// Applies derivations, then removals and contradictions. `reserve` holds the venues that expansion may bring in.
    pub fn reconcile(&self, evidence: &Evidence, given: &[Fact], reserve: &[Fact]) -> (Vec<Fact>, Vec<Discarded>) {
        let (mut facts, mut discarded) = self.derive(evidence, given);
        // Every premise is read before anything is removed, so the order of the rules does not matter.
        let fired: Vec<_> = self
            .rules
            .iter()
            .filter(|(_, rule)| !matches!(rule.conclusion, Conclusion::Derive(..)))
            .map(|(_, rule)| (rule, self.fires(rule, evidence, &facts)))
            .collect();
        let mut reserve = reserve.iter();
        for (rule, confidence) in fired.into_iter().filter(|(_, confidence)| *confidence > 0.0) {
            let (kind, value, ceiling) = match &rule.conclusion {
                Conclusion::Remove(kind, value) => (kind, value, f64::INFINITY),
                Conclusion::Deny(kind, value) => (kind, value, confidence),
                _ => {
                    self.update(rule, evidence, &mut facts, &mut reserve, &mut discarded);
                    continue;
                }
            };
            let view = Observed::new(self.occasion, evidence);
            let loses = |fact: &mut Fact| {
                !is_direct(fact)
                    && fact.descriptor.kind == *kind
                    && view.matches(fact, value)
                    && fact.confidence() < ceiling
            };
            discarded.extend(
                facts.extract_if(.., loses).map(|fact| (fact.descriptor, format!("removed by `{}`", rule.text))),
            );
        }
        if facts.iter().any(Fact::is_of_call)
            && !is_indoors(Observed { facts: &facts, ..Observed::new(self.occasion, evidence) })
        {
            let calls = facts.extract_if(.., |fact| fact.is_of_call());
            discarded.extend(calls.map(|fact| (fact.descriptor, "a call, and the photos are not indoors".to_owned())));
        }
        (facts, discarded)
    }

    /// Each pass derives afresh from the last one's winners, so nothing rests on a descriptor that lost.
    fn derive(&self, evidence: &Evidence, given: &[Fact]) -> (Vec<Fact>, Vec<Discarded>) {
        let derivations = self.rules.iter().filter_map(|(holder, rule)| match &rule.conclusion {
            Conclusion::Derive(kind, value) => Some((holder, rule, kind, value)),
            _ => None,
        });
        let strengths = |facts: &[Fact]| -> Vec<f64> {
            derivations.clone().map(|(_, rule, ..)| self.fires(rule, evidence, facts)).collect()
        };
        let (mut last, mut passes) = (strengths(given), 1);
        loop {
            let fired = derivations.clone().zip(&last).filter(|(_, strength)| **strength > 0.0);
            let derived = fired.map(|((holder, _, kind, value), strength)| {
                Fact::new(kind, Value::Term(value.clone()), *strength, holder)
            });
            let mut facts: Vec<Fact> = given.iter().cloned().chain(derived).collect();
            let discarded = self.discard(&mut facts, given.len());
            let is_as_given = facts.len() == given.len() && last.iter().all(|strength| *strength <= 0.0);
            match (passes < MOST_PASSES && !is_as_given).then(|| strengths(&facts)) {
                Some(next) if next != last => (last, passes) = (next, passes + 1),
                _ => return (facts, discarded),
            }
        }
    }

    /// A conclusion's confidence: the rule's strength times its weakest premise.
    fn fires(&self, rule: &Rule, evidence: &Evidence, facts: &[Fact]) -> f64 {
        rule.premise.evaluate(&Observed { facts, ..Observed::new(self.occasion, evidence) }).support() * rule.strength
    }

    /// Keeps the strongest of equal values, and of rival values of a functional type. A tie between rivals keeps neither.
    fn discard(&self, facts: &mut Vec<Fact>, given: usize) -> Vec<Discarded> {
        let ontology = self.occasion.ontology;
        // `Some` if it goes, with a reason unless it only repeats another.
        let fate = |at: usize| {
            let (fact, Value::Term(value)) = (&facts[at], &facts[at].descriptor.value) else { return None };
            let peers = facts.iter().enumerate().filter(|(other, peer)| {
                *other != at && peer.descriptor.kind == fact.descriptor.kind && peer.about.id() == fact.about.id()
            });
            for (other, peer) in peers {
                let Value::Term(rival) = &peer.descriptor.value else { continue };
                let standing = (is_direct(peer) && other < given, peer.confidence())
                    .partial_cmp(&(is_direct(fact) && at < given, fact.confidence()));
                if rival == value {
                    if standing == Some(Ordering::Greater) || (standing == Some(Ordering::Equal) && other < at) {
                        return Some(None);
                    }
                } else if standing != Some(Ordering::Less)
                    && !ontology.is_a(rival, value)
                    && !ontology.is_a(value, rival)
                    && ontology.is_flagged(&fact.descriptor.kind, lore::functional)
                {
                    return Some(Some(format!("{rival} is at least as likely")));
                }
            }
            None
        };
        let mut fates = (0..facts.len()).map(fate).collect::<Vec<_>>().into_iter();
        let mut discarded = Vec::new();
        facts.retain(|fact| {
            let fate = fates.next().flatten();
            discarded.extend(fate.clone().flatten().map(|reason| (fact.descriptor.clone(), reason)));
            fate.is_none()
        });
        discarded
    }

    /// Resolves a contradiction by changing its weakest descriptor: negation, expansion, or else null.
    fn update<'r>(
        &self,
        rule: &Rule,
        evidence: &Evidence,
        facts: &mut Vec<Fact>,
        reserve: &mut impl Iterator<Item = &'r Fact>,
        discarded: &mut Vec<Discarded>,
    ) {
        let (view, tests) = (Observed::new(self.occasion, evidence), rule.premise.tests());
        let mut has_negated = false;
        for attempt in 0..=MOST_UPDATES {
            if self.fires(rule, evidence, facts) <= 0.0 {
                return;
            }
            let is_party = |fact: &Fact| {
                !is_direct(fact)
                    && tests.iter().any(|(kind, value)| fact.descriptor.kind == *kind && view.matches(fact, value))
            };
            let weakest =
                facts.iter().filter(|fact| is_party(fact)).map(Fact::confidence).fold(f64::INFINITY, f64::min);
            let losers: Vec<Fact> = facts
                .extract_if(.., |fact| is_party(fact) && (attempt == MOST_UPDATES || fact.confidence() == weakest))
                .collect();
            if let ([loser], true) = (losers.as_slice(), attempt < MOST_UPDATES) {
                if loser.venue().is_some() {
                    facts.extend(reserve.next().cloned());
                    for venue in facts.iter_mut().filter(|fact| fact.venue().is_some()) {
                        venue.descriptor.confidence = Confidence::new(venue.confidence() / (1.0 - weakest).max(0.05));
                    }
                } else if let (Value::Term(value), false) = (&loser.descriptor.value, has_negated) {
                    // A negation below one half would be a claim that is believed false.
                    let complement =
                        self.occasion.ontology.inherited::<String>(value, lore::complement).filter(|_| weakest <= 0.5);
                    facts.extend(complement.map(|iri| {
                        Fact::new(
                            &loser.descriptor.kind,
                            Value::Term(Term::new(&iri)),
                            1.0 - weakest,
                            &loser.descriptor.source,
                        )
                    }));
                    has_negated = true;
                }
            }
            discarded.extend(losers.into_iter().map(|fact| (fact.descriptor, format!("contradicts `{}`", rule.text))));
        }
    }
}

/// Whether the photos are known to be indoors, and no credible share of them outdoors.
pub fn is_indoors(photos: Observed) -> bool {
    let is_scene = |scene: &Term| photos.is(lore::scene, scene).support() > 0.0;
    is_scene(lore::Indoor) && !is_scene(lore::Outdoor)
}

/// Rules never overturn what the file itself says.
fn is_direct(fact: &Fact) -> bool {
    fact.descriptor.source == *lore::Exif
}

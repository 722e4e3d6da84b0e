//! Descriptors as the subject of a formula.

use super::{Occasion, dates, pixels::mean_concepts, words::mentions};
use crate::{
    lang::{Subject, Verdict, World},
    model::{About, Confidence, Fact, Fix, Place, Span, Term, Value, lore},
};
use std::sync::Arc;

/// Below this, a value of a functional type is outweighed by its rivals.
const CREDIBLE: f64 = 0.2;

/// All that is known about some photos.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// Their times, or for a cluster those of its stop.
    pub span: Option<Span>,
    /// Their positions, or for a cluster those of its stop.
    pub fixes: Vec<Fix>,
    /// How many there are.
    pub photos: usize,
    /// Their descriptors.
    pub facts: Vec<Fact>,
    /// The probability of each of the domain's prompts.
    pub concepts: Option<Vec<f32>>,
}

impl Evidence {
    /// The evidence of a whole, from its parts and their sizes.
    pub fn pooled<'a>(parts: impl Iterator<Item = (usize, &'a Self)> + Clone) -> Self {
        let mut fixes: Vec<Fix> = parts.clone().flat_map(|(_, part)| part.fixes.iter().copied()).collect();
        fixes.dedup();
        Self {
            span: parts.clone().filter_map(|(_, part)| part.span).reduce(Span::union),
            fixes,
            photos: parts.clone().map(|(size, _)| size).sum(),
            facts: pool(parts.clone().map(|(size, part)| (size, &part.facts[..]))),
            concepts: mean_concepts(parts.filter_map(|(size, part)| Some((size, part.concepts.as_deref()?)))),
        }
    }

    /// Makes the confidence of each venue and calendar entry a mean over only so many of the photos.
    pub(super) fn confine_context(&mut self, photos: usize) {
        if (1..self.photos).contains(&photos) {
            let factor = self.photos as f64 / photos as f64;
            let is_context = |fact: &&mut Fact| fact.venue().is_some() || matches!(fact.about, About::Entry(_));
            for fact in self.facts.iter_mut().filter(is_context) {
                fact.descriptor.confidence = Confidence::new(fact.confidence() * factor);
            }
        }
    }

    /// The candidate venues, each with its probability.
    pub fn venues(&self) -> impl Iterator<Item = (&Arc<Place>, f64)> {
        self.facts.iter().filter_map(|fact| Some((fact.venue()?, fact.confidence())))
    }

    /// The most confident text of a type.
    pub fn text(&self, kind: &Term) -> Option<&str> {
        self.facts.iter().filter(|fact| fact.descriptor.kind == *kind).find_map(|fact| match &fact.descriptor.value {
            Value::Text(text) => Some(&**text),
            _ => None,
        })
    }
}

/// Equation 1: a descriptor's confidence in a group is its mean over the photos, counting 0 where it is absent.
/// Numbers are averaged. The most confident descriptor comes first.
pub fn pool<'a>(parts: impl Iterator<Item = (usize, &'a [Fact])>) -> Vec<Fact> {
    struct Sum<'a> {
        fact: &'a Fact,
        confidence: f64,
        number: f64,
        present: f64,
    }
    let (mut sums, mut total): (Vec<Sum>, f64) = (Vec::new(), 0.0);
    let mut index = rustc_hash::FxHashMap::default();
    for (size, facts) in parts {
        total += size as f64;
        for fact in facts {
            let (key, number) = match &fact.descriptor.value {
                Value::Term(term) => (term.iri(), 0.0),
                Value::Text(text) => (&**text, 0.0),
                Value::Number(number) => ("", *number),
            };
            let at = *index.entry((&fact.descriptor.kind, key, fact.about.id())).or_insert(sums.len());
            if at == sums.len() {
                sums.push(Sum { fact, confidence: 0.0, number: 0.0, present: 0.0 });
            }
            let weight = fact.confidence() * size as f64;
            sums[at].confidence += weight;
            sums[at].number += number * weight;
            sums[at].present += size as f64;
        }
    }
    let mean = |sum: &Sum| {
        let mut fact = sum.fact.clone();
        // What holds if a venue is the right one is not diluted twice.
        let is_conditional = matches!(fact.about, About::Place(_)) && fact.venue().is_none();
        fact.descriptor.confidence = Confidence::new(sum.confidence / if is_conditional { sum.present } else { total });
        if let Value::Number(number) = &mut fact.descriptor.value {
            *number = sum.number / sum.confidence.max(f64::MIN_POSITIVE);
        }
        fact
    };
    let mut facts: Vec<Fact> = sums.iter().map(mean).collect();
    facts.sort_by(|a, b| b.confidence().total_cmp(&a.confidence()));
    facts
}

/// What is assumed about the venue.
#[derive(Clone, Copy, Debug)]
pub enum Venue<'a> {
    /// It is one of the candidates but these. What follows from a candidate counts as far as that is likely.
    AnyBut(&'a [&'a Term]),
    /// Nothing yet, so nothing follows from any candidate.
    Open,
    /// It is this one.
    Is(&'a Term),
}

/// Evidence under an assumption about the venue.
#[derive(Clone, Copy)]
pub struct Observed<'a> {
    pub occasion: Occasion<'a>,
    pub evidence: &'a Evidence,
    pub facts: &'a [Fact],
    pub span: Option<Span>,
    pub venue: Venue<'a>,
}

impl<'a> Observed<'a> {
    pub fn new(occasion: Occasion<'a>, evidence: &'a Evidence) -> Self {
        Self { occasion, evidence, facts: &evidence.facts, span: evidence.span, venue: Venue::AnyBut(&[]) }
    }

    /// The facts of a type or a narrower one, each with the confidence that it has under the assumption.
    pub fn of_kind(&self, kind: &Term) -> impl Iterator<Item = (&'a Fact, f64)> {
        let is_words = kind == lore::words;
        let narrows = move |fact: &Fact| {
            is_words
                && matches!(fact.descriptor.value, Value::Text(_))
                && self
                    .occasion
                    .ontology
                    .values(&fact.descriptor.kind, lore::broader)
                    .any(|broader| broader == kind.iri())
        };
        let facts = self.facts.iter().filter(move |fact| fact.descriptor.kind == *kind || narrows(fact));
        facts.map(|fact| (fact, self.confidence(fact))).filter(|(_, confidence)| *confidence > 0.0)
    }

    fn confidence(&self, fact: &Fact) -> f64 {
        let About::Place(place) = &fact.about else { return fact.confidence() };
        let share = match (self.venue, fact.venue().is_some()) {
            (Venue::AnyBut(excluded), _) if excluded.contains(&&place.id) => 0.0,
            (Venue::Is(id), _) => f64::from(*id == place.id),
            (_, true) => 1.0,
            (Venue::Open, false) => 0.0,
            (Venue::AnyBut(_), false) => self
                .facts
                .iter()
                .find(|other| other.venue().is_some_and(|venue| venue.id == place.id))
                .map_or(0.0, Fact::confidence),
        };
        fact.confidence() * share
    }

    /// Whether a fact's value is the class or a subclass. A venue is tested by its categories.
    pub fn matches(&self, fact: &Fact, class: &Term) -> bool {
        match (fact.venue(), &fact.descriptor.value) {
            (Some(place), _) => place.categories.iter().any(|category| self.occasion.ontology.is_a(category, class)),
            (None, Value::Term(term)) => self.occasion.ontology.is_a(term, class),
            (None, _) => false,
        }
    }
}

impl Subject for Observed<'_> {
    fn span(&self) -> Option<Span> {
        self.span
    }

    fn fixes(&self) -> &[Fix] {
        &self.evidence.fixes
    }

    fn photos(&self) -> usize {
        self.evidence.photos
    }

    fn is(&self, kind: &Term, value: &Term) -> Verdict {
        if let Some(verdict) = dates::verdict(self.occasion.ontology, self.span, kind, value) {
            return verdict;
        }
        let (mut sums, mut best) = ([0.0; 2], [0.0_f64; 2]);
        for (fact, confidence) in self.of_kind(kind) {
            // "Outdoor" neither confirms nor refutes "daylight".
            let is_vaguer = matches!(&fact.descriptor.value, Value::Term(term) if term != value && self.occasion.ontology.is_a(value, term));
            if !is_vaguer {
                let side = usize::from(self.matches(fact, value));
                sums[side] += confidence;
                best[side] = best[side].max(confidence);
            }
        }
        if sums == [0.0; 2] {
            return Verdict::UNKNOWN;
        }
        // The values of a functional type exclude each other, so their confidences add up.
        let is_functional = self.occasion.ontology.is_flagged(kind, lore::functional);
        let [no, yes] = if is_functional { sums } else { best };
        if yes >= CREDIBLE || (yes > 0.0 && (yes >= no || !is_functional)) {
            Verdict::yes(Confidence::new(yes))
        } else {
            Verdict::no(Confidence::new(no))
        }
    }

    fn number(&self, kind: &Term) -> Option<(f64, Confidence)> {
        let numbers = self.of_kind(kind).filter_map(|(fact, confidence)| match fact.descriptor.value {
            Value::Number(number) => Some((number, Confidence::new(confidence))),
            _ => None,
        });
        numbers.max_by(|a, b| a.1.get().total_cmp(&b.1.get()))
    }

    fn mentions(&self, kind: &Term, phrases: &[String]) -> Verdict {
        let mut shares = [0.0; 2];
        for (fact, confidence) in self.of_kind(kind) {
            if let Value::Text(text) = &fact.descriptor.value {
                let side = usize::from(mentions(text, phrases));
                // Over a long event, each entry or caption speaks for its own share of the photos.
                shares[side] += confidence;
            }
        }
        let [no, yes] = shares;
        if yes > 0.0 { Verdict::yes(Confidence::new(yes)) } else { Verdict::no(Confidence::new(no)) }
    }

    /// True as far as the prompts together are likelier than one kind of event would be by chance, on a log scale.
    /// What is neutral in a picture is shared out evenly, so a close-up of a face is unknown for every class.
    fn looks_like(&self, prompts: &[String]) -> Verdict {
        let Some(concepts) = &self.evidence.concepts else { return Verdict::UNKNOWN };
        let domain = self.occasion.domain;
        let probability: f32 = prompts.iter().filter_map(|prompt| concepts.get(domain.prompt(prompt)?)).sum();
        let kinds = domain.kinds.len().max(3) as f64;
        let neutral = self.occasion.pixels.iter().flat_map(|pixels| &pixels.neutral);
        let unsure: f32 = neutral.map(|&prompt| concepts[prompt]).sum();
        Verdict((f64::from(probability) * kinds + f64::from(unsure)).log(kinds).clamp(-1.0, 1.0))
    }
}

/// Descriptors alone, with no other event in sight.
impl World for Observed<'_> {
    fn this(&self) -> &dyn Subject {
        self
    }

    fn occasion(&self) -> Option<&dyn Subject> {
        None
    }

    fn siblings(&self, _: &Term) -> Vec<&dyn Subject> {
        Vec::new()
    }

    fn is_complete(&self) -> bool {
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_descriptor_of_three_photos_in_thirty_has_a_tenth_of_its_confidence() {
        let fact = [Fact::new(lore::scene, Value::Term(lore::Indoor.clone()), 0.8, lore::Exif)];
        let pooled = pool([(3, &fact[..]), (27, &[][..])].into_iter());
        assert!((pooled[0].confidence() - 0.08).abs() < 1e-9);
    }
}

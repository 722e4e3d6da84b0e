//! A constraint's verdict, with the descriptors and the sources behind it.

use super::{observed::Observed, rank::Scene};
use crate::{
    lang::Verdict,
    model::{Confidence, Fact, Term, Value, lore},
    ontology::Criterion,
};
use itertools::Itertools;
use std::{
    fmt,
    hash::{Hash, Hasher},
};

/// A check keeps at most this many descriptors of one type, and none with less than this share of the best's confidence.
const MOST_OF_A_TYPE: usize = 2;
const LEAST_SHARE: f64 = 0.25;

/// The verdict of one constraint.
#[derive(Clone, Debug)]
pub struct Check {
    /// The constraint's text.
    pub constraint: String,
    /// Whether it can veto.
    pub required: bool,
    /// Its verdict.
    pub verdict: Verdict,
    /// The descriptors behind it, each with the confidence that it had for the whole event.
    pub observations: Vec<Fact>,
    /// Where they came from.
    pub sources: Vec<Term>,
}

impl Hash for Check {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.constraint, self.verdict.support().to_bits(), &self.sources).hash(state);
        for Fact { descriptor, .. } in &self.observations {
            (&descriptor.kind, descriptor.value.to_string(), descriptor.confidence.get().to_bits()).hash(state);
        }
    }
}

/// Why a tag was cancelled. In words it quotes no observation.
#[derive(Clone, Debug, Hash)]
pub enum Reason {
    /// A required constraint is false.
    Violated(Check),
    /// The occasion has at most this many tags of the class.
    OverLimit(usize),
}

impl Reason {
    /// The descriptors behind it.
    pub fn observations(&self) -> &[Fact] {
        match self {
            Self::Violated(check) => &check.observations,
            Self::OverLimit(_) => &[],
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Violated(check) => write!(f, "`{}` is false", check.constraint),
            Self::OverLimit(limit) => {
                write!(f, "the occasion has at most {limit} of them, and another has more evidence")
            }
        }
    }
}

/// A constraint's verdict, with the observations behind it.
pub fn check(scene: &Scene, criterion: &Criterion) -> Check {
    let formula = &criterion.constraint.formula;
    let verdict = scene.verdict(criterion);
    let mut observations =
        formula.descriptor_types().iter().flat_map(|kind| likeliest(&scene.this, kind)).collect_vec();
    if !formula.prompts().is_empty() {
        observations.extend(best_concept(&scene.this));
    }
    let mut sources = observations.iter().map(|fact| fact.descriptor.source.clone()).unique().collect_vec();
    // Times and positions are no descriptors, and come from the files.
    if sources.is_empty() && verdict.truth().is_some() {
        sources.push(lore::Exif.clone());
    }
    let constraint = criterion.constraint.text.split_whitespace().join(" ");
    Check { constraint, required: criterion.required, verdict, observations, sources }
}

fn likeliest(photos: &Observed, kind: &Term) -> Vec<Fact> {
    let ranked = photos.of_kind(kind).sorted_by(|a, b| b.1.total_cmp(&a.1)).collect_vec();
    let floor = ranked.first().map_or(0.0, |(_, confidence)| confidence * LEAST_SHARE);
    let observation = |(fact, confidence): (&Fact, f64)| {
        let mut fact = fact.clone();
        fact.descriptor.confidence = Confidence::new(confidence);
        fact
    };
    ranked.into_iter().filter(|(_, confidence)| *confidence >= floor).take(MOST_OF_A_TYPE).map(observation).collect()
}

/// The prompt that the pictures match best.
fn best_concept(photos: &Observed) -> Option<Fact> {
    let scores = photos.occasion.domain.prompts.iter().zip(photos.evidence.concepts.as_ref()?);
    let (prompt, score) = scores.max_by(|a, b| a.1.total_cmp(b.1))?;
    Some(concept(prompt, *score))
}

/// The image model's score for a prompt, as a descriptor.
pub fn concept(prompt: &str, score: f32) -> Fact {
    Fact::new(lore::concept, Value::Text(prompt.into()), score.into(), lore::ImageModel)
}

//! What the image model saw, as evidence.

use crate::{ontology::Domain, vision::Embedding};
use rayon::prelude::*;

/// Turns cosines into odds between prompts. It is lower than the model's own scale, which is tuned for telling one
/// caption from thousands and is overconfident among a few related ones.
const SHARPNESS: f32 = 70.0;
/// A face or a selfie is what a picture is of more often than any one scene.
const NEUTRAL_ODDS: f32 = 3.0;
/// Each of a list of n prompts has its odds divided by n to this power, or classes that can look like many things
/// would swamp the rare ones.
const CROWDING: f32 = 0.6;
/// Unrelated photos are about this similar, and two of one scene about this.
const UNRELATED: f32 = 0.5;
const ALIKE: f32 = 0.85;

/// Each shot's embedding and concept scores.
#[derive(Clone, Debug, Default)]
pub struct Pixels {
    pub(super) embeddings: Vec<Option<Embedding>>,
    /// The probability of each of the domain's prompts.
    pub(super) concepts: Vec<Option<Vec<f32>>>,
    /// The prompts that carry no weight: what could be photographed at any event.
    pub(super) neutral: Vec<usize>,
}

impl Pixels {
    /// For each shot, the probability of each prompt.
    pub fn concepts(&self) -> &[Option<Vec<f32>>] {
        &self.concepts
    }
}

/// A domain's prompts, ready to score the pictures of any of its occasions.
#[derive(Debug)]
pub struct Prompts {
    embeddings: Vec<Embedding>,
    priors: Vec<f32>,
    neutral: Vec<usize>,
}

impl Prompts {
    /// The embeddings are those of [`Domain::prompts`]. With none, no picture has concept scores.
    pub fn new(domain: &Domain, embeddings: Vec<Embedding>) -> Self {
        let constraints = domain.head(Domain::MISCELLANEOUS).criteria.iter().map(|criterion| &criterion.constraint);
        let neutral: Vec<usize> = constraints
            .filter(|constraint| constraint.weight == 0.0 && constraint.against == 0.0)
            .flat_map(|constraint| constraint.formula.prompts())
            .filter_map(|prompt| domain.prompt(prompt))
            .collect();
        Self { embeddings, priors: priors(domain, &neutral), neutral }
    }

    /// Some prompts that are equally likely before any picture is seen.
    pub fn equal(embeddings: Vec<Embedding>) -> Self {
        Self { priors: vec![1.0; embeddings.len()], embeddings, neutral: Vec::new() }
    }

    /// Scores each shot's embedding.
    pub fn score(&self, embeddings: Vec<Option<Embedding>>) -> Pixels {
        let score = |embedding: &Embedding| {
            let cosines: Vec<f32> = self.embeddings.iter().map(|prompt| prompt.cosine(embedding)).collect();
            let best = cosines.iter().copied().fold(f32::MIN, f32::max);
            let odds =
                cosines.iter().zip(&self.priors).map(|(cosine, prior)| prior * ((cosine - best) * SHARPNESS).exp());
            let odds: Vec<f32> = odds.collect();
            let total: f32 = odds.iter().sum();
            odds.iter().map(|odds| odds / total).collect()
        };
        let concepts = embeddings
            .par_iter()
            .map(|embedding| embedding.as_ref().filter(|_| !self.embeddings.is_empty()).map(score))
            .collect();
        Pixels { embeddings, concepts, neutral: self.neutral.clone() }
    }
}

/// The odds of each prompt before any picture is seen, relative to those of a list of ten.
fn priors(domain: &Domain, neutral: &[usize]) -> Vec<f32> {
    let mut longest = vec![1; domain.prompts.len()];
    for criterion in domain.classes.iter().flat_map(|class| &class.criteria) {
        let list = criterion.constraint.formula.prompts();
        for at in list.iter().filter_map(|prompt| domain.prompt(prompt)) {
            longest[at] = list.len().max(longest[at]);
        }
    }
    let prior = |(at, length): (usize, usize)| {
        if neutral.contains(&at) { NEUTRAL_ODDS } else { (length as f32 / 10.0).powf(-CROWDING) }
    };
    longest.into_iter().enumerate().map(prior).collect()
}

/// How alike two pictures are, from 0 for unrelated to 1 for the same scene.
pub(super) fn likeness(a: Option<&Embedding>, b: Option<&Embedding>) -> Option<f64> {
    Some(((a?.cosine(b?) - UNRELATED) / (ALIKE - UNRELATED)).clamp(0.0, 1.0).into())
}

/// The weighted mean of concept scores.
pub fn mean_concepts<'a>(parts: impl Iterator<Item = (usize, &'a [f32])>) -> Option<Vec<f32>> {
    let (mut sum, mut total) = (Vec::new(), 0.0);
    for (weight, scores) in parts {
        sum.resize(scores.len(), 0.0);
        sum.iter_mut().zip(scores).for_each(|(sum, score)| *sum += score * weight as f32);
        total += weight as f32;
    }
    (total > 0.0).then(|| sum.iter().map(|sum| sum / total).collect())
}

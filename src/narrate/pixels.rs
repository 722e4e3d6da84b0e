//! What the image model saw, as evidence.

use crate::vision::Embedding;
use rayon::prelude::*;

/// Turns cosines into odds between prompts. It is lower than the model's own scale, which is tuned for telling one
/// caption from thousands and is overconfident among a few related ones.
const SHARPNESS: f32 = 80.0;
/// Unrelated photos are about this similar, and two of one scene about this.
const UNRELATED: f32 = 0.5;
const ALIKE: f32 = 0.85;

/// Each shot's embedding and concept scores.
#[derive(Clone, Debug, Default)]
pub struct Pixels {
    pub(super) embeddings: Vec<Option<Embedding>>,
    /// The probability of each of the domain's prompts.
    pub(super) concepts: Vec<Option<Vec<f32>>>,
}

impl Pixels {
    /// Scores each embedding against those of the domain's prompts.
    pub fn new(embeddings: Vec<Option<Embedding>>, prompts: &[Embedding]) -> Self {
        let score = |embedding: &Embedding| {
            let cosines: Vec<f32> = prompts.iter().map(|prompt| prompt.cosine(embedding)).collect();
            let best = cosines.iter().copied().fold(f32::MIN, f32::max);
            let odds: Vec<f32> = cosines.iter().map(|cosine| ((cosine - best) * SHARPNESS).exp()).collect();
            let total: f32 = odds.iter().sum();
            odds.iter().map(|odds| odds / total).collect()
        };
        let concepts = embeddings
            .par_iter()
            .map(|embedding| embedding.as_ref().filter(|_| !prompts.is_empty()).map(score))
            .collect();
        Self { embeddings, concepts }
    }

    /// For each shot, the probability of each prompt.
    pub fn concepts(&self) -> &[Option<Vec<f32>>] {
        &self.concepts
    }
}

/// How alike two pictures are, from 0 for unrelated to 1 for the same scene.
pub(super) fn likeness(a: Option<&Embedding>, b: Option<&Embedding>) -> Option<f64> {
    Some(((a?.cosine(b?) - UNRELATED) / (ALIKE - UNRELATED)).clamp(0.0, 1.0).into())
}

/// The weighted mean of concept scores.
pub(super) fn mean_concepts<'a>(parts: impl Iterator<Item = (usize, &'a [f32])>) -> Option<Vec<f32>> {
    let (mut sum, mut total) = (Vec::new(), 0.0);
    for (weight, scores) in parts {
        sum.resize(scores.len(), 0.0);
        sum.iter_mut().zip(scores).for_each(|(sum, score)| *sum += score * weight as f32);
        total += weight as f32;
    }
    (total > 0.0).then(|| sum.iter().map(|sum| sum / total).collect())
}

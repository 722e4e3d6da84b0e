//! Turns the probability of a kind into how often such events prove right.

use super::{Weight, Weights};

/// No belief is taken as nearer to certainty than this.
const DOUBT: f64 = 1e-4;

/// The features of an event whose kind has some probability.
pub fn features(belief: f64, has_pictures: bool) -> [(Weight, f64); 3] {
    let belief = belief.clamp(DOUBT, 1.0 - DOUBT);
    [
        (Weight::Confidence, 1.0),
        (Weight::ConfidenceOdds, (belief / (1.0 - belief)).ln()),
        (Weight::ConfidenceWithoutPictures, f64::from(!has_pictures)),
    ]
}

/// Calibrates the chosen kind's probability. The other kinds share the rest as they did before.
pub(super) fn calibrate(beliefs: &mut [f64], chosen: usize, has_pictures: bool, weights: &Weights) {
    let confidence = weights.probability(&features(beliefs[chosen], has_pictures));
    let scale = (1.0 - confidence) / (1.0 - beliefs[chosen]).max(DOUBT);
    beliefs.iter_mut().for_each(|belief| *belief *= scale);
    beliefs[chosen] = confidence;
}

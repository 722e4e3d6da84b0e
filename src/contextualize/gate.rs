//! The geographic gate: how far apart two galleries can be and still see one sub-event.

use super::{Collection, thinned};
use crate::model::{Fix, Metres};
use itertools::Itertools;

/// The fixes whose pairwise distances are clustered.
const SAMPLE: usize = 200;
const NARROWEST: Metres = Metres(100.0);
const WIDEST: Metres = Metres(2000.0);
/// For an occasion whose distances do not fall into near and far.
const USUAL: Metres = Metres(500.0);
/// The ratio of the two centres below which they are halves of one mode.
const TWO_MODES: f64 = 8.0;
/// Shorter distances are receiver noise, and their logarithms would make a mode of their own.
const NOISE: Metres = Metres(10.0);

/// The radius of the gate: the boundary that 2-means finds between the logarithms of near and far distances.
///
/// The paper takes the lower centre of plain distances. That is a mean, so it rejects about half of the pairs at one
/// venue, and one photo from another country moves it by kilometres.
pub(super) fn gate(collection: &Collection) -> Metres {
    let fixes: Vec<Fix> = collection.ordered().into_iter().filter_map(|shot| collection.shots[shot].fix()).collect();
    let pairs = thinned(fixes.len(), SAMPLE).map(|at| fixes[at]).array_combinations();
    let logs =
        pairs.map(|[a, b]| a.position.distance(b.position).0.max(NOISE.0).ln()).sorted_unstable_by(f64::total_cmp);
    match two_means(logs.as_slice()) {
        Some((near, far)) if far - near >= TWO_MODES.ln() => {
            Metres(near.midpoint(far).exp().clamp(NARROWEST.0, WIDEST.0))
        }
        _ => USUAL,
    }
}

/// The exact centres of sorted values: those of the cut with the most variance between its sides.
fn two_means(sorted: &[f64]) -> Option<(f64, f64)> {
    let (total, mut below) = (sorted.iter().sum::<f64>(), 0.0);
    let cuts = (1..sorted.len()).map(|cut| {
        below += sorted[cut - 1];
        let (left, right) = (cut as f64, (sorted.len() - cut) as f64);
        let (low, high) = (below / left, (total - below) / right);
        (left * right * (high - low).powi(2), (low, high))
    });
    cuts.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, centres)| centres)
}

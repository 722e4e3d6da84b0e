//! The tokens on their way through a tower, and their merging.
//!
//! Many patches of a photo say the same thing: sky, lawn, wall. Replacing two such tokens by one that counts double in
//! attention changes the result little, and spares every later layer a token.

use super::WIDTH;
use anyhow::Result;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB};
use rten_tensor::Matrix;

/// Tokens, each of which stands for one or more patches or words.
pub struct Sequence {
    /// `WIDTH` numbers for each token.
    pub tokens: Vec<f32>,
    /// How many of the original tokens each stands for.
    pub sizes: Vec<f32>,
}

impl Sequence {
    /// A sequence in which nothing is merged yet.
    pub fn new(tokens: Vec<f32>) -> Self {
        Self { sizes: vec![1.0; tokens.len() / WIDTH], tokens }
    }

    /// Merges disjoint pairs until `keep` tokens are left. The pairs that are most alike and received the least
    /// `attention` go first, by Ward's criterion with attention as the mass.
    pub fn merge(&mut self, keep: usize, attention: &[f32]) -> Result<()> {
        let count = self.sizes.len();
        let matrix = Matrix::from_data([count, WIDTH], &self.tokens[..]);
        let (rows, columns) = (GemmInputA::Unpacked(matrix), GemmInputB::Unpacked(matrix.transposed()));
        let mut dots = vec![0.0; count * count];
        GemmExecutor::<f32>::new().gemm(&mut dots, rows, columns, Default::default())?;
        let lengths: Vec<f32> = dots.iter().step_by(count + 1).map(|square| square.sqrt()).collect();
        let cosine = |a: usize, b: usize| dots[a * count + b] / (lengths[a] * lengths[b]);
        let cost = |a: usize, b: usize| (1.0 - cosine(a, b)) / (attention[a].recip() + attention[b].recip());

        // Numbers that are not negative order as their bits do.
        let pair = |a: usize, b: usize| (cost(a, b).max(0.0).to_bits(), a as u16, b as u16);
        let mut pairs: Vec<_> = (0..count).flat_map(|b| (0..b).map(move |a| pair(a, b))).collect();
        pairs.sort_unstable_by_key(|&(cost, ..)| cost);
        let mut is_free = vec![true; count];
        let chosen = pairs.into_iter().map(|(_, a, b)| (usize::from(a), usize::from(b))).filter(|&(a, b)| {
            let both_free = is_free[a] && is_free[b];
            if both_free {
                (is_free[a], is_free[b]) = (false, false);
            }
            both_free
        });
        for (a, b) in chosen.take(count.saturating_sub(keep)) {
            let shares = [a, b].map(|token| attention[token] / (attention[a] + attention[b]));
            // A plain mean would be shorter than its parts, so it is stretched to their mean length.
            let [p, q] = [shares[0] * lengths[a], shares[1] * lengths[b]];
            let stretch = (p + q) / (p * p + q * q + 2.0 * p * q * cosine(a, b)).sqrt();
            let (before, from_b) = self.tokens.split_at_mut(b * WIDTH);
            for (kept, other) in before[a * WIDTH..][..WIDTH].iter_mut().zip(from_b) {
                *kept = stretch * (shares[0] * *kept + shares[1] * *other);
            }
            (self.sizes[a], self.sizes[b]) = (self.sizes[a] + self.sizes[b], 0.0);
        }

        let left = self.tokens.chunks(WIDTH).zip(&self.sizes).filter(|&(_, &size)| size > 0.0);
        self.tokens = left.map(|(token, _)| token).collect::<Vec<_>>().concat();
        self.sizes.retain(|&size| size > 0.0);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tokens of unit length in one plane, at these angles in degrees.
    fn at(angles: &[f32]) -> Sequence {
        let token = |angle: &f32| {
            let (sin, cos) = angle.to_radians().sin_cos();
            [cos, sin].into_iter().chain([0.0; WIDTH - 2])
        };
        Sequence::new(angles.iter().flat_map(token).collect())
    }

    fn assert_merges(attention: [f32; 4], angles: [f32; 3], sizes: [f32; 3]) {
        let mut sequence = at(&[0.0, 90.0, 10.0, 110.0]);
        sequence.merge(3, &attention).unwrap();
        assert_eq!((sequence.sizes, sequence.tokens.len()), (sizes.to_vec(), 3 * WIDTH));
        assert!(
            sequence.tokens.iter().zip(at(&angles).tokens).all(|(found, expected)| (found - expected).abs() < 1e-5)
        );
    }

    #[test]
    fn the_nearest_pair_becomes_its_mean() {
        assert_merges([1.0; 4], [5.0, 90.0, 110.0], [2.0, 1.0, 1.0]);
    }

    #[test]
    fn tokens_that_draw_attention_are_spared() {
        assert_merges([9.0, 1.0, 9.0, 1.0], [0.0, 100.0, 10.0], [1.0, 2.0, 1.0]);
    }
}

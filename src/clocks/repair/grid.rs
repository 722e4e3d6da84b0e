//! Evenly spaced shifts, and the votes of several photos for each of them at once.

use super::roll::MINUTE;
use rten_simd::{Isa, SimdOp};
use std::array::from_fn;

/// The time between two people's photos of one subject: each scale with its share.
pub const LAGS: [(f64, f64); 3] = [(10.0, 0.05), (MINUTE, 0.45), (12.0 * MINUTE, 0.5)];
const MOST_CELLS: f64 = 2500.0;
/// The running sums wait on one another, so this many photos go side by side in the processor's vectors.
pub const LANES: usize = 8;

pub type Lanes = [f32; LANES];

/// The shifts `first + step * cell`.
#[derive(Clone, Copy)]
pub struct Grid {
    pub first: f64,
    pub step: f64,
    pub cells: usize,
}

impl Grid {
    pub fn new(first: f64, last: f64, finest: f64) -> Self {
        let step = finest.max((last - first) / MOST_CELLS);
        Self { first, step, cells: ((last - first) / step) as usize + 1 }
    }

    /// The shifts within reach of one, with a margin for the longest lag.
    pub fn around(centre: f64, reach: f64, finest: f64) -> Self {
        let reach = reach + 4.0 * LAGS[2].0;
        Self::new(centre - reach, centre + reach, finest)
    }

    pub fn shift(self, cell: usize) -> f64 {
        self.first + self.step * cell as f64
    }

    /// Spreads the weights of the matches at each shift over the [`LAGS`], and replaces each density by
    /// `weight * ln(1 + scale * density)`.
    pub fn vote(self, hits: &mut [Lanes], scales: Lanes, weights: Lanes) {
        Vote { step: self.step, hits, scales, weights }.dispatch();
    }
}

/// Plain loops, which `dispatch` compiles once for each instruction set. All give the same sums.
struct Vote<'a> {
    step: f64,
    hits: &'a mut [Lanes],
    scales: Lanes,
    weights: Lanes,
}

impl SimdOp for Vote<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, _: I) {
        let Self { step, hits, scales, weights } = self;
        // Two-sided exponential kernels, as one running sum in each direction.
        let decays = LAGS.map(|(scale, _)| (-step / scale).exp() as f32);
        let gains: [f32; 3] = from_fn(|lag| (LAGS[lag].1 / step) as f32 * (1.0 - decays[lag]) / (1.0 + decays[lag]));
        let (mut sums, peak) = ([[0.0; LANES]; 3], gains.iter().sum::<f32>());
        let mut forward = vec![[0.0; LANES]; hits.len()];
        for (forward, hit) in forward.iter_mut().zip(&*hits) {
            *forward = advance(&mut sums, *hit, decays, gains);
        }
        sums = [[0.0; LANES]; 3];
        for (hit, forward) in hits.iter_mut().zip(&forward).rev() {
            let backward = advance(&mut sums, *hit, decays, gains);
            for lane in 0..LANES {
                hit[lane] =
                    weights[lane] * ln(1.0 + scales[lane] * (forward[lane] + backward[lane] - hit[lane] * peak));
            }
        }
    }
}

/// Takes the running sums one cell further, and returns the density there.
#[inline(always)]
fn advance(sums: &mut [Lanes; 3], hit: Lanes, decays: [f32; 3], gains: [f32; 3]) -> Lanes {
    let mut density = [0.0; LANES];
    for lag in 0..LAGS.len() {
        for lane in 0..LANES {
            // The floor keeps the sums clear of subnormal numbers, which are slow.
            sums[lag][lane] = sums[lag][lane] * decays[lag] + (hit[lane] + 1e-20);
            density[lane] += sums[lag][lane] * gains[lag];
        }
    }
    density
}

/// The logarithm of a positive number to about four places, with no call or branch to keep it out of a vector.
#[inline(always)]
fn ln(number: f32) -> f32 {
    let bits = number.to_bits();
    let (exponent, rest) = ((bits >> 23) as i32 - 127, f32::from_bits(bits & 0x007f_ffff | 0x3f80_0000) - 1.0);
    let series = rest * (0.997_444 + rest * (-0.471_284 + rest * (0.225_668 - rest * 0.058_753)));
    exponent as f32 * std::f32::consts::LN_2 + series
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn votes_match_the_direct_sum() {
        let (grid, mut random) = (Grid::new(0.0, 4000.0, 2.0), fastrand::Rng::with_seed(1));
        let matches: Vec<_> = (0..20).map(|_| (random.usize(..grid.cells), random.f32())).collect();
        let mut hits = vec![[0.0; LANES]; grid.cells];
        matches.iter().for_each(|&(cell, weight)| hits[cell][3] += weight);
        grid.vote(&mut hits, [5000.0; LANES], [2.0; LANES]);
        for (cell, votes) in hits.iter().enumerate() {
            let kernel =
                |lag: f64| LAGS.iter().map(|(scale, share)| share / 2.0 / scale * (-lag / scale).exp()).sum::<f64>();
            let terms = matches.iter().map(|&(at, weight)| f64::from(weight) * kernel(grid.shift(at.abs_diff(cell))));
            assert!((f64::from(votes[3]) - 2.0 * (5000.0 * terms.sum::<f64>()).ln_1p()).abs() < 0.01);
            assert_eq!(votes[0], 0.0);
        }
    }
}

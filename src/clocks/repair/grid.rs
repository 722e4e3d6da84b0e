//! Evenly spaced shifts, and the votes of several photos for each of them at once.

use super::roll::MINUTE;
use rten_simd::{
    Isa, Simd, SimdOp,
    ops::{BitOps, IntOps, NumOps, ToFloat},
};
use std::array::from_fn;

/// The time between two people's photos of one subject: each scale with its share.
pub const LAGS: [(f64, f64); 3] = [(10.0, 0.05), (MINUTE, 0.45), (12.0 * MINUTE, 0.5)];
const MOST_CELLS: f64 = 2500.0;
/// The running sums wait on one another, so this many photos go side by side in the processor's vectors.
pub const LANES: usize = 16;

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

/// It uses no fused operation, so every instruction set gives the same votes.
struct Vote<'a> {
    step: f64,
    hits: &'a mut [Lanes],
    scales: Lanes,
    weights: Lanes,
}

impl SimdOp for Vote<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let (Self { step, hits, scales, weights }, ops) = (self, isa.f32());
        // Two-sided exponential kernels, as one running sum in each direction.
        let decays = LAGS.map(|(scale, _)| (-step / scale).exp() as f32);
        let gains: [f32; 3] = from_fn(|lag| (LAGS[lag].1 / step) as f32 * (1.0 - decays[lag]) / (1.0 + decays[lag]));
        let (peak, mut forward) = (ops.splat(gains.iter().sum()), Vec::with_capacity(hits.len()));
        for lane in (0..LANES).step_by(ops.len()) {
            let mut sums = [ops.zero(); 3];
            for hit in &*hits {
                forward.push(advance(isa, &mut sums, ops.load(&hit[lane..]), decays, gains));
            }
            let (scales, weights) = (ops.load(&scales[lane..]), ops.load(&weights[lane..]));
            sums = [ops.zero(); 3];
            for (cell, forward) in hits.iter_mut().rev().zip(forward.drain(..).rev()) {
                let hit = ops.load(&cell[lane..]);
                let both = ops.add(forward, advance(isa, &mut sums, hit, decays, gains));
                let ratio = ops.add(ops.one(), ops.mul(scales, ops.sub(both, ops.mul(hit, peak))));
                ops.store(ops.mul(weights, ln(isa, ratio)), &mut cell[lane..]);
            }
        }
    }
}

/// Takes the running sums one cell further, and returns the density there.
#[inline(always)]
fn advance<I: Isa>(isa: I, sums: &mut [I::F32; 3], hit: I::F32, decays: [f32; 3], gains: [f32; 3]) -> I::F32 {
    let ops = isa.f32();
    // The floor keeps the sums clear of subnormal numbers, which are slow.
    let (hit, mut density) = (ops.add(hit, ops.splat(1e-20)), ops.zero());
    for lag in 0..LAGS.len() {
        sums[lag] = ops.add(ops.mul(sums[lag], ops.splat(decays[lag])), hit);
        density = ops.add(density, ops.mul(sums[lag], ops.splat(gains[lag])));
    }
    density
}

/// The logarithms of positive numbers, to about four places.
#[inline(always)]
fn ln<I: Isa>(isa: I, numbers: I::F32) -> I::F32 {
    let (ops, integers) = (isa.f32(), isa.i32());
    let bits: I::I32 = numbers.reinterpret_cast();
    let exponent = integers.to_float(integers.sub(integers.shift_right::<23>(bits), integers.splat(127)));
    let fraction = integers.or(integers.and(bits, integers.splat(0x007f_ffff)), integers.splat(0x3f80_0000));
    let (rest, mut series) = (ops.sub(fraction.reinterpret_cast(), ops.one()), ops.zero());
    for coefficient in [-0.058_753, 0.225_668, -0.471_284, 0.997_444] {
        series = ops.mul(rest, ops.add(series, ops.splat(coefficient)));
    }
    ops.add(ops.mul(exponent, ops.splat(std::f32::consts::LN_2)), series)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn votes_match_the_direct_sum() {
        let (grid, mut random) = (Grid::new(0.0, 4000.0, 2.0), fastrand::Rng::with_seed(1));
        let matches: Vec<_> = (0..20).map(|_| (random.usize(..grid.cells), random.f32())).collect();
        let mut hits = vec![[0.0; LANES]; grid.cells];
        matches.iter().for_each(|&(cell, weight)| hits[cell][LANES - 3] += weight);
        grid.vote(&mut hits, [5000.0; LANES], [2.0; LANES]);
        for (cell, votes) in hits.iter().enumerate() {
            let kernel =
                |lag: f64| LAGS.iter().map(|(scale, share)| share / 2.0 / scale * (-lag / scale).exp()).sum::<f64>();
            let terms = matches.iter().map(|&(at, weight)| f64::from(weight) * kernel(grid.shift(at.abs_diff(cell))));
            assert!((f64::from(votes[LANES - 3]) - 2.0 * (5000.0 * terms.sum::<f64>()).ln_1p()).abs() < 0.01);
            assert_eq!(votes[0], 0.0);
        }
    }
}

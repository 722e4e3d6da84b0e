//! GELU and softmax, on an exponential that is good to four digits: far finer than the 8 bits that follow it.

use rten_simd::{
    Isa, Simd, SimdOp, SimdUnaryOp,
    functional::simd_map,
    ops::{BitOps, FloatOps, IntOps, NumOps},
};
use rten_vecmath::MaxNum;
use std::f32::consts::{FRAC_2_SQRT_PI, LOG2_E, SQRT_2};

#[inline(always)]
fn exp2<I: Isa>(isa: I, x: I::F32) -> I::F32 {
    let (ops, integers) = (isa.f32(), isa.i32());
    let x = ops.clamp(x, ops.splat(-60.0), ops.splat(60.0));
    let whole = ops.round_ties_even(x);
    let rest = ops.sub(x, whole);
    let mut power = ops.splat(0.055_171_67);
    for coefficient in [0.242_611_1, 0.693_261, 0.999_928_1] {
        power = ops.mul_add(power, rest, ops.splat(coefficient));
    }
    let exponent = integers.shift_left::<23>(ops.to_int_trunc(whole));
    integers.add(power.reinterpret_cast(), exponent).reinterpret_cast()
}

/// The sum of a function of some values, added in an order that does not depend on the width of the processor's vectors.
#[inline(always)]
pub fn sum(values: &[f32], term: impl Fn(f32) -> f32) -> f32 {
    let (chunks, rest) = values.as_chunks::<16>();
    let mut sums = [0.0; 16];
    for chunk in chunks {
        sums = std::array::from_fn(|lane| sums[lane] + term(chunk[lane]));
    }
    let halves: [f32; 4] = std::array::from_fn(|at| (sums[at] + sums[at + 8]) + (sums[at + 4] + sums[at + 12]));
    halves.into_iter().chain(rest.iter().copied().map(term)).sum()
}

/// The tanh form of GELU, written as `x / (1 + exp(-2u))`.
pub struct Gelu;

impl SimdUnaryOp<f32> for Gelu {
    #[inline(always)]
    fn eval<I: Isa>(&self, isa: I, x: I::F32) -> I::F32 {
        const SLOPE: f32 = -FRAC_2_SQRT_PI * SQRT_2 * LOG2_E;
        let ops = isa.f32();
        let factor = ops.mul_add(ops.mul(x, x), ops.splat(0.044_715 * SLOPE), ops.splat(SLOPE));
        ops.div(x, ops.add(ops.one(), exp2(isa, ops.mul(x, factor))))
    }
}

/// Replaces base-2 logits by weights that are in proportion to their softmax, and returns the weights' sum.
pub struct Weigh<'a>(pub &'a mut [f32]);

impl SimdOp for Weigh<'_> {
    type Output = f32;

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) -> f32 {
        let ops = isa.f32();
        let largest = ops.splat(MaxNum::new(self.0).dispatch());
        let weights = simd_map(
            ops,
            self.0,
            #[inline(always)]
            |logit| exp2(isa, ops.sub(logit, largest)),
        );
        sum(weights, |weight| weight)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gelu_matches_its_definition() {
        for x in (-2000..2000i16).map(|step| f32::from(step) / 37.0) {
            let exact = 0.5 * x * (1.0 + (0.797_884_6 * (x + 0.044_715 * x.powi(3))).tanh());
            assert!((Gelu.scalar_eval(x) - exact).abs() < 1e-4, "{x}");
        }
    }

    #[test]
    fn weights_double_with_each_unit_however_large_the_logits() {
        let mut logits = [999.0, 1000.0, 997.5, -1000.0];
        let sum = Weigh(&mut logits).dispatch();
        assert_eq!(logits.map(|weight| (1000.0 * weight / sum).round()), [298.0, 596.0, 105.0, 0.0]);
    }
}

//! Fits some weights to any smooth loss.

use crate::narrate::{Decision, Weight, Weights};
use itertools::Itertools;
use rayon::prelude::*;
use strum::IntoEnumIterator;

const MOST_STEPS: usize = 50;
/// A step that gains less than this is the last.
const CONVERGED: f64 = 1e-6;
/// Slopes are measured over this distance.
const NUDGE: f64 = 1e-5;

/// Replaces the weights of one decision with those that minimise a loss. Each is its prior times a positive factor,
/// and `caution` times half the squared logarithm of each factor is added to the loss. So a weight keeps its sign, and
/// stays near its prior unless the data says otherwise.
pub fn refit(weights: &Weights, decision: Decision, caution: f64, loss: impl Fn(&Weights) -> f64 + Sync) -> Weights {
    let free = Weight::iter().filter(|weight| weight.prior().0 == decision).collect_vec();
    let scaled = |logs: &[f64]| {
        free.iter().zip(logs).fold(*weights, |all, (&weight, log)| all.with(weight, weight.prior().1 * log.exp()))
    };
    let start = free.iter().map(|&weight| (weights[weight] / weight.prior().1).ln()).collect();
    scaled(&minimise(start, |logs| loss(&scaled(logs)) + caution * dot(logs, logs) / 2.0))
}

/// A local minimum by BFGS, with slopes from finite differences.
fn minimise(mut point: Vec<f64>, function: impl Fn(&[f64]) -> f64 + Sync) -> Vec<f64> {
    let size = point.len();
    let axis = |at: usize| (0..size).map(|other| f64::from(other == at)).collect_vec();
    let slopes_at = |point: &[f64], value: f64| -> Vec<f64> {
        (0..size).into_par_iter().map(|at| (function(&moved(point, &axis(at), NUDGE)) - value) / NUDGE).collect()
    };
    let mut value = function(&point);
    let mut slopes = slopes_at(&point, value);
    // The inverse of the Hessian, as far as the steps so far reveal it.
    let mut inverse = (0..size).map(axis).collect_vec();
    for _ in 0..MOST_STEPS {
        let downhill = inverse.iter().map(|row| -dot(row, &slopes)).collect_vec();
        let longest = dot(&downhill, &downhill).sqrt().recip().min(1.0);
        let trials = (0..10).map(|halvings| moved(&point, &downhill, longest / f64::from(1 << halvings)));
        let mut trials = trials.map(|trial| (function(&trial), trial));
        let Some((next_value, next)) = trials.find(|(trial, _)| *trial < value - CONVERGED) else { break };
        let next_slopes = slopes_at(&next, next_value);
        update(&mut inverse, &moved(&next, &point, -1.0), &moved(&next_slopes, &slopes, -1.0));
        (point, value, slopes) = (next, next_value, next_slopes);
    }
    point
}

/// The BFGS update, after a step that changed the slopes by so much.
fn update(inverse: &mut [Vec<f64>], step: &[f64], change: &[f64]) {
    let curvature = dot(step, change);
    if curvature <= 0.0 {
        return;
    }
    let expected = inverse.iter().map(|row| dot(row, change)).collect_vec();
    let gain = 1.0 + dot(change, &expected) / curvature;
    for (a, b) in (0..step.len()).cartesian_product(0..step.len()) {
        inverse[a][b] += (gain * step[a] * step[b] - expected[a] * step[b] - step[a] * expected[b]) / curvature;
    }
}

fn moved(point: &[f64], direction: &[f64], length: f64) -> Vec<f64> {
    point.iter().zip(direction).map(|(from, by)| from + by * length).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_weight_follows_the_data_but_keeps_its_sign_and_the_rest_stay() {
        let loss =
            |weights: &Weights| (weights[Weight::Join] - 7.0).powi(2) + (weights[Weight::JoinPause] - 1.0).powi(2);
        let fitted = refit(&Weights::priors(), Decision::Boundaries, 1e-3, loss);
        assert!(
            (fitted[Weight::Join] - 7.0).abs() < 0.05 && (-0.1..0.0).contains(&fitted[Weight::JoinPause]),
            "{fitted}"
        );
        assert!((fitted[Weight::JoinDistance] - Weight::JoinDistance.prior().1).abs() < 0.01, "{fitted}");
        assert_eq!(fitted[Weight::Pictures], Weight::Pictures.prior().1);
    }
}

//! What each pair of photos from two rolls says about their having been taken at one time, whatever the clocks say.

mod likeness;
pub mod looks;
mod matrix;

use super::{
    grid::Kernel,
    roll::{HOUR, MINUTE, Mark, Roll},
    thinned,
};
use crate::cluster::dot;
use itertools::Itertools;
use likeness::Likenesses;
use looks::{Common, Look, UsualCosines};
use matrix::Matrix;
use rayon::prelude::*;
use std::{cmp::Reverse, collections::BTreeMap};

/// The covariance of a scene with itself some time later, where a photo's own noise has a variance of one. It changes
/// on every scale from a gesture to a part of the day.
pub const COVARIANCE: [Kernel; 5] = [
    Kernel { scale: 15.0, height: 0.1 },
    Kernel { scale: 90.0, height: 0.3 },
    Kernel { scale: 7.0 * MINUTE, height: 0.3 },
    Kernel { scale: 30.0 * MINUTE, height: 0.4 },
    Kernel { scale: 2.0 * HOUR, height: 0.5 },
];

/// The rolls are thinned to about this many photos in all, and each to a number within these bounds.
const MOST_PHOTOS: usize = 2400;
const SAMPLE_SIZES: (usize, usize) = (120, 600);
/// Every roll is paired with this many of the largest, which keeps the work linear in the devices.
const HUBS: usize = 12;
/// A roll's covariance is inverted in blocks of this many photos, which keeps the work linear in those.
const BLOCK: usize = 48;

/// The photos that stand for one roll.
pub struct Sample<'a> {
    /// In order of time.
    pub marks: Vec<Mark<'a>>,
    looks: Vec<Option<Look>>,
    /// The blocks of the inverse of the marks' covariance.
    precision: Vec<Matrix>,
}

/// The samples of an occasion's rolls, and what is known of their pairs.
pub struct Scenes<'a> {
    /// Parallel to the rolls.
    pub samples: Vec<Sample<'a>>,
    /// The affinities and the weights, with a row for each photo of the roll that is earlier in the list.
    pairings: BTreeMap<(usize, usize), [Matrix; 2]>,
}

/// One photo from each of two rolls.
#[derive(Clone, Copy)]
pub struct Pair {
    /// How much likelier their pictures and positions are if they are of one subject. One where nothing tells.
    pub affinity: f32,
    /// How much they speak for the two rolls seeing one scene at those times.
    ///
    /// The scene is taken to be a Gaussian process. To first order, the log likelihood that two rolls see the same one
    /// is the sum over their pairs of this weight times the [`COVARIANCE`]. The weights are `P S Q`, for the likenesses
    /// `S` and the rolls' inverse covariances. Those discount what a photo shares with its neighbours, so that a burst
    /// counts about once and a change of scene counts most.
    pub weight: f32,
}

impl<'a> Scenes<'a> {
    pub fn new(rolls: &[Roll<'a>]) -> Self {
        let timed = (0..rolls.len()).filter(|&roll| !rolls[roll].marks.is_empty()).collect_vec();
        let hubs = timed.iter().copied().k_smallest_by_key(HUBS, |&roll| (Reverse(rolls[roll].marks.len()), roll));
        let is_open = |&(a, b): &(usize, usize)| a != b && (rolls[a].known.is_none() || rolls[b].known.is_none());
        let pairs = hubs.cartesian_product(&timed).map(|(hub, &roll)| (hub.min(roll), hub.max(roll)));
        let pairs = pairs.filter(is_open).unique().collect_vec();

        let size = (MOST_PHOTOS / timed.len().max(1)).clamp(SAMPLE_SIZES.0, SAMPLE_SIZES.1);
        // A lone roll needs no sample.
        let size = if pairs.is_empty() { 1 } else { size };
        let marks = rolls.iter().map(|roll| thinned(&roll.marks, size)).collect_vec();
        let common = Common::new(&marks.iter().flatten().filter_map(|mark| mark.look).collect_vec());
        let samples: Vec<_> = marks.into_par_iter().map(|marks| Sample::new(marks, &common)).collect();
        let usual = UsualCosines::of(&samples.iter().flat_map(|sample| &sample.looks).flatten().collect_vec());
        let pairing = |(a, b): (usize, usize)| {
            let Likenesses { excesses, affinities } = Likenesses::new(&samples[a], &samples[b], usual);
            ((a, b), [affinities, samples[a].discounted(&samples[b].discounted(&excesses))])
        };
        Self { pairings: pairs.into_par_iter().map(pairing).collect(), samples }
    }

    /// Looks up a photo of each of two rolls, if the rolls are paired.
    pub fn pairs(&self, a: usize, b: usize) -> Option<impl Fn(usize, usize) -> Pair> {
        let [affinities, weights] = self.pairings.get(&(a.min(b), a.max(b)))?;
        Some(move |of_a, of_b| {
            let (row, column) = if a < b { (of_a, of_b) } else { (of_b, of_a) };
            Pair { affinity: affinities.at(row, column), weight: weights.at(row, column) }
        })
    }
}

impl<'a> Sample<'a> {
    fn new(marks: Vec<Mark<'a>>, common: &Common) -> Self {
        let inverse = |block: &[Mark]| {
            let of_scene = |a: usize, b: usize| {
                COVARIANCE.iter().map(|kernel| kernel.at(block[a].wall - block[b].wall)).sum::<f32>()
            };
            Matrix::from_fn(block.len(), block.len(), |a, b| of_scene(a, b) + f32::from(a == b)).inverse()
        };
        let precision = marks.chunks(BLOCK).map(inverse).collect();
        Self { looks: common.looks(&marks), marks, precision }
    }

    /// Each row times the inverse covariance, as a column.
    fn discounted(&self, matrix: &Matrix) -> Matrix {
        let product = |photo: usize, row: usize| {
            let first = photo / BLOCK * BLOCK;
            let inverse = self.precision[photo / BLOCK].row(photo - first);
            dot(inverse, &matrix.row(row)[first..][..inverse.len()])
        };
        Matrix::from_fn(self.marks.len(), matrix.rows(), product)
    }
}

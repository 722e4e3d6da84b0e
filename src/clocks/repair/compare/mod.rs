//! The likelihood of every shift between some rolls, the probes, and a pool of others.
//!
//! Two models are weighed together, since they fail in different ways. One follows the sequence of scenes, and gains
//! from many loose resemblances. The other looks for single shared moments, and gains from a few close ones.

mod moments;

use super::{
    Basis,
    grid::Grid,
    posterior::{PEAK, Posterior},
    prior::Prior,
    programme::Programme,
    roll::{HOUR, Mark},
    scenes::{COVARIANCE, Scenes},
    thinned,
};
use crate::model::Interval;
use itertools::Itertools;
use moments::Moments;
pub use moments::Support;
use std::ops::Range;

/// The weight of each model's log likelihood.
const SCENES: f32 = 3.8;
const MOMENTS: f32 = 0.8;
/// The weight of the second where it is used alone.
const MOMENTS_ALONE: f64 = 1.4;
/// Photos are never as independent as the models have them. So beyond this the best shift's log likelihood grows only
/// with its root, up to a ceiling, and its rivals are scaled to match.
const TRUSTED: f64 = 30.0;
const CEILING: f64 = 200.0;
/// The prior weight of the two sets sharing no scene, if their clocks are right and if not.
const APART_IF_RIGHT: f64 = 0.3;
const APART_IF_WRONG: f64 = 0.1;
/// Larger sets are thinned, so that a comparison has a bounded cost.
const MOST_PROBES: usize = 160;
const LARGEST_POOL: usize = 900;

/// Some of a roll's sample, with what is added to its clock.
#[derive(Clone)]
pub struct Part {
    pub roll: usize,
    pub photos: Range<usize>,
    pub shift: f64,
}

/// Two sets of photos, each on one timeline.
pub struct Comparison<'a> {
    /// Both in order of time.
    probes: Vec<Mark<'a>>,
    pool: Vec<Mark<'a>>,
    /// A row for each probe, with its [weight](super::scenes::Pair::weight) for each photo of the pool.
    weights: Vec<Vec<f32>>,
    moments: Moments,
}

impl<'a> Comparison<'a> {
    /// `None` if no photos of the two sets are paired.
    pub fn new(scenes: &Scenes<'a>, probe_parts: &[Part], pool_parts: &[Part]) -> Option<Self> {
        let probes = thinned(&members(scenes, probe_parts, pool_parts), MOST_PROBES);
        let pool = thinned(&members(scenes, pool_parts, probe_parts), LARGEST_POOL);
        probes.first().and(pool.first())?;
        let row = |probe: &Member| -> (Vec<f32>, Vec<f32>) {
            let roll = probe_parts[probe.part].roll;
            let by_part = pool_parts.iter().map(|part| scenes.pairs(roll, part.roll)).collect_vec();
            let pair = |other: &Member| by_part[other.part].as_ref().map(|pairs| pairs(probe.photo, other.photo));
            pool.iter().map(|other| pair(other).map_or((0.0, 0.0), |pair| (pair.affinity, pair.weight))).unzip()
        };
        let (affinities, weights) = probes.iter().map(row).unzip();
        let [probes, pool] = [probes, pool].map(|members| members.iter().map(|member| member.mark).collect_vec());
        Some(Self { moments: Moments::new(&probes, &pool, affinities), probes, pool, weights })
    }

    /// The kinds of evidence that at least a quarter of each set's photos have.
    pub fn basis(&self) -> Vec<Basis> {
        let both = |has: fn(&Mark) -> bool| {
            [&self.probes, &self.pool]
                .iter()
                .all(|marks| marks.iter().filter(|mark| has(mark)).count() * 4 >= marks.len())
        };
        let looks = both(|mark| mark.look.is_some()).then_some(Basis::SharedMoments);
        let positions = both(|mark| mark.fix.is_some()).then_some(Basis::Positions);
        looks.into_iter().chain(positions).chain([Basis::Rhythm]).collect()
    }

    /// The probes, in order of time.
    pub fn probes(&self) -> &[Mark<'a>] {
        &self.probes
    }

    /// The chance of every shift at which the two sets overlap.
    pub fn posterior(&self, prior: &Prior, busy: &[Interval]) -> Posterior {
        let (probes, pool) = (&self.probes, &self.pool);
        let programme = Programme::new(busy, pool, &self.moments.shares);
        let weigh = |grid: &Grid| {
            let sums = self.log_likelihoods(grid, &programme);
            let highest = sums.iter().copied().fold(TRUSTED, f64::max);
            let scale = (TRUSTED * highest).sqrt().min(CEILING) / highest;
            sums.iter().zip(prior.masses(&grid.cells())).map(|(sum, mass)| (sum * scale).exp() * mass).collect_vec()
        };
        let earliest = pool[0].wall - probes[probes.len() - 1].wall;
        let latest = pool[pool.len() - 1].wall - probes[0].wall;
        let coarse = Grid::new(earliest - HOUR..latest + HOUR);
        let fine = coarse.divided(&weigh(&coarse));
        let apart = [APART_IF_RIGHT * prior.both_right(), APART_IF_WRONG * (1.0 - prior.both_right())];
        Posterior::new(fine.cells(), &weigh(&fine), apart)
    }

    /// The chance of each small shift by the shared moments alone.
    pub fn posterior_by_moments(&self) -> Posterior {
        // The grid takes in the lags of the matches at its ends.
        let grid = Grid::new(-HOUR..HOUR);
        let (cells, sums) = (grid.cells(), self.moments.log_likelihoods(&self.probes, &self.pool, &grid));
        let (cells, sums): (Vec<_>, Vec<_>) =
            cells.into_iter().zip(sums).filter(|(cell, _)| cell.shift.abs() <= PEAK / 2.0).unzip();
        let highest = sums.iter().copied().fold(f32::MIN, f32::max);
        Posterior::new(
            cells,
            &sums.iter().map(|sum| (MOMENTS_ALONE * f64::from(sum - highest)).exp()).collect_vec(),
            [0.0; 2],
        )
    }

    /// Of each shift, against the two sets sharing no scene.
    fn log_likelihoods(&self, grid: &Grid, programme: &Programme) -> Vec<f64> {
        let mut moments = self.moments.log_likelihoods(&self.probes, &self.pool, grid);
        for (probe, &vote) in self.probes.iter().zip(&self.moments.votes) {
            programme.vote(probe.wall, vote, grid, &mut moments);
        }
        let both = |([scenes], moments): ([f32; 1], f32)| f64::from(SCENES * scenes + MOMENTS * moments);
        self.scene_sums(grid).into_iter().zip(moments).map(both).collect()
    }

    /// For each shift, the sum of each pair's weight times the scene's covariance over the time between the two.
    fn scene_sums(&self, grid: &Grid) -> Vec<[f32; 1]> {
        let mut sums = vec![[0.0]; grid.len()];
        for (probe, row) in self.probes.iter().zip(&self.weights) {
            self.pool
                .iter()
                .zip(row)
                .for_each(|(mark, weight)| sums[grid.cell_of(mark.wall - probe.wall)][0] += weight);
        }
        grid.spread(&mut sums, COVARIANCE);
        sums
    }

    /// What speaks for a shift.
    pub fn support(&self, shift: f64) -> Support {
        self.moments.support(&self.probes, &self.pool, shift)
    }
}

/// A photo of one of the two sets.
#[derive(Clone, Copy)]
struct Member<'a> {
    /// Shifted as its part is.
    mark: Mark<'a>,
    part: usize,
    /// Its place in its roll's sample.
    photo: usize,
}

/// The photos of the parts that are paired with any of some others, in order of time.
fn members<'a>(scenes: &Scenes<'a>, parts: &[Part], others: &[Part]) -> Vec<Member<'a>> {
    let mut members = Vec::new();
    for (part, Part { roll, photos, shift }) in parts.iter().enumerate() {
        if others.iter().any(|other| scenes.pairs(*roll, other.roll).is_some()) {
            let marks = &scenes.samples[*roll].marks;
            members.extend(photos.clone().map(|photo| Member { mark: marks[photo].moved(*shift), part, photo }));
        }
    }
    members.sort_by(|a, b| a.mark.wall.total_cmp(&b.mark.wall));
    members
}

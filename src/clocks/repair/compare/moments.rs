//! The likelihood of a shift by single shared moments.
//!
//! A probe is either from a moment that the pool shares, and then close in time to a photo that resembles it, or
//! from any other time. Each probe votes with the log of the ratio between those two explanations.

use super::super::{
    grid::{Grid, Kernel},
    posterior::PEAK,
    roll::{HOUR, MINUTE, Mark},
};
use itertools::Itertools;
use rten_simd::{Isa, SimdOp};
use std::array::from_fn;

/// The density of the time between two people's photos of one subject.
const LAGS: [Kernel; 3] = [lag(10.0, 0.05), lag(MINUTE, 0.45), lag(12.0 * MINUTE, 0.5)];
/// The chance that a probe with a clear match was taken at the same moment as it.
const SHARED: f32 = 0.95;
/// Photos this close repeat one another's evidence.
const BURST: f64 = 8.0 * MINUTE;
/// How much a photo's mean affinity to all the probes takes from its affinity to each.
const POPULAR: f32 = 0.15;
/// A longer pause in the pool counts as this long.
const PAUSE: f64 = 12.0 * HOUR;
/// A probe supports a shift that makes it this many times likelier.
const TELLING: f32 = 3.0;
/// Photos of one instant, such as a kiss or a toast, are this close.
const INSTANT: f64 = 15.0;
const MOST_PAIRS: usize = 5;
/// The running sums over the shifts wait on one another, so this many probes go side by side in the processor's vectors.
const LANES: usize = 16;

const fn lag(scale: f64, share: f64) -> Kernel {
    Kernel { scale, height: (share / (2.0 * scale)) as f32 }
}

/// What speaks for a shift.
pub struct Support {
    /// Each probe's log likelihood.
    pub votes: Vec<f32>,
    /// The time from the first probe that supports it to the last.
    pub spread: f64,
    /// Whether it makes so many pairs simultaneous to seconds that no second visit to the place could.
    pub is_tight: bool,
    /// Probe and pool shots, best first, from different moments.
    pub pairs: Vec<(usize, usize)>,
}

/// How likely each pair of a probe and a pool's photo is to be from one moment, whatever the clocks say.
pub struct Moments {
    /// The weight of each probe's vote, and the share of a moment that each photo of the pool is.
    pub votes: Vec<f32>,
    pub shares: Vec<f32>,
    /// A row for each probe: the chance of each match, times the time over which the pool's owners were about.
    matches: Vec<Vec<f32>>,
    /// The chance that each probe shares no moment with the pool.
    alone: Vec<f32>,
}

impl Moments {
    /// From two sorted sets, and a row of affinities for each probe.
    pub fn new(probes: &[Mark], pool: &[Mark], mut matches: Vec<Vec<f32>>) -> Self {
        let votes = crowding(probes).iter().map(|crowd| crowd.sqrt().recip()).collect_vec();
        let shares = crowding(pool).iter().map(|crowd| crowd.recip()).collect_vec();
        // A photo that resembles many probes, such as a view of the lecture hall, says little about any of them.
        let (all_votes, all_shares) = (votes.iter().sum::<f32>(), shares.iter().sum::<f32>());
        let mut popularity = vec![0.0; pool.len()];
        for (row, vote) in matches.iter().zip(&votes) {
            popularity.iter_mut().zip(row).for_each(|(sum, affinity)| *sum += affinity * vote / all_votes);
        }
        let duration = pool.windows(2).map(|pair| (pair[1].wall - pair[0].wall).min(PAUSE)).sum::<f64>() + PAUSE;
        let mut alone = Vec::new();
        for row in &mut matches {
            for ((affinity, popularity), share) in row.iter_mut().zip(&popularity).zip(&shares) {
                *affinity *= share / (1.0 + POPULAR * popularity);
            }
            let matched = row.iter().sum::<f32>();
            let scale = SHARED / (matched + all_shares);
            alone.push(1.0 - matched * scale);
            row.iter_mut().for_each(|affinity| *affinity *= scale * duration as f32);
        }
        Self { votes, shares, matches, alone }
    }

    /// The sum of the probes' votes for each shift.
    pub fn log_likelihoods(&self, probes: &[Mark], pool: &[Mark], grid: &Grid) -> Vec<f32> {
        let mut sums = vec![0.0; grid.len()];
        for first in (0..probes.len()).step_by(LANES) {
            let mut hits = vec![[0.0; LANES]; grid.len()];
            for (lane, (probe, row)) in probes.iter().zip(&self.matches).skip(first).take(LANES).enumerate() {
                let matches =
                    pool.iter().map(|mark| mark.wall - probe.wall).zip(row).filter(|(shift, _)| grid.contains(*shift));
                matches.for_each(|(shift, chance)| hits[grid.cell_of(shift)][lane] += chance);
            }
            let alone = from_fn(|lane| self.alone.get(first + lane).copied().unwrap_or(1.0));
            let votes = from_fn(|lane| self.votes.get(first + lane).copied().unwrap_or(0.0));
            Vote { grid, hits, alone, votes, sums: &mut sums }.dispatch();
        }
        sums
    }

    pub fn support(&self, probes: &[Mark], pool: &[Mark], shift: f64) -> Support {
        let (mut votes, mut pairs, mut simultaneous) = (Vec::new(), Vec::new(), Vec::new());
        for (at, (probe, row)) in probes.iter().zip(&self.matches).enumerate() {
            let lag = |mark: &Mark| (mark.wall - probe.wall - shift).abs();
            let near = pool.iter().zip(row).filter(|(mark, _)| lag(mark) <= PEAK);
            let density = |mark: &Mark| LAGS.iter().map(|kernel| kernel.at(lag(mark))).sum::<f32>();
            let ratios = near.map(|(mark, chance)| (chance * density(mark), mark.shot)).collect_vec();
            let ratio: f32 = ratios.iter().map(|(ratio, _)| ratio).sum();
            votes.push(self.votes[at] * (self.alone[at] + ratio).ln());
            let best = ratios.iter().max_by(|a, b| a.0.total_cmp(&b.0)).filter(|_| ratio >= TELLING);
            pairs.extend(best.map(|&(_, shot)| (ratio, probe, shot)));
            // Only a probe's likeliest match at any time counts here: a dense pool has some photo at every second.
            let likeliest = row.iter().position_max_by(|a, b| a.total_cmp(b));
            simultaneous.extend(likeliest.filter(|&other| lag(&pool[other]) <= INSTANT).map(|_| probe.wall));
        }
        let spread = pairs.first().zip(pairs.last()).map_or(0.0, |(first, last)| last.1.wall - first.1.wall);
        let is_common = simultaneous.len() * 4 >= pairs.len();
        simultaneous.dedup_by(|later, earlier| *later - *earlier < MINUTE);
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut best: Vec<(&Mark, usize)> = Vec::new();
        for (_, probe, shot) in pairs {
            if best.len() < MOST_PAIRS && best.iter().all(|(other, _)| (other.wall - probe.wall).abs() > MINUTE) {
                best.push((probe, shot));
            }
        }
        let pairs = best.iter().map(|(probe, shot)| (probe.shot, *shot)).collect();
        Support { votes, spread, is_tight: is_common && simultaneous.len() >= 5, pairs }
    }
}

/// Adds the votes of some probes, whose matches are `hits`, to the sums. Dispatching compiles it for the widest
/// vectors. It has no fused operation, so every instruction set gives the same sums.
struct Vote<'a> {
    grid: &'a Grid,
    hits: Vec<[f32; LANES]>,
    alone: [f32; LANES],
    votes: [f32; LANES],
    sums: &'a mut [f32],
}

impl SimdOp for Vote<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(mut self, _: I) {
        self.grid.spread(&mut self.hits, LAGS);
        for (sum, ratios) in self.sums.iter_mut().zip(&self.hits) {
            let mut votes = [0.0; LANES];
            for lane in 0..LANES {
                votes[lane] = self.votes[lane] * ln(self.alone[lane] + ratios[lane]);
            }
            *sum += votes.iter().sum::<f32>();
        }
    }
}

/// The logarithm of a positive number to about four places, in steps that vectors can take.
#[inline(always)]
fn ln(number: f32) -> f32 {
    let bits = number.to_bits();
    let exponent = (bits >> 23) as i32 - 127;
    let rest = f32::from_bits(bits & 0x007f_ffff | 0x3f80_0000) - 1.0;
    let series = rest * (0.997_444 + rest * (-0.471_284 + rest * (0.225_668 - rest * 0.058_753)));
    exponent as f32 * std::f32::consts::LN_2 + series
}

/// How many of the sorted marks are about as early or late as each, itself included.
fn crowding(marks: &[Mark]) -> Vec<f32> {
    let side = |marks: &mut dyn Iterator<Item = &Mark>| -> Vec<f64> {
        let step = |last: &mut (f64, f64), mark: &Mark| {
            *last = (mark.wall, 1.0 + last.1 * (-(mark.wall - last.0).abs() / BURST).exp());
            Some(last.1)
        };
        marks.scan((0.0, 0.0), step).collect()
    };
    let (earlier, later) = (side(&mut marks.iter()), side(&mut marks.iter().rev()));
    earlier.iter().zip(later.iter().rev()).map(|(earlier, later)| (earlier + later - 1.0) as f32).collect()
}

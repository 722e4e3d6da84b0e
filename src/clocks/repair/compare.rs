//! The likelihood of every shift between some photos, the probes, and a pool of others.
//!
//! A probe is either from a moment that the pool shares, and then close in time to a photo that resembles it, or
//! from any other time. Each probe votes with the log of the ratio between those two explanations.

use super::{
    Basis,
    affinity::affinities,
    roll::{HOUR, MINUTE, Mark},
    thinned,
};

/// Larger sets are thinned, so that a comparison has a bounded cost.
const MOST_PROBES: usize = 150;
const LARGEST_POOL: usize = 900;
const MOST_CELLS: f64 = 60_000.0;
/// The time between two people's photos of one subject: each scale with its share.
const LAGS: [(f64, f64); 3] = [(10.0, 0.05), (MINUTE, 0.45), (12.0 * MINUTE, 0.5)];
/// The chance that a probe with a clear match was taken at the same moment as it.
const SHARED: f32 = 0.85;
/// Photos this close repeat one another's evidence.
const BURST: f64 = 8.0 * MINUTE;
/// A longer pause in the pool counts as this long.
const PAUSE: f64 = 12.0 * HOUR;
/// The weight of a lone probe's vote.
const VOTE: f32 = 1.4;
/// Votes are never independent, so the best shift is held to this log likelihood and its rivals scaled to match.
const CEILING: f64 = 30.0;
/// Shifts this close belong to one peak.
pub const PEAK: f64 = 20.0 * MINUTE;
/// A probe supports a shift that makes it this many times likelier.
const TELLING: f64 = 3.0;
/// Photos of one instant, such as a kiss or a toast, are this close.
const INSTANT: f64 = 15.0;

/// The shifts `first + step * cell`.
#[derive(Clone, Copy)]
struct Grid {
    first: f64,
    step: f64,
    cells: usize,
}

impl Grid {
    fn new(first: f64, last: f64, finest: f64) -> Self {
        let step = finest.max((last - first) / MOST_CELLS);
        Self { first, step, cells: ((last - first) / step) as usize + 1 }
    }

    fn shift(self, cell: usize) -> f64 {
        self.first + self.step * cell as f64
    }
}

/// The best shift near a guess, and what speaks for it.
#[derive(Clone, Default)]
pub struct Fit {
    pub shift: f64,
    pub uncertainty: f64,
    /// The time from the first probe that supports it to the last.
    pub spread: f64,
    /// Whether it makes so many pairs simultaneous to seconds that no second visit to the place could.
    pub is_tight: bool,
    /// Probe and pool shots, best first, from different moments.
    pub pairs: Vec<(usize, usize)>,
}

/// A break in a clock, between the wall times of two probes.
pub struct Reset {
    pub before: f64,
    pub after: f64,
    /// The log likelihood gained by giving each side its own shift.
    pub gain: f32,
}

/// Probes, a pool, and how likely each pair is to be from one moment, whatever the clocks say.
pub struct Comparison<'a> {
    probes: Vec<Mark<'a>>,
    pool: Vec<Mark<'a>>,
    /// A row for each probe, which sums to less than one.
    matches: Vec<Vec<f32>>,
    votes: Vec<f32>,
    /// The time over which the pool's owners were about.
    duration: f32,
    pub basis: Vec<Basis>,
}

impl<'a> Comparison<'a> {
    /// `None` if either of the sorted sets is empty.
    pub fn new(probes: &[Mark<'a>], pool: &[Mark<'a>]) -> Option<Self> {
        let (probes, pool) = (thinned(probes, MOST_PROBES), thinned(pool, LARGEST_POOL));
        probes.first().and(pool.first())?;
        let both = |has: fn(&Mark) -> bool| {
            [&probes, &pool].iter().all(|marks| marks.iter().filter(|mark| has(mark)).count() * 4 >= marks.len())
        };
        let kinds = [
            (both(|mark| mark.look.is_some()), Basis::SharedMoments),
            (both(|mark| mark.fix.is_some()), Basis::Positions),
        ];
        let basis = kinds.iter().filter(|kind| kind.0).map(|kind| kind.1).chain([Basis::Rhythm]).collect();
        let votes: Vec<_> = crowding(&probes).iter().map(|crowd| VOTE / crowd.sqrt()).collect();
        let shares: Vec<_> = crowding(&pool).iter().map(|crowd| crowd.recip()).collect();
        let mut matches = affinities(&probes, &pool);
        // A photo that resembles many probes, such as a view of the lecture hall, says little about any of them.
        let (all_votes, all_shares) = (votes.iter().sum::<f32>(), shares.iter().sum::<f32>());
        let mut popularity = vec![0.0; pool.len()];
        for (row, vote) in matches.iter().zip(&votes) {
            popularity.iter_mut().zip(row).for_each(|(sum, affinity)| *sum += affinity * vote / all_votes);
        }
        for row in &mut matches {
            for ((affinity, popularity), share) in row.iter_mut().zip(&popularity).zip(&shares) {
                *affinity *= share / (1.0 + popularity / 2.0);
            }
            let total = row.iter().sum::<f32>() + all_shares;
            row.iter_mut().for_each(|affinity| *affinity /= total);
        }
        let duration = pool.windows(2).map(|pair| (pair[1].wall - pair[0].wall).min(PAUSE)).sum::<f64>() + PAUSE;
        Some(Self { probes, pool, matches, votes, duration: duration as f32, basis })
    }

    /// Every shift at which the two sets overlap.
    fn whole_grid(&self) -> Grid {
        let (probes, pool) = (&self.probes, &self.pool);
        Grid::new(
            pool[0].wall - probes[probes.len() - 1].wall - HOUR,
            pool[pool.len() - 1].wall - probes[0].wall + HOUR,
            40.0,
        )
    }

    /// Adds one probe's vote for each shift.
    fn vote(&self, probe: usize, grid: Grid, sums: &mut [f32]) {
        let row = &self.matches[probe];
        let mut hits = vec![0.0; grid.cells];
        for (mark, weight) in self.pool.iter().zip(row) {
            let cell = ((mark.wall - self.probes[probe].wall - grid.first) / grid.step).round();
            if (0.0..grid.cells as f64).contains(&cell) {
                hits[cell as usize] += weight;
            }
        }
        // Two-sided exponential kernels, as one running sum in each direction.
        let decays = LAGS.map(|(scale, _)| (-grid.step / scale).exp() as f32);
        let gains: [f32; 3] =
            std::array::from_fn(|lag| (LAGS[lag].1 / grid.step) as f32 * (1.0 - decays[lag]) / (1.0 + decays[lag]));
        let advance = |state: &mut [f32; 3], hit: f32| {
            // The floor keeps the sums clear of subnormal numbers, which are slow.
            *state = std::array::from_fn(|lag| state[lag] * decays[lag] + (hit + 1e-20));
            state.iter().zip(gains).map(|(sum, gain)| sum * gain).sum::<f32>()
        };
        let forward: Vec<f32> = hits.iter().scan([0.0; 3], |state, &hit| Some(advance(state, hit))).collect();
        let (alone, peak) = (1.0 - SHARED * row.iter().sum::<f32>(), gains.iter().sum::<f32>());
        let (floor, scale, mut state) = (alone.ln(), SHARED * self.duration / alone, [0.0; 3]);
        for ((sum, hit), forward) in sums.iter_mut().zip(hits).zip(forward).rev() {
            let ratio = scale * (forward + advance(&mut state, hit) - hit * peak);
            *sum += self.votes[probe] * (floor + if ratio < 0.01 { ratio } else { (1.0 + ratio).ln() });
        }
    }

    fn sum(&self, grid: Grid) -> Vec<f32> {
        let mut sums = vec![0.0; grid.cells];
        (0..self.probes.len()).for_each(|probe| self.vote(probe, grid, &mut sums));
        sums
    }

    fn likelihoods(&self, grid: Grid, ceiling: f64) -> Vec<(f64, f64)> {
        let sums = self.sum(grid);
        let scale = ceiling / f64::from(highest(&sums).1).max(ceiling);
        sums.iter().enumerate().map(|(cell, sum)| (grid.shift(cell), (f64::from(*sum) * scale).exp())).collect()
    }

    /// The likeliest shift, and its log odds against all others and against the two sets sharing nothing.
    /// `unmoved` is the prior chance that the clocks agree.
    pub fn search(&self, unmoved: f64) -> (f64, f64) {
        /// The weight of the two sets sharing no moment, if the clocks differ and if they agree. The second is
        /// raised, because to move a right clock is worse than to leave a wrong one.
        const APART: (f64, f64) = (0.1, 1.5);
        /// Clocks that agree are still about this far apart.
        const DRIFT: f64 = 90.0;
        let grid = self.whole_grid();
        let drift = DRIFT.max(grid.step);
        let mut posterior = self.likelihoods(grid, CEILING);
        for (shift, mass) in &mut posterior {
            let near_zero = grid.step / (2.0 * drift) / (1.0 + shift.abs() / drift).powi(2);
            *mass *= unmoved * near_zero + (1.0 - unmoved) / grid.cells as f64;
        }
        let best = posterior.iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0.0, |best| best.0);
        let mass = |is_near: bool| -> f64 {
            posterior.iter().filter(|(shift, _)| ((shift - best).abs() <= PEAK) == is_near).map(|(_, mass)| mass).sum()
        };
        (best, (mass(true) / (mass(false) + APART.0 + APART.1 * unmoved)).ln())
    }

    /// The log likelihood of no shift against one of at most a few hours.
    pub fn gain_over(&self, shift: f64) -> f64 {
        let reach = shift.abs() + 2.0 * PEAK;
        let masses = self.likelihoods(Grid::new(-reach, reach, 10.0), 3.0 * CEILING);
        let near = |at: f64| {
            masses.iter().filter(|(shift, _)| (shift - at).abs() <= MINUTE).map(|(_, mass)| mass).sum::<f64>()
        };
        (near(0.0) / near(shift)).ln()
    }

    /// The likeliest shift of at most an hour.
    pub fn nearby(&self) -> f64 {
        let masses = self.likelihoods(Grid::new(-HOUR - PEAK, HOUR + PEAK, 15.0), 3.0 * CEILING);
        masses
            .iter()
            .filter(|(shift, _)| shift.abs() <= HOUR)
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map_or(0.0, |best| best.0)
    }

    /// The median and the spread of the likelihood around a guess.
    pub fn fit(&self, guess: f64) -> Fit {
        let reach = PEAK + 4.0 * LAGS[2].0;
        let mut masses = self.likelihoods(Grid::new(guess - reach, guess + reach, 4.0), 3.0 * CEILING);
        masses.retain(|(shift, _)| (shift - guess).abs() <= PEAK);
        let total: f64 = masses.iter().map(|(_, mass)| mass).sum();
        let quantile = |share: f64| {
            let mut below = 0.0;
            let reached = masses.iter().find(|(_, mass)| {
                below += mass;
                below > share * total
            });
            reached.map_or(guess, |(shift, _)| *shift)
        };
        Fit { uncertainty: ((quantile(0.975) - quantile(0.025)) / 4.0).max(2.0), ..self.support(quantile(0.5)) }
    }

    fn support(&self, shift: f64) -> Fit {
        let (mut pairs, mut simultaneous) = (Vec::new(), Vec::new());
        for (probe, row) in self.probes.iter().zip(&self.matches) {
            let lag = |mark: &Mark| (mark.wall - probe.wall - shift).abs();
            let density = |mark| {
                LAGS.iter().map(|(scale, share)| share / (2.0 * scale) * (-lag(mark) / scale).exp()).sum::<f64>()
            };
            let near = self.pool.iter().zip(row).filter(|(mark, _)| lag(mark) <= PEAK);
            let ratios: Vec<_> =
                near.map(|(mark, weight)| (f64::from(weight * self.duration) * density(mark), mark)).collect();
            let ratio: f64 = ratios.iter().map(|(ratio, _)| ratio).sum();
            if let Some((_, mark)) = ratios.iter().max_by(|a, b| a.0.total_cmp(&b.0)).filter(|_| ratio >= TELLING) {
                pairs.push((ratio, probe, mark.shot));
            }
            // Only a probe's likeliest match at any time counts here: a dense pool has some photo at every second.
            simultaneous.extend((lag(&self.pool[highest(row).0]) <= INSTANT).then_some(probe.wall));
        }
        let spread = pairs.first().zip(pairs.last()).map_or(0.0, |(first, last)| last.1.wall - first.1.wall);
        let is_common = simultaneous.len() * 4 >= pairs.len();
        simultaneous.dedup_by(|later, earlier| *later - *earlier < MINUTE);
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut best: Vec<(&Mark, usize)> = Vec::new();
        for (_, probe, shot) in pairs {
            if best.len() < 5 && best.iter().all(|(other, _)| (other.wall - probe.wall).abs() > MINUTE) {
                best.push((probe, shot));
            }
        }
        let pairs = best.iter().map(|(probe, shot)| (probe.shot, *shot)).collect();
        Fit { shift, uncertainty: 0.0, spread, is_tight: is_common && simultaneous.len() >= 5, pairs }
    }

    /// Where the earlier and the later probes clearly call for different shifts.
    pub fn reset(&self) -> Option<Reset> {
        /// What a second shift must gain, in log likelihood and as a share of what one shift has.
        const GAIN: f32 = 14.0;
        const SHARE: f32 = 0.15;
        let grid = self.whole_grid();
        let (mut before, mut after) = (vec![0.0; grid.cells], vec![0.0; grid.cells]);
        let all = self.sum(grid);
        let unbroken = highest(&all).1;
        let mut best = (unbroken + GAIN.max(SHARE * unbroken), None);
        for (probe, pair) in self.probes.windows(2).enumerate() {
            self.vote(probe, grid, &mut before);
            after.iter_mut().zip(&all).zip(&before).for_each(|((after, all), before)| *after = all - before);
            let (early, late) = (highest(&before), highest(&after));
            let differs = early.0.abs_diff(late.0) as f64 * grid.step > PEAK && pair[0].wall < pair[1].wall;
            if differs && early.1.min(late.1) >= GAIN && early.1 + late.1 > best.0 {
                best = (
                    early.1 + late.1,
                    Some(Reset { before: pair[0].wall, after: pair[1].wall, gain: early.1 + late.1 - unbroken }),
                );
            }
        }
        best.1
    }
}

fn highest(values: &[f32]) -> (usize, f32) {
    values
        .iter()
        .enumerate()
        .fold((0, f32::NEG_INFINITY), |best, (at, &value)| if value > best.1 { (at, value) } else { best })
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

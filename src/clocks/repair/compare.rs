//! The likelihood of every shift between some photos, the probes, and a pool of others.
//!
//! A probe is either from a moment that the pool shares, and then close in time to a photo that resembles it, or
//! from any other time. Each probe votes with the log of the ratio between those two explanations.

use super::{
    Basis,
    affinity::affinities,
    grid::{Grid, LAGS, LANES, Lanes},
    programme::Programme,
    roll::{HOUR, MINUTE, Mark},
    thinned,
};
use crate::model::Interval;
use std::ops::Range;

/// Larger sets are thinned, so that a comparison has a bounded cost.
const MOST_PROBES: usize = 150;
const LARGEST_POOL: usize = 900;
/// The step of a search over all shifts, and how many peaks are looked at with it where the whole grid is coarser.
const FINEST: f64 = 40.0;
const PEAKS: usize = 5;
/// The chance that a probe with a clear match was taken at the same moment as it.
const SHARED: f32 = 0.95;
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
    /// The chance that each probe shares no moment with the pool.
    alone: Vec<f32>,
    /// The time over which the pool's owners were about.
    duration: f32,
    programme: Programme,
    pub basis: Vec<Basis>,
}

impl<'a> Comparison<'a> {
    /// `None` if either of the sorted sets is empty.
    pub fn new(probes: &[Mark<'a>], pool: &[Mark<'a>], busy: &[Interval]) -> Option<Self> {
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
        let alone = matches.iter().map(|row| 1.0 - SHARED * row.iter().sum::<f32>()).collect();
        Some(Self {
            programme: Programme::new(busy, &pool, &shares),
            probes,
            pool,
            matches,
            votes,
            alone,
            duration: duration as f32,
            basis,
        })
    }

    /// Every shift at which the two sets overlap.
    fn whole_grid(&self) -> Grid {
        let (probes, pool) = (&self.probes, &self.pool);
        Grid::new(
            pool[0].wall - probes[probes.len() - 1].wall - HOUR,
            pool[pool.len() - 1].wall - probes[0].wall + HOUR,
            FINEST,
        )
    }

    /// Each probe's vote for each shift, for up to [`LANES`] probes from the first.
    fn votes(&self, first: usize, grid: Grid) -> Vec<Lanes> {
        let mut hits = vec![[0.0; LANES]; grid.cells];
        let (mut scales, mut weights) = ([0.0; LANES], [0.0; LANES]);
        for (lane, probe) in (first..self.probes.len()).take(LANES).enumerate() {
            let cell = |mark: &Mark| (mark.wall - self.probes[probe].wall - grid.first) / grid.step + 0.5;
            let from = self.pool.partition_point(|mark| cell(mark) < 0.0);
            for (mark, weight) in self.pool[from..].iter().zip(&self.matches[probe][from..]) {
                let Some(hit) = hits.get_mut(cell(mark) as usize) else { break };
                hit[lane] += weight;
            }
            (scales[lane], weights[lane]) = (SHARED * self.duration / self.alone[probe], self.votes[probe]);
        }
        grid.vote(&mut hits, scales, weights);
        hits
    }

    /// What all the probes' votes come to where none has a match.
    fn floor(&self, probes: Range<usize>) -> f32 {
        probes.map(|probe| self.votes[probe] * self.alone[probe].ln()).sum()
    }

    fn sum(&self, grid: Grid) -> Vec<f32> {
        let mut sums = vec![self.floor(0..self.probes.len()); grid.cells];
        for first in (0..self.probes.len()).step_by(LANES) {
            for (sum, votes) in sums.iter_mut().zip(self.votes(first, grid)) {
                votes.as_chunks::<8>().0.iter().for_each(|half| *sum += half.iter().sum::<f32>());
            }
        }
        sums
    }

    /// Every shift with its log likelihood and the width that it stands for. Where the grid has to be coarse, the best
    /// peaks and the clocks' own alignment are looked at closely.
    fn survey(&self) -> Vec<(f64, f32, f64)> {
        let cells = |grid: Grid| {
            self.sum(grid).into_iter().enumerate().map(move |(cell, sum)| (grid.shift(cell), sum, grid.step))
        };
        let grid = self.whole_grid();
        let mut coarse: Vec<_> = cells(grid).collect();
        let (mut fine, reach) = (Vec::new(), PEAK.max(grid.step));
        let mut peak = Some(0.0).filter(|_| grid.step > FINEST);
        for _ in 0..=PEAKS {
            let Some(centre) = peak else { break };
            let replaced: Vec<_> = coarse.extract_if(.., |cell| (cell.0 - centre).abs() <= reach).collect();
            let is_new = |cell: &(f64, f32, f64)| replaced.iter().any(|old| (old.0 - cell.0).abs() < grid.step / 2.0);
            fine.extend(cells(Grid::around(centre, reach + grid.step / 2.0, FINEST)).filter(is_new));
            peak = coarse.iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|best| best.0);
        }
        [coarse, fine].concat()
    }

    fn likelihoods(&self, grid: Grid, ceiling: f64) -> Vec<(f64, f64)> {
        let mut sums = self.sum(grid);
        // One day of a programme is like the next, so it only helps to choose among shifts that are close.
        self.probes
            .iter()
            .zip(&self.votes)
            .for_each(|(probe, &vote)| self.programme.vote(probe.wall, vote, grid, &mut sums));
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
        /// The share of wrong clocks that are only in another zone, of which summer time is the commonest.
        const BY_ZONE: f64 = 0.2;
        /// Beyond this, an error is the rarer the larger it is.
        const SMALL: f64 = 6.0 * HOUR;
        let cells = self.survey();
        let rarity = |shift: f64| (shift.abs() + SMALL).recip();
        let all: f64 = cells.iter().map(|cell| rarity(cell.0) * cell.2).sum();
        let scale = CEILING / cells.iter().map(|cell| f64::from(cell.1)).fold(CEILING, f64::max);
        let near = |apart: f64, drift: f64| 0.5 / drift / (1.0 + apart.abs() / drift).powi(2);
        let weigh = |(shift, sum, width): (f64, f32, f64)| {
            let (hours, drift) = ((shift / HOUR).round(), DRIFT.max(width));
            let zone = match hours.abs() {
                1.0 => 0.14,
                2.0..=13.0 => 0.03,
                _ => 0.0,
            };
            let by_zone = BY_ZONE * zone * near(shift - hours * HOUR, drift);
            let at_random = (1.0 - BY_ZONE) * rarity(shift) / all;
            let prior = unmoved * near(shift, drift) + (1.0 - unmoved) * (by_zone + at_random);
            (shift, (f64::from(sum) * scale).exp() * prior, width)
        };
        let posterior: Vec<_> = cells.into_iter().map(weigh).collect();
        let best = posterior.iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0.0, |best| best.0);
        // To an error of days it matters little which half hour is the best.
        let reach = (best.abs() / 4.0).clamp(PEAK, HOUR);
        let mass = |is_near: bool| -> f64 {
            let cells = posterior.iter().filter(|cell| ((cell.0 - best).abs() <= reach) == is_near);
            cells.map(|(_, density, width)| density * width).sum()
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
        let mut masses = self.likelihoods(Grid::around(guess, PEAK, 4.0), 3.0 * CEILING);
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
            let from = self.pool.partition_point(|mark| mark.wall < probe.wall + shift - PEAK);
            let near = self.pool[from..].iter().zip(&row[from..]).take_while(|(mark, _)| lag(mark) <= PEAK);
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
        let mut votes = Vec::new();
        for (probe, pair) in self.probes.windows(2).enumerate() {
            if probe % LANES == 0 {
                votes = self.votes(probe, grid);
            }
            let floor = self.floor(probe..probe + 1);
            before.iter_mut().zip(&votes).for_each(|(sum, votes)| *sum += floor + votes[probe % LANES]);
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

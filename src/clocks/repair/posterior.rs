//! The chance of each shift between two sets of photos, and what follows from it.

use super::{
    grid::Cell,
    roll::{HOUR, MINUTE},
};

/// Shifts this close belong to one peak.
pub const PEAK: f64 = 20.0 * MINUTE;
/// The best shift is sought as the window of this reach with the greatest chance, so that no narrow spike wins.
const WINDOW: f64 = 4.0 * MINUTE;

/// The chances sum to one.
pub struct Posterior {
    cells: Vec<Cell>,
    /// The chance of all the cells before each, and last that of all.
    below: Vec<f64>,
    /// The chance that the sets share no scene and their clocks are right.
    apart_and_right: f64,
    /// The median of the likeliest peak.
    pub shift: f64,
    /// About one standard deviation within that peak.
    pub uncertainty: f64,
}

impl Posterior {
    /// From the weight of each ascending cell, and of sharing no scene with right clocks and with wrong ones.
    pub fn new(cells: Vec<Cell>, weights: &[f64], apart: [f64; 2]) -> Self {
        let total: f64 = weights.iter().chain(&apart).sum();
        let mut below = vec![0.0];
        weights.iter().for_each(|weight| below.push(below[below.len() - 1] + weight / total));
        let mut posterior = Self { cells, below, apart_and_right: apart[0] / total, shift: 0.0, uncertainty: 0.0 };

        let highest = weights.iter().copied().fold(0.0, f64::max);
        let candidates = posterior.cells.iter().zip(weights).filter(|(_, weight)| **weight >= highest / 20.0);
        let windows = candidates.map(|(cell, _)| (posterior.within(cell.shift, WINDOW), cell.shift));
        let centre = windows.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |best| best.1);
        let quantile = |share: f64| {
            let wanted = posterior.before(centre - PEAK) + share * posterior.within(centre, PEAK);
            posterior.cells[posterior.below[1..].partition_point(|below| *below < wanted).min(weights.len() - 1)].shift
        };
        let [low, median, high] = [0.025, 0.5, 0.975].map(quantile);
        (posterior.shift, posterior.uncertainty) = (median, ((high - low) / 4.0).max(2.0));
        posterior
    }

    /// The chance of a smaller shift.
    fn before(&self, shift: f64) -> f64 {
        self.below[self.cells.partition_point(|cell| cell.shift < shift)]
    }

    fn within(&self, centre: f64, reach: f64) -> f64 {
        self.before(centre + reach) - self.before(centre - reach)
    }

    /// The log odds that about this shift is the true one, for a clock that it would move by some seconds.
    pub fn odds(&self, shift: f64, moved: f64) -> f64 {
        // To an error of days it matters little which half hour is the best.
        let chance = self.within(shift, (moved.abs() / 4.0).clamp(PEAK, HOUR));
        (chance / (1.0 - chance).max(1e-15)).ln()
    }

    /// The chance that a clock would be better off without the correction that it has now.
    pub fn risk(&self, correction: f64) -> f64 {
        let before_halfway = self.before(-correction / 2.0);
        let all = self.below[self.cells.len()];
        self.apart_and_right + if correction > 0.0 { before_halfway } else { all - before_halfway }
    }
}

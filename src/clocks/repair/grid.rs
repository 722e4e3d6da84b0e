//! A range of shifts divided into cells, and sums of exponential kernels over them.

use std::{array::from_fn, iter::repeat_n, ops::Range};

/// The whole range has no more cells than this, and no cell is narrower than this many seconds.
const COARSE_CELLS: f64 = 1000.0;
const FINEST: f64 = 8.0;
/// Dividing the most promising cells adds about this many, and never divides fewer than this many.
const FINE_CELLS: usize = 800;
const FEWEST_DIVIDED: usize = 8;

/// Cells of equal width, of which some may be divided into equal parts.
pub struct Grid {
    first: f64,
    step: f64,
    /// The number of each whole cell's first part, and after those the count of all.
    starts: Vec<usize>,
    /// The parts of a divided cell.
    parts: usize,
    /// Whether each cell is such a part.
    is_part: Vec<bool>,
}

/// The shifts within half a width of one.
#[derive(Clone, Copy)]
pub struct Cell {
    pub shift: f64,
    pub width: f64,
}

impl Grid {
    pub fn new(shifts: Range<f64>) -> Self {
        let step = FINEST.max((shifts.end - shifts.start) / COARSE_CELLS);
        let cells = ((shifts.end - shifts.start) / step) as usize + 1;
        let parts = ((step / FINEST) as usize).clamp(1, FINE_CELLS);
        Self { first: shifts.start, step, starts: (0..=cells).collect(), parts, is_part: vec![false; cells] }
    }

    /// The undivided grid with its most promising cells divided. A peak on an edge needs the next cell too.
    pub fn divided(&self, promise: &[f64]) -> Self {
        let nearby = |cell: usize| promise[cell.saturating_sub(1)..].iter().take(3).sum::<f64>();
        let mut sorted: Vec<_> = (0..promise.len()).map(nearby).zip(0..).collect();
        let count = (FINE_CELLS / self.parts).max(FEWEST_DIVIDED).min(sorted.len() - 1);
        sorted.select_nth_unstable_by(count, |a: &(f64, usize), b| b.0.total_cmp(&a.0));
        let mut sizes = vec![1; promise.len()];
        sorted[..count].iter().for_each(|&(_, cell)| sizes[cell] = self.parts);
        let mut starts = vec![0];
        sizes.iter().for_each(|size| starts.push(starts[starts.len() - 1] + size));
        let is_part = sizes.iter().flat_map(|&size| repeat_n(size > 1, size)).collect();
        Self { starts, is_part, ..*self }
    }

    pub fn len(&self) -> usize {
        self.is_part.len()
    }

    pub fn contains(&self, shift: f64) -> bool {
        (0.0..self.step * (self.starts.len() - 1) as f64).contains(&(shift - self.first))
    }

    /// The cell of a shift, or the nearest one.
    pub fn cell_of(&self, shift: f64) -> usize {
        let position = (shift - self.first) / self.step;
        let whole = (position as usize).min(self.starts.len() - 2);
        let (start, end) = (self.starts[whole], self.starts[whole + 1]);
        (start + ((position - whole as f64) * (end - start) as f64) as usize).min(end - 1)
    }

    pub fn cells(&self) -> Vec<Cell> {
        let mut cells = Vec::with_capacity(self.len());
        for (whole, ends) in self.starts.windows(2).enumerate() {
            let (from, parts) = (self.first + self.step * whole as f64, ends[1] - ends[0]);
            let width = self.step / parts as f64;
            cells.extend((0..parts).map(|part| Cell { shift: from + width * (part as f64 + 0.5), width }));
        }
        cells
    }

    /// Replaces the weights at each cell by their sum over all cells and kernels, in each lane by itself.
    #[inline(always)]
    pub fn spread<const LANES: usize, const KERNELS: usize>(
        &self,
        weights: &mut [[f32; LANES]],
        kernels: [Kernel; KERNELS],
    ) {
        let whole = kernels.map(|kernel| kernel.across(self.step));
        let part = kernels.map(|kernel| kernel.across(self.step / self.parts as f64));
        let crossings = |cell: usize| if self.is_part[cell] { &part } else { &whole };
        // An exponential kernel is one running sum in each direction.
        let mut carried = [[0.0; LANES]; KERNELS];
        let mut forward = Vec::with_capacity(weights.len());
        for (cell, weights) in weights.iter().enumerate() {
            forward.push(advance(&mut carried, weights, crossings(cell)));
        }
        carried = [[0.0; LANES]; KERNELS];
        for (cell, weights) in weights.iter_mut().enumerate().rev() {
            let backward = advance(&mut carried, weights, crossings(cell));
            *weights = from_fn(|lane| forward[cell][lane] + backward[lane]);
        }
    }
}

/// `height * exp(-seconds / scale)`.
#[derive(Clone, Copy)]
pub struct Kernel {
    pub scale: f64,
    pub height: f32,
}

/// What one cell does to a kernel's running sum. Weights lie anywhere in their cell, and values are means over it.
struct Crossing {
    /// The share of the sum that passes through, and of the cell's own weight that leaves it.
    passing: f32,
    leaving: f32,
    /// The cell's value for a unit of the sum that enters, and for a unit of its own weight.
    of_entering: f32,
    of_own: f32,
}

impl Kernel {
    pub fn at(self, seconds: f64) -> f32 {
        self.height * ((-seconds.abs() / self.scale) as f32).exp()
    }

    fn across(self, width: f64) -> Crossing {
        let passing = (-width / self.scale).exp();
        let mean = (1.0 - passing) * self.scale / width;
        let own = (1.0 - mean) * self.scale / width;
        Crossing {
            passing: passing as f32,
            leaving: mean as f32,
            of_entering: self.height * mean as f32,
            of_own: self.height * own as f32,
        }
    }
}

/// Takes the running sums across one cell, and returns its value from that side.
#[inline(always)]
fn advance<const LANES: usize>(
    carried: &mut [[f32; LANES]],
    weights: &[f32; LANES],
    crossings: &[Crossing],
) -> [f32; LANES] {
    let mut value = [0.0; LANES];
    for (carried, crossing) in carried.iter_mut().zip(crossings) {
        for lane in 0..LANES {
            value[lane] += carried[lane] * crossing.of_entering + weights[lane] * crossing.of_own;
            // The floor keeps the sums clear of subnormal numbers, which are slow.
            carried[lane] = carried[lane] * crossing.passing + weights[lane] * crossing.leaving + 1e-20;
        }
    }
    value
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spread_matches_the_direct_sum_in_whole_and_divided_cells() {
        let (coarse, mut random) = (Grid::new(-30_000.0..30_000.0), fastrand::Rng::with_seed(1));
        let grid = coarse.divided(&(0..coarse.len()).map(|_| random.f64()).collect::<Vec<_>>());
        let cells = grid.cells();
        assert!(
            cells.len() > coarse.len() && cells.iter().enumerate().all(|(at, cell)| grid.cell_of(cell.shift) == at)
        );
        let kernels = [Kernel { scale: 900.0, height: 1.0 }, Kernel { scale: 7000.0, height: 0.5 }];
        let weighted: Vec<_> = (0..20).map(|_| (random.usize(..cells.len()), random.f32() - 0.3)).collect();
        let mut sums = vec![[0.0; 2]; cells.len()];
        weighted.iter().for_each(|&(cell, weight)| sums[cell][1] += weight);
        grid.spread(&mut sums, kernels);
        for (cell, [unused, sum]) in cells.iter().zip(sums) {
            let height = |at: usize| kernels.iter().map(|kernel| kernel.at(cell.shift - cells[at].shift)).sum::<f32>();
            let direct: f32 = weighted.iter().map(|&(at, weight)| weight * height(at)).sum();
            assert!((sum - direct).abs() < 0.02 && unused < 1e-9, "{sum} is not {direct}");
        }
    }
}

//! How likely each shift between two sets of clocks is, before their photos are compared.

use super::{grid::Cell, roll::HOUR};

/// Clocks that agree are still about this far apart.
const DRIFT: f64 = 60.0;
/// The share of wrong clocks that are only in another zone, of which summer time is the commonest.
const BY_ZONE: f64 = 0.2;
/// Beyond this, an error is the rarer the larger it is.
const SMALL: f64 = HOUR;

/// A prior over the shifts.
pub struct Prior {
    /// The shifts at which a clock of each set would be right, each with the chance of that. The likeliest is first.
    pub agreements: Vec<(f64, f64)>,
}

impl Prior {
    /// The chance that each set has a right clock.
    pub fn both_right(&self) -> f64 {
        self.agreements.iter().map(|(_, chance)| chance).sum()
    }

    /// The chance of each cell. A wrong clock is taken to be wrong by a shift that some cell has.
    pub fn masses(&self, cells: &[Cell]) -> Vec<f64> {
        let unmoved = self.agreements[0].0;
        let either_wrong = 1.0 - self.both_right();
        let rarity = |cell: &Cell| cell.width / ((cell.shift - unmoved).abs() + SMALL);
        let all: f64 = cells.iter().map(rarity).sum();
        let mass = |cell: &Cell| {
            let hours = ((cell.shift - unmoved) / HOUR).round();
            let zone = match hours.abs() {
                1.0 => 0.14,
                2.0..=13.0 => 0.03,
                _ => 0.0,
            };
            let if_wrong =
                BY_ZONE * zone * drifted(unmoved + hours * HOUR, cell) + (1.0 - BY_ZONE) * rarity(cell) / all;
            either_wrong * if_wrong
                + self.agreements.iter().map(|&(shift, chance)| chance * drifted(shift, cell)).sum::<f64>()
        };
        cells.iter().map(mass).collect()
    }
}

/// The chance that drift takes a shift into a cell. Half of the clocks are within [`DRIFT`], and one in twenty is beyond
/// five times that.
fn drifted(shift: f64, cell: &Cell) -> f64 {
    let below = |apart: f64| 0.5 * apart / (3.0 * DRIFT * DRIFT + apart * apart).sqrt();
    below(cell.shift + cell.width / 2.0 - shift) - below(cell.shift - cell.width / 2.0 - shift)
}

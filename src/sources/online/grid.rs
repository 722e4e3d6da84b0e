//! Fixed grids, whose cells are all that a service learns of where photos were taken.

use crate::model::{Metres, Position};
use crate::sources::osm::degrees_around;
use anyhow::{Result, ensure};
use geo::Rect;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// The most cells that one circle may touch.
const MAX_CELLS: usize = 2_500;

/// A grid with this many cells to a degree.
#[derive(Clone, Copy)]
pub struct Grid(pub i32);

/// A row and a column.
pub type Cell = (i32, i32);

impl Grid {
    fn index(self, degrees: f64) -> i32 {
        (degrees * f64::from(self.0)).floor() as i32
    }

    /// Brings a cell beyond a pole or the date line back to the Earth.
    fn wrap(self, (row, column): Cell) -> Cell {
        let half = 180 * self.0;
        let column = column.rem_euclid(2 * half);
        (row.clamp(-half / 2, half / 2 - 1), if column < half { column } else { column - 2 * half })
    }

    /// The cell that holds a position.
    pub fn cell(self, position: Position) -> Cell {
        self.wrap((self.index(position.latitude), self.index(position.longitude).min(180 * self.0 - 1)))
    }

    /// A cell's sides.
    pub fn area(self, (row, column): Cell) -> Rect {
        let degrees = |index| f64::from(index) / f64::from(self.0);
        Rect::new((degrees(column), degrees(row)), (degrees(column + 1), degrees(row + 1)))
    }

    /// The cells that the circles touch. The busiest come first, so that a limit on requests costs the least.
    pub fn areas(self, circles: impl Iterator<Item = (Position, Metres)>) -> Result<Vec<Rect>> {
        let mut counts = BTreeMap::<Cell, usize>::new();
        for (centre, radius) in circles {
            // Every meridian meets at a pole, where a small circle would touch a whole row of cells.
            let around = degrees_around(Position { latitude: centre.latitude.clamp(-85.0, 85.0), ..centre }, radius);
            let reach = around.height() / 2.0;
            let rows = self.index(centre.latitude - reach)..=self.index(centre.latitude + reach);
            let columns = self.index(around.min().x)..=self.index(around.max().x);
            let size = rows.size_hint().0.saturating_mul(columns.size_hint().0);
            ensure!(size <= MAX_CELLS, "{radius} around a place is too large an area to fetch; use an extract");
            for cell in rows.flat_map(|row| columns.clone().map(move |column| (row, column))) {
                *counts.entry(self.wrap(cell)).or_default() += 1;
            }
        }
        let mut cells: Vec<_> = counts.into_iter().collect();
        cells.sort_by_key(|&(_, count)| Reverse(count));
        Ok(cells.into_iter().map(|(cell, _)| self.area(cell)).collect())
    }
}

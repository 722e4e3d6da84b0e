//! Small dense matrices.

use crate::cluster::dot;

/// Row by row.
pub struct Matrix {
    columns: usize,
    values: Vec<f32>,
}

impl Matrix {
    pub fn from_fn(rows: usize, columns: usize, value: impl Fn(usize, usize) -> f32) -> Self {
        let mut values = Vec::with_capacity(rows * columns);
        (0..rows).for_each(|row| values.extend((0..columns).map(|column| value(row, column))));
        Self { columns, values }
    }

    pub fn rows(&self) -> usize {
        self.values.len() / self.columns.max(1)
    }

    pub fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.columns..][..self.columns]
    }

    pub fn at(&self, row: usize, column: usize) -> f32 {
        self.values[row * self.columns + column]
    }

    pub fn times(&self, vector: &[f32]) -> Vec<f32> {
        (0..self.rows()).map(|row| dot(self.row(row), vector)).collect()
    }

    /// The mean of the values that are not NaN.
    pub fn mean(&self) -> f32 {
        let known = self.values.iter().filter(|value| !value.is_nan());
        known.clone().sum::<f32>() / known.count() as f32
    }

    /// By Gauss-Jordan elimination. The matrix must be positive definite, which needs no choice of pivots.
    pub fn inverse(mut self) -> Self {
        let size = self.columns;
        for pivot in 0..size {
            let diagonal = std::mem::replace(&mut self.values[pivot * size + pivot], 1.0);
            let scaled: Vec<f32> = self.row(pivot).iter().map(|value| value / diagonal).collect();
            for row in self.values.chunks_mut(size) {
                let factor = std::mem::take(&mut row[pivot]);
                row.iter_mut().zip(&scaled).for_each(|(value, scaled)| *value -= factor * scaled);
            }
            self.values[pivot * size..][..size].copy_from_slice(&scaled);
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_inverse_undoes_the_matrix() {
        let matrix = || Matrix::from_fn(20, 20, |a, b| 0.9_f32.powi(a.abs_diff(b) as i32) + f32::from(a == b));
        let vector: Vec<f32> = (0..20).map(|at| (at as f32).sin()).collect();
        let restored = matrix().inverse().times(&matrix().times(&vector));
        assert!(restored.iter().zip(&vector).all(|(a, b)| (a - b).abs() < 1e-4), "{restored:?}");
    }
}

//! Multi-head attention, in floating point.

use super::{WIDTH, activation::Weigh};
use anyhow::Result;
use rten_gemm::{BiasVector, GemmExecutor, GemmInputA::Unpacked as A, GemmInputB::Unpacked as B, GemmOptions};
use rten_simd::SimdOp;
use rten_tensor::Matrix;
use std::f32::consts::LOG2_E;

const HEAD: usize = 64;

/// Rows that start every `stride` numbers, of which attention reads the first `WIDTH`.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    values: &'a [f32],
    stride: usize,
}

impl<'a> Rows<'a> {
    /// Splits the output of a layer that computes `N` projections at once.
    pub fn split<const N: usize>(values: &'a [f32]) -> [Self; N] {
        std::array::from_fn(|part| Self { values: &values[part * WIDTH..], stride: N * WIDTH })
    }

    fn len(self) -> usize {
        self.values.len().div_ceil(self.stride)
    }

    fn head(self, start: usize) -> Result<Matrix<'a>> {
        Ok(Matrix::from_slice_with_strides([self.len(), HEAD], &self.values[start..], [self.stride, 1])?)
    }
}

/// Returns the start of `buffer`, where there is one result for each query.
///
/// A key counts as many times as its entry in `sizes`. The attention that each key draws is added to `received`, which
/// may be empty.
pub fn attend<'a>(
    [queries, keys, values]: [Rows; 3],
    sizes: &[f32],
    received: &mut [f32],
    buffer: &'a mut [f32],
) -> Result<&'a mut [f32]> {
    let gemm = GemmExecutor::<f32>::new();
    let shape = [queries.len(), keys.len()];
    let results = &mut buffer[..shape[0] * WIDTH];
    let log_sizes: Vec<f32> = sizes.iter().map(|size| size.log2()).collect();
    let bias = sizes.iter().any(|&size| size > 1.0).then_some(BiasVector::Row(&log_sizes));
    let (mut scores, mut mixed) = (vec![0.0; shape[0] * shape[1]], vec![0.0; shape[0] * HEAD]);
    let mut scales = vec![0.0; shape[0]];
    for start in (0..WIDTH).step_by(HEAD) {
        let options = GemmOptions { alpha: LOG2_E / (HEAD as f32).sqrt(), bias, ..Default::default() };
        gemm.gemm(&mut scores, A(queries.head(start)?), B(keys.head(start)?.transposed()), options)?;
        for (row, scale) in scores.chunks_mut(shape[1]).zip(&mut scales) {
            *scale = Weigh(row).dispatch().recip();
            received.iter_mut().zip(row).for_each(|(total, weight)| *total += *weight * *scale);
        }
        gemm.gemm(&mut mixed, A(Matrix::from_data(shape, &scores[..])), B(values.head(start)?), Default::default())?;
        for ((result, mixed), scale) in results.chunks_mut(WIDTH).zip(mixed.as_chunks::<HEAD>().0).zip(&scales) {
            result[start..start + HEAD].iter_mut().zip(mixed).for_each(|(result, mixed)| *result = mixed * scale);
        }
    }
    Ok(results)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_merged_key_counts_by_its_size() {
        // The query is zero, so only sizes weigh the values 1 and 5.
        let tokens: Vec<f32> = [0.0, 1.0, 0.0, 5.0].into_iter().flat_map(|value| [value; WIDTH]).collect();
        let ([query], [keys, values]) = (Rows::split(&[0.0; WIDTH]), Rows::split(&tokens));
        let (mut received, mut result) = ([0.0; 2], [0.0; WIDTH]);
        attend([query, keys, values], &[3.0, 1.0], &mut received, &mut result).unwrap();
        assert!(result.iter().all(|value| (value - 2.0).abs() < 1e-3));
        assert_eq!(received.map(f32::round), [9.0, 3.0]);
    }
}

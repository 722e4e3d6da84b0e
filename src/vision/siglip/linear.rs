//! Matrix products in 8-bit integers.

use super::{
    kernel::{Kernel, Packed},
    rounding::{Factor, ZERO, quantise, strides},
};
use anyhow::Result;

/// `y = W x + b`, for many rows `x` at once.
pub struct Linear {
    packed: Packed,
    inputs: usize,
    /// For each output, what `ZERO` adds to its integer sum.
    offsets: Vec<i32>,
    scales: Vec<f32>,
    bias: Vec<f32>,
}

impl Linear {
    /// Prepares a layer from its weight, one row to an output, and its bias.
    pub fn new(layer: (&[f32], &[f32])) -> Result<Self> {
        Ok(Self::with_kernel(layer, Kernel::chosen()?))
    }

    fn with_kernel((weight, bias): (&[f32], &[f32]), kernel: Kernel) -> Self {
        let inputs = weight.len() / bias.len();
        let (bytes, scales) = quantise(weight, inputs, Factor::WEIGHTS, |_| ());
        let zero = if kernel.subtracts_zero() { 0 } else { i32::from(ZERO) };
        let integers: &[i8] = bytemuck::cast_slice(&bytes);
        // Each stage of the rotation doubles dot products.
        let gain = (1 << strides(inputs).count()) as f32;
        Self {
            packed: kernel.pack(integers, inputs),
            inputs,
            offsets: (integers.chunks(inputs))
                .map(|row| row.iter().copied().map(i32::from).sum::<i32>() * zero)
                .collect(),
            scales: scales.iter().map(|scale| scale / gain).collect(),
            bias: bias.to_vec(),
        }
    }

    /// Applies `prepare` and then the layer to each row, and returns the start of `buffer`, where the results are.
    pub fn apply<'a>(
        &self,
        rows: &[f32],
        prepare: impl Fn(&mut [f32]),
        buffer: &'a mut [f32],
    ) -> Result<&'a mut [f32]> {
        let (bytes, row_scales) = quantise(rows, self.inputs, Factor::ACTIVATIONS, prepare);
        let outputs = self.bias.len();
        let results = &mut buffer[..row_scales.len() * outputs];
        let store = |row: usize, column: usize, sums: &[i32]| {
            let span = column..column + sums.len();
            let (offsets, scales) = (&self.offsets[span.clone()], &self.scales[span.clone()]);
            let (bias, row_scale) = (&self.bias[span.clone()], row_scales[row]);
            for (i, result) in results[row * outputs..][span].iter_mut().enumerate() {
                *result = (sums[i] - offsets[i]) as f32 * scales[i] * row_scale + bias[i];
            }
        };
        self.packed.multiply(&bytes, store)?;
        Ok(results)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{cluster::dot, vision::siglip::rounding::LANES};

    #[test]
    fn every_kernel_matches_floating_point_despite_an_outlying_channel() {
        const INPUTS: usize = 768;
        let mut rng = fastrand::Rng::with_seed(1);
        let mut random = |count| (0..count).map(|_| rng.f32() - 0.5).collect::<Vec<f32>>();
        let (mut weight, bias) = (random(128 * INPUTS), random(128));
        weight.iter_mut().step_by(INPUTS).for_each(|value| *value = 0.0);
        for count in [1, 7] {
            let mut rows = random(count * INPUTS);
            rows.iter_mut().step_by(INPUTS).for_each(|value| *value = 20.0);
            let errors = Kernel::available().into_iter().map(|kernel| error(kernel, (&weight, &bias), &rows));
            assert!(errors.collect::<Vec<_>>().windows(2).all(|pair| pair[0] == pair[1]));
            for kernel in Kernel::available() {
                // Results are about 2.3 in size. Without the rotation, the error would be 0.36.
                let error = error(kernel, (&weight, &bias), &rows);
                assert!(error < 0.15, "{kernel}: {error}");
            }
        }
    }

    #[test]
    fn no_kernel_overflows_on_a_row_that_equals_the_weights() {
        let mut rng = fastrand::Rng::with_seed(2);
        // The rotation makes every channel of this row as large as the largest.
        let row: Vec<f32> = (0..64).map(|at| if at < LANES { [-1.0, 1.0][rng.usize(..2)] } else { 0.0 }).collect();
        for kernel in Kernel::available() {
            // Each result is 16.
            let error = error(kernel, (&row.repeat(64), &[0.0; 64]), &row);
            assert!(error < 0.8, "{kernel}: {error}");
        }
    }

    /// The root mean square of the differences from floating point.
    fn error(kernel: Kernel, (weight, bias): (&[f32], &[f32]), rows: &[f32]) -> f32 {
        let inputs = weight.len() / bias.len();
        let exact = rows.chunks(inputs).flat_map(|x| weight.chunks(inputs).zip(bias).map(|(w, b)| dot(w, x) + b));
        let found = Linear::with_kernel((weight, bias), kernel).apply(rows, |_| (), &mut [0.0; 1024]).unwrap().to_vec();
        let squares: f32 = exact.zip(&found).map(|(exact, found)| (exact - found).powi(2)).sum();
        (squares / found.len() as f32).sqrt()
    }
}

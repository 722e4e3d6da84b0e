//! Matrix products in 8-bit integers.
//!
//! A few channels of a transformer's activations are far larger than the rest, and rounding a row to 8 bits would
//! leave the rest almost nothing. So rows of weights and of activations first go through the same Hadamard rotation,
//! which spreads those channels out and keeps dot products. It needs no calibration data.

#[cfg(target_arch = "x86_64")]
use super::vnni;
use anyhow::Result;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::{Isa, SimdOp};
use rten_tensor::Matrix;

/// The rotation mixes channels that lie a multiple of this apart, so that it works on whole vector registers.
const LANES: usize = 16;
/// What is added to a rounded activation to make it unsigned.
const ZERO: u8 = 128;

type Gemm = GemmExecutor<u8, i8, i32>;

/// `y = W x + b`, for many rows `x` at once.
pub struct Linear {
    kernel: Kernel,
    inputs: usize,
    /// For each output, what `ZERO` adds to its integer sum.
    offsets: Vec<i32>,
    scales: Vec<f32>,
    bias: Vec<f32>,
}

enum Kernel {
    #[cfg(target_arch = "x86_64")]
    Vnni(vnni::Panels),
    Portable(PackedBMatrix<i8>),
}

impl Kernel {
    fn fastest(weights: &[i8], inputs: usize) -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(panels) = vnni::Panels::new(weights, inputs) {
            return Self::Vnni(panels);
        }
        Self::portable(weights, inputs)
    }

    fn portable(weights: &[i8], inputs: usize) -> Self {
        let packed = Gemm::new().prepack_b(Matrix::from_data([weights.len() / inputs, inputs], weights).transposed());
        Self::Portable(packed)
    }
}

impl Linear {
    /// Prepares a layer from its weight, one row to an output, and its bias.
    pub fn new(layer: (&[f32], &[f32])) -> Self {
        Self::with_kernel(layer, Kernel::fastest)
    }

    fn with_kernel((weight, bias): (&[f32], &[f32]), kernel: fn(&[i8], usize) -> Kernel) -> Self {
        let inputs = weight.len() / bias.len();
        // Without VNNI, x86 adds pairs of products in 16 bits, which leaves 7 for a weight.
        let limit = if Gemm::new().may_saturate() { 63.0 } else { 127.0 };
        let (bytes, scales) = quantise(weight, inputs, limit, 0, |_| ());
        let integers: &[i8] = bytemuck::cast_slice(&bytes);
        // Each stage of the rotation doubles dot products.
        let gain = (1 << strides(inputs).count()) as f32;
        Self {
            kernel: kernel(integers, inputs),
            inputs,
            offsets: (integers.chunks(inputs))
                .map(|row| row.iter().copied().map(i32::from).sum::<i32>() * i32::from(ZERO))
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
        let (bytes, row_scales) = quantise(rows, self.inputs, 127.0, ZERO, prepare);
        let outputs = self.bias.len();
        let results = &mut buffer[..row_scales.len() * outputs];
        let mut store = |row: usize, column: usize, sums: &[i32]| {
            let span = column..column + sums.len();
            let (offsets, scales) = (&self.offsets[span.clone()], &self.scales[span.clone()]);
            let (bias, row_scale) = (&self.bias[span.clone()], row_scales[row]);
            for (i, result) in results[row * outputs..][span].iter_mut().enumerate() {
                *result = (sums[i] - offsets[i]) as f32 * scales[i] * row_scale + bias[i];
            }
        };
        match &self.kernel {
            #[cfg(target_arch = "x86_64")]
            Kernel::Vnni(panels) => panels.multiply(&bytes, store),
            Kernel::Portable(packed) => {
                let mut sums = vec![0; row_scales.len() * outputs];
                let input = GemmInputA::Unpacked(Matrix::from_data([row_scales.len(), self.inputs], &bytes[..]));
                Gemm::new().gemm(&mut sums, input, GemmInputB::Packed(packed), GemmOptions::default())?;
                sums.chunks(outputs).enumerate().for_each(|(row, sums)| store(row, 0, sums));
            }
        }
        Ok(results)
    }
}

/// Prepares, rotates and rounds each row to within `limit` of `zero`. Returns the bytes, and each row's step size.
fn quantise(rows: &[f32], width: usize, limit: f32, zero: u8, prepare: impl Fn(&mut [f32])) -> (Vec<u8>, Vec<f32>) {
    let (mut bytes, mut room) = (vec![0; rows.len()], vec![0.0; width + LANES]);
    // A row is passed over many times, which is quicker when no vector straddles two cache lines.
    let skip = room.as_ptr().align_offset(size_of::<[f32; LANES]>()).min(LANES);
    let row = &mut room[skip..][..width];
    let scales = rows.chunks(width).zip(bytes.chunks_mut(width)).map(|(source, bytes)| {
        row.copy_from_slice(source);
        prepare(row);
        RotateAndRound { row, bytes, limit, zero }.dispatch()
    });
    let scales = scales.collect();
    (bytes, scales)
}

/// The distance between the two channels that each stage of the rotation mixes.
fn strides(width: usize) -> impl Iterator<Item = usize> {
    (LANES.ilog2()..width.trailing_zeros()).map(|power| 1 << power)
}

/// Plain loops, which `dispatch` compiles once for each instruction set.
struct RotateAndRound<'a> {
    row: &'a mut [f32],
    bytes: &'a mut [u8],
    limit: f32,
    zero: u8,
}

impl SimdOp for RotateAndRound<'_> {
    type Output = f32;

    #[inline(always)]
    fn eval<I: Isa>(self, _: I) -> f32 {
        let Self { row, bytes, limit, zero } = self;
        for stride in strides(row.len()) {
            for block in row.chunks_exact_mut(2 * stride) {
                let (low, high) = block.as_chunks_mut::<LANES>().0.split_at_mut(stride / LANES);
                for (low, high) in low.iter_mut().zip(high) {
                    butterfly(low, high);
                }
            }
        }
        // Magnitudes order as their bits do, and a maximum of integers vectorises.
        let mut largest = f32::EPSILON.to_bits();
        for value in &*row {
            largest = largest.max(value.abs().to_bits());
        }
        let step = f32::from_bits(largest) / limit;
        // Adding 1.5 × 2²³ leaves the nearest integer in the low bits.
        let (inverse, shift) = (step.recip(), 12_582_912.0 + f32::from(zero));
        for (byte, value) in bytes.iter_mut().zip(&*row) {
            *byte = (value * inverse + shift).to_bits() as u8;
        }
        step
    }
}

#[inline(always)]
fn butterfly(low: &mut [f32; LANES], high: &mut [f32; LANES]) {
    let (a, b) = (*low, *high);
    *low = std::array::from_fn(|lane| a[lane] + b[lane]);
    *high = std::array::from_fn(|lane| a[lane] - b[lane]);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cluster::dot;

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
            let exact = rows.chunks(INPUTS).flat_map(|x| weight.chunks(INPUTS).zip(&bias).map(|(w, b)| dot(w, x) + b));
            let [fastest, portable] = [Kernel::fastest, Kernel::portable].map(|kernel| {
                let layer = Linear::with_kernel((&weight, &bias), kernel);
                layer.apply(&rows, |_| (), &mut [0.0; 1024]).unwrap().to_vec()
            });
            assert_eq!(fastest, portable);
            let squares: f32 = exact.zip(&fastest).map(|(exact, found)| (exact - found).powi(2)).sum();
            // Results are about 2.3 in size. Without the rotation, the error would be 0.36.
            let error = (squares / fastest.len() as f32).sqrt();
            assert!(error < 0.15, "{error}");
        }
    }
}

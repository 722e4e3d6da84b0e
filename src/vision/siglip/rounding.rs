//! Rounds rows to 8 bits, in the same way on every processor.
//!
//! A few channels of a transformer's activations are far larger than the rest, and rounding a row to 8 bits would
//! leave the rest almost nothing. So rows of weights and of activations first go through the same Hadamard rotation,
//! which spreads those channels out and keeps dot products. It needs no calibration data.

use rten_simd::{Isa, SimdOp};

/// The rotation mixes channels that lie a multiple of this apart, so that it works on whole vector registers.
pub const LANES: usize = 16;
/// What is added to a rounded activation to make it unsigned.
pub const ZERO: u8 = 128;
/// A block of so many channels has two runs: the first two of every four, and the last two.
pub const BLOCK: usize = 64;

/// How one factor of a product is rounded.
///
/// Without VNNI, x86 adds products in 16 bits. A pair of them fits if weights have seven bits. By Cauchy and Schwarz a
/// whole run fits if its two Euclidean lengths are within 255 and 128, of which rounding may take 3.
#[derive(Clone, Copy)]
pub struct Factor {
    limit: f32,
    length: f32,
    zero: u8,
}

impl Factor {
    pub const ACTIVATIONS: Self = Self { limit: 127.0, length: 252.0, zero: ZERO };
    pub const WEIGHTS: Self = Self { limit: 63.0, length: 125.0, zero: 0 };
}

/// Prepares, rotates and rounds each row. Returns the bytes, and each row's step size.
pub fn quantise(rows: &[f32], width: usize, factor: Factor, prepare: impl Fn(&mut [f32])) -> (Vec<u8>, Vec<f32>) {
    let (mut bytes, mut room) = (vec![0; rows.len()], vec![0.0; width + LANES]);
    // A row is passed over many times, which is quicker when no vector straddles two cache lines.
    let skip = room.as_ptr().align_offset(size_of::<[f32; LANES]>()).min(LANES);
    let row = &mut room[skip..][..width];
    let scales = rows.chunks(width).zip(bytes.chunks_mut(width)).map(|(source, bytes)| {
        row.copy_from_slice(source);
        prepare(row);
        RotateAndRound { row, bytes, factor }.dispatch()
    });
    let scales = scales.collect();
    (bytes, scales)
}

/// The distance between the two channels that each stage of the rotation mixes.
pub fn strides(width: usize) -> impl Iterator<Item = usize> {
    (LANES.ilog2()..width.trailing_zeros()).map(|power| 1 << power)
}

/// Plain loops, which `dispatch` compiles once for each instruction set.
struct RotateAndRound<'a> {
    row: &'a mut [f32],
    bytes: &'a mut [u8],
    factor: Factor,
}

impl SimdOp for RotateAndRound<'_> {
    type Output = f32;

    #[inline(always)]
    fn eval<I: Isa>(self, _: I) -> f32 {
        let Self { row, bytes, factor } = self;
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
        let Factor { limit, length, zero } = factor;
        let step = (f32::from_bits(largest) / limit).max(longest_run(row) / length);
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

#[inline(always)]
fn longest_run(row: &[f32]) -> f32 {
    let mut longest = 0.0_f32;
    for block in row.as_chunks::<BLOCK>().0 {
        let mut squares = [0.0; 8];
        for values in block.as_chunks::<8>().0 {
            squares = std::array::from_fn(|lane| squares[lane] + values[lane] * values[lane]);
        }
        let run = |at: usize| squares[at] + squares[at + 4] + (squares[at + 1] + squares[at + 5]);
        longest = longest.max(run(0)).max(run(2));
    }
    longest.sqrt()
}

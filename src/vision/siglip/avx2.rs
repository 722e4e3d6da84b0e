//! The integer matrix product for x86 processors with AVX2 and no VNNI.
//!
//! They multiply bytes into 16 bits, and widening each product costs as much again. So a run of products is added up in
//! 16 bits first, for which the rounding leaves room.

use super::rounding::{BLOCK, ZERO};
use std::arch::x86_64::{
    __m256i, _MM_HINT_T1, _mm_prefetch, _mm256_add_epi16, _mm256_add_epi32, _mm256_madd_epi16, _mm256_maddubs_epi16,
    _mm256_set1_epi16, _mm256_set1_epi32, _mm256_setzero_si256,
};

/// A tile of 6 rows by 2 vectors takes 12 of the 16 registers.
const ROWS: usize = 6;
const VECTORS: usize = 2;
const COLUMNS: usize = 8 * VECTORS;
/// The steps of one block.
const STEPS: usize = BLOCK / 4;

/// Four consecutive weights of each of `COLUMNS` outputs.
type Step = [__m256i; VECTORS];

struct Block {
    /// Takes back what `ZERO` adds to each run, which may wrap around meanwhile.
    start: Step,
    steps: [Step; STEPS],
}

/// Weights in the order in which they are read. One exists only if the processor has the instructions.
pub struct Panels {
    blocks: Vec<Block>,
    depth: usize,
}

impl Panels {
    /// Packs rows of `inputs` weights of seven bits. Both numbers must be multiples of 64.
    pub fn new(weights: &[i8], inputs: usize) -> Self {
        assert!(is_x86_feature_detected!("avx2"));
        let depth = inputs / BLOCK;
        let mut blocks = Vec::with_capacity(weights.len() / (COLUMNS * BLOCK));
        for panel in weights.as_chunks::<4>().0.chunks(COLUMNS * inputs / 4) {
            blocks.extend((0..depth).map(|block| {
                let steps: [[[i8; 4]; COLUMNS]; STEPS] =
                    std::array::from_fn(|k| std::array::from_fn(|column| panel[(column * depth + block) * STEPS + k]));
                let start: [i16; 2 * COLUMNS] = std::array::from_fn(|lane| {
                    let run = steps.iter().flat_map(|step| &step[lane / 2][lane % 2 * 2..][..2]);
                    run.map(|&weight| i16::from(weight)).sum::<i16>().wrapping_mul(-i16::from(ZERO))
                });
                Block { start: bytemuck::cast(start), steps: steps.map(bytemuck::cast) }
            }));
        }
        Self { blocks, depth }
    }

    /// Multiplies each row, less `ZERO`, by the weights. `store` gets a row, a column and the sums that start there.
    pub fn multiply(&self, rows: &[u8], store: impl FnMut(usize, usize, &[i32])) {
        // SAFETY: `new` found the instructions.
        unsafe { self.multiply_tiles(rows.as_chunks().0.as_chunks().0, store) }
    }

    #[target_feature(enable = "avx2")]
    fn multiply_tiles(&self, rows: &[[[u8; 4]; STEPS]], mut store: impl FnMut(usize, usize, &[i32])) {
        let count = rows.len() / self.depth;
        // One pointer then serves a whole tile. The last is filled up by repeating the last row.
        let interleaved = |first: usize, block: usize| -> [[[u8; 4]; ROWS]; STEPS] {
            let rows: [_; ROWS] = std::array::from_fn(|row| &rows[(first + row).min(count - 1) * self.depth + block]);
            std::array::from_fn(|k| rows.map(|row| row[k]))
        };
        let tiles = (0..count).step_by(ROWS).flat_map(|first| (0..self.depth).map(move |block| (first, block)));
        let tiles: Vec<_> = tiles.map(|(first, block)| interleaved(first, block)).collect();
        for (index, panel) in self.blocks.chunks(self.depth).enumerate() {
            let next = panel.as_ptr_range().end.cast::<i8>();
            for (first, rows) in (0..).step_by(ROWS).zip(tiles.chunks(self.depth)) {
                // Each tile fetches its share of the next panel from memory.
                let ahead = next.wrapping_add(size_of_val(panel) * first / count);
                for (row, sums) in (first..count).zip(&tile(rows, panel, ahead)) {
                    store(row, index * COLUMNS, bytemuck::cast_ref::<Step, [i32; COLUMNS]>(sums));
                }
            }
        }
    }
}

#[target_feature(enable = "avx2")]
fn tile(rows: &[[[[u8; 4]; ROWS]; STEPS]], panel: &[Block], ahead: *const i8) -> [Step; ROWS] {
    let mut sums = [[_mm256_setzero_si256(); VECTORS]; ROWS];
    for (at, (rows, block)) in rows.iter().zip(panel).enumerate() {
        _mm_prefetch::<_MM_HINT_T1>(ahead.wrapping_add(64 * at));
        // With a known count, the compiler would unroll the steps and spill the runs.
        let count = std::hint::black_box(STEPS);
        let mut runs = [block.start; ROWS];
        for (rows, step) in rows.iter().zip(&block.steps).take(count) {
            for (runs, &row) in runs.iter_mut().zip(rows) {
                let activations = _mm256_set1_epi32(i32::from_le_bytes(row));
                for (run, &weights) in runs.iter_mut().zip(step) {
                    *run = _mm256_add_epi16(*run, _mm256_maddubs_epi16(activations, weights));
                }
            }
        }
        for (sum, &run) in sums.as_flattened_mut().iter_mut().zip(runs.as_flattened()) {
            *sum = _mm256_add_epi32(*sum, _mm256_madd_epi16(run, _mm256_set1_epi16(1)));
        }
    }
    sums
}

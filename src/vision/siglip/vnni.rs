//! The integer matrix product for x86 processors with AVX-512 VNNI.
//!
//! It reads activations where they lie, keeps a whole tile's sums in registers, and hands them over while they are
//! still in the first cache.

use std::arch::x86_64::{
    __m512i, _MM_HINT_T1, _mm_prefetch, _mm512_dpbusd_epi32, _mm512_set1_epi32, _mm512_setzero_si512,
};

/// A tile of 6 rows by 4 vectors takes 24 of the 32 registers.
const ROWS: usize = 6;
const VECTORS: usize = 4;
const COLUMNS: usize = 16 * VECTORS;

/// Four consecutive weights of each of `COLUMNS` outputs.
type Step = [__m512i; VECTORS];

/// Weights in the order in which they are read. One exists only if the processor has the instructions.
pub struct Panels {
    steps: Vec<Step>,
    depth: usize,
}

impl Panels {
    /// Packs rows of `inputs` weights, whose number must be a multiple of 64.
    pub fn new(weights: &[i8], inputs: usize) -> Self {
        assert!(is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vnni"));
        let depth = inputs / 4;
        let mut steps = Vec::with_capacity(weights.len() / size_of::<Step>());
        for panel in weights.as_chunks::<4>().0.chunks(COLUMNS * depth) {
            let step = |k| -> [[i8; 4]; COLUMNS] { std::array::from_fn(|column| panel[column * depth + k]) };
            steps.extend((0..depth).map(|k| bytemuck::cast::<_, Step>(step(k))));
        }
        Self { steps, depth }
    }

    /// Multiplies each row by the weights, and calls `store` with a row, a column and the sums that start there.
    pub fn multiply(&self, rows: &[u8], store: impl FnMut(usize, usize, &[i32])) {
        // SAFETY: `new` found the instructions.
        unsafe { self.multiply_tiles(rows.as_chunks().0, store) }
    }

    #[target_feature(enable = "avx512f,avx512vnni")]
    fn multiply_tiles(&self, rows: &[[u8; 4]], mut store: impl FnMut(usize, usize, &[i32])) {
        let count = rows.len() / self.depth;
        for (index, panel) in self.steps.chunks(self.depth).enumerate() {
            for first in (0..count).step_by(ROWS) {
                // The last tile is filled up by repeating the last row.
                let rows = std::array::from_fn(|row| &rows[(first + row).min(count - 1) * self.depth..]);
                // Each tile fetches its share of the next panel from memory.
                let ahead = panel.as_ptr_range().end.wrapping_add(self.depth * first / count);
                for (row, sums) in (first..count).zip(&tile(rows, panel, ahead.cast())) {
                    store(row, index * COLUMNS, bytemuck::cast_ref::<Step, [i32; COLUMNS]>(sums));
                }
            }
        }
    }
}

#[target_feature(enable = "avx512f,avx512vnni")]
fn tile(mut rows: [&[[u8; 4]]; ROWS], panel: &[Step], ahead: *const i8) -> [Step; ROWS] {
    for row in &mut rows {
        *row = &row[..panel.len()];
    }
    let mut sums = [[_mm512_setzero_si512(); VECTORS]; ROWS];
    for (k, step) in (0..panel.len()).zip(panel) {
        _mm_prefetch::<_MM_HINT_T1>(ahead.wrapping_add(16 * k));
        for (sums, row) in sums.iter_mut().zip(rows) {
            let activations = _mm512_set1_epi32(i32::from_le_bytes(row[k]));
            for (sum, &weights) in sums.iter_mut().zip(step) {
                *sum = _mm512_dpbusd_epi32(*sum, activations, weights);
            }
        }
    }
    sums
}

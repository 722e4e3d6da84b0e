//! Which code multiplies the integers. All give the same sums.

#[cfg(target_arch = "x86_64")]
use super::{avx2, vnni};
use anyhow::{Context, Result};
use itertools::Itertools;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_tensor::Matrix;

type Gemm = GemmExecutor<u8, i8, i32>;

const VARIABLE: &str = "PHOTOLORE_KERNEL";

#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Kernel {
    #[cfg(target_arch = "x86_64")]
    Vnni,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    /// rten-gemm's for the processor, which on ARM uses its dot product or matrix instructions.
    Portable,
}

/// A layer's weights, as one kernel reads them.
pub enum Packed {
    #[cfg(target_arch = "x86_64")]
    Vnni(vnni::Panels),
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Panels),
    Portable(PackedBMatrix<i8>),
}

impl Kernel {
    /// Those that this processor can run, the fastest first.
    pub fn available() -> Vec<Self> {
        let mut all = vec![Self::Portable];
        #[cfg(target_arch = "x86_64")]
        {
            if is_x86_feature_detected!("avx2") {
                all.insert(0, Self::Avx2);
            }
            if is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vnni") {
                all.insert(0, Self::Vnni);
            }
        }
        all
    }

    /// The fastest, unless the environment names another.
    pub fn chosen() -> Result<Self> {
        let (all, name) = (Self::available(), std::env::var(VARIABLE).unwrap_or_default());
        let named =
            all.iter().copied().find(|kernel| name.is_empty() || kernel.to_string().eq_ignore_ascii_case(&name));
        named.with_context(|| format!("{VARIABLE} is `{name}`, but this processor has {}", all.iter().join(", ")))
    }

    /// Whether its sums leave out what the activations' zero adds.
    pub fn subtracts_zero(self) -> bool {
        #[cfg(target_arch = "x86_64")]
        return self == Self::Avx2;
        #[cfg(not(target_arch = "x86_64"))]
        false
    }

    /// Prepares rows of `inputs` weights.
    pub fn pack(self, weights: &[i8], inputs: usize) -> Packed {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Vnni => Packed::Vnni(vnni::Panels::new(weights, inputs)),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => Packed::Avx2(avx2::Panels::new(weights, inputs)),
            Self::Portable => {
                let matrix = Matrix::from_data([weights.len() / inputs, inputs], weights);
                Packed::Portable(Gemm::new().prepack_b(matrix.transposed()))
            }
        }
    }
}

impl Packed {
    /// Multiplies each row by the weights, and calls `store` with a row, a column and the sums that start there.
    #[inline(always)]
    pub fn multiply(&self, rows: &[u8], mut store: impl FnMut(usize, usize, &[i32])) -> Result<()> {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Vnni(panels) => panels.multiply(rows, store),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(panels) => panels.multiply(rows, store),
            Self::Portable(packed) => {
                let shape = [rows.len() / packed.rows(), packed.rows()];
                let mut sums = vec![0; shape[0] * packed.cols()];
                let input = GemmInputA::Unpacked(Matrix::from_data(shape, rows));
                Gemm::new().gemm(&mut sums, input, GemmInputB::Packed(packed), GemmOptions::default())?;
                sums.chunks(packed.cols()).enumerate().for_each(|(row, sums)| store(row, 0, sums));
            }
        }
        Ok(())
    }
}

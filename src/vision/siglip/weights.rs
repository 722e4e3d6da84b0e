//! The model's tensors, read in place from its safetensors file.

use anyhow::{Context, Result, anyhow, ensure};
use memmap2::Mmap;
use safetensors::{Dtype, SafeTensors};
use std::{fs::File, path::Path};

/// A mapped file, of which only the parts in use are read.
pub struct Checkpoint(Mmap);

impl Checkpoint {
    /// Maps the file.
    pub fn open(path: &Path) -> Result<Self> {
        // SAFETY: a download is renamed into place when complete, and never written again.
        Ok(Self(unsafe { Mmap::map(&File::open(path)?) }?))
    }

    /// Reads the table of contents.
    pub fn weights(&self) -> Result<Weights<'_>> {
        Ok(Weights(SafeTensors::deserialize(&self.0).context("it is incomplete, or not a safetensors file")?))
    }

    /// A digest of samples from the whole file, which tells fine-tuned weights apart without reading them all.
    pub fn fingerprint(&self) -> String {
        let samples = self.0.chunks(1 << 23).flat_map(|chunk| chunk.iter().take(256));
        blake3::hash(&samples.copied().collect::<Vec<u8>>()).to_hex()[..12].to_owned()
    }
}

/// Tensors by name.
pub struct Weights<'a>(SafeTensors<'a>);

impl<'a> Weights<'a> {
    /// A tensor of any size.
    pub fn all(&self, name: &str) -> Result<&'a [f32]> {
        let tensor = self.0.tensor(name).with_context(|| format!("the tensor {name} is missing"))?;
        ensure!(tensor.dtype() == Dtype::F32, "the tensor {name} is {}, not F32", tensor.dtype());
        bytemuck::try_cast_slice(tensor.data()).map_err(|_| anyhow!("{name} is misaligned"))
    }

    /// A tensor that must hold `length` numbers.
    pub fn get(&self, name: &str, length: usize) -> Result<&'a [f32]> {
        let values = self.all(name)?;
        ensure!(values.len() == length, "the tensor {name} has {} numbers, not {length}", values.len());
        Ok(values)
    }

    /// The weight, one row to an output, and the bias of a layer.
    pub fn affine(&self, name: &str, inputs: usize, outputs: usize) -> Result<(&'a [f32], &'a [f32])> {
        Ok((self.get(&format!("{name}.weight"), inputs * outputs)?, self.get(&format!("{name}.bias"), outputs)?))
    }
}

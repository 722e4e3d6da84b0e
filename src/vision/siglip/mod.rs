//! SigLIP, a pair of transformers that put pictures and texts in one space, run with 8-bit weights.

mod activation;
mod attention;
#[cfg(target_arch = "x86_64")]
mod avx2;
mod download;
mod kernel;
mod linear;
mod rounding;
mod sequence;
#[cfg(test)]
mod tests;
mod towers;
mod transformer;
#[cfg(target_arch = "x86_64")]
mod vnni;
mod weights;

use super::{Embedding, Picture};
use anyhow::{Context, Result, anyhow};
use std::{
    path::{Path, PathBuf},
    sync::OnceLock,
};
use towers::{ImageTower, TextTower};
use weights::Checkpoint;

/// The length of a token and of an embedding.
pub(super) const WIDTH: usize = 768;
/// The side of the square to which pictures are stretched.
pub(super) const SIDE: u32 = 224;

const WEIGHTS: &str = "model.safetensors";
const TOKENIZER: &str = "tokenizer.json";
/// Changes whenever preprocessing or arithmetic does, so that older embeddings are not reused.
const ENCODER_VERSION: u32 = 1;

/// The zero-shot model. Each tower is prepared when it is first used.
pub struct Model {
    folder: PathBuf,
    checkpoint: Checkpoint,
    id: String,
    logit_scale: f32,
    logit_bias: f32,
    image: OnceLock<Result<ImageTower>>,
    text: OnceLock<Result<TextTower>>,
}

impl Model {
    /// Downloads the model's files under `cache`, unless they are there, and returns their folder.
    ///
    /// `progress` receives the bytes done and the total. The environment variable `HF_ENDPOINT` names a mirror.
    pub fn fetch(cache: &Path, progress: &dyn Fn(u64, u64)) -> Result<PathBuf> {
        download::fetch(cache, progress)
    }

    /// The folder that [`Model::fetch`] fills.
    pub fn folder_under(cache: &Path) -> PathBuf {
        download::folder(cache)
    }

    /// Opens a folder that holds `model.safetensors` and `tokenizer.json`.
    pub fn open(folder: &Path) -> Result<Self> {
        let open = || -> Result<Self> {
            std::fs::metadata(folder.join(TOKENIZER)).context(TOKENIZER)?;
            let checkpoint = Checkpoint::open(&folder.join(WEIGHTS)).context(WEIGHTS)?;
            let weights = checkpoint.weights().context(WEIGHTS)?;
            Ok(Self {
                folder: folder.to_owned(),
                id: format!("siglip-base-patch16-224-{}-v{ENCODER_VERSION}", checkpoint.fingerprint()),
                logit_scale: weights.get("logit_scale", 1)?[0].exp(),
                logit_bias: weights.get("logit_bias", 1)?[0],
                checkpoint,
                image: OnceLock::new(),
                text: OnceLock::new(),
            })
        };
        open().with_context(|| unusable(folder))
    }

    /// Names the weights and the preprocessing. Embeddings are comparable only if their models have the same one.
    pub(crate) fn id(&self) -> &str {
        &self.id
    }

    /// Embeds a picture. Call it from several threads to use several cores.
    pub(super) fn embed(&self, picture: &Picture) -> Result<Embedding> {
        let tower = self.prepared(&self.image, || ImageTower::load(&self.checkpoint.weights()?))?;
        self.direction(&tower.run(&picture.resized(SIDE, SIDE))?)
    }

    /// Embeds a text. Case and punctuation are ignored, and so is all after 63 tokens.
    pub fn embed_text(&self, text: &str) -> Result<Embedding> {
        let weights = self.checkpoint.weights()?;
        let tower = self.prepared(&self.text, || TextTower::load(&weights, &self.folder.join(TOKENIZER)))?;
        self.direction(&tower.run(text, &weights)?)
    }

    /// The model's log-odds that a text is the caption of a picture, given the cosine of their embeddings.
    pub fn logit(&self, cosine: f32) -> f32 {
        cosine * self.logit_scale + self.logit_bias
    }

    fn prepared<'a, T>(&self, tower: &'a OnceLock<Result<T>>, load: impl FnOnce() -> Result<T>) -> Result<&'a T> {
        tower.get_or_init(load).as_ref().map_err(|error| anyhow!("{}: {error:#}", unusable(&self.folder)))
    }

    fn direction(&self, output: &[f32]) -> Result<Embedding> {
        Embedding::new(output).with_context(|| format!("{}: its weights are damaged", unusable(&self.folder)))
    }
}

fn unusable(folder: &Path) -> String {
    format!("cannot use {} as the image model {}", folder.display(), download::REPOSITORY)
}

//! The two encoders: pixels to a vector, and words to a vector.

use super::{
    SIDE, WIDTH,
    attention::{Rows, attend},
    linear::Linear,
    sequence::Sequence,
    transformer::{FeedForward, LAYERS, Layer, Normed, Scratch},
    weights::Weights,
};
use crate::{cluster::dot, vision::embedding::add};
use anyhow::{Context, Error, Result};
use image::RgbImage;
use itertools::Itertools;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_tensor::Matrix;
use std::path::Path;
use tokenizers::{EncodeOptions, Tokenizer};

const PATCH: u32 = 16;
const PATCH_VALUES: usize = (3 * PATCH * PATCH) as usize;
const GRID: u32 = SIDE / PATCH;
const PATCHES: usize = (GRID * GRID) as usize;
/// How many tokens each layer leaves. Merging in the middle disturbs least for what it saves, and multiples of six
/// fill the tiles of the integer kernel.
const KEEP: [Option<usize>; LAYERS] =
    [None, None, None, None, Some(162), Some(138), None, Some(102), None, None, None, None];

const TEXT_TOKENS: usize = 64;
const WORDS: &str = "text_model.embeddings.token_embedding.weight";
/// The first SigLIP has so many tokens, and pads a text with the one that ends it.
const FIRST_VOCABULARY: usize = 32_000;
const PADDING: u32 = 0;
const END: u32 = 1;

/// A vision transformer, pooled by the attention of one learned query.
pub struct ImageTower {
    /// Kept in floating point: it is small, and rounding it would cost more accuracy than rounding all the rest.
    patches: PackedBMatrix<f32>,
    /// With the bias of `patches` added.
    positions: Vec<f32>,
    layers: Vec<Layer>,
    query: Vec<f32>,
    keys_and_values: Normed,
    combine: Linear,
    feed_forward: FeedForward,
}

impl ImageTower {
    /// Prepares the weights.
    pub fn load(weights: &Weights) -> Result<Self> {
        let name = |part| format!("vision_model.{part}");
        let probe = weights.get(&name("head.probe"), WIDTH)?;
        let (weight, bias) = (name("head.attention.in_proj_weight"), name("head.attention.in_proj_bias"));
        let (query_weight, weight) = weights.get(&weight, 3 * WIDTH * WIDTH)?.split_at(WIDTH * WIDTH);
        let (query_bias, bias) = weights.get(&bias, 3 * WIDTH)?.split_at(WIDTH);
        let (kernel, patch_bias) = weights.affine(&name("embeddings.patch_embedding"), PATCH_VALUES, WIDTH)?;
        let mut positions = weights.get(&name("embeddings.position_embedding.weight"), PATCHES * WIDTH)?.to_vec();
        positions.chunks_mut(WIDTH).for_each(|position| add(position, patch_bias));
        Ok(Self {
            patches: GemmExecutor::<f32>::new()
                .prepack_b(Matrix::from_data([WIDTH, PATCH_VALUES], kernel).transposed()),
            positions,
            layers: Layer::load_all(weights, "vision_model")?,
            query: query_weight.chunks(WIDTH).zip(query_bias).map(|(row, bias)| dot(row, probe) + bias).collect(),
            keys_and_values: Normed::load(weights, &name("post_layernorm"), (weight, bias))?,
            combine: Linear::new(weights.affine(&name("head.attention.out_proj"), WIDTH, WIDTH)?)?,
            feed_forward: FeedForward::load(weights, &name("head.layernorm"), &name("head.mlp"))?,
        })
    }

    /// Encodes a square of `SIDE` pixels.
    pub fn run(&self, square: &RgbImage) -> Result<Vec<f32>> {
        let mut scratch = Scratch::new(PATCHES);
        let mut tokens = self.positions.clone();
        GemmExecutor::<f32>::new().gemm(
            &mut tokens,
            GemmInputA::Unpacked(Matrix::from_data([PATCHES, PATCH_VALUES], &patches(square)[..])),
            GemmInputB::Packed(&self.patches),
            GemmOptions { beta: 1.0, ..Default::default() },
        )?;
        let mut sequence = Sequence::new(tokens);
        for (layer, keep) in self.layers.iter().zip(KEEP) {
            layer.apply(&mut sequence, keep, &mut scratch)?;
        }
        let [query] = Rows::split(&self.query);
        let [keys, values] = Rows::split(self.keys_and_values.apply(&sequence.tokens, &mut scratch.wide)?);
        let mut pooled = vec![0.0; WIDTH];
        let mixed = attend([query, keys, values], &sequence.sizes, &mut [], &mut scratch.narrow)?;
        self.combine.apply(mixed, |_| (), &mut pooled)?;
        self.feed_forward.apply(&mut pooled, &mut scratch)?;
        Ok(pooled)
    }
}

/// One row for each patch, by channel and then by line, from -1 to 1.
fn patches(square: &RgbImage) -> Vec<f32> {
    let mut rows = vec![0.0; PATCHES * PATCH_VALUES];
    for (x, y, pixel) in square.enumerate_pixels() {
        let (patch, offset) = (y / PATCH * GRID + x / PATCH, y % PATCH * PATCH + x % PATCH);
        for (channel, level) in (0..).zip(pixel.0) {
            rows[((3 * patch + channel) * PATCH * PATCH + offset) as usize] = f32::from(level) / 127.5 - 1.0;
        }
    }
    rows
}

/// A text transformer, read at its last token.
pub struct TextTower {
    tokenizer: Tokenizer,
    padding: u32,
    layers: Vec<Layer>,
    head: Normed,
}

impl TextTower {
    /// Prepares the weights, and the tokenizer from its file.
    pub fn load(weights: &Weights, tokenizer: &Path) -> Result<Self> {
        let head = weights.affine("text_model.head", WIDTH, WIDTH)?;
        Ok(Self {
            tokenizer: tokenizers::from_file(tokenizer)
                .map_err(Error::from_boxed)
                .with_context(|| tokenizer.display().to_string())?,
            padding: if weights.all(WORDS)?.len() == FIRST_VOCABULARY * WIDTH { END } else { PADDING },
            layers: Layer::load_all(weights, "text_model")?,
            head: Normed::load(weights, "text_model.final_layer_norm", head)?,
        })
    }

    /// The text as the model saw its captions: in lower case without punctuation, cut or padded to one length.
    pub fn tokenise(&self, text: &str) -> Result<Vec<u32>> {
        let words = text.replace(|c: char| c.is_ascii_punctuation(), "").to_lowercase().split_whitespace().join(" ");
        let encodings =
            self.tokenizer.encode(words.as_str(), &EncodeOptions::default()).wait().map_err(Error::from_boxed)?;
        let all = encodings.iter().flat_map(|text| text.ids()).copied().take_while(|&id| id != END);
        let mut ids: Vec<u32> = all.take(TEXT_TOKENS - 1).chain([END]).collect();
        ids.resize(TEXT_TOKENS, self.padding);
        Ok(ids)
    }

    /// Encodes a text. The table of words is large, so its rows are read from `weights` as they are needed.
    pub fn run(&self, text: &str, weights: &Weights) -> Result<Vec<f32>> {
        let words = weights.all(WORDS)?.as_chunks::<WIDTH>().0;
        let mut tokens = weights.get("text_model.embeddings.position_embedding.weight", TEXT_TOKENS * WIDTH)?.to_vec();
        for (token, id) in tokens.chunks_mut(WIDTH).zip(self.tokenise(text)?) {
            add(token, words.get(id as usize).context("the tokenizer belongs to another model")?);
        }
        let (mut sequence, mut scratch) = (Sequence::new(tokens), Scratch::new(TEXT_TOKENS));
        for layer in &self.layers {
            layer.apply(&mut sequence, None, &mut scratch)?;
        }
        Ok(self.head.apply(&sequence.tokens[(TEXT_TOKENS - 1) * WIDTH..], &mut scratch.narrow)?.to_vec())
    }
}

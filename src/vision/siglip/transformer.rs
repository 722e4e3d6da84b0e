//! The layers that both towers are made of. A sequence is one slice, with `WIDTH` numbers to a token.

use super::{
    WIDTH,
    activation::{Gelu, sum},
    attention::{Rows, attend},
    linear::Linear,
    sequence::Sequence,
    weights::Weights,
};
use crate::vision::embedding::add;
use anyhow::Result;
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_vecmath::{Normalize, NormalizeOptions};
use std::{panic::resume_unwind, thread};

/// The depth of each tower.
pub const LAYERS: usize = 12;
const HIDDEN: usize = 4 * WIDTH;

/// Room for intermediate results, reused from layer to layer.
pub struct Scratch {
    /// `HIDDEN` numbers for each token.
    pub wide: Vec<f32>,
    /// `WIDTH` numbers for each token.
    pub narrow: Vec<f32>,
}

impl Scratch {
    /// Room for sequences of up to `tokens`.
    pub fn new(tokens: usize) -> Self {
        Self { wide: vec![0.0; tokens * HIDDEN], narrow: vec![0.0; tokens * WIDTH] }
    }
}

/// A linear layer that normalises its input first.
pub struct Normed {
    gain: Vec<f32>,
    bias: Vec<f32>,
    linear: Linear,
}

impl Normed {
    /// Joins the layer normalisation called `norm` to the layer that follows it.
    pub fn load(weights: &Weights, norm: &str, layer: (&[f32], &[f32])) -> Result<Self> {
        let (gain, bias) = weights.affine(norm, 1, WIDTH)?;
        Ok(Self { gain: gain.to_vec(), bias: bias.to_vec(), linear: Linear::new(layer)? })
    }

    /// Returns the start of `buffer`, where the results are.
    pub fn apply<'a>(&self, tokens: &[f32], buffer: &'a mut [f32]) -> Result<&'a mut [f32]> {
        self.linear.apply(tokens, |token| self.normalise(token), buffer)
    }

    fn normalise(&self, token: &mut [f32]) {
        let mean = sum(token, |value| value) / WIDTH as f32;
        let variance = sum(token, |value| (value - mean) * (value - mean)) / WIDTH as f32;
        let options = NormalizeOptions {
            pre_scale_bias: mean,
            scale: (variance + 1e-6).sqrt().recip(),
            element_scale: Some(&self.gain),
            bias: 0.0,
            element_bias: Some(&self.bias),
        };
        Normalize::new_mut(token, options).dispatch();
    }
}

/// Two linear layers with a GELU between them, whose result is added to each token.
pub struct FeedForward {
    expand: Normed,
    contract: Linear,
}

impl FeedForward {
    /// Loads the layers under `name` and the normalisation before them.
    pub fn load(weights: &Weights, norm: &str, name: &str) -> Result<Self> {
        Ok(Self {
            expand: Normed::load(weights, norm, weights.affine(&format!("{name}.fc1"), WIDTH, HIDDEN)?)?,
            contract: Linear::new(weights.affine(&format!("{name}.fc2"), HIDDEN, WIDTH)?)?,
        })
    }

    /// Updates the tokens in place.
    pub fn apply(&self, tokens: &mut [f32], scratch: &mut Scratch) -> Result<()> {
        let hidden = self.expand.apply(tokens, &mut scratch.wide)?;
        add(tokens, self.contract.apply(hidden, |row| Gelu.map_mut(row), &mut scratch.narrow)?);
        Ok(())
    }
}

/// Self-attention and then a feed-forward step.
pub struct Layer {
    project: Normed,
    combine: Linear,
    feed_forward: FeedForward,
}

impl Layer {
    /// Prepares all the layers of a tower.
    pub fn load_all(weights: &Weights, tower: &str) -> Result<Vec<Self>> {
        // Not rayon: a worker that waits here could take up a task that waits for this tower.
        thread::scope(|scope| {
            let load = |index| scope.spawn(move || Self::load(weights, &format!("{tower}.encoder.layers.{index}")));
            let threads: [_; LAYERS] = std::array::from_fn(load);
            threads.into_iter().map(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic))).collect()
        })
    }

    fn load(weights: &Weights, name: &str) -> Result<Self> {
        let projection = |part| weights.affine(&format!("{name}.self_attn.{part}_proj"), WIDTH, WIDTH);
        let (q, k, v) = (projection("q")?, projection("k")?, projection("v")?);
        let (weight, bias) = ([q.0, k.0, v.0].concat(), [q.1, k.1, v.1].concat());
        Ok(Self {
            project: Normed::load(weights, &format!("{name}.layer_norm1"), (&weight, &bias))?,
            combine: Linear::new(projection("out")?)?,
            feed_forward: FeedForward::load(weights, &format!("{name}.layer_norm2"), &format!("{name}.mlp"))?,
        })
    }

    /// Updates the tokens in place, and merges them down to `keep` before the feed-forward step.
    pub fn apply(&self, sequence: &mut Sequence, keep: Option<usize>, scratch: &mut Scratch) -> Result<()> {
        let projections = Rows::split(self.project.apply(&sequence.tokens, &mut scratch.wide)?);
        let mut attention = vec![0.0; if keep.is_some() { sequence.sizes.len() } else { 0 }];
        let mixed = attend(projections, &sequence.sizes, &mut attention, &mut scratch.narrow)?;
        add(&mut sequence.tokens, self.combine.apply(mixed, |_| (), &mut scratch.wide)?);
        if let Some(keep) = keep {
            sequence.merge(keep, &attention)?;
        }
        self.feed_forward.apply(&mut sequence.tokens, scratch)
    }
}

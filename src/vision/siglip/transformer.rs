//! The layers that both towers are made of. A sequence is one slice, with `WIDTH` numbers to a token.

use super::{WIDTH, linear::Linear, weights::Weights};
use crate::vision::embedding::add;
use anyhow::Result;
use rten_gemm::{GemmExecutor, GemmInputA::Unpacked as A, GemmInputB::Unpacked as B, GemmOptions};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::Matrix;
use rten_vecmath::{ApproxGelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};
use std::{panic::resume_unwind, thread};

const LAYERS: usize = 12;
const HEAD: usize = 64;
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
        Ok(Self { gain: gain.to_vec(), bias: bias.to_vec(), linear: Linear::new(layer) })
    }

    /// Returns the start of `buffer`, where the results are.
    pub fn apply<'a>(&self, tokens: &[f32], buffer: &'a mut [f32]) -> Result<&'a mut [f32]> {
        self.linear.apply(tokens, |token| self.normalise(token), buffer)
    }

    fn normalise(&self, token: &mut [f32]) {
        let mean = Sum::new(token).dispatch() / WIDTH as f32;
        let variance = SumSquareSub::new(token, mean).dispatch() / WIDTH as f32;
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
            contract: Linear::new(weights.affine(&format!("{name}.fc2"), HIDDEN, WIDTH)?),
        })
    }

    /// Updates the tokens in place.
    pub fn apply(&self, tokens: &mut [f32], scratch: &mut Scratch) -> Result<()> {
        let hidden = self.expand.apply(tokens, &mut scratch.wide)?;
        add(tokens, self.contract.apply(hidden, |row| ApproxGelu {}.map_mut(row), &mut scratch.narrow)?);
        Ok(())
    }
}

/// Rows that start every `stride` numbers, of which attention reads the first `WIDTH`.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    /// The numbers, from the start of the first row.
    pub values: &'a [f32],
    /// The distance between rows.
    pub stride: usize,
}

impl<'a> Rows<'a> {
    /// Splits the output of a layer that computes `N` projections at once.
    pub fn split<const N: usize>(values: &'a [f32]) -> [Self; N] {
        std::array::from_fn(|part| Self { values: &values[part * WIDTH..], stride: N * WIDTH })
    }

    fn len(self) -> usize {
        self.values.len().div_ceil(self.stride)
    }

    fn head(self, start: usize) -> Result<Matrix<'a>> {
        Ok(Matrix::from_slice_with_strides([self.len(), HEAD], &self.values[start..], [self.stride, 1])?)
    }
}

/// Multi-head attention. Returns the start of `buffer`, where there is one result for each query.
pub fn attend<'a>(queries: Rows, keys: Rows, values: Rows, buffer: &'a mut [f32]) -> Result<&'a mut [f32]> {
    let gemm = GemmExecutor::<f32>::new();
    let shape = [queries.len(), keys.len()];
    let results = &mut buffer[..shape[0] * WIDTH];
    let (mut scores, mut mixed) = (vec![0.0; shape[0] * shape[1]], vec![0.0; shape[0] * HEAD]);
    for start in (0..WIDTH).step_by(HEAD) {
        let scaled = GemmOptions { alpha: (HEAD as f32).sqrt().recip(), ..Default::default() };
        gemm.gemm(&mut scores, A(queries.head(start)?), B(keys.head(start)?.transposed()), scaled)?;
        for row in scores.chunks_mut(shape[1]) {
            Softmax::new_mut(row).dispatch();
        }
        gemm.gemm(&mut mixed, A(Matrix::from_data(shape, &scores[..])), B(values.head(start)?), Default::default())?;
        for (result, mixed) in results.chunks_mut(WIDTH).zip(mixed.chunks(HEAD)) {
            result[start..start + HEAD].copy_from_slice(mixed);
        }
    }
    Ok(results)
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
            combine: Linear::new(projection("out")?),
            feed_forward: FeedForward::load(weights, &format!("{name}.layer_norm2"), &format!("{name}.mlp"))?,
        })
    }

    /// Updates the tokens in place.
    pub fn apply(&self, tokens: &mut [f32], scratch: &mut Scratch) -> Result<()> {
        let [queries, keys, values] = Rows::split(self.project.apply(tokens, &mut scratch.wide)?);
        let mixed = attend(queries, keys, values, &mut scratch.narrow)?;
        add(tokens, self.combine.apply(mixed, |_| (), &mut scratch.wide)?);
        self.feed_forward.apply(tokens, scratch)
    }
}

//! Embeddings less what an occasion's pictures have in common, so that a cosine shows a shared scene or subject.

use super::{
    super::{roll::Mark, thinned},
    matrix::Matrix,
};
use crate::cluster::dot;
use itertools::Itertools;

/// What is common is learnt from no more pictures than this.
const MOST_EXAMPLES: usize = 200;
/// A direction is halved when as much as this many whole pictures lie along it.
const RIDGE: f32 = 5.0;
/// Keeps identical pictures from making every difference count.
const LEAST_COSINE: f32 = 0.03;
/// The most that its neighbours add to a subject, and the time within which photos are neighbours.
const CONTEXT: f32 = 0.25;
const CONTEXT_TIME: f64 = 300.0;

/// Two unit vectors for one picture.
pub struct Look {
    /// Its direction from the mean picture, with a little of the photos just before and after.
    pub subject: Vec<f32>,
    /// That direction, shrunk along those in which many pictures vary, such as portrait against landscape. They say
    /// what kind of picture it is, and the rare ones say where and when.
    pub scene: Vec<f32>,
}

/// What the pictures of an occasion have in common.
pub struct Common {
    centre: Vec<f32>,
    examples: Vec<Vec<f32>>,
    /// The inverse of the examples' Gram matrix plus the ridge.
    inverse: Matrix,
}

impl Common {
    pub fn new(embeddings: &[&[f32]]) -> Self {
        let centre = mean(embeddings.iter().copied());
        let examples =
            thinned(embeddings, MOST_EXAMPLES).iter().filter_map(|look| centred(look, &centre)).collect_vec();
        let gram = |a: usize, b: usize| dot(&examples[a], &examples[b]) + RIDGE * f32::from(a == b);
        Self { inverse: Matrix::from_fn(examples.len(), examples.len(), gram).inverse(), centre, examples }
    }

    /// The looks of one roll's sorted marks. `None` where an embedding is missing or broken.
    pub fn looks(&self, marks: &[Mark]) -> Vec<Option<Look>> {
        let directions = marks.iter().map(|mark| centred(mark.look?, &self.centre)).collect_vec();
        let look = |at: usize| {
            Some(Look { scene: self.whitened(directions[at].clone()?)?, subject: in_context(at, marks, &directions)? })
        };
        (0..marks.len()).map(look).collect()
    }

    fn whitened(&self, mut direction: Vec<f32>) -> Option<Vec<f32>> {
        let cosines = self.examples.iter().map(|example| dot(example, &direction)).collect_vec();
        for (example, share) in self.examples.iter().zip(self.inverse.times(&cosines)) {
            add(&mut direction, -share, example);
        }
        unit(direction)
    }
}

/// The root mean squares of the cosines between an occasion's looks: how alike two pictures are by chance.
#[derive(Clone, Copy)]
pub struct UsualCosines {
    pub subject: f32,
    pub scene: f32,
}

impl UsualCosines {
    pub fn of(looks: &[&Look]) -> Self {
        let looks = thinned(looks, MOST_EXAMPLES);
        let usual = |vector: fn(&Look) -> &[f32]| {
            let squares =
                looks.iter().array_combinations().map(|[a, b]| dot(vector(a), vector(b)).powi(2)).collect_vec();
            (squares.iter().sum::<f32>() / squares.len() as f32).sqrt().max(LEAST_COSINE)
        };
        Self { subject: usual(|look| &look.subject), scene: usual(|look| &look.scene) }
    }
}

/// The mean of the embeddings that are not broken. Empty if there are none.
pub fn mean<'a>(embeddings: impl Iterator<Item = &'a [f32]>) -> Vec<f32> {
    let embeddings = embeddings.filter(|embedding| dot(embedding, embedding).is_normal()).collect_vec();
    let mut centre = vec![0.0; embeddings.first().map_or(0, |embedding| embedding.len())];
    embeddings.iter().for_each(|embedding| add(&mut centre, 1.0 / embeddings.len() as f32, embedding));
    centre
}

/// The direction of an embedding from a centre, if it has one.
pub fn centred(embedding: &[f32], centre: &[f32]) -> Option<Vec<f32>> {
    unit(embedding.iter().zip(centre).map(|(value, mean)| value - mean).collect())
}

/// One direction with a little of its neighbours', which steadies it against the model's noise.
fn in_context(at: usize, marks: &[Mark], directions: &[Option<Vec<f32>>]) -> Option<Vec<f32>> {
    let mut direction = directions[at].clone()?;
    let around = (at.saturating_sub(3)..marks.len().min(at + 4)).filter(|&other| other != at);
    let weigh = |other: usize| {
        let near = (-(marks[other].wall - marks[at].wall).abs() / CONTEXT_TIME).exp() as f32;
        Some((near, directions[other].as_ref()?))
    };
    let around = around.filter_map(weigh).collect_vec();
    let share = CONTEXT / (1.0 + around.iter().map(|(near, _)| near).sum::<f32>());
    around.into_iter().for_each(|(near, other)| add(&mut direction, share * near, other));
    unit(direction)
}

fn add(sum: &mut [f32], factor: f32, vector: &[f32]) {
    sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += factor * value);
}

fn unit(mut vector: Vec<f32>) -> Option<Vec<f32>> {
    let length = Some(dot(&vector, &vector).sqrt()).filter(|length| length.is_normal())?;
    vector.iter_mut().for_each(|value| *value /= length);
    Some(vector)
}

//! Directions in the space that pictures and texts share.

use crate::cluster::dot;
use std::sync::Arc;

/// A vector of unit length. Clones share their numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct Embedding(Arc<[f32]>);

impl Embedding {
    /// The direction of `values`, or `None` if they have none: all zero, or not finite.
    pub fn new(values: &[f32]) -> Option<Self> {
        let length = dot(values, values).sqrt();
        length.is_normal().then(|| Self(values.iter().map(|value| value / length).collect()))
    }

    /// The cosine of the angle between two embeddings from one model.
    pub fn cosine(&self, other: &Self) -> f32 {
        dot(&self.0, &other.0)
    }

    /// The mean direction, or `None` if there are no embeddings or they cancel.
    pub fn mean<'a>(embeddings: impl IntoIterator<Item = &'a Self>) -> Option<Self> {
        let mut embeddings = embeddings.into_iter();
        let mut sum = embeddings.next()?.0.to_vec();
        embeddings.for_each(|embedding| add(&mut sum, &embedding.0));
        Self::new(&sum)
    }

    /// The coordinates.
    pub fn as_slice(&self) -> &[f32] {
        &self.0
    }
}

/// Adds `terms` to `sums`, element by element.
pub(super) fn add(sums: &mut [f32], terms: &[f32]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn has_unit_length_or_does_not_exist() {
        assert_eq!(Embedding::new(&[3.0, 4.0]).unwrap().as_slice(), [0.6, 0.8]);
        assert_eq!(Embedding::new(&[0.0, 0.0]), None);
        assert_eq!(Embedding::new(&[1.0, f32::NAN]), None);
    }

    #[test]
    fn the_mean_bisects() {
        let [east, north, west] = [[1.0, 0.0], [0.0, 2.0], [-3.0, 0.0]].map(|v| Embedding::new(&v).unwrap());
        assert!((Embedding::mean([&east, &north]).unwrap().cosine(&east) - 0.5f32.sqrt()).abs() < 1e-6);
        assert_eq!(Embedding::mean([&east, &west]), None);
        assert_eq!(Embedding::mean([]), None);
    }
}

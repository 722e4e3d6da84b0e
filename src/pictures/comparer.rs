//! Compares a library's pictures with descriptions, fast enough to do so for all of them at each search.

use super::embeddings::{caption, looks_cache, model};
use crate::{
    model::PhotoId,
    vision::{Cache, Embedding, Model},
    workspace::Workspace,
};
use anyhow::Result;
use rayon::prelude::*;
use std::sync::OnceLock;

/// An embedding in whole numbers.
struct Rounded<T> {
    values: Box<[T]>,
    unit: f32,
}

impl<T> Rounded<T> {
    /// The coordinate that is furthest from nought becomes `largest`.
    fn new(embedding: &Embedding, largest: f32, whole: impl Fn(f32) -> T) -> Self {
        let unit = embedding.as_slice().iter().fold(0.0, |most, value| value.abs().max(most)) / largest;
        Self { values: embedding.as_slice().iter().map(|value| whole((value / unit).round())).collect(), unit }
    }
}

/// The model, and the embeddings of a list of photos once they have been needed, at a byte for each coordinate.
pub struct Comparer {
    pub model: Model,
    cache: Cache,
    pictures: Vec<(PhotoId, OnceLock<Option<Rounded<i8>>>)>,
}

impl Comparer {
    pub fn new(workspace: &Workspace, photos: impl Iterator<Item = PhotoId>) -> Result<Self> {
        let pictures = photos.map(|photo| (photo, OnceLock::new())).collect();
        Ok(Self { model: model(workspace)?, cache: looks_cache(workspace)?, pictures })
    }

    /// The cosine between a description and each of some photos of the list, if it has been looked at.
    pub fn cosines(&self, description: &str, photos: &[usize]) -> Result<Vec<Option<f32>>> {
        // Twelve bits leave room for the sum.
        let text = Rounded::new(&self.model.embed_text(&caption(description))?, 4095.0, |value| value as i16);
        let cosine = |&at: &usize| {
            let picture = self.picture(at)?;
            let products = picture.values.iter().zip(&text.values).map(|(&a, &b)| i32::from(a) * i32::from(b));
            Some(products.sum::<i32>() as f32 * picture.unit * text.unit)
        };
        Ok(photos.par_iter().map(cosine).collect())
    }

    /// Reads the embeddings for as long as `goes_on` says so.
    pub fn read_ahead(&self, goes_on: impl Fn() -> bool) {
        drop(self.cosines("", &[]));
        for at in (0..self.pictures.len()).take_while(|_| goes_on()) {
            self.picture(at);
        }
    }

    fn picture(&self, at: usize) -> Option<&Rounded<i8>> {
        let (photo, known) = &self.pictures[at];
        let read = || Some(Rounded::new(&self.cache.embedding(&self.model, *photo)?, 127.0, |value| value as i8));
        known.get_or_init(read).as_ref()
    }
}

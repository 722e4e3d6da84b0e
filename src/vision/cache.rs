//! Appearances and embeddings kept between runs. Deleting the folder loses only time.

use super::{Appearance, Embedding, Histogram, Model, appearance::BINS, siglip::WIDTH, table::Table};
use crate::model::PhotoId;
use anyhow::{Context, Result};
use std::{fs, path::Path};

/// Counts, sharpness, hash and blankness.
const APPEARANCE_BYTES: usize = 2 * BINS + 4 + 8 + 1;
/// The source's identifier, then coordinates in 16-bit fixed point.
const EMBEDDING_BYTES: usize = 16 + 2 * WIDTH;

/// What has been computed so far, by photo content and by prompt text.
pub struct Cache {
    appearances: Table,
    embeddings: Table,
}

/// What an embedding stands for.
#[derive(Clone, Copy)]
pub(super) enum Subject<'a> {
    Photo(PhotoId),
    Text(&'a str),
}

impl Cache {
    /// Opens the cache in a folder, creating it if need be.
    pub fn open(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder).with_context(|| format!("cannot create the cache {}", folder.display()))?;
        Ok(Self {
            appearances: Table::open(&folder.join(format!("appearances-{}", Histogram::VERSION)), APPEARANCE_BYTES)?,
            embeddings: Table::open(&folder.join("embeddings-1"), EMBEDDING_BYTES)?,
        })
    }

    /// Removes all that was computed from the pixels of other photos than these, under any model.
    pub fn retain(self, is_kept: impl Fn(PhotoId) -> bool) -> Result<()> {
        self.appearances.retain(|key, _| is_kept(PhotoId(key)))?;
        let source = |record: &[u8]| record.first_chunk().map(|bytes| PhotoId(u128::from_le_bytes(*bytes)));
        self.embeddings.retain(|_, record| source(record).is_some_and(&is_kept))
    }

    /// The appearance of a photo that has been looked at.
    pub(super) fn appearance(&self, photo: PhotoId) -> Option<Appearance> {
        let record = self.appearances.get(photo.0)?;
        let (counts, rest) = record.split_at(2 * BINS);
        let (sharpness, rest) = rest.split_first_chunk()?;
        let (hash, rest) = rest.split_first_chunk()?;
        Some(Appearance {
            histogram: Histogram(std::array::from_fn(|bin| u16::from_le_bytes(counts.as_chunks().0[bin]))),
            sharpness: f32::from_le_bytes(*sharpness),
            is_blank: rest == [1],
            hash: u64::from_le_bytes(*hash),
        })
    }

    /// The embedding of a photo that has been looked at with this model.
    pub fn embedding(&self, model: &Model, photo: PhotoId) -> Option<Embedding> {
        Some(self.sourced_embedding(model.id(), Subject::Photo(photo))?.1)
    }

    /// Whether a photo has been looked at with this model. It reads nothing from the disk.
    pub fn has_embedding(&self, model: &Model, photo: PhotoId) -> bool {
        self.embeddings.has(Subject::Photo(photo).key(model.id()))
    }

    pub(super) fn put_appearance(&self, photo: PhotoId, appearance: &Appearance) -> Result<()> {
        let Appearance { histogram, sharpness, is_blank, hash } = appearance;
        let counts = histogram.0.map(u16::to_le_bytes);
        let fields = [counts.as_flattened(), &sharpness.to_le_bytes(), &hash.to_le_bytes(), &[u8::from(*is_blank)]];
        self.appearances.put(photo.0, &fields.concat())
    }

    /// An embedding, with the photo whose pixels gave it.
    pub(super) fn sourced_embedding(&self, model: &str, subject: Subject) -> Option<(PhotoId, Embedding)> {
        let record = self.embeddings.get(subject.key(model))?;
        let (source, coordinates) = record.split_first_chunk()?;
        let values: Vec<f32> = coordinates.as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair).into()).collect();
        Some((PhotoId(u128::from_le_bytes(*source)), Embedding::new(&values)?))
    }

    /// Stores an embedding and returns it as later runs will read it, so that they give the same results as this one.
    pub(super) fn put_embedding(
        &self,
        model: &str,
        subject: Subject,
        source: PhotoId,
        embedding: &Embedding,
    ) -> Result<Embedding> {
        let fixed = embedding.as_slice().iter().map(|value| (value * f32::from(i16::MAX)).round() as i16);
        let record: Vec<u8> = source.0.to_le_bytes().into_iter().chain(fixed.flat_map(i16::to_le_bytes)).collect();
        self.embeddings.put(subject.key(model), &record)?;
        Ok(self.sourced_embedding(model, subject).context("cannot read back from the cache of embeddings")?.1)
    }

    /// Lets `photo` stand on the stored embedding of `source`.
    pub(super) fn share_embedding(&self, model: &str, source: PhotoId, photo: PhotoId) -> Result<()> {
        let record = self.embeddings.get(Subject::Photo(source).key(model));
        record.map_or(Ok(()), |record| self.embeddings.put(Subject::Photo(photo).key(model), &record))
    }
}

impl Subject<'_> {
    fn key(self, model: &str) -> u128 {
        let name = match self {
            Self::Photo(id) => format!("{model} photo {id}"),
            Self::Text(text) => format!("{model} text {text}"),
        };
        let mut key = [0; 16];
        blake3::Hasher::new().update(name.as_bytes()).finalize_xof().fill(&mut key);
        u128::from_le_bytes(key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vision::{Picture, testing::scene};

    #[test]
    fn values_survive_reopening_and_belong_to_one_model() {
        let folder = tempfile::tempdir().unwrap();
        let mut rng = fastrand::Rng::with_seed(1);
        let embedding = Embedding::new(&[(); WIDTH].map(|()| rng.f32() - 0.5)).unwrap();
        let appearance = Appearance::of(&Picture(scene(1)));
        let (first, second) = (PhotoId(1), PhotoId(2));

        let cache = Cache::open(folder.path()).unwrap();
        cache.put_appearance(first, &appearance).unwrap();
        let stored = cache.put_embedding("a", Subject::Photo(first), first, &embedding).unwrap();
        cache.share_embedding("a", first, second).unwrap();
        assert!(stored.cosine(&embedding) > 0.999_999);

        let cache = Cache::open(folder.path()).unwrap();
        assert_eq!([first, second].map(|id| cache.appearance(id)), [Some(appearance), None]);
        assert_eq!(cache.sourced_embedding("a", Subject::Photo(second)), Some((first, stored)));
        assert_eq!(cache.sourced_embedding("b", Subject::Photo(first)), None);
        assert_eq!(cache.sourced_embedding("a", Subject::Text(&first.to_string())), None);
    }
}

//! Looks at many photos, doing only the work that the cache does not hold.

#[cfg(test)]
mod tests;

use super::{Appearance, Cache, Embedding, Model, Picture, cache::Subject, picture::MissingLibheif, siglip::SIDE};
use crate::model::{MediaKind, Photo, PhotoId};
use anyhow::{Context, Result};
use chrono::{NaiveDateTime, TimeDelta};
use rayon::prelude::*;
use std::{collections::BTreeSet, io};

/// How many decoded pictures wait in memory for the model, for each thread.
const BATCH: usize = 32;
/// A frame this long after the first of a burst starts another.
const BURST_LENGTH: TimeDelta = TimeDelta::seconds(60);
/// So soon after, a frame that is only similar shows the same scene.
const RETAKE: TimeDelta = TimeDelta::seconds(20);

/// What was seen in one photo.
#[derive(Clone, Debug, PartialEq)]
pub struct Look {
    /// The measures that need no model.
    pub appearance: Appearance,
    /// What the model saw, if there was one.
    pub embedding: Option<Embedding>,
}

/// The outcome of [`look`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Looks {
    /// One for each photo, in the order given. Files that cannot be decoded have none.
    pub looks: Vec<Option<Look>>,
    /// What went wrong, sorted, with no message repeated. A file that is not there gives none.
    pub warnings: Vec<String>,
}

/// Looks at photos in parallel, and calls `progress` once for each.
///
/// Consecutive frames from one camera that show the same as the first of them share its embedding. The result
/// depends neither on the order of `photos` nor on what the cache holds.
pub fn look(photos: &[&Photo], model: Option<&Model>, cache: &Cache, progress: &(dyn Fn(PhotoId) + Sync)) -> Looks {
    look_with(photos, model.map(|model| model as &dyn Encoder), cache, progress)
}

/// The embeddings of texts, of which the model computes only those that the cache lacks.
pub fn prompts(texts: &[String], model: &Model, cache: &Cache) -> Result<Vec<Embedding>> {
    let embed = |text: &String| match cache.sourced_embedding(model.id(), Subject::Text(text)) {
        Some((_, embedding)) => Ok(embedding),
        None => cache.put_embedding(model.id(), Subject::Text(text), PhotoId::default(), &model.embed_text(text)?),
    };
    texts.par_iter().map(embed).collect()
}

/// What [`look`] needs of a model.
trait Encoder: Sync {
    fn id(&self) -> &str;
    fn embed(&self, picture: &Picture) -> Result<Embedding>;
}

impl Encoder for Model {
    fn id(&self) -> &str {
        self.id()
    }

    fn embed(&self, picture: &Picture) -> Result<Embedding> {
        self.embed(picture)
    }
}

fn look_with(
    photos: &[&Photo],
    model: Option<&dyn Encoder>,
    cache: &Cache,
    progress: &(dyn Fn(PhotoId) + Sync),
) -> Looks {
    let mut order: Vec<_> = photos.iter().copied().enumerate().collect();
    order.sort_by_cached_key(|(_, photo)| (photo.path.parent(), &photo.camera, reading(photo), &photo.path, photo.id));
    let mut looks = vec![None; photos.len()];
    let mut warnings = BTreeSet::new();
    let mut burst = None;
    for batch in order.chunks(BATCH * rayon::current_num_threads()) {
        let measured: Vec<_> =
            batch.par_iter().with_max_len(1).map(|&(index, photo)| Frame::measure(index, photo, cache)).collect();
        let failed = batch.iter().zip(&measured).filter(|(_, frame)| !matches!(frame, Ok(Some(_))));
        failed.for_each(|((_, photo), _)| progress(photo.id));
        let mut frames: Vec<_> = measured.into_iter().filter_map(|frame| or_warn(frame, &mut warnings)?).collect();
        frames.iter_mut().for_each(|frame| frame.join(&mut burst));
        // The first frames of bursts are embedded before the frames that copy from them.
        let (firsts, others): (Vec<_>, Vec<_>) = frames.into_iter().partition(Frame::is_first);
        for frames in [firsts, others] {
            let embed = |frame: &Frame| {
                let embedding = model.map_or(Ok(None), |model| frame.embed(model, cache));
                progress(frame.photo.id);
                embedding
            };
            let embeddings: Vec<_> = frames.par_iter().with_max_len(1).map(embed).collect();
            for (Frame { index, appearance, .. }, embedding) in frames.into_iter().zip(embeddings) {
                looks[index] = Some(Look { appearance, embedding: or_warn(embedding, &mut warnings).flatten() });
            }
        }
    }
    Looks { looks, warnings: warnings.into_iter().collect() }
}

fn or_warn<T>(outcome: Result<T>, warnings: &mut BTreeSet<String>) -> Option<T> {
    let message =
        |error: anyhow::Error| match (error.downcast_ref::<MissingLibheif>(), error.downcast_ref::<io::Error>()) {
            (Some(advice), _) => Some(advice.to_string()),
            (_, Some(cause)) if cause.kind() == io::ErrorKind::NotFound => None,
            _ => Some(format!("{error:#}")),
        };
    outcome.map_err(|error| warnings.extend(message(error))).ok()
}

fn reading(photo: &Photo) -> Option<NaiveDateTime> {
    photo.camera_time?.reading()
}

fn decode(photo: &Photo) -> Result<Picture> {
    match photo.kind {
        MediaKind::Video => Picture::of_clip(&photo.path, SIDE).context("the clip has no frame that can be read"),
        _ => Picture::open(&photo.path, photo.optics.orientation, SIDE),
    }
}

/// A photo between being measured and being embedded.
struct Frame<'a> {
    index: usize,
    photo: &'a Photo,
    appearance: Appearance,
    /// The pixels, if measuring had to decode them.
    picture: Option<Picture>,
    /// The first frame of its burst.
    source: PhotoId,
}

impl<'a> Frame<'a> {
    fn measure(index: usize, photo: &'a Photo, cache: &Cache) -> Result<Option<Self>> {
        let frame = |appearance, picture| Some(Self { index, photo, appearance, picture, source: photo.id });
        if let Some(appearance) = cache.appearance(photo.id) {
            return Ok(frame(appearance, None));
        }
        let picture = match decode(photo) {
            Err(_) if photo.kind == MediaKind::Video => return Ok(None),
            decoded => decoded?,
        };
        let appearance = Appearance::of(&picture);
        cache.put_appearance(photo.id, &appearance)?;
        Ok(frame(appearance, Some(picture)))
    }

    /// Joins the current burst or starts the next. Comparing with the first frame keeps a slow pan from chaining.
    fn join(&mut self, burst: &mut Option<(&'a Photo, Appearance)>) {
        let is_same = |first: &Photo, seen: &Appearance| {
            seen.is_near_duplicate(&self.appearance)
                || (is_retake(first, self.photo) && seen.is_similar(&self.appearance))
        };
        match burst {
            Some((first, seen)) if may_follow(first, self.photo) && is_same(first, seen) => {
                self.source = first.id;
            }
            _ => *burst = Some((self.photo, self.appearance.clone())),
        }
    }

    fn is_first(&self) -> bool {
        self.source == self.photo.id
    }

    fn embed(&self, model: &dyn Encoder, cache: &Cache) -> Result<Option<Embedding>> {
        let subject = Subject::Photo(self.photo.id);
        // New photos can change which frame is the first of a burst.
        let cached = |subject| cache.sourced_embedding(model.id(), subject).filter(|(from, _)| *from == self.source);
        if let Some((_, embedding)) = cached(subject) {
            return Ok(Some(embedding));
        }
        if !self.is_first() {
            cache.share_embedding(model.id(), self.source, self.photo.id)?;
            return Ok(cached(subject).map(|(_, embedding)| embedding));
        }
        let embedding = match &self.picture {
            Some(picture) => model.embed(picture)?,
            None => model.embed(&decode(self.photo)?)?,
        };
        cache.put_embedding(model.id(), subject, self.source, &embedding).map(Some)
    }
}

/// Whether metadata allows two frames in one burst. Screenshots of one app look alike whatever they say.
fn may_follow(first: &Photo, next: &Photo) -> bool {
    let is_soon = match (reading(first), reading(next)) {
        (Some(first), Some(next)) => next - first < BURST_LENGTH,
        (first, next) => first == next,
    };
    is_soon
        && (first.path.parent(), &first.camera) == (next.path.parent(), &next.camera)
        && ![first.kind, next.kind].contains(&MediaKind::Screenshot)
}

/// Whether a camera took two frames within moments. Scans and downloads can share a time, and have no exposure.
fn is_retake(first: &Photo, next: &Photo) -> bool {
    reading(first).zip(reading(next)).is_some_and(|(first, next)| next - first < RETAKE)
        && [first, next].iter().all(|photo| photo.optics.exposure_time.is_some())
}

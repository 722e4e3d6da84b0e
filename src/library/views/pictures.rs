//! Thumbnails and covers, made once and kept in the library's cache.

use super::{
    NotFound, Site,
    index::{Frame, Index},
    spread,
};
use crate::{
    export,
    graph::Record,
    library::{EventView, Library},
    model::{MediaKind, PhotoId},
    vision::{Appearance, Picture},
};
use anyhow::Result;
use itertools::Itertools;
use std::{
    fs,
    path::{Path, PathBuf},
};

/// A cover is the best of at most this many photos.
const CANDIDATES: usize = 8;

/// The sizes in which pictures are sent. None carries any metadata.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Size {
    /// For grids and cards.
    Small,
    /// For the viewer.
    Large,
}

impl Size {
    /// The pixels wanted on the shorter side, and allowed on the longer.
    fn sides(self) -> (u32, u32) {
        match self {
            Self::Small => (360, 560),
            Self::Large => (1360, 2048),
        }
    }
}

impl Library {
    /// A photo as a JPEG file, or `None` if none of its files can be decoded.
    pub(super) fn picture(&self, photo: PhotoId, size: Size) -> Result<Option<Vec<u8>>> {
        // Asked first, because the cache outlives a photo that the library has forgotten.
        self.path_of(photo)?;
        let name = photo.to_string();
        let file = self.folder.join(format!("cache/pictures/{}/{name}-{size}.jpg", &name[..2]));
        cached(&file, || Ok(self.decode(photo, size)?.map(|picture| picture.jpeg(size.sides().1))))
    }

    fn decode(&self, photo: PhotoId, size: Size) -> Result<Option<Picture>> {
        let iri = Record::iri(photo);
        if self.value(iri.as_str(), "mediaKind")? == Some(MediaKind::Video) {
            return Ok(None);
        }
        let (orientation, files) = (self.value(iri.as_str(), "orientation")?, self.graph.files_of(photo)?);
        Ok(files.iter().find_map(|file| Picture::open(&file.path, orientation, size.sides().0).ok()))
    }
}

impl Index {
    /// The photo that stands for an event, if any of its candidates can be decoded.
    pub(super) fn cover(&self, library: &Library, at: usize) -> Result<Option<PhotoId>> {
        // An event's identifier follows from its photos, so the choice holds for as long as that does.
        let file = library.folder.join("cache/covers").join(self.events[at].short_id());
        let choose = || {
            let mut scored = Vec::new();
            for (photo, weight) in self.candidates(library, at)? {
                scored.extend(library.decode(photo, Size::Small)?.map(|picture| (photo, weight + appeal(&picture))));
            }
            Ok(scored.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(id, _)| id.to_string().into_bytes()))
        };
        Ok(cached(&file, choose)?.and_then(|id| String::from_utf8(id).ok()?.parse().ok()))
    }

    /// Photos from the events that matter most, each with the weight of its event.
    fn candidates(&self, library: &Library, at: usize) -> Result<Vec<(PhotoId, f32)>> {
        let events = self.within(at).zip(self.details(library, self.within(at))?).map(|(inner, detail)| {
            let stills = detail.frames.iter().filter(|frame| frame.kind == MediaKind::Still).collect_vec();
            (weight(&self.events[inner], &stills), stills)
        });
        let events = events.filter(|(_, stills)| !stills.is_empty()).sorted_by(|a, b| b.0.total_cmp(&a.0));
        let best = events.take(CANDIDATES / 2).collect_vec();
        let mut candidates = Vec::new();
        for (weight, stills) in &best {
            candidates.extend(spread(stills, CANDIDATES / best.len()).map(|frame| (frame.id, *weight)));
        }
        if candidates.is_empty() {
            candidates.extend(spread(&self.all_frames(library, at)?, CANDIDATES).map(|frame| (frame.id, 0.0)));
        }
        Ok(candidates)
    }
}

/// People keep photographing what matters, so this counts the stretches of five minutes that have a photo, and a burst
/// once. An event with a class, and one at a named place, weigh more.
fn weight(event: &EventView, stills: &[&Frame]) -> f32 {
    let stretch = |frame: &&Frame| frame.time.map(|time| time.timestamp() / 300).ok_or(frame.id);
    (stills.iter().map(stretch).dedup().count() as f32).log2() + f32::from(event.place.is_some()) / 2.0
        - 2.0 * f32::from(event.is_class("Miscellaneous"))
}

/// Higher for a picture that is sharp, varied in colour and wider than tall, as a card is.
fn appeal(picture: &Picture) -> f32 {
    let (Appearance { histogram, sharpness, is_blank, .. }, (width, height)) =
        (Appearance::of(picture), picture.dimensions());
    let total: f32 = histogram.0.iter().copied().map(f32::from).sum();
    let shares = histogram.0.iter().filter(|&&count| count > 0).map(|&count| f32::from(count) / total);
    let entropy: f32 = shares.map(|share| -share * share.log2()).sum();
    if is_blank { f32::MIN } else { entropy + 2.0 * sharpness.min(0.8) + 1.5 * f32::from(width > height) }
}

/// A file of the cache, made if need be. Where the cache cannot be written, only time is lost.
fn cached(file: &Path, make: impl FnOnce() -> Result<Option<Vec<u8>>>) -> Result<Option<Vec<u8>>> {
    if let Some(bytes) = fs::read(file).ok().filter(|bytes| !bytes.is_empty()) {
        return Ok(Some(bytes));
    }
    let made = make()?;
    if let Some(bytes) = &made {
        export::save(file, bytes).ok();
    }
    Ok(made)
}

impl Site {
    /// A photo as a JPEG file, or `None` if none of its files can be decoded.
    pub fn picture(&self, photo: PhotoId, size: Size) -> Result<Option<Vec<u8>>> {
        self.library.picture(photo, size)
    }

    /// The same for the photo that stands for an event.
    pub fn cover(&self, id: &str, size: Size) -> Result<Option<Vec<u8>>> {
        let cover = self.index.cover(&self.library, self.index.find(&self.library, id)?)?;
        cover.map_or(Ok(None), |photo| self.picture(photo, size))
    }

    /// The file of a video that a scan has read. A metadata table could name any file, so its rows have none.
    pub fn video(&self, photo: PhotoId) -> Result<PathBuf> {
        let is_video = self.library.value(Record::iri(photo).as_str(), "mediaKind")? == Some(MediaKind::Video);
        let mut files = self.library.graph.files_of(photo)?.into_iter();
        let file = files.find(|file| is_video && file.table.is_none() && file.path.is_file());
        Ok(file.ok_or_else(|| NotFound(format!("video {photo}")))?.path)
    }
}

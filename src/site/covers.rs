//! The picture that stands for an event, and the files of photos and clips as the server sends them.

use super::{
    Site, spread,
    tree::{EventTree, Frame},
};
use crate::{
    error::LibraryError,
    graph::Record,
    model::{MediaKind, PhotoId, lore},
    pictures::{Size, cached, decode, thumbnail},
    story::StoredEvent,
    vision::{Appearance, Picture},
    workspace::Workspace,
};
use anyhow::Result;
use itertools::Itertools;
use std::path::PathBuf;

/// A cover is the best of at most this many photos.
const CANDIDATES: usize = 8;

impl EventTree {
    /// The photo that stands for an event, if any of its candidates can be decoded.
    pub(super) fn cover(&self, workspace: &Workspace, at: usize) -> Result<Option<PhotoId>> {
        // An event's identifier follows from its photos, so the choice holds for as long as that does.
        let file = workspace.cache("covers").join(self.events[at].short_id());
        let choose = || {
            let mut scored = Vec::new();
            for (photo, weight) in self.candidates(workspace, at)? {
                scored.extend(decode(workspace, photo, Size::Small)?.map(|picture| (photo, weight + appeal(&picture))));
            }
            Ok(scored.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(id, _)| id.to_string().into_bytes()))
        };
        Ok(cached(&file, choose)?.and_then(|id| String::from_utf8(id).ok()?.parse().ok()))
    }

    /// Photos from the events that matter most, each with the weight of its event.
    fn candidates(&self, workspace: &Workspace, at: usize) -> Result<Vec<(PhotoId, f32)>> {
        let events = self.within(at).zip(self.details(workspace, self.within(at))?).map(|(inner, detail)| {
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
            candidates.extend(spread(&self.all_frames(workspace, at)?, CANDIDATES).map(|frame| (frame.id, 0.0)));
        }
        Ok(candidates)
    }
}

/// People keep photographing what matters, so this counts the stretches of five minutes that have a photo, and a burst
/// once. An event with a class, and one at a named place, weigh more.
fn weight(event: &StoredEvent, stills: &[&Frame]) -> f32 {
    let stretch = |frame: &&Frame| frame.time.map(|time| time.timestamp() / 300).ok_or(frame.id);
    (stills.iter().map(stretch).dedup().count() as f32).log2() + f32::from(event.place.is_some()) / 2.0
        - 2.0 * f32::from(event.is_miscellaneous())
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

impl Site {
    /// A photo as a JPEG file, or `None` if none of its files can be decoded.
    pub fn picture(&self, photo: PhotoId, size: Size) -> Result<Option<Vec<u8>>> {
        thumbnail(&self.workspace, photo, size)
    }

    /// The same for the photo that stands for an event.
    pub fn cover(&self, id: &str, size: Size) -> Result<Option<Vec<u8>>> {
        let cover = self.tree.cover(&self.workspace, self.tree.find(&self.workspace, id)?)?;
        cover.map_or(Ok(None), |photo| self.picture(photo, size))
    }

    /// The file of a video that a scan has read. A metadata table could name any file, so its rows have none.
    pub fn video(&self, photo: PhotoId) -> Result<PathBuf> {
        let is_video = self.story().value(Record::iri(photo).as_str(), lore::mediaKind)? == Some(MediaKind::Video);
        let mut files = self.workspace.graph.files_of(photo)?.into_iter();
        let file = files.find(|file| is_video && file.table.is_none() && file.path.is_file());
        Ok(file.ok_or_else(|| LibraryError::NotFound(format!("video {photo}")))?.path)
    }
}

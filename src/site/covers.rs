//! The pictures that stand for an event, and the files of photos and clips as the server sends them.

use super::{Page, Site, timeline::strip, tree::Frame};
use crate::{
    error::LibraryError,
    graph::Record,
    highlights::{self, USUAL_COUNT},
    model::{MediaKind, PhotoId, lore},
    pictures::{Size, cached, decode, thumbnail},
    story::{Listed, Tree},
    workspace::Workspace,
};
use anyhow::Result;
use itertools::Itertools;
use serde_json::json;
use std::{cmp::Reverse, path::PathBuf};

/// A cover is one of this many highlights.
const CANDIDATES: usize = 3;

/// Why there is no picture to show.
#[derive(Clone, Copy, strum::Display)]
pub enum Lack {
    #[strum(to_string = "File not found")]
    File,
    #[strum(to_string = "No preview")]
    Preview,
}

/// The best of an event's photos that is wider than tall, as a card is. `None` if no candidate can be decoded.
pub(super) fn cover(workspace: &Workspace, tree: &Tree, photos: &[Listed], at: usize) -> Result<Option<PhotoId>> {
    let photos = Listed::within(photos, tree, at);
    // An event's identifier follows from its photos, so the choice holds for as long as that and their ratings do.
    let ratings = photos.iter().filter_map(|photo| Some(format!("{}{}", photo.id, photo.rating?.0))).join("");
    let name = format!("{}-{}", tree.events[at].short_id(), &blake3::hash(ratings.as_bytes()).to_hex()[..8]);
    let choose = || {
        let mut decoded = Vec::new();
        for photo in highlights::choose(workspace, tree, photos, CANDIDATES)? {
            let size = decode(workspace, photo.id, Size::Small)?.map(|picture| picture.dimensions());
            decoded.extend(size.map(|(width, height)| (Reverse((photo.rating, width > height)), photo.id)));
        }
        Ok(decoded.into_iter().min_by_key(|(preference, _)| *preference).map(|(_, id)| id.to_string().into_bytes()))
    };
    Ok(cached(&workspace.cache("covers").join(name), choose)?.and_then(|id| String::from_utf8(id).ok()?.parse().ok()))
}

impl Site {
    /// A photo as a JPEG file.
    pub fn picture(&self, photo: PhotoId, size: Size) -> Result<Result<Vec<u8>, Lack>> {
        let Some(jpeg) = thumbnail(&self.workspace, photo, size)? else {
            let is_there = self.workspace.graph.files_of(photo)?.iter().any(|file| file.path.exists());
            return Ok(Err(if is_there { Lack::Preview } else { Lack::File }));
        };
        Ok(Ok(jpeg))
    }

    /// The same for the photo that stands for an event.
    pub fn cover(&self, id: &str, size: Size) -> Result<Result<Vec<u8>, Lack>> {
        let (at, photos) = (self.tree.find(&self.workspace, id)?, self.photos()?);
        let first = Listed::within(photos, &self.tree, at).first().map(|photo| photo.id);
        cover(&self.workspace, &self.tree, photos, at)?
            .or(first)
            .map_or(Ok(Err(Lack::File)), |it| self.picture(it, size))
    }

    /// An occasion in a few photos, in order of time.
    pub fn highlights(&self, id: &str) -> Result<Page> {
        let Self { tree, workspace, .. } = self;
        let at = tree.find(workspace, id)?;
        let mut chosen = highlights::choose(workspace, tree, Listed::within(self.photos()?, tree, at), USUAL_COUNT)?;
        chosen.sort_by_key(|photo| (photo.time.is_none(), photo.time.map(|time| time.instant())));
        let shown = |photo: &&Listed| json!({ "strip": strip(&[Frame::from(*photo)], 1), "event": photo.event.map(|event| &tree.events[event]) });
        let data = json!({ "event": tree.events[at], "trail": tree.trail(at), "shown": chosen.iter().map(shown).collect_vec() });
        Ok(Page::new("highlights.html", data))
    }

    /// The file of a video that a scan has read. A metadata table could name any file, so its rows have none.
    pub fn video(&self, photo: PhotoId) -> Result<PathBuf> {
        let is_video = self.story().value(Record::iri(photo).as_str(), lore::mediaKind)? == Some(MediaKind::Video);
        let mut files = self.workspace.graph.files_of(photo)?.into_iter();
        let file = files.find(|file| is_video && file.table.is_none() && file.path.is_file());
        Ok(file.ok_or_else(|| LibraryError::NotFound(format!("video {photo}")))?.path)
    }
}

//! Pictures for pages, made once and kept in the library's cache.

use super::THUMBNAILS;
use crate::{
    file,
    graph::Record,
    model::{MediaKind, PhotoId, lore},
    story::Story,
    vision::Picture,
    workspace::Workspace,
};
use anyhow::Result;
use std::{fs, path::Path};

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

/// A photo as a JPEG file, or `None` if none of its files can be decoded.
pub fn thumbnail(workspace: &Workspace, photo: PhotoId, size: Size) -> Result<Option<Vec<u8>>> {
    // The cache may still hold what a file showed before it was edited.
    Story::of(&workspace.graph).path_of(photo)?;
    let name = photo.to_string();
    let file = workspace.cache(THUMBNAILS).join(format!("{}/{name}-{size}.jpg", &name[..2]));
    cached(&file, || Ok(decode(workspace, photo, size)?.map(|picture| picture.jpeg(size.sides().1))))
}

/// A photo's pixels or a clip's frame, from the first of its files that can be decoded.
pub fn decode(workspace: &Workspace, photo: PhotoId, size: Size) -> Result<Option<Picture>> {
    let story = Story::of(&workspace.graph);
    let iri = Record::iri(photo);
    let files = workspace.graph.files_of(photo)?;
    if story.value(iri.as_str(), lore::mediaKind)? == Some(MediaKind::Video) {
        return Ok(files.iter().find_map(|file| Picture::of_clip(&file.path, size.sides().0)));
    }
    let orientation = story.value(iri.as_str(), lore::orientation)?;
    Ok(files.iter().find_map(|file| Picture::open(&file.path, orientation, size.sides().0).ok()))
}

/// A file of the cache, made if need be. Where the cache cannot be written, only time is lost.
pub fn cached(path: &Path, make: impl FnOnce() -> Result<Option<Vec<u8>>>) -> Result<Option<Vec<u8>>> {
    if let Some(bytes) = fs::read(path).ok().filter(|bytes| !bytes.is_empty()) {
        return Ok(Some(bytes));
    }
    let made = make()?;
    if let Some(bytes) = &made {
        file::save(path, bytes).ok();
    }
    Ok(made)
}

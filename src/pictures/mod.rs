//! What a library computes from its pictures and keeps in its cache: embeddings and thumbnails.

mod comparer;
mod embeddings;
mod thumbnails;

pub use comparer::Comparer;
pub use embeddings::{Embeddings, look, model_at_hand};
pub use thumbnails::{Size, cached, decode, thumbnail};

use crate::{model::PhotoId, vision::Cache, workspace::Workspace};
use anyhow::Result;
use std::{fs, path::Path};

/// Their folders in the cache.
const LOOKS: &str = "looks";
const THUMBNAILS: &str = "pictures";

/// Removes all that was made from the pictures of other photos than these.
pub fn retain(workspace: &Workspace, is_kept: impl Fn(PhotoId) -> bool) -> Result<()> {
    let files = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    for thumbnail in files(&workspace.cache(THUMBNAILS)).flat_map(|folder| files(&folder)) {
        let photo = thumbnail.file_name().and_then(|name| name.to_str()?.split('-').next()?.parse().ok());
        if !photo.is_some_and(&is_kept) {
            fs::remove_file(thumbnail)?;
        }
    }
    let looks = workspace.cache(LOOKS);
    if looks.exists() { Cache::open(&looks)?.retain(is_kept) } else { Ok(()) }
}

//! The tracks by their own clocks. One that was fitted to the photos would confirm a wrong camera.

use super::{
    Context, ContextKind,
    track::{self, Track},
};
use crate::model::{Fix, Instant};
use std::{path::Path, sync::OnceLock};

/// The track files, read when first asked.
pub struct Tracks<'a> {
    paths: Vec<&'a Path>,
    tracks: OnceLock<Vec<Track>>,
}

impl<'a> Tracks<'a> {
    /// The tracks among some context files.
    pub fn new(contexts: &'a [Context]) -> Self {
        let tracks = contexts.iter().filter(|context| context.kind == ContextKind::Track);
        Self { paths: tracks.map(|context| context.path.as_path()).collect(), tracks: OnceLock::new() }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }

    /// The position at an instant, unless the tracks of two devices are in different places then. A file that cannot
    /// be read says nothing here; its import reports why.
    pub fn at(&self, instant: Instant) -> Option<Fix> {
        let tracks = self.tracks.get_or_init(|| {
            self.paths.iter().filter_map(|path| track::read(path, &mut Vec::new()).ok()).flatten().collect()
        });
        Fix::agreed(&tracks.iter().filter_map(|track| track.at(instant)).collect::<Vec<_>>())
    }
}

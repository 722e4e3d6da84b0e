//! The tracks by their own clocks. One that was fitted to the photos would confirm a wrong camera.

use super::{
    Context, ContextKind,
    track::{self, Track},
};
use crate::model::{Fix, Instant};
use std::sync::OnceLock;

/// The tracks among some context files. A file that cannot be read has none here; its import reports why.
pub fn read_tracks(contexts: &[Context]) -> Vec<Track> {
    let files = contexts.iter().filter(|context| context.kind == ContextKind::Track);
    files.filter_map(|file| track::read(&file.path, &mut Vec::new()).ok()).flatten().collect()
}

/// The track files, read when first asked.
pub struct Tracks<'a> {
    contexts: &'a [Context],
    tracks: OnceLock<Vec<Track>>,
}

impl<'a> Tracks<'a> {
    /// The tracks among some context files.
    pub fn new(contexts: &'a [Context]) -> Self {
        Self { contexts, tracks: OnceLock::new() }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.contexts.iter().all(|context| context.kind != ContextKind::Track)
    }

    /// The position at an instant, unless the tracks of two devices are in different places then.
    pub fn at(&self, instant: Instant) -> Option<Fix> {
        let tracks = self.tracks.get_or_init(|| read_tracks(self.contexts));
        Fix::agreed(&tracks.iter().filter_map(|track| track.at(instant)).collect::<Vec<_>>())
    }
}

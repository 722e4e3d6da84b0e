//! One person's folder, enriched from the other cameras of an occasion.

use super::{Site, spread};
use crate::{
    library::{Enriched, Seeded},
    pages::Page,
};
use anyhow::Result;
use itertools::Itertools;
use serde_json::{Value, json};
use std::{
    collections::BTreeMap,
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

/// The folders of an occasion are found from at most this many of its photos.
const SAMPLE: usize = 1200;

/// The occasion and folder that were last asked for, so that a slider repeats only the choosing.
pub type LastSeed = Mutex<Option<((usize, String), Arc<Seeded>)>>;

impl Site {
    /// The folders that can be the seed of an occasion, and what enrichment adds to one of them.
    pub fn enrichment(&self, id: &str, seed: Option<&str>, a: f64, b: f64) -> Result<Page> {
        let at = self.index.find(&self.library, id)?;
        let mut folders = Vec::new();
        for frame in spread(&self.index.all_frames(&self.library, at)?, SAMPLE) {
            let path = self.library.path_of(frame.id)?;
            folders.extend(Path::new(&path).parent().map(|folder| folder.to_string_lossy().into_owned()));
        }
        let folders = folders.into_iter().sorted().dedup().collect_vec();
        let seed = seed.filter(|seed| folders.iter().any(|folder| folder == seed));
        let result = seed.map(|seed| self.enriched(self.seeded(at, seed)?.enrich(a, b)?)).transpose()?;
        let data = json!({
            "event": self.index.events[at], "trail": self.index.trail(at),
            "folders": folders, "seed": seed, "a": a, "b": b, "result": result,
        });
        Ok(Page::new("enrich.html", data))
    }

    fn seeded(&self, at: usize, seed: &str) -> Result<Arc<Seeded>> {
        let (mut last, key) = (self.last_seed.lock().unwrap_or_else(PoisonError::into_inner), (at, seed.to_owned()));
        let seeded = match last.take().filter(|last| last.0 == key) {
            Some((_, seeded)) => seeded,
            None => Arc::new(self.library.seeded(Path::new(seed), Some(&self.index.events[at].id), None)?),
        };
        Ok(last.insert((key, seeded)).1.clone())
    }

    fn enriched(&self, enriched: Enriched) -> Result<Value> {
        let added: BTreeMap<_, _> = enriched.added.iter().map(|added| (&added.path, added)).collect();
        let mut collection = Vec::new();
        for path in &enriched.collection {
            let photo = self.library.photo_with_path(path)?;
            collection.extend(photo.map(|id| json!({ "id": id.to_string(), "added": added.get(path) })));
        }
        let count = |kind: &str| enriched.added.iter().filter(|added| added.kind == kind).count();
        Ok(json!({
            "collection": collection,
            "own": enriched.collection.len() - enriched.added.len(),
            "similar": count("similar"),
            "different": count("different"),
            "missing": enriched.missing_similar + enriched.missing_different,
        }))
    }
}

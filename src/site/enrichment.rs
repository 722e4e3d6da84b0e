//! One person's folder, enriched from the other cameras of an occasion.

use super::{Page, Site};
use crate::{
    enrichment::{Enriched, Seeded},
    graph::Record,
};
use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use std::{
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

/// The records of each occasion, packed to a third of their size.
pub type PackedRecords = FxHashMap<usize, Vec<u8>>;

/// The occasion and folder that were last asked for, so that a slider repeats only the choosing.
pub type LastSeed = Mutex<Option<((usize, String), Arc<Seeded>)>>;

impl Site {
    /// The folders that can be the seed of an occasion, and what enrichment adds to one of them.
    pub fn enrichment(&self, id: &str, seed: Option<&str>, a: f64, b: f64) -> Result<Page> {
        let at = self.tree.find(&self.workspace, id)?;
        let records = self.records_of(at)?;
        let folders = records.iter().filter_map(|record| record.photo.path.parent()).map(Path::to_string_lossy);
        let folders = folders.unique().sorted().collect_vec();
        let seed = seed.filter(|seed| folders.iter().any(|folder| folder == seed));
        let result = seed.map(|seed| self.seeded(at, seed, &records)?.enrich(a, b)).transpose()?;
        let result = result.map(|enriched| shown(&enriched, &records));
        let (library, event) = (self.workspace.folder.to_string_lossy(), self.tree.events[at].short_id());
        let (a_text, b_text) = (a.to_string(), b.to_string());
        let command = seed.and_then(|seed| {
            let words = ["photolore", "--library", &library, "enrich", "--seed", seed, "--occasion", event];
            shlex::try_join(words.into_iter().chain(["-a", &a_text, "-b", &b_text, "--copy", "enriched"])).ok()
        });
        let data = json!({
            "command": command,
            "event": self.tree.events[at], "trail": self.tree.trail(at),
            "folders": folders, "seed": seed, "a": a, "b": b, "result": result,
        });
        Ok(Page::new("enrich.html", data))
    }

    /// What [`Site::enrichment`] shows for one of the occasion's folders.
    pub fn enriched(&self, id: &str, seed: &str, a: f64, b: f64) -> Result<Enriched> {
        let at = self.tree.find(&self.workspace, id)?;
        self.seeded(at, seed, &self.records_of(at)?)?.enrich(a, b)
    }

    /// An occasion's records. The library gives only all records at once, so they are sorted out the first time.
    fn records_of(&self, at: usize) -> Result<Vec<Record>> {
        let rolls = self.packed_records.get(|| {
            let (tree, records) = (&self.tree, self.workspace.graph.records()?);
            let occasion = |record: &Record| {
                let event = tree.at(record.settled.event.as_ref()?.as_str())?;
                tree.outward(event).find(|&outer| tree.events[outer].is_occasion())
            };
            let rolls = records.iter().filter_map(|record| Some((occasion(record)?, record))).into_group_map();
            rolls.into_par_iter().map(|(at, roll)| Ok((at, postcard::to_extend(&roll, Vec::new())?))).collect()
        })?;
        Ok(rolls.get(&at).map(|roll| postcard::from_bytes(roll)).transpose()?.unwrap_or_default())
    }

    fn seeded(&self, at: usize, seed: &str, records: &[Record]) -> Result<Arc<Seeded>> {
        let (mut last, key) = (self.last_seed.lock().unwrap_or_else(PoisonError::into_inner), (at, seed.to_owned()));
        let events = &self.tree.events[self.tree.within(at)];
        let seeded = match last.take().filter(|last| last.0 == key) {
            Some((_, seeded)) => seeded,
            None => Arc::new(Seeded::within(&self.workspace, records.to_vec(), Path::new(seed), events, None)?),
        };
        Ok(last.insert((key, seeded)).1.clone())
    }
}

fn shown(enriched: &Enriched, records: &[Record]) -> Value {
    let ids: FxHashMap<_, _> =
        records.iter().map(|record| (record.photo.path.to_string_lossy(), record.photo.id)).collect();
    let added: FxHashMap<_, _> = enriched.added.iter().map(|added| (&added.path, added)).collect();
    let photo = |path: &String| json!({ "id": ids[path.as_str()].to_string(), "added": added.get(path) });
    let count = |kind: &str| enriched.added.iter().filter(|added| added.kind == kind).count();
    json!({
        "collection": enriched.collection.iter().map(photo).collect_vec(),
        "own": enriched.collection.len() - enriched.added.len(),
        "similar": count("similar"),
        "different": count("different"),
        "missing": enriched.missing_similar + enriched.missing_different,
    })
}

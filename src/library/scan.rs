//! Reads new and changed files into the graph, follows moves, and forgets on request.

use super::{Library, captures::Captures, pipeline, resolve, resolve_gone, settings::remember};
use crate::{
    graph::{Change, File, Record, Settled, terms},
    media::{self, Entry},
    model::{Photo, PhotoId},
    sources::stamp,
};
use anyhow::{Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

/// This many records go into the store at a time, so that a scan that is killed keeps most of its work.
const BATCH: usize = 25_000;

pub(super) const UNREADABLE: &str = "unreadable files";

/// What a scan did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ScanSummary {
    /// Files that were new or had changed.
    pub read: usize,
    /// Files that had not changed.
    pub unchanged: usize,
    /// Known files that were found in another place.
    pub moved: usize,
    /// Known files that were not found. They stay in the library.
    pub missing: usize,
    /// What was passed over, by reason.
    pub skipped: BTreeMap<String, usize>,
}

/// What lies under some paths.
#[derive(Default)]
pub(super) struct Survey {
    roots: Vec<PathBuf>,
    entries: Vec<Entry>,
    tables: Vec<PathBuf>,
    skipped: BTreeMap<String, usize>,
}

impl Survey {
    /// Changes whenever a scan would find something to do.
    pub fn digest(&self, hasher: &mut blake3::Hasher) {
        for entry in &self.entries {
            hasher.update(entry.path.as_os_str().as_encoded_bytes()).update(&entry.stamp.to_le_bytes());
        }
        hasher.update(format!("{:?}", self.tables.iter().map(|table| stamp(table)).collect_vec()).as_bytes());
    }

    /// The summary of a scan that had nothing to do.
    pub fn unchanged(self) -> ScanSummary {
        ScanSummary { unchanged: self.entries.len(), skipped: self.skipped, ..ScanSummary::default() }
    }
}

impl Library {
    /// Reads folders, files and metadata tables into the graph, and remembers them.
    pub fn scan(&mut self, paths: &[PathBuf]) -> Result<ScanSummary> {
        let paths: Vec<_> = paths.iter().map(|path| resolve(path)).try_collect()?;
        let stored = self.graph.records()?;
        let (mut records, summary) = self.read(self.survey(&paths)?, &stored)?;
        remember(&mut self.settings.paths, paths);
        self.settings.save(&self.folder)?;
        self.store_settled(&stored, &mut records)?;
        Ok(summary)
    }

    /// Removes from the library the photos under some paths, or those whose files are gone. No file is touched.
    /// Returns how many files were forgotten.
    pub fn forget(&mut self, paths: &[PathBuf], only_missing: bool) -> Result<usize> {
        let paths: Vec<_> = paths.iter().map(|path| resolve_gone(path)).try_collect()?;
        let is_named = |path: &Path| paths.iter().any(|root| path.starts_with(root));
        let is_forgotten = |file: &File| {
            let origin = file.table.as_ref().unwrap_or(&file.path);
            (paths.is_empty() || is_named(origin) || is_named(&file.path)) && !(only_missing && origin.exists())
        };
        let stored = self.graph.records()?;
        let mut records = stored.clone();
        let count =
            records.iter_mut().map(|record| record.files.extract_if(.., |file| is_forgotten(file)).count()).sum();
        let known = self.settings.paths.len();
        self.settings.paths.retain(|path| !is_forgotten(&File { path: path.clone(), stamp: 0, table: None }));
        ensure!(
            count > 0 || only_missing || known > self.settings.paths.len(),
            "the library has nothing under {}",
            paths.iter().map(|path| path.display()).join(", ")
        );
        if !only_missing {
            self.settings.undeclare(&paths);
            // Otherwise the next scan of the folder above would bring them back.
            let inner = paths
                .iter()
                .filter(|path| path.exists() && self.settings.paths.iter().any(|root| path.starts_with(root)));
            remember(&mut self.settings.forgotten, inner.cloned().collect_vec());
        }
        self.settings.save(&self.folder)?;
        tidy(&mut records);
        self.store_settled(&stored, &mut records)?;
        if stored.iter().any(|record| record.settled.event.is_some()) {
            self.narrate(&super::Request::default())?;
        }
        Ok(count)
    }

    pub(super) fn survey(&self, paths: &[PathBuf]) -> Result<Survey> {
        self.progress.begin("Looking for photos", None);
        let mut survey = Survey { roots: paths.to_vec(), ..Survey::default() };
        for path in paths {
            if !path.exists() {
                self.progress.warn(&format!("{} is not there; its photos stay in the library", path.display()));
            } else if media::is_table(path) {
                survey.tables.push(path.clone());
            } else if !paths
                .iter()
                .any(|outer| outer != path && path.starts_with(outer) && !self.is_forgotten(path, outer))
            {
                let mut listing = media::walk(path)?;
                self.warn_all(&listing.warnings);
                listing.entries.retain(|entry| !self.is_forgotten(&entry.path, path));
                survey.entries.extend(listing.entries);
                listing
                    .skipped
                    .into_iter()
                    .for_each(|(reason, count)| *survey.skipped.entry(reason.to_string()).or_default() += count);
            }
        }
        Ok(survey)
    }

    /// A forgotten path is passed over unless it is itself named.
    fn is_forgotten(&self, path: &Path, root: &Path) -> bool {
        self.settings.forgotten.iter().any(|forgotten| path.starts_with(forgotten) && !root.starts_with(forgotten))
    }

    /// The records as they are after reading what is new.
    pub(super) fn read(&self, survey: Survey, stored: &[Record]) -> Result<(Vec<Record>, ScanSummary)> {
        let known: FxHashMap<&Path, &File> =
            stored.iter().flat_map(|record| &record.files).map(|file| (file.path.as_path(), file)).collect();
        let is_current = |entry: &&Entry| {
            known.get(entry.path.as_path()).is_some_and(|file| file.stamp == entry.stamp && file.table.is_none())
        };
        let present: FxHashSet<&Path> = survey.entries.iter().map(|entry| entry.path.as_path()).collect();
        let (unchanged, mut wanted): (Vec<&Entry>, Vec<&Entry>) = survey.entries.iter().partition(is_current);
        let mut summary =
            ScanSummary { unchanged: unchanged.len(), skipped: survey.skipped.clone(), ..ScanSummary::default() };
        let mut found = self.read_entries(&wanted, &mut summary);
        summary.read = found.len();
        // Copies can differ in their sidecars, so when one changes all are read, and the same one wins in any order.
        let changed: FxHashSet<PhotoId> = found.iter().map(|(photo, _)| photo.id).collect();
        let copies: FxHashSet<&Path> = stored
            .iter()
            .filter(|record| changed.contains(&record.photo.id))
            .flat_map(|record| &record.files)
            .map(|file| file.path.as_path())
            .collect();
        wanted = unchanged.into_iter().filter(|entry| copies.contains(entry.path.as_path())).collect();
        found.extend(self.read_entries(&wanted, &mut summary));
        for path in &survey.tables {
            let table = media::read_table(path)?;
            self.warn_all(&table.warnings);
            // The file itself says more than a row about it.
            let rows = table.photos.into_iter().filter(|photo| {
                !present.contains(photo.path.as_path())
                    && known.get(photo.path.as_path()).is_none_or(|file| file.table.is_some())
            });
            let before = found.len();
            found.extend(
                rows.map(|photo| (File { path: photo.path.clone(), stamp: 0, table: Some(path.clone()) }, photo))
                    .map(|(file, photo)| (photo, file)),
            );
            summary.read += found.len() - before;
        }
        let replaced: FxHashSet<PathBuf> = found.iter().map(|(_, file)| file.path.clone()).collect();
        let mut records: BTreeMap<PhotoId, Record> =
            stored.iter().map(|record| (record.photo.id, record.clone())).collect();
        records.values_mut().for_each(|record| record.files.retain(|file| !replaced.contains(&file.path)));
        for (id, copies) in found.into_iter().into_group_map_by(|(photo, _)| photo.id) {
            let richness = |photo: &Photo| {
                (
                    photo.camera_time.is_some(),
                    photo.fix.is_some(),
                    photo.time_source == crate::model::TimeSource::Sidecar,
                    photo.keywords.len() + photo.people.len() + photo.caption.iter().count(),
                )
            };
            let (photos, files): (Vec<_>, Vec<_>) = copies.into_iter().unzip();
            let Some(photo) =
                photos.into_iter().max_by(|a, b| richness(a).cmp(&richness(b)).then_with(|| b.path.cmp(&a.path)))
            else {
                continue;
            };
            let record = records.entry(id).or_insert_with(|| Record {
                photo: Photo::default(),
                files: Vec::new(),
                settled: Settled::default(),
            });
            // A copy on a drive that is not mounted has not moved.
            let has_moved =
                |file: &mut File| file.table.is_none() && !file.path.exists() && !self.is_offline(&file.path);
            summary.moved += record.files.extract_if(.., has_moved).count().min(files.len());
            record.files.extend(files);
            record.photo = photo;
        }
        let mut records = records.into_values().collect_vec();
        tidy(&mut records);
        let is_missing = |file: &&File| {
            file.table.is_none()
                && !present.contains(file.path.as_path())
                && survey.roots.iter().any(|root| file.path.starts_with(root))
        };
        summary.missing = records.iter().flat_map(|record| &record.files).filter(is_missing).count();
        summary.read -= summary.moved.min(summary.read);
        Ok((records, summary))
    }

    /// Whether a path lies on what looks like an empty mount point.
    fn is_offline(&self, path: &Path) -> bool {
        self.settings
            .paths
            .iter()
            .any(|root| path.starts_with(root) && root.read_dir().is_ok_and(|mut entries| entries.next().is_none()))
    }

    fn read_entries(&self, entries: &[&Entry], summary: &mut ScanSummary) -> Vec<(Photo, File)> {
        if !entries.is_empty() {
            self.progress.begin("Reading photos", Some(entries.len() as u64));
        }
        let readings: Vec<_> =
            entries.par_iter().map(|entry| media::read(entry)).inspect(|_| self.progress.advance(1)).collect();
        let mut found = Vec::new();
        for (entry, reading) in entries.iter().zip(readings) {
            match reading {
                Ok(reading) => {
                    self.warn_all(&reading.warnings);
                    found.push((reading.photo, File { path: entry.path.clone(), stamp: entry.stamp, table: None }));
                }
                Err(error) => {
                    self.progress.warn(&format!("{error:#}"));
                    *summary.skipped.entry(UNREADABLE.to_owned()).or_default() += 1;
                }
            }
        }
        found
    }

    /// Gives a time and a position to the records that no story has settled, and stores what differs.
    fn store_settled(&self, stored: &[Record], records: &mut [Record]) -> Result<()> {
        if stored == records {
            return Ok(());
        }
        let captures = Captures::of(records);
        let mut shots = captures.shots(0..captures.photos.len());
        pipeline::settle_own(&mut shots);
        pipeline::settle_together(&mut shots, false);
        for (record, settled) in records.iter_mut().zip(captures.settled(shots.iter().enumerate())) {
            let is_unchanged = Record::find(stored, record.photo.id)
                .is_some_and(|old| Photo { path: record.photo.path.clone(), ..old.photo.clone() } == record.photo);
            if record.settled.event.is_none() || settled.version_of.is_some() || !is_unchanged {
                record.settled =
                    Settled { event: record.settled.event.take(), cluster: record.settled.cluster.take(), ..settled };
            }
        }
        self.store(stored, records, Change { insert: captures.device_quads().0, ..Change::default() })
    }

    /// Stores the difference between two sorted lists of records, beginning with a change that is already gathered.
    pub(super) fn store(&self, stored: &[Record], records: &[Record], mut change: Change) -> Result<()> {
        let pairs = stored
            .iter()
            .merge_join_by(records, |old, new| old.photo.id.cmp(&new.photo.id))
            .map(|pair| pair.left_and_right());
        let changed = pairs.filter(|(old, new)| old != new).collect_vec();
        self.progress.begin("Storing photos", Some(changed.len() as u64));
        // The story no longer matches the photos, whatever files the next run finds.
        self.graph.note_made_from(&mut change, &terms::story(), None)?;
        let cameras = |records: &'_ [Record]| {
            records.iter().map(|record| &record.photo.camera).unique().flat_map(Record::camera_quads).collect_vec()
        };
        let mut shared = Change::default();
        shared.replace(cameras(stored), cameras(records));
        change.insert.extend(shared.insert);
        for batch in changed.chunks(BATCH) {
            let quads = |record: &Option<&Record>| record.map(Record::quads).unwrap_or_default();
            for (old, new) in batch.par_iter().map(|(old, new)| (quads(old), quads(new))).collect::<Vec<_>>() {
                change.replace(old, new);
            }
            self.graph.apply(std::mem::take(&mut change))?;
            self.progress.advance(batch.len() as u64);
        }
        change.remove.extend(shared.remove);
        self.graph.apply(change)
    }
}

/// Drops the records that have no file left, and gives each the form in which the store returns it.
fn tidy(records: &mut Vec<Record>) {
    records.retain(|record| !record.files.is_empty());
    for record in records {
        record.files.sort();
        record.photo.path = record.files[0].path.clone();
    }
}

//! Files to records: finds what is new, changed or moved, reads it, and forgets photos on request.

mod forget;
mod merge;
mod record_set;
mod survey;

pub use forget::forget;
pub use record_set::RecordSet;
pub use survey::Survey;

use crate::{
    corrections::{self, Correction},
    graph::{File, Record},
    media::{self, Entry, Skip},
    model::{Photo, fingerprint},
    pictures,
    sources::stamp,
    story::Story,
    workspace::{Workspace, extend_distinct, resolve},
};
use anyhow::Result;
use itertools::Itertools;
use merge::{ReadFile, merge};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::{
    collections::BTreeMap,
    ffi::OsStr,
    path::{Path, PathBuf},
};

/// A table of this name lists all the photos that its source has, so a row that it no longer has is forgotten.
pub const COMPLETE_TABLE: &str = "immich/photos/assets.json";
const UNREADABLE: &str = "unreadable files";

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

impl ScanSummary {
    /// Whether a file could not be read. It may be different next time, although nothing about it has changed.
    pub(crate) fn has_unreadable(&self) -> bool {
        self.skipped.contains_key(UNREADABLE)
    }
}

/// Reads some paths into the graph and remembers them, without telling their story.
pub fn scan(workspace: &mut Workspace, paths: &[PathBuf]) -> Result<ScanSummary> {
    let paths: Vec<_> = paths.iter().map(|path| resolve(path)).try_collect()?;
    let mut records = RecordSet::load(&workspace.graph)?;
    let survey = Survey::of(&workspace.settings, &*workspace.progress, &paths)?;
    let summary = read(workspace, &survey, &mut records)?;
    extend_distinct(&mut workspace.settings.paths, paths);
    workspace.save_settings()?;
    store(workspace, records).map(|()| summary)
}

fn store(workspace: &Workspace, records: RecordSet) -> Result<()> {
    if records.is_stored() {
        return Ok(());
    }
    workspace.progress.begin("Storing photos", None);
    records.store_untold(&workspace.graph)
}

/// Reads what a survey shows to be new into the records. The settings follow folders that have moved.
pub fn read(workspace: &mut Workspace, survey: &Survey, records: &mut RecordSet) -> Result<ScanSummary> {
    complete_corrections(workspace, records.records())?;
    let mut summary = ScanSummary { skipped: survey.skipped.clone(), ..ScanSummary::default() };
    let (known, present): (KnownFiles, FxHashSet<&OsStr>) = rayon::join(
        || known_files(records.records()),
        || survey.entries.iter().map(|entry| entry.path.as_os_str()).collect(),
    );
    let (mut found, trashed) = read_changed(workspace, survey, records.records(), &known, &mut summary);

    let tables = survey.tables.iter().map(|path| (path, fingerprint(&stamp(path)).to_string()));
    let tables = tables.filter(|(path, stamp)| records.now.tables.get(*path) != Some(stamp)).collect_vec();
    // A file says more than a row about it.
    let is_read_itself =
        |path: &OsStr| present.contains(path) || known.get(path).is_some_and(|(_, file)| file.table.is_none());
    let (mut complete, mut listed) = (Vec::new(), FxHashSet::default());
    for (table, _) in &tables {
        let rows = read_rows(workspace, table, is_read_itself)?;
        if table.ends_with(COMPLETE_TABLE) {
            complete.push(table.as_path());
            listed.extend(rows.iter().map(|(_, file)| file.path.clone()));
        }
        summary.read += rows.len();
        found.extend(rows);
    }

    let with_record = |(photo, file): (Photo, File)| {
        let former_record = known.get(file.path.as_os_str()).map(|(at, _)| *at);
        ReadFile { photo, file, former_record }
    };
    let found = found.into_iter().map(with_record).collect();
    let is_absent = |file: &File| file.table.is_none() && !present.contains(file.path.as_os_str());
    let merged = merge(records, found, is_absent, &workspace.settings.paths);
    tables.into_iter().for_each(|(path, stamp)| records.note_table(path, stamp));
    Story::of(&workspace.graph).repoint_aliases(&merged.successors)?;
    let is_foreign = |file: &File| {
        trashed.contains(file.path.as_os_str())
            || (file.table.as_deref().is_some_and(|table| complete.contains(&table)) && !listed.contains(&file.path))
            || (is_absent(file) && survey.excludes(&file.path, &workspace.settings.paths))
    };
    drop_files(workspace, records, is_foreign)?;
    let is_used =
        |root: &Path| records.records().iter().flat_map(|record| &record.files).any(|file| file.path.starts_with(root));
    workspace.settings.follow(&merged.moves, is_used);

    summary.moved = merged.moves.len();
    summary.read -= summary.moved.min(summary.read);
    let is_missing = |file: &&File| is_absent(file) && survey.roots.iter().any(|root| file.path.starts_with(root));
    summary.missing = records.records().par_iter().flat_map_iter(|record| &record.files).filter(is_missing).count();
    Ok(summary)
}

/// Each file of the library by its path, with the index of its record.
type KnownFiles<'a> = FxHashMap<&'a OsStr, (usize, &'a File)>;

fn known_files(records: &[Record]) -> KnownFiles<'_> {
    let files = records.iter().enumerate().flat_map(|(at, record)| record.files.iter().map(move |file| (at, file)));
    // Counted first, so that the map never grows.
    files.map(|found| (found.1.path.as_os_str(), found)).collect_vec().into_iter().collect()
}

fn complete_corrections(workspace: &Workspace, records: &[Record]) -> Result<()> {
    let mut all = Correction::load(&workspace.folder)?;
    corrections::complete(&mut all, records);
    if all.is_empty() { Ok(()) } else { corrections::save(&workspace.folder, &all) }
}

/// Reads the files that are new or changed, apart from those that an export marks as deleted, which it lists.
fn read_changed<'a>(
    workspace: &Workspace,
    survey: &'a Survey,
    records: &[Record],
    known: &KnownFiles,
    summary: &mut ScanSummary,
) -> (Vec<(Photo, File)>, FxHashSet<&'a OsStr>) {
    let is_current = |entry: &&Entry| {
        known.get(entry.path.as_os_str()).is_some_and(|(_, file)| file.stamp == entry.stamp && file.table.is_none())
    };
    let (mut unchanged, changed): (Vec<&Entry>, Vec<&Entry>) = survey.entries.par_iter().partition(is_current);
    let (trashed, changed): (Vec<&Entry>, Vec<&Entry>) =
        changed.into_par_iter().partition(|entry| media::is_trashed(entry));
    if !trashed.is_empty() {
        *summary.skipped.entry(Skip::Deleted.to_string()).or_default() += trashed.len();
    }
    let mut found = read_entries(workspace, &changed, summary);
    summary.unchanged = unchanged.len();
    summary.read = found.len();
    // Copies can differ in their sidecars, so when one changes all are read, and the same one wins in any order.
    let touched = found.iter().filter_map(|(photo, _)| Record::find(records, photo.id));
    let copies: FxHashSet<&OsStr> =
        touched.flat_map(|record| &record.files).map(|file| file.path.as_os_str()).collect();
    unchanged.retain(|entry| copies.contains(entry.path.as_os_str()));
    found.extend(read_entries(workspace, &unchanged, summary));
    (found, trashed.iter().map(|entry| entry.path.as_os_str()).collect())
}

/// Takes out the files that have turned out not to be the owner's photos, with what was made of their pictures.
fn drop_files(workspace: &Workspace, records: &mut RecordSet, is_dropped: impl Fn(&File) -> bool + Sync) -> Result<()> {
    let touched: Vec<_> =
        records.records().par_iter().positions(|record| record.files.iter().any(&is_dropped)).collect();
    if touched.is_empty() {
        return Ok(());
    }
    touched.into_iter().for_each(|at| records.edit(at).files.retain(|file| !is_dropped(file)));
    records.tidy();
    pictures::retain(workspace, |photo| Record::find(records.records(), photo).is_some())
}

fn read_rows(workspace: &Workspace, path: &Path, is_skipped: impl Fn(&OsStr) -> bool) -> Result<Vec<(Photo, File)>> {
    if path.ends_with(COMPLETE_TABLE) && path.metadata()?.len() <= "[]".len() as u64 {
        return Ok(Vec::new());
    }
    let table = media::read_table(path)?;
    workspace.warn_all(&table.warnings);
    let with_file = |photo: Photo| {
        let file = File { path: photo.path.clone(), stamp: 0, picture: None, table: Some(path.to_owned()) };
        (photo, file)
    };
    Ok(table.photos.into_iter().filter(|photo| !is_skipped(photo.path.as_os_str())).map(with_file).collect())
}

fn read_entries(workspace: &Workspace, entries: &[&Entry], summary: &mut ScanSummary) -> Vec<(Photo, File)> {
    if !entries.is_empty() {
        workspace.progress.begin("Reading photos", Some(entries.len() as u64));
    }
    let readings = entries.par_iter().map(|entry| media::read(entry)).inspect(|_| workspace.progress.advance(1));
    let readings: Vec<_> = media::waiting(|| readings.collect());
    let mut found = Vec::new();
    for (entry, reading) in entries.iter().zip(readings) {
        match reading {
            Ok(reading) => {
                workspace.warn_all(&reading.warnings);
                found.push((
                    reading.photo,
                    File { path: entry.path.clone(), stamp: entry.stamp, picture: reading.picture, table: None },
                ));
            }
            Err(error) => {
                workspace.progress.warn(&format!("{error:#}"));
                *summary.skipped.entry(UNREADABLE.to_owned()).or_default() += 1;
            }
        }
    }
    found
}

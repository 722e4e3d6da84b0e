//! Reads new and changed files into the graph, and follows moves.

use super::{
    Library,
    captures::Captures,
    corrections::{Finder, PhotoRef},
    group, resolve,
    settings::remember,
    stock::{AT_ONCE, Stock},
    survey::Survey,
};
use crate::{
    graph::{File, Record, Settled},
    media::{self, Entry, Skip},
    model::{Photo, PhotoId, TimeSource},
    sources::stamp,
};
use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::{
    collections::BTreeMap,
    ffi::OsStr,
    path::{Path, PathBuf},
};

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

impl Library {
    /// Reads folders, files and metadata tables into the graph, and remembers them.
    pub fn scan(&mut self, paths: &[PathBuf]) -> Result<ScanSummary> {
        let paths: Vec<_> = paths.iter().map(|path| resolve(path)).try_collect()?;
        let mut stock = Stock::load(&self.graph)?;
        let survey = self.survey(&paths)?;
        let summary = self.read(survey, &mut stock)?;
        remember(&mut self.settings.paths, paths);
        self.settings.save(&self.folder)?;
        self.store_settled(stock)?;
        Ok(summary)
    }

    /// Reads what is new into the records.
    pub(super) fn read(&mut self, survey: Survey, stock: &mut Stock) -> Result<ScanSummary> {
        let records = stock.records();
        self.complete_corrections(records)?;
        let files = records.iter().enumerate().flat_map(|(at, record)| record.files.iter().map(move |file| (at, file)));
        let (known, present): (FxHashMap<&OsStr, (usize, &File)>, FxHashSet<&OsStr>) = rayon::join(
            || files.map(|found| (found.1.path.as_os_str(), found)).collect_vec().into_iter().collect(),
            || survey.entries.iter().map(|entry| entry.path.as_os_str()).collect(),
        );
        let is_current = |entry: &&Entry| {
            known.get(entry.path.as_os_str()).is_some_and(|(_, file)| file.stamp == entry.stamp && file.table.is_none())
        };
        let (unchanged, wanted): (Vec<&Entry>, Vec<&Entry>) = survey.entries.par_iter().partition(is_current);
        let mut summary =
            ScanSummary { unchanged: unchanged.len(), skipped: survey.skipped.clone(), ..ScanSummary::default() };
        let (trashed, wanted): (Vec<&Entry>, Vec<&Entry>) =
            wanted.into_par_iter().partition(|it| media::is_trashed(it));
        if !trashed.is_empty() {
            *summary.skipped.entry(Skip::Deleted.to_string()).or_default() += trashed.len();
        }
        let mut found = self.read_entries(&wanted, &mut summary);
        summary.read = found.len();
        // Copies can differ in their sidecars, so when one changes all are read, and the same one wins in any order.
        let changed = found.iter().filter_map(|(photo, _)| Record::find(records, photo.id));
        let copies: FxHashSet<&OsStr> =
            changed.flat_map(|record| &record.files).map(|file| file.path.as_os_str()).collect();
        let wanted = unchanged.into_iter().filter(|entry| copies.contains(entry.path.as_os_str())).collect_vec();
        found.extend(self.read_entries(&wanted, &mut summary));
        let tables = survey.tables.iter().map(|path| (path, format!("{:?}", stamp(path))));
        let tables = tables.filter(|(path, stamp)| stock.now.tables.get(*path) != Some(stamp)).collect_vec();
        for (path, _) in &tables {
            let table = media::read_table(path)?;
            self.warn_all(&table.warnings);
            // The file itself says more than a row about it.
            let rows = table.photos.into_iter().filter(|photo| {
                !present.contains(photo.path.as_os_str())
                    && known.get(photo.path.as_os_str()).is_none_or(|(_, file)| file.table.is_some())
            });
            for photo in rows {
                let file = File { path: photo.path.clone(), stamp: 0, picture: None, table: Some(path.to_path_buf()) };
                found.push((photo, file));
                summary.read += 1;
            }
        }
        let replaced = found.iter().filter_map(|(photo, file)| {
            let at = known.get(file.path.as_os_str())?.0;
            Some((at, file.path.clone(), records[at].photo.id != photo.id))
        });
        let replaced = replaced.collect_vec();
        let mut new = one_record_each(found);
        let changed = new.extract_if(.., |record| Record::find(records, record.photo.id).is_some()).collect_vec();
        let overwritten: FxHashSet<usize> = replaced.iter().filter(|file| file.2).map(|file| file.0).collect();
        let is_absent = |file: &File| file.table.is_none() && !present.contains(file.path.as_os_str());
        let edits = edits(records, &new, |at| overwritten.contains(&at) || records[at].files.iter().any(is_absent));
        for (at, path, _) in replaced {
            stock.edit(at).files.retain(|file| file.path != path);
        }
        tables.into_iter().for_each(|(path, stamp)| stock.note_table(path, stamp));
        let mut moves = Vec::new();
        for record in changed {
            let at = stock.records().partition_point(|old| old.photo.id < record.photo.id);
            let old = stock.edit(at);
            moves.extend(self.take_moved(old, &record));
            old.files.extend(record.files);
            old.photo = record.photo;
        }
        let mut successors: FxHashMap<PhotoId, PhotoId> = FxHashMap::default();
        for (at, successor) in edits {
            let (old, successor) = (stock.edit(at), &mut new[successor]);
            moves.extend(self.take_moved(old, successor));
            // Through this link the old event gets an alias when the story is told again.
            successor.settled.event.clone_from(&old.settled.event);
            successors.extend(old.files.is_empty().then_some((old.photo.id, successor.photo.id)));
        }
        self.repoint_aliases(&successors)?;
        stock.add(new);
        stock.tidy();
        let trashed: FxHashSet<&OsStr> = trashed.iter().map(|entry| entry.path.as_os_str()).collect();
        self.drop_files(stock, |file| {
            trashed.contains(file.path.as_os_str())
                || (is_absent(file) && survey.excludes(&file.path, &self.settings.paths))
        })?;
        let is_used = |root: &Path| stock.records().iter().flat_map(|it| &it.files).any(|it| it.path.starts_with(root));
        self.settings.follow(&moves, is_used);
        summary.moved = moves.len();
        summary.read -= summary.moved.min(summary.read);
        let is_missing = |file: &&File| {
            file.table.is_none()
                && !present.contains(file.path.as_os_str())
                && survey.roots.iter().any(|root| file.path.starts_with(root))
        };
        summary.missing = stock.records().par_iter().flat_map_iter(|record| &record.files).filter(is_missing).count();
        Ok(summary)
    }

    /// Takes out the files that have turned out not to be the owner's photos, with what was made of their pictures.
    fn drop_files(&self, stock: &mut Stock, is_dropped: impl Fn(&File) -> bool + Sync) -> Result<()> {
        let touched: Vec<_> = stock.records().par_iter().positions(|it| it.files.iter().any(&is_dropped)).collect();
        if touched.is_empty() {
            return Ok(());
        }
        touched.into_iter().for_each(|at| stock.edit(at).files.retain(|file| !is_dropped(file)));
        stock.tidy();
        self.purge_cache(stock.records())
    }

    /// Takes the files that are gone out of a record, and pairs each with the file that it has become.
    fn take_moved(&self, old: &mut Record, new: &Record) -> Vec<(PathBuf, PathBuf)> {
        // A copy on a drive that is not mounted has not moved.
        let has_moved = |file: &mut File| file.table.is_none() && !file.path.exists() && !self.is_offline(&file.path);
        let gone = old.files.extract_if(.., has_moved).collect_vec();
        gone.into_iter().zip(&new.files).map(|(old, new)| (old.path, new.path.clone())).collect()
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
                    found.push((
                        reading.photo,
                        File { path: entry.path.clone(), stamp: entry.stamp, picture: reading.picture, table: None },
                    ));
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
    pub(super) fn store_settled(&self, mut stock: Stock) -> Result<()> {
        if stock.is_stored() {
            return Ok(());
        }
        self.progress.begin("Storing photos", None);
        let (captures, mut writer) = (Captures::of(stock.records()), Stock::writer(&self.graph)?);
        let mut shots = captures.shots(0..captures.photos.len());
        group::settle_own(&mut shots);
        group::settle_together(&mut shots, false);
        for some in &captures.records.iter().zip(&shots).chunks(AT_ONCE) {
            let settled = some.filter_map(|(&at, shot)| {
                let Record { photo, settled: Settled { event, cluster, .. }, .. } = &stock.records()[at];
                let is_same = |old: &Record| Photo { path: photo.path.clone(), ..old.photo.clone() } == *photo;
                let is_told = event.is_some() && stock.stored(at).is_some_and(is_same);
                let (event, cluster) = (event.clone(), cluster.clone());
                (!is_told).then(|| (at, Settled { event, cluster, ..captures.settled(shot) }))
            });
            let settled = settled.collect_vec();
            stock.settle(settled, &mut writer)?;
        }
        stock.settle(captures.versions(), &mut writer)?;
        drop(shots);
        stock.finish(&self.graph, captures, writer)
    }
}

/// Makes one record of the copies of each photo. They are sorted by identity.
fn one_record_each(mut found: Vec<(Photo, File)>) -> Vec<Record> {
    let richness = |photo: &Photo| {
        let words = photo.keywords.len() + photo.people.len() + photo.caption.iter().count();
        (photo.camera_time.is_some(), photo.fix.is_some(), photo.time_source == TimeSource::Sidecar, words)
    };
    found.par_sort_by_cached_key(|(photo, _)| photo.id);
    let mut records = Vec::with_capacity(found.len());
    for (_, copies) in &found.into_iter().chunk_by(|(photo, _)| photo.id) {
        let (photos, mut files): (Vec<_>, Vec<_>) = copies.unzip();
        let best = photos.into_iter().max_by(|a, b| richness(a).cmp(&richness(b)).then(b.path.cmp(&a.path)));
        files.shrink_to_fit();
        records.push(Record { photo: best.unwrap_or_default(), files, settled: Settled::default() });
    }
    records
}

/// Pairs each old record that has lost a file with the new record that is an edit of it, if there is one.
fn edits(old: &[Record], new: &[Record], has_lost_file: impl Fn(usize) -> bool + Sync) -> Vec<(usize, usize)> {
    if new.is_empty() {
        return Vec::new();
    }
    let candidates: Vec<usize> = (0..old.len()).into_par_iter().filter(|&at| has_lost_file(at)).collect();
    let finder = Finder::new(new);
    candidates.into_iter().filter_map(|at| Some((at, finder.find(&PhotoRef::of(&old[at]))?))).collect()
}

//! Brings the records in line with the files that were read: new photos, copies, moves and edits.

use super::RecordSet;
use crate::{
    captures::{Finder, PhotoRef},
    graph::{File, Record, Settled},
    model::{Photo, PhotoId, TimeSource},
};
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::{Path, PathBuf};

/// What has become of files and photos that the library knew.
#[derive(Default)]
pub struct Merged {
    /// Each file's old and new path.
    pub moves: Vec<(PathBuf, PathBuf)>,
    /// The new identity of each photo whose only file was edited.
    pub successors: FxHashMap<PhotoId, PhotoId>,
}

/// A file that was read, and the index of the record that had a file at its path.
pub struct ReadFile {
    pub photo: Photo,
    pub file: File,
    pub former_record: Option<usize>,
}

/// Merges what was read into the records. `is_absent` says that this scan did not see a file, and `roots` are all the
/// scanned paths.
pub fn merge(
    records: &mut RecordSet,
    read: Vec<ReadFile>,
    is_absent: impl Fn(&File) -> bool + Sync,
    roots: &[PathBuf],
) -> Merged {
    let old = records.records();
    let replaced =
        read.iter().filter_map(|read| Some((read.former_record?, read.file.path.clone(), read.photo.id))).collect_vec();
    let overwritten: FxHashSet<usize> =
        replaced.iter().filter(|(at, _, id)| old[*at].photo.id != *id).map(|(at, ..)| *at).collect();
    let mut new = one_record_each(read);
    let known = new.extract_if(.., |record| Record::find(old, record.photo.id).is_some()).collect_vec();
    let edits = edits(old, &new, |at| overwritten.contains(&at) || old[at].files.iter().any(&is_absent));
    for (at, path, _) in replaced {
        records.edit(at).files.retain(|file| file.path != path);
    }
    let mut merged = Merged::default();
    for record in known {
        let at = records.records().partition_point(|old| old.photo.id < record.photo.id);
        let old = records.edit(at);
        merged.moves.extend(take_moved(old, &record, roots));
        old.files.extend(record.files);
        old.photo = record.photo;
    }
    for (at, successor) in edits {
        let (old, successor) = (records.edit(at), &mut new[successor]);
        merged.moves.extend(take_moved(old, successor, roots));
        // Through this link the old event gets an alias when the story is told again.
        successor.settled.event.clone_from(&old.settled.event);
        merged.successors.extend(old.files.is_empty().then_some((old.photo.id, successor.photo.id)));
    }
    records.add(new);
    records.tidy();
    merged
}

/// Takes the files that are gone out of a record, and pairs each with the file that it has become.
fn take_moved(old: &mut Record, new: &Record, roots: &[PathBuf]) -> Vec<(PathBuf, PathBuf)> {
    // A copy on a drive that is not mounted has not moved.
    let is_empty = |root: &Path| root.read_dir().is_ok_and(|mut entries| entries.next().is_none());
    let is_offline = |path: &Path| roots.iter().any(|root| path.starts_with(root) && is_empty(root));
    let gone = old.files.extract_if(.., |file| file.table.is_none() && !file.path.exists() && !is_offline(&file.path));
    gone.collect_vec().into_iter().zip(&new.files).map(|(old, new)| (old.path, new.path.clone())).collect()
}

/// Makes one record of the copies of each photo. They are sorted by identity.
fn one_record_each(mut found: Vec<ReadFile>) -> Vec<Record> {
    let richness = |photo: &Photo| {
        let words = photo.keywords.len() + photo.people.len() + photo.caption.iter().count();
        (photo.camera_time.is_some(), photo.fix.is_some(), photo.time_source == TimeSource::Sidecar, words)
    };
    found.par_sort_by_cached_key(|read| read.photo.id);
    let mut records = Vec::with_capacity(found.len());
    for (_, copies) in &found.into_iter().chunk_by(|read| read.photo.id) {
        let (photos, mut files): (Vec<_>, Vec<_>) = copies.map(|read| (read.photo, read.file)).unzip();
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

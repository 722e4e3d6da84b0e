//! Which files show one press of the shutter.

use super::{clock::offset_between, names};
use crate::model::{CameraTime, MediaKind, Photo};
use chrono::{NaiveDateTime, Timelike};
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;
use std::{
    hash::{BuildHasher, Hash},
    path::Path,
};

/// The halves of one capture are stamped within these seconds of each other.
const HALVES: i64 = 3;
/// A file is compared with no more than this many others under one key, which keeps the work linear.
const COMPARED: usize = 16;

struct File<'a> {
    photo: &'a Photo,
    index: usize,
    base: String,
    derived: bool,
    reading: Option<NaiveDateTime>,
}

impl File<'_> {
    /// The least of a capture's files is its primary.
    fn rank(&self) -> impl Ord {
        let Self { photo, index, derived, reading, .. } = *self;
        let lacks = [reading.is_none(), photo.fix.is_none(), derived, photo.camera.model.is_none()];
        (photo.kind == MediaKind::Video, lacks, photo.kind == MediaKind::Raw, photo.path.as_os_str(), photo.id, index)
    }
}

/// For each photo, the index of its capture's primary file, which is its own index for a primary.
///
/// The primary is a still rather than a clip, an original rather than an edit, and the best described of those.
/// Call [`distrust_constant_dates`](super::distrust_constant_dates) first, since equal times join files.
pub fn captures(photos: &[Photo]) -> Vec<usize> {
    let files: Vec<File> = (photos.par_iter().enumerate())
        .map(|(index, photo)| {
            let (base, derived) = names::base(&photo.path);
            File { photo, index, base, derived, reading: photo.camera_time.and_then(CameraTime::reading) }
        })
        .collect();
    let mut sets = Sets { files: &files, parents: (0..files.len()).collect() };
    sets.join(|file| Some(file.photo.id), |_, _| true);
    sets.join(|file| file.photo.capture_id.as_ref(), |_, _| true);
    sets.join(|file| Some((file.photo.path.parent().map(Path::as_os_str), &file.base)), side_by_side);
    sets.join(
        |file| Some((&file.base, file.reading?.with_nanosecond(0))),
        |a, b| same_camera(a, b) && same_fraction(a, b),
    );
    sets.join(
        |file| Some((file.photo.camera.model.as_ref()?, file.reading.filter(|at| at.nanosecond() > 0)?)),
        renamed,
    );
    (0..files.len()).map(|index| sets.root(index)).collect()
}

fn agree<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
    a.zip(b).is_none_or(|(a, b)| a == b)
}

fn same_camera(a: &File, b: &File) -> bool {
    let (a, b) = (&a.photo.camera, &b.photo.camera);
    agree(a.model.as_ref(), b.model.as_ref()) && agree(a.serial.as_ref(), b.serial.as_ref())
}

/// Editors drop the fraction of a second, but do not change it.
fn same_fraction(a: &File, b: &File) -> bool {
    let hundredths = |file: &File| file.reading.map(|at| at.nanosecond() / 10_000_000).filter(|&part| part > 0);
    agree(hundredths(a), hundredths(b))
}

/// Whether two files of one name in one folder belong together.
fn side_by_side(a: &File, b: &File) -> bool {
    let is_wall = |file: &File| matches!(file.photo.camera_time, Some(CameraTime::Wall(_) | CameraTime::Zoned(_)));
    let one_is = |kind| (a.photo.kind == kind) != (b.photo.kind == kind);
    same_camera(a, b)
        && match a.reading.zip(b.reading) {
            Some((x, y)) if is_wall(a) && is_wall(b) => (x - y).num_seconds().abs() <= HALVES,
            // One of the two may be in UTC.
            Some((x, y)) => offset_between(x, y, HALVES).or(offset_between(y, x, HALVES)).is_some(),
            None => a.derived || b.derived || (one_is(MediaKind::Raw) && !one_is(MediaKind::Video)),
        }
}

/// Whether two files with one camera and one fraction of a second are an original and its export under a new name.
/// Names that differ only in their digits are a burst, on a camera that counts fractions coarsely.
fn renamed(a: &File, b: &File) -> bool {
    let letters = |file: &File| file.base.replace(|c: char| c.is_ascii_digit(), "");
    same_camera(a, b) && agree(a.photo.optics.iso, b.photo.optics.iso) && letters(a) != letters(b)
}

/// Disjoint sets of files, each led by its best member.
struct Sets<'a> {
    files: &'a [File<'a>],
    parents: Vec<usize>,
}

impl<'a> Sets<'a> {
    fn root(&mut self, mut member: usize) -> usize {
        while self.parents[member] != member {
            self.parents[member] = self.parents[self.parents[member]];
            member = self.parents[member];
        }
        member
    }

    /// Joins each file to the first with its key that fits. A file joins only one, so it cannot bridge two that differ.
    fn join<K: Hash + Eq>(
        &mut self,
        key: impl Fn(&'a File<'a>) -> Option<K> + Sync,
        fits: impl Fn(&File, &File) -> bool,
    ) {
        // Most files share their key with no other, and sorting digests shows that soonest.
        let digest = |file| Some((FxBuildHasher.hash_one(key(file)?), file));
        let mut keyed: Vec<_> = self.files.par_iter().filter_map(digest).collect();
        keyed.par_sort_unstable_by_key(|(digest, _)| *digest);
        for alike in keyed.chunk_by(|a, b| a.0 == b.0).filter(|alike| alike.len() > 1) {
            let mut firsts: Vec<&File> = Vec::new();
            for file in alike.iter().map(|(_, file)| *file).sorted_by_key(|file| file.rank()) {
                match firsts.iter().find(|other| key(other) == key(file) && fits(other, file)) {
                    Some(other) => {
                        let mut roots = [self.root(other.index), self.root(file.index)];
                        roots.sort_by_key(|&root| self.files[root].rank());
                        self.parents[roots[1]] = roots[0];
                    }
                    None if firsts.len() < COMPARED => firsts.push(file),
                    None => {}
                }
            }
        }
    }
}

//! The folders that hold a library's shots, with their names read.

use super::names::{FolderName, Lexicon, Subject};
use crate::model::{Dating, MediaKind, Shot};
use itertools::Itertools;
use rustc_hash::FxHashSet;
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

/// One folder.
pub struct Folder<'a> {
    pub path: &'a Path,
    pub name: FolderName,
    /// The shots directly in it.
    pub shots: Vec<usize>,
}

impl Folder<'_> {
    pub fn has_words(&self) -> bool {
        matches!(self.name.subject, Subject::Words(_))
    }
}

/// The folders at and below the paths that the user gave. What lies above those is not about the photos.
pub struct Tree<'a>(BTreeMap<&'a Path, Folder<'a>>);

impl<'a> Tree<'a> {
    pub fn new(shots: &[Shot<'a>], roots: &[PathBuf], lexicon: &Lexicon) -> Self {
        let given: FxHashSet<&Path> = roots.iter().map(PathBuf::as_path).collect();
        let above: FxHashSet<&Path> = roots.iter().flat_map(|root| root.ancestors().skip(1)).collect();
        let is_inside = |path: &&Path| !above.contains(path) || path.ancestors().any(|outer| given.contains(outer));
        let pictures = shots.iter().enumerate().filter(|(_, shot)| shot.photo.kind != MediaKind::Screenshot);
        // A path hashes much more slowly than its text.
        let parents = pictures.filter_map(|(at, shot)| Some((shot.photo.path.parent()?.as_os_str(), at)));
        let mut folders = BTreeMap::new();
        for (parent, shots) in parents.into_group_map() {
            for path in Path::new(parent).ancestors().take_while(is_inside) {
                let name = || lexicon.read(&path.file_name().unwrap_or_default().to_string_lossy());
                folders.entry(path).or_insert_with(|| Folder { path, name: name(), shots: Vec::new() });
            }
            folders.entry(Path::new(parent)).and_modify(|folder| folder.shots.extend(shots));
        }
        Self(folders)
    }

    /// Every folder, each before those in it.
    pub fn folders(&self) -> impl Iterator<Item = &Folder<'a>> {
        self.0.values()
    }

    /// A folder and all those below it.
    pub fn within(&self, outer: &Folder<'a>) -> impl Iterator<Item = &Folder<'a>> {
        self.0
            .range::<&Path, _>(outer.path..)
            .map(|(_, folder)| folder)
            .take_while(|it| it.path.starts_with(outer.path))
    }

    /// A folder and those that hold it, the nearest first.
    pub fn around(&self, inner: &Folder<'a>) -> impl Iterator<Item = &Folder<'a>> {
        inner.path.ancestors().map_while(|path| self.0.get(path))
    }

    /// The date in a folder's name, or else in that of the nearest around it.
    pub fn date(&self, folder: &Folder<'a>) -> Option<Dating> {
        self.around(folder).find_map(|folder| folder.name.date)
    }
}

//! Takes photos out of a library.

use super::{Library, resolve_gone, settings::remember, stock::Stock};
use crate::{
    export::sidecars::Written,
    graph::{File, Record},
    model::PhotoId,
    pages::counted,
    vision::Cache,
};
use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

impl Library {
    /// Removes from the library the photos under some paths, or those whose files are gone, with all pictures and
    /// embeddings that were made of them. No file of the user's is touched. Returns how many files were forgotten.
    pub fn forget(&mut self, paths: &[PathBuf], only_missing: bool) -> Result<usize> {
        let paths: Vec<_> = paths.iter().map(|path| resolve_gone(path)).try_collect()?;
        let is_named = |path: &Path| paths.is_empty() || paths.iter().any(|root| path.starts_with(root));
        let is_chosen = |file: &File| {
            (is_named(origin(file)) || is_named(&file.path)) && (!only_missing || is_missing(origin(file)))
        };
        let mut stock = Stock::load(&self.graph)?;
        let is_told = stock.records().iter().any(|record| record.settled.event.is_some());
        let mut away: BTreeMap<PathBuf, usize> = BTreeMap::new();
        let mut count = 0;
        for at in stock.records().iter().positions(|record| record.files.iter().any(is_chosen)).collect_vec() {
            let files = &mut stock.edit(at).files;
            let has_other_copy = !files.iter().all(is_chosen);
            let is_forgotten = |file: &mut File| {
                let may_be_lost = only_missing && !has_other_copy;
                let drive = may_be_lost.then(|| drive_that_is_away(origin(file), &self.settings.paths)).flatten();
                drive.iter().for_each(|drive| *away.entry(drive.clone()).or_default() += 1);
                drive.is_none() && is_chosen(file)
            };
            count += files.extract_if(.., is_forgotten).count();
        }
        for (drive, files) in &away {
            let (files, drive) = (counted(*files, "file"), drive.display());
            self.progress.warn(&format!(
                "kept {files} under {drive}, which may be a drive that is not mounted; to drop them, forget that path"
            ));
        }
        let roots = self.settings.paths.iter().filter(|root| !only_missing && is_named(root));
        Written::of(&self.folder).add_found(roots)?;
        let known = self.settings.paths.len();
        let is_away = |root: &Path| away.keys().any(|drive| root.starts_with(drive) || drive.starts_with(root));
        self.settings.paths.retain(|root| !is_named(root) || (only_missing && (!is_missing(root) || is_away(root))));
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
        stock.tidy();
        self.purge_cache(stock.records()).context("cannot remove the photos' pictures from the library's cache")?;
        self.settings.save(&self.folder)?;
        stock.now.tables.clear();
        self.drop_aliases(stock.records())?;
        self.store_settled(stock)?;
        if is_told {
            self.retell()?;
        }
        Ok(count)
    }

    /// Removes what was made from the pictures of any photo but these.
    pub(super) fn purge_cache(&self, records: &[Record]) -> Result<()> {
        let is_kept = |photo: PhotoId| Record::find(records, photo).is_some();
        let files = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        for picture in files(&self.folder.join("cache/pictures")).flat_map(|folder| files(&folder)) {
            let photo = picture.file_name().and_then(|name| name.to_str()?.split('-').next()?.parse().ok());
            if !photo.is_some_and(is_kept) {
                fs::remove_file(picture)?;
            }
        }
        self.graph.remove_damaged()?;
        let looks = self.folder.join("cache/looks");
        if looks.exists() {
            Cache::open(&looks)?.retain(is_kept)?;
        }
        Ok(())
    }
}

/// The file from which a photo is known.
fn origin(file: &File) -> &Path {
    file.table.as_ref().unwrap_or(&file.path)
}

/// A file that cannot be looked for, as on a share that does not answer, is not missing.
fn is_missing(path: &Path) -> bool {
    path.try_exists().is_ok_and(|exists| !exists)
}

/// The folder above a missing file that looks like a drive that is not mounted: it is empty, it is a link to nothing,
/// or it is a scanned folder that is gone as a whole.
fn drive_that_is_away(file: &Path, roots: &[PathBuf]) -> Option<PathBuf> {
    let nearest = file.ancestors().skip(1).find(|folder| folder.symlink_metadata().is_ok())?;
    // Desktops leave hidden files in any folder.
    let is_visible = |entry: fs::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    if !nearest.read_dir().is_ok_and(|entries| entries.flatten().any(is_visible)) {
        return Some(nearest.to_owned());
    }
    roots.iter().find(|root| file != *root && file.starts_with(root) && is_missing(root)).cloned()
}

//! Takes photos out of a library.

use super::{RecordSet, store};
use crate::{
    graph::{File, Record},
    model::counted,
    pictures,
    story::Story,
    workspace::{Workspace, extend_distinct, resolve_gone},
};
use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

/// Removes the photos under some paths, or those whose files are gone, with all that was made from their pictures.
/// Returns how many files were forgotten. The story is left as it was.
pub fn forget(workspace: &mut Workspace, paths: &[PathBuf], only_missing: bool) -> Result<usize> {
    let paths: Vec<_> = paths.iter().map(|path| resolve_gone(path)).try_collect()?;
    let is_named = |path: &Path| paths.is_empty() || paths.iter().any(|root| path.starts_with(root));
    let is_chosen =
        |file: &File| (is_named(file.origin()) || is_named(&file.path)) && (!only_missing || is_missing(file.origin()));
    let settings = &mut workspace.settings;
    let mut records = RecordSet::load(&workspace.graph)?;
    let mut away: BTreeMap<PathBuf, usize> = BTreeMap::new();
    let mut count = 0;
    for at in records.records().iter().positions(|record| record.files.iter().any(is_chosen)).collect_vec() {
        let files = &mut records.edit(at).files;
        let may_be_lost = only_missing && files.iter().all(is_chosen);
        let is_forgotten = |file: &mut File| {
            let drive = may_be_lost.then(|| drive_that_is_away(file.origin(), &settings.paths)).flatten();
            drive.iter().for_each(|drive| *away.entry(drive.clone()).or_default() += 1);
            drive.is_none() && is_chosen(file)
        };
        count += files.extract_if(.., is_forgotten).count();
    }
    for (drive, &files) in &away {
        let (files, drive) = (counted(files, "file"), drive.display());
        workspace.progress.warn(&format!(
            "kept {files} under {drive}, which may be a drive that is not mounted; to drop them, forget that path"
        ));
    }

    let known = settings.paths.len();
    let is_away = |root: &Path| away.keys().any(|drive| root.starts_with(drive) || drive.starts_with(root));
    settings.paths.retain(|root| !is_named(root) || (only_missing && (!is_missing(root) || is_away(root))));
    ensure!(
        count > 0 || only_missing || known > settings.paths.len(),
        "the library has nothing under {}",
        paths.iter().map(|path| path.display()).join(", ")
    );
    if !only_missing {
        settings.undeclare(&paths);
        // Otherwise the next scan of the folder above would bring them back.
        let inner =
            paths.iter().filter(|path| path.exists() && settings.paths.iter().any(|root| path.starts_with(root)));
        extend_distinct(&mut settings.forgotten, inner.cloned().collect_vec());
    }

    records.tidy();
    records.now.tables.clear();
    pictures::retain(workspace, |photo| Record::find(records.records(), photo).is_some())
        .context("cannot remove the photos' pictures from the library's cache")?;
    workspace.graph.remove_damaged()?;
    workspace.save_settings()?;
    Story::of(&workspace.graph).drop_aliases(records.records())?;
    store(workspace, records).map(|()| count)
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
    let is_empty = !nearest.read_dir().is_ok_and(|entries| entries.flatten().any(is_visible));
    // Deleting every photo of an album leaves its folder, where a drive takes its folders with it.
    let is_emptied_album =
        file.parent() == Some(nearest) && nearest.is_dir() && !roots.iter().any(|root| root == nearest);
    if is_empty && !is_emptied_album {
        return Some(nearest.to_owned());
    }
    roots.iter().find(|root| file != *root && file.starts_with(root) && is_missing(root)).cloned()
}

//! Copies of photos, or links to them, under names that every file system accepts.

use crate::file;
use anyhow::{Context, Result, bail};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use sanitize_filename::{Options, sanitize_with_options};
use std::{
    fs::{self, File, Metadata},
    io,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
};

/// Bytes in a name. Windows allows 260 characters for a whole path.
const LONGEST: usize = 80;

/// A name that Windows, macOS, Linux and memory cards all accept.
pub fn safe_name(text: &str) -> String {
    let text = text.split_whitespace().join(" ");
    let cut = text[..text.floor_char_boundary(LONGEST)].trim_matches(['.', ' ']);
    let name = sanitize_with_options(cut, Options { windows: true, truncate: true, replacement: "_" });
    if name.is_empty() { "_".to_owned() } else { name }
}

/// A file's name behind its rank from 1, padded so that `count` of them sort in order.
pub fn numbered(rank: usize, count: usize, file: &Path) -> String {
    let (width, stem) = (count.to_string().len(), file.file_stem().unwrap_or_default().display());
    let extension = file.extension().map(|extension| format!(".{}", safe_name(&extension.to_string_lossy())));
    safe_name(&format!("{rank:0width$}-{stem}")) + &extension.unwrap_or_default()
}

/// Makes a folder for files with these names below it, and returns those that an interrupted run has put there.
///
/// It is refused if it holds anything else that is not hidden, or a file that `is_same` does not accept.
pub fn resume<'a>(
    folder: &Path,
    names: impl Iterator<Item = &'a Path>,
    is_same: impl Fn(&Path) -> bool,
) -> Result<FxHashSet<PathBuf>> {
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let names: FxHashSet<&Path> = names.collect();
    let branches: FxHashSet<&Path> = names.iter().flat_map(|name| name.ancestors().skip(1)).collect();
    let (mut pending, mut present) = (vec![PathBuf::new()], FxHashSet::default());
    while let Some(branch) = pending.pop() {
        for entry in folder.join(&branch).read_dir()? {
            let entry = entry?;
            let name = branch.join(entry.file_name());
            if entry.file_name().as_encoded_bytes().starts_with(b".") {
                continue;
            } else if branches.contains(&*name) && entry.file_type()?.is_dir() {
                pending.push(name);
            } else if names.contains(&*name) && is_same(&name) {
                present.insert(name);
            } else {
                bail!("{} is not empty: {} is no part of this export", folder.display(), name.display());
            }
        }
    }
    Ok(present)
}

/// Copies or links files, each given as its name below the folder and its source, and calls `done` after each.
///
/// Nothing is overwritten or removed, and a run that was interrupted is finished.
pub fn gather(folder: &Path, files: &[(PathBuf, PathBuf)], as_links: bool, done: impl Fn()) -> Result<()> {
    let sources: FxHashMap<&Path, &Path> = files.iter().map(|(name, source)| (&**name, &**source)).collect();
    let is_same = |name: &Path| {
        let (target, source) = (folder.join(name), sources[name]);
        let length = |found: io::Result<Metadata>| found.ok().filter(Metadata::is_file).map(|found| found.len());
        match as_links {
            true => target.read_link().is_ok_and(|linked| linked == source),
            false => length(target.symlink_metadata()).is_some_and(|own| length(source.metadata()) == Some(own)),
        }
    };
    let present = resume(folder, sources.keys().copied(), is_same)?;
    for (name, source) in files {
        if !present.contains(name) {
            put(folder, name, source, as_links)?;
        }
        done();
    }
    Ok(())
}

/// Copies or links one file. A copy keeps the time of its last change.
pub fn put(folder: &Path, name: &Path, source: &Path, as_link: bool) -> Result<()> {
    let target = folder.join(name);
    let attempt = || {
        fs::create_dir_all(target.parent().unwrap_or(folder))?;
        if as_link {
            // The same export may be running twice.
            let is_there = || target.read_link().is_ok_and(|linked| linked == source);
            return Ok(symlink(source, &target).or_else(|error| is_there().then_some(()).ok_or(error))?);
        }
        let mut original = File::open(source)?;
        file::fill(&target, |copy| {
            io::copy(&mut original, copy)?;
            Ok(copy.set_modified(original.metadata()?.modified()?)?)
        })
    };
    attempt().with_context(|| format!("cannot put {} in {}", source.display(), folder.display()))
}

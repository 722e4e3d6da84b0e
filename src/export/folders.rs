//! Copies of photos, or links to them, under names that every file system accepts.

use super::file;
use anyhow::{Context, Result, bail};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use sanitize_filename::{Options, sanitize_with_options};
use std::{
    fs::{self, File},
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

/// Copies or links files, each given as its name below the folder and its source, and calls `done` after each.
///
/// Nothing is overwritten or removed. The folder may hold only what this same call would put there, so that a run that
/// was interrupted can be finished.
pub fn gather(folder: &Path, files: &[(PathBuf, PathBuf)], as_links: bool, done: impl Fn()) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let mut wanted: FxHashMap<&Path, &Path> = files.iter().map(|(name, source)| (&**name, &**source)).collect();
    let branches: FxHashSet<&Path> = files.iter().flat_map(|(name, _)| name.ancestors().skip(1)).collect();
    let mut pending = vec![PathBuf::new()];
    while let Some(branch) = pending.pop() {
        for entry in folder.join(&branch).read_dir()? {
            let entry = entry?;
            let (name, found) = (branch.join(entry.file_name()), entry.metadata()?);
            let is_same = |source: &Path| match as_links {
                true => entry.path().read_link().is_ok_and(|target| target == source),
                false => found.is_file() && source.metadata().is_ok_and(|source| source.len() == found.len()),
            };
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            if found.is_dir() && branches.contains(&*name) {
                pending.push(name);
            } else if !is_hidden && !wanted.remove(&*name).is_some_and(is_same) {
                bail!("{} is not empty: {} is no part of this export", folder.display(), name.display());
            }
        }
    }
    for (name, source) in files {
        let target = folder.join(name);
        let put = || {
            fs::create_dir_all(target.parent().unwrap_or(folder))?;
            if as_links {
                return Ok(std::os::unix::fs::symlink(source, &target)?);
            }
            let mut original = File::open(source)?;
            file::fill(&target, |copy| {
                std::io::copy(&mut original, copy)?;
                Ok(copy.set_modified(original.metadata()?.modified()?)?)
            })
        };
        if wanted.contains_key(&**name) {
            put().with_context(|| format!("cannot put {} in {}", source.display(), folder.display()))?;
        }
        done();
    }
    Ok(())
}

//! The paths that a user types, in the form in which a library remembers them.

use anyhow::{Context, Result};
use std::path::{Path, PathBuf};

/// The absolute path of something that the user named.
pub fn resolve(path: &Path) -> Result<PathBuf> {
    path.canonicalize().with_context(|| format!("cannot read {}", path.display()))
}

/// The absolute path of something that may no longer exist, with the links in what is left of it resolved.
pub fn resolve_gone(path: &Path) -> Result<PathBuf> {
    let absolute = std::path::absolute(path)?;
    let known = absolute
        .ancestors()
        .find_map(|folder| Some((folder.canonicalize().ok()?, absolute.strip_prefix(folder).ok()?)));
    Ok(known.map_or(absolute.clone(), |(folder, rest)| folder.components().chain(rest.components()).collect()))
}

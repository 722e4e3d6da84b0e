//! The folders that a library has written sidecars to, so that an undo finds them after their photos are forgotten.

use super::{Folder, Sidecar};
use crate::{file, media};
use anyhow::{Context, Result};
use std::{
    collections::BTreeSet,
    ffi::OsStr,
    fs,
    io::{ErrorKind, Write},
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

/// The list of those folders: a file in the library, with a zero byte around each path.
pub struct Written(PathBuf);

impl Written {
    /// The list of the library in this folder.
    pub fn of(library: &Path) -> Self {
        Self(library.join("sidecar-folders"))
    }

    /// The folders.
    pub fn folders(&self) -> Result<BTreeSet<PathBuf>> {
        let bytes = match fs::read(&self.0) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.with_context(|| format!("cannot read {}", self.0.display()))?,
        };
        let paths = bytes.split(|&byte| byte == 0).map(|path| PathBuf::from(OsStr::from_bytes(path)));
        Ok(paths.filter(|path| path.is_absolute()).collect())
    }

    /// Adds folders. It appends, because several exports may share a library.
    pub fn add<'a>(&self, folders: impl IntoIterator<Item = &'a Path>) -> Result<()> {
        let known = self.folders()?;
        let bytes = encoded(folders.into_iter().filter(|folder| !known.contains(*folder)));
        if bytes.is_empty() {
            return Ok(());
        }
        let append = || fs::File::options().create(true).append(true).open(&self.0)?.write_all(&bytes);
        append().with_context(|| format!("cannot write {}", self.0.display()))
    }

    /// Adds the folders that hold our sidecars under some scanned folders or beside some files, before those are
    /// forgotten. Version 0.1.0 listed none.
    pub fn add_found<'a>(&self, roots: impl Iterator<Item = &'a PathBuf>) -> Result<()> {
        let candidates = |root: &PathBuf| match root.parent() {
            Some(folder) if root.is_file() => vec![folder.to_owned()],
            _ => media::folders_with_xmp(root),
        };
        let has_ours = |folder: &PathBuf| {
            let sidecars = Sidecar::others(folder, &Folder::default()).unwrap_or_default();
            sidecars.iter().any(|sidecar| sidecar.undo().is_ok_and(|edit| edit.is_some()))
        };
        let folders: BTreeSet<_> = roots.flat_map(candidates).collect();
        self.add(folders.iter().filter(|folder| has_ours(folder)).map(PathBuf::as_path))
    }

    /// Keeps only some of the folders.
    pub fn retain(&self, is_kept: impl Fn(&Path) -> bool) -> Result<()> {
        let folders = self.folders()?;
        if folders.iter().all(|folder| is_kept(folder)) {
            return Ok(());
        }
        file::save(&self.0, &encoded(folders.iter().map(PathBuf::as_path).filter(|folder| is_kept(folder))))
    }
}

/// The first zero ends a path that a crash has cut short.
fn encoded<'a>(folders: impl Iterator<Item = &'a Path>) -> Vec<u8> {
    folders.flat_map(|folder| [b"\0", folder.as_os_str().as_bytes(), b"\0"].concat()).collect()
}

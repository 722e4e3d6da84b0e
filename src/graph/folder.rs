//! A library's folder: its lock, its format version, who may read it, and the store's files.

use super::{
    Draft,
    damage::{self, Damaged},
};
use crate::{error::LibraryError, file};
use anyhow::{Context, Result, bail, ensure};
use oxigraph::store::Store;
use std::{
    fs,
    io::Write,
    os::unix::fs::{DirBuilderExt, PermissionsExt},
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering},
};

/// The version of what a library holds on disk. Each later one only adds to the first, which opens as it is.
pub const FORMAT_VERSION: u32 = 2;
pub(super) const MARKER: &str = "format";
pub(super) const STORE: &str = "graph";
pub(super) const CACHE: &str = "cache";
/// A server holds a shared lock on this file for as long as it runs.
const SERVED: &str = ".served";
/// Everything that a library keeps in its folder.
const ENTRIES: [&str; 10] = [
    MARKER,
    STORE,
    damage::SET_ASIDE,
    CACHE,
    "settings.json",
    "corrections.json",
    "sidecar-folders",
    "exported-titles.json",
    "kept-exports.json",
    "immich",
];
/// Merging opens every batch's files at once: thousands for a million photos, where a shell allows 256 or 1,024.
const OPEN_FILES: u64 = 1 << 16;

/// What a command needs of the library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Shared with other readers.
    Read,
    /// Exclusive. The library is created if it is not there.
    Write,
    /// As `Write`, for a caller that can fill the graph again: one that is [`Damaged`] is set aside for an empty one.
    Rebuild,
}

/// A folder that is held. Reading beside a writer is undefined in RocksDB.
pub struct Folder {
    pub path: PathBuf,
    /// Set when the store's files have been merged.
    pub is_merged: AtomicBool,
    /// Whether the store was found damaged, and begun afresh.
    pub is_rebuilt: bool,
    _lock: fs::File,
}

impl Folder {
    pub fn open(library: &Path, access: Access, waiting: impl FnOnce()) -> Result<(Self, Store)> {
        let marker = library.join(MARKER);
        if access == Access::Read && !Self::holds_library(library) {
            bail!(LibraryError::NoLibrary);
        }
        library.parent().map(fs::create_dir_all).transpose()?;
        private_folder(library)?;
        let lock = lock(library, access, waiting)?;
        rlimit::increase_nofile_limit(OPEN_FILES)?;
        let mut folder = Self { path: library.to_owned(), is_merged: false.into(), is_rebuilt: false, _lock: lock };
        let store = match marker.exists() {
            false => folder.create_store()?,
            true => match folder.open_store(access) {
                Err(error) if access == Access::Rebuild && error.is::<Damaged>() => {
                    damage::set_aside(library)?;
                    folder.is_rebuilt = true;
                    folder.create_store()?
                }
                opened => opened?,
            },
        };
        Ok((folder, store))
    }

    pub fn holds_library(folder: &Path) -> bool {
        // Another user's library cannot be looked into, and opening it then says why.
        folder.join(MARKER).try_exists().unwrap_or(true)
    }

    pub fn is_wanted(library: &Path) -> bool {
        fs::File::open(library.join(MARKER)).is_ok_and(|marker| marker.try_lock().is_err())
    }

    /// The marker comes last, so a library that has one is complete.
    fn create_store(&self) -> Result<Store> {
        self.make_private()?;
        private_folder(&self.path.join(STORE))?;
        let store = self.writable_store()?;
        store.flush()?;
        self.mark_version()?;
        Ok(store)
    }

    fn open_store(&self, access: Access) -> Result<Store> {
        let marker = fs::read_to_string(self.path.join(MARKER))?;
        let version: u32 = marker.trim().parse().context("its `format` file holds no number")?;
        ensure!(
            version <= FORMAT_VERSION,
            "it has format version {version}, and this photolore reads up to {FORMAT_VERSION}; upgrade photolore"
        );
        damage::check(&self.path, access)?;
        if access == Access::Read {
            return Store::open_read_only(self.path.join(STORE)).map_err(|error| damage::recognised(error.into()));
        }
        let store = self.writable_store().map_err(damage::recognised)?;
        if version < FORMAT_VERSION {
            self.make_private()?;
            self.mark_version()?;
        }
        Ok(store)
    }

    fn mark_version(&self) -> Result<()> {
        let (marker, text) = (self.path.join(MARKER), format!("{FORMAT_VERSION}\n"));
        if !marker.exists() {
            return file::save_private(&marker, text.as_bytes());
        }
        // In place, because commands that wait for the library hold a lock on this very file.
        Ok(fs::File::options().write(true).open(marker)?.write_all(text.as_bytes())?)
    }

    /// Takes away other users' access to the library's entries, and to its folder unless the user keeps more there.
    fn make_private(&self) -> Result<()> {
        let names: Vec<_> = fs::read_dir(&self.path)?.flatten().map(|entry| entry.file_name()).collect();
        let is_own = |name: &std::ffi::OsString| {
            name.as_encoded_bytes().starts_with(b".") || ENTRIES.iter().any(|own| name == own)
        };
        let whole = names.iter().all(is_own).then(|| self.path.clone());
        for path in ENTRIES.map(|name| self.path.join(name)).into_iter().chain(whole) {
            // Some file systems have no modes.
            let mode = fs::metadata(&path).map(|metadata| metadata.permissions().mode());
            mode.and_then(|mode| fs::set_permissions(&path, fs::Permissions::from_mode(mode & !0o077))).ok();
        }
        Ok(())
    }

    fn writable_store(&self) -> Result<Store> {
        private_folder(&self.path.join(CACHE))?;
        file::sweep(&self.path)?;
        Draft::sweep(&self.path)?;
        let store = self.path.join(STORE);
        for entry in fs::read_dir(&store)? {
            let entry = entry?;
            // Left by a bulk load that was killed, and by every earlier opening.
            if ["bulk-", "LOG.old."].iter().any(|start| entry.file_name().to_string_lossy().starts_with(start)) {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(Store::open(store)?)
    }
}

impl Drop for Folder {
    /// Every reader replays the history of the store's files, until a writer's opening cuts it short. If this one
    /// fails, the next does it.
    fn drop(&mut self) {
        if self.is_merged.load(Ordering::Relaxed) {
            drop(self.writable_store());
        }
    }
}

/// Locks a library's folder.
pub(super) fn lock(library: &Path, access: Access, waiting: impl FnOnce()) -> Result<fs::File> {
    let lock = fs::File::open(library)?;
    let is_free = if access == Access::Read { lock.try_lock_shared() } else { lock.try_lock() }.is_ok();
    if !is_free {
        waiting();
        // Tells a server that holds the library to let go of it.
        let signal = fs::File::open(library.join(MARKER)).ok();
        signal.iter().try_for_each(fs::File::lock_shared)?;
        if access == Access::Read { lock.lock_shared() } else { lock.lock() }?;
    }
    Ok(lock)
}

/// Says that a server shows a library, for as long as the file is open. A library that cannot be written needs no word.
pub fn mark_served(library: &Path) -> Option<fs::File> {
    fs::File::create(library.join(SERVED)).ok().filter(|file| file.lock_shared().is_ok())
}

/// Whether a server shows a library.
pub fn is_served(library: &Path) -> bool {
    fs::File::open(library.join(SERVED)).is_ok_and(|file| file.try_lock().is_err())
}

/// Makes a folder that only its owner can enter, unless it is there.
fn private_folder(path: &Path) -> std::io::Result<()> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(path)
}

//! A library's folder: its lock, its format version, and the store's files.

use anyhow::{Context, Result, bail, ensure};
use oxigraph::store::Store;
use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering},
};

/// The version of what a library holds on disk.
pub const FORMAT_VERSION: u32 = 1;
const MARKER: &str = "format";
const STORE: &str = "graph";
/// Merging opens every batch's files at once: thousands for a million photos, where a shell allows 256 or 1,024.
const OPEN_FILES: u64 = 1 << 16;

/// What a command needs of the library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Shared with other readers.
    Read,
    /// Exclusive. The library is created if it is not there.
    Write,
}

/// A folder that is held. Reading beside a writer is undefined in RocksDB.
pub struct Folder {
    pub path: PathBuf,
    /// Set when the store's files have been merged.
    pub is_merged: AtomicBool,
    _lock: fs::File,
}

impl Folder {
    pub fn open(library: &Path, access: Access, waiting: impl FnOnce()) -> Result<(Self, Store)> {
        let marker = library.join(MARKER);
        if access == Access::Read && !marker.exists() {
            bail!("there is none yet; `photolore narrate FOLDER` makes it");
        }
        fs::create_dir_all(library)?;
        let lock = fs::File::open(library)?;
        let is_free = if access == Access::Read { lock.try_lock_shared() } else { lock.try_lock() }.is_ok();
        if !is_free {
            waiting();
            // Tells a server that holds the library to let go of it.
            let signal = fs::File::open(&marker).ok();
            signal.iter().try_for_each(fs::File::lock_shared)?;
            if access == Access::Read { lock.lock_shared() } else { lock.lock() }?;
        }
        rlimit::increase_nofile_limit(OPEN_FILES)?;
        let folder = Self { path: library.to_owned(), is_merged: false.into(), _lock: lock };
        let store = if marker.exists() { folder.open_store(access) } else { folder.create_store() }?;
        Ok((folder, store))
    }

    pub fn is_wanted(library: &Path) -> bool {
        fs::File::open(library.join(MARKER)).is_ok_and(|marker| marker.try_lock().is_err())
    }

    /// The marker comes last, so a library that has one is complete.
    fn create_store(&self) -> Result<Store> {
        fs::create_dir_all(self.path.join(STORE))?;
        let store = self.writable_store()?;
        store.flush()?;
        replace_file(&self.path.join(MARKER), format!("{FORMAT_VERSION}\n").as_bytes())?;
        Ok(store)
    }

    fn open_store(&self, access: Access) -> Result<Store> {
        let marker = fs::read_to_string(self.path.join(MARKER))?;
        let version: u32 = marker.trim().parse().context("its `format` file holds no number")?;
        ensure!(
            version <= FORMAT_VERSION,
            "it has format version {version}, and this photolore reads up to {FORMAT_VERSION}; upgrade photolore"
        );
        match access {
            Access::Read => Ok(Store::open_read_only(self.path.join(STORE))?),
            Access::Write => self.writable_store(),
        }
    }

    fn writable_store(&self) -> Result<Store> {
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

/// Replaces a file in a library whole or not at all. The library's lock keeps the scratch name to one writer.
pub fn replace_file(path: &Path, content: &[u8]) -> std::io::Result<()> {
    let scratch = path.with_extension("new");
    let mut file = fs::File::create(&scratch)?;
    file.write_all(content)?;
    file.sync_all()?;
    fs::rename(scratch, path)?;
    // The new name is safe from a loss of power only once its folder is.
    path.parent().into_iter().try_for_each(|folder| fs::File::open(folder)?.sync_all())
}

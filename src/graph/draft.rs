//! A copy of a library in which a long run works, while the library itself is still read and corrected.
//!
//! RocksDB never changes its tables, so the copy shares them as hard links and costs next to nothing.

use super::{
    Access, Graph,
    folder::{CACHE, MARKER, STORE},
};
use anyhow::{Context, Result};
use std::{
    ffi::OsString,
    fs, io,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
};

const FOLDER: &str = ".draft";
const LOCK: &str = ".draft-lock";
/// What the user has said, which a run may bring up to date.
const STATED: [&str; 2] = ["settings.json", "corrections.json"];
/// The parts of the cache that belong to one state of the store, and those that all states share.
const OWN_CACHES: [&str; 3] = ["records", "ranges", "clocks"];
const SHARED_CACHES: [&str; 3] = ["looks", "online", "pictures"];

/// The one draft of a library. It is removed when it is dropped.
pub struct Draft {
    library: PathBuf,
    /// It holds a library of its own.
    pub folder: PathBuf,
    copied: State,
    _lock: fs::File,
}

/// What tells that a library has been written: each writer leaves its store with new files.
#[derive(Default, PartialEq)]
struct State(Vec<OsString>, [Option<Vec<u8>>; 2]);

impl State {
    fn of(library: &Path) -> io::Result<Self> {
        let mut names: Vec<_> = library.join(STORE).read_dir()?.flatten().map(|entry| entry.file_name()).collect();
        names.retain(|name| Path::new(name).extension().is_some_and(|it| it == "sst"));
        names.sort();
        Ok(Self(names, STATED.map(|name| fs::read(library.join(name)).ok())))
    }
}

impl Draft {
    /// Takes a library's draft, which is still empty. `waiting` is called if another run has it.
    pub fn take(library: &Path, waiting: impl FnOnce()) -> Result<Self> {
        let library = library.canonicalize()?;
        let lock = fs::File::create(library.join(LOCK))?;
        if lock.try_lock().is_err() {
            waiting();
            lock.lock()?;
        }
        Ok(Self { folder: library.join(FOLDER), library, copied: State::default(), _lock: lock })
    }

    /// Whether a run is working in a library's draft.
    pub fn is_taken(library: &Path) -> bool {
        fs::File::open(library.join(LOCK)).is_ok_and(|lock| lock.try_lock_shared().is_err())
    }

    /// Removes what a killed run has left.
    pub(super) fn sweep(library: &Path) -> io::Result<()> {
        if Self::is_taken(library) { Ok(()) } else { unless_absent(fs::remove_dir_all(library.join(FOLDER))) }
    }

    /// Makes it a copy of the library as that is now.
    pub fn copy(&mut self) -> Result<()> {
        let _shared = Graph::open(&self.library, Access::Read, || ())?;
        self.copied = State::of(&self.library)?;
        let (from, to) = (&self.library, &self.folder);
        let copy = || {
            unless_absent(fs::remove_dir_all(to))?;
            [STORE, CACHE].iter().try_for_each(|name| fs::create_dir_all(to.join(name)))?;
            for entry in from.join(STORE).read_dir()? {
                let (source, target) = entry.map(|entry| (entry.path(), to.join(STORE).join(entry.file_name())))?;
                // Some file systems have no hard links.
                if !(source.extension().is_some_and(|it| it == "sst") && fs::hard_link(&source, &target).is_ok()) {
                    fs::copy(source, target)?;
                }
            }
            for name in SHARED_CACHES.map(|name| Path::new(CACHE).join(name)) {
                fs::create_dir_all(from.join(&name))?;
                symlink(from.join(&name), to.join(&name))?;
            }
            let names = files().chain([MARKER.into()]);
            names.into_iter().try_for_each(|name| unless_absent(fs::copy(from.join(&name), to.join(&name)).map(drop)))
        };
        copy().with_context(|| format!("cannot make a working copy of the library in {}", to.display()))
    }

    /// Puts it in the library's place while nobody reads that. False if the library has changed since the copy.
    pub fn adopt(&self) -> Result<bool> {
        let _exclusive = super::folder::lock(&self.library, Access::Write, || ())?;
        if State::of(&self.library)? != self.copied {
            return Ok(false);
        }
        let (from, to) = (&self.folder, &self.library);
        fs::write(to.join(MARKER), fs::read(from.join(MARKER))?)?;
        fs::create_dir_all(to.join(CACHE))?;
        files().try_for_each(|name| unless_absent(fs::rename(from.join(&name), to.join(&name))))?;
        // A crash between these two leaves no store, which the next run makes again.
        fs::rename(to.join(STORE), from.join("replaced"))?;
        fs::rename(from.join(STORE), to.join(STORE))?;
        Ok(true)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        drop(fs::remove_dir_all(&self.folder));
    }
}

fn files() -> impl Iterator<Item = PathBuf> {
    STATED.map(PathBuf::from).into_iter().chain(OWN_CACHES.map(|name| Path::new(CACHE).join(name)))
}

fn unless_absent(outcome: io::Result<()>) -> io::Result<()> {
    outcome.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

//! Files that appear whole or not at all.
//!
//! Each folder has one scratch name, which a lock keeps to one writer. So a process that is killed leaves at most one
//! hidden file in a folder, and the next write to that folder removes it.

use anyhow::{Context, Result, ensure};
use serde::{Serialize, de::DeserializeOwned};
use std::{
    fs::{self, File},
    io::{self, BufWriter, ErrorKind, Write},
    os::{
        fd::AsRawFd,
        unix::fs::{MetadataExt, OpenOptionsExt, fchown},
    },
    path::{Path, PathBuf},
};

/// A new file below this size is not forced to disk: it can be made again, and sidecars come by the thousand.
const WORTH_SYNCING: u64 = 64 << 10;

/// Who may read a new file, and what it must survive.
#[derive(Clone, Copy)]
struct Care {
    /// Its permissions, before the umask.
    mode: u32,
    /// Whether it must survive a loss of power, because it cannot be made again.
    is_durable: bool,
}

impl Care {
    const USUAL: Self = Self { mode: 0o666, is_durable: false };
    const PRIVATE: Self = Self { mode: 0o600, is_durable: true };
}

/// Writes a file whole or not at all. One that is there keeps its permissions, and a link is followed.
pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    fill(path, |file| {
        let mut out = BufWriter::with_capacity(1 << 16, file);
        write(&mut out)?;
        Ok(out.flush()?)
    })
}

/// As [`replace`], for bytes that are at hand. The file's folder is made if need be.
pub fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    path.parent().map(fs::create_dir_all).transpose().with_context(|| format!("cannot write {}", path.display()))?;
    fill(path, |file| Ok(file.write_all(bytes)?))
}

/// As [`replace`], for what the user has said: a new file is private, and it is on the disk when this returns.
pub fn save_private(path: &Path, bytes: &[u8]) -> Result<()> {
    write_whole(path, Care::PRIVATE, |file| Ok(file.write_all(bytes)?))
}

/// As [`replace`], for a file that describes another: a new one can be read only by those who can read that.
pub fn save_beside(path: &Path, described: &Path, bytes: &[u8]) -> Result<()> {
    let readers = fs::metadata(described).map_or(0o044, |metadata| metadata.mode() & 0o044);
    // Whoever may read the photo may also write its sidecar, as far as the umask lets them.
    let care = Care { mode: 0o600 | readers | readers >> 1, ..Care::USUAL };
    write_whole(path, care, |file| Ok(file.write_all(bytes)?))
}

/// Saves a value as private JSON, unless the file says just that already.
pub fn save_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let text = serde_json::to_vec_pretty(value).with_context(|| format!("cannot write {}", path.display()))?;
    if fs::read(path).is_ok_and(|old| old == text) { Ok(()) } else { save_private(path, &text) }
}

/// Reads what [`save_json`] wrote. No file gives the default.
pub fn load_json<T: DeserializeOwned + Default>(path: &Path) -> Result<T> {
    let read = || anyhow::Ok(serde_json::from_slice(&fs::read(path)?)?);
    if path.exists() { read().with_context(|| format!("cannot read {}", path.display())) } else { Ok(T::default()) }
}

/// As [`replace`], with the file itself at hand.
pub fn fill(path: &Path, write: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
    write_whole(path, Care::USUAL, write)
}

fn write_whole(path: &Path, care: Care, write: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
    let attempt = || {
        let old = fs::metadata(path).ok();
        // A pipe or a device cannot be replaced.
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return write(&mut File::options().write(true).open(path)?);
        }
        ensure!(old.as_ref().is_none_or(|old| !old.permissions().readonly()), "it is read-only");
        let target = if old.is_some() { path.canonicalize() } else { std::path::absolute(path) }?;
        let folder = target.parent().context("it is no file name")?;
        let (name, mut file) = claim(folder, care)?;
        let finish = || {
            if let Some(old) = &old {
                // Only root may give a file away, and some file systems have neither owners nor modes.
                fchown(&file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(&file, None, Some(old.gid()))).ok();
                file.set_permissions(old.permissions()).ok();
            }
            write(&mut file)?;
            if care.is_durable || old.is_some() || file.metadata()?.len() >= WORTH_SYNCING {
                sync(&file)?;
            }
            Ok(fs::rename(&name, &target)?)
        };
        finish().inspect_err(|_: &anyhow::Error| drop(fs::remove_file(&name)))?;
        if care.is_durable {
            // The new name is safe from a loss of power only once its folder is.
            sync(&File::open(folder)?)?;
        }
        Ok(())
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

/// Forces a file to the disk, as far as its file system can.
pub fn sync(file: &File) -> io::Result<()> {
    sync_with(|| file.sync_all(), || plain_fsync(file))
}

/// On macOS `sync_all` asks the drive itself to flush, which a network share refuses although it takes an `fsync`.
fn sync_with(full: impl FnOnce() -> io::Result<()>, plain: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    match full() {
        Err(error) if is_unsupported(&error) => unless_unsupported(plain()),
        outcome => outcome,
    }
}

fn plain_fsync(file: &File) -> io::Result<()> {
    // SAFETY: the descriptor is open for as long as `file` is borrowed.
    if unsafe { libc::fsync(file.as_raw_fd()) } == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

fn is_unsupported(error: &io::Error) -> bool {
    let codes = [libc::ENOTSUP, libc::EOPNOTSUPP, libc::ENOTTY, libc::EINVAL, libc::ENOLCK];
    error.raw_os_error().is_some_and(|code| codes.contains(&code))
}

fn unless_unsupported(outcome: io::Result<()>) -> io::Result<()> {
    outcome.or_else(|error| if is_unsupported(&error) { Ok(()) } else { Err(error) })
}

/// Removes what a killed writer left in a folder, after waiting for one that is alive.
pub fn sweep(folder: &Path) -> io::Result<()> {
    let name = scratch(folder);
    match File::options().write(true).custom_flags(libc::O_NOFOLLOW).open(&name) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
        Ok(file) if holds(&file, &name)? => fs::remove_file(&name),
        Ok(_) => Ok(()),
    }
}

fn scratch(folder: &Path) -> PathBuf {
    // SAFETY: getuid takes nothing and cannot fail. Users who share a folder cannot remove each other's files.
    folder.join(format!(".photolore-{}.part", unsafe { libc::getuid() }))
}

fn claim(folder: &Path, care: Care) -> io::Result<(PathBuf, File)> {
    let name = scratch(folder);
    loop {
        match File::options().write(true).create_new(true).mode(care.mode).open(&name) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => sweep(folder)?,
            Err(error) => return Err(error),
            Ok(file) if holds(&file, &name)? => return Ok((name, file)),
            Ok(_) => {}
        }
    }
}

/// Locks a file, and tells whether it still has its name.
fn holds(file: &File, name: &Path) -> io::Result<bool> {
    // Some network shares have no locks.
    unless_unsupported(file.lock())?;
    let own = file.metadata()?.ino();
    Ok(fs::symlink_metadata(name).is_ok_and(|named| named.ino() == own))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_that_cannot_flush_its_drive_is_synced_plainly_and_a_real_failure_is_reported() {
        let fails = |code| move || Err(io::Error::from_raw_os_error(code));
        let outcome = |full, plain| sync_with(fails(full), fails(plain)).map_err(|error| error.raw_os_error());
        assert_eq!(outcome(libc::ENOTSUP, libc::ENOTSUP), Ok(()));
        assert_eq!(outcome(libc::ENOTSUP, libc::EIO), Err(Some(libc::EIO)));
        assert_eq!(outcome(libc::ENOSPC, libc::ENOTSUP), Err(Some(libc::ENOSPC)));
    }
}

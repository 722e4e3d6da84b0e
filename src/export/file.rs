//! Files that appear whole or not at all.
//!
//! Each folder has one scratch name, which a lock keeps to one writer. So a process that is killed leaves at most one
//! hidden file in a folder, and the next export to that folder removes it.

use anyhow::{Context, Result, ensure};
use std::{
    fs::{self, File},
    io::{self, BufWriter, ErrorKind, Write},
    os::unix::fs::{MetadataExt, OpenOptionsExt, fchown},
    path::{Path, PathBuf},
};

/// A new file below this size is not forced to disk: it can be made again, and sidecars come by the thousand.
const WORTH_SYNCING: u64 = 64 << 10;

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

/// As [`replace`], with the file itself at hand.
pub(super) fn fill(path: &Path, write: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
    let attempt = || {
        let old = fs::metadata(path).ok();
        // A pipe or a device cannot be replaced.
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return write(&mut File::options().write(true).open(path)?);
        }
        ensure!(old.as_ref().is_none_or(|old| !old.permissions().readonly()), "it is read-only");
        let target = if old.is_some() { path.canonicalize() } else { std::path::absolute(path) }?;
        let folder = target.parent().context("it is no file name")?;
        let (name, mut file) = claim(folder)?;
        let finish = || {
            if let Some(old) = &old {
                // Only root may give a file away, and some file systems have neither owners nor modes.
                fchown(&file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(&file, None, Some(old.gid()))).ok();
                file.set_permissions(old.permissions()).ok();
            }
            write(&mut file)?;
            if old.is_some() || file.metadata()?.len() >= WORTH_SYNCING {
                file.sync_all()?;
            }
            Ok(fs::rename(&name, &target)?)
        };
        finish().inspect_err(|_: &anyhow::Error| drop(fs::remove_file(&name)))
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

/// Removes what a killed export left in a folder, after waiting for one that is alive.
pub(super) fn sweep(folder: &Path) -> io::Result<()> {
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

fn claim(folder: &Path) -> io::Result<(PathBuf, File)> {
    let name = scratch(folder);
    loop {
        match File::create_new(&name) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => sweep(folder)?,
            Err(error) => return Err(error),
            Ok(file) if holds(&file, &name)? => return Ok((name, file)),
            Ok(_) => {}
        }
    }
}

/// Locks a file, and tells whether it still has its name.
fn holds(file: &File, name: &Path) -> io::Result<bool> {
    file.lock()?;
    let own = file.metadata()?.ino();
    Ok(fs::symlink_metadata(name).is_ok_and(|named| named.ino() == own))
}

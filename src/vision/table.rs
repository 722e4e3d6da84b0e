//! An append-only table on disk, from 128-bit keys to records of one size.
//!
//! Keys and records are in separate files, in the same order, so opening reads 16 bytes an entry. Each record ends in
//! a checksum that covers its key too: whatever a crash leaves behind reads as absent.

use crate::file;
use anyhow::{Context, Result};
use std::{
    collections::HashMap,
    fs::{self, File},
    io::{self, Seek, SeekFrom, Write},
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

const KEY: usize = size_of::<u128>();
const CHECKSUM: usize = 8;

/// A table that threads and processes may share. The last record of a key is the one that counts.
pub struct Table {
    path: PathBuf,
    record_size: usize,
    files: Mutex<Files>,
    /// The file of records, which threads read side by side.
    reader: File,
}

struct Files {
    keys: File,
    records: File,
    slots: HashMap<u128, u64>,
}

impl Table {
    /// Opens or creates the files `path.keys` and `path.records`.
    pub fn open(path: &Path, record_size: usize) -> Result<Self> {
        let files = Files::open(path).with_context(|| format!("cannot open the cache {}", path.display()))?;
        Ok(Self { path: path.to_owned(), record_size, reader: files.records.try_clone()?, files: Mutex::new(files) })
    }

    /// The record of a key, if it is there and intact.
    pub fn get(&self, key: u128) -> Option<Vec<u8>> {
        let mut record = vec![0; self.record_size + CHECKSUM];
        let slot = *self.files.lock().unwrap_or_else(PoisonError::into_inner).slots.get(&key)?;
        let start = slot * record.len() as u64;
        self.reader.read_exact_at(&mut record, start).ok()?;
        let stored = record.split_off(self.record_size);
        (stored == checksum(key, &record)).then_some(record)
    }

    /// Whether a key has a record, intact or not.
    pub fn has(&self, key: u128) -> bool {
        self.files.lock().unwrap_or_else(PoisonError::into_inner).slots.contains_key(&key)
    }

    /// Appends a record.
    pub fn put(&self, key: u128, record: &[u8]) -> Result<()> {
        assert_eq!(record.len(), self.record_size);
        let record = [record, &checksum(key, record)].concat();
        let mut files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        let appended = files.keys.lock().and_then(|()| files.append(key, &record));
        appended.and(files.keys.unlock()).with_context(|| format!("cannot write the cache {}", self.path.display()))
    }

    /// Writes the table again with only the records that pass, unless that is all of them. Nobody else may have it open.
    pub fn retain(self, is_kept: impl Fn(u128, &[u8]) -> bool) -> Result<()> {
        let keys: Vec<u128> = self.files.lock().unwrap_or_else(PoisonError::into_inner).slots.keys().copied().collect();
        let passing = |key: u128| self.get(key).filter(|record| is_kept(key, record));
        let kept: Vec<u128> = keys.into_iter().filter(|&key| passing(key).is_some()).collect();
        let records = self.path.with_extension("records");
        if fs::metadata(&records)?.len() == (kept.len() * (self.record_size + CHECKSUM)) as u64 {
            return Ok(());
        }
        file::replace(&records, |out| {
            for &key in &kept {
                let record = self.get(key).context("the cache has changed")?;
                out.write_all(&[&record[..], &checksum(key, &record)].concat())?;
            }
            Ok(())
        })?;
        file::save(
            &self.path.with_extension("keys"),
            &kept.iter().flat_map(|key| key.to_le_bytes()).collect::<Vec<u8>>(),
        )
    }
}

impl Files {
    fn open(path: &Path) -> io::Result<Self> {
        let open =
            |kind| File::options().read(true).write(true).create(true).truncate(false).open(path.with_extension(kind));
        let (keys, records) = (open("keys")?, open("records")?);
        let bytes = fs::read(path.with_extension("keys"))?;
        let slots = bytes.as_chunks::<KEY>().0.iter().map(|&key| u128::from_le_bytes(key)).zip(0..).collect();
        Ok(Self { keys, records, slots })
    }

    fn append(&mut self, key: u128, record: &[u8]) -> io::Result<()> {
        // Rounding down writes over half a key.
        let slot = self.keys.metadata()?.len() / KEY as u64;
        for (file, bytes) in [(&mut self.records, record), (&mut self.keys, &key.to_le_bytes())] {
            file.seek(SeekFrom::Start(slot * bytes.len() as u64))?;
            file.write_all(bytes)?;
        }
        self.slots.insert(key, slot);
        Ok(())
    }
}

fn checksum(key: u128, record: &[u8]) -> [u8; CHECKSUM] {
    let mut sum = [0; CHECKSUM];
    blake3::Hasher::new().update(&key.to_le_bytes()).update(record).finalize_xof().fill(&mut sum);
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_writers_keep_each_others_records_and_the_last_counts() {
        let folder = tempfile::tempdir().unwrap();
        let open = || Table::open(&folder.path().join("t"), 3).unwrap();
        let (first, second) = (open(), open());
        first.put(1, b"old").unwrap();
        second.put(2, b"two").unwrap();
        first.put(1, b"new").unwrap();
        assert_eq!([1, 2, 3].map(|key| open().get(key)), [Some(b"new".into()), Some(b"two".into()), None]);
    }

    #[test]
    fn a_record_that_is_not_retained_leaves_the_disk() {
        let folder = tempfile::tempdir().unwrap();
        let open = || Table::open(&folder.path().join("t"), 3).unwrap();
        [(1, b"old"), (2, b"two"), (1, b"new"), (3, b"six")]
            .iter()
            .for_each(|(key, text)| open().put(*key, *text).unwrap());
        open().retain(|key, _| key != 1).unwrap();
        assert_eq!([1, 2, 3].map(|key| open().get(key)), [None, Some(b"two".into()), Some(b"six".into())]);
        assert_eq!(fs::read(folder.path().join("t.records")).unwrap().len(), 2 * (3 + CHECKSUM));
    }

    #[test]
    fn a_crash_at_any_byte_loses_only_the_last_record() {
        for (kind, entry) in [("keys", KEY), ("records", 3 + CHECKSUM)] {
            for kept in entry..2 * entry {
                let folder = tempfile::tempdir().unwrap();
                let path = folder.path().join("t");
                let open = || Table::open(&path, 3).unwrap();
                open().put(1, b"one").unwrap();
                open().put(2, b"two").unwrap();
                File::options().write(true).open(path.with_extension(kind)).unwrap().set_len(kept as u64).unwrap();
                open().put(3, b"new").unwrap();
                assert_eq!([1, 2, 3].map(|key| open().get(key)), [Some(b"one".into()), None, Some(b"new".into())]);
            }
        }
    }
}

//! A copy of the records in one file, which loads a hundred times faster than their statements.
//!
//! The ledger holds the file's digest. The note is withdrawn before any record changes, so a copy that is stale, torn
//! or missing is simply not used.

use super::{Graph, Ranges, Record, Writer, terms::DATA};
use anyhow::{Context, Result};
use oxigraph::model::NamedNode;
use rayon::prelude::*;
use std::{
    collections::BTreeMap,
    fs,
    io::{BufReader, Read, Write},
    path::{Path, PathBuf},
};

/// Records are encoded in blocks of this many, and this many blocks at a time.
const BLOCK: usize = 2_048;
const BLOCKS: usize = 16;
const RANGES: &str = "ranges";

/// Every record, and the state in which each metadata table was read.
#[derive(Debug, Default)]
pub struct Snapshot {
    /// Sorted by identity.
    pub records: Vec<Record>,
    /// Each table's size and modification time. A table that is not here has to be read.
    pub tables: BTreeMap<PathBuf, String>,
}

fn note() -> NamedNode {
    NamedNode::new_unchecked(format!("{DATA}records"))
}

/// Another version of the program may lay the records out differently. Change the key with the layout.
fn hasher() -> blake3::Hasher {
    let mut hasher = blake3::Hasher::new_derive_key("photolore records 4");
    hasher.update(env!("CARGO_PKG_VERSION").as_bytes()).update(&size_of::<Record>().to_le_bytes());
    hasher
}

impl Graph {
    /// Every record, sorted by identity.
    pub fn records(&self) -> Result<Vec<Record>> {
        Ok(self.snapshot()?.0.records)
    }

    /// The records, and whether the copy had them.
    pub fn snapshot(&self) -> Result<(Snapshot, bool)> {
        let copy = self.copy().zip(self.made_from(note().as_ref())?);
        match copy.and_then(|(path, digest)| load(&path, &digest)) {
            Some(snapshot) => Ok((snapshot, true)),
            None => Ok((Snapshot { records: self.stated_records()?, ..Snapshot::default() }, false)),
        }
    }

    /// The records by time and position, unless the copy is stale or missing.
    pub fn ranges(&self) -> Option<Ranges> {
        Ranges::open(&self.copy()?.with_file_name(RANGES), &self.made_from(note().as_ref()).ok()??)
    }

    fn copy(&self) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.path.join("cache/records"))
    }

    /// Says that records are about to change.
    pub fn withdraw_snapshot(writer: &mut Writer) -> Result<()> {
        writer.withdraw(&note())
    }

    /// Copies the records as they will be when the writer has finished.
    pub fn save_snapshot(&self, snapshot: &Snapshot, writer: &mut Writer) -> Result<()> {
        if let Some(path) = &self.copy() {
            let digest = save(path, snapshot).with_context(|| format!("cannot write {}", path.display()))?;
            Ranges::save(&path.with_file_name(RANGES), &digest, &snapshot.records)?;
            writer.note(&note(), &digest);
        }
        Ok(())
    }
}

fn save(path: &Path, snapshot: &Snapshot) -> Result<String> {
    path.parent().map(fs::create_dir_all).transpose()?;
    let (mut file, mut hasher) = (fs::File::create(path)?, hasher());
    let mut write = |block: &[u8]| {
        hasher.update(block);
        file.write_all(&u32::try_from(block.len())?.to_le_bytes())?;
        anyhow::Ok(file.write_all(block)?)
    };
    let tables: Vec<_> = snapshot.tables.iter().map(|(table, stamp)| (table.as_os_str(), stamp)).collect();
    write(&postcard::to_extend(&tables, Vec::new())?)?;
    for records in snapshot.records.chunks(BLOCK * BLOCKS) {
        let blocks = records.par_chunks(BLOCK).map(|records| postcard::to_extend(records, Vec::new()));
        blocks.collect::<Result<Vec<Vec<u8>>, _>>()?.iter().try_for_each(|block| write(block))?;
    }
    Ok(hasher.finalize().to_string())
}

fn load(path: &Path, digest: &str) -> Option<Snapshot> {
    let (mut file, mut hasher) = (BufReader::new(fs::File::open(path).ok()?), hasher());
    let mut blocks = std::iter::from_fn(|| {
        let (mut length, mut block) = ([0; 4], Vec::new());
        file.read_exact(&mut length).ok()?;
        file.by_ref().take(u32::from_le_bytes(length).into()).read_to_end(&mut block).ok()?;
        hasher.update(&block);
        Some(block)
    });
    let tables: Vec<(std::ffi::OsString, String)> = postcard::from_bytes(&blocks.next()?).ok()?;
    let tables = tables.into_iter().map(|(table, stamp)| (table.into(), stamp)).collect();
    let mut records = Vec::new();
    loop {
        let some: Vec<_> = blocks.by_ref().take(BLOCKS).collect();
        if some.is_empty() {
            return (hasher.finalize().to_hex().as_str() == digest).then_some(Snapshot { records, tables });
        }
        let decoded = some.par_iter().map(|block| postcard::from_bytes::<Vec<Record>>(block).ok());
        decoded.collect::<Option<Vec<_>>>()?.into_iter().for_each(|block| records.extend(block));
    }
}

/// An optional IRI for serde.
pub(super) mod link {
    use oxigraph::model::NamedNode;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(link: &Option<NamedNode>, to: S) -> Result<S::Ok, S::Error> {
        link.as_ref().map(NamedNode::as_str).serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<NamedNode>, D::Error> {
        Ok(Option::<String>::deserialize(from)?.map(NamedNode::new_unchecked))
    }
}

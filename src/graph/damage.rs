//! A store whose files are missing or corrupt. Nothing in it is lost for good, since it is made from the user's files.

use super::{Access, folder::STORE};
use anyhow::{Context, Result, bail};
use oxigraph::store::StorageError;
use std::{fs, io, path::Path};

/// Where the last damaged store is kept.
pub const SET_ASIDE: &str = "graph.damaged";
/// Left in the store by a command that has met damage. A later run might not read the same block.
const NOTE: &str = "DAMAGED";

/// The library's graph cannot be read. Opening with [`Access::Rebuild`] and narrating makes it again.
#[derive(Debug, thiserror::Error)]
#[error("the library's graph is missing or damaged")]
pub struct Damaged;

impl Damaged {
    /// Whether an error comes from damage to the store. A full disk or a lack of permission is none.
    pub fn is_cause_of(error: &anyhow::Error) -> bool {
        // Oxigraph wraps RocksDB's status in several types, most of them transparent, so its text is what is left.
        let is_status = |text: String| text.starts_with("Corruption: ") || text.starts_with("IO error: No such file");
        let is_damage = |cause: &(dyn std::error::Error + 'static)| {
            matches!(cause.downcast_ref(), Some(StorageError::Corruption(_))) || is_status(cause.to_string())
        };
        error.is::<Self>() || error.chain().any(is_damage)
    }

    /// Notes the damage in a library, so that the next opening with [`Access::Rebuild`] starts afresh.
    pub fn note(library: &Path) {
        // In a library that cannot be written, nothing could be rebuilt either.
        fs::write(library.join(STORE).join(NOTE), "").ok();
    }
}

/// Fails for a store that is known to be damaged without opening it.
pub fn check(library: &Path, access: Access) -> Result<()> {
    let store = library.join(STORE);
    // Without this file RocksDB would begin an empty store among the old one's files.
    if !store.join("CURRENT").try_exists()? || (access == Access::Rebuild && store.join(NOTE).exists()) {
        bail!(Damaged);
    }
    Ok(())
}

/// Marks an error from opening the store as [`Damaged`], if it is.
pub fn recognised(error: anyhow::Error) -> anyhow::Error {
    // An empty or foreign manifest gives errors of no particular kind.
    let is_unreadable = matches!(error.downcast_ref(), Some(StorageError::Other(_)));
    if is_unreadable || Damaged::is_cause_of(&error) { error.context(Damaged) } else { error }
}

/// Moves the store out of the way, in place of any that was set aside before.
pub fn set_aside(library: &Path) -> Result<()> {
    let store = library.join(STORE);
    if store.exists() {
        remove_set_aside(library)?;
        fs::rename(&store, library.join(SET_ASIDE)).with_context(|| format!("cannot set {} aside", store.display()))?;
    }
    Ok(())
}

pub fn remove_set_aside(library: &Path) -> io::Result<()> {
    fs::remove_dir_all(library.join(SET_ASIDE))
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

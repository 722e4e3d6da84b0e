//! A path for serde, whose own form refuses one that is not UTF-8. For binary formats only.

use serde::{Deserialize, Deserializer, Serializer};
use std::{
    ffi::OsStr,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

pub fn serialize<S: Serializer>(path: &Path, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_bytes(path.as_os_str().as_bytes())
}

pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<PathBuf, D::Error> {
    Ok(OsStr::from_bytes(<&[u8]>::deserialize(from)?).into())
}

/// The same for an optional path, which is never empty.
pub mod optional {
    use super::{Deserializer, Path, PathBuf, Serializer};

    pub fn serialize<S: Serializer>(path: &Option<PathBuf>, to: S) -> Result<S::Ok, S::Error> {
        super::serialize(path.as_deref().unwrap_or(Path::new("")), to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<PathBuf>, D::Error> {
        Ok(Some(super::deserialize(from)?).filter(|path| !path.as_os_str().is_empty()))
    }
}

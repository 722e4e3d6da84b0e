//! A file given with `--context`, and what kind it is.

use super::{calendar, features, osm, track, weather};
use crate::{graph::terms::minted, ontology::owl};
use anyhow::{Context as _, Result, bail, ensure};
use oxigraph::model::NamedNode;
use serde::{Deserialize, Serialize};
use std::{
    fs,
    io::Read,
    path::{Path, PathBuf},
};

/// What a context file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ContextKind {
    /// OpenStreetMap data.
    Map,
    /// iCalendar.
    Calendar,
    /// GPX or a location history.
    Track,
    /// Weather readings.
    Weather,
    /// The declaration of a user's own source.
    Source,
}

/// A context file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Context {
    /// Where it is.
    pub path: PathBuf,
    /// What it holds.
    pub kind: ContextKind,
}

impl Context {
    /// Recognises a file by its extension and content.
    pub fn recognise(path: &Path) -> Result<Self> {
        let mut head = Vec::new();
        let read = fs::File::open(path).and_then(|file| file.take(4096).read_to_end(&mut head));
        read.with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(!head.is_empty(), "{} is empty", path.display());
        let kind = if osm::recognises(path, &head) {
            ContextKind::Map
        } else if calendar::recognises(path, &head) {
            ContextKind::Calendar
        } else if track::recognises(path, &head) {
            ContextKind::Track
        } else if weather::recognises(path, &head) {
            ContextKind::Weather
        } else if owl::Format::from_path(path).is_some() {
            ContextKind::Source
        } else if features::recognises(path, &head) {
            bail!(
                "{} needs a source declaration that names it with lore:data; give that file as the context",
                path.display()
            )
        } else {
            bail!("{} is not a map, calendar, track, weather file or source declaration", path.display())
        };
        Ok(Self { path: path.canonicalize()?, kind })
    }

    /// The named graph that holds what was read from it.
    pub fn graph(&self) -> NamedNode {
        minted(&format!("graph:{}", self.kind), self.path.as_os_str().as_encoded_bytes())
    }
}

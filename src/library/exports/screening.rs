//! Keeps a story from being shared if it was told before private words were screened out of its labels.

use super::Library;
use crate::{
    graph::{
        Access,
        terms::{core, iri, screened},
    },
    library::Progress,
    model::lore,
    sources::{ContextKind, privacy},
};
use anyhow::{Context, Result, ensure};
use oxigraph::model::vocab::rdf;
use std::{path::Path, sync::Arc};

impl Library {
    /// Opens a library for reading. A story of version 0.1.0 that may quote private words is told again first.
    pub fn open_to_share(folder: &Path, progress: Arc<dyn Progress>) -> Result<Self> {
        let library = Self::open(folder, Access::Read, progress.clone())?;
        if library.is_screened()? {
            return Ok(library);
        }
        drop(library);
        let retell = || Self::open(folder, Access::Write, progress.clone())?.retell();
        retell().context("the story may quote private calendar entries, and cannot be told again without them")?;
        progress.warn(
            "the story was told again to take private words out of it; \
            sidecars and other exports of version 0.1.0 may hold them until they are written again",
        );
        Self::open(folder, Access::Read, progress)
    }

    pub(in crate::library) fn ensure_screened(&self) -> Result<()> {
        ensure!(
            self.is_screened()?,
            "the story may quote private calendar entries; narrate it again before sharing it"
        );
        Ok(())
    }

    /// Whether the story was screened when it was told, or had nothing to screen.
    fn is_screened(&self) -> Result<bool> {
        let graph = &self.graph;
        if graph.made_from(screened().as_ref())?.is_some() || !self.has_more_events_than(0) {
            return Ok(true);
        }
        for person in graph.subjects(rdf::TYPE, &core("Person"))? {
            let name = self.label(person.as_str())?;
            if privacy::name(&name) != Some(name) {
                return Ok(false);
            }
        }
        let has_calendar = self.settings.contexts.iter().any(|context| context.kind == ContextKind::Calendar);
        Ok(!has_calendar && graph.subjects("descriptorType", &iri(lore!("entry")))?.is_empty())
    }
}

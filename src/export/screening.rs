//! Keeps a story from being shared if it was told before private words were screened out of its labels.

use crate::{
    graph::{
        Access,
        terms::{iri, screened},
    },
    model::lore,
    pipeline,
    sources::{ContextKind, privacy},
    story::Story,
    workspace::{Progress, Workspace},
};
use anyhow::{Context, Result, ensure};
use oxigraph::model::vocab::rdf;
use std::{path::Path, sync::Arc};

/// Opens a library for reading. A story of version 0.1.0 that may quote private words is told again first.
pub fn open_to_share(folder: &Path, progress: Arc<dyn Progress>) -> Result<Workspace> {
    let workspace = Workspace::open(folder, Access::Read, progress.clone())?;
    if is_screened(&workspace)? {
        return Ok(workspace);
    }
    drop(workspace);
    let retell = || pipeline::retell(&mut Workspace::open(folder, Access::Write, progress.clone())?);
    retell().context("the story may quote private calendar entries, and cannot be told again without them")?;
    progress.warn(
        "the story was told again to take private words out of it; \
            sidecars and other exports of version 0.1.0 may hold them until they are written again",
    );
    Workspace::open(folder, Access::Read, progress)
}

pub fn ensure_screened(workspace: &Workspace) -> Result<()> {
    ensure!(
        is_screened(workspace)?,
        "the story may quote private calendar entries; narrate it again before sharing it"
    );
    Ok(())
}

/// Whether the story was screened when it was told, or had nothing to screen.
fn is_screened(workspace: &Workspace) -> Result<bool> {
    let graph = &workspace.graph;
    if graph.made_from(screened().as_ref())?.is_some() || !Story::of(graph).has_more_events_than(0) {
        return Ok(true);
    }
    for person in graph.subjects(rdf::TYPE, &iri(lore::Person))? {
        let name = Story::of(graph).label(person.as_str())?;
        if privacy::name(&name) != Some(name) {
            return Ok(false);
        }
    }
    let has_calendar = workspace.settings.contexts.iter().any(|context| context.kind == ContextKind::Calendar);
    Ok(!has_calendar && graph.subjects(lore::descriptorType, &iri(lore::entry))?.is_empty())
}

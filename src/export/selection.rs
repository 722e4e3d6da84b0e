//! The events and photos that an export covers: the whole library, or one event of it.

use super::ensure_screened;
use crate::{
    graph::Record,
    story::{EventFilter, StoredEvent, Story},
    workspace::Workspace,
};
use anyhow::Result;
use oxigraph::model::NamedNode;
use rustc_hash::FxHashMap;
use std::iter::successors;

/// A record with what its capture has settled.
pub struct Selected<'a> {
    pub record: &'a Record,
    /// The capture's primary record, which may be the same one.
    pub primary: &'a Record,
    /// Its events, from the outermost inward.
    pub events: Vec<&'a StoredEvent>,
}

/// The chosen events, and all the library's records.
pub struct Selection {
    /// In the order of the story.
    pub events: Vec<StoredEvent>,
    /// The events that hold the chosen one, or `None` for the whole library.
    pub above: Option<Vec<StoredEvent>>,
    records: Vec<Record>,
}

/// All events, or the one that the user names with those inside it, for an output that is made to be shared.
pub fn events_to_share(workspace: &Workspace, event: Option<&str>) -> Result<Vec<StoredEvent>> {
    ensure_screened(workspace)?;
    let story = Story::of(&workspace.graph);
    match event {
        Some(event) => story.events_within(story.find_event(event)?),
        None => story.events(&EventFilter::default()),
    }
}

impl Selection {
    pub fn of(workspace: &Workspace, event: Option<&str>) -> Result<Self> {
        let events = events_to_share(workspace, event)?;
        let holders =
            |_| Story::of(&workspace.graph).outward(events[0].id.as_str()).map(|mut chain| chain.split_off(1));
        Ok(Self { above: event.map(holders).transpose()?, records: workspace.graph.records()?, events })
    }

    /// The chosen records in true order, the undated last, with a capture's versions behind it.
    pub fn photos(&self) -> Vec<Selected<'_>> {
        let known = self.events.iter().chain(self.above.iter().flatten());
        let known: FxHashMap<&NamedNode, &StoredEvent> = known.map(|event| (&event.id, event)).collect();
        let with_events = |record| {
            let primary = Record::primary(&self.records, record);
            let innermost = primary.settled.event.as_ref().and_then(|event| known.get(event).copied());
            let mut events: Vec<_> =
                successors(innermost, |event| known.get(event.parent.as_ref()?).copied()).collect();
            events.reverse();
            Selected { record, primary, events }
        };
        let is_chosen = |photo: &Selected| self.above.as_ref().is_none_or(|above| photo.events.len() > above.len());
        let mut all: Vec<_> = self.records.iter().map(with_events).filter(is_chosen).collect();
        all.sort_by_cached_key(|&Selected { record, primary, .. }| {
            let instant = primary.settled.time.map(|time| time.instant());
            (instant.is_none(), instant, &primary.photo.path, record.settled.version_of.is_some())
        });
        all
    }
}

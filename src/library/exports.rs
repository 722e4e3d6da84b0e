//! The library in other formats.

mod backup;
mod folders;
mod lists;
mod rdf;
mod screening;
mod story;
mod xmp;

pub use crate::export::{GraphStore, Login, rdf::Syntax, sidecars::Effect};
pub use xmp::{SidecarChange, XmpOptions, XmpReport};

use super::{EventFilter, EventView, Library, resolve_gone};
use crate::{export, graph::Record, media};
use anyhow::{Result, ensure};
use chrono::NaiveDateTime;
use oxigraph::model::{NamedNode, NamedNodeRef};
use rustc_hash::FxHashMap;
use std::{io::Write, iter::successors, path::Path};

/// Below this confidence a tag is a guess.
pub(crate) const DOUBTFUL: f64 = 0.5;

/// A record with what its capture has settled.
struct Filed<'a> {
    record: &'a Record,
    /// The capture's primary record, which may be the same one.
    primary: &'a Record,
    /// Its events, from the outermost inward.
    events: Vec<&'a EventView>,
}

/// The library, or one event of it, as the exports read it.
struct Shelf {
    records: Vec<Record>,
    /// In the order of the story.
    events: Vec<EventView>,
    /// The events that hold the chosen one, or `None` for the whole library.
    above: Option<Vec<EventView>>,
}

impl Shelf {
    /// The chosen records in true order, the undated last, with a capture's versions behind it.
    fn filed(&self) -> Vec<Filed<'_>> {
        let known = self.events.iter().chain(self.above.iter().flatten());
        let known: FxHashMap<&str, &EventView> = known.map(|event| (event.id.as_str(), event)).collect();
        let file = |record| {
            let primary = Record::primary(&self.records, record);
            let innermost = primary.settled.event.as_ref().and_then(|event| known.get(event.as_str()).copied());
            let mut events: Vec<_> =
                successors(innermost, |event| known.get(event.parent.as_deref()?).copied()).collect();
            events.reverse();
            Filed { record, primary, events }
        };
        let is_chosen = |filed: &Filed| self.above.as_ref().is_none_or(|above| filed.events.len() > above.len());
        let mut all: Vec<_> = self.records.iter().map(file).filter(is_chosen).collect();
        all.sort_by_cached_key(|&Filed { record, primary, .. }| {
            let instant = primary.settled.time.map(|time| time.instant());
            (instant.is_none(), instant, &primary.photo.path, record.settled.version_of.is_some())
        });
        all
    }
}

impl EventView {
    /// Whether this is the local name of its own class.
    pub(crate) fn is_class(&self, name: &str) -> bool {
        self.types.first().is_some_and(|class| class == name)
    }

    /// Whether nothing is known of it but that its photos belong together.
    fn is_nameless(&self) -> bool {
        self.is_class("Miscellaneous") && self.place.is_none() && !self.is_corrected
    }

    /// The year under which it is filed, if it is a day outside any occasion. Those are too many to list together.
    fn ordinary_year(&self) -> Option<&str> {
        self.start.as_ref().filter(|_| self.depth == 0 && !self.is_occasion)?.get(..4)
    }
}

impl Library {
    /// Writes a file whole or not at all. It refuses to write over a photo or a file that the library reads.
    pub fn save_as(&self, path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        if let Ok(real) = path.canonicalize() {
            let settings = &self.settings;
            let contexts = settings.contexts.iter().map(|context| &context.path);
            let own = backup::FILES.iter().chain(&["format", "graph"]);
            let mut own = own.filter_map(|name| self.folder.join(name).canonicalize().ok());
            let mut inputs = contexts.chain(&settings.ontologies).chain(&settings.paths);
            let is_input =
                media::is_original(&real) || inputs.any(|input| *input == real) || own.any(|own| real.starts_with(own));
            ensure!(
                !is_input || real.is_dir(),
                "{} is one of the files that photolore reads, and is left as it is",
                path.display()
            );
        }
        export::replace(path, write)
    }

    /// Refuses a folder whose files the next scan would take for the user's photos.
    pub(super) fn ensure_unscanned(&self, folder: &Path) -> Result<()> {
        let real = resolve_gone(folder)?;
        ensure!(
            !self.settings.paths.iter().any(|scanned| real.starts_with(scanned)),
            "{} lies among the photos that the library scans; choose a folder outside them",
            folder.display()
        );
        Ok(())
    }

    fn shelf(&self, event: Option<&str>) -> Result<Shelf> {
        let events = self.events_to_share(event)?;
        let above = |_| {
            let holders = self.graph.node(&events[0].id)?;
            holders.all("subeventOf").into_iter().map(|id| self.event(id)).collect::<Result<Vec<_>>>()
        };
        Ok(Shelf { above: event.map(above).transpose()?, records: self.graph.records()?, events })
    }

    /// As [`Library::events_within`], for an output that is made to be shared.
    pub(super) fn events_to_share(&self, event: Option<&str>) -> Result<Vec<EventView>> {
        self.ensure_screened()?;
        self.events_within(event)
    }

    /// All events, or one with those inside it, in the order of the story.
    pub(super) fn events_within(&self, event: Option<&str>) -> Result<Vec<EventView>> {
        let Some(event) = event else { return self.events(&EventFilter::default()) };
        let root = self.find_event(event)?;
        let parts = self.graph.subjects("subeventOf", NamedNodeRef::new_unchecked(&root.id))?;
        let mut days = Vec::new();
        for id in parts.iter().map(NamedNode::as_str).chain([root.id.as_str()]) {
            days.push(self.graph.node(id)?.get::<NaiveDateTime>("localStart").map(|start| start.date()));
        }
        // Asking by date spares reading the whole library, but finds no event that is undated.
        let from = days.iter().copied().min().flatten();
        let all = self.events(&EventFilter {
            from,
            to: from.and(days.into_iter().max().flatten()),
            ..EventFilter::default()
        })?;
        let is_part = |event: &EventView| parts.binary_search_by_key(&event.id.as_str(), |part| part.as_str()).is_ok();
        Ok([root].into_iter().chain(all.into_iter().filter(is_part)).collect())
    }
}

//! The library in other formats.

mod backup;
mod folders;
mod lists;
mod rdf;
mod story;
mod xmp;

pub use crate::export::{GraphStore, Login, rdf::Syntax, sidecars::Effect};
pub use xmp::{SidecarChange, XmpOptions, XmpReport};

use super::{EventFilter, EventView, Library};
use crate::{export, graph::Record, media};
use anyhow::{Result, ensure};
use chrono::NaiveDateTime;
use oxigraph::model::{NamedNode, NamedNodeRef};
use rustc_hash::FxHashMap;
use std::{io::Write, path::Path};

/// Below this confidence a tag is a guess.
const DOUBTFUL: f64 = 0.5;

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
    events: FxHashMap<String, EventView>,
    chosen: Option<String>,
}

impl Shelf {
    /// The chosen records in true order, the undated last, with a capture's versions behind it.
    fn filed(&self) -> Vec<Filed<'_>> {
        let file = |record| {
            let record: &Record = record;
            let primary = record.settled.version_of.and_then(|id| Record::find(&self.records, id)).unwrap_or(record);
            let innermost = primary.settled.event.as_ref().and_then(|event| self.events.get(event.as_str()));
            let mut events: Vec<_> =
                std::iter::successors(innermost, |event| self.events.get(event.parent.as_ref()?)).collect();
            events.reverse();
            Filed { record, primary, events }
        };
        let is_chosen =
            |filed: &Filed| self.chosen.as_ref().is_none_or(|id| filed.events.iter().any(|event| event.id == *id));
        let mut all: Vec<_> = self.records.iter().map(file).filter(is_chosen).collect();
        all.sort_by_cached_key(|Filed { record, primary, .. }| {
            let instant = primary.settled.time.map(|time| time.instant());
            (instant.is_none(), instant, primary.photo.path.clone(), record.settled.version_of.is_some())
        });
        all
    }
}

impl EventView {
    fn is_class(&self, name: &str) -> bool {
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
            let own = backup::FILES.iter().filter_map(|name| self.folder.join(name).canonicalize().ok());
            let mut inputs = contexts.chain(&settings.ontologies).chain(&settings.paths).cloned().chain(own);
            let is_input = media::is_original(&real) || inputs.any(|input| input == real);
            ensure!(
                !is_input || real.is_dir(),
                "{} is one of the files that photolore reads, and is left as it is",
                path.display()
            );
        }
        export::replace(path, write)
    }

    fn shelf(&self, event: Option<&str>) -> Result<Shelf> {
        Ok(Shelf {
            chosen: event.map(|event| self.find_event(event)).transpose()?.map(|event| event.id),
            records: self.graph.records()?,
            events: self.events(&EventFilter::default())?.into_iter().map(|event| (event.id.clone(), event)).collect(),
        })
    }

    /// All events, or one with those inside it, in the order of the story.
    fn events_within(&self, event: Option<&str>) -> Result<Vec<EventView>> {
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

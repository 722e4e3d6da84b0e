//! The library in other formats. Events are named as for [`Library::find_event`].

pub use crate::export::{
    FolderOptions, GraphStore, Login, SHAPES, SidecarChange, XmpOptions, XmpReport,
    rdf::Syntax,
    sidecars::{Effect, SidecarNames},
};

use super::{Library, Progress};
use crate::{export, ontology::owl::Format, site};
use anyhow::Result;
use std::{
    io::{BufRead, Write},
    path::Path,
    sync::Arc,
};

impl Library {
    /// Opens a library for reading. A story of version 0.1.0 that may quote private words is told again first.
    pub fn open_to_share(folder: &Path, progress: Arc<dyn Progress>) -> Result<Self> {
        Ok(Self { workspace: export::open_to_share(folder, progress)? })
    }

    /// Writes a file whole or not at all. It refuses to write over a photo or a file that the library reads.
    pub fn save_as(&self, path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        export::save_as(&self.workspace, path, write)
    }

    /// Tells an event in Markdown. What is uncertain is said to be.
    pub fn story(&self, event: &str) -> Result<String> {
        export::markdown(&self.workspace, event)
    }

    /// Brings XMP sidecars up to date with the story. What others wrote in them is kept, and no photo is written.
    pub fn export_xmp(&self, options: &XmpOptions) -> Result<XmpReport> {
        export::export_xmp(&self.workspace, options)
    }

    /// Writes the graph, or the part of it that describes one event, in the same order every time.
    ///
    /// A syntax without named graphs gets the default graph, which is the story. In one that has them, the whole
    /// library is a backup for [`Library::import`], and an event comes with its alternatives. Only a backup
    /// quotes the calendar entries that lent no event its label.
    pub fn export_rdf(&self, syntax: Syntax, event: Option<&str>, out: &mut dyn Write) -> Result<()> {
        export::export_rdf(&self.workspace, syntax, event, out)
    }

    /// Writes the story as a query sees it: with the standard vocabularies, the user's facts and all that follows.
    pub fn export_inferred(&self, syntax: Syntax, event: Option<&str>, out: &mut dyn Write) -> Result<()> {
        export::export_inferred(&self.workspace, syntax, event, out)
    }

    /// Writes the story's VoID description in Turtle.
    pub fn export_void(&self, out: &mut dyn Write) -> Result<()> {
        export::turtle(out, export::describe_dataset(&self.workspace, None)?.into_iter().map(Ok))
    }

    /// Saves [`Library::export_owl`] in a file, with its imports and a catalog beside it.
    pub fn save_owl(&self, format: Format, path: &Path) -> Result<()> {
        export::save_owl(&self.workspace, format, path)
    }

    /// Writes the augmented ontology: it imports the domains, and adds the validated tags as individuals.
    pub fn export_owl(&self, format: Format, out: impl Write) -> Result<()> {
        export::export_owl(&self.workspace, format, out)
    }

    /// Writes an occasion as a site in a new or empty folder, and counts its pictures. The site has no metadata, paths,
    /// screenshots or home, and no position unless it is `with_map`.
    pub fn export_html(&self, occasion: &str, folder: &Path, with_map: bool) -> Result<usize> {
        site::export_html(&self.workspace, occasion, folder, with_map, None)
    }

    /// The same with only `count` of its photos: its [highlights](Library::highlights).
    pub fn export_highlights(&self, occasion: &str, folder: &Path, with_map: bool, count: usize) -> Result<usize> {
        site::export_html(&self.workspace, occasion, folder, with_map, Some(count))
    }

    /// Fills a folder with a folder for each event, holding links to its photos or copies of them, numbered in true
    /// order, or brings such a tree up to date. XMP sidecars go along. Returns the number of files.
    pub fn export_folders(&self, folder: &Path, event: Option<&str>, as_links: bool) -> Result<usize> {
        self.export_folders_with(
            folder,
            &FolderOptions { event: event.map(String::from), copy: !as_links, highlights: None },
        )
    }

    /// The same with further choices.
    pub fn export_folders_with(&self, folder: &Path, options: &FolderOptions) -> Result<usize> {
        export::export_folders(&self.workspace, folder, options)
    }

    /// Writes CSV with a row for each file, in true order.
    pub fn export_csv(&self, event: Option<&str>, out: &mut dyn Write) -> Result<()> {
        export::export_csv(&self.workspace, event, out)
    }

    /// Writes GeoJSON with a point for each event that has a position and, if asked, for each such photo.
    pub fn export_geojson(&self, event: Option<&str>, with_photos: bool, out: &mut dyn Write) -> Result<()> {
        export::export_geojson(&self.workspace, event, with_photos, out)
    }

    /// Writes iCalendar with each occasion as whole days, and each named event from its first photo to its last.
    pub fn export_ics(&self, event: Option<&str>, out: &mut dyn Write) -> Result<()> {
        export::export_ics(&self.workspace, event, out)
    }

    /// Replaces the story, the hypotheses and the aliases on a server, and returns each graph's name and size there.
    ///
    /// The story goes to `graph`, and the others below it. By default they have the names that the named queries use.
    pub fn publish(
        &self,
        store: &GraphStore,
        graph: Option<&str>,
        event: Option<&str>,
    ) -> Result<Vec<(String, usize)>> {
        export::publish(&self.workspace, store, graph, event)
    }

    /// Fills an empty library from a full [`Library::export_rdf`], and counts the statements. A file that is damaged or
    /// cut short leaves the library empty, and an import that was killed is completed by the next.
    pub fn import(&mut self, syntax: Syntax, input: impl BufRead) -> Result<usize> {
        export::import(&mut self.workspace, syntax, input)
    }
}

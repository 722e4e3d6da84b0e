//! The public API, which every front end calls.

mod advice;
mod aliases;
mod cameras;
mod candidates;
mod captures;
mod corrections;
mod evaluation;
mod events;
mod explain;
pub mod exports;
mod forget;
mod group;
mod grouping;
mod narration;
mod ontologies;
mod photos;
mod pipeline;
pub mod query;
mod regrouping;
mod repairs;
mod request;
mod scan;
mod settings;
mod sight;
mod stock;
mod survey;
mod telling;
pub mod views;

pub use crate::graph::{Access, Damaged, NoLibrary};
pub use cameras::{AddedView, ClockView, Enriched, MatchView, MatchingEvaluation, Seeded};
pub use corrections::{Action, Amendment, CaptureTime, Correction, PhotoRef};
pub use evaluation::Evaluation;
pub use events::{EventFilter, EventView};
pub use explain::{AlternativeView, CheckView, Explanation, InquiryView, LegView};
pub use narration::Narration;
pub use ontologies::{OntologyReport, check_ontology};
pub use photos::{EventLink, PhotoView};
pub use request::Request;
pub use scan::ScanSummary;
pub use settings::Settings;
pub use sight::Found;

use crate::graph::Graph;
use anyhow::{Context, Result};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

/// Hears how long jobs are going. Every method does nothing by default.
pub trait Progress: Send + Sync {
    /// A step begins, with its number of items if that is known.
    fn begin(&self, _step: &str, _total: Option<u64>) {}
    /// More items are done.
    fn advance(&self, _items: u64) {}
    /// Something was skipped or is in doubt, and the job goes on.
    fn warn(&self, _message: &str) {}
}

/// Ignores all progress.
impl Progress for () {}

/// A folder that holds the graph of someone's photos, and what they have asked for.
pub struct Library {
    folder: PathBuf,
    graph: Graph,
    settings: Settings,
    progress: Arc<dyn Progress>,
}

impl Library {
    /// Where the library is unless the user says otherwise: in the platform's data folder.
    pub fn default_folder() -> Result<PathBuf> {
        Ok(dirs::data_dir().context("this system has no data folder; give one with --library")?.join("photolore"))
    }

    /// Opens a library, waiting for any process that is writing to it.
    pub fn open(folder: &Path, access: Access, progress: Arc<dyn Progress>) -> Result<Self> {
        let graph = Graph::open(folder, access, || progress.begin("Waiting for another photolore to finish", None))?;
        if graph.is_rebuilt() {
            progress.warn(
                "the library's graph was missing or damaged, and is made again; corrections and settings are kept",
            );
        }
        Ok(Self { settings: Settings::load(folder)?, folder: folder.to_owned(), graph, progress })
    }

    /// What the library remembers.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    fn warn_all<'a>(&self, warnings: impl IntoIterator<Item = &'a String>) {
        warnings.into_iter().for_each(|warning| self.progress.warn(warning));
    }
}

/// A name as it is compared with what someone typed: in lower case, with no spaces or punctuation.
fn plain(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).collect::<String>().to_lowercase()
}

/// The absolute path of something that the user named.
fn resolve(path: &Path) -> Result<PathBuf> {
    path.canonicalize().with_context(|| format!("cannot read {}", path.display()))
}

/// The same for something that may no longer exist.
fn resolve_gone(path: &Path) -> Result<PathBuf> {
    let absolute = std::path::absolute(path)?;
    let known = absolute
        .ancestors()
        .find_map(|folder| Some((folder.canonicalize().ok()?, absolute.strip_prefix(folder).ok()?)));
    Ok(known.map_or(absolute.clone(), |(folder, rest)| folder.components().chain(rest.components()).collect()))
}

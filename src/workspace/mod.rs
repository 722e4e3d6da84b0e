//! What every job works on: one library's folder, graph and settings, and whoever hears of its progress.

mod activity;
mod paths;
mod request;
mod settings;

pub use activity::{Activity, Recorder};
pub use paths::{resolve, resolve_gone};
pub use request::Request;
pub use settings::{Settings, extend_distinct};

use crate::{
    graph::{Access, Graph},
    ontology::Ontology,
};
use anyhow::Result;
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

/// Hears how long jobs are going. By default all is ignored.
pub trait Progress: Send + Sync {
    /// A step begins, with its number of items if that is known.
    fn begin(&self, _step: &str, _total: Option<u64>) {}
    /// More items are done.
    fn advance(&self, _items: u64) {}
    /// Something was skipped or is in doubt, and the job goes on.
    fn warn(&self, _message: &str) {}
    /// A warning about something that the user can mend. Its cause is a [`LibraryError`](crate::LibraryError).
    fn warn_of(&self, problem: &anyhow::Error) {
        self.warn(&format!("{problem:#}"));
    }
}

/// Ignores all progress.
impl Progress for () {}

/// An open library. It holds the lock on its folder.
pub struct Workspace {
    pub folder: PathBuf,
    pub graph: Graph,
    pub settings: Settings,
    pub progress: Arc<dyn Progress>,
    /// How many photos a run may show to the image model. It tells the story with what has been seen.
    pub look_limit: Option<usize>,
}

impl Workspace {
    /// Opens a library, waiting for any process that is writing to it.
    pub fn open(folder: &Path, access: Access, progress: Arc<dyn Progress>) -> Result<Self> {
        let graph = Graph::open(folder, access, || progress.begin("Waiting for another photolore to finish", None))?;
        if graph.is_rebuilt() {
            progress.warn(
                "the library's graph was missing or damaged, and is made again; corrections and settings are kept",
            );
        }
        Ok(Self { settings: Settings::load(folder)?, folder: folder.to_owned(), graph, progress, look_limit: None })
    }

    /// A path in the library's cache, all of which may be deleted between runs.
    pub fn cache(&self, name: &str) -> PathBuf {
        self.folder.join("cache").join(name)
    }

    pub fn save_settings(&self) -> Result<()> {
        self.settings.save(&self.folder)
    }

    /// Changes the settings and saves them. If `change` fails they stay as they were.
    pub fn change_settings<T>(&mut self, change: impl FnOnce(&mut Settings, &Graph) -> Result<T>) -> Result<T> {
        let mut settings = self.settings.clone();
        let outcome = change(&mut settings, &self.graph)?;
        self.settings = settings;
        self.save_settings().map(|()| outcome)
    }

    /// The built-in ontologies with the user's.
    pub fn ontology(&self) -> Result<Ontology> {
        self.settings.ontology()
    }

    pub fn warn_all<'a>(&self, warnings: impl IntoIterator<Item = &'a String>) {
        warnings.into_iter().for_each(|warning| self.progress.warn(warning));
    }
}

//! The public API. Every method delegates to the module that does the job.

mod changes;
pub mod exports;
mod immich;
pub mod query;
mod reading;

pub use crate::{
    captures::{CaptureTime, PhotoRef},
    corrections::{Action, Amendment, Correction, Later, Preview, Thing},
    enrichment::{AddedView, Enriched, MatchView},
    error::LibraryError,
    evaluate::{Evaluation, Fit, LeftOut, MatchingEvaluation},
    graph::{Access, Damaged},
    ontology::OntologyReport,
    pipeline::Narration,
    scan::ScanSummary,
    search::{Found, Search, Searched},
    story::{
        AlternativeView, CheckView, ClockView, EventFilter, EventLink, EventView, Explanation, HomeView, InquiryView,
        LegView, PhotoView,
    },
    workspace::{Progress, Request, Settings},
};
pub use immich::{ImmichOptions, ImmichReport};

use crate::{
    sources::Importer,
    story::Story,
    workspace::{Workspace, resolve},
};
use anyhow::{Context, Result};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

/// A folder that holds the graph of someone's photos, and what they have asked for.
pub struct Library {
    workspace: Workspace,
}

impl Library {
    /// Where the library is unless the user says otherwise: in the platform's data folder.
    pub fn default_folder() -> Result<PathBuf> {
        Ok(dirs::data_dir().ok_or(LibraryError::NoDataFolder)?.join("photolore"))
    }

    /// Opens a library, waiting for any process that is writing to it.
    pub fn open(folder: &Path, access: Access, progress: Arc<dyn Progress>) -> Result<Self> {
        Ok(Self { workspace: Workspace::open(folder, access, progress)? })
    }

    /// What the library remembers.
    pub fn settings(&self) -> &Settings {
        &self.workspace.settings
    }

    /// The stored story with its types, for the front ends in this crate.
    pub(crate) fn stored_story(&self) -> Story<'_> {
        Story::of(&self.workspace.graph)
    }
}

/// Loads a file with its imports, parses its constraints and checks its sources. It needs no library.
pub fn check_ontology(file: &Path) -> Result<OntologyReport> {
    Settings::default().check_ontology(file)
}

/// Fits the method's weights on the libraries of a table with the columns `library`, `truth` and `owner`, and measures
/// each with its owner left out. No library keeps them.
pub fn fit_weights(table: &Path, ablations: bool, progress: Arc<dyn Progress>) -> Result<Fit> {
    crate::evaluate::fit(table, ablations, &progress)
}

impl Settings {
    /// As [`check_ontology`], beside the ontologies and sources of these settings, whose terms the file may use.
    pub fn check_ontology(&self, file: &Path) -> Result<OntologyReport> {
        let file = resolve(file)?;
        let mut settings = self.clone();
        settings.ontologies.retain(|other| other.exists() && *other != file);
        settings.contexts.retain(|context| context.path.exists() && context.path != file);
        settings.ontologies.push(file.clone());
        let ontology = settings.ontology()?;
        Importer::files_of(&ontology)?;
        let document = ontology.documents.iter().find(|document| Path::new(&document.name) == file);
        let document =
            document.with_context(|| format!("{} is replaced by another file with its IRI", file.display()))?;
        OntologyReport::of(&ontology, document)
    }

    /// Every ontology that a library with these settings uses.
    pub fn ontology_reports(&self) -> Result<Vec<OntologyReport>> {
        let ontology = self.ontology()?;
        ontology.documents.iter().map(|document| OntologyReport::of(&ontology, document)).collect()
    }
}

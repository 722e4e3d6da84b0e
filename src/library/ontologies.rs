//! The user's ontologies: checking, adding and removing them.

mod augmented;
mod report;

pub use report::OntologyReport;

use super::{Library, Settings, resolve, resolve_gone, settings::remember};
use crate::{model::Term, sources::Importer};
use anyhow::{Context, Result, ensure};
use std::path::Path;

/// Loads a file with its imports, parses its constraints and checks its sources. It needs no library.
pub fn check_ontology(file: &Path) -> Result<OntologyReport> {
    let file = resolve(file)?;
    let ontology = Settings { ontologies: vec![file.clone()], ..Settings::default() }.ontology()?;
    Importer::files_of(&ontology)?;
    let document = ontology.documents.iter().find(|document| Path::new(&document.name) == file);
    OntologyReport::of(
        &ontology,
        document.with_context(|| format!("{} is replaced by one of its own imports", file.display()))?,
    )
}

impl Settings {
    /// Every ontology that a library with these settings uses.
    pub fn ontology_reports(&self) -> Result<Vec<OntologyReport>> {
        let ontology = self.ontology()?;
        ontology.documents.iter().map(|document| OntologyReport::of(&ontology, document)).collect()
    }
}

impl Library {
    /// Adds an ontology file. Its domain can then be named, and its classes join the domains that they extend.
    pub fn add_ontology(&mut self, file: &Path) -> Result<OntologyReport> {
        let report = check_ontology(file)?;
        let mut settings = self.settings.clone();
        remember(&mut settings.ontologies, [resolve(file)?]);
        self.store_ontology(&settings.ontology()?)?;
        self.settings = settings;
        self.settings.save(&self.folder)?;
        Ok(report)
    }

    /// Removes an ontology file, given by its path or its name.
    pub fn remove_ontology(&mut self, file: &Path) -> Result<()> {
        let absolute = resolve_gone(file)?;
        let removed = self
            .settings
            .ontologies
            .extract_if(.., |path| {
                *path == absolute || path.ends_with(file) || path.file_stem() == Some(file.as_os_str())
            })
            .count();
        ensure!(removed > 0, "{} is not among the library's ontologies; see `photolore ontology list`", file.display());
        if let Ok(ontology) = self.settings.ontology() {
            self.settings.occasions.retain(|occasion| ontology.ancestors(&Term::new(&occasion.class)).len() > 1);
        }
        self.settings.save(&self.folder)
    }
}

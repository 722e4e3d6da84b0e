//! The methods that change a library. They need [`Access::Write`](super::Access::Write).

use super::{
    Amendment, Correction, Later, Library, Narration, OntologyReport, Progress, Request, ScanSummary,
    query::{Edit, QueryOptions, Update},
};
use crate::{
    corrections, export, facts, pipeline, scan,
    sources::{Importer, has_own_sources},
    workspace::{extend_distinct, resolve},
};
use anyhow::{Context, Result};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

impl Library {
    /// Scans, imports context, repairs clocks and infers events. A request that fails is not remembered.
    pub fn narrate(&mut self, request: &Request) -> Result<Narration> {
        pipeline::narrate(&mut self.workspace, request)
    }

    /// The same for the library in a folder, which meanwhile stays open to readers and corrections. Its story is
    /// replaced in one step. With many photos for the image model, it is first told without them, and then refined from
    /// the newest back.
    pub fn narrate_aside(folder: &Path, request: &Request, progress: Arc<dyn Progress>) -> Result<Narration> {
        pipeline::narrate_aside(folder, request, &progress)
    }

    /// Reads folders, files and metadata tables into the graph, and remembers them.
    pub fn scan(&mut self, paths: &[PathBuf]) -> Result<ScanSummary> {
        scan::scan(&mut self.workspace, paths)
    }

    /// Removes from the library the photos under some paths, or those whose files are gone, with all pictures and
    /// embeddings that were made of them. No file of the user's is touched. Returns how many files were forgotten.
    pub fn forget(&mut self, paths: &[PathBuf], only_missing: bool) -> Result<usize> {
        if !only_missing {
            export::note_sidecars_under(&self.workspace, paths)?;
        }
        let count = scan::forget(&mut self.workspace, paths, only_missing)?;
        if self.stored_story().is_told()? {
            pipeline::retell(&mut self.workspace)?;
        } else {
            self.entail()?;
        }
        Ok(count)
    }

    /// Adds context files. They take effect at the next [`Library::narrate`].
    pub fn add_contexts(&mut self, paths: &[PathBuf]) -> Result<()> {
        self.workspace.change_settings(|settings, _| {
            settings.add_contexts(paths)?;
            Importer::files_of(&settings.ontology()?).map(drop)
        })
    }

    /// Removes a context file, given by its path or its name. The next [`Library::narrate`] drops what came from it.
    pub fn remove_context(&mut self, path: &Path) -> Result<()> {
        self.workspace.change_settings(|settings, _| settings.remove_context(path))
    }

    /// Adds an ontology file. Its domain can then be named, and its classes join the domains that they extend.
    pub fn add_ontology(&mut self, file: &Path) -> Result<OntologyReport> {
        let report = self.settings().check_ontology(file)?;
        self.workspace.change_settings(|settings, _| {
            extend_distinct(&mut settings.ontologies, [resolve(file)?]);
            Ok(())
        })?;
        self.entail().map(|()| report)
    }

    /// Removes an ontology file, given by its path or its name.
    pub fn remove_ontology(&mut self, file: &Path) -> Result<()> {
        self.workspace.change_settings(|settings, _| settings.remove_ontology(file))?;
        // Another file may be gone too, and is removed next.
        if self.workspace.ontology().is_ok() { self.entail() } else { Ok(()) }
    }

    /// Stores the ontologies as their files are now, and all that follows from them.
    fn entail(&self) -> Result<()> {
        let ontology = self.workspace.ontology()?;
        pipeline::store_ontology(&self.workspace.graph, &ontology)?;
        facts::entail(&self.workspace, &ontology)
    }

    /// Changes the user's facts, whole or not at all, and keeps the change as a correction. Its patterns are evaluated
    /// with the options. The story changes only through a source of the user's that reads the facts.
    pub fn update(&mut self, update: Update, options: &QueryOptions) -> Result<Edit> {
        let (ontology, mut all) = (self.workspace.ontology()?, self.corrections()?);
        pipeline::store_ontology(&self.workspace.graph, &ontology)?;
        let edit = facts::edit(&self.workspace, &ontology, update, options, |correction| {
            all.push(correction.clone());
            corrections::save(&self.workspace.folder, &all)
        })?;
        if edit.correction.is_some() && has_own_sources(&ontology) && self.stored_story().is_told()? {
            pipeline::retell(&mut self.workspace).context("the facts are saved, but the story could not be retold")?;
        }
        Ok(edit)
    }

    /// Makes a correction, and retells the story with it. It is on disk before the story is touched. One that then has
    /// no effect is taken back, and the error says why.
    pub fn correct(&mut self, amendment: &Amendment) -> Result<Correction> {
        self.make(self.preview(amendment)?.correction)
    }

    pub(crate) fn make(&mut self, correction: Correction) -> Result<Correction> {
        self.revise(|all| {
            all.push(correction.clone());
            Ok(())
        })?;
        if let Err(reason) = corrections::check_effect(&correction, self.stored_story()) {
            self.undo(None)?;
            return Err(reason.context("the correction cannot take effect, so it was not kept"));
        }
        Ok(correction)
    }

    /// Takes back a correction by its number, from 1, or else the last. It is refused if a later one builds on it.
    pub fn undo(&mut self, number: Option<usize>) -> Result<Correction> {
        Ok(self.undo_with(number, Later::Refuse)?.swap_remove(0))
    }

    /// As [`Library::undo`], with a choice about the later ones. Returns all that were taken back, oldest first.
    pub fn undo_with(&mut self, number: Option<usize>, later: Later) -> Result<Vec<Correction>> {
        self.revise(|all| corrections::take_back(all, number, later))
    }

    /// Adds the corrections in an exported file that the library lacks, and counts them.
    pub fn import_corrections(&mut self, file: &Path) -> Result<usize> {
        self.revise(|all| corrections::add_imported(all, file))
    }

    fn revise<T>(&mut self, change: impl FnOnce(&mut Vec<Correction>) -> Result<T>) -> Result<T> {
        let mut all = self.corrections()?;
        let outcome = change(&mut all)?;
        corrections::save(&self.workspace.folder, &all)?;
        if !self.settings().paths.is_empty() {
            pipeline::retell(&mut self.workspace)
                .context("the correction is saved, but the story could not be retold")?;
        } else {
            self.entail()?;
        }
        Ok(outcome)
    }
}

//! What a library remembers between runs.

use crate::{
    error::LibraryError,
    file,
    graph::Record,
    model::Language,
    ontology::Ontology,
    sources::{Context, ContextKind},
};
use anyhow::{Result, bail};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// Paths that the user has said are one occasion.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Declared {
    /// The folders, files or tables.
    pub paths: Vec<PathBuf>,
    /// The IRI of the occasion's class.
    pub class: String,
}

/// The contents of `settings.json`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The folders, files and tables to scan.
    pub paths: Vec<PathBuf>,
    /// Paths below those, which scans pass over.
    pub forgotten: Vec<PathBuf>,
    /// The occasions that the user has declared.
    pub occasions: Vec<Declared>,
    /// The context files.
    pub contexts: Vec<Context>,
    /// The user's ontology files.
    pub ontologies: Vec<PathBuf>,
    /// Whether the image model is on.
    pub vision: bool,
    /// A folder that holds the model, in place of the download.
    pub model: Option<PathBuf>,
    /// The language of titles, dates and place names.
    #[serde(skip_serializing_if = "Language::is_default")]
    pub language: Language,
}

impl Settings {
    /// The settings of a library, which need not exist yet.
    pub fn load(library: &Path) -> Result<Self> {
        file::load_json(&library.join("settings.json"))
    }

    pub(crate) fn save(&self, library: &Path) -> Result<()> {
        file::save_json(&library.join("settings.json"), self)
    }

    /// The built-in ontologies with the user's, every constraint checked.
    pub(crate) fn ontology(&self) -> Result<Ontology> {
        let declarations = self.contexts.iter().filter(|context| context.kind == ContextKind::Source);
        let files = self.ontologies.iter().chain(declarations.map(|context| &context.path)).collect_vec();
        if let Some(gone) = files.iter().find(|file| !file.exists()) {
            bail!(LibraryError::OntologyGone(gone.to_path_buf()));
        }
        let ontology = Ontology::load(&files)?.for_reader(self.language.clone());
        if !files.is_empty() {
            ontology.check()?;
        }
        Ok(ontology)
    }

    /// The words for a story that is already stored, which can be read although one of its ontologies is gone.
    pub(crate) fn wording(&self) -> Result<Ontology> {
        let files = self.ontologies.iter().filter(|file| file.exists()).collect_vec();
        Ok(Ontology::load(&files)?.for_reader(self.language.clone()))
    }

    /// Takes paths out of whatever occasion they were in.
    pub(crate) fn undeclare(&mut self, paths: &[PathBuf]) {
        for occasion in &mut self.occasions {
            occasion.paths.retain(|path| !paths.iter().any(|given| path.starts_with(given)));
        }
        self.occasions.retain(|occasion| !occasion.paths.is_empty());
    }

    /// Follows the folders that have been renamed or moved, as some files' moves show. `is_used` says whether the
    /// library still has a file under a path.
    pub(crate) fn follow(&mut self, moves: &[(PathBuf, PathBuf)], is_used: impl Fn(&Path) -> bool) {
        let moved = |root: &Path| {
            let target = |(old, new): &(PathBuf, PathBuf)| {
                let rest = old.strip_prefix(root).ok().filter(|rest| new.ends_with(rest))?;
                new.ancestors().nth(rest.components().count()).map(Path::to_owned)
            };
            // Files that were sorted into several folders show no one place.
            if root.exists() { None } else { moves.iter().filter_map(target).all_equal_value().ok() }
        };
        for path in self.occasions.iter_mut().flat_map(|occasion| &mut occasion.paths) {
            *path = moved(path).unwrap_or(path.clone());
        }
        self.paths.retain(|root| root.exists() || !moves.iter().any(|(old, _)| old.starts_with(root)) || is_used(root));
    }

    /// The index of the declared occasion that a record's file lies in.
    pub(crate) fn occasion_of(&self, record: &Record) -> Option<usize> {
        record.files.iter().find_map(|file| self.occasion_above(file.origin()))
    }

    /// The declared occasion whose path is nearest above this one.
    fn occasion_above(&self, path: &Path) -> Option<usize> {
        let roots = self
            .occasions
            .iter()
            .enumerate()
            .flat_map(|(at, occasion)| occasion.paths.iter().map(move |root| (at, root)));
        roots
            .filter(|(_, root)| path.starts_with(root))
            .max_by_key(|(_, root)| root.as_os_str().len())
            .map(|(at, _)| at)
    }
}

/// Adds the items that the list lacks.
pub fn extend_distinct<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}

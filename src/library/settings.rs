//! What a library remembers between runs.

use crate::{
    file,
    ontology::Ontology,
    sources::{Context, ContextKind},
};
use anyhow::{Context as _, Result, bail};
use itertools::Itertools;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::{
    fs,
    path::{Path, PathBuf},
};

/// Paths that the user has said are one occasion.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Declared {
    /// The folders, files or tables.
    pub paths: Vec<PathBuf>,
    /// The IRI of the occasion's class.
    pub class: String,
}

/// The contents of `settings.json`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
}

impl Settings {
    /// The settings of a library, which need not exist yet.
    pub fn load(library: &Path) -> Result<Self> {
        load(&library.join("settings.json"))
    }

    pub(super) fn save(&self, library: &Path) -> Result<()> {
        save(&library.join("settings.json"), self)
    }

    /// The built-in ontologies with the user's, every constraint checked.
    pub(super) fn ontology(&self) -> Result<Ontology> {
        let declarations = self.contexts.iter().filter(|context| context.kind == ContextKind::Source);
        let files = self.ontologies.iter().chain(declarations.map(|context| &context.path)).collect_vec();
        if let Some(gone) = files.iter().find(|file| !file.exists()) {
            bail!(
                "{} is gone; put it back, or drop it with `photolore ontology remove` or `photolore context remove`",
                gone.display()
            );
        }
        let ontology = Ontology::load(&files)?;
        if !files.is_empty() {
            ontology.check()?;
        }
        Ok(ontology)
    }

    /// Takes paths out of whatever occasion they were in.
    pub(super) fn undeclare(&mut self, paths: &[PathBuf]) {
        for occasion in &mut self.occasions {
            occasion.paths.retain(|path| !paths.iter().any(|given| path.starts_with(given)));
        }
        self.occasions.retain(|occasion| !occasion.paths.is_empty());
    }

    /// Follows the folders that have been renamed or moved, as some files' moves show. `is_used` says whether the
    /// library still has a file under a path.
    pub(super) fn follow(&mut self, moves: &[(PathBuf, PathBuf)], is_used: impl Fn(&Path) -> bool) {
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

    /// The declared occasion whose path is nearest above this one.
    pub(super) fn occasion_of(&self, path: &Path) -> Option<usize> {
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
pub(super) fn remember<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}

pub(super) fn load<T: DeserializeOwned + Default>(path: &Path) -> Result<T> {
    let read = || Ok::<_, anyhow::Error>(serde_json::from_slice(&fs::read(path)?)?);
    if path.exists() { read().with_context(|| format!("cannot read {}", path.display())) } else { Ok(T::default()) }
}

/// Replaces a JSON file whole or not at all.
pub(super) fn save(path: &Path, value: &impl Serialize) -> Result<()> {
    let text = serde_json::to_vec_pretty(value).with_context(|| format!("cannot write {}", path.display()))?;
    if fs::read(path).is_ok_and(|old| old == text) { Ok(()) } else { file::save_private(path, &text) }
}

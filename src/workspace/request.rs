//! Checks what the user asks to add to a library, and puts it in the settings.

use super::{Settings, extend_distinct, resolve, resolve_gone, settings::Declared};
use crate::{
    error::LibraryError,
    model::{CORE, Language, Term, folded, lore},
    ontology::Ontology,
    sources::{Context, ContextKind},
};
use anyhow::{Context as _, Result, ensure};
use itertools::Itertools;
use std::path::{Path, PathBuf};

/// What to add to a library before its story is told. The default adds nothing.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Folders, files or metadata tables.
    pub paths: Vec<PathBuf>,
    /// The name or file of a domain, which says that the paths are one occasion of it; or `auto`.
    pub domain: Option<String>,
    /// Maps, calendars, tracks, weather files and source declarations.
    pub contexts: Vec<PathBuf>,
    /// Turns the image model on or off.
    pub vision: Option<bool>,
    /// A folder that holds the model, in place of the download.
    pub model: Option<PathBuf>,
    /// The language of titles, dates and place names.
    pub language: Option<Language>,
    /// Whether online sources may be asked. It is never remembered.
    pub online: bool,
}

impl Settings {
    /// Checks a request and adds it. Returns the ontologies that then hold.
    pub(crate) fn accept(&mut self, request: &Request) -> Result<Ontology> {
        let mut paths: Vec<_> = request.paths.iter().map(|path| resolve(path)).try_collect()?;
        extend_distinct(&mut self.paths, paths.clone());
        self.add_contexts(&request.contexts)?;
        self.model = request.model.as_deref().map(resolve).transpose()?.or(self.model.take());
        self.vision = request.vision.unwrap_or(self.vision || request.model.is_some());
        let file = request.domain.as_deref().map(Path::new).filter(|path| path.is_file()).map(resolve).transpose()?;
        extend_distinct(&mut self.ontologies, file.clone());
        self.language = request.language.clone().unwrap_or(self.language.clone());
        let ontology = self.ontology()?;
        ensure!(
            request.language.is_none() || ontology.speaks_language(),
            "no ontology has words in the language `{}`; the built-in ones have de, en, es, fr, it, nl and pt",
            self.language
        );
        if let Some(domain) = &request.domain {
            if paths.is_empty() {
                paths.clone_from(&self.paths);
            }
            self.undeclare(&paths);
            if !domain.eq_ignore_ascii_case("auto") {
                let class = root_named(&ontology, domain, file.as_deref())?;
                self.occasions.push(Declared { paths, class: class.iri().to_owned() });
            }
        }
        Ok(ontology)
    }

    pub(crate) fn add_contexts(&mut self, paths: &[PathBuf]) -> Result<()> {
        for path in paths {
            let context = Context::recognise(path)?;
            if context.kind == ContextKind::Source {
                let sources = Ontology::load(&[&context.path])?.instances(lore::Source).to_vec();
                ensure!(
                    sources.iter().any(|source| !source.iri().starts_with(CORE)),
                    LibraryError::NoSource(path.clone())
                );
            }
            self.contexts.retain(|old| old.path != context.path || old.kind == context.kind);
            extend_distinct(&mut self.contexts, [context]);
        }
        Ok(())
    }

    /// Removes a context file, given by its path or its name.
    pub(crate) fn remove_context(&mut self, path: &Path) -> Result<()> {
        let absolute = resolve_gone(path)?;
        let removed = self.contexts.extract_if(.., |context| context.path == absolute || context.path.ends_with(path));
        ensure!(removed.count() > 0, LibraryError::UnknownContext(path.to_owned()));
        Ok(())
    }

    /// Removes an ontology file, given by its path or its name, and the declared occasions that only it defines.
    pub(crate) fn remove_ontology(&mut self, file: &Path) -> Result<()> {
        let absolute = resolve_gone(file)?;
        let is_named = |path: &mut PathBuf| {
            *path == absolute || path.ends_with(file) || path.file_stem() == Some(file.as_os_str())
        };
        ensure!(self.ontologies.extract_if(.., is_named).count() > 0, LibraryError::UnknownOntology(file.to_owned()));
        if let Ok(ontology) = self.ontology() {
            self.occasions.retain(|occasion| ontology.ancestors(&Term::new(&occasion.class)).len() > 1);
        }
        Ok(())
    }
}

/// The occasion class that a request's domain names.
fn root_named(ontology: &Ontology, name: &str, file: Option<&Path>) -> Result<Term> {
    if let Some(document) =
        file.and_then(|file| ontology.documents.iter().find(|document| Path::new(&document.name) == file))
    {
        return ontology.root_of(document);
    }
    let domains = ontology.domains();
    let by_class = domains.iter().find(|(_, root)| folded(root.name()) == folded(name));
    let found = by_class.or_else(|| {
        domains.iter().find(|(document, root)| {
            folded(document.short_name()) == folded(name) && ontology.root_of(document).is_ok_and(|own| own == *root)
        })
    });
    let known = domains.iter().map(|(_, root)| heck::AsKebabCase(root.name()).to_string()).sorted().join(", ");
    found
        .map(|(_, root)| root.clone())
        .with_context(|| format!("`{name}` is neither a file nor a domain; the domains are auto, {known}"))
}

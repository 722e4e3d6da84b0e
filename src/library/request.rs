//! Checks what the user asks to add to a library, and puts it in the settings.

use super::{
    Library, Settings, plain, resolve, resolve_gone,
    settings::{Declared, remember},
};
use crate::{
    model::{CORE, Term, lore},
    ontology::Ontology,
    sources::{Context, ContextKind, Importer},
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
    /// Whether online sources may be asked. It is never remembered.
    pub online: bool,
}

impl Library {
    /// Adds context files. They take effect at the next [`Library::narrate`].
    pub fn add_contexts(&mut self, paths: &[PathBuf]) -> Result<()> {
        let mut settings = self.settings.clone();
        add_contexts(&mut settings, paths)?;
        Importer::files_of(&settings.ontology()?)?;
        self.settings = settings;
        self.settings.save(&self.folder)
    }

    /// Removes a context file, given by its path or its name. The next [`Library::narrate`] drops what came from it.
    pub fn remove_context(&mut self, path: &Path) -> Result<()> {
        let absolute = resolve_gone(path)?;
        let removed = self
            .settings
            .contexts
            .extract_if(.., |context| context.path == absolute || context.path.ends_with(path))
            .count();
        ensure!(
            removed > 0,
            "{} is not among the library's context files; see `photolore context list`",
            path.display()
        );
        self.settings.save(&self.folder)
    }

    /// Checks a request and adds it to the settings.
    pub(super) fn accept(&mut self, request: &Request) -> Result<Ontology> {
        let settings = &mut self.settings;
        let mut paths: Vec<_> = request.paths.iter().map(|path| resolve(path)).try_collect()?;
        remember(&mut settings.paths, paths.clone());
        ensure!(
            !settings.paths.is_empty() || !self.graph.store().is_empty()?,
            "the library has no photos yet; name a folder of them"
        );
        add_contexts(settings, &request.contexts)?;
        settings.model = request.model.as_deref().map(resolve).transpose()?.or(settings.model.take());
        settings.vision = request.vision.unwrap_or(settings.vision || request.model.is_some());
        let file = request.domain.as_deref().map(Path::new).filter(|path| path.is_file()).map(resolve).transpose()?;
        remember(&mut settings.ontologies, file.clone());
        let ontology = settings.ontology()?;
        if let Some(domain) = &request.domain {
            if paths.is_empty() {
                paths.clone_from(&settings.paths);
            }
            settings.undeclare(&paths);
            if !domain.eq_ignore_ascii_case("auto") {
                let class = root_named(&ontology, domain, file.as_deref())?;
                settings.occasions.push(Declared { paths, class: class.iri().to_owned() });
            }
        }
        self.warn_all(&ontology.warnings);
        Ok(ontology)
    }
}

fn add_contexts(settings: &mut Settings, paths: &[PathBuf]) -> Result<()> {
    for path in paths {
        let context = Context::recognise(path)?;
        if context.kind == ContextKind::Source {
            let ontology = Ontology::load(&[&context.path])?;
            let is_own = |source: &Term| !source.iri().starts_with(CORE);
            ensure!(
                ontology.instances(lore!("Source")).iter().any(is_own),
                "{} declares no lore:Source; a domain goes with --domain",
                path.display()
            );
        }
        settings.contexts.retain(|old| old.path != context.path || old.kind == context.kind);
        remember(&mut settings.contexts, [context]);
    }
    Ok(())
}

/// The occasion class that `--domain` names.
pub(super) fn root_named(ontology: &Ontology, name: &str, file: Option<&Path>) -> Result<Term> {
    if let Some(document) =
        file.and_then(|file| ontology.documents.iter().find(|document| Path::new(&document.name) == file))
    {
        return ontology.root_of(document);
    }
    let domains = ontology.domains();
    let by_class = domains.iter().find(|(_, root)| plain(root.name()) == plain(name));
    let found = by_class.or_else(|| {
        domains.iter().find(|(document, root)| {
            plain(document.short_name()) == plain(name) && ontology.root_of(document).is_ok_and(|own| own == *root)
        })
    });
    let known = domains.iter().map(|(_, root)| heck::AsKebabCase(root.name()).to_string()).sorted().join(", ");
    found
        .map(|(_, root)| root.clone())
        .with_context(|| format!("`{name}` is neither a file nor a domain; the domains are auto, {known}"))
}

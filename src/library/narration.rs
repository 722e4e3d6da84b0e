//! The main job: brings the whole story up to date.

use super::{
    Library, ScanSummary, Settings, resolve, resolve_gone,
    scan::UNREADABLE,
    settings::{Declared, remember},
    stock::Stock,
    telling::{Teller, Told},
};
use crate::{
    graph::terms,
    model::{Term, lore},
    ontology::Ontology,
    sources::{Context, Importer, gazetteer, online, stamp},
};
use anyhow::{Context as _, Result, ensure};
use itertools::Itertools;
use std::path::{Path, PathBuf};

/// Stands for the digest of the files when the next run must read them whatever it finds.
const UNSURVEYED: &str = "-";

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

/// What a run did.
#[derive(Clone, Debug, Default)]
pub struct Narration {
    /// The scan.
    pub scan: ScanSummary,
    /// The photos whose events were inferred. The others kept theirs, since nothing that bears on them had changed.
    pub retold: usize,
    /// Credits for the data that was used, and which missing source would help most.
    pub notes: Vec<String>,
}

impl Library {
    /// Scans, imports context, repairs clocks and infers events. A request that fails is not remembered.
    pub fn narrate(&mut self, request: &Request) -> Result<Narration> {
        let before = self.settings.clone();
        let narration = self.accept(request).and_then(|ontology| self.update(&ontology, request.online));
        if narration.is_err() && self.settings != before {
            self.settings = before;
            self.settings.save(&self.folder)?;
        }
        narration
    }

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
    fn accept(&mut self, request: &Request) -> Result<Ontology> {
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

    fn update(&mut self, ontology: &Ontology, is_online: bool) -> Result<Narration> {
        let survey = self.survey(&self.settings.paths)?;
        let (files, knowledge) = (survey.digest(), self.knowledge(ontology, is_online)?);
        self.settings.save(&self.folder)?;
        if let Some((last, missing, inputs)) = self.last_run()?
            && !is_online
            && (last, inputs) == (files.clone(), self.inputs(&knowledge)?)
        {
            return Ok(Narration { scan: ScanSummary { missing, ..survey.unchanged() }, ..Narration::default() });
        }
        let mut stock = Stock::load(&self.graph)?;
        let scan = self.read(survey, &mut stock)?;
        self.settings.save(&self.folder)?;
        // A file that could not be read may be different next time.
        let files = if scan.skipped.contains_key(UNREADABLE) { UNSURVEYED } else { &files };
        let told = self.tell(ontology, stock, (files, scan.missing), &knowledge, is_online)?;
        let credits = [online::OPENSTREETMAP, online::OPEN_METEO, online::WIKIDATA]
            .map(|credit| format!("{} ({}, {})", credit.text, credit.link, credit.licence));
        let notes = credits.into_iter().filter(|_| is_online).chain(told.advice).collect();
        Ok(Narration { scan, retold: told.photos, notes })
    }

    /// Brings the story up to date with the corrections, without looking for new files.
    pub(super) fn retell(&self) -> Result<()> {
        let ontology = self.settings.ontology()?;
        let (files, missing, _) = self.last_run()?.unwrap_or((UNSURVEYED.to_owned(), 0, String::new()));
        let knowledge = self.knowledge(&ontology, false)?;
        self.tell(&ontology, Stock::load(&self.graph)?, (&files, missing), &knowledge, false).map(drop)
    }

    /// What the stored story was made from: the digest of the files, how many were missing, and that of all the rest.
    fn last_run(&self) -> Result<Option<(String, usize, String)>> {
        let parse = |note: String| {
            let (files, missing, inputs) = note.split(' ').collect_tuple()?;
            Some((files.to_owned(), missing.parse().ok()?, inputs.to_owned()))
        };
        Ok(self.graph.made_from(terms::story().as_ref())?.and_then(parse))
    }

    fn tell(
        &self,
        ontology: &Ontology,
        mut stock: Stock,
        (files, missing): (&str, usize),
        knowledge: &str,
        is_online: bool,
    ) -> Result<Told> {
        gazetteer::preload();
        self.follow_photos(stock.records())?;
        let basis = self.basis(stock.records())?;
        let teller = Teller { library: self, ontology, captures: &basis.captures, knowledge, is_online };
        let mut writer = Stock::writer(&self.graph)?;
        // There are thousands of small parallel steps. On a thread of the pool, none waits for another thread to wake.
        let told = rayon::scope(|_| {
            self.with_basis(ontology, &basis, is_online, |groups, bucket| {
                teller.tell(groups, &mut stock, bucket, &mut writer)
            })
        })?;
        self.progress.begin("Storing the story", None);
        writer.note(&terms::story(), &format!("{files} {missing} {}", self.inputs(knowledge)?));
        stock.finish(&self.graph, basis.captures, writer)?;
        Ok(told)
    }

    /// A digest of everything but the files that the story is made from.
    fn inputs(&self, knowledge: &str) -> Result<String> {
        Ok(blake3::hash(format!("{knowledge} {:?} {:?}", self.settings, self.corrections()?).as_bytes()).to_string())
    }

    /// A digest of what bears on every occasion alike.
    pub(super) fn knowledge(&self, ontology: &Ontology, is_online: bool) -> Result<String> {
        let Settings { contexts, vision, model, .. } = &self.settings;
        let program = std::env::current_exe().ok().and_then(|path| stamp(&path));
        let contexts = contexts.iter().map(|context| (context, stamp(&context.path))).collect_vec();
        let documents = ontology.documents.iter().map(|it| (&it.name, stamp(Path::new(&it.name)))).collect_vec();
        let all = (program, contexts, documents, Importer::files_of(ontology)?, vision, model, is_online);
        Ok(blake3::hash(format!("{all:?}").as_bytes()).to_string())
    }
}

impl Settings {
    /// The built-in ontologies with the user's, every constraint checked.
    pub(super) fn ontology(&self) -> Result<Ontology> {
        let declarations = self.contexts.iter().filter(|context| context.kind == crate::sources::ContextKind::Source);
        let files = self.ontologies.iter().chain(declarations.map(|context| &context.path)).collect_vec();
        if let Some(gone) = files.iter().find(|file| !file.exists()) {
            anyhow::bail!(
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
}

fn add_contexts(settings: &mut Settings, paths: &[PathBuf]) -> Result<()> {
    for path in paths {
        let context = Context::recognise(path)?;
        if context.kind == crate::sources::ContextKind::Source {
            let ontology = Ontology::load(&[&context.path])?;
            let is_own = |source: &Term| !source.iri().starts_with(crate::model::CORE);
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
    let plain = |text: &str| text.chars().filter(|letter| letter.is_alphanumeric()).collect::<String>().to_lowercase();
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

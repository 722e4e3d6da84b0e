//! The main job: brings the whole story up to date.

use super::{
    Library, ScanSummary, Settings,
    cameras::record_cameras,
    captures::Captures,
    pipeline::Group,
    resolve, resolve_gone,
    scan::Survey,
    settings::{Declared, remember},
};
use crate::{
    graph::{Change, Record, Sections, terms},
    model::{Term, lore},
    narrate::{Event, Story, narrate, record},
    ontology::Ontology,
    sources::{Bucket, Context, Importer, online, stamp},
};
use anyhow::{Context as _, Result, ensure};
use itertools::Itertools;
use oxigraph::model::NamedNode;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

/// This many days are turned into statements at a time.
const ROOTS_AT_ONCE: usize = 64;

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

    fn update(&self, ontology: &Ontology, is_online: bool) -> Result<Narration> {
        let survey = self.survey(&self.settings.paths)?;
        let digest = self.inputs(ontology, &survey)?;
        self.settings.save(&self.folder)?;
        if !is_online && self.graph.made_from(terms::story().as_ref())? == Some(self.with_corrections(&digest)?) {
            return Ok(Narration { scan: survey.unchanged(), notes: Vec::new() });
        }
        let stored = self.graph.records()?;
        let (records, scan) = self.read(survey, &stored)?;
        self.follow_photos(&records)?;
        let advice = self.with_groups(ontology, &records, is_online, |captures, groups, bucket| {
            self.tell(ontology, &stored, &records, captures, groups, bucket)
        })?;
        // A file that could not be read, or an answer from outside, may be different next time.
        if !is_online && !scan.skipped.contains_key(super::scan::UNREADABLE) {
            let mut change = Change::default();
            self.graph.note_made_from(&mut change, &terms::story(), Some(&self.with_corrections(&digest)?))?;
            self.graph.apply(change)?;
        }
        let credits = [online::OPENSTREETMAP, online::OPEN_METEO, online::WIKIDATA]
            .map(|credit| format!("{} ({}, {})", credit.text, credit.link, credit.licence));
        Ok(Narration { scan, notes: credits.into_iter().filter(|_| is_online).chain(advice).collect() })
    }

    fn with_corrections(&self, digest: &str) -> Result<String> {
        Ok(format!("{digest} {}", blake3::hash(&serde_json::to_vec(&self.corrections()?)?)))
    }

    /// A digest of everything but the corrections that the story is made from.
    fn inputs(&self, ontology: &Ontology, survey: &Survey) -> Result<String> {
        let mut hasher = blake3::Hasher::new();
        survey.digest(&mut hasher);
        let program = std::env::current_exe().ok().and_then(|path| stamp(&path));
        let files = self.settings.contexts.iter().map(|context| stamp(&context.path)).collect_vec();
        let documents = ontology.documents.iter().map(|document| stamp(Path::new(&document.name))).collect_vec();
        hasher.update(
            format!("{:?} {program:?} {files:?} {documents:?} {:?}", self.settings, Importer::files_of(ontology)?)
                .as_bytes(),
        );
        Ok(hasher.finalize().to_string())
    }

    /// Tells each group's story and stores it, with the photos that witness it.
    fn tell(
        &self,
        ontology: &Ontology,
        stored: &[Record],
        records: &[Record],
        captures: &Captures,
        groups: &[Group],
        bucket: &mut Bucket,
    ) -> Result<Option<String>> {
        let mut settled =
            captures.settled(groups.iter().flat_map(|group| group.members.iter().copied().zip(&group.shots)));
        let (mut sections, mut shared) = (Sections::new(&self.graph, "story")?, BTreeMap::new());
        let mut wants = Wants::default();
        self.progress.begin("Finding events", Some(captures.photos.len() as u64));
        let (mut events, mut root_of) = (FxHashSet::default(), vec![None; groups.len()]);
        for (at, group) in groups.iter().enumerate() {
            let guests = groups.iter().filter(|other| other.within == Some(at)).map(|other| other.shots.len()).sum();
            let within: Option<NamedNode> = group.within.and_then(|outer| root_of[outer].clone());
            let occasion = group.occasion(ontology);
            let story = narrate(occasion, Some(bucket));
            wants.count(group, &story);
            for roots in story.roots.chunks(ROOTS_AT_ONCE) {
                for mut recorded in roots
                    .par_iter()
                    .map(|root| record(occasion, &story, root, within.as_ref(), guests))
                    .collect::<Vec<_>>()
                {
                    self.progress.advance(recorded.witnesses.len() as u64);
                    let record_of = |shot: usize| captures.records[group.members[shot]];
                    recorded
                        .witnesses
                        .into_iter()
                        .for_each(|(shot, event)| settled[record_of(shot)].event = Some(event));
                    recorded
                        .members
                        .into_iter()
                        .for_each(|(shot, cluster)| settled[record_of(shot)].cluster = Some(cluster));
                    shared.extend(recorded.shared);
                    events.extend(recorded.events);
                    if group.domain.root.is_some() {
                        recorded.quads.0.extend(record_cameras(group, &story, &recorded.root).0);
                    }
                    sections.write(recorded.root.as_str(), recorded.quads.0)?;
                    root_of[at] = Some(recorded.root);
                }
            }
        }
        // In many small sections, one new place does not cause all of them to be compared.
        let shards =
            shared.into_iter().into_group_map_by(|(iri, _)| blake3::hash(iri.as_str().as_bytes()).as_bytes()[0] / 4);
        for (shard, nodes) in shards.into_iter().sorted_by_key(|(shard, _)| *shard) {
            sections.write(&shard.to_string(), nodes.into_iter().flat_map(|(_, quads)| quads.0).collect())?;
        }
        sections.write("devices", captures.device_quads().0)?;
        let records =
            records.iter().zip(settled).map(|(record, settled)| Record { settled, ..record.clone() }).collect_vec();
        // The old events are read before the change that removes them is applied.
        let mut change = sections.close()?;
        self.keep_aliases(stored, &records, &events, &mut change)?;
        self.store(stored, &records, change)?;
        Ok(wants.advice(ontology, bucket, self.settings.vision))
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

/// How many photos each kind of source could say more about.
#[derive(Default)]
struct Wants {
    unplaced: usize,
    unnamed: usize,
    untagged: usize,
}

impl Wants {
    fn count(&mut self, group: &Group, story: &Story) {
        for event in story.roots.iter().flat_map(Event::walk) {
            let (located, size) =
                (event.shots.iter().filter(|&&shot| group.shots[shot].located.is_some()).count(), event.shots.len());
            let is_vague =
                event.tag.as_ref().is_none_or(|tag| tag.confidence < 0.5) || event.class == *lore!("Miscellaneous");
            self.unplaced += if event.span.is_some() { size - located } else { 0 };
            self.unnamed += if event.tag.as_ref().is_some_and(|tag| tag.venue.is_none()) { located } else { 0 };
            self.untagged += if is_vague && group.domain.root.is_some() { size } else { 0 };
        }
    }

    fn advice(&self, ontology: &Ontology, bucket: &Bucket, has_vision: bool) -> Option<String> {
        let missing = [
            (lore!("Map"), self.unnamed, "have a position and no venue"),
            (lore!("Track"), self.unplaced, "have no position"),
            (lore!("Calendar"), self.untagged, "have no certain event"),
            (lore!("ImageModel"), if has_vision { 0 } else { self.untagged }, "have no certain event"),
        ];
        // A track is something that few people have, so it must promise more.
        let promise =
            |(source, photos, _): &(&Term, usize, &str)| if *source == lore!("Track") { photos / 3 } else { *photos };
        let (source, photos, lack) =
            missing.into_iter().filter(|(source, photos, _)| *photos > 1 && !bucket.has(source)).max_by_key(promise)?;
        Some(format!("{photos} photos {lack}: {}.", ontology.values(source, lore!("advice")).next()?))
    }
}

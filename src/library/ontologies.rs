//! The user's ontologies: checking, adding, and extending them with validated tags.

use super::{Library, Settings, resolve, resolve_gone, settings::remember};
use crate::{
    graph::terms::{DATA, core},
    model::{CORE, Term, lore},
    ontology::{
        Domain, Ontology,
        owl::{self, Document, Format},
    },
    sources::Importer,
};
use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use oxigraph::model::{
    GraphNameRef, NamedNode, Triple,
    vocab::{rdf, rdfs},
};
use std::{collections::BTreeSet, io::Write, path::Path};

/// What an ontology holds.
#[derive(Clone, Debug)]
pub struct OntologyReport {
    /// Its short name.
    pub name: String,
    /// The file, or `None` if it is built in.
    pub file: Option<String>,
    /// Its IRI.
    pub iri: Option<String>,
    /// How many classes it has.
    pub classes: usize,
    /// How many constraints and rules it has.
    pub constraints: usize,
    /// The occasion that it describes, or several with commas between.
    pub occasion: Option<String>,
    /// The classes of that occasion's events: the depth of each, its name, and its constraints.
    pub events: Vec<(usize, String, Vec<String>)>,
    /// The axioms that the engine does not interpret, each as its kind and its text.
    pub uninterpreted: Vec<(String, String)>,
    /// Imports that are not at hand, and classes that can never be chosen.
    pub warnings: Vec<String>,
}

impl OntologyReport {
    fn of(ontology: &Ontology, document: &Document) -> Result<Self> {
        let root = ontology.root_of(document).ok();
        let domain = Domain::compile(ontology, root.as_ref())?;
        // A file may describe several occasions, each with events of its own.
        let several = ontology.domains().into_iter().filter(|(own, _)| root.is_none() && own.name == document.name);
        let several = several.map(|(_, root)| root).filter(|root| !root.iri().starts_with(CORE)).sorted().dedup();
        let several: Vec<_> = several.map(|root| Domain::compile(ontology, Some(&root))).try_collect()?;
        let mut events = Vec::new();
        let mut pending = domain.kinds.iter().skip(1).rev().map(|kind| kind.class).collect_vec();
        while let Some(class) =
            pending.pop().map(|at| &domain.classes[at]).filter(|_| events.len() < 4 * domain.classes.len())
        {
            let own = class.criteria.iter().filter(|criterion| class.level == 2 || criterion.owner == class.term);
            let constraints = own.map(|criterion| {
                format!(
                    "{} {}",
                    if criterion.required { "requires" } else { "expects" },
                    criterion.constraint.text.split_whitespace().join(" ")
                )
            });
            events.push((class.level - 2, class.term.name().to_owned(), constraints.collect()));
            pending.extend(class.finer.iter().chain(&class.parts).rev());
        }
        let is_constraint = |property: &Term| [lore!("requires"), lore!("expects"), lore!("rule")].contains(&property);
        let constraints =
            document.annotations.iter().filter(|annotation| is_constraint(&annotation.property)).collect_vec();
        let is_built_in = crate::ontology::shipped_text(&document.name).is_some();
        let is_unreached = |class: &&Term| {
            !is_built_in
                && document.classes.contains(*class)
                && !ontology.is_a(class, lore!("Occasion"))
                && several.iter().chain([&domain]).flat_map(|domain| &domain.classes).all(|known| known.term != **class)
        };
        let unreached = constraints.iter().map(|annotation| &annotation.subject).unique().filter(is_unreached);
        let unreached = unreached.map(|class| format!("{class} has constraints but is never a candidate: make it a subclass of lore:Event with `lore:subeventOf some` occasion"));
        let unknown = document.annotations.iter().map(|annotation| &annotation.property).unique().filter(|property| {
            property.iri().starts_with(CORE)
                && ontology.label(property) == property.name()
                && ontology.definition(property).is_none()
        });
        Ok(Self {
            name: document.short_name().to_owned(),
            file: (!is_built_in).then(|| document.name.clone()),
            iri: document.iri.as_ref().map(|iri| iri.iri().to_owned()),
            classes: document.classes.len(),
            constraints: constraints.len(),
            occasion: Some(several.iter().chain([&domain]).filter_map(|domain| domain.root.as_ref()).join(", "))
                .filter(|names| !names.is_empty()),
            events,
            uninterpreted: document
                .uninterpreted
                .iter()
                .map(|axiom| (axiom.kind.clone(), axiom.text.clone()))
                .collect(),
            warnings: ontology
                .warnings
                .iter()
                .cloned()
                .chain(unreached)
                .chain(unknown.map(|property| format!("the core vocabulary has no lore:{property}")))
                .collect(),
        })
    }
}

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

    /// Writes the augmented ontology: it imports the domains, and adds the validated tags as individuals.
    pub fn export_owl(&self, format: Format, out: impl Write) -> Result<()> {
        const KEPT: [&str; 22] = [
            "parent",
            "occursDuring",
            "occursAt",
            "participant",
            "before",
            "after",
            "temporalOverlap",
            "coOccurringWith",
            "spatiallyNear",
            "coLocatedWith",
            "ambientConstraint",
            "start",
            "end",
            "size",
            "townName",
            "countryName",
            "plausibility",
            "confidence",
            "latitude",
            "longitude",
            "descriptorType",
            "value",
        ];
        let ontology = self.settings.ontology()?;
        let kept = KEPT.map(core);
        let is_tag = |event: &NamedNode| {
            anyhow::Ok(
                self.graph
                    .node(event.as_str())?
                    .text("class")
                    .is_some_and(|class| class != lore!("Miscellaneous").iri()),
            )
        };
        let mut pending = Vec::new();
        for event in self.graph.subjects(rdf::TYPE, &core("Event"))? {
            pending.extend(is_tag(&event)?.then_some(event));
        }
        let (mut seen, mut triples): (BTreeSet<NamedNode>, Vec<Triple>) =
            (pending.iter().cloned().collect(), Vec::new());
        while let Some(subject) = pending.pop() {
            for quad in self.graph.store().quads_for_pattern(
                Some(subject.as_ref().into()),
                None,
                None,
                Some(GraphNameRef::DefaultGraph),
            ) {
                let triple = Triple::from(quad?);
                let object = NamedNode::try_from(triple.object.clone()).ok();
                let is_foreign = |class: &NamedNode| {
                    !ontology.ancestors(&Term::new(class.as_str())).iter().any(|known| known.iri().starts_with(CORE))
                };
                if triple.predicate == rdf::TYPE {
                    triples.extend(object.filter(|class| !is_foreign(class)).map(|_| triple));
                } else if triple.predicate == rdfs::LABEL || kept.contains(&triple.predicate) {
                    let individual = object.filter(|object| {
                        !object.as_str().starts_with(CORE)
                            && triple.predicate != core("value")
                            && triple.predicate != core("descriptorType")
                    });
                    match individual {
                        Some(other)
                            if !seen.contains(&other)
                                && other.as_str().starts_with(&format!("{DATA}event:"))
                                && !other.as_str().contains('/') =>
                        {
                            continue;
                        }
                        Some(other) if seen.insert(other.clone()) => pending.push(other),
                        _ => {}
                    }
                    triples.push(triple);
                }
            }
        }
        let classes: BTreeSet<_> = triples
            .iter()
            .filter(|triple| triple.predicate == rdf::TYPE)
            .map(|triple| Term::new(crate::graph::terms::text(&triple.object)))
            .collect();
        let used = ontology
            .documents
            .iter()
            .filter(|document| !document.classes.is_disjoint(&classes) && document.name != "alignment");
        let imports = used.filter_map(|document| document.iri.clone()).collect_vec();
        owl::write_augmented(
            &Term::new(&format!("{DATA}augmented")),
            &imports,
            &triples,
            &ontology.documents.iter().collect_vec(),
            format,
            out,
        )
    }
}

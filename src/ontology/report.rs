//! What the engine makes of an ontology.

use super::{Domain, Ontology, owl::Document, shipped_text};
use crate::model::{CORE, Term, lore};
use anyhow::Result;
use itertools::Itertools;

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
    pub(crate) fn of(ontology: &Ontology, document: &Document) -> Result<Self> {
        let root = ontology.root_of(document).ok();
        let domain = Domain::compile(ontology, root.as_ref())?;
        // A file may describe several occasions, each with events of its own.
        let several = ontology.domains().into_iter().filter(|(own, _)| root.is_none() && own.name == document.name);
        let several = several.map(|(_, root)| root).filter(|root| !root.iri().starts_with(CORE)).sorted().dedup();
        let several: Vec<_> = several.map(|root| Domain::compile(ontology, Some(&root))).try_collect()?;
        let is_constraint = |property: &Term| [lore::requires, lore::expects, lore::rule].contains(&property);
        let constraints =
            document.annotations.iter().filter(|annotation| is_constraint(&annotation.property)).collect_vec();
        let is_built_in = shipped_text(&document.name).is_some();
        let is_unreached = |class: &&Term| {
            !is_built_in
                && document.classes.contains(*class)
                && !ontology.is_a(class, lore::Occasion)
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
            events: outline(&domain),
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

/// A domain's classes, each before its subclasses and parts. Parts can form a cycle, so the list is bounded.
fn outline(domain: &Domain) -> Vec<(usize, String, Vec<String>)> {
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
    events
}

//! The run that made some events: the program, the image model and the ontologies.

use crate::{
    graph::{
        Quads,
        terms::{DATA, expanded, minted, part},
    },
    ontology::{Ontology, shipped_text},
    reason::named,
};
use itertools::Itertools;
use oxigraph::model::{NamedNode, Term};
use std::collections::BTreeMap;

/// A run as RDF. It is named by what it used and has no date, so the same inputs give the same graph on any day.
pub struct Provenance {
    pub run: NamedNode,
    statements: Vec<(NamedNode, &'static str, Term)>,
}

impl Provenance {
    /// `model` identifies the image model's weights, if it is used.
    pub fn of(ontology: &Ontology, model: Option<&str>) -> Self {
        let (version, words) = (env!("CARGO_PKG_VERSION"), |text: &str| Term::Literal(text.into()));
        let program = NamedNode::new_unchecked(format!("{DATA}program:{version}"));
        let mut statements = vec![
            (program.clone(), "rdf:type", named("prov:SoftwareAgent")),
            (program.clone(), "rdfs:label", words(&format!("photolore {version}"))),
            (program.clone(), "owl:versionInfo", words(version)),
        ];
        let mut used = Vec::new();
        if let Some(model) = model {
            used.push(minted("model", model));
            statements.push((used[0].clone(), "rdfs:label", words(model)));
        }
        for document in &ontology.documents {
            let own = document.version_iri().or(document.iri.as_ref().map(|iri| iri.iri()));
            // An IRI that is relative to its file would give away a path.
            let own = own.filter(|iri| !iri.starts_with("file:")).map(NamedNode::new_unchecked);
            if shipped_text(&document.name).is_some() {
                used.extend(own);
                continue;
            }
            // The user's file may change and keep its IRI, so it is named by its statements.
            let state = minted("ontology", document.triples.iter().join("\n"));
            statements.push((state.clone(), "rdfs:label", words(document.short_name())));
            statements.extend(own.map(|own| (state.clone(), "prov:specializationOf", own.into())));
            used.push(state);
        }
        let run = minted("run", used.iter().chain([&part(&program, ontology.language.code())]).sorted().join(" "));
        statements.push((run.clone(), "rdf:type", named("prov:Activity")));
        statements.push((run.clone(), "prov:wasAssociatedWith", program.into()));
        statements.extend(used.into_iter().map(|entity| (run.clone(), "prov:used", entity.into())));
        Self { run, statements }
    }

    /// Its statements by subject, as a section shares them.
    pub fn shared(&self) -> BTreeMap<NamedNode, Quads> {
        let mut shared: BTreeMap<_, Quads> = BTreeMap::new();
        for (subject, property, object) in &self.statements {
            let property = expanded(property).expect("the prefix is a standard one");
            shared.entry(subject.clone()).or_default().about(subject).add(property.as_ref(), object.clone());
        }
        shared
    }
}

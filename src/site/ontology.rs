//! The ontology browser.

use super::{Page, Site};
use crate::{
    error::LibraryError,
    model::{Term, lore},
    ontology::Ontology,
};
use anyhow::Result;
use itertools::Itertools;
use serde_json::{Value, json};
use std::collections::BTreeSet;

impl Site {
    /// The list of ontologies, and the classes of one as a tree. By default that is the first with a domain.
    pub fn ontologies(&self, name: Option<&str>) -> Result<Page> {
        let ontology = self.ontology()?;
        let documents = ontology.documents.iter().filter(|document| !document.classes.is_empty()).collect_vec();
        let document = documents.iter().find(|document| match name {
            Some(name) => document.short_name() == name,
            None => ontology.root_of(document).is_ok_and(|root| document.classes.contains(&root) && !is_core(&root)),
        });
        let document =
            document.ok_or_else(|| LibraryError::NotFound(format!("ontology {}", name.unwrap_or_default())))?;
        let is_top =
            |class: &&Term| !ontology.ancestors(class)[1..].iter().any(|above| document.classes.contains(above));
        let (tops, inner): (Vec<_>, Vec<_>) = document.classes.iter().partition(is_top);
        // Classes in a cycle have no top, so each is tried as one.
        let mut seen = BTreeSet::new();
        let tree =
            tops.into_iter().chain(inner).filter_map(|class| tree(ontology, &document.classes, class, &mut seen));
        let data = json!({
            "names": documents.iter().map(|document| document.short_name()).collect_vec(),
            "name": document.short_name(),
            "iri": document.iri.as_ref().map(Term::iri),
            "definition": document.iri.as_ref().and_then(|iri| ontology.definition(iri)),
            "classes": tree.collect_vec(),
        });
        Ok(Page::new("ontology.html", data))
    }
}

fn is_core(class: &Term) -> bool {
    class.iri().starts_with(crate::model::CORE)
}

fn tree(ontology: &Ontology, own: &BTreeSet<Term>, class: &Term, seen: &mut BTreeSet<Term>) -> Option<Value> {
    if !seen.insert(class.clone()) {
        return None;
    }
    let is_child =
        |other: &&Term| ontology.ancestors(other)[1..].iter().find(|above| own.contains(above)) == Some(class);
    let children = own.iter().filter(is_child).filter_map(|child| tree(ontology, own, child, seen)).collect_vec();
    let wholes = ontology.restrictions(class).filter(|rule| rule.class == *class && rule.property == *lore::subeventOf);
    Some(json!({
        "iri": class.iri(),
        "label": ontology.label(class),
        "definition": ontology.definition(class),
        "is_event": ontology.is_a(class, lore::Event),
        "part_of": wholes.map(|rule| ontology.label(&rule.filler)).collect_vec(),
        "requires": ontology.values(class, lore::requires).collect_vec(),
        "expects": ontology.values(class, lore::expects).collect_vec(),
        "children": children,
    }))
}

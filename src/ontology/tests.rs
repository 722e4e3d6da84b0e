//! The constants in `lore` against the built-in ontologies.

use super::Ontology;
use crate::model::{CORE, lore};
use oxigraph::model::NamedOrBlankNode;
use std::{collections::BTreeSet, path::Path};

#[test]
fn the_ontologies_declare_every_term_that_the_code_names() {
    let ontology = Ontology::load(&[] as &[&Path]).unwrap();
    let subjects = ontology.documents.iter().flat_map(|document| &document.triples).map(|triple| &triple.subject);
    let declared: BTreeSet<&str> = subjects
        .filter_map(|subject| if let NamedOrBlankNode::NamedNode(node) = subject { Some(node.as_str()) } else { None })
        .collect();
    let named = lore::CLASSES_AND_INDIVIDUALS.iter().chain(lore::PROPERTIES);
    assert_eq!(
        named.filter(|term| !declared.contains(term.iri())).collect::<Vec<_>>(),
        [] as [&&crate::model::Term; 0]
    );
    assert!(lore::OF_THE_LEDGER.iter().all(|term| term.iri().starts_with(CORE)));
}

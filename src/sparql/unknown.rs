//! The terms of a query that the library has never seen, and which so can match nothing.

use super::{parse_query, reach::each_step, tree};
use crate::{
    graph::{
        Graph,
        terms::{DATA, FACTS, prefixed},
    },
    model::Term,
    reason::{is_aligned, named},
};
use anyhow::Result;
use itertools::Itertools;
use oxigraph::model::{NamedNode, NamedOrBlankNode, vocab::rdf};
use spargebra::Query;
use sparopt::algebra::{GraphPattern, GroundTermPattern, NamedNodePattern};
use std::collections::BTreeSet;

/// So many terms of one query are warned of.
const MOST_WARNINGS: usize = 10;
/// A term that is less alike than this is not offered.
const ALIKE: f64 = 0.8;
const DECLARED: [&str; 6] =
    ["owl:Class", "rdfs:Class", "owl:ObjectProperty", "owl:DatatypeProperty", "owl:AnnotationProperty", "rdf:Property"];

/// A warning for each IRI in a query's patterns that no statement of the library has, with the nearest that one has.
pub fn unknown_terms(graph: &Graph, text: &str) -> Result<Vec<String>> {
    let (Query::Select { pattern, .. }
    | Query::Construct { pattern, .. }
    | Query::Describe { pattern, .. }
    | Query::Ask { pattern, .. }) = parse_query(text)?;
    let mut used = Vec::new();
    tree::each_pattern(&mut GraphPattern::from(&pattern), &mut |part| {
        let ends = match part {
            GraphPattern::QuadPattern { subject, predicate, object, .. } => {
                used.extend(if let NamedNodePattern::NamedNode(name) = predicate { Some(name.clone()) } else { None });
                [subject, object]
            }
            GraphPattern::Path { subject, path, object, .. } => {
                each_step(path, &mut |step| used.extend(step.cloned()));
                [subject, object]
            }
            _ => return,
        };
        used.extend(ends.into_iter().filter_map(|end| match end {
            GroundTermPattern::NamedNode(name) => Some(name.clone()),
            _ => None,
        }));
    });
    let unknown = used.into_iter().unique().filter(|term| !is_seen(graph, term)).take(MOST_WARNINGS).collect_vec();
    let known = if unknown.is_empty() { BTreeSet::new() } else { vocabulary(graph)? };
    let warning = |term: &NamedNode| {
        let hint = nearest(term, &known).map(|nearest| format!("; the nearest is {}", written(nearest)));
        format!("the library has no statement with {}{}", written(term), hint.unwrap_or_default())
    };
    Ok(unknown.iter().map(warning).collect())
}

fn is_seen(graph: &Graph, term: &NamedNode) -> bool {
    let (store, it) = (graph.store(), term.as_ref());
    store.quads_for_pattern(Some(it.into()), None, None, None).next().is_some()
        || store.quads_for_pattern(None, Some(it), None, None).next().is_some()
        || store.quads_for_pattern(None, None, Some(it.into()), None).next().is_some()
        || is_aligned(term.as_str())
        // The nodes that are made for a query, such as an interval's ends, are in no stored statement.
        || term.as_str().starts_with(DATA) && term.as_str().contains('/')
}

/// The classes and properties that the ontologies declare, and every term of the user's facts.
pub fn vocabulary(graph: &Graph) -> Result<BTreeSet<NamedNode>> {
    let mut terms = BTreeSet::from(
        ["rdf:type", "rdfs:label", "rdfs:comment", "rdfs:subClassOf"]
            .map(|name| NamedNode::try_from(named(name)).expect("it is an IRI")),
    );
    for kind in DECLARED {
        terms.extend(graph.subjects(rdf::TYPE, &named(kind))?);
    }
    for quad in graph.store().quads_for_pattern(None, None, None, Some(FACTS.into())).take(10_000) {
        let quad = quad?;
        let subject = if let NamedOrBlankNode::NamedNode(subject) = quad.subject { Some(subject) } else { None };
        terms.extend([subject, Some(quad.predicate), quad.object.try_into().ok()].into_iter().flatten());
    }
    terms.retain(|term| !term.as_str().starts_with(DATA));
    Ok(terms)
}

/// By its local name, so that a wrong namespace is found too. Its own namespace and its own case settle a tie.
fn nearest<'a>(term: &NamedNode, known: &'a BTreeSet<NamedNode>) -> Option<&'a NamedNode> {
    let split = |node: &NamedNode| {
        let name = Term::new(node.as_str()).name().to_owned();
        (node.as_str()[..node.as_str().len() - name.len()].replace("https:", "http:"), name)
    };
    let (namespace, name) = split(term);
    let likeness = |other: &NamedNode| {
        let (own_namespace, own) = split(other);
        let is_same_case = own.starts_with(char::is_uppercase) == name.starts_with(char::is_uppercase);
        let spelling = strsim::jaro_winkler(&own.to_lowercase(), &name.to_lowercase());
        (spelling >= ALIKE)
            .then(|| spelling + 0.05 * f64::from(own_namespace == namespace) + 0.03 * f64::from(is_same_case))
    };
    known.iter().filter_map(|other| Some((likeness(other)?, other))).max_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
}

fn written(term: &NamedNode) -> String {
    Some(prefixed(term.as_str())).filter(|short| short != term.as_str()).unwrap_or_else(|| term.to_string())
}

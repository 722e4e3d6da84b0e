//! Why the inferred statements about one thing hold.

use super::entail::closure_of;
use crate::{
    graph::{
        Graph,
        terms::{ENTAILED, expanded, prefixed, text},
    },
    model,
    reason::Proof,
    story::Story,
    workspace::Workspace,
};
use anyhow::Result;
use itertools::Itertools;
use oxigraph::model::{NamedNode, Term, vocab::rdf};

/// So many statements about one thing are explained.
const MOST: usize = 50;

/// The proofs of the statements that are entailed about a thing, classes first. It is named by its IRI, or as an event
/// or a photo is. Each of `words` is a predicate or an object that they must have: an IRI, a name or a text.
pub fn explain(workspace: &Workspace, subject: &str, words: &[String]) -> Result<Vec<Proof>> {
    let graph = &workspace.graph;
    let subject = resolve(graph, subject)?;
    let is_named = |term: &Term, word: &str| {
        let word = word.trim_matches(['<', '>', '"']);
        let label = || Story::of(graph).label(text(term)).is_ok_and(|label| label.eq_ignore_ascii_case(word));
        [text(term), &prefixed(text(term)), model::Term::new(text(term)).name()].contains(&word.trim_start_matches(':'))
            || (word == "a" && *term == rdf::TYPE.into())
            || (term.is_named_node() && label())
    };
    let statements = graph.quads(subject.as_ref().into(), ENTAILED.into())?.into_iter();
    let statements = statements
        .sorted_by_cached_key(|quad| (quad.predicate != rdf::TYPE, quad.to_string()))
        .map(|quad| [quad.subject.into(), quad.predicate.into(), quad.object])
        .filter(|statement| words.iter().all(|word| statement[1..].iter().any(|term| is_named(term, word))))
        .take(MOST)
        .collect_vec();
    if statements.is_empty() {
        return Ok(Vec::new());
    }
    let closure = closure_of(workspace)?;
    statements.iter().filter_map(|statement| closure.proof(graph, statement).transpose()).collect()
}

fn resolve(graph: &Graph, name: &str) -> Result<NamedNode> {
    let iri = expanded(name).or_else(|| NamedNode::new(name.trim_matches(['<', '>'])).ok());
    let is_known =
        |iri: &NamedNode| graph.store().quads_for_pattern(Some(iri.into()), None, None, None).next().is_some();
    match iri.filter(is_known) {
        Some(iri) => Ok(iri),
        None => Story::of(graph).find_photo(name).or_else(|_| Ok(Story::of(graph).find_event(name)?.id)),
    }
}

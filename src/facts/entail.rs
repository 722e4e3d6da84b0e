//! Works out what follows from the user's ontologies and facts, and stores it where queries see it.

use super::{
    people,
    replay::{Facts, replay},
};
use crate::{
    corrections::Correction,
    graph::{
        Graph, Writer,
        terms::{DATA, ENTAILED, FACTS},
    },
    model::{counted, fingerprint},
    ontology::{Ontology, shipped_text},
    reason::{Aligned, Closure, PastLimit, Statement, Violation},
    sources::{has_own_sources, stamp},
    workspace::Workspace,
};
use anyhow::Result;
use itertools::Itertools;
use oxigraph::model::{GraphNameRef, NamedNode, Triple};

/// What the ledger calls the entailed graph. A note under the graph's own name would mark it as imported context.
fn note() -> NamedNode {
    NamedNode::new_unchecked(format!("{DATA}entailment"))
}

fn statement(triple: &Triple) -> Statement {
    [triple.subject.clone().into(), triple.predicate.clone().into(), triple.object.clone()]
}

fn triple([subject, predicate, object]: Statement) -> Option<Triple> {
    Triple::from_terms(subject, predicate, object).ok()
}

/// All that follows from the ontologies and some facts, and from the story too if there is one.
fn closure(ontology: &Ontology, facts: &Facts, story: Option<&Graph>) -> Result<(Closure, Vec<String>)> {
    let (built_in, own): (Vec<_>, Vec<_>) = ontology.documents.iter().partition(|it| shipped_text(&it.name).is_some());
    let mut closure = Closure::default();
    for document in built_in {
        closure.give(&format!("in the built-in ontology {}", document.name), document.triples.iter().map(statement));
    }
    story.into_iter().try_for_each(|story| closure.include(Aligned::of(story.store())))?;
    for document in own {
        closure.give(&format!("in {}", document.name), document.triples.iter().map(statement));
    }
    closure.give("among your facts", facts.iter().sorted_by_cached_key(ToString::to_string).map(statement));
    closure.complete()?;
    let warnings = story.map(|story| people::identify(&mut closure, story)).transpose()?;
    closure.complete()?;
    Ok((closure, warnings.unwrap_or_default()))
}

/// The same for a library as it stands.
pub(super) fn closure_of(workspace: &Workspace) -> Result<Closure> {
    let facts = replay(&workspace.graph, &Correction::load(&workspace.folder)?)?;
    Ok(closure(&workspace.ontology()?, &facts, Some(&workspace.graph))?.0)
}

/// The statements of a library that contradict each other.
pub fn violations(workspace: &Workspace) -> Result<Vec<Violation>> {
    closure_of(workspace)?.violations(&workspace.graph)
}

/// Gives the user's own sources the facts, and what follows from them without the story, which is yet to be told.
pub fn with_facts(workspace: &Workspace, mut ontology: Ontology) -> Result<Ontology> {
    if has_own_sources(&ontology) {
        let facts = if Graph::exists(&workspace.folder) { Correction::load(&workspace.folder)? } else { Vec::new() };
        let mut closure = closure(&ontology, &replay(&workspace.graph, &facts)?, None)?.0;
        ontology.facts = closure.additions()?.filter_map(triple).collect();
    }
    Ok(ontology)
}

/// Says that the story is about to change under what is entailed.
pub fn withdraw(writer: &mut Writer) -> Result<()> {
    writer.withdraw(&note())
}

/// Whether the last run got as far as storing what is entailed.
pub fn is_entailed(graph: &Graph) -> Result<bool> {
    Ok(graph.made_from(note().as_ref())?.is_some())
}

/// Brings the two graphs up to date with the corrections. Axioms that are past a limit cost their consequences, and
/// never the story.
pub fn entail(workspace: &Workspace, ontology: &Ontology) -> Result<()> {
    let facts = replay(&workspace.graph, &Correction::load(&workspace.folder)?)?;
    match store(workspace, ontology, &facts) {
        Ok(warnings) => workspace.warn_all(&warnings),
        Err(error) if error.is::<PastLimit>() => {
            workspace.progress.warn(&format!("nothing is inferred, as {error}"));
            let is_told =
                |fact: &&Triple| workspace.graph.store().contains(fact.as_ref().in_graph(GraphNameRef::DefaultGraph));
            let stated =
                facts.iter().filter(|fact| !is_told(fact).unwrap_or(false)).map(|fact| fact.clone().in_graph(ENTAILED));
            workspace.graph.replace_graph(&ENTAILED.into_owned(), stated.collect(), None)?;
        }
        Err(error) => return Err(error),
    }
    mark_whole(&workspace.graph)
}

/// Notes that the two graphs are as the corrections have them. A run that is killed before this is completed by the next.
pub(super) fn mark_whole(graph: &Graph) -> Result<()> {
    let mut writer = graph.writer();
    writer.note(&note(), "whole");
    writer.finish()
}

/// Stores some facts and their consequences, and returns what the user should know of them.
pub(super) fn store(workspace: &Workspace, ontology: &Ontology, facts: &Facts) -> Result<Vec<String>> {
    let graph = &workspace.graph;
    // Without axioms or facts of the user's, the consequences are those of the program's own ontologies.
    let is_plain = facts.is_empty() && ontology.documents.iter().all(|document| shipped_text(&document.name).is_some());
    let program = std::env::current_exe().ok().and_then(|path| stamp(&path));
    let (plain, digest) =
        (NamedNode::new_unchecked(format!("{DATA}entailment:plain")), fingerprint(&program).to_string());
    if is_plain && graph.made_from(plain.as_ref())?.as_ref() == Some(&digest) {
        return Ok(Vec::new());
    }
    let mut writer = graph.writer();
    [&plain, &note()].into_iter().try_for_each(|it| writer.withdraw(it))?;
    writer.finish()?;
    graph.replace_graph(&FACTS.into_owned(), facts.iter().map(|fact| fact.clone().in_graph(FACTS)).collect(), None)?;
    let (mut closure, mut warnings) = closure(ontology, facts, Some(graph))?;
    if closure.violation_count() > 0 {
        let count = counted(closure.violation_count(), "contradiction");
        warnings
            .push(format!("the ontologies, your facts and the story have {count}; `photolore violations` shows why"));
    }
    let entailed = closure.additions()?.filter_map(triple).map(|triple| triple.in_graph(ENTAILED)).collect();
    drop(closure);
    graph.replace_graph(&ENTAILED.into_owned(), entailed, None)?;
    let mut writer = graph.writer();
    if is_plain {
        writer.note(&plain, &digest);
    }
    writer.finish().map(|()| warnings)
}

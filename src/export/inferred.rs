//! The story as a query sees it: with the standard vocabularies, the user's facts and all that follows.

use super::{
    rdf::{Scope, in_chunks, sorted, subjects},
    shareable,
};
use crate::{
    graph::{Graph, terms::ENTAILED},
    reason::Aligned,
};
use anyhow::Result;
use itertools::Itertools;
use oxigraph::model::{GraphName, NamedOrBlankNode, Quad, Term, Triple};

/// The statements in the order of their subjects. The nodes that are made for a thing follow it.
pub fn quads<'a>(graph: &'a Graph, scope: &Scope) -> Result<impl Iterator<Item = Result<Quad>> + use<'a>> {
    let all = match scope {
        Scope::Everything => [subjects(graph, &GraphName::DefaultGraph)?, subjects(graph, &ENTAILED.into())?].concat(),
        Scope::Only(subjects) => subjects.clone(),
    };
    let view = Aligned::of(graph.store());
    let about = move |subject: &NamedOrBlankNode| {
        let (mut pending, mut all) = (vec![Term::from(subject.clone())], Vec::new());
        while let Some(subject) = pending.pop() {
            let statements = view.matching([Some(&subject), None, None]);
            let mut triples: Vec<_> =
                statements.filter_map_ok(|[s, p, o]| Triple::from_terms(s, p, o).ok()).try_collect()?;
            let entailed = graph.quads(NamedOrBlankNode::try_from(subject.clone())?.as_ref(), ENTAILED.into())?;
            triples.extend(entailed.into_iter().map(Triple::from));
            let made = triples.iter().map(|triple| &triple.object).filter(|object| view.is_made_for(object, &subject));
            pending.extend(made.cloned().sorted_by_cached_key(Term::to_string));
            let quads = triples.into_iter().map(|triple| triple.in_graph(GraphName::DefaultGraph)).collect();
            all.extend(shareable::statements_and_facts(sorted(quads)));
        }
        anyhow::Ok(all)
    };
    Ok(in_chunks(all, move |some| some.iter().map(&about).flatten_ok().collect()))
}

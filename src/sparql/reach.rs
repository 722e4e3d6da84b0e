//! How much of the library a query must read. Most need only the default graph, which is the quickest to read.

use super::tree;
use crate::{
    graph::{Graph, terms::ENTAILED},
    reason::{Queried, is_aligned},
};
use oxigraph::{
    model::{GraphName, NamedNode, vocab::rdf},
    sparql::{PreparedSparqlQuery, QueryEvaluationError, QueryResults},
    store::Store,
};
use sparopt::algebra::{GraphPattern, GroundTermPattern, NamedNodePattern, PropertyPathExpression as Path};

/// What a query's default graph holds. Each has all that the one before it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// The store's own.
    Story,
    /// Also the user's facts, and what follows from the ontologies.
    Entailed,
    /// Also the restatements in the standard vocabularies.
    Aligned,
}

impl Reach {
    /// The least that gives a pattern all its answers.
    pub fn of(graph: &Graph, pattern: &mut GraphPattern) -> Self {
        let mut reach = Self::Story;
        tree::each_pattern(pattern, &mut |part| match part {
            GraphPattern::QuadPattern { predicate, object, graph_name: None, .. } => {
                let predicate = if let NamedNodePattern::NamedNode(name) = predicate { Some(&*name) } else { None };
                let class = if let GroundTermPattern::NamedNode(class) = object { Some(&*class) } else { None };
                let class = class.filter(|_| predicate.is_some_and(|predicate| *predicate == rdf::TYPE));
                reach = reach.max(Self::of_term(graph, predicate, class));
            }
            GraphPattern::Path { path, graph_name: None, .. } => {
                each_step(path, &mut |step| reach = reach.max(Self::of_term(graph, step, None)));
            }
            // These may be what a variable predicate or class stands for.
            GraphPattern::Values { bindings, .. } => {
                let names = bindings.iter().flatten().flatten();
                if names
                    .into_iter()
                    .any(|it| matches!(it, spargebra::term::GroundTerm::NamedNode(name) if is_aligned(name.as_str())))
                {
                    reach = Self::Aligned;
                }
            }
            _ => {}
        });
        reach
    }

    fn of_term(graph: &Graph, predicate: Option<&NamedNode>, class: Option<&NamedNode>) -> Self {
        if class.or(predicate).is_some_and(|term| is_aligned(term.as_str())) {
            return Self::Aligned;
        }
        let (predicate, class) = (predicate.map(NamedNode::as_ref), class.map(Into::into));
        let mut entailed = graph.store().quads_for_pattern(None, predicate, class, Some(ENTAILED.into()));
        if entailed.next().is_some() { Self::Entailed } else { Self::Story }
    }

    pub fn execute(
        self,
        mut query: PreparedSparqlQuery,
        store: &Store,
    ) -> Result<QueryResults<'static>, QueryEvaluationError> {
        match self {
            Self::Aligned => return query.on_queryable_dataset(Queried::of(store)).execute(),
            // The two share no statement.
            Self::Entailed => query.dataset_mut().set_default_graph(vec![GraphName::DefaultGraph, ENTAILED.into()]),
            Self::Story => {}
        }
        query.on_store(store).execute()
    }
}

/// Visits each property of a path, and `None` where it may take any.
pub fn each_step(path: &Path, visit: &mut dyn FnMut(Option<&NamedNode>)) {
    match path {
        Path::NamedNode(name) => visit(Some(name)),
        Path::NegatedPropertySet(_) => visit(None),
        Path::Reverse(inner) | Path::ZeroOrMore(inner) | Path::OneOrMore(inner) | Path::ZeroOrOne(inner) => {
            each_step(inner, visit);
        }
        Path::Sequence(a, b) | Path::Alternative(a, b) => [a, b].into_iter().for_each(|inner| each_step(inner, visit)),
    }
}

//! Reads the statements of many subjects.
//!
//! The store looks up the text of every term in a statement that it gives, which is most of the cost of reading. A
//! query that gives numbers for the subject and the predicate spares most of that.

use super::{Graph, Node, terms};
use anyhow::{Context, Result, bail};
use itertools::Itertools;
use oxigraph::{
    model::{GraphName, Literal, NamedNode, NamedOrBlankNode, Quad, Term, Variable},
    sparql::{QueryResults, SparqlEvaluator},
};
use spargebra::{
    Query,
    algebra::{Expression, GraphPattern},
    term::{GroundTerm, TriplePattern},
};
use std::{
    cmp::Reverse,
    sync::{Mutex, PoisonError},
};

/// Each statement's predicate is compared with the numbered ones in turn, so they must be few.
const MOST_NUMBERED: usize = 64;

/// What becomes of the statements whose predicates have no number.
#[derive(Clone, Copy)]
enum Others {
    Dropped,
    Kept,
}

impl Graph {
    /// What the default graph says about each IRI with some predicates.
    pub fn nodes_with(&self, subjects: &[NamedNode], predicates: &[NamedNode]) -> Result<Vec<Node>> {
        let mut nodes = vec![Node::default(); subjects.len()];
        let query = statements(subjects.iter().enumerate(), predicates, Others::Dropped);
        self.each_row(query, &GraphName::DefaultGraph, predicates, |row, predicate, object| {
            nodes[row].0.push((predicate, object));
        })?;
        Ok(nodes)
    }

    fn each_row(
        &self,
        query: Query,
        name: &GraphName,
        numbered: &[NamedNode],
        mut take: impl FnMut(usize, NamedNode, Term),
    ) -> Result<()> {
        let mut query = SparqlEvaluator::new().without_optimizations().for_query(query);
        query.dataset_mut().set_default_graph(vec![name.clone()]);
        let QueryResults::Solutions(rows) = query.on_store(self.store()).execute()? else { bail!("these are no rows") };
        for found in rows {
            let found = found?;
            let number = |at: usize| terms::text(found.get(at)?).parse::<usize>().ok();
            let predicate = match found.get(1) {
                Some(Term::NamedNode(predicate)) => Some(predicate),
                _ => number(1).and_then(|at| numbered.get(at)),
            };
            let ((row, predicate), object) =
                number(0).zip(predicate).zip(found.get(2)).context("a row is not whole")?;
            take(row, predicate.clone(), object.clone());
        }
        Ok(())
    }
}

/// Reads all the statements of subjects that come in order, so that one share has mostly the predicates of the last.
pub struct Reader<'a> {
    graph: &'a Graph,
    name: GraphName,
    /// The commonest first.
    last_predicates: Mutex<Vec<NamedNode>>,
}

impl<'a> Reader<'a> {
    /// For one of the store's graphs.
    pub fn new(graph: &'a Graph, name: GraphName) -> Self {
        Self { graph, name, last_predicates: Mutex::default() }
    }

    /// The statements of each subject.
    pub fn about(&self, subjects: &[NamedOrBlankNode]) -> Result<Vec<Vec<Quad>>> {
        let last = || self.last_predicates.lock().unwrap_or_else(PoisonError::into_inner);
        let (numbered, mut all, mut named) = (last().clone(), vec![Vec::new(); subjects.len()], Vec::new());
        for (at, subject) in subjects.iter().enumerate() {
            match subject {
                NamedOrBlankNode::NamedNode(iri) => named.push((at, iri)),
                blank => all[at] = self.graph.quads(blank.as_ref(), self.name.as_ref())?,
            }
        }
        let query = statements(named.into_iter(), &numbered, Others::Kept);
        self.graph.each_row(query, &self.name, &numbered, |row, predicate, object| {
            all[row].push(Quad::new(subjects[row].clone(), predicate, object, self.name.clone()));
        })?;
        let counts = all.iter().step_by(7).flatten().map(|quad| &quad.predicate).counts();
        *last() =
            counts.into_iter().k_smallest_by_key(MOST_NUMBERED, |it| Reverse(it.1)).map(|it| it.0.clone()).collect();
        Ok(all)
    }
}

/// Selects each subject's number, the predicate or its number, and the object.
fn statements<'n>(
    subjects: impl Iterator<Item = (usize, &'n NamedNode)>,
    numbered: &[NamedNode],
    others: Others,
) -> Query {
    let [s, p, o, row, column] = ["s", "p", "o", "row", "column"].map(Variable::new_unchecked);
    let binding = |(at, iri): (usize, &NamedNode)| {
        vec![Some(GroundTerm::from(Literal::from(at as i64))), Some(iri.clone().into())]
    };
    let triple = TriplePattern { subject: s.clone().into(), predicate: p.clone().into(), object: o.clone().into() };
    let all = GraphPattern::Lateral {
        left: Box::new(GraphPattern::Values {
            variables: vec![row.clone(), s],
            bindings: subjects.map(binding).collect(),
        }),
        right: Box::new(GraphPattern::Bgp { patterns: vec![triple] }),
    };
    let last = match others {
        Others::Kept => p.clone(),
        // It has no value yet.
        Others::Dropped => column.clone(),
    };
    let expression = numbered.iter().enumerate().rfold(Expression::from(last), |rest, (at, predicate)| {
        let is_it = Expression::SameTerm(Box::new(p.clone().into()), Box::new(predicate.clone().into()));
        Expression::If(Box::new(is_it), Box::new(Literal::from(at as i64).into()), Box::new(rest))
    });
    let inner = Box::new(GraphPattern::Extend { inner: Box::new(all), variable: column.clone(), expression });
    let inner = Box::new(GraphPattern::Filter { expr: Expression::Bound(column.clone()), inner });
    Query::Select {
        dataset: None,
        pattern: GraphPattern::Project { inner, variables: vec![row, column, o] },
        base_iri: None,
    }
}

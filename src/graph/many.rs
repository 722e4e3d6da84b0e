//! Reads the statements of many subjects.
//!
//! The store looks up the text of every term in a statement that it gives, which is most of the cost of reading. A
//! query that gives numbers for the subject and the predicate, and drops the other statements, spares nearly all of that.

use super::{Graph, Node, terms};
use anyhow::{Context, Result, bail};
use itertools::Itertools;
use oxigraph::{
    model::{GraphName, Literal, NamedNode, NamedOrBlankNode, Quad, Term, Variable},
    sparql::{QueryResults, SparqlEvaluator},
};
use rustc_hash::FxHashSet;
use spargebra::{
    Query,
    algebra::{Expression, GraphPattern},
    term::{GroundTerm, TriplePattern},
};
use std::sync::{Arc, PoisonError, RwLock};

impl Graph {
    /// What the default graph says about each IRI with some predicates.
    pub fn nodes_with(&self, subjects: &[NamedNode], predicates: &[NamedNode]) -> Result<Vec<Node>> {
        let [s, p, o, row, column] = ["s", "p", "o", "row", "column"].map(Variable::new_unchecked);
        let statements = of_subjects([&row, &s, &p, &o], subjects.iter().enumerate());
        // The chain ends in a variable that has no value yet.
        let number = (0_i64..).zip(predicates).fold(Expression::from(column.clone()), |others, (at, predicate)| {
            let is_it = Expression::SameTerm(Box::new(p.clone().into()), Box::new(predicate.clone().into()));
            Expression::If(Box::new(is_it), Box::new(Literal::from(at).into()), Box::new(others))
        });
        let inner = Box::new(GraphPattern::Extend {
            inner: Box::new(statements),
            variable: column.clone(),
            expression: number,
        });
        let inner = Box::new(GraphPattern::Filter { expr: Expression::Bound(column.clone()), inner });
        let pattern = GraphPattern::Project { inner, variables: vec![row, column, o] };
        let query = SparqlEvaluator::new().without_optimizations().for_query(Query::Select {
            dataset: None,
            pattern,
            base_iri: None,
        });
        let QueryResults::Solutions(rows) = query.on_store(self.store()).execute()? else { bail!("these are no rows") };
        let mut nodes = vec![Node::default(); subjects.len()];
        for found in rows {
            let found = found?;
            let number = |at: usize| terms::text(found.get(at)?).parse::<usize>().ok();
            let ((row, column), object) = number(0).zip(number(1)).zip(found.get(2)).context("a row is not whole")?;
            nodes[row].0.push((predicates[column].clone(), object.clone()));
        }
        Ok(nodes)
    }
}

/// Reads all the statements of many subjects. It remembers the predicates, and has the store give numbers for those.
pub struct Reader<'a> {
    graph: &'a Graph,
    name: GraphName,
    known: RwLock<Arc<Vec<NamedNode>>>,
}

impl<'a> Reader<'a> {
    /// For one of the store's graphs.
    pub fn new(graph: &'a Graph, name: GraphName) -> Self {
        Self { graph, name, known: RwLock::default() }
    }

    /// The statements of each subject.
    pub fn about(&self, subjects: &[NamedOrBlankNode]) -> Result<Vec<Vec<Quad>>> {
        let known = self.known.read().unwrap_or_else(PoisonError::into_inner).clone();
        let (mut all, mut named) = (vec![Vec::new(); subjects.len()], Vec::new());
        for (at, subject) in subjects.iter().enumerate() {
            match subject {
                NamedOrBlankNode::NamedNode(iri) => named.push((at, iri)),
                blank => all[at] = self.graph.quads(blank.as_ref(), self.name.as_ref())?,
            }
        }
        let mut query = SparqlEvaluator::new().without_optimizations().for_query(statements(&named, &known));
        query.dataset_mut().set_default_graph(vec![self.name.clone()]);
        let QueryResults::Solutions(rows) = query.on_store(self.graph.store()).execute()? else {
            bail!("these are no rows")
        };
        let mut new = FxHashSet::default();
        for found in rows {
            let found = found?;
            let number = |at: usize| terms::text(found.get(at)?).parse::<usize>().ok();
            let (row, object) = number(0).zip(found.get(2)).context("a row is not whole")?;
            let predicate = match found.get(1) {
                Some(Term::NamedNode(predicate)) => {
                    new.insert(predicate.clone());
                    predicate
                }
                _ => number(1).and_then(|at| known.get(at)).context("a row has no predicate")?,
            };
            all[row].push(Quad::new(subjects[row].clone(), predicate.clone(), object.clone(), self.name.clone()));
        }
        if !new.is_empty() {
            let mut known = self.known.write().unwrap_or_else(PoisonError::into_inner);
            *known = Arc::new(known.iter().cloned().chain(new).unique().collect());
        }
        Ok(all)
    }
}

/// Selects each subject's number, the predicate or its number if it is known, and the object.
fn statements(subjects: &[(usize, &NamedNode)], known: &[NamedNode]) -> Query {
    let [s, p, o, row, number, column] = ["s", "p", "o", "row", "number", "column"].map(Variable::new_unchecked);
    let left = Box::new(of_subjects([&row, &s, &p, &o], subjects.iter().copied()));
    let right = Box::new(numbered([&number, &p], known.iter().enumerate()));
    let inner = Box::new(GraphPattern::Extend {
        inner: Box::new(GraphPattern::LeftJoin { left, right, expression: None }),
        variable: column.clone(),
        expression: Expression::Coalesce(vec![number.into(), p.into()]),
    });
    Query::Select {
        dataset: None,
        pattern: GraphPattern::Project { inner, variables: vec![row, column, o] },
        base_iri: None,
    }
}

fn of_subjects<'n>(
    [row, s, p, o]: [&Variable; 4],
    subjects: impl Iterator<Item = (usize, &'n NamedNode)>,
) -> GraphPattern {
    let triple = TriplePattern { subject: s.clone().into(), predicate: p.clone().into(), object: o.clone().into() };
    let right = Box::new(GraphPattern::Bgp { patterns: vec![triple] });
    GraphPattern::Lateral { left: Box::new(numbered([row, s], subjects)), right }
}

fn numbered<'n>(variables: [&Variable; 2], iris: impl Iterator<Item = (usize, &'n NamedNode)>) -> GraphPattern {
    let row = |(at, iri): (usize, &NamedNode)| {
        vec![Some(GroundTerm::from(Literal::from(at as i64))), Some(iri.clone().into())]
    };
    GraphPattern::Values { variables: variables.map(Variable::clone).into(), bindings: iris.map(row).collect() }
}

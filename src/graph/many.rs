//! Reads some predicates of many subjects.
//!
//! The store looks up the text of every term in a statement that it gives, which is most of the cost of reading. A
//! query that gives numbers for the subject and the predicate, and drops the other statements, spares nearly all of that.

use super::{Graph, Node, terms};
use anyhow::{Context, Result, bail};
use oxigraph::{
    model::{Literal, NamedNode, Variable},
    sparql::{QueryResults, SparqlEvaluator},
};
use spargebra::{
    Query,
    algebra::{Expression, GraphPattern},
    term::{GroundTerm, TriplePattern},
};

impl Graph {
    /// What the default graph says about each IRI with some predicates.
    pub fn nodes_with(&self, subjects: &[NamedNode], predicates: &[NamedNode]) -> Result<Vec<Node>> {
        let [s, p, o, row, column] = ["s", "p", "o", "row", "column"].map(Variable::new_unchecked);
        let numbered = |(at, subject): (i64, &NamedNode)| {
            vec![Some(GroundTerm::from(Literal::from(at))), Some(subject.clone().into())]
        };
        let statements = GraphPattern::Lateral {
            left: Box::new(GraphPattern::Values {
                variables: vec![row.clone(), s.clone()],
                bindings: (0..).zip(subjects).map(numbered).collect(),
            }),
            right: Box::new(GraphPattern::Bgp {
                patterns: vec![TriplePattern {
                    subject: s.into(),
                    predicate: p.clone().into(),
                    object: o.clone().into(),
                }],
            }),
        };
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

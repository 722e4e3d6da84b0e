//! Why a statement holds, and why some contradict each other.

use super::{
    Closure, Statement,
    closure::{Basis, Step},
    known::Ids,
    phrase,
};
use crate::graph::{Graph, terms::text};
use anyhow::Result;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::Serialize;

/// A proof is shown to this depth.
const DEEPEST: usize = 40;
/// The properties that spell out an anonymous class, whose phrase says the same.
const SPELLING: [&str; 14] = [
    "onProperty",
    "onClass",
    "someValuesFrom",
    "allValuesFrom",
    "hasValue",
    "maxCardinality",
    "maxQualifiedCardinality",
    "intersectionOf",
    "unionOf",
    "complementOf",
    "oneOf",
    "inverseOf",
    "first",
    "rest",
];

/// A statement with what it rests on.
#[derive(Clone, Debug, Serialize)]
pub struct Proof {
    /// Its subject, predicate and object, as they are written in a query. An anonymous class is spelt out.
    pub statement: [String; 3],
    /// The rule that derives it, or where it is stated.
    pub basis: String,
    /// The premises of that rule. Those of a statement that the proof has shown already are left out.
    pub premises: Vec<Proof>,
}

/// Statements that cannot all be true.
#[derive(Clone, Debug, Serialize)]
pub struct Violation {
    /// What is wrong, in words.
    pub problem: &'static str,
    /// The name of the rule in OWL 2 RL.
    pub rule: &'static str,
    /// The statements.
    pub statements: Vec<Proof>,
}

struct Prover<'a> {
    closure: &'a Closure,
    graph: &'a Graph,
    shown: FxHashSet<Ids>,
}

impl Closure {
    /// The proof of a statement that [`Closure::matching`] gave. The graph has the labels and the anonymous classes.
    pub fn proof(&self, graph: &Graph, statement: &Statement) -> Result<Option<Proof>> {
        let Some(ids) = statement.iter().map(|term| self.known.find(term)).collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        Prover { closure: self, graph, shown: FxHashSet::default() }.prove([ids[0], ids[1], ids[2]], 0).map(Some)
    }

    /// The contradictions that were found, up to a thousand.
    pub fn violations(&self, graph: &Graph) -> Result<Vec<Violation>> {
        let violation = |(problem, step): &(&'static str, Step)| {
            let statements = Prover { closure: self, graph, shown: FxHashSet::default() }.premises(step, 0)?;
            Ok(Violation { problem, rule: step.rule.name, statements })
        };
        self.violations.iter().map(violation).collect()
    }

    /// How many [`Closure::violations`] there are.
    pub fn violation_count(&self) -> usize {
        self.violations.len()
    }
}

impl Prover<'_> {
    fn prove(&mut self, ids: Ids, depth: usize) -> Result<Proof> {
        let [subject, predicate, object] = self.closure.known.statement(ids).map(|term| phrase(self.graph, &term));
        let (basis, premises) = match self.closure.bases.get(&ids) {
            None => ("in the story".to_owned(), Vec::new()),
            Some(Basis::Given(origin)) => (origin.to_string(), Vec::new()),
            Some(Basis::Derived(step)) => {
                let is_shown = depth < DEEPEST && self.shown.insert(ids);
                (format!("by {}", step.rule.name), if is_shown { self.premises(step, depth + 1)? } else { Vec::new() })
            }
        };
        Ok(Proof { statement: [subject?, predicate?, object?], basis, premises })
    }

    fn premises(&mut self, step: &Step, depth: usize) -> Result<Vec<Proof>> {
        let known = &self.closure.known;
        let is_spelling = |&[subject, predicate, _]: &Ids| {
            let name = text(known.term(predicate)).rsplit('#').next().unwrap_or_default();
            known.term(subject).is_blank_node() && SPELLING.contains(&name)
        };
        step.premises()
            .filter(|ids| !is_spelling(ids))
            .collect_vec()
            .into_iter()
            .map(|ids| self.prove(ids, depth))
            .collect()
    }
}

//! Parsed formulas, with every name resolved.

use super::{
    linear::{Comparison, Quantity},
    temporal::{Allen, Window},
};
use crate::model::Term;

/// How deeply quantifiers may nest. Each level multiplies the work by the number of sibling events.
pub(super) const MAX_VARIABLES: usize = 3;

/// An event that a formula speaks of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Variable {
    This,
    Occasion,
    /// Bound by the quantifier at this depth, counted from the outermost.
    Bound(usize),
}

/// The few forms to which all syntax reduces.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Node {
    Not(Box<Node>),
    All(Vec<Node>),
    Any(Vec<Node>),
    Exists { class: Term, depth: usize, body: Box<Node> },
    Is { of: Variable, kind: Term, value: Term },
    Mentions { of: Variable, kind: Term, phrases: Vec<String> },
    LooksLike { of: Variable, prompts: Vec<String> },
    LocalTime { of: Variable, window: Window },
    Allen { left: Variable, relation: Allen, right: Variable, tolerance: f64 },
    Inside(Variable, Variable),
    Distinct(Variable, Variable),
    Compare(Comparison),
}

impl Node {
    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    /// Visits every node, telling whether it stands under an even number of negations.
    fn walk<'a>(&'a self, positive: bool, visit: &mut impl FnMut(&'a Self, bool)) {
        visit(self, positive);
        match self {
            Self::Not(inner) => inner.walk(!positive, visit),
            Self::Exists { body, .. } => body.walk(positive, visit),
            Self::All(parts) | Self::Any(parts) => parts.iter().for_each(|part| part.walk(positive, visit)),
            _ => {}
        }
    }
}

/// A statement about an event that is true, false or unknown.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula(pub(super) Node);

impl Formula {
    /// The prompts of its `looks like` tests, each once, in order.
    pub fn prompts(&self) -> Vec<&str> {
        self.gather(|node, _| match node {
            Node::LooksLike { prompts, .. } => prompts.iter().map(String::as_str).collect(),
            _ => Vec::new(),
        })
    }

    /// The descriptor types that it tests on any event, each once, in order.
    pub fn descriptor_types(&self) -> Vec<Term> {
        self.gather(|node, _| match node {
            Node::Is { kind, .. } | Node::Mentions { kind, .. } => vec![kind.clone()],
            Node::Compare(comparison) => comparison.quantities().filter_map(Quantity::kind).cloned().collect(),
            _ => Vec::new(),
        })
    }

    /// The descriptor types and values of its `is` tests on the event itself, leaving out the negated ones.
    pub fn tests(&self) -> Vec<(Term, Term)> {
        self.gather(|node, positive| match node {
            Node::Is { of: Variable::This, kind, value } if positive => vec![(kind.clone(), value.clone())],
            _ => Vec::new(),
        })
    }

    /// Whether it mentions a sibling event or the occasion.
    pub fn is_relative(&self) -> bool {
        let variables = self.gather(|node, _| match node {
            Node::Not(_) | Node::All(_) | Node::Any(_) => Vec::new(),
            Node::Exists { depth, .. } => vec![Variable::Bound(*depth)],
            Node::Is { of, .. }
            | Node::Mentions { of, .. }
            | Node::LooksLike { of, .. }
            | Node::LocalTime { of, .. } => {
                vec![*of]
            }
            Node::Allen { left, right, .. } | Node::Inside(left, right) | Node::Distinct(left, right) => {
                vec![*left, *right]
            }
            Node::Compare(comparison) => comparison.quantities().flat_map(Quantity::variables).collect(),
        });
        variables.iter().any(|variable| *variable != Variable::This)
    }

    fn gather<'a, T: PartialEq>(&'a self, items: impl Fn(&'a Node, bool) -> Vec<T>) -> Vec<T> {
        let mut found = Vec::new();
        self.0.walk(true, &mut |node, positive| {
            for item in items(node, positive) {
                if !found.contains(&item) {
                    found.push(item);
                }
            }
        });
        found
    }
}

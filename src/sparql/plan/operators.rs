//! Writing a plan so that Oxigraph's optimiser, which must still run to find the keys of hash joins, keeps it.

use super::super::tree::{hidden, lateral};
use oxigraph::model::Variable;
use sparopt::algebra::{Expression, GraphPattern, GroundTermPattern, NamedNodePattern, PropertyPathExpression};

/// A slice that drops nothing. The optimiser turns no slice into the inside of a loop.
fn sealed(pattern: GraphPattern) -> Box<GraphPattern> {
    Box::new(GraphPattern::Slice { inner: Box::new(pattern), start: 0, length: Some(usize::MAX) })
}

/// Looks `right` up for each row of `left`.
pub fn loop_join(left: GraphPattern, right: GraphPattern) -> GraphPattern {
    if left.is_empty_singleton() { right } else { lateral(left, right) }
}

/// Keeps the rows of `built` in a table, and streams those of `probing` past it.
pub fn hash_join(built: GraphPattern, probing: GraphPattern) -> GraphPattern {
    // The optimiser builds on the side that it thinks smaller. This is one row, which it takes for none.
    let nothing = GraphPattern::slice(GraphPattern::empty_singleton(), 0, Some(0));
    let small = GraphPattern::project(GraphPattern::group(nothing, Vec::new(), Vec::new()), Vec::new());
    GraphPattern::Join { left: sealed(lateral(small, built)), right: sealed(probing), algorithm: Default::default() }
}

pub fn optional(left: GraphPattern, right: GraphPattern, condition: Expression, is_loop: bool) -> GraphPattern {
    let join = |left, right| GraphPattern::LeftJoin {
        left: Box::new(left),
        right,
        expression: condition,
        algorithm: Default::default(),
    };
    if is_loop {
        lateral(left, join(GraphPattern::empty_singleton(), Box::new(right)))
    } else {
        join(left, sealed(right))
    }
}

pub fn minus(left: GraphPattern, right: GraphPattern) -> GraphPattern {
    GraphPattern::Minus { left: Box::new(left), right: Box::new(right), algorithm: Default::default() }
}

pub fn filter(inner: GraphPattern, expression: Expression) -> GraphPattern {
    GraphPattern::Filter { inner: Box::new(inner), expression }
}

/// The nodes from which a path may start. Oxigraph would work out a path with two free ends for the whole graph at
/// once, with no checkpoint.
pub fn starts(start: &Variable, path: &PropertyPathExpression, graph: Option<&NamedNodePattern>) -> GraphPattern {
    let (node, other) = (GroundTermPattern::from(start.clone()), GroundTermPattern::from(hidden("other")));
    let quad = |subject: &GroundTermPattern, predicate, object: &GroundTermPattern| GraphPattern::QuadPattern {
        subject: subject.clone(),
        predicate,
        object: object.clone(),
        graph_name: graph.cloned(),
    };
    let nodes = if let PropertyPathExpression::OneOrMore(step) = path
        && let PropertyPathExpression::NamedNode(predicate) = &**step
    {
        quad(&node, predicate.clone().into(), &other)
    } else {
        GraphPattern::union(quad(&node, hidden("any").into(), &other), quad(&other, hidden("any").into(), &node))
    };
    let mut variables = vec![start.clone()];
    if let Some(NamedNodePattern::Variable(name)) = graph.filter(|name| **name != start.clone().into()) {
        variables.push(name.clone());
    }
    GraphPattern::distinct(GraphPattern::project(nodes, variables))
}

/// Whether a path has a `*` or a `+`.
pub fn repeats(path: &PropertyPathExpression) -> bool {
    use PropertyPathExpression as P;
    match path {
        P::ZeroOrMore(_) | P::OneOrMore(_) => true,
        P::Reverse(inner) | P::ZeroOrOne(inner) => repeats(inner),
        P::Sequence(a, b) | P::Alternative(a, b) => repeats(a) || repeats(b),
        P::NamedNode(_) | P::NegatedPropertySet(_) => false,
    }
}

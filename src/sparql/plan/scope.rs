//! Which variables a pattern binds and needs, and so which rearrangements keep its meaning.

use super::super::tree;
use oxigraph::model::Variable;
use sparopt::algebra::{Expression, GraphPattern};
use std::collections::BTreeSet;

pub type Variables = BTreeSet<Variable>;

/// The variables that a pattern shows to, or takes from, its surroundings.
pub fn used(pattern: &GraphPattern) -> Variables {
    let mut all = Variables::new();
    pattern.lookup_used_variables(&mut |variable| all.extend([variable.clone()]));
    all
}

pub fn read(expression: &Expression) -> Variables {
    expression.used_variables().into_iter().cloned().collect()
}

/// The variables that have a value in every row.
pub fn certain(pattern: &GraphPattern) -> Variables {
    use GraphPattern as P;
    match pattern {
        P::QuadPattern { .. } | P::Path { .. } | P::Graph { .. } => used(pattern),
        P::Values { variables, bindings } => {
            let is_full = |(at, _): &(usize, &Variable)| bindings.iter().all(|row| row[*at].is_some());
            variables.iter().enumerate().filter(is_full).map(|(_, variable)| variable.clone()).collect()
        }
        P::Join { left, right, .. } | P::Lateral { left, right } => &certain(left) | &certain(right),
        P::Union { inner } => inner.iter().map(certain).reduce(|a, b| &a & &b).unwrap_or_default(),
        P::Project { inner, variables } | P::Group { inner, variables, .. } => {
            certain(inner).into_iter().filter(|variable| variables.contains(variable)).collect()
        }
        P::LeftJoin { left: inner, .. }
        | P::Minus { left: inner, .. }
        | P::Filter { inner, .. }
        | P::Extend { inner, .. }
        | P::OrderBy { inner, .. }
        | P::Distinct { inner }
        | P::Reduced { inner }
        | P::Slice { inner, .. } => certain(inner),
        P::Service { .. } => Variables::new(),
    }
}

/// The variables that a filter, `BIND`, `OPTIONAL` or `MINUS` may find unbound. Binding one of them earlier would
/// change the answer.
fn loose(pattern: &GraphPattern) -> Variables {
    use GraphPattern as P;
    let beyond = |inner: &P, needed: Variables| &loose(inner) | &(&needed - &certain(inner));
    match pattern {
        P::Join { left, right, .. } => &loose(left) | &loose(right),
        P::Union { inner } => inner.iter().flat_map(loose).collect(),
        P::Filter { inner, expression } => beyond(inner, read(expression)),
        P::Extend { inner, variable, expression } => {
            beyond(inner, read(expression)).into_iter().chain([variable.clone()]).collect()
        }
        P::LeftJoin { left, right, expression, .. } => &beyond(left, &used(right) | &read(expression)) | &loose(right),
        P::Minus { left, right, .. } => beyond(left, used(right)),
        _ => Variables::new(),
    }
}

/// Whether evaluating a pattern with values for these variables is the same as evaluating it alone and joining.
pub fn can_loop(pattern: &GraphPattern, bound: &Variables) -> bool {
    fn is_open(pattern: &GraphPattern) -> bool {
        use GraphPattern as P;
        match pattern {
            P::QuadPattern { .. } | P::Path { .. } | P::Graph { .. } | P::Values { .. } => true,
            P::Join { left, right, .. } | P::LeftJoin { left, right, .. } => is_open(left) && is_open(right),
            P::Union { inner } => inner.iter().all(is_open),
            P::Filter { inner, .. } | P::Extend { inner, .. } => is_open(inner),
            _ => false,
        }
    }
    is_open(pattern) && loose(pattern).is_disjoint(bound)
}

/// A group taken apart: patterns that may be joined in any order, and what is then done to their rows in turn.
#[derive(Default)]
pub struct Group<'a> {
    pub members: Vec<&'a GraphPattern>,
    /// Filters that hold as soon as the members have bound their variables.
    pub conditions: Vec<(Expression, Variables)>,
    pub steps: Vec<Step<'a>>,
}

pub enum Step<'a> {
    Optional(&'a GraphPattern, &'a Expression),
    Bind(&'a Variable, &'a Expression),
    Minus(&'a GraphPattern),
    Filter(Expression),
}

impl<'a> Group<'a> {
    pub fn of(pattern: &'a GraphPattern) -> Self {
        let mut group = Self::default();
        group.add(pattern);
        group
    }

    fn add(&mut self, pattern: &'a GraphPattern) {
        use GraphPattern as P;
        match pattern {
            P::Join { left, right, .. } => {
                for (side, other) in [(left, right), (right, left)] {
                    let loose = loose(side);
                    if loose.is_empty() || loose.is_disjoint(&used(other)) {
                        self.add(side);
                    } else {
                        self.members.push(side);
                    }
                }
            }
            P::LeftJoin { left, right, expression, .. } => {
                self.add(left);
                self.steps.push(Step::Optional(right, expression));
            }
            P::Extend { inner, variable, expression } => {
                self.add(inner);
                self.steps.push(Step::Bind(variable, expression));
            }
            P::Minus { left, right, .. } => {
                self.add(left);
                self.steps.push(Step::Minus(right));
            }
            P::Filter { inner, expression } => {
                self.add(inner);
                let certain = certain(inner);
                for mut conjunct in tree::conjuncts(expression.clone()) {
                    let (variables, mut is_dear) = (read(&conjunct), false);
                    tree::each_operand(&mut conjunct, &mut |part| is_dear |= matches!(part, Expression::Exists(_)));
                    if !is_dear && !variables.is_empty() && variables.is_subset(&certain) {
                        self.conditions.push((conjunct, variables));
                    } else {
                        self.steps.push(Step::Filter(conjunct));
                    }
                }
            }
            _ if pattern.is_empty_singleton() => {}
            _ => self.members.push(pattern),
        }
    }
}

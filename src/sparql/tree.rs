//! Walking and building the algebra.

use oxigraph::model::{Literal, NamedNode, Variable};
use sparopt::algebra::{AggregateExpression, Expression, Function, GraphPattern};

/// The patterns and expressions directly within a pattern. What a service is asked is left to that service.
pub fn parts(pattern: &mut GraphPattern) -> (Vec<&mut GraphPattern>, Vec<&mut Expression>) {
    use GraphPattern as P;
    match pattern {
        P::QuadPattern { .. } | P::Path { .. } | P::Graph { .. } | P::Values { .. } | P::Service { .. } => {
            (Vec::new(), Vec::new())
        }
        P::Join { left, right, .. } | P::Lateral { left, right } | P::Minus { left, right, .. } => {
            (vec![&mut **left, &mut **right], Vec::new())
        }
        P::LeftJoin { left, right, expression, .. } => (vec![&mut **left, &mut **right], vec![expression]),
        P::Filter { inner, expression } | P::Extend { inner, expression, .. } => (vec![&mut **inner], vec![expression]),
        P::Union { inner } => (inner.iter_mut().collect(), Vec::new()),
        // Sort keys are plain variables in this algebra.
        P::OrderBy { inner, .. }
        | P::Project { inner, .. }
        | P::Distinct { inner }
        | P::Reduced { inner }
        | P::Slice { inner, .. } => (vec![&mut **inner], Vec::new()),
        P::Group { inner, aggregates, .. } => {
            let arguments = aggregates.iter_mut().filter_map(|(_, aggregate)| match aggregate {
                AggregateExpression::FunctionCall { expr, .. } => Some(expr),
                AggregateExpression::CountSolutions { .. } => None,
            });
            (vec![&mut **inner], arguments.collect())
        }
    }
}

/// The expressions directly within an expression.
pub fn operands(expression: &mut Expression) -> Vec<&mut Expression> {
    use Expression as E;
    match expression {
        E::NamedNode(_) | E::Literal(_) | E::Variable(_) | E::Bound(_) | E::Exists(_) => Vec::new(),
        E::Or(all) | E::And(all) | E::Coalesce(all) | E::FunctionCall(_, all) => all.iter_mut().collect(),
        E::Equal(a, b)
        | E::SameTerm(a, b)
        | E::Greater(a, b)
        | E::GreaterOrEqual(a, b)
        | E::Less(a, b)
        | E::LessOrEqual(a, b)
        | E::Add(a, b)
        | E::Subtract(a, b)
        | E::Multiply(a, b)
        | E::Divide(a, b) => vec![&mut **a, &mut **b],
        E::UnaryPlus(a) | E::UnaryMinus(a) | E::Not(a) => vec![&mut **a],
        E::If(a, b, c) => vec![&mut **a, &mut **b, &mut **c],
    }
}

/// Visits an expression's operands at any depth, and then the expression. It does not enter `EXISTS`.
pub fn each_operand(expression: &mut Expression, visit: &mut dyn FnMut(&mut Expression)) {
    operands(expression).into_iter().for_each(|operand| each_operand(operand, visit));
    visit(expression);
}

/// Visits every pattern after those within it, `EXISTS` included.
pub fn each_pattern(pattern: &mut GraphPattern, visit: &mut dyn FnMut(&mut GraphPattern)) {
    let (patterns, expressions) = parts(pattern);
    patterns.into_iter().for_each(|inner| each_pattern(inner, visit));
    for expression in expressions {
        each_operand(expression, &mut |operand| {
            if let Expression::Exists(inner) = operand {
                each_pattern(inner, visit);
            }
        });
    }
    visit(pattern);
}

/// Visits every expression of every pattern, after its operands.
pub fn each_expression(pattern: &mut GraphPattern, visit: &mut dyn FnMut(&mut Expression)) {
    each_pattern(pattern, &mut |pattern| {
        parts(pattern).1.into_iter().for_each(|expression| each_operand(expression, visit));
    });
}

/// Replaces a pattern by one made from it.
pub fn wrap(pattern: &mut GraphPattern, make: impl FnOnce(GraphPattern) -> GraphPattern) {
    *pattern = make(std::mem::replace(pattern, GraphPattern::empty()));
}

/// Moves an expression out.
pub fn take(expression: &mut Expression) -> Expression {
    std::mem::replace(expression, Literal::from("").into())
}

/// The expressions that must all hold for this one to.
pub fn conjuncts(expression: Expression) -> Vec<Expression> {
    match expression {
        Expression::And(all) => all.into_iter().flat_map(conjuncts).collect(),
        other => vec![other],
    }
}

/// Evaluates `right` for each row of `left`, with that row's values.
pub fn lateral(left: GraphPattern, right: GraphPattern) -> GraphPattern {
    GraphPattern::Lateral { left: Box::new(left), right: Box::new(right) }
}

/// A function that rewritten queries call.
pub fn internal(name: &str) -> NamedNode {
    NamedNode::new_unchecked(["urn:photolore:function:", name].concat())
}

/// A call of such a function.
pub fn call(name: &str, arguments: Vec<Expression>) -> Expression {
    Expression::FunctionCall(Function::Custom(internal(name)), arguments)
}

/// A variable that no query can name.
pub fn hidden(name: &str) -> Variable {
    Variable::new_unchecked(["-", name].concat())
}

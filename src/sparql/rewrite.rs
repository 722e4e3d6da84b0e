//! From a parsed query to the algebra that is evaluated.

use super::{
    options::QueryOptions,
    order::{self, Order},
    parse, plan, ranges,
    reach::Reach,
    times, tree,
    watch::{self, Watch},
};
use crate::graph::Graph;
use anyhow::{Context, Result, ensure};
use oxigraph::model::{Literal, NamedNode, Variable};
use rustc_hash::FxHashSet;
use spargebra::{
    Query,
    algebra::{AggregateFunction, QueryDataset},
};
use sparopt::algebra::{
    AggregateExpression, Expression, Function, GraphPattern, GroundTerm, GroundTermPattern, PropertyPathExpression,
};

/// A query as it is evaluated.
pub struct Rewritten {
    pub query: Query,
    /// The order in which to put its rows afterwards.
    pub order: Option<Order>,
    pub has_path: bool,
    pub reach: Reach,
    /// The extension functions that it calls.
    pub called: FxHashSet<NamedNode>,
}

pub fn rewrite(graph: &Graph, mut query: Query, options: &QueryOptions, watch: &Watch) -> Result<Rewritten> {
    let is_describe = matches!(query, Query::Describe { .. });
    let is_select = matches!(query, Query::Select { .. });
    let wanted = matches!(query, Query::Ask { .. }).then_some(1);
    let (Query::Select { pattern: written, dataset, .. }
    | Query::Construct { pattern: written, dataset, .. }
    | Query::Describe { pattern: written, dataset, .. }
    | Query::Ask { pattern: written, dataset, .. }) = &mut query;
    if !(options.default_graphs.is_empty() && options.named_graphs.is_empty()) {
        *dataset =
            Some(QueryDataset { default: iris(&options.default_graphs)?, named: Some(iris(&options.named_graphs)?) });
    }
    // This form of the algebra has one node to a triple pattern, with its graph, and no blank nodes.
    let mut pattern = GraphPattern::from(&*written);
    parse::check_size(&mut pattern)?;
    for (name, value) in &options.values {
        let variable = Variable::new(name.trim_start_matches(['?', '$']));
        fix(&mut pattern, variable.with_context(|| format!("`{name}` is no variable name"))?, value)?;
    }
    let mut has_path = false;
    tree::each_pattern(&mut pattern, &mut |part| {
        has_path |= matches!(part, GraphPattern::Path { .. });
        conform(part);
    });
    let mut called = FxHashSet::default();
    tree::each_expression(&mut pattern, &mut |expression| {
        if let Expression::FunctionCall(Function::Custom(name), _) = expression {
            called.insert(name.clone());
        }
    });
    let order = if is_select { Order::take(&mut pattern) } else { None };
    let least = if is_describe { Reach::Entailed } else { Reach::Story };
    // A query that names its graphs sees those as they are.
    let reach = if dataset.is_some() { Reach::Story } else { Reach::of(graph, &mut pattern).max(least) };
    if dataset.is_none() && reach == Reach::Story {
        ranges::narrow(graph, &mut pattern);
    }
    let mut pattern = plan::plan(graph, dataset.as_ref(), reach, &pattern, wanted, watch);
    times::compare_all_times(&mut pattern);
    watch::add_checkpoints(&mut pattern);
    tree::each_expression(&mut pattern, &mut balance);
    tree::each_pattern(&mut pattern, &mut order::take_times_as_utc);
    *written = (&pattern).into();
    Ok(Rewritten { query, order, has_path, reach, called })
}

fn iris(texts: &[String]) -> Result<Vec<NamedNode>> {
    texts
        .iter()
        .map(|text| NamedNode::new(text).with_context(|| format!("the graph name `{text}` is no IRI")))
        .collect()
}

/// Gives a variable its value before the `WHERE` clause is evaluated.
fn fix(query: &mut GraphPattern, variable: Variable, value: &str) -> Result<()> {
    let mut is_used = false;
    tree::each_pattern(query, &mut |part| part.lookup_used_variables(&mut |used| is_used |= *used == variable));
    ensure!(is_used, "the query has no variable {variable}");
    let mut clause = query;
    loop {
        match clause {
            GraphPattern::Extend { variable: made, .. } if *made == variable => {
                anyhow::bail!("the query computes {variable}, so it cannot be set");
            }
            GraphPattern::Slice { inner, .. }
            | GraphPattern::Distinct { inner }
            | GraphPattern::Project { inner, .. }
            | GraphPattern::OrderBy { inner, .. }
            | GraphPattern::Group { inner, .. }
            | GraphPattern::Filter { inner, .. }
            | GraphPattern::Extend { inner, .. } => clause = inner,
            _ => break,
        }
    }
    let row =
        GraphPattern::Values { variables: vec![variable], bindings: vec![vec![Some(Literal::from(value).into())]] };
    tree::wrap(clause, |clause| tree::lateral(row, clause));
    Ok(())
}

/// Makes up for two ways in which Oxigraph departs from the standard.
fn conform(pattern: &mut GraphPattern) {
    use {GroundTermPattern as End, PropertyPathExpression as Path};
    match pattern {
        // GROUP_CONCAT takes the text of any term, and gives a plain string.
        GraphPattern::Group { aggregates, .. } => {
            for (_, aggregate) in aggregates {
                if let AggregateExpression::FunctionCall { name: AggregateFunction::GroupConcat { .. }, expr, .. } =
                    aggregate
                {
                    *expr = Expression::FunctionCall(Function::Str, vec![tree::take(expr)]);
                }
            }
        }
        // A path of no steps leads from an IRI to itself, even if the graph does not mention it.
        GraphPattern::Path { subject, path: Path::ZeroOrMore(_) | Path::ZeroOrOne(_), object, graph_name: None } => {
            if let (End::NamedNode(node), End::Variable(end)) | (End::Variable(end), End::NamedNode(node)) =
                (subject, object)
            {
                let is_other = !Expression::same_term(end.clone().into(), node.clone().into());
                let itself = GraphPattern::values(vec![end.clone()], vec![vec![Some(GroundTerm::from(node.clone()))]]);
                tree::wrap(pattern, |path| GraphPattern::union(itself, GraphPattern::filter(path, is_other)));
            }
        }
        _ => {}
    }
}

/// A long `IN` would come back as a chain, over which the optimiser takes quadratic time.
fn balance(expression: &mut Expression) {
    if let Expression::Or(all) = expression
        && all.len() > 2
    {
        let second = all.split_off(all.len() / 2);
        *all = vec![Expression::Or(std::mem::take(all)), Expression::Or(second)];
        all.iter_mut().for_each(balance);
    }
}

//! Chooses the order and the kind of each join. Oxigraph's own optimiser knows nothing of the data.

mod cost;
mod joins;
mod operators;
mod scope;
mod statistics;
mod top;

use super::{reach::Reach, tree, watch::Watch};
use crate::graph::Graph;
use cost::{Estimate, SEEK};
use rustc_hash::FxHashMap;
use scope::Variables;
use spargebra::algebra::QueryDataset;
use sparopt::algebra::{Expression, GraphPattern, GroundTermPattern, NamedNodePattern};
use statistics::{Counts, Effort, Statistics};
use std::{cell::RefCell, rc::Rc};

/// With a `LIMIT` up to this, the first rows matter more than the total.
const FEW: usize = 10_000;

/// A pattern with the same answer that is quicker to evaluate. Only the first `wanted` rows will be read.
pub fn plan(
    graph: &Graph,
    dataset: Option<&QueryDataset>,
    reach: Reach,
    pattern: &GraphPattern,
    wanted: Option<usize>,
    watch: &Watch,
) -> GraphPattern {
    let mut written = pattern.clone();
    if !has_choice(&mut written) {
        return written;
    }
    let mut planner = Planner { statistics: Statistics::new(graph, dataset, reach), watch, done: RefCell::default() };
    loop {
        let plan = planner.plan(pattern, &Variables::new(), wanted.is_some());
        let cost = plan.estimate.cost * wanted.map_or(1.0, |wanted| (wanted as f64 / plan.estimate.rows).min(1.0));
        // Better statistics are gathered only for a query that costs several times as much as they do.
        planner.statistics.effort = match planner.statistics.effort {
            Effort::Glance if cost > 30_000.0 => Effort::Look,
            Effort::Look if cost > 400_000.0 => Effort::Survey,
            _ => return plan.pattern.clone(),
        };
        planner.done.get_mut().clear();
    }
}

fn has_choice(pattern: &mut GraphPattern) -> bool {
    let mut leaves = 0;
    tree::each_pattern(pattern, &mut |part| {
        leaves +=
            if matches!(part, GraphPattern::Path { .. }) { 2 } else { usize::from(tree::parts(part).0.is_empty()) };
    });
    leaves > 1
}

/// A pattern as it is to be evaluated, once, with its estimate.
#[derive(Clone)]
struct Plan {
    pattern: GraphPattern,
    estimate: Estimate,
}

/// A pattern, those of its variables that come bound, and whether only its first rows are wanted.
type Question = (GraphPattern, Variables, bool);

struct Planner<'a> {
    statistics: Statistics<'a>,
    watch: &'a Watch,
    done: RefCell<FxHashMap<Question, Rc<Plan>>>,
}

impl Planner<'_> {
    fn plan(&self, pattern: &GraphPattern, bound: &Variables, is_hurried: bool) -> Rc<Plan> {
        self.watch.check();
        let given = if bound.is_empty() { Variables::new() } else { &scope::used(pattern) & bound };
        let question = (pattern.clone(), given, is_hurried);
        if let Some(plan) = self.done.borrow().get(&question) {
            return plan.clone();
        }
        let plan = Rc::new(self.make(pattern, &question.1, is_hurried));
        self.done.borrow_mut().insert(question, plan.clone());
        plan
    }

    fn make(&self, pattern: &GraphPattern, bound: &Variables, is_hurried: bool) -> Plan {
        use GraphPattern as P;
        let as_written = |estimate| Plan { pattern: pattern.clone(), estimate };
        match pattern {
            P::QuadPattern { subject, predicate, object, graph_name } => {
                let counts = self.statistics.counts(subject, predicate, object, graph_name.as_ref());
                as_written(leaf(pattern, counts, [subject, object], bound, 1.0))
            }
            P::Path { subject, path, object, graph_name } => {
                let is_variable = |end: &GroundTermPattern| matches!(end, GroundTermPattern::Variable(_));
                let rows = if is_variable(subject) && is_variable(object) { 1e7 } else { 100.0 };
                let counts =
                    Counts { rows, subjects: f64::max(rows / 4.0, 100.0), objects: f64::max(rows / 30.0, 100.0) };
                let mut plan = as_written(leaf(pattern, counts, [subject, object], bound, SEEK));
                if let (GroundTermPattern::Variable(start), GroundTermPattern::Variable(end)) = (subject, object)
                    && operators::repeats(path)
                    && !(bound.contains(start) || bound.contains(end))
                {
                    plan.pattern = tree::lateral(operators::starts(start, path, graph_name.as_ref()), plan.pattern);
                }
                plan
            }
            P::Values { variables, bindings } => {
                let rows = bindings.len() as f64;
                let values = variables.iter().map(|variable| (variable.clone(), rows)).collect();
                as_written(given(Estimate { rows, cost: rows / 4.0, held: 0.0, values }, bound))
            }
            P::Graph { .. } | P::Service { .. } => {
                let values = scope::used(pattern).into_iter().map(|variable| (variable, 100.0)).collect();
                as_written(Estimate { rows: 100.0, cost: 100.0, held: 0.0, values })
            }
            P::Join { .. } | P::LeftJoin { .. } | P::Filter { .. } | P::Extend { .. } | P::Minus { .. } => {
                self.group(scope::Group::of(pattern), bound, is_hurried)
            }
            P::Lateral { left, right } => {
                let Plan { pattern, mut estimate } = Rc::unwrap_or_clone(self.plan(left, bound, is_hurried));
                let right = self.plan(right, &(bound | &estimate.variables()), is_hurried);
                estimate.join(&right.estimate, estimate.rows * right.estimate.cost, right.estimate.held);
                Plan { pattern: tree::lateral(pattern, right.pattern.clone()), estimate }
            }
            _ => self.modified(pattern, bound, is_hurried),
        }
    }

    /// Plans a union, or a solution modifier.
    fn modified(&self, pattern: &GraphPattern, bound: &Variables, is_hurried: bool) -> Plan {
        use GraphPattern as P;
        let is_hurried = match pattern {
            P::OrderBy { .. } | P::Group { .. } => false,
            P::Slice { start, length: Some(length), .. } => is_hurried || start.saturating_add(*length) <= FEW,
            _ => is_hurried,
        };
        let (mut planned, mut estimate) = (pattern.clone(), Estimate::default());
        let (parts, expressions) = tree::parts(&mut planned);
        for part in parts {
            let plan = self.plan(part, bound, is_hurried);
            *part = plan.pattern.clone();
            estimate.rows += plan.estimate.rows;
            estimate.cost += plan.estimate.cost;
            estimate.held += plan.estimate.held;
            for (variable, count) in &plan.estimate.values {
                *estimate.values.entry(variable.clone()).or_default() += count;
            }
        }
        expressions.into_iter().for_each(|expression| self.plan_exists(expression, &(bound | &estimate.variables())));
        match pattern {
            P::Project { variables, .. } => estimate.values.retain(|variable, _| variables.contains(variable)),
            P::Group { variables, .. } => {
                let groups = variables.iter().map(|key| estimate.values.get(key).copied().unwrap_or(100.0));
                estimate.rows = estimate.rows.min(groups.product());
                estimate.values.retain(|variable, _| variables.contains(variable));
            }
            P::Slice { inner, start, length: Some(length) } => {
                let rows = estimate.rows.min(start.saturating_add(*length) as f64);
                if streams(inner) {
                    estimate.cost *= rows / estimate.rows.max(1.0);
                } else if let P::Slice { inner: planned, .. } = &mut planned
                    && bound.is_empty()
                    && self.statistics.is_of_default_graph()
                    && let Some(sorted) = self.sorted_first(top::unprojected(&mut inner.clone()), &estimate, rows)
                {
                    *top::unprojected(planned) = sorted;
                }
                estimate.rows = rows;
            }
            _ => {}
        }
        Plan { pattern: planned, estimate }
    }

    fn plan_exists(&self, expression: &mut Expression, bound: &Variables) {
        tree::each_operand(expression, &mut |operand| {
            if let Expression::Exists(pattern) = operand {
                **pattern = self.plan(pattern, bound, true).pattern.clone();
            }
        });
    }
}

/// Whether the first rows come before all are known.
fn streams(pattern: &GraphPattern) -> bool {
    use GraphPattern as P;
    match pattern {
        P::Project { inner, .. } | P::Distinct { inner } | P::Extend { inner, .. } | P::Filter { inner, .. } => {
            streams(inner)
        }
        other => !matches!(other, P::OrderBy { .. } | P::Group { .. }),
    }
}

/// The estimate of a triple pattern or path, each row of which costs `each`.
fn leaf(
    pattern: &GraphPattern,
    counts: Counts,
    ends: [&GroundTermPattern; 2],
    bound: &Variables,
    each: f64,
) -> Estimate {
    let mut estimate = Estimate { rows: counts.rows, ..Estimate::default() };
    estimate.values = scope::used(pattern).into_iter().map(|variable| (variable, 1.0)).collect();
    if let GraphPattern::QuadPattern { predicate: NamedNodePattern::Variable(predicate), .. } = pattern {
        estimate.values.insert(predicate.clone(), counts.rows.min(20.0));
    }
    for (end, count) in ends.into_iter().zip([counts.subjects, counts.objects]) {
        if let GroundTermPattern::Variable(variable) = end {
            estimate.values.insert(variable.clone(), count);
        }
    }
    estimate = given(estimate, bound);
    Estimate { cost: SEEK + estimate.rows * each, ..estimate }
}

/// An estimate once some variables have one value each.
fn given(mut estimate: Estimate, bound: &Variables) -> Estimate {
    for variable in bound {
        estimate.rows /= estimate.values.remove(variable).unwrap_or(1.0).max(1.0);
    }
    estimate
}

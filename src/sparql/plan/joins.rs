//! Planning one group: the order of its members, and a loop or a hash table for each.

use super::{
    Plan, Planner,
    cost::{self, Estimate, ROW_BYTES, SEEK},
    operators,
    scope::{self, Group, Step, Variables},
};
use itertools::Itertools;
use sparopt::algebra::{Expression, GraphPattern};
use std::rc::Rc;

/// In a group up to this size every member is tried as the first.
const SMALL_GROUP: usize = 12;

/// The rows so far.
#[derive(Clone)]
struct Left {
    estimate: Estimate,
    /// The variables that any row may bind.
    used: Variables,
    /// Those that every row binds.
    certain: Variables,
}

/// A pattern that is to be joined to them.
struct Right<'a> {
    pattern: &'a GraphPattern,
    used: Variables,
    certain: Variables,
    /// Its plan if it is evaluated once, by itself.
    alone: Rc<Plan>,
}

/// A way to join the two.
struct Way {
    /// The plan of the right side for each row. Without one, the join is by a hash table.
    looped: Option<Rc<Plan>>,
    cost: f64,
    held: f64,
}

/// A member in its turn, and the conditions that can be tried after it.
struct Turn {
    member: usize,
    way: Way,
    is_left_smaller: bool,
    conditions: Vec<usize>,
}

struct GroupPlanner<'a> {
    planner: &'a Planner<'a>,
    bound: &'a Variables,
    is_hurried: bool,
    members: Vec<Right<'a>>,
    conditions: Vec<(Expression, Variables)>,
}

impl Planner<'_> {
    pub(super) fn group(&self, group: Group, bound: &Variables, is_hurried: bool) -> Plan {
        let mut planner =
            GroupPlanner { planner: self, bound, is_hurried, members: Vec::new(), conditions: group.conditions };
        planner.members = group.members.into_iter().map(|member| planner.right(member)).collect();
        let (mut pattern, mut left) = planner.join_members();
        for step in group.steps {
            pattern = planner.step(pattern, &mut left, step);
        }
        Plan { pattern, estimate: left.estimate }
    }
}

impl GroupPlanner<'_> {
    fn right<'p>(&self, pattern: &'p GraphPattern) -> Right<'p> {
        let alone = self.planner.plan(pattern, self.bound, self.is_hurried);
        Right { pattern, used: scope::used(pattern), certain: scope::certain(pattern), alone }
    }

    fn join_members(&self) -> (GraphPattern, Left) {
        let (count, cost) = (self.members.len(), |member: usize| self.members[member].alone.estimate.cost);
        let mut best: Option<(Vec<Turn>, Left)> = None;
        for first in (0..count).filter(|_| count <= SMALL_GROUP).sorted_by(|&a, &b| cost(a).total_cmp(&cost(b))) {
            let least = best.as_ref().map_or(f64::INFINITY, |(_, left)| left.estimate.cost);
            // No order costs less than its first member.
            if cost(first) >= least {
                break;
            }
            best = Some(self.order(Some(first))).filter(|(_, left)| left.estimate.cost < least).or(best);
        }
        let (turns, left) = best.unwrap_or_else(|| self.order(None));
        let mut pattern = GraphPattern::empty_singleton();
        for Turn { member, way, is_left_smaller, conditions } in turns {
            let alone = self.members[member].alone.pattern.clone();
            pattern = match way.looped {
                Some(right) => operators::loop_join(pattern, right.pattern.clone()),
                None if is_left_smaller => operators::hash_join(pattern, alone),
                None => operators::hash_join(alone, pattern),
            };
            pattern =
                conditions.into_iter().fold(pattern, |rows, at| operators::filter(rows, self.conditions[at].0.clone()));
        }
        (pattern, left)
    }

    /// Takes next, each time, the member that costs least and leaves the fewest rows.
    fn order(&self, mut first: Option<usize>) -> (Vec<Turn>, Left) {
        let mut left = Left { estimate: Estimate::unit(), used: Variables::new(), certain: Variables::new() };
        let mut members: Vec<usize> = (0..self.members.len()).collect();
        let mut conditions: Vec<usize> = (0..self.conditions.len()).collect();
        let mut turns = Vec::new();
        loop {
            self.planner.watch.check();
            let is_first = turns.is_empty();
            let rank = |&member: &usize| {
                let right = &self.members[member];
                let way = if is_first {
                    Way {
                        looped: Some(right.alone.clone()),
                        cost: right.alone.estimate.cost,
                        held: right.alone.estimate.held,
                    }
                } else {
                    self.way(&left, right, left.estimate.rows.min(right.alone.estimate.rows))
                };
                let is_ready = |&at: &usize| {
                    self.conditions[at].1.iter().all(|name| left.certain.contains(name) || right.certain.contains(name))
                };
                let ready: Vec<usize> = conditions.iter().copied().filter(is_ready).collect();
                let share: f64 = ready.iter().map(|&at| cost::selectivity(&self.conditions[at].0).0).product();
                let rows = left.estimate.joined_rows(&right.alone.estimate) * share;
                // What only fetches a column can wait until the others have thinned the rows.
                let mut new = right.used.difference(&left.used).peekable();
                let is_needed =
                    |name| members.iter().any(|&other| other != member && self.members[other].used.contains(name));
                let can_wait = new.peek().is_some() && ready.is_empty() && !new.any(is_needed);
                let is_left_smaller = left.estimate.rows <= right.alone.estimate.rows;
                let rank = (way.cost + rows * SEEK) * if can_wait { 1.5 } else { 1.0 };
                (rank, Turn { member, way, is_left_smaller, conditions: ready })
            };
            let next = match first.take() {
                Some(member) => Some(rank(&member)),
                None => members.iter().map(rank).min_by(|a, b| a.0.total_cmp(&b.0)),
            };
            let Some((_, turn)) = next else { return (turns, left) };
            let right = &self.members[turn.member];
            left.estimate.join(&right.alone.estimate, turn.way.cost, turn.way.held);
            left.used.extend(right.used.iter().cloned());
            left.certain.extend(right.certain.iter().cloned());
            turn.conditions.iter().for_each(|&at| left.estimate.filter(&self.conditions[at].0));
            members.retain(|&member| member != turn.member);
            conditions.retain(|at| !turn.conditions.contains(at));
            turns.push(turn);
        }
    }

    /// The cheaper of a loop and a hash table of `built` rows.
    fn way(&self, left: &Left, right: &Right, built: f64) -> Way {
        let (rows, alone) = (left.estimate.rows, &right.alone.estimate);
        let joined = left.estimate.joined_rows(alone);
        let hashing = cost::hashing(built, rows + alone.rows - built);
        let hashed = Way { looped: None, cost: alone.cost + hashing + joined, held: alone.held + built };
        if !scope::can_loop(right.pattern, &left.used) {
            return hashed;
        }
        let bound =
            right.used.iter().filter(|name| self.bound.contains(name) || left.estimate.values.contains_key(name));
        let plan = self.planner.plan(right.pattern, &bound.cloned().collect(), self.is_hurried);
        // The plan for one row assumes that the row has a match, which the estimate of the join does not.
        let cost = rows * (plan.estimate.cost - plan.estimate.rows).max(1.0) + joined;
        let fits = (left.estimate.held + hashed.held) * ROW_BYTES < self.planner.watch.memory as f64 / 2.0;
        // A table is built before the first row comes, and it needs a key that both sides always bind.
        let has_key = !left.certain.is_disjoint(&right.certain) || left.used.is_disjoint(&right.used);
        if !self.is_hurried && fits && has_key && hashed.cost < cost {
            hashed
        } else {
            Way { cost, held: plan.estimate.held, looped: Some(plan) }
        }
    }

    fn step(&self, rows: GraphPattern, left: &mut Left, step: Step) -> GraphPattern {
        let planned = |expression: &Expression, left: &Left| {
            let mut expression = expression.clone();
            self.planner.plan_exists(&mut expression, &(self.bound | &left.estimate.variables()));
            expression
        };
        match step {
            Step::Optional(pattern, condition) => {
                let (right, before) = (self.right(pattern), left.estimate.rows);
                let way = self.way(left, &right, right.alone.estimate.rows);
                left.estimate.join(&right.alone.estimate, way.cost, way.held);
                left.estimate.rows = left.estimate.rows.max(before);
                left.used.extend(right.used);
                let is_loop = way.looped.is_some();
                operators::optional(
                    rows,
                    way.looped.unwrap_or(right.alone).pattern.clone(),
                    planned(condition, left),
                    is_loop,
                )
            }
            Step::Bind(variable, expression) => {
                let expression = planned(expression, left);
                left.estimate.values.insert(variable.clone(), left.estimate.rows.sqrt());
                left.used.insert(variable.clone());
                GraphPattern::Extend { inner: Box::new(rows), variable: variable.clone(), expression }
            }
            Step::Minus(pattern) => {
                let right = self.right(pattern);
                self.without(rows, left, &right)
            }
            Step::Filter(condition) => {
                if let Expression::Not(negated) = &condition
                    && let Expression::Exists(pattern) = &**negated
                    && let right = self.right(pattern)
                    && is_anti_join(left, &right)
                {
                    return self.without(rows, left, &right);
                }
                left.estimate.filter(&condition);
                operators::filter(rows, planned(&condition, left))
            }
        }
    }

    /// `MINUS`, or `NOT EXISTS` where that means the same and is cheaper.
    fn without(&self, rows: GraphPattern, left: &mut Left, right: &Right) -> GraphPattern {
        let way = self.way(left, right, right.alone.estimate.rows);
        left.estimate.cost += way.cost;
        left.estimate.held += way.held;
        left.estimate.rows /= 2.0;
        if way.looped.is_some() && is_anti_join(left, right) {
            let mut absent = Expression::Not(Box::new(Expression::Exists(Box::new(right.pattern.clone()))));
            self.planner.plan_exists(&mut absent, &(self.bound | &left.estimate.variables()));
            operators::filter(rows, absent)
        } else {
            operators::minus(rows, right.alone.pattern.clone())
        }
    }
}

/// Whether `MINUS` and `NOT EXISTS` agree: the sides share some variables, and both always bind all of those.
fn is_anti_join(left: &Left, right: &Right) -> bool {
    let shared = &left.used & &right.used;
    !shared.is_empty()
        && shared.is_subset(&(&left.certain & &right.certain))
        && scope::can_loop(right.pattern, &left.used)
}

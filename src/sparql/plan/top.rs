//! Planning `ORDER BY` with a `LIMIT`: sorting one triple pattern, and looking up the rest for its first rows only.

use super::{
    super::tree,
    Plan, Planner,
    cost::{Estimate, SORT},
    scope::{self, Group, Variables},
};
use sparopt::algebra::{Expression, GraphPattern, OrderExpression};

impl Planner<'_> {
    /// The plan of an `ORDER BY` of which only the first `wanted` rows are read, if it is far cheaper than `whole`.
    pub(super) fn sorted_first(&self, sort: &GraphPattern, whole: &Estimate, wanted: f64) -> Option<GraphPattern> {
        let GraphPattern::OrderBy { inner, expression } = sort else { return None };
        let key = |(OrderExpression::Asc(key) | OrderExpression::Desc(key)): &OrderExpression| match key {
            Expression::Variable(variable) => Some(variable.clone()),
            _ => None,
        };
        let keys: Variables = expression.iter().map(key).collect::<Option<_>>()?;
        // Each row of the group extends exactly one row of such a member, so it is found once.
        let leader = Group::of(inner).members.into_iter().find(|member| {
            matches!(member, GraphPattern::QuadPattern { graph_name: None, .. }) && keys.is_subset(&scope::used(member))
        })?;
        let bound = Some(scope::used(leader)).filter(|bound| scope::can_loop(inner, bound))?;
        let Estimate { rows, cost, .. } = self.plan(leader, &Variables::new(), false).estimate;
        let Plan { pattern: rest, estimate: each } = &*self.plan(inner, &bound, true);
        let cost = cost + rows * (SORT + each.cost * (wanted / whole.rows).min(1.0));
        // The rows that pass may all come late in the order, so a small gain is not worth the risk.
        (2.0 * cost < whole.cost + whole.rows * SORT).then(|| {
            let sorted = GraphPattern::OrderBy { inner: Box::new(leader.clone()), expression: expression.clone() };
            tree::lateral(sorted, rest.clone())
        })
    }
}

/// What lies below the projection and any `DISTINCT`.
pub fn unprojected(pattern: &mut GraphPattern) -> &mut GraphPattern {
    match pattern {
        GraphPattern::Project { inner, .. } | GraphPattern::Distinct { inner } => unprojected(inner),
        other => other,
    }
}

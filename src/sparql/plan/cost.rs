//! What a plan is expected to give and to cost. The unit of cost is reading the next entry of an index.

use super::scope::Variables;
use oxigraph::model::Variable;
use sparopt::algebra::{Expression, Function};
use std::collections::BTreeMap;

/// Finding a place in an index.
pub const SEEK: f64 = 16.0;
/// Putting a row in a hash table.
const INSERT: f64 = 3.5;
/// Looking a row up in one.
const PROBE: f64 = 1.5;
/// Sorting a row.
pub const SORT: f64 = 4.0;
/// The memory of a row in a hash table.
pub const ROW_BYTES: f64 = 500.0;

#[derive(Clone, Debug, Default)]
pub struct Estimate {
    pub rows: f64,
    pub cost: f64,
    /// The rows that hash tables hold.
    pub held: f64,
    /// For each variable that is bound, from how many values its own are drawn.
    pub values: BTreeMap<Variable, f64>,
}

impl Estimate {
    /// One row that costs nothing.
    pub fn unit() -> Self {
        Self { rows: 1.0, ..Self::default() }
    }

    pub fn variables(&self) -> Variables {
        self.values.keys().cloned().collect()
    }

    /// The rows of a join, if the smaller set of values of each shared variable lies within the larger.
    pub fn joined_rows(&self, other: &Self) -> f64 {
        let shared = other.values.iter().filter_map(|(variable, count)| Some(count.max(*self.values.get(variable)?)));
        self.rows * other.rows / shared.map(|count| count.max(1.0)).product::<f64>()
    }

    /// Makes this the estimate of a join that costs so much more.
    pub fn join(&mut self, other: &Self, cost: f64, held: f64) {
        // Estimates multiply their errors, and no plan should rest on there being no rows.
        self.rows = self.joined_rows(other).max(self.rows.min(1.0) / 2.0).min(1e30);
        self.cost += cost;
        self.held += held;
        for (variable, count) in &other.values {
            self.values.entry(variable.clone()).and_modify(|own| *own = own.min(*count)).or_insert(*count);
        }
    }

    /// Makes this the estimate of the rows that pass a condition.
    pub fn filter(&mut self, condition: &Expression) {
        let (share, cost) = selectivity(condition);
        self.cost += self.rows * cost;
        self.rows *= share;
    }
}

/// The cost of a hash join.
pub fn hashing(built: f64, probing: f64) -> f64 {
    built * INSERT + probing * PROBE
}

/// A guess at the share of rows that pass a condition, and the cost of trying one.
pub fn selectivity(condition: &Expression) -> (f64, f64) {
    use Expression as E;
    match condition {
        E::Equal(..) | E::SameTerm(..) => (0.05, 2.0),
        // Strings have to be fetched.
        E::FunctionCall(Function::Contains | Function::StrStarts | Function::StrEnds | Function::Regex, _) => {
            (0.05, 6.0)
        }
        E::Less(..) | E::LessOrEqual(..) | E::Greater(..) | E::GreaterOrEqual(..) => (0.25, 0.5),
        E::Exists(_) => (0.5, 2.0 * SEEK),
        E::Not(inner) => {
            let (share, cost) = selectivity(inner);
            (1.0 - share, cost)
        }
        E::Or(all) => {
            let (share, cost) = all.iter().map(selectivity).fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
            (f64::min(share, 0.9), cost)
        }
        _ => (0.3, 6.0),
    }
}

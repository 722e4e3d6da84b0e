//! Sorting a whole result.
//!
//! Oxigraph reads two strings from the store for every comparison. Rows that will all be output have to be read
//! anyway, so they are sorted afterwards. This order is also total over times with and without a zone.

use super::{tree, watch::Watch};
use itertools::{Either, Itertools};
use oxigraph::{
    model::{Literal, Term, Variable},
    sparql::{QueryEvaluationError, QuerySolutionIter},
};
use oxsdatatypes::{DateTime, DayTimeDuration, Decimal, Double, Duration, Time, TimezoneOffset};
use spareval::ExpressionTerm;
use sparopt::algebra::{Expression, Function, GraphPattern, OrderExpression};
use std::cmp::Reverse;

/// An `ORDER BY` that was taken out of a query.
pub struct Order {
    /// What the query selects. The keys that are not among them follow as further columns.
    selected: Vec<Variable>,
    /// Each key's column, and whether it descends.
    keys: Vec<(usize, bool)>,
    /// Whether rows that differed only in those further columns are to be merged.
    is_distinct: bool,
}

impl Order {
    /// Takes the order out of a `SELECT` that has no `LIMIT` or `OFFSET`.
    pub fn take(select: &mut GraphPattern) -> Option<Self> {
        let (projection, is_distinct) = match select {
            GraphPattern::Distinct { inner } => (&mut **inner, true),
            other => (other, false),
        };
        let GraphPattern::Project { inner, variables } = projection else { return None };
        let GraphPattern::OrderBy { expression, .. } = &**inner else { return None };
        let key = |key: &OrderExpression| match key {
            OrderExpression::Asc(Expression::Variable(variable)) => Some((variable.clone(), false)),
            OrderExpression::Desc(Expression::Variable(variable)) => Some((variable.clone(), true)),
            _ => None,
        };
        let (keys, selected) = (expression.iter().map(key).collect::<Option<Vec<_>>>()?, variables.clone());
        let column = |(variable, descends): (Variable, bool)| {
            let at = variables.iter().position(|known| *known == variable).unwrap_or(variables.len());
            variables.extend((at == variables.len()).then_some(variable));
            (at, descends)
        };
        let keys = keys.into_iter().map(column).collect();
        let is_distinct = is_distinct && variables.len() > selected.len();
        tree::wrap(inner, |sorted| match sorted {
            GraphPattern::OrderBy { inner, .. } => *inner,
            other => other,
        });
        Some(Self { selected, keys, is_distinct })
    }

    /// Sorts the rows of the query that remained.
    pub fn apply(
        self,
        rows: QuerySolutionIter,
        watch: &Watch,
    ) -> Result<QuerySolutionIter<'static>, QueryEvaluationError> {
        let mut keyed = Vec::new();
        for row in rows {
            watch.check();
            let row = row?;
            let key = |&(at, descends): &(usize, bool)| {
                let key = row.get(at).map(Key::of);
                if descends { Either::Right(Reverse(key)) } else { Either::Left(key) }
            };
            keyed.push((self.keys.iter().map(key).collect_vec(), row.values()[..self.selected.len()].to_vec()));
        }
        keyed.sort_by(|a, b| a.0.cmp(&b.0));
        let rows = keyed.into_iter().map(|(_, row)| row);
        let rows = if self.is_distinct { Either::Left(rows.unique()) } else { Either::Right(rows) };
        Ok(QuerySolutionIter::from_tuples(self.selected.into(), rows.map(Ok)))
    }
}

/// Makes an order that is left to Oxigraph take a time without a zone as UTC too. By itself it would compare such a time
/// with a near one as text, which is no order at all.
pub fn take_times_as_utc(pattern: &mut GraphPattern) {
    let GraphPattern::OrderBy { expression: keys, .. } = pattern else { return };
    for OrderExpression::Asc(key) | OrderExpression::Desc(key) in keys {
        let in_utc = vec![key.clone(), Literal::from(DayTimeDuration::default()).into()];
        *key = Expression::Coalesce(vec![Expression::FunctionCall(Function::Adjust, in_utc), tree::take(key)]);
    }
}

/// A term's place in SPARQL's order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Blank(String),
    Iri(String),
    /// The nearest double's rank, then the digits that a double lacks.
    Number(i64, Option<Decimal>),
    /// Seconds from a fixed moment. A time without a zone is taken as UTC, as `lore:time` takes it.
    Time(Decimal),
    /// Months, then days, hours and minutes, then seconds.
    Duration(i64, i64, Decimal),
    Truth(bool),
    Text(String),
}

impl Key {
    fn of(term: &Term) -> Self {
        use ExpressionTerm as T;
        let exact = |number: Decimal| Some(Self::number(number.into(), Some(number)));
        let rounded = |number: Double| Some(Self::number(number, number.try_into().ok()));
        let value = match term.clone().into() {
            T::BlankNode(node) => Some(Self::Blank(node.into_string())),
            T::NamedNode(node) => Some(Self::Iri(node.into_string())),
            T::StringLiteral(text) => Some(Self::Text(text)),
            T::BooleanLiteral(truth) => Some(Self::Truth(truth.into())),
            T::IntegerLiteral(number) => exact(number.into()),
            T::DecimalLiteral(number) => exact(number),
            T::FloatLiteral(number) => rounded(number.into()),
            T::DoubleLiteral(number) => rounded(number),
            T::DateTimeLiteral(time) => Self::time(time),
            T::DateLiteral(day) => day.try_into().ok().and_then(Self::time),
            T::TimeLiteral(time) => Self::time_of_day(time),
            T::DurationLiteral(length) => Self::duration(length),
            T::YearMonthDurationLiteral(length) => Self::duration(length.into()),
            T::DayTimeDurationLiteral(length) => Self::duration(length.into()),
            _ => None,
        };
        value.unwrap_or_else(|| Self::Text(crate::graph::terms::text(term).to_owned()))
    }

    fn number(nearest: Double, digits: Option<Decimal>) -> Self {
        let value = f64::from(nearest) + 0.0;
        let size = value.abs().to_bits().cast_signed();
        Self::Number(if value < 0.0 { -size } else { size }, digits)
    }

    fn time(time: DateTime) -> Option<Self> {
        let origin = DateTime::from_be_bytes([0; 18]);
        Some(Self::Time(time.adjust(Some(TimezoneOffset::UTC))?.checked_sub(origin)?.as_seconds()))
    }

    fn time_of_day(time: Time) -> Option<Self> {
        Self::time(format!("1972-12-31T{time}").parse().ok()?)
    }

    fn duration(length: Duration) -> Option<Self> {
        let minutes = length.days().checked_mul(1440)?.checked_add(length.hours() * 60 + length.minutes())?;
        Some(Self::Duration(length.years() * 12 + length.months(), minutes, length.seconds()))
    }
}

//! Finds the photos that a filter on time or position can pass, so that the others are not read.
//!
//! The filter stays. It only gets a table of candidates to join with, which may hold too many but never too few.

use super::{times::seconds, tree};
use crate::{
    graph::{Graph, Key, Ranges, Record, terms::iri},
    model::{PhotoId, Term, lore},
};
use oxigraph::model::{Literal, Variable, vocab::rdf};
use sparopt::algebra::{Expression, GraphPattern, GroundTermPattern, NamedNodePattern};
use std::cell::LazyCell;

/// With more candidates, reading every value is as quick.
const MOST: usize = 30_000;
/// Two offsets from UTC differ by less than so many seconds.
const OFFSETS: f64 = 48.0 * 3_600.0;
/// A bound may be compared as a float, which has seven digits.
const ROUNDING_DEGREES: f64 = 1e-4;

/// A subject's variable, a predicate and an object.
type Statement<'a> = (&'a Variable, &'a NamedNodePattern, &'a GroundTermPattern);

/// The constants that a variable must not be below, and those that it must not be above.
type Bounds<'a> = [Vec<&'a Literal>; 2];

pub fn narrow(graph: &Graph, pattern: &mut GraphPattern) {
    let ranges = LazyCell::new(|| graph.ranges());
    tree::each_pattern(pattern, &mut |part| {
        let GraphPattern::Filter { inner, expression } = part else { return };
        let (mut statements, tests) = (Vec::new(), tree::conjuncts(expression.clone()));
        required(inner, &mut statements);
        let mut subjects: Vec<_> = statements.iter().map(|statement| statement.0).collect();
        subjects.sort();
        subjects.dedup();
        let table = |subject: &Variable| {
            let own = statements.iter().filter(|statement| statement.0 == subject);
            let photos = candidates(&own.copied().collect::<Vec<_>>(), &tests, || ranges.as_ref())?;
            let rows = photos.into_iter().map(|photo| vec![Some(Record::iri(photo).into())]);
            Some(GraphPattern::values(vec![subject.clone()], rows.collect()))
        };
        for table in subjects.into_iter().filter_map(table).collect::<Vec<_>>() {
            tree::wrap(inner, |inner| GraphPattern::join(table, inner, Default::default()));
        }
    });
}

/// Collects the statements of the default graph that every row matches.
fn required<'a>(pattern: &'a GraphPattern, found: &mut Vec<Statement<'a>>) {
    use GraphPattern as P;
    match pattern {
        P::QuadPattern { subject: GroundTermPattern::Variable(subject), predicate, object, graph_name: None } => {
            found.push((subject, predicate, object));
        }
        P::Join { left, right, .. } => [left, right].into_iter().for_each(|side| required(side, found)),
        P::LeftJoin { left: inner, .. }
        | P::Minus { left: inner, .. }
        | P::Filter { inner, .. }
        | P::Extend { inner, .. } => required(inner, found),
        _ => {}
    }
}

/// The fewest photos that hold all those of which the statements can be true.
fn candidates<'r>(
    statements: &[Statement],
    tests: &[Expression],
    ranges: impl Fn() -> Option<&'r Ranges>,
) -> Option<Vec<PhotoId>> {
    let object = |property: &Term| statements.iter().find(|it| *it.1 == iri(property).into()).map(|it| it.2);
    let bounded = |property: &Term| match object(property)? {
        GroundTermPattern::Variable(value) => {
            Some(bounds(value, tests)).filter(|all| all.iter().any(|it| !it.is_empty()))
        }
        _ => None,
    };
    let few = |photos: &mut dyn Iterator<Item = PhotoId>| {
        Some(photos.take(MOST + 1).collect::<Vec<_>>()).filter(|photos| photos.len() <= MOST)
    };
    let by_time = |property: &Term| {
        let [after, before] = bounded(property)?.map(|all| all.into_iter().filter_map(seconds).collect::<Vec<_>>());
        let first = after.iter().map(|it| it.0.start - OFFSETS).fold(f64::MIN, f64::max);
        let last = before.iter().map(|it| it.0.end + OFFSETS).fold(f64::MAX, f64::min);
        // Times are compared by the wall clock or as instants, and the table drops their fractions of a second.
        let may_pass = |([wall, instant], _): &([f64; 2], PhotoId)| {
            after.iter().all(|(walls, at)| *wall >= walls.start || at.is_some_and(|at| *instant >= at))
                && before.iter().all(|(walls, at)| *wall < walls.end || at.is_some_and(|at| *instant <= at))
        };
        few(&mut ranges()?.within(Key::Wall, first..=last)?.filter(may_pass).map(|row| row.1))
    };
    let by_position = || {
        // Events and places have positions too.
        let is_photo = |it: &Statement| *it.1 == rdf::TYPE.into_owned().into() && *it.2 == iri(lore::Photo).into();
        let sides = [lore::latitude, lore::longitude].map(bounded);
        if sides.iter().all(Option::is_none) || !(statements.iter().any(is_photo) || object(lore::path).is_some()) {
            return None;
        }
        let [north, east] = sides.map(|side| {
            let number = |literal: &Literal| literal.value().parse::<f64>().ok();
            let [above, below] = side.unwrap_or_default().map(|all| all.into_iter().filter_map(number));
            above.fold(f64::MIN, f64::max) - ROUNDING_DEGREES..=below.fold(f64::MAX, f64::min) + ROUNDING_DEGREES
        });
        few(&mut ranges()?.within(Key::Latitude, north)?.filter(|row| east.contains(&row.0[1])).map(|row| row.1))
    };
    [by_time(lore::time), by_time(lore::localTime), by_position()].into_iter().flatten().min_by_key(Vec::len)
}

fn bounds<'a>(variable: &Variable, tests: &'a [Expression]) -> Bounds<'a> {
    use Expression as E;
    let mut bounds = Bounds::default();
    for test in tests {
        let orders = match test {
            E::Less(a, b) | E::LessOrEqual(a, b) => vec![(a, b)],
            E::Greater(a, b) | E::GreaterOrEqual(a, b) => vec![(b, a)],
            E::Equal(a, b) => vec![(a, b), (b, a)],
            _ => Vec::new(),
        };
        for (low, high) in orders {
            match (&**low, &**high) {
                (E::Literal(bound), E::Variable(value)) if value == variable => bounds[0].push(bound),
                (E::Variable(value), E::Literal(bound)) if value == variable => bounds[1].push(bound),
                _ => {}
            }
        }
    }
    bounds
}

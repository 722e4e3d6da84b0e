//! Times in queries: comparisons that drop no row for want of a zone, and Allen's relations.

use super::tree::{self, call};
use crate::{
    graph::terms::iri,
    lang::Allen,
    model::{LocalTime, Span, lore},
};
use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime};
use oxigraph::{
    model::{GraphNameRef, Literal, NamedNode, Term, vocab::xsd},
    store::Store,
};
use oxsdatatypes::{DayTimeDuration, Decimal, Double};
use sparopt::algebra::{Expression, GraphPattern};
use std::ops::Range;

/// Operands are copied, so larger ones could multiply when they nest.
const LARGEST_OPERAND: usize = 64;

/// Oxigraph drops a row that compares a time with a zone to one without, or to a date. Gives each comparison and
/// subtraction [`difference`] to fall back on.
pub fn compare_all_times(pattern: &mut GraphPattern) {
    tree::each_expression(pattern, &mut |expression| {
        use Expression as E;
        let is_equality = matches!(expression, E::Equal(..));
        let compare: Option<fn(_, _) -> E> = match expression {
            E::Less(..) => Some(E::Less),
            E::LessOrEqual(..) => Some(E::LessOrEqual),
            E::Greater(..) => Some(E::Greater),
            E::GreaterOrEqual(..) => Some(E::GreaterOrEqual),
            E::Equal(..) => Some(E::Equal),
            E::Subtract(..) => None,
            _ => return,
        };
        let mut operands = tree::operands(expression);
        let is_time = |operand: &E| matches!(operand, E::Literal(literal) if Moment::read(literal).is_some());
        // Most equalities are between IRIs, which must stay cheap.
        if is_equality && !operands.iter().any(|operand| is_time(operand))
            || !operands.iter_mut().all(|operand| is_time(operand) || may_give_time(operand))
        {
            return;
        }
        let difference = call("difference", operands.into_iter().map(|operand| operand.clone()).collect());
        let fallback = match compare {
            Some(compare) => compare(Box::new(difference), Box::new(Literal::from(DayTimeDuration::default()).into())),
            None => difference,
        };
        // Where an order is undecided it is an error, but such an equality is false.
        let plain = tree::take(expression);
        *expression = E::Coalesce(if is_equality { vec![fallback, plain] } else { vec![plain, fallback] });
    });
}

fn may_give_time(expression: &mut Expression) -> bool {
    let mut size = 0;
    tree::each_operand(expression, &mut |operand| {
        size += if matches!(operand, Expression::Exists(_)) { LARGEST_OPERAND + 1 } else { 1 };
    });
    size <= LARGEST_OPERAND && !matches!(expression, Expression::Literal(_) | Expression::NamedNode(_))
}

#[derive(Clone, Copy)]
enum Moment {
    Zoned(DateTime<FixedOffset>),
    Wall(NaiveDateTime),
    Day(NaiveDate),
}

impl Moment {
    fn read(literal: &Literal) -> Option<Self> {
        let text = literal.value();
        match literal.datatype() {
            xsd::DATE_TIME => text.parse().map(Self::Zoned).or_else(|_| text.parse().map(Self::Wall)).ok(),
            xsd::DATE => text.get(..10)?.parse().map(Self::Day).ok(),
            _ => None,
        }
    }

    fn of(term: &Term) -> Option<Self> {
        let Term::Literal(literal) = term else { return None };
        Self::read(literal)
    }

    fn wall(self) -> NaiveDateTime {
        match self {
            Self::Zoned(time) => time.naive_local(),
            Self::Wall(wall) => wall,
            Self::Day(day) => day.into(),
        }
    }
}

/// The seconds of the wall clock that a time or a day covers, and its instant if it has one.
pub fn seconds(literal: &Literal) -> Option<(Range<f64>, Option<f64>)> {
    let moment = Moment::read(literal)?;
    let start = moment.wall().and_utc().timestamp() as f64;
    Some(match moment {
        Moment::Zoned(time) => (start..start + 1.0, Some(time.timestamp() as f64)),
        Moment::Wall(_) => (start..start + 1.0, None),
        Moment::Day(_) => (start..start + 86_400.0, None),
    })
}

/// One time less another. Where either has no zone their wall clocks are taken, and against a date only the day.
pub fn difference(arguments: &[Term]) -> Option<Term> {
    let [a, b] = arguments else { return None };
    let delta = match (Moment::of(a)?, Moment::of(b)?) {
        (Moment::Day(_), Moment::Day(_)) => return None,
        (Moment::Zoned(a), Moment::Zoned(b)) => a - b,
        (a @ Moment::Day(_), b) | (a, b @ Moment::Day(_)) => a.wall().date() - b.wall().date(),
        (a, b) => a.wall() - b.wall(),
    };
    let fraction = Decimal::from(delta.subsec_nanos()).checked_div(1_000_000_000)?;
    Some(Literal::from(DayTimeDuration::new(fraction.checked_add(delta.num_seconds())?)).into())
}

/// The function that stands for a relation: `lore:metBy` for `met-by`.
pub fn function_name(relation: Allen) -> NamedNode {
    iri(&crate::model::Term::core(&heck::AsLowerCamelCase(<&str>::from(relation)).to_string()))
}

/// Whether a relation holds between two things, or between two pairs of times. A tolerance may follow.
pub fn relate(store: &Store, relation: Allen, arguments: &[Term]) -> Option<Term> {
    let (spans, tolerance) = arguments.split_at(arguments.len() & !1);
    let tolerance = match tolerance {
        [] => 0.0,
        [Term::Literal(duration)] => {
            Double::from(duration.value().parse::<DayTimeDuration>().ok()?.as_seconds()).into()
        }
        _ => return None,
    };
    let ([a, b], [c, d]) = match spans {
        [left, right] => (ends(store, left)?, ends(store, right)?),
        [a, b, c, d] => ([Moment::of(a)?, Moment::of(b)?], [Moment::of(c)?, Moment::of(d)?]),
        _ => return None,
    };
    let is_zoned = [a, b, c, d].iter().all(|moment| matches!(moment, Moment::Zoned(_)));
    let [a, b, c, d] = [a, b, c, d].map(|moment| match moment {
        Moment::Zoned(time) if is_zoned => LocalTime::floating(time.naive_utc()),
        _ => LocalTime::floating(moment.wall()),
    });
    Some(Literal::from(relation.holds(Span { start: a, end: b }, Span { start: c, end: d }, tolerance)).into())
}

/// The start and end of an event, cluster or interval, or twice the time of a photo or a literal.
fn ends(store: &Store, thing: &Term) -> Option<[Moment; 2]> {
    let Term::NamedNode(node) = thing else { return Moment::of(thing).map(|moment| [moment; 2]) };
    let read = |name| {
        let (predicate, graph) = (iri(name), GraphNameRef::DefaultGraph);
        let quad = store.quads_for_pattern(Some(node.into()), Some(predicate.as_ref()), None, Some(graph)).next()?;
        Moment::of(&quad.ok()?.object)
    };
    match read(lore::start) {
        Some(start) => Some([start, read(lore::end)?]),
        None => read(lore::time).map(|moment| [moment; 2]),
    }
}

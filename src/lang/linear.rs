//! Linear comparisons of quantities, checked for units as they are parsed.

use super::{
    Dimension, Mistake, Range,
    cursor::{self, Parsed},
    formula::{Node, Variable},
    parser::{KEYWORDS, Parser},
    vocabulary::UNITS,
};
use crate::model::Term;
use nom::combinator::verify;
use std::{cmp::Ordering, ops};

/// Far above any real quantity, and low enough that no sum overflows.
const MAX_NUMBER: f64 = 1e12;
/// Differences below this come from rounding.
pub(super) const EPSILON: f64 = 1e-6;

/// Something measurable about an event.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Quantity {
    Start(Variable),
    End(Variable),
    Duration(Variable),
    Photos(Variable),
    Extent(Variable),
    Descriptor(Variable, Term),
    Distance(Variable, Variable),
}

impl Quantity {
    pub fn kind(&self) -> Option<&Term> {
        if let Self::Descriptor(_, kind) = self { Some(kind) } else { None }
    }

    pub fn variables(&self) -> [Variable; 2] {
        match *self {
            Self::Distance(a, b) => [a, b],
            Self::Start(of) | Self::End(of) | Self::Duration(of) => [of; 2],
            Self::Photos(of) | Self::Extent(of) | Self::Descriptor(of, _) => [of; 2],
        }
    }
}

/// A weighted sum of quantities and a constant, in base units.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Sum {
    pub terms: Vec<(f64, Quantity)>,
    pub constant: f64,
}

impl Sum {
    pub fn of(quantity: Quantity) -> Self {
        Self { terms: vec![(1.0, quantity)], constant: 0.0 }
    }

    pub fn constant(constant: f64) -> Self {
        Self { terms: Vec::new(), constant }
    }

    /// This sum plus a multiple of another.
    pub fn plus(mut self, factor: f64, other: &Self) -> Self {
        self.constant += factor * other.constant;
        for (weight, quantity) in &other.terms {
            match self.terms.iter_mut().find(|(_, known)| known == quantity) {
                Some((known, _)) => *known += factor * weight,
                None => self.terms.push((factor * weight, quantity.clone())),
            }
        }
        self
    }

    /// The test that this sum stands in one of the accepted orders to another.
    pub fn compared(self, accepted: Accepted, other: &Self) -> Node {
        Node::Compare(Comparison { difference: self.plus(-1.0, other), accepted })
    }
}

/// The orders of left to right side that satisfy a comparison.
pub(super) type Accepted = &'static [Ordering];
pub(super) const AT_MOST: Accepted = &[Ordering::Less, Ordering::Equal];
pub(super) const AT_LEAST: Accepted = &[Ordering::Greater, Ordering::Equal];
const OPERATORS: [(&str, Accepted); 6] = [
    ("<=", AT_MOST),
    (">=", AT_LEAST),
    ("!=", &[Ordering::Less, Ordering::Greater]),
    ("<", &[Ordering::Less]),
    (">", &[Ordering::Greater]),
    ("=", &[Ordering::Equal]),
];

/// A comparison of a sum with zero.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Comparison {
    pub difference: Sum,
    pub accepted: Accepted,
}

impl Comparison {
    pub fn quantities(&self) -> impl Iterator<Item = &Quantity> {
        self.difference.terms.iter().map(|(_, quantity)| quantity)
    }
}

/// Part of a comparison, with what is needed to check it against the other parts.
struct Operand {
    sum: Sum,
    dimension: Dimension,
    span: ops::Range<usize>,
}

impl Operand {
    fn must_be(&self, wanted: Dimension) -> Parsed<()> {
        if self.dimension == wanted {
            return Ok(());
        }
        let literal = self.sum.terms.is_empty();
        let message = if literal && self.dimension == Dimension::Plain {
            format!("missing unit: expected {}", wanted.noun())
        } else {
            format!("unit mismatch: expected {}, found {}", wanted.noun(), self.dimension.noun())
        };
        let advice = if literal { wanted.advice() } else { "compare and add only quantities of one kind".into() };
        Err(Mistake::new(self.span.clone(), message).suggest(advice))
    }

    /// Where the dimensions differ, a literal is blamed before a quantity.
    fn must_match(&self, other: &Self) -> Parsed<()> {
        let blame_self = self.sum.terms.is_empty() && !other.sum.terms.is_empty();
        if blame_self { self.must_be(other.dimension) } else { other.must_be(self.dimension) }
    }

    fn compared(&self, accepted: Accepted, other: &Self) -> Parsed<Node> {
        self.must_match(other)?;
        let instants = |sum: &Sum| -> f64 {
            let times =
                sum.terms.iter().filter(|(_, quantity)| matches!(quantity, Quantity::Start(_) | Quantity::End(_)));
            times.map(|(weight, _)| weight).sum()
        };
        if (instants(&self.sum) - instants(&other.sum)).abs() > EPSILON {
            return Err(Mistake::new(self.span.start..other.span.end, "a point in time is compared with a duration")
                .suggest("subtract another point, as in `start - occasion.start`, or use `local time between`"));
        }
        Ok(self.sum.clone().compared(accepted, &other.sum))
    }
}

impl Parser<'_> {
    pub fn comparison(&mut self) -> Parsed<Node> {
        let left = self.sum()?;
        if self.at.eat("between") {
            let low = self.sum()?;
            self.at.expect("and")?;
            let high = self.sum()?;
            let both = vec![left.compared(AT_LEAST, &low)?, left.compared(AT_MOST, &high)?];
            if low.sum.terms.is_empty() && high.sum.terms.is_empty() {
                self.in_order(low.sum.constant, high.sum.constant, low.span.start)?;
            }
            return Ok(Node::All(both));
        }
        match OPERATORS.iter().find(|(symbol, _)| self.at.eat(symbol)) {
            Some((_, accepted)) => left.compared(accepted, &self.sum()?),
            None => Err(self.at.expected("a comparison", ["between"]).suggest("use <, <=, =, !=, >=, > or `between`")),
        }
    }

    /// Checks the two bounds that were just read, from byte `start`.
    pub fn in_order(&self, low: f64, high: f64, start: usize) -> Parsed<()> {
        if low <= high {
            return Ok(());
        }
        Err(Mistake::new(self.at.since(start), "nothing lies between these bounds").suggest("put the lower one first"))
    }

    /// A signed number with a unit of this dimension, in the base unit.
    pub fn amount(&mut self, dimension: Dimension) -> Parsed<f64> {
        let literal = self.literal()?;
        literal.must_be(dimension).map(|()| literal.sum.constant)
    }

    /// The same, but not negative.
    pub fn size(&mut self, dimension: Dimension) -> Parsed<f64> {
        if self.at.sees("-") {
            return Err(self.at.expected("a number that is not negative", []));
        }
        self.amount(dimension)
    }

    fn sum(&mut self) -> Parsed<Operand> {
        let mut total = self.product()?;
        while !self.at.sees("->")
            && let Some((_, sign)) = [("+", 1.0), ("-", -1.0)].iter().find(|(symbol, _)| self.at.eat(symbol))
        {
            let next = self.product()?;
            total.must_match(&next)?;
            total.sum = total.sum.plus(*sign, &next.sum);
            total.span.end = next.span.end;
        }
        Ok(total)
    }

    fn product(&mut self) -> Parsed<Operand> {
        let start = self.at.offset();
        let mut factor = 1.0;
        if self.at.rest().starts_with(|c: char| c == '-' || c.is_ascii_digit()) {
            let literal = self.literal()?;
            if !self.at.eat("*") {
                return Ok(literal);
            }
            literal.must_be(Dimension::Plain)?;
            factor = literal.sum.constant;
        }
        let (quantity, dimension) = self.quantity()?;
        Ok(Operand {
            sum: Sum { terms: vec![(factor, quantity)], constant: 0.0 },
            dimension,
            span: self.at.since(start),
        })
    }

    fn literal(&mut self) -> Parsed<Operand> {
        let start = self.at.offset();
        let sign = if self.at.eat("-") { -1.0 } else { 1.0 };
        let value = sign * self.at.take(cursor::number).ok_or_else(|| self.at.expected("a number", []))?;
        if value.abs() > MAX_NUMBER {
            return Err(Mistake::new(self.at.since(start), format!("the number is above the limit of {MAX_NUMBER:e}")));
        }
        let unit_start = self.at.offset();
        let (value, dimension) = match self.at.take(verify(cursor::unit, |name: &str| !KEYWORDS.contains(&name))) {
            None => (value, Dimension::Plain),
            Some(name) => {
                let unit = UNITS.iter().find(|unit| unit.names.contains(&name)).ok_or_else(|| {
                    let usual: Vec<_> = UNITS.iter().map(|unit| unit.names[0]).collect();
                    Mistake::new(self.at.since(unit_start), format!("unknown unit `{name}`"))
                        .respell(name, UNITS.iter().flat_map(|unit| unit.names).chain(KEYWORDS).copied())
                        .suggest(format!("known: {}", usual.join(", ")))
                })?;
                (unit.to_base(value), unit.dimension)
            }
        };
        Ok(Operand { sum: Sum::constant(value), dimension, span: self.at.since(start) })
    }

    fn quantity(&mut self) -> Parsed<(Quantity, Dimension)> {
        if self.at.eat_all(["distance", "("]) {
            let from = self.variable()?;
            self.at.expect(",")?;
            let to = self.variable()?;
            self.at.expect(")")?;
            return Ok((Quantity::Distance(from, to), Dimension::Length));
        }
        let of = self.owner()?;
        let name = self.at.name("a test or a quantity")?;
        Ok(match name.text {
            "start" => (Quantity::Start(of), Dimension::Duration),
            "end" => (Quantity::End(of), Dimension::Duration),
            "duration" => (Quantity::Duration(of), Dimension::Duration),
            "photos" => (Quantity::Photos(of), Dimension::Plain),
            "extent" => (Quantity::Extent(of), Dimension::Length),
            _ => {
                let descriptor = self.descriptor(&name)?;
                let Range::Number(dimension) = descriptor.range else { return Err(Self::misused(&name, descriptor)) };
                (Quantity::Descriptor(of, descriptor.term.clone()), dimension)
            }
        })
    }
}

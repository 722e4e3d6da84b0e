//! The names and units that a formula may use.

use crate::model::Term;
use rustc_hash::FxHashMap;

/// What an ontology offers to its formulas. Names resolve by local name, and the earliest wins a tie.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Vocabulary {
    /// The event classes, over which quantifiers range.
    pub events: Vec<Term>,
    /// The descriptor types.
    pub descriptors: Vec<DescriptorType>,
    /// The other phrases that count for one, all in lower case and without accents.
    pub synonyms: FxHashMap<String, Vec<String>>,
}

/// A kind of observation, such as `scene` or `wind`.
#[derive(Clone, Debug, PartialEq)]
pub struct DescriptorType {
    /// Its IRI.
    pub term: Term,
    /// The values it takes.
    pub range: Range,
}

/// The values of a descriptor type, which decide how a formula can test it.
#[derive(Clone, Debug, PartialEq)]
pub enum Range {
    /// One of these terms, tested with `is`.
    Terms(Vec<Term>),
    /// A quantity, tested by comparison.
    Number(Dimension),
    /// Words, tested with `mentions`.
    Text,
}

/// What a number measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Dimension {
    /// A count or ratio, with no unit.
    Plain,
    /// Held in seconds.
    Duration,
    /// Held in metres.
    Length,
    /// Held in metres a second.
    Speed,
    /// Held in degrees Celsius.
    Temperature,
}

impl Dimension {
    /// The dimension as a message names it.
    pub(super) fn noun(self) -> String {
        if self == Self::Plain { "a plain number".into() } else { format!("a {self}") }
    }

    /// How to write a number of this dimension.
    pub(super) fn advice(self) -> String {
        let units: Vec<_> = UNITS.iter().filter(|unit| unit.dimension == self).map(|unit| unit.names[0]).collect();
        if units.is_empty() { "write it without a unit".into() } else { format!("use one of {}", units.join(", ")) }
    }
}

pub(super) struct Unit {
    pub names: &'static [&'static str],
    pub dimension: Dimension,
    scale: f64,
    zero: f64,
}

impl Unit {
    const fn new(names: &'static [&'static str], dimension: Dimension, scale: f64) -> Self {
        Self { names, dimension, scale, zero: 0.0 }
    }

    pub fn to_base(&self, value: f64) -> f64 {
        (value - self.zero) * self.scale
    }
}

pub(super) const UNITS: &[Unit] = &[
    Unit::new(&["s", "second", "seconds"], Dimension::Duration, 1.0),
    Unit::new(&["min", "minute", "minutes"], Dimension::Duration, 60.0),
    Unit::new(&["h", "hour", "hours"], Dimension::Duration, 3600.0),
    Unit::new(&["d", "day", "days"], Dimension::Duration, 86_400.0),
    Unit::new(&["m"], Dimension::Length, 1.0),
    Unit::new(&["km"], Dimension::Length, 1000.0),
    Unit::new(&["ft"], Dimension::Length, 0.3048),
    Unit::new(&["mi"], Dimension::Length, 1609.344),
    Unit::new(&["m/s"], Dimension::Speed, 1.0),
    Unit::new(&["km/h"], Dimension::Speed, 1.0 / 3.6),
    Unit::new(&["mph"], Dimension::Speed, 0.44704),
    Unit::new(&["C", "°C"], Dimension::Temperature, 1.0),
    Unit { zero: 32.0, ..Unit::new(&["F", "°F"], Dimension::Temperature, 5.0 / 9.0) },
];

//! Descriptors: the (type, value, confidence) triples in which all evidence is stated.

use std::{
    cmp::Ordering,
    fmt,
    hash::{Hash, Hasher},
    sync::Arc,
};

/// The namespace of the core vocabulary, `lore:`.
pub const CORE: &str = "https://w3id.org/photolore/core#";

/// An IRI from an ontology or a source. Those of the core vocabulary are constants in [`lore`](super::lore).
#[derive(Clone)]
pub struct Term(Iri);

#[derive(Clone)]
enum Iri {
    Constant(&'static str),
    Shared(Arc<str>),
}

impl Term {
    /// The term with this full IRI.
    pub fn new(iri: &str) -> Self {
        Self(Iri::Shared(iri.into()))
    }

    pub(super) const fn constant(iri: &'static str) -> Self {
        Self(Iri::Constant(iri))
    }

    /// A term of the core vocabulary, by a name that is known only at run time.
    pub fn core(name: &str) -> Self {
        Self::new(&[CORE, name].concat())
    }

    /// The full IRI.
    pub fn iri(&self) -> &str {
        match &self.0 {
            Iri::Constant(iri) => iri,
            Iri::Shared(iri) => iri,
        }
    }

    /// The local name, by which constraints and output refer to the term.
    pub fn name(&self) -> &str {
        self.iri().rsplit(['#', '/', ':']).next().unwrap_or_default()
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Debug for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{}>", self.iri())
    }
}

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        self.iri() == other.iri()
    }
}

impl Eq for Term {}

impl PartialOrd for Term {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Term {
    fn cmp(&self, other: &Self) -> Ordering {
        self.iri().cmp(other.iri())
    }
}

impl Hash for Term {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.iri().hash(state);
    }
}

/// Certainty from 0 to 1. A low value means little evidence, never the opposite claim.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Confidence(f64);

impl Confidence {
    /// The confidence of a direct observation.
    pub const CERTAIN: Self = Self(1.0);

    /// Clamps to the range; NaN becomes 0.
    pub fn new(value: f64) -> Self {
        Self(if value > 0.0 { value.min(1.0) } else { 0.0 })
    }

    /// The number.
    pub fn get(self) -> f64 {
        self.0
    }
}

/// The value of a descriptor.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A class of the ontology, such as `Indoor` or `Museum`.
    Term(Term),
    /// A quantity in its base unit: seconds, metres, metres a second or degrees Celsius.
    Number(f64),
    /// Words.
    Text(Arc<str>),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Term(term) => term.fmt(f),
            Self::Number(number) => ((number * 100.0).round() / 100.0).fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

/// One observation about a photo, a cluster or a place.
#[derive(Clone, Debug, PartialEq)]
pub struct Descriptor {
    /// The descriptor type, such as `lore:scene`.
    pub kind: Term,
    /// Its value.
    pub value: Value,
    /// Its certainty, which is also the plausibility weight w⁺; the implausibility weight w⁻ is its negation.
    pub confidence: Confidence,
    /// The source or rule that gave it.
    pub source: Term,
}

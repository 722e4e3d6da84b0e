//! What follows from the stored statements.
//!
//! The standard vocabularies restate every photo and event, which would multiply the store, so [`Aligned`] answers them
//! as they are asked. The consequences of the user's axioms and facts are usually few, and may be recursive, so
//! [`Closure`] works them out once and they are stored.

mod aligned;
mod alignment;
mod closure;
mod computed;
mod datatypes;
mod intervals;
mod known;
mod lists;
mod phrase;
mod proof;
mod queried;
mod rule;
#[cfg(test)]
mod tests;

pub use aligned::Aligned;
pub use alignment::is_aligned;
pub use closure::Closure;
pub use datatypes::normalised;
pub use phrase::phrase;
pub use proof::{Proof, Violation};
pub use queried::Queried;

use crate::graph::terms::expanded;
use oxigraph::model::Term;

/// A subject, a predicate and an object. While reasoning, any term may stand in any place.
pub type Statement = [Term; 3];

/// The terms that some statements must have.
pub type Pattern<'a> = [Option<&'a Term>; 3];

/// A term that the code names with one of the standard prefixes.
pub fn named(name: &str) -> Term {
    expanded(name).expect("the prefix is a standard one").into()
}

/// Why reasoning was given up.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct PastLimit(String);

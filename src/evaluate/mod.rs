//! The papers' measures, against a truth table.

pub mod matching;
mod tags;
mod truth;

pub use tags::{Measures, measure};
pub use truth::Truth;

use truth::Label;

//! The papers' measures, against a truth table.

mod tags;
mod truth;

pub use tags::{Measures, measure};
pub use truth::{Label, Truth};

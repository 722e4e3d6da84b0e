//! The papers' measures, against a truth table.

mod matchers;
pub mod matching;
mod tags;
mod truth;
mod variants;

pub use tags::{Measures, measure};
pub use truth::Truth;

pub use matchers::{MatchingEvaluation, evaluate_matching};
use truth::Label;
pub use variants::{Evaluation, evaluate};

//! The papers' measures, against a truth table.

mod album;
mod fitting;
mod libraries;
mod losses;
mod matchers;
pub mod matching;
mod minimise;
mod review;
mod tags;
mod truth;
mod variants;

pub use fitting::{Fit, LeftOut, fit};
pub use tags::{Measures, measure};
pub use truth::Truth;

pub use matchers::{MatchingEvaluation, evaluate_matching};
use truth::Label;
pub use variants::{Evaluation, evaluate};

//! The language of constraints and rules: text to formulas, and formulas to three-valued verdicts.
//!
//! The syntax is in `grammar/language.ebnf` and the meaning in `docs/language.md`.

mod cursor;
mod evaluate;
mod formula;
mod linear;
mod mistake;
mod names;
mod parser;
mod space;
mod statement;
mod temporal;
#[cfg(test)]
mod tests;
mod verdict;
mod vocabulary;

pub use evaluate::{Subject, World};
pub use formula::Formula;
pub use mistake::Mistake;
pub use statement::{Conclusion, Constraint, Rule};
pub use temporal::Allen;
pub use verdict::Verdict;
pub use vocabulary::{DescriptorType, Dimension, Range, Vocabulary};

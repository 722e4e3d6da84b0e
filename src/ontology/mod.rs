//! OWL files to a compiled domain, and back.

mod domain;
mod knowledge;
mod lexicon;
pub mod owl;
mod relations;
mod report;
mod roots;
mod shipped;
#[cfg(test)]
mod tests;
mod wording;

pub use domain::{Criterion, Domain, EventClass, Kind};
pub use knowledge::Ontology;
pub use report::OntologyReport;
pub use shipped::shipped_text;
pub use wording::Phrase;

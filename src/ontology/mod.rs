//! OWL files to a compiled domain, and back.

mod domain;
mod knowledge;
pub mod owl;
mod relations;
mod roots;
mod shipped;

pub use domain::{Criterion, Domain, EventClass, Kind};
pub use knowledge::Ontology;
pub use shipped::shipped_text;

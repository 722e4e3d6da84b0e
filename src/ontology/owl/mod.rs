//! OWL files in every standard syntax: to plain values, and back.

mod axioms;
mod document;
mod imports;
mod prepare;
mod rdf;
mod syntax;
#[cfg(test)]
mod tests;
mod write;

pub use document::{Annotation, Bound, Document, Restriction, Uninterpreted};
pub use imports::{Loaded, file_path, load};
pub use syntax::Format;
pub use write::write_augmented;

const OWL: &str = "http://www.w3.org/2002/07/owl#";
const XSD: &str = "http://www.w3.org/2001/XMLSchema#";
const STANDARD_PREFIXES: [(&str, &str); 4] = [
    ("owl", OWL),
    ("rdf", "http://www.w3.org/1999/02/22-rdf-syntax-ns#"),
    ("rdfs", "http://www.w3.org/2000/01/rdf-schema#"),
    ("xsd", XSD),
];

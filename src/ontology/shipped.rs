//! The ontologies that are built into the program.

use super::owl::Document;
use anyhow::Result;
use rayon::prelude::*;

macro_rules! embedded {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../ontologies/", $name, ".ttl")))),*]
    };
}

const SHIPPED: [(&str, &str); 15] = embedded!(
    "core",
    "alignment",
    "descriptors",
    "places",
    "rules",
    "sources",
    "folders",
    "vacation",
    "professional-trip",
    "wedding",
    "everyday",
    "feasts",
    "words",
    "phrases",
    "translations"
);

/// The Turtle of a built-in ontology.
pub fn shipped_text(name: &str) -> Option<&'static str> {
    SHIPPED.iter().find(|file| file.0 == name).map(|file| file.1)
}

/// Every built-in ontology, named without its extension.
pub(super) fn shipped() -> Result<Vec<Document>> {
    SHIPPED.par_iter().map(|(name, text)| Document::parse(name, text)).collect()
}

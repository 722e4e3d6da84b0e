#![doc = include_str!("../docs/api.md")]

mod captures;
mod contextualize;
mod corrections;
mod enrichment;
mod error;
mod evaluate;
mod export;
mod facts;
mod file;
mod highlights;
mod http;
mod immich;
mod lang;
pub mod library;
pub mod model;
mod narrate;
mod occasions;
mod pictures;
mod pipeline;
mod reason;
pub mod sample;
mod scan;
mod search;
mod site;
mod story;
#[cfg(test)]
mod testing;
mod workspace;

// These layers are public for the binary, the tests and the benchmarks. They are hidden only from rustdoc,
// because the compiler does not ask hidden items for documentation.
#[cfg_attr(doc, doc(hidden))]
pub mod cli;
#[cfg_attr(doc, doc(hidden))]
pub mod clocks;
#[cfg_attr(doc, doc(hidden))]
pub mod cluster;
#[cfg_attr(doc, doc(hidden))]
pub mod graph;
#[cfg_attr(doc, doc(hidden))]
pub mod media;
#[cfg_attr(doc, doc(hidden))]
pub mod ontology;
#[cfg_attr(doc, doc(hidden))]
pub mod sources;
#[cfg_attr(doc, doc(hidden))]
pub mod sparql;
#[cfg_attr(doc, doc(hidden))]
pub mod vision;
#[cfg_attr(doc, doc(hidden))]
pub mod web;

pub use http::Contact;
pub use library::{Access, EventFilter, Library, LibraryError, Progress, Request, check_ontology, exports::Syntax};
#[doc(inline)]
pub use ontology::owl::Format as OwlFormat;
pub use oxigraph::{self, sparql::QueryResults};

//! The store: the one record of photos, events and evidence, and SPARQL over it.

mod node;
mod records;
mod sections;
mod sparql;
mod store;
pub mod terms;

pub use node::{Node, Predicate, Quads, Statements};
pub use records::{File, Record, Settled};
pub use sections::Sections;
pub use sparql::*;
pub use store::{Access, Change, FORMAT_VERSION, Graph};

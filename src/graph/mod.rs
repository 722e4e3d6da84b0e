//! The store: the one record of photos, events and evidence.

mod damage;
mod draft;
mod folder;
mod many;
mod node;
mod ranges;
mod records;
mod sections;
mod snapshot;
mod store;
pub mod terms;
mod writer;

pub use damage::Damaged;
pub use draft::Draft;
pub use folder::{Access, FORMAT_VERSION, is_served, mark_served};
pub use many::Reader;
pub use node::{Node, Predicate, Quads, Statements};
pub use ranges::{Key, Ranges};
pub use records::{File, Record, Settled};
pub use sections::{Section, Sections};
pub use snapshot::Snapshot;
pub use store::Graph;
pub use writer::{Change, Writer};

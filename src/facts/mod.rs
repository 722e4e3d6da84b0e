//! The user's own statements, and what follows from them and the ontologies.
//!
//! An update is kept as a correction, and so is backed up and undone like one. The facts and their consequences lie in
//! named graphs, which queries see beside the story and the story's readers never open.

mod entail;
mod explain;
mod people;
mod replay;
mod update;

pub use entail::{entail, is_entailed, violations, with_facts, withdraw};
pub use explain::explain;
pub use update::{Edit, Update, edit};

//! Turns folders of photos into a knowledge graph of what happened.
//!
//! [`library::Library`] is the way in. The other modules are its layers, each of which imports only from those before
//! it; `docs/architecture.md` describes them.

pub mod cli;
pub mod clocks;
pub mod cluster;
pub mod contextualize;
pub mod evaluate;
pub mod export;
pub mod graph;
pub mod lang;
pub mod library;
pub mod media;
pub mod model;
pub mod narrate;
pub mod ontology;
pub mod pages;
pub mod sample;
pub mod sources;
pub mod vision;
pub mod web;

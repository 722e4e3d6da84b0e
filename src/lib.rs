//! Turns folders of photos into a knowledge graph of what happened.

pub mod model;

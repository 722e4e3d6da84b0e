//! Other formats.

mod turtle;

pub use turtle::turtle;

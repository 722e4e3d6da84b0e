//! What photos look like: decoded pictures, measures that need no model, and a zero-shot image model.

mod appearance;
mod cache;
mod embedding;
mod look;
mod picture;
mod siglip;
mod table;
#[cfg(test)]
mod testing;

pub use appearance::{Appearance, Histogram};
pub use cache::Cache;
pub use embedding::Embedding;
pub use look::{Look, Looks, look, prompts};
pub use picture::Picture;
pub use siglip::Model;

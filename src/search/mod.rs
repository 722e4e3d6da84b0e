//! One search for every front end: reads a sentence, filters events and photos, and ranks what is left.

mod dates;
mod found;
mod ranking;
mod sentence;
mod vocabulary;

pub use found::{Found, Searched, search};
pub use sentence::{Meaning, Part, Reading};
pub use vocabulary::Vocabulary;

use crate::{
    pictures::Comparer,
    story::{EventFilter, Listed, Tree},
};

/// A sentence has at most this many bytes.
pub const LONGEST: usize = 300;

/// What to search for.
#[derive(Clone, Debug, Default)]
pub struct Search {
    /// A sentence such as "dinners in Rome". What stands in double quotes is taken as a description.
    pub text: String,
    /// What else must hold.
    pub filter: EventFilter,
}

/// What is searched.
pub struct Searchable<'a> {
    pub tree: &'a Tree,
    pub photos: &'a [Listed],
    /// For the same photos, if the library uses the image model.
    pub comparer: Option<&'a Comparer>,
}

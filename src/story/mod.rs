//! The stored story: the one writer of events as RDF, and the one reader that turns them back into types.

mod aliases;
mod candidates;
mod clocks;
mod cluster_tree;
mod event;
mod events;
mod evidence;
mod explain;
mod filter;
mod homes;
mod listed;
mod lookup;
mod matches;
mod members;
mod passes;
mod photos;
mod provenance;
mod tree;
mod view;
mod write;

pub use clocks::{ClockView, write_clocks};
pub use event::{DOUBTFUL, Role, StoredEvent};
pub use explain::{AlternativeView, CheckView, Explanation, InquiryView, LegView};
pub use filter::{EventFilter, Filter, Pattern, PlaceName};
pub use homes::HomeView;
pub use listed::Listed;
pub use matches::write_matches;
pub use members::Member;
pub use passes::Passes;
pub use photos::{EventLink, PhotoView};
pub use provenance::Provenance;
pub use tree::Tree;
pub use view::EventView;
pub use write::{Nesting, occasion_iri, write_events};

use crate::{
    graph::{Graph, Predicate},
    model::{Position, Term, lore},
};
use anyhow::Result;
use oxigraph::model::{NamedNode, vocab::rdfs};
use std::str::FromStr;

/// The story as a graph holds it.
#[derive(Clone, Copy)]
pub struct Story<'a> {
    graph: &'a Graph,
}

impl<'a> Story<'a> {
    pub fn of(graph: &'a Graph) -> Self {
        Self { graph }
    }

    /// One of a subject's values, parsed. It is cheaper than reading all that is stated about the subject.
    pub fn value<T: FromStr>(self, subject: &str, predicate: impl Predicate) -> Result<Option<T>> {
        Ok(self.graph.value(&NamedNode::new_unchecked(subject), predicate)?.and_then(|text| text.parse().ok()))
    }

    /// A thing's label, or else its local name.
    pub fn label(self, iri: &str) -> Result<String> {
        Ok(self.value(iri, rdfs::LABEL)?.unwrap_or_else(|| Term::new(iri).name().to_owned()))
    }

    /// Where a photo or an event is.
    pub fn position(self, iri: &str) -> Result<Option<Position>> {
        let Some(latitude) = self.value(iri, lore::latitude)? else { return Ok(None) };
        Ok(self.value(iri, lore::longitude)?.and_then(|longitude| Position::new(latitude, longitude)))
    }
}

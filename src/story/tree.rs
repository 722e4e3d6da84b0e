//! Events in memory, with the links between them.

use super::StoredEvent;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// Events are named by their place in the story, where each is followed by all that lies within it.
pub struct Tree {
    pub events: Vec<StoredEvent>,
    by_id: FxHashMap<String, usize>,
    parents: Vec<Option<usize>>,
    ends: Vec<usize>,
}

impl Tree {
    /// `events` are in the order of the story.
    pub fn new(events: Vec<StoredEvent>) -> Self {
        let by_id: FxHashMap<_, _> =
            events.iter().zip(0..).map(|(event, at)| (event.id.as_str().to_owned(), at)).collect();
        let parents = events.iter().map(|event| by_id.get(event.parent.as_ref()?.as_str()).copied()).collect_vec();
        let mut ends = (1..=events.len()).collect_vec();
        for (at, parent) in parents.iter().enumerate().rev() {
            if let Some(parent) = *parent {
                ends[parent] = ends[parent].max(ends[at]);
            }
        }
        Self { events, by_id, parents, ends }
    }

    /// The event with this IRI.
    pub fn at(&self, iri: &str) -> Option<usize> {
        self.by_id.get(iri).copied()
    }

    pub fn parent(&self, at: usize) -> Option<usize> {
        self.parents[at]
    }

    /// An event with all that lies within it.
    pub fn within(&self, at: usize) -> Range<usize> {
        at..self.ends[at]
    }

    pub fn children(&self, at: usize) -> impl Iterator<Item = usize> {
        let inside = move |child: usize| (child < self.ends[at]).then_some(child);
        std::iter::successors(inside(at + 1), move |&child| inside(self.ends[child]))
    }

    /// The event, then each that holds it.
    pub fn outward(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(at), |&event| self.parents[event])
    }

    /// The events that hold one, outermost first.
    pub fn trail(&self, at: usize) -> Vec<&StoredEvent> {
        self.outward(at).skip(1).map(|outer| &self.events[outer]).collect_vec().into_iter().rev().collect()
    }

    /// Everyone who was at an event or at one within it, sorted.
    pub fn people(&self, at: usize) -> Vec<&String> {
        self.within(at).flat_map(|inner| &self.events[inner].participants).sorted().dedup().collect()
    }
}

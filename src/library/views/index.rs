//! The tree of events in memory, and each event's photos once they have been read.

use super::{Lazy, NotFound};
use crate::{
    graph::{Record, terms::DATA},
    library::{EventView, Library},
    model::{Instant, MediaKind, PhotoId, Position},
};
use anyhow::Result;
use chrono::{DateTime, FixedOffset};
use itertools::Itertools;
use oxigraph::model::{Literal, NamedNodeRef};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use std::ops::Range;

/// A photo, as far as a strip of thumbnails needs it.
#[derive(Clone, Copy)]
pub struct Frame {
    pub id: PhotoId,
    pub time: Option<DateTime<FixedOffset>>,
    pub kind: MediaKind,
}

impl Frame {
    pub fn json(&self) -> Value {
        json!({ "id": self.id.to_string(), "is_video": self.kind == MediaKind::Video })
    }

    pub fn instant(&self) -> Option<Instant> {
        self.time.map(|time| time.to_utc())
    }
}

/// What the list of events leaves out.
pub struct Detail {
    /// The photos that are in none of its sub-events, in order.
    pub frames: Vec<Frame>,
    pub conditions: Vec<String>,
    pub position: Option<Position>,
}

/// Events are named by their place in the story, where each is followed by all that lies within it.
pub struct Index {
    pub events: Vec<EventView>,
    by_id: FxHashMap<String, usize>,
    parents: Vec<Option<usize>>,
    ends: Vec<usize>,
    details: Vec<Lazy<Detail>>,
    /// Videos and screenshots.
    kinds: FxHashMap<PhotoId, MediaKind>,
}

impl Index {
    /// `events` are in the order of the story.
    pub fn of(library: &Library, events: Vec<EventView>) -> Result<Self> {
        let by_id: FxHashMap<_, _> = events.iter().zip(0..).map(|(event, at)| (event.id.clone(), at)).collect();
        let parents = events.iter().map(|event| by_id.get(event.parent.as_ref()?).copied()).collect_vec();
        let mut ends = (1..=events.len()).collect_vec();
        for (at, parent) in parents.iter().enumerate().rev() {
            if let Some(parent) = *parent {
                ends[parent] = ends[parent].max(ends[at]);
            }
        }
        let mut kinds = FxHashMap::default();
        for kind in [MediaKind::Video, MediaKind::Screenshot] {
            let photos = library.graph.subjects("mediaKind", &Literal::from(kind.to_string()))?;
            kinds.extend(photos.iter().filter_map(|photo| Some((Record::id_of(photo.as_str())?, kind))));
        }
        let details = events.iter().map(|_| Lazy::default()).collect();
        Ok(Self { events, by_id, parents, ends, details, kinds })
    }

    /// The event with this IRI.
    pub fn at(&self, iri: &str) -> Option<usize> {
        self.by_id.get(iri).copied()
    }

    /// The event that has, or used to have, this identifier.
    pub fn find(&self, library: &Library, id: &str) -> Result<usize> {
        let iri = format!("{DATA}event:{id}");
        let found = match self.at(&iri) {
            None => library.follow_alias(&iri)?.and_then(|event| self.at(&event.id)),
            found => found,
        };
        Ok(found.ok_or_else(|| NotFound(format!("event {id}")))?)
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
    pub fn trail(&self, at: usize) -> Vec<&EventView> {
        self.outward(at).skip(1).map(|outer| &self.events[outer]).collect_vec().into_iter().rev().collect()
    }

    /// Everyone who was at an event or at one within it, sorted.
    pub fn people(&self, at: usize) -> Vec<&String> {
        self.within(at).flat_map(|inner| &self.events[inner].participants).sorted().dedup().collect()
    }

    /// `occasion`, `day`, `part` or `tag`, which decides the corrections that a page offers.
    pub fn sort(&self, at: usize) -> &'static str {
        match &self.events[at] {
            event if event.is_occasion => "occasion",
            event if event.types.iter().any(|class| class == "Day") => "day",
            _ if self.parents[at].is_some_and(|parent| self.events[parent].plausibility.is_some()) => "part",
            _ => "tag",
        }
    }

    pub fn detail(&self, library: &Library, at: usize) -> Result<&Detail> {
        self.details[at].get(|| {
            let iri = &self.events[at].id;
            let photos = library.graph.subjects("witnesses", NamedNodeRef::new_unchecked(iri))?;
            Ok(Detail {
                frames: self.frames(library, photos.iter().filter_map(|photo| Record::id_of(photo.as_str())))?,
                conditions: library.conditions(iri)?,
                position: library.position(iri)?,
            })
        })
    }

    /// The details of a stretch of the story.
    pub fn details(&self, library: &Library, events: Range<usize>) -> Result<Vec<&Detail>> {
        events.into_par_iter().map(|at| self.detail(library, at)).collect()
    }

    /// The photos of an event and its sub-events, in order of time.
    pub fn all_frames(&self, library: &Library, at: usize) -> Result<Vec<Frame>> {
        let frames = self.details(library, self.within(at))?.into_iter().flat_map(|detail| &detail.frames);
        Ok(frames.copied().sorted_by_key(|frame| (frame.time.is_none(), frame.instant())).collect())
    }

    /// Photos in order of time, and then those with none in order of path.
    pub fn frames(&self, library: &Library, photos: impl Iterator<Item = PhotoId>) -> Result<Vec<Frame>> {
        let mut frames = Vec::new();
        for id in photos {
            let iri = Record::iri(id);
            let time: Option<DateTime<FixedOffset>> = library.value(iri.as_str(), "time")?;
            let path: Option<String> = if time.is_none() { library.value(iri.as_str(), "path")? } else { None };
            frames.push((path, Frame { id, time, kind: self.kinds.get(&id).copied().unwrap_or_default() }));
        }
        frames.sort_by(|a, b| (&a.0, a.1.time).cmp(&(&b.0, b.1.time)));
        Ok(frames.into_iter().map(|(_, frame)| frame).collect())
    }
}

//! The tree of events in memory, and each event's photos once they have been read.

use super::Lazy;
use crate::{
    error::LibraryError,
    graph::{Record, terms::DATA},
    model::{Instant, MediaKind, PhotoId, Position, lore},
    story::{Listed, StoredEvent, Story, Tree},
    workspace::Workspace,
};
use anyhow::Result;
use chrono::{DateTime, FixedOffset};
use itertools::Itertools;
use oxigraph::model::Literal;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use std::ops::{Deref, Range};

/// A photo, as far as a strip of thumbnails needs it.
#[derive(Clone, Copy)]
pub struct Frame {
    pub id: PhotoId,
    pub time: Option<DateTime<FixedOffset>>,
    pub kind: MediaKind,
}

impl From<&Listed> for Frame {
    fn from(photo: &Listed) -> Self {
        Self { id: photo.id, time: photo.time.map(|time| time.time), kind: photo.kind }
    }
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

/// The tree, with what is read of each event only when a page shows it.
pub struct EventTree {
    tree: Tree,
    details: Vec<Lazy<Detail>>,
    /// Videos and screenshots.
    kinds: FxHashMap<PhotoId, MediaKind>,
}

impl Deref for EventTree {
    type Target = Tree;

    fn deref(&self) -> &Tree {
        &self.tree
    }
}

impl EventTree {
    /// `events` are in the order of the story.
    pub fn of(workspace: &Workspace, events: Vec<StoredEvent>) -> Result<Self> {
        let mut kinds = FxHashMap::default();
        for kind in [MediaKind::Video, MediaKind::Screenshot] {
            let photos = workspace.graph.subjects(lore::mediaKind, &Literal::from(kind.to_string()))?;
            kinds.extend(photos.iter().filter_map(|photo| Some((Record::id_of(photo.as_str())?, kind))));
        }
        let details = events.iter().map(|_| Lazy::default()).collect();
        Ok(Self { tree: Tree::new(events), details, kinds })
    }

    /// The event that has, or used to have, this identifier.
    pub fn find(&self, workspace: &Workspace, id: &str) -> Result<usize> {
        let iri = format!("{DATA}event:{id}");
        let found = match self.at(&iri) {
            None => Story::of(&workspace.graph).follow_alias(&iri)?.and_then(|event| self.at(event.id.as_str())),
            found => found,
        };
        Ok(found.ok_or_else(|| LibraryError::NotFound(format!("event {id}")))?)
    }

    pub fn detail(&self, workspace: &Workspace, at: usize) -> Result<&Detail> {
        self.details[at].get(|| {
            let story = Story::of(&workspace.graph);
            let event = &self.events[at];
            Ok(Detail {
                frames: self.frames(workspace, story.own_photos(&event.id)?.into_iter())?,
                conditions: story.conditions(event)?.into_iter().map(|condition| condition.text).collect(),
                position: story.position(event.id.as_str())?,
            })
        })
    }

    /// The details of a stretch of the story.
    pub fn details(&self, workspace: &Workspace, events: Range<usize>) -> Result<Vec<&Detail>> {
        events.into_par_iter().map(|at| self.detail(workspace, at)).collect()
    }

    /// The photos of an event and its sub-events, in order of time.
    pub fn all_frames(&self, workspace: &Workspace, at: usize) -> Result<Vec<Frame>> {
        let frames = self.details(workspace, self.within(at))?.into_iter().flat_map(|detail| &detail.frames);
        Ok(frames.copied().sorted_by_key(|frame| (frame.time.is_none(), frame.instant())).collect())
    }

    /// Photos in order of time, and then those with none in order of path.
    pub fn frames(&self, workspace: &Workspace, photos: impl Iterator<Item = PhotoId>) -> Result<Vec<Frame>> {
        let mut frames = Vec::new();
        for id in photos {
            let iri = Record::iri(id);
            let time: Option<DateTime<FixedOffset>> = Story::of(&workspace.graph).value(iri.as_str(), lore::time)?;
            let path: Option<String> =
                if time.is_none() { Story::of(&workspace.graph).value(iri.as_str(), lore::path)? } else { None };
            frames.push((path, Frame { id, time, kind: self.kinds.get(&id).copied().unwrap_or_default() }));
        }
        frames.sort_by(|a, b| (&a.0, a.1.time).cmp(&(&b.0, b.1.time)));
        Ok(frames.into_iter().map(|(_, frame)| frame).collect())
    }
}

//! The photos of an event or of a device.

use super::{Role, StoredEvent, Story};
use crate::{
    graph::{Record, terms::iri},
    model::{Instant, PhotoId, lore},
};
use anyhow::{Context, Result};
use chrono::{DateTime, FixedOffset};
use itertools::Itertools;
use oxigraph::model::{NamedNode, vocab::rdf};
use rustc_hash::FxHashSet;

/// A photo of the story.
#[derive(Clone, PartialEq)]
pub struct Member {
    pub id: PhotoId,
    pub time: Option<Instant>,
    pub path: String,
    pub device: Option<String>,
}

impl Member {
    /// The last part of its path.
    pub fn file_name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

impl Story<'_> {
    /// The photos that are in an event and in none of its sub-events.
    pub fn own_photos(self, event: &NamedNode) -> Result<Vec<PhotoId>> {
        Ok(ids(self.graph.subjects(lore::witnesses, event)?))
    }

    /// The photos that are in no event.
    pub fn unsorted_photos(self) -> Result<Vec<PhotoId>> {
        let placed: FxHashSet<_> = self.matching(lore::witnesses, |_| true)?.into_iter().collect();
        let mut photos = self.graph.subjects(rdf::TYPE, &iri(lore::Photo))?;
        photos.retain(|photo| !placed.contains(photo));
        Ok(ids(photos))
    }

    /// The photos of an event and its sub-events, in order of time. An occasion inside a trip keeps its own.
    pub fn members(self, event: &StoredEvent) -> Result<Vec<Member>> {
        let mut pending = vec![event.id.clone()];
        let mut members = Vec::new();
        while let Some(event) = pending.pop() {
            for child in self.graph.subjects(lore::parent, &event)? {
                if !self.graph.node(child.as_str())?.is_a(lore::Occasion) {
                    pending.push(child);
                }
            }
            for photo in self.graph.subjects(lore::witnesses, &event)? {
                members.push(self.member(&photo)?);
            }
        }
        members.sort_by(|a, b| (a.time.is_none(), a.time, &a.path).cmp(&(b.time.is_none(), b.time, &b.path)));
        Ok(members)
    }

    /// The photo with an IRI.
    pub fn member(self, photo: &NamedNode) -> Result<Member> {
        let node = self.graph.node(photo.as_str())?;
        Ok(Member {
            id: Record::id_of(photo.as_str()).with_context(|| format!("{photo} is no photo"))?,
            time: node.get::<DateTime<FixedOffset>>(lore::time).map(|time| time.to_utc()),
            path: node.get(lore::path).unwrap_or_default(),
            device: node.get(lore::device),
        })
    }

    /// The event of a photo, passing over any part that it is in.
    pub fn tag_of(self, photo: PhotoId) -> Result<StoredEvent> {
        let innermost = self.find_event(Record::iri(photo).as_str())?;
        let tag = self.outward(innermost.id.as_str())?.into_iter().find(|event| event.role != Role::Part);
        Ok(tag.unwrap_or(innermost))
    }

    /// The nearest occasion that holds an event, or else its ordinary day.
    pub fn whole_of(self, event: &NamedNode) -> Result<Option<StoredEvent>> {
        Ok(self.outward(event.as_str())?.into_iter().find_or_last(StoredEvent::is_occasion))
    }

    /// Every device, by its name.
    pub fn all_devices(self) -> Result<Vec<(String, NamedNode)>> {
        let devices = self.graph.subjects(rdf::TYPE, &iri(lore::Device))?;
        devices.into_iter().map(|device| Ok((self.label(device.as_str())?, device))).collect()
    }

    /// The photos that a device took.
    pub fn taken_by(self, device: &NamedNode) -> Result<Vec<Member>> {
        self.graph.subjects(lore::device, device)?.iter().map(|photo| self.member(photo)).try_collect()
    }
}

fn ids(photos: Vec<NamedNode>) -> Vec<PhotoId> {
    photos.iter().filter_map(|photo| Record::id_of(photo.as_str())).collect()
}

//! The photos that a correction is about, as the story has them now.

use super::PhotoRef;
use crate::{
    graph::terms::core,
    library::{EventView, Library},
    model::{Instant, Term},
};
use anyhow::{Context, Result, bail, ensure};
use chrono::{DateTime, FixedOffset};
use itertools::Itertools;
use oxigraph::model::{NamedNode, vocab::rdf};

/// A photo of an event.
#[derive(Clone, PartialEq)]
pub struct Member {
    time: Option<Instant>,
    pub iri: NamedNode,
    pub reference: PhotoRef,
}

/// What an event is in the tree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    Occasion,
    Day,
    Tag,
    Part,
}

impl Library {
    /// The event of a photo, passing over any part that it is in.
    pub(super) fn tag_of(&self, photo: &str) -> Result<EventView> {
        let mut event = self.find_event(photo)?;
        while let (Sort::Part, Some(parent)) = (self.sort(&event)?, &event.parent) {
            event = self.event(parent)?;
        }
        Ok(event)
    }

    pub(super) fn sort(&self, event: &EventView) -> Result<Sort> {
        let node = self.graph.node(&event.id)?;
        let is_in_tag = node
            .text("parent")
            .map(|parent| self.graph.node(parent))
            .transpose()?
            .is_some_and(|parent| parent.text("plausibility").is_some());
        Ok(match (node.is_a("Occasion"), node.is_a("Day"), is_in_tag) {
            (true, ..) => Sort::Occasion,
            (_, true, _) => Sort::Day,
            (.., true) => Sort::Part,
            _ => Sort::Tag,
        })
    }

    pub(super) fn class_of(&self, event: &EventView) -> Result<String> {
        self.graph.node(&event.id)?.get("class").context("the event has no class")
    }

    /// The photos of an event and its sub-events, in order of time.
    pub(super) fn members(&self, event: &EventView) -> Result<Vec<Member>> {
        let id = NamedNode::new_unchecked(&event.id);
        let mut events = vec![id];
        let mut at = 0;
        while let Some(parent) = events.get(at) {
            for child in self.graph.subjects("parent", parent)? {
                // An occasion inside a trip has its own corrections.
                if !self.graph.node(child.as_str())?.is_a("Occasion") {
                    events.push(child);
                }
            }
            at += 1;
        }
        let photos: Vec<NamedNode> =
            events.iter().map(|event| self.graph.subjects("witnesses", event)).flatten_ok().try_collect()?;
        let mut members: Vec<Member> = photos.into_iter().map(|photo| self.member(photo)).try_collect()?;
        members.sort_by(|a, b| {
            (a.time.is_none(), a.time, &a.reference.path).cmp(&(b.time.is_none(), b.time, &b.reference.path))
        });
        Ok(members)
    }

    pub(super) fn member(&self, iri: NamedNode) -> Result<Member> {
        let node = self.graph.node(iri.as_str())?;
        let reference = PhotoRef {
            id: Term::new(iri.as_str()).name().to_owned(),
            path: node.get("path").unwrap_or_default(),
            ..PhotoRef::default()
        };
        Ok(Member { time: node.get::<DateTime<FixedOffset>>("time").map(|time| time.to_utc()), iri, reference })
    }

    pub(super) fn timed(&self, photo: &str) -> Result<Member> {
        Some(self.member(self.find_photo(photo)?)?)
            .filter(|member| member.time.is_some())
            .with_context(|| format!("{photo} has no time to correct"))
    }

    /// One photo, or for a device's name one from each week in which it was used.
    pub(super) fn clock_photos(&self, name: &str) -> Result<Vec<Member>> {
        let devices: Vec<_> = self.graph.subjects(rdf::TYPE, &core("Device"))?;
        let labels: Vec<_> = devices.iter().map(|device| self.label(device.as_str())).try_collect()?;
        let photos = match labels.iter().position(|label| label.eq_ignore_ascii_case(name)) {
            Some(at) => self.graph.subjects("device", &devices[at])?,
            None if self.find_photo(name).is_ok() => return Ok(vec![self.timed(name)?]),
            None => {
                bail!("`{name}` is neither a photo nor a device; the devices are {}", labels.iter().sorted().join(", "))
            }
        };
        let members: Vec<Member> = photos.into_iter().map(|photo| self.member(photo)).try_collect()?;
        let weekly = members
            .into_iter()
            .filter(|member| member.time.is_some())
            .unique_by(|member| member.time.map(|time| time.timestamp() / (7 * 86_400)))
            .collect_vec();
        ensure!(!weekly.is_empty(), "{name} wrote no times");
        Ok(weekly)
    }
}

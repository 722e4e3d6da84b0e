//! An event as a nested timeline, and one of its photos.

use super::{
    NotFound, Site,
    index::{Frame, Index},
    paged, spread,
};
use crate::{
    graph::Record,
    library::{EventView, Library},
    model::{MediaKind, PhotoId},
    pages::Page,
};
use anyhow::Result;
use itertools::Itertools;
use serde_json::{Value, json};
use std::path::Path;

pub const PHOTOS_A_PAGE: usize = 600;
/// A timeline shares about this many thumbnails among its events, within the limits for one event.
const THUMBNAILS: usize = 900;
const FEWEST: usize = 3;
const MOST: usize = 11;
/// A photo can be moved to this many events on each side of its own.
const NEIGHBOURS: usize = 8;

/// Thumbnails of some of the photos, and the list of them all through which the viewer steps.
pub fn strip(frames: &[Frame], shown: usize) -> Value {
    // The tile that says how many more there are takes the room of one.
    let shown = if frames.len() <= shown + 1 { frames.len() } else { shown };
    let line = |frame: &Frame| {
        let time = frame.time.map(|time| time.format("%Y-%m-%dT%H:%M:%S").to_string());
        format!("{} {} {}", frame.id, frame.kind, time.unwrap_or_default())
    };
    json!({
        "shown": spread(frames, shown).map(Frame::json).collect_vec(),
        "more": frames.len() - shown,
        "all": frames.iter().map(line).join(","),
    })
}

/// How a timeline presents events.
pub trait Telling {
    fn event(&self, at: usize) -> Value;
    fn strip(&self, frames: &[Frame]) -> Value;
}

struct Sampled<'a> {
    index: &'a Index,
    shown: usize,
}

impl Telling for Sampled<'_> {
    fn event(&self, at: usize) -> Value {
        json!(self.index.events[at])
    }

    fn strip(&self, frames: &[Frame]) -> Value {
        strip(frames, self.shown)
    }
}

impl Index {
    /// Events with their sub-events, each with a sample of its photos.
    pub(super) fn branches(&self, library: &Library, events: &[usize]) -> Result<Vec<Value>> {
        let mut count = 1;
        for &at in events {
            count += self.details(library, self.within(at))?.len();
        }
        let telling = Sampled { index: self, shown: (THUMBNAILS / count).clamp(FEWEST, MOST) };
        events.iter().map(|&at| self.branch(library, at, &telling)).collect()
    }

    pub(super) fn branch(&self, library: &Library, at: usize, telling: &dyn Telling) -> Result<Value> {
        let detail = self.detail(library, at)?;
        let children: Vec<_> = self.children(at).map(|child| self.branch(library, child, telling)).try_collect()?;
        // `json!` would copy each value at every level of the tree.
        let mut branch = json!({ "sort": self.sort(at), "conditions": detail.conditions });
        branch["event"] = telling.event(at);
        branch["strip"] = telling.strip(&detail.frames);
        branch["children"] = children.into();
        Ok(branch)
    }

    /// The nearest events before and after one that are of a kind.
    pub(super) fn around(&self, at: usize, count: usize, fits: impl Fn(usize) -> bool) -> [Vec<&EventView>; 2] {
        let before = (0..at).rev().filter(|&other| fits(other)).take(count).collect_vec();
        let after = (self.within(at).end..self.events.len()).filter(|&other| fits(other)).take(count);
        [before.into_iter().rev().map(|at| &self.events[at]).collect(), after.map(|at| &self.events[at]).collect()]
    }
}

impl Site {
    /// The IRI of the event that has, or used to have, an identifier.
    pub fn event_iri(&self, id: &str) -> Result<&str> {
        Ok(&self.index.events[self.index.find(&self.library, id)?].id)
    }

    /// An event: its timeline, and one page of the photos that are in none of its sub-events.
    pub fn story(&self, id: &str, page: usize) -> Result<Page> {
        let (index, library) = (&self.index, &self.library);
        let at = index.find(library, id)?;
        let details = index.details(library, index.within(at))?;
        let (frames, pager) = paged(&details[0].frames, page, PHOTOS_A_PAGE);
        let data = json!({
            "event": index.events[at],
            "sort": index.sort(at),
            "trail": index.trail(at),
            "people": index.people(at),
            "conditions": details[0].conditions,
            "has_map": details.iter().any(|detail| detail.position.is_some()),
            "own": strip(frames, PHOTOS_A_PAGE),
            "pager": pager,
            "targets": self.targets(at),
        });
        Ok(Page::new("story.html", data).with("branches", index.branches(library, &index.children(at).collect_vec())?))
    }

    /// A photo, with what is known about it and the corrections that start from it.
    pub fn photo(&self, photo: PhotoId) -> Result<Page> {
        let (index, library) = (&self.index, &self.library);
        let node = library.graph.node(Record::iri(photo).as_str())?;
        let path = Path::new(node.text("path").ok_or_else(|| NotFound(format!("photo {photo}")))?);
        let at = node.text("witnesses").and_then(|event| index.at(event));
        let events = at.into_iter().flat_map(|at| index.outward(at)).collect_vec();
        let can_split = events.iter().filter(|&&at| matches!(index.sort(at), "tag" | "occasion"));
        let mut data = json!({
            "id": photo.to_string(),
            "iri": Record::iri(photo).as_str(),
            "name": path.file_name().map(|name| name.to_string_lossy()),
            "is_video": node.get("mediaKind") == Some(MediaKind::Video),
            "paths": node.all("path"),
            "keywords": node.all("keyword"),
            "people": node.all("taggedPerson"),
            "device": node.text("device").map(|device| library.label(device)).transpose()?,
            "trail": events.iter().rev().map(|&at| &index.events[at]).collect_vec(),
            "can_split": can_split.map(|&at| &index.events[at]).collect_vec(),
            "targets": at.map(|at| self.targets(at)),
        });
        for name in ["caption", "localTime", "cameraTime", "positionSource", "versionOf"] {
            data[name] = node.text(name).into();
        }
        for name in ["latitude", "longitude", "exposureTime", "fNumber", "iso", "focalLength"] {
            data[name] = node.get::<f64>(name).into();
        }
        Ok(Page::new("photo.html", data))
    }

    /// The events to which the photos of one can be moved.
    fn targets(&self, at: usize) -> Vec<&EventView> {
        self.index.around(at, NEIGHBOURS, |other| self.index.sort(other) == "tag").concat()
    }
}

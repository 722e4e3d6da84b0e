//! An event as a nested timeline, and one of its photos.

use super::{
    Page, Site, paged, spread,
    tree::{EventTree, Frame},
};
use crate::{
    error::LibraryError,
    graph::Record,
    model::{MediaKind, PhotoId, lore},
    story::{Role, StoredEvent, Story},
    workspace::Workspace,
};
use anyhow::Result;
use chrono::TimeDelta;
use itertools::Itertools;
use serde_json::{Value, json};
use std::path::Path;

pub const PHOTOS_A_PAGE: usize = 600;
/// A timeline shares about this many thumbnails among its events, within the limits for one event.
const THUMBNAILS: usize = 900;
const FEWEST: usize = 3;
const MOST: usize = 11;
/// A photo can be moved to this many events on each side of its own, if they are this near.
const NEIGHBOURS: usize = 10;
pub const NEARBY_EVENT: TimeDelta = TimeDelta::days(2);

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
pub trait Presenter {
    fn event(&self, at: usize) -> Value;
    fn strip(&self, frames: &[Frame]) -> Value;
}

struct Sampled<'a> {
    tree: &'a EventTree,
    shown: usize,
}

impl Presenter for Sampled<'_> {
    fn event(&self, at: usize) -> Value {
        json!(self.tree.events[at])
    }

    fn strip(&self, frames: &[Frame]) -> Value {
        strip(frames, self.shown)
    }
}

impl EventTree {
    /// Events with their sub-events, each with a sample of its photos.
    pub(super) fn branches(&self, workspace: &Workspace, events: &[usize]) -> Result<Vec<Value>> {
        let mut count = 1;
        for &at in events {
            count += self.details(workspace, self.within(at))?.len();
        }
        let presenter = Sampled { tree: self, shown: (THUMBNAILS / count).clamp(FEWEST, MOST) };
        events.iter().map(|&at| self.branch(workspace, at, &presenter)).collect()
    }

    pub(super) fn branch(&self, workspace: &Workspace, at: usize, presenter: &dyn Presenter) -> Result<Value> {
        let detail = self.detail(workspace, at)?;
        let children: Vec<_> = self.children(at).map(|child| self.branch(workspace, child, presenter)).try_collect()?;
        // `json!` would copy each value at every level of the tree.
        let mut branch = json!({ "sort": self.events[at].role, "conditions": detail.conditions });
        branch["event"] = presenter.event(at);
        branch["strip"] = presenter.strip(&detail.frames);
        branch["children"] = children.into();
        Ok(branch)
    }

    /// The nearest events before and after one that are of a kind.
    pub(super) fn around(
        &self,
        at: usize,
        count: usize,
        reach: TimeDelta,
        fits: impl Fn(usize) -> bool,
    ) -> Vec<&StoredEvent> {
        let is_near = |other: &usize| {
            let spans = self.events[at].span.zip(self.events[*other].span);
            let is_beside = self.outward(at).last() == self.outward(*other).last();
            spans.map_or(is_beside, |(own, other)| own.interval().gap(other.interval()) <= reach)
        };
        let before = (0..at).rev().filter(|&other| fits(other)).take(count).collect_vec();
        let after = (self.within(at).end..self.events.len()).filter(|&other| fits(other)).take(count);
        before.into_iter().rev().chain(after).filter(is_near).map(|at| &self.events[at]).collect()
    }
}

impl Site {
    /// The IRI of the event that has, or used to have, an identifier.
    pub fn event_iri(&self, id: &str) -> Result<&str> {
        Ok(self.tree.events[self.tree.find(&self.workspace, id)?].id.as_str())
    }

    /// An event: its timeline, and one page of the photos that are in none of its sub-events.
    pub fn timeline(&self, id: &str, page: usize) -> Result<Page> {
        let Self { tree, workspace, .. } = self;
        let at = tree.find(workspace, id)?;
        let details = tree.details(workspace, tree.within(at))?;
        let (frames, pager) = paged(&details[0].frames, page, PHOTOS_A_PAGE);
        let data = json!({
            "event": tree.events[at],
            "sort": tree.events[at].role,
            "trail": tree.trail(at),
            "people": tree.people(at),
            "conditions": details[0].conditions,
            "has_map": details.iter().any(|detail| detail.position.is_some()),
            "own": strip(frames, PHOTOS_A_PAGE),
            "pager": pager,
            "targets": self.targets(at),
            "around": self.neighbours(at),
        });
        Ok(Page::new("story.html", data).with("branches", tree.branches(workspace, &tree.children(at).collect_vec())?))
    }

    /// A photo, with what is known about it and the corrections that start from it.
    pub fn photo(&self, photo: PhotoId) -> Result<Page> {
        let Self { tree, workspace, .. } = self;
        let node = workspace.graph.node(Record::iri(photo).as_str())?;
        let path = Path::new(node.text(lore::path).ok_or_else(|| LibraryError::NotFound(format!("photo {photo}")))?);
        let at = node.text(lore::witnesses).and_then(|event| tree.at(event));
        let events = at.into_iter().flat_map(|at| tree.outward(at)).collect_vec();
        let can_split = events.iter().filter(|&&at| matches!(tree.events[at].role, Role::Tag | Role::Occasion));
        let mut data = json!({
            "id": photo.to_string(),
            "iri": Record::iri(photo).as_str(),
            "name": path.file_name().map(|name| name.to_string_lossy()),
            "is_video": node.get(lore::mediaKind) == Some(MediaKind::Video),
            "paths": node.all(lore::path),
            "keywords": node.all(lore::keyword),
            "people": node.all(lore::taggedPerson),
            "device": node.text(lore::device).map(|device| Story::of(&workspace.graph).label(device)).transpose()?,
            "trail": events.iter().rev().map(|&at| &tree.events[at]).collect_vec(),
            "can_split": can_split.map(|&at| &tree.events[at]).collect_vec(),
            "targets": at.map(|at| self.targets(at)),
            "around": at.map(|at| self.photos_around(photo, at)).transpose()?,
            "is_missing": !node.all(lore::path).iter().any(|path| Path::new(path).exists()),
        });
        for predicate in [lore::caption, lore::localTime, lore::cameraTime, lore::positionSource, lore::versionOf] {
            data[predicate.name()] = node.text(predicate).into();
        }
        for predicate in
            [lore::latitude, lore::longitude, lore::exposureTime, lore::fNumber, lore::iso, lore::focalLength]
        {
            data[predicate.name()] = node.get::<f64>(predicate).into();
        }
        Ok(Page::new("photo.html", data))
    }

    /// The events of the same sort before and after one, across occasions too.
    fn neighbours(&self, at: usize) -> Value {
        let events = &self.tree.events;
        let is_alike = |other: &usize| events[*other].role == events[at].role;
        let link =
            |at: usize| json!({ "address": format!("/event/{}", events[at].short_id()), "name": events[at].label });
        json!({
            "previous": (0..at).rev().find(is_alike).map(link),
            "next": (at + 1..events.len()).find(is_alike).map(link),
        })
    }

    /// The photos before and after one of an event, in its occasion or day and then in the next.
    fn photos_around(&self, photo: PhotoId, at: usize) -> Result<Value> {
        let Self { tree, workspace, .. } = self;
        let root = |at: usize| tree.outward(at).last().unwrap_or(at);
        let own = tree.within(root(at));
        let frames = tree.all_frames(workspace, own.start)?;
        let Some(rank) = frames.iter().position(|frame| frame.id == photo) else { return Ok(Value::Null) };
        let mut beside = [rank.checked_sub(1), Some(rank + 1)].map(|rank| frames.get(rank?).copied());
        if let (None, Some(before)) = (beside[0], own.start.checked_sub(1)) {
            beside[0] = tree.all_frames(workspace, root(before))?.last().copied();
        }
        if beside[1].is_none() && own.end < tree.events.len() {
            beside[1] = tree.all_frames(workspace, own.end)?.first().copied();
        }
        let link = |frame: Frame, name| json!({ "address": format!("/photo/{}", frame.id), "name": name });
        Ok(
            json!({ "previous": beside[0].map(|it| link(it, "Previous")), "next": beside[1].map(|it| link(it, "Next")) }),
        )
    }

    /// The events to which the photos of one can be moved.
    fn targets(&self, at: usize) -> Vec<&StoredEvent> {
        self.tree.around(at, NEIGHBOURS, NEARBY_EVENT, |other| !self.tree.events[other].role.is_occasion_or_day())
    }
}

//! Picking the photo of another camera that was taken at the same moment as one.

use super::{Page, Site, paged, tree::Frame};
use crate::{
    error::LibraryError,
    graph::Record,
    model::{PhotoId, lore},
};
use anyhow::Result;
use chrono::{DateTime, FixedOffset};
use itertools::Itertools;
use serde_json::json;

const PHOTOS_A_PAGE: usize = 60;

impl Site {
    /// A photo beside the other devices' photos of an occasion, its own unless one is named. It opens on the page
    /// with its own time.
    pub fn same_moment(&self, photo: PhotoId, within: Option<&str>, page: Option<usize>) -> Result<Page> {
        let Self { tree, workspace, .. } = self;
        let node = workspace.graph.node(Record::iri(photo).as_str())?;
        let own = node.text(lore::witnesses).and_then(|event| tree.at(event));
        let own = own.ok_or_else(|| LibraryError::NotFound(format!("photo {photo} in an event")))?;
        let whole = tree.outward(own).find_or_last(|&at| tree.events[at].is_occasion()).unwrap_or(own);
        let at = within.map_or(Ok(whole), |id| tree.find(workspace, id))?;

        let of = |frame: &Frame, property| self.story().value::<String>(Record::iri(frame.id).as_str(), property);
        let mut others = Vec::new();
        for frame in tree.all_frames(workspace, at)?.into_iter().filter(|frame| frame.time.is_some()) {
            let device = of(&frame, lore::device)?.filter(|device| Some(device.as_str()) != node.text(lore::device));
            others.extend(device.map(|device| (frame, device)));
        }
        let time: Option<DateTime<FixedOffset>> = node.get(lore::time);
        let nearest = others.partition_point(|(frame, _)| frame.time < time) / PHOTOS_A_PAGE + 1;
        let (shown, pager) = paged(&others, page.unwrap_or(nearest), PHOTOS_A_PAGE);
        let other = |(frame, device): &(Frame, String)| {
            let (time, device) = (of(frame, lore::localTime)?, self.story().label(device)?);
            Ok(json!({ "id": frame.id.to_string(), "time": time, "device": device }))
        };
        let is_offered = |other: &usize| [at, whole].contains(other) || tree.events[*other].is_occasion();
        let data = json!({
            "id": photo.to_string(),
            "time": node.text(lore::localTime),
            "device": node.text(lore::device).map(|device| self.story().label(device)).transpose()?,
            "event": tree.events[at],
            "occasions": (0..tree.events.len()).filter(is_offered).map(|at| &tree.events[at]).collect_vec(),
            "others": shown.iter().map(other).collect::<Result<Vec<_>>>()?,
            "pager": pager,
        });
        Ok(Page::new("moment.html", data))
    }
}

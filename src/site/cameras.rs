//! The cameras of an occasion, with their clocks before and after repair.

use super::{Page, Site, paged, spread, tree::Frame};
use crate::{graph::Record, model::lore, story::ClockView};
use anyhow::Result;
use chrono::{DateTime, NaiveDateTime};
use itertools::Itertools;
use rayon::prelude::*;
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// The lanes of an occasion show at most this many photos between them.
const TICKS: usize = 1200;
const PAIRS: usize = 4;
const OCCASIONS_A_PAGE: usize = 30;
/// The labels on the axis of time.
const MARKS: i64 = 4;

/// A photo, with its time as the camera wrote it and as it is now.
type Tick = (Frame, Option<[NaiveDateTime; 2]>);

impl Site {
    pub(super) fn clocks(&self) -> Result<&Vec<ClockView>> {
        self.clocks.get(|| self.story().clocks())
    }

    /// The occasions that have several cameras or a repaired clock, the latest first.
    pub fn cameras(&self, page: usize) -> Result<Page> {
        let by_occasion = self.clocks()?.iter().into_group_map_by(|clock| self.tree.at(&clock.occasion_id));
        let occasions = by_occasion
            .into_iter()
            .filter(|(_, clocks)| clocks.len() > 1 || clocks[0].offset_s != 0)
            .filter_map(|(at, clocks)| Some((&self.tree.events[at?], clocks)))
            .sorted_by(|a, b| (b.0.start(), &b.0.id).cmp(&(a.0.start(), &a.0.id)))
            .collect_vec();
        let (shown, pager) = paged(&occasions, page, OCCASIONS_A_PAGE);
        let shown = shown.iter().map(|(event, clocks)| json!({ "event": event, "clocks": clocks }));
        Ok(Page::new("cameras.html", json!({ "occasions": shown.collect_vec(), "pager": pager })))
    }

    /// One lane for each device of an occasion, and the pairs of photos that show each offset.
    pub fn lanes(&self, id: &str) -> Result<Page> {
        let at = self.tree.find(&self.workspace, id)?;
        let (event, lanes) = (&self.tree.events[at], self.read_lanes(at)?);
        let times = lanes.values().flatten().filter_map(|(_, times)| *times).collect_vec();
        let axis = Axis::over(&times);
        let mut clocks = self.clocks()?.iter().filter(|clock| clock.occasion_id == event.id.as_str()).collect_vec();
        clocks.sort_by_key(|clock| (clock.offset_s == 0, &clock.device));
        let lane = |(device, photos): (&String, &Vec<Tick>)| {
            let track = |side: usize| axis.track(photos.iter().filter_map(|(_, times)| Some((*times)?[side])));
            let is_moved = clocks.iter().any(|clock| clock.device == *device && clock.offset_s != 0);
            json!({ "device": device, "tracks": [track(0), track(1)], "is_moved": is_moved })
        };
        let clock = |clock: &&ClockView| {
            let side = |path: &String| self.moment(path);
            let pairs: Vec<_> = clock
                .pairs
                .iter()
                .take(PAIRS)
                .map(|pair| anyhow::Ok([side(&pair[0])?, side(&pair[1])?]))
                .try_collect()?;
            let timed = lanes.get(&clock.device).into_iter().flatten().filter(|(_, times)| times.is_some());
            let photo = clock.member.or(spread(&timed.collect_vec(), 1).next().map(|(frame, _)| frame.id));
            let time = photo.map(|it| self.story().value::<String>(Record::iri(it).as_str(), lore::localTime));
            let photo =
                photo.zip(time.transpose()?.flatten()).map(|(id, time)| json!({ "id": id.to_string(), "time": time }));
            anyhow::Ok(json!({ "clock": clock, "pairs": pairs, "photo": photo }))
        };
        let data = json!({
            "event": event,
            "trail": self.tree.trail(at),
            "lanes": lanes.iter().map(lane).collect_vec(),
            "marks": axis.marks(),
            "clocks": clocks.iter().map(clock).collect::<Result<Vec<_>>>()?,
        });
        Ok(Page::new("clocks.html", data))
    }

    fn read_lanes(&self, at: usize) -> Result<BTreeMap<String, Vec<Tick>>> {
        let frames = self.tree.all_frames(&self.workspace, at)?;
        let read = |frame: &Frame| {
            let iri = Record::iri(frame.id);
            let device: Option<String> = self.story().value(iri.as_str(), lore::device)?;
            let written = self.story().value::<String>(iri.as_str(), lore::cameraTime)?;
            let written = written.and_then(|time| time.get(..19)?.parse::<NaiveDateTime>().ok());
            let times = frame.time.map(|time| [written.unwrap_or(time.naive_local()), time.naive_local()]);
            Ok((device.unwrap_or_default(), (*frame, times)))
        };
        let photos: Vec<_> = spread(&frames, TICKS).collect_vec().into_par_iter().map(read).collect::<Result<_>>()?;
        let lanes = photos.into_iter().into_group_map().into_iter();
        lanes.map(|(device, photos)| Ok((self.story().label(&device)?, photos))).collect()
    }

    /// One side of a pair.
    fn moment(&self, path: &str) -> Result<Value> {
        let Some(id) = self.story().photo_with_path(path)? else { return Ok(json!({})) };
        let node = self.workspace.graph.node(Record::iri(id).as_str())?;
        Ok(json!({
            "id": id.to_string(),
            "device": node.text(lore::device).map(|device| self.story().label(device)).transpose()?,
            "written": node.text(lore::cameraTime).or(node.text(lore::localTime)),
        }))
    }
}

/// A stretch of wall-clock time in seconds, drawn from 0 to 1000.
#[derive(Clone, Copy)]
struct Axis {
    start: i64,
    length: i64,
}

impl Axis {
    /// Spans the times, short of those so far from the bulk of the repaired ones that the rest would be one line.
    fn over(times: &[[NaiveDateTime; 2]]) -> Self {
        let repaired = times.iter().map(|times| seconds(times[1])).sorted().collect_vec();
        let quartile = |rank: usize| repaired.get(repaired.len() * rank / 4).copied().unwrap_or_default();
        let reach = 3 * (quartile(3) - quartile(1)).max(3600);
        let near = times.iter().flatten().copied().map(seconds);
        let near = near.filter(|time| (quartile(1) - reach..=quartile(3) + reach).contains(time));
        let (start, end) = near.minmax().into_option().unwrap_or_default();
        Self { start, length: (end - start).max(60) }
    }

    /// An SVG path with a tick for each time, and the furthest time beyond each end.
    fn track(self, times: impl Iterator<Item = NaiveDateTime>) -> Value {
        let times = times.sorted().collect_vec();
        let is_inside = |time: &&NaiveDateTime| (0..=self.length).contains(&(seconds(**time) - self.start));
        let places = times.iter().filter(is_inside).map(|&time| (seconds(time) - self.start) * 1000 / self.length);
        json!({
            "ticks": places.dedup().map(|x| format!("M{x} 4v14")).join(""),
            "earliest": times.first().filter(|&&time| seconds(time) < self.start),
            "latest": times.last().filter(|&&time| seconds(time) > self.start + self.length),
        })
    }

    fn marks(self) -> Vec<String> {
        let format = if self.length < 30 * 86_400 { "%-d %b %H:%M" } else { "%-d %b %Y" };
        let mark = |step: i64| DateTime::from_timestamp(self.start + self.length * step / (MARKS - 1), 0);
        (0..MARKS).filter_map(mark).map(|time| time.format(format).to_string()).collect()
    }
}

fn seconds(wall: NaiveDateTime) -> i64 {
    wall.and_utc().timestamp()
}

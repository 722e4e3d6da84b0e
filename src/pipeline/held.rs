//! Keeps the other events as they are when a correction takes photos from one occasion to another.
//!
//! Boundaries depend on an occasion as a whole. So they are found among the photos that it had before.

use super::{Groups, Run, ShotGroup, partition::Partition};
use crate::{
    captures::CaptureId,
    narrate::{Occasion, Pins, narrate},
    sources::Bucket,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// For each capture, one that stands for its event.
pub type Events = FxHashMap<CaptureId, CaptureId>;

/// The captures of the corrected events that have been gathered from several occasions.
pub fn touched(before: &Partition, after: &Partition, run: &Run) -> FxHashSet<CaptureId> {
    let pinned = || run.stated.events.of_capture.iter();
    let moved = pinned().filter(|(capture, _)| before.occasion_of[**capture] != after.occasion_of[**capture]);
    let pins: FxHashSet<_> = moved.map(|(_, pin)| pin).collect();
    pinned().filter(|(_, pin)| pins.contains(pin)).map(|(capture, _)| *capture).collect()
}

/// The uncorrected events of the groups that hold any of some captures.
pub fn events(groups: &Groups, touched: &FxHashSet<CaptureId>, run: &Run, bucket: &mut Bucket) -> Events {
    let mut events = Events::default();
    for group in groups.iter().filter(|group| group.captures.iter().any(|capture| touched.contains(capture))) {
        let narrative = narrate(Occasion { pins: &Pins::default(), ..group.occasion(run.ontology) }, Some(bucket));
        let mut pending: Vec<_> = narrative.roots.iter().collect();
        while let Some(event) = pending.pop() {
            let captures = || event.all_shots().map(|shot| group.captures[shot]);
            match captures().min().filter(|_| event.tag.is_some()) {
                Some(first) => events.extend(captures().map(|capture| (capture, first))),
                None => pending.extend(&event.children),
            }
        }
    }
    events
}

/// Has a group keep those events.
pub fn hold(group: &mut ShotGroup, events: &Events) {
    let mut firsts = FxHashMap::default();
    let held = group
        .captures
        .iter()
        .enumerate()
        .map(|(shot, capture)| Some(*firsts.entry(events.get(capture)?).or_insert(shot)));
    let held: Vec<_> = held.collect();
    if !firsts.is_empty() {
        group.pins.held = held;
    }
}

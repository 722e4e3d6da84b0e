//! One capture on the timeline, with its settled time and position.

use super::{DeviceId, Fix, Instant, LocalTime, Located, Photo};
use chrono::TimeDelta;
use std::collections::BTreeMap;

/// A capture as the algorithms see it.
#[derive(Clone, Debug)]
pub struct Shot<'a> {
    /// What its files say.
    pub photo: &'a Photo,
    /// The device that took it.
    pub device: DeviceId,
    /// The number in its file name.
    pub frame: Option<u64>,
    /// What must be added to the device's clock.
    pub correction: TimeDelta,
    /// The corrected local time.
    pub time: Option<LocalTime>,
    /// The best known position.
    pub located: Option<Located>,
    /// A fix too wide to be a position. It still tells the town and the zone.
    pub rough: Option<Fix>,
    /// Shared by the devices that are shown to be together.
    pub party: usize,
}

impl<'a> Shot<'a> {
    /// A capture of which nothing is settled yet.
    pub fn new(photo: &'a Photo, device: DeviceId, frame: Option<u64>) -> Self {
        Self { photo, device, frame, correction: TimeDelta::zero(), time: None, located: None, rough: None, party: 0 }
    }

    /// Its place on the shared timeline.
    pub fn instant(&self) -> Option<Instant> {
        self.time.map(LocalTime::instant)
    }

    /// The trusted or inferred fix.
    pub fn fix(&self) -> Option<Fix> {
        self.located.map(|located| located.fix)
    }

    /// Any fix, however wide.
    pub fn whereabouts(&self) -> Option<Fix> {
        self.fix().or(self.rough)
    }

    /// Sorts by time, then by frame, whatever order the files came in. Shots with no time come first.
    pub fn order(&self) -> impl Ord + use<'a> {
        (self.instant(), self.frame, self.photo.path.file_name(), self.photo.id)
    }
}

/// Each device's shots as indices in [`Shot::order`], the devices sorted by name.
pub fn by_device(shots: &[Shot]) -> Vec<Vec<usize>> {
    let mut devices: BTreeMap<&DeviceId, Vec<usize>> = BTreeMap::new();
    for (index, shot) in shots.iter().enumerate() {
        devices.entry(&shot.device).or_default().push(index);
    }
    let mut rolls: Vec<_> = devices.into_values().collect();
    // Times seldom tie, and the rest of the order is dear.
    let compare = |a: usize, b: usize| {
        shots[a].instant().cmp(&shots[b].instant()).then_with(|| shots[a].order().cmp(&shots[b].order()))
    };
    for roll in &mut rolls {
        roll.sort_by(|&a, &b| compare(a, b));
    }
    rolls
}

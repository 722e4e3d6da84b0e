//! One capture on the timeline, with its settled time and position.

use super::{CameraTime, DeviceId, Fix, Instant, LocalTime, Located, Photo, day_of};
use chrono::{NaiveDate, TimeDelta};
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
    /// Whether it was taken on an ordinary day at a spot where many are, such as home.
    pub is_at_haunt: bool,
}

impl<'a> Shot<'a> {
    /// A capture of which nothing is settled yet.
    pub fn new(photo: &'a Photo, device: DeviceId, frame: Option<u64>) -> Self {
        Self {
            photo,
            device,
            frame,
            correction: TimeDelta::zero(),
            time: None,
            located: None,
            rough: None,
            party: 0,
            is_at_haunt: false,
        }
    }

    /// Its place on the shared timeline.
    pub fn instant(&self) -> Option<Instant> {
        self.time.map(LocalTime::instant)
    }

    /// The day that it belongs to, which is known of some shots that have no time.
    pub fn day(&self) -> Option<NaiveDate> {
        self.bare_day().or_else(|| self.time.map(|time| day_of(time.time.naive_local())))
    }

    /// The day of a shot that has a date and no time.
    pub fn bare_day(&self) -> Option<NaiveDate> {
        if let Some(CameraTime::Day(day)) = self.photo.camera_time { Some(day) } else { None }
    }

    /// Its time, or noon if it has only a date.
    pub fn approximate_time(&self) -> Option<LocalTime> {
        self.time.or_else(|| Some(LocalTime::floating(self.bare_day()?.and_hms_opt(12, 0, 0)?)))
    }

    /// The trusted or inferred fix.
    pub fn fix(&self) -> Option<Fix> {
        self.located.map(|located| located.fix)
    }

    /// Any fix, however wide.
    pub fn whereabouts(&self) -> Option<Fix> {
        self.fix().or(self.rough)
    }

    /// Sorts by time or day, then by frame, whatever order the files came in. Shots with no time come first.
    pub fn order(&self) -> impl Ord + use<'a> {
        (self.instant(), self.bare_day(), self.frame, self.photo.path.file_name(), self.photo.id)
    }
}

/// Each device's shots as indices in [`Shot::order`], the devices sorted by name.
pub fn by_device(shots: &[Shot]) -> Vec<Vec<usize>> {
    some_by_device(shots, 0..shots.len())
}

/// The same for some of the shots.
pub fn some_by_device(shots: &[Shot], members: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
    let mut devices: BTreeMap<&DeviceId, Vec<_>> = BTreeMap::new();
    for index in members {
        devices.entry(&shots[index].device).or_default().push((shots[index].instant(), index));
    }
    let roll = |mut roll: Vec<(Option<Instant>, usize)>| {
        // Times seldom tie, and the rest of the order is dear.
        roll.sort_by(|a, b| a.0.cmp(&b.0).then_with(|| shots[a.1].order().cmp(&shots[b.1].order())));
        roll.into_iter().map(|(_, index)| index).collect()
    };
    devices.into_values().map(roll).collect()
}

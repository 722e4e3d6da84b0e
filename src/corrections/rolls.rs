//! The stretch of a device's use that a correction of its clock applies to.

use crate::{
    captures::{CaptureId, Captures, settle_own},
    model::{CameraTime, DeviceId, Photo, Shot},
};
use chrono::{NaiveDateTime, TimeDelta};
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// A correction of a clock holds on both sides of its photo until the device rests this long.
const REST: TimeDelta = TimeDelta::days(14);
/// A device in daily use is set right by itself or its owner within this.
const FURTHEST: TimeDelta = TimeDelta::days(45);

/// Each device's captures by their clock's reading, sorted when they are first asked for.
pub struct Rolls<'a> {
    captures: &'a Captures,
    /// The times that some captures had before their files were given others.
    pub former: FxHashMap<CaptureId, CameraTime>,
    sorted: FxHashMap<&'a DeviceId, Vec<(NaiveDateTime, CaptureId)>>,
}

impl<'a> Rolls<'a> {
    pub fn new(captures: &'a Captures, former: FxHashMap<CaptureId, CameraTime>) -> Self {
        Self { captures, former, sorted: FxHashMap::default() }
    }

    /// The captures of one device around one of them. It is empty if that has no time.
    pub fn stretch(&mut self, anchor: CaptureId) -> Vec<CaptureId> {
        let Captures { photos, devices, .. } = self.captures;
        let time = |capture: CaptureId| self.former.get(&capture).copied().or(photos[capture].camera_time);
        let timed = |capture: CaptureId| Some((time(capture)?.reading()?, capture));
        let Some(middle) = timed(anchor) else { return Vec::new() };
        let roll = self.sorted.entry(&devices[anchor]).or_insert_with(|| {
            devices.keys().filter(|&capture| devices[capture] == devices[anchor]).filter_map(timed).sorted().collect()
        });
        let from = roll.partition_point(|(time, _)| middle.0 - *time > FURTHEST);
        let near = &roll[from..roll.partition_point(|(time, _)| *time - middle.0 <= FURTHEST)];
        let stretch = near.chunk_by(|a, b| b.0 - a.0 <= REST).find(|stretch| stretch.contains(&middle));
        stretch.into_iter().flatten().map(|(_, capture)| *capture).collect()
    }

    /// The local time that a capture has before any correction. A file that gives an instant may give it in another zone.
    pub fn local_time(&mut self, capture: CaptureId) -> Option<NaiveDateTime> {
        let time = self.former.get(&capture).copied().or(self.captures.photos[capture].camera_time)?;
        if let CameraTime::Wall(wall) = time {
            return Some(wall);
        }
        let stretch = self.stretch(capture);
        let at = stretch.iter().position(|other| *other == capture)?;
        let as_it_was = |capture: &CaptureId| {
            let photo = &self.captures.photos[*capture];
            Photo { camera_time: self.former.get(capture).copied().or(photo.camera_time), ..photo.clone() }
        };
        let photos = stretch.iter().map(as_it_was).collect_vec();
        let shots = self.captures.shots(stretch).into_iter().zip(&photos);
        let mut shots = shots.map(|(shot, photo)| Shot { photo, ..shot }).collect_vec();
        settle_own(&mut shots);
        shots[at].time.map(|local| local.time.naive_local()).or(time.reading())
    }
}

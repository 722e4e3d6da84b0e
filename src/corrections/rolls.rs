//! The stretch of a device's use that a correction of its clock applies to.

use super::Fence;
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
        let at = roll.partition_point(|other| *other < middle);
        around(roll, at, |(time, _)| *time).iter().map(|(_, capture)| *capture).collect()
    }

    /// The captures in the stretches of some others that a correction of their clock does not leave out.
    pub fn admitted(&mut self, named: &[CaptureId], moved: &[CaptureId], others: &[CaptureId]) -> Vec<CaptureId> {
        let mut captures = named.iter().flat_map(|&capture| self.stretch(capture)).collect_vec();
        let time =
            |capture| self.former.get(&capture).copied().or(self.captures.photos[capture].camera_time)?.reading();
        let fence = Fence::new(moved, others, time);
        captures.retain(|&capture| fence.admits(capture, time(capture)));
        // The photos that it moved stay so when the one that it names is deleted.
        captures.extend(moved);
        captures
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

/// The stretch of use around one of a device's captures, which are sorted by their time.
pub fn around<T>(roll: &[T], at: usize, time: impl Fn(&T) -> NaiveDateTime) -> &[T] {
    let middle = time(&roll[at]);
    let goes_on = |from: &T, to: &T| (time(to) - time(from)).abs() <= REST && (time(to) - middle).abs() <= FURTHEST;
    let before = roll[..=at].windows(2).rev().take_while(|pair| goes_on(&pair[1], &pair[0])).count();
    let after = roll[at..].windows(2).take_while(|pair| goes_on(&pair[0], &pair[1])).count();
    &roll[at - before..=at + after]
}

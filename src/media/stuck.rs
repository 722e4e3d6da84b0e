//! Clocks that stood still, as against photos that share a time for a good reason.

use super::names;
use crate::model::{Camera, CameraTime, Photo, TimeSource};
use chrono::{Datelike, NaiveDateTime, TimeDelta, Timelike};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::{cell::LazyCell, path::Path};

/// So many frames at one time, with no others in their folder, are a card from a clock that stood still.
const WHOLE_CARD: usize = 5;
const WHOLE_CARD_ON_THE_HOUR: usize = 3;
const LONGEST_BURST: usize = 40;
/// A clock that ran gives other times this near.
const AROUND: TimeDelta = TimeDelta::hours(12);

/// Words in the makes and models of scanners, and the makers of little else.
const SCANNERS: [&str; 12] = [
    "scan",
    "perfection",
    "noritsu",
    "plustek",
    "opticfilm",
    "sp-2",
    "sp-3",
    "sp500",
    "frontier",
    "fastfoto",
    "ff-6",
    "ls-",
];

/// Undates photos whose clock stood still. They fall back on a date in their name, or on their receiver's time.
pub fn distrust_constant_dates(photos: &mut [Photo]) {
    for index in stuck(photos) {
        let photo = &mut photos[index];
        let named = names::time(&photo.path);
        photo.camera_time = named.or(photo.gps_time.map(CameraTime::Utc));
        photo.time_source = named.map(|_| TimeSource::FileName).unwrap_or_default();
    }
}

/// The photos of one camera and folder that share a time more often than any burst explains.
fn stuck(photos: &[Photo]) -> Vec<usize> {
    let reading = |photo: &Photo| {
        photo.camera_time?.reading().filter(|_| photo.time_source == TimeSource::Metadata && !photo.is_dated_by_owner())
    };
    let card = |index: usize| (photos[index].path.parent().map(Path::as_os_str), &photos[index].camera);
    let mut dated: Vec<_> =
        photos.iter().zip(0..).filter_map(|(photo, index)| Some((reading(photo)?, index))).collect();
    dated.sort_unstable();
    let mut repeats: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    let runs = dated.chunk_by(|a, b| a.0 == b.0).filter(|run| run.len() >= WHOLE_CARD_ON_THE_HOUR);
    runs.flatten().for_each(|&(time, index)| repeats.entry((card(index), time)).or_default().push(index));
    // Few times repeat, and only then do the size of a card and the camera's other times matter.
    let sizes = LazyCell::new(|| dated.iter().counts_by(|&(_, index)| card(index)));
    let times = LazyCell::new(|| dated.iter().map(|&(time, index)| (&photos[index].camera, time)).into_group_map());
    let is_stuck = |((card, time), members): &((_, NaiveDateTime), Vec<usize>)| {
        let members = members.iter().map(|&index| &photos[index]).collect_vec();
        let frames = members.iter().map(|photo| names::base(&photo.path).0).unique().count();
        let on_the_hour = (time.minute(), time.second()) == (0, 0);
        let fills_card =
            || frames >= if on_the_hour { WHOLE_CARD_ON_THE_HOUR } else { WHOLE_CARD } && sizes[card] == members.len();
        // A clock that has lost its battery stands at the start of a year.
        if on_the_hour && time.ordinal() == 1 {
            return frames >= WHOLE_CARD || fills_card();
        }
        let is_burst = || {
            members.iter().all(|photo| is_borne_out(photo, *time))
                || ran(&times[&members[0].camera], *time, members.len())
        };
        // Whoever scans a roll, or gathers pictures from no camera, gives them all one date.
        !is_scanner(&members[0].camera) && (frames > LONGEST_BURST || (fills_card() && !is_burst()))
    };
    repeats.into_iter().filter(is_stuck).flat_map(|(_, members)| members).collect()
}

fn is_scanner(camera: &Camera) -> bool {
    let name = [&camera.make, &camera.model].into_iter().flatten().join(" ").to_lowercase();
    name.is_empty() || SCANNERS.iter().any(|word| name.contains(word))
}

/// Whether the name or the receiver gives the same time, in some zone.
fn is_borne_out(photo: &Photo, time: NaiveDateTime) -> bool {
    names::time(&photo.path).is_some_and(|named| named.day() == time.date())
        || photo.gps_time.is_some_and(|utc| super::clock::offset_between(time, utc.naive_utc(), 90).is_some())
}

/// Whether a camera's sorted times hold another one near to this, and this one no more often than the burst does.
fn ran(times: &[NaiveDateTime], time: NaiveDateTime, burst: usize) -> bool {
    let start = times.partition_point(|other| *other < time);
    let end = times.partition_point(|other| *other <= time);
    let mut neighbours = times[..start].last().into_iter().chain(times.get(end));
    end - start == burst && neighbours.any(|other| (*other - time).abs() <= AROUND)
}

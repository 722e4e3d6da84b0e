//! Recognising a photo after it has been moved, renamed or edited, and never taking another photo for it.

use crate::{
    graph::Record,
    media,
    model::{CameraTime, LocalTime, PhotoId, PictureDigest, ZoneSource},
};
use chrono::{FixedOffset, NaiveDateTime, SubsecRound};
use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::{path::Path, sync::OnceLock};

/// A photo, by all that can outlast a change to its file. The first format had only `id` and `path`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PhotoRef {
    /// The digest of its content, which a move keeps.
    pub id: String,
    /// Its path. It gives the frame number and breaks ties, and is never enough by itself.
    pub path: String,
    /// The digest of its picture data, which an edit of its metadata keeps.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub picture: Option<String>,
    /// Its camera's model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub camera: Option<String>,
    /// When its file says it was captured, which an edit of its picture keeps.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time: Option<CaptureTime>,
    /// Its time in the story, if that differs. An export may carry it into the file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub corrected_time: Option<CaptureTime>,
}

/// A time to the second, as a wall clock, an instant or both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CaptureTime {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    wall: Option<NaiveDateTime>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    utc: Option<NaiveDateTime>,
}

impl CaptureTime {
    /// The time that a file gives, unless that is only a date.
    pub(crate) fn of(time: Option<CameraTime>) -> Option<Self> {
        let reading = time?.reading()?.trunc_subsecs(0);
        Some(match time? {
            CameraTime::Zoned(zoned) => Self { wall: Some(reading), utc: Some(zoned.naive_utc().trunc_subsecs(0)) },
            CameraTime::Utc(_) => Self { wall: None, utc: Some(reading) },
            _ => Self { wall: Some(reading), utc: None },
        })
    }

    fn settled(time: LocalTime) -> Option<Self> {
        let is_zoned = time.zone != ZoneSource::Unknown;
        Self::of(Some(if is_zoned { CameraTime::Zoned(time.time) } else { CameraTime::Wall(time.time.naive_local()) }))
    }

    /// As a file would give it.
    pub(crate) fn camera_time(self) -> Option<CameraTime> {
        match (self.wall, self.utc) {
            (Some(wall), Some(utc)) => {
                let offset = FixedOffset::east_opt((wall - utc).num_seconds().try_into().ok()?)?;
                Some(CameraTime::Zoned(utc.and_utc().with_timezone(&offset)))
            }
            (wall, utc) => wall.map(CameraTime::Wall).or(utc.map(|utc| CameraTime::Utc(utc.and_utc()))),
        }
    }

    /// Adding a zone to a wall clock, or giving an instant in another zone, leaves a time the same.
    pub(crate) fn is_same(self, other: Self) -> bool {
        (self.wall.is_some() && self.wall == other.wall) || (self.utc.is_some() && self.utc == other.utc)
    }

    fn keys(self) -> impl Iterator<Item = u64> {
        self.wall.into_iter().chain(self.utc).map(|time| time.and_utc().timestamp().cast_unsigned())
    }
}

impl PhotoRef {
    pub(crate) fn of(record: &Record) -> Self {
        let Record { photo, files, settled } = record;
        // A clock that stands still gives the next card's photos the same time.
        let is_trusted = settled.time.is_some() || settled.version_of.is_some();
        let time = CaptureTime::of(photo.camera_time).filter(|_| is_trusted);
        let corrected_time = settled.time.and_then(CaptureTime::settled);
        Self {
            id: photo.id.to_string(),
            path: photo.path.to_string_lossy().into_owned(),
            picture: files.iter().find_map(|file| file.picture).map(|digest| digest.to_string()),
            camera: photo.camera.model.clone(),
            time,
            corrected_time: corrected_time.filter(|&corrected| time.is_none_or(|time| time.wall != corrected.wall)),
        }
    }

    /// Whether it has only what the first format kept.
    pub(crate) fn is_bare(&self) -> bool {
        self.picture.is_none() && self.camera.is_none() && self.time.is_none()
    }

    fn has_time_of(&self, record: &Record) -> bool {
        let own = |time| self.time.into_iter().chain(self.corrected_time).any(|own| own.is_same(time));
        CaptureTime::of(record.photo.camera_time).is_some_and(own)
    }

    /// How much of its path a record has kept: all of it, the file's name, or the extension.
    fn likeness_of_path(&self, record: &Record) -> [bool; 3] {
        let (own, other) = (Path::new(&self.path), &record.photo.path);
        [
            record.files.iter().any(|file| file.path == own),
            own.file_name() == other.file_name(),
            media::extension(own) == media::extension(other),
        ]
    }
}

/// Finds the record that a reference means, among records that are sorted by identity.
pub struct Finder<'a> {
    records: &'a [Record],
    by_picture: OnceLock<Lookup>,
    by_time: OnceLock<Lookup>,
}

impl<'a> Finder<'a> {
    pub fn new(records: &'a [Record]) -> Self {
        Self { records, by_picture: OnceLock::new(), by_time: OnceLock::new() }
    }

    /// The index of the record.
    pub fn find(&self, photo: &PhotoRef) -> Option<usize> {
        let by_id = |id: PhotoId| self.records.binary_search_by_key(&id, |record| record.photo.id).ok();
        photo.id.parse().ok().and_then(by_id).or_else(|| self.retagged(photo)).or_else(|| self.redeveloped(photo))
    }

    /// The same picture data with other metadata.
    fn retagged(&self, photo: &PhotoRef) -> Option<usize> {
        let digest: PictureDigest = photo.picture.as_ref()?.parse().ok()?;
        let pictures = |record: &Record| record.files.iter().find_map(|file| file.picture).map(u64::from);
        let candidates = self.by_picture.get_or_init(|| Lookup::new(self.records, pictures)).get(digest.into());
        let time = |&at: &usize| CaptureTime::of(self.records[at].photo.camera_time);
        // Data that photos of several moments share, such as a maker's trailer, is no picture.
        let is_distinctive = candidates.iter().filter_map(time).all_equal();
        let fits = |&at: &usize| {
            let model = &self.records[at].photo.camera.model;
            is_distinctive && (photo.camera.is_none() || model.is_none() || photo.camera == *model)
        };
        candidates.iter().copied().filter(fits).max_by_key(|&at| photo.likeness_of_path(&self.records[at]))
    }

    /// The same camera, moment and frame with other picture data.
    fn redeveloped(&self, photo: &PhotoRef) -> Option<usize> {
        let seconds =
            |record: &Record| CaptureTime::of(record.photo.camera_time).into_iter().flat_map(CaptureTime::keys);
        let keys = photo.time.into_iter().chain(photo.corrected_time).flat_map(CaptureTime::keys);
        let candidates = keys.flat_map(|key| self.by_time.get_or_init(|| Lookup::new(self.records, seconds)).get(key));
        let path = Path::new(&photo.path);
        let fits = |&at: &usize| {
            let record = &self.records[at];
            let is_same_frame = path.file_stem() == record.photo.path.file_stem()
                || media::frame_number(path).is_some_and(|own| Some(own) == media::frame_number(&record.photo.path));
            // Names that differ only in their digits are other frames of a burst.
            let is_renamed = photo.camera.is_some() && letters(path) != letters(&record.photo.path);
            // An editor that saves over the file may drop the camera's name, or write its own.
            let is_in_place = record.files.iter().any(|file| file.path == path);
            let is_same_camera = record.photo.camera.model == photo.camera;
            photo.has_time_of(record) && (is_in_place || (is_same_camera && (is_same_frame || is_renamed)))
        };
        let likeness = |&at: &usize| {
            let record = &self.records[at];
            (media::frame_number(path) == media::frame_number(&record.photo.path), photo.likeness_of_path(record))
        };
        candidates.unique().filter(fits).max_set_by_key(likeness).into_iter().exactly_one().ok()
    }
}

fn letters(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().replace(|letter: char| letter.is_ascii_digit(), "")
}

/// The indexes of records, by keys of which each may have several.
struct Lookup(Vec<(u64, usize)>);

impl Lookup {
    fn new<K: IntoIterator<Item = u64>>(records: &[Record], keys: impl Fn(&Record) -> K) -> Self {
        let keyed = |(at, record)| keys(record).into_iter().map(move |key| (key, at));
        let mut pairs = records.iter().enumerate().flat_map(keyed).collect_vec();
        pairs.par_sort_unstable();
        Self(pairs)
    }

    fn get(&self, key: u64) -> Vec<usize> {
        let rest = &self.0[self.0.partition_point(|pair| pair.0 < key)..];
        rest.iter().take_while(|pair| pair.0 == key).map(|pair| pair.1).collect()
    }
}

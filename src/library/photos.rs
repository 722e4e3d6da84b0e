//! Photos as they are listed.

use super::{EventFilter, Library};
use crate::{
    graph::Record,
    model::{CameraTime, LocalTime, ZoneSource},
};
use anyhow::Result;
use chrono::SecondsFormat;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

const WALL: &str = "%Y-%m-%dT%H:%M:%S";

/// One media file.
#[derive(Clone, Debug, Serialize)]
pub struct PhotoView {
    /// The file.
    pub path: String,
    /// The IRI of its capture, which copies and versions share.
    pub id: String,
    /// `still`, `raw`, `video` or `screenshot`.
    pub kind: String,
    /// The clock as the file or its sidecar gives it, or a bare day.
    pub camera_time: Option<String>,
    /// The corrected local time, with an offset wherever the zone is known.
    pub time: Option<String>,
    /// How the zone was learnt.
    pub zone_source: Option<String>,
    /// The best known latitude.
    pub latitude: Option<f64>,
    /// The best known longitude.
    pub longitude: Option<f64>,
    /// `file`, or how the position was inferred.
    pub position_source: Option<String>,
    /// The town of its event.
    pub town: Option<String>,
    /// The device.
    pub device: Option<String>,
    /// Its own caption.
    pub caption: Option<String>,
    /// Its own keywords.
    pub keywords: Vec<String>,
    /// The people tagged in it.
    pub people: Vec<String>,
    /// Its events, from the innermost outward.
    pub events: Vec<EventLink>,
}

/// An event of a photo.
#[derive(Clone, Debug, Serialize)]
pub struct EventLink {
    /// Its IRI.
    pub id: String,
    /// Its label.
    pub label: String,
    /// Its class, then its superclasses.
    pub types: Vec<String>,
    /// Its venue.
    pub place: Option<String>,
    /// The probability that its class is right.
    pub confidence: Option<f64>,
}

/// A time to the second, with its offset unless that is a placeholder.
pub(super) fn written(time: LocalTime) -> String {
    if time.zone == ZoneSource::Unknown {
        time.time.format(WALL).to_string()
    } else {
        time.time.to_rfc3339_opts(SecondsFormat::Secs, false)
    }
}

impl Library {
    /// Every media file, in order of time. Those with none come last.
    pub fn photos(&self) -> Result<Vec<PhotoView>> {
        let records = self.graph.records()?;
        let events: FxHashMap<_, _> =
            self.events(&EventFilter::default())?.into_iter().map(|event| (event.id.clone(), event)).collect();
        let devices = records.iter().filter_map(|record| record.settled.device.as_ref()).unique();
        let devices: FxHashMap<_, _> =
            devices.map(|device| anyhow::Ok((device, self.label(device.as_str())?))).try_collect()?;
        let undated =
            records.iter().filter(|record| record.settled.time.is_none() && record.settled.version_of.is_none());
        let readings =
            undated.map(|Record { photo, .. }| (photo.path.parent(), photo.camera_time.and_then(CameraTime::reading)));
        let constant: FxHashSet<_> = readings.duplicates().collect();
        let mut views = Vec::new();
        for record in &records {
            let primary = record.settled.version_of.and_then(|id| Record::find(&records, id)).unwrap_or(record);
            let (photo, settled) = (&record.photo, &primary.settled);
            let innermost = settled.event.as_ref().and_then(|event| events.get(event.as_str()));
            let chain = std::iter::successors(innermost, |event| events.get(event.parent.as_ref()?));
            let camera_time = match (photo.camera_time, settled.time) {
                (Some(CameraTime::Day(day)), _) => Some(day.to_string()),
                // One date on a whole card is no reading of a clock.
                (Some(time), None) if constant.contains(&(photo.path.parent(), time.reading())) => None,
                // The file has no wall clock, so its instant is shown as the clock on the spot would have read.
                (Some(CameraTime::Utc(instant)), Some(time)) => {
                    Some(instant.with_timezone(time.time.offset()).format(WALL).to_string())
                }
                (time, _) => time.and_then(CameraTime::reading).map(|wall| wall.format(WALL).to_string()),
            };
            let is_instant = matches!(primary.photo.camera_time, Some(CameraTime::Utc(_)));
            let view = PhotoView {
                path: String::new(),
                id: Record::iri(primary.photo.id).into_string(),
                kind: photo.kind.to_string(),
                camera_time,
                time: settled
                    .time
                    .map(|time| written(if is_instant { LocalTime { zone: ZoneSource::Tag, ..time } } else { time })),
                zone_source: settled.time.map(|time| time.zone.to_string()),
                latitude: settled.located.map(|located| located.fix.position.latitude),
                longitude: settled.located.map(|located| located.fix.position.longitude),
                position_source: settled.located.map(|located| located.source.to_string()),
                town: innermost.filter(|_| settled.located.is_some()).and_then(|event| event.town.clone()),
                device: settled.device.as_ref().map(|device| devices[device].clone()),
                caption: photo.caption.clone(),
                keywords: photo.keywords.clone(),
                people: photo.people.clone(),
                events: chain
                    .map(|event| EventLink {
                        id: event.id.clone(),
                        label: event.label.clone(),
                        types: event.types.clone(),
                        place: event.place.clone(),
                        confidence: event.confidence,
                    })
                    .collect(),
            };
            let instant = settled.time.map(LocalTime::instant);
            views.extend(record.files.iter().map(|file| {
                (
                    (instant.is_none(), instant),
                    PhotoView { path: file.path.to_string_lossy().into_owned(), ..view.clone() },
                )
            }));
        }
        views.sort_by(|a, b| (a.0, &a.1.path).cmp(&(b.0, &b.1.path)));
        Ok(views.into_iter().map(|(_, view)| view).collect())
    }
}

//! Photos as they are listed.

use super::{EventFilter, Passes, StoredEvent, Story, Tree};
use crate::{
    graph::{File, Record},
    model::{CameraTime, LocalTime, Photo, PhotoId, ZoneSource},
};
use anyhow::Result;
use chrono::NaiveDateTime;
use itertools::Itertools;
use oxigraph::model::NamedNode;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Serialize, Serializer};
use std::{path::Path, sync::Arc};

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
    /// The clock as the file or its sidecar gives it, or a bare day, month or year.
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
    /// The owner's stars, from 1 to 5. A favourite has 5, and a rejected photo -1.
    pub rating: Option<i8>,
    /// Its events, from the innermost outward. The photos of one event share the list.
    #[serde(serialize_with = "listed")]
    pub events: Arc<[EventLink]>,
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

fn listed<S: Serializer>(events: &[EventLink], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(events)
}

/// The clock as the file gives it. `constant` has the readings that several undated photos of a folder share.
fn camera_time(photo: &Photo, settled: Option<LocalTime>, constant: &FxHashSet<Card>) -> Option<String> {
    match (photo.camera_time?, settled) {
        (CameraTime::Day(day), _) => Some(day.to_string()),
        // One date on a whole card is no reading of a clock.
        (_, None) if constant.contains(&card(photo)) => None,
        // The file has no wall clock, so its instant is shown as the clock on the spot would have read.
        (CameraTime::Utc(instant), Some(time)) => {
            Some(instant.with_timezone(time.time.offset()).format(WALL).to_string())
        }
        (time, _) => time.reading().map(|wall| wall.format(WALL).to_string()),
    }
}

/// A folder, and a clock's reading.
type Card<'a> = (Option<&'a Path>, Option<NaiveDateTime>);

fn card(photo: &Photo) -> Card<'_> {
    (photo.path.parent(), photo.camera_time.and_then(CameraTime::reading))
}

impl Story<'_> {
    /// The name of each device that some records have.
    pub fn device_labels<'a>(
        &self,
        records: impl Iterator<Item = &'a Record>,
    ) -> Result<FxHashMap<&'a NamedNode, String>> {
        let devices = records.filter_map(|record| record.settled.device.as_ref()).unique();
        devices.map(|device| Ok((device, self.label(device.as_str())?))).collect()
    }

    /// Every media file, in order of time. Those with none come last.
    pub fn photos(&self) -> Result<Vec<PhotoView>> {
        self.views(&self.graph.records()?, &self.events(&EventFilter::default())?, |_| true)
    }

    /// The files of the photos that pass a filter, in the same order.
    pub fn filtered_photos(&self, filter: &EventFilter) -> Result<Vec<PhotoView>> {
        let filters = self.filters(filter)?;
        if filters.is_empty() {
            return self.photos();
        }
        let tree = Tree::new(self.events(&EventFilter::default())?);
        let listed = self.listed(&tree)?;
        let passing: FxHashSet<_> =
            Passes::new(&tree, &filters).photos(&listed).iter().map(|&at| listed[at].id).collect();
        self.views(&self.graph.records()?, &tree.events, |capture| passing.contains(&capture))
    }

    /// One file for each of some photos, in the same order.
    pub fn some_photos(&self, photos: &[PhotoId]) -> Result<Vec<PhotoView>> {
        let mut records: Vec<_> = photos.iter().sorted().map(|&photo| self.graph.record(photo)).try_collect()?;
        records.iter_mut().for_each(|record| record.files.truncate(1));
        let innermost = records.iter().filter_map(|record| record.settled.event.as_ref()).unique();
        let events: Vec<_> = innermost.map(|event| self.outward(event.as_str())).flatten_ok().try_collect()?;
        self.views(&records, &events, |_| true)
    }

    fn views(
        &self,
        records: &[Record],
        events: &[StoredEvent],
        is_wanted: impl Fn(PhotoId) -> bool,
    ) -> Result<Vec<PhotoView>> {
        let events: FxHashMap<_, _> = events.iter().map(|event| (&event.id, event)).collect();
        let devices = self.device_labels(records.iter())?;
        let undated =
            records.iter().filter(|record| record.settled.time.is_none() && record.settled.version_of.is_none());
        let constant: FxHashSet<_> = undated.map(|record| card(&record.photo)).duplicates().collect();
        let chain = |(id, innermost)| {
            let chain = std::iter::successors(Some(innermost), |event: &&StoredEvent| {
                events.get(event.parent.as_ref()?).copied()
            });
            let link = |event: &StoredEvent| EventLink {
                id: event.id.as_str().to_owned(),
                label: event.label.clone(),
                types: event.type_names(),
                place: event.place.clone(),
                confidence: event.confidence,
            };
            (id, (innermost, chain.map(link).collect()))
        };
        let chains: FxHashMap<_, (_, Arc<[_]>)> =
            events.par_iter().map(|(id, event)| (id.as_str(), *event)).map(chain).collect();
        let wanted = records.iter().filter(|record| is_wanted(record.settled.version_of.unwrap_or(record.photo.id)));
        let mut files = wanted.flat_map(|record| record.files.iter().map(move |file| (record, file))).collect_vec();
        files.par_sort_by_cached_key(|&(record, file)| {
            let instant = Record::primary(records, record).settled.time.map(LocalTime::instant);
            (instant.is_none(), instant, file.path.to_string_lossy())
        });
        let view = |(record, file): (&Record, &File)| {
            let primary = Record::primary(records, record);
            let (photo, settled) = (&record.photo, &primary.settled);
            let (innermost, chain) =
                settled.event.as_ref().and_then(|event| chains.get(event.as_str())).cloned().unzip();
            let is_instant = matches!(primary.photo.camera_time, Some(CameraTime::Utc(_)));
            PhotoView {
                path: file.path.to_string_lossy().into_owned(),
                id: Record::iri(primary.photo.id).into_string(),
                kind: photo.kind.to_string(),
                camera_time: camera_time(photo, settled.time, &constant)
                    .or(photo.period.map(|period| period.to_string())),
                time: settled.time.map(|time| {
                    if is_instant { LocalTime { zone: ZoneSource::Tag, ..time } } else { time }.to_string()
                }),
                zone_source: settled.time.map(|time| time.zone.to_string()),
                latitude: settled.located.map(|located| located.fix.position.latitude),
                longitude: settled.located.map(|located| located.fix.position.longitude),
                position_source: settled.located.map(|located| located.source.to_string()),
                town: innermost.filter(|_| settled.located.is_some()).and_then(|event| event.town.clone()),
                device: settled.device.as_ref().map(|device| devices[device].clone()),
                caption: photo.caption.clone(),
                keywords: photo.keywords.clone(),
                people: photo.people.clone(),
                rating: photo.rating.map(|stars| stars.0),
                events: chain.unwrap_or_default(),
            }
        };
        Ok(files.into_par_iter().map(view).collect())
    }
}

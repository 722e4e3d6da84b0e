//! Records as captures: each counted once, with what all its files say.

mod photo_ref;
mod settle;

pub use photo_ref::{CaptureTime, Finder, PhotoRef};
pub use settle::{settle_own, settle_together};

use crate::{
    graph::{Record, Settled},
    media,
    model::{CameraTime, DeviceId, Photo, PhotoId, Shot, TimeSource, index_type},
};
use itertools::Itertools;
use oxigraph::model::NamedNode;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use typed_index_collections::TiVec;

index_type! {
    /// A capture's place in [`Captures`].
    CaptureId
}

/// The captures of a library, in the order of their cameras' clocks.
pub struct Captures {
    /// Each capture's primary file, completed from its other versions.
    pub photos: TiVec<CaptureId, Photo>,
    pub devices: TiVec<CaptureId, DeviceId>,
    pub device_iris: FxHashMap<DeviceId, NamedNode>,
    /// The index of each capture's record.
    pub records: TiVec<CaptureId, usize>,
    /// The capture that each record is, or is a version of.
    pub capture_of: Vec<CaptureId>,
    /// The records that are further versions of a capture, with its record and identity.
    version_of: BTreeMap<usize, (usize, PhotoId)>,
    frames: TiVec<CaptureId, Option<u64>>,
}

impl Captures {
    pub fn of(records: &[Record]) -> Self {
        // In this order, the many sorts by time that follow have little to do.
        let mut order = (0..records.len()).collect_vec();
        order.par_sort_by_cached_key(|&at| records[at].photo.camera_time.and_then(CameraTime::reading));
        let mut photos: Vec<Photo> = order.par_iter().map(|&at| records[at].photo.clone()).collect();
        media::distrust_constant_dates(&mut photos);
        let mut version_of = BTreeMap::new();
        for (at, primary) in media::captures(&photos).into_iter().enumerate() {
            if let Ok([whole, version]) = photos.get_disjoint_mut([primary, at]) {
                complete(whole, version);
                version_of.insert(order[at], (order[primary], whole.id));
            }
        }
        let mut is_primary = order.iter().map(|record| !version_of.contains_key(record));
        photos.retain(|_| is_primary.next() == Some(true));
        order.retain(|record| !version_of.contains_key(record));
        let mut capture_of = vec![CaptureId(0); records.len()];
        order.iter().enumerate().for_each(|(capture, &record)| capture_of[record] = CaptureId(capture));
        version_of.iter().for_each(|(&version, &(primary, _))| capture_of[version] = capture_of[primary]);
        let frames = || photos.par_iter().map(|photo| media::frame_number(&photo.path)).collect::<Vec<_>>();
        let (devices, frames) = rayon::join(|| media::devices(&photos), frames);
        let distinct: FxHashSet<&DeviceId> = devices.iter().collect();
        let device_iris = distinct.into_iter().map(|device| (device.clone(), Record::device_iri(device))).collect();
        Self {
            photos: photos.into(),
            devices: devices.into(),
            device_iris,
            records: order.into(),
            capture_of,
            version_of,
            frames: frames.into(),
        }
    }

    /// Some of the captures as shots of which nothing is settled yet.
    pub fn shots(&self, members: impl IntoIterator<Item = CaptureId>) -> Vec<Shot<'_>> {
        let shot = |at: CaptureId| Shot::new(&self.photos[at], self.devices[at].clone(), self.frames[at]);
        members.into_iter().map(shot).collect()
    }

    /// What a shot has settled about its record.
    pub fn settled(&self, shot: &Shot) -> Settled {
        let device = self.device_iris.get(&shot.device).cloned();
        Settled { device, time: shot.time, located: shot.located, ..Settled::default() }
    }

    /// The records that are further versions of a capture, with what is settled about them.
    pub fn versions(&self) -> impl Iterator<Item = (usize, Settled)> {
        let version = |(&record, &(_, id))| (record, Settled { version_of: Some(id), ..Settled::default() });
        self.version_of.iter().map(version)
    }
}

/// A RAW's sidecar often holds the keywords and the position that its JPEG lacks.
fn complete(whole: &mut Photo, version: &Photo) {
    let has_clock = |photo: &Photo| photo.camera_time.and_then(CameraTime::reading).is_some();
    let is_edited = |photo: &Photo| photo.time_source == TimeSource::Sidecar;
    let is_redated = is_edited(version) && !is_edited(whole);
    let has_wall = matches!(version.camera_time, Some(CameraTime::Wall(_) | CameraTime::Zoned(_)));
    let has_better_time =
        has_clock(version) && whole.period.is_none() && (!has_clock(whole) || (is_redated && has_wall));
    if has_better_time || version.period.is_some() {
        whole.camera_time = version.camera_time;
        whole.period = version.period;
        whole.time_source = version.time_source;
        whole.offset_source = version.offset_source;
        whole.rival_time = version.rival_time;
    }
    whole.fix = whole.fix.or(version.fix);
    whole.rating = whole.rating.max(version.rating);
    whole.gps_time = whole.gps_time.or(version.gps_time);
    whole.caption = whole.caption.take().or_else(|| version.caption.clone());
    for (own, other) in [(&mut whole.keywords, &version.keywords), (&mut whole.people, &version.people)] {
        *own = own.iter().merge(other).dedup().cloned().collect();
    }
}

//! Records as captures: each counted once, with what all its files say.

use crate::{
    graph::{Quads, Record, Settled},
    media,
    model::{CameraTime, DeviceId, Photo, PhotoId, Shot, TimeSource},
};
use itertools::Itertools;

/// The captures of a library.
pub struct Captures {
    /// Each capture's primary file, completed from its other versions.
    pub photos: Vec<Photo>,
    devices: Vec<DeviceId>,
    /// Each capture's record.
    pub records: Vec<usize>,
    /// For each record, the capture that it is a further version of.
    version_of: Vec<Option<PhotoId>>,
}

impl Captures {
    pub fn of(records: &[Record]) -> Self {
        let mut files = records.iter().map(|record| record.photo.clone()).collect_vec();
        media::distrust_constant_dates(&mut files);
        let primaries = media::captures(&files);
        let version_of =
            primaries.iter().enumerate().map(|(at, &primary)| (primary != at).then(|| files[primary].id)).collect_vec();
        for (at, &primary) in primaries.iter().enumerate() {
            if let Ok([whole, version]) = files.get_disjoint_mut([primary, at]) {
                complete(whole, version);
            }
        }
        let (records, photos): (Vec<_>, Vec<_>) =
            files.into_iter().enumerate().filter(|(at, _)| version_of[*at].is_none()).unzip();
        Self { devices: media::devices(&photos), photos, records, version_of }
    }

    /// Some of the captures as shots of which nothing is settled yet.
    pub fn shots(&self, members: impl IntoIterator<Item = usize>) -> Vec<Shot<'_>> {
        let shot = |at: usize| {
            Shot::new(&self.photos[at], self.devices[at].clone(), media::frame_number(&self.photos[at].path))
        };
        members.into_iter().map(shot).collect()
    }

    /// For each record, what its capture's shot has settled.
    pub fn settled<'a>(&self, shots: impl Iterator<Item = (usize, &'a Shot<'a>)>) -> Vec<Settled> {
        let mut all =
            self.version_of.iter().map(|&version_of| Settled { version_of, ..Settled::default() }).collect_vec();
        let iris: rustc_hash::FxHashMap<_, _> =
            self.devices.iter().unique().map(|device| (device, Record::device_iri(device))).collect();
        for (capture, shot) in shots {
            all[self.records[capture]] = Settled {
                device: iris.get(&shot.device).cloned(),
                time: shot.time,
                located: shot.located,
                ..Settled::default()
            };
        }
        all
    }

    /// The devices as RDF.
    pub fn device_quads(&self) -> Quads {
        let mut quads = Quads::default();
        for device in self.devices.iter().unique().sorted() {
            quads.about(&Record::device_iri(device)).a("Device").label(&*device.0);
        }
        quads
    }
}

/// A RAW's sidecar often holds the keywords and the position that its JPEG lacks.
fn complete(whole: &mut Photo, version: &Photo) {
    let has_clock = |photo: &Photo| photo.camera_time.and_then(CameraTime::reading).is_some();
    let is_edited = |photo: &Photo| photo.time_source == TimeSource::Sidecar;
    if has_clock(version)
        && (!has_clock(whole)
            || (is_edited(version)
                && !is_edited(whole)
                && matches!(version.camera_time, Some(CameraTime::Wall(_) | CameraTime::Zoned(_)))))
    {
        (whole.camera_time, whole.time_source) = (version.camera_time, version.time_source);
    }
    whole.fix = whole.fix.or(version.fix);
    whole.gps_time = whole.gps_time.or(version.gps_time);
    whole.caption = whole.caption.take().or_else(|| version.caption.clone());
    for (own, other) in [(&mut whole.keywords, &version.keywords), (&mut whole.people, &version.people)] {
        *own = own.iter().merge(other).dedup().cloned().collect();
    }
}

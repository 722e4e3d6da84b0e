//! Photos as RDF, and back.

use super::{
    Change, Graph, Node, Quads,
    terms::{self, DATA, LEDGER, iri, minted},
};
use crate::model::{
    Camera, CameraTime, DeviceId, Fix, LocalTime, Located, MediaKind, Metres, OffsetSource, Optics, Photo, PhotoId,
    Position, PositionSource, Shot, Stars, Term, TimeSource, lore,
};
use anyhow::{Context, Result};
use chrono::{DateTime, FixedOffset};
use oxigraph::model::{NamedNode, NamedOrBlankNode, Quad};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::{
    collections::BTreeMap,
    ffi::OsString,
    os::unix::ffi::{OsStrExt, OsStringExt},
    path::{Path, PathBuf},
};

/// Room for the statements of most photos.
const USUAL_QUADS: usize = 28;

/// One place where a photo's bytes were seen.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct File {
    /// The file.
    #[serde(with = "crate::model::any_path")]
    pub path: PathBuf,
    /// A digest of its size and modification time, and those of its sidecars.
    pub stamp: u64,
    /// The digest of its picture data.
    pub picture: Option<crate::model::PictureDigest>,
    /// The metadata table that listed it, if the file itself was not read.
    #[serde(with = "crate::model::any_path::optional")]
    pub table: Option<PathBuf>,
}

impl File {
    /// The file that was read to learn of it: itself, or its table.
    pub fn origin(&self) -> &Path {
        self.table.as_ref().unwrap_or(&self.path)
    }

    /// One line that keeps even a name that is not UTF-8.
    fn encode(&self) -> String {
        const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'%');
        let escape = |path: &Path| percent_encode(path.as_os_str().as_bytes(), ESCAPED).to_string();
        let picture = self.picture.map(|digest| format!(":{digest}")).unwrap_or_default();
        format!(
            "{}{picture} {} {}",
            self.stamp,
            escape(&self.path),
            self.table.as_deref().map(escape).unwrap_or_default()
        )
    }

    fn decode(line: &str) -> Option<Self> {
        let unescape = |text: &str| PathBuf::from(OsString::from_vec(percent_decode_str(text).collect()));
        let mut fields = line.split_whitespace();
        let mut digests = fields.next()?.split(':');
        Some(Self {
            stamp: digests.next()?.parse().ok()?,
            picture: digests.next().and_then(|digest| digest.parse().ok()),
            path: unescape(fields.next()?),
            table: fields.next().map(unescape),
        })
    }
}

/// What is inferred about a photo.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settled {
    /// The capture of which this file is a further version. Everything else is then stated there.
    pub version_of: Option<PhotoId>,
    /// The device.
    #[serde(with = "super::snapshot::link")]
    pub device: Option<NamedNode>,
    /// The corrected local time.
    pub time: Option<LocalTime>,
    /// The best known position.
    pub located: Option<Located>,
    /// Its sound cluster.
    #[serde(with = "super::snapshot::link")]
    pub cluster: Option<NamedNode>,
    /// The innermost event that it witnesses.
    #[serde(with = "super::snapshot::link")]
    pub event: Option<NamedNode>,
}

/// Everything that the library holds about one file's content.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// What was observed. Its path is that of the first file.
    pub photo: Photo,
    /// Its copies, sorted.
    pub files: Vec<File>,
    /// What is inferred.
    pub settled: Settled,
}

impl Record {
    /// The IRI of a photo.
    pub fn iri(id: PhotoId) -> NamedNode {
        NamedNode::new_unchecked(format!("{DATA}photo:{id}"))
    }

    /// The photo that has an IRI.
    pub fn id_of(iri: &str) -> Option<PhotoId> {
        iri.strip_prefix(DATA)?.strip_prefix("photo:")?.parse().ok()
    }

    /// The record of a photo, among records that are sorted by identity.
    pub fn find(records: &[Self], id: PhotoId) -> Option<&Self> {
        records.binary_search_by_key(&id, |record| record.photo.id).ok().map(|at| &records[at])
    }

    /// The record of the capture that a record is, or is a version of.
    pub fn primary<'a>(records: &'a [Self], record: &'a Self) -> &'a Self {
        record.settled.version_of.and_then(|id| Self::find(records, id)).unwrap_or(record)
    }

    /// The record as a shot, with the time and position that the last run settled. Its device is named by its IRI.
    pub fn shot(&self) -> Shot<'_> {
        let Settled { device, time, located, .. } = &self.settled;
        let device = DeviceId(device.as_ref().map_or("", NamedNode::as_str).into());
        Shot { time: *time, located: *located, ..Shot::new(&self.photo, device, None) }
    }

    /// The IRI of a device.
    pub fn device_iri(device: &DeviceId) -> NamedNode {
        minted("device", &*device.0)
    }

    /// The IRI of what a file says about its camera.
    fn camera_iri(camera: &Camera) -> Option<NamedNode> {
        let fields = [&camera.make, &camera.model, &camera.serial].map(|field| field.as_deref().unwrap_or_default());
        (*camera != Camera::default()).then(|| minted("camera", fields.join("\n")))
    }

    /// The statements about a camera, which many photos share.
    pub fn camera_quads(camera: &Camera) -> Vec<Quad> {
        let mut quads = Quads::default();
        if let Some(iri) = Self::camera_iri(camera) {
            quads
                .about(&iri)
                .values(lore::make, camera.make.as_deref())
                .values(lore::model, camera.model.as_deref())
                .values(lore::serial, camera.serial.as_deref());
        }
        quads.0
    }

    /// The statements of what was observed.
    fn observed_quads(&self) -> Vec<Quad> {
        let (photo, optics, iri) = (&self.photo, &self.photo.optics, Self::iri(self.photo.id));
        let mut quads = Quads(Vec::with_capacity(USUAL_QUADS));
        quads.within(LEDGER, &iri).values(lore::file, self.files.iter().map(File::encode));
        let mut about = quads.about(&iri);
        match photo.camera_time {
            Some(CameraTime::Wall(wall)) => about.add(lore::cameraTime, terms::wall(wall)),
            Some(CameraTime::Zoned(time)) => about.add(lore::cameraTime, terms::zoned(time)),
            Some(CameraTime::Utc(instant)) => about.add(lore::utcTime, terms::zoned(instant.fixed_offset())),
            Some(CameraTime::Container(time)) => about.add(lore::containerTime, terms::wall(time)),
            Some(CameraTime::Day(day)) => about.add(lore::cameraDay, terms::date(day)),
            None => &mut about,
        }
        .values(lore::path, self.files.iter().map(|file| file.path.to_string_lossy()))
        .values(lore::mediaKind, (photo.kind != MediaKind::Still).then(|| photo.kind.to_string()))
        .values(lore::timeSource, (photo.time_source != TimeSource::Metadata).then(|| photo.time_source.to_string()))
        .values(lore::cameraPeriod, photo.period.map(|period| period.to_string()))
        .values(
            lore::offsetSource,
            (photo.offset_source != OffsetSource::Camera).then(|| photo.offset_source.to_string()),
        )
        .each(lore::rivalTime, photo.rival_time.map(terms::zoned))
        .each(lore::gpsTime, photo.gps_time.map(|instant| terms::zoned(instant.fixed_offset())))
        .values(lore::gpsLatitude, photo.fix.map(|fix| fix.position.latitude))
        .values(lore::gpsLongitude, photo.fix.map(|fix| fix.position.longitude))
        .values(lore::gpsError, photo.fix.and_then(|fix| fix.error).map(|error| error.0))
        .each(lore::camera, Self::camera_iri(&photo.camera))
        .values(lore::exposureTime, optics.exposure_time)
        .values(lore::fNumber, optics.f_number)
        .values(lore::iso, optics.iso)
        .values(lore::focalLength, optics.focal_length)
        .values(lore::flash, optics.flash)
        .values(lore::subjectDistance, optics.subject_distance.map(|distance| distance.0))
        .values(lore::sceneCaptureType, optics.scene_capture_type)
        .values(lore::meteringMode, optics.metering_mode)
        .values(lore::orientation, optics.orientation)
        .values(lore::captureId, photo.capture_id.as_deref())
        .values(lore::caption, photo.caption.as_deref())
        .values(lore::rating, photo.rating.map(|stars| i64::from(stars.0)))
        .values(lore::keyword, photo.keywords.iter().map(String::as_str))
        .values(lore::taggedPerson, photo.people.iter().map(String::as_str));
        quads.0
    }

    /// The statements of what is inferred.
    fn settled_quads(&self, settled: &Settled) -> Vec<Quad> {
        let inferred = settled.located.filter(|located| located.source != PositionSource::File);
        let mut quads = Quads::default();
        quads
            .about(&Self::iri(self.photo.id))
            .a(if settled.version_of.is_some() { lore::Version } else { lore::Photo })
            .each(lore::versionOf, settled.version_of.map(Self::iri))
            .each(lore::device, settled.device.clone())
            .each(lore::time, settled.time.map(|time| terms::zoned(time.time)))
            .each(lore::localTime, settled.time.map(|time| terms::wall(time.time.naive_local())))
            .values(lore::zoneSource, settled.time.map(|time| time.zone.to_string()))
            .values(lore::latitude, settled.located.map(|located| located.fix.position.latitude))
            .values(lore::longitude, settled.located.map(|located| located.fix.position.longitude))
            .values(lore::positionSource, inferred.map(|located| located.source.to_string()))
            .values(lore::positionError, inferred.map(|located| located.fix.accuracy().0))
            .each(lore::cluster, settled.cluster.clone())
            .each(lore::witnesses, settled.event.clone());
        quads.0
    }

    /// All its statements.
    pub fn quads(&self) -> Vec<Quad> {
        let mut quads = self.observed_quads();
        quads.extend(self.settled_quads(&self.settled));
        quads
    }

    /// What brings the store up to date, if it differs only in what is inferred.
    pub fn change_from(&self, old: &Settled) -> Change {
        let (iri, new) = (Self::iri(self.photo.id), &self.settled);
        if (old.version_of, &old.device, old.time, old.located) != (new.version_of, &new.device, new.time, new.located)
        {
            return Change::between(self.settled_quads(old), self.settled_quads(new));
        }
        let links = |settled: &Settled| {
            let mut quads = Quads::default();
            quads.about(&iri).each(lore::cluster, settled.cluster.clone()).each(lore::witnesses, settled.event.clone());
            quads.0
        };
        Change::between(links(old), links(new))
    }

    fn from_node(id: PhotoId, files: Vec<File>, node: &Node, camera: Camera) -> Self {
        let zoned = |predicate: &Term| node.get::<DateTime<FixedOffset>>(predicate);
        let fix = |latitude: &Term, longitude: &Term, error: Option<f64>| {
            Some(Fix { position: Position::new(node.get(latitude)?, node.get(longitude)?)?, error: error.map(Metres) })
        };
        let texts = |predicate: &Term| node.all(predicate).into_iter().map(String::from).collect();
        let link = |predicate: &Term| node.text(predicate).map(NamedNode::new_unchecked);
        let camera_time = zoned(lore::cameraTime)
            .map(CameraTime::Zoned)
            .or_else(|| node.get(lore::cameraTime).map(CameraTime::Wall))
            .or_else(|| zoned(lore::utcTime).map(|time| CameraTime::Utc(time.to_utc())))
            .or_else(|| node.get(lore::containerTime).map(CameraTime::Container))
            .or_else(|| node.get(lore::cameraDay).map(CameraTime::Day));
        let photo = Photo {
            id,
            path: files.first().map(|file| file.path.clone()).unwrap_or_default(),
            kind: node.get(lore::mediaKind).unwrap_or_default(),
            camera_time,
            period: node.get(lore::cameraPeriod),
            time_source: node.get(lore::timeSource).unwrap_or_default(),
            offset_source: node.get(lore::offsetSource).unwrap_or_default(),
            rival_time: zoned(lore::rivalTime),
            gps_time: zoned(lore::gpsTime).map(|time| time.to_utc()),
            fix: fix(lore::gpsLatitude, lore::gpsLongitude, node.get(lore::gpsError)),
            camera,
            optics: Optics {
                exposure_time: node.get(lore::exposureTime),
                f_number: node.get(lore::fNumber),
                iso: node.get(lore::iso),
                focal_length: node.get(lore::focalLength),
                flash: node.get(lore::flash),
                subject_distance: node.get(lore::subjectDistance).map(Metres),
                scene_capture_type: node.get(lore::sceneCaptureType),
                metering_mode: node.get(lore::meteringMode),
                orientation: node.get(lore::orientation),
            },
            capture_id: node.get(lore::captureId),
            caption: node.get(lore::caption),
            keywords: texts(lore::keyword),
            people: texts(lore::taggedPerson),
            rating: node.get(lore::rating).map(Stars),
        };
        let source = node.get(lore::positionSource).unwrap_or(PositionSource::File);
        let settled = Settled {
            version_of: node.text(lore::versionOf).and_then(Self::id_of),
            device: link(lore::device),
            time: zoned(lore::time).zip(node.get(lore::zoneSource)).map(|(time, zone)| LocalTime { time, zone }),
            located: fix(lore::latitude, lore::longitude, node.get(lore::positionError).or(node.get(lore::gpsError)))
                .map(|fix| Located { fix, source }),
            cluster: link(lore::cluster),
            event: link(lore::witnesses),
        };
        Self { photo, files, settled }
    }
}

impl Graph {
    /// The files of one photo, sorted.
    pub fn files_of(&self, id: PhotoId) -> Result<Vec<File>> {
        let entry = self.node_in(LEDGER, Record::iri(id).as_str())?;
        let mut files: Vec<File> = entry.all(lore::file).into_iter().filter_map(File::decode).collect();
        files.sort();
        Ok(files)
    }

    /// The files of every photo.
    pub fn files(&self) -> Result<BTreeMap<PhotoId, Vec<File>>> {
        let mut files: BTreeMap<PhotoId, Vec<File>> = BTreeMap::new();
        for quad in self.store().quads_for_pattern(None, Some(iri(lore::file).as_ref()), None, Some(LEDGER.into())) {
            if let Quad { subject: NamedOrBlankNode::NamedNode(photo), object, .. } = quad? {
                let (id, file) = Record::id_of(photo.as_str())
                    .zip(File::decode(terms::text(&object)))
                    .context("the library's list of files is damaged")?;
                files.entry(id).or_default().push(file);
            }
        }
        Ok(files)
    }

    /// One record, from its statements.
    pub fn record(&self, id: PhotoId) -> Result<Record> {
        self.stated_record(&mut BTreeMap::new(), id, self.files_of(id)?)
    }

    /// Every record as its statements give it, sorted by identity.
    pub(super) fn stated_records(&self) -> Result<Vec<Record>> {
        let read = |cameras: &mut _, (id, files)| self.stated_record(cameras, id, files);
        self.files()?.into_par_iter().map_init(BTreeMap::new, read).collect()
    }

    /// `cameras` are those that have been read so far, by IRI.
    fn stated_record(
        &self,
        cameras: &mut BTreeMap<String, Camera>,
        id: PhotoId,
        mut files: Vec<File>,
    ) -> Result<Record> {
        let node = self.node(Record::iri(id).as_str())?;
        let iri = node.text(lore::camera).unwrap_or_default();
        if !cameras.contains_key(iri) {
            let camera = self.node(iri)?;
            let [make, model, serial] = [lore::make, lore::model, lore::serial].map(|field| camera.get(field));
            cameras.insert(iri.to_owned(), Camera { make, model, serial });
        }
        files.sort();
        Ok(Record::from_node(id, files, &node, cameras[iri].clone()))
    }
}

//! One media file, as observed.

use super::{CameraTime, Fix, Instant, Metres, OffsetSource, Period, TimeSource};
use chrono::{DateTime, Datelike, FixedOffset, NaiveDate};
use serde::{Deserialize, Serialize};
use std::{fmt, num::ParseIntError, path::PathBuf, str::FromStr, sync::Arc};

/// Hardly a photo before this year came from a digital camera.
pub const FIRST_DIGITAL_YEAR: i32 = 1996;

/// A digest of a file's content, so that it survives a move or a rename and is shared by copies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PhotoId(pub u128);

impl fmt::Display for PhotoId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl FromStr for PhotoId {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        u128::from_str_radix(text, 16).map(Self)
    }
}

/// A readable name that is unique to one physical camera or phone in the library.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DeviceId(pub Arc<str>);

/// What kind of picture a file holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "kebab-case")]
pub enum MediaKind {
    /// A developed picture.
    #[default]
    Still,
    /// Sensor data.
    Raw,
    /// A clip, or the moving half of a Live Photo.
    Video,
    /// A picture of a screen, which says nothing about where its owner was.
    Screenshot,
}

/// What a file says about its camera.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Camera {
    /// The maker.
    pub make: Option<String>,
    /// The model.
    pub model: Option<String>,
    /// The body's serial number.
    pub serial: Option<String>,
}

/// The optical camera parameters (OCP).
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Optics {
    /// Exposure time in seconds.
    pub exposure_time: Option<f64>,
    /// The f-number.
    pub f_number: Option<f64>,
    /// ISO sensitivity.
    pub iso: Option<f64>,
    /// Focal length in millimetres.
    pub focal_length: Option<f64>,
    /// Whether the flash fired.
    pub flash: Option<bool>,
    /// Distance to the subject.
    pub subject_distance: Option<Metres>,
    /// EXIF's SceneCaptureType code.
    pub scene_capture_type: Option<u16>,
    /// EXIF's MeteringMode code.
    pub metering_mode: Option<u16>,
    /// EXIF's Orientation code.
    pub orientation: Option<u16>,
}

impl Optics {
    /// The scene's brightness as an exposure value at ISO 100: about 15 in sunshine and 6 in a lit room.
    pub fn ev100(&self) -> Option<f64> {
        let ev = (self.f_number?.powi(2) / self.exposure_time?).log2() - (self.iso? / 100.0).log2();
        ev.is_finite().then_some(ev)
    }
}

/// What one file and its sidecars say. Every field but the first two may be absent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Photo {
    /// The content's digest.
    pub id: PhotoId,
    /// Where the file was last seen.
    #[serde(with = "super::any_path")]
    pub path: PathBuf,
    /// What kind of picture it holds.
    pub kind: MediaKind,
    /// When it says it was captured.
    pub camera_time: Option<CameraTime>,
    /// The year or month of a photo that has no day.
    pub period: Option<Period>,
    /// Which part of the file said so.
    pub time_source: TimeSource,
    /// Who wrote the offset.
    pub offset_source: OffsetSource,
    /// Another reading of the file and its sidecars, which is the right one if the photo was taken in its zone.
    pub rival_time: Option<DateTime<FixedOffset>>,
    /// UTC from the GPS receiver or a Takeout sidecar. A receiver's time is that of its last fix, and may be stale.
    pub gps_time: Option<Instant>,
    /// Where it says it was captured.
    pub fix: Option<Fix>,
    /// The camera.
    pub camera: Camera,
    /// The optical parameters.
    pub optics: Optics,
    /// An identifier that the files of one capture share, such as the halves of a Live Photo.
    pub capture_id: Option<String>,
    /// The caption or title.
    pub caption: Option<String>,
    /// Keywords, sorted and distinct.
    pub keywords: Vec<String>,
    /// The names of tagged people, sorted and distinct.
    pub people: Vec<String>,
    /// What its owner thinks of it.
    pub rating: Option<Stars>,
}

/// From 1 to 5, or -1 for a photo that its owner has rejected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Stars(pub i8);

impl Stars {
    /// What a favourite counts as, in programs that have no stars.
    pub const FAVOURITE: Self = Self(5);
    /// The mark of a rejected photo.
    pub const REJECTED: Self = Self(-1);
}

impl Photo {
    /// Whether a person gave the photo its date: it was edited, or is older than digital cameras.
    pub fn is_dated_by_owner(&self) -> bool {
        // Clocks that lose their battery start again in 1980 or 1990 too.
        let is_restart = |day: NaiveDate| day.ordinal() == 1 && day.year() % 10 == 0 && day.year() >= 1980;
        let is_before_digital = |day: NaiveDate| day.year() < FIRST_DIGITAL_YEAR && !is_restart(day);
        self.time_source.is_edit() || self.camera_time.map(CameraTime::day).is_some_and(is_before_digital)
    }
}

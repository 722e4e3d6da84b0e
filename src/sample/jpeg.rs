//! Made-up pictures with real EXIF.

use super::exif::{Exif, Tag, Value};
use crate::model::Position;
use anyhow::Result;
use chrono::{NaiveDateTime, Timelike};
use image::{ImageEncoder, Rgb, RgbImage, codecs::jpeg::JpegEncoder};

/// A small picture of hills under a sky, and what its EXIF says.
#[derive(Clone, Debug, Default)]
pub struct Jpeg<'a> {
    /// The camera's clock.
    pub wall: Option<NaiveDateTime>,
    /// Its offset, such as `+01:00`.
    pub offset: Option<&'a str>,
    /// The receiver's time, in UTC.
    pub gps_time: Option<NaiveDateTime>,
    /// The position.
    pub position: Option<Position>,
    /// Its error in metres.
    pub error: Option<f64>,
    /// The exposure value at ISO 100.
    pub exposure: Option<f64>,
    /// The focal length in millimetres. With it come the flash, metering, scene and orientation that cameras also write.
    pub focal_length: Option<f64>,
    /// The camera's model.
    pub model: Option<&'a str>,
    /// The caption.
    pub caption: Option<&'a str>,
    /// Decides the picture.
    pub seed: u32,
}

impl Jpeg<'_> {
    /// The file's bytes.
    pub fn encode(&self) -> Result<Vec<u8>> {
        let dice = *blake3::hash(&self.seed.to_le_bytes()).as_bytes();
        let picture = RgbImage::from_fn(96, 64, |x, y| {
            let ridge = |layer: usize| {
                18.0 + 12.0 * layer as f32
                    + 9.0 * (x as f32 / (6.0 + f32::from(dice[layer] % 20)) + f32::from(dice[layer + 3])).sin()
            };
            let layer = 6 + 3 * (0..3).filter(|&layer| y as f32 > ridge(layer)).count();
            Rgb([dice[layer], dice[layer + 1], dice[layer + 2]])
        });
        self.around(&picture)
    }

    /// The bytes of a file with this metadata and another picture.
    pub(super) fn around(&self, picture: &RgbImage) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut encoder = JpegEncoder::new(&mut bytes);
        let exif = self.exif();
        if !exif.is_empty() {
            encoder.set_exif_metadata(exif.encode())?;
        }
        encoder.encode_image(picture)?;
        Ok(bytes)
    }

    fn exif(&self) -> Exif {
        let mut exif = Exif::default();
        if let Some(model) = self.model {
            exif.set(Tag::Model, Value::text(model));
        }
        if let Some(caption) = self.caption {
            exif.set(Tag::ImageDescription, Value::text(caption));
        }
        if let Some(wall) = self.wall {
            exif.set(Tag::DateTimeOriginal, Value::text(wall.format("%Y:%m:%d %H:%M:%S")));
        }
        if let Some(offset) = self.offset {
            exif.set(Tag::OffsetTimeOriginal, Value::text(offset));
        }
        if let Some(exposure) = self.exposure {
            exif.set(Tag::FNumber, Value::rationals(&[2.0]));
            exif.set(Tag::ExposureTime, Value::rationals(&[4.0 / exposure.exp2()]));
            exif.set(Tag::PhotographicSensitivity, Value::short(100));
        }
        if let Some(length) = self.focal_length {
            exif.set(Tag::FocalLength, Value::rationals(&[length]));
            exif.set(Tag::Flash, Value::short(16));
            exif.set(Tag::MeteringMode, Value::short(5));
            exif.set(Tag::SceneCaptureType, Value::short(0));
            exif.set(Tag::Orientation, Value::short(1));
        }
        if let Some(time) = self.gps_time {
            exif.set(Tag::GpsDateStamp, Value::text(time.format("%Y:%m:%d")));
            exif.set(Tag::GpsTimeStamp, Value::rationals(&[time.hour(), time.minute(), time.second()].map(f64::from)));
        }
        if let Some(Position { latitude, longitude }) = self.position {
            exif.set(Tag::GpsLatitudeRef, Value::text(if latitude < 0.0 { "S" } else { "N" }));
            exif.set(Tag::GpsLatitude, sexagesimal(latitude.abs()));
            exif.set(Tag::GpsLongitudeRef, Value::text(if longitude < 0.0 { "W" } else { "E" }));
            exif.set(Tag::GpsLongitude, sexagesimal(longitude.abs()));
        }
        if let Some(error) = self.error {
            exif.set(Tag::GpsHPositioningError, Value::rationals(&[error]));
        }
        exif
    }
}

/// An angle as degrees, minutes and seconds.
fn sexagesimal(degrees: f64) -> Value {
    let minutes = degrees.fract() * 60.0;
    Value::rationals(&[degrees.trunc(), minutes.trunc(), minutes.fract() * 60.0])
}

//! Made-up pictures with real EXIF.

use crate::model::Position;
use anyhow::Result;
use chrono::{NaiveDateTime, Timelike};
use exif::{Field, In, Rational, Tag, Value, experimental::Writer};
use image::{ImageEncoder, Rgb, RgbImage, codecs::jpeg::JpegEncoder};
use std::io::Cursor;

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
        let fields = self.fields();
        if !fields.is_empty() {
            let (mut writer, mut exif) = (Writer::new(), Cursor::new(Vec::new()));
            fields.iter().for_each(|field| writer.push_field(field));
            writer.write(&mut exif, false)?;
            encoder.set_exif_metadata(exif.into_inner())?;
        }
        encoder.encode_image(picture)?;
        Ok(bytes)
    }

    fn fields(&self) -> Vec<Field> {
        let text = |text: &str| Value::Ascii(vec![text.into()]);
        let numbers = |numbers: &[f64]| {
            Value::Rational(
                numbers.iter().map(|number| Rational { num: (number * 1e5).round() as u32, denom: 100_000 }).collect(),
            )
        };
        let sexagesimal = |value: f64| {
            numbers(&[
                value.abs().trunc(),
                (value.abs().fract() * 60.0).trunc(),
                (value.abs().fract() * 60.0).fract() * 60.0,
            ])
        };
        let mut values = Vec::new();
        values.extend(self.model.map(|model| (Tag::Model, text(model))));
        values.extend(self.caption.map(|caption| (Tag::ImageDescription, text(caption))));
        values
            .extend(self.wall.map(|wall| (Tag::DateTimeOriginal, text(&wall.format("%Y:%m:%d %H:%M:%S").to_string()))));
        values.extend(self.offset.map(|offset| (Tag::OffsetTimeOriginal, text(offset))));
        values.extend(self.error.map(|error| (Tag::GPSHPositioningError, numbers(&[error]))));
        if let Some(exposure) = self.exposure {
            values.extend([
                (Tag::FNumber, numbers(&[2.0])),
                (Tag::ExposureTime, numbers(&[4.0 / exposure.exp2()])),
                (Tag::PhotographicSensitivity, Value::Short(vec![100])),
            ]);
        }
        if let Some(length) = self.focal_length {
            let codes = [(Tag::Flash, 16), (Tag::MeteringMode, 5), (Tag::SceneCaptureType, 0), (Tag::Orientation, 1)];
            values.push((Tag::FocalLength, numbers(&[length])));
            values.extend(codes.map(|(tag, code)| (tag, Value::Short(vec![code]))));
        }
        if let Some(time) = self.gps_time {
            values.extend([
                (Tag::GPSDateStamp, text(&time.format("%Y:%m:%d").to_string())),
                (Tag::GPSTimeStamp, numbers(&[time.hour(), time.minute(), time.second()].map(f64::from))),
            ]);
        }
        if let Some(Position { latitude, longitude }) = self.position {
            values.extend([
                (Tag::GPSLatitudeRef, text(if latitude < 0.0 { "S" } else { "N" })),
                (Tag::GPSLatitude, sexagesimal(latitude)),
            ]);
            values.extend([
                (Tag::GPSLongitudeRef, text(if longitude < 0.0 { "W" } else { "E" })),
                (Tag::GPSLongitude, sexagesimal(longitude)),
            ]);
        }
        values.into_iter().map(|(tag, value)| Field { tag, ifd_num: In::PRIMARY, value }).collect()
    }
}

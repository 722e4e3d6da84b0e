//! Writes the EXIF block of a made-up photo.
//!
//! A photo's identifier follows from its bytes, and corrections to the sample hang on those, so the layout must not
//! change: big-endian, with all the directories first and then the values that are too long for their entries.

use std::{collections::BTreeMap, fmt::Display};

/// The byte order, the number 42, and the offset of the main directory.
const HEADER: &[u8] = b"MM\0\x2a\0\0\0\x08";
const EXIF_POINTER: u16 = 0x8769;
const GPS_POINTER: u16 = 0x8825;
/// Every fraction has this denominator.
const DENOMINATOR: u32 = 100_000;

/// The tags that made-up photos have, with the names and numbers of the EXIF standard.
#[derive(Clone, Copy)]
pub enum Tag {
    GpsLatitudeRef = 0x01,
    GpsLatitude = 0x02,
    GpsLongitudeRef = 0x03,
    GpsLongitude = 0x04,
    GpsTimeStamp = 0x07,
    GpsDateStamp = 0x1d,
    GpsHPositioningError = 0x1f,
    ImageDescription = 0x010e,
    Model = 0x0110,
    Orientation = 0x0112,
    ExposureTime = 0x829a,
    FNumber = 0x829d,
    PhotographicSensitivity = 0x8827,
    DateTimeOriginal = 0x9003,
    OffsetTimeOriginal = 0x9011,
    MeteringMode = 0x9207,
    Flash = 0x9209,
    FocalLength = 0x920a,
    SceneCaptureType = 0xa406,
}

/// A tag's value, encoded.
pub struct Value {
    /// TIFF's number for the type of the items.
    field_type: u16,
    count: usize,
    bytes: Vec<u8>,
}

impl Value {
    pub fn text(text: impl Display) -> Self {
        let bytes = format!("{text}\0").into_bytes();
        Self { field_type: 2, count: bytes.len(), bytes }
    }

    pub fn short(number: u16) -> Self {
        Self { field_type: 3, count: 1, bytes: number.to_be_bytes().into() }
    }

    fn offset(offset: usize) -> Self {
        Self { field_type: 4, count: 1, bytes: long(offset).into() }
    }

    pub fn rationals(numbers: &[f64]) -> Self {
        let fraction = |number: &f64| [(number * f64::from(DENOMINATOR)).round() as u32, DENOMINATOR];
        let bytes = numbers.iter().flat_map(fraction).flat_map(u32::to_be_bytes).collect();
        Self { field_type: 5, count: numbers.len(), bytes }
    }
}

/// Values by their tags' numbers.
type Directory = BTreeMap<u16, Value>;

/// The metadata of one photo.
#[derive(Default)]
pub struct Exif {
    main: Directory,
    exif: Directory,
    gps: Directory,
}

impl Exif {
    pub fn set(&mut self, tag: Tag, value: Value) {
        let directory = match tag as u16 {
            ..0x0100 => &mut self.gps,
            0x0100..0x8000 => &mut self.main,
            0x8000.. => &mut self.exif,
        };
        directory.insert(tag as u16, value);
    }

    pub fn is_empty(&self) -> bool {
        self.main.is_empty() && self.exif.is_empty() && self.gps.is_empty()
    }

    pub fn encode(self) -> Vec<u8> {
        let Self { mut main, exif, gps } = self;
        let mut children = vec![(EXIF_POINTER, exif), (GPS_POINTER, gps)];
        children.retain(|(_, directory)| !directory.is_empty());
        let mut end = HEADER.len() + directory_size(main.len() + children.len());
        for (pointer, directory) in &children {
            main.insert(*pointer, Value::offset(end));
            end += directory_size(directory.len());
        }

        let mut block = HEADER.to_vec();
        let mut long_values = Vec::new();
        for directory in [main].into_iter().chain(children.into_iter().map(|(_, directory)| directory)) {
            block.extend((directory.len() as u16).to_be_bytes());
            for (tag, mut value) in directory {
                block.extend(tag.to_be_bytes());
                block.extend(value.field_type.to_be_bytes());
                block.extend(long(value.count));
                if value.bytes.len() <= 4 {
                    value.bytes.resize(4, 0);
                    block.extend(value.bytes);
                } else {
                    // TIFF wants even offsets.
                    long_values.resize(long_values.len().next_multiple_of(2), 0);
                    block.extend(long(end + long_values.len()));
                    long_values.extend(value.bytes);
                }
            }
            // No directory follows this one.
            block.extend(long(0));
        }
        [block, long_values].concat()
    }
}

/// The bytes that a directory takes: its count, its entries and the offset of the next.
fn directory_size(entries: usize) -> usize {
    2 + 12 * entries + 4
}

fn long(number: usize) -> [u8; 4] {
    (number as u32).to_be_bytes()
}

#[cfg(test)]
mod tests {
    use crate::{model::Position, sample::Jpeg};
    use exif::{Reader, experimental::Writer};
    use std::io::Cursor;

    #[test]
    fn another_program_reads_each_block_and_writes_it_again_byte_for_byte() {
        let time = "2024-05-17T15:40:00".parse().unwrap();
        // Each bit puts one field in, so that every directory is in turn present and absent.
        for bits in 1..1 << 9 {
            let has = |bit: u32| bits >> bit & 1 == 1;
            let jpeg = Jpeg {
                wall: has(0).then_some(time),
                offset: has(1).then_some("+01:00"),
                gps_time: has(2).then_some(time),
                position: has(3).then_some(Position { latitude: -33.86, longitude: 151.21 }),
                error: has(4).then_some(8.0),
                exposure: has(5).then_some(11.0),
                focal_length: has(6).then_some(26.0),
                model: has(7).then_some("X1"),
                caption: has(8).then_some("Café Maré."),
                seed: 0,
            };
            let file = jpeg.around(&image::RgbImage::new(1, 1)).unwrap();
            let read = Reader::new().read_from_container(&mut Cursor::new(file)).unwrap();
            let mut writer = Writer::new();
            read.fields().for_each(|field| writer.push_field(field));
            let mut written = Cursor::new(Vec::new());
            writer.write(&mut written, false).unwrap();
            assert_eq!(read.buf(), written.into_inner(), "{jpeg:?}");
        }
    }
}

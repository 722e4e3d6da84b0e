//! EXIF blocks and TIFF files.

use super::{
    Found, Source, images, legacy_text, notes,
    tiff::{Data, Directory, Field, Kind, Tiff},
};
use crate::media::{
    tags::{Tag, Tags},
    values::sexagesimal,
};

const MAIN: [(u16, Tag); 27] = [
    (0x010e, Tag::Description),
    (0x010f, Tag::Make),
    (0x0110, Tag::Model),
    (0x0112, Tag::Orientation),
    (0x0132, Tag::ModifyDate),
    (0x4746, Tag::Rating),
    (0x829a, Tag::ExposureTime),
    (0x829d, Tag::FNumber),
    (0x8827, Tag::Iso),
    (0x882a, Tag::TimeZoneOffset),
    (0x9003, Tag::DateTimeOriginal),
    (0x9004, Tag::CreateDate),
    (0x9010, Tag::OffsetTime),
    (0x9011, Tag::OffsetTimeOriginal),
    (0x9012, Tag::OffsetTimeDigitized),
    (0x9206, Tag::SubjectDistance),
    (0x9207, Tag::MeteringMode),
    (0x9209, Tag::Flash),
    (0x920a, Tag::FocalLength),
    (0x9286, Tag::UserComment),
    (0x9291, Tag::SubSecTimeOriginal),
    (0x9c9b, Tag::Title),
    (0x9c9e, Tag::XpKeywords),
    (0xa406, Tag::SceneCaptureType),
    (0xa431, Tag::SerialNumber),
    (0xc62f, Tag::SerialNumber),
    (0x8833, Tag::Iso),
];

const GPS: [(u16, Tag); 7] = [
    (0x01, Tag::GpsLatitudeRef),
    (0x02, Tag::GpsLatitude),
    (0x03, Tag::GpsLongitudeRef),
    (0x04, Tag::GpsLongitude),
    (0x07, Tag::GpsTimeStamp),
    (0x1d, Tag::GpsDateStamp),
    (0x1f, Tag::GpsHPositioningError),
];

const EXIF_DIRECTORY: u16 = 0x8769;
const GPS_DIRECTORY: u16 = 0x8825;
const MAKER_NOTE: u16 = 0x927c;
/// Where a Pentax puts its note in a DNG file.
const DNG_NOTE: u16 = 0xc634;
const XMP: u16 = 0x02bc;
const IPTC: u16 = 0x83bb;
/// RW2 keeps its full EXIF in a preview.
const PREVIEW: u16 = 0x2e;

fn text(tag: Tag, field: &Field) -> Option<String> {
    if let Some(bytes) = field.bytes() {
        return Some(match tag {
            Tag::Title | Tag::XpKeywords if field.kind == Kind::Byte => encoding_rs::UTF_16LE.decode(&bytes).0.into(),
            // The first eight bytes name the character set.
            Tag::UserComment => legacy_text(bytes.strip_prefix(b"ASCII\0\0\0")?).into(),
            _ => legacy_text(&bytes).into(),
        });
    }
    let numbers = field.numbers();
    let first = numbers.first()?;
    // Unused minutes and seconds are sometimes 0/0.
    let sum = || sexagesimal(numbers.iter().enumerate().map(|(i, &x)| if i > 0 && x.is_nan() { 0.0 } else { x }));
    Some(match tag {
        Tag::GpsLatitude | Tag::GpsLongitude => sum().to_string(),
        Tag::GpsTimeStamp if !matches!(field.kind, Kind::Unsigned(_)) => {
            let ms = Some((sum() * 3.6e6).round()).filter(|ms| (0.0..8.64e7).contains(ms))? as u32;
            format!("{}:{}:{}.{:03}", ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60, ms % 1000)
        }
        _ => first.to_string(),
    })
}

/// Adds the fields that a table names.
pub fn copy<'a>(table: &[(u16, Tag)], tags: &mut Tags, find: impl Fn(u16) -> Option<Field<'a>>) {
    for &(number, tag) in table {
        if let Some(text) = find(number).and_then(|field| text(tag, &field)) {
            tags.push(tag, &text);
        }
    }
}

fn collect(main: &Directory, found: &mut Found) {
    let exif = main.child(EXIF_DIRECTORY);
    // Writers mix the two directories up.
    let find = |number| exif.as_ref().and_then(|exif| exif.field(number)).or_else(|| main.field(number));
    copy(&MAIN, &mut found.tags, find);
    if let Some(blocks) = &mut found.blocks {
        blocks.add_exif(find, main.tiff.little_endian);
    }
    if let Some(gps) = main.child(GPS_DIRECTORY) {
        copy(&GPS, &mut found.tags, |number| gps.field(number));
    }
    let is_pentax =
        found.tags.get(Tag::Make).is_some_and(|make| make.starts_with("PENTAX") || make.starts_with("RICOH"));
    if let Some(note) = find(MAKER_NOTE).or_else(|| find(DNG_NOTE).filter(|_| is_pentax)) {
        notes::read(main.tiff, &note, &mut found.tags);
    }
    if let Some(packet) = main.field(XMP).and_then(|field| field.bytes()) {
        found.add_xmp(&packet);
    }
    // IPTC's bytes are usually declared as long integers.
    if let Some(field) = main.field(IPTC) {
        images::iptc(&field.data.read(), found);
    }
}

/// Reads an EXIF block, with or without its `Exif` label.
pub fn block(data: Data, found: &mut Found) -> Option<()> {
    let start = data.part(0, 19).read().windows(4).position(|magic| magic == b"II*\0" || magic == b"MM\0*")?;
    collect(&Tiff::open(data.part(start as u64, u64::MAX))?, found);
    Some(())
}

/// Reads a main directory that has no header before it, as in some makers' clips.
pub fn bare_directory(data: Data, offset: u64, little_endian: bool, found: &mut Found) -> Option<()> {
    collect(&Tiff { data, little_endian }.directory_at(offset)?, found);
    Some(())
}

/// Reads a block whose main directory holds GPS tags, as in CR3.
pub fn gps_block(data: Data, found: &mut Found) -> Option<()> {
    let gps = Tiff::open(data)?;
    copy(&GPS, &mut found.tags, |number| gps.field(number));
    Some(())
}

/// Reads a TIFF file, or a RAW file built on TIFF.
pub fn tiff(source: &Source, found: &mut Found) -> Option<()> {
    let main = Tiff::open(Data::of(source, 0, source.size))?;
    collect(&main, found);
    images::jpeg(source, main.field(PREVIEW).filter(|field| field.kind == Kind::Undefined)?.offset, found)
}

//! EXIF blocks, TIFF files and the maker notes that hold a zone, a serial number or a capture's identifier.

use super::{Found, Source, big, images, legacy_text};
use crate::media::{
    tags::{Tag, Tags},
    values::sexagesimal,
};
use exif::{Context, Exif, In, Value};

const MAIN: [(u16, Tag); 26] = [
    (0x010e, Tag::Description),
    (0x010f, Tag::Make),
    (0x0110, Tag::Model),
    (0x0112, Tag::Orientation),
    (0x0132, Tag::ModifyDate),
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

/// The fields that can be read, and whether a directory lay beyond the end.
fn parse(tiff: Vec<u8>) -> Option<(Exif, bool)> {
    let mut cut = false;
    let partial = |error: exif::Error| {
        error.distill_partial_result(|errors| {
            cut =
                errors.iter().any(|e| matches!(e, exif::Error::InvalidFormat(why) if why.starts_with("Truncated IFD")));
        })
    };
    let fields = exif::Reader::new().continue_on_error(true).read_raw(tiff).or_else(partial).ok()?;
    Some((fields, cut))
}

/// Gives the bytes a standard TIFF header, whose first directory is at `directory`.
fn with_header(mut bytes: Vec<u8>, little_endian: bool, directory: u32) -> Option<Vec<u8>> {
    let header =
        if little_endian { [*b"II*\0", directory.to_le_bytes()] } else { [*b"MM\0*", directory.to_be_bytes()] };
    bytes.get_mut(..8)?.copy_from_slice(header.as_flattened());
    Some(bytes)
}

fn value(fields: &Exif, context: Context, number: u16) -> Option<&Value> {
    fields.get_field(exif::Tag(context, number), In::PRIMARY).map(|field| &field.value)
}

/// A tag from the EXIF directory or the main one, since writers mix them up.
fn main_value(fields: &Exif, number: u16) -> Option<&Value> {
    value(fields, Context::Exif, number).or_else(|| value(fields, Context::Tiff, number))
}

fn raw(value: &Value) -> Option<&[u8]> {
    match value {
        Value::Byte(bytes) | Value::Undefined(bytes, _) => Some(bytes),
        Value::Ascii(strings) => strings.first().map(Vec::as_slice),
        _ => None,
    }
}

fn text(tag: Tag, value: &Value) -> Option<String> {
    let numbers: Vec<f64> = match value {
        Value::Rational(all) => all.iter().take(3).map(|x| x.to_f64()).collect(),
        Value::SRational(all) => all.iter().take(3).map(|x| x.to_f64()).collect(),
        Value::SShort(all) => all.iter().take(1).map(|&x| x.into()).collect(),
        Value::SLong(all) => all.iter().take(1).map(|&x| x.into()).collect(),
        Value::Short(_) | Value::Long(_) => return value.get_uint(0).map(|number| number.to_string()),
        Value::Byte(wide) if matches!(tag, Tag::Title | Tag::XpKeywords) => {
            return Some(encoding_rs::UTF_16LE.decode(wide).0.into_owned());
        }
        // The first eight bytes name the character set.
        _ if tag == Tag::UserComment => return Some(legacy_text(raw(value)?.strip_prefix(b"ASCII\0\0\0")?).into()),
        _ => return Some(legacy_text(raw(value)?).into_owned()),
    };
    // Unused minutes and seconds are sometimes 0/0.
    let sum = || sexagesimal(numbers.iter().enumerate().map(|(i, &x)| if i > 0 && x.is_nan() { 0.0 } else { x }));
    Some(match tag {
        Tag::GpsLatitude | Tag::GpsLongitude => sum().to_string(),
        Tag::GpsTimeStamp => {
            let ms = Some((sum() * 3.6e6).round()).filter(|ms| (0.0..8.64e7).contains(ms))? as u32;
            format!("{}:{}:{}.{:03}", ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60, ms % 1000)
        }
        _ => numbers.first()?.to_string(),
    })
}

fn copy<'a>(table: &[(u16, Tag)], tags: &mut Tags, find: impl Fn(u16) -> Option<&'a Value>) {
    for &(number, tag) in table {
        if let Some(text) = find(number).and_then(|value| text(tag, value)) {
            tags.push(tag, &text);
        }
    }
}

fn collect(fields: &Exif, found: &mut Found) {
    copy(&MAIN, &mut found.tags, |number| main_value(fields, number));
    copy(&GPS, &mut found.tags, |number| value(fields, Context::Gps, number));
    maker_note(fields, &mut found.tags);
    if let Some(packet) = value(fields, Context::Tiff, 0x02bc).and_then(raw) {
        found.add_xmp(packet);
    }
    match value(fields, Context::Tiff, 0x83bb) {
        // IPTC's bytes are usually declared as long integers.
        Some(Value::Long(words)) => {
            let order = if fields.little_endian() { u32::to_le_bytes } else { u32::to_be_bytes };
            images::iptc(&words.iter().copied().flat_map(order).collect::<Vec<_>>(), &mut found.iptc);
        }
        other => images::iptc(other.and_then(raw).unwrap_or_default(), &mut found.iptc),
    }
}

fn maker_note(fields: &Exif, tags: &mut Tags) -> Option<()> {
    let Value::Undefined(note, offset) = main_value(fields, 0x927c)? else { return None };
    let mut pick = |tiff: Vec<u8>, number, tag| {
        let (note, _) = parse(tiff)?;
        copy(&[(number, tag)], tags, |number| value(&note, Context::Tiff, number));
        Some(note)
    };
    if note.starts_with(b"Apple iOS\0") {
        pick(with_header(note.clone(), false, 14)?, 0x11, Tag::ContentIdentifier);
    } else if note.starts_with(b"Nikon\0\x02") {
        let note = pick(note.get(10..)?.to_vec(), 0x1d, Tag::SerialNumber)?;
        let &[a, b, saving, ..] = raw(value(&note, Context::Tiff, 0x24)?)? else { return None };
        // Nikon's software changes the note's byte order and leaves this field. Only one order gives a zone.
        let mut orders = [i16::from_be_bytes([a, b]), i16::from_le_bytes([a, b])].into_iter();
        tags.push(Tag::TimeZone, &orders.find(|m| m % 15 == 0 && (-720..=840).contains(m))?.to_string());
        tags.push(Tag::DaylightSavings, &saving.to_string());
    } else if note.starts_with(b"\x01\xf1") {
        // A Reconyx trail camera keeps its time only here.
        let word = |index: usize| Some((big(note, 2 * index, 2)? as u16).swap_bytes());
        let [second, minute, hour, month, day, year] =
            [word(11)?, word(12)?, word(13)?, word(14)?, word(15)?, word(16)?];
        tags.push(Tag::DateTimeOriginal, &format!("{year}:{month}:{day} {hour}:{minute}:{second}"));
    } else if main_value(fields, 0x010f).and_then(raw) == Some(b"Canon") && main_value(fields, 0xa431).is_none() {
        pick(with_header(fields.buf().to_vec(), fields.little_endian(), *offset)?, 0x0c, Tag::SerialNumber);
    }
    Some(())
}

/// Reads an EXIF block, with or without its `Exif` label.
pub fn block(bytes: &[u8], found: &mut Found) -> Option<()> {
    let start = bytes.windows(4).take(16).position(|magic| magic == b"II*\0" || magic == b"MM\0*")?;
    collect(&parse(bytes[start..].to_vec())?.0, found);
    Some(())
}

/// Reads a block whose main directory holds GPS tags, as in CR3.
pub fn gps_block(bytes: &[u8], found: &mut Found) -> Option<()> {
    let (fields, _) = parse(bytes.to_vec())?;
    copy(&GPS, &mut found.tags, |number| value(&fields, Context::Tiff, number));
    Some(())
}

/// Reads a TIFF file or a RAW file built on TIFF, whose header may have its maker's own magic number.
pub fn tiff(source: &Source, found: &mut Found) -> Option<()> {
    const START: u64 = 512 << 10;
    const WINDOW: u64 = 2 << 20;
    let little_endian = source.head.starts_with(b"II");
    let first = big(&source.head, 4, 4)? as u32;
    let first = if little_endian { first.swap_bytes() } else { first };
    let (mut fields, cut) = parse(with_header(source.bytes(0, START).into_owned(), little_endian, first)?)?;
    if source.size > START && (cut || main_value(&fields, 0x9003).is_none()) {
        // Editors put directories after the pixels. The pages between the windows are never touched, and cost nothing.
        let size = source.size.min(u32::MAX.into());
        let mut sparse = vec![0; size as usize];
        for start in [0, u64::from(first).saturating_sub(WINDOW / 2).min(size), size.saturating_sub(WINDOW)] {
            let window = source.bytes(start, WINDOW.min(size - start));
            sparse[start as usize..][..window.len()].copy_from_slice(&window);
        }
        fields = parse(with_header(sparse, little_endian, first)?)?.0;
    }
    collect(&fields, found);
    // RW2 keeps its full EXIF in a preview.
    match value(&fields, Context::Tiff, 0x2e) {
        Some(Value::Undefined(_, offset)) => images::jpeg(source, (*offset).into(), found),
        _ => None,
    }
}

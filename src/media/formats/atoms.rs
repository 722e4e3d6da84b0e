//! What makers put into boxes of their own in MP4 and MOV files.

use super::{Found, big, exif, legacy_text, notes, tiff::Data};
use crate::media::{
    tags::{Tag, Tags},
    values::sexagesimal,
};
use memchr::memmem;
use regex::Regex;
use std::sync::LazyLock;

/// What is read of a maker's box lies within so many bytes of its start.
const SEARCHED: u64 = 32 << 10;

/// Reads a box, if it is one of a maker's.
pub fn read(name: &[u8; 4], data: Data, found: &mut Found) -> Option<()> {
    let head = || data.part(0, SEARCHED).read();
    let tags = &mut found.tags;
    match name {
        b"FIRM" | b"GoPr" => tags.push(Tag::Make, "GoPro"),
        b"GPMF" => gopro(&head(), tags)?,
        b"CNCV" => tags.push(Tag::Make, "Canon"),
        b"FFMV" => tags.push(Tag::Make, "FUJIFILM"),
        b"PENT" => tags.push(Tag::Make, "PENTAX"),
        b"\xa9dji" => tags.push(Tag::Make, "DJI"),
        b"CNMN" | b"\xa9mdl" | b"cmnm" | b"modl" => tags.push(Tag::Model, &plain_text(&head())),
        b"manu" => tags.push(Tag::Make, &plain_text(&head())),
        b"date" => tags.push(Tag::DateTimeOriginal, &plain_text(&head())),
        // Older compacts of many makers start this with a line such as `NIKON DIGITAL CAMERA`.
        b"TAGS" => {
            let line = plain_text(&data.part(0, 32).read());
            tags.push(Tag::Make, line.strip_suffix(" DIGITAL CAMERA").or(line.strip_suffix(" COMPANY"))?);
        }
        b"MTDT" => sony_zone(&head(), tags)?,
        b"xml " => sony_xml(&legacy_text(&head()), tags),
        b"NCTG" => nikon(&head(), tags)?,
        b"MVTG" => exif::bare_directory(data.part(16, u64::MAX), 0, true, found)?,
        b"QVMI" => exif::bare_directory(data, 10, false, found)?,
        b"RMKN" => exif::block(data, found)?,
        b"PANA" | b"LEIC" => {
            let exif = memmem::find(&head(), b"Exif\0\0");
            exif.and_then(|start| exif::block(data.part(start as u64, u64::MAX), found));
            found.tags.push(Tag::Make, if name == b"PANA" { "Panasonic" } else { "LEICA" });
        }
        _ => {}
    }
    Some(())
}

/// Reads the name of a track's handler, which a converter keeps when it drops the maker's boxes.
pub fn handler(bytes: &[u8], tags: &mut Tags) {
    for make in ["GoPro", "DJI"] {
        if memmem::find(bytes, make.as_bytes()).is_some() {
            tags.push(Tag::Make, make);
        }
    }
}

/// A string, with or without the version and the language that 3GPP puts before it.
fn plain_text(bytes: &[u8]) -> String {
    let text = if bytes.starts_with(&[0; 4]) { bytes.get(6..).unwrap_or_default() } else { bytes };
    legacy_text(text.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}

/// GoPro's settings are a list of a name, a type, a size and a count, each followed by its values.
fn gopro(mut bytes: &[u8], tags: &mut Tags) -> Option<()> {
    loop {
        let ([name @ .., kind, size, high, low], rest) = bytes.split_first_chunk::<8>()?;
        // A nested list has no type, and its entries simply follow.
        let length = if *kind == 0 { 0 } else { usize::from(*size) * usize::from(u16::from_be_bytes([*high, *low])) };
        let value = rest.get(..length)?;
        match name {
            b"MINF" => tags.push(Tag::Model, &plain_text(value)),
            b"CASN" => tags.push(Tag::SerialNumber, &plain_text(value)),
            b"TZON" => tags.push(Tag::TimeZone, &(big(value, 0, 2)? as i16).to_string()),
            _ => {}
        }
        bytes = rest.get(length.next_multiple_of(4)..)?;
    }
}

fn sony_zone(bytes: &[u8], tags: &mut Tags) -> Option<()> {
    let mut at = 2;
    while big(bytes, at + 2, 4)? != 0x0b {
        at += big(bytes, at, 2)?.max(10) as usize;
    }
    tags.push(Tag::TimeZone, &(big(bytes, at + 10, 2)? as i16).to_string());
    Some(())
}

fn sony_xml(text: &str, tags: &mut Tags) {
    static VALUE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(<CreationDate value|<Device manufacturer)="([^"]*)"(?: modelName="([^"]*)")?"#)
            .expect("it is valid")
    });
    for found in VALUE.captures_iter(text) {
        tags.push(if found[1].starts_with("<Device") { Tag::Make } else { Tag::CreationDate }, &found[2]);
        tags.push(Tag::Model, found.get(3).map_or("", |model| model.as_str()));
    }
}

/// Nikon's tags are a list of a number, a TIFF type and a count, each followed by its values.
fn nikon(mut bytes: &[u8], tags: &mut Tags) -> Option<()> {
    const SIZES: [usize; 13] = [0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8];
    loop {
        let length = SIZES.get(big(bytes, 4, 2)? as usize)? * big(bytes, 6, 2)? as usize;
        let (value, rest) = bytes.get(8..)?.split_at_checked(length)?;
        let angle = || {
            let part = |index: usize| Some(big(value, 8 * index, 4)? as f64 / big(value, 8 * index + 4, 4)? as f64);
            sexagesimal((0..3).map_while(part).filter(|part| part.is_finite())).to_string()
        };
        match big(bytes, 0, 4)? {
            0x01 => tags.push(Tag::Make, &plain_text(value)),
            0x02 => tags.push(Tag::Model, &plain_text(value)),
            0x12 => tags.push(Tag::DateTimeOriginal, &plain_text(value)),
            0x110_a431 => tags.push(Tag::SerialNumber, &plain_text(value)),
            0x120_0001 => tags.push(Tag::GpsLatitudeRef, &plain_text(value)),
            0x120_0002 => tags.push(Tag::GpsLatitude, &angle()),
            0x120_0003 => tags.push(Tag::GpsLongitudeRef, &plain_text(value)),
            0x120_0004 => tags.push(Tag::GpsLongitude, &angle()),
            0x200_0024 => drop(notes::nikon_world_time(value, tags)),
            _ => {}
        }
        bytes = rest;
    }
}

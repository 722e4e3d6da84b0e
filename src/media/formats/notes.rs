//! The maker notes that hold a zone, a serial number or a capture's identifier.

use super::{
    big,
    exif::copy,
    tiff::{Directory, Field, Tiff},
};
use crate::media::tags::{Tag, Tags};

const PENTAX: [(u16, Tag); 5] = [
    (0x22, Tag::WorldTimeLocation),
    (0x23, Tag::HometownCity),
    (0x24, Tag::DestinationCity),
    (0x25, Tag::HometownDst),
    (0x26, Tag::DestinationDst),
];

/// Reads a note that lies in `tiff`. Some count their offsets from its start, and some from their own.
pub fn read(tiff: Tiff, note: &Field, tags: &mut Tags) -> Option<()> {
    let head = note.data.part(0, 34).read();
    let has = |label: &[u8]| head.starts_with(label);
    // Editors leave a note's mark of byte order wrong. A directory has under 256 fields, so its count shows the order.
    let is_little = |start: u64| head.get(start as usize).is_some_and(|&byte| byte != 0);
    let own = |start: u64| Tiff { data: note.data, little_endian: is_little(start) }.directory(start);
    if has(b"Apple iOS\0") {
        pick(tags, &own(14)?, 0x11, Tag::ContentIdentifier);
    } else if has(b"Nikon\0\x02") {
        let note = Tiff::open(note.data.part(10, u64::MAX))?;
        pick(tags, &note, 0x1d, Tag::SerialNumber);
        nikon_world_time(&note.field(0x24)?.bytes()?, tags)?;
    } else if has(b"OLYMPUS\0") || has(b"OM SYSTEM\0") {
        let note = if has(b"OLYMPUS") { own(12) } else { own(16) }?;
        pick(tags, &note.child(0x2020)?, 0x908, Tag::DateTimeUtc);
    } else if has(b"Panasonic\0") {
        pick(tags, &tiff.directory(note.offset + 12)?, 0xaf, Tag::DateTimeUtc);
    } else if has(b"LEICA\0\0\0") {
        pick(tags, &tiff.directory(note.offset + 8)?, 0xaf, Tag::DateTimeUtc);
    } else if has(b"AOC\0") {
        pentax(&Tiff { little_endian: is_little(6), ..tiff }.directory(note.offset + 6)?, tags);
    } else if has(b"PENTAX \0") {
        pentax(&own(10)?, tags);
    } else if has(b"\x01\xf1") {
        // A Reconyx trail camera keeps its time only here.
        let word = |index: usize| Some((big(&head, 2 * index, 2)? as u16).swap_bytes());
        let [second, minute, hour, month, day, year] =
            [word(11)?, word(12)?, word(13)?, word(14)?, word(15)?, word(16)?];
        tags.push(Tag::DateTimeOriginal, &format!("{year}:{month}:{day} {hour}:{minute}:{second}"));
    } else if tags.get(Tag::Make) == Some("Canon") {
        canon(&tiff.directory(note.offset)?, tags);
    }
    Some(())
}

fn pick(tags: &mut Tags, note: &Directory, number: u16, tag: Tag) {
    copy(&[(number, tag)], tags, |number| note.field(number));
}

/// Reads Nikon's minutes from UTC and its flag for daylight saving.
pub fn nikon_world_time(bytes: &[u8], tags: &mut Tags) -> Option<()> {
    let [a, b, saving] = *bytes.first_chunk()?;
    // Nikon's software changes the note's byte order and leaves this field. Only one order gives a zone.
    let mut orders = [i16::from_be_bytes([a, b]), i16::from_le_bytes([a, b])].into_iter();
    tags.push(Tag::TimeZone, &orders.find(|m| m % 15 == 0 && (-720..=840).contains(m))?.to_string());
    tags.push(Tag::DaylightSavings, &saving.to_string());
    Some(())
}

fn canon(note: &Directory, tags: &mut Tags) -> Option<()> {
    if tags.get(Tag::SerialNumber).is_none() {
        pick(tags, note, 0x0c, Tag::SerialNumber);
    }
    let time_info = note.field(0x35)?.data.part(0, 16).read();
    let number = |index: usize| Some(note.tiff.number(&time_info, 4 * index, 4)? as i32);
    // It starts with its own size, which is wrong where an editor has moved the note and not mended its offsets.
    number(0).filter(|&size| size == 16)?;
    for (index, tag) in [(1, Tag::TimeZone), (2, Tag::TimeZoneCity), (3, Tag::DaylightSavings)] {
        tags.push(tag, &number(index)?.to_string());
    }
    Some(())
}

fn pentax(note: &Directory, tags: &mut Tags) -> Option<()> {
    copy(&PENTAX, tags, |number| note.field(number));
    // Later models pack the same into four bytes.
    let [flags, _, home, away] = *note.field(0x6b)?.bytes()?.first_chunk()?;
    for ((_, tag), value) in PENTAX.into_iter().zip([flags & 1, home, away, flags >> 1 & 1, flags >> 2 & 1]) {
        tags.push(tag, &value.to_string());
    }
    Some(())
}

//! AVI files, whose cameras keep the wall clock in a chunk of text or in EXIF.

use super::{Found, Source, exif, legacy_text, little, tiff::Data};
use crate::media::tags::Tag;
use std::ops::Range;

/// How deeply lists may nest.
const DEEPEST: u8 = 4;

/// Reads the chunks that hold metadata, and steps over the frames.
pub fn read(source: &Source, found: &mut Found) -> Option<()> {
    chunks(source, 12..source.size, 0, found)
}

fn chunks(source: &Source, mut range: Range<u64>, depth: u8, found: &mut Found) -> Option<()> {
    while range.start + 8 <= range.end {
        let header = source.bytes(range.start, 12);
        let length = little(&header, 4, 4)?;
        let data = Data::of(source, range.start + 8, length);
        let text = || legacy_text(&data.part(0, 256).read()).into_owned();
        match (&header[..4], &header[8..]) {
            (b"LIST", kind) if kind != b"movi" && depth < DEEPEST => {
                chunks(source, range.start + 12..range.start + 8 + length, depth + 1, found);
            }
            (b"IDIT", _) => found.tags.push(Tag::DateTimeOriginal, &date(&text())),
            (b"ICRD", _) => found.iptc.push(Tag::CreateDate, &date(&text())),
            (b"strd", b"AVIF") => drop(exif::bare_directory(data.part(8, u64::MAX), 0, true, found)),
            (b"JUNK", b"QVMI") => drop(exif::bare_directory(data, 10, false, found)),
            (b"nctg", _) => drop(nikon(&data.read(), found)),
            (b"ecor", _) => found.tags.push(Tag::Make, &text()),
            (b"emdl", _) => found.tags.push(Tag::Model, &text()),
            (b"etim", _) => found.tags.push(Tag::DateTimeOriginal, &text()),
            (b"_PMX", _) => found.add_xmp(&data.read()),
            _ => {}
        }
        range.start += 8 + length.next_multiple_of(2);
    }
    Some(())
}

/// Puts `Sat Jul 19 15:16:20 2008` into a usual order, and drops the last stroke of Casio's `2005/11/28/ 09:19`.
fn date(text: &str) -> String {
    let text = text.split('\0').next().unwrap_or_default();
    match text.split_whitespace().collect::<Vec<_>>()[..] {
        [_, month, day, time, year] if time.contains(':') => format!("{month} {day} {year} {time}"),
        [day, time] => format!("{} {time}", day.trim_end_matches('/')),
        _ => text.to_owned(),
    }
}

/// Nikon's tags are a list of a number and a length, each followed by its value.
fn nikon(mut bytes: &[u8], found: &mut Found) -> Option<()> {
    loop {
        let (value, rest) = bytes.get(4..)?.split_at_checked(little(bytes, 2, 2)? as usize)?;
        match little(bytes, 0, 2)? {
            0x03 => found.tags.push(Tag::Make, &legacy_text(value)),
            0x04 => found.tags.push(Tag::Model, &legacy_text(value)),
            0x13 => found.tags.push(Tag::DateTimeOriginal, &legacy_text(value)),
            _ => {}
        }
        bytes = rest;
    }
}

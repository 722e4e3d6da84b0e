//! AVCHD transport streams, whose camcorders put the time and the position into the video's first frame.

use super::{Source, big, legacy_text};
use crate::media::{
    tags::{Tag, Tags},
    values::sexagesimal,
};
use memchr::memmem;
use std::collections::BTreeMap;

/// The first frame starts within so many bytes.
const SEARCHED: u64 = 64 << 10;
const PACKET: usize = 188;
/// The end of the UUID that starts the camcorder's data, and its label.
const LABEL: &[u8] = b"\x20\x0c\x9a\x66MDPM";
const MAKERS: [(u64, &str); 4] = [(0x0103, "Panasonic"), (0x0108, "Sony"), (0x1011, "Canon"), (0x1104, "JVC")];

/// Reads a stream whose packets each follow `lead` bytes of time code.
pub fn read(source: &Source, lead: usize, tags: &mut Tags) -> Option<()> {
    let entries = streams(&source.bytes(0, SEARCHED), lead).values().find_map(|stream| entries(stream))?;
    // A longer value runs on through the entries that follow.
    let value = |first: u8, count: u8| -> Vec<u8> {
        (first..first + count).map_while(|number| entries.get(&number)).flatten().copied().collect()
    };
    if let [zone, century, year, month, day, hour, minute, second] = value(0x18, 2)[..] {
        // The digits are binary-coded decimals.
        let time = format!("{century:02x}{year:02x}:{month:02x}:{day:02x} {hour:02x}:{minute:02x}:{second:02x}");
        tags.push(Tag::DateTimeOriginal, &time);
        // From the highest bit: unknown, daylight saving (which is included), west, and five bits of half hours.
        if zone != 0xff {
            let minutes = i32::from(zone & 0x1f) * if zone & 0x20 == 0 { 30 } else { -30 };
            tags.push(Tag::TimeZone, &minutes.to_string());
        }
    }
    for (first, hemisphere, tag) in
        [(0xb1, Tag::GpsLatitudeRef, Tag::GpsLatitude), (0xb5, Tag::GpsLongitudeRef, Tag::GpsLongitude)]
    {
        let parts = value(first + 1, 3);
        let part = |index: usize| Some(big(&parts, 4 * index, 2)? as f64 / big(&parts, 4 * index + 2, 2)? as f64);
        if !parts.is_empty() {
            tags.push(hemisphere, &legacy_text(&value(first, 1)));
            tags.push(tag, &sexagesimal((0..3).map_while(part)).to_string());
        }
    }
    let (_, make) = MAKERS.into_iter().find(|(code, _)| big(&value(0xe0, 1), 0, 2) == Some(*code))?;
    tags.push(Tag::Make, make);
    if make == "Sony" {
        tags.push(Tag::Model, &legacy_text(&value(0xe4, 3)));
    }
    Some(())
}

/// The payloads of the packets, joined by stream.
fn streams(bytes: &[u8], lead: usize) -> BTreeMap<u16, Vec<u8>> {
    let mut streams: BTreeMap<_, Vec<u8>> = BTreeMap::new();
    for packet in bytes.chunks_exact(lead + PACKET).map(|packet| &packet[lead..]) {
        let stream = u16::from_be_bytes([packet[1] & 0x1f, packet[2]]);
        let adaptation = if packet[3] & 0x20 == 0 { 0 } else { 1 + usize::from(packet[4]) };
        streams.entry(stream).or_default().extend(packet.get(4 + adaptation..).unwrap_or_default());
    }
    streams
}

/// The camcorder's entries in a stream, each of four bytes, by number.
fn entries(stream: &[u8]) -> Option<BTreeMap<u8, [u8; 4]>> {
    let start = memmem::find(stream, LABEL)? + LABEL.len();
    // H.264 puts a 3 after any two zeros.
    let is_kept = |at: &usize| stream[at - 2..=*at] != [0, 0, 3];
    let mut bytes = (start..stream.len()).filter(is_kept).map(|at| stream[at]);
    let count = bytes.next()?;
    let mut entry = || Some((bytes.next()?, [bytes.next()?, bytes.next()?, bytes.next()?, bytes.next()?]));
    Some((0..count).map_while(|_| entry()).collect())
}

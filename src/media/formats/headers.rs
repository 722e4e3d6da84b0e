//! Matroska and ASF files, whose header has a time that is UTC by their specifications.

use super::{Source, big, little};
use crate::media::tags::{Tag, Tags};
use chrono::DateTime;
use memchr::memmem;

fn push_time(unix: i64, tags: &mut Tags) -> Option<()> {
    tags.push(Tag::CreateDate, &DateTime::from_timestamp(unix, 0)?.naive_utc().to_string());
    Some(())
}

/// Reads the date in the information of an MKV or WebM file's segment.
pub fn matroska(source: &Source, tags: &mut Tags) -> Option<()> {
    const SEGMENT: u64 = 0x1853_8067;
    const INFO: u64 = 0x1549_a966;
    const CLUSTER: u64 = 0x1f43_b675;
    const DATE: u64 = 0x4461;
    /// The start of 2001, from which it counts nanoseconds.
    const EPOCH: i64 = 978_307_200;
    let mut at = 0;
    loop {
        let header = source.bytes(at, 20);
        // The zeros that lead a number tell its length.
        let width = |offset: usize| Some(header.get(offset)?.leading_zeros() as usize + 1).filter(|&width| width <= 8);
        let id_width = width(0)?;
        let size_width = width(id_width)?;
        let size = big(&header, id_width, size_width)? & ((1 << (7 * size_width)) - 1);
        at += (id_width + size_width) as u64;
        match big(&header, 0, id_width)? {
            SEGMENT | INFO => {}
            CLUSTER => return None,
            DATE => {
                let nanoseconds = big(&header, id_width + size_width, 8).filter(|&count| count != 0)? as i64;
                return push_time(EPOCH + nanoseconds / 1_000_000_000, tags);
            }
            _ => at += size,
        }
    }
}

/// Reads the date among a WMV file's properties.
pub fn asf(source: &Source, tags: &mut Tags) -> Option<()> {
    const PROPERTIES: &[u8] = b"\xa1\xdc\xab\x8c\x47\xa9\xcf\x11\x8e\xe4\x00\xc0\x0c\x20\x53\x65";
    /// The start of 1601, from which it counts tenths of a microsecond.
    const EPOCH: i64 = -11_644_473_600;
    let ticks = little(&source.head, memmem::find(&source.head, PROPERTIES)? + 48, 8)?;
    push_time(EPOCH + (ticks / 10_000_000) as i64, tags)
}

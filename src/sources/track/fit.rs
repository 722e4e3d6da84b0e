//! FIT, as sports watches and bike computers write it.
//!
//! The crates for it compile the whole profile, about 100,000 lines. A file describes the layout of its own messages,
//! so reading three fields of one message needs none of that.

use super::{MOST_POINTS, Track, fix};
use crate::model::{Fix, Instant, Position};
use anyhow::{Context, Result, bail, ensure};
use chrono::DateTime;
use std::io::BufRead;

/// The global number of the message that holds a sample, and the numbers of its fields.
const RECORD: u16 = 20;
const LATITUDE: u8 = 0;
const LONGITUDE: u8 = 1;
const ACCURACY: u8 = 31;
/// Any message may have this field.
const TIMESTAMP: u8 = 253;
/// The end of 1989, from which timestamps count, in Unix time.
const EPOCH: i64 = 631_065_600;
/// Other timestamps count from when the device was switched on, or are absent.
const DATED: std::ops::Range<u32> = 0x1000_0000..u32::MAX;

/// The bits of a message's first byte.
const IS_COMPRESSED: u8 = 0x80;
const IS_DEFINITION: u8 = 0x40;
const HAS_DEVELOPER_FIELDS: u8 = 0x20;

/// The layout of the messages of one local type.
struct Definition {
    message: u16,
    is_big_endian: bool,
    /// Each field's number and size.
    fields: Vec<(u8, usize)>,
    /// The size of the fields that apps have added, which follow.
    developer_size: usize,
}

/// The fields of a message that matter.
#[derive(Default)]
struct Sample {
    timestamp: Option<u32>,
    latitude: Option<u32>,
    longitude: Option<u32>,
    accuracy: Option<u8>,
}

/// Reads bytes, and keeps their count and their checksum.
struct Input<R> {
    bytes: R,
    buffer: Vec<u8>,
    count: u64,
    checksum: u16,
}

/// Whether a file that starts with `head` is FIT.
pub(super) fn recognises(head: &[u8]) -> bool {
    head.get(8..12) == Some(b".FIT")
}

/// A device whose battery runs out leaves its file unfinished, so the points before any damage are kept.
pub(super) fn parse(bytes: impl BufRead, warnings: &mut Vec<String>) -> Result<Track> {
    let mut points = Vec::new();
    match (Input { bytes, buffer: Vec::new(), count: 0, checksum: 0 }).files(&mut points) {
        Ok(()) => {}
        Err(error) if points.is_empty() || points.len() > MOST_POINTS => return Err(error),
        Err(error) => warnings.push(format!("{error}; the points that could be read are used")),
    }
    Ok(Track::from_points(points))
}

impl<R: BufRead> Input<R> {
    /// Several files may be chained in one. Anything else that follows is padding.
    fn files(&mut self, points: &mut Vec<(Instant, Fix)>) -> Result<()> {
        self.file(points)?;
        while matches!(self.bytes.fill_buf()?, [12 | 14, ..]) {
            self.file(points)?;
        }
        Ok(())
    }

    fn take(&mut self, size: usize) -> Result<&[u8]> {
        self.buffer.resize(size, 0);
        self.bytes.read_exact(&mut self.buffer).context("the FIT data is cut short")?;
        self.count += size as u64;
        self.checksum = checksum(self.checksum, &self.buffer);
        Ok(&self.buffer)
    }

    fn array<const SIZE: usize>(&mut self) -> Result<[u8; SIZE]> {
        Ok(self.take(SIZE)?.try_into()?)
    }

    /// A header, its messages and their checksum.
    fn file(&mut self, points: &mut Vec<(Instant, Fix)>) -> Result<()> {
        self.checksum = 0;
        let header: [u8; 12] = self.array()?;
        ensure!(recognises(&header), "a FIT header is damaged");
        self.take(usize::from(header[0]).saturating_sub(header.len()))?;
        let end = self.count + u64::from(u32::from_le_bytes(header[4..8].try_into()?));
        let mut definitions: [Option<Definition>; 16] = Default::default();
        let mut clock: u32 = 0;
        while self.count < end {
            let [first] = self.array()?;
            let is_compressed = first & IS_COMPRESSED != 0;
            let local_type = usize::from(if is_compressed { (first >> 5) & 0x03 } else { first & 0x0f });
            if !is_compressed && first & IS_DEFINITION != 0 {
                definitions[local_type] = Some(self.definition(first & HAS_DEVELOPER_FIELDS != 0)?);
                continue;
            }
            let Some(definition) = &definitions[local_type] else {
                bail!("the FIT data is damaged near byte {}", self.count)
            };
            let mut sample = self.sample(definition)?;
            if is_compressed {
                // The first byte holds the lowest five bits of the time, which has moved on by less than 32 seconds.
                sample.timestamp = clock.checked_add(u32::from(first).wrapping_sub(clock) & 0x1f);
            }
            clock = sample.timestamp.filter(|time| *time != u32::MAX).unwrap_or(clock);
            if definition.message == RECORD {
                points.extend(sample.point());
                ensure!(points.len() <= MOST_POINTS, "it has more than {MOST_POINTS} points");
            }
        }
        let computed = self.checksum;
        let stated = u16::from_le_bytes(self.array()?);
        ensure!(stated == computed || stated == 0, "the FIT data is damaged: its checksum is wrong");
        Ok(())
    }

    fn definition(&mut self, has_developer_fields: bool) -> Result<Definition> {
        let [_, architecture, first, second] = self.array()?;
        let is_big_endian = architecture == 1;
        let message = if is_big_endian { u16::from_be_bytes } else { u16::from_le_bytes }([first, second]);
        let fields = self.fields()?;
        let developer_size = if has_developer_fields { self.fields()?.iter().map(|(_, size)| size).sum() } else { 0 };
        Ok(Definition { message, is_big_endian, fields, developer_size })
    }

    fn fields(&mut self) -> Result<Vec<(u8, usize)>> {
        let [count] = self.array()?;
        (0..count).map(|_| self.array().map(|[number, size, _type]| (number, size.into()))).collect()
    }

    fn sample(&mut self, definition: &Definition) -> Result<Sample> {
        let word = if definition.is_big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
        let mut sample = Sample::default();
        for &(number, size) in &definition.fields {
            match (number, self.take(size)?) {
                (TIMESTAMP, bytes) => sample.timestamp = bytes.try_into().ok().map(word),
                (LATITUDE, bytes) => sample.latitude = bytes.try_into().ok().map(word),
                (LONGITUDE, bytes) => sample.longitude = bytes.try_into().ok().map(word),
                (ACCURACY, &[metres]) if metres != u8::MAX => sample.accuracy = Some(metres),
                _ => {}
            }
        }
        self.take(definition.developer_size)?;
        Ok(sample)
    }
}

impl Sample {
    fn point(&self) -> Option<(Instant, Fix)> {
        // Half a turn is 2³¹, and the largest value means that there is no fix.
        let degrees = |word: u32| (word != 0x7fff_ffff).then(|| f64::from(word.cast_signed()) * 180.0 / 2_f64.powi(31));
        let position = Position::new(degrees(self.latitude?)?, degrees(self.longitude?)?)?;
        let timestamp = self.timestamp.filter(|time| DATED.contains(time))?;
        let instant = DateTime::from_timestamp(EPOCH + i64::from(timestamp), 0)?;
        Some((instant, fix(position, self.accuracy.map(f64::from))))
    }
}

/// CRC-16/ARC, carried on from an earlier value.
fn checksum(earlier: u16, bytes: &[u8]) -> u16 {
    let shift = |sum: u16, _| if sum & 1 == 1 { (sum >> 1) ^ 0xa001 } else { sum >> 1 };
    bytes.iter().fold(earlier, |sum, &byte| (0..8).fold(sum ^ u16::from(byte), shift))
}

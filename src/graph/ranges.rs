//! The records in order of time and of latitude, in a file. The store can list a property's values, but no range of them.
//!
//! The file starts with the digest of the snapshot that it was made with, and is used only while that is current.

use super::Record;
use crate::{file, model::PhotoId};
use anyhow::Result;
use bytemuck::{cast_slice, try_cast_slice};
use memmap2::Mmap;
use rayon::prelude::*;
use std::{fs::File, ops::RangeInclusive, path::Path};

/// The bits of the key, those of a second value, and the two halves of a photo's identity.
type Row = [u64; 4];

/// A digest in hexadecimal, and the number of times.
const HEADER: usize = 64 + 8;

/// What the photos are sorted by.
#[derive(Clone, Copy)]
pub enum Key {
    /// The wall clock in seconds, read as UTC. The second value is the instant.
    Wall,
    /// The second value is the longitude.
    Latitude,
}

/// An open file of ranges.
pub struct Ranges(Mmap);

impl Ranges {
    pub(super) fn save(path: &Path, digest: &str, records: &[Record]) -> Result<()> {
        let table = |values: fn(&Record) -> Option<[f64; 2]>| {
            let row = |record: &Record| {
                let ([key, second], id) = (values(record)?.map(f64::to_bits), record.photo.id.0);
                Some([key, second, (id >> 64) as u64, id as u64])
            };
            let mut rows: Vec<Row> = records.iter().filter_map(row).collect();
            rows.par_sort_unstable_by(|a, b| f64::from_bits(a[0]).total_cmp(&f64::from_bits(b[0])));
            rows
        };
        let times = table(|record| {
            let time = record.settled.time?.time;
            Some([time.naive_local().and_utc().timestamp(), time.timestamp()].map(|seconds| seconds as f64))
        });
        let positions =
            table(|record| record.settled.located.map(|it| [it.fix.position.latitude, it.fix.position.longitude]));
        let count = (times.len() as u64).to_ne_bytes();
        let parts = [digest.as_bytes(), &count, cast_slice(&times), cast_slice(&positions)];
        file::replace(path, |out| Ok(parts.into_iter().try_for_each(|part| out.write_all(part))?))
    }

    pub(super) fn open(path: &Path, digest: &str) -> Option<Self> {
        // SAFETY: the file is only ever replaced whole.
        let bytes = unsafe { Mmap::map(&File::open(path).ok()?) }.ok()?;
        bytes.starts_with(digest.as_bytes()).then_some(Self(bytes))
    }

    /// The photos whose key lies in a range, each with both its values.
    pub fn within(&self, key: Key, range: RangeInclusive<f64>) -> Option<impl Iterator<Item = ([f64; 2], PhotoId)>> {
        let (header, rows) = self.0.split_at_checked(HEADER)?;
        let count = u64::from_ne_bytes(*header.last_chunk()?) as usize;
        let (times, positions) = try_cast_slice::<_, Row>(rows).ok()?.split_at_checked(count)?;
        let rows = match key {
            Key::Wall => times,
            Key::Latitude => positions,
        };
        let rows = &rows[rows.partition_point(|row| f64::from_bits(row[0]) < *range.start())..];
        let rows = &rows[..rows.partition_point(|row| f64::from_bits(row[0]) <= *range.end())];
        let read = |&[key, second, high, low]: &Row| {
            ([key, second].map(f64::from_bits), PhotoId(u128::from(high) << 64 | u128::from(low)))
        };
        Some(rows.iter().map(read))
    }
}

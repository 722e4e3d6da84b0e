//! Tells apart the devices whose points share a file.

use super::{MOST_DEVICES, Track};
use crate::model::{Extent, Instant, Metres};
use anyhow::{Result, ensure};
use chrono::Datelike;
use itertools::Itertools;
use std::collections::BTreeMap;

/// A device is judged by this many days before and after.
const DAYS_AROUND: i32 = 2;
/// One whose points spread less than this has stayed where it was.
const UNMOVED: Metres = Metres(1000.0);

/// One device of a location history.
pub(super) struct Device {
    pub track: Track,
    /// False for a tablet or a computer.
    pub is_phone: bool,
}

/// Joins segments that follow one another. Those that overlap in time were recorded by different devices.
pub(super) fn joined(mut segments: Vec<Track>) -> Result<Vec<Track>> {
    segments.sort_by_key(Track::interval);
    let mut tracks: Vec<Track> = Vec::new();
    for segment in segments {
        let Some(&(start, first)) = segment.points.first() else { continue };
        let ended = tracks.iter().enumerate().filter_map(|(index, track)| {
            let (_, last) = track.points.last().filter(|(end, _)| *end <= start)?;
            Some((index, last.position.distance(first.position).0))
        });
        match ended.min_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((nearest, _)) => tracks[nearest].points.extend(segment.points),
            None => tracks.push(segment),
        }
        ensure!(tracks.len() <= MOST_DEVICES, "it has more than {MOST_DEVICES} tracks at one time");
    }
    Ok(tracks.into_iter().map(|track| Track::from_points(track.points)).collect())
}

/// The tracks of one account's devices, without the days on which a device was left behind: it lay still, while another
/// moved or was more of a phone.
pub(super) fn carried(devices: Vec<Device>) -> Vec<Track> {
    if devices.len() == 1 {
        return devices.into_iter().map(|device| device.track).collect();
    }
    let ranks = devices.iter().map(Device::ranks).collect_vec();
    let best = ranks.iter().flatten().map(|(&day, &rank)| (day, rank)).into_grouping_map().max();
    let without_idle_days = |(mut device, ranks): (Device, &BTreeMap<i32, Rank>)| {
        device.track.points.retain(|&(instant, _)| {
            let day = day_number(instant);
            ranks[&day].has_moved || ranks[&day] == best[&day]
        });
        device.track
    };
    devices.into_iter().zip(&ranks).map(without_idle_days).collect()
}

/// How likely a device is to be with its owner. The greater is the likelier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_phone: bool,
    has_moved: bool,
}

impl Device {
    /// Its rank on each day that has points, and on the days around, since a phone may be off for a while.
    fn ranks(&self) -> BTreeMap<i32, Rank> {
        let mut extents: BTreeMap<i32, Extent> = BTreeMap::new();
        for points in self.track.points.chunk_by(|a, b| day_number(a.0) == day_number(b.0)) {
            let extent = points.iter().map(|&(_, fix)| Extent::of(Some(fix))).fold(Extent::EMPTY, Extent::union);
            let day = day_number(points[0].0);
            for day in day - DAYS_AROUND..=day + DAYS_AROUND {
                extents.entry(day).and_modify(|all| *all = all.union(extent)).or_insert(extent);
            }
        }
        let rank = |extent: Extent| Rank { is_phone: self.is_phone, has_moved: extent.diameter() > UNMOVED };
        extents.into_iter().map(|(day, extent)| (day, rank(extent))).collect()
    }
}

fn day_number(instant: Instant) -> i32 {
    instant.num_days_from_ce()
}

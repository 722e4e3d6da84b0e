//! A clip's time. Its container holds UTC, the wall clock or the time of a conversion, and does not say which.

use super::{
    Dating, ORIGINAL_TAGS, completed,
    offsets::{offset_between, zone},
    stamps::{best, stamps},
};
use crate::{
    media::{
        names,
        sheet::{Stamp, parse_number},
        tags::{Tag, Tags},
        values::sexagesimal,
    },
    model::{CameraTime, OffsetSource, TimeSource},
};
use chrono::{Datelike, FixedOffset, NaiveDateTime, TimeDelta};
use std::path::Path;

/// Two records of a clip's start differ by no more than these seconds.
const SLACK: i64 = 10;

/// The time in a clip's tags, weighed against its name.
pub fn dating(tags: &Tags, path: &Path) -> Option<Dating> {
    if let Some((tag, stamp)) = best(tags, ORIGINAL_TAGS) {
        return Some(of_original(tag, stamp, tags));
    }
    // An earlier time is the seconds since the recorder was switched on, counted from an epoch.
    let timed = |tag| stamps(tags, tag).next().filter(|stamp| stamp.time.is_some() && stamp.date.year() >= 1990);
    match (timed(Tag::ContentCreateDate), timed(Tag::CreateDate)) {
        (Some(content), _) if content.offset.is_some_and(is_local) => Some(completed(content, tags)),
        (Some(content), Some(container)) if content.offset.is_none() => {
            Some(match zone_between(content.wall(), container.wall(), tags).filter(|&offset| is_local(offset)) {
                Some(offset) => Dating::zoned(content.wall(), offset, OffsetSource::Camera),
                None => of_container(std::cmp::min_by_key(content, container, |stamp| stamp.wall()), tags, path),
            })
        }
        // Converters keep the content's date, and stamp the container anew.
        (Some(stamp), _) | (None, Some(stamp)) => Some(of_container(stamp, tags, path)),
        (None, None) => {
            stamps(tags, Tag::CreateDate).find(|stamp| stamp.time.is_none()).map(|day| completed(day, tags))
        }
    }
}

/// Whether an offset is that of a place, and not just a way to say UTC.
fn is_local(offset: FixedOffset) -> bool {
    offset.local_minus_utc() != 0
}

/// The time that a camera wrote beside the container's, which then shows the zone if it is UTC.
fn of_original(tag: Tag, stamp: Stamp, tags: &Tags) -> Dating {
    if tag == Tag::DateTimeOriginal && stamp.offset.is_some_and(|offset| !is_local(offset)) {
        return Dating::new(CameraTime::Utc(stamp.utc()), TimeSource::Metadata);
    }
    let dating = completed(stamp, tags);
    let (Some(CameraTime::Wall(wall)), Some(_)) = (dating.time, tags.get(Tag::Make)) else { return dating };
    let mut offsets = stamps(tags, Tag::CreateDate).filter_map(|container| zone_between(wall, container.wall(), tags));
    offsets
        .find(|&offset| is_local(offset))
        .map_or(dating, |offset| Dating::zoned(wall, offset, OffsetSource::MakerNote))
}

/// A container's time, with its zone where the file shows that the time is UTC.
fn of_container(stamp: Stamp, tags: &Tags, path: &Path) -> Dating {
    let time = stamp.utc().naive_utc();
    let in_metadata = |time| Dating::new(time, TimeSource::Metadata);
    let named = names::time(path);
    // Nothing is named before it is recorded, so this container was written by a converter.
    if let Some(named) = named.filter(|named| named.reading().is_some_and(|start| (time - start).num_days() >= 1)) {
        return Dating::new(named, TimeSource::FileName);
    }
    if let Some(zone) = zone(tags).filter(|_| tags.get(Tag::DaylightSavings).is_none()) {
        return in_metadata(CameraTime::Zoned(time.and_utc().with_timezone(&zone)));
    }
    let is_utc =
        stamp.offset.is_some() || tags.get(Tag::AndroidVersion).is_some() || matches!(named, Some(CameraTime::Utc(_)));
    let by_name = match named {
        Some(CameraTime::Wall(wall)) => zone_between(wall, time, tags).map(|offset| (wall, offset)),
        _ => None,
    };
    match by_name {
        Some((wall, offset)) if is_local(offset) => Dating::zoned(wall, offset, OffsetSource::Camera),
        _ if is_utc => in_metadata(CameraTime::Utc(time.and_utc())),
        // Names hold the wall clock, unless a program has made them from this very time. That leaves the doubt.
        Some(_) if names::is_from_recorder(path) => in_metadata(CameraTime::Wall(time)),
        _ => in_metadata(CameraTime::Container(time)),
    }
}

/// The offset between the wall clock at a clip's start and its container, which many stamp at its end.
pub fn zone_between(wall: NaiveDateTime, container: NaiveDateTime, tags: &Tags) -> Option<FixedOffset> {
    [container, container - duration(tags)].into_iter().find_map(|utc| offset_between(wall, utc, SLACK))
}

/// A clip's length, from `12.5 s` or `0:01:05`.
pub fn duration(tags: &Tags) -> TimeDelta {
    let clocked = || {
        let parts = tags.get(Tag::Duration).filter(|text| text.contains(':'))?.split(':');
        Some(sexagesimal(parts.filter_map(parse_number)).clamp(0.0, 24.0) * 3600.0)
    };
    TimeDelta::seconds(tags.quantity(Tag::Duration, 86_400.0).or_else(clocked).unwrap_or(0.0).round() as i64)
}

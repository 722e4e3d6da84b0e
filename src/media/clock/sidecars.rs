//! Whether a sidecar's time is the owner's edit, or the file's own time as some program understood it.

use super::{
    CAPTURE_TAGS, DRIFT, Dating, ORIGINAL_TAGS,
    clips::duration,
    offsets::offset_between,
    stamps::{self, best, periods, stamps},
    typed,
};
use crate::{
    media::{
        tags::{Tag, Tags},
        values,
    },
    model::{CameraTime, Instant, OffsetSource, TimeSource, with_offset},
};
use chrono::{DateTime, FixedOffset, NaiveDateTime};

/// Two records of one moment differ by no more than these seconds.
const SLACK: i64 = 90;

/// Whether two readings are one, apart from the fraction that editors drop.
fn same(a: NaiveDateTime, b: NaiveDateTime) -> bool {
    (a - b).num_seconds() == 0
}

/// The file's time as an XMP sidecar amends it, or `None` if the sidecar only repeats it.
pub fn edited_in_xmp(own: Dating, file: &Tags, xmp: &Tags, is_dated: bool) -> Option<Dating> {
    let among = if is_dated { ORIGINAL_TAGS } else { &CAPTURE_TAGS };
    let repeats_file = |wall| CAPTURE_TAGS.iter().flat_map(|&tag| stamps(file, tag)).any(|own| same(own.wall(), wall));
    let stamp = best(xmp, among).map(|(_, stamp)| stamp);
    // An edit in the file outranks a copy of the time that it replaced.
    let is_outdated = |wall| {
        let reading = own.time.and_then(CameraTime::reading);
        own.source == TimeSource::Edited && reading.is_none_or(|reading| !same(reading, wall)) && repeats_file(wall)
    };
    let whole = stamp.filter(|stamp| !is_outdated(stamp.wall())).and_then(|stamp| match own.time {
        Some(time) => amended(own, time, typed(stamp, xmp, TimeSource::Sidecar), file),
        None => Some(typed(stamp, xmp, TimeSource::Sidecar)),
    });
    // Cameras write no bare year or month, so it is the owner's word against any time outside it.
    let day = whole.unwrap_or(own).time.map(CameraTime::day);
    let is_copy = stamp.is_some_and(|stamp| repeats_file(stamp.wall()));
    let period = periods(xmp, among)
        .next()
        .filter(|period| day.is_none_or(|day| !period.contains(day)) && (stamp.is_none() || is_copy));
    period.map(|period| Dating::of_period(period, TimeSource::Sidecar)).or(whole)
}

/// What becomes of a file's time beside a sidecar's whole date.
fn amended(own: Dating, time: CameraTime, edit: Dating, file: &Tags) -> Option<Dating> {
    let Some(reading) = time.reading() else { return Some(edit) };
    match (time, edit.time?) {
        (_, CameraTime::Day(day)) => (day != reading.date()).then_some(edit),
        (_, CameraTime::Zoned(said)) => amended_with_offset(own, time, edit, said, file),
        (_, CameraTime::Wall(said)) if same(said, reading) => None,
        (CameraTime::Wall(_), _) => Some(edit),
        // Editors copy a clip's UTC into the sidecar as if it were a wall clock.
        (_, CameraTime::Wall(said)) if stamps(file, Tag::CreateDate).any(|stamp| same(stamp.wall(), said)) => None,
        (CameraTime::Zoned(own), CameraTime::Wall(said)) if same(own.naive_utc(), said) => {
            Some(Dating { rival: Some(own), ..edit })
        }
        _ => Some(edit),
    }
}

/// The same where the sidecar has an offset, which may be the place's, the camera's or that of the editor's computer.
fn amended_with_offset(
    own: Dating,
    time: CameraTime,
    edit: Dating,
    said: DateTime<FixedOffset>,
    file: &Tags,
) -> Option<Dating> {
    let reading = time.reading()?;
    let is_same_wall = same(reading, said.naive_local());
    let is_utc = said.offset().local_minus_utc() == 0;
    let with_rival = Dating { rival: Some(said), ..own };
    let with_editors_offset = |offset| Dating {
        time: Some(CameraTime::Zoned(with_offset(reading, offset))),
        source: TimeSource::Sidecar,
        offset_source: OffsetSource::Editor,
        ..own
    };
    match time {
        CameraTime::Zoned(time) => match (is_same_wall, same(time.naive_utc(), said.naive_utc())) {
            (true, true) => None,
            (true, false) | (false, true) => Some(with_rival),
            _ if time.offset() == said.offset() && (said - time).abs() < DRIFT => {
                Some(Dating { offset_source: own.offset_source, ..edit })
            }
            _ => Some(Dating { offset_source: OffsetSource::Editor, ..edit }),
        },
        CameraTime::Wall(_) if is_same_wall => Some(with_editors_offset(*said.offset())),
        // Either the owner moved the clock by whole zones, or a program wrote the same instant in another zone.
        CameraTime::Wall(wall) => Some(match offset_between(wall, said.naive_utc(), 1) {
            Some(offset) if is_utc => Dating { rival: Some(said), ..with_editors_offset(offset) },
            offset => Dating { rival: offset.map(|offset| with_offset(wall, offset)), ..edit },
        }),
        CameraTime::Container(_) if is_same_wall => (!is_utc).then_some(with_rival),
        CameraTime::Utc(_) if is_same_wall => None,
        // Editors take any container for UTC, which for a camera's it seldom is.
        CameraTime::Container(_) if same(reading, said.naive_utc()) && file.get(Tag::Make).is_some() => None,
        _ if same(reading, said.naive_utc()) => Some(Dating { offset_source: OffsetSource::Camera, ..edit }),
        _ => Some(edit),
    }
}

/// How a service's UTC time stands to the file's own.
enum Upload {
    /// The file's clock, read in this zone.
    Repeats(FixedOffset),
    /// The service knew no better than the file.
    SaysLess,
    /// The file has no time.
    Dates,
    Differs,
}

fn compare(own: Dating, file: &Tags, taken: Instant, uploaded: Option<NaiveDateTime>) -> Upload {
    let utc = taken.naive_utc();
    // A service falls back on the time of upload when it cannot read a file.
    let is_upload = uploaded.is_some_and(|upload| (upload - utc).num_seconds().abs() <= SLACK);
    let length = duration(file);
    let zone_of = |reading: NaiveDateTime| {
        [reading, reading - length, reading + length].into_iter().find_map(|at| offset_between(at, utc, SLACK))
    };
    let is_scan = || {
        own.source == TimeSource::Edited
            && CAPTURE_TAGS.iter().flat_map(|&tag| stamps(file, tag)).any(|stamp| zone_of(stamp.wall()).is_some())
    };
    match own.time {
        None if own.period.is_some() && (is_upload || is_scan()) => Upload::SaysLess,
        None => Upload::Dates,
        // Of a picture from a messenger, a service knows only when it arrived.
        Some(CameraTime::Day(day)) if (day - utc.date()).num_days() > 1 => Upload::Dates,
        Some(CameraTime::Day(_)) => Upload::SaysLess,
        Some(time) => match time.reading().and_then(zone_of) {
            // Services take any container's time for UTC, so agreeing with it shows nothing.
            Some(offset) if matches!(time, CameraTime::Container(_)) && offset.local_minus_utc() == 0 => {
                Upload::SaysLess
            }
            Some(offset) => Upload::Repeats(offset),
            None if is_upload || is_scan() => Upload::SaysLess,
            None => Upload::Differs,
        },
    }
}

/// Takeout's time, if the file has none or the owner changed it. Where it is the file's wall clock under
/// some zone, it goes into `gps_time`, from which that zone can be learnt.
pub fn edited_in_takeout(own: Dating, file: &Tags, json: &Tags, gps_time: &mut Option<Instant>) -> Option<Dating> {
    let taken = stamps::gps_time(json)?;
    // Google keeps the zone that it guessed at the upload when the owner puts the photo on the map. Nor is it a
    // second opinion on an offset that is in doubt.
    let is_placed_later = values::fix(file).is_none() && values::fix(json).is_some();
    match compare(own, file, taken, stamps(json, Tag::ModifyDate).next().map(|stamp| stamp.wall())) {
        Upload::Repeats(_) if own.offset_source == OffsetSource::Camera && !is_placed_later => *gps_time = Some(taken),
        Upload::Repeats(_) | Upload::SaysLess => {}
        Upload::Dates | Upload::Differs => return Some(Dating::new(CameraTime::Utc(taken), TimeSource::Sidecar)),
    }
    None
}

/// The file's time as iCloud's list amends it. The list has only minutes and knows files only by names, which repeat,
/// so it never overrules a camera.
pub fn edited_in_icloud(own: Dating, file: &Tags, row: &Tags) -> Option<Dating> {
    let taken = stamps::gps_time(row)?;
    let listed = Dating::new(CameraTime::Utc(taken), TimeSource::Sidecar);
    match (compare(own, file, taken, stamps(row, Tag::ModifyDate).next().map(|stamp| stamp.wall())), own.time) {
        // Apple assumes the zone of the device that imported the file.
        (Upload::Repeats(offset), Some(CameraTime::Wall(wall))) => {
            Some(Dating { source: own.source, ..Dating::zoned(wall, offset, OffsetSource::Editor) })
        }
        (Upload::Dates, _) => Some(listed),
        (Upload::Differs, _) if file.get(Tag::ExposureTime).is_none() && file.get(Tag::Make).is_none() => Some(listed),
        _ => None,
    }
}

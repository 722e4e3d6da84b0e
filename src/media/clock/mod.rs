//! Which of a file's many times is that of the capture.

mod clips;
mod identity;
mod offsets;
mod sidecars;
mod stamps;

pub use identity::stated_time;
pub use offsets::offset_between;
pub use sidecars::{edited_in_icloud, edited_in_takeout, edited_in_xmp};
pub use stamps::{gps_time, is_plausible, period};

use super::{
    names,
    sheet::{Stamp, nanoseconds},
    tags::{Tag, Tags},
};
use crate::model::{CameraTime, FIRST_DIGITAL_YEAR, MediaKind, OffsetSource, Period, TimeSource, with_offset};
use chrono::{DateTime, Datelike, FixedOffset, NaiveDateTime, TimeDelta, Timelike};
use stamps::{best, periods, stamps};
use std::path::Path;

/// The tags that can hold the time of capture, best first. The last may instead date a scan or an export.
pub const CAPTURE_TAGS: [Tag; 5] =
    [Tag::SubSecDateTimeOriginal, Tag::DateTimeOriginal, Tag::CreationDate, Tag::DateCreated, Tag::CreateDate];

/// Those that never date a scan or an export on purpose.
const ORIGINAL_TAGS: &[Tag] = CAPTURE_TAGS.split_at(4).0;

/// A smaller change of the wall clock mends its drift. A larger one may move it to another zone.
const DRIFT: TimeDelta = TimeDelta::minutes(20);

/// What a file says about its time. The fields are those of [`Photo`](crate::model::Photo).
#[derive(Clone, Copy, Debug, Default)]
pub struct Dating {
    pub time: Option<CameraTime>,
    pub period: Option<Period>,
    pub source: TimeSource,
    pub offset_source: OffsetSource,
    pub rival: Option<DateTime<FixedOffset>>,
}

impl Dating {
    fn new(time: CameraTime, source: TimeSource) -> Self {
        Self { time: Some(time), source, ..Self::default() }
    }

    fn of_period(period: Period, source: TimeSource) -> Self {
        Self { period: Some(period), source, ..Self::default() }
    }

    fn zoned(wall: NaiveDateTime, offset: FixedOffset, offset_source: OffsetSource) -> Self {
        Self { offset_source, ..Self::new(CameraTime::Zoned(with_offset(wall, offset)), TimeSource::Metadata) }
    }

    pub fn is_dated(self) -> bool {
        self.time.is_some() || self.period.is_some()
    }
}

/// The time that a file gives for itself.
pub fn of_file(tags: &Tags, kind: MediaKind, path: &Path) -> Dating {
    let tagged = if kind == MediaKind::Video { clips::dating(tags, path) } else { of_still(tags) };
    let by_receiver = || gps_time(tags).map(|time| Dating::new(CameraTime::Utc(time), TimeSource::Metadata));
    (owners_date(tags, tagged).or(tagged).or_else(|| of_name(tags, path)))
        .or_else(by_receiver)
        .or_else(|| changed(tags))
        .unwrap_or_default()
}

/// Some cameras write only the time of the last change. Without an exposure it is a scanner's or an editor's, and so
/// it is beside a capture time that the camera left at zero.
fn changed(tags: &Tags) -> Option<Dating> {
    let is_only_time = tags.get(Tag::ExposureTime).is_some() && tags.get(Tag::DateTimeOriginal).is_none();
    best(tags, &[Tag::ModifyDate]).filter(|_| is_only_time).map(|(_, stamp)| completed(stamp, tags))
}

fn of_still(tags: &Tags) -> Option<Dating> {
    let (tag, stamp) = best(tags, &CAPTURE_TAGS)?;
    let mut dating = completed(stamp, tags);
    // EXIF keeps the offset apart, so one within the time is an editor's. Zero is how programs write an instant.
    if tag != Tag::SubSecDateTimeOriginal && stamp.offset.is_some_and(|offset| offset.local_minus_utc() != 0) {
        dating.offset_source = OffsetSource::Editor;
    }
    if tag != Tag::CreateDate && stamp.time.is_some() && is_shifted(stamp.wall(), tags) {
        dating.source = TimeSource::Edited;
        if matches!(dating.time, Some(CameraTime::Zoned(_))) {
            dating.offset_source = OffsetSource::Editor;
        }
    }
    Some(dating)
}

/// Whether the times that an editor leaves alone show that the capture time was moved by more than a clock drifts.
fn is_shifted(wall: NaiveDateTime, tags: &Tags) -> bool {
    const WIDEST_ZONES: TimeDelta = TimeDelta::hours(26);
    let shift = |tag| stamps(tags, tag).find(|stamp| stamp.time.is_some()).map(|stamp| wall - stamp.wall());
    let is_zone_step = |shift: TimeDelta| {
        (DRIFT..=WIDEST_ZONES).contains(&shift.abs()) && (shift.num_seconds() + 2).rem_euclid(900) <= 4
    };
    // A file that is digitised much later may be an export, but none is digitised before its capture.
    shift(Tag::CreateDate).is_some_and(|shift| shift > DRIFT || is_zone_step(shift))
        || shift(Tag::ModifyDate).is_some_and(is_zone_step)
}

/// The year, month or day that the owner gave a picture whose best time is that of its scan, or that has none.
fn owners_date(tags: &Tags, tagged: Option<Dating>) -> Option<Dating> {
    let Some(time) = tagged.and_then(|dating| dating.time) else {
        return periods(tags, &CAPTURE_TAGS).next().map(|period| Dating::of_period(period, TimeSource::Edited));
    };
    let day = time.day();
    // A camera that takes a picture of a print records an exposure too.
    let has_exposure = tags.get(Tag::ExposureTime).or(tags.get(Tag::FNumber)).is_some();
    let may_be_print = |year: i32| year < FIRST_DIGITAL_YEAR || !has_exposure || best(tags, ORIGINAL_TAGS).is_none();
    // Agencies' templates leave days that are a little off.
    let is_older = |stamp: &Stamp| (day - stamp.date).num_days() > 365 && may_be_print(stamp.date.year());
    let older = ORIGINAL_TAGS.iter().flat_map(|&tag| stamps(tags, tag)).find(is_older);
    let period = || {
        periods(tags, ORIGINAL_TAGS).find(|period| {
            !period.contains(day) && i32::from(period.year) <= day.year() && may_be_print(period.year.into())
        })
    };
    // The scanner's fraction and offset are not this date's.
    (older.map(|stamp| typed(stamp, &Tags::default(), TimeSource::Edited)))
        .or_else(|| period().map(|period| Dating::of_period(period, TimeSource::Edited)))
}

/// The date in the name, unless the file's other times rule it out.
fn of_name(tags: &Tags, path: &Path) -> Option<Dating> {
    let named = names::time(path)?;
    let is_later = |than: chrono::NaiveDate| (named.day() - than).num_days() > 1;
    let by_receiver = gps_time(tags).map(|time| time.date_naive());
    // A receiver's time may be that of an old fix, so it outranks only a name without the time of day.
    let is_ruled_out = by_receiver
        .is_some_and(|day| (day - named.day()).num_days() > 1 || (is_later(day) && named.reading().is_none()));
    (!is_ruled_out).then(|| Dating::new(named, TimeSource::FileName))
}

/// A stamp completed by the fraction and the offset that EXIF keeps in other tags.
fn completed(stamp: Stamp, tags: &Tags) -> Dating {
    if stamp.time.is_none() {
        return Dating::new(CameraTime::Day(stamp.date), TimeSource::Metadata);
    }
    let fraction = tags.get(Tag::SubSecTimeOriginal).and_then(nanoseconds).filter(|_| stamp.wall().nanosecond() == 0);
    let wall = stamp.wall() + TimeDelta::nanoseconds(fraction.unwrap_or(0).into());
    match (stamp.offset.or_else(|| offsets::standard(tags)), offsets::of_maker(wall, tags)) {
        (Some(offset), _) => Dating::zoned(wall, offset, OffsetSource::Camera),
        (None, Some(offset)) if offset.local_minus_utc() == 0 => Dating::zoned(wall, offset, OffsetSource::Preset),
        (None, Some(offset)) => Dating::zoned(wall, offset, OffsetSource::MakerNote),
        (None, None) => Dating::new(CameraTime::Wall(wall), TimeSource::Metadata),
    }
}

/// A time that was given to an editor.
fn typed(stamp: Stamp, tags: &Tags, source: TimeSource) -> Dating {
    let dating = Dating { source, ..completed(stamp, tags) };
    match dating.time {
        Some(CameraTime::Zoned(time)) if time.offset().local_minus_utc() != 0 => {
            Dating { offset_source: OffsetSource::Editor, ..dating }
        }
        _ => dating,
    }
}

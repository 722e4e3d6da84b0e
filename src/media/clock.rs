//! Which of a file's many times is that of the capture.

use super::{
    names,
    sheet::{Stamp, nanoseconds, parse_number, parse_offset},
    tags::{Tag, Tags},
    values::sexagesimal,
};
use crate::model::{CameraTime, Instant, MediaKind, TimeSource};
use chrono::{Datelike, FixedOffset, NaiveDate, NaiveDateTime, TimeDelta, Timelike};
use std::path::Path;

/// The tags that can hold the time of capture, best first. The last may instead date a scan or an export.
pub const CAPTURE_TAGS: [Tag; 5] =
    [Tag::SubSecDateTimeOriginal, Tag::DateTimeOriginal, Tag::CreationDate, Tag::DateCreated, Tag::CreateDate];

/// Two records of one moment differ by no more than these seconds.
const SLACK: i64 = 90;

/// A capture time and where it was found.
pub type Dated = Option<(CameraTime, TimeSource)>;

/// Whether a photo can have been taken on this day, which rules out the days on which counters start and overflow.
pub fn is_plausible(date: NaiveDate) -> bool {
    const EPOCHS: [(i32, u32, u32); 8] = [
        (1899, 12, 30),
        (1903, 12, 31),
        (1904, 1, 1),
        (1969, 12, 31),
        (1970, 1, 1),
        (1980, 1, 6),
        (2036, 2, 6),
        (2040, 2, 6),
    ];
    (1826..2100).contains(&date.year()) && !EPOCHS.contains(&(date.year(), date.month(), date.day()))
}

fn stamps(tags: &Tags, tag: Tag) -> impl Iterator<Item = Stamp> {
    // Some phones count the hours of a day from 1 to 24.
    let parse = |text: &str| Stamp::parse(text).or_else(|| Stamp::parse(&text.replacen(" 24:", " 00:", 1)));
    // A family of Android phones writes this into every photo.
    let stuck = move |text: &&str| tag == Tag::CreateDate && *text == "2002:12:08 12:00:00";
    tags.all(tag).filter(move |text| !stuck(text)).filter_map(parse).filter(|stamp| is_plausible(stamp.date))
}

/// The best stamp among some tags. A bare day gives way only to a time on that day.
fn best(tags: &Tags, among: &[Tag]) -> Option<(Tag, Stamp)> {
    let mut all = among.iter().flat_map(|&tag| stamps(tags, tag).map(move |stamp| (tag, stamp)));
    let first = all.next()?;
    let timed = |(_, stamp): &(Tag, Stamp)| stamp.time.is_some() && stamp.date == first.1.date;
    Some(if timed(&first) { first } else { all.find(timed).unwrap_or(first) })
}

/// A stamp completed by the fraction and the offset that EXIF keeps in other tags.
fn completed(stamp: Stamp, tags: &Tags) -> CameraTime {
    if stamp.time.is_none() {
        return CameraTime::Day(stamp.date);
    }
    let fraction = tags.get(Tag::SubSecTimeOriginal).and_then(nanoseconds).filter(|_| stamp.wall().nanosecond() == 0);
    let wall = stamp.wall() + TimeDelta::nanoseconds(fraction.unwrap_or(0).into());
    let offset = stamp.offset.or_else(|| tagged_offset(tags));
    offset.and_then(|offset| wall.and_local_timezone(offset).single()).map_or(CameraTime::Wall(wall), CameraTime::Zoned)
}

fn tagged_offset(tags: &Tags) -> Option<FixedOffset> {
    let first = |tag| tags.all(tag).find_map(|text| parse_offset(text.split(' ').next()?));
    // `OffsetTime` belongs to the time of the last change, so an editor may have set it to its own zone.
    let unedited = || {
        let original = stamps(tags, Tag::DateTimeOriginal).next();
        stamps(tags, Tag::ModifyDate).next().zip(original).is_none_or(|(a, b)| (a.wall() - b.wall()).num_minutes() == 0)
    };
    let nikon = || {
        tags.get(Tag::Make).filter(|make| make.to_uppercase().starts_with("NIKON"))?;
        let saving = tags.get(Tag::DaylightSavings).is_some_and(|text| text == "1" || text.eq_ignore_ascii_case("yes"));
        FixedOffset::east_opt(zone(tags)?.local_minus_utc() + 3600 * i32::from(saving))
    };
    [Tag::OffsetTimeOriginal, Tag::OffsetTimeDigitized, Tag::TimeZoneOffset]
        .into_iter()
        .find_map(first)
        .or_else(|| first(Tag::OffsetTime).filter(|_| unedited()))
        .or_else(nikon)
}

/// A maker's zone tag: minutes, or an offset.
fn zone(tags: &Tags) -> Option<FixedOffset> {
    let text = tags.get(Tag::TimeZone)?;
    match text.parse::<i32>() {
        Ok(minutes) if text.len() < 5 => FixedOffset::east_opt(minutes * 60).filter(|_| minutes.abs() <= 14 * 60),
        _ => parse_offset(text),
    }
}

/// The offset, in quarters of an hour, under which a wall clock and a UTC time are within `slack` seconds.
pub fn offset_between(wall: NaiveDateTime, utc: NaiveDateTime, slack: i64) -> Option<FixedOffset> {
    let seconds = (wall - utc).num_seconds();
    let offset = (seconds + 450).div_euclid(900) * 900;
    let agrees = (seconds - offset).abs() <= slack && (-12 * 3600..=14 * 3600).contains(&offset);
    agrees.then(|| FixedOffset::east_opt(offset as i32)).flatten()
}

/// A clip's length, from `12.5 s` or `0:01:05`.
fn duration(tags: &Tags) -> TimeDelta {
    let clocked = || {
        let parts = tags.get(Tag::Duration).filter(|text| text.contains(':'))?.split(':');
        Some(sexagesimal(parts.filter_map(parse_number)).clamp(0.0, 24.0) * 3600.0)
    };
    TimeDelta::seconds(tags.quantity(Tag::Duration, 86_400.0).or_else(clocked).unwrap_or(0.0).round() as i64)
}

/// A container's time, with its zone where the file shows that the time is UTC.
fn container(stamp: Stamp, tags: &Tags, path: &Path) -> Option<CameraTime> {
    // An earlier time is the seconds since the recorder was switched on, counted from an epoch.
    let time = Some(stamp.utc().naive_utc()).filter(|t| t.year() >= 1990)?;
    // Phones name a clip by the wall clock at its start, and many stamp the container at its end.
    let named = || {
        let CameraTime::Wall(wall) = names::time(path)? else { return None };
        let offset = [time, time - duration(tags)].into_iter().find_map(|utc| offset_between(wall, utc, 10))?;
        wall.and_local_timezone(offset).single().filter(|_| offset.local_minus_utc() != 0)
    };
    let tagged = zone(tags).filter(|_| tags.get(Tag::DaylightSavings).is_none());
    let named_in_utc = || matches!(names::time(path), Some(CameraTime::Utc(_)));
    let is_utc = || stamp.offset.is_some() || tags.get(Tag::AndroidVersion).is_some() || named_in_utc();
    Some(match tagged.map(|zone| time.and_utc().with_timezone(&zone)).or_else(named) {
        Some(zoned) => CameraTime::Zoned(zoned),
        None if is_utc() => CameraTime::Utc(time.and_utc()),
        None => CameraTime::Container(time),
    })
}

/// The time that a file gives for itself.
pub fn of_file(tags: &Tags, kind: MediaKind, path: &Path) -> Dated {
    let tagged = best(tags, &CAPTURE_TAGS).and_then(|(tag, stamp)| match (tag, kind, stamp.time) {
        (Tag::CreateDate, MediaKind::Video, Some(_)) => container(stamp, tags, path),
        _ => Some(completed(stamp, tags)),
    });
    // Some cameras write only the time of the last change. Without an exposure it is a scanner's or an editor's.
    // So it is beside a capture time that the camera left at zero.
    let is_only_time = tags.get(Tag::ExposureTime).is_some() && tags.get(Tag::DateTimeOriginal).is_none();
    let changed = || best(tags, &[Tag::ModifyDate]).filter(|_| is_only_time).map(|(_, at)| completed(at, tags));
    let in_metadata = |time| (time, TimeSource::Metadata);
    (tagged.map(in_metadata))
        .or_else(|| names::time(path).map(|time| (time, TimeSource::FileName)))
        .or_else(|| gps_time(tags).map(CameraTime::Utc).or_else(changed).map(in_metadata))
}

/// The receiver's time.
pub fn gps_time(tags: &Tags) -> Option<Instant> {
    let joined = || {
        let date = stamps(tags, Tag::GpsDateStamp).next()?.date;
        Stamp::parse(&format!("{date} {}", tags.get(Tag::GpsTimeStamp)?)).filter(|stamp| stamp.time.is_some())
    };
    let mut whole = stamps(tags, Tag::GpsDateTime).chain(stamps(tags, Tag::GpsTimeStamp));
    whole.find(|stamp| stamp.time.is_some()).or_else(joined).map(Stamp::utc)
}

/// An XMP sidecar's time, if it says more than a copy of the file's would.
pub fn edited_in_xmp(own: Dated, file: &Tags, xmp: &Tags, dated: bool) -> Option<CameraTime> {
    let (_, stamp) = best(xmp, if dated { &CAPTURE_TAGS[..4] } else { &CAPTURE_TAGS })?;
    let said = completed(stamp, xmp);
    let Some((own, reading)) = own.and_then(|(own, _)| Some((own, own.reading()?))) else { return Some(said) };
    let same = |other: NaiveDateTime| (other - stamp.wall()).num_seconds() == 0;
    let copied = match (own, said) {
        (_, CameraTime::Day(day)) => day == reading.date(),
        (CameraTime::Zoned(own), CameraTime::Zoned(said)) => {
            (own - said).num_seconds() == 0 && (same(reading) || said.offset().local_minus_utc() == 0)
        }
        (_, CameraTime::Zoned(_)) => false,
        (CameraTime::Wall(_), _) => same(reading),
        // Editors copy a clip's UTC into the sidecar as if it were a wall clock.
        _ => same(reading) || stamps(file, Tag::CreateDate).any(|stamp| same(stamp.wall())),
    };
    (!copied).then_some(said)
}

/// Takeout's time, if the file has none or the owner changed it. Where it is the file's wall clock under
/// some zone, it goes into `gps_time`, from which that zone can be learnt.
pub fn edited_in_takeout(own: Dated, file: &Tags, json: &Tags, gps_time: &mut Option<Instant>) -> Option<CameraTime> {
    let taken = self::gps_time(json)?;
    let Some((own, _)) = own else { return Some(CameraTime::Utc(taken)) };
    let utc = taken.naive_utc();
    let Some(reading) = own.reading() else {
        // For a picture from a messenger, Google knows only when it arrived.
        let earlier = matches!(own, CameraTime::Day(day) if (day - utc.date()).num_days() > 1);
        return earlier.then_some(CameraTime::Utc(taken));
    };
    let length = duration(file);
    match [reading, reading - length, reading + length].into_iter().find_map(|at| offset_between(at, utc, SLACK)) {
        // Google takes any container's time for UTC, so agreeing with it shows nothing.
        Some(offset) if matches!(own, CameraTime::Container(_)) && offset.local_minus_utc() == 0 => {}
        Some(_) => *gps_time = Some(taken),
        // Google falls back on the time of upload when it cannot read a file.
        None if stamps(json, Tag::ModifyDate).any(|upload| (upload.wall() - utc).num_seconds().abs() <= SLACK) => {}
        None => return Some(CameraTime::Utc(taken)),
    }
    None
}

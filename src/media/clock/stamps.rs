//! The dates in a file's tags, without those on which no photo was taken.

use crate::{
    media::{
        sheet::Stamp,
        tags::{Tag, Tags},
    },
    model::{Instant, Period},
};
use chrono::{Datelike, NaiveDate};
use regex::Regex;
use std::{ops::Range, sync::LazyLock};

const YEARS: Range<i32> = 1826..2100;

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
    YEARS.contains(&date.year()) && !EPOCHS.contains(&(date.year(), date.month(), date.day()))
}

/// Every whole date under a tag.
pub fn stamps(tags: &Tags, tag: Tag) -> impl Iterator<Item = Stamp> {
    // Some phones count the hours of a day from 1 to 24.
    let parse = |text: &str| Stamp::parse(text).or_else(|| Stamp::parse(&text.replacen(" 24:", " 00:", 1)));
    // A family of Android phones writes this into every photo.
    let stuck = move |text: &&str| tag == Tag::CreateDate && *text == "2002:12:08 12:00:00";
    tags.all(tag).filter(move |text| !stuck(text)).filter_map(parse).filter(|stamp| is_plausible(stamp.date))
}

/// The best stamp among some tags. A bare day gives way only to a time on that day.
pub fn best(tags: &Tags, among: &[Tag]) -> Option<(Tag, Stamp)> {
    let mut all = among.iter().flat_map(|&tag| stamps(tags, tag).map(move |stamp| (tag, stamp)));
    let first = all.next()?;
    let timed = |(_, stamp): &(Tag, Stamp)| stamp.time.is_some() && stamp.date == first.1.date;
    Some(if timed(&first) { first } else { all.find(timed).unwrap_or(first) })
}

/// Reads a year or a month. XMP leaves the rest out, and EXIF and IPTC fill it with zeros or blanks.
pub fn period(text: &str) -> Option<Period> {
    static PERIOD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^([0-9]{4})(?:[-:/]?(0[0-9]|1[0-2]|  )(?:[-:/]?(?:00|  )(?:[ T].*)?|:)?)?$").expect("it is valid")
    });
    let found = PERIOD.captures(text)?;
    let month = found.get(2).and_then(|month| month.as_str().parse().ok()).filter(|&month| month > 0);
    Some(Period { year: found[1].parse().ok()?, month }).filter(|period| YEARS.contains(&i32::from(period.year)))
}

/// Every year or month under some tags.
pub fn periods<'a>(tags: &'a Tags, among: &'a [Tag]) -> impl Iterator<Item = Period> {
    // Nearly every date is whole, and that is quicker to see.
    among.iter().flat_map(|&tag| tags.all(tag)).filter(|text| Stamp::parse(text).is_none()).filter_map(period)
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

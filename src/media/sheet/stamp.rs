//! Dates and times as cameras, programs and spreadsheets spell them.

use crate::model::Instant;
use chrono::{FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Offset, Utc};
use std::fmt;

/// A date, with as much of a time and an offset as its text gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    /// The day.
    pub date: NaiveDate,
    /// The time of day.
    pub time: Option<NaiveTime>,
    /// The offset from UTC.
    pub offset: Option<FixedOffset>,
}

impl Stamp {
    /// The wall clock, with midnight for a bare day.
    pub fn wall(self) -> NaiveDateTime {
        self.date.and_time(self.time.unwrap_or_default())
    }

    /// The instant, by the stamp's own offset or else the one given.
    pub fn instant(self, usual: FixedOffset) -> Instant {
        (self.wall() - self.offset.unwrap_or(usual)).and_utc()
    }

    /// The instant, where no offset means UTC.
    pub fn utc(self) -> Instant {
        self.instant(Utc.fix())
    }

    /// Reads a date in the one way that it can be read: ISO 8601, EXIF, with a month's name, or with a day past 12.
    pub fn parse(text: &str) -> Option<Self> {
        match Self::readings(text) {
            [Some(a), Some(b)] => (a == b).then_some(a),
            [a, b] => a.or(b),
        }
    }

    /// The text read with the day first and with the month first.
    pub(super) fn readings(text: &str) -> [Option<Self>; 2] {
        let text = without_weekday(text.trim());
        let Some(([a, b, c], rest)) = date_fields(text) else { return [None; 2] };
        let Some((time, offset)) = clock(rest) else { return [None; 2] };
        let stamp = |year: &str, month: &str, day: &str| {
            let year = match (year.len(), year.parse().ok()?) {
                (4, year) => year,
                (2, year @ 70..) => 1900 + year,
                (2, year) => 2000 + year,
                _ => return None,
            };
            let date = NaiveDate::from_ymd_opt(year, month_number(month)?, day.parse().ok()?)?;
            Some(Self { date, time, offset })
        };
        if a.len() == 4 && a.parse::<u32>().is_ok() {
            [stamp(a, b, c); 2]
        } else if text[a.len()..].starts_with('.') {
            // No country writes the month first between dots.
            [stamp(c, b, a); 2]
        } else {
            [stamp(c, b, a), stamp(c, a, b)]
        }
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.date)?;
        self.time.map_or(Ok(()), |time| write!(f, "T{time}"))?;
        self.offset.map_or(Ok(()), |offset| write!(f, "{offset}"))
    }
}

fn without_weekday(text: &str) -> &str {
    let (word, rest) = text.split_at(text.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or_default());
    if word.parse::<chrono::Weekday>().is_ok() { rest.trim_start_matches([' ', ',']) } else { text }
}

fn month_number(text: &str) -> Option<u32> {
    text.parse().ok().or_else(|| Some(text.parse::<chrono::Month>().ok()?.number_from_month()))
}

/// The three fields of a leading date, and what follows them.
fn date_fields(text: &str) -> Option<([&str; 3], &str)> {
    if text.bytes().take_while(u8::is_ascii_digit).count() == 8 {
        return Some(([&text[..4], &text[4..6], &text[6..8]], &text[8..]));
    }
    let (mut fields, mut rest) = ([""; 3], text);
    for field in &mut fields {
        rest = rest.trim_start_matches([' ', '-', '/', '.', ':', ',']);
        let numeric = rest.bytes().next()?.is_ascii_digit();
        let end = rest.find(|c: char| if numeric { !c.is_ascii_digit() } else { !c.is_ascii_alphabetic() });
        (*field, rest) = rest.split_at(end.unwrap_or(rest.len()));
    }
    Some((fields, rest))
}

/// What follows a date: nothing, or a time with an optional AM or PM and an optional offset.
fn clock(text: &str) -> Option<(Option<NaiveTime>, Option<FixedOffset>)> {
    let text = text.trim_start_matches(['T', ' ', ',', '_', ':']).trim_end_matches("DST").trim();
    if text.is_empty() {
        return Some((None, None));
    }
    let (digits, rest) = text.split_at(text.find(|c| !matches!(c, '0'..='9' | ':' | '.' | ',')).unwrap_or(text.len()));
    let (whole, fraction) = digits.split_once(['.', ',']).unwrap_or((digits, ""));
    let parts: Vec<&str> = if whole.len() == 6 && !whole.contains(':') {
        vec![&whole[..2], &whole[2..4], &whole[4..]]
    } else {
        whole.split(':').collect()
    };
    let (mut hour, minute, second): (u32, _, _) = match parts[..] {
        [h, m] => (h.parse().ok()?, m.parse().ok()?, 0),
        [h, m, s] => (h.parse().ok()?, m.parse().ok()?, s.parse().ok()?),
        _ => return None,
    };
    let mut rest = rest.trim();
    for (half, base) in [("am", 0), ("pm", 12)] {
        if rest.get(..2).is_some_and(|start| start.eq_ignore_ascii_case(half)) {
            (hour, rest) = (hour % 12 + base, rest[2..].trim());
        }
    }
    let time = NaiveTime::from_hms_nano_opt(hour, minute, second, nanoseconds(fraction)?)?;
    Some((Some(time), if rest.is_empty() { None } else { Some(parse_offset(rest)?) }))
}

/// The digits after a second's decimal point, as nanoseconds.
pub fn nanoseconds(digits: &str) -> Option<u32> {
    digits.chars().chain(std::iter::repeat('0')).take(9).try_fold(0, |sum, c| Some(sum * 10 + c.to_digit(10)?))
}

/// Reads `Z`, `UTC`, `+02:00`, `+0200`, `+2` and the like, up to the 14 hours that zones reach.
pub fn parse_offset(text: &str) -> Option<FixedOffset> {
    let text = text.trim();
    let rest = ["Z", "UTC", "GMT"].iter().find_map(|name| text.strip_prefix(name));
    if rest == Some("") {
        return FixedOffset::east_opt(0);
    }
    let text = rest.unwrap_or(text);
    let (sign, digits) = text.strip_prefix(['-', '−']).map_or((1, text.trim_start_matches('+')), |rest| (-1, rest));
    let (hours, minutes) = match digits.split_once(':') {
        Some((hours, rest)) => (hours, rest.split(':').next()?),
        None if digits.len() == 4 => digits.split_at_checked(2)?,
        None => (digits, "0"),
    };
    let (hours, minutes) = (hours.parse::<u8>().ok()?, minutes.parse::<u8>().ok()?);
    let total = i32::from(hours) * 60 + i32::from(minutes);
    FixedOffset::east_opt(sign * total * 60).filter(|_| minutes < 60 && total <= 14 * 60)
}

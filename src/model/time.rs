//! Times as cameras give them, and as the engine settles them.

use super::packed;
use chrono::{DateTime, Datelike, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Offset, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use std::{fmt, str::FromStr};

/// A moment on the one timeline that all devices share.
pub type Instant = DateTime<Utc>;

/// What a file says about when it was captured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CameraTime {
    /// A wall clock with no zone.
    Wall(#[serde(with = "packed")] NaiveDateTime),
    /// A wall clock and its offset from UTC.
    Zoned(#[serde(with = "packed::zoned")] DateTime<FixedOffset>),
    /// An instant with no wall clock, as in Google Takeout.
    Utc(Instant),
    /// A video container's time, which phones fill with UTC and cameras with their wall clock.
    Container(NaiveDateTime),
    /// Only a day, and the capture may be older: a messenger's file name gives the day of sending.
    Day(NaiveDate),
}

impl CameraTime {
    /// The clock's reading, whatever zone it is in. A bare day has none.
    pub fn reading(self) -> Option<NaiveDateTime> {
        match self {
            Self::Wall(wall) | Self::Container(wall) => Some(wall),
            Self::Zoned(time) => Some(time.naive_local()),
            Self::Utc(instant) => Some(instant.naive_utc()),
            Self::Day(_) => None,
        }
    }

    /// The day on the clock, whatever zone it is in.
    pub fn day(self) -> NaiveDate {
        match self {
            Self::Day(day) => day,
            _ => self.reading().unwrap_or_default().date(),
        }
    }
}

/// A year or a month, which is all that is known of many an old print.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Period {
    /// The year.
    pub year: u16,
    /// The month, from 1.
    pub month: Option<u8>,
}

impl Period {
    /// Whether the day lies in it.
    pub fn contains(self, day: NaiveDate) -> bool {
        day.year() == i32::from(self.year) && self.month.is_none_or(|month| day.month() == u32::from(month))
    }
}

/// `1987` or `1987-07`.
impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.year)?;
        self.month.map_or(Ok(()), |month| write!(f, "-{month:02}"))
    }
}

impl FromStr for Period {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(match text.split_once('-') {
            Some((year, month)) => Self { year: year.parse()?, month: Some(month.parse()?) },
            None => Self { year: text.parse()?, month: None },
        })
    }
}

/// Which part of a file gave its [`CameraTime`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "kebab-case")]
pub enum TimeSource {
    /// EXIF, embedded XMP or the container.
    #[default]
    Metadata,
    /// An XMP or Takeout sidecar.
    Sidecar,
    /// The file's name.
    FileName,
    /// Metadata whose other times show that the capture time was set afterwards.
    Edited,
}

impl TimeSource {
    /// Whether a person or an editor set the time, and not the camera's clock.
    pub fn is_edit(self) -> bool {
        matches!(self, Self::Sidecar | Self::Edited)
    }
}

/// Who put the offset on a [`CameraTime::Zoned`], which tells how readily other evidence overrules it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "kebab-case")]
pub enum OffsetSource {
    /// The camera, in a standard tag.
    #[default]
    Camera,
    /// The camera, in its maker's own data. Many owners of such cameras move the clock and never set the zone.
    MakerNote,
    /// The camera's maker: the zone in its note is still Greenwich.
    Preset,
    /// An editor, which may have added its computer's zone, or moved the wall clock and left the camera's.
    Editor,
}

impl OffsetSource {
    /// Whether the wall clock is likelier to be right than the offset, where the two disagree with the place.
    pub fn is_doubtful(self) -> bool {
        matches!(self, Self::Preset | Self::Editor)
    }
}

/// How a photo's zone was learnt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "kebab-case")]
pub enum ZoneSource {
    /// An offset in the file.
    Tag,
    /// The difference between the wall clock and the GPS or sidecar's UTC time.
    GpsTime,
    /// The zone in force at the photo's position.
    Place,
    /// Other photos taken around the same time.
    Companions,
    /// Nothing tells.
    Unknown,
    /// The file's offset, kept although other evidence disagrees with it.
    Disputed,
}

/// A photo's settled time.
#[derive(Clone, Copy, Debug, Eq, Serialize, Deserialize)]
pub struct LocalTime {
    /// The local time. With [`ZoneSource::Unknown`] the offset is a placeholder that keeps photos comparable.
    #[serde(with = "packed::zoned")]
    pub time: DateTime<FixedOffset>,
    /// How the offset was learnt.
    pub zone: ZoneSource,
}

/// One instant in two zones is two local times.
impl PartialEq for LocalTime {
    fn eq(&self, other: &Self) -> bool {
        (self.time, self.time.offset(), self.zone) == (other.time, other.time.offset(), other.zone)
    }
}

/// To the second, with its offset unless that is a placeholder.
impl fmt::Display for LocalTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.zone {
            ZoneSource::Unknown => self.time.format("%Y-%m-%dT%H:%M:%S").fmt(f),
            _ => f.write_str(&self.time.to_rfc3339_opts(chrono::SecondsFormat::Secs, false)),
        }
    }
}

impl LocalTime {
    /// What a clock on the spot showed.
    pub fn wall(self) -> NaiveDateTime {
        self.time.naive_local()
    }

    /// A wall clock whose zone nothing tells, placed on the timeline as if it were UTC.
    pub fn floating(wall: NaiveDateTime) -> Self {
        Self { time: DateTime::from_naive_utc_and_offset(wall, Utc.fix()), zone: ZoneSource::Unknown }
    }

    /// The place on the shared timeline.
    pub fn instant(self) -> Instant {
        self.time.to_utc()
    }
}

/// A closed stretch of the timeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Interval {
    /// The first instant.
    pub start: Instant,
    /// The last instant, never before the first.
    pub end: Instant,
}

impl Interval {
    /// The length.
    pub fn duration(self) -> TimeDelta {
        self.end - self.start
    }

    /// Zero when the two overlap, otherwise the time between them.
    pub fn gap(self, other: Self) -> TimeDelta {
        (self.start.max(other.start) - self.end.min(other.end)).max(TimeDelta::zero())
    }

    /// The interval made longer at both ends.
    pub fn padded(self, margin: TimeDelta) -> Self {
        Self { start: self.start - margin, end: self.end + margin }
    }

    /// Whether the instant lies inside, ends included.
    pub fn contains(self, instant: Instant) -> bool {
        (self.start..=self.end).contains(&instant)
    }
}

/// The local times of the first and last photo of a group. Photos only sample an event, so it may be longer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    /// The first photo's time.
    pub start: LocalTime,
    /// The last photo's time.
    pub end: LocalTime,
}

impl Span {
    /// The span of some times, in any order.
    pub fn of(times: impl IntoIterator<Item = LocalTime>) -> Option<Self> {
        times.into_iter().map(|time| Self { start: time, end: time }).reduce(Self::union)
    }

    /// From the start of one day to the end of another, for what has dates and no times.
    pub fn of_days(first: NaiveDate, last: NaiveDate) -> Self {
        let end = last.and_time(NaiveTime::MIN) + TimeDelta::days(1) - TimeDelta::seconds(1);
        Self { start: LocalTime::floating(first.and_time(NaiveTime::MIN)), end: LocalTime::floating(end) }
    }

    /// The shortest span that holds both.
    pub fn union(self, other: Self) -> Self {
        Self {
            start: std::cmp::min_by_key(self.start, other.start, |time| time.time),
            end: std::cmp::max_by_key(self.end, other.end, |time| time.time),
        }
    }

    /// The same stretch on the shared timeline.
    pub fn interval(self) -> Interval {
        Interval { start: self.start.instant(), end: self.end.instant() }
    }

    /// Whether the interval is real, and not a wall clock read as UTC.
    pub fn is_zoned(self) -> bool {
        self.start.zone != ZoneSource::Unknown
    }
}

/// A wall clock under an offset.
pub fn with_offset(wall: NaiveDateTime, offset: FixedOffset) -> DateTime<FixedOffset> {
    DateTime::from_naive_utc_and_offset(wall - offset, offset)
}

/// The day that a wall clock belongs to. It turns at four in the morning, so that a late evening stays whole.
pub fn day_of(wall: NaiveDateTime) -> NaiveDate {
    (wall - TimeDelta::hours(4)).date()
}

/// The item nearest to a key, in a slice that is sorted by it, and how far off it is.
pub fn nearest<T, K>(sorted: &[T], target: K, key: impl Fn(&T) -> K) -> Option<(&T, TimeDelta)>
where
    K: Ord + Copy + std::ops::Sub<Output = TimeDelta>,
{
    let after = sorted.partition_point(|item| key(item) < target);
    let around = &sorted[after.saturating_sub(1)..(after + 1).min(sorted.len())];
    around.iter().map(|item| (item, (key(item) - target).abs())).min_by_key(|(_, gap)| *gap)
}

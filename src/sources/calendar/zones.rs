//! A calendar's zones, and the times written in them.

use super::details::{extension, parameter, text};
use super::series::walls;
use anyhow::{Context, Result};
use calcard::common::{PartialDateTime, timezone};
use calcard::icalendar::{
    ICalendar, ICalendarComponent, ICalendarComponentType, ICalendarEntry, ICalendarParameterName,
    ICalendarProperty as Property, ICalendarValue,
};
use chrono::{DateTime, FixedOffset, NaiveDateTime, Offset, TimeDelta, TimeZone};
use std::collections::{BTreeMap, BTreeSet};

/// A yearly rule that starts in 1601, as Outlook's do, lasts until 2200.
const MOST_ONSETS: usize = 600;

/// The rules that turn a wall clock into an instant.
pub(super) enum Zone {
    Named(chrono_tz::Tz),
    Fixed(FixedOffset),
    /// The offset at first, then each change at its UTC time.
    Custom(FixedOffset, Vec<(NaiveDateTime, FixedOffset)>),
}

static UTC: Zone = Zone::Named(chrono_tz::UTC);

impl Zone {
    /// The local time at a UTC time.
    pub fn at(&self, utc: NaiveDateTime) -> DateTime<FixedOffset> {
        let offset = match self {
            Self::Named(zone) => zone.offset_from_utc_datetime(&utc).fix(),
            Self::Fixed(offset) => *offset,
            Self::Custom(first, changes) => {
                changes[..changes.partition_point(|change| change.0 <= utc)].last().map_or(*first, |change| change.1)
            }
        };
        DateTime::from_naive_utc_and_offset(utc, offset)
    }

    /// RFC 5545 reads a repeated or skipped wall time with the offset from before the change.
    pub fn resolve(&self, wall: NaiveDateTime) -> DateTime<FixedOffset> {
        let [before, after] = [-1, 1].map(|days| self.at(wall - *self.at(wall + TimeDelta::days(days)).offset()));
        if before.naive_local() != wall && after.naive_local() == wall { after } else { before }
    }

    /// The zone that a `VTIMEZONE` spells out.
    fn defined(calendar: &ICalendar, definition: &ICalendarComponent) -> Option<Self> {
        let mut changes = Vec::new();
        for observance in definition.component_ids.iter().filter_map(|&id| calendar.component_by_id(id)) {
            let times = |name| observance.entries.iter().filter(move |entry| entry.name == name);
            let values = |name| times(name).flat_map(|entry| &entry.values);
            let offset = |name| {
                let offset = values(name).next()?.as_partial_date_time()?;
                let seconds = i32::from(offset.tz_hour?) * 3600 + i32::from(offset.tz_minute.unwrap_or(0)) * 60;
                FixedOffset::east_opt(if offset.tz_minus { -seconds } else { seconds })
            };
            let wall = |value: &ICalendarValue| Some(value.as_partial_date_time()?.to_date_time()?.date_time);
            let (from, to) = (offset(Property::Tzoffsetfrom)?, offset(Property::Tzoffsetto)?);
            let start = wall(values(Property::Dtstart).next()?)?;
            let mut onsets: Vec<_> = values(Property::Rdate).filter_map(wall).chain([start]).collect();
            if let Some(ICalendarValue::RecurrenceRule(rule)) = values(Property::Rrule).next() {
                let until = rule.until.as_ref().and_then(PartialDateTime::to_date_time);
                let current = |onset: &NaiveDateTime| until.as_ref().is_none_or(|end| *onset - from <= end.date_time);
                onsets.extend(walls(rule, start).ok()?.take_while(current).take(MOST_ONSETS));
            }
            changes.extend(onsets.into_iter().map(|onset| (onset - from, from, to)));
        }
        changes.sort_by_key(|change| change.0);
        Some(Self::Custom(changes.first()?.1, changes.into_iter().map(|(utc, _, to)| (utc, to)).collect()))
    }

    fn called(name: &str, calendar: &ICalendar) -> Option<Self> {
        let known = match name.parse() {
            Ok(timezone::Tz::Tz(zone)) => Some(Self::Named(zone)),
            Ok(timezone::Tz::Fixed(offset)) => Some(Self::Fixed(offset)),
            _ => None,
        };
        // A place's zone knows its history, while Outlook defines only today's rule. A bare offset, guessed from a
        // label such as "(UTC+01:00) Custom", knows less than the definition.
        if matches!(&known, Some(Self::Named(zone)) if !zone.name().starts_with("Etc/")) {
            return known;
        }
        let mut definitions =
            calendar.components.iter().filter(|c| c.component_type == ICalendarComponentType::VTimezone);
        let definition = definitions.find(|c| text(c.property(&Property::Tzid)).as_deref() == Some(name));
        definition.and_then(|definition| Self::defined(calendar, definition)).or(known)
    }
}

/// A date or a time, as written.
#[derive(Clone, Copy)]
pub(super) struct Moment<'a> {
    pub wall: NaiveDateTime,
    /// `None` for a date or a floating time.
    pub zone: Option<&'a Zone>,
    pub date_only: bool,
}

impl Moment<'_> {
    /// The UTC time, or the wall clock where there is no zone.
    pub fn utc(self) -> NaiveDateTime {
        self.zone.map_or(self.wall, |zone| zone.resolve(self.wall).naive_utc())
    }

    pub fn is_utc(self) -> bool {
        self.zone.is_some_and(|zone| std::ptr::eq(zone, &UTC))
    }
}

/// Every zone that a calendar refers to.
pub(super) struct Zones {
    by_name: BTreeMap<String, Option<Zone>>,
    /// From `X-WR-TIMEZONE`, for times that name no zone.
    default: Option<Zone>,
}

impl Zones {
    pub fn of(calendar: &ICalendar, warnings: &mut BTreeSet<String>) -> Self {
        let properties = calendar.components.iter().flat_map(|component| &component.entries);
        let names: BTreeSet<_> = properties.filter_map(|p| parameter(p, &ICalendarParameterName::Tzid)).collect();
        let by_name: BTreeMap<_, _> =
            names.into_iter().map(|name| (name.to_owned(), Zone::called(name, calendar))).collect();
        for (name, _) in by_name.iter().filter(|(_, zone)| zone.is_none()) {
            warnings.insert(format!("the zone \"{name:.80}\" is unknown, so its times are read as local times"));
        }
        let default = calendar.components.first().and_then(|root| extension(root, "X-WR-TIMEZONE"));
        Self { by_name, default: default.and_then(|name| Zone::called(&name, calendar)) }
    }

    /// One of a property's times.
    pub fn moment(&self, property: &ICalendarEntry, time: &PartialDateTime) -> Result<Moment<'_>> {
        let written = time.to_date_time().context("a date or time does not exist")?;
        let (wall, date_only) = (written.date_time, time.hour.is_none());
        let (wall, zone) = match (written.offset, parameter(property, &ICalendarParameterName::Tzid)) {
            _ if date_only => (wall, None),
            (Some(offset), _) => (wall - offset, Some(&UTC)),
            (None, Some(name)) => (wall, self.by_name.get(name).and_then(Option::as_ref)),
            (None, None) => (wall, self.default.as_ref()),
        };
        Ok(Moment { wall, zone, date_only })
    }
}

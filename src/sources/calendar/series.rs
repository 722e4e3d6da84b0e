//! Recurrence: rules, extra dates, exclusions and overrides.

use super::details::{self, extension};
use super::zones::{Moment, Zone, Zones};
use super::{Expansion, MOST_STEPS, When};
use anyhow::{Context, Result, bail, ensure};
use calcard::common::PartialDateTime;
use calcard::icalendar::{
    ICalendarComponent, ICalendarEntry, ICalendarFrequency as Frequency, ICalendarParameterName, ICalendarPeriod,
    ICalendarProperty as Property, ICalendarRecurrenceRule, ICalendarStatus, ICalendarValue as Value,
};
use chrono::{NaiveDate, NaiveDateTime, TimeDelta, TimeZone, Timelike};
use std::collections::{BTreeMap, BTreeSet};

/// The most times that one rule may repeat: daily for five centuries, or hourly for twenty years.
const MOST_REPEATS: usize = 200_000;
/// The most times a day that a rule may list.
const MOST_TIMES_A_DAY: usize = 96;
/// The longest that an entry may last.
const LONGEST: TimeDelta = TimeDelta::days(200 * 366);

/// A `VEVENT` whose times are understood.
pub(super) struct Event<'a> {
    pub uid: String,
    pub is_private: bool,
    component: &'a ICalendarComponent,
    zones: &'a Zones,
    start: Moment<'a>,
    length: TimeDelta,
    /// A flight ends in another zone.
    end_zone: Option<&'a Zone>,
    /// The occurrence that it overrides.
    pub replaces: Option<Moment<'a>>,
    sequence: i64,
}

/// Which occurrence of a series a time refers to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Slot {
    Day(NaiveDate),
    /// UTC, or the wall clock of a floating series.
    Time(NaiveDateTime),
}

impl<'a> Event<'a> {
    pub fn new(component: &'a ICalendarComponent, zones: &'a Zones) -> Result<Self> {
        let moment = |name: Property| {
            let property = component.property(&name).filter(|property| !property.values.is_empty());
            property.map(|property| Ok::<_, anyhow::Error>(dates(property, zones)?[0].0)).transpose()
        };
        let replaces = moment(Property::RecurrenceId)?;
        let mut start = moment(Property::Dtstart)?.or(replaces).context("it has no start")?;
        let mut end = moment(Property::Dtend)?;
        if extension(component, "X-MICROSOFT-CDO-ALLDAYEVENT").is_some_and(|flag| flag.eq_ignore_ascii_case("true")) {
            let day = |moment| Moment { wall: day_of(moment).into(), zone: None, date_only: true };
            (start, end) = (day(start), end.map(day));
        }
        let length = match (end, component.property(&Property::Duration).and_then(|p| p.values.first())) {
            (Some(end), _) if start.zone.is_none() || end.zone.is_none() => end.wall - start.wall,
            (Some(end), _) => end.utc() - start.utc(),
            (None, Some(Value::Duration(duration))) => duration.to_time_delta().unwrap_or(TimeDelta::MAX),
            (None, Some(_)) => bail!("its duration is not understood"),
            (None, None) => TimeDelta::zero(),
        };
        let sequence = component.property(&Property::Sequence).and_then(|p| p.values.first()?.as_integer());
        Ok(Self {
            uid: component.uid().map_or_else(|| details::title(component), str::to_owned),
            is_private: details::is_private(component),
            component,
            zones,
            start,
            length: checked(length)?,
            end_zone: end.and_then(|end| end.zone),
            replaces,
            sequence: sequence.unwrap_or(0),
        })
    }

    /// The slot that a time names in this event's series.
    fn slot(&self, moment: Moment) -> Slot {
        match self.start.zone {
            _ if self.start.date_only || moment.date_only => Slot::Day(day_of(moment)),
            None => Slot::Time(moment.wall),
            zone => Slot::Time(Moment { zone: moment.zone.or(zone), ..moment }.utc()),
        }
    }

    /// Adds an occurrence with this event's details, if it is wanted.
    fn emit(&self, slot: Slot, start: Moment, length: TimeDelta, out: &mut Expansion) {
        let when = match start.zone {
            _ if start.date_only => {
                let last = start.wall + (length - TimeDelta::seconds(1)).max(TimeDelta::zero());
                When::AllDay { first: start.wall.date(), last: last.date() }
            }
            None => When::Floating { start: start.wall, end: start.wall + length },
            Some(zone) => {
                let start = zone.resolve(start.wall);
                When::Zoned { start, end: self.end_zone.unwrap_or(zone).at(start.naive_utc() + length) }
            }
        };
        if out.windows.overlap(when.reach()) && self.component.status() != Some(&ICalendarStatus::Cancelled) {
            let uid = match slot {
                Slot::Day(day) => format!("{}/{}", self.uid, day.format("%Y%m%d")),
                Slot::Time(time) => format!("{}/{}", self.uid, time.format("%Y%m%dT%H%M%S")),
            };
            let mut entry = details::entry(self.component, uid, when, self.is_private);
            // Some feeds derive UIDs from the time alone.
            if out.entries.get(&entry.uid).is_some_and(|other| other.title != entry.title) {
                entry.uid = format!("{}/{}", entry.uid, entry.title);
            }
            // Two calendars in one file may each have a copy, and only one of them be marked.
            entry.is_private |= out.entries.get(&entry.uid).is_some_and(|copy| copy.is_private);
            out.entries.insert(entry.uid.clone(), entry);
        }
    }

    /// The starts that a rule gives, up to the end of the windows.
    fn repeats(&self, property: &ICalendarEntry, out: &mut Expansion) -> Result<Vec<Moment<'a>>> {
        let Some(horizon) = out.windows.end().filter(|_| out.steps <= MOST_STEPS) else { return Ok(Vec::new()) };
        let rule = match property.values.first() {
            Some(Value::RecurrenceRule(rule)) => rule,
            Some(_) => bail!("its repeat rule is not understood"),
            None => return Ok(Vec::new()),
        };
        let until = rule.until.as_ref().map(|until| self.zones.moment(property, until)).transpose()?;
        let last = until.map(|until| match self.slot(until) {
            // A limit of one second before local midnight closes the day before.
            Slot::Day(day) if until.is_utc() && until.wall.second() == 59 => Slot::Day(day - TimeDelta::days(1)),
            slot => slot,
        });
        let starts: Vec<_> = walls(rule, self.start.wall)?
            .map(|wall| Moment { wall, ..self.start })
            .take_while(|start| (start.wall.and_utc() - horizon).num_days() < 1)
            .take_while(|&start| match last {
                Some(Slot::Day(day)) => start.wall.date() <= day,
                Some(Slot::Time(time)) => start.utc() <= time,
                None => true,
            })
            .take(MOST_REPEATS + 1)
            .collect();
        out.steps += starts.len();
        ensure!(starts.len() <= MOST_REPEATS, "it repeats more than {MOST_REPEATS} times");
        Ok(starts)
    }

    /// Every start and length that is not excluded. A faulty property costs only its own dates.
    fn occurrences(&self, out: &mut Expansion) -> Vec<(Moment<'a>, Option<TimeDelta>)> {
        let (mut starts, mut excluded) = (vec![(self.start, None)], BTreeSet::new());
        for property in &self.component.entries {
            let outcome = match property.name {
                Property::Rrule => {
                    self.repeats(property, out).map(|more| starts.extend(more.into_iter().map(|start| (start, None))))
                }
                Property::Rdate => dates(property, self.zones).map(|more| starts.extend(more)),
                Property::Exdate => dates(property, self.zones)
                    .map(|dates| excluded.extend(dates.into_iter().map(|(date, _)| self.slot(date)))),
                _ => Ok(()),
            };
            if let Err(error) = outcome {
                out.warn(&details::title(self.component), &format!("its repeats are incomplete: {error}"));
            }
        }
        starts.retain(|&(start, _)| !self.slots(start).iter().any(|slot| excluded.contains(slot)));
        starts
    }

    /// The ways in which an exclusion or an override can name an occurrence.
    fn slots(&self, start: Moment) -> [Slot; 2] {
        [self.slot(start), Slot::Day(start.wall.date())]
    }
}

/// Adds the occurrences of the events that share one UID.
pub(super) fn expand(events: &[Event], out: &mut Expansion) {
    let masters = || events.iter().filter(|event| event.replaces.is_none());
    let newest = masters().max_by_key(|event| event.sequence);
    let mut overrides: BTreeMap<Slot, &Event> = BTreeMap::new();
    for event in events {
        let Some(replaced) = event.replaces else { continue };
        let kept = overrides.entry(newest.unwrap_or(event).slot(replaced)).or_insert(event);
        if event.sequence >= kept.sequence {
            *kept = event;
        }
    }
    let onward = |event: &Event| {
        let id = event.component.property(&Property::RecurrenceId);
        id.is_some_and(|id| id.has_parameter(&ICalendarParameterName::Range))
    };
    let ranges: BTreeMap<_, _> = overrides.iter().filter(|(_, event)| onward(event)).collect();
    // Some feeds give one UID to unrelated events, so only a higher sequence number supersedes.
    for master in masters().filter(|event| newest.is_some_and(|newest| event.sequence == newest.sequence)) {
        for (start, length) in master.occurrences(out) {
            let slots @ [slot, _] = master.slots(start);
            if slots.iter().any(|slot| overrides.contains_key(slot)) {
                continue;
            }
            match ranges.range::<&Slot, _>(..&slot).next_back().and_then(|(_, event)| Some((event, event.replaces?))) {
                Some((event, replaced)) => {
                    let local = master.start.zone.filter(|_| replaced.zone.is_some());
                    let from = local.map_or(replaced.wall, |zone| zone.at(replaced.utc()).naive_local());
                    let moved = Moment { wall: event.start.wall + (start.wall - from), ..event.start };
                    event.emit(slot, moved, event.length, out);
                }
                None => master.emit(slot, start, length.unwrap_or(master.length), out),
            }
        }
    }
    for (&slot, event) in &overrides {
        event.emit(slot, event.start, event.length, out);
    }
}

/// The wall-clock times of a rule, whatever its `UNTIL`, which needs a zone to compare.
pub(super) fn walls(
    rule: &ICalendarRecurrenceRule,
    start: NaiveDateTime,
) -> Result<impl Iterator<Item = NaiveDateTime> + use<>> {
    let times: usize = [&rule.byhour, &rule.byminute, &rule.bysecond].iter().map(|by| by.len().max(1)).product();
    ensure!(
        !matches!(rule.freq, Frequency::Minutely | Frequency::Secondly) && times <= MOST_TIMES_A_DAY,
        "it repeats by the minute or the second"
    );
    let rule: rrule::RRule<rrule::Unvalidated> =
        ICalendarRecurrenceRule { until: None, ..rule.clone() }.to_string().parse()?;
    let set = rule.build(rrule::Tz::UTC.from_utc_datetime(&start))?.limit();
    Ok((&set).into_iter().map(|time| time.naive_utc()))
}

/// A property's times, with the length of those that are periods.
fn dates<'a>(property: &ICalendarEntry, zones: &'a Zones) -> Result<Vec<(Moment<'a>, Option<TimeDelta>)>> {
    let moment = |time: &PartialDateTime| zones.moment(property, time);
    let date = |value: &Value| match value {
        Value::PartialDateTime(time) => Ok((moment(time)?, None)),
        Value::Period(ICalendarPeriod::Range { start, end }) => {
            Ok((moment(start)?, Some(checked(moment(end)?.utc() - moment(start)?.utc())?)))
        }
        Value::Period(ICalendarPeriod::Duration { start, duration }) => {
            Ok((moment(start)?, Some(checked(duration.to_time_delta().unwrap_or(TimeDelta::MAX))?)))
        }
        other => bail!("\"{:.40}\" is not a date", other.as_text().unwrap_or_default()),
    };
    property.values.iter().map(date).collect()
}

fn checked(length: TimeDelta) -> Result<TimeDelta> {
    ensure!(length >= TimeDelta::zero(), "it ends before it starts");
    ensure!(length <= LONGEST, "it lasts more than 200 years");
    Ok(length)
}

/// The day that a time stands for among whole days. Exchange writes a day as its local midnight in UTC.
fn day_of(moment: Moment) -> NaiveDate {
    (moment.wall + if moment.is_utc() { TimeDelta::hours(12) } else { TimeDelta::zero() }).date()
}

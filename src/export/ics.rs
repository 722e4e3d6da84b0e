//! Events as an iCalendar file.

use super::selection::events_to_share;
use crate::{
    model::{LocalTime, Position, Span, ZoneSource, counted, day_of},
    story::{DOUBTFUL, Role, Story},
    workspace::Workspace,
};
use anyhow::Result;
use chrono::{NaiveDateTime, SubsecRound, TimeDelta};
use itertools::Itertools;
use std::io::{self, Write};

const STAMP: &str = "%Y%m%dT%H%M%S";

/// Writes iCalendar with each occasion as whole days, and each named event from its first photo to its last.
pub fn export_ics(workspace: &Workspace, event: Option<&str>, out: &mut dyn Write) -> Result<()> {
    let events = events_to_share(workspace, event)?;
    let mut calendar = CalendarWriter(out);
    for (name, value) in [("BEGIN", "VCALENDAR"), ("VERSION", "2.0"), ("PRODID", "-//photolore//events//EN")] {
        calendar.property(name, value)?;
    }
    for event in events.iter().filter(|event| !event.is_nameless() && (event.is_corrected || event.role != Role::Day)) {
        let Some(Span { start, end }) = event.span else { continue };
        calendar.property("BEGIN", "VEVENT")?;
        calendar.text("UID", event.id.as_str())?;
        // The time of the export would make each one differ.
        calendar.property("DTSTAMP", &format!("{}Z", utc_or_wall(end).format(STAMP)))?;
        if event.is_occasion() {
            let (first, last) = (start.wall().date(), day_of(end.wall()).max(start.wall().date()));
            calendar.property("DTSTART;VALUE=DATE", &first.format("%Y%m%d").to_string())?;
            calendar.property("DTEND;VALUE=DATE", &(last + TimeDelta::days(1)).format("%Y%m%d").to_string())?;
        } else {
            calendar.property("DTSTART", &stamp(start))?;
            if utc_or_wall(end) > utc_or_wall(start) {
                calendar.property("DTEND", &stamp(end))?;
            }
        }
        calendar.text("SUMMARY", &event.label)?;
        calendar.text("LOCATION", &[&event.place, &event.town, &event.country].into_iter().flatten().join(", "))?;
        if let Some(Position { latitude, longitude }) = Story::of(&workspace.graph).position(event.id.as_str())? {
            calendar.property("GEO", &format!("{latitude:.6};{longitude:.6}"))?;
        }
        let people = (!event.participants.is_empty()).then(|| format!(", with {}", event.participants.join(", ")));
        calendar.text("DESCRIPTION", &(counted(event.photos, "photo") + &people.unwrap_or_default()))?;
        calendar.text("CATEGORIES", event.class().name())?;
        if !event.is_corrected && event.confidence.is_some_and(|confidence| confidence < DOUBTFUL) {
            calendar.property("STATUS", "TENTATIVE")?;
        }
        calendar.property("TRANSP", "TRANSPARENT")?;
        calendar.property("END", "VEVENT")?;
    }
    Ok(calendar.property("END", "VCALENDAR")?)
}

/// To the second, in UTC or, where the zone is unknown, on the wall clock.
fn utc_or_wall(time: LocalTime) -> NaiveDateTime {
    if time.zone == ZoneSource::Unknown { time.wall() } else { time.time.naive_utc() }.trunc_subsecs(0)
}

/// A time without a `Z` floats: it is read in the calendar's own zone.
fn stamp(time: LocalTime) -> String {
    format!("{}{}", utc_or_wall(time).format(STAMP), if time.zone == ZoneSource::Unknown { "" } else { "Z" })
}

/// A line is folded after this many bytes.
const WIDTH: usize = 75;

/// Writes properties.
struct CalendarWriter<'a>(&'a mut dyn Write);

impl CalendarWriter<'_> {
    /// A property whose value is in iCalendar's own syntax.
    fn property(&mut self, name: &str, value: &str) -> io::Result<()> {
        let line = format!("{name}:{value}");
        let (mut rest, mut lead) = (line.as_str(), "");
        while !rest.is_empty() {
            let (part, later) = rest.split_at(rest.floor_char_boundary(WIDTH - lead.len()));
            write!(self.0, "{lead}{part}\r\n")?;
            (rest, lead) = (later, " ");
        }
        Ok(())
    }

    /// A property whose value is any text. It is left out if that is empty.
    fn text(&mut self, name: &str, text: &str) -> io::Result<()> {
        if text.is_empty() {
            return Ok(());
        }
        let escaped = text.replace('\\', "\\\\").replace(';', "\\;").replace(',', "\\,").replace('\n', "\\n");
        self.property(name, &escaped.replace(char::is_control, " "))
    }
}

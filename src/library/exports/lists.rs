//! Events and photos for maps, calendars and spreadsheets.

use super::{DOUBTFUL, Filed, Library, Shelf};
use crate::{
    export::{self, Calendar, shareable::device_name},
    graph::Record,
    library::photos::written,
    model::{Position, day_of},
    pages::counted,
    sources::privacy,
};
use anyhow::Result;
use chrono::{DateTime, NaiveDateTime, TimeDelta};
use itertools::Itertools;
use serde_json::{Value, json};
use std::io::Write;

const COLUMNS: [&str; 17] = [
    "path",
    "time",
    "latitude",
    "longitude",
    "position_source",
    "occasion",
    "event",
    "class",
    "confidence",
    "place",
    "town",
    "country",
    "people",
    "keywords",
    "caption",
    "device",
    "event_id",
];

impl Library {
    /// Writes CSV with a row for each file, in true order.
    pub fn export_csv(&self, event: Option<&str>, out: &mut dyn Write) -> Result<()> {
        let shelf = self.shelf(event)?;
        let all = shelf.filed();
        let devices = self.device_labels(all.iter().map(|filed| filed.primary))?;
        let files = all.iter().flat_map(|filed| filed.record.files.iter().map(move |file| (filed, &file.path)));
        let rows = files.map(|(filed, path)| {
            let device = filed.primary.settled.device.as_ref().map(|device| device_name(&devices[device]));
            Ok([path.to_string_lossy().into_owned()].into_iter().chain(cells(filed, device)).collect())
        });
        export::csv(out, &COLUMNS, rows)
    }

    /// Writes GeoJSON with a point for each event that has a position and, if asked, for each such photo.
    pub fn export_geojson(&self, event: Option<&str>, with_photos: bool, out: &mut dyn Write) -> Result<()> {
        let shelf = match with_photos {
            true => self.shelf(event)?,
            false => Shelf { events: self.events_to_share(event)?, records: Vec::new(), above: None },
        };
        write!(out, r#"{{"type":"FeatureCollection","features":["#)?;
        let mut separator = "";
        let mut feature = |id: &str, position: Position, properties: Value| {
            let coordinates = [position.longitude, position.latitude].map(|degrees| (degrees * 1e6).round() / 1e6);
            let geometry = json!({"type": "Point", "coordinates": coordinates});
            let feature = json!({"type": "Feature", "id": id, "geometry": geometry, "properties": properties});
            write!(out, "{}\n{feature}", std::mem::replace(&mut separator, ","))
        };
        for event in &shelf.events {
            if let Some(position) = self.position(&event.id)? {
                let properties = json!({
                    "kind": "event", "name": event.label, "class": event.types.first(), "start": event.start,
                    "end": event.end, "place": event.place, "town": event.town, "country": event.country,
                    "photos": event.photos, "confidence": event.confidence, "parent": event.parent,
                });
                feature(&event.id, position, properties)?;
            }
        }
        for Filed { record, events, .. } in shelf.filed() {
            if let Some(located) = record.settled.located {
                let properties = json!({
                    "kind": "photo", "name": record.photo.path.file_name().map(|name| name.to_string_lossy()),
                    "path": record.photo.path.to_string_lossy(), "start": record.settled.time.map(written),
                    "position_source": located.source.to_string(), "parent": events.last().map(|event| &event.id),
                });
                feature(Record::iri(record.photo.id).as_str(), located.fix.position, properties)?;
            }
        }
        Ok(writeln!(out, "\n]}}")?)
    }

    /// Writes iCalendar with each occasion as whole days, and each named event from its first photo to its last.
    pub fn export_ics(&self, event: Option<&str>, out: &mut dyn Write) -> Result<()> {
        let events = self.events_to_share(event)?;
        let mut calendar = Calendar(out);
        for (name, value) in [("BEGIN", "VCALENDAR"), ("VERSION", "2.0"), ("PRODID", "-//photolore//events//EN")] {
            calendar.property(name, value)?;
        }
        for event in
            events.iter().filter(|event| !event.is_nameless() && (event.is_corrected || !event.is_class("Day")))
        {
            let Some((start, end)) = Moment::of(&event.start).zip(Moment::of(&event.end)) else { continue };
            calendar.property("BEGIN", "VEVENT")?;
            calendar.text("UID", &event.id)?;
            // The time of the export would make each one differ.
            calendar.property("DTSTAMP", &Moment { is_zoned: true, ..end }.stamp())?;
            if event.is_occasion {
                let (first, last) = (start.wall.date(), day_of(end.wall).max(start.wall.date()));
                calendar.property("DTSTART;VALUE=DATE", &first.format("%Y%m%d").to_string())?;
                calendar.property("DTEND;VALUE=DATE", &(last + TimeDelta::days(1)).format("%Y%m%d").to_string())?;
            } else {
                calendar.property("DTSTART", &start.stamp())?;
                if end.utc > start.utc {
                    calendar.property("DTEND", &end.stamp())?;
                }
            }
            calendar.text("SUMMARY", &event.label)?;
            calendar.text("LOCATION", &[&event.place, &event.town, &event.country].into_iter().flatten().join(", "))?;
            if let Some(Position { latitude, longitude }) = self.position(&event.id)? {
                calendar.property("GEO", &format!("{latitude:.6};{longitude:.6}"))?;
            }
            let people = (!event.participants.is_empty()).then(|| format!(", with {}", event.participants.join(", ")));
            calendar.text("DESCRIPTION", &(counted(event.photos, "photo") + &people.unwrap_or_default()))?;
            calendar.text("CATEGORIES", event.types.first().map_or("", String::as_str))?;
            if !event.is_corrected && event.confidence.is_some_and(|confidence| confidence < DOUBTFUL) {
                calendar.property("STATUS", "TENTATIVE")?;
            }
            calendar.property("TRANSP", "TRANSPARENT")?;
            calendar.property("END", "VEVENT")?;
        }
        Ok(calendar.property("END", "VCALENDAR")?)
    }
}

/// A row's cells after the path.
fn cells(filed: &Filed, device: Option<String>) -> [String; 16] {
    let (photo, settled, event) = (&filed.record.photo, &filed.primary.settled, filed.events.last());
    let cells = [
        settled.time.map(written),
        settled.located.map(|located| format!("{:.6}", located.fix.position.latitude)),
        settled.located.map(|located| format!("{:.6}", located.fix.position.longitude)),
        settled.located.map(|located| located.source.to_string()),
        filed.events.iter().rfind(|event| event.is_occasion).map(|event| event.label.clone()),
        event.map(|event| event.label.clone()),
        event.and_then(|event| event.types.first().cloned()),
        event.and_then(|event| event.confidence).map(|confidence| confidence.to_string()),
        filed.events.iter().rev().find_map(|event| event.place.clone()),
        event.filter(|_| settled.located.is_some()).and_then(|event| event.town.clone()),
        event.filter(|_| settled.located.is_some()).and_then(|event| event.country.clone()),
        Some(photo.people.iter().filter_map(|name| privacy::name(name)).join("; ")),
        Some(photo.keywords.join("; ")),
        photo.caption.clone(),
        device,
        event.map(|event| event.id.clone()),
    ];
    cells.map(Option::unwrap_or_default)
}

/// The start or end of an event.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub wall: NaiveDateTime,
    /// The same as the wall clock where the zone is unknown.
    utc: NaiveDateTime,
    pub is_zoned: bool,
}

impl Moment {
    pub fn of(text: &Option<String>) -> Option<Self> {
        let text = text.as_ref()?;
        match DateTime::parse_from_rfc3339(text) {
            Ok(time) => Some(Self { wall: time.naive_local(), utc: time.naive_utc(), is_zoned: true }),
            Err(_) => text.parse().ok().map(|wall| Self { wall, utc: wall, is_zoned: false }),
        }
    }

    /// In UTC, or floating where the zone is unknown.
    fn stamp(self) -> String {
        format!("{}{}", self.utc.format("%Y%m%dT%H%M%S"), if self.is_zoned { "Z" } else { "" })
    }
}

//! Made-up photos: a small trip for trying the program, and a family's library of any size for measuring it.

mod exif;
mod jpeg;
mod life;
mod scenery;

pub use jpeg::Jpeg;
pub use life::{Form, Life, Recipe, Score, Timing};

use crate::model::Position;
use anyhow::{Context, Result};
use chrono::{NaiveDateTime, TimeDelta, Timelike};
use std::{fmt::Write, fs, path::Path};

/// The town is real, so that the gazetteer and the zone have something to say. The venues are invented.
const CENTRE: Position = Position { latitude: 38.7139, longitude: -9.1394 };

/// Name, tag, metres north and metres east.
const VENUES: [(&str, &str, f64, f64); 9] = [
    ("Estação do Vale", "railway=station", -900.0, 1100.0),
    ("Hotel Andorinha", "tourism=hotel", 0.0, 0.0),
    ("Tasca da Sardinha", "amenity=restaurant", 150.0, -260.0),
    ("Castelo das Gaivotas", "historic=castle", 500.0, 700.0),
    ("Quiosque do Castelo", "shop=kiosk", 480.0, 640.0),
    ("Café Maré", "amenity=cafe", 820.0, 240.0),
    ("Museu dos Faróis", "tourism=museum", 1200.0, -500.0),
    ("Aquário do Farol", "tourism=aquarium", 2400.0, 900.0),
    ("Mercado das Laranjas", "amenity=marketplace", -400.0, -800.0),
];

/// Venue, first photo, photos, minutes between them and exposure value.
const VISITS: [(usize, &str, u32, i64, f64); 9] = [
    (0, "2024-05-17T15:40:00", 2, 4, 12.0),
    (1, "2024-05-17T17:05:00", 2, 10, 6.0),
    (2, "2024-05-17T20:10:00", 3, 25, 5.0),
    (3, "2024-05-18T10:15:00", 8, 12, 14.0),
    (5, "2024-05-18T12:45:00", 2, 15, 8.0),
    (6, "2024-05-18T14:30:00", 6, 22, 6.0),
    (8, "2024-05-19T09:30:00", 3, 9, 9.5),
    (7, "2024-05-19T11:20:00", 5, 20, 4.0),
    (0, "2024-05-19T16:50:00", 1, 0, 12.0),
];

const CALENDAR: &str = "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:-//photolore//sample//EN\r\n\
    BEGIN:VEVENT\r\nUID:sample-1\r\nDTSTAMP:20240501T000000Z\r\nDTSTART:20240518T133000Z\r\nDTEND:20240518T160000Z\r\n\
    SUMMARY:Lighthouse exhibition\r\nLOCATION:Museu dos Faróis\r\nEND:VEVENT\r\n\
    BEGIN:VEVENT\r\nUID:sample-2\r\nDTSTAMP:20240501T000000Z\r\nDTSTART:20240518T090000Z\r\nDTEND:20240518T100000Z\r\n\
    SUMMARY:Pay rent\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n";

/// The position some metres north and east of another.
pub fn offset(from: Position, north: f64, east: f64) -> Position {
    use geo::{Destination, Haversine};
    let point = Haversine.destination(from.point(), east.atan2(north).to_degrees(), north.hypot(east));
    Position { latitude: point.y(), longitude: point.x() }
}

/// Writes `photos/`, `map.osm` and `calendar.ics` in a folder.
pub fn write_trip(folder: &Path) -> Result<()> {
    let write = || {
        let mut map = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<osm version=\"0.6\">\n");
        for (id, (name, tag, north, east)) in (1..).zip(VENUES) {
            let (Position { latitude, longitude }, (key, value)) =
                (offset(CENTRE, north, east), tag.split_once('=').unwrap_or_default());
            writeln!(
                map,
                r#"  <node id="{id}" lat="{latitude:.7}" lon="{longitude:.7}"><tag k="name" v="{name}"/><tag k="{key}" v="{value}"/></node>"#
            )?;
        }
        // Far corners, so that the map covers the whole trip.
        map += "  <node id=\"98\" lat=\"38.69\" lon=\"-9.17\"/>\n  <node id=\"99\" lat=\"38.75\" lon=\"-9.11\"/>\n</osm>\n";
        fs::create_dir_all(folder.join("photos"))?;
        let mut files = vec![("map.osm".to_owned(), map.into_bytes()), ("calendar.ics".to_owned(), CALENDAR.into())];
        for (venue, start, photos, minutes, exposure) in VISITS {
            let (_, _, north, east) = VENUES[venue];
            for step in 0..photos {
                // People wander further out of doors.
                let (radius, angle) = (if exposure > 10.0 { 45.0 } else { 8.0 }, f64::from(step) * 2.4);
                let jpeg = Jpeg {
                    wall: Some(start.parse::<NaiveDateTime>()? + TimeDelta::minutes(minutes * i64::from(step))),
                    offset: Some("+01:00"),
                    position: Some(offset(CENTRE, north + radius * angle.cos(), east + radius * angle.sin())),
                    error: Some(if exposure > 10.0 { 5.0 } else { 15.0 }),
                    exposure: Some(exposure),
                    model: Some("Sample Phone"),
                    seed: files.len() as u32,
                    ..Jpeg::default()
                };
                let picture = scenery::scenery(jpeg.wall.map_or(0, |wall| wall.hour()), jpeg.seed);
                files.push((format!("photos/IMG_{:04}.jpg", files.len() - 1), jpeg.around(&picture)?));
            }
        }
        for (name, bytes) in files {
            let path = folder.join(name);
            match fs::read(&path) {
                Ok(old) => anyhow::ensure!(old == bytes, "{} is already there, and is left as it is", path.display()),
                Err(_) => fs::write(&path, bytes)?,
            }
        }
        anyhow::Ok(())
    };
    write().with_context(|| format!("cannot write the sample in {}", folder.display()))
}

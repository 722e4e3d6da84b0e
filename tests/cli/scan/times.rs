//! Clocks and zones as cameras and phones really leave them.

#[path = "../../../src/media/tests/bytes.rs"]
mod bytes;
mod clips;
mod dates;
mod offsets;

use crate::support::{LONDON, ROME, Scratch, at};
use bytes::{ascii, movie, tiff};
use chrono::{NaiveDateTime, TimeDelta};
use exif::{Context, Rational, Tag, Value};
use photolore::{model::Position, sample::Jpeg};
use serde_json::json;

/// Checks each photo's local time and how its zone was learnt, after a scan and again after a narration.
#[track_caller]
fn assert_times(scratch: &Scratch, expected: &[(&str, &str, &str)]) {
    for command in ["scan", "narrate"] {
        scratch.run(&[command, "photos"]);
        for (name, time, zone) in expected {
            let photo = scratch.listed(name);
            assert_eq!([&photo["time"], &photo["zone_source"]], [time, zone], "{name} after {command}");
        }
    }
}

fn camera(wall: &str) -> Jpeg<'static> {
    Jpeg { model: Some("Camera"), ..at(wall) }
}

/// A clip whose container holds a time, or else zero.
fn clip(time: Option<&str>) -> Vec<u8> {
    movie(at(time.unwrap_or("1904-01-01T00:00:00")).wall.unwrap().and_utc().timestamp(), &[])
}

const KYOTO: Position = Position { latitude: 34.9949, longitude: 135.785 };

fn later(wall: &str, minutes: i64) -> NaiveDateTime {
    wall.parse::<NaiveDateTime>().unwrap() + TimeDelta::minutes(minutes)
}

fn exif_time(wall: NaiveDateTime) -> Value {
    ascii(&wall.format("%Y:%m:%d %H:%M:%S").to_string())
}

/// The fields of a camera's photo, which is in the north and the east if it has a position.
fn exposed(make: &str, wall: NaiveDateTime, position: Option<Position>) -> Vec<(Tag, Value)> {
    let fraction = |above, below| Value::Rational(vec![Rational::from((above, below))]);
    let mut fields = vec![
        (Tag::Make, ascii(make)),
        (Tag::Model, ascii(&format!("{make} One"))),
        (Tag::DateTimeOriginal, exif_time(wall)),
        (Tag::ExposureTime, fraction(1, 60)),
    ];
    if let Some(Position { latitude, longitude }) = position {
        let degrees = |angle: f64| fraction((angle * 1e4) as u32, 10_000);
        fields.extend([(Tag::GPSLatitude, degrees(latitude)), (Tag::GPSLongitude, degrees(longitude))]);
    }
    fields
}

/// Six photos of a phone in Kyoto, seven minutes apart.
fn phone_in_kyoto(scratch: &Scratch, start: &str) {
    for step in 0..6 {
        let wall = Some(later(start, 7 * step));
        let jpeg = Jpeg { wall, offset: Some("+09:00"), position: Some(KYOTO), ..at(start) };
        scratch.photo(&format!("photos/phone/{}-{step}.jpg", &start[11..13]), jpeg);
    }
}

/// XMP with these attributes.
fn xmp(attributes: &str) -> String {
    format!(
        "<r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#'>\
         <r:Description xmlns:p='http://ns.adobe.com/photoshop/1.0/' {attributes}/></r:RDF>"
    )
}

/// A field that embeds XMP in a TIFF file.
fn embedded(attributes: &str) -> (Tag, Value) {
    (Tag(Context::Tiff, 0x2bc), Value::Byte(xmp(attributes).into()))
}

/// Checks one field of each photo after a narration.
#[track_caller]
fn assert_field(scratch: &Scratch, field: &str, expected: &[(&str, Option<&str>)]) {
    scratch.run(&["narrate", "photos"]);
    let photos = scratch.json(&["photos"]);
    for (name, value) in expected {
        let is_it = |photo: &&serde_json::Value| photo["path"].as_str().unwrap().ends_with(&format!("/{name}"));
        assert_eq!(photos.as_array().unwrap().iter().find(is_it).expect(name)[field].as_str(), *value, "{name}");
    }
}

#[test]
fn a_zone_is_learnt_without_moving_the_wall_clock() {
    let scratch = Scratch::new();
    scratch.photo("photos/phone.jpg", Jpeg { offset: Some("+02:00"), ..at("2024-06-01T12:00:00") });
    scratch.photo("photos/beside.jpg", camera("2024-06-01T12:05:00"));
    scratch.photo("photos/placed.jpg", Jpeg { position: Some(LONDON), ..camera("2024-07-10T09:00:00") });
    let gps_time = at("2024-09-01T03:30:10").wall;
    scratch.photo("photos/gps.jpg", Jpeg { gps_time, ..camera("2024-09-01T09:00:00") });
    scratch.photo("photos/alone.jpg", camera("2024-12-01T09:00:00"));
    assert_times(
        &scratch,
        &[
            ("phone.jpg", "2024-06-01T12:00:00+02:00", "tag"),
            ("beside.jpg", "2024-06-01T12:05:00+02:00", "companions"),
            ("placed.jpg", "2024-07-10T09:00:00+01:00", "place"),
            ("gps.jpg", "2024-09-01T09:00:00+05:30", "gps-time"),
            ("alone.jpg", "2024-12-01T09:00:00", "unknown"),
        ],
    );
}

#[test]
fn a_nikon_s_daylight_saving_is_added_once() {
    let scratch = Scratch::new();
    let world_time = tiff(vec![(Tag(Context::Tiff, 0x24), Value::Undefined(vec![0, 0, 1, 0], 0))]);
    let fields = vec![
        (Tag::Make, ascii("NIKON CORPORATION")),
        (Tag::DateTimeOriginal, ascii("2024:06:01 12:00:00")),
        (Tag::MakerNote, Value::Undefined([b"Nikon\0\x02\x10\0\0", &world_time[..]].concat(), 0)),
    ];
    scratch.write("photos/a.nef", tiff(fields));
    assert_times(&scratch, &[("a.nef", "2024-06-01T12:00:00+01:00", "tag")]);
}

#[test]
fn cameras_set_to_two_zones_show_one_event_in_the_place_s_zone() {
    // The visitor's camera is placed by its own receiver, or only by the company that it keeps.
    for position in [Some(LONDON), None] {
        let scratch = Scratch::new();
        for minute in [0, 2, 4] {
            let (here, away) = (format!("2024-06-02T07:{minute}0:00"), format!("2024-06-01T23:{minute}1:00"));
            let local = Jpeg { offset: Some("+01:00"), position: Some(LONDON), ..at(&here) };
            scratch.photo(&format!("photos/local{minute}.jpg"), local);
            scratch
                .photo(&format!("photos/away{minute}.jpg"), Jpeg { offset: Some("-07:00"), position, ..camera(&away) });
        }
        scratch.narrate("vacation", &[]);
        let away = scratch.listed("away2.jpg");
        assert_eq!([&away["camera_time"], &away["time"]], ["2024-06-01T23:21:00", "2024-06-02T07:21:00+01:00"]);
        assert_eq!(away["events"], scratch.listed("local2.jpg")["events"]);
    }
}

#[test]
fn the_repeated_autumn_hour_keeps_its_order() {
    let scratch = Scratch::new();
    for (frame, clock) in (1..).zip(["02:20", "02:50", "02:10", "02:40", "03:05"]) {
        let jpeg = Jpeg { position: Some(ROME), ..at(&format!("2024-10-27T{clock}:00")) };
        scratch.photo(&format!("photos/IMG_000{frame}.jpg"), jpeg);
    }
    assert_times(
        &scratch,
        &[
            ("IMG_0002.jpg", "2024-10-27T02:50:00+02:00", "place"),
            ("IMG_0003.jpg", "2024-10-27T02:10:00+01:00", "place"),
        ],
    );
    assert!(scratch.json(&["photos"]).as_array().unwrap().iter().map(|photo| photo["path"].as_str()).is_sorted());
}

#[test]
fn a_westward_flight_keeps_its_order() {
    let scratch = Scratch::new();
    let (tokyo, honolulu) =
        (Position { latitude: 35.77, longitude: 140.39 }, Position { latitude: 21.32, longitude: -157.92 });
    let calais = Position { latitude: 50.96, longitude: 1.95 };
    let legs = [
        (calais, "2024-06-01T10:00"),
        (LONDON, "2024-06-01T09:45"),
        (tokyo, "2024-06-09T20:00"),
        (honolulu, "2024-06-09T08:30"),
    ];
    for (frame, (position, wall)) in (1..).zip(legs) {
        scratch.photo(
            &format!("photos/IMG_000{frame}.jpg"),
            Jpeg { position: Some(position), ..at(&format!("{wall}:00")) },
        );
    }
    assert_times(
        &scratch,
        &[
            ("IMG_0002.jpg", "2024-06-01T09:45:00+01:00", "place"),
            ("IMG_0004.jpg", "2024-06-09T08:30:00-10:00", "place"),
        ],
    );
    assert!(scratch.json(&["photos"]).as_array().unwrap().iter().map(|photo| photo["path"].as_str()).is_sorted());
}

#[test]
fn each_clip_lands_among_its_device_s_stills() {
    let scratch = Scratch::new();
    for (minute, frame) in [("00", 1), ("20", 3)] {
        let phone = Jpeg { offset: Some("+09:00"), ..at(&format!("2024-06-01T15:{minute}:00")) };
        scratch.photo(&format!("photos/phone/P{frame}.jpg"), phone);
        scratch.photo(&format!("photos/camera/C{frame}.jpg"), camera(&format!("2024-06-01T15:{minute}:30")));
    }
    scratch.write("photos/phone/P2.mp4", clip(Some("2024-06-01T06:10:00")));
    scratch.write("photos/camera/C2.mp4", clip(Some("2024-06-01T15:11:00")));
    assert_times(
        &scratch,
        &[("P2.mp4", "2024-06-01T15:10:00+09:00", "companions"), ("C2.mp4", "2024-06-01T15:11:00+09:00", "companions")],
    );
}

#[test]
fn zero_and_constant_dates_are_no_dates() {
    let scratch = Scratch::new();
    scratch.write("photos/zeros.tif", tiff(vec![(Tag::DateTimeOriginal, ascii("0000:00:00 00:00:00"))]));
    scratch.write("photos/zero.mp4", clip(None));
    scratch.photo("photos/epoch.jpg", at("1970-01-01T00:00:00"));
    for frame in 1..=6 {
        scratch.photo(&format!("photos/card/DSC000{frame}.jpg"), camera("2008-01-01T00:00:00"));
    }
    scratch.photo("photos/real.jpg", at("2024-06-01T12:00:00"));
    scratch.run(&["narrate", "photos"]);
    assert_eq!(scratch.rows("undated").len(), 9);
    assert_eq!(scratch.listed("DSC0003.jpg")["time"], json!(null));
    assert_eq!(scratch.rows("SELECT DISTINCT (YEAR(?t) AS ?y) { ?e a lore:Event ; lore:start ?t }"), ["2024"]);
}

#[test]
fn a_clock_that_restarts_from_new_year_gives_no_time_but_fireworks_keep_theirs() {
    let scratch = Scratch::new();
    for (frame, second) in [(1, 40), (2, 12), (3, 25)] {
        scratch.photo(&format!("photos/a/IMG_000{frame}.jpg"), camera(&format!("2009-01-01T00:00:{second}")));
        scratch.photo(&format!("photos/b/P000{frame}.jpg"), at(&format!("2024-01-01T00:0{frame}:30")));
    }
    scratch.run(&["narrate", "photos"]);
    assert_eq!(scratch.listed("IMG_0002.jpg")["time"], json!(null));
    assert_eq!(scratch.listed("P0002.jpg")["time"], "2024-01-01T00:02:30");
}

#[test]
fn a_messenger_s_name_and_a_screenshot_give_a_day_and_no_place() {
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T23:50:00", 3, ROME, None);
    let names = ["IMG-20240602-WA0003.jpg", "Screenshot_20240602-000500.jpg"];
    for name in names {
        scratch.photo(&format!("photos/{name}"), Jpeg::default());
    }
    scratch.narrate("vacation", &[]);
    for photo in names.map(|name| scratch.listed(name)) {
        assert_eq!(json!([photo["camera_time"], photo["time"], photo["latitude"]]), json!(["2024-06-02", null, null]));
        assert_eq!(photo["events"][0]["types"][0], "Miscellaneous");
        assert_ne!(photo["events"][0], scratch.listed("02-0000.jpg")["events"][0]);
    }
}

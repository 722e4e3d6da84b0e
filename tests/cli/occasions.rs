//! Occasions that are found with no domain named.

mod albums;
mod feasts;
mod folders;
mod generated;
mod homes;
pub mod reruns;
mod sparse;
mod titles;

use crate::support::{LONDON, ROME, Scratch, assert_mentions, files};
use chrono::{NaiveDate, NaiveDateTime, TimeDelta};
use photolore::{model::Position, sample::offset};

const PARIS: Position = Position { latitude: 48.857, longitude: 2.352 };
const VIENNA: Position = Position { latitude: 48.208, longitude: 16.373 };

/// A metadata table in the making.
#[derive(Default)]
pub struct Diary(Vec<String>);

impl Diary {
    /// A photo every other day of 2023 from each of some phones, at home.
    pub fn at_home(phones: &[&str], home: Position) -> Self {
        let mut diary = Self::default();
        for (day, (turn, phone)) in
            (0..365).step_by(2).flat_map(|day| phones.iter().enumerate().map(move |it| (day, it)))
        {
            let time = wall("2023-01-01T09:00:00") + TimeDelta::days(day) + TimeDelta::hours(8 * turn as i64);
            diary.add(phone, time, Some(home));
        }
        diary
    }

    fn add(&mut self, device: &str, time: NaiveDateTime, position: Option<Position>) {
        self.add_in(device, device, time, position);
    }

    fn add_in(&mut self, folder: &str, device: &str, time: NaiveDateTime, position: Option<Position>) {
        let fix = position.map_or(",".to_owned(), |at| format!("{},{}", at.latitude, at.longitude));
        let name = time.format(if folder == device { "%m%d%H%M" } else { "%j%H%M%y" });
        let time = time.format("%Y:%m:%d %H:%M:%S");
        self.0.push(format!("{folder}/P{name}.jpg,{device},{time},{fix}"));
    }

    /// Replaces a device's photos of some days with four stops of five photos on each.
    pub fn away(mut self, device: &str, first: &str, days: i64, position: Option<Position>) -> Self {
        for day in (0..days).map(|day| wall(&format!("{first}T10:00:00")) + TimeDelta::days(day)) {
            self.0.retain(|row| !row.contains(&format!(",{device},{}", day.format("%Y:%m:%d"))));
            for (stop, step) in (0..4).flat_map(|stop| (0..5).map(move |step| (stop, step))) {
                let position = position.map(|centre| offset(centre, 700.0 * stop as f64, 0.0));
                self.add(device, day + TimeDelta::minutes(150 * stop + 3 * step), position);
            }
        }
        self
    }

    /// Adds some photos of the phone `One` to a folder on each of some days, ten minutes apart from noon.
    pub fn filed(mut self, folder: &str, days: &[impl AsRef<str>], photos: i64, position: Option<Position>) -> Self {
        for (day, step) in days.iter().flat_map(|day| (0..photos).map(move |step| (day.as_ref(), step))) {
            let time = wall(&format!("{day}T12:00:00")) + TimeDelta::minutes(10 * step);
            self.add_in(folder, "One", time, position);
        }
        self
    }

    /// The same in the phone's own folder.
    pub fn on(self, days: &[impl AsRef<str>], photos: i64, position: Position) -> Self {
        self.filed("DCIM", days, photos, Some(position))
    }

    pub fn narrated(&self, contexts: &[&str], scratch: &Scratch) -> String {
        let header = "SourceFile,Model,DateTimeOriginal,GPSLatitude,GPSLongitude";
        scratch.write("photos.csv", format!("{header}\n{}\n", self.0.join("\n")));
        let contexts = contexts.iter().flat_map(|file| ["--context", file]);
        scratch.run(&["narrate", "photos.csv"].into_iter().chain(contexts).collect::<Vec<_>>())
    }
}

/// So many days, each so long after the last.
fn every(step: usize, count: usize, first: &str) -> Vec<String> {
    first.parse::<NaiveDate>().unwrap().iter_days().step_by(step).take(count).map(|day| day.to_string()).collect()
}

fn wall(text: &str) -> NaiveDateTime {
    text.parse().unwrap()
}

/// Each occasion as `label: photos`, indented by its depth.
pub fn occasions(scratch: &Scratch) -> Vec<String> {
    let line = |event: &serde_json::Value| {
        let indent = " ".repeat(event["depth"].as_u64().unwrap() as usize);
        format!("{indent}{}: {}", event["label"].as_str().unwrap(), event["photos"])
    };
    scratch.json(&["events", "--occasions"]).as_array().unwrap().iter().map(line).collect()
}

/// Each occasion as its class, its first and last day, and its photos.
fn extents(scratch: &Scratch) -> Vec<String> {
    let line = |event: &serde_json::Value| {
        let day = |field: &str| event[field].as_str().map_or("undated", |time| &time[..10]);
        format!("{} {} {} {}", event["types"][0].as_str().unwrap(), day("start"), day("end"), event["photos"])
    };
    scratch.json(&["events", "--occasions"]).as_array().unwrap().iter().map(line).collect()
}

#[test]
fn a_trip_has_legs_and_ordinary_days_stay_out_of_the_way() {
    let scratch = Scratch::new();
    let diary = Diary::at_home(&["One"], LONDON).away("One", "2023-09-10", 3, Some(ROME));
    let printed = diary.away("One", "2023-09-13", 2, Some(VIENNA)).narrated(&[], &scratch);
    assert_eq!(printed.lines().count(), 2, "{printed}");
    assert_mentions(&printed, &["Rome and Vienna, September 2023, 100 photos", "1 occasion."]);
    let legs = scratch.explained("Rome and Vienna")["legs"].clone();
    let legs: Vec<_> =
        legs.as_array().unwrap().iter().map(|leg| format!("{} {}", leg["town"], leg["photos"])).collect();
    assert_eq!(legs, ["\"Rome\" 60", "\"Vienna\" 40"]);
    let home = scratch.listed("One/P01030900.jpg")["events"].clone();
    assert_eq!([&home[0]["label"], &home[1]["label"]], ["Morning in London", "Tuesday 3 January 2023"]);
}

#[test]
fn two_people_in_different_cities_are_on_different_trips() {
    let scratch = Scratch::new();
    let diary = Diary::at_home(&["One", "Two"], LONDON).away("One", "2023-05-10", 3, Some(ROME));
    diary.away("Two", "2023-05-11", 3, Some(PARIS)).narrated(&[], &scratch);
    assert_eq!(occasions(&scratch), ["Rome, May 2023: 60", "Paris, May 2023: 60"]);
}

#[test]
fn a_trip_without_gps_shows_in_the_rhythm_and_takes_its_title_from_the_calendar() {
    let scratch = Scratch::new();
    let entries = [
        "DTSTART;VALUE=DATE:20230510|DTEND;VALUE=DATE:20230514|SUMMARY:Walking in Wales",
        "DTSTART;VALUE=DATE:20230511|SUMMARY:Bin day",
    ];
    scratch.write("calendar.ics", files::calendar(&entries));
    let diary = Diary::at_home(&["One", "Two"], LONDON).away("One", "2023-05-10", 4, None);
    diary.away("One", "2023-08-03", 4, None).narrated(&["calendar.ics"], &scratch);
    assert_eq!(occasions(&scratch), ["Walking in Wales, May 2023: 80", "Trip, August 2023: 80"]);
}

#[test]
fn a_day_out_is_told_from_a_trip_and_a_stated_home_outranks_the_found_one() {
    let scratch = Scratch::new();
    let diary = Diary::at_home(&["One"], LONDON).away("One", "2023-04-15", 1, Some(offset(LONDON, 25_000.0, 0.0)));
    diary.away("One", "2023-09-10", 3, Some(ROME)).narrated(&[], &scratch);
    let classes = || scratch.rows("SELECT ?class { ?e a lore:Trip ; lore:class ?class ; lore:start ?t } ORDER BY ?t");
    assert!(
        matches!(&classes()[..], [out, trip] if out.ends_with("#DayOut") && trip.ends_with("#Trip")),
        "{:?}",
        classes()
    );
    scratch.run(&["correct", "home", "41.89", "12.48", "--from", "2023-09-10", "--to", "2023-09-12"]);
    assert_eq!(classes().len(), 1);
    scratch.run(&["correct", "undo"]);
    assert_eq!(classes().len(), 2);
}

#[test]
fn a_wedding_sits_inside_a_trip_and_stays_there_when_either_is_confirmed() {
    let scratch = Scratch::new();
    let entry = "DTSTART:20230911T080000Z|DTEND:20230911T170000Z|SUMMARY:Wedding of A and B";
    scratch.write("calendar.ics", files::calendar(&[entry]));
    Diary::at_home(&["One"], LONDON).away("One", "2023-09-10", 4, Some(ROME)).narrated(&["calendar.ics"], &scratch);
    let expected = ["Rome, September 2023: 80", " Wedding of A and B, 11 September 2023: 20"];
    assert_eq!(occasions(&scratch), expected);
    let events = scratch.json(&["events", "--from", "2023-09-10", "--to", "2023-09-13"]);
    let days = events
        .as_array()
        .unwrap()
        .iter()
        .filter(|event| event["depth"] == 1 && event["start"].as_str() < Some("2023-09-14"));
    let classes: Vec<_> = days.map(|event| event["types"][0].as_str().unwrap()).collect();
    assert_eq!(classes, ["Day", "Wedding", "Day", "Day"]);
    for label in ["Rome, September 2023", "Wedding of A and B, 11 September 2023"] {
        scratch.run(&["correct", "confirm", label]);
        assert_eq!(occasions(&scratch), expected);
    }
}

#[test]
fn a_filter_finds_through_the_indexes_what_a_scan_of_all_events_finds() {
    let scratch = Scratch::with_sample();
    Diary::at_home(&["One"], LONDON).away("One", "2023-09-29", 4, Some(ROME)).narrated(&[], &scratch);
    let all = scratch.json(&["events"]);
    let day = |event: &serde_json::Value, field: &str| event[field].as_str().unwrap()[..10].to_owned();
    let has = |event: &serde_json::Value, fields: &[&str], text: &str| {
        fields.iter().any(|field| event[field].to_string().to_lowercase().contains(text))
    };
    let check = |arguments: &[&str], accepts: &dyn Fn(&serde_json::Value) -> bool| {
        let expected: Vec<_> = all.as_array().unwrap().iter().filter(|event| accepts(event)).cloned().collect();
        assert!(!expected.is_empty(), "{arguments:?}");
        assert_eq!(scratch.json(&[&["events"], arguments].concat()), serde_json::json!(expected), "{arguments:?}");
    };
    check(&["--from", "2023-10-01", "--to", "2023-10-01"], &|it| {
        *day(it, "end") >= *"2023-10-01" && *day(it, "start") <= *"2023-10-01"
    });
    check(&["--from", "2024-05-19"], &|it| *day(it, "end") >= *"2024-05-19");
    check(&["--to", "2023-01-05"], &|it| *day(it, "start") <= *"2023-01-05");
    check(&["--class", "meal"], &|it| has(it, &["types"], "\"meal\""));
    check(&["--place", "ITAL"], &|it| has(it, &["place", "town", "country"], "ital"));
    check(&["--text", "museu"], &|it| has(it, &["label", "place"], "museu"));
}

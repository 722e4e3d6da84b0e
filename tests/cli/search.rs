//! Sentences and filters, on a few journeys.

use crate::support::{Scratch, assert_mentions, at, files::sidecar};
use photolore::{model::Position, sample::Jpeg};
use serde_json::Value;

impl Scratch {
    /// Each stop is three photos whose names begin with its own. The first of each has Ana Lima in it.
    pub fn with_journeys() -> Self {
        let scratch = Self::new();
        for (folder, name, start, place, caption) in [
            ("a", "edinburgh", "2015-06-02T11", Some((55.9533, -3.1883)), None),
            ("b", "venice", "2017-09-20T11", Some((45.4380, 12.3358)), Some("Gondolas by the café")),
            ("b", "unplaced", "2017-09-20T17", None, None),
            ("b", "rome", "2017-09-22T20", Some((41.8933, 12.4829)), Some("Dinner")),
            ("b", "naples", "2017-09-24T20", Some((40.8518, 14.2681)), Some("Dinner")),
            ("c", "glasgow", "2019-12-25T11", Some((55.8642, -4.2518)), None),
            ("d", "tenerife", "2020-01-30T11", Some((28.3732, -16.6516)), None),
        ] {
            for minute in [0, 20, 40] {
                let position = place.map(|(latitude, longitude)| Position { latitude, longitude });
                let jpeg = Jpeg { position, caption, ..at(&format!("{start}:{minute:02}:00")) };
                scratch.photo(&format!("{folder}/{name}{minute}.jpg"), jpeg);
            }
            scratch.write(&format!("{folder}/{name}0.xmp"), sidecar(0, &["Ana Lima"]));
        }
        scratch.photo("e/IMG-20180304-WA0001.jpg", Jpeg::default());
        scratch.run(&["scan", "e"]);
        ["a", "b", "c", "d"].iter().for_each(|it| drop(scratch.run(&["narrate", it, "--domain", "vacation"])));
        scratch
    }
}

/// The stops of some listed photos with their numbers, such as `rome 3`, sorted.
fn stops(rows: &Value) -> String {
    let photos = rows.as_array().unwrap().iter().filter(|row| row["kind"] != "event");
    let stop = |row: &Value| {
        let name = row["path"].as_str().unwrap().rsplit('/').next().unwrap();
        name.chars().take_while(char::is_ascii_alphabetic).collect::<String>()
    };
    let mut stops: Vec<_> = photos.map(stop).collect();
    stops.sort();
    stops.chunk_by(|a, b| a == b).map(|same| format!("{} {}", same[0], same.len())).collect::<Vec<_>>().join(", ")
}

#[test]
fn a_sentence_is_read_as_people_places_classes_and_dates() {
    let scratch = Scratch::with_journeys();
    for (sentence, expected) in [
        ("dinners in Rome", "rome 3"),
        ("Abendessen in Neapel", "naples 3"),
        ("dinners in Rome and Naples", "naples 3, rome 3"),
        ("Ana in Italien", "naples 1, rome 1, unplaced 1, venice 1"),
        ("photos of ana lima in 2015", "edinburgh 1"),
        ("VENEZIA", "unplaced 3, venice 3"),
        ("last time in Scotland", "glasgow 3"),
        ("first time in Schottland", "edinburgh 3"),
        ("Scotland before 2019", "edinburgh 3"),
        ("2018-2019", "IMG 1, glasgow 3"),
        ("since December 2019", "glasgow 3, tenerife 3"),
        ("22 Sep 2017", "rome 3"),
        ("March", "IMG 1"),
        ("Christmas", "glasgow 3"),
        ("Tenerife", "tenerife 3"),
        ("gondola cafe", "venice 3"),
        ("dinners in Paris", ""),
    ] {
        assert_eq!(stops(&scratch.json(&["search", sentence, "--limit", "50"])), expected, "{sentence}");
    }
    let said = scratch.messages(0, &["search", "Ana", "at", "dinners", "in", "Rome", "in", "2017"]);
    assert_mentions(&said, &["person “Ana”, class “dinner”, place “Rome”, date “2017”", "1 event and 1 photo"]);
}

#[test]
fn options_filter_events_photos_and_searches_alike() {
    let scratch = Scratch::with_journeys();
    for (options, expected) in [
        (&["--place", "venedig"][..], "unplaced 3, venice 3"),
        (&["--class", "meal", "--person", "lima"], "naples 1, rome 1"),
        (&["--from", "2018", "--to", "2019-12"], "IMG 1, glasgow 3"),
    ] {
        assert_eq!(stops(&scratch.json(&[&["photos"], options].concat())), expected, "{options:?}");
        assert_eq!(stops(&scratch.json(&[&["search"], options].concat())), expected, "{options:?}");
    }
    let starts = |options: &[&str]| {
        let events = scratch.json(&[&["events"], options].concat());
        events.as_array().unwrap().iter().map(|it| it["start"].as_str().unwrap()[..10].to_owned()).collect::<Vec<_>>()
    };
    for place in ["Venice", "Roma", "napoli", "Campania", "Italie"] {
        assert_eq!(starts(&["--class", "Trip", "--place", place, "--person", "Ana"]), ["2017-09-20"], "{place}");
    }
    assert_eq!(starts(&["--occasions", "--place", "Scotland"]), ["2015-06-02", "2019-12-25"]);
    assert_eq!(starts(&["--from", "2018-03", "--to", "2018-03"])[0], "2018-03-04");
    assert_mentions(&scratch.messages(1, &["events", "--class", "diner"]), &["`diner`", "the nearest is Dinner"]);
    assert_mentions(&scratch.messages(2, &["photos", "--from", "28/09/21"]), &["a year, a month or a day"]);
}

#[test]
fn filters_apply_before_the_limit_and_pages_follow_each_other() {
    let scratch = Scratch::with_journeys();
    let page = |page: &str| stops(&scratch.json(&["search", "Ana", "--to", "2017", "--limit", "2", "--page", page]));
    assert_eq!(["1", "2", "3", "4"].map(page), ["naples 1, rome 1", "unplaced 1, venice 1", "edinburgh 1", ""]);
}

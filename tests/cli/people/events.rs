//! People in different places are in different events, and lend each other nothing.

use super::{VIENNA, assert_placed, photos_of, position_of, shoot};
use crate::support::{LONDON, ROME, Scratch, at, files, north};
use photolore::{
    model::Position,
    sample::{Jpeg, offset},
};
use serde_json::Value;
use std::collections::BTreeSet;

const DAY: i64 = 24 * 60;

/// Where someone is who strolls north at 2.4 km/h, some metres east of the centre of Rome.
fn stroll(east: f64) -> impl Fn(i64) -> Option<Position> {
    move |minute| Some(offset(ROME, 40.0 * minute as f64, east))
}

fn innermost(photos: &[Value]) -> BTreeSet<String> {
    photos.iter().map(|photo| photo["events"][0]["id"].to_string()).collect()
}

#[test]
fn two_walkers_do_not_travel_whether_or_not_their_phones_can_be_told_apart() {
    for (second, east) in [("Ben Phone", 5000.0), ("Ben Phone", 700.0), ("Ben Phone", 0.0), ("Ana Phone", 5000.0)] {
        let scratch = Scratch::new();
        shoot(&scratch, "Ana Phone", (0..12).map(|n| n * 14), stroll(0.0));
        shoot(&scratch, second, (0..12).map(|n| n * 14 + 5), stroll(east));
        scratch.narrate("vacation", &[]);
        assert_eq!(BTreeSet::from_iter(scratch.tags()), ["Miscellaneous".to_owned()].into(), "{second} {east}");
    }
}

#[test]
fn events_of_one_class_are_parallel_for_people_apart_and_shared_for_people_together() {
    for (east, is_shared) in [(20.0, true), (60_000.0, false)] {
        let scratch = Scratch::new();
        let drive = |east: f64| move |minute: i64| Some(offset(ROME, 1500.0 * minute as f64, east));
        shoot(&scratch, "Ana Phone", (0..8).map(|n| n * 14), drive(0.0));
        shoot(&scratch, "Ben Phone", (0..8).map(|n| n * 14 + 5), drive(east));
        scratch.narrate("vacation", &[]);
        assert_eq!(scratch.tags(), vec!["GroundTravel"; if is_shared { 1 } else { 2 }]);
        let [ana, ben] = ["Ana Phone", "Ben Phone"].map(|model| innermost(&photos_of(&scratch, model)));
        assert_eq!((ana.len(), ben.len(), ana == ben), (1, 1, is_shared));
    }
}

#[test]
fn a_party_that_splits_up_lends_no_position_across_the_gap() {
    let scratch = Scratch::new();
    let morning = || (-240..-60).step_by(20);
    shoot(&scratch, "Ana Phone", morning().chain([0, 8, 16]), |_| Some(ROME));
    shoot(&scratch, "Ben Phone", morning().chain([-10, 4, 16, 40]), |minute| match minute {
        16 => None,
        ..-60 => Some(ROME),
        _ => Some(north(6000.0 + 40.0 * minute as f64)),
    });
    shoot(&scratch, "Camera", morning().chain([6]), |_| None);
    scratch.narrate("vacation", &[]);
    assert_eq!(scratch.listed("Camera/-100.jpg")["position_source"], "companions");
    for name in ["Camera/6.jpg", "Ben Phone/16.jpg"] {
        assert_eq!(position_of(&scratch.listed(name)), None, "{name}");
    }
}

#[test]
fn one_sitting_that_coincides_by_chance_takes_nobody_on_a_trip() {
    let scratch = Scratch::new();
    let days = || (-120..120).step_by(3).filter(|day: &i64| !(-2..6).contains(day));
    shoot(&scratch, "Ana Phone", days().map(|day| day * DAY + day), |_| Some(VIENNA));
    shoot(&scratch, "Ana Phone", (0..4).flat_map(|day| (0..10).map(move |n| day * DAY + n * 11)), |_| Some(LONDON));
    let sitting = |start: i64| (0..4).map(move |n| start + n * 3);
    let starts = (-121..120).step_by(3).map(|day: i64| day * DAY + if day == 2 { 30 } else { 300 });
    shoot(&scratch, "Ben Phone", starts.flat_map(sitting), |_| None);
    assert!(scratch.run(&["narrate", "photos"]).contains("London"));
    assert_placed(&scratch, "Ben Phone", None);
    assert!(!Value::from(photos_of(&scratch, "Ben Phone")).to_string().contains("London"));
}

#[test]
fn maps_that_number_their_places_alike_keep_them_apart_and_extracts_that_overlap_do_not() {
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T10:00:00", 4, ROME, Some(6.0));
    scratch.visit("2024-06-02T10:00:00", 4, north(400.0), Some(6.0));
    scratch.visit("2024-06-03T10:00:00", 4, VIENNA, Some(6.0));
    scratch.write("a.osm", files::map(&[(ROME, "tourism=museum|name=Museo Blu")]));
    scratch.write("newer.osm", files::map(&[(north(15.0), "tourism=museum|name=Museo Blu")]));
    scratch.write("b.osm", files::map(&[(north(400.0), "tourism=museum|name=Casa Rossa")]));
    scratch.write("c.osm", files::map(&[(VIENNA, "tourism=museum|name=Haus Gelb")]));
    let places = || scratch.rows("SELECT DISTINCT ?place { ?event lore:occursAt ?place }");
    scratch.narrate("vacation", &["a.osm", "newer.osm"]);
    assert_eq!(places(), ["https://www.openstreetmap.org/node/1"]);
    scratch.narrate("vacation", &["b.osm", "c.osm"]);
    assert_eq!(scratch.tags(), ["Museo Blu", "Casa Rossa", "Haus Gelb"].map(|name| format!("MuseumVisit at {name}")));
    assert_eq!(places().len(), 3);
}

#[test]
fn a_wide_fix_left_over_from_an_airport_makes_no_flight() {
    let scratch = Scratch::new();
    shoot(&scratch, "Phone", [0, 10, DAY], |_| Some(VIENNA));
    let stale = Jpeg { position: Some(ROME), error: Some(1400.0), ..at("2024-06-01T19:00:00") };
    scratch.photo("photos/Phone/stale.jpg", stale);
    scratch.write("map.osm", files::map(&[(ROME, "aeroway=aerodrome|name=Aeroporto")]));
    scratch.narrate("vacation", &["map.osm"]);
    let tags = scratch.tags().concat();
    assert!(!tags.contains("Flight") && !tags.contains("Aeroporto"), "{tags}");
}

//! Which positions are believed, and which are lent.

use crate::support::{LONDON, ROME, Scratch, at, files, north};
use photolore::{
    model::Position,
    sample::{Jpeg, offset},
};
use serde_json::json;

fn placed(wall: &str, position: Position) -> Jpeg<'static> {
    Jpeg { position: Some(position), ..at(wall) }
}

#[test]
fn an_empty_fix_is_no_position_but_the_meridian_is() {
    let scratch = Scratch::new();
    scratch.photo("photos/empty.jpg", placed("2024-06-01T12:00:00", Position { latitude: 0.0, longitude: 0.0 }));
    scratch.photo("photos/meridian.jpg", placed("2024-07-01T12:00:00", Position { latitude: 51.5, longitude: 0.0 }));
    scratch.run(&["narrate", "photos"]);
    assert_eq!(scratch.listed("empty.jpg")["latitude"], json!(null));
    let photo = scratch.listed("meridian.jpg");
    assert_eq!([&photo["latitude"], &photo["longitude"]], [51.5, 0.0]);
}

#[test]
fn a_stale_or_wide_fix_is_distrusted_and_its_photo_stays_in_the_event() {
    let faults = [
        ("2024-06-01T11:57:00", LONDON, 8.0),
        ("2024-06-01T12:15:00", LONDON, 8.0),
        ("2024-06-01T12:15:00", north(1800.0), 3000.0),
    ];
    for (wall, position, error) in faults {
        let scratch = Scratch::new();
        scratch.visit("2024-06-01T12:00:00", 5, ROME, None);
        scratch.photo("photos/odd.jpg", Jpeg { offset: Some("+02:00"), error: Some(error), ..placed(wall, position) });
        scratch.write("map.osm", files::map(&[(ROME, "tourism=museum|name=Museo Blu")]));
        scratch.narrate("vacation", &["map.osm"]);
        let photo = scratch.listed("odd.jpg");
        assert_eq!([&photo["time"], &photo["position_source"]], [&format!("{wall}+02:00"), "neighbours"]);
        assert!((photo["latitude"].as_f64().unwrap() - ROME.latitude).abs() < 1e-4);
        assert_eq!(scratch.tags(), ["MuseumVisit at Museo Blu"]);
    }
}

#[test]
fn only_a_device_that_is_shown_to_be_there_borrows_a_place() {
    let scratch = Scratch::new();
    for hour in [9, 11, 14, 17] {
        scratch.visit(&format!("2024-06-01T{hour:02}:00:00"), 1, north(f64::from(hour) * 100.0), None);
        let companion = Jpeg { model: Some("Companion"), ..at(&format!("2024-06-01T{hour:02}:00:40")) };
        scratch.photo(&format!("photos/companion{hour}.jpg"), companion);
    }
    // One of these coincides with the traveller's by chance.
    for (frame, clock) in ["07:30", "11:01", "12:40", "19:15"].into_iter().enumerate() {
        let jpeg = Jpeg { model: Some("Home"), ..at(&format!("2024-06-01T{clock}:00")) };
        scratch.photo(&format!("photos/home{frame}.jpg"), jpeg);
    }
    for command in ["scan", "narrate"] {
        scratch.run(&[command, "photos"]);
        assert_eq!(scratch.listed("companion11.jpg")["position_source"], "companions", "{command}");
        let home = scratch.listed("home1.jpg");
        assert_eq!(json!([home["latitude"], home["town"]]), json!([null, null]), "{command}");
    }
}

#[test]
fn the_country_is_right_beside_a_border() {
    let scratch = Scratch::new();
    // On the French bank of the Rhine, where the nearest town centre is that of Kehl in Germany.
    scratch.visit("2024-06-01T12:00:00", 2, Position { latitude: 48.571, longitude: 7.792 }, None);
    scratch.narrate("vacation", &[]);
    let event = &scratch.explained("01-1200.jpg")["event"];
    assert_eq!([&event["town"], &event["country"]], ["Strasbourg", "France"]);
}

#[test]
fn an_ordinary_evening_is_not_named_after_the_shop_next_door() {
    let scratch = Scratch::new();
    for month in 1..=9 {
        for day in [3, 17] {
            let wall = format!("2024-{month:02}-{day:02}T18:{:02}:00", month * 6);
            scratch.photo(&format!("photos/{month}-{day}.jpg"), placed(&wall, ROME));
        }
    }
    scratch.write("map.osm", files::map(&[(north(12.0), "shop=supermarket|name=Alimentari")]));
    let story = scratch.run(&["narrate", "photos", "--context", "map.osm"]);
    assert!(!story.contains("Alimentari") && !story.contains("Shopping"), "{story}");
}

#[test]
fn a_loop_walk_is_no_visit_to_its_centre() {
    let scratch = Scratch::new();
    for step in 0..12 {
        let (east, north) = (f64::from(step) * std::f64::consts::TAU / 12.0).sin_cos();
        let jpeg = placed(&format!("2024-06-01T12:{:02}:00", step * 4), offset(ROME, 300.0 * north, 300.0 * east));
        scratch.photo(&format!("photos/{step}.jpg"), Jpeg { error: Some(5.0), ..jpeg });
    }
    scratch.write("map.osm", files::map(&[(ROME, "tourism=museum|name=Museo Blu")]));
    scratch.narrate("vacation", &["map.osm"]);
    assert!(!scratch.tags().concat().contains("Museo"), "{:?}", scratch.tags());
}

#[test]
fn a_flight_is_no_visit_to_what_lies_below() {
    let scratch = Scratch::new();
    for step in -2..=2 {
        let wall = format!("2024-06-01T12:{:02}:00", 20 + step * 10);
        scratch.photo(&format!("photos/{step}.jpg"), placed(&wall, north(f64::from(step) * 130_000.0)));
    }
    scratch.write("map.osm", files::map(&[(ROME, "tourism=museum|name=Museo Blu")]));
    scratch.narrate("vacation", &["map.osm"]);
    assert_eq!(scratch.tags(), ["Flight"]);
}

//! A place is named whatever the class, and an event that passes several venues holds a visit to each.

use crate::support::{Scratch, assert_mentions, at, files, north};
use photolore::{model::Position, sample::Jpeg};

/// A photo with a caption, which decides its class.
fn shoot(scratch: &Scratch, time: &str, position: Option<Position>, caption: &str) {
    let name = time.replace(':', "");
    let error = position.map(|_| 8.0);
    let jpeg = Jpeg { offset: Some("+02:00"), position, error, ..at(&format!("2024-06-01T{time}:00")) };
    scratch.photo(&format!("photos/{name}.jpg"), jpeg);
    let sidecar = format!(
        r#"<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
        <rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:description><rdf:Alt>
        <rdf:li xml:lang="x-default">{caption}</rdf:li></rdf:Alt></dc:description></rdf:Description></rdf:RDF></x:xmpmeta>"#
    );
    scratch.write(&format!("photos/{name}.jpg.xmp"), sidecar);
}

/// The label and the place of each event that holds a photo, innermost first and short of the occasion.
fn events_of(scratch: &Scratch, name: &str) -> Vec<(String, Option<String>)> {
    let photo = scratch.listed(name);
    let (_, events) = photo["events"].as_array().unwrap().split_last().unwrap();
    let text = |value: &serde_json::Value| value.as_str().map(String::from);
    events.iter().map(|event| (text(&event["label"]).unwrap(), text(&event["place"]))).collect()
}

/// A hike past two waterfalls, with a photo that has no position at the first and one far from both.
fn hike() -> Scratch {
    let scratch = Scratch::new();
    let falls =
        [(north(0.0), "waterway=waterfall|name=Cascata Alta"), (north(2400.0), "waterway=waterfall|name=Il Salto")];
    scratch.write("map.osm", files::map(&falls));
    let stops = [("10:00", Some(0.0)), ("10:12", None), ("10:24", Some(5.0)), ("10:50", Some(1200.0))];
    for (time, metres) in stops.into_iter().chain([("11:20", Some(2400.0)), ("11:30", Some(2405.0))]) {
        shoot(&scratch, time, metres.map(north), "Hiking");
    }
    scratch.narrate("vacation", &["map.osm"]);
    scratch
}

#[test]
fn a_walk_holds_a_visit_to_each_venue_and_its_title_names_them() {
    let scratch = hike();
    let walk = "Hike: Cascata Alta and Il Salto";
    for (photo, venue) in [("1000.jpg", "Cascata Alta"), ("1012.jpg", "Cascata Alta"), ("1130.jpg", "Il Salto")] {
        let events = events_of(&scratch, photo);
        assert_eq!(events[0], (format!("At {venue}"), Some(venue.to_owned())), "{photo}");
        assert_eq!(events[1].0, walk);
    }
    assert_eq!(events_of(&scratch, "1050.jpg"), [(walk.to_owned(), None)]);
    assert_mentions(&scratch.run(&["story", "June 2024"]), &[walk, "  - 11:20–11:30: **At Il Salto** (2 photos)"]);
}

#[test]
fn a_place_that_the_user_gives_replaces_the_visits_and_confirming_keeps_them() {
    let scratch = hike();
    let walk = || scratch.listed("1050.jpg")["events"][0]["id"].as_str().unwrap().to_owned();
    let before = events_of(&scratch, "1130.jpg");
    scratch.run(&["correct", "confirm", &walk()]);
    assert_eq!(events_of(&scratch, "1130.jpg"), before);
    scratch.run(&["correct", "place", &walk(), "Valle Verde"]);
    assert_eq!(events_of(&scratch, "1130.jpg"), [("Hike at Valle Verde".to_owned(), Some("Valle Verde".to_owned()))]);
}

#[test]
fn a_class_that_does_not_suit_the_venue_keeps_its_name() {
    let scratch = Scratch::new();
    scratch.write("map.osm", files::map(&[(north(0.0), "historic=castle|name=Rocca Vecchia")]));
    for time in ["12:30", "12:40", "12:50"] {
        shoot(&scratch, time, Some(north(10.0)), "");
    }
    scratch.narrate("vacation", &["map.osm"]);
    assert_eq!(scratch.tags(), ["Sightseeing at Rocca Vecchia"]);
    let event = scratch.listed("1230.jpg")["events"][0]["id"].as_str().unwrap().to_owned();
    scratch.run(&["correct", "class", &event, "Lunch"]);
    let expected = ("Lunch near Rocca Vecchia".to_owned(), Some("Rocca Vecchia".to_owned()));
    assert_eq!(events_of(&scratch, "1230.jpg"), [expected]);
}

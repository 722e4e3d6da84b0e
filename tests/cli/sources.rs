//! The bucket: maps, calendars, tracks and weather, and how the planner chains them.

mod calendars;
mod online;
mod own;
mod visits;

use crate::support::{LONDON, ROME, Scratch, assert_mentions, at, files, north, shared};
use photolore::{
    model::Position,
    sample::{Jpeg, offset},
};
use serde_json::json;
use std::fs;

/// The sources that were asked about a photo's event, in order, each with its outcome.
fn chain(scratch: &Scratch, photo: &str) -> Vec<String> {
    let link = |link: &serde_json::Value| {
        format!("{}: {}", link["source"].as_str().unwrap(), link["outcome"].as_str().unwrap())
    };
    scratch.explained(photo)["sources"].as_array().unwrap().iter().map(link).collect()
}

/// A camera without a receiver, from 12:00 in Rome.
fn without_positions() -> Scratch {
    let scratch = Scratch::new();
    for minute in 0..4 {
        let jpeg = Jpeg { exposure: Some(6.0), ..at(&format!("2024-06-03T12:{minute}0:00")) };
        scratch.photo(&format!("photos/{minute}.jpg"), jpeg);
    }
    scratch
}

#[test]
fn track_position_venue_and_hours_are_chained_and_a_closed_museum_is_not_visited() {
    let scratch = without_positions();
    let points = [("2024-06-03T09:50:00", ROME), ("2024-06-03T10:15:00", ROME), ("2024-06-03T10:40:00", ROME)];
    scratch.write("walk.gpx", files::track(&points));
    for (hours, is_open) in [("Mo-Su 09:00-18:00", true), ("Tu-Su 09:00-18:00", false)] {
        let museum = format!("tourism=museum|name=Museo Blu|opening_hours={hours}");
        scratch.write("map.osm", files::map(&[(ROME, &museum), (north(15.0), "amenity=restaurant|name=Da Lia")]));
        scratch.narrate("vacation", &["map.osm", "walk.gpx"]);
        assert_eq!(scratch.tags(), [if is_open { "MuseumVisit at Museo Blu" } else { "Miscellaneous" }]);
    }
    let photo = scratch.listed("1.jpg");
    assert_eq!([&photo["position_source"], &photo["time"]], ["track", "2024-06-03T12:10:00+02:00"]);
    let links = ["track", "gazetteer", "sun", "map", "map's opening hours", "opening hours"];
    let mut asked = chain(&scratch, "1.jpg");
    asked.retain(|link| link.ends_with(": answered"));
    assert_eq!(asked, links.map(|source| format!("{source}: answered")));
    assert_mentions(
        &scratch.run(&["explain", "1.jpg"]),
        &["cancelled   MuseumVisit at Museo Blu: `not opening is Closed"],
    );
}

#[test]
fn location_history_places_photos_in_each_of_its_forms() {
    let (from, to) = ("2024-06-03T11:50:00+02:00", "2024-06-03T12:40:00+02:00");
    let fix =
        |time| json!({ "latitudeE7": 418_933_000, "longitudeE7": 124_829_000, "accuracy": 10, "timestamp": time });
    let visit = json!({ "location": fix(from), "duration": { "startTimestamp": from, "endTimestamp": to } });
    let stay = json!({ "topCandidate": { "placeLocation": { "latLng": "41.8933°, 12.4829°" } } });
    let forms = [
        json!({ "locations": [fix(from), fix(to)] }),
        json!({ "timelineObjects": [{ "placeVisit": visit }] }),
        json!({ "semanticSegments": [{ "startTime": from, "endTime": to, "visit": stay }] }),
    ];
    for history in forms {
        let scratch = without_positions();
        scratch.write("history.json", history.to_string());
        scratch.narrate("vacation", &["history.json"]);
        let photo = scratch.listed("3.jpg");
        assert_eq!([&photo["town"], &photo["time"]], ["Rome", "2024-06-03T12:30:00+02:00"], "{history}");
    }
}

#[test]
fn a_track_that_disagrees_with_geotagged_photos_is_noticed() {
    let scratch = Scratch::new();
    scratch.visit("2024-06-03T12:00:00", 5, ROME, None);
    scratch.write("other.gpx", files::track(&[("2024-06-03T09:00:00", LONDON), ("2024-06-03T12:00:00", LONDON)]));
    assert_mentions(&scratch.narrate("vacation", &["other.gpx"]), &["warning", "other.gpx"]);
}

#[test]
fn context_is_added_listed_kept_when_gone_and_removed() {
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T10:00:00", 4, ROME, Some(6.0));
    assert_mentions(&scratch.narrate("vacation", &[]), &["4 photos have", " would "]);
    scratch.write("map.osm", files::map(&[(ROME, "tourism=museum|name=Museo Blu")]));
    scratch.write("calendar.ics", files::calendar(&[]));
    scratch.write("walk.gpx", files::track(&[("2024-06-01T08:00:00", ROME)]));
    scratch.write("weather.json", files::weather(&[("2024-06-01", 61, 5.0)]));
    scratch.run(&["context", "add", "map.osm", "calendar.ics", "walk.gpx", "weather.json", "map.osm"]);
    let listed = scratch.json(&["context", "list"]);
    let kinds: Vec<_> = listed.as_array().unwrap().iter().map(|context| &context["kind"]).collect();
    assert_eq!(kinds, ["map", "calendar", "track", "weather"]);
    scratch.run(&["narrate"]);
    fs::remove_file(scratch.path("map.osm")).unwrap();
    assert_mentions(&scratch.messages(0, &["narrate"]), &["map.osm is gone"]);
    assert_eq!(scratch.tags(), ["MuseumVisit at Museo Blu"]);
    scratch.run(&["context", "remove", "map.osm"]);
    scratch.run(&["narrate"]);
    assert_eq!(scratch.rows("SELECT ?x { { ?x ?p 'Museo Blu' } UNION { GRAPH ?g { ?x ?p 'Museo Blu' } } }"), [""; 0]);
}

#[test]
fn a_map_is_read_again_when_new_photos_need_it() {
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T10:00:00", 4, ROME, Some(6.0));
    let museums = [(ROME, "tourism=museum|name=Museo Blu"), (north(9000.0), "tourism=museum|name=Museo Nord")];
    scratch.write("map.osm", files::map(&museums));
    scratch.narrate("vacation", &["map.osm"]);
    assert_eq!(scratch.rows("SELECT ?x { GRAPH ?g { ?x rdfs:label 'Museo Nord' } }"), [""; 0]);
    scratch.visit("2024-06-02T10:00:00", 4, north(9000.0), Some(6.0));
    scratch.run(&["narrate"]);
    assert_eq!(scratch.tags(), ["MuseumVisit at Museo Blu", "MuseumVisit at Museo Nord"]);
}

#[test]
fn a_photo_inside_a_site_belongs_to_it_on_real_maps() {
    let sites = [
        ("camden.osm.pbf", 51.5194, -0.1269, "MuseumVisit at British Museum"),
        ("helsinki-centre.osm.pbf", 60.17005, 24.9441, "MuseumVisit at Ateneum"),
        ("monaco-lz4.osm.pbf", 43.73074, 7.4255, "at Musée Océanographique"),
    ];
    for (file, latitude, longitude, tag) in sites {
        let Some(map) = shared(&format!("formats/osm/{file}")) else { return };
        let scratch = Scratch::new();
        scratch.visit("2024-06-01T13:00:00", 6, Position { latitude, longitude }, Some(6.0));
        scratch.narrate("vacation", &[map.to_str().unwrap()]);
        assert!(matches!(&scratch.tags()[..], [only] if only.ends_with(tag)), "{:?}", scratch.tags());
    }
}

#[test]
fn an_outline_outranks_a_nearer_point_and_keeps_the_map_s_own_name() {
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T12:00:00", 4, offset(ROME, 350.0, 350.0), Some(13.0));
    let corners = [(-400.0, -400.0), (-400.0, 400.0), (400.0, 400.0), (400.0, -400.0)];
    let mut nodes = corners.map(|(north, east)| (offset(ROME, north, east), "barrier=gate")).to_vec();
    nodes.push((offset(ROME, 352.0, 350.0), "shop=kiosk|name=Edicola"));
    let zoo = r#"<way id="1"><nd ref="1"/><nd ref="2"/><nd ref="3"/><nd ref="4"/><nd ref="1"/>
        <tag k="tourism" v="zoo"/><tag k="name" v="Parco Animali"/><tag k="name:en" v="Animal Park"/></way></osm>"#;
    scratch.write("map.osm", files::map(&nodes).replace("</osm>", zoo));
    scratch.narrate("vacation", &["map.osm"]);
    assert_eq!(scratch.tags(), ["AnimalParkVisit at Parco Animali"]);
}

#[test]
fn a_boundary_outranks_a_nearer_town_centre() {
    // West of Pompei, nearer to the centre of Torre Annunziata, and inside a made-up boundary around Pompei.
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T12:00:00", 2, Position { latitude: 40.749, longitude: 14.474 }, None);
    scratch.narrate("vacation", &[]);
    assert_eq!(scratch.listed("01-1200.jpg")["town"], "Torre Annunziata");
    let corners = [(40.73, 14.47), (40.77, 14.47), (40.77, 14.52), (40.73, 14.52)];
    let nodes = corners.map(|(latitude, longitude)| (Position { latitude, longitude }, "note=corner"));
    let boundary = r#"<way id="1"><nd ref="1"/><nd ref="2"/><nd ref="3"/><nd ref="4"/><nd ref="1"/></way>
        <relation id="1"><member type="way" ref="1" role="outer"/><tag k="type" v="boundary"/>
        <tag k="boundary" v="administrative"/><tag k="admin_level" v="8"/></relation></osm>"#;
    scratch.write("map.osm", files::map(&nodes).replace("</osm>", boundary));
    assert!(!scratch.narrate("vacation", &["map.osm"]).contains("warning"));
    assert_eq!(scratch.listed("01-1200.jpg")["town"], "Pompei");
}

#[test]
fn a_programme_gives_the_sessions_their_titles() {
    let Some(albums) = shared("albums") else { return };
    let scratch = Scratch::new();
    let [photos, programme] = ["icme-2011/photos/cam-a", "context/icme-2011.ics"].map(|name| albums.join(name));
    let [photos, programme] = [&photos, &programme].map(|path| path.to_str().unwrap());
    scratch.run(&["narrate", photos, "--domain", "professional-trip", "--context", programme]);
    let titles = fs::read_to_string(programme).unwrap().replace("\\,", ",");
    let photos = scratch.json(&["photos"]);
    let is_titled = |photo: &&serde_json::Value| {
        let events = photo["events"].as_array().unwrap();
        events.iter().any(|event| titles.contains(&format!("SUMMARY:{}", event["label"].as_str().unwrap())))
    };
    let untitled = photos.as_array().unwrap().iter().filter(|photo| !is_titled(photo));
    assert!(untitled.clone().count() <= 2, "{:#?}", untitled.map(|photo| &photo["time"]).collect::<Vec<_>>());
}

#[test]
fn an_entry_names_an_event_only_when_its_words_or_place_agree() {
    let scratch = Scratch::new();
    for day in 1..=4 {
        scratch.visit(&format!("2024-06-0{day}T21:00:00"), 3, ROME, Some(4.0));
    }
    let entry = |day, lines: &str| format!("DTSTART:2024060{day}T184500Z|DTEND:2024060{day}T200000Z|SUMMARY:{lines}");
    let entries = [
        entry(1, "Jazz concert|LOCATION:Sala Verde|ATTENDEE;CN=Ana:mailto:a@example.org"),
        entry(2, "Pay rent|ATTENDEE;CN=Landlord:mailto:l@example.org"),
        entry(3, "Seeing Bo|GEO:41.8933;12.4829"),
        entry(4, "Rock concert|GEO:51.5;-0.12"),
    ];
    scratch.write("calendar.ics", files::calendar(&entries.each_ref().map(String::as_str)));
    scratch.narrate("vacation", &["calendar.ics"]);
    let concert = &scratch.explained("01-2100.jpg")["event"];
    let lent = json!([concert["label"], concert["types"][0], concert["place"], concert["participants"]]);
    assert_eq!(lent, json!(["Jazz concert", "Concert", "Sala Verde", ["Ana"]]));
    let story = scratch.run(&["narrate"]);
    assert!(
        story.contains("Seeing Bo") && !["rent", "Landlord", "Rock"].iter().any(|word| story.contains(word)),
        "{story}"
    );
}

#[test]
fn a_series_keeps_its_windows_zone_overrides_and_exclusions() {
    let scratch = Scratch::new();
    for start in ["03T12", "04T12", "04T15", "05T12", "06T12"] {
        scratch.visit(&format!("2024-06-{start}:10:00"), 3, ROME, Some(6.0));
    }
    let time = |name: &str, time: &str| format!("{name};TZID=W. Europe Standard Time:202406{time}0000");
    let series = format!(
        "UID:s|SUMMARY:Daily talk|{}|DURATION:PT1H|RRULE:FREQ=DAILY|EXDATE;VALUE=DATE:20240605",
        time("DTSTART", "03T12")
    );
    let moved = format!(
        "UID:s|SUMMARY:Moved talk|{}|{}|DURATION:PT1H",
        time("RECURRENCE-ID", "04T12"),
        time("DTSTART", "04T15")
    );
    scratch.write("calendar.ics", files::calendar(&["SUMMARY:Broken|DTSTART:soon", &series, &moved]));
    assert_mentions(&scratch.narrate("professional-trip", &["calendar.ics"]), &["warning", "calendar.ics"]);
    assert_eq!(
        scratch.rows("SELECT ?t ?l { ?e a professional-trip:Talk ; lore:localStart ?t ; rdfs:label ?l } ORDER BY ?t"),
        ["2024-06-03T12:10:00,Daily talk", "2024-06-04T15:10:00,Moved talk", "2024-06-06T12:10:00,Daily talk"]
    );
}

#[test]
fn weather_is_read_from_each_format() {
    let formats = [
        ("open-meteo.json", files::weather(&[("2024-06-01", 63, 5.0)])),
        (
            "open-meteo.csv",
            "latitude,longitude,elevation,utc_offset_seconds,timezone,timezone_abbreviation\n41.9,12.5,20,7200,Europe/Rome,CEST\n\n\
            time,weather_code (wmo code)\n2024-06-01T12:00,0\n2024-06-01T13:00,63\n2024-06-01T14:00,0\n"
                .into(),
        ),
        ("meteostat.csv", "2024-06-01,10,18,,,0,,,5,,,,1\n2024-06-01,11,18,,,0,,,5,,,,8\n2024-06-01,12,18,,,0,,,5,,,,1\n".into()),
    ];
    for (name, text) in formats {
        let scratch = Scratch::new();
        scratch.visit("2024-06-01T12:10:00", 3, ROME, None);
        scratch.write(name, text);
        scratch.narrate("vacation", &[name]);
        assert_eq!(scratch.rows("rainy-events").len(), 1, "{name}");
    }
}

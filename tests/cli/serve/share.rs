//! `export html`.

use super::{Served, found};
use crate::support::{ROME, Scratch, assert_mentions, at, files, north};
use std::{fs, path::Path};

/// Every file under a folder, as one text.
fn contents(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| contents(&entry.unwrap().path())).collect(),
        Err(_) => String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned(),
    }
}

#[test]
fn a_site_stands_alone_and_holds_no_position_path_or_metadata() {
    let scratch = Scratch::with_sample();
    scratch.run(&["export", "html", "Lisbon, May 2024", "--output", "site"]);
    let page = fs::read_to_string(scratch.path("site/index.html")).unwrap().replace("&#x2f;", "/");
    assert_mentions(&page, &["Lisbon, May 2024", "Lunch at Café Maré", "32 photos"]);
    assert_eq!(found(r#"data-photo="(\w+)""#, &page).len(), 32);
    let (body, _credits) = page.split_once("<footer").unwrap();
    for link in found(r#"(?:href|src)="([^"]*)""#, body) {
        assert!(!link.starts_with('/') && scratch.path("site").join(&link).is_file(), "{link}");
    }
    let all = contents(&scratch.path("site"));
    for secret in ["38.7", "-9.1", "IMG_", "trip/photos", "Exif", "Sample Phone", "Pay rent", "<form"] {
        assert!(!all.contains(secret), "{secret}");
    }
    assert_mentions(&scratch.messages(1, &["export", "html", "Lisbon, May 2024", "--output", "site"]), &["not empty"]);
    assert_mentions(
        &scratch.messages(1, &["export", "html", "Tasca", "-o", "trip/photos/site"]),
        &["among the photos"],
    );
    // The pictures of an unfinished site do not go into another.
    fs::remove_file(scratch.path("site/index.html")).unwrap();
    assert_mentions(&scratch.messages(1, &["export", "html", "Tasca", "--output", "site"]), &["not empty"]);
}

#[test]
fn even_with_a_map_a_site_hides_home() {
    let scratch = Scratch::with_sample();
    let site = |name: &str| {
        scratch.run(&["export", "html", "Lisbon, May 2024", "--output", name, "--map"]);
        let page = fs::read_to_string(scratch.path(name).join("index.html")).unwrap();
        // The coast has corners at every latitude, so it is compared whole and not searched.
        let (before, rest) = page.split_once("&quot;land&quot;:").unwrap();
        let (land, after) = rest.split_once("]]]").unwrap();
        (format!("{before}{after}"), land.to_owned())
    };
    let (page, whole_land) = site("open");
    assert_mentions(&page, &["Hotel Andorinha", "Lisbon", "[38.713"]);
    // The second is a home from the second day on.
    for (name, days) in [("always", &[][..]), ("later", &["--from", "2024-05-18"])] {
        scratch.run(&[&["correct", "home", "38.7139", "-9.1394"], days].concat());
        let (page, land) = site(name);
        assert!(land == whole_land, "{name}: the coast shows that something was left out");
        assert_mentions(&page, &["Aquário do Farol", "[38.735"]);
        for secret in ["Andorinha", "Sardinha", "[38.713", "[38.714"] {
            assert!(!page.contains(secret), "{name}: {secret}");
        }
        scratch.run(&["correct", "undo"]);
    }
}

/// The page of the first occasion or day with its map, and the warnings.
fn site(scratch: &Scratch, name: &str) -> (String, String) {
    let events = scratch.json(&["events"]);
    let messages = scratch.messages(0, &["export", "html", events[0]["id"].as_str().unwrap(), "-o", name, "--map"]);
    (fs::read_to_string(scratch.path(name).join("index.html")).unwrap(), messages)
}

#[track_caller]
fn assert_hides(page: &str, secrets: &[&str]) {
    for secret in secrets {
        assert!(!page.contains(secret), "`{secret}` is in:\n{page}");
    }
}

#[test]
fn a_site_names_no_place_until_it_is_known_to_be_away_from_home() {
    let scratch = Scratch::new();
    for day in 1..=3 {
        scratch.visit(&format!("2024-06-0{day}T20:00:00"), 12, ROME, Some(6.0));
    }
    scratch.write("map.osm", files::map(&[(ROME, "amenity=restaurant|name=Da Enzo")]));
    let entry = "DTSTART:20240601T180000Z|DTEND:20240601T200000Z|SUMMARY:Dinner in Rose Cottage|GEO:41.8933;12.4829";
    scratch.write("calendar.ics", files::calendar(&[entry]));
    scratch.narrate("auto", &["map.osm", "calendar.ics"]);
    let places = ["Rome", "Rose Cottage", "41.893"];
    let (page, messages) = site(&scratch, "unknown");
    assert_hides(&page, &[&places[..], &["Da Enzo"]].concat());
    assert_mentions(&messages, &["no home is known", "correct home"]);

    let elsewhere = ["correct", "home", "41.7", "12.4"];
    scratch.run(&[&elsewhere[..], &["--to", "2020-01-01"]].concat());
    assert_hides(&site(&scratch, "moved-since").0, &places);
    scratch.run(&elsewhere);
    let (page, messages) = site(&scratch, "away");
    assert_mentions(&page, &places);
    assert!(!messages.contains("warning"), "{messages}");
    scratch.run(&["correct", "home", "41.8933", "12.4829", "--from", "2025-01-01"]);
    assert_hides(&site(&scratch, "home-later").0, &places);
}

#[test]
fn a_declared_trip_keeps_its_places_but_not_that_from_which_it_set_out() {
    let scratch = Scratch::new();
    let start = north(9000.0);
    scratch.visit("2024-06-01T08:00:00", 3, start, Some(6.0));
    scratch.visit("2024-06-01T20:00:00", 8, ROME, Some(6.0));
    let restaurants = [(start, "amenity=cafe|name=Bar Sotto"), (ROME, "amenity=restaurant|name=Da Enzo")];
    scratch.write("map.osm", files::map(&restaurants));
    scratch.narrate("vacation", &["map.osm"]);
    assert_mentions(&scratch.run(&["events"]), &["Bar Sotto"]);
    let (page, _) = site(&scratch, "site");
    assert_mentions(&page, &["Dinner at Da Enzo", "[41.893"]);
    assert_hides(&page, &["Bar Sotto", "[41.974"]);
}

#[test]
fn photos_without_a_position_may_be_at_home() {
    let scratch = Scratch::new();
    for minute in 0..4 {
        scratch.photo(&format!("photos/{minute}.jpg"), at(&format!("2024-06-01T15:{minute}0:00")));
    }
    let entry = "DTSTART:20240601T150000|DURATION:PT1H|SUMMARY:Ceremony in Rose Cottage";
    scratch.write("calendar.ics", files::calendar(&[entry]));
    scratch.narrate("wedding", &["calendar.ics"]);
    scratch.run(&["correct", "home", "41.8933", "12.4829"]);
    assert_mentions(&scratch.run(&["events"]), &["Rose Cottage"]);
    assert_hides(&site(&scratch, "site").0, &["Rose Cottage"]);
}

#[test]
fn with_the_drive_away_an_export_fails_and_the_next_is_whole() {
    let export = ["export", "html", "Lisbon, May 2024", "--output", "site"];
    let scratch = Scratch::with_sample();
    let rename = |from: &str, to: &str| fs::rename(scratch.path(from), scratch.path(to)).unwrap();
    let pictures =
        || found(r#"data-photo="(\w+)""#, &fs::read_to_string(scratch.path("site/index.html")).unwrap()).len();
    rename("trip/photos", "away");
    assert_mentions(&scratch.messages(1, &export), &["cannot find 32 photos", "trip/photos"]);
    assert_mentions(&scratch.messages(1, &["export", "folders", "--output", "links"]), &["connect the drive"]);
    assert!(!scratch.path("site/index.html").exists());

    rename("away", "trip/photos");
    rename("trip/photos/IMG_0010.jpg", "late.jpg");
    assert_mentions(&scratch.messages(0, &export), &["cannot find 1 photo", "IMG_0010.jpg"]);
    assert_eq!(pictures(), 31);
    rename("late.jpg", "trip/photos/IMG_0010.jpg");
    scratch.run(&export);
    assert_eq!(pictures(), 32);

    scratch.write("own/index.html", "<p>Someone's own page</p>");
    assert_mentions(&scratch.messages(1, &["export", "html", "Tasca", "--output", "own"]), &["not empty"]);
}

#[test]
fn whatever_shows_the_weather_links_to_its_provider() {
    let links = ["https://open-meteo.com/", "https://meteostat.net/"];
    let meteostat = "2024-06-01,18,18,,,2,,,5,,,,8\n2024-06-01,19,18,,,2,,,5,,,,8\n";
    let formats = [("weather.json", files::weather(&[("2024-06-01", 63, 5.0)])), ("weather.csv", meteostat.into())];
    for ((name, text), link) in formats.into_iter().zip(links) {
        let scratch = Scratch::new();
        scratch.visit("2024-06-01T20:00:00", 4, ROME, Some(6.0));
        scratch.write(name, text);
        scratch.write("map.osm", files::map(&[(ROME, "amenity=restaurant|name=Da Enzo")]));
        scratch.narrate("vacation", &[name, "map.osm"]);
        let (served, event) = (Served::start(&scratch, &[]), scratch.event_id("Da Enzo"));
        let mut shown = vec![site(&scratch, "site").0, scratch.run(&["story", &event])];
        shown.extend(["", "/why"].map(|view| served.page(&format!("/event/{event}{view}"))));
        shown.iter().for_each(|text| assert_mentions(text, &["openstreetmap.org/copyright", "geonames.org"]));
        shown.push(scratch.run(&["explain", &event]));
        for text in shown {
            assert_mentions(&text, &["rain"]);
            assert_eq!(links.map(|any| text.contains(any)), links.map(|any| any == link), "{text}");
        }
    }
}

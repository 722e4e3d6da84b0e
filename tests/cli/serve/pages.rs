//! What the pages show.

use super::{Served, encoded, found};
use crate::occasions::Diary;
use crate::support::{LONDON, ROME, Scratch, assert_mentions, at, files::track, graphs::canonical, north};
use oxigraph::io::{RdfFormat, RdfParser};
use photolore::sample::Jpeg;
use serde_json::Value;
use std::collections::BTreeSet;

#[test]
fn every_link_leads_somewhere() {
    let scratch = Scratch::with_two_cameras();
    let served = Served::start(&scratch, &[]);
    let (mut pending, mut seen) = (vec!["/".to_owned()], BTreeSet::new());
    while let Some(path) = pending.pop() {
        let answer = served.get(&path, &[("Accept", "text/html, */*")]);
        assert_eq!(answer.status, 200, "{path}: {}", answer.text);
        // Resources link to the whole graph, and pictures are many.
        let is_more = |link: &String| {
            let kind = ["/resource", "/photo/", "/search?"].into_iter().find(|kind| link.starts_with(kind));
            kind.is_none_or(|kind| seen.iter().filter(|old: &&String| old.starts_with(kind)).count() < 20)
        };
        let text = answer.text.replace("&#x2f;", "/").replace("&amp;", "&");
        let links = found(r#"(?:href|src|data-source)="(/[^"]*)""#, &text).into_iter().filter(is_more);
        pending.extend(links.collect::<Vec<_>>().into_iter().filter(|link| seen.insert(link.clone())));
    }
    for part in ["/why", "/cameras", "/enrich", "/map", "/month/2023-02", "/year/2023", "/ontology?name=", "/sparql?"] {
        assert!(seen.iter().any(|link| link.contains(part)), "no link has {part}");
    }
}

#[test]
fn an_occasion_tells_its_story_with_a_map() {
    let scratch = Scratch::with_sample();
    let (served, id) = (Served::start(&scratch, &[]), scratch.event_id("Lisbon, May 2024"));
    assert_mentions(&served.page("/"), &["Lisbon, May 2024", "17–19 May 2024", "32 photos"]);
    let page = served.page(&format!("/event/{id}"));
    let events = scratch.json(&["events"]);
    let labels = events.as_array().unwrap().iter().skip(1).map(|event| event["label"].as_str().unwrap());
    assert_eq!(found(r#"<h\d>\s*<a href="/event/\w+">([^<]+)"#, &page), labels.collect::<Vec<_>>());
    let photos = scratch.json(&["photos"]);
    let ids = photos.as_array().unwrap().iter().map(|photo| photo["id"].as_str().unwrap().rsplit(':').next().unwrap());
    assert_eq!(found(r#"data-photo="(\w+)""#, &page), ids.collect::<Vec<_>>());

    let map: Value = serde_json::from_str(&served.get(&format!("/event/{id}/map"), &[]).text).unwrap();
    assert_eq!(map["stops"].as_array().unwrap().len(), scratch.tags().len());
    assert!((map["stops"][1]["at"][0].as_f64().unwrap() - 38.7139).abs() < 0.001, "{}", map["stops"]);
    assert_mentions(&map["places"].to_string(), &["Quiosque do Castelo"]);

    let why = served.page(&format!("/event/{}/why", scratch.event_id("Castelo")));
    let checks = scratch.explained("Castelo")["checks"].as_array().unwrap().clone();
    let verdicts = checks.iter().map(|check| check["verdict"].as_str().unwrap()).collect::<Vec<_>>();
    assert_eq!(found(r#"class="verdict">(\w+)"#, &why), verdicts);
    assert_mentions(&why, &["from map", "Plausibility"]);
}

#[test]
fn pictures_are_made_once_and_a_missing_file_has_a_placeholder() {
    let scratch = Scratch::with_sample();
    let served = Served::start(&scratch, &[]);
    let [seen, unseen] =
        ["IMG_0001.jpg", "IMG_0002.jpg"].map(|name| format!("/photo/{}/small.jpg", scratch.photo_id(name)));
    let first = served.get(&seen, &[]);
    assert!(image::load_from_memory(&first.bytes).unwrap().width() > 0);
    assert!(!first.text.contains("Exif"));
    std::fs::rename(scratch.path("trip/photos"), scratch.path("away")).unwrap();
    assert_eq!(served.get(&seen, &[]).bytes, first.bytes);
    assert_eq!(served.get(&unseen, &[]).header("Content-Type"), "image/svg+xml");
}

#[test]
fn a_video_is_sent_in_ranges() {
    let scratch = Scratch::new();
    let bytes = [&b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom"[..], b"\0\0\0\x10mdat01234567"].concat();
    scratch.write("photos/VID_20240517_154000.mp4", &bytes);
    scratch.run(&["narrate", "photos"]);
    let served = Served::start(&scratch, &[]);
    let path = format!("/photo/{}/video", scratch.photo_id("VID_20240517_154000.mp4"));
    assert_eq!(served.get(&path, &[]).bytes, bytes);
    let part = served.get(&path, &[("Range", "bytes=33-35")]);
    assert_eq!((part.status, part.header("Content-Range"), part.text.as_str()), (206, "bytes 33-35/40", "123"));
    assert_eq!(served.get(&path, &[("Range", "bytes=-2")]).text, "67");
    assert_eq!(served.get(&path, &[("Range", "bytes=40-")]).status, 416);
}

#[test]
fn search_takes_words_class_place_and_dates() {
    let scratch = Scratch::with_two_cameras();
    let served = Served::start(&scratch, &[]);
    let page = |fields: &[(&str, &str)]| served.page(&format!("/search?{}", encoded(fields)));
    let labels = |fields: &[(&str, &str)]| found(r"</span>\s*<strong>([^<]+)", &page(fields));
    assert_eq!(labels(&[("q", " MARÉ lunch "), ("place", "")]), ["Lunch at Café Maré"]);
    assert_eq!(labels(&[("class", "Meal")]), ["Lunch at Café Maré", "Dinner at Tasca da Sardinha"]);
    assert_eq!(labels(&[("class", "Meal"), ("to", "2024-05-17")]), ["Dinner at Tasca da Sardinha"]);
    assert_eq!(labels(&[("place", "faróis")]), ["Lighthouse exhibition"]);
    let photos = |fields: &[(&str, &str)]| found(r#"data-photo="(\w+)""#, &page(fields)).len();
    assert_eq!([photos(&[("q", "gull")]), photos(&[("q", "gull"), ("from", "2024-05-19")])], [8, 3]);
    assert_mentions(&page(&[("person", "nobody")]), &["Nothing found"]);
    let refused = served.get("/search?from=yesterday", &[]);
    assert_eq!((refused.status, refused.text.contains("`yesterday`")), (400, true));
}

#[test]
fn a_sentence_shows_its_parts_and_each_can_be_removed() {
    let scratch = Scratch::with_journeys();
    let served = Served::start(&scratch, &[]);
    let page = served.page("/search?q=Ana+at+dinners+in+Rome");
    assert_eq!(found(r"(\w+) <strong>", &page), ["person", "class", "place"]);
    let without = found(r#"href="([^"]+)" aria-label="Remove"#, &page);
    assert_eq!(
        without,
        ["at+dinners+in+Rome", "Ana+in+Rome", "Ana+at+dinners"].map(|rest| format!("/search?q={rest}"))
    );
    assert_mentions(&served.page(&without[2]), &["2 events", "2 photos"]);
    assert_mentions(&served.page("/search?q=zebras&look=on"), &["Nothing found", "narrate --vision"]);
    let unknown = served.get("/search?class=diner", &[]);
    assert_eq!((unknown.status, unknown.text.contains("Dinner")), (400, true));
}

#[test]
fn people_places_and_days_away_have_pages_and_queries() {
    let scratch = Scratch::with_journeys();
    assert_eq!(scratch.rows("days-away"), ["2020,1,1", "2019,1,1", "2017,1,5", "2015,1,1"]);
    assert_eq!(scratch.rows("countries")[..2], ["Italy,3,3,2017,2017", "United Kingdom,2,2,2015,2019"]);
    let served = Served::start(&scratch, &[]);
    assert_mentions(&served.page("/people"), &["Ana Lima", "7 photos", "/small.jpg"]);
    assert_mentions(&served.page("/places"), &["3 countries", "5 days · 1 trip", "2015–2019"]);
    let first = served.page(&format!("/photo/{}", scratch.photo_id("venice0.jpg")));
    let around = ["edinburgh40.jpg", "venice20.jpg"].map(|name| scratch.photo_id(name));
    assert_eq!(found(r#"rel="(?:prev|next)" href="/photo/(\w+)"#, &first), around);
    assert!(!served.page("/").contains("Undated"));
}

#[test]
fn a_map_has_the_towns_of_the_trip_and_the_track_that_its_photos_lie_on() {
    let scratch = Scratch::new();
    let hours = ["08:00", "08:10", "08:20", "08:30"].map(|time| format!("2024-06-01T{time}:00"));
    let own: Vec<_> = hours.iter().zip(0..).map(|(time, step)| (&**time, north(400.0 * f64::from(step)))).collect();
    scratch.write("own.gpx", track(&own));
    scratch.write("other.gpx", track(&hours.iter().map(|time| (&**time, LONDON)).collect::<Vec<_>>()));
    scratch.visit("2024-06-01T10:00:00", 1, north(0.0), None);
    scratch.visit("2024-06-01T10:30:00", 1, north(1200.0), None);
    scratch.narrate("vacation", &["own.gpx", "other.gpx"]);
    let id = scratch.json(&["events"])[0]["id"].as_str().unwrap().rsplit(':').next().unwrap().to_owned();
    let map: Value =
        serde_json::from_str(&Served::start(&scratch, &[]).get(&format!("/event/{id}/map"), &[]).text).unwrap();
    assert_eq!(
        map["tracks"].as_array().unwrap().iter().map(|line| line.as_array().unwrap().len()).collect::<Vec<_>>(),
        [4]
    );
    assert_eq!((&map["towns"][0]["name"], &map["towns"][0]["isVisited"]), (&"Rome".into(), &true.into()));
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_clip_has_a_thumbnail() {
    let scratch = Scratch::new();
    scratch.write("photos/.keep", "");
    let arguments = ["-v", "error", "-f", "lavfi", "-i", "testsrc=duration=0.5", "-c:v", "mpeg4"];
    assert!(
        std::process::Command::new("ffmpeg")
            .args(arguments)
            .arg(scratch.path("photos/clip.mp4"))
            .status()
            .unwrap()
            .success()
    );
    scratch.narrate("vacation", &[]);
    let answer = Served::start(&scratch, &[]).get(&format!("/photo/{}/small.jpg", scratch.photo_id("clip.mp4")), &[]);
    assert_eq!(image::load_from_memory(&answer.bytes).unwrap().width(), 320);
}

#[test]
fn cameras_have_lanes_and_enrichment_follows_a() {
    let scratch = Scratch::with_two_cameras();
    scratch.run(&["correct", "offset", "DSC_3.jpg", "+0:05:00"]);
    let (served, id) = (Served::start(&scratch, &[]), scratch.event_id("Lisbon, May 2024"));
    let page = served.page(&format!("/event/{id}/cameras"));
    assert_mentions(&page, &["Compact", "Sample Phone", "+0:05:00"]);
    let lanes = found(r#"<path d="([^"]+)""#, &page);
    assert!(lanes[0] != lanes[2] && lanes[1] == lanes[3], "only the compact has moved: {lanes:?}");

    let seed = scratch.path("trip/photos/friend");
    for a in ["0.5", "1"] {
        let page =
            served.page(&format!("/event/{id}/enrich?{}", encoded(&[("seed", seed.to_str().unwrap()), ("a", a)])));
        let added = scratch.json(&["enrich", "--seed", "trip/photos/friend", "-a", a])["added"].clone();
        let kinds: Vec<_> = added.as_array().unwrap().iter().map(|added| added["kind"].as_str().unwrap()).collect();
        assert!(!kinds.is_empty());
        assert_eq!(found(r#"<div class="(similar|different)""#, &page), kinds);
    }
}

#[test]
fn a_resource_gives_the_same_triples_in_each_syntax() {
    let scratch = Scratch::with_sample();
    let served = Served::start(&scratch, &[]);
    let (event, photo) = (scratch.event_id("Castelo"), scratch.photo_id("IMG_0001.jpg"));
    let class = format!("/resource?{}", encoded(&[("iri", "https://w3id.org/photolore/core#Trip")]));
    for (path, word) in
        [(format!("/event/{event}"), "Castelo"), (format!("/photo/{photo}"), "IMG_0001"), (class, "trip")]
    {
        let read = |kind: &str| {
            let answer = served.get(&path, &[("Accept", kind)]);
            assert!(answer.header("Content-Type").starts_with(kind), "{path} {kind}: {}", answer.text);
            let quads = RdfParser::from_format(RdfFormat::from_media_type(kind).unwrap()).for_slice(&answer.bytes);
            canonical(quads.map(Result::unwrap))
        };
        let turtle = read("text/turtle");
        assert!(turtle.iter().any(|triple| triple.contains(word)), "{turtle:?}");
        for kind in ["application/n-triples", "application/rdf+xml", "application/ld+json"] {
            assert_eq!(read(kind), turtle);
        }
        assert_eq!(served.get(&path, &[("Accept", "image/png")]).status, 406);
    }
}

#[test]
fn a_control_character_in_a_caption_does_not_spoil_its_xml() {
    let scratch = Scratch::new();
    scratch.photo("photos/a.jpg", Jpeg { caption: Some("a\u{1}b"), ..at("2024-05-18T10:20:00") });
    scratch.run(&["narrate", "photos"]);
    let path = format!("/photo/{}", scratch.photo_id("a.jpg"));
    assert_mentions(
        &Served::start(&scratch, &[]).get(&path, &[("Accept", "application/rdf+xml")]).text,
        &["a\u{fffd}b"],
    );
}

#[test]
fn serving_needs_a_free_port() {
    let scratch = Scratch::with_sample();
    let served = Served::start(&scratch, &[]);
    assert_mentions(&scratch.messages(1, &["serve", "--port", served.origin.rsplit(':').next().unwrap()]), &["--port"]);
}

#[test]
fn the_homes_and_an_occasions_reasons_are_shown() {
    let scratch = Scratch::new();
    Diary::at_home(&["One"], LONDON).away("One", "2023-09-10", 3, Some(ROME)).narrated(&[], &scratch);
    scratch.run(&["correct", "home", "48.86", "2.35", "--from", "2024-07-01"]);
    let served = Served::start(&scratch, &[]);
    let parts = ["London", "1 January – 31 December 2023", "in 12 months", "Paris", "Since 1 July 2024"];
    assert_mentions(&served.page("/homes"), &parts);
    let why = served.page(&format!("/event/{}/why", scratch.event_id("Rome, September")));
    assert_mentions(&why, &["reach 1400 km from home", "distanceFromHome"]);
}

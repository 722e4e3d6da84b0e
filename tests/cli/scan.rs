//! Reading libraries as people have them: changing, moving, unmounted, interrupted, or only as tables.

mod positions;
mod times;

use crate::support::{ROME, Scratch, assert_mentions, at};
use photolore::sample::Jpeg;
use serde_json::{Value, json};
use std::{fs, process::Stdio, thread, time::Duration};

fn count(scratch: &Scratch) -> usize {
    scratch.json(&["photos"]).as_array().unwrap().len()
}

fn event_ids(photo: &Value) -> Vec<&Value> {
    photo["events"].as_array().unwrap().iter().map(|event| &event["id"]).collect()
}

fn told() -> Scratch {
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T12:00:00", 3, ROME, None);
    scratch.narrate("vacation", &[]);
    scratch
}

#[test]
fn only_what_changed_is_read_again() {
    let scratch = told();
    assert_mentions(&scratch.messages(0, &["scan", "photos"]), &["Read 0 files, 3 unchanged."]);
    scratch.photo("photos/new.jpg", at("2024-06-01T12:30:00"));
    scratch.photo("photos/01-1200.jpg", at("2024-06-01T11:55:00"));
    assert_mentions(&scratch.messages(0, &["narrate"]), &["Read 2 files, 2 unchanged."]);
    assert_eq!((count(&scratch), &scratch.listed("01-1200.jpg")["camera_time"]), (4, &json!("2024-06-01T11:55:00")));
    assert_eq!(scratch.rows("SELECT ?n { ?e a lore:Trip ; lore:size ?n }"), ["4"]);
    scratch.write("photos/new.xmp", xmp("<dc:subject><rdf:Bag><rdf:li>gelato</rdf:li></rdf:Bag></dc:subject>"));
    assert_mentions(&scratch.messages(0, &["scan", "photos"]), &["Read 1 file, 3 unchanged."]);
    assert_eq!(scratch.listed("new.jpg")["keywords"], json!(["gelato"]));
}

#[test]
fn a_photo_keeps_its_identity_and_event_when_moved_or_renamed() {
    let scratch = told();
    let before = scratch.listed("01-1210.jpg");
    fs::create_dir(scratch.path("photos/best")).unwrap();
    fs::rename(scratch.path("photos/01-1210.jpg"), scratch.path("photos/best/forum.jpg")).unwrap();
    assert_mentions(&scratch.messages(0, &["narrate"]), &["Read 0 files, 2 unchanged, 1 moved."]);
    let after = scratch.listed("best/forum.jpg");
    assert_eq!((count(&scratch), &after["id"], event_ids(&after)), (3, &before["id"], event_ids(&before)));
}

#[test]
fn an_occasion_follows_its_folder() {
    let scratch = told();
    let before = scratch.listed("01-1210.jpg");
    fs::rename(scratch.path("photos"), scratch.path("rome")).unwrap();
    assert_mentions(&scratch.messages(0, &["narrate", "rome"]), &["3 moved"]);
    assert_eq!((count(&scratch), event_ids(&scratch.listed("rome/01-1210.jpg"))), (3, event_ids(&before)));
    assert!(!scratch.messages(0, &["narrate"]).contains("is not there"));
}

#[test]
fn an_unmounted_drive_forgets_nothing() {
    let scratch = told();
    let before = scratch.json(&["photos"]);
    fs::rename(scratch.path("photos"), scratch.path("away")).unwrap();
    assert_mentions(&scratch.messages(0, &["narrate"]), &["is not there", "3 not found"]);
    assert_eq!(scratch.json(&["photos"]), before);
    fs::create_dir(scratch.path("photos")).unwrap();
    for command in ["scan", "narrate"] {
        assert_mentions(&scratch.messages(0, &[command, "photos"]), &["3 not found"]);
        assert_eq!(scratch.json(&["photos"]), before);
    }
    fs::rename(scratch.path("away"), scratch.path("photos")).unwrap();
    assert_mentions(&scratch.messages(0, &["narrate"]), &["Read 0 files, 3 unchanged."]);
}

#[test]
fn forgetting_is_explicit_lasts_and_touches_no_file() {
    let scratch = told();
    fs::remove_file(scratch.path("photos/01-1200.jpg")).unwrap();
    scratch.run(&["narrate"]);
    assert_eq!(count(&scratch), 3);
    assert_mentions(&scratch.messages(0, &["forget", "--missing"]), &["Forgot 1 file."]);
    scratch.run(&["forget", "photos/01-1210.jpg"]);
    scratch.run(&["narrate", "photos"]);
    assert_eq!(scratch.rows("SELECT ?n { ?e a lore:Trip ; lore:size ?n }"), ["1"]);
    scratch.run(&["scan", "photos/01-1210.jpg"]);
    assert_mentions(&scratch.messages(0, &["narrate"]), &["2 unchanged."]);
    scratch.run(&["forget", "photos"]);
    // Old event IRIs are digests, and stay as aliases.
    let traces = "SELECT ?s { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } \
        FILTER (?g NOT IN (<urn:photolore:graph:ledger>, <urn:photolore:graph:aliases>)) } \
        FILTER STRSTARTS(STR(?s), 'urn:photolore:') }";
    assert_eq!(scratch.rows(traces), [""; 0]);
    assert_eq!(fs::read_dir(scratch.path("photos")).unwrap().count(), 2);
}

#[test]
fn a_killed_scan_is_completed_by_the_next() {
    let scratch = Scratch::new();
    let jpeg = at("2024-06-01T12:00:00").encode().unwrap();
    for number in 0..600 {
        // The tail makes each file its own, and the name dates none of them.
        scratch.write(&format!("photos/{number}/a{number}.jpg"), [&jpeg, number.to_string().as_bytes()].concat());
    }
    scratch.run(&["scan", "photos", "--library", "whole"]);
    let whole = scratch.run(&["photos", "--library", "whole", "--format", "json"]);
    for milliseconds in [2, 8, 20, 45, 80, 130, 200] {
        let library = format!("killed-{milliseconds}");
        let mut scan =
            scratch.command(&["scan", "photos", "--library", &library]).stderr(Stdio::null()).spawn().unwrap();
        thread::sleep(Duration::from_millis(milliseconds));
        scan.kill().unwrap();
        scan.wait().unwrap();
        if scratch.path(&library).join("format").exists() {
            scratch.run(&["photos", "--library", &library]);
        }
        scratch.run(&["scan", "photos", "--library", &library]);
        assert!(scratch.run(&["photos", "--library", &library, "--format", "json"]) == whole, "{library}");
    }
}

#[test]
fn clutter_and_damage_are_skipped_and_counted() {
    let scratch = Scratch::new();
    scratch.photo("photos/folder.jpg/a.jpg", at("2024-06-01T12:00:00"));
    for name in ["@eaDir/a.jpg", "#recycle/a.jpg", "#snapshot/a.jpg", ".@__thumb/a.jpg", ".stversions/a.jpg", "._a.jpg"]
    {
        scratch.photo(&format!("photos/{name}"), at("2024-06-01T12:00:00"));
    }
    scratch.write("photos/broken.jpg", "not a picture");
    scratch.write("photos/lost.jpg.json", "{}");
    let messages = scratch.messages(0, &["scan", "photos"]);
    assert_eq!(messages.matches("broken.jpg").count(), 1, "{messages}");
    assert_mentions(&messages, &["Read 1 file.", "1 unreadable", "1 sidecar", "6 hidden or system"]);
    assert_eq!(count(&scratch), 1);
}

#[test]
fn a_capture_counts_once_and_namesakes_stay_apart() {
    let scratch = Scratch::new();
    let original = scratch.photo("photos/a/IMG_1.jpg", at("2024-06-01T12:00:00"));
    scratch.write("photos/copies/best.jpg", fs::read(original).unwrap());
    scratch.photo("photos/a/IMG_1-edited.jpg", at("2024-06-01T12:00:00"));
    scratch.photo("photos/a/IMG_1.dng", Jpeg { position: Some(ROME), ..at("2024-06-01T12:00:00") });
    scratch.photo("photos/b/IMG_1.jpg", at("2024-06-01T12:20:00"));
    scratch.narrate("vacation", &[]);
    assert_eq!((count(&scratch), scratch.rows("SELECT ?n { ?e a lore:Trip ; lore:size ?n }")), (5, vec!["2".into()]));
    let one = scratch.listed("a/IMG_1.jpg");
    assert_eq!((&one["position_source"], &one["time"]), (&json!("file"), &json!("2024-06-01T12:00:00+02:00")));
    for version in ["best.jpg", "IMG_1-edited.jpg", "IMG_1.dng"].map(|name| scratch.listed(name)) {
        assert_eq!((&version["id"], &version["events"]), (&one["id"], &one["events"]));
    }
    assert_ne!(scratch.listed("b/IMG_1.jpg")["id"], one["id"]);
}

fn xmp(properties: &str) -> String {
    format!(
        r#"<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
        <rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/">{properties}</rdf:Description></rdf:RDF></x:xmpmeta>"#
    )
}

#[test]
fn takeout_sidecars_give_each_photo_its_time_words_and_people() {
    let scratch = Scratch::new();
    let long = "a-very-long-name-from-a-messaging-app.jpg";
    let cut = format!("{}.json", &format!("{long}.supplemental-metadata")[..46]);
    for (minute, (photo, sidecar)) in (0..).zip([("a.jpg", "a.jpg.json"), ("a(1).jpg", "a.jpg(1).json"), (long, &cut)])
    {
        scratch.photo(&format!("photos/{photo}"), Jpeg::default());
        let details = json!({
            "title": photo, "description": "Dinner on the roof", "people": [{ "name": "Ana" }],
            "photoTakenTime": { "timestamp": (1_717_264_800 + 60 * minute).to_string() },
            "geoData": { "latitude": ROME.latitude, "longitude": ROME.longitude },
        });
        scratch.write(&format!("photos/{sidecar}"), details.to_string());
    }
    scratch.narrate("vacation", &[]);
    for (minute, photo) in ["a.jpg", "a(1).jpg", long].into_iter().enumerate() {
        assert_eq!(scratch.listed(photo)["time"], format!("2024-06-01T20:0{minute}:00+02:00"));
    }
    assert_eq!(scratch.tags(), ["Dinner"]);
    assert_eq!(scratch.json(&["events", "--class", "Dinner"])[0]["participants"], json!(["Ana"]));
}

#[test]
fn tables_stand_in_for_files() {
    let row = json!({
        "SourceFile": "offline/a.jpg", "DateTimeOriginal": "2024:06:21 12:00:00", "GPSLatitude": 41.8933, "GPSLongitude": 12.4829,
    });
    let tables = [
        ("photos.json", json!([row]).to_string()),
        (
            "photos.csv",
            "SourceFile,DateTimeOriginal,GPSLatitude,GPSLongitude\noffline/a.jpg,2024:06:21 12:00:00,41.8933,12.4829\n"
                .into(),
        ),
        (
            "sheet.csv",
            "\u{feff}My photos;;;\r\n;;;\r\nsourcefile;DATETIMEORIGINAL;gpslatitude;gpslongitude\r\n\
            offline/a.jpg;21.06.2024 12:00;41,8933;12,4829\r\n;;;\r\n"
                .into(),
        ),
    ];
    for (name, text) in tables {
        let scratch = Scratch::new();
        scratch.write(name, text);
        scratch.run(&["narrate", name]);
        let photo = scratch.listed("offline/a.jpg");
        let read = ["time", "latitude", "longitude"].map(|field| photo[field].clone());
        assert_eq!(Value::from(read), json!(["2024-06-21T12:00:00+02:00", 41.8933, 12.4829]), "{name}");
        assert_mentions(&scratch.messages(0, &["forget", "--missing"]), &["Forgot 0 files"]);
        assert_mentions(&scratch.messages(0, &["forget", name]), &["Forgot 1 file"]);
    }
}

#[test]
fn a_corrected_row_replaces_the_old_and_an_ambiguous_one_is_refused() {
    let scratch = Scratch::new();
    for time in ["2024:06:21 12:00:00", "2024:06:21 14:00:00"] {
        scratch.write("photos.csv", format!("SourceFile,DateTimeOriginal\na.jpg,{time}\n"));
        scratch.run(&["scan", "photos.csv"]);
    }
    assert_eq!((count(&scratch), &scratch.listed("a.jpg")["time"]), (1, &json!("2024-06-21T14:00:00")));
    scratch.write("other.csv", "SourceFile,DateTimeOriginal\nb.jpg,01/02/2024 12:00\n");
    assert_mentions(&scratch.messages(1, &["scan", "other.csv"]), &["other.csv", "01/02/2024"]);
}

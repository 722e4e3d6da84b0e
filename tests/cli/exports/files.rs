//! Folders, maps, calendars and tables.

use super::{AWKWARD, contents, dinner, read};
use crate::support::{Scratch, assert_mentions, at};
use photolore::sample::Jpeg;
use serde_json::{Value, json};
use std::{collections::HashMap, fs};

#[test]
fn folders_follow_the_events_in_true_order_under_safe_names() {
    let scratch = dinner();
    scratch.photo("photos/a:b?.jpg", Jpeg::default());
    scratch.photo(&format!("photos/{}.jpg", "é".repeat(120)), at("2024-05-17T20:15:00"));
    scratch.run(&["narrate"]);
    scratch.run(&["correct", "rename", "p0.jpg", &format!("{AWKWARD} ../.. ")]);
    scratch.run(&["export", "xmp", "--event", "p0.jpg"]);
    scratch.run(&["export", "folders", "--output", "links"]);
    let files = contents(&scratch.path("links"));
    for name in files.keys().flatten().map(|name| name.to_str().unwrap()) {
        assert!(name.len() <= 90 && !name.contains(['<', '>', ':', '"', '\\', '|', '?', '*']), "{name}");
        assert!(!name.starts_with('.') && !name.ends_with(['.', ' ']), "{name}");
    }
    let of_dinner = files.keys().filter(|path| path.to_str().unwrap().contains("_é_"));
    let names: Vec<_> = of_dinner.map(|path| path.file_name().unwrap().to_str().unwrap()).collect();
    let photos: Vec<_> = names.iter().filter(|name| name.ends_with(".jpg")).map(|name| &name[..4]).collect();
    assert_eq!(photos, ["1-p0", "2-c0", "3-p1", "4-c1", "5-p2", "6-c2", "7-p3", "8-p4", "9-é"]);
    assert!(names.contains(&"2-c0.jpg.xmp"));
    assert!(files.keys().any(|path| path.ends_with("1-a_b_.jpg")));
    assert!(files.keys().all(|path| scratch.path("links").join(path).is_symlink()));

    scratch.run(&["export", "folders", "--output", "copies", "--copy"]);
    assert!(contents(&scratch.path("copies")) == files);
    assert!(!files.keys().any(|path| scratch.path("copies").join(path).is_symlink()));
}

#[test]
fn an_interrupted_copy_is_finished_and_nothing_else_is_overwritten() {
    let scratch = Scratch::with_sample();
    let export = ["export", "folders", "-o", "out", "--copy", "--event", "Saturday 18 May 2024"];
    scratch.run(&export);
    let files = contents(&scratch.path("out"));
    let first = scratch.path("out").join(files.keys().next().unwrap());
    assert!(
        files.len() == 16
            && first.ends_with("2024-05-18 Saturday 18 May 2024/1 Visit to Castelo das Gaivotas/1-IMG_0008.jpg")
    );
    fs::remove_file(&first).unwrap();
    scratch.run(&export);
    assert!(contents(&scratch.path("out")) == files);
    fs::write(&first, "retouched").unwrap();
    assert_mentions(&scratch.messages(1, &export), &["is not empty", "1-IMG_0008.jpg"]);
    assert_eq!(fs::read(&first).unwrap(), b"retouched");
    assert_mentions(&scratch.messages(1, &["export", "folders", "-o", "trip/photos/sorted"]), &["among the photos"]);
    fs::remove_file(scratch.path("trip/photos/IMG_0001.jpg")).unwrap();
    assert_mentions(&scratch.messages(0, &["export", "folders", "-o", "all"]), &["left out", "31 links"]);
}

#[test]
fn geojson_has_longitude_first_and_photos_only_if_asked() {
    let scratch = dinner();
    scratch.run(&["correct", "rename", "p0.jpg", AWKWARD]);
    let features = |arguments: &[&str]| {
        let mut all: Value = serde_json::from_str(&scratch.run(arguments)).unwrap();
        assert_eq!(all["type"], "FeatureCollection");
        serde_json::from_value::<Vec<Value>>(all["features"].take()).unwrap()
    };
    let events = features(&["export", "geojson"]);
    assert_eq!((events.len(), &events[0]["properties"]["name"]), (1, &json!(AWKWARD)));
    let degrees = |axis: usize| events[0]["geometry"]["coordinates"][axis].as_f64().unwrap();
    assert!((degrees(0) - 12.4829).abs() < 1e-4 && (degrees(1) - 41.8933).abs() < 1e-4);
    let photos = features(&["export", "geojson", "--photos"]).split_off(1);
    assert!(photos.len() >= 5 && photos.iter().all(|photo| photo["properties"]["parent"] == events[0]["id"]));
}

#[test]
fn a_calendar_has_whole_days_for_occasions_and_keeps_text_as_text() {
    let scratch = Scratch::with_sample();
    scratch.run(&["correct", "rename", "IMG_0005.jpg", &format!("{AWKWARD} {}", "é".repeat(70))]);
    scratch.run(&["export", "ics", "-o", "out.ics"]);
    let text = read(&scratch, "out.ics");
    assert!(text.split_terminator("\r\n").all(|line| line.len() <= 75 && !line.contains('\n')));
    assert_mentions(
        &text.replace("\r\n ", ""),
        &[
            "DTSTART;VALUE=DATE:20240517\r\nDTEND;VALUE=DATE:20240520\r\n",
            "DTSTART:20240517T191000Z\r\nDTEND:20240517T200000Z\r\nSUMMARY:=A/B|C: <b>*é*</b> & \"d\"\\; e\\\\f\\, g? éé",
        ],
    );
    // Our own entries, once a calendar has taken them in, do not name or confirm events.
    scratch.run(&["correct", "undo"]);
    let before = scratch.json(&["events"]);
    scratch.run(&["narrate", "--context", "out.ics"]);
    assert_eq!(scratch.json(&["events"]), before);
}

#[test]
fn a_time_of_unknown_zone_floats_in_the_calendar() {
    let scratch = Scratch::new();
    scratch.photo("photos/a.jpg", at("2024-05-17T20:10:00"));
    scratch.run(&["narrate", "photos"]);
    scratch.run(&["correct", "rename", "a.jpg", "Supper"]);
    assert_mentions(&scratch.run(&["export", "ics"]), &["DTSTART:20240517T201000\r\nSUMMARY:Supper"]);
}

#[test]
fn no_cell_of_the_table_is_a_formula() {
    let scratch = dinner();
    scratch.photo("photos/x.jpg", Jpeg { caption: Some("@sum;=1+1"), ..at("2024-05-17T20:15:00") });
    scratch.run(&["narrate"]);
    scratch.run(&["correct", "rename", "p0.jpg", AWKWARD]);
    let text = scratch.run(&["export", "csv"]);
    let rows: Vec<HashMap<String, String>> =
        csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect();
    assert_eq!(rows.len(), 9);
    assert!(rows[1]["path"].ends_with("c0.jpg"));
    assert_eq!([&rows[1]["time"], &rows[1]["place"]], ["2024-05-17T20:10:30+02:00", "Da Enzo"]);
    assert_eq!([&rows[0]["event"], &rows[8]["caption"]], [&format!("'{AWKWARD}"), "'@sum;'=1+1"]);
    assert_mentions(&Scratch::with_sample().run(&["export", "csv"]), &[",-9.1"]);
}

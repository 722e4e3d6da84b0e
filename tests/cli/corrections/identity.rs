//! What the user stated stays with the right photos, whatever happens to their files.

use crate::support::{LONDON, ROME, Scratch, assert_mentions, at};
use photolore::sample::Jpeg;
use std::fs;

/// Writes six frames of a camera, five minutes apart from `start`, whose pictures follow from `seed`.
fn roll(scratch: &Scratch, folder: &str, start: &str, seed: u32, edit: impl Fn(u32, &mut Jpeg<'static>)) {
    for frame in 0..6 {
        let wall = at(start).wall.map(|wall| wall + chrono::TimeDelta::minutes(5 * i64::from(frame)));
        let mut jpeg =
            Jpeg { wall, position: Some(ROME), model: Some("Camera"), seed: seed + frame, ..Jpeg::default() };
        edit(frame, &mut jpeg);
        scratch.write(&format!("{folder}/DSC_{frame:04}.jpg"), jpeg.encode().unwrap());
    }
}

const MAY: &str = "2024-05-18T10:00:00";

/// A roll in `photos/inbox` whose event has a name, and whose clock is an hour slow.
fn corrected() -> Scratch {
    let scratch = Scratch::new();
    roll(&scratch, "photos/inbox", MAY, 0, |_, _| ());
    scratch.run(&["narrate", "photos"]);
    scratch.run(&["correct", "rename", "DSC_0001.jpg", "Ninety"]);
    scratch.run(&["correct", "offset", "DSC_0001.jpg", "+1:00:00"]);
    scratch
}

/// A photo's time of day, and whether its event has the name.
#[track_caller]
fn told(scratch: &Scratch, name: &str) -> (String, bool) {
    let photo = scratch.listed(name);
    (photo["time"].as_str().unwrap()[11..16].to_owned(), photo["events"][0]["label"] == "Ninety")
}

fn an_hour_later(jpeg: &mut Jpeg) {
    jpeg.wall = jpeg.wall.map(|wall| wall + chrono::TimeDelta::hours(1));
    jpeg.offset = Some("+02:00");
}

#[test]
fn new_photos_under_old_names_inherit_nothing() {
    let scratch = corrected();
    fs::rename(scratch.path("photos/inbox"), scratch.path("archive")).unwrap();
    roll(&scratch, "photos/inbox", "2024-12-04T10:00:00", 100, |_, jpeg| jpeg.position = Some(LONDON));
    assert_mentions(&scratch.messages(0, &["narrate"]), &["correction 1 applies to nothing", "correction 2 applies"]);
    assert_eq!(scratch.run(&["correct", "list"]).matches("applies to nothing").count(), 2);
    scratch.run(&["narrate", "archive"]);
    assert_eq!(told(&scratch, "inbox/DSC_0000.jpg"), ("10:00".into(), false));
    assert_eq!(told(&scratch, "archive/DSC_0000.jpg"), ("11:00".into(), true));
    assert!(!scratch.run(&["correct", "list"]).contains("applies to nothing"));
}

#[test]
fn photos_that_are_moved_and_edited_at_once_keep_corrections_and_links() {
    // New captions; and then new pictures too, as a second development gives.
    for seed in [0, 100] {
        let scratch = corrected();
        let events = scratch.json(&["events"]);
        for (round, caption) in [(1, "good"), (2, "better")] {
            fs::remove_dir_all(scratch.path("photos")).unwrap();
            roll(&scratch, &format!("photos/sorted{round}"), MAY, seed * round, |_, jpeg| jpeg.caption = Some(caption));
            assert_mentions(&scratch.messages(0, &["narrate"]), &["6 moved"]);
            assert_eq!(scratch.json(&["photos"]).as_array().unwrap().len(), 6);
            assert_eq!(told(&scratch, "DSC_0000.jpg"), ("11:00".into(), true));
            for event in events.as_array().unwrap() {
                assert_eq!(scratch.explained(event["id"].as_str().unwrap())["event"]["label"], event["label"]);
            }
        }
    }
}

#[test]
fn a_time_that_has_reached_a_file_is_not_corrected_again() {
    for correction in [["offset", "DSC_0001.jpg", "+1:00:00"], ["shows", "DSC_0001.jpg", "2024-05-18 11:05:00"]] {
        let scratch = corrected();
        scratch.run(&["correct", "undo"]);
        scratch.run(&[&["correct"][..], &correction].concat());
        // First only some of the files get the time, and then all do.
        for rewritten in [3, 6] {
            roll(&scratch, "photos/inbox", MAY, 0, |frame, jpeg| {
                if frame < rewritten {
                    an_hour_later(jpeg)
                }
            });
            for _ in 0..2 {
                scratch.run(&["narrate"]);
                assert_eq!(told(&scratch, "DSC_0000.jpg"), ("11:00".into(), true));
                assert_eq!(told(&scratch, "DSC_0005.jpg"), ("11:25".into(), true));
                fs::remove_dir_all(scratch.path("library/graph")).unwrap();
            }
        }
        scratch.run(&["narrate"]);
        scratch.run(&["correct", "offset", "DSC_0001.jpg", "+0:10:00"]);
        assert_eq!(told(&scratch, "DSC_0000.jpg").0, "11:10");
    }
}

#[test]
fn a_sidecar_that_has_lost_our_bookkeeping_is_not_corrected_again() {
    let scratch = corrected();
    let sidecar = r#"<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
        <rdf:Description xmlns:exif="http://ns.adobe.com/exif/1.0/" exif:DateTimeOriginal="2024-05-18T11:00:00+02:00"/>
        </rdf:RDF></x:xmpmeta>"#;
    scratch.write("photos/inbox/DSC_0000.jpg.xmp", sidecar);
    scratch.run(&["narrate"]);
    assert_eq!([0, 1].map(|frame| told(&scratch, &format!("DSC_000{frame}.jpg")).0), ["11:00", "11:05"]);
}

#[test]
fn corrections_of_the_first_format_follow_an_edit_that_comes_before_the_next_run() {
    let scratch = corrected();
    let mut all: serde_json::Value = serde_json::from_str(&scratch.run(&["correct", "export"])).unwrap();
    for correction in all.as_array_mut().unwrap() {
        correction.as_object_mut().unwrap().remove("moved");
        for photo in correction["groups"][0].as_array_mut().unwrap() {
            photo.as_object_mut().unwrap().retain(|field, _| field == "id" || field == "path");
        }
    }
    scratch.write("library/corrections.json", all.to_string());
    roll(&scratch, "photos/inbox", MAY, 100, |_, jpeg| an_hour_later(jpeg));
    scratch.run(&["narrate"]);
    assert_eq!(told(&scratch, "DSC_0000.jpg"), ("11:00".into(), true));
}

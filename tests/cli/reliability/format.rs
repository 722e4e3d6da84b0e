//! A library that was written in the first format: the sample trip, from `/photos`, with three corrections.

use super::*;
use crate::support::assert_mentions;

fn first_format() -> Scratch {
    let scratch = Scratch::new();
    let archive = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1.tar.gz");
    assert!(Command::new("tar").arg("-xzf").arg(archive).current_dir(scratch.path("")).status().unwrap().success());
    scratch
}

#[track_caller]
fn assert_is_whole(scratch: &Scratch) {
    let photos = scratch.json(&["photos"]);
    assert_eq!(photos.as_array().unwrap().len(), 32);
    let photo = scratch.listed("IMG_0010.jpg");
    assert_eq!(photo["path"], "/photos/trip/photos/IMG_0010.jpg");
    assert_eq!(photo["time"], "2024-05-18T10:39:00+01:00");
    assert_eq!(photo["events"][0]["label"], "Up the towers");
    assert_eq!(scratch.listed("IMG_0016.jpg")["events"][0]["types"][0], "Shopping");
    assert_eq!(scratch.listed("IMG_0005.jpg")["events"][0]["place"], "A friend's kitchen");
    assert_eq!(serde_json::from_str::<Vec<serde_json::Value>>(&scratch.run(&["correct", "export"])).unwrap().len(), 3);
}

#[test]
fn a_library_of_the_first_format_opens_whole() {
    let scratch = first_format();
    assert_is_whole(&scratch);
    let count = "SELECT (COUNT(*) AS ?n) { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }";
    assert_eq!(scratch.rows(count), ["4526"]);
    assert_mentions(
        &scratch.run(&["explain", "IMG_0020.jpg"]),
        &["\"Lighthouse exhibition\" 85%, from calendar", "Museu dos Faróis (Museum)"],
    );
    // Its files are not on this machine, which is as if their drive were not mounted.
    scratch.run(&["narrate"]);
    assert_is_whole(&scratch);
}

#[test]
fn a_library_of_a_later_format_is_left_alone() {
    let scratch = first_format();
    scratch.write("library/format", "999\n");
    let before = files(&scratch.path("library"));
    for command in ["events", "narrate"] {
        assert_mentions(&scratch.messages(1, &[command]), &["999", "upgrade"]);
    }
    assert!(files(&scratch.path("library")) == before);
}

//! The few photos that tell an occasion.

use crate::support::{Scratch, assert_mentions, files::sidecar, shared};
use serde_json::Value;
use std::{collections::BTreeSet, fs};

const TRIP: &str = "Lisbon, May 2024";

fn names(photos: &Value) -> Vec<&str> {
    photos.as_array().unwrap().iter().map(|it| it["path"].as_str().unwrap().rsplit('/').next().unwrap()).collect()
}

#[test]
fn they_spread_over_days_and_events_and_follow_the_owners_ratings() {
    let scratch = Scratch::with_sample();
    let chosen = scratch.json(&["highlights", TRIP, "--count", "6"]);
    let distinct =
        |key: fn(&Value) -> String| chosen.as_array().unwrap().iter().map(key).collect::<BTreeSet<_>>().len();
    assert_eq!(distinct(|photo| photo["time"].as_str().unwrap()[..10].into()), 3);
    assert_eq!(distinct(|photo| photo["events"][0]["id"].to_string()), 6);

    let all = scratch.json(&["photos"]);
    let others: Vec<_> = names(&all).into_iter().filter(|name| !names(&chosen).contains(name)).collect();
    scratch.write(&format!("trip/photos/{}.xmp", names(&chosen)[0]), sidecar(-1, &[]));
    scratch.write(&format!("trip/photos/{}.xmp", others[0]), sidecar(4, &[]));
    scratch
        .write(&format!("trip/photos/{}.json", others[1]), r#"{"title": "", "favorited": true, "photoTakenTime": {}}"#);
    scratch.write(&format!("trip/photos/{}.xmp", others[2]), sidecar(0, &["Ana Lima"]));
    scratch.run(&["narrate"]);
    assert_eq!([others[0], others[1]].map(|name| scratch.listed(name)["rating"].clone()), [4, 5]);
    assert_eq!(names(&scratch.json(&["highlights", TRIP, "--count", "2"])), others[..2]);
    assert!(names(&scratch.json(&["highlights", TRIP, "--count", "16"])).contains(&others[2]));
    assert!(!names(&scratch.json(&["highlights", TRIP, "--count", "99"])).contains(&names(&chosen)[0]));
}

#[test]
fn a_roll_of_bursts_gives_no_blurred_photo_and_no_copy() {
    let Some(album) = shared("albums/mthood-hike-2014/photos/cam-a") else { return };
    let scratch = Scratch::new();
    let mut files: Vec<_> = fs::read_dir(album).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    for (number, file) in files.iter().step_by(25).enumerate() {
        let picture = image::open(file).unwrap();
        scratch.write("photos/.keep", "");
        for (version, picture) in [("a", picture.brighten(3)), ("blurred", picture.fliph().blur(8.0)), ("b", picture)] {
            picture.save(scratch.path(&format!("photos/{version}{number}.jpg"))).unwrap();
        }
    }
    scratch.narrate("vacation", &[]);
    let chosen = scratch.json(&["highlights", "a0.jpg", "--count", "12"]);
    let mut scenes: Vec<_> = names(&chosen).iter().map(|name| &name[1..]).collect();
    scenes.sort();
    assert_eq!(scenes, ["0.jpg", "1.jpg", "2.jpg", "3.jpg"]);
}

#[test]
fn a_site_and_a_tree_of_folders_can_hold_only_them() {
    let scratch = Scratch::with_sample();
    assert_mentions(
        &scratch.messages(0, &["export", "html", TRIP, "-o", "site", "--highlights", "4"]),
        &["4 pictures"],
    );
    let page = fs::read_to_string(scratch.path("site/index.html")).unwrap();
    assert_eq!([page.matches("data-photo=").count(), page.matches(r#"class="tag""#).count()], [4, 4]);
    assert_mentions(&scratch.messages(0, &["export", "folders", "-o", "best", "--highlights", "5"]), &["5 links"]);
}

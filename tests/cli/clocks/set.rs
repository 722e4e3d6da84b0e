//! A clock that the user sets, beside others that were repaired or set.

use super::{Records, assert_clock, moments, roll};
use crate::support::{Scratch, assert_mentions};

/// A phone, a camera that its GPS times show to be ten minutes ahead, and two cameras of which nothing is known.
fn outing() -> Scratch {
    let (scratch, times) = (Scratch::new(), moments(6, 8));
    roll(&scratch, "Phone", &times, 0, Records::Position);
    roll(&scratch, "Tracked", &times, 600, Records::GpsTime);
    roll(&scratch, "First", &times[..3], 9000, Records::Nothing);
    roll(&scratch, "Second", &times[..3], -5000, Records::Nothing);
    scratch.narrate("vacation", &[]);
    scratch
}

#[test]
fn each_same_moment_sets_its_own_camera_and_leaves_the_phone() {
    let scratch = outing();
    let phone = scratch.listed("Phone/1.jpg")["time"].clone();
    scratch.run(&["correct", "simultaneous", "photos/Phone/1.jpg", "photos/First/1.jpg"]);
    scratch.run(&["correct", "simultaneous", "photos/Phone/2.jpg", "photos/Second/2.jpg"]);
    assert_clock(&scratch, "First", "set", -9000, 0);
    assert_clock(&scratch, "Second", "set", 5000, 0);
    assert_clock(&scratch, "Tracked", "repaired", -600, 2);
    assert_eq!(scratch.listed("Phone/1.jpg")["time"], phone);
}

#[test]
fn a_nudge_adds_to_a_repair_and_an_empty_one_is_refused() {
    let scratch = outing();
    assert_mentions(&scratch.messages(1, &["correct", "nudge", "photos/Tracked/1.jpg", "+0:00"]), &["no offset"]);
    scratch.run(&["correct", "nudge", "photos/Tracked/1.jpg", "+0:01"]);
    assert_clock(&scratch, "Tracked", "set", -540, 2);
    scratch.run(&["correct", "nudge", "photos/Tracked/1.jpg", "+0:01"]);
    assert_clock(&scratch, "Tracked", "set", -480, 2);
    assert_mentions(&scratch.messages(1, &["correct", "undo", "1"]), &["build on it"]);
}

#[test]
fn rejecting_an_occasion_keeps_its_repairs() {
    let scratch = outing();
    let time = scratch.listed("Tracked/1.jpg")["time"].clone();
    let occasion = scratch.json(&["events", "--occasions"])[0]["id"].as_str().unwrap().to_owned();
    scratch.run(&["correct", "reject", &occasion]);
    assert_eq!(scratch.listed("Tracked/1.jpg")["time"], time);
}

#[test]
fn a_correction_of_the_first_format_still_sets_its_clock() {
    let scratch = outing();
    let photo = |name: &str| {
        let listed = scratch.listed(name);
        serde_json::json!({ "id": listed["id"].as_str().unwrap().rsplit(':').next(), "path": listed["path"] })
    };
    let groups = [[photo("First/1.jpg"), photo("Phone/1.jpg")]];
    let old = serde_json::json!([{ "summary": "of one moment", "action": "simultaneous", "groups": groups }]);
    scratch.write("old.json", old.to_string());
    scratch.run(&["correct", "import", "old.json"]);
    assert_clock(&scratch, "First", "set", -9000, 0);
}

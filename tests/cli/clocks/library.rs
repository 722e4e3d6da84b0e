//! Cameras that are repaired across a library, with no occasion named.

use crate::support::{LONDON, ROME, Scratch, assert_mentions, at};
use chrono::{NaiveDateTime, TimeDelta};
use photolore::{model::Position, sample::Jpeg};
use std::collections::BTreeMap;

const YEAR: TimeDelta = TimeDelta::days(366);

/// The true times and places of some photos on a walk north, at a pace that the seed sets.
fn walk(start: &str, from: Position, seed: u64, photos: usize) -> Vec<(NaiveDateTime, Position)> {
    let (mut random, mut time) = (fastrand::Rng::with_seed(seed), at(start).wall.unwrap());
    let next = |step: usize| {
        time += TimeDelta::seconds(random.i64(120..1500));
        (time, Position { latitude: from.latitude + 0.004 * step as f64, ..from })
    };
    (0..photos).map(next).collect()
}

/// Writes `photos/MODEL/IMG_N.jpg` from a first frame on, with a clock that is behind.
fn shoot(scratch: &Scratch, model: &'static str, first: usize, walk: &[(NaiveDateTime, Position)], behind: TimeDelta) {
    for (frame, &(time, position)) in (first..).zip(walk) {
        let jpeg = Jpeg { wall: Some(time - behind), model: Some(model), position: Some(position), ..Jpeg::default() };
        scratch.photo(&format!("photos/{model}/IMG_{frame}.jpg"), jpeg);
    }
}

/// Asserts that the camera's photos from a first frame on have the walk's times.
#[track_caller]
fn assert_times(scratch: &Scratch, first: usize, walk: &[(NaiveDateTime, Position)]) {
    let photos = scratch.json(&["photos"]);
    let time = |photo: &serde_json::Value| {
        let name = photo["path"].as_str()?.split_once("Camera/")?.1.to_owned();
        Some((name, photo["time"].as_str()?[..19].parse::<NaiveDateTime>().ok()?))
    };
    let times: BTreeMap<_, _> = photos.as_array().unwrap().iter().filter_map(time).collect();
    for (frame, (truth, _)) in (first..).zip(walk) {
        let time = times[&format!("IMG_{frame}.jpg")];
        assert!((time - *truth).abs() <= TimeDelta::seconds(20), "frame {frame} is at {time}, not {truth}");
    }
}

#[test]
fn a_camera_in_the_wrong_year_leaves_the_other_trip_and_joins_its_own() {
    let scratch = Scratch::new();
    let (london, rome) = (walk("2023-06-01T09:00:00", LONDON, 1, 30), walk("2024-06-01T09:00:00", ROME, 2, 30));
    shoot(&scratch, "Phone", 100, &london, TimeDelta::zero());
    shoot(&scratch, "Phone", 200, &rome, TimeDelta::zero());
    shoot(&scratch, "Camera", 100, &rome, YEAR);
    let messages = scratch.messages(0, &["narrate", "photos"]);
    assert_mentions(&messages, &["Moved the clock of Camera by +36", "for 30 photos", "Rome"]);
    assert_times(&scratch, 100, &rome);
    assert_eq!(scratch.listed("Camera/IMG_107.jpg")["events"], scratch.listed("Phone/IMG_207.jpg")["events"]);
    assert_eq!(scratch.json(&["events", "--occasions"]).as_array().unwrap().len(), 2);

    scratch.run(&["correct", "offset", "Camera", "+0:00"]);
    assert_eq!(scratch.listed("Camera/IMG_107.jpg")["time"].as_str().unwrap()[..4], *"2023");
}

#[test]
fn the_wrong_year_is_carried_along_the_frames_to_days_with_no_companion() {
    let scratch = Scratch::new();
    let before = walk("2023-03-01T09:00:00", LONDON, 3, 3);
    let together = walk("2024-06-01T09:00:00", ROME, 4, 30);
    let after = walk("2024-08-10T09:00:00", LONDON, 5, 3);
    shoot(&scratch, "Phone", 100, &together, TimeDelta::zero());
    shoot(&scratch, "Camera", 90, &before, TimeDelta::zero());
    shoot(&scratch, "Camera", 100, &together, YEAR);
    shoot(&scratch, "Camera", 140, &after, YEAR);
    assert_mentions(&scratch.messages(0, &["narrate", "photos"]), &["Moved the clock of Camera", "for 33 photos"]);
    for (first, walk) in [(90, &before), (100, &together), (140, &after)] {
        assert_times(&scratch, first, walk);
    }
    assert_mentions(&scratch.run(&["clocks"]), &["other-days"]);
}

#[test]
fn the_same_walk_on_the_same_date_of_another_year_moves_nothing() {
    for seed in 0..5 {
        let scratch = Scratch::new();
        let earlier = walk("2023-06-01T09:00:00", ROME, 10 + seed, 30);
        shoot(&scratch, "Camera", 100, &earlier, TimeDelta::zero());
        shoot(&scratch, "Phone", 100, &walk("2024-06-01T09:00:00", ROME, 20 + seed, 30), TimeDelta::zero());
        scratch.run(&["narrate", "photos"]);
        assert_times(&scratch, 100, &earlier);
    }
}

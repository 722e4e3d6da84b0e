//! Several cameras at one occasion: clocks that are repaired, left alone or set by the user.

mod enrich;
mod library;
mod set;

use crate::support::{Scratch, assert_mentions, at, north, shared};
use chrono::{NaiveDateTime, TimeDelta};
use photolore::{model::Position, sample::Jpeg};
use serde_json::{Value, json};

/// The true times of some photos, at irregular intervals from nine in the morning.
fn moments(seed: u64, count: usize) -> Vec<NaiveDateTime> {
    let (mut random, mut time) = (fastrand::Rng::with_seed(seed), at("2024-06-01T09:00:00").wall.unwrap());
    let next = |_| {
        time += TimeDelta::seconds(random.i64(120..1200));
        time
    };
    (0..count).map(next).collect()
}

/// What a device records besides its clock.
#[derive(Clone, Copy, PartialEq)]
enum Records {
    Nothing,
    Position,
    GpsTime,
}

/// Writes `photos/MODEL/N.jpg` on a walk north through Rome, with a clock that is some seconds ahead.
fn roll(scratch: &Scratch, model: &'static str, times: &[NaiveDateTime], ahead: i64, records: Records) {
    for (frame, &time) in (0..).zip(times) {
        let walked = (time - at("2024-06-01T09:00:00").wall.unwrap()).as_seconds_f64() / 2.0;
        let jpeg = Jpeg {
            wall: Some(time + TimeDelta::seconds(ahead)),
            model: Some(model),
            position: (records != Records::Nothing).then(|| north(walked)),
            gps_time: (records == Records::GpsTime).then(|| time - TimeDelta::seconds(7200 + frame % 3)),
            ..Jpeg::default()
        };
        scratch.photo(&format!("photos/{model}/{frame}.jpg"), jpeg);
    }
}

#[track_caller]
fn clock(scratch: &Scratch, device: &str) -> Value {
    let clocks = scratch.json(&["clocks"]);
    clocks.as_array().unwrap().iter().find(|clock| clock["device"] == device).unwrap().clone()
}

#[track_caller]
fn assert_clock(scratch: &Scratch, device: &str, status: &str, offset: i64, tolerance: i64) {
    let clock = clock(scratch, device);
    assert!(clock["status"] == status && (clock["offset_s"].as_i64().unwrap() - offset).abs() <= tolerance, "{clock}");
}

#[test]
fn errors_of_hours_days_and_years_are_repaired_and_the_camera_s_time_is_kept() {
    for ahead in [-8000, 2 * 86_400 + 777, -12 * 365 * 86_400] {
        let (scratch, times) = (Scratch::new(), moments(1, 20));
        roll(&scratch, "Phone", &times, 0, Records::Position);
        roll(&scratch, "Camera", &times, ahead, Records::Position);
        let messages = scratch.narrate("vacation", &[]);
        let offset = clock(&scratch, "Camera")["offset"].as_str().unwrap().to_owned();
        assert_mentions(&messages, &[&format!("Moved the clock of Camera by {offset} for 20 photos")]);
        assert!(!messages.contains("clock of Phone"), "{messages}");
        assert_clock(&scratch, "Phone", "reference", 0, 0);
        assert_clock(&scratch, "Camera", "repaired", -ahead, 20);
        let (photo, beside) = (scratch.listed("Camera/7.jpg"), scratch.listed("Phone/7.jpg"));
        assert_eq!(photo["camera_time"], json!(times[7] + TimeDelta::seconds(ahead)));
        assert_eq!(photo["events"], beside["events"]);
        let pair = clock(&scratch, "Camera")["pairs"][0].clone();
        assert_eq!(pair[0].as_str().unwrap().replace("Camera", "Phone"), pair[1]);
        assert_mentions(&scratch.run(&["clocks"]), &["repaired", "±", "positions", ".jpg = "]);
    }
}

#[test]
fn a_receiver_s_time_repairs_a_camera_that_is_alone() {
    let (scratch, times) = (Scratch::new(), moments(2, 8));
    roll(&scratch, "Camera", &times, 500, Records::GpsTime);
    scratch.narrate("vacation", &[]);
    assert_clock(&scratch, "Camera", "repaired", -500, 3);
    assert_eq!(clock(&scratch, "Camera")["basis"], json!(["gps-time"]));
}

#[test]
fn a_track_moves_a_clock_only_by_a_zone_that_the_files_do_not_name() {
    let start = at("2024-06-01T09:00:00").wall.unwrap();
    let point = |minute: i64| {
        let Position { latitude, longitude } = north(minute as f64 * 40.0);
        let utc = (start + TimeDelta::minutes(minute - 120)).format("%Y-%m-%dT%H:%M:%SZ");
        format!(r#"<trkpt lat="{latitude}" lon="{longitude}"><time>{utc}</time></trkpt>"#)
    };
    let points: String = (0..200).map(point).collect();
    let tagged = Some("+02:00");
    for (later, offset, moved) in [(90, tagged, 0), (60, tagged, 0), (90, None, 0), (12, None, 0), (60, None, -3600)] {
        let scratch = Scratch::new();
        scratch.write("walk.gpx", format!("<gpx><trk><trkseg>{points}</trkseg></trk></gpx>"));
        for minute in (0..180).step_by(15) {
            let wall = Some(start + TimeDelta::minutes(minute + later));
            let position = Some(north(minute as f64 * 40.0));
            let jpeg = Jpeg { wall, offset, position, model: Some("Camera"), ..Jpeg::default() };
            scratch.photo(&format!("photos/{minute}.jpg"), jpeg);
        }
        let messages = scratch.narrate("vacation", &["walk.gpx"]);
        let found = clock(&scratch, "Camera")["offset_s"].as_i64().unwrap();
        assert!((found - moved).abs() <= -moved / 100, "{later} minutes later, with {offset:?}: {found}");
        assert_eq!(messages.contains("Moved the clock"), moved != 0, "{messages}");
    }
}

#[test]
fn a_companion_s_photos_along_the_same_route_move_no_clock_that_names_its_zone() {
    let (scratch, times) = (Scratch::new(), moments(8, 20));
    for (model, later) in [("Phone", 0), ("Camera", 90)] {
        for (frame, &time) in (0..).zip(&times) {
            let wall = Some(time + TimeDelta::minutes(later));
            let position = Some(north(400.0 * f64::from(frame)));
            let jpeg = Jpeg { wall, offset: Some("+02:00"), position, model: Some(model), ..Jpeg::default() };
            scratch.photo(&format!("photos/{model}/{frame}.jpg"), jpeg);
        }
    }
    scratch.narrate("vacation", &[]);
    assert_clock(&scratch, "Camera", "cannot-tell", 0, 0);
}

#[test]
fn a_zone_left_at_home_shows_in_the_rhythm_alone_and_a_stranger_stays() {
    let (scratch, times) = (Scratch::new(), moments(3, 50));
    roll(&scratch, "Phone", &times, 0, Records::Position);
    roll(&scratch, "Camera", &times, -6 * 3600 + 4, Records::Nothing);
    roll(&scratch, "Stranger", &moments(4, 30), 0, Records::Nothing);
    scratch.narrate("vacation", &[]);
    assert_clock(&scratch, "Camera", "repaired", 6 * 3600 - 4, 20);
    assert_eq!(clock(&scratch, "Stranger")["offset_s"], 0);
    assert_eq!(scratch.listed("Camera/9.jpg")["position_source"], "companions");
}

#[test]
fn a_clock_that_was_reset_midway_has_two_offsets() {
    let (scratch, times) = (Scratch::new(), moments(5, 40));
    roll(&scratch, "Phone", &times, 0, Records::Position);
    roll(&scratch, "Camera", &times, 0, Records::Position);
    roll(&scratch, "Camera", &times[..20], -400 * 86_400, Records::Position);
    scratch.narrate("vacation", &[]);
    for frame in [3, 30] {
        let time = scratch.listed(&format!("Camera/{frame}.jpg"))["time"].as_str().unwrap()[..19].to_owned();
        assert!((time.parse::<NaiveDateTime>().unwrap() - times[frame]).abs() <= TimeDelta::seconds(20), "{time}");
    }
}

#[test]
fn the_user_sets_a_clock_in_three_ways_and_can_take_it_back() {
    let (scratch, times) = (Scratch::new(), moments(6, 3));
    roll(&scratch, "Phone", &times, 0, Records::Position);
    roll(&scratch, "Camera", &times, 9000, Records::Nothing);
    scratch.narrate("vacation", &[]);
    let shown = times[1].to_string();
    let ways: [&[&str]; 4] = [
        &["offset", "Camera", "-2:30"],
        &["simultaneous", "photos/Camera/1.jpg", "photos/Phone/1.jpg"],
        &["simultaneous", "photos/Phone/1.jpg", "photos/Camera/1.jpg"],
        &["shows", "photos/Camera/1.jpg", &shown],
    ];
    for way in ways {
        assert_clock(&scratch, "Camera", "cannot-tell", 0, 0);
        scratch.run(&[&["correct"], way].concat());
        assert_clock(&scratch, "Camera", "set", -9000, 0);
        assert_eq!(scratch.listed("Camera/2.jpg")["time"], scratch.listed("Phone/2.jpg")["time"], "{way:?}");
        scratch.run(&["correct", "undo"]);
    }
}

#[test]
fn the_time_that_a_photo_shows_is_local_whatever_zone_its_file_names() {
    for domain in ["vacation", "auto"] {
        let scratch = Scratch::new();
        let jpeg = Jpeg { offset: Some("-04:00"), position: Some(north(0.0)), ..at("2024-06-01T06:00:00") };
        scratch.photo("photos/tower.jpg", jpeg);
        scratch.narrate(domain, &[]);
        assert_eq!(scratch.listed("tower.jpg")["time"], "2024-06-01T12:00:00+02:00");
        scratch.run(&["correct", "shows", "tower.jpg", "2024-06-01 12:10:00"]);
        assert_eq!(scratch.listed("tower.jpg")["time"], "2024-06-01T12:10:00+02:00");
    }
}

#[test]
fn a_correction_stays_with_its_camera_when_another_of_the_model_turns_up() {
    let (scratch, times) = (Scratch::new(), moments(7, 6));
    roll(&scratch, "Camera", &times, 0, Records::Nothing);
    scratch.narrate("vacation", &[]);
    scratch.run(&["correct", "offset", "Camera", "+1:00"]);
    for (frame, time) in (5000..).zip(&times) {
        let jpeg = Jpeg { wall: Some(*time + TimeDelta::minutes(1)), model: Some("Camera"), ..Jpeg::default() };
        scratch.photo(&format!("photos/Ana/IMG_{frame}.jpg"), jpeg);
    }
    scratch.run(&["narrate"]);
    let renamed = scratch.listed("Camera/1.jpg")["device"].clone();
    assert_ne!(renamed, "Camera");
    assert_clock(&scratch, renamed.as_str().unwrap(), "set", 3600, 0);
    assert_eq!(clock(&scratch, "Camera in Ana")["offset_s"], 0);
}

/// For each labelled clock of a shared album: the seconds that it is ahead, its error once told, and what is allowed.
fn errors(album: &str, domain: &str, options: &[&str]) -> Vec<[i64; 3]> {
    let Some(folder) = shared(&format!("albums/{album}")) else { return Vec::new() };
    let scratch = Scratch::new();
    scratch.run(&[&["narrate", folder.join("photos").to_str().unwrap(), "--domain", domain], options].concat());
    let error = |row: csv::StringRecord| {
        let (ahead, tolerance): (i64, i64) = (row[1].parse().ok()?, row[2].parse().ok()?);
        let photo = scratch.listed(&format!("{}/IMG_0001.jpg", &row[0]));
        let wall = |field: &str| photo[field].as_str().unwrap()[..19].parse::<NaiveDateTime>().unwrap();
        Some([ahead, ahead + (wall("time") - wall("camera_time")).num_seconds(), tolerance + 60])
    };
    csv::Reader::from_path(folder.join("clocks.csv")).unwrap().records().map(Result::unwrap).filter_map(error).collect()
}

const ALBUMS: [(&str, &str); 2] = [("icme-2011", "professional-trip"), ("uk-ireland-2017", "vacation")];

#[test]
fn without_the_image_model_no_real_clock_is_harmed() {
    for [ahead, error, allowed] in ALBUMS.iter().flat_map(|(album, domain)| errors(album, domain, &[])) {
        assert!(error.abs() <= ahead.abs().max(allowed), "{ahead} s became {error} s");
    }
}

#[test]
#[ignore = "needs the image model"]
fn with_the_image_model_every_real_clock_is_right() {
    for [ahead, error, allowed] in ALBUMS.iter().flat_map(|(album, domain)| errors(album, domain, &["--vision"])) {
        assert!(error.abs() <= allowed, "{ahead} s became {error} s");
    }
}

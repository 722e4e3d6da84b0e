//! A track places only the devices that are with it.

use super::{VIENNA, assert_placed, minute, photos_of, position_of, shoot};
use crate::support::{LONDON, ROME, Scratch, assert_mentions, at, files, north};
use chrono::TimeDelta;
use photolore::{model::Position, sample::Jpeg};
use serde_json::{Value, json};
use std::{io::Read, ops::Range};

/// In UTC, for a wall clock in Rome.
fn utc(minutes: i64) -> String {
    (minute(minutes) - TimeDelta::hours(2)).format("%Y-%m-%dT%H:%M:%S").to_string()
}

/// GPX with a point at one place every five minutes.
fn stay(place: Position, minutes: Range<i64>) -> String {
    let times: Vec<_> = minutes.step_by(5).map(utc).collect();
    files::track(&times.iter().map(|time| (time.as_str(), place)).collect::<Vec<_>>())
}

fn with_track(place: Position) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("track.gpx", stay(place, -300..600));
    scratch
}

fn narrate(scratch: &Scratch) -> String {
    scratch.messages(0, &["narrate", "photos", "--context", "track.gpx"])
}

#[test]
fn a_device_s_own_fixes_outrank_another_s_track_however_near_or_busy_that_person_is() {
    for (own, other_s_photos) in [(VIENNA, 20), (north(600.0), 20), (north(200.0), 20), (VIENNA, 2)] {
        let scratch = with_track(ROME);
        shoot(&scratch, "Ben Phone", (0..=other_s_photos).map(|n| n * 20), |time| (time != 20).then_some(ROME));
        shoot(&scratch, "Ana Phone", (0..11).map(|n| n * 3), |time| (time % 2 == 0).then_some(own));
        narrate(&scratch);
        assert_placed(&scratch, "Ana Phone", Some(own));
        assert_eq!(scratch.listed("Ben Phone/20.jpg")["position_source"], "track");
    }
}

#[test]
fn a_fix_from_before_the_track_begins_shows_that_it_is_another_s() {
    let scratch = Scratch::new();
    scratch.write("track.gpx", stay(ROME, 10..300));
    shoot(&scratch, "Camera", [0, 30, 200], |time| (time == 0).then_some(VIENNA));
    assert_mentions(&narrate(&scratch), &["track.gpx gives no position to photos of Camera"]);
    let placed: Vec<_> = photos_of(&scratch, "Camera").iter().map(|photo| position_of(photo).is_some()).collect();
    assert_eq!(placed, [true, false, false]);
}

#[test]
fn a_phone_in_another_zone_is_elsewhere_but_a_camera_was_left_on_home_time() {
    for (model, place) in [("Phone", None), ("Camera", Some(LONDON))] {
        let scratch = with_track(LONDON);
        let jpeg = Jpeg { model: Some(model), offset: Some("+02:00"), ..at("2024-06-01T12:00:00") };
        scratch.photo(&format!("photos/{model}/0.jpg"), jpeg);
        narrate(&scratch);
        assert_placed(&scratch, model, place);
    }
}

#[test]
fn the_owner_s_camera_is_placed_and_a_second_phone_only_when_it_shares_the_owner_s_moments() {
    let scratch = with_track(ROME);
    shoot(&scratch, "Ben Phone", [0, 70, 150, 260], |_| Some(ROME));
    shoot(&scratch, "Camera", [35, 110, 400], |_| None);
    shoot(&scratch, "Ana Phone", [1, 71, 151, 200], |_| None);
    shoot(&scratch, "Eva Phone", [1, 45, 205, 330], |_| None);
    narrate(&scratch);
    assert_placed(&scratch, "Camera", Some(ROME));
    assert_placed(&scratch, "Ana Phone", Some(ROME));
    assert_placed(&scratch, "Eva Phone", None);
    scratch.narrate("vacation", &[]);
    assert_placed(&scratch, "Eva Phone", Some(ROME));
}

#[test]
fn while_two_people_are_apart_a_camera_goes_with_the_one_whose_moments_it_shares() {
    let scratch = with_track(ROME);
    scratch.write("second.gpx", stay(VIENNA, -300..600));
    shoot(&scratch, "Ben Phone", [0, 100, 200], |_| Some(ROME));
    shoot(&scratch, "Ana Phone", [20, 120, 220], |_| Some(VIENNA));
    shoot(&scratch, "His", [1, 60, 102, 199], |_| None);
    shoot(&scratch, "Hers", [22, 121, 170, 219], |_| None);
    shoot(&scratch, "Either", [300, 340], |_| None);
    for domain in ["auto", "vacation"] {
        scratch.narrate(domain, &["track.gpx", "second.gpx"]);
        assert_placed(&scratch, "His", Some(ROME));
        assert_placed(&scratch, "Hers", Some(VIENNA));
        assert_placed(&scratch, "Either", None);
    }
}

#[test]
fn a_camera_is_placed_while_someone_stays_at_home_if_the_track_is_of_its_outing_or_it_is_declared() {
    for (recording, stayer, place) in
        [(-20..220, vec![90], Some(ROME)), (-20..220, vec![1, 90, 151], None), (-300..600, vec![90], None)]
    {
        let scratch = Scratch::new();
        scratch.write("track.gpx", stay(ROME, recording));
        shoot(&scratch, "Camera", [0, 50, 100, 150, 200], |_| None);
        shoot(&scratch, "Ana Phone", stayer.iter().map(|minute| minute + 5), |_| Some(VIENNA));
        narrate(&scratch);
        assert_placed(&scratch, "Camera", place);
        scratch.run(&["narrate", "photos/Camera", "--domain", "vacation"]);
        assert_placed(&scratch, "Camera", (stayer.len() == 1).then_some(ROME));
    }
}

#[test]
fn tracks_that_contradict_each_other_place_nothing_and_those_that_agree_do() {
    for (second, place) in [(VIENNA, None), (north(20.0), Some(ROME))] {
        let [long, short] = [stay(ROME, -60..300), stay(second, -58..100)];
        let both = long.replace("</gpx>", "") + short.split_once('>').unwrap().1;
        for files in [vec![("a.gpx", &long), ("b.gpx", &short)], vec![("both.gpx", &both)]] {
            let scratch = Scratch::new();
            shoot(&scratch, "Camera", [1, 44, 200], |_| None);
            for (name, text) in &files {
                scratch.write(name, text);
            }
            scratch.narrate("vacation", &files.iter().map(|(name, _)| *name).collect::<Vec<_>>());
            assert_placed(&scratch, "Camera", place);
        }
    }
}

#[test]
fn a_history_places_photos_by_the_device_that_was_carried() {
    let record = |tag: i32, form: &str, minutes: i64, place: Position| {
        let e7 = |degrees: f64| (degrees * 1e7) as i64;
        json!({ "deviceTag": tag, "formFactor": form, "timestamp": utc(minutes) + "Z",
            "latitudeE7": e7(place.latitude), "longitudeE7": e7(place.longitude) })
    };
    for (other, has_moved, place) in
        [("TABLET", false, Some(ROME)), ("PHONE", true, Some(ROME)), ("PHONE", false, None)]
    {
        let mut records: Vec<Value> = (-6..30).map(|step| record(7, "PHONE", step * 10, ROME)).collect();
        records.extend((-6..30).map(|step| record(-3, other, step * 10 + 5, VIENNA)));
        records.extend(has_moved.then(|| record(7, "PHONE", -400, north(9000.0))));
        let scratch = Scratch::new();
        scratch.write("Records.json", json!({ "locations": records }).to_string());
        shoot(&scratch, "Camera", [2, 15, 37, 100], |_| None);
        scratch.narrate("auto", &["Records.json"]);
        assert_placed(&scratch, "Camera", place);
    }
}

#[test]
fn every_form_of_track_is_read_plain_and_packed() {
    let tcx_point = |minutes| {
        let position = "<LatitudeDegrees>41.8933</LatitudeDegrees><LongitudeDegrees>12.4829</LongitudeDegrees>";
        format!("<Trackpoint><Time>{}Z</Time><Position>{position}</Position></Trackpoint>", utc(minutes))
    };
    let tcx = format!(
        "  <?xml version='1.0'?><TrainingCenterDatabase><Track>{}{}</Track></TrainingCenterDatabase>",
        tcx_point(-10),
        tcx_point(50)
    );
    let edit = |minutes| {
        let point = json!({ "latE7": 418_933_000, "lngE7": 124_829_000 });
        let position = json!({ "point": point, "accuracyMm": 12_000, "timestamp": utc(minutes) + "Z" });
        json!({ "deviceId": "-12", "rawSignal": { "signal": { "position": position } } })
    };
    let fit_record = |minutes| {
        let since_1989 = minute(minutes).and_utc().timestamp() - 7200 - 631_065_600;
        let semicircles = |degrees: f64| (degrees / 180.0 * 2_f64.powi(31)) as i32;
        let fields = [since_1989 as i32, semicircles(ROME.latitude), semicircles(ROME.longitude)];
        [&[0], fields.map(i32::to_le_bytes).as_flattened()].concat()
    };
    let header = b"\x0c\x10\0\0\x29\0\0\0.FIT".to_vec();
    let definition = vec![0x40, 0, 0, 20, 0, 3, 253, 4, 0x86, 0, 4, 0x85, 1, 4, 0x85];
    let forms = [
        ("1.gpx", stay(ROME, -10..50).into_bytes()),
        ("2.tcx", tcx.into_bytes()),
        ("3.FIT", [header, definition, fit_record(-10), fit_record(50), vec![0, 0]].concat()),
        ("Timeline Edits.json", json!({ "timelineEdits": [edit(-10), edit(50)] }).to_string().into_bytes()),
    ];
    for (name, plain) in forms {
        let mut packed = Vec::new();
        flate2::read::GzEncoder::new(&plain[..], Default::default()).read_to_end(&mut packed).unwrap();
        for (name, bytes) in [(name.to_owned(), &plain), (format!("{name}.gz"), &packed)] {
            let scratch = Scratch::new();
            scratch.write(&name, bytes);
            shoot(&scratch, "Camera", [0, 30], |_| None);
            scratch.narrate("vacation", &[&name]);
            assert_placed(&scratch, "Camera", Some(ROME));
        }
    }
}

//! Offsets that cameras, makers' notes and editors leave, right or stale.

use super::*;
use crate::support::assert_mentions;

/// Six photos in `camera/`, seven minutes apart.
fn roll(scratch: &Scratch, start: &str, file: impl Fn(NaiveDateTime) -> Vec<u8>) {
    for step in 0..6 {
        scratch.write(&format!("photos/camera/{}-{step}.tif", &start[11..13]), file(later(start, 7 * step)));
    }
}

fn tagged(wall: NaiveDateTime, offset: &str, position: Option<Position>) -> Vec<(Tag, Value)> {
    [exposed("Fuji", wall, position), vec![(Tag::OffsetTimeOriginal, ascii(offset))]].concat()
}

/// A file whose note is a directory of one field, with offsets that count from the file's start.
fn with_note(mut fields: Vec<(Tag, Value)>, label: &[u8], [number, kind, count]: [u16; 3], value: &[u8]) -> Vec<u8> {
    let entry = [1, number, kind, 0, count].map(u16::to_be_bytes);
    fields.push((Tag::MakerNote, Value::Undefined([label, entry.as_flattened(), b"HERE\0\0\0\0", value].concat(), 0)));
    let mut bytes = tiff(fields);
    let at = bytes.windows(4).position(|window| window == b"HERE").unwrap();
    let place = if value.len() == 4 { value.try_into().unwrap() } else { (at as u32 + 8).to_be_bytes() };
    bytes[at..at + 4].copy_from_slice(&place);
    bytes
}

/// A Canon's file with its minutes from UTC and its city's code.
fn canon(wall: NaiveDateTime, position: Option<Position>, minutes: i32, city: i32) -> Vec<u8> {
    let time_info = [16, minutes, city, 60].map(i32::to_be_bytes);
    with_note(exposed("Canon", wall, position), b"", [0x35, 9, 4], time_info.as_flattened())
}

#[test]
fn makers_notes_give_the_zone() {
    let scratch = Scratch::new();
    let noon = |month: u32| later(&format!("2018-0{month}-14T12:00:00"), 0);
    let olympus = b"OLYMPUS\0MM\x03\0\0\x01\x20\x20\0\x0d\0\0\0\x01\0\0\0\x1a\
        \0\x01\x09\x08\0\x02\0\0\0\x14\0\0\0\x282018:05:14 06:30:00\0";
    let olympus = [exposed("OLYMPUS", noon(5), None), vec![(Tag::MakerNote, Value::Undefined(olympus.into(), 0))]];
    for (name, bytes) in [
        ("canon.tif", canon(noon(1), None, 120, 19)),
        ("unset.tif", canon(noon(2), None, 60, 32766)),
        (
            "lumix.tif",
            with_note(exposed("Panasonic", noon(3), None), b"Panasonic\0\0\0", [0xaf, 2, 20], b"2018:03:14 17:00:00\0"),
        ),
        // At home in Berlin, away in New York, and away now with daylight saving.
        ("pentax.tif", with_note(exposed("PENTAX", noon(4), None), b"AOC\0MM", [0x6b, 7, 4], &[5, 0, 24, 12])),
        ("olympus.tif", tiff(olympus.concat())),
    ] {
        scratch.write(&format!("photos/{name}"), bytes);
    }
    let expected = [
        ("canon.tif", "2018-01-14T12:00:00+02:00", "tag"),
        ("unset.tif", "2018-02-14T12:00:00", "unknown"),
        ("lumix.tif", "2018-03-14T12:00:00-05:00", "tag"),
        ("pentax.tif", "2018-04-14T12:00:00-04:00", "tag"),
        ("olympus.tif", "2018-05-14T12:00:00+05:30", "tag"),
    ];
    assert_times(&scratch, &expected);
}

#[test]
fn companions_tell_a_camera_on_home_time_from_one_whose_clock_was_moved() {
    let makers: [&dyn Fn(NaiveDateTime) -> Vec<u8>; 2] =
        [&|wall| canon(wall, None, 120, 19), &|wall| tiff(tagged(wall, "+02:00", None))];
    for (file, start) in itertools::iproduct!(makers, ["2024-04-06T10:01:00", "2024-04-06T17:01:00"]) {
        let scratch = Scratch::new();
        phone_in_kyoto(&scratch, "2024-04-06T17:00:00");
        roll(&scratch, start, file);
        let first = format!("camera/{}-0.tif", &start[11..13]);
        assert_field(&scratch, "time", &[(&first, Some("2024-04-06T17:01:00+09:00"))]);
    }
}

#[test]
fn a_day_in_two_zones_stays_one_day() {
    // A tablet that has seen no network keeps its home zone as a camera does.
    for model in ["Camera", "Phone 2"] {
        let scratch = Scratch::new();
        for start in ["2024-04-06T09:00:00", "2024-04-06T15:00:00"] {
            phone_in_kyoto(&scratch, start);
            roll(&scratch, start, |local| {
                let wall = Some(local - TimeDelta::minutes(16 * 60 - 1));
                Jpeg { wall, offset: Some("-07:00"), model: Some(model), ..Jpeg::default() }.encode().unwrap()
            });
        }
        assert_field(&scratch, "time", &[("camera/09-0.tif", Some("2024-04-06T09:01:00+09:00"))]);
        assert_eq!(scratch.rows("SELECT DISTINCT (DAY(?time) AS ?day) { ?photo lore:localTime ?time }"), ["6"]);
    }
}

#[test]
fn a_camera_in_another_country_keeps_its_zone() {
    let scratch = Scratch::new();
    phone_in_kyoto(&scratch, "2024-04-06T17:00:00");
    roll(&scratch, "2024-04-06T13:00:00", |wall| tiff(tagged(wall, "+02:00", None)));
    assert_times(&scratch, &[("camera/13-0.tif", "2024-04-06T13:00:00+02:00", "tag")]);
}

#[test]
fn a_shifted_time_leaves_its_offset_behind() {
    // By the difference between the zones, by that and the clock's drift, and by the drift alone.
    for (digitised, expected) in [(-420, "06T14:30"), (-431, "06T14:30"), (-3, "06T21:30")] {
        let scratch = Scratch::new();
        roll(&scratch, "2024-04-06T14:30:00", |wall| {
            let before = (Tag::DateTimeDigitized, exif_time(wall + TimeDelta::minutes(digitised)));
            tiff([tagged(wall, "+02:00", Some(KYOTO)), vec![before]].concat())
        });
        assert_times(&scratch, &[("14-0.tif", &format!("2024-04-{expected}:00+09:00"), "place")]);
    }
}

#[test]
fn a_whole_outing_in_the_dead_of_night_shows_a_stale_offset() {
    let scratch = Scratch::new();
    roll(&scratch, "2024-04-06T19:30:00", |wall| tiff(tagged(wall, "+02:00", Some(KYOTO))));
    assert_times(&scratch, &[("19-0.tif", "2024-04-06T19:30:00+09:00", "place")]);
}

#[test]
fn the_place_decides_between_a_file_and_its_sidecar() {
    let scratch = Scratch::new();
    let cases = [
        ("editors-zone", "12:00", None, "12:00:00-07:00", "12:00"),
        ("editors-zone-on-a-tag", "12:00", Some("+09:00"), "12:00:00+02:00", "12:00"),
        ("zone-mended", "12:00", Some("+02:00"), "12:00:00+09:00", "12:00"),
        ("same-instant", "12:00", None, "05:00:00+02:00", "12:00"),
        ("same-instant-in-utc", "12:00", None, "03:00:00Z", "12:00"),
        ("same-instant-on-a-tag", "12:00", Some("+09:00"), "05:00:00+02:00", "12:00"),
        ("utc-without-a-mark", "12:00", Some("+09:00"), "03:00:00", "12:00"),
        ("shifted", "05:00", None, "12:00:00+02:00", "12:00"),
        ("shifted-on-a-tag", "05:00", Some("+02:00"), "12:00:00+02:00", "12:00"),
        ("drift-on-home-time", "05:00", Some("+02:00"), "05:04:00+02:00", "12:04"),
    ];
    let mut expected = Vec::new();
    for (index, (name, wall, offset, said, local)) in cases.into_iter().enumerate() {
        let day = format!("2024-04-{:02}T", 1 + 3 * index);
        let jpeg = Jpeg { offset, position: Some(KYOTO), ..camera(&format!("{day}{wall}:00")) };
        scratch.photo(&format!("photos/{name}.jpg"), jpeg);
        scratch.write(&format!("photos/{name}.xmp"), xmp(&format!("p:DateCreated='{day}{said}'")));
        expected.push((format!("{name}.jpg"), format!("{day}{local}:00+09:00")));
    }
    let expected: Vec<_> = expected.iter().map(|(name, time)| (&**name, Some(&**time))).collect();
    assert_field(&scratch, "time", &expected);
    assert_eq!(scratch.listed("same-instant-on-a-tag.jpg")["camera_time"], "2024-04-16T12:00:00");
}

#[test]
fn a_conflict_that_nothing_decides_leaves_the_file_s_value_and_is_reported() {
    let scratch = Scratch::new();
    scratch.photo("photos/a.jpg", Jpeg { offset: Some("+09:00"), ..camera("2024-01-06T12:00:00") });
    scratch.write("photos/a.xmp", xmp("p:DateCreated='2024-01-06T12:00:00+01:00'"));
    roll(&scratch, "2024-04-06T10:00:00", |wall| canon(wall, Some(KYOTO), 120, 19));
    assert_mentions(&scratch.messages(0, &["narrate", "photos"]), &["time zone", "1 of Camera", "6 of Canon One"]);
    let expected =
        [("a.jpg", "2024-01-06T12:00:00+09:00", "disputed"), ("10-0.tif", "2024-04-06T17:00:00+09:00", "disputed")];
    assert_times(&scratch, &expected);
    scratch.run(&["export", "xmp"]);
    let sidecar = std::fs::read_to_string(scratch.path("photos/camera/10-0.tif.xmp")).unwrap();
    assert!(!sidecar.contains("T17:00"), "{sidecar}");
}

#[test]
fn a_correction_to_local_time_is_not_added_to_the_maker_s_zone() {
    let scratch = Scratch::new();
    roll(&scratch, "2024-04-06T10:00:00", |wall| canon(wall, Some(KYOTO), 120, 19));
    scratch.run(&["narrate", "photos"]);
    scratch.run(&["correct", "offset", "10-0.tif", "+7:00:00"]);
    assert_eq!(scratch.listed("10-0.tif")["time"], "2024-04-06T17:00:00+09:00");
}

#[test]
fn the_zone_that_google_guessed_yields_to_the_place_that_the_owner_gave() {
    let scratch = Scratch::new();
    scratch.photo("photos/a.jpg", camera("2024-04-06T12:00:00"));
    let taken = later("2024-04-06T10:00:00", 0).and_utc().timestamp();
    let place = json!({ "latitude": KYOTO.latitude, "longitude": KYOTO.longitude });
    scratch
        .write("photos/a.jpg.json", json!({ "photoTakenTime": { "timestamp": taken }, "geoData": place }).to_string());
    assert_times(&scratch, &[("a.jpg", "2024-04-06T12:00:00+09:00", "place")]);
}

use super::*;
use itertools::Itertools;

fn minute(minutes: i64) -> Instant {
    "2022-05-02T08:00:00Z".parse::<Instant>().unwrap() + TimeDelta::minutes(minutes)
}

/// A fix this many metres north of a base.
fn north(metres: f64) -> Fix {
    Fix { position: Position { latitude: 50.0 + metres / 111_195.0, longitude: 8.0 }, error: Some(Metres(10.0)) }
}

/// A point each minute of a two-hour walk.
fn walk(start: i64) -> Vec<(Instant, Fix)> {
    (0..=120).map(|step| (minute(start + step), north(step as f64 * 80.0))).collect()
}

fn photos(start: i64) -> Vec<(Instant, Fix)> {
    walk(start).into_iter().skip(5).step_by(12).collect()
}

fn from_text(text: &str) -> Result<Track> {
    Ok(parse(text.as_bytes(), &mut Vec::new())?.into_iter().exactly_one().unwrap())
}

#[test]
fn short_or_still_gaps_are_bridged_with_a_growing_error() {
    let points = [(0, 0.0), (1, 100.0), (21, 2100.0), (200, 2150.0), (300, 9000.0)];
    let track = Track::from_points(points.map(|(time, metres)| (minute(time), north(metres))).into());
    let middle = track.at(minute(11)).unwrap();
    assert!(middle.position.distance(north(1100.0).position) < Metres(1.0));
    assert!((middle.accuracy().0 - 1000.0).abs() < 10.0);
    assert!(track.at(minute(2)).unwrap().accuracy() < Metres(110.0));
    assert!(track.at(minute(100)).unwrap().accuracy() > track.at(minute(25)).unwrap().accuracy());
    assert_eq!([-1, 250, 301].map(|time| track.at(minute(time))), [None; 3]);
}

#[test]
fn gpx_gives_points_waypoints_and_accuracy() {
    let track = from_text(
        "\u{feff}<gpx><metadata><time>2001-01-01T00:00:00Z</time></metadata>
         <wpt lat='51' lon='9'><time>2022-05-02T12:00:00+02:00</time></wpt>
         <wpt lat='52' lon='9'><time>2022-05-02T08:01:00Z</time></wpt><trk><trkseg>
         <trkpt lat='50' lon='8'><time>2022-05-02T08:00:00Z</time><hdop>2</hdop><fix>odd</fix></trkpt>
         <trkpt lat='50' lon='8'><time>1970-01-01T00:00:00Z</time></trkpt><trkpt lat='53' lon='8'/>
         <trkpt lat='50' lon='8'><time>2022-05-02T08:02:00</time></trkpt></trkseg></trk></gpx>",
    )
    .unwrap();
    assert_eq!(track.points.iter().map(|point| point.0).collect::<Vec<_>>(), [0, 2, 120].map(minute));
    assert_eq!(track.at(minute(0)), Some(north(0.0)));
}

#[test]
fn the_encoding_of_a_track_does_not_matter() {
    let text =
        "<gpx><trk><name>Café</name><trkpt lat='50' lon='8'><time>2022-05-02T08:00:00Z</time></trkpt></trk></gpx>";
    let wide: Vec<_> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [&*encoding_rs::WINDOWS_1252.encode(text).0, &wide] {
        assert!(recognises(Path::new("walk.xml"), bytes));
        assert_eq!(parse(bytes, &mut Vec::new()).unwrap(), [from_text(text).unwrap()]);
    }
}

#[test]
fn files_that_cannot_place_photos_say_why() {
    for (text, cause) in [
        ("<gpx><trk><trkseg><trkpt lat='1' lon='2'></trkpt></trkseg></trk></gpx>", "a position and a time"),
        ("<gpx><trk><trkseg>", "cut short"),
        (r#"{"locations": [{"latitudeE7": 1"#, "EOF"),
    ] {
        assert!(format!("{:#}", from_text(text).unwrap_err()).contains(cause), "{text}");
    }
}

#[test]
fn every_google_form_gives_the_same_position() {
    let times = r#""startTime": "2022-05-02T09:00:00+02:00", "endTime": "2022-05-03T09:00:00+02:00""#;
    let e7 = r#""latitudeE7": 505000000, "longitudeE7": -82500000"#;
    for text in [
        format!(
            r#"{{"locations": [{{{e7}, "timestamp": "2022-05-02T08:00:00Z", "activity": [{{"activity": []}}]}}]}}"#
        ),
        r#"{"locations": [{"latitudeE7": 505000000, "longitudeE7": 4212467296, "timestampMs": "1651478400000"}]}"#
            .into(),
        format!(
            r#"{{"timelineObjects": [{{"placeVisit": {{"location": {{{e7}}},
            "duration": {{"startTimestamp": "2022-05-01T00:00:00Z", "endTimestamp": "2022-05-04T00:00:00Z"}}}}}}]}}"#
        ),
        format!(
            r#"{{"timelineObjects": [{{"activitySegment": {{"startLocation": {{}},
            "simplifiedRawPath": {{"points": [{{{e7}, "timestamp": "2022-05-02T08:00:00Z"}}]}}}}}}]}}"#
        ),
        format!(
            r#"{{"semanticSegments": [{{{times},
            "visit": {{"topCandidate": {{"placeLocation": {{"latLng": "50.5°, -8.25°"}}}}}}}}]}}"#
        ),
        format!(
            r#"{{"timelineObjects": [{{"activitySegment": {{"waypointPath": {{"waypoints": [{{{e7}}}]}},
            "duration": {{"startTimestampMs": "1651478400000"}}}}}}]}}"#
        ),
        format!(
            r#"{{"timelineEdits": [{{"deviceId": "-7", "placeAggregates": {{"placeAggregateInfo": []}}}},
            {{"deviceId": "-7", "rawSignal": {{"signal": {{"position":
            {{"point": {{{e7}}}, "accuracyMm": 9000, "timestamp": "2022-05-02T08:00:00Z"}}}}}}}}]}}"#
        ),
        format!(
            r#"{{"timelineEdits": [{{"userEditedSemanticSegment": {{{times},
            "segment": {{"visit": {{"topCandidate": {{"placeLocation": {{{e7}}}}}}}}}}}}},
            {{"inferredSemanticSegment": {{"startTime": "2022-05-02T07:50:00Z", "endTime": "2022-05-02T08:10:00Z",
            "segment": {{"visit": {{"topCandidate": {{"placeLocation": {{"latE7": 1, "lngE7": 1}}}}}}}}}}}}]}}"#
        ),
        r#"{"locations": [{"latitudeE7": 505000000.0, "longitudeE7": "-82500000", "timestampMs": 1651478400000}]}"#
            .into(),
        format!(r#"[{{{times}, "visit": {{"topCandidate": {{"placeLocation": "geo:50.5,-8.25"}}}}}}]"#),
        format!(
            r#"[{{{times}, "timelinePath": [{{"point": "geo:50.5,-8.25", "durationMinutesOffsetFromStartTime": "60"}}]}}]"#
        ),
    ] {
        assert!(recognises(Path::new("history.JSON"), text.as_bytes()), "{text}");
        let found = from_text(&text).unwrap().at(minute(0)).unwrap().position;
        assert!(found.distance(Position { latitude: 50.5, longitude: -8.25 }) < Metres(0.1), "{text}");
    }
}

#[test]
fn a_wrong_clock_is_found_and_a_right_one_left_alone() {
    assert_eq!(Track::from_points(walk(0)).check_clock(&[photos(0)]), ClockCheck::Agrees);
    for late in [-420, 60, 893] {
        let ClockCheck::Shifted { by, support, .. } = Track::from_points(walk(late)).check_clock(&[photos(0)]) else {
            panic!("a track {late} minutes late was not shifted");
        };
        assert!((by + TimeDelta::minutes(late)).abs() <= TimeDelta::seconds(2));
        assert_eq!(support, 10);
    }
}

#[test]
fn a_routine_gives_no_shift() {
    const DAY: i64 = 24 * 60;
    let week = Track::from_points((0..5).flat_map(|day| walk(day * DAY)).collect());
    assert_eq!(week.check_clock(&[photos(2 * DAY + 60)]), ClockCheck::Disagrees);
    assert_eq!(week.check_clock(&[photos(2 * DAY + 300)]), ClockCheck::CannotTell);
    assert_eq!(Track::from_points(walk(0)).check_clock(&[photos(DAY - 30)]), ClockCheck::CannotTell);
}

#[test]
fn photos_elsewhere_or_at_one_place_give_no_shift() {
    let track = Track::from_points(walk(0));
    let all_at = |metres, start| photos(start).iter().map(|photo| (photo.0, north(metres))).collect::<Vec<_>>();
    assert_eq!(track.check_clock(&[all_at(90_000.0, 0)]), ClockCheck::Disagrees);
    assert_eq!(track.check_clock(&[all_at(0.0, 400)]), ClockCheck::CannotTell);
}

#[test]
fn one_device_on_the_track_outweighs_another_that_follows_later_or_is_elsewhere() {
    let track = Track::from_points(walk(0));
    assert_eq!(track.check_clock(&[photos(0)[..3].to_vec(), photos(90)]), ClockCheck::Agrees);
    let elsewhere = (0..200).map(|step| (minute(step * 3), north(90_000.0 + step as f64 * 200.0))).collect();
    assert!(matches!(track.check_clock(&[elsewhere, photos(300)]), ClockCheck::Shifted { support: 10, .. }));
}

#[test]
fn points_that_nobody_could_have_passed_in_turn_are_not_joined() {
    let track = Track::from_points(vec![(minute(0), north(0.0)), (minute(5), north(700_000.0))]);
    assert_eq!(track.at(minute(2)), None);
}

/// A FIT file of these messages, with no checksum.
fn fit_file(messages: &[&[u8]]) -> Vec<u8> {
    let data = messages.concat();
    [&[12, 0x20, 0, 0][..], &(data.len() as u32).to_le_bytes(), b".FIT", &data, &[0, 0]].concat()
}

#[test]
fn fit_is_read_in_either_byte_order_with_short_times_and_developer_fields() {
    // The last second before the lowest five bits of the time turn over.
    let start = (minute(0).timestamp() - 631_065_600) as u32 | 0x1f;
    let (latitude, longitude) = (1_i32 << 29, -(1_i32 << 28));
    let little = fit_file(&[
        &[0x60, 0, 0, 20, 0, 4, 253, 4, 0x86, 0, 4, 0x85, 1, 4, 0x85, 31, 1, 2, 1, 0, 2, 0],
        &[&[0][..], &start.to_le_bytes(), &latitude.to_le_bytes(), &longitude.to_le_bytes(), &[7, 9, 9]].concat(),
        &[0x41, 0, 1, 0, 20, 2, 0, 4, 0x85, 1, 4, 0x85],
        &[&[0xa2][..], &latitude.to_be_bytes(), &longitude.to_be_bytes()].concat(),
        &[&[0xa9][..], &i32::MAX.to_be_bytes(), &i32::MAX.to_be_bytes()].concat(),
    ]);
    let position = Position { latitude: 45.0, longitude: -22.5 };
    let at = |later: i64| DateTime::from_timestamp(i64::from(start) + 631_065_600 + later, 0).unwrap();
    let points = vec![(at(0), fix(position, Some(7.0))), (at(3), fix(position, None))];
    let whole = [Track { points }];
    for (bytes, warning) in [
        ([fit_file(&[]), little.clone()].concat(), ""),
        (little[..little.len() - 5].to_vec(), "the FIT data is cut short"),
        ([&little[..little.len() - 1], &[1]].concat(), "the FIT data is damaged: its checksum is wrong"),
    ] {
        let mut warnings = Vec::new();
        assert_eq!(parse(&bytes[..], &mut warnings).unwrap(), whole);
        assert_eq!(warnings.concat().split(';').next(), Some(warning));
    }
    let error = parse(&fit_file(&[&[3]])[..], &mut Vec::new()).unwrap_err();
    assert_eq!(error.to_string(), "the FIT data is damaged near byte 13");
}

#[test]
fn a_file_that_unpacks_without_end_is_refused() {
    let mut member = Vec::new();
    flate2::read::GzEncoder::new(&[b' '; 1 << 20][..], Default::default()).read_to_end(&mut member).unwrap();
    let packed = member.repeat(65);
    let error = unpack(&packed[..], packed.len() as u64, &mut Vec::new()).unwrap_err();
    assert_eq!(error.to_string(), "it unpacks to more than 64 MB");
}

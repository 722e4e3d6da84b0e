//! Immich in both directions.

mod stand_in;

use crate::support::{ROME, Scratch, assert_mentions, at};
use photolore::sample::Jpeg;
use serde_json::{Value, json};
use stand_in::{Album, Immich, KEY, StandIn};
use std::{collections::BTreeSet, process::Command, time::Instant};

const TRIP: &str = "Rome, June 2024";

/// Three days in Rome of six photos each, named by day and hour, and a party in an album of the user's.
fn family() -> StandIn {
    let server = StandIn::start();
    let mut immich = server.state();
    for (day, hour) in (1..=3).flat_map(|day| [10, 11, 12, 15, 16, 20].map(|hour| (day, hour))) {
        let position = (ROME.latitude + f64::from(hour) / 2000.0, ROME.longitude);
        immich.upload(&format!("d{day}h{hour}"), &format!("2024-06-0{day}T{hour}:00:00+02:00"), Some(position));
    }
    for minute in 0..8 {
        immich.upload(&format!("party{minute}"), &format!("2023-03-04T15:{:02}:00+01:00", 7 * minute), None);
    }
    let assets = (0..8).map(|minute| format!("party{minute}")).collect();
    immich.albums.insert("own".into(), Album { name: "Omas Geburtstag".into(), assets, ..Album::default() });
    immich.people.insert("ana".into(), "Ana Lima".into());
    immich.edit("d1h11")["people"] = json!([Immich::person("ana", "Ana Lima"), Immich::person("stranger", "")]);
    immich.edit("d2h15")["isFavorite"] = true.into();
    immich.edit("d3h20")["visibility"] = "archive".into();
    for (name, visibility) in [("secret", "locked"), ("motion", "hidden")] {
        immich.upload(name, "2024-06-02T13:00:00+02:00", None)["visibility"] = visibility.into();
    }
    immich.upload("binned", "2024-06-02T13:00:00+02:00", None)["isTrashed"] = true.into();
    drop(immich);
    server
}

impl Scratch {
    /// Standard output and standard error together.
    #[track_caller]
    fn immich(&self, status: i32, arguments: &[&str]) -> String {
        let output = self.command(&[&["immich"], arguments].concat()).env("IMMICH_API_KEY", KEY).output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{arguments:?}: {said}");
        said
    }

    fn captures(&self) -> usize {
        self.json(&["photos"]).as_array().unwrap().iter().map(|it| it["id"].to_string()).collect::<BTreeSet<_>>().len()
    }
}

/// All that can be written, without the identifiers and times that the server gives.
fn written(server: &StandIn) -> String {
    let immich = server.state();
    let albums = immich.albums.values().map(|it| format!("{:?}", Album { updated: String::new(), ..it.clone() }));
    let times: Vec<_> = immich.assets.values().map(|asset| &asset["fileCreatedAt"]).collect();
    format!("{:?} {:?} {times:?}", albums.collect::<BTreeSet<_>>(), immich.tags)
}

fn album(server: &StandIn, name: &str) -> (String, Album) {
    let immich = server.state();
    let found = immich.albums.iter().find(|(_, album)| album.name == name);
    found.map(|(id, album)| (id.clone(), album.clone())).unwrap_or_else(|| panic!("no {name} in {:?}", immich.albums))
}

#[test]
fn it_reads_what_is_visible_and_then_only_what_has_changed() {
    let (server, scratch) = (family(), Scratch::new());
    let before = written(&server);
    assert_mentions(
        &scratch.immich(0, &[&server.address]),
        &["26 assets", "Nothing was written", &format!("create album \"{TRIP}\", 18 assets")],
    );
    assert_eq!((written(&server), scratch.captures()), (before, 26));
    let photo = scratch.listed("d1h11.jpg");
    assert_eq!((&photo["people"], &photo["time"]), (&json!(["Ana Lima"]), &json!("2024-06-01T11:00:00+02:00")));
    assert_eq!(scratch.listed("d2h15.jpg")["rating"], 5);
    assert_mentions(&scratch.run(&["events", "--occasions"]), &["Birthday", "Omas Geburtstag"]);

    server.state().log.clear();
    server.state().upload("new", "2024-06-03T21:00:00+02:00", None);
    server.state().edit("d1h10")["isTrashed"] = true.into();
    scratch.immich(0, &[]);
    let log = std::mem::take(&mut server.state().log);
    let sent: usize = log.iter().map(|it| it["reply"]["assets"]["items"].as_array().map_or(0, Vec::len)).sum();
    assert!(sent <= 6 && log.len() <= 8 && scratch.captures() == 26, "{sent} assets in {} requests", log.len());

    server.state().edit("d1h12")["visibility"] = "locked".into();
    server.state().people.insert("stranger".into(), "Ben".into());
    scratch.immich(0, &[]);
    assert_eq!((scratch.captures(), &scratch.listed("d1h11.jpg")["people"]), (25, &json!(["Ana Lima", "Ben"])));
    let find = |arguments: &[&str]| {
        Command::new(arguments[0]).args(&arguments[1..]).current_dir(scratch.path("library")).output()
    };
    assert!(find(&["find", "-name", "d1h12*"]).unwrap().stdout.is_empty());
    assert!(find(&["grep", "-r", KEY]).unwrap().stdout.is_empty());
}

#[test]
fn a_file_that_is_scanned_too_is_one_photo_and_gains_its_faces() {
    let (server, scratch) = (family(), Scratch::new());
    for name in ["d1h10", "d1h11"] {
        let jpeg =
            Jpeg { position: Some(ROME), offset: Some("+02:00"), ..at(&format!("2024-06-01T{}:00:00", &name[3..])) };
        let size = scratch.photo(&format!("photos/{name}.jpg"), jpeg).metadata().unwrap().len();
        server.state().edit(name)["exifInfo"]["fileSizeInByte"] = size.into();
    }
    scratch.run(&["narrate", "photos"]);
    scratch.immich(0, &[&server.address, "--write"]);
    assert_eq!((scratch.captures(), album(&server, TRIP).1.assets.len()), (26, 18));
    assert_eq!(
        scratch.json(&["search", "Ana"]).as_array().unwrap().last().unwrap()["path"],
        json!(scratch.path("photos/d1h11.jpg"))
    );
}

/// Writes, writes again after news, and undoes.
fn round_trip(server: &StandIn) {
    let scratch = Scratch::new();
    server.state().upsert("photolore/Mine");
    let before = written(server);
    scratch.immich(0, &[&server.address, "--write"]);
    let trip = album(server, TRIP).1;
    assert_eq!((trip.assets.len(), trip.cover.as_deref()), (18, Some("d2h15")));
    assert_mentions(&trip.description, &["18 photos", "Saturday 1 June 2024"]);
    assert_mentions(&written(server), &[&format!("photolore/{TRIP}/2024-06-02 Sunday")]);
    let first = written(server);
    assert_mentions(&scratch.immich(0, &["--write"]), &["needs no change"]);
    assert_eq!(written(server), first);

    scratch.run(&["correct", "offset", "d1h10.jpg", "+0:30:00"]);
    assert!(!scratch.immich(0, &["--write"]).contains("move "));
    assert_mentions(
        &scratch.immich(0, &["--write", "--times"]),
        &["move d1h10.jpg from 2024-06-01T10:00:00.000+02:00"],
    );
    assert_mentions(&scratch.immich(0, &["--write", "--times"]), &["needs no change"]);
    assert_eq!(server.state().assets["d1h10"]["localDateTime"], "2024-06-01T10:30:00Z");
    assert_eq!(scratch.listed("d1h10.jpg")["time"], "2024-06-01T10:30:00+02:00");

    scratch.run(&["correct", "split", TRIP, "d3h10.jpg"]);
    scratch.immich(0, &["--write"]);
    assert_eq!(
        server.state().albums.values().map(|album| album.assets.len()).collect::<BTreeSet<_>>(),
        [6, 8, 12].into()
    );
    scratch.immich(0, &["--undo"]);
    assert_eq!(written(server), before);
}

#[test]
fn a_second_run_changes_nothing_and_undo_takes_back_just_what_was_made() {
    round_trip(&family());
}

#[test]
#[ignore = "needs Node, with TypeScript and Immich's SDK on NODE_PATH"]
fn every_request_and_reply_is_one_of_the_sdk() {
    let (server, scratch) = (family(), Scratch::new());
    round_trip(&server);
    let log = scratch.write("log.json", Value::from(server.state().log.clone()).to_string());
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/immich/validate.mjs");
    let output = Command::new("node").arg(script).arg(log).output().unwrap();
    assert!(output.status.success(), "{:.3000}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn an_album_that_the_user_edits_is_theirs_and_corrects_the_story() {
    let (server, scratch) = (family(), Scratch::new());
    server.state().upload("late", "2024-06-20T12:00:00+02:00", None);
    scratch.immich(0, &[&server.address, "--write"]);
    let (id, mut edited) = album(&server, TRIP);
    (edited.name, edited.updated) = ("Roman holiday".into(), server.state().now());
    edited.assets.insert("late".into());
    server.state().albums.insert(id.clone(), edited.clone());
    assert_mentions(&scratch.immich(0, &["--write"]), &["is called \"Roman holiday\""]);
    assert_mentions(&scratch.listed("late.jpg")["events"].to_string(), &["Roman holiday"]);
    server.state().upload("new", "2024-06-02T14:00:00+02:00", None);
    scratch.immich(0, &["--write"]);
    scratch.immich(0, &["--undo"]);
    assert_eq!((server.state().albums.len(), scratch.run(&["correct", "list"]).matches("is called").count()), (2, 1));
    assert_eq!(server.state().albums[&id], edited);
}

#[test]
fn a_reply_that_is_lost_at_any_point_of_the_writing_loses_nothing() {
    let (server, scratch) = (family(), Scratch::new());
    scratch.immich(0, &[&server.address]);
    let before = written(&server);
    server.state().log.clear();
    scratch.immich(0, &["--write"]);
    let (whole, requests) = (written(&server), server.state().log.len());
    for lost in (2..=requests).filter(|&number| number < 16 || number == requests) {
        scratch.immich(0, &["--undo"]);
        assert_eq!(written(&server), before, "{lost}");
        scratch.immich(0, &[]);
        server.state().log.clear();
        server.state().loses = Some(lost);
        assert_mentions(&scratch.immich(1, &["--write"]), &["nothing is lost"]);
        server.state().loses = None;
        scratch.immich(0, &["--write"]);
        assert_eq!(written(&server), whole, "{lost}");
    }
}

#[test]
fn refusals_are_named_and_a_rate_limit_is_waited_for() {
    let (server, scratch) = (family(), Scratch::new());
    assert_mentions(&scratch.messages(1, &["immich", &server.address]), &["IMMICH_API_KEY"]);
    let wrong = scratch.command(&["immich", &server.address]).env("IMMICH_API_KEY", "a-wrong-key").output().unwrap();
    let said = String::from_utf8_lossy(&wrong.stderr);
    assert!(said.contains("refused the API key") && !said.contains("a-wrong-key"), "{said}");
    server.state().major = 2;
    assert_mentions(&scratch.immich(1, &[&server.address]), &["Immich 2.2", "3.0 or later"]);
    server.state().major = 3;
    server.state().throttles = 99;
    assert_mentions(&scratch.immich(1, &[&server.address]), &["limits the rate"]);
    server.state().throttles = 3;
    assert_mentions(&scratch.immich(0, &[&server.address]), &["26 assets"]);
}

/// `PHOTOLORE_ASSETS` sets another number, and the times are printed.
#[test]
fn many_assets_take_a_request_for_each_page_apart_from_previews() {
    let count: i64 = std::env::var("PHOTOLORE_ASSETS").map_or(2_100, |count| count.parse().unwrap());
    let (server, scratch) = (StandIn::start(), Scratch::new());
    let start = chrono::DateTime::parse_from_rfc3339("2015-01-01T09:00:00+01:00").unwrap();
    for number in 0..count {
        let time = start + chrono::TimeDelta::minutes(number / 30 * 1440 + number % 30 * 7);
        server.state().upload(&format!("p{number}"), &time.to_rfc3339(), Some((ROME.latitude, ROME.longitude)));
    }
    for (run, pages) in [("first", (count as usize).div_ceil(1000)), ("second", 2)] {
        let begun = Instant::now();
        scratch.immich(0, &[&server.address]);
        let log = std::mem::take(&mut server.state().log);
        let requests = log.iter().filter(|it| !it["address"].as_str().unwrap().contains("thumbnail")).count();
        println!("{run} run: {requests} requests and {} previews in {:.1?}", log.len() - requests, begun.elapsed());
        assert_eq!(requests, pages + 5);
    }
    assert_eq!(scratch.captures(), count as usize);
}

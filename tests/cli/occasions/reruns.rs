//! A run redoes only what has changed, and leaves the graph of a run from nothing.

use crate::support::{Scratch, assert_mentions, graphs::assert_same};
use photolore::sample::{Form, Life, Recipe};
use std::{fs, path::PathBuf};

/// Asserts that the library holds what a new one would, given the same settings and corrections.
#[track_caller]
pub fn assert_as_from_nothing(scratch: &Scratch) {
    for name in ["settings.json", "corrections.json"] {
        if let Ok(bytes) = fs::read(scratch.path("library").join(name)) {
            scratch.write(&format!("fresh/{name}"), bytes);
        }
    }
    scratch.run(&["narrate", "--library", "fresh"]);
    assert_same(&scratch.graph("library"), &scratch.graph("fresh"), "against a run from nothing");
    fs::remove_dir_all(scratch.path("fresh")).unwrap();
}

fn pictures(folder: PathBuf) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.into_iter().flat_map(|path| if path.is_dir() { pictures(path) } else { vec![path] }).collect()
}

fn retold(messages: &str) -> usize {
    let count = messages.split("Found the events of ").nth(1).and_then(|rest| rest.split(' ').next());
    count.map_or(0, |count| count.replace(',', "").parse().unwrap())
}

#[test]
fn new_moved_and_forgotten_photos_change_only_their_own_occasions() {
    const PHOTOS: usize = 1_500;
    let scratch = Scratch::new();
    let life = Life::generate(&Recipe { photos: PHOTOS, years: 1, seed: 3, timing: None });
    life.write(&scratch.path("life"), Form::Jpegs).unwrap();
    let all = pictures(scratch.path("life/photos"));
    let held = [&all[700..704], &all[PHOTOS - 30..]].concat();
    let aside = |at: usize| scratch.path(&format!("held-{at}"));
    held.iter().enumerate().for_each(|(at, path)| fs::rename(path, aside(at)).unwrap());
    let contexts = ["--context", "life/map.osm", "--context", "life/calendar.ics", "--context", "life/track.gpx"];
    assert_eq!(
        retold(&scratch.messages(0, &[&["narrate", "life/photos"], &contexts[..]].concat())),
        PHOTOS - held.len()
    );
    assert_eq!(retold(&scratch.messages(0, &["narrate"])), 0);
    let before = scratch.json(&["events"]);

    held.iter().enumerate().for_each(|(at, path)| fs::rename(aside(at), path).unwrap());
    let count = retold(&scratch.messages(0, &["narrate"]));
    assert!((held.len()..PHOTOS / 3).contains(&count), "{count}");
    assert_as_from_nothing(&scratch);
    let after = scratch.json(&["events"]);
    let is_gone = |old: &&serde_json::Value| after.as_array().unwrap().iter().all(|new| new["id"] != old["id"]);
    let gone: Vec<_> = before.as_array().unwrap().iter().filter(is_gone).collect();
    assert!(!gone.is_empty());
    for old in gone.iter().take(4) {
        let new = &scratch.explained(old["id"].as_str().unwrap())["event"];
        assert!(
            new["start"].as_str() <= old["end"].as_str() && new["end"].as_str() >= old["start"].as_str(),
            "{old} {new}"
        );
    }

    fs::rename(&all[900], all[900].with_file_name("best.jpg")).unwrap();
    all[1_000..1_010].iter().for_each(|path| fs::remove_file(path).unwrap());
    assert_mentions(&scratch.messages(0, &["scan", "life/photos"]), &["1 moved", "10 not found"]);
    // The copy of the records is only a cache.
    fs::write(scratch.path("library/cache/records"), "torn").unwrap();
    scratch.run(&["forget", "--missing"]);
    assert_eq!(retold(&scratch.messages(0, &["narrate"])), 0);
    assert_as_from_nothing(&scratch);
}

#[test]
fn a_changed_or_removed_context_leaves_nothing_behind() {
    let scratch = Scratch::with_sample();
    let map = fs::read_to_string(scratch.path("trip/map.osm")).unwrap();
    scratch.write("trip/map.osm", map.replace("Tasca da Sardinha", "Tasca Nova"));
    assert_mentions(&scratch.run(&["narrate"]), &["Tasca Nova"]);
    assert_as_from_nothing(&scratch);
    scratch.run(&["context", "remove", "map.osm"]);
    assert!(!scratch.run(&["narrate"]).contains("Tasca"));
    assert_as_from_nothing(&scratch);
}

#[test]
fn a_changed_calendar_or_map_retells_only_what_it_touches() {
    const PHOTOS: usize = 1_500;
    let scratch = Scratch::new();
    let life = Life::generate(&Recipe { photos: PHOTOS, years: 1, seed: 3, timing: None });
    life.write(&scratch.path("life"), Form::Jpegs).unwrap();
    scratch.run(&["narrate", "life/photos", "--context", "life/map.osm", "--context", "life/calendar.ics"]);
    let edit = |file: &str, old: &str, new: &str| {
        let text = fs::read_to_string(scratch.path(file)).unwrap();
        assert!(text.contains(old), "{old}");
        scratch.write(file, text.replace(old, new));
        let count = retold(&scratch.messages(0, &["narrate"]));
        assert_as_from_nothing(&scratch);
        count
    };
    let entry = |day: &str| {
        format!("BEGIN:VEVENT\r\nUID:{day}\r\nDTSTART;VALUE=DATE:{day}\r\nSUMMARY:Party\r\nEND:VEVENT\r\nEND:VCALENDAR")
    };
    assert_eq!(edit("life/calendar.ics", "END:VCALENDAR", &entry("19990101")), 0);
    let day = scratch.json(&["photos"])[PHOTOS / 2]["time"].as_str().unwrap()[..10].replace('-', "");
    let count = edit("life/calendar.ics", "END:VCALENDAR", &entry(&day));
    assert!((1..PHOTOS / 3).contains(&count), "{count}");
    let venues = scratch
        .rows("SELECT ?name { ?trip a lore:Occasion . [] lore:subeventOf ?trip ; lore:occursAt/rdfs:label ?name }");
    let count = edit("life/map.osm", &format!("\"{}\"", venues[0]), "\"Somewhere new\"");
    assert!((1..PHOTOS).contains(&count), "{count}");
}

#[test]
fn a_filter_on_time_or_position_gives_the_same_with_and_without_its_index() {
    let scratch = Scratch::with_sample();
    let mut random = fastrand::Rng::with_seed(1);
    let photos = scratch.json(&["photos"]);
    let mut tests = Vec::new();
    for photo in photos.as_array().unwrap().iter().step_by(3) {
        let time = photo["time"].as_str().unwrap();
        let mut relation = || random.choice(["<", "<=", "=", ">=", ">"]).unwrap();
        for (value, kind) in [(time, "dateTime"), (&time[..19], "dateTime"), (&time[..10], "date")] {
            tests.push(format!("?time {} '{value}'^^xsd:{kind}", relation()));
            tests.push(format!("'{value}'^^xsd:{kind} {} ?wall", relation()));
        }
        tests.push(format!("?time {} '{}-09:00'^^xsd:dateTime", relation(), &time[..19]));
        if let Some((north, east)) = photo["latitude"].as_f64().zip(photo["longitude"].as_f64()) {
            tests.push(format!("?north {} {north} && ?east {} {east}", relation(), relation()));
        }
    }
    let body = "?p a lore:Photo ; lore:time ?time ; lore:localTime ?wall ; lore:latitude ?north ; lore:longitude ?east";
    let answer = |tests: &[String]| {
        let parts: Vec<_> =
            tests.iter().map(|test| format!("{{ {body} FILTER ({test}) BIND (\"{test}\" AS ?test) }}")).collect();
        scratch.rows(&format!("SELECT ?test ?p {{ {} }} ORDER BY ?test ?p", parts.join(" UNION ")))
    };
    let answers = || tests.chunks(12).flat_map(answer).collect::<Vec<_>>();
    let indexed = answers();
    fs::remove_file(scratch.path("library/cache/ranges")).unwrap();
    assert!(indexed.len() > 500 && indexed == answers());
}

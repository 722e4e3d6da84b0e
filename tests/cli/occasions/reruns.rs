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

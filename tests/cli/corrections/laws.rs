//! The laws of corrections, under seeded sequences of them on real albums with several cameras in one library.

use crate::support::{Scratch, shared};
use itertools::Itertools;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

type Paths = BTreeSet<String>;

/// Every dated photo as `photos` lists it, by its path.
#[derive(PartialEq)]
struct Story(BTreeMap<String, Value>);

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

impl Story {
    fn of(scratch: &Scratch) -> Self {
        let photos = scratch.json(&["photos"]).as_array().unwrap().clone();
        Self(photos.into_iter().filter(|it| it["time"].is_string()).map(|it| (text(&it["path"]), it)).collect())
    }

    /// A photo's event, passing over parts, and its occasion. Either may be null.
    fn events(&self, path: &str) -> [&Value; 2] {
        let all = self.0[path]["events"].as_array().unwrap();
        let within = all.split(|event| event["is_occasion"] == true).next().unwrap();
        let tag = within.iter().rfind(|event| !event["confidence"].is_null());
        [tag, all.get(within.len())].map(|event| event.unwrap_or(&Value::Null))
    }

    /// The photos that share a photo's event, at level 0, or its occasion, at level 1.
    fn fellows(&self, path: &str, level: usize) -> Paths {
        let id = &self.events(path)[level]["id"];
        self.0.keys().filter(|other| self.events(other)[level]["id"] == *id).cloned().collect()
    }

    /// The events or occasions as sets of photos, without some.
    fn groups(&self, level: usize, without: &Paths) -> BTreeSet<Paths> {
        let kept = self.0.keys().filter(|path| !without.contains(*path)).cloned();
        kept.into_group_map_by(|path| text(&self.events(path)[level]["id"]))
            .into_values()
            .map(Paths::from_iter)
            .collect()
    }

    fn retimed(&self, before: &Self) -> Paths {
        self.0.keys().filter(|path| self.0[*path]["time"] != before.0[*path]["time"]).cloned().collect()
    }
}

/// A correction, with the photos that may change their event and their occasion.
struct Step {
    arguments: Vec<String>,
    movable: [Paths; 2],
}

fn step(story: &Story, random: &mut fastrand::Rng) -> Step {
    let by_time = story.0.keys().sorted_by_key(|path| text(&story.0[*path]["time"])).collect_vec();
    let at = random.usize(..by_time.len());
    let (photo, other) = (by_time[at], by_time[(at + random.usize(1..40)) % by_time.len()]);
    let [event, occasion] = story.events(photo).map(|event| text(&event["id"]));
    let [their_event, their_occasion] = story.events(other).map(|event| text(&event["id"]));
    let (own, whole, none) = (story.fellows(photo, 0), story.fellows(photo, 1), Paths::new());
    let with = |paths: &Paths, level| paths | &story.fellows(other, level);
    let (arguments, movable): (&[&str], _) = match random.usize(..16) {
        0 => (&["rename", &event, "Ours"], [none.clone(), none]),
        1 => (&["confirm", &event], [none.clone(), none]),
        2 => (&["class", &event, ["Dinner", "Shopping"][random.usize(..2)]], [none.clone(), none]),
        3 => (&["place", &event, "There"], [none.clone(), none]),
        4 => (&["reject", &event], [none.clone(), none]),
        5 => (&["split", &event, photo], [own.clone(), own]),
        6 => (&["merge", &event, &their_event], [with(&own, 0), with(&own, 0)]),
        7 | 8 => (&["move", photo, "--to", &their_event], [Paths::from([photo.clone()]), Paths::from([photo.clone()])]),
        9 => (&["confirm", &occasion], [none.clone(), none]),
        10 => (&["rename", &occasion, "Our days"], [none.clone(), none]),
        11 => (&["split", &occasion, photo], [whole.clone(), whole]),
        12 if random.bool() => (&["reject", &occasion], [story.0.keys().cloned().collect(), whole]),
        12 => (&["merge", &occasion, &their_occasion], [with(&whole, 1), with(&whole, 1)]),
        13 => (&["nudge", photo, "+0:03:00"], [none.clone(), none]),
        14 => (&["simultaneous", photo, other], [none.clone(), none]),
        _ => (&["shows", photo, &text(&story.0[photo]["time"])[..19]], [none.clone(), none]),
    };
    Step { arguments: ["correct"].iter().chain(arguments).map(|word| word.to_string()).collect(), movable }
}

/// Only the named clock moves, within its occasion, and those that were repaired may follow it.
fn assert_only_a_clock_moved(before: &Story, after: &Story, clocks: &Value, arguments: &[&str]) {
    let named = arguments.iter().filter(|word| before.0.contains_key(**word)).collect_vec();
    let is_repaired = |device: &Value| {
        clocks.as_array().unwrap().iter().any(|clock| clock["device"] == *device && clock["status"] == "repaired")
    };
    let retimed = after.retimed(before);
    // A zone that was lent by the named camera may go with it.
    let wall = |story: &Story, path: &str| text(&story.0[path]["time"]).chars().take(19).collect::<String>();
    for path in retimed.iter().filter(|path| wall(before, path) != wall(after, path)) {
        let is_named = |named: &&&str| {
            before.0[**named]["device"] == before.0[path]["device"]
                && before.events(named)[1]["id"] == before.events(path)[1]["id"]
        };
        assert!(named.iter().any(is_named) || is_repaired(&before.0[path]["device"]), "{arguments:?} moved {path}");
    }
    let instant = |path: &str| text(&after.0[path]["time"]).parse::<chrono::DateTime<chrono::Utc>>().ok();
    match arguments[1] {
        "shows" => assert!(retimed.is_empty(), "{arguments:?} moved {retimed:?}"),
        "nudge" => assert!(retimed.contains(arguments[2]), "{arguments:?} moved nothing"),
        _ => assert!(instant(named[0]).zip(instant(named[1])).is_none_or(|(a, b)| a == b), "{arguments:?}"),
    }
}

fn check(albums: &[&str], options: &[&str], seeds: std::ops::Range<u64>, steps: usize) {
    let (Some(shared), scratch) = (shared("albums"), Scratch::new()) else { return };
    let folders = albums.iter().map(|album| format!("{}/{album}/photos", shared.display())).collect_vec();
    let folders = folders.iter().map(String::as_str).collect_vec();
    scratch.run(&[&["narrate"], &folders[..], options].concat());
    let mut made = 0;
    for seed in seeds.clone() {
        let (mut random, mut history) = (fastrand::Rng::with_seed(seed), vec![Story::of(&scratch)]);
        for _ in 0..steps {
            let (before, clocks) = (history.last().unwrap(), scratch.json(&["clocks"]));
            let Step { arguments, movable } = step(before, &mut random);
            let arguments = arguments.iter().map(String::as_str).collect_vec();
            let (output, after) = (scratch.output(&arguments), Story::of(&scratch));
            let context = format!("seed {seed}: {arguments:?}\n{}", scratch.run(&["correct", "list"]));
            if !output.status.success() {
                let reason = String::from_utf8_lossy(&output.stderr);
                assert!(output.status.code() == Some(1) && after == *before, "{context}{reason}");
                continue;
            }
            if ["nudge", "simultaneous", "shows"].contains(&arguments[1]) {
                assert_only_a_clock_moved(before, &after, &clocks, &arguments);
            } else {
                assert_eq!(after.retimed(before), Paths::new(), "{context}");
                for (level, movable) in movable.iter().enumerate() {
                    let changed = &before.groups(level, movable) ^ &after.groups(level, movable);
                    assert!(changed.is_empty(), "{context}{changed:#?}");
                }
            }
            history.push(after);
        }
        made += history.len() - 1;
        history.pop();
        while let Some(before) = history.pop() {
            scratch.run(&["correct", "undo"]);
            assert!(Story::of(&scratch) == before, "seed {seed}: undoing correction {}", history.len() + 1);
        }
    }
    assert!(2 * made >= steps * seeds.count(), "only {made} corrections were accepted");
}

#[test]
fn a_correction_changes_only_what_it_names() {
    check(&["icme-2011", "italy-2021"], &[], 0..2, 10);
}

#[test]
#[ignore = "needs the image model"]
fn a_correction_changes_only_what_it_names_where_pictures_repair_clocks() {
    let albums = ["icme-2011", "mthood-hike-2014", "uk-ireland-2017", "italy-2021", "japan-2024"];
    check(&albums, &["--vision"], 0..4, 14);
}

//! How far each correction reaches, and what undoing one does to the others.

use crate::{
    occasions::{Diary, occasions},
    support::{LONDON, ROME, Scratch, assert_mentions, north},
};

fn trip() -> Scratch {
    let scratch = Scratch::new();
    Diary::at_home(&["One"], LONDON).away("One", "2023-09-10", 4, Some(ROME)).narrated(&[], &scratch);
    scratch
}

#[test]
fn a_moved_photo_leaves_its_new_event_its_title_place_and_day() {
    let scratch = Scratch::with_sample();
    let castle = || scratch.explained("Castelo")["event"].clone();
    let (before, tags) = (castle(), scratch.tags());
    scratch.run(&["correct", "move", "IMG_0005.jpg", "--to", "Castelo"]);
    scratch.run(&["correct", "confirm", "Castelo"]);
    let after = castle();
    assert_eq!(after["photos"], before["photos"].as_u64().unwrap() + 1);
    assert_eq!([&after["label"], &after["place"]], [&before["label"], &before["place"]]);
    assert_eq!(scratch.listed("IMG_0005.jpg")["events"][1]["label"], "Saturday 18 May 2024");
    assert_eq!(scratch.tags().len(), tags.len());
    assert_mentions(&scratch.messages(1, &["correct", "move", "IMG_0005.jpg", "--to", "Castelo"]), &["already has"]);
}

#[test]
fn another_class_keeps_the_venue() {
    let scratch = Scratch::with_sample();
    scratch.run(&["correct", "class", "Castelo", "Shopping"]);
    assert_eq!(scratch.listed("IMG_0011.jpg")["events"][0]["place"], "Castelo das Gaivotas");
}

#[test]
fn the_runner_up_of_a_rejected_class_is_not_checked() {
    let scratch = Scratch::with_sample();
    scratch.run(&["correct", "reject", "Castelo"]);
    assert_eq!(scratch.explained("IMG_0011.jpg")["event"]["is_corrected"], false);
}

#[test]
fn a_confirmed_trip_takes_no_photo_that_was_there_before() {
    let scratch = trip();
    scratch.run(&["correct", "rename", "Rome, September 2023", "Ours"]);
    scratch.run(&["correct", "confirm", "Ours"]);
    scratch.run(&["correct", "home", "48.2", "16.37", "--from", "2023-09-01", "--to", "2023-09-20"]);
    assert!(occasions(&scratch).contains(&"Ours: 80".to_owned()), "{:?}", occasions(&scratch));
}

#[test]
fn rejected_days_can_be_merged_into_an_occasion_again() {
    let scratch = trip();
    scratch.run(&["correct", "split", "Rome, September 2023", "One/P09111000.jpg"]);
    let first = scratch.json(&["events", "--occasions"])[0]["id"].as_str().unwrap().to_owned();
    scratch.run(&["correct", "reject", &first]);
    scratch.run(&["correct", "merge", "Sunday 10 September 2023", "Rome, September 2023"]);
    assert_eq!(occasions(&scratch), ["Rome, September 2023: 80"]);
    scratch.run(&["correct", "reject", "Rome, September 2023"]);
    scratch.run(&["correct", "merge", "Monday 11 September 2023", "Tuesday 12 September 2023"]);
    assert_eq!(occasions(&scratch), ["Rome, September 2023: 40"]);
}

#[test]
fn a_day_keeps_its_name_as_an_occasion_and_returns_to_its_trip() {
    let scratch = trip();
    scratch.run(&["correct", "rename", "Monday 11 September 2023", "The big day"]);
    scratch.run(&["correct", "class", "The big day", "wedding"]);
    assert_eq!(occasions(&scratch), ["Rome, September 2023: 80", " The big day: 20"]);
    scratch.run(&["correct", "reject", "The big day"]);
    assert_eq!(occasions(&scratch), ["Rome, September 2023: 80"]);
}

#[test]
fn undoing_what_a_later_correction_builds_on_asks_for_a_choice() {
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T10:00:00", 3, ROME, None);
    scratch.visit("2024-06-01T16:00:00", 3, north(5_000.0), None);
    scratch.narrate("vacation", &[]);
    let correct = || {
        scratch.run(&["correct", "merge", "01-1000.jpg", "01-1600.jpg"]);
        scratch.run(&["correct", "rename", "01-1000.jpg", "All day"]);
    };
    correct();
    assert_mentions(&scratch.messages(1, &["correct", "undo", "1"]), &["2, ", "All day", "--with-later", "--alone"]);
    assert_eq!(scratch.run(&["correct", "undo", "1", "--with-later"]).lines().count(), 2);
    assert_eq!(scratch.tags().len(), 2);
    correct();
    scratch.run(&["correct", "undo", "1", "--alone"]);
    assert_eq!(scratch.explained("All day")["event"]["photos"], 6);
}

#[test]
fn a_dry_run_says_what_would_change_and_changes_nothing() {
    let scratch = trip();
    let said = scratch.run(&["correct", "nudge", "One/P09111000.jpg", "+4:47", "--dry-run"]);
    assert_mentions(&said, &["moves 80 photos of One forward by 4 h 47 min"]);
    assert_eq!(scratch.run(&["correct", "export"]).trim(), "[]");
}

#[test]
fn a_label_is_limited_in_characters() {
    let scratch = Scratch::with_sample();
    scratch.run(&["correct", "rename", "IMG_0005.jpg", &"祭".repeat(500)]);
    assert_mentions(
        &scratch.messages(1, &["correct", "rename", "IMG_0005.jpg", &"a".repeat(501)]),
        &["500 characters"],
    );
}

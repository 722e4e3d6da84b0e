//! A library that keeps itself up to date, and is shown meanwhile.

use super::Served;
use crate::support::{ROME, Scratch, assert_mentions, files::calendar};
use std::{fs, io::Write, process::Command, thread, time::Duration};

#[track_caller]
fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let came = (0..600).any(|_| {
        thread::sleep(Duration::from_millis(100));
        holds()
    });
    assert!(came, "never: {what}");
}

#[test]
fn new_photos_and_context_reach_the_pages_and_the_kept_exports() {
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T20:00:00", 3, ROME, None);
    scratch.write("photos/broken.jpg", "no picture");
    let served = Served::start(&scratch, &["--watch", "photos"]);
    eventually("the first story", || served.page("/").contains("3 photos"));
    eventually("its warnings", || served.page("/activity").contains("broken.jpg"));
    scratch.run(&["export", "csv", "--output", "photos.csv", "--keep"]);
    let exported = || fs::read_to_string(scratch.path("photos.csv")).unwrap();

    scratch.visit("2024-06-02T20:00:00", 2, ROME, None);
    eventually("the new photos", || served.page("/").contains("5 photos") && exported().lines().count() == 6);
    scratch.write("diary.ics", calendar(&[]));
    scratch.run(&["context", "add", "diary.ics"]);
    scratch.write(
        "diary.ics",
        calendar(&["DTSTART:20240602T175000Z|DTEND:20240602T190000Z|SUMMARY:Dinner with the choir"]),
    );
    eventually("the new entry", || exported().contains("Dinner with the choir"));
    assert_mentions(&scratch.run(&["kept"]), &["1  export csv --output photos.csv"]);
    assert!(scratch.run(&["kept", "--remove", "1"]).is_empty());
    assert_mentions(&scratch.messages(1, &["export", "csv", "--keep"]), &["--output"]);
}

#[test]
fn during_a_run_the_last_story_is_shown_and_a_correction_made_then_is_kept() {
    let scratch = Scratch::with_sample();
    let served = Served::start(&scratch, &[]);
    // A run waits at this calendar for as long as nothing is written to it.
    let path = scratch.path("trip/calendar.ics");
    let text = fs::read(&path).unwrap();
    fs::remove_file(&path).unwrap();
    assert!(Command::new("mkfifo").arg(&path).status().unwrap().success());
    scratch.visit("2024-06-01T20:00:00", 3, ROME, None);
    let mut run = scratch.command(&["narrate", "photos"]).stdout(std::process::Stdio::null()).spawn().unwrap();
    let mut pipe = fs::File::options().write(true).open(&path).unwrap();
    fs::rename(scratch.write("calendar.ics", &text), &path).unwrap();

    assert_mentions(&served.page("/"), &["32 photos", "<progress"]);
    assert_eq!(scratch.rows("SELECT (COUNT(*) AS ?n) { ?photo a lore:Photo }"), ["32"]);
    let event = scratch.event_id("Castelo");
    let answer = served.submit("/correct", &[("action", "rename"), ("event", &event), ("label", "On the ramparts")]);
    assert_eq!(answer.status, 303, "{}", answer.text);
    drop(pipe.write_all(&text));
    drop(pipe);
    assert!(run.wait().unwrap().success());
    assert_mentions(&served.page("/"), &["35 photos"]);
    assert_mentions(&scratch.run(&["events"]), &["On the ramparts"]);
    assert!(!scratch.path("library/.draft").exists());
}

#[test]
fn a_server_starts_with_no_library_and_shows_it_grow() {
    let scratch = Scratch::new();
    let served = Served::start(&scratch, &[]);
    assert_mentions(&served.page("/"), &["No story yet", "refresh"]);
    scratch.visit("2024-06-01T20:00:00", 3, ROME, None);
    scratch.run(&["narrate", "photos"]);
    assert_mentions(&served.page("/"), &["3 photos"]);
}

//! Corrections through forms, and other commands beside the server.

use super::{Served, encoded, found};
use crate::support::{Scratch, assert_mentions};
use std::{
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

type Fields<'a> = &'a [(&'a str, &'a str)];

/// What the list's forms call the corrections, the latest first.
fn tokens(served: &Served) -> Vec<String> {
    found(r#"name="correction" value="(\w+)""#, &served.page("/corrections"))
}

#[test]
fn a_form_is_refused_once_its_event_has_changed_and_not_before() {
    let scratch = Scratch::with_sample();
    let served = Served::start(&scratch, &[]);
    let page = served.page(&format!("/event/{}/why", scratch.event_id("Castelo")));
    let seen = found(r#"name="event" value="([^"]+)""#, &page).remove(0).replace("&#x2f;", "/");
    let confirm = || served.submit("/correct", &[("action", "confirm"), ("event", &seen)]).status;
    scratch.run(&["correct", "rename", "Café", "Another event"]);
    assert_eq!(confirm(), 303);
    scratch.run(&["correct", "class", "Castelo", "Shopping"]);
    assert_eq!(confirm(), 409);
    assert_eq!(tokens(&served).len(), 3);
}

#[test]
fn merge_and_move_offer_no_event_of_another_year() {
    let scratch = Scratch::with_two_cameras();
    let served = Served::start(&scratch, &[]);
    let trip = served.page(&format!("/event/{}/why", scratch.event_id("Lisbon, May 2024")));
    let photo = served.page(&format!("/photo/{}", scratch.photo_id("IMG_0002.jpg")));
    assert!(!trip.contains("2023") && !photo.contains("2023"));
    assert_mentions(&photo, &["18 May 2024"]);
}

#[test]
fn every_correction_can_be_made_and_undone() {
    let scratch = Scratch::with_two_cameras();
    let served = Served::start(&scratch, &[]);
    let story = || (scratch.json(&["events"]), scratch.json(&["photos"]));
    let before = story();
    let [castle, lunch] = ["Castelo", "Café"].map(|words| scratch.event_id(words));
    let [phone, compact] = ["IMG_0011.jpg", "DSC_1.jpg"].map(|name| scratch.photo_id(name));
    let forms: [(&str, Fields, &str); 12] = [
        ("rename", &[("event", &castle), ("label", "Ramparts")], "Ramparts"),
        ("class", &[("event", &castle), ("class", "Shopping"), ("place", "Quiosque")], "shopping"),
        ("place", &[("event", &castle), ("place", "")], "no venue"),
        ("confirm", &[("event", &castle)], "is right"),
        ("reject", &[("event", &castle)], "is wrong"),
        ("merge", &[("events", &castle), ("events", &lunch)], "are one"),
        ("split", &[("event", &castle), ("photo", &phone)], "IMG_0011.jpg"),
        ("move", &[("event", &lunch), ("photos", &phone), ("photos", &compact)], "2 photos"),
        (
            "home",
            &[("latitude", "38.7"), ("longitude", "-9.1"), ("from", "2020-01-01"), ("to", "")],
            "since 1 January 2020",
        ),
        (
            "offset",
            &[("device", &compact), ("clock", "fast"), ("days", ""), ("hours", "1"), ("seconds", "5")],
            "1 h 5 s ahead",
        ),
        ("simultaneous", &[("photo", &compact), ("other", "IMG_0011.jpg")], "one moment"),
        ("shows", &[("photo", &compact), ("time", "2024-05-18T10:50")], "9 min behind"),
    ];
    for (action, fields, words) in forms {
        let back = format!("/event/{castle}");
        let answer = served.submit("/correct", &[&[("action", action), ("back", &back)], fields].concat());
        assert_eq!(answer.status, 303, "{action}: {}", answer.text);
        // The event may have another identifier by now.
        assert_mentions(&served.page(answer.header("Location")), &["Noted: ", words]);
        assert!(action == "home" || story() != before, "{action} changed nothing");
        assert_eq!(served.submit("/undo", &[("correction", &tokens(&served)[0])]).status, 303);
    }
    assert_eq!(story(), before);
}

#[test]
fn a_bad_form_or_a_second_undo_changes_nothing() {
    let scratch = Scratch::with_sample();
    let served = Served::start(&scratch, &[]);
    for (fields, words) in [
        (&[("action", "class"), ("event", "Castelo"), ("class", "Diner")][..], "no class `Diner`"),
        (&[("action", "offset"), ("device", "Sample Phone"), ("hours", "1,5")], "`1,5` is no number of hours"),
        (&[("action", "nudge"), ("photo", "IMG_0011.jpg"), ("hours", "")], "how far the clock was"),
        (&[("action", "burn")], "burn"),
        (&[("action", "rename"), ("event", "Castelo")], "label"),
    ] {
        let answer = served.submit("/correct", fields);
        assert_eq!(answer.status, 400);
        assert_mentions(&answer.text, &[words]);
    }
    scratch.run(&["correct", "rename", "Castelo", "First"]);
    scratch.run(&["correct", "rename", "Café", "Second"]);
    let first = tokens(&served).remove(1);
    let undo = || served.submit("/undo", &[("correction", &first)]).status;
    assert_eq!([undo(), undo()], [303, 409]);
    assert_mentions(&scratch.run(&["correct", "list"]), &["Second"]);
}

#[test]
fn the_review_queue_starts_with_the_least_certain_and_shrinks() {
    let scratch = Scratch::with_sample();
    let served = Served::start(&scratch, &[]);
    let page = served.page("/review");
    let shares: Vec<u8> = found(r"(\d+)% sure", &page).iter().map(|share| share.parse().unwrap()).collect();
    assert!(shares.is_sorted() && shares.first() < shares.last(), "{shares:?}");
    let events = |page: &str| found(r#"<h2><a href="/event/(\w+)""#, page);
    let first = events(&page).remove(0);
    served.submit("/correct", &[("action", "confirm"), ("event", &first)]);
    let left = events(&served.page("/review"));
    assert!(left.len() == shares.len() - 1 && !left.contains(&first), "{left:?}");
}

#[test]
fn commands_write_while_clients_read_without_pause() {
    let scratch = Scratch::with_sample();
    let (served, is_done) = (Served::start(&scratch, &[]), AtomicBool::new(false));
    let count =
        format!("/sparql?{}", encoded(&[("query", "SELECT (COUNT(*) AS ?n) { ?photo lore:witnesses ?event }")]));
    let id = scratch.event_id("Castelo");
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for _ in (0..5_000).take_while(|_| !is_done.load(Ordering::Relaxed)) {
                    // On a slow machine the library may be busy, but it is never seen half changed.
                    let answer = served.get(&count, &[("Accept", "text/csv")]);
                    assert!(answer.text == "n\r\n32\r\n" || answer.status == 503, "{}", answer.text);
                }
            });
        }
        for label in ["One", "Two", "Three"] {
            scratch.run(&["correct", "rename", &id, label]);
            assert_mentions(&served.page(&format!("/event/{id}")), &[&format!("<h1>{label}</h1>")]);
        }
        is_done.store(true, Ordering::Relaxed);
    });
}

#[test]
fn a_page_says_that_the_library_is_busy_and_then_recovers() {
    use photolore::library::{Access, Library};
    let scratch = Scratch::with_sample();
    let served = Served::start(&scratch, &[]);
    let writer = Library::open(&scratch.path("library"), Access::Write, std::sync::Arc::new(())).unwrap();
    let answer = served.get("/", &[("Accept", "text/html")]);
    assert_eq!((answer.status, answer.header("Retry-After")), (503, "2"));
    assert_mentions(&answer.text, &["busy", "http-equiv=\"refresh\""]);
    drop(writer);
    assert_mentions(&served.page("/"), &["Lisbon"]);
}

#[test]
fn a_correction_whose_photos_are_gone_is_shown_to_apply_to_nothing() {
    let scratch = Scratch::with_sample();
    scratch.run(&["correct", "rename", "IMG_0032.jpg", "Homeward"]);
    let served = Served::start(&scratch, &[]);
    assert!(!served.get("/corrections", &[]).text.contains("applies to nothing"));
    scratch.run(&["forget", "trip/photos/IMG_0032.jpg"]);
    assert_mentions(&served.get("/corrections", &[]).text, &["applies to nothing"]);
}

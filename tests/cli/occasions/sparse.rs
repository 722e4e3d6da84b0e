//! Trips in libraries with few photos, few positions or no times.

use super::{Diary, PARIS, VIENNA, every, extents, occasions};
use crate::support::{LONDON, ROME, Scratch, assert_mentions};
use photolore::{model::Position, sample::offset};
use regex::Regex;

const DUBLIN: Position = Position { latitude: 53.350, longitude: -6.260 };

/// A photo at home on the first of each month of 2023.
fn seldom_at_home() -> Diary {
    let days: Vec<_> = (1..=12).map(|month| format!("2023-{month:02}-01")).collect();
    Diary::default().on(&days, 1, LONDON)
}

fn found(diary: Diary) -> Vec<String> {
    let scratch = Scratch::new();
    diary.narrated(&[], &scratch);
    extents(&scratch)
}

#[test]
fn a_pause_in_one_distant_place_does_not_end_a_trip() {
    let scratch = Scratch::new();
    seldom_at_home().on(&["2023-05-05", "2023-05-06", "2023-05-18"], 5, ROME).narrated(&[], &scratch);
    assert_eq!(extents(&scratch), ["Trip 2023-05-05 2023-05-18 15"]);
    let explained = scratch.run(&["explain", "Rome, May"]);
    assert_mentions(&explained, &["reach 1400 km from home", "pauses for 11 days", "end - start >= 20 h"]);
}

#[test]
fn two_weekends_at_one_place_near_home_are_two_trips() {
    let days = ["2023-05-06", "2023-05-07", "2023-05-13", "2023-05-14"];
    let trips = found(seldom_at_home().on(&days, 5, offset(LONDON, 90_000.0, 0.0)));
    assert_eq!(trips, ["Trip 2023-05-06 2023-05-07 10", "Trip 2023-05-13 2023-05-14 10"]);
}

#[test]
fn a_few_days_between_two_places_are_spent_at_home_if_it_lies_on_the_way() {
    let after_rome =
        |next| found(seldom_at_home().on(&every(1, 3, "2023-05-05"), 5, ROME).on(&every(1, 2, "2023-05-10"), 5, next));
    assert_eq!(after_rome(DUBLIN), ["Trip 2023-05-05 2023-05-07 15", "Trip 2023-05-10 2023-05-11 10"]);
    assert_eq!(after_rome(VIENNA), ["Trip 2023-05-05 2023-05-11 25"]);
}

#[test]
fn one_day_far_away_is_a_trip_and_no_day_out_however_few_its_photos() {
    let trips = found(seldom_at_home().on(&["2023-03-10"], 3, ROME).on(&["2023-09-10"], 1, VIENNA));
    assert_eq!(trips, ["Trip 2023-03-10 2023-03-10 3", "Trip 2023-09-10 2023-09-10 1"]);
}

#[test]
fn a_picture_from_a_strangers_camera_is_no_trip() {
    let mut diary = seldom_at_home();
    diary.add("Other", "2023-03-10T12:00:00".parse().unwrap(), Some(ROME));
    assert_eq!(found(diary), [""; 0]);
}

#[test]
fn two_positions_among_a_few_quiet_days_make_a_trip() {
    let mut diary = Diary::at_home(&["One"], LONDON);
    diary.0.retain(|row| !row.contains(",2023:05:1"));
    let diary = diary.on(&["2023-05-12", "2023-05-17"], 1, ROME).filed("DCIM", &every(1, 4, "2023-05-13"), 1, None);
    assert_eq!(found(diary), ["Trip 2023-05-12 2023-05-17 6"]);
}

#[test]
fn one_position_carries_over_to_the_next_days_of_a_camera_that_is_seldom_used() {
    let diary = seldom_at_home().on(&["2023-05-12"], 1, ROME).filed("DCIM", &every(2, 4, "2023-05-13"), 2, None);
    assert_eq!(found(diary), ["Trip 2023-05-12 2023-05-19 9"]);
}

#[test]
fn another_device_takes_up_a_stay_after_a_pause() {
    let diary = seldom_at_home().on(&["2023-05-05"], 5, ROME).away("Camera", "2023-05-12", 2, Some(ROME));
    assert_eq!(found(diary), ["Trip 2023-05-05 2023-05-13 45"]);
}

#[test]
fn a_gathering_needs_people() {
    let alone = seldom_at_home().on(&["2023-06-10"], 40, LONDON).on(&["2023-07-10"], 3, LONDON);
    assert_eq!(found(alone), ["Occasion 2023-06-10 2023-06-10 40"]);
    let mut together = seldom_at_home();
    for guest in ["A", "B", "C", "D"] {
        together = together.away(guest, "2023-06-10", 1, Some(LONDON));
    }
    assert_eq!(found(together), ["Gathering 2023-06-10 2023-06-10 80"]);
}

#[test]
fn a_few_photos_without_positions_in_a_sparse_year_are_no_occasion() {
    let diary = Diary::default().filed("DCIM", &["2005-02-10", "2005-05-07", "2005-05-09", "2005-11-01"], 4, None);
    assert_eq!(found(diary.filed("DCIM", &every(1, 5, "2005-08-01"), 3, None)), ["Trip 2005-08-01 2005-08-05 15"]);
}

#[test]
fn dates_without_times_give_the_same_trips_with_their_places() {
    let scratch = Scratch::new();
    let mut diary = seldom_at_home().on(&every(1, 3, "2023-05-05"), 5, ROME).on(&every(1, 2, "2023-10-10"), 5, PARIS);
    let time = Regex::new(" [0-9:]{8},").unwrap();
    diary.0.iter_mut().for_each(|row| *row = time.replace(row, ",").into_owned());
    diary.narrated(&[], &scratch);
    assert_eq!(occasions(&scratch), ["Rome, May 2023: 15", "Paris, October 2023: 10"]);
    assert_eq!(extents(&scratch), ["Trip 2023-05-05 2023-05-07 15", "Trip 2023-10-10 2023-10-11 10"]);
    let in_october = scratch.json(&["events", "--occasions", "--from", "2023-10-11", "--to", "2023-10-11"]);
    assert_eq!(in_october[0]["town"], "Paris");
    assert!(scratch.json(&["photos"]).as_array().unwrap().iter().all(|photo| photo["time"].is_null()));
}

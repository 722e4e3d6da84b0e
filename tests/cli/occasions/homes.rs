//! Which places are homes, and when.

use super::{Diary, PARIS, VIENNA, every, extents};
use crate::support::{LONDON, ROME, Scratch, assert_mentions};
use photolore::sample::offset;

/// Each home as its kind, rounded latitude and dates.
fn homes(scratch: &Scratch) -> Vec<String> {
    let line = |home: &serde_json::Value| {
        let text = |field: &str| home[field].as_str().unwrap_or("open");
        format!("{} {:.1} {} {}", text("kind"), home["latitude"].as_f64().unwrap(), text("from"), text("to"))
    };
    scratch.json(&["homes"]).as_array().unwrap().iter().map(line).collect()
}

#[test]
fn a_home_with_two_days_of_photos_a_year_outlasts_holidays_with_many() {
    let scratch = Scratch::new();
    let mut diary = Diary::default().on(&every(170, 13, "2005-01-10"), 4, LONDON);
    for year in 2005..2011 {
        diary = diary.on(&every(1, 10, &format!("{year}-08-01")), 6, ROME);
    }
    diary.narrated(&[], &scratch);
    assert_eq!(homes(&scratch), ["main 51.5 2005-01-10 2010-08-12"]);
    let holidays: Vec<_> = (2005..2011).map(|year| format!("Trip {year}-08-01 {year}-08-10 60")).collect();
    assert_eq!(extents(&scratch), holidays);
    assert_mentions(&scratch.run(&["homes"]), &["London", "photos on 13 days in 13 months"]);
}

#[test]
fn a_place_for_every_summer_is_no_home_although_nothing_else_is_photographed() {
    let scratch = Scratch::new();
    let summers = (2005..2015).flat_map(|year| every(1, 14, &format!("{year}-08-01")));
    Diary::default().on(&summers.collect::<Vec<_>>(), 2, ROME).narrated(&[], &scratch);
    assert_mentions(&scratch.run(&["homes"]), &["no home", "correct home"]);
    assert_eq!(extents(&scratch).len(), 10);
}

#[test]
fn four_months_abroad_are_a_trip_and_a_year_is_a_home() {
    let scratch = Scratch::new();
    let diary = Diary::default().on(&every(3, 120, "2018-01-01"), 1, LONDON).on(&every(3, 40, "2019-01-01"), 1, ROME);
    let diary = diary.on(&every(3, 120, "2019-05-01"), 1, LONDON).on(&every(3, 120, "2020-05-01"), 1, VIENNA);
    diary.on(&every(3, 120, "2021-05-01"), 1, LONDON).narrated(&[], &scratch);
    assert_eq!(extents(&scratch), ["Trip 2019-01-01 2019-04-28 40"]);
    let expected =
        ["main 51.5 2018-01-01 2020-04-22", "main 48.2 2020-05-01 2021-04-23", "main 51.5 2021-05-01 2022-04-23"];
    assert_eq!(homes(&scratch), expected);
}

#[test]
fn a_visit_to_the_former_home_is_a_trip_soon_after_a_move() {
    let scratch = Scratch::new();
    let diary = Diary::default().on(&every(3, 120, "2018-01-01"), 1, LONDON).on(&every(3, 7, "2019-01-01"), 1, PARIS);
    diary.on(&every(1, 3, "2019-01-22"), 4, LONDON).on(&every(3, 100, "2019-01-28"), 1, PARIS).narrated(&[], &scratch);
    assert_eq!(extents(&scratch), ["Trip 2019-01-22 2019-01-24 12"]);
}

#[test]
fn a_move_within_a_town_and_a_house_for_weekends_are_found() {
    let scratch = Scratch::new();
    let weekends = [every(7, 50, "2019-01-05"), every(7, 50, "2019-01-06")].concat();
    let diary = Diary::default().on(&every(3, 120, "2018-01-01"), 1, offset(LONDON, 15_000.0, 0.0));
    let diary = diary.on(&every(7, 52, "2019-01-02"), 1, LONDON).on(&every(7, 52, "2019-01-04"), 1, LONDON);
    diary.on(&weekends, 3, offset(LONDON, 110_000.0, 0.0)).narrated(&[], &scratch);
    let expected =
        ["main 51.6 2018-01-01 2018-12-24", "main 51.5 2019-01-02 2019-12-27", "second 52.5 2019-01-05 2019-12-15"];
    assert_eq!(homes(&scratch), expected);
    assert_eq!(extents(&scratch), [""; 0]);
}

#[test]
fn a_stated_home_takes_the_place_of_the_found_one_on_its_days() {
    let scratch = Scratch::new();
    Diary::at_home(&["One"], LONDON).narrated(&[], &scratch);
    scratch.run(&["correct", "home", "48.86", "2.35", "--from", "2023-07-01"]);
    assert_eq!(homes(&scratch), ["main 51.5 2023-01-01 2023-06-30", "stated 48.9 2023-07-01 open"]);
    assert_eq!(scratch.json(&["homes"])[1]["town"], "Paris");
}

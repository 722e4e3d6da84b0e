//! Trips in a generated library, beside the two baselines.

use crate::support::Scratch;
use photolore::sample::{Form, Life, Recipe};
use std::path::Path;

#[test]
fn trips_are_found_better_than_by_gaps_or_by_distance() {
    let life = Life::generate(&Recipe { photos: 12_000, years: 4, seed: 7, timing: None });
    assert!((life.share_without_gps() - 0.4).abs() < 0.02);
    // This library is thin, and short trips show little. The benchmark measures the full one.
    assert_trips_found(&life, 2021, 0.75);
}

#[test]
fn trips_are_found_in_an_uneven_library() {
    assert_trips_found(&Life::generate_uneven(&Recipe { photos: 12_000, years: 6, seed: 7, timing: None }), 2019, 0.75);
}

fn assert_trips_found(life: &Life, first_year: u16, least_f1: f64) {
    let scratch = Scratch::new();
    life.write(&scratch.path("life"), Form::Tables).unwrap();
    let tables: Vec<_> = (first_year..2025).map(|year| format!("life/photos/{year}.csv")).collect();
    let arguments = ["narrate", "--context", "life/calendar.ics"].into_iter().chain(tables.iter().map(String::as_str));
    let printed = scratch.run(&arguments.collect::<Vec<_>>());
    assert!((20..100).contains(&printed.lines().count()), "{printed}");
    let photos = scratch.json(&["photos"]);
    assert_eq!(photos.as_array().unwrap().len(), 12_000);
    let found = photos.as_array().unwrap().iter().filter_map(|photo| {
        let outermost = photo["events"].as_array()?.last()?;
        let is_trip = outermost["types"].as_array()?.contains(&"Trip".into());
        is_trip.then_some((Path::new(photo["path"].as_str()?), outermost["id"].as_str()?))
    });
    let (ours, baselines) = (life.score(found), [life.score_by_gaps(), life.score_by_distance()]);
    assert!(ours.trips >= 20 && ours.f1() >= least_f1, "{ours:?}");
    assert!(baselines.iter().all(|other| 1.0 - ours.f1() <= (1.0 - other.f1()) / 2.0), "{ours:?} {baselines:?}");
}

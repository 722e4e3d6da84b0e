//! What is learnt: weights from labelled libraries, and kinds from the user's corrections.

use crate::support::{ROME, Scratch, assert_mentions, files::map, north};
use std::fs;

/// A library of ten days, each with two visits that lie some minutes apart. Returns its row in the table of libraries.
fn labelled(owner: &str, minutes: u32, is_one_event: bool) -> (Scratch, String) {
    let scratch = Scratch::new();
    let mut truth = String::from("file,segment\n");
    for day in 10..20 {
        for (visit, start) in [0, 10 + minutes].into_iter().enumerate() {
            let clock = |minute: u32| (10 + minute / 60, minute % 60);
            let (hour, minute) = clock(start);
            scratch.visit(&format!("2024-06-{day}T{hour}:{minute:02}:00"), 2, ROME, None);
            for (hour, minute) in [start, start + 10].map(clock) {
                truth += &format!("{day}-{hour}{minute:02}.jpg,{day}-{}\n", if is_one_event { 0 } else { visit });
            }
        }
    }
    scratch.narrate("vacation", &[]);
    let row =
        format!("{},{},{owner}\n", scratch.path("library").display(), scratch.write("truth.csv", truth).display());
    (scratch, row)
}

/// The segment F1 of each library with its owner left out, and the weight `join`.
fn fitted(rows: &[&str]) -> (Vec<f64>, f64) {
    let scratch = Scratch::new();
    scratch.write("libraries.csv", format!("library,truth,owner\n{}", rows.concat()));
    let left_out = scratch.json(&["eval", "libraries.csv", "--fit", "weights.csv"]);
    let weights = fs::read_to_string(scratch.path("weights.csv")).unwrap();
    let join = weights.lines().find_map(|line| line.strip_prefix("join,")).unwrap().parse().unwrap();
    (left_out.as_array().unwrap().iter().map(|row| row["segment_f1"].as_f64().unwrap()).collect(), join)
}

#[test]
fn fitting_follows_the_truth_and_measures_each_owner_by_the_others() {
    let (_ann, joins) = labelled("ann", 60, true);
    let (_ben, also_joins) = labelled("ben", 60, true);
    let (_cai, splits) = labelled("cai", 60, false);
    let (_dev, also_splits) = labelled("dev", 60, false);
    let (joining, join_high) = fitted(&[&joins, &also_joins]);
    let (splitting, join_low) = fitted(&[&splits, &also_splits]);
    assert_eq!([joining, splitting], [[1.0, 1.0], [1.0, 1.0]]);
    assert!(join_high > join_low, "{join_high} {join_low}");
    // Each is told with the habits of the other, and never with their own.
    let (disagreeing, _) = fitted(&[&joins, &splits]);
    assert!(disagreeing.iter().all(|f1| *f1 < 0.7), "{disagreeing:?}");
}

#[test]
fn a_faulty_table_of_libraries_is_refused_with_its_cause() {
    let (scratch, row) = labelled("ann", 60, true);
    for (table, cause) in [
        ("library,owner\nlibrary,ann\n".to_owned(), "no `truth` column"),
        ("library,truth\n".to_owned(), "lists no library"),
        ("library,truth\nnowhere,truth.csv\n".to_owned(), "line 2"),
        ("library,truth\nphotos,truth.csv\n".to_owned(), "line 2"),
        (format!("library,truth,owner\n{row}{row}"), "twice"),
    ] {
        scratch.write("libraries.csv", table);
        assert_mentions(&scratch.messages(1, &["eval", "libraries.csv", "--fit", "weights.csv"]), &[cause]);
    }
    assert!(!scratch.path("weights.csv").exists() && !scratch.path("photos/graph").exists());
}

#[test]
fn a_true_venue_may_exclude_a_longer_name() {
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T13:00:00", 2, ROME, None);
    scratch.write("map.osm", map(&[(ROME, "amenity=restaurant|name=Da Lia Express")]));
    scratch.narrate("vacation", &["map.osm"]);
    scratch.write("truth.csv", "file,venue\n01-1300.jpg,Da Lia(?! Express)\n01-1310.jpg,da lia\n");
    let measures = &scratch.json(&["eval", "truth.csv"])[0];
    assert_eq!([&measures["venues_right"], &measures["venues_wrong"]], [1, 1]);
}

#[test]
fn a_correction_teaches_what_a_place_is_on_other_days_and_other_trips() {
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T22:00:00", 2, ROME, None);
    scratch.visit("2024-06-02T12:00:00", 2, north(3000.0), None);
    scratch.visit("2024-06-02T22:00:00", 2, ROME, None);
    fs::rename(scratch.path("photos"), scratch.path("june")).unwrap();
    scratch.visit("2024-09-20T22:00:00", 2, ROME, None);
    scratch.run(&["narrate", "june", "--domain", "vacation"]);
    scratch.narrate("vacation", &[]);
    assert_eq!(scratch.tags(), ["Miscellaneous"; 4]);
    scratch.run(&["correct", "class", "june/01-2200.jpg", "Lodging"]);
    assert_eq!(scratch.tags(), ["Lodging", "Miscellaneous", "Lodging", "Lodging"]);
    scratch.run(&["correct", "undo"]);
    assert_eq!(scratch.tags(), ["Miscellaneous"; 4]);
}

#[test]
fn a_wedding_without_pictures_has_a_journey_and_two_ceremonies() {
    let scratch = Scratch::new();
    let places = [(ROME, "railway=station|name=Vela"), (north(2000.0), "amenity=place_of_worship|name=San Tito")];
    scratch.write("map.osm", map(&[places[0], places[1], (north(5000.0), "amenity=place_of_worship|name=Santa Rosa")]));
    scratch.visit("2024-06-01T15:00:00", 2, ROME, None);
    scratch.visit("2024-06-02T11:00:00", 4, north(2000.0), None);
    scratch.visit("2024-06-03T11:00:00", 4, north(5000.0), None);
    scratch.narrate("wedding", &["map.osm"]);
    assert_eq!(scratch.tags(), ["TrainRide at Vela", "Ceremony at San Tito", "Ceremony at Santa Rosa"]);
}

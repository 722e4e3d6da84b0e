//! A trip is named as a traveller would, in the reader's language.

use super::{Diary, occasions};
use crate::support::{LONDON, Scratch, assert_mentions};
use photolore::model::Position;

/// A library with a trip that spends two days at each of some positions.
fn trip(stays: &[(f64, f64)]) -> Scratch {
    let (scratch, mut diary) = (Scratch::new(), Diary::at_home(&["One"], LONDON));
    for (day, &(latitude, longitude)) in (10..).step_by(2).zip(stays) {
        diary = diary.away("One", &format!("2023-06-{day}"), 2, Some(Position { latitude, longitude }));
    }
    diary.narrated(&[], &scratch);
    scratch
}

fn title(scratch: &Scratch) -> String {
    occasions(scratch)[0].split(':').next().unwrap().to_owned()
}

#[test]
fn a_trip_is_named_for_its_city_or_island_and_not_for_a_district_or_village() {
    for (stays, wanted) in [
        (&[(52.233, 20.96), (52.25, 21.04)][..], "Warsaw"),
        (&[(28.373, -16.652), (28.08, -16.73), (28.46, -16.27)], "Tenerife"),
        (&[(-8.507, 115.263), (-8.69, 115.16), (-8.16, 115.03)], "Bali"),
        (&[(22.28, 114.16), (22.32, 114.17)], "Hong Kong"),
        (&[(53.272, -9.05)], "Galway"),
        (&[(53.866, 10.686)], "Lübeck"),
    ] {
        assert_eq!(title(&trip(stays)), format!("{wanted}, June 2023"));
    }
}

#[test]
fn a_tour_names_each_of_its_countries() {
    let tour = trip(&[(52.52, 13.4), (50.08, 14.42), (48.2, 16.37), (47.5, 19.04), (45.81, 15.98)]);
    assert_mentions(&title(&tour), &["Germany", "Czech", "Austria", "Hungary", "Croatia"]);
}

#[test]
fn titles_dates_and_places_follow_the_language() {
    let scratch = trip(&[(50.938, 6.957)]);
    assert_eq!(title(&scratch), "Cologne, June 2023");
    for (language, wanted, day) in [("de", "Köln, Juni 2023", "Samstag"), ("it", "Colonia, giugno 2023", "Sabato")] {
        scratch.run(&["narrate", "--language", language]);
        assert_eq!(title(&scratch), wanted);
        assert_mentions(&scratch.run(&["events", "--from", "2023-06-10", "--to", "2023-06-10"]), &[day]);
    }
    assert_mentions(&scratch.messages(2, &["narrate", "--language", "not a language"]), &["language"]);
}

#[test]
fn the_user_gives_a_trip_its_place() {
    let scratch = trip(&[(53.272, -9.05)]);
    scratch.run(&["correct", "place", "Galway, June 2023", "Connemara"]);
    assert_eq!(title(&scratch), "Connemara, June 2023");
}

#[test]
fn a_zone_that_only_one_country_has_names_it_as_inferred() {
    let scratch = Scratch::new();
    let rows = (10..13)
        .flat_map(|day| (10..16).map(move |hour| format!("{day}{hour}.jpg,2023:06:{day} {hour}:00:00,+05:45\n")));
    scratch.write("photos.csv", format!("SourceFile,DateTimeOriginal,OffsetTimeOriginal\n{}", String::from_iter(rows)));
    scratch.run(&["narrate", "photos.csv", "--domain", "vacation"]);
    assert_eq!(title(&scratch), "Probably Nepal, June 2023");
}

//! Trips that show only in how a phone with no GPS is used.

use super::*;

fn without_gps(absences: impl IntoIterator<Item = i64>) -> Roll {
    let mut roll = Roll::default();
    roll.everyday("ana", days_without(absences));
    roll
}

#[test]
fn an_even_year_has_no_occasion() {
    let roll = without_gps([]);
    assert_eq!(roll.occasions(), NONE);
    assert_eq!(roll.candidates(), NONE);
}

#[test]
fn weeks_of_many_photos_at_many_stops_are_trips() {
    let mut roll = without_gps((98..109).chain(248..259));
    roll.sightseeing("spring", "ana", 100..107);
    roll.sightseeing("autumn", "ana", 250..257);
    assert_eq!(roll.occasions(), ["autumn", "spring"]);
}

#[test]
fn a_quiet_day_does_not_end_a_trip() {
    let mut roll = without_gps(98..111);
    roll.sightseeing("trip", "ana", 100..104);
    roll.take("rain", "ana", [104], &[1140, 1142]);
    roll.sightseeing("trip", "ana", 105..109);
    assert_eq!(roll.occasions(), ["rain + trip"]);
}

#[test]
fn one_lively_hour_is_no_trip() {
    let mut roll = without_gps([]);
    roll.take("kitten", "ana", [101], &from_hour(15, 8));
    assert_eq!(roll.occasions(), NONE);
}

#[test]
fn someone_who_photographs_all_day_at_home_is_not_always_travelling() {
    let mut roll = Roll::default();
    roll.sightseeing("located", "ana", 0..180).at(LYON);
    roll.sightseeing("unlocated", "ana", 180..365);
    assert_eq!(roll.occasions(), NONE);
}

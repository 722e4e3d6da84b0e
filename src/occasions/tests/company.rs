//! Who is on a trip, in a library of several devices.

use super::*;

const TRIP: Range<i64> = 100..106;

/// Ana's year in Lyon, with a trip to Naples that is labelled `ana`.
fn with_trip() -> Roll {
    let mut roll = Roll::in_lyon(TRIP);
    roll.sightseeing("ana", "ana", TRIP).at(NAPLES);
    roll
}

#[test]
fn two_phones_in_one_city_are_on_one_trip() {
    let mut roll = with_trip();
    roll.everyday("ben", days_without(TRIP)).at(LYON);
    roll.take("ben", "ben", TRIP, &stops(50)).at(NAPLES);
    assert_eq!(roll.occasions(), ["ana + ben"]);
}

#[test]
fn two_phones_in_different_cities_are_on_two_trips_even_if_their_photos_coincide() {
    let mut roll = with_trip();
    roll.everyday("ben", days_without(TRIP)).at(LYON);
    roll.take("ben", "ben", TRIP, &stops(1)).at(OSLO);
    assert_eq!(roll.occasions(), ["ana", "ben"]);
}

#[test]
fn someone_who_stays_at_home_is_not_on_the_trip() {
    let mut roll = with_trip();
    roll.everyday("ben", YEAR).at(LYON);
    assert_eq!(roll.occasions(), ["ana"]);
}

#[test]
fn a_phone_with_no_gps_that_carries_on_as_usual_has_stayed_at_home() {
    let mut roll = with_trip();
    roll.everyday("ben", YEAR);
    assert_eq!(roll.occasions(), ["ana"]);
}

#[test]
fn a_camera_goes_with_the_traveller_whose_moments_it_shares() {
    for (delay, expected) in [(1, ["ana + camera", "ben"]), (51, ["ana", "ben + camera"])] {
        let mut roll = with_trip();
        roll.everyday("ben", days_without(TRIP)).at(LYON);
        roll.take("ben", "ben", TRIP, &stops(50)).at(OSLO);
        roll.take("camera", "camera", TRIP, &stops(delay));
        assert_eq!(roll.occasions(), expected);
    }
}

#[test]
fn a_camera_that_rests_between_two_trips_does_not_join_them() {
    let mut roll = Roll::in_lyon((100..104).chain(105..109));
    for (label, days) in [("first", 100..104), ("second", 105..109)] {
        roll.sightseeing(label, "ana", days.clone()).at(NAPLES);
        roll.take(label, "camera", days, &stops(1));
    }
    assert_eq!(roll.occasions(), ["first", "second"]);
}

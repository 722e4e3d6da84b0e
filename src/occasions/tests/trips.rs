//! Where one trip ends and the next begins.

use super::*;

#[test]
fn days_far_from_home_are_one_trip_that_knows_how_far_it_went() {
    let mut roll = Roll::in_lyon(100..107);
    roll.sightseeing("trip", "ana", 100..107).at(NAPLES);
    assert_eq!(roll.occasions(), ["trip"]);
    let reach = roll.found()[0].from_home.unwrap();
    assert!((reach.0 - LYON.distance(NAPLES).0).abs() < 5_000.0, "{reach}");
}

#[test]
fn a_tour_of_several_cities_is_one_trip() {
    let mut roll = Roll::in_lyon(100..109);
    roll.sightseeing("nantes", "ana", 100..103).at(NANTES);
    roll.sightseeing("oslo", "ana", 103..106).at(OSLO);
    roll.sightseeing("naples", "ana", 106..109).at(NAPLES);
    assert_eq!(roll.occasions(), ["nantes + naples + oslo"]);
}

#[test]
fn days_with_no_photo_do_not_end_a_distant_trip() {
    let mut roll = Roll::in_lyon(100..111);
    roll.sightseeing("trip", "ana", 100..104).at(NAPLES);
    roll.sightseeing("trip", "ana", 107..111).at(NAPLES);
    assert_eq!(roll.occasions(), ["trip"]);
}

#[test]
fn an_evening_at_home_parts_two_trips_to_one_place() {
    let mut roll = Roll::in_lyon((100..104).chain(105..109));
    roll.sightseeing("first", "ana", 100..104).at(NAPLES);
    roll.sightseeing("second", "ana", 105..109).at(NAPLES);
    assert_eq!(roll.occasions(), ["first", "second"]);
}

#[test]
fn albums_that_are_months_apart_are_separate_trips() {
    let mut roll = Roll::default();
    roll.sightseeing("spring", "ana", 100..105).at(NAPLES);
    roll.sightseeing("autumn", "ana", 280..285).at(NAPLES);
    assert_eq!(roll.occasions(), ["autumn", "spring"]);
}

#[test]
fn one_stray_fix_is_no_trip() {
    let mut roll = Roll::in_lyon([]);
    roll.take("stray", "ana", [101], &[720]).at(OSLO);
    assert_eq!(roll.occasions(), NONE);
}

#[test]
fn the_order_of_the_files_changes_nothing() {
    let mut roll = Roll::in_lyon((100..105).chain(200..204));
    roll.sightseeing("naples", "ana", 100..105).at(NAPLES);
    roll.take("naples", "camera", 100..105, &stops(1));
    roll.sightseeing("oslo", "ana", 200..204).at(OSLO);
    for seed in 0..3 {
        fastrand::Rng::with_seed(seed).shuffle(&mut roll.captures);
        assert_eq!(roll.occasions(), ["naples", "oslo"], "seed {seed}");
    }
}

//! Days out and gatherings, which show as more photos than usual.

use super::*;

#[test]
fn a_busy_afternoon_out_of_town_is_a_day_out_without_the_evening_at_home() {
    let mut roll = Roll::in_lyon([]);
    roll.take("lake", "ana", [100], &from_hour(12, 25)).at(LAKE);
    assert_eq!(roll.occasions(), ["lake"]);
}

#[test]
fn an_errand_out_of_town_is_no_day_out() {
    let mut roll = Roll::in_lyon([]);
    roll.take("errand", "ana", [101], &from_hour(12, 2)).at(LAKE);
    assert_eq!(roll.occasions(), NONE);
}

#[test]
fn a_great_many_photos_at_home_are_an_occasion_and_a_dozen_need_evidence() {
    let mut roll = Roll::in_lyon([]);
    roll.take("party", "ana", [101], &from_hour(17, 80)).at(LYON);
    roll.take("cake", "ana", [201], &from_hour(17, 14)).at(LYON);
    assert_eq!(roll.occasions(), ["party"]);
    assert_eq!(roll.candidates(), ["cake"]);
}

#[test]
fn a_party_that_goes_past_midnight_is_one_occasion() {
    let mut roll = Roll::in_lyon(100..104);
    roll.take("party", "ana", [101], &from_hour(22, 80)).at(LYON);
    assert_eq!(roll.occasions(), ["party"]);
}

#[test]
fn what_is_a_burst_for_one_person_is_an_ordinary_day_for_another() {
    let mut roll = Roll::default();
    roll.take("everyday", "ana", days_without([101]), &from_hour(17, 30)).at(LYON);
    roll.take("a few more", "ana", [101], &from_hour(17, 40)).at(LYON);
    assert_eq!(roll.occasions(), NONE);
    assert_eq!(roll.candidates(), NONE);
}

#[test]
fn a_run_of_busy_days_on_a_seldom_used_camera_is_one_occasion() {
    let mut roll = Roll::default();
    roll.take("snapshots", "camera", YEAR.step_by(15), &[720, 722]);
    roll.sightseeing("holiday", "camera", 185..190);
    assert_eq!(roll.occasions(), ["holiday"]);
}

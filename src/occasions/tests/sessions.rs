//! Which photos of a day are taken at home, and which away.

use super::*;
use crate::model::MediaKind;

#[test]
fn the_days_of_leaving_and_returning_are_divided() {
    let mut roll = Roll::in_lyon(100..105);
    roll.take("breakfast", "ana", [100], &from_hour(7, 2)).at(LYON);
    roll.take("trip", "ana", [100], &from_hour(15, 8)).at(NAPLES);
    roll.sightseeing("trip", "ana", 101..104).at(NAPLES);
    roll.take("trip", "ana", [104], &from_hour(9, 8)).at(NAPLES);
    roll.take("supper", "ana", [104], &from_hour(21, 2)).at(LYON);
    assert_eq!(roll.occasions(), ["trip"]);
}

#[test]
fn a_photo_with_no_fix_is_where_those_around_it_are() {
    let mut roll = Roll::in_lyon(100..104);
    roll.sightseeing("trip", "ana", 100..104).at(NAPLES);
    roll.take("indoors", "ana", 100..104, &[560, 1080]);
    roll.take("kitchen", "ana", [50, 98, 104], &[1150]);
    assert_eq!(roll.occasions(), ["indoors + trip"]);
}

#[test]
fn another_time_zone_shows_a_trip_with_no_position_and_no_more_photos_than_usual() {
    let mut roll = Roll::default();
    roll.everyday("ana", days_without(100..108)).at(LYON).in_zone(1);
    roll.take("abroad", "ana", 100..108, &[1140, 1142]).in_zone(9);
    assert_eq!(roll.occasions(), ["abroad"]);
}

#[test]
fn summer_time_is_no_trip() {
    let mut roll = Roll::default();
    roll.everyday("ana", days_without(84..301)).in_zone(1);
    roll.everyday("ana", 84..301).in_zone(2);
    assert_eq!(roll.occasions(), NONE);
}

#[test]
fn screenshots_make_no_occasion() {
    let mut roll = Roll::in_lyon([]);
    let added = roll.take("screens", "ana", [101], &from_hour(14, 60));
    added.0.iter_mut().for_each(|capture| capture.photo.kind = MediaKind::Screenshot);
    assert_eq!(roll.occasions(), NONE);
    assert_eq!(roll.candidates(), NONE);
}

//! Where photos with no clock go.

use super::*;

fn with_trips(first_folder: &'static str, second_folder: &'static str) -> Roll {
    let mut roll = Roll { has_folders: true, ..Roll::default() };
    roll.everyday("ana", days_without((100..104).chain(200..204))).at(LYON);
    roll.sightseeing(first_folder, "ana", 100..104).at(NAPLES);
    roll.sightseeing(second_folder, "ana", 200..204).at(OSLO);
    roll
}

#[test]
fn undated_photos_join_the_occasion_of_their_folder_or_of_the_one_above() {
    let mut roll = with_trips("naples", "oslo");
    roll.undated("naples", 3);
    roll.undated("oslo/from ben", 3);
    assert_eq!(roll.occasions(), ["naples", "oslo + oslo/from ben"]);
}

#[test]
fn a_folder_of_several_occasions_speaks_for_none() {
    let mut roll = with_trips("travel/naples", "travel/oslo");
    roll.undated("travel", 3);
    assert_eq!(roll.occasions(), ["travel/naples", "travel/oslo"]);
}

#[test]
fn undated_photos_among_everyday_ones_are_in_no_occasion() {
    let mut roll = with_trips("naples", "oslo");
    roll.undated("everyday", 3);
    assert_eq!(roll.occasions(), ["naples", "oslo"]);
    assert_eq!(roll.candidates(), NONE);
}

#[test]
fn a_large_folder_with_no_dates_is_an_occasion_and_a_few_strays_are_not() {
    let mut roll = Roll { has_folders: true, ..Roll::in_lyon([]) };
    roll.undated("wedding", 60);
    roll.undated("receipts", 2);
    assert_eq!(roll.occasions(), ["wedding"]);
    assert_eq!(roll.candidates(), NONE);
}

//! Which places are home, and when.

use super::{super::Homes, *};

fn is_home(roll: &Roll, position: Position, day: i64) -> bool {
    let homes = Homes::find(&roll.shots(), &roll.stated_homes);
    homes.distance(position, date(day)).is_some_and(|distance| distance.0 < 5_000.0)
}

#[test]
fn home_is_where_the_months_pass_and_not_where_most_photos_are() {
    let mut roll = Roll::in_lyon(200..221);
    roll.sightseeing("holiday", "ana", 200..221).at(NAPLES);
    assert!(is_home(&roll, LYON, 100) && is_home(&roll, LYON, 210));
    assert!(!is_home(&roll, NAPLES, 210));
}

#[test]
fn an_album_alone_has_no_home() {
    let mut roll = Roll::default();
    roll.sightseeing("holiday", "ana", 200..221).at(NAPLES);
    assert!(!is_home(&roll, NAPLES, 210));
    assert_eq!(roll.occasions(), ["holiday"]);
}

#[test]
fn a_resort_that_is_visited_twice_is_no_home() {
    let mut roll = Roll::in_lyon((110..128).chain(205..223));
    roll.sightseeing("spring", "ana", 110..128).at(NAPLES);
    roll.sightseeing("summer", "ana", 205..223).at(NAPLES);
    assert_eq!(roll.occasions(), ["spring", "summer"]);
}

#[test]
fn someone_who_works_in_another_city_has_two_homes() {
    let mut roll = Roll::default();
    let (weekends, weekdays): (Vec<_>, Vec<_>) = YEAR.partition(|day| [0, 6].contains(&(day % 7)));
    roll.everyday("ana", weekends).at(LYON);
    roll.everyday("ana", weekdays).at(NANTES);
    assert!(is_home(&roll, LYON, 180) && is_home(&roll, NANTES, 180));
    assert_eq!(roll.occasions(), NONE);
}

#[test]
fn a_move_is_no_trip_but_a_later_visit_to_the_old_home_is() {
    let mut roll = Roll::in_lyon([]);
    roll.everyday("ana", (365..600).chain(604..730)).at(NANTES);
    roll.sightseeing("visit", "ana", 600..604).at(LYON);
    assert!(is_home(&roll, LYON, 100) && !is_home(&roll, NANTES, 100));
    assert!(is_home(&roll, NANTES, 650) && !is_home(&roll, LYON, 650));
    assert_eq!(roll.occasions(), ["visit"]);
}

#[test]
fn a_stated_home_outranks_the_found_one_between_its_dates() {
    let mut roll = Roll::in_lyon([]);
    let Position { latitude, longitude } = OSLO;
    roll.stated_homes.push(Home { latitude, longitude, from: Some(date(100)), to: Some(date(200)) });
    for day in [100, 150, 200] {
        assert!(is_home(&roll, OSLO, day) && !is_home(&roll, LYON, day), "day {day}");
    }
    for day in [99, 201] {
        assert!(is_home(&roll, LYON, day) && !is_home(&roll, OSLO, day), "day {day}");
    }
}

//! The town, region and country that are known to hold a point, for programs that show them as facts.
//!
//! There are borders for all countries and for the states of a few, but only the centres of towns. So a name that comes
//! from the nearest town is given only if that choice is a clear one.

use super::{City, TOWNS, areas, centre, city, locality, nearest_town};
use crate::model::{Metres, Position};
use geo::{Destination, Haversine};
use reverse_geocoder::Record;

/// Further from its centre than this, even a town with no neighbours may have ended.
const TOWN_CORE: Metres = Metres(2_000.0);
/// The share of a city's radius that no suburb reaches into.
const CITY_CORE: f64 = 0.4;
/// How far around a point a city's county, a region and a country must hold.
const COUNTY_MARGIN: Metres = Metres(500.0);
const REGION_MARGIN: Metres = Metres(3_000.0);
const COUNTRY_MARGIN: Metres = Metres(100.0);

/// A town, a region and a country, each where it is known.
pub type Address = [Option<String>; 3];

/// The address of a position that may be off by `error`.
pub fn address(position: Position, error: Metres) -> Address {
    let Some(here) = locality(position) else { return Address::default() };
    let around = |margin: Metres| around(position, Metres(margin.0 + error.0));
    let borders = areas(position);
    let is_within = |area: &str| {
        // The sea belongs to no other country.
        around(COUNTRY_MARGIN).map(areas).all(|others| others.is_empty() || others.contains(&area))
    };
    let country = here.country.filter(|_| borders.iter().filter(|area| area.len() == 2).all(|area| is_within(area)));
    let nearest = nearest_of_all(position);
    if country.is_none() || !borders.contains(&nearest.cc.as_str()) {
        return [None, None, country];
    }

    let distance = centre(nearest).distance(position);
    let is_in_town = distance.0 + error.0 <= TOWN_CORE.0
        && around(distance).all(|point| std::ptr::eq(nearest_of_all(point), nearest))
        && here.town.as_ref() == Some(&nearest.name);
    let is_core = |city: &City| {
        let is_its_county = |town: &Record| {
            let seat = nearest_town(city.centre, |seat| seat.cc == town.cc);
            seat.is_some_and(|seat| {
                seat.admin1 == town.admin1 && (seat.admin2.is_empty() || seat.admin2 == town.admin2)
            })
        };
        city.centre.distance(position).0 + error.0 <= city.radius.0 * CITY_CORE
            && around(COUNTY_MARGIN).map(nearest_of_all).all(is_its_county)
    };
    let town = if is_in_town { here.town } else { city(position, nearest, is_core).map(String::from) };

    let town_of_region = match borders.iter().find(|area| area.contains('-')) {
        Some(state) if is_within(state) => nearest_town(position, |town| areas(centre(town)).contains(state)),
        Some(_) => None,
        None => {
            let mut neighbours = around(Metres(REGION_MARGIN.0 + distance.0)).map(nearest_of_all);
            let is_same_region = |other: &Record| other.cc != nearest.cc || other.admin1 == nearest.admin1;
            (town.is_some() || neighbours.all(is_same_region)).then_some(nearest)
        }
    };
    let region = town_of_region.map(|town| town.admin1.clone()).filter(|region| !region.is_empty());
    [town, region, country]
}

fn nearest_of_all(position: Position) -> &'static Record {
    TOWNS.search((position.latitude, position.longitude)).record
}

/// Eight points at a distance from a position.
fn around(position: Position, distance: Metres) -> impl Iterator<Item = Position> {
    (0..8).map(move |eighth| {
        let point = Haversine.destination(position.point(), f64::from(45 * eighth), distance.0);
        Position { latitude: point.y(), longitude: point.x() }
    })
}

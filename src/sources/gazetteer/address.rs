//! The town, region and country that are known to hold a point, for programs that show them as facts.
//!
//! There are borders for countries, but only the centres of towns. So a name that comes from the nearest town is given
//! only if that choice is a clear one.

use super::{Town, city, country_and_town, nearest_town};
use crate::model::{Metres, Position};
use geo::{Destination, Haversine};
use std::ptr;

/// Further from its centre than this, even a town with no neighbours may have ended.
const TOWN_CORE: Metres = Metres(2_000.0);
/// The share of a city's radius that no suburb reaches into.
const CITY_CORE: f64 = 0.4;
/// How far around a point a city's county, a region and a country must hold.
const COUNTY_MARGIN: Metres = Metres(500.0);
const REGION_MARGIN: Metres = Metres(3_000.0);
const COUNTRY_MARGIN: Metres = Metres(150.0);
/// Fewer people than this make a hamlet.
const HAMLET: u32 = 1_000;

/// A town, a region and a country, each where it is known.
pub type Address = [Option<String>; 3];

/// The address in English of a position that may be off by `error`.
pub fn address(position: Position, error: Metres) -> Address {
    let Some((country, nearest)) = country_and_town(position) else { return Address::default() };
    let around = |margin: Metres| around(position, Metres(margin.0 + error.0));
    // The sea belongs to no other country.
    if !around(COUNTRY_MARGIN).filter_map(country_and_town).all(|(other, _)| ptr::eq(other, country)) {
        return Address::default();
    }
    let country = Some(country.names.english.to_owned());
    let Some(nearest) = nearest else { return [None, None, country] };
    let neighbours =
        |margin: Metres| around(margin).filter_map(|point| nearest_town(point, |town| town.shares_country(nearest)));

    let distance = nearest.centre.distance(position);
    let is_in_town = distance.0 + error.0 <= TOWN_CORE.0
        && neighbours(distance).all(|other| other.names.english == nearest.names.english)
        && city(position, nearest, |_| true).is_none_or(|city| city.names.english == nearest.names.english);
    let is_core = |city: &Town| {
        city.centre.distance(position).0 + error.0 <= city.radius().0 * CITY_CORE
            && neighbours(COUNTY_MARGIN).all(|other| city.shares_county(other))
    };
    let town = if is_in_town { Some(nearest) } else { city(position, nearest, is_core) };
    // A border may lie anywhere between two towns. A hamlet speaks only for the nearer half of that.
    let is_in_region = || {
        let mut far = neighbours(Metres(REGION_MARGIN.0 + distance.0)).filter(|other| other.population >= HAMLET);
        neighbours(Metres(REGION_MARGIN.0 + distance.0 / 2.0)).chain(&mut far).all(|other| other.shares_region(nearest))
    };
    let region = nearest.region().filter(|_| town.is_some() || is_in_region());
    [town.map(|town| town.names.english.to_owned()), region.map(|region| region.english.to_owned()), country]
}

/// Eight points at a distance from a position.
fn around(position: Position, distance: Metres) -> impl Iterator<Item = Position> {
    (0..8).map(move |eighth| {
        let point = Haversine.destination(position.point(), f64::from(45 * eighth), distance.0);
        Position { latitude: point.y(), longitude: point.x() }
    })
}

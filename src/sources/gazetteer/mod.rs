//! What is known about any point without a file or a network: its zone, its sun and its town.
//!
//! The data is built into the binary and prepared on first use.

mod address;
mod destination;
mod names;
mod table;

pub use address::{Address, address};
pub use destination::{Destination, drawing_town};
pub use names::{Named, translated};
pub use table::{Country, Names, Town};

use crate::model::{Instant, Metres, Position};
use geo::{Geometry, Intersects};
use solar_positioning::{Location, SolarPositions};
use std::sync::LazyLock;
use table::{LARGEST_CITY_RADIUS, TABLE};
use tzf_rs::EmbeddedFinder;

/// A point this close to a town's centre is in the town.
const TOWN_RADIUS: Metres = Metres(3_000.0);
/// The nearest town is sought this far, in turn. One beyond the last says nothing about a point.
const REACHES: [Metres; 3] = [TOWN_RADIUS, Metres(15_000.0), Metres(100_000.0)];
/// A city of this radius may be divided into municipalities.
const METROPOLIS: Metres = Metres(9_000.0);
/// Beyond its own county, only this inner part of a city's radius counts.
const INNER_CITY: f64 = 0.6;

static ZONES: LazyLock<EmbeddedFinder> = LazyLock::new(EmbeddedFinder::new);

/// Starts to read the table in the background, since that takes a twentieth of a second.
pub fn preload() {
    std::thread::spawn(|| LazyLock::force(&TABLE));
}

/// Where a point is, as a person would say it in English.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Locality {
    /// The city that it lies in, or else the nearest town of the same country.
    pub town: Option<String>,
    /// Whether the point is only near the town.
    pub near: bool,
    /// The town's state, province or region.
    pub region: Option<String>,
    /// The country.
    pub country: Option<String>,
}

/// The time zone that clocks keep. Ferries and boats keep that of the coast, and only the open ocean has the nautical
/// zones, such as `Etc/GMT+2`.
pub fn zone_at(position: Position) -> Option<chrono_tz::Tz> {
    const OFFSHORE: Metres = Metres(200_000.0);
    let zone = zone_on_map(position)?;
    let nearest_town = || towns_within(position, OFFSHORE).min_by(|a, b| a.1.0.total_cmp(&b.1.0));
    let coast = zone.name().starts_with("Etc/").then(nearest_town).flatten();
    coast.and_then(|(town, _)| zone_on_map(town.centre)).or(Some(zone))
}

fn zone_on_map(position: Position) -> Option<chrono_tz::Tz> {
    ZONES.get_tz_name(position.longitude, position.latitude).parse().ok()
}

/// The degrees by which the sun's centre stands above the horizon, without refraction, as twilight is defined.
/// NaN for a position that is out of range.
pub fn sun_elevation(position: Position, instant: Instant) -> f64 {
    // The lag of the Earth's rotation in seconds. A minute of error in it moves the sun by under 0.001°.
    const DELTA_T: f64 = 69.0;
    let location = Location { latitude: position.latitude, longitude: position.longitude };
    SolarPositions::new().at(&instant, location, 0.0, DELTA_T, None).map_or(f64::NAN, |sun| sun.elevation_angle())
}

/// Every country.
pub fn countries() -> &'static [Country] {
    &TABLE.countries
}

/// The towns within reach of a point, each with its distance.
pub fn towns_within(position: Position, reach: Metres) -> impl Iterator<Item = (&'static Town, Metres)> {
    TABLE.within(position, reach)
}

/// The town, region and country. `None` on the open sea.
pub fn locality(position: Position) -> Option<Locality> {
    let (country, nearest) = country_and_town(position)?;
    let city = nearest.and_then(|town| city(position, town, |_| true));
    Some(Locality {
        town: city.or(nearest).map(|town| town.names.english.to_owned()),
        near: city.is_none() && nearest.is_some_and(|town| town.centre.distance(position) > TOWN_RADIUS),
        region: nearest.and_then(Town::region).map(|region| region.english.to_owned()),
        country: Some(country.names.english.to_owned()),
    })
}

/// The town of the municipality with this outline, which a nearer centre across the boundary does not displace.
/// A borough still goes by the name of its city.
pub fn town_within(outline: &Geometry, position: Position) -> Option<&'static str> {
    let is_inside = |position: Position| outline.intersects(&position.point());
    let town = is_inside(position).then(|| nearest_town(position, |town| is_inside(town.centre)))??;
    let city = city(position, town, |city| city.radius() >= METROPOLIS || is_inside(city.centre));
    Some(city.unwrap_or(town).names.english)
}

/// The country that holds a point, and the nearest of its towns. A zone ends at a border, with very few exceptions.
fn country_and_town(position: Position) -> Option<(&'static Country, Option<&'static Town>)> {
    let zone = zone_on_map(position).filter(|zone| !zone.name().starts_with("Etc/"))?;
    let of_zone = countries().iter().find(|country| country.zones.contains(&zone));
    // A zone that is newer than the table is in no country's list.
    let town = nearest_town(position, |town| of_zone.is_none() || town.country().zones.contains(&zone));
    Some((town.map(Town::country).or(of_zone)?, town))
}

fn nearest_town(position: Position, accept: impl Fn(&Town) -> bool) -> Option<&'static Town> {
    let nearest = |reach| {
        let accepted = towns_within(position, reach).filter(|(town, _)| accept(town));
        accepted.min_by(|a, b| a.1.0.total_cmp(&b.1.0))
    };
    REACHES.into_iter().find_map(nearest).map(|(town, _)| town)
}

/// The city in which the point lies deepest, among those in the same region as its nearest town.
fn city(position: Position, nearest: &Town, accept: impl Fn(&Town) -> bool) -> Option<&'static Town> {
    let depth = |(city, distance): (&'static Town, Metres)| {
        let radius = city.radius().0 * if city.shares_county(nearest) { 1.0 } else { INNER_CITY };
        (distance.0 <= radius && city.radius() > TOWN_RADIUS && accept(city)).then_some((city, radius - distance.0))
    };
    let of_region = towns_within(position, LARGEST_CITY_RADIUS).filter(|(city, _)| city.shares_region(nearest));
    of_region.filter_map(depth).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(city, _)| city)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(latitude: f64, longitude: f64) -> Position {
        Position { latitude, longitude }
    }

    #[test]
    fn a_city_outranks_its_districts_but_not_its_neighbours() {
        for (latitude, longitude, town, country) in [
            (41.8902, 12.4922, "Rome", "Italy"),
            (41.8320, 12.4700, "Rome", "Italy"),
            (51.4994, -0.1273, "London", "United Kingdom"),
            (35.6595, 139.7005, "Tokyo", "Japan"),
            (48.8049, 2.1204, "Versailles", "France"),
            (40.7497, 14.4869, "Pompei", "Italy"),
            (46.0207, 7.7491, "Zermatt", "Switzerland"),
            (52.2400, 20.9700, "Warsaw", "Poland"),
            (53.2720, -9.0530, "Galway", "Ireland"),
            (53.8660, 10.6800, "Lübeck", "Germany"),
            (52.5360, 13.2030, "Berlin", "Germany"),
            (52.3990, 13.0600, "Potsdam", "Germany"),
        ] {
            let found = locality(at(latitude, longitude)).unwrap();
            assert_eq!(
                (found.town.as_deref(), found.country.as_deref(), found.near),
                (Some(town), Some(country), false)
            );
        }
    }

    #[test]
    fn the_town_is_on_the_same_side_of_the_border() {
        // The French bank of the Rhine, closer to the centre of Kehl than to that of Strasbourg.
        let found = locality(at(48.5735, 7.7950)).unwrap();
        assert_eq!((found.town.as_deref(), found.country.as_deref()), (Some("Strasbourg"), Some("France")));
    }

    #[test]
    fn wild_places_are_near_a_town_and_the_ocean_is_nowhere() {
        let found = locality(at(45.3735, -121.6959)).unwrap();
        assert_eq!((found.near, found.region.as_deref()), (true, Some("Oregon")));
        assert_eq!(locality(at(30.0, -40.0)), None);
    }

    #[test]
    fn zones_follow_boundaries() {
        assert_eq!(zone_at(at(38.88, -7.16)), Some(chrono_tz::Europe::Lisbon));
        assert_eq!(zone_at(at(38.88, -6.97)), Some(chrono_tz::Europe::Madrid));
    }

    #[test]
    fn the_solstice_sun_stands_at_the_tilt_of_the_axis() {
        let elevation = |time: &str| sun_elevation(at(50.0, 0.0), time.parse().unwrap());
        assert!((elevation("2021-06-21T12:02:00Z") - (40.0 + 23.44)).abs() < 0.05);
        assert!((elevation("2021-06-21T00:02:00Z") - (-40.0 + 23.44)).abs() < 0.05);
    }
}

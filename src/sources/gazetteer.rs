//! What is known about any point without a file or a network: its zone, its sun and its town.
//!
//! Each data set is built into the binary and prepared on first use.

mod address;

pub use address::{Address, address};

use crate::model::{Instant, Metres, Position};
use country_boundaries::{BOUNDARIES_ODBL_360X180, CountryBoundaries, LatLon};
use geo::{Destination, Geometry, Haversine, Intersects};
use reverse_geocoder::{Record, ReverseGeocoder};
use rstar::RTree;
use rstar::primitives::GeomWithData;
use solar_positioning::{Location, SolarPositions};
use std::sync::LazyLock;
use tzf_rs::EmbeddedFinder;

/// A point this close to a town's centre is in the town.
const TOWN_RADIUS: Metres = Metres(3_000.0);
/// A town further away than this says nothing about a point.
const FURTHEST_TOWN: Metres = Metres(100_000.0);
/// How far a country's largest city extends.
const LARGEST_CITY_RADIUS: Metres = Metres(15_000.0);
/// A city of this radius may be divided into municipalities.
const METROPOLIS: Metres = Metres(9_000.0);
/// A town and a city with like names are one place when their centres are this close.
const SAME_CENTRE: Metres = Metres(3_000.0);

static ZONES: LazyLock<EmbeddedFinder> = LazyLock::new(EmbeddedFinder::new);
static TOWNS: LazyLock<ReverseGeocoder> = LazyLock::new(ReverseGeocoder::new);
static BOUNDARIES: LazyLock<CountryBoundaries> = LazyLock::new(|| {
    CountryBoundaries::from_reader(BOUNDARIES_ODBL_360X180).expect("the built-in boundaries are valid")
});
static CITIES: LazyLock<RTree<GeomWithData<[f64; 3], City>>> = LazyLock::new(|| {
    // The list gives no populations, but holds up to a hundred cities for each country, the largest first.
    // Populations fall in proportion to rank and areas a little more slowly. A short list means a small country.
    let countries = cities::all().chunk_by(|a, b| a.country == b.country);
    let cities = countries.flat_map(|country| {
        let largest = LARGEST_CITY_RADIUS.0 * (country.len() as f64 / 100.0).powf(0.3);
        country.iter().zip(1..).map(move |(city, rank)| {
            let centre = Position { latitude: city.latitude, longitude: city.longitude };
            let radius = Metres(largest * f64::from(rank).powf(-0.4));
            GeomWithData::new(centre.cartesian(), City { name: city.city, centre, radius })
        })
    });
    RTree::bulk_load(cities.collect())
});

/// Starts to build the index of towns in the background, since that takes a tenth of a second.
pub fn preload() {
    std::thread::spawn(|| LazyLock::force(&TOWNS));
}

/// A city large enough to lend its name to its districts and suburbs.
struct City {
    name: &'static str,
    centre: Position,
    radius: Metres,
}

/// Where a point is, as a person would say it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Locality {
    /// The city that it lies in, or else the nearest town of the same country.
    pub town: Option<String>,
    /// Whether the point is only near the town.
    pub near: bool,
    /// The town's state, province or region.
    pub region: Option<String>,
    /// The country's English name.
    pub country: Option<String>,
}

/// The time zone in force. The open sea has the nautical zones, such as `Etc/GMT+2`.
pub fn zone_at(position: Position) -> Option<chrono_tz::Tz> {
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

/// The town, region and country. `None` on the open sea.
pub fn locality(position: Position) -> Option<Locality> {
    // The boundaries are exact on land only, and run far out to sea.
    if ZONES.get_tz_name(position.longitude, position.latitude).starts_with("Etc/") {
        return None;
    }
    // From the smallest area to the largest: a state such as `US-OR`, a territory, a country.
    let areas = areas(position);
    let state = areas.iter().copied().find(|area| area.contains('-'));
    let countries = || areas.iter().copied().filter(|area| area.len() == 2);
    let found = countries().find_map(|country| {
        let domestic = |town: &Record| town.cc == country;
        let in_state = |town: &Record| domestic(town) && self::areas(centre(town)).contains(&state.unwrap_or(country));
        nearest_town(position, in_state).or_else(|| nearest_town(position, domestic))
    });
    let code = found.map(|town| town.cc.as_str()).or_else(|| countries().next())?;
    let city = found.and_then(|town| city(position, town, |_| true));
    Some(Locality {
        town: city.or(found.map(|town| town.name.as_str())).map(str::to_owned),
        near: city.is_none() && found.is_some_and(|town| centre(town).distance(position) > TOWN_RADIUS),
        region: found.map(|town| town.admin1.clone()).filter(|region| !region.is_empty()),
        country: country_emoji::code_to_name(code).map(str::to_owned),
    })
}

/// The town of the municipality with this outline, which a nearer centre across the boundary does not displace.
/// A borough still goes by the name of its city.
pub fn town_within(outline: &Geometry, position: Position) -> Option<&'static str> {
    let is_inside = |position: Position| outline.intersects(&position.point());
    let town = is_inside(position).then(|| nearest_town(position, |town| is_inside(centre(town))))??;
    Some(city(position, town, |city| city.radius >= METROPOLIS || is_inside(city.centre)).unwrap_or(&town.name))
}

fn areas(position: Position) -> Vec<&'static str> {
    LatLon::new(position.latitude, position.longitude).map(|point| BOUNDARIES.ids(point)).unwrap_or_default()
}

fn centre(town: &Record) -> Position {
    Position { latitude: town.lat, longitude: town.lon }
}

/// The index gives only the nearest town of all, so where that one is refused it is asked from widening rings.
fn nearest_town(position: Position, accept: impl Fn(&Record) -> bool) -> Option<&'static Record> {
    let distance = |town: &Record| centre(town).distance(position).0;
    let ring = |radius: f64, points: u32| {
        let towns = (0..points).map(|index| {
            let probe = Haversine.destination(position.point(), f64::from(index * 360 / points), radius);
            TOWNS.search((probe.y(), probe.x())).record
        });
        towns.filter(|town| accept(town)).min_by(|a, b| distance(a).total_cmp(&distance(b)))
    };
    let town = ring(0.0, 1).or_else(|| (0..7).find_map(|doubling| ring(1000.0 * f64::from(1 << doubling), 12)));
    town.filter(|town| distance(town) <= FURTHEST_TOWN.0)
}

/// The city in which the point lies deepest, among those in the same region as its nearest town.
fn city(position: Position, town: &Record, accept: impl Fn(&City) -> bool) -> Option<&'static str> {
    let depth = |city: &'static City| {
        let seat = nearest_town(city.centre, |seat| seat.cc == town.cc).filter(|seat| seat.admin1 == town.admin1)?;
        // Beyond its own county, only a city's inner part counts.
        let share = if seat.admin2 == town.admin2 || seat.admin2.is_empty() { 1.0 } else { 0.6 };
        let depth = city.radius.0 * share - city.centre.distance(position).0;
        // The towns more often have the English name (Vienna for Wien), but some add a suffix (Osaka-shi).
        let same_place = centre(seat).distance(city.centre) < SAME_CENTRE && strsim::jaro(&seat.name, city.name) > 0.6;
        let name = if same_place && !seat.name.starts_with(city.name) { &seat.name } else { city.name };
        (depth >= 0.0 && areas(city.centre).contains(&town.cc.as_str())).then_some((depth, name))
    };
    let nearby = CITIES.locate_within_distance(position.cartesian(), LARGEST_CITY_RADIUS.0.powi(2));
    let within = nearby.map(|city| &city.data).filter(|city| city.centre.distance(position) <= city.radius);
    within.filter(|city| accept(city)).filter_map(depth).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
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

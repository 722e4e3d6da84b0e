//! The town, region and country that are known to hold a point.
//!
//! Photo managers show these as facts. The gazetteer has borders for countries, but only the centres of towns, and it
//! takes the region from the nearest town. So a name is given only if it also holds all around the point.

use crate::{
    model::{Fix, Metres, Position},
    sources::gazetteer::{Locality, locality},
};
use geo::{Destination, Haversine};
use rustc_hash::FxHashMap;

/// How far around a point each name must hold, beyond the error of the fix.
const TOWN_MARGIN: Metres = Metres(1_500.0);
const REGION_MARGIN: Metres = Metres(5_000.0);
const COUNTRY_MARGIN: Metres = Metres(100.0);
/// The region of a town that is only near says less.
const OPEN_COUNTRY_MARGIN: Metres = Metres(15_000.0);
/// Positions and errors are rounded to about 100 m, so that the photos of one stop are looked up once.
const STEPS_PER_DEGREE: f64 = 1_000.0;
const ERROR_STEP: Metres = Metres(100.0);

/// A town, a region and a country, each where it is known.
pub type Address = [Option<String>; 3];

/// Looks addresses up, and remembers them.
#[derive(Default)]
pub struct Addresses(FxHashMap<[i32; 3], Address>);

impl Addresses {
    /// The address of a fix.
    pub fn of(&mut self, fix: Fix) -> Address {
        let Position { latitude, longitude } = fix.position;
        let [north, east] = [latitude, longitude].map(|degrees| (degrees * STEPS_PER_DEGREE).round());
        let error = (fix.accuracy().0 / ERROR_STEP.0).ceil();
        let position = Position { latitude: north / STEPS_PER_DEGREE, longitude: east / STEPS_PER_DEGREE };
        let key = [north, east, error].map(|steps| steps as i32);
        self.0.entry(key).or_insert_with(|| address(position, Metres(error * ERROR_STEP.0))).clone()
    }
}

fn address(position: Position, error: Metres) -> Address {
    let Some(here) = locality(position) else { return Address::default() };
    let holds = |margin: Metres, is_same: &dyn Fn(&Locality) -> bool| {
        around(position, Metres(margin.0 + error.0)).filter_map(locality).all(|there| is_same(&there))
    };
    let is_in_town = !here.near && holds(TOWN_MARGIN, &|there| there.town == here.town && !there.near);
    let region_margin = if here.near { OPEN_COUNTRY_MARGIN } else { REGION_MARGIN };
    let is_in_region = is_in_town || holds(region_margin, &|there| there.region == here.region);
    let is_in_country = holds(COUNTRY_MARGIN, &|there| there.country == here.country);
    [(here.town, is_in_town), (here.region, is_in_region), (here.country, is_in_country)]
        .map(|(name, is_known)| name.filter(|_| is_known))
}

/// Eight points at a distance from a position.
fn around(position: Position, distance: Metres) -> impl Iterator<Item = Position> {
    (0..8).map(move |eighth| {
        let point = Haversine.destination(position.point(), f64::from(45 * eighth), distance.0);
        Position { latitude: point.y(), longitude: point.x() }
    })
}

//! Where a traveller would say that a point is: on an island or in a city, and not in the village beside it.

use super::{Names, Town, country_and_town, table::Island, towns_within};
use crate::model::{Metres, Position};

/// A town draws as a mass does, out to this distance. The offset keeps a hamlet from winning at its own centre.
const DRAWS_FROM: Metres = Metres(40_000.0);
const OFFSET: Metres = Metres(2_000.0);
/// One goes to an island or a country of this size as a whole, and not to one of its towns.
const SMALL_ISLAND: Metres = Metres(180_000.0);
const SMALL_COUNTRY_SQUARE_KILOMETRES: u32 = 3_000;

/// The places that hold a point, from the smallest to the largest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Destination {
    /// The town that draws most, or the small island or country that it is in.
    pub resort: Names,
    /// Whether that is a village, of which few have heard.
    pub is_village: bool,
    /// The large island, or else the state, province or region.
    pub region: Option<Names>,
    /// The country.
    pub country: Names,
}

impl Destination {
    /// `None` on the open sea, and far from any town.
    pub fn at(position: Position) -> Option<Self> {
        const VILLAGE: u32 = 5_000;
        let town = drawing_town(position)?;
        let country = town.country();
        let island = country.islands.iter().find(|island| island.holds(position));
        let small_island = island.filter(|island| island.south_west.distance(island.north_east) <= SMALL_ISLAND);
        let small_country = (country.square_kilometres <= SMALL_COUNTRY_SQUARE_KILOMETRES).then_some(country.names);
        let whole = small_island.map(|island| island.names).or(small_country);
        Some(Self {
            resort: whole.unwrap_or(town.names),
            is_village: whole.is_none() && town.population < VILLAGE,
            region: island.filter(|_| small_island.is_none()).map(|island| island.names).or(town.region()),
            country: country.names,
        })
    }
}

/// The town that a traveller at a point has most likely come for.
pub fn drawing_town(position: Position) -> Option<&'static Town> {
    let nearest = country_and_town(position)?.1?;
    let pull = |(town, distance): &(&Town, Metres)| f64::from(town.population) / (distance.0 + OFFSET.0).powi(2);
    let drawing = towns_within(position, DRAWS_FROM).max_by(|a, b| pull(a).total_cmp(&pull(b)));
    // The Vatican is a part of a visit to Rome, but Monaco is not one of Nice.
    let town = drawing
        .map(|(town, _)| town)
        .filter(|town| town.shares_country(nearest) || town.centre.distance(position) <= town.radius());
    Some(town.unwrap_or(nearest))
}

impl Island {
    fn holds(&self, Position { latitude, longitude }: Position) -> bool {
        (self.south_west.latitude..=self.north_east.latitude).contains(&latitude)
            && (self.south_west.longitude..=self.north_east.longitude).contains(&longitude)
    }
}

//! The built-in table of countries, regions, islands and towns. `data/README.md` describes its rows.

use crate::model::{Metres, Position};
use chrono_tz::Tz;
use flate2::read::GzDecoder;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::{f64::consts::PI, io, sync::LazyLock};

const METRES_PER_DEGREE: f64 = 111_200.0;
/// People to the square metre in a city, and how far the largest extends.
const DENSITY: f64 = 0.004;
pub const LARGEST_CITY_RADIUS: Metres = Metres(20_000.0);

pub static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let compressed = GzDecoder::new(&include_bytes!("../../../data/gazetteer.tsv.gz")[..]);
    io::read_to_string(compressed).ok().and_then(|text| Table::parse(text.leak())).expect("the built-in table is valid")
});

/// What a place is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Names {
    /// In English.
    pub english: &'static str,
    /// Those that differ, as in `de=Köln|nl=Keulen`.
    others: &'static str,
}

impl Names {
    /// The name in a language, or else in English.
    pub fn in_language(self, code: &str) -> &'static str {
        self.translations().find(|(language, _)| *language == code).map_or(self.english, |(_, name)| name)
    }

    /// The names in every language.
    pub fn all(self) -> impl Iterator<Item = &'static str> {
        [self.english].into_iter().chain(self.translations().map(|(_, name)| name))
    }

    fn translations(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.others.split('|').filter_map(|other| other.split_once('='))
    }
}

/// A country, or a territory that has its own code.
#[derive(Debug)]
pub struct Country {
    /// What it is called.
    pub names: Names,
    /// Its area.
    pub square_kilometres: u32,
    /// Its inhabitants.
    pub population: u32,
    /// Its time zones, whose outlines stand in for its borders.
    pub zones: Vec<Tz>,
    pub(super) regions: FxHashMap<&'static str, Names>,
    pub(super) islands: Vec<Island>,
}

/// An island that travellers go to, by a box around it.
#[derive(Debug)]
pub struct Island {
    pub names: Names,
    pub south_west: Position,
    pub north_east: Position,
}

/// A town or a village. A district has the name of its city, and no population.
#[derive(Debug)]
pub struct Town {
    /// What it is called.
    pub names: Names,
    /// Where it is.
    pub centre: Position,
    /// Its inhabitants.
    pub population: u32,
    country: u8,
    /// The codes of its region and of its county, which may be empty.
    pub(super) divisions: [&'static str; 2],
}

impl Town {
    /// The country that it is in.
    pub fn country(&self) -> &'static Country {
        &TABLE.countries[usize::from(self.country)]
    }

    /// Its state, province or region.
    pub fn region(&self) -> Option<Names> {
        self.country().regions.get(self.divisions[0]).copied()
    }

    pub(super) fn shares_country(&self, other: &Self) -> bool {
        self.country == other.country
    }

    pub(super) fn shares_region(&self, other: &Self) -> bool {
        self.shares_country(other) && self.divisions[0] == other.divisions[0]
    }

    /// A city that spans several counties is in none.
    pub(super) fn shares_county(&self, other: &Self) -> bool {
        self.shares_region(other) && (self.divisions[1].is_empty() || self.divisions[1] == other.divisions[1])
    }

    /// How far its built-up area extends.
    pub(super) fn radius(&self) -> Metres {
        Metres((f64::from(self.population) / DENSITY / PI).sqrt().min(LARGEST_CITY_RADIUS.0))
    }
}

#[derive(Default)]
pub struct Table {
    pub countries: Vec<Country>,
    /// From south to north, so that a band of latitude is a slice.
    pub towns: Vec<Town>,
}

impl Table {
    fn parse(text: &'static str) -> Option<Self> {
        let (mut table, mut numbers) = (Self::default(), FxHashMap::default());
        let position = |north: &str, east: &str| Position::new(north.parse().ok()?, east.parse().ok()?);
        for line in text.lines() {
            let mut cells = line.split('\t');
            let (kind, code, english, others) = cells.next_tuple()?;
            let names = Names { english, others };
            if kind == "C" {
                let (area, population, zones) = cells.next_tuple()?;
                numbers.insert(code, u8::try_from(table.countries.len()).ok()?);
                table.countries.push(Country {
                    names,
                    square_kilometres: area.parse().ok()?,
                    population: population.parse().ok()?,
                    zones: zones.split(' ').filter_map(|zone| zone.parse().ok()).collect(),
                    regions: FxHashMap::default(),
                    islands: Vec::new(),
                });
                continue;
            }
            let country = *numbers.get(code)?;
            match kind {
                "R" => drop(table.countries[usize::from(country)].regions.insert(cells.next()?, names)),
                "I" => {
                    let (south, west, north, east) = cells.next_tuple()?;
                    let (south_west, north_east) = position(south, west).zip(position(north, east))?;
                    table.countries[usize::from(country)].islands.push(Island { names, south_west, north_east });
                }
                _ => {
                    let (region, county, north, east, population) = cells.next_tuple()?;
                    let (centre, population) = (position(north, east)?, population.parse().ok()?);
                    table.towns.push(Town { names, centre, population, country, divisions: [region, county] });
                }
            }
        }
        Some(table)
    }

    /// The towns within reach of a point, each with its distance.
    pub fn within(&self, position: Position, reach: Metres) -> impl Iterator<Item = (&Town, Metres)> {
        let degrees = reach.0 / METRES_PER_DEGREE;
        let [from, to] = [position.latitude - degrees, position.latitude + degrees]
            .map(|latitude| self.towns.partition_point(|town| town.centre.latitude < latitude));
        // Most of the band lies on other continents, which longitude alone shows.
        let width = degrees / (position.latitude.abs() + degrees).min(89.9).to_radians().cos();
        let is_beside = move |town: &&Town| {
            let apart = (town.centre.longitude - position.longitude).abs();
            apart.min(360.0 - apart) <= width
        };
        let near = self.towns[from..to].iter().filter(is_beside);
        near.map(move |town| (town, town.centre.distance(position))).filter(move |(_, distance)| *distance <= reach)
    }
}

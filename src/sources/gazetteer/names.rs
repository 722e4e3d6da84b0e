//! Places by their names, in any of the table's languages.

use super::{Country, Names, table::TABLE};
use crate::model::{Language, searchable};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// Smaller towns have one name in all languages, and share it with too many things and people to be known by it.
const WELL_KNOWN: u32 = 15_000;

/// A country, or a place in one.
#[derive(Clone, Copy, Debug)]
pub struct Named {
    /// What it is called.
    pub names: Names,
    /// The country, or the one that it is in.
    pub country: &'static Country,
    /// The people of a country or a town. Those of a region or an island are not known.
    pub population: Option<u32>,
}

/// Countries first, then islands, regions and towns, the largest first.
static BY_NAME: LazyLock<FxHashMap<String, Vec<Named>>> = LazyLock::new(|| {
    let countries = TABLE.countries.iter();
    let whole = countries.clone().map(|it| Named { names: it.names, country: it, population: Some(it.population) });
    let areas = countries.flat_map(|country| {
        let names = country.islands.iter().map(|island| island.names).chain(country.regions.values().copied());
        names.map(move |names| Named { names, country, population: None })
    });
    let mut towns: Vec<_> = TABLE.towns.iter().filter(|town| town.population >= WELL_KNOWN).collect();
    towns.sort_by_key(|town| std::cmp::Reverse(town.population));
    let towns = towns.iter().map(|town| Named {
        names: town.names,
        country: town.country(),
        population: Some(town.population),
    });
    let mut by_name: FxHashMap<String, Vec<Named>> = FxHashMap::default();
    for place in whole.chain(areas).chain(towns) {
        let mut names: Vec<_> = place.names.all().map(searchable).collect();
        names.sort();
        names.dedup();
        names.into_iter().for_each(|name| by_name.entry(name).or_default().push(place));
    }
    by_name
});

impl Named {
    /// The places that have a name in some language, in any case and with or without accents.
    pub fn all(name: &str) -> &'static [Self] {
        BY_NAME.get(&searchable(name)).map_or(&[], Vec::as_slice)
    }
}

/// A town, a region and a country, from English into a language. A name that the table lacks stays as it is.
pub fn translated(address: [Option<String>; 3], language: &Language) -> [Option<String>; 3] {
    if language.is_english() {
        return address;
    }
    let country = address[2].clone();
    let translate = |name: String, is_town: bool| {
        let namesakes = Named::all(&name).iter();
        let same =
            namesakes.filter(|it| it.names.english == name && Some(it.country.names.english) == country.as_deref());
        // A region often has the English name of its capital, and another in other languages.
        let place = same.min_by_key(|place| place.population.is_some() != is_town);
        place.map_or(name, |place| place.names.in_language(language.code()).to_owned())
    };
    let [town, region, whole] = address;
    [town.map(|it| translate(it, true)), region.map(|it| translate(it, false)), whole.map(|it| translate(it, true))]
}

//! The country of a trip whose photos have no position, from their zone, their words and their pictures.

use crate::{
    model::{Instant, Shot, ZoneSource},
    sources::gazetteer::{self, Country, Named},
};
use chrono::{FixedOffset, Offset};
use itertools::Itertools;
use std::ptr;

/// Smaller countries are not guessed.
const FEWEST_PEOPLE: u32 = 100_000;
/// A smaller town is too often the name of something else.
const LARGE_TOWN: u32 = 200_000;
/// The share of trips on which the files keep the offset of home.
const KEPT_FROM_HOME: f64 = 0.1;
/// How much likelier a country is when the photos' words name it.
const BY_WORDS: f64 = 2_000.0;
/// A name is at most this many words.
const LONGEST_NAME: usize = 3;

/// The countries that may be guessed.
pub fn candidates() -> impl Iterator<Item = &'static Country> {
    gazetteer::countries().iter().filter(|country| country.population >= FEWEST_PEOPLE)
}

/// The country that is likelier than all others together. `pictured` has the probability of each of the [`candidates`]
/// by the pictures, and `title` is what the owner calls the trip.
pub fn infer(shots: &[Shot], title: Option<&str>, pictured: Option<&[f32]>) -> Option<&'static Country> {
    let offset = commonest_offset(shots);
    let texts = shots.iter().flat_map(|shot| shot.photo.caption.iter().chain(&shot.photo.keywords));
    let named = texts.map(String::as_str).chain(title).unique().flat_map(named_countries).collect_vec();
    let has_offset = |country: &Country| {
        offset.is_some_and(|(offset, instant)| {
            country.zones.iter().any(|zone| instant.with_timezone(zone).offset().fix() == offset)
        })
    };
    // An offset that few people have at home says more about where the trip went.
    let people = |is_counted: &dyn Fn(&Country) -> bool| -> f64 {
        candidates().filter(|it| is_counted(it)).map(|it| f64::from(it.population)).sum()
    };
    let by_zone = people(&|_| true) / people(&has_offset) / KEPT_FROM_HOME;
    let odds = |(at, country): (usize, &'static Country)| {
        // Travellers go to large countries more, but far from in proportion.
        let prior = pictured.map_or(f64::from(country.population).sqrt(), |chances| f64::from(chances[at]));
        let mentions = named.iter().filter(|other| ptr::eq(**other, country)).count() as f64;
        let by_words = 1.0 + BY_WORDS * mentions / named.len().max(1) as f64;
        (country, prior * by_words * if has_offset(country) { by_zone } else { 1.0 })
    };
    let odds = candidates().enumerate().map(odds).collect_vec();
    let total: f64 = odds.iter().map(|(_, odds)| odds).sum();
    odds.into_iter().find(|(_, odds)| *odds > total / 2.0).map(|(country, _)| country)
}

/// The offset that most of the files state, and an instant that has it.
fn commonest_offset(shots: &[Shot]) -> Option<(FixedOffset, Instant)> {
    let stated =
        shots.iter().filter_map(|shot| shot.time).filter(|it| matches!(it.zone, ZoneSource::Tag | ZoneSource::GpsTime));
    let by_offset = stated.into_group_map_by(|time| time.time.offset().local_minus_utc());
    let (_, times) = by_offset.into_iter().max_by_key(|(offset, times)| (times.len(), *offset))?;
    let middle = times[times.len() / 2];
    Some((*middle.time.offset(), middle.instant()))
}

/// The country of each country, island, region or large town that a text names with a capital, or as all that it says.
fn named_countries(text: &str) -> Vec<&'static Country> {
    let words = text.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty()).collect_vec();
    let runs = (1..=LONGEST_NAME).flat_map(|length| words.windows(length));
    let names = runs.filter(|run| run.len() == words.len() || !run[0].starts_with(char::is_lowercase));
    let places = names.filter_map(|run| Named::all(&run.join(" ")).first());
    places.filter(|place| place.population.is_none_or(|people| people >= LARGE_TOWN)).map(|it| it.country).collect()
}

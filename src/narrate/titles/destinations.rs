//! Where a trip went, as a traveller would say it: a few towns or islands, a region, or each country of a tour.

use super::{LOCAL, locality::shares};
use crate::{
    model::Position,
    narrate::{Event, Occasion},
    sources::gazetteer::{Destination, Names},
};
use itertools::Itertools;

/// Positions are looked up on a grid of about a kilometre.
const CELLS_PER_DEGREE: f64 = 100.0;

/// How many places of one size a title may list, the share that each needs, and the share that they need together.
struct Listing {
    most: usize,
    each: f64,
    together: f64,
}

const RESORTS: Listing = Listing { most: 3, each: 0.15, together: 0.7 };
const REGION: Listing = Listing { most: 1, each: 0.8, together: 0.8 };
const TOUR_OF_TOWNS: Listing = Listing { most: 5, each: 0.08, together: 0.8 };
const TOUR_OF_COUNTRIES: Listing = Listing { most: 8, each: 0.04, together: 0.0 };

/// The main places, in the order in which they were reached. There are none if no photo has a position.
pub fn main_places(occasion: Occasion, whole: &Event) -> Vec<Names> {
    let stays = stays(occasion, whole);
    let of = |name: fn(&Destination) -> Option<Names>, listing: Listing| listing.choose(&stays, name);
    let countries = of(|it| Some(it.country), TOUR_OF_COUNTRIES).unwrap_or_default();
    let is_told_by = |resorts: &Vec<Names>| {
        let named = stays.iter().map(|(it, _)| it).filter(|it| resorts.contains(&it.resort)).collect_vec();
        // One village is where the holiday was, but several say less than their region does.
        (resorts.len() == 1 || !named.iter().all(|it| it.is_village))
            && (countries.len() <= 2 || countries.iter().all(|country| named.iter().any(|it| it.country == *country)))
    };
    let within_country = || {
        let towns = || of(|it| Some(it.resort).filter(|_| !it.is_village), TOUR_OF_TOWNS);
        of(|it| it.region, REGION).or_else(towns).filter(|_| countries.len() == 1)
    };
    of(|it| Some(it.resort), RESORTS).filter(is_told_by).or_else(within_country).unwrap_or(countries)
}

/// Each day's destinations in order, weighted so that one much photographed afternoon does not outweigh a week.
fn stays(occasion: Occasion, whole: &Event) -> Vec<(Destination, f64)> {
    let is_journey =
        |event: &Event| occasion.domain.classes.iter().any(|it| it.term == event.class && it.reach > LOCAL);
    let located = |event: &Event| {
        let shots = event.shots.iter().map(|&shot| &occasion.shots[shot]);
        shots.filter_map(|shot| Some((shot, shot.whereabouts()?.position))).collect_vec()
    };
    let (moving, staying): (Vec<_>, Vec<_>) = whole.walk().into_iter().partition(|event| is_journey(event));
    let [moving, mut shots] = [moving, staying].map(|events| events.into_iter().flat_map(located).collect_vec());
    // An airport is no destination, but a cycle tour is nothing but its journey.
    if moving.len() > 2 * shots.len() {
        shots.extend(moving);
    }
    shots.sort_by_key(|(shot, _)| (shot.day(), shot.order()));
    let cell = |at: Position| [at.latitude, at.longitude].map(|degrees| (degrees * CELLS_PER_DEGREE).round() as i32);
    let mut known = rustc_hash::FxHashMap::default();
    let mut stays = Vec::new();
    for day in shots.chunk_by(|a, b| a.0.day() == b.0.day()) {
        let found = day.iter().filter_map(|&(_, at)| *known.entry(cell(at)).or_insert_with(|| Destination::at(at)));
        stays.extend(shares(found.map(|it| (it, 1.0_f64))).into_iter().map(|(it, photos)| (it, photos.sqrt())));
    }
    stays
}

impl Listing {
    fn choose(&self, stays: &[(Destination, f64)], name: fn(&Destination) -> Option<Names>) -> Option<Vec<Names>> {
        let total: f64 = stays.iter().map(|(_, weight)| weight).sum();
        let all = shares(stays.iter().filter_map(|(it, weight)| Some((name(it)?, weight / total))));
        let largest = all.iter().map(|(_, share)| *share).sorted_by(|a, b| b.total_cmp(a)).nth(self.most);
        let main = all.into_iter().filter(|(_, share)| *share >= self.each && largest.is_none_or(|it| *share > it));
        let (names, shares): (Vec<_>, Vec<f64>) = main.unzip();
        (!names.is_empty() && shares.iter().sum::<f64>() >= self.together).then_some(names)
    }
}

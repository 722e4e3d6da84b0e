//! Which venue each stop is at.
//!
//! A hidden Markov model runs over each party's stops. People stay at a site for about as long as its kind suggests, so
//! one good fix at a museum explains the poor ones before it, and a long stay rules out a bus stop.

mod visits;

pub use visits::name_venues;

use super::{
    Occasion,
    pixels::mean_concepts,
    sites::{Site, scatter, sites},
    words::names,
};
use crate::{
    model::{About, Fact, Fix, Interval, Value, lore, markov},
    sources::Stop,
};
use itertools::{Either, Itertools};
use rayon::prelude::*;
use std::f64::consts::PI;

/// The draw of a square metre where the map has nothing.
const UNMAPPED: f64 = 8e-6;
/// Maps are incomplete, and streets are photographed too: this share of the draw within `AROUND` metres is nameless.
const UNMAPPED_SHARE: f64 = 0.15;
const AROUND: f64 = 300.0;
/// The usual stay at no mapped place, in seconds.
const UNMAPPED_STAY: f64 = 2_400.0;
/// Even the next moment, someone may have moved on.
const STAYS: f64 = 0.9;
/// How much likelier a site is when the calendar names it.
const NAMED_IN_CALENDAR: f64 = 50.0;
/// The sites that a stop brings into the model, and the neighbours on each side with which it shares them.
const BEAM: usize = 10;
const SHARED: usize = 3;
/// The alternatives that become descriptors.
const PROPOSED: usize = 6;

/// Sites with a weight each.
type Weights = Vec<(usize, f64)>;

/// A stop with a time and a measured position.
struct Step {
    stop: usize,
    interval: Interval,
    fix: Fix,
    /// The probability of each of the domain's prompts for its pictures.
    concepts: Option<Vec<f32>>,
    /// The likeliest sites, before neighbours are considered.
    own: Weights,
    /// The weight of being at no mapped place.
    elsewhere: f64,
    /// The mean weight of all that lies around, among which someone who leaves will choose.
    surroundings: f64,
}

/// Gives each stop its likeliest venues as `place` descriptors, and returns the next ones as a reserve.
pub fn propose(occasion: Occasion, stops: &mut [Stop]) -> Vec<Vec<Fact>> {
    let (sites, site_of) = sites(occasion, stops);
    let mut reserves = vec![Vec::new(); stops.len()];
    if sites.is_empty() {
        return reserves;
    }
    let weigh = |(at, stop): (usize, &Stop)| {
        // A stop without fixes has only a wide one, from a phone mast, which may be days old.
        let fix = stop.fix.filter(|_| !stop.is_borrowed && !stop.fixes.is_empty() && !is_at_haunt(occasion, stop))?;
        let nearby = stop.nearby.iter().map(|place| site_of[&place.id]).unique().collect_vec();
        let around: f64 = nearby
            .iter()
            .map(|&site| &sites[site])
            .filter(|site| site.place.position.distance(fix.position).0 <= AROUND)
            .map(|site| site.draw.min(12.0))
            .sum();
        let weight = |site: &Site| site.draw * site.density(fix) * named(stop, site);
        let mut own = merged(nearby.into_iter().map(|site| (sites[site].within.unwrap_or(site), weight(&sites[site]))));
        own.truncate(BEAM);
        let interval =
            stop.span.map_or(Interval { start: Default::default(), end: Default::default() }, |span| span.interval());
        let mapped = around / (PI * AROUND * AROUND);
        let elsewhere = UNMAPPED + UNMAPPED_SHARE * mapped;
        let scores = stop.shots.iter().filter_map(|&shot| occasion.pixels?.concepts()[shot].as_deref());
        let concepts = mean_concepts(scores.map(|scores| (1, scores)));
        Some(Step { stop: at, interval, fix, concepts, own, elsewhere, surroundings: elsewhere + mapped })
    };
    let steps: Vec<Step> = stops.par_iter().enumerate().filter_map(weigh).collect();
    // A stop with no time makes a chain of its own.
    let chain_of =
        |stop: usize| (occasion.shots[stops[stop].shots[0]].party, stops[stop].span.is_none().then_some(stop));
    let mut chains = steps.into_iter().into_group_map_by(|step| chain_of(step.stop));
    let mut beliefs: Vec<Option<Weights>> = vec![None; stops.len()];
    for chain in chains.values_mut() {
        chain.sort_by_key(|step| (step.interval, step.stop));
        for (step, belief) in chain.iter().zip(posteriors(&sites, chain)) {
            beliefs[step.stop] = Some(belief);
        }
    }
    let lent = |stop: usize| {
        let span = stops[stop].span.filter(|_| !is_at_haunt(occasion, &stops[stop]))?;
        Some(carried(&sites, chains.get(&chain_of(stop))?, &beliefs, span.interval()))
    };
    let beliefs =
        (0..stops.len()).map(|stop| beliefs[stop].clone().or_else(|| lent(stop)).unwrap_or_default()).collect_vec();
    for ((stop, belief), reserve) in stops.iter_mut().zip(beliefs).zip(&mut reserves) {
        for (rank, (site, probability)) in
            belief.into_iter().filter(|(_, probability)| *probability >= 0.01).enumerate()
        {
            let place = &sites[site].place;
            let fact = |kind, value, confidence| Fact {
                about: About::Place(place.clone()),
                ..Fact::new(kind, value, confidence, lore::Map)
            };
            let venue = fact(lore::place, Value::Term(place.id.clone()), probability);
            if rank < PROPOSED {
                stop.facts.push(venue);
                stop.facts
                    .extend(place.name.as_deref().map(|name| fact(lore::placeName, Value::Text(name.into()), 1.0)));
            } else {
                reserve.push(venue);
            }
        }
        stop.nearby = Vec::new();
    }
    reserves
}

/// Whether most of a stop's photos are at a spot such as home, which no map has.
pub fn is_at_haunt(occasion: Occasion, stop: &Stop) -> bool {
    2 * stop.shots.iter().filter(|&&shot| occasion.shots[shot].is_at_haunt).count() > stop.shots.len()
}

/// How much likelier the calendar makes a site.
fn named(stop: &Stop, site: &Site) -> f64 {
    let Some(name) = site.place.name.as_deref().filter(|name| name.len() >= 4) else { return 1.0 };
    stop.facts
        .iter()
        .filter(|fact| matches!(&fact.about, About::Entry(entry) if names(entry, name)))
        .map(|fact| NAMED_IN_CALENDAR * fact.confidence().powi(2))
        .fold(1.0, f64::max)
}

/// Adds up each site's weights, and puts the heaviest first.
fn merged(weights: impl Iterator<Item = (usize, f64)>) -> Weights {
    let sums = weights
        .sorted_by_key(|(site, _)| *site)
        .coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1 + b.1)) } else { Err((a, b)) });
    sums.sorted_by(|a, b| b.1.total_cmp(&a.1)).collect()
}

/// One state of a step. The last of each step is "at no mapped place".
struct State {
    site: Option<usize>,
    /// How much likelier than an average spot this state is, for someone who has just moved.
    fresh: f64,
    /// The probability of not having left since the last step, and the density of this fix if so.
    stays: f64,
    density: f64,
    /// The probability of lingering for as long as the step lasts, times the odds that its pictures lend.
    fits: f64,
}

/// The probability of each site at each step.
fn posteriors(sites: &[Site], chain: &[Step]) -> Vec<Weights> {
    let gap = |at: usize| {
        at.checked_sub(1).map_or(f64::INFINITY, |last| chain[last].interval.gap(chain[at].interval).as_seconds_f64())
    };
    let states_of = |at: usize| {
        let step = &chain[at];
        let shared =
            chain[at.saturating_sub(SHARED)..(at + SHARED + 1).min(chain.len())].iter().flat_map(|other| &other.own);
        let candidates = shared.map(|(site, _)| *site).sorted().dedup();
        let lingers = |stay: f64| (-step.interval.duration().as_seconds_f64() / stay).exp();
        let state = |site: usize| {
            let density = sites[site].density(step.fix);
            let fresh = step.own.iter().find(|own| own.0 == site).map_or(sites[site].draw * density, |own| own.1);
            let pictured = step.concepts.as_ref().map_or(1.0, |concepts| sites[site].pictured(concepts));
            State {
                site: Some(site),
                fresh,
                stays: STAYS * (-gap(at) / sites[site].stay).exp(),
                density,
                fits: lingers(sites[site].stay) * pictured,
            }
        };
        let mut states = candidates.map(state).collect_vec();
        states.push(State {
            site: None,
            fresh: step.elsewhere,
            stays: 0.0,
            density: 0.0,
            fits: lingers(UNMAPPED_STAY),
        });
        let choice = (step.surroundings + chain[at.saturating_sub(1)].surroundings) / 2.0;
        states.iter_mut().for_each(|state| state.fresh /= choice);
        states
    };
    let states: Vec<Vec<State>> = (0..chain.len()).into_par_iter().map(states_of).collect();
    // The density of a step's fix for someone who has left the last one's venue.
    let moves = |at: usize| {
        let (from, to) = (chain[at - 1].fix, chain[at].fix);
        let scale = (gap(at) * 0.3).clamp(60.0, 1_000.0).hypot(from.accuracy().0).hypot(to.accuracy().0);
        scatter(from.position.distance(to.position).0, scale).max(f64::MIN_POSITIVE.sqrt())
    };
    let move_densities = std::iter::once(1.0).chain((1..chain.len()).map(moves)).collect_vec();
    let next = |at: usize, state: &State| {
        state
            .site
            .and_then(|site| states[at].binary_search_by_key(&site, |other| other.site.unwrap_or(usize::MAX)).ok())
    };
    // Between two stops lies a step of its own, whose states are "stays at this site" and, last, "moves". That takes
    // two transitions for each state, where going from stop to stop would take one for each pair of states.
    let counts = states.iter().flat_map(|here| [here.len() + 1, here.len()]).collect_vec();
    let transitions = |step: usize, from: usize| {
        let (at, here) = (step / 2, &states[step / 2]);
        let moving = here.len();
        if step == 0 {
            Either::Left([Some((moving, 1.0)), None].into_iter().flatten())
        } else if step.is_multiple_of(2) {
            let staying = next(at, &states[at - 1][from]).map(|same| (same, here[same].stays));
            let leaves = 1.0 - staying.map_or(0.0, |(_, stays)| stays);
            Either::Left([Some((moving, leaves * move_densities[at])), staying].into_iter().flatten())
        } else if from < moving {
            Either::Left([Some((from, here[from].density * here[from].fits)), None].into_iter().flatten())
        } else {
            Either::Right(here.iter().map(|state| state.fresh * state.fits).enumerate())
        }
    };
    let at_stops = markov::posteriors(&counts, transitions).into_iter().skip(1).step_by(2);
    let of_sites = |(states, belief): (&Vec<State>, Vec<f64>)| {
        merged(states.iter().zip(belief).filter_map(|(state, probability)| Some((state.site?, probability))))
    };
    states.iter().zip(at_stops).map(of_sites).collect()
}

/// For a stop with no fix of its own: the chance that its party had not yet left, or had already reached, each site.
fn carried(sites: &[Site], chain: &[Step], beliefs: &[Option<Weights>], interval: Interval) -> Weights {
    let after = chain.partition_point(|step| step.interval < interval);
    let sides = &chain[after.saturating_sub(1)..(after + 1).min(chain.len())];
    let lingering = sides.iter().flat_map(|step| {
        let gap = step.interval.gap(interval).as_seconds_f64();
        beliefs[step.stop]
            .iter()
            .flatten()
            .map(move |&(site, probability)| (site, probability * (-2.0 * gap / sites[site].stay).exp()))
    });
    let weights = merged(lingering);
    let total = weights.iter().map(|(_, weight)| weight).sum::<f64>().max(1.0);
    weights.into_iter().map(|(site, weight)| (site, 0.9 * weight / total)).collect()
}

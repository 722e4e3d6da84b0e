//! Which sites lie in the grounds of a larger one. A photo of one house in an ancient town belongs to the town.

use super::{Around, Site};
use crate::{
    model::{Position, lore},
    ontology::Ontology,
};
use geo::{Area, Contains, CoordsIter};
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

/// A sight that is this much more notable than the site around it keeps its own name.
const OUTSHINES: f64 = 0.2;
/// Sights this many metres apart are neighbours in a precinct.
const STEP: f64 = 170.0;
/// A precinct has at least this many sights, and one of them is at least this notable.
const FEWEST: usize = 5;
const NOTABLE: f64 = 0.25;
/// No precinct reaches further than this many metres from the site that names it.
const WIDEST: f64 = 700.0;

/// Uses the outlines of the kinds of site that enclose what is in them. The outermost wins.
pub fn nest_in_outlines(sites: &mut [Site], around: &Around) {
    let areas = sites.iter().map(|site| site.place.outline.as_ref().map_or(0.0, Area::unsigned_area)).collect_vec();
    for outer in 0..sites.len() {
        let place = sites[outer].place.clone();
        let Some(outline) = place.outline.as_ref().filter(|_| sites[outer].encloses) else { continue };
        let corners = outline
            .exterior_coords_iter()
            .map(|corner| place.position.distance(Position { latitude: corner.y, longitude: corner.x }).0);
        for inner in around.within(&sites[outer], corners.fold(0.0, f64::max)) {
            let is_larger = |than: usize| areas[outer] > areas[than];
            let outshines = sites[inner].notability > sites[outer].notability + OUTSHINES;
            if is_larger(inner)
                && sites[inner].within.is_none_or(is_larger)
                && !outshines
                && outline.contains(&sites[inner].place.position.point())
            {
                sites[inner].within = Some(outer);
            }
        }
    }
}

/// Where the map has only points: sights that stand close together with few businesses between them form a precinct,
/// and each belongs to the nearest notable one there, if that is of its kind.
pub fn nest_in_precincts(ontology: &Ontology, sites: &mut [Site], around: &Around) {
    let is_among_sights = |site: &Site, metres: f64, fewest: usize| {
        let (sights, others): (Vec<_>, Vec<_>) =
            around.nearest(site, metres).partition(|&other| sites[other].is_landmark);
        others.iter().filter(|&&other| sites[other].place.name.is_some()).count().max(fewest) <= sights.len()
    };
    // At the edge of a precinct the town begins just behind the wall, so there only the nearest neighbours count.
    let is_secluded = |site: &Site| is_among_sights(site, STEP, 0) || is_among_sights(site, STEP / 2.0, FEWEST);
    let is_point = |site: &Site| site.is_landmark && site.place.outline.is_none() && site.within.is_none();
    let mut unvisited: BTreeSet<usize> =
        sites.par_iter().positions(|site| is_point(site) && is_secluded(site)).collect();
    // The category just below Place.
    let family = |site: &Site| {
        let ancestors = ontology.ancestors(site.place.categories.first()?);
        ancestors.iter().take_while(|category| *category != lore::Place).last().cloned()
    };
    while let Some(first) = unvisited.pop_first() {
        let (mut precinct, mut nearby) = (vec![first], FxHashSet::default());
        let mut next = 0;
        while let Some(&member) = precinct.get(next) {
            let new = around.nearest(&sites[member], STEP).filter(|&other| nearby.insert(other));
            precinct.extend(new.filter(|other| unvisited.remove(other)));
            next += 1;
        }
        if precinct.len() < FEWEST {
            continue;
        }
        // A great sight may be mapped at its gate, among the cafés, and so lie just outside its own precinct.
        nearby.retain(|&at| is_point(&sites[at]) && sites[at].notability >= NOTABLE);
        let notable = Around::new(sites, nearby.iter().copied().sorted());
        for at in precinct.into_iter().sorted().filter(|at| !nearby.contains(at)) {
            let distance = |other: usize| sites[other].place.position.distance(sites[at].place.position).0;
            let pull = |other: usize| sites[other].draw / (distance(other) + STEP).powi(4);
            let nearest = notable.nearest(&sites[at], f64::INFINITY).max_by(|&a, &b| pull(a).total_cmp(&pull(b)));
            let is_kin = |&other: &usize| family(&sites[other]) == family(&sites[at]) && distance(other) <= WIDEST;
            if let Some(owner) = nearest.filter(is_kin) {
                sites[at].within = Some(owner);
                let position = sites[at].place.position;
                sites[owner].points.push(position);
            }
        }
    }
}

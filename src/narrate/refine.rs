//! Refines seed events with a venue and a calendar entry, validates them, and keeps the alternatives.

use super::{
    Occasion,
    checks::{self, Reason},
    consistency::is_indoors,
    observed::{Evidence, Observed, Venue},
    rank::{CONFIDENT, Cancellation, Scene, Siblings},
    tags::Tag,
    words::names,
};
use crate::{
    lang::Subject,
    model::{About, Appointment, Fact, Fix, Metres, Place, Term, lore},
    ontology::{Criterion, Domain, EventClass},
};
use itertools::Itertools;
use rayon::prelude::*;
use std::{cell::LazyCell, sync::Arc};

/// A venue is named when it is at least this likely, given the class.
const NAMEABLE: f64 = 0.45;
/// How much of the belief in a venue of the wrong kind remains once the class is known.
const UNSUITED: f64 = 0.25;
/// An entry must cover this much of an event to lend it anything.
const OVERLAPPING: f64 = 0.35;
/// An entry's place agrees with photos taken this near to it.
const AT_ENTRY: Metres = Metres(300.0);

/// Something else that an event might have been.
#[derive(Clone, Debug)]
pub struct Alternative {
    /// The class.
    pub class: Term,
    /// The venue.
    pub venue: Option<Arc<Place>>,
    /// Its plausibility.
    pub plausibility: f64,
    /// Its probability.
    pub confidence: f64,
    /// Why it was cancelled, if it was.
    pub reason: Option<Reason>,
}

/// The venues that suit a class, likeliest first, each with its probability given the class.
pub fn venues_for<'e>(
    occasion: Occasion,
    class: &EventClass,
    evidence: &'e Evidence,
    excluded: &[&Term],
) -> Vec<(&'e Arc<Place>, f64)> {
    let (ontology, is_classless) = (occasion.ontology, class.term == *lore::Miscellaneous);
    let fix = LazyCell::new(|| Fix::pooled(&evidence.fixes));
    let suits = |place: &Place| {
        let has = |test: &dyn Fn(&Term) -> bool| place.categories.iter().any(test);
        let is_inside = || place.outline.is_some() && fix.is_some_and(|fix| place.distance(fix.position).0 == 0.0);
        if is_classless {
            // With no class to confirm it, neither the shop next door nor a museum that is shut names an ordinary day.
            let there = Observed { venue: Venue::Is(&place.id), ..Observed::new(occasion, evidence) };
            return (has(&|category| ontology.is_flagged(category, lore::landmark)) || is_inside())
                && there.is(lore::opening, lore::Closed).support() < CONFIDENT;
        }
        class.places.is_empty()
            || has(&|category| class.places.iter().any(|wanted| ontology.is_a(category, wanted)))
            || is_inside()
    };
    let (suited, unsuited): (Vec<_>, Vec<_>) =
        evidence.venues().partition(|(place, _)| suits(place) && !excluded.contains(&&place.id));
    let refuted = if is_classless { 0.0 } else { 1.0 - UNSUITED };
    let total = 1.0 - refuted * unsuited.iter().map(|(_, probability)| probability).sum::<f64>().min(1.0);
    suited
        .into_iter()
        .map(|(place, probability)| (place, (probability / total).min(1.0)))
        .sorted_by(|a, b| b.1.total_cmp(&a.1))
        .collect()
}

/// The venue, if one is credible.
pub fn venue_for<'e>(
    occasion: Occasion,
    class: &EventClass,
    evidence: &'e Evidence,
    excluded: &[&Term],
) -> Option<(&'e Arc<Place>, f64)> {
    venues_for(occasion, class, evidence, excluded)
        .into_iter()
        .next()
        .filter(|(place, probability)| *probability >= NAMEABLE && place.name.is_some())
}

/// The overlapping public entry whose words suggest the class, or whose place agrees.
pub fn entry_for<'e>(
    occasion: Occasion,
    class: &EventClass,
    evidence: &'e Evidence,
    venue: Option<&Place>,
) -> Option<&'e Arc<Appointment>> {
    let belongs = |fact: &'e Fact| {
        let About::Entry(entry) = &fact.about else { return None };
        if entry.public.is_none() || (entry.is_call && !is_indoors(Observed::new(occasion, evidence))) {
            return None;
        }
        let suggests = || {
            let alone = Evidence { facts: vec![fact.clone()], ..Evidence::default() };
            class.criteria.iter().any(|criterion| {
                criterion.constraint.weight > 0.0
                    && criterion.constraint.formula.evaluate(&Observed::new(occasion, &alone)).support() > 0.0
                    && reads_words(criterion)
            })
        };
        let is_near = entry.position.is_some_and(|position| {
            evidence.fixes.iter().any(|fix| fix.position.distance(position).0 <= AT_ENTRY.0 + fix.accuracy().0)
        });
        let is_its_place = |place: &Place| place.name.as_ref().is_some_and(|name| names(entry, name));
        let is_named = match venue {
            Some(venue) => is_its_place(venue),
            None => evidence.venues().any(|(place, probability)| probability >= NAMEABLE && is_its_place(place)),
        };
        // An entry for a whole day counts for little, but one that is also at this very place names it.
        let overlaps = fact.confidence() >= OVERLAPPING || (fact.confidence() >= OVERLAPPING / 2.0 && is_named);
        (overlaps && (is_near || is_named || suggests())).then_some((entry, fact.confidence()))
    };
    evidence
        .facts
        .iter()
        .filter_map(belongs)
        .max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.interval.duration().cmp(&a.0.interval.duration())))
        .map(|(entry, _)| entry)
}

fn reads_words(criterion: &Criterion) -> bool {
    criterion.constraint.formula.descriptor_types().iter().any(|kind| kind == lore::words || kind == lore::entry)
}

/// The venues at which a kind has been cancelled for some clusters.
pub fn cancelled_venues<'c>(cancelled: &'c [Vec<Cancellation>], tag: &Tag) -> Vec<&'c Term> {
    let all = tag
        .clusters
        .iter()
        .flat_map(|&cluster| &cancelled[cluster])
        .filter(|cancellation| cancellation.kind == tag.kind);
    all.filter_map(|cancellation| cancellation.venue.as_ref().map(|venue| &venue.id)).collect()
}

/// The tags that break a required constraint or a limit, each with its reason.
pub fn validate(
    siblings: &Siblings,
    evidence: &[Vec<f64>],
    cancelled: &[Vec<Cancellation>],
) -> Vec<(usize, Cancellation)> {
    let (occasion, tags) = (siblings.occasion, siblings.tags);
    let is_confirmed = |tag: &Tag| tag.pin.is_some_and(|pin| occasion.pins.pins[pin].class.is_some());
    let check = |(at, tag): (usize, &Tag)| {
        let class = occasion.domain.head(tag.kind);
        let failure = |scene: &Scene, venue: Option<&Arc<Place>>| {
            let reason = Reason::Violated(checks::check(scene, scene.score(class).veto?));
            Some((at, Cancellation { kind: tag.kind, venue: venue.cloned(), reason }))
        };
        siblings.view(&tag.evidence, &tag.clusters, |scene| {
            failure(scene, None).or_else(|| {
                let (venue, _) = venue_for(occasion, class, &tag.evidence, &cancelled_venues(cancelled, tag))?;
                failure(&scene.at(Venue::Is(&venue.id)), Some(venue))
            })
        })
    };
    let mut failures: Vec<_> = tags
        .par_iter()
        .enumerate()
        .filter(|(_, tag)| tag.kind != Domain::MISCELLANEOUS && !is_confirmed(tag))
        .filter_map(check)
        .collect();
    let limits = (0..occasion.domain.kinds.len()).filter_map(|kind| Some((kind, occasion.domain.head(kind).limit?)));
    for (kind, limit) in limits {
        let strength = |tag: &Tag| tag.clusters.iter().map(|&cluster| evidence[cluster][kind].max(0.0)).sum::<f64>();
        let valid =
            (0..tags.len()).filter(|&at| tags[at].kind == kind && failures.iter().all(|failure| failure.0 != at));
        let ranked = valid.sorted_by(|&a, &b| {
            is_confirmed(&tags[b]).cmp(&is_confirmed(&tags[a])).then(strength(&tags[b]).total_cmp(&strength(&tags[a])))
        });
        let surplus = ranked.skip(limit).filter(|&at| !is_confirmed(&tags[at]));
        failures.extend(surplus.map(|at| (at, Cancellation { kind, venue: None, reason: Reason::OverLimit(limit) })));
    }
    failures
}

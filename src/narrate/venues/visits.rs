//! Names an event's place whatever its class, and gives a walk past several venues a visit to each.

use crate::{
    lang::Subject,
    model::{Fix, Place, Term, lore},
    narrate::{
        Cluster, Event, Occasion, Tagging,
        observed::{Evidence, Observed},
        rank::Cancellation,
        refine::{cancelled_venues, venue_for, venues_for},
        tags::Tag,
        titles::{self, Locality},
    },
    ontology::{Domain, EventClass, Phrase},
};
use itertools::Itertools;
use std::{cmp::Reverse, sync::Arc};

/// A venue that is no landmark and does not suit the class is named when it is this likely.
const EVIDENT: f64 = 0.7;
/// Photos stay at their event's venue while it is this likely for them.
const POSSIBLE: f64 = 0.15;
/// At more metres a second than this, both before and after, people were only passing a venue.
const PASSING: f64 = 20.0;
/// A title names at most this many of an event's visits.
const IN_TITLE: usize = 3;

/// A venue that can be named.
#[derive(Clone, Copy)]
struct Named<'a> {
    place: &'a Arc<Place>,
    probability: f64,
    /// Whether the event's class takes place at such a venue. A lunch is only near a cathedral.
    suits_class: bool,
}

/// Consecutive clusters at one venue.
struct Visit<'a> {
    venue: Named<'a>,
    clusters: Vec<usize>,
    photos: usize,
}

/// One event, while its venues are named.
struct Namer<'a> {
    occasion: Occasion<'a>,
    clusters: &'a [Cluster],
    tag: &'a Tag,
    class: &'a EventClass,
    excluded: Vec<&'a Term>,
}

/// Completes the event that was built for a tag. A place or a label that the user gave it stays as it is, and so does
/// the venue that it had with a class that they have `overruled`.
pub fn name_venues(
    occasion: Occasion,
    clusters: &[Cluster],
    cancelled: &[Vec<Cancellation>],
    tag: &Tag,
    overruled: Option<&Term>,
    mut event: Event,
) -> Event {
    let Occasion { ontology, domain, .. } = occasion;
    let namer = |term: &Term| {
        let class = domain.classes.iter().find(|class| class.term == *term).unwrap_or(domain.head(tag.kind));
        Namer { occasion, clusters, tag, class, excluded: cancelled_venues(cancelled, tag) }
    };
    let pin = tag.pin.map(|pin| &occasion.pins.pins[pin]);
    let former = overruled.filter(|_| pin.is_some_and(|pin| pin.place.is_none())).map(namer);
    let (namer, former) = (namer(&event.class), former.and_then(|former| former.venue(&tag.evidence)));
    let (class, own) = (namer.class, namer.venue(&tag.evidence));
    let main = own.filter(|own| former.is_none_or(|former| former.place.id == own.place.id)).or(former);
    // A part keeps its own clusters, so an event that has parts has no visits.
    let visits = if event.children.is_empty() { namer.visits(main) } else { Vec::new() };
    let main = main.or_else(|| only_venue(&visits, tag.evidence.photos));
    let main_name = main.and_then(|main| main.place.name.as_ref());
    let is_moved = pin.and_then(|pin| pin.place.as_ref()).is_some_and(|name| Some(name) != main_name);
    let Some(tagging) = event.tag.as_mut().filter(|tagging| !is_moved && tagging.address.is_none()) else {
        return event;
    };
    if let Some(main) = main {
        tagging.venue = Some(main.place.clone());
        tagging.alternatives.retain(|other| {
            other.class != class.term || other.venue.as_ref().is_none_or(|venue| venue.id != main.place.id)
        });
    }
    if visits.iter().any(|visit| main.is_none_or(|main| main.place.id != visit.venue.place.id)) {
        let at_main = visits.iter().filter(|visit| main.is_some_and(|main| main.place.id == visit.venue.place.id));
        // A walk is at none of its venues, unless it hardly leaves one.
        if 2 * at_main.map(|visit| visit.photos).sum::<usize>() <= tag.evidence.photos {
            tagging.venue = None;
        }
        event.children = visits.iter().map(|visit| namer.event(visit, tagging)).collect();
        let visited = event.children.iter().flat_map(|child| child.shots.iter().copied()).sorted().collect_vec();
        event.shots.retain(|shot| visited.binary_search(shot).is_err());
    }
    let has_own_title = pin.is_some_and(|pin| pin.label.is_some())
        || tagging.entry.as_ref().and_then(|entry| entry.public.as_ref()).is_some_and(|lent| lent.title.is_some());
    if has_own_title {
        return event;
    }
    let activity = titles::activity(ontology, &event.class, event.span);
    let venues = main_venues(&visits);
    if !venues.is_empty() && !event.children.is_empty() {
        let places = ontology.language.list(&venues);
        event.label = ontology.phrase(Phrase::PastPlaces, &[("event", &activity), ("places", &places)]);
    } else if let Some(name) = main.filter(|main| !main.suits_class).and_then(|main| main.place.display_name()) {
        event.label = ontology.phrase(Phrase::NearPlace, &[("event", &activity), ("place", name)]);
    } else {
        event.label = titles::event(ontology, &event.class, class.reach, tagging, &event.locality, event.span);
    }
    event
}

impl<'a> Namer<'a> {
    /// The credible venue that suits the class, or else the one that would be named with no class: learning what
    /// people did must not cost the name of where they were.
    fn venue(&self, evidence: &'a Evidence) -> Option<Named<'a>> {
        let classless = self.occasion.domain.head(Domain::MISCELLANEOUS);
        let for_class = |class: &EventClass| venue_for(self.occasion, class, evidence, &self.excluded);
        if let Some((place, probability)) = for_class(self.class) {
            return Some(Named { place, probability, suits_class: true });
        }
        // With no class at all, the photos may be of someone's home, which the shop next door must not name.
        let speed = Observed::new(self.occasion, evidence).number(lore::speed);
        if self.class.term == classless.term || speed.is_some_and(|(speed, _)| speed > PASSING) {
            return None;
        }
        let is_evident = |(place, probability): &(&Arc<Place>, f64)| {
            *probability >= EVIDENT && place.name.is_some() && !self.excluded.contains(&&place.id)
        };
        let (place, probability) = for_class(classless).or_else(|| evidence.venues().find(is_evident))?;
        Some(Named { place, probability, suits_class: false })
    }

    /// A cluster's own venue, or the event's main one where that is still possible.
    fn venue_of_cluster(&self, cluster: usize, main: Option<Named<'a>>) -> Option<Named<'a>> {
        let evidence = &self.clusters[cluster].evidence;
        let is_possible = |main: &Named| {
            let suited = venues_for(self.occasion, self.class, evidence, &self.excluded);
            let mut candidates = suited.into_iter().chain(evidence.venues());
            candidates.any(|(place, probability)| place.id == main.place.id && probability >= POSSIBLE)
        };
        main.filter(is_possible).or_else(|| self.venue(evidence))
    }

    /// The visits, in order. Photos between two at one venue are there too, with or without a position of their own.
    fn visits(&self, main: Option<Named<'a>>) -> Vec<Visit<'a>> {
        let members = &self.tag.clusters;
        let named = members.iter().enumerate().filter_map(|(at, &it)| Some((at, self.venue_of_cluster(it, main)?)));
        let visit = |run: &[(usize, Named<'a>)]| {
            let (first, venue) = run[0];
            let clusters = members[first..=run[run.len() - 1].0].to_vec();
            let photos = clusters.iter().map(|&at| self.clusters[at].shots.len()).sum();
            let probability = run.iter().map(|(_, named)| named.probability).sum::<f64>() / run.len() as f64;
            Visit { venue: Named { probability, ..venue }, clusters, photos }
        };
        named.collect_vec().chunk_by(|a, b| a.1.place.id == b.1.place.id).map(visit).collect()
    }

    fn event(&self, visit: &Visit, whole: &Tagging) -> Event {
        let evidence = Tag::new(self.tag.kind, visit.clusters.clone(), self.clusters).evidence;
        let tagging = Tagging {
            clusters: visit.clusters.clone(),
            fix: Fix::pooled(&evidence.fixes),
            venue: Some(visit.venue.place.clone()),
            confidence: visit.venue.probability,
            plausibility: whole.plausibility,
            granularity: None,
            address: None,
            entry: None,
            participants: Vec::new(),
            checks: Vec::new(),
            alternatives: Vec::new(),
            ambient: Vec::new(),
            inquiries: Vec::new(),
        };
        let locality = Locality::of(&evidence, &self.occasion.ontology.language);
        Event {
            class: lore::Visit.clone(),
            label: titles::event(self.occasion.ontology, lore::Visit, self.class.reach, &tagging, &locality, None),
            shots: visit.clusters.iter().flat_map(|&at| self.clusters[at].shots.iter().copied()).collect(),
            children: Vec::new(),
            span: evidence.span,
            locality,
            is_corrected: false,
            tag: Some(tagging),
        }
    }
}

/// The venue of an event's only visit, if that holds at least half of its photos.
fn only_venue<'a>(visits: &[Visit<'a>], photos: usize) -> Option<Named<'a>> {
    match visits {
        [visit] if 2 * visit.photos >= photos => Some(visit.venue),
        _ => None,
    }
}

/// The venues of the largest visits, in the order of the walk.
fn main_venues<'a>(visits: &[Visit<'a>]) -> Vec<&'a str> {
    let named = visits.iter().enumerate().filter_map(|(at, visit)| Some((at, visit.venue.place.display_name()?)));
    let largest = named.sorted_by_key(|(at, _)| Reverse(visits[*at].photos)).unique_by(|(_, name)| *name);
    largest.take(IN_TITLE).sorted().map(|(_, name)| name).collect()
}

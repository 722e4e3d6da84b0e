//! The tree of events: the occasion, its days, their tags and the parts of those.

use super::{
    Cluster, Inference, Occasion,
    observed::{Evidence, Venue},
    rank::{Scene, Siblings},
    refine::{self, Alternative, Check},
    tags::Tag,
    titles,
};
use crate::{
    model::{Appointment, CameraTime, Descriptor, Fix, Place, Span, Term, Value, day_of, lore},
    ontology::Domain,
    sources::{Inquiry, Stop},
};
use chrono::{NaiveDate, TimeDelta};
use itertools::Itertools;
use rayon::prelude::*;
use std::{collections::BTreeMap, sync::Arc};

/// The other classes and the other venues that an event keeps.
const ALTERNATIVES: usize = 3;
/// No occasion goes this long without a photo.
const APART: TimeDelta = TimeDelta::days(60);

/// A node of the story.
#[derive(Clone, Debug)]
pub struct Event {
    /// Its most specific class.
    pub class: Term,
    /// What a person would call it.
    pub label: String,
    /// The shots for which it is the innermost event.
    pub shots: Vec<usize>,
    /// Its sub-events, in order.
    pub children: Vec<Event>,
    /// From its first photo to its last.
    pub span: Option<Span>,
    /// Where it is.
    pub locality: titles::Locality,
    /// Whether the user has corrected it.
    pub is_corrected: bool,
    /// What was inferred, for an event that was ranked.
    pub tag: Option<Tagging>,
}

/// Why an event has its class.
#[derive(Clone, Debug)]
pub struct Tagging {
    /// Its clusters.
    pub clusters: Vec<usize>,
    /// Their pooled position.
    pub fix: Option<Fix>,
    /// The venue.
    pub venue: Option<Arc<Place>>,
    /// The venue as a calendar or the user words it, where no map has it.
    pub address: Option<String>,
    /// The calendar entry that lent its title.
    pub entry: Option<Arc<Appointment>>,
    /// The people who were there, sorted.
    pub participants: Vec<String>,
    /// Equation 3.
    pub plausibility: f64,
    /// The probability that the kind is right.
    pub confidence: f64,
    /// Each constraint's verdict.
    pub checks: Vec<Check>,
    /// What else it might have been, likeliest first, and what was cancelled.
    pub alternatives: Vec<Alternative>,
    /// Its scene and weather.
    pub ambient: Vec<Descriptor>,
    /// The sources that were asked, in order.
    pub inquiries: Vec<Inquiry>,
}

/// An occasion, told.
#[derive(Clone, Debug)]
pub struct Story {
    /// The occasion, or without a domain its days.
    pub roots: Vec<Event>,
    /// The sound clusters.
    pub clusters: Vec<Cluster>,
}

impl Event {
    /// This event and all below it, parents first.
    pub fn walk(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.children.iter().flat_map(Self::walk)).collect()
    }

    /// Its shots and those of its sub-events.
    pub fn all_shots(&self) -> impl Iterator<Item = usize> {
        self.walk().into_iter().flat_map(|event| event.shots.iter().copied())
    }

    fn around(class: &Term, label: String, shots: Vec<usize>, mut children: Vec<Self>) -> Self {
        children.sort_by_key(|child| (child.span.is_none(), child.span.map(Span::interval)));
        let span = children.iter().filter_map(|child| child.span).reduce(Span::union);
        Self {
            class: class.clone(),
            label,
            shots,
            locality: titles::Locality::commonest(&children),
            children,
            span,
            is_corrected: false,
            tag: None,
        }
    }
}

/// Builds the tree.
pub fn tell(occasion: Occasion, stops: &[Stop], clusters: Vec<Cluster>, inference: Inference) -> Story {
    let span = Span::of(occasion.shots.iter().filter_map(|shot| shot.time));
    let siblings = Siblings::new(occasion, &clusters, &inference.tags, span, true);
    let teller = Teller { siblings: &siblings, stops, inference: &inference };
    let events: Vec<Event> =
        inference.tags.par_iter().map(|tag| teller.event(tag, occasion.domain.kinds[tag.kind].class, 0)).collect();
    let mut is_told = vec![false; occasion.shots.len()];
    events.iter().flat_map(Event::all_shots).for_each(|shot| is_told[shot] = true);
    let mut days: BTreeMap<Option<NaiveDate>, Vec<Event>> = BTreeMap::new();
    for event in events {
        days.entry(event.span.map(|span| day_of(span.start.time.naive_local()))).or_default().push(event);
    }
    let untold = (0..is_told.len()).filter(|&shot| !is_told[shot]).sorted_by_key(|&shot| occasion.shots[shot].order());
    let mut untold = untold.into_group_map_by(|&shot| match occasion.shots[shot].photo.camera_time {
        Some(CameraTime::Day(day)) => Some(day),
        _ => None,
    });
    let loose = untold.remove(&None).unwrap_or_default();
    for (day, shots) in untold {
        let label = titles::capitalised(occasion.ontology.label(lore!("Miscellaneous")));
        days.entry(day).or_default().push(Event::around(lore!("Miscellaneous"), label, shots, Vec::new()));
    }
    let undated = days.remove(&None).unwrap_or_default();
    let dates = main_dates(&days);
    let mut roots = if days.len() == 1 && occasion.domain.root.is_some() {
        days.into_values().concat()
    } else {
        days.into_iter()
            .filter_map(|(day, events)| Some(Event::around(lore!("Day"), titles::day(day?), Vec::new(), events)))
            .collect()
    };
    if let Some(root) = &occasion.domain.root {
        roots.extend(undated);
        let mut whole = Event::around(root, String::new(), loose, Vec::new());
        // The days are already in order, and one of them may have no times to be sorted by.
        (whole.span, whole.locality) = (span, titles::Locality::commonest(&roots));
        if roots.iter().all(|event| event.class != *lore!("Day")) {
            roots.sort_by_key(|event| (event.span.is_none(), event.span.map(Span::interval)));
        }
        whole.children = roots;
        whole.label = titles::occasion(occasion.ontology, &whole, dates);
        roots = vec![whole];
    }
    super::pins::rename(occasion, &mut roots);
    Story { roots, clusters }
}

/// The first and last day, leaving out those that a camera with a wrong date puts far from most of the photos.
fn main_dates(days: &BTreeMap<Option<NaiveDate>, Vec<Event>>) -> Option<(NaiveDate, NaiveDate)> {
    let size = |events: &[Event]| events.iter().flat_map(Event::all_shots).count();
    let days = days.iter().filter_map(|(day, events)| Some(((*day)?, size(events)))).collect_vec();
    let photos = |days: &[(NaiveDate, usize)]| days.iter().map(|(_, photos)| photos).sum::<usize>();
    let main = days.chunk_by(|a, b| b.0 - a.0 <= APART).find(|run| 2 * photos(run) > photos(&days)).unwrap_or(&days);
    Some((main.first()?.0, main.last()?.0))
}

struct Teller<'a> {
    siblings: &'a Siblings<'a>,
    stops: &'a [Stop],
    inference: &'a Inference,
}

impl Teller<'_> {
    /// The event for a tag or, below depth 0, for a part of one.
    fn event(&self, tag: &Tag, class: usize, depth: usize) -> Event {
        let (occasion, clusters) = (self.siblings.occasion, self.siblings.clusters);
        let (classes, evidence) = (&occasion.domain.classes, &tag.evidence);
        let excluded = refine::cancelled_venues(&self.inference.cancelled, tag);
        let pin = tag.pin.filter(|_| depth == 0).map(|pin| &occasion.pins.pins[pin]);
        let chosen = pin.and_then(|pin| pin.class.as_ref());
        let (finest, mut tagging) = self.siblings.view(evidence, &tag.clusters, |scene| {
            let scene = scene.at(Venue::AnyBut(&excluded));
            let finest = chosen
                .and_then(|chosen| classes.iter().position(|class| class.term == *chosen))
                .unwrap_or_else(|| scene.descend(class));
            (finest, self.tagging(&scene, tag, finest, &excluded))
        });
        if chosen.is_some() {
            tagging.confidence = 1.0;
        }
        if let Some(name) = pin.and_then(|pin| pin.place.as_ref()) {
            let is_named =
                |place: &&Arc<Place>| place.name.as_ref().is_some_and(|own| own.to_lowercase() == name.to_lowercase());
            tagging.venue = evidence.facts.iter().filter_map(|fact| fact.venue()).find(is_named).cloned();
            tagging.address = Some(name.clone()).filter(|name| !name.is_empty() && tagging.venue.is_none());
        }
        let term = chosen.unwrap_or(&classes[finest].term);
        // Parts can form a cycle in a user's ontology.
        let parts = if depth < 4 { self.parts(tag, class, finest) } else { Vec::new() };
        let own = tag.clusters.iter().filter(|cluster| parts.iter().all(|(_, part)| !part.clusters.contains(cluster)));
        let locality = titles::Locality::of(evidence);
        // A part would only repeat the entry's title and the town of its whole.
        let label = if depth > 0 {
            titles::capitalised(occasion.ontology.label(&classes[finest].term))
        } else {
            titles::event(occasion.ontology, term, classes[finest].reach, &tagging, &locality)
        };
        Event {
            class: term.clone(),
            label: pin.and_then(|pin| pin.label.clone()).unwrap_or(label),
            is_corrected: pin.is_some(),
            shots: own.flat_map(|&cluster| clusters[cluster].shots.iter().copied()).collect(),
            children: parts.iter().map(|(class, part)| self.event(part, *class, depth + 1)).collect(),
            span: evidence.span,
            locality,
            tag: Some(tagging),
        }
    }

    /// The runs of clusters that are distinctly one part of the event, within each part's limit.
    fn parts(&self, tag: &Tag, class: usize, finest: usize) -> Vec<(usize, Tag)> {
        let (classes, clusters) = (&self.siblings.occasion.domain.classes, self.siblings.clusters);
        let candidates = classes[class].parts.iter().chain(&classes[finest].parts).copied().unique().collect_vec();
        if candidates.is_empty() {
            return Vec::new();
        }
        let part_of = |&at: &usize| {
            (self.siblings.view(&clusters[at].evidence, &[at], |scene| scene.preferred(finest, &candidates)), at)
        };
        let mut found = tag.clusters.iter().map(part_of).collect_vec();
        // One photo of something else does not end the speeches.
        for at in 1..found.len().saturating_sub(1) {
            found[at].0 =
                if found[at - 1].0 == found[at + 1].0 { found[at - 1].0.or(found[at].0) } else { found[at].0 };
        }
        let runs = found
            .chunk_by(|a, b| a.0 == b.0)
            .filter_map(|run| Some((run[0].0?, Tag::new(tag.kind, run.iter().map(|(_, at)| *at).collect(), clusters))));
        let runs = runs.collect_vec();
        let is_allowed = |at: usize| {
            let (part, run) = &runs[at];
            let better = runs.iter().enumerate().filter(|(other, (class, rival))| {
                class == part && (rival.evidence.photos, at) > (run.evidence.photos, *other)
            });
            classes[*part].limit.is_none_or(|limit| better.count() < limit)
        };
        (0..runs.len()).filter(|&at| is_allowed(at)).map(|at| runs[at].clone()).collect()
    }

    fn tagging(&self, scene: &Scene, tag: &Tag, class: usize, excluded: &[&Term]) -> Tagging {
        let (occasion, clusters, evidence) = (self.siblings.occasion, self.siblings.clusters, &tag.evidence);
        let class = &occasion.domain.classes[class];
        let venue = refine::venue_for(occasion, class, evidence, excluded).map(|(venue, _)| venue.clone());
        let entry = refine::entry_for(occasion, class, evidence, venue.as_deref()).cloned();
        let belief = |kind: usize| {
            tag.clusters
                .iter()
                .map(|&at| self.inference.beliefs[at][kind] * clusters[at].shots.len() as f64)
                .sum::<f64>()
                / evidence.photos as f64
        };
        let at_venue = scene.at(venue.as_ref().map_or(scene.this.venue, |venue| Venue::Is(&venue.id)));
        let checks = class
            .criteria
            .iter()
            .map(|criterion| refine::check(if criterion.required { &at_venue } else { scene }, criterion));
        let tagged = evidence
            .facts
            .iter()
            .filter(|fact| fact.descriptor.kind == *lore!("person"))
            .map(|fact| fact.descriptor.value.to_string());
        let is_ambient = |descriptor: &&Descriptor| {
            descriptor.confidence.get() >= 0.3 && occasion.ontology.is_flagged(&descriptor.kind, lore!("ambient"))
        };
        let mut inquiries: Vec<Inquiry> = Vec::new();
        for inquiry in tag.clusters.iter().flat_map(|&at| &self.stops[clusters[at].stop].inquiries) {
            inquiry.merge_into(&mut inquiries);
        }
        let plausibility = scene.score(class).plausibility;
        let rivals = refine::venues_for(occasion, class, evidence, excluded).into_iter().filter(|(other, share)| {
            *share >= 0.1 && other.name.is_some() && venue.as_ref().is_none_or(|venue| venue.id != other.id)
        });
        let rival = |(other, share): (&Arc<Place>, f64)| Alternative {
            class: class.term.clone(),
            venue: Some(other.clone()),
            plausibility,
            confidence: share * belief(tag.kind),
            reason: None,
        };
        let mut alternatives = rivals.take(ALTERNATIVES).map(rival).collect_vec();
        alternatives.extend(self.other_kinds(scene, tag, evidence, &belief));
        alternatives.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
        Tagging {
            clusters: tag.clusters.clone(),
            fix: Fix::pooled(&evidence.fixes),
            participants: tagged
                .chain(entry.iter().flat_map(|entry| entry.participants.clone()))
                .sorted()
                .dedup()
                .collect(),
            plausibility,
            confidence: belief(tag.kind),
            checks: checks
                .filter(|check| tag.kind != Domain::MISCELLANEOUS || check.verdict.truth().is_some())
                .collect(),
            alternatives,
            ambient: evidence
                .facts
                .iter()
                .map(|fact| &fact.descriptor)
                .filter(is_ambient)
                .filter(|descriptor| !matches!(descriptor.value, Value::Text(_)))
                .cloned()
                .collect(),
            inquiries,
            address: entry.as_ref().filter(|_| venue.is_none()).and_then(|entry| entry.location.clone()),
            venue,
            entry,
        }
    }

    /// The runners-up, the kinds that a veto kept from winning, and the tags that validation cancelled.
    fn other_kinds(
        &self,
        scene: &Scene,
        tag: &Tag,
        evidence: &Evidence,
        belief: &dyn Fn(usize) -> f64,
    ) -> Vec<Alternative> {
        let occasion = self.siblings.occasion;
        let alternative = |kind: usize, venue: Option<Arc<Place>>, reason: Option<String>| {
            let class = occasion.domain.head(kind);
            let venue =
                venue.or_else(|| refine::venue_for(occasion, class, evidence, &[]).map(|(venue, _)| venue.clone()));
            Alternative {
                class: class.term.clone(),
                venue,
                plausibility: scene.score(class).plausibility,
                confidence: if reason.is_some() { 0.0 } else { belief(kind) },
                reason,
            }
        };
        let cancelled = tag
            .clusters
            .iter()
            .flat_map(|&at| &self.inference.cancelled[at])
            .unique_by(|cancellation| (cancellation.kind, &cancellation.reason))
            .collect_vec();
        let winner = scene.score(occasion.domain.head(tag.kind)).evidence;
        let (mut found, mut open) = (Vec::new(), Vec::new());
        for kind in (0..occasion.domain.kinds.len())
            .filter(|&kind| kind != tag.kind && cancelled.iter().all(|cancellation| cancellation.kind != kind))
        {
            let score = scene.score(occasion.domain.head(kind));
            match score.veto {
                Some(veto) if score.evidence + veto.constraint.against > winner => {
                    found.push(alternative(kind, None, Some(refine::reason(scene, veto))))
                }
                Some(_) => {}
                None => open.push((kind, belief(kind))),
            }
        }
        open.sort_by(|a, b| b.1.total_cmp(&a.1));
        let runners_up =
            open.iter().take(ALTERNATIVES).enumerate().filter(|(rank, (_, belief))| *rank == 0 || *belief >= 0.1);
        found.extend(runners_up.map(|(_, (kind, _))| alternative(*kind, None, None)));
        found.extend(cancelled.iter().map(|cancellation| {
            alternative(cancellation.kind, cancellation.venue.clone(), Some(cancellation.reason.clone()))
        }));
        found
    }
}

//! Turns a tag into an event: its finest class, its parts, and the evidence and alternatives that it keeps.

use super::{
    Event, Inference, Pin, Tagging, Weights,
    checks::{Reason, check},
    confidence,
    observed::{Evidence, Venue},
    rank::{Scene, Siblings},
    refine::{self, Alternative},
    tags::Tag,
    titles,
};
use crate::{
    model::{About, Descriptor, Fix, Place, Term, Value, lore},
    ontology::{Domain, EventClass},
    sources::{Inquiry, Stop, privacy},
};
use itertools::Itertools;
use std::sync::Arc;

/// The other classes and the other venues that an event keeps.
const ALTERNATIVES: usize = 3;

pub(super) struct EventBuilder<'a> {
    pub siblings: &'a Siblings<'a>,
    pub stops: &'a [Stop],
    pub inference: &'a Inference,
    pub weights: &'a Weights,
}

impl EventBuilder<'_> {
    /// The event for a tag or, below depth 0, for a part of one.
    pub fn event(&self, tag: &Tag, class: usize, depth: usize) -> Event {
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
            let above =
                |lists: &dyn Fn(&EventClass) -> &[usize]| classes.iter().position(|it| lists(it).contains(&finest));
            let above =
                if finest == class { above(&|it| &it.parts).filter(|_| depth > 0) } else { above(&|it| &it.finer) };
            let granularity = above.filter(|_| chosen.is_none()).and_then(|above| scene.granularity(above, finest));
            (finest, Tagging { granularity, ..self.tagging(&scene, tag, finest, &excluded) })
        });
        if chosen.is_some() {
            tagging.confidence = 1.0;
        }
        if let Some(name) = pin.and_then(|pin| pin.place.as_ref()) {
            let is_named =
                |place: &&Arc<Place>| place.name.as_ref().is_some_and(|own| own.to_lowercase() == name.to_lowercase());
            tagging.venue = evidence.venues().map(|(place, _)| place).find(is_named).cloned();
            let address = if chosen.is_some() { confirmed_place(evidence, name) } else { Some(name.clone()) };
            tagging.address = address.filter(|name| !name.is_empty() && tagging.venue.is_none());
        }
        let term = chosen.unwrap_or(&classes[finest].term);
        // Parts can form a cycle in a user's ontology.
        let parts = if depth < 4 { self.parts(tag, class, finest) } else { Vec::new() };
        let own = tag.clusters.iter().filter(|cluster| parts.iter().all(|(_, part)| !part.clusters.contains(cluster)));
        let locality = titles::Locality::of(evidence, &occasion.ontology.language);
        // A part would only repeat the entry's title and the town of its whole.
        let label = if depth > 0 {
            titles::activity(occasion.ontology, &classes[finest].term, None)
        } else {
            titles::event(occasion.ontology, term, classes[finest].reach, &tagging, &locality, evidence.span)
        };
        Event {
            class: term.clone(),
            label: pin.and_then(|pin| pin.label.clone()).unwrap_or(label),
            is_corrected: pin.is_some_and(Pin::is_checked),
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

    /// The probability of each kind: the mean over a tag's photos, calibrated if it has a class.
    fn beliefs(&self, tag: &Tag) -> Vec<f64> {
        let share = |at: usize| self.siblings.clusters[at].shots.len() as f64 / tag.evidence.photos as f64;
        let mean = |kind: usize| tag.clusters.iter().map(|&at| self.inference.beliefs[at][kind] * share(at)).sum();
        let mut beliefs = (0..self.siblings.occasion.domain.kinds.len()).map(mean).collect_vec();
        if tag.kind != Domain::MISCELLANEOUS {
            confidence::calibrate(&mut beliefs, tag.kind, tag.evidence.concepts.is_some(), self.weights);
        }
        beliefs
    }

    fn tagging(&self, scene: &Scene, tag: &Tag, class: usize, excluded: &[&Term]) -> Tagging {
        let (occasion, clusters, evidence) = (self.siblings.occasion, self.siblings.clusters, &tag.evidence);
        let class = &occasion.domain.classes[class];
        let venue = refine::venue_for(occasion, class, evidence, excluded).map(|(venue, _)| venue.clone());
        let entry = refine::entry_for(occasion, class, evidence, venue.as_deref()).cloned();
        let lent = entry.as_ref().and_then(|entry| entry.public.clone()).unwrap_or_default();
        let beliefs = self.beliefs(tag);
        let belief = |kind: usize| beliefs[kind];
        let at_venue = scene.at(venue.as_ref().map_or(scene.this.venue, |venue| Venue::Is(&venue.id)));
        let checks =
            class.criteria.iter().map(|criterion| check(if criterion.required { &at_venue } else { scene }, criterion));
        let tagged = tag.added.iter().map(|&at| &clusters[at].evidence).chain([evidence]).flat_map(|it| &it.facts);
        let tagged = tagged
            .filter(|fact| fact.descriptor.kind == *lore::person)
            .filter_map(|fact| privacy::name(&fact.descriptor.value.to_string()));
        let is_ambient = |descriptor: &&Descriptor| {
            descriptor.confidence.get() >= 0.3 && occasion.ontology.is_flagged(&descriptor.kind, lore::ambient)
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
        alternatives.extend(self.other_kinds(scene, tag, &belief));
        alternatives.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
        Tagging {
            clusters: tag.clusters.clone(),
            fix: Fix::pooled(&evidence.fixes),
            participants: tagged.chain(lent.participants).sorted().dedup().collect(),
            plausibility,
            granularity: None,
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
            address: lent.place.filter(|_| venue.is_none()),
            venue,
            entry,
        }
    }

    /// The runners-up, the kinds that a veto kept from winning, and the tags that validation cancelled.
    fn other_kinds(&self, scene: &Scene, tag: &Tag, belief: &dyn Fn(usize) -> f64) -> Vec<Alternative> {
        let (occasion, evidence) = (self.siblings.occasion, &tag.evidence);
        let alternative = |kind: usize, venue: Option<Arc<Place>>, reason: Option<Reason>| {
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
            .unique_by(|cancellation| {
                (cancellation.kind, cancellation.venue.as_ref().map(|venue| &venue.id), cancellation.reason.to_string())
            })
            .collect_vec();
        let winner = scene.score(occasion.domain.head(tag.kind)).evidence;
        let (mut found, mut open) = (Vec::new(), Vec::new());
        for kind in (0..occasion.domain.kinds.len())
            .filter(|&kind| kind != tag.kind && cancelled.iter().all(|cancellation| cancellation.kind != kind))
        {
            let score = scene.score(occasion.domain.head(kind));
            match score.veto {
                Some(veto) if score.evidence + veto.constraint.against > winner => {
                    found.push(alternative(kind, None, Some(Reason::Violated(check(scene, veto)))))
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

/// Confirming an event copies its place into the correction. Version 0.1.0 took a calendar's location for the place as
/// it was typed, and such a copy is no more public than its entry.
fn confirmed_place(evidence: &Evidence, name: &str) -> Option<String> {
    let copied = evidence.facts.iter().find_map(|fact| match &fact.about {
        About::Entry(entry) if entry.location.as_deref() == Some(name) => Some(entry),
        _ => None,
    });
    match copied {
        Some(entry) => entry.public.as_ref()?.place.clone(),
        None => privacy::name(name),
    }
}

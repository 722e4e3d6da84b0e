//! The events of an occasion that has corrections.
//!
//! Their boundaries are those found without any correction, and the user's own. So a correction moves only the photos
//! that it names, though a class that it states may still teach another event its class.

use super::{Cluster, Clustered, Event, Inference, Occasion, Pins, Weights, clusters::span_of, tags::Tag};
use crate::{model::Span, ontology::Domain};
use itertools::Itertools;
use std::collections::BTreeMap;

/// What makes some clusters one event.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Bond {
    Pin(usize),
    /// A tag that was found without the corrections.
    Found(usize),
}

impl Clustered {
    pub(super) fn infer_corrected(&mut self, uncorrected: &Self, occasion: Occasion, weights: &Weights) -> Inference {
        let found = uncorrected.infer(Occasion { pins: &Pins::default(), ..occasion }, weights);
        // Corrections only cut clusters, so each lies within an uncorrected one.
        let mut around_shot = vec![0; occasion.shots.len()];
        for (at, cluster) in uncorrected.clusters.iter().enumerate() {
            cluster.shots.iter().for_each(|&shot| around_shot[shot] = at);
        }
        let around = self.clusters.iter().map(|cluster| around_shot[cluster.shots[0]]).collect_vec();
        let tag_of = tags_by_cluster(&found, uncorrected.clusters.len());
        let found_tags = around.iter().map(|&outer| tag_of[outer]).collect_vec();
        let found_kinds = found_tags.iter().map(|tag| Some(found.tags[(*tag)?].kind)).collect_vec();

        let mut inference = self.taught(occasion, weights).unwrap_or_else(|| Inference {
            beliefs: around.iter().map(|&outer| found.beliefs[outer].clone()).collect(),
            cancelled: around.iter().map(|&outer| found.cancelled[outer].clone()).collect(),
            ..Inference::default()
        });
        let clusters = &self.clusters[..];
        let taught_kinds = tags_by_cluster(&inference, clusters.len());
        let taught_kinds = taught_kinds.iter().map(|tag| Some(inference.tags[(*tag)?].kind)).collect_vec();
        let tag = |(bond, members): (Bond, Vec<usize>)| {
            let pin = if let Bond::Pin(pin) = bond { Some(pin) } else { None };
            let (added, own): (Vec<_>, Vec<_>) = members.iter().partition(|&&at| is_added(occasion, &clusters[at]));
            let (added, own) = if own.is_empty() { (own, added) } else { (added, own) };
            let found_kind = commonest(&found_kinds, &own, clusters).unwrap_or(Domain::MISCELLANEOUS);
            let stated = pin.and_then(|pin| occasion.pins.pins[pin].kind(occasion.domain));
            let is_rejected = pin.is_some_and(|pin| !occasion.pins.pins[pin].rejected.is_empty());
            let kind = stated.or_else(|| commonest(&taught_kinds, &own, clusters));
            let kind = kind.unwrap_or(if is_rejected { Domain::MISCELLANEOUS } else { found_kind });
            Tag { pin, added, overruled: stated.map(|_| found_kind), ..Tag::new(kind, own, clusters) }
        };
        let held = |cluster: &Cluster| Some(found.tags.len() + (*occasion.pins.held.get(cluster.shots[0])?)?);
        let found_tags = clusters.iter().zip(found_tags).map(|(cluster, tag)| held(cluster).or(tag)).collect_vec();
        inference.tags = bonds(occasion, clusters, &found_tags).into_iter().map(tag).collect();
        inference
    }

    /// The inference in which the classes that the user has stated or rejected take part, if there are any.
    fn taught(&mut self, occasion: Occasion, weights: &Weights) -> Option<Inference> {
        let pins = occasion.pins;
        if pins.examples.is_empty() && !pins.pins.iter().any(|pin| pin.judges_class()) {
            return None;
        }
        for cluster in &mut self.clusters {
            let says_nothing = is_added(occasion, cluster);
            cluster.pin.take_if(|pin| says_nothing || !pins.pins[*pin].judges_class());
        }
        let inference = self.infer(occasion, weights);
        self.clusters.iter_mut().for_each(|cluster| cluster.pin = pins.of(cluster.shots[0]));
        Some(inference)
    }
}

fn is_added(occasion: Occasion, cluster: &Cluster) -> bool {
    occasion.pins.added.contains_key(&cluster.shots[0])
}

fn tags_by_cluster(inference: &Inference, clusters: usize) -> Vec<Option<usize>> {
    let mut tags = vec![None; clusters];
    for (at, tag) in inference.tags.iter().enumerate() {
        tag.clusters.iter().for_each(|&cluster| tags[cluster] = Some(at));
    }
    tags
}

/// The kind of most photos of some clusters.
fn commonest(kinds: &[Option<usize>], members: &[usize], clusters: &[Cluster]) -> Option<usize> {
    let photos =
        members.iter().filter_map(|&at| Some((kinds[at]?, clusters[at].shots.len()))).into_grouping_map().sum();
    photos.into_iter().max_by_key(|&(kind, photos)| (photos, kind)).map(|(kind, _)| kind)
}

/// The clusters of each event. Photos that came after a correction, as from another camera, join the corrected event
/// if they fall within it and were found to be one event with it.
fn bonds(occasion: Occasion, clusters: &[Cluster], found_tags: &[Option<usize>]) -> BTreeMap<Bond, Vec<usize>> {
    let mut pinned_spans: BTreeMap<(usize, usize), Span> = BTreeMap::new();
    for (cluster, tag) in clusters.iter().zip(found_tags).filter(|(cluster, _)| !is_added(occasion, cluster)) {
        if let Some((key, span)) = tag.zip(cluster.pin).zip(cluster.span) {
            pinned_spans.entry(key).and_modify(|all| *all = all.union(span)).or_insert(span);
        }
    }
    let mut events: BTreeMap<Bond, Vec<usize>> = BTreeMap::new();
    for (at, cluster) in clusters.iter().enumerate() {
        let around = || {
            let (tag, own) = found_tags[at].zip(cluster.span)?;
            let mut spans = pinned_spans.range((tag, 0)..=(tag, usize::MAX));
            spans.find(|(_, span)| span.union(own) == **span).map(|((_, pin), _)| *pin)
        };
        if let Some(bond) = cluster.pin.or_else(around).map(Bond::Pin).or(found_tags[at].map(Bond::Found)) {
            events.entry(bond).or_default().push(at);
        }
    }
    events
}

/// Puts the photos that were moved to an event into it, once it has its class, place and title from its own.
pub(super) fn add_moved(occasion: Occasion, clusters: &[Cluster], tag: &Tag, event: &mut Event) {
    for &at in &tag.added {
        let beside = occasion.pins.added[&clusters[at].shots[0]];
        let holds_it = |part: &Event| beside.is_some_and(|shot| part.all_shots().contains(&shot));
        let mut target = &mut *event;
        loop {
            target.span = target.span.into_iter().chain(span_of(clusters, [&at])).reduce(Span::union);
            target.tag.iter_mut().for_each(|tagging| tagging.clusters.push(at));
            match target.children.iter().position(holds_it) {
                Some(part) => target = &mut target.children[part],
                None => break target.shots.extend(&clusters[at].shots),
            }
        }
    }
}

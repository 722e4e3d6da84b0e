//! Reads events from the graph, one or many, in the order of the story.

use super::{EventFilter, Passes, Role, StoredEvent, Story, Tree};
use crate::{
    graph::{Node, terms::iri},
    model::{LocalTime, Span, Term, ZoneSource, lore},
};
use anyhow::{Result, ensure};
use chrono::SubsecRound;
use itertools::Itertools;
use oxigraph::model::{
    GraphNameRef, NamedNode,
    vocab::{rdf, rdfs},
};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// This many events are read at a time.
const AT_ONCE: usize = 256;
/// All that [`Story::parse`] reads, besides the label and the types. Events state much more, which is dear to read.
const PARSED: [&Term; 18] = [
    lore::class,
    lore::zoneSource,
    lore::start,
    lore::end,
    lore::occursAt,
    lore::townName,
    lore::regionName,
    lore::areaName,
    lore::inferredCountry,
    lore::countryName,
    lore::participant,
    lore::size,
    lore::plausibility,
    lore::confidence,
    lore::corrected,
    lore::parent,
    lore::subeventOf,
    lore::order,
];

/// What gives [`StoredEvent::areas`].
pub(super) const AREAS: [&Term; 3] = [lore::regionName, lore::areaName, lore::inferredCountry];

/// The [`StoredEvent::types`] of each class that has been met, by its IRI.
type KnownTypes = FxHashMap<String, Arc<[Term]>>;

impl Story<'_> {
    /// The events that pass a filter, in the order of the story: each before its sub-events.
    pub fn events(self, filter: &EventFilter) -> Result<Vec<StoredEvent>> {
        let filters = self.filters(filter)?;
        let events = in_story_order(self.with_ancestors(self.candidates(&filters)?)?);
        if filters.is_empty() {
            return Ok(events);
        }
        let tree = Tree::new(events);
        let is_listed = Passes::new(&tree, &filters).events;
        Ok(tree.events.into_iter().zip(is_listed).filter_map(|(event, is_listed)| is_listed.then_some(event)).collect())
    }

    /// An event and all that lie within it, in the order of the story.
    pub fn events_within(self, root: StoredEvent) -> Result<Vec<StoredEvent>> {
        let parts = self.graph.subjects(lore::subeventOf, &root.id)?;
        let mut events = in_story_order(self.with_ancestors(parts.clone())?);
        events.retain(|event| parts.binary_search(&event.id).is_ok());
        events.insert(0, root);
        Ok(events)
    }

    /// The event with an IRI.
    pub fn event(self, id: &str) -> Result<StoredEvent> {
        let mut event = self.parse(NamedNode::new_unchecked(id), &self.graph.node(id)?, &mut KnownTypes::default())?;
        if let Some(parent) = event.parent.clone() {
            event.place_under(self.value(parent.as_str(), lore::plausibility)?);
        }
        Ok(event)
    }

    /// An event, and then each that holds it.
    pub fn outward(self, id: &str) -> Result<Vec<StoredEvent>> {
        let mut events = vec![self.event(id)?];
        while let Some(parent) = events.last().and_then(|event| event.parent.as_ref()) {
            events.push(self.event(parent.as_str())?);
        }
        Ok(events)
    }

    /// Whether any story has been told. An ontology may have events of its own, but none that has a size.
    pub fn is_told(self) -> Result<bool> {
        let size = iri(lore::size);
        Ok(self
            .graph
            .store()
            .quads_for_pattern(None, Some(size.as_ref()), None, Some(GraphNameRef::DefaultGraph))
            .next()
            .transpose()?
            .is_some())
    }

    /// Whether the library has more events than this. It counts no further.
    pub fn has_more_events_than(self, count: usize) -> bool {
        let (class, graph) = (iri(lore::Event), Some(GraphNameRef::DefaultGraph));
        self.graph
            .store()
            .quads_for_pattern(None, Some(rdf::TYPE), Some(class.as_ref().into()), graph)
            .nth(count)
            .is_some()
    }

    /// The names of the devices that took an event's photos, sorted.
    pub fn devices(self, event: &StoredEvent) -> Result<Vec<String>> {
        self.labels(self.graph.node(event.id.as_str())?.all(lore::contributor))
    }

    /// Some events and all that hold them, since those decide the order.
    fn with_ancestors(self, mut wanted: Vec<NamedNode>) -> Result<Vec<StoredEvent>> {
        let mut all = FxHashMap::default();
        while !wanted.is_empty() {
            let read = wanted.par_chunks(AT_ONCE).map_init(KnownTypes::default, |types, ids| self.read(ids, types));
            let read = read.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect_vec();
            let parents: FxHashSet<NamedNode> = read.iter().filter_map(|event| event.parent.clone()).collect();
            all.extend(read.into_iter().map(|event| (event.id.clone(), event)));
            wanted = parents.into_iter().filter(|parent| !all.contains_key(parent)).collect();
        }
        Ok(all.into_values().collect())
    }

    fn read(self, ids: &[NamedNode], types: &mut KnownTypes) -> Result<Vec<StoredEvent>> {
        let predicates = PARSED.map(iri).into_iter().chain([rdfs::LABEL.into(), rdf::TYPE.into()]).collect_vec();
        let nodes = self.graph.nodes_with(ids, &predicates)?;
        ids.iter().zip(&nodes).map(|(id, node)| self.parse(id.clone(), node, types)).collect()
    }

    /// An event from its own statements. Only its parent's can show that it is a [`Role::Part`].
    fn parse(self, id: NamedNode, node: &Node, types: &mut KnownTypes) -> Result<StoredEvent> {
        ensure!(!node.is_empty(), "the library has no event {}", id.as_str());
        let class = node.text(lore::class).unwrap_or_default();
        if !types.contains_key(class) {
            types.insert(class.to_owned(), self.types(class)?.into());
        }
        let zone = node.get(lore::zoneSource).unwrap_or(ZoneSource::Tag);
        let time = |predicate| node.get(predicate).map(|time| LocalTime { time, zone });
        let link = |predicate| node.text(predicate).map(NamedNode::new_unchecked);
        let role = match (node.is_a(lore::Occasion), node.is_a(lore::Day)) {
            (true, _) => Role::Occasion,
            (_, true) => Role::Day,
            _ => Role::Tag,
        };
        Ok(StoredEvent {
            id,
            label: node.label().unwrap_or_default().to_owned(),
            types: types[class].clone(),
            role,
            span: time(lore::start).zip(time(lore::end)).map(|(start, end)| Span { start, end }),
            venue: link(lore::occursAt),
            place: node.text(lore::occursAt).map(|place| self.label(place)).transpose()?,
            translated_place: link(lore::occursAt)
                .map_or(Ok(None), |place| self.graph.value(&place, lore::translation))?,
            areas: AREAS.iter().flat_map(|&name| node.all(name)).map(String::from).collect(),
            town: node.get(lore::townName),
            country: node.get(lore::countryName),
            participants: self.labels(node.all(lore::participant))?,
            photos: node.get(lore::size).unwrap_or_default(),
            plausibility: node.get(lore::plausibility),
            confidence: node.get(lore::confidence),
            is_corrected: node.get(lore::corrected).unwrap_or_default(),
            parent: link(lore::parent),
            depth: node.all(lore::subeventOf).len(),
            order: node.get(lore::order),
        })
    }

    /// The labels of some things, sorted.
    fn labels(self, things: Vec<&str>) -> Result<Vec<String>> {
        things.into_iter().map(|thing| self.label(thing)).process_results(|labels| labels.sorted().collect())
    }

    /// See [`StoredEvent::types`].
    pub(super) fn types(self, class: &str) -> Result<Vec<Term>> {
        let is_telling = |found: &Term| found.iri() == class || ![lore::Event, lore::Occasion].contains(&found);
        Ok(self.ancestors(class)?.into_iter().filter(is_telling).collect())
    }

    /// A class and then its superclasses, nearest first, up to those that every event or occasion has.
    pub(super) fn ancestors(self, class: &str) -> Result<Vec<Term>> {
        let mut found = vec![Term::new(class)];
        let mut at = 0;
        while let Some(class) = found.get(at) {
            let is_top = at > 0 && [lore::Event, lore::Occasion].contains(&class);
            let node = if is_top { Node::default() } else { self.graph.node(class.iri())? };
            // A restriction is a blank node, whose name has no colon.
            for parent in node.all(rdfs::SUB_CLASS_OF).into_iter().filter(|parent| parent.contains(':')).map(Term::new)
            {
                if !found.contains(&parent) {
                    found.push(parent);
                }
            }
            at += 1;
        }
        Ok(found)
    }
}

impl StoredEvent {
    /// Settles its role: what lies within a ranked event is a part of that.
    fn place_under(&mut self, parent_plausibility: Option<f64>) {
        if self.role == Role::Tag && parent_plausibility.is_some() {
            self.role = Role::Part;
        }
    }
}

/// Each event before its sub-events. Every event's parent must be among them.
fn in_story_order(events: Vec<StoredEvent>) -> Vec<StoredEvent> {
    // An ontology may have events of its own, which no photo witnesses.
    let mut children =
        events.into_iter().filter(|event| event.photos > 0).into_group_map_by(|event| event.parent.clone());
    let mut last_first = |parent: Option<&StoredEvent>| {
        let mut siblings = children.remove(&parent.map(|parent| parent.id.clone())).unwrap_or_default();
        siblings.iter_mut().for_each(|event| event.place_under(parent.and_then(|parent| parent.plausibility)));
        // Roots, and an occasion among the days of a trip, were told apart and have no rank.
        let is_ranked = siblings.iter().all(|event| event.order.is_some());
        let key = |event: &StoredEvent| {
            let start = event.start().map(|start| start.trunc_subsecs(0));
            (event.order.filter(|_| is_ranked), start.is_none(), start, event.id.clone())
        };
        siblings.into_iter().sorted_by_cached_key(key).rev()
    };
    let mut pending = last_first(None).collect_vec();
    let mut ordered = Vec::new();
    while let Some(event) = pending.pop() {
        pending.extend(last_first(Some(&event)));
        ordered.push(event);
    }
    ordered
}

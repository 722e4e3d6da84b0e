//! Events as they are read back from the graph.

use super::{Library, plain};
use crate::{
    graph::{Node, terms::core},
    model::{CORE, Term},
};
use anyhow::{Result, ensure};
use chrono::NaiveDate;
use itertools::Itertools;
use oxigraph::model::{
    GraphNameRef, NamedNode,
    vocab::{rdf, rdfs},
};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

/// This many events are read at a time.
const AT_ONCE: usize = 256;
/// What [`Library::view`] reads, besides the label and the types.
const VIEWED: [&str; 17] = [
    "class",
    "zoneSource",
    "start",
    "end",
    "localStart",
    "localEnd",
    "occursAt",
    "townName",
    "countryName",
    "participant",
    "size",
    "plausibility",
    "confidence",
    "corrected",
    "parent",
    "subeventOf",
    "order",
];

/// The [`EventView::types`] of each class that has been met.
type Types = FxHashMap<String, Vec<String>>;

/// One event.
#[derive(Clone, Debug, Default, Serialize)]
pub struct EventView {
    /// Its IRI.
    pub id: String,
    /// What a person would call it.
    pub label: String,
    /// The local names of its class and then its superclasses, nearest first.
    pub types: Vec<String>,
    /// The local time of its first photo, with an offset where the zone is known.
    pub start: Option<String>,
    /// The same for its last photo.
    pub end: Option<String>,
    /// The venue or site, under the map's own name.
    pub place: Option<String>,
    /// The town in which, or near which, it is.
    pub town: Option<String>,
    /// The country.
    pub country: Option<String>,
    /// The people who were there.
    pub participants: Vec<String>,
    /// Its photos, with those of its sub-events.
    pub photos: usize,
    /// The weighted mean of its constraints' verdicts, from -1 to 1.
    pub plausibility: Option<f64>,
    /// The probability that its class is right.
    pub confidence: Option<f64>,
    /// Whether it is a trip, a wedding or the like, and not a day or an event within one.
    pub is_occasion: bool,
    /// Whether the user has corrected it.
    pub is_corrected: bool,
    /// The IRI of the event that it is part of.
    pub parent: Option<String>,
    /// How many events lie above it.
    pub depth: usize,
    #[serde(skip)]
    order: usize,
}

/// Which events to list. Text is matched anywhere, in any case.
#[derive(Clone, Debug, Default)]
pub struct EventFilter {
    /// Ends on or after this day.
    pub from: Option<NaiveDate>,
    /// Starts on or before this day.
    pub to: Option<NaiveDate>,
    /// Has this class, or a subclass.
    pub class: Option<String>,
    /// In its venue, town or country.
    pub place: Option<String>,
    /// In a participant's name.
    pub person: Option<String>,
    /// In its label, place or participants.
    pub text: Option<String>,
    /// Is an occasion.
    pub occasions: bool,
}

impl EventFilter {
    pub(super) fn accepts(&self, event: &EventView) -> bool {
        let day = |time: &Option<String>| time.as_ref()?.get(..10)?.parse::<NaiveDate>().ok();
        let has = |wanted: &Option<String>, texts: &[&String]| {
            wanted
                .as_ref()
                .is_none_or(|wanted| texts.iter().any(|text| text.to_lowercase().contains(&wanted.to_lowercase())))
        };
        let places = [&event.place, &event.town, &event.country].into_iter().flatten().collect_vec();
        let people = event.participants.iter().collect_vec();
        self.from.is_none_or(|from| day(&event.end).is_some_and(|end| end >= from))
            && self.to.is_none_or(|to| day(&event.start).is_some_and(|start| start <= to))
            && self.class.as_ref().is_none_or(|class| event.types.iter().any(|name| plain(name) == plain(class)))
            && (!self.occasions || event.is_occasion)
            && has(&self.place, &places)
            && has(&self.person, &people)
            && has(&self.text, &[&[&event.label][..], &places, &people].concat())
    }
}

impl Library {
    /// The events that pass a filter, in the order of the story: each before its sub-events.
    pub fn events(&self, filter: &EventFilter) -> Result<Vec<EventView>> {
        let (mut wanted, mut all) = (self.candidates(filter)?, FxHashMap::default());
        let found: FxHashSet<String> = wanted.iter().cloned().collect();
        // Their ancestors are read too, since those decide the order.
        while !wanted.is_empty() {
            let read =
                wanted.par_chunks(AT_ONCE).map_init(FxHashMap::default, |types, ids| self.read_events(ids, types));
            let read = read.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect_vec();
            let parents: FxHashSet<String> = read.iter().filter_map(|event| event.parent.clone()).collect();
            all.extend(read.into_iter().map(|event| (event.id.clone(), event)));
            wanted = parents.into_iter().filter(|parent| !all.contains_key(parent)).collect();
        }
        // An ontology may have events of its own, which no photo witnesses.
        let mut children =
            all.into_values().filter(|event| event.photos > 0).into_group_map_by(|event| event.parent.clone());
        let mut take = |parent: Option<String>| {
            let siblings = children.remove(&parent).unwrap_or_default();
            // Roots, and an occasion among the days of a trip, were told apart and have no rank.
            let is_ranked = siblings.iter().all(|event| event.order > 0);
            let key = |event: &EventView| {
                (is_ranked.then_some(event.order), event.start.is_none(), event.start.clone(), event.id.clone())
            };
            siblings.into_iter().sorted_by_cached_key(key).rev()
        };
        let (mut pending, mut events) = (take(None).collect_vec(), Vec::new());
        while let Some(event) = pending.pop() {
            pending.extend(take(Some(event.id.clone())));
            events.extend((found.contains(&event.id) && filter.accepts(&event)).then_some(event));
        }
        Ok(events)
    }

    /// Whether the library has more events than this. It counts no further.
    pub fn has_more_events_than(&self, count: usize) -> bool {
        let (class, graph) = (core("Event"), Some(GraphNameRef::DefaultGraph));
        self.graph
            .store()
            .quads_for_pattern(None, Some(rdf::TYPE), Some(class.as_ref().into()), graph)
            .nth(count)
            .is_some()
    }

    /// The event with an IRI.
    pub fn event(&self, id: &str) -> Result<EventView> {
        self.view(id, &self.graph.node(id)?, &mut FxHashMap::default())
    }

    fn read_events(&self, ids: &[String], types: &mut Types) -> Result<Vec<EventView>> {
        let predicates = VIEWED.map(core).into_iter().chain([rdfs::LABEL.into(), rdf::TYPE.into()]).collect_vec();
        let nodes = self.graph.nodes_with(ids, &predicates)?;
        ids.iter().zip(&nodes).map(|(id, node)| self.view(id, node, types)).collect()
    }

    fn view(&self, id: &str, node: &Node, types: &mut Types) -> Result<EventView> {
        ensure!(!node.is_empty(), "the library has no event {id}");
        let class = node.text("class").unwrap_or_default();
        if !types.contains_key(class) {
            types.insert(class.to_owned(), self.types(class)?);
        }
        let time = |zoned: &str, wall: &str| {
            node.text(if node.text("zoneSource").is_some() { wall } else { zoned }).map(to_the_second)
        };
        Ok(EventView {
            id: id.to_owned(),
            label: node.label().unwrap_or_default().to_owned(),
            types: types[class].clone(),
            start: time("start", "localStart"),
            end: time("end", "localEnd"),
            place: node.text("occursAt").map(|place| self.label(place)).transpose()?,
            town: node.get("townName"),
            country: node.get("countryName"),
            participants: node
                .all("participant")
                .into_iter()
                .map(|person| self.label(person))
                .process_results(|names| names.sorted().collect())?,
            photos: node.get("size").unwrap_or_default(),
            plausibility: node.get("plausibility"),
            confidence: node.get("confidence"),
            is_occasion: node.is_a("Occasion"),
            is_corrected: node.get("corrected").unwrap_or_default(),
            parent: node.get("parent"),
            depth: node.all("subeventOf").len(),
            order: node.get("order").unwrap_or_default(),
        })
    }

    /// A thing's label, or else its local name.
    pub(super) fn label(&self, iri: &str) -> Result<String> {
        let label = self.graph.value(&NamedNode::new_unchecked(iri), rdfs::LABEL)?;
        Ok(label.unwrap_or_else(|| Term::new(iri).name().to_owned()))
    }

    /// The class and its superclasses, short of those that every event or every occasion has.
    fn types(&self, class: &str) -> Result<Vec<String>> {
        let mut found = vec![class.to_owned()];
        let mut at = 0;
        while let Some(class) = found.get(at) {
            let node = self.graph.node(class)?;
            let is_telling = |parent: &&str| {
                parent.contains(':') && !matches!(parent.strip_prefix(CORE), Some("Event" | "Occasion"))
            };
            super::settings::remember(
                &mut found,
                node.all(rdfs::SUB_CLASS_OF).into_iter().filter(is_telling).map(String::from),
            );
            at += 1;
        }
        Ok(found.iter().map(|class| Term::new(class).name().to_owned()).collect())
    }
}

/// A stored time without its fraction of a second, and with UTC as an offset like any other.
fn to_the_second(time: &str) -> String {
    let (wall, rest) = time.split_at_checked(19).unwrap_or((time, ""));
    wall.to_owned()
        + &rest.trim_start_matches(|letter: char| letter == '.' || letter.is_ascii_digit()).replace('Z', "+00:00")
}

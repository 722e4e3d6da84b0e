//! The sub-events that an occasion's galleries share, as the graph holds them.

use super::Story;
use crate::{
    contextualize::{Match, SubEvent},
    graph::{
        Quads, Record,
        terms::{self, part, score},
    },
    model::{PhotoId, Shot, Span, lore},
};
use anyhow::Result;
use itertools::Itertools;
use oxigraph::model::NamedNode;
use std::collections::BTreeSet;

/// The matches, and the sub-events that have one, as RDF.
pub fn write_matches(sub_events: &[SubEvent], matches: &[Match], shots: &[Shot], occasion: &NamedNode) -> Quads {
    let mut quads = Quads::default();
    let photo = |shot: usize| Record::iri(shots[shot].photo.id);
    let node = |at: usize| part(occasion, format!("subevent-{}", shots[sub_events[at].shots[0]].photo.id));
    for at in matches.iter().flat_map(|found| found.members.iter().copied()).unique() {
        let members = &sub_events[at].shots;
        let span = Span::of(members.iter().filter_map(|&shot| shots[shot].time));
        quads
            .about(&node(at))
            .a(lore::SubEvent)
            .add(lore::occasion, occasion.clone())
            .add(lore::gallery, Record::device_iri(&shots[members[0]].device))
            .each(lore::start, span.map(|span| terms::zoned(span.start.time)))
            .each(lore::end, span.map(|span| terms::zoned(span.end.time)))
            .each(lore::member, members.iter().map(|&shot| photo(shot)));
    }
    for (at, found) in matches.iter().enumerate() {
        quads
            .about(&part(occasion, format!("match{at}")))
            .a(lore::Match)
            .each(lore::matches, found.members.iter().map(|&at| node(at)))
            .add(lore::distance, score(found.distance));
    }
    quads
}

/// An occasion's matches, as they are read back.
#[derive(Default)]
pub struct StoredMatches {
    /// The photos of each sub-event that has a match.
    pub sub_events: Vec<Vec<PhotoId>>,
    /// Their indexes are into `sub_events`.
    pub matches: Vec<Match>,
}

impl Story<'_> {
    /// The matches between the devices of an occasion.
    pub fn matches(self, occasion: &NamedNode) -> Result<StoredMatches> {
        let mut stored = StoredMatches::default();
        let mut sub_events = Vec::new();
        let mut matches = BTreeSet::new();
        for part in self.graph.subjects(lore::occasion, occasion)? {
            let node = self.graph.node(part.as_str())?;
            if node.is_a(lore::SubEvent) {
                stored.sub_events.push(node.all(lore::member).into_iter().filter_map(Record::id_of).collect());
                matches.extend(self.graph.subjects(lore::matches, &part)?);
                sub_events.push(part);
            }
        }
        for found in matches {
            let node = self.graph.node(found.as_str())?;
            let index = |iri: &str| sub_events.binary_search_by_key(&iri, |known| known.as_str()).ok();
            let members = node.all(lore::matches).into_iter().filter_map(index);
            stored.matches.push(Match::new(members, node.get(lore::distance).unwrap_or_default()));
        }
        Ok(stored)
    }
}

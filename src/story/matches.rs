//! The sub-events that an occasion's galleries share, as the graph holds them.

use crate::{
    contextualize::{Match, SubEvent},
    graph::{
        Quads, Record,
        terms::{self, part, score},
    },
    model::{Shot, Span, lore},
};
use itertools::Itertools;
use oxigraph::model::NamedNode;

/// The matches, and the sub-events that have one, as RDF.
pub fn write_matches(sub_events: &[SubEvent], matches: &[Match], shots: &[Shot], occasion: &NamedNode) -> Quads {
    let mut quads = Quads::default();
    let photo = |shot: usize| Record::iri(shots[shot].photo.id);
    let node = |at: usize| part(occasion, format!("subevent-{}", shots[sub_events[at].shots[0]].photo.id));
    for at in matches.iter().flat_map(|found| [found.a, found.b]).unique() {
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
            .each(lore::matches, [node(found.a), node(found.b)])
            .add(lore::distance, score(found.distance));
    }
    quads
}

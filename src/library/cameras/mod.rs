//! Several cameras at one occasion: their clocks, the sub-events that they share, and enrichment.

mod clocks;
mod enrich;
mod measures;
mod seeded;

pub use clocks::ClockView;
pub use enrich::{AddedView, Enriched, MatchView};
pub use measures::MatchingEvaluation;
pub use seeded::Seeded;

use super::{Library, group::Group};
use crate::{
    contextualize::{Collection, matched},
    graph::{
        Quads, Record,
        terms::{self, part, score},
    },
    model::{Shot, Span},
    narrate::{Event, Story},
    vision::Look,
};
use anyhow::Result;
use itertools::Itertools;
use oxigraph::model::NamedNode;

/// A group as the second paper sees it.
struct Galleries<'a> {
    group: &'a Group<'a>,
    numbers: Vec<usize>,
    events: Vec<Option<usize>>,
    looks: &'a [Option<Look>],
}

impl<'a> Galleries<'a> {
    fn new(group: &'a Group<'a>, story: &Story, looks: &'a [Option<Look>]) -> Self {
        let mut events = vec![None; group.shots.len()];
        for (number, event) in story.roots.iter().flat_map(Event::walk).filter(|event| event.tag.is_some()).enumerate()
        {
            event.all_shots().for_each(|shot| events[shot] = events[shot].or(Some(number)));
        }
        Self { group, numbers: galleries(&group.shots, |_| false), events, looks }
    }

    fn collection(&self) -> Collection<'_> {
        let concepts = self.group.pixels.as_ref().map_or(&[][..], |pixels| pixels.concepts());
        Collection {
            shots: &self.group.shots,
            galleries: &self.numbers,
            looks: self.looks,
            concepts,
            events: &self.events,
        }
    }
}

/// Each device is a gallery, except that the seed's photos are gallery 0 whatever took them.
fn galleries(shots: &[Shot], is_seed: impl Fn(usize) -> bool) -> Vec<usize> {
    let firsts =
        shots.iter().zip(0..).map(|(shot, at)| (&shot.device, (&shot.photo.path, at))).into_grouping_map().min();
    let devices = firsts.into_iter().sorted_by_key(|(_, first)| *first).map(|(device, _)| device).collect_vec();
    let number = |shot: &Shot| 1 + devices.iter().position(|device| **device == shot.device).unwrap_or_default();
    shots.iter().enumerate().map(|(at, shot)| if is_seed(at) { 0 } else { number(shot) }).collect()
}

/// An occasion's clocks and matches as RDF.
pub(super) fn record_cameras(group: &Group, story: &Story, occasion: &NamedNode) -> Quads {
    let mut quads = Quads::default();
    let photo = |shot: usize| Record::iri(group.shots[shot].photo.id);
    for (at, clock) in group.clocks.iter().enumerate() {
        let node = part(occasion, format!("clock{at:03}"));
        let pairs = (0..clock.pairs.len()).map(|rank| part(&node, rank)).collect_vec();
        quads
            .about(&node)
            .a("Clock")
            .add("occasion", occasion.clone())
            .add("clockOf", Record::device_iri(&clock.device))
            .values("size", [clock.shots.len() as i64])
            .values("status", [clock.status.to_string()])
            .values("offsetSeconds", [clock.correction.num_seconds()])
            .values("uncertaintySeconds", clock.uncertainty.map(|uncertainty| uncertainty.num_seconds()))
            .values("basis", clock.basis.iter().map(ToString::to_string))
            .each("pair", pairs.iter().cloned());
        for (pair, &(own, other)) in pairs.iter().zip(&clock.pairs) {
            quads.about(pair).add("ownPhoto", photo(own)).add("otherPhoto", photo(other));
        }
    }
    if group.shots.iter().map(|shot| &shot.device).all_equal() {
        return quads;
    }
    let (sub_events, matches) = matched(&Galleries::new(group, story, &group.looks).collection(), None);
    let node = |at: usize| part(occasion, format!("subevent-{}", group.shots[sub_events[at].shots[0]].photo.id));
    for at in matches.iter().flat_map(|found| [found.a, found.b]).unique() {
        let shots = &sub_events[at].shots;
        let span = Span::of(shots.iter().filter_map(|&shot| group.shots[shot].time));
        quads
            .about(&node(at))
            .a("SubEvent")
            .add("occasion", occasion.clone())
            .add("gallery", Record::device_iri(&group.shots[shots[0]].device))
            .each("start", span.map(|span| terms::zoned(span.start.time)))
            .each("end", span.map(|span| terms::zoned(span.end.time)))
            .each("member", shots.iter().map(|&shot| photo(shot)));
    }
    for (at, found) in matches.iter().enumerate() {
        quads
            .about(&part(occasion, format!("match{at}")))
            .a("Match")
            .each("matches", [node(found.a), node(found.b)])
            .add("distance", score(found.distance));
    }
    quads
}

impl Library {
    /// A group's looks, decoding the pictures if the image model has not.
    fn looks_of(&self, group: &Group) -> Result<Vec<Option<Look>>> {
        if group.looks.is_empty() {
            self.look(&group.shots.iter().map(|shot| shot.photo).collect_vec(), None)
        } else {
            Ok(group.looks.clone())
        }
    }
}

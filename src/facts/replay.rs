//! The facts that all the updates, taken in order, leave.

use crate::{
    captures::Finder,
    corrections::{Action, Correction, Thing, triples},
    graph::{Graph, Record, terms::DATA},
    model::lore,
    story::{Member, Story},
};
use anyhow::Result;
use itertools::Itertools;
use oxigraph::model::{NamedNode, NamedOrBlankNode, Term, Triple};
use rustc_hash::{FxHashMap, FxHashSet};

pub type Facts = FxHashSet<Triple>;

/// The facts, with each photo and event under the IRI that it has now.
pub fn replay(graph: &Graph, corrections: &[Correction]) -> Result<Facts> {
    let (mut facts, mut records) = (Facts::default(), None);
    for correction in corrections {
        let Action::Facts { removed, added, things } = &correction.action else { continue };
        let mut gone = Vec::new();
        for (thing, photos) in things.iter().zip(&correction.groups) {
            gone.extend(graph.node(&thing.iri)?.is_empty().then_some(thing).zip(photos.first()));
        }
        if !gone.is_empty() && records.is_none() {
            records = Some(graph.records()?);
        }
        let records = records.as_deref().filter(|_| !gone.is_empty()).unwrap_or_default();
        let (finder, mut successors) = (Finder::new(records), FxHashMap::default());
        for (thing, photo) in gone {
            let Some(photo) = finder.find(photo).map(|at| Record::iri(records[at].photo.id)) else { continue };
            let successor = match &thing.class {
                Some(class) => Story::of(graph).event_like(photo.as_str(), class)?.map(|event| event.id),
                None => Some(photo),
            };
            successors.extend(successor.map(|successor| (thing.iri.as_str(), successor)));
        }
        for triple in triples(removed)? {
            facts.remove(&renamed(triple, &successors));
        }
        facts.extend(triples(added)?.into_iter().map(|triple| renamed(triple, &successors)));
    }
    Ok(facts)
}

fn renamed(mut triple: Triple, successors: &FxHashMap<&str, NamedNode>) -> Triple {
    for node in ends(&mut triple) {
        if let Some(successor) = successors.get(node.as_str()) {
            node.clone_from(successor);
        }
    }
    triple
}

/// Its subject and its object, as far as they are IRIs.
fn ends(triple: &mut Triple) -> impl Iterator<Item = &mut NamedNode> {
    let subject = if let NamedOrBlankNode::NamedNode(node) = &mut triple.subject { Some(node) } else { None };
    subject.into_iter().chain(if let Term::NamedNode(node) = &mut triple.object { Some(node) } else { None })
}

/// The photos and events that some statements name, each with a photo by which it can be found again.
pub fn things<'t>(graph: &Graph, triples: impl Iterator<Item = &'t Triple>) -> Result<Vec<(Thing, Member)>> {
    let named = triples.flat_map(|triple| ends(&mut triple.clone()).map(|node| node.clone()).collect_vec());
    let (story, mut things) = (Story::of(graph), Vec::new());
    for iri in named.filter(|iri| iri.as_str().starts_with(DATA)).sorted().dedup() {
        let node = graph.node(iri.as_str())?;
        let (class, photo) = if node.is_a(lore::Event) {
            let mut members = story.members(&story.event(iri.as_str())?)?;
            (node.get(lore::class), (!members.is_empty()).then(|| members.swap_remove(members.len() / 2)))
        } else {
            (None, node.text(lore::path).map(|_| story.member(&iri)).transpose()?)
        };
        things.extend(photo.map(|photo| (Thing { iri: iri.into_string(), class }, photo)));
    }
    Ok(things)
}

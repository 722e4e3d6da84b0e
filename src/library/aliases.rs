//! An event's IRI follows from its photos. When those change, the old IRI keeps resolving.

use super::{EventView, Library};
use crate::{
    graph::{Change, Quads, Record, terms::ALIASES},
    model::{Term, lore},
};
use anyhow::Result;
use itertools::Itertools;
use oxigraph::model::NamedNode;
use rustc_hash::FxHashSet;

impl Library {
    /// Adds to a change an alias for each stored event that is not among the new ones: one of its photos, and its class.
    pub(super) fn keep_aliases(
        &self,
        stored: &[Record],
        records: &[Record],
        events: &FxHashSet<NamedNode>,
        change: &mut Change,
    ) -> Result<()> {
        let is_kept = |record: &&Record| Record::find(records, record.photo.id).is_some();
        let witnesses = stored
            .iter()
            .filter(is_kept)
            .filter_map(|record| Some((record.settled.event.as_ref()?, record)))
            .unique_by(|(event, _)| *event);
        let (mut quads, mut seen) = (Quads::default(), FxHashSet::default());
        for (innermost, record) in witnesses {
            let mut next = Some(innermost.clone());
            while let Some(event) = next.filter(|event| seen.insert(event.clone())) {
                let node = self.graph.node(event.as_str())?;
                if !events.contains(&event) && self.graph.node_in(ALIASES, event.as_str())?.is_empty() {
                    quads
                        .within(ALIASES, &event)
                        .add("member", Record::iri(record.photo.id))
                        .each("class", node.text("class").map(NamedNode::new_unchecked));
                }
                next = node.text("parent").map(NamedNode::new_unchecked);
            }
        }
        change.insert.extend(quads.0);
        Ok(())
    }

    /// The event that an old IRI now means: its photo's event of the same class, or else of the same sort.
    pub(super) fn follow_alias(&self, id: &str) -> Result<Option<EventView>> {
        let alias = self.graph.node_in(ALIASES, id)?;
        let Some((photo, class)) = alias.text("member").zip(alias.text("class")) else { return Ok(None) };
        let (mut chain, mut next) = (Vec::new(), self.graph.node(photo)?.get::<String>("witnesses"));
        while let Some(id) = next {
            let node = self.graph.node(&id)?;
            next = node.get("parent");
            chain.push((id, node));
        }
        let same = chain.iter().find(|(_, node)| node.text("class") == Some(class));
        let was_occasion = same.is_none() && self.settings.ontology()?.is_a(&Term::new(class), lore!("Occasion"));
        same.or(if was_occasion { chain.last() } else { chain.first() }).map(|(id, _)| self.event(id)).transpose()
    }
}

//! An event's IRI follows from its photos. When those change, the old IRI keeps resolving.

use super::{StoredEvent, Story};
use crate::{
    graph::{Change, Quads, Record, terms::ALIASES},
    model::{PhotoId, lore},
};
use anyhow::Result;
use itertools::Itertools;
use oxigraph::model::{NamedNode, NamedOrBlankNode, Quad, vocab::rdfs};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

impl Story<'_> {
    /// An alias for each stored event that is going: one of its photos, and its class. `witnesses` gives a photo for
    /// each innermost event.
    pub fn aliases(&self, witnesses: FxHashMap<NamedNode, PhotoId>, gone: &BTreeSet<String>) -> Result<Vec<Quad>> {
        let (mut quads, mut seen) = (Quads::default(), FxHashSet::default());
        for (innermost, photo) in witnesses.into_iter().filter(|_| !gone.is_empty()).sorted_by_key(|(_, photo)| *photo)
        {
            let mut next = Some(innermost);
            while let Some(event) = next.filter(|event| seen.insert(event.clone())) {
                let node = self.graph.node(event.as_str())?;
                if gone.contains(event.as_str()) && self.graph.node_in(ALIASES, event.as_str())?.is_empty() {
                    quads
                        .within(ALIASES, &event)
                        .add(lore::member, Record::iri(photo))
                        .each(lore::class, node.text(lore::class).map(NamedNode::new_unchecked));
                }
                next = node.text(lore::parent).map(NamedNode::new_unchecked);
            }
        }
        Ok(quads.0)
    }

    /// Hands the aliases of photos that were edited to what those have become.
    pub fn repoint_aliases(&self, successors: &FxHashMap<PhotoId, PhotoId>) -> Result<()> {
        let (mut old, mut new) = (Quads::default(), Quads::default());
        for (alias, node) in if successors.is_empty() { Vec::new() } else { self.graph.nodes(ALIASES)? } {
            if let NamedOrBlankNode::NamedNode(alias) = alias
                && let Some((&photo, &successor)) =
                    node.text(lore::member).and_then(Record::id_of).and_then(|id| successors.get_key_value(&id))
            {
                old.within(ALIASES, &alias).add(lore::member, Record::iri(photo));
                new.within(ALIASES, &alias).add(lore::member, Record::iri(successor));
            }
        }
        self.graph.apply(Change { remove: old.0, insert: new.0 })
    }

    /// Removes the aliases whose photos have been forgotten.
    pub fn drop_aliases(&self, records: &[Record]) -> Result<()> {
        let mut change = Change::default();
        for (alias, node) in self.graph.nodes(ALIASES)? {
            let photo = node.text(lore::member).and_then(Record::id_of);
            if photo.is_none_or(|photo| Record::find(records, photo).is_none()) {
                change.remove.extend(self.graph.quads(alias.as_ref(), ALIASES.into())?);
            }
        }
        self.graph.apply(change)
    }

    /// The event that an old IRI now means.
    pub fn follow_alias(&self, id: &str) -> Result<Option<StoredEvent>> {
        let alias = self.graph.node_in(ALIASES, id)?;
        let Some((photo, class)) = alias.text(lore::member).zip(alias.text(lore::class)) else { return Ok(None) };
        self.event_like(photo, class)
    }

    /// A photo's event of some class, or else of the same sort.
    pub fn event_like(&self, photo: &str, class: &str) -> Result<Option<StoredEvent>> {
        let capture = self.value(photo, lore::versionOf)?.unwrap_or_else(|| photo.to_owned());
        let Some(innermost) = self.value::<String>(&capture, lore::witnesses)? else { return Ok(None) };
        let chain = self.outward(&innermost)?;
        let same = chain.iter().find(|event| event.class().iri() == class);
        let nearest = if same.is_none() && self.is_class_of_occasions(class)? { chain.last() } else { chain.first() };
        Ok(same.or(nearest).cloned())
    }

    fn is_class_of_occasions(&self, class: &str) -> Result<bool> {
        let lineage: Vec<_> = self.types(class)?.iter().map(|class| self.graph.node(class.iri())).try_collect()?;
        Ok(lineage.iter().any(|class| class.all(rdfs::SUB_CLASS_OF).contains(&lore::Occasion.iri())))
    }
}

//! Replaces a stage's output, writing only what differs from the last run.
//!
//! A section is a set of subjects that are written together, such as one occasion. The ledger keeps each section's
//! digest and subjects.

use super::{
    Change, Graph, Quads,
    terms::{self, DATA, HYPOTHESES, LEDGER, core},
};
use anyhow::Result;
use itertools::Itertools;
use oxigraph::model::{GraphNameRef, NamedNode, NamedNodeRef, NamedOrBlankNode, Quad};
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet};

/// A change this large is applied before more is gathered, which bounds memory.
const BATCH: usize = 400_000;

/// Rewrites all the sections of one stage. Those that are not written again are removed at the end.
pub struct Sections<'a> {
    graph: &'a Graph,
    prefix: String,
    /// The digests of the sections that this run has not reached yet.
    old: BTreeMap<String, String>,
    is_first: bool,
    /// Subjects that a section gave up. Another may still claim them, so they are removed last.
    orphans: BTreeSet<String>,
    claimed: FxHashSet<String>,
    change: Change,
}

impl<'a> Sections<'a> {
    /// Starts on a stage.
    pub fn new(graph: &'a Graph, stage: &str) -> Result<Self> {
        let prefix = format!("{DATA}section:{stage}:");
        let mut old = BTreeMap::new();
        for quad in graph.store().quads_for_pattern(None, Some(core("digest").as_ref()), None, Some(LEDGER.into())) {
            if let Quad { subject: NamedOrBlankNode::NamedNode(key), object, .. } = quad?
                && key.as_str().starts_with(&prefix)
            {
                old.insert(key.into_string(), terms::text(&object).to_owned());
            }
        }
        Ok(Self {
            graph,
            prefix,
            is_first: old.is_empty(),
            old,
            orphans: BTreeSet::new(),
            claimed: FxHashSet::default(),
            change: Change::default(),
        })
    }

    /// Makes a section hold exactly these statements, which lie in the default graph or among the hypotheses.
    pub fn write(&mut self, name: &str, quads: Vec<Quad>) -> Result<()> {
        let key = format!("{}{name}", self.prefix);
        let digest = digest(&quads);
        let subjects: BTreeSet<String> =
            quads.iter().map(|quad| &quad.subject).dedup().map(ToString::to_string).collect();
        if self.old.remove(&key).as_ref() != Some(&digest) {
            let old = if self.is_first { Vec::new() } else { self.quads_of(&subjects)? };
            self.change.replace(old, quads);
            self.note(&key, Some((&digest, &subjects)))?;
        }
        if !self.is_first {
            self.claimed.extend(subjects);
        }
        self.apply_if_large()
    }

    /// Applies what has gathered, if that is much.
    fn apply_if_large(&mut self) -> Result<()> {
        if self.change.insert.len() + self.change.remove.len() < BATCH {
            return Ok(());
        }
        // The orphans become a section of their own, so that a run that is killed does not leave them for ever.
        let orphans = std::mem::take(&mut self.orphans);
        if !orphans.is_empty() {
            let key = format!("{}{}", self.prefix, blake3::hash(orphans.iter().join(" ").as_bytes()));
            self.note(&key, Some(("", &orphans)))?;
            self.old.insert(key, String::new());
        }
        self.graph.apply(std::mem::take(&mut self.change))
    }

    /// Removes the sections that were not written, and applies everything.
    pub fn finish(self) -> Result<()> {
        self.graph.apply(self.close()?)
    }

    /// As [`Sections::finish`], but leaves the last change for the caller to add to and apply.
    pub fn close(mut self) -> Result<Change> {
        for key in std::mem::take(&mut self.old).into_keys() {
            self.note(&key, None)?;
        }
        self.orphans.retain(|subject| !self.claimed.contains(subject));
        let stale = self.quads_of(&self.orphans)?;
        self.change.remove.extend(stale);
        Ok(self.change)
    }

    /// Replaces a section's ledger entry, and makes orphans of the subjects that it gives up.
    fn note(&mut self, key: &str, entry: Option<(&str, &BTreeSet<String>)>) -> Result<()> {
        let key = NamedNode::new_unchecked(key);
        let old = self.graph.quads(key.as_ref().into(), LEDGER.into())?;
        let owned = old
            .iter()
            .filter(|quad| quad.predicate == core("subjects"))
            .flat_map(|quad| terms::text(&quad.object).split_whitespace());
        self.orphans
            .extend(owned.filter(|subject| entry.is_none_or(|(_, kept)| !kept.contains(*subject))).map(String::from));
        let mut new = Quads::default();
        if let Some((digest, subjects)) = entry {
            new.within(LEDGER, &key).values("digest", [digest]).values("subjects", [subjects.iter().join(" ")]);
        }
        self.change.replace(old, new.0);
        Ok(())
    }

    fn quads_of(&self, subjects: &BTreeSet<String>) -> Result<Vec<Quad>> {
        let mut quads = Vec::new();
        for subject in subjects {
            let subject: NamedOrBlankNode = match subject.strip_prefix("_:") {
                Some(id) => oxigraph::model::BlankNode::new_unchecked(id).into(),
                None => NamedNode::new_unchecked(subject.trim_matches(['<', '>'])).into(),
            };
            for graph in [GraphNameRef::DefaultGraph, HYPOTHESES.into()] {
                quads.extend(self.graph.quads(subject.as_ref(), graph)?);
            }
        }
        Ok(quads)
    }
}

fn digest(quads: &[Quad]) -> String {
    let mut hasher = std::io::BufWriter::with_capacity(1 << 14, blake3::Hasher::new());
    for quad in quads {
        let subject = match &quad.subject {
            NamedOrBlankNode::NamedNode(node) => node.as_str(),
            NamedOrBlankNode::BlankNode(node) => node.as_str(),
        };
        for text in [subject, quad.predicate.as_str(), terms::text(&quad.object), "\n"] {
            // Hashing cannot fail.
            let _ = std::io::Write::write_all(&mut hasher, text.as_bytes());
        }
    }
    hasher.into_inner().map(|hasher| hasher.finalize().to_string()).unwrap_or_default()
}

impl Graph {
    fn quads(&self, subject: oxigraph::model::NamedOrBlankNodeRef, graph: GraphNameRef) -> Result<Vec<Quad>> {
        Ok(self.store().quads_for_pattern(Some(subject), None, None, Some(graph)).collect::<Result<_, _>>()?)
    }

    /// The digest of the inputs from which something was last made.
    pub fn made_from(&self, thing: NamedNodeRef) -> Result<Option<String>> {
        Ok(self.node_in(LEDGER, thing.as_str())?.get("madeFrom"))
    }

    /// Adds to a change the note of what something is now made from.
    pub fn note_made_from(&self, change: &mut Change, thing: &NamedNode, digest: Option<&str>) -> Result<()> {
        let mut new = Quads::default();
        new.within(LEDGER, thing).values("madeFrom", digest);
        change.replace(self.quads(thing.as_ref().into(), LEDGER.into())?, new.0);
        Ok(())
    }

    /// Makes a named graph hold exactly these statements, and notes what they were made from.
    pub fn replace_graph(&self, name: &NamedNode, quads: Vec<Quad>, digest: Option<&str>) -> Result<()> {
        let old = self.store().quads_for_pattern(None, None, None, Some(name.into())).collect::<Result<_, _>>()?;
        let mut change = Change::default();
        change.replace(old, quads);
        self.note_made_from(&mut change, name, digest)?;
        self.apply(change)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_sequence_of_runs_leaves_exactly_the_last_output() -> Result<()> {
        let graph = Graph::in_memory()?;
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..100 {
            // Subjects move between sections, change and vanish.
            let mut output = [Quads::default(), Quads::default(), Quads::default()];
            for subject in 0..8 {
                if let Some(section) = output.get_mut(random.usize(0..4)) {
                    section.about(&core(&format!("s{subject}"))).values("size", [random.i64(0..2)]);
                }
            }
            let expected: FxHashSet<Quad> = output.iter().flat_map(|quads| quads.0.clone()).collect();
            let mut sections = Sections::new(&graph, "test")?;
            for (name, quads) in output.into_iter().enumerate().filter(|(_, quads)| !quads.0.is_empty()) {
                sections.write(&name.to_string(), quads.0)?;
            }
            sections.finish()?;
            let stored = graph.store().quads_for_pattern(None, None, None, Some(GraphNameRef::DefaultGraph));
            assert_eq!(stored.collect::<Result<FxHashSet<_>, _>>()?, expected);
        }
        Ok(())
    }
}

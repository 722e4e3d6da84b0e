//! Replaces a stage's output, writing only what differs from the last run.
//!
//! A section is a set of subjects that are written together, such as one occasion. The ledger keeps the digests of each
//! section's inputs and output, its subjects, and those that it shares with other sections.

use super::{
    Change, Graph, Quads, Writer,
    terms::{self, DATA, HYPOTHESES, LEDGER, iri},
};
use crate::model::lore;
use anyhow::Result;
use itertools::Itertools;
use oxigraph::model::{BlankNode, GraphNameRef, NamedNode, NamedOrBlankNode, Quad};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet};

/// What one section holds. Its statements lie in the default graph or among the hypotheses.
#[derive(Debug, Default)]
pub struct Section {
    /// The statements about subjects that no other section has.
    pub own: Vec<Quad>,
    /// Things such as places, about which every section that has them says the same.
    pub shared: BTreeMap<NamedNode, Quads>,
}

/// Rewrites the sections of one stage. Those that are neither kept nor written again are removed at the end.
pub struct Sections<'a> {
    graph: &'a Graph,
    stage: NamedNode,
    /// The digests of the sections that this run has not reached yet.
    old: BTreeMap<NamedNode, (String, String)>,
    is_first: bool,
    kept: Vec<NamedNode>,
    /// Subjects that a section gave up. Another may still claim them, so they are removed last.
    orphans: BTreeSet<String>,
    claimed: FxHashSet<String>,
}

impl<'a> Sections<'a> {
    /// Starts on a stage.
    pub fn new(graph: &'a Graph, stage: &str, writer: &mut Writer) -> Result<Self> {
        let stage = NamedNode::new_unchecked(format!("{DATA}section:{stage}:"));
        // After a run that was cut short, the digests promise nothing.
        let is_whole = graph.made_from(stage.as_ref())?.is_some();
        writer.withdraw(&stage)?;
        let mut old = BTreeMap::new();
        for quad in graph.store().quads_for_pattern(None, Some(iri(lore::digest).as_ref()), None, Some(LEDGER.into())) {
            if let Quad { subject: NamedOrBlankNode::NamedNode(key), object, .. } = quad?
                && key.as_str().starts_with(stage.as_str())
            {
                let (inputs, output) = terms::text(&object).split_once(' ').filter(|_| is_whole).unwrap_or_default();
                old.insert(key, (inputs.to_owned(), output.to_owned()));
            }
        }
        let (orphans, claimed) = Default::default();
        Ok(Self { graph, stage, is_first: old.is_empty(), old, kept: Vec::new(), orphans, claimed })
    }

    fn key(&self, name: &str) -> NamedNode {
        NamedNode::new_unchecked([self.stage.as_str(), name].concat())
    }

    /// Keeps a section as it is, if it was made from these inputs.
    pub fn keep(&mut self, name: &str, inputs: &str) -> bool {
        let key = self.key(name);
        let is_current = self.old.get(&key).is_some_and(|(old, _)| old == inputs);
        if is_current {
            self.old.remove(&key);
            self.kept.push(key);
        }
        is_current
    }

    /// Makes a section hold exactly these statements.
    pub fn write(&mut self, name: &str, inputs: &str, section: Section, writer: &mut Writer) -> Result<()> {
        let (key, Section { own, shared }) = (self.key(name), section);
        let shared = shared.into_values().flat_map(|quads| quads.0).collect_vec();
        let output = digest(own.iter().chain(&shared));
        let (subjects, used) = (subjects_of(&own), subjects_of(&shared));
        let mut entry = Quads::default();
        entry
            .within(LEDGER, &key)
            .values(lore::digest, [format!("{inputs} {output}")])
            .values(lore::subjects, [subjects.iter().join(" ")])
            .values(lore::shared, [used.iter().join(" ")]);
        if self.old.remove(&key).is_none_or(|(_, old)| old != output) {
            let unclaimed = used.iter().filter(|subject| !self.claimed.contains(*subject));
            let old = if self.is_first { Vec::new() } else { self.quads_of(subjects.iter().chain(unclaimed))? };
            let shared = shared.into_iter().filter(|quad| !self.claimed.contains(terms::name(quad.subject.as_ref())));
            let mut new = own;
            new.extend(shared);
            writer.push(Change::between(old, new))?;
        }
        self.claimed.extend(used.into_iter().chain(subjects.into_iter().filter(|_| !self.is_first)));
        self.replace_entry(&key, entry.0, writer)
    }

    /// Removes the subjects that no section holds any more. `inspect` can still read them, and gives statements to add.
    pub fn close(
        mut self,
        writer: &mut Writer,
        inspect: impl FnOnce(&BTreeSet<String>) -> Result<Vec<Quad>>,
    ) -> Result<()> {
        for key in std::mem::take(&mut self.old).into_keys() {
            self.replace_entry(&key, Vec::new(), writer)?;
        }
        self.orphans.retain(|subject| !self.claimed.contains(subject));
        if !self.orphans.is_empty() {
            for key in &self.kept {
                let entry = self.graph.node_in(LEDGER, key.as_str())?;
                entry.all(lore::shared).iter().flat_map(|list| list.split(' ')).for_each(|subject| {
                    self.orphans.remove(subject);
                });
            }
        }
        writer.push(Change { remove: Vec::new(), insert: inspect(&self.orphans)? })?;
        for subjects in &self.orphans.iter().chunks(10_000) {
            writer.push(Change { remove: self.quads_of(subjects)?, insert: Vec::new() })?;
        }
        writer.note(&self.stage, "whole");
        Ok(())
    }

    /// The old entry goes last, so that a run that is killed leaves no subject unlisted.
    fn replace_entry(&mut self, key: &NamedNode, entry: Vec<Quad>, writer: &mut Writer) -> Result<()> {
        let old = if self.is_first { Vec::new() } else { self.graph.quads(key.into(), LEDGER.into())? };
        let Change { remove, insert } = Change::between(old, entry);
        let lists = remove.iter().filter(|quad| quad.predicate != iri(lore::digest));
        let listed = lists.flat_map(|quad| terms::text(&quad.object).split_whitespace());
        self.orphans.extend(listed.filter(|subject| !self.claimed.contains(*subject)).map(String::from));
        writer.remove_last(remove);
        writer.push(Change { remove: Vec::new(), insert })
    }

    fn quads_of<'s>(&self, subjects: impl Iterator<Item = &'s String>) -> Result<Vec<Quad>> {
        let read = |name: &String| {
            let subject: NamedOrBlankNode = if name.contains(':') {
                NamedNode::new_unchecked(name).into()
            } else {
                BlankNode::new_unchecked(name).into()
            };
            let mut quads = self.graph.quads(subject.as_ref(), GraphNameRef::DefaultGraph)?;
            quads.extend(self.graph.quads(subject.as_ref(), HYPOTHESES.into())?);
            Ok(quads)
        };
        let all: Vec<_> = subjects.collect_vec().into_par_iter().map(read).collect::<Result<_>>()?;
        Ok(all.into_iter().flatten().collect())
    }
}

fn subjects_of(quads: &[Quad]) -> Vec<String> {
    let names = quads.iter().map(|quad| terms::name(quad.subject.as_ref())).dedup();
    names.sorted_unstable().dedup().map(String::from).collect()
}

fn digest<'q>(quads: impl Iterator<Item = &'q Quad>) -> String {
    let mut text = String::new();
    for quad in quads {
        text.extend([terms::name(quad.subject.as_ref()), quad.predicate.as_str(), terms::text(&quad.object), "\n"]);
    }
    blake3::hash(text.as_bytes()).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_sequence_of_runs_leaves_exactly_the_last_output() -> Result<()> {
        let graph = Graph::in_memory()?;
        let mut random = fastrand::Rng::with_seed(2);
        let mut kept = 0;
        for _ in 0..300 {
            // Subjects move between sections, change and vanish.
            let mut output: [Section; 3] = Default::default();
            for subject in 0..3 {
                if let Some(section) = output.get_mut(random.usize(0..4)) {
                    let (mut own, mut shared) = (Quads::default(), Quads::default());
                    let place = NamedNode::new_unchecked(format!("urn:p{}", random.u8(0..2)));
                    own.about(&NamedNode::new_unchecked(format!("urn:s{subject}")))
                        .values(lore::size, [random.i64(0..2)]);
                    shared.about(&place).a(lore::Place);
                    section.own.extend(own.0);
                    section.shared.insert(place, shared);
                }
            }
            let all = output.iter().flat_map(|it| it.own.iter().chain(it.shared.values().flat_map(|quads| &quads.0)));
            let expected: FxHashSet<Quad> = all.cloned().collect();
            let mut writer = graph.writer();
            let mut sections = Sections::new(&graph, "test", &mut writer)?;
            for (name, section) in output.into_iter().enumerate().filter(|(_, section)| !section.own.is_empty()) {
                let (name, inputs) = (name.to_string(), blake3::hash(format!("{section:?}").as_bytes()).to_string());
                if sections.keep(&name, &inputs) {
                    kept += 1;
                } else {
                    sections.write(&name, &inputs, section, &mut writer)?;
                }
            }
            sections.close(&mut writer, |_| Ok(Vec::new()))?;
            writer.finish()?;
            let stored = graph.store().quads_for_pattern(None, None, None, Some(GraphNameRef::DefaultGraph));
            assert_eq!(stored.collect::<Result<FxHashSet<_>, _>>()?, expected);
        }
        assert!(kept > 5);
        Ok(())
    }
}

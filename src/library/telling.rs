//! Tells and stores the story of each occasion and each month of ordinary days, unless it is stored already.

use super::{Library, advice::Wants, cameras::record_cameras, captures::Captures, group::Group, stock::Stock};
use crate::{
    clocks::disputed_zones,
    graph::{Record, Section, Sections, Settled, Writer, terms},
    model::Span,
    narrate::{Setting, Story, narrate, occasion_iri, record},
    ontology::Ontology,
    pages::counted,
    sources::Bucket,
};
use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// What the groups are told with.
pub struct Teller<'a> {
    pub library: &'a Library,
    pub ontology: &'a Ontology,
    pub captures: &'a Captures,
    /// A digest of what every story depends on: the program, the ontologies and the context.
    pub knowledge: &'a str,
    /// Whether sources may answer differently from last time.
    pub is_online: bool,
}

/// What came of it.
#[derive(Clone, Debug, Default)]
pub struct Told {
    /// The photos whose events were inferred in this run.
    pub photos: usize,
    /// What the story leaves out, and which missing source would help most.
    pub notes: Vec<String>,
}

impl Teller<'_> {
    pub fn tell(&self, groups: &[Group], stock: &mut Stock, bucket: &mut Bucket, writer: &mut Writer) -> Result<Told> {
        let Self { library, ontology, captures, .. } = *self;
        let mut sections = Sections::new(&library.graph, "story", writer)?;
        let settings = self.settings(groups);
        let prints: Vec<_> =
            groups.par_iter().zip(&settings).map(|(group, setting)| self.print(group, setting, stock)).collect();
        let mut stale = Vec::new();
        for ((group, setting), print) in groups.iter().zip(&settings).zip(prints) {
            let (name, inputs, is_settled) = print?;
            if self.is_online || !is_settled || !sections.keep(&name, &inputs) {
                stale.push((group, setting, name, inputs));
            }
        }
        let photos = stale.iter().map(|(group, ..)| group.shots.len()).sum();
        library.progress.begin("Finding events", Some(photos as u64));
        let (mut wants, mut witnesses) = (Wants::default(), FxHashMap::default());
        let mut infer = |group: &Group| {
            let story = narrate(group.occasion(ontology), Some(&mut *bucket));
            bucket.forget();
            wants.count(group, &story);
            story
        };
        let mut store = |(group, setting, name, inputs): &(&Group, &Setting, String, String), story: Story| {
            let (section, settled) = self.recorded(group, setting, &story);
            let records = group.members.iter().map(|&capture| captures.records[capture]);
            for record in records.clone().map(|at| &stock.records()[at]) {
                if let Some(event) = record.settled.event.as_ref().filter(|event| !witnesses.contains_key(*event)) {
                    witnesses.insert(event.clone(), record.photo.id);
                }
            }
            sections.write(name, inputs, section, writer)?;
            library.progress.advance(group.shots.len() as u64);
            stock.settle(records.zip(settled), writer)
        };
        // Each story is stored while the next is inferred.
        let mut story = stale.first().map(|(group, ..)| infer(group));
        for (at, current) in stale.iter().enumerate() {
            let (next, told) = (stale.get(at + 1), story.take());
            let stored;
            (story, stored) =
                rayon::join(|| next.map(|(group, ..)| infer(group)), || told.map(|story| store(current, story)));
            stored.transpose()?;
        }
        stock.settle(captures.versions(), writer)?;
        sections.close(writer, |gone| library.aliases(witnesses, gone))?;
        writer.note(&terms::screened(), "whole");
        // It takes the whole library to tell which source would help most.
        let advice =
            wants.advice(ontology, bucket, library.settings.vision).filter(|_| photos == captures.photos.len());
        let unsorted = captures.records.iter().filter(|&&at| stock.records()[at].settled.event.is_none()).count();
        let left_out = (unsorted > 0).then(|| {
            format!(
                "In no event, for want of a date: {}. `photolore query undated` lists them.",
                counted(unsorted, "photo")
            )
        });
        let disputed = disputed_zones(stale.iter().flat_map(|(group, ..)| &group.shots));
        Ok(Told { photos, notes: left_out.into_iter().chain(disputed).chain(advice).collect() })
    }

    /// How each group stands to the occasion around it and to those inside it.
    fn settings(&self, groups: &[Group]) -> Vec<Setting> {
        let mut settings = vec![Setting::default(); groups.len()];
        for (at, inner) in groups.iter().enumerate() {
            let Some(outer) = inner.within else { continue };
            settings[at].within = occasion_iri(groups[outer].occasion(self.ontology));
            settings[outer].guests += inner.shots.len();
            let span = Span::of(inner.shots.iter().filter_map(|shot| shot.time));
            settings[outer].span = settings[outer].span.into_iter().chain(span).reduce(Span::union);
        }
        settings
    }

    /// A name for the group's section, a digest of all that its story depends on, and whether its records agree with it.
    fn print(&self, group: &Group, setting: &Setting, stock: &Stock) -> Result<(String, String, bool)> {
        let ids = group.shots.iter().flat_map(|shot| shot.photo.id.0.to_le_bytes()).collect_vec();
        let Group { domain, pins, clocks, .. } = group;
        let inputs = group.digest(&format!("{} {:?} {setting:?} {pins:?} {clocks:?}", self.knowledge, domain.root))?;
        let is_settled = group.shots.iter().zip(&group.members).all(|(shot, &capture)| {
            stock.stored(self.captures.records[capture]).is_some_and(|Record { settled, .. }| {
                (settled.time, settled.located) == (shot.time, shot.located)
                    && settled.device.as_ref() == self.captures.device_iris.get(&shot.device)
                    && (settled.event.is_some() || shot.time.is_none())
            })
        });
        Ok((blake3::hash(&ids).to_hex()[..32].to_owned(), inputs.to_string(), is_settled))
    }

    /// A story as statements, and what it settles about each shot.
    fn recorded(&self, group: &Group, setting: &Setting, story: &Story) -> (Section, Vec<Settled>) {
        let occasion = group.occasion(self.ontology);
        let mut settled = group.shots.iter().map(|shot| self.captures.settled(shot)).collect_vec();
        let mut section = Section::default();
        let roots: Vec<_> = story.roots.par_iter().map(|root| record(occasion, story, root, setting)).collect();
        for recorded in roots {
            recorded.witnesses.into_iter().for_each(|(shot, event)| settled[shot].event = Some(event));
            recorded.members.into_iter().for_each(|(shot, cluster)| settled[shot].cluster = Some(cluster));
            section.shared.extend(recorded.shared);
            section.own.extend(recorded.quads.0);
            if group.domain.root.is_some() {
                section.own.extend(record_cameras(group, story, &recorded.root).0);
            }
        }
        (section, settled)
    }
}

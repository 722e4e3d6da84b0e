//! Tells and stores the story of each occasion and each month of ordinary days, unless it is stored already.

use super::{Library, cameras::record_cameras, captures::Captures, pipeline::Group, stock::Stock};
use crate::{
    graph::{Record, Section, Sections, Settled, Writer},
    model::{Span, Term, lore},
    narrate::{Event, Setting, Story, narrate, occasion_iri, record},
    ontology::Ontology,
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
    /// Which missing source would help most. It takes the whole library to tell.
    pub advice: Option<String>,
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
        let advice = wants.advice(ontology, bucket, library.settings.vision);
        Ok(Told { photos, advice: advice.filter(|_| photos == captures.photos.len()) })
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

/// How many photos each kind of source could say more about.
#[derive(Default)]
struct Wants {
    unplaced: usize,
    unnamed: usize,
    untagged: usize,
}

impl Wants {
    fn count(&mut self, group: &Group, story: &Story) {
        for event in story.roots.iter().flat_map(Event::walk) {
            let (located, size) =
                (event.shots.iter().filter(|&&shot| group.shots[shot].located.is_some()).count(), event.shots.len());
            let is_vague =
                event.tag.as_ref().is_none_or(|tag| tag.confidence < 0.5) || event.class == *lore!("Miscellaneous");
            self.unplaced += if event.span.is_some() { size - located } else { 0 };
            self.unnamed += if event.tag.as_ref().is_some_and(|tag| tag.venue.is_none()) { located } else { 0 };
            self.untagged += if is_vague && group.domain.root.is_some() { size } else { 0 };
        }
    }

    fn advice(&self, ontology: &Ontology, bucket: &Bucket, has_vision: bool) -> Option<String> {
        let missing = [
            (lore!("Map"), self.unnamed, "have a position and no venue"),
            (lore!("Track"), self.unplaced, "have no position"),
            (lore!("ImageModel"), if has_vision { 0 } else { self.untagged }, "have no certain event"),
            (lore!("Calendar"), self.untagged, "have no certain event"),
        ];
        // A track is something that few people have, so it must promise more.
        let promise =
            |(source, photos, _): &(&Term, usize, &str)| if *source == lore!("Track") { photos / 3 } else { *photos };
        let (source, photos, lack) = missing
            .into_iter()
            .rev()
            .filter(|(source, photos, _)| *photos > 1 && !bucket.has(source))
            .max_by_key(promise)?;
        Some(format!("{photos} photos {lack}: {}.", ontology.values(source, lore!("advice")).next()?))
    }
}

//! An occasion as it was last told, seen from one person's folder. Reading it changes nothing in the graph.

use super::{galleries, matched};
use crate::{
    contextualize::{Collection, Match, Matcher, SubEvent},
    graph::Record,
    library::{EventView, Library, resolve_gone},
    media,
    model::{DeviceId, Shot, Term},
    narrate::Pixels,
    ontology::Domain,
    vision::Look,
};
use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use oxigraph::model::NamedNode;
use rustc_hash::FxHashMap;
use std::path::Path;

/// All that enrichment needs and that depends on neither `a` nor `b`. The seed is gallery 0.
pub struct Seeded {
    records: Vec<Record>,
    pub(super) galleries: Vec<usize>,
    events: Vec<Option<usize>>,
    looks: Vec<Option<Look>>,
    pixels: Pixels,
    pub(super) sub_events: Vec<SubEvent>,
    pub(super) matches: Vec<Match>,
}

impl Seeded {
    pub(super) fn shots(&self) -> Vec<Shot<'_>> {
        self.records.iter().map(shot).collect()
    }

    pub(super) fn collection<'a>(&'a self, shots: &'a [Shot<'a>]) -> Collection<'a> {
        let concepts = self.pixels.concepts();
        Collection { shots, galleries: &self.galleries, looks: &self.looks, concepts, events: &self.events }
    }
}

fn shot(record: &Record) -> Shot<'_> {
    let (photo, settled) = (&record.photo, &record.settled);
    let device = DeviceId(settled.device.as_ref().map_or("", NamedNode::as_str).into());
    Shot { time: settled.time, located: settled.located, ..Shot::new(photo, device, media::frame_number(&photo.path)) }
}

fn is_under(record: &Record, folder: &Path) -> bool {
    record.files.iter().any(|file| file.path.starts_with(folder))
}

impl Library {
    /// Prepares the enrichment of a folder within the occasion that holds most of it.
    pub(super) fn seeded(&self, seed: &Path, matcher: Option<Matcher>) -> Result<Seeded> {
        let (seed, records) = (resolve_gone(seed)?, self.graph.records()?);
        let own = records.iter().filter(|record| is_under(record, &seed)).collect_vec();
        ensure!(!own.is_empty(), "the library has no photos under {}", seed.display());
        let occasion = self.main_occasion(&own)?.with_context(|| {
            format!("the photos under {} are in no occasion; narrate them with the others and --domain", seed.display())
        })?;
        self.seeded_among(records, &seed, &self.events_within(Some(&occasion))?, matcher)
    }

    /// The same for an occasion that is given with the events within it, and with at least its own records.
    pub(in crate::library) fn seeded_among(
        &self,
        mut records: Vec<Record>,
        seed: &Path,
        events: &[EventView],
        matcher: Option<Matcher>,
    ) -> Result<Seeded> {
        // Each event that is in no inner occasion, with the outermost ranked event that holds it.
        let mut tags = FxHashMap::from_iter([(events[0].id.as_str(), None)]);
        for event in events[1..].iter().filter(|event| !event.is_occasion) {
            if let Some(&outer) = event.parent.as_deref().and_then(|parent| tags.get(parent)) {
                tags.insert(&event.id, outer.or(event.plausibility.map(|_| &event.id)));
            }
        }
        records.retain(|record| record.settled.event.as_ref().is_some_and(|event| tags.contains_key(event.as_str())));

        let shots = records.iter().map(shot).collect_vec();
        let tag = |at: usize| tags[records[at].settled.event.as_ref()?.as_str()];
        let in_order = (0..shots.len()).sorted_by_cached_key(|&at| shots[at].order()).filter_map(tag).unique();
        let numbers: FxHashMap<_, _> = in_order.zip(0..).collect();
        let (looks, pixels) = self.seen(&records, &events[0].id)?;
        let mut seeded = Seeded {
            galleries: galleries(&shots, |at| is_under(&records[at], seed)),
            events: (0..shots.len()).map(|at| Some(numbers[tag(at)?])).collect(),
            records,
            looks,
            pixels,
            sub_events: Vec::new(),
            matches: Vec::new(),
        };
        (seeded.sub_events, seeded.matches) = matched(&seeded.collection(&seeded.shots()), matcher);
        Ok(seeded)
    }

    /// The nearest occasion around most of some records.
    fn main_occasion(&self, records: &[&Record]) -> Result<Option<String>> {
        let mut counts: FxHashMap<String, usize> = FxHashMap::default();
        for (id, photos) in records.iter().filter_map(|record| record.settled.event.as_ref()).counts() {
            let mut event = self.event(id.as_str())?;
            for _ in 0..event.depth {
                let Some(parent) = event.parent.as_ref().filter(|_| !event.is_occasion) else { break };
                event = self.event(parent)?;
            }
            if event.is_occasion {
                *counts.entry(event.id).or_default() += photos;
            }
        }
        Ok(counts.into_iter().map(|(occasion, photos)| (photos, occasion)).max().map(|(_, occasion)| occasion))
    }

    /// What the pictures look like and, with the image model, what they show. The cache usually has both.
    fn seen(&self, records: &[Record], occasion: &str) -> Result<(Vec<Option<Look>>, Pixels)> {
        if !self.settings.vision {
            let photos = records.iter().map(|record| &record.photo).collect_vec();
            return Ok((self.look(&photos, None)?, Pixels::default()));
        }
        let class = self.graph.node(occasion)?.text("class").map(Term::new);
        let domain = Domain::compile(&self.settings.ontology()?, class.as_ref())?;
        let sight = self.see(&records.iter().map(|record| record.photo.clone()).collect_vec())?;
        let pixels = sight.pixels(&sight.looks, &domain)?;
        Ok((sight.looks, pixels))
    }
}

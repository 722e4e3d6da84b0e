//! An occasion as it was last told, seen from one person's folder. Reading it changes nothing in the graph.

use super::{galleries, matched};
use crate::{
    contextualize::{Collection, Match, Matcher, SubEvent},
    graph::Record,
    library::{Library, resolve_gone},
    media,
    model::{DeviceId, Shot, Term},
    narrate::Pixels,
    ontology::Domain,
    vision::Look,
};
use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use oxigraph::model::NamedNode;
use rustc_hash::{FxHashMap, FxHashSet};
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

/// Where an event lies in the story.
#[derive(Clone, Default)]
struct Setting {
    /// The nearest occasion that holds it.
    occasion: Option<String>,
    /// The outermost ranked event that holds it there.
    tag: Option<String>,
}

impl Library {
    /// Prepares the enrichment of a folder within an occasion: the one with this IRI, or else the one that holds most
    /// of the folder.
    pub fn seeded(&self, seed: &Path, occasion: Option<&str>, matcher: Option<Matcher>) -> Result<Seeded> {
        let (seed, mut records) = (resolve_gone(seed)?, self.graph.records()?);
        let is_seed = |record: &Record| record.files.iter().any(|file| file.path.starts_with(&seed));
        ensure!(records.iter().any(is_seed), "the library has no photos under {}", seed.display());
        let occasion = match occasion {
            Some(occasion) => occasion.to_owned(),
            None => self.main_occasion(records.iter().filter(|record| is_seed(record)))?.with_context(|| {
                format!(
                    "the photos under {} are in no occasion; narrate them with the others and --domain",
                    seed.display()
                )
            })?,
        };
        let whole = NamedNode::new(&occasion)?;
        let mut tags = FxHashMap::default();
        for event in self.graph.subjects("subeventOf", &whole)?.into_iter().chain([whole]) {
            let setting = self.setting(event.as_str())?;
            tags.extend((setting.occasion.as_ref() == Some(&occasion)).then_some((event, setting.tag)));
        }
        records.retain(|record| record.settled.event.as_ref().is_some_and(|event| tags.contains_key(event)));

        let shots = records.iter().map(shot).collect_vec();
        let tag = |at: usize| tags[records[at].settled.event.as_ref()?].as_ref();
        let in_order = (0..shots.len()).sorted_by_cached_key(|&at| shots[at].order()).filter_map(tag).unique();
        let numbers: FxHashMap<_, _> = in_order.zip(0..).collect();
        let (looks, pixels) = self.seen(&records, &occasion)?;
        let mut seeded = Seeded {
            galleries: galleries(&shots, |at| is_seed(&records[at])),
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

    fn main_occasion<'a>(&self, records: impl Iterator<Item = &'a Record>) -> Result<Option<String>> {
        let mut counts: FxHashMap<String, usize> = FxHashMap::default();
        for (event, photos) in records.filter_map(|record| record.settled.event.as_ref()).counts() {
            if let Some(occasion) = self.setting(event.as_str())?.occasion {
                *counts.entry(occasion).or_default() += photos;
            }
        }
        Ok(counts.into_iter().map(|(occasion, photos)| (photos, occasion)).max().map(|(_, occasion)| occasion))
    }

    fn setting(&self, event: &str) -> Result<Setting> {
        let (mut setting, mut next, mut seen) = (Setting::default(), Some(event.to_owned()), FxHashSet::default());
        while let Some(event) = next.filter(|event| seen.insert(event.clone())) {
            let node = self.graph.node(&event)?;
            if node.is_a("Occasion") {
                return Ok(Setting { occasion: Some(event), ..setting });
            }
            next = node.get("parent");
            setting.tag = node.text("plausibility").map(|_| event).or(setting.tag);
        }
        Ok(setting)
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

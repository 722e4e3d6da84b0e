//! An occasion as it was last told, seen from one person's folder. Reading it changes nothing in the graph.

use super::stored;
use crate::{
    contextualize::{Collection, Match, Matcher, SubEvent, matched},
    error::LibraryError,
    graph::Record,
    media,
    model::Shot,
    narrate::Pixels,
    ontology::Domain,
    pictures::{self, Embeddings},
    pipeline::Galleries,
    story::{StoredEvent, Story},
    vision::Look,
    workspace::{Workspace, resolve_gone},
};
use anyhow::{Result, ensure};
use itertools::Itertools;
use oxigraph::model::NamedNode;
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::Path;

/// All that enrichment needs and that depends on neither `a` nor `b`.
pub struct Seeded {
    records: Vec<Record>,
    pub(super) galleries: Galleries,
    looks: Vec<Option<Look>>,
    pixels: Option<Pixels>,
    pub(super) sub_events: Vec<SubEvent>,
    pub(super) matches: Vec<Match>,
}

impl Seeded {
    /// Prepares the enrichment of a folder within a named occasion, or else the one that holds most of it.
    pub fn of_folder(
        workspace: &Workspace,
        seed: &Path,
        named: Option<&str>,
        matcher: Option<Matcher>,
    ) -> Result<Self> {
        let story = Story::of(&workspace.graph);
        let seed = resolve_gone(seed)?;
        let records = workspace.graph.records()?;
        let own = records.iter().filter(|record| is_under(record, &seed)).collect_vec();
        ensure!(!own.is_empty(), "the library has no photos under {}", seed.display());
        let occasion = match named {
            Some(name) => story.whole_of(&story.find_event(name)?.id)?.filter(StoredEvent::is_occasion).map(|it| it.id),
            None => main_occasion(story, &own)?,
        };
        let occasion = occasion.ok_or_else(|| LibraryError::NotInOccasion(seed.clone()))?;
        Self::within(workspace, records, &seed, &story.events_within(story.event(occasion.as_str())?)?, matcher)
    }

    /// Prepares it within an occasion that is given with the events inside it, and with at least its own records.
    pub fn within(
        workspace: &Workspace,
        mut records: Vec<Record>,
        seed: &Path,
        events: &[StoredEvent],
        matcher: Option<Matcher>,
    ) -> Result<Self> {
        // Each event that is in no inner occasion, with the outermost ranked event that holds it.
        let mut tags = FxHashMap::from_iter([(&events[0].id, None)]);
        for event in events[1..].iter().filter(|event| !event.is_occasion()) {
            if let Some(&outer) = event.parent.as_ref().and_then(|parent| tags.get(parent)) {
                tags.insert(&event.id, outer.or(event.plausibility.map(|_| &event.id)));
            }
        }
        records.retain(|record| record.settled.event.as_ref().is_some_and(|event| tags.contains_key(event)));

        let shots = records.iter().map(shot).collect_vec();
        let tag = |at: usize| tags[records[at].settled.event.as_ref()?];
        let in_order = (0..shots.len()).sorted_by_cached_key(|&at| shots[at].order()).filter_map(tag).unique();
        let numbers: FxHashMap<_, _> = in_order.zip(0..).collect();
        let event_of_shot = (0..shots.len()).map(|at| Some(numbers[tag(at)?])).collect();
        let is_own = own_records(&records, seed);
        ensure!(is_own.contains(&true), "\"{}\" has no photos under {}", events[0].label, seed.display());
        let galleries = Galleries::new(&shots, event_of_shot, |at| is_own[at]);
        let (looks, pixels) = look_at(workspace, &records, &events[0])?;
        let collection = galleries.collection(&shots, &looks, pixels.as_ref());
        // The stored matches are between whole devices. Without the image model they were found with no picture decoded.
        let has_whole_devices = shots
            .iter()
            .map(|shot| &shot.device)
            .zip(&galleries.numbers)
            .unique()
            .map(|(device, _)| device)
            .all_unique();
        let (sub_events, matches) = match matcher {
            None if workspace.settings.vision && has_whole_devices => {
                let found = Story::of(&workspace.graph).matches(&events[0].id)?;
                stored::in_collection(&found.sub_events, &found.matches, &collection)
            }
            _ => matched(&collection, matcher),
        };
        Ok(Self { records, galleries, looks, pixels, sub_events, matches })
    }

    pub(super) fn shots(&self) -> Vec<Shot<'_>> {
        self.records.iter().map(shot).collect()
    }

    pub(super) fn collection<'a>(&'a self, shots: &'a [Shot<'a>]) -> Collection<'a> {
        self.galleries.collection(shots, &self.looks, self.pixels.as_ref())
    }
}

fn shot(record: &Record) -> Shot<'_> {
    Shot { frame: media::frame_number(&record.photo.path), ..record.shot() }
}

fn is_under(record: &Record, folder: &Path) -> bool {
    record.files.iter().any(|file| file.path.starts_with(folder))
}

/// Which records are the seed's. Where the folder has photos of its own, other devices' in its subfolders are guests'.
fn own_records(records: &[Record], seed: &Path) -> Vec<bool> {
    let direct = records.iter().filter(|record| record.files.iter().any(|file| file.path.parent() == Some(seed)));
    let devices: FxHashSet<_> = direct.map(|record| &record.settled.device).collect();
    let is_own = |it: &Record| is_under(it, seed) && (devices.is_empty() || devices.contains(&it.settled.device));
    records.iter().map(is_own).collect()
}

/// The nearest occasion around most of some records.
fn main_occasion(story: Story, records: &[&Record]) -> Result<Option<NamedNode>> {
    let mut counts: FxHashMap<NamedNode, usize> = FxHashMap::default();
    for (event, photos) in records.iter().filter_map(|record| record.settled.event.as_ref()).counts() {
        if let Some(occasion) = story.outward(event.as_str())?.into_iter().find(StoredEvent::is_occasion) {
            *counts.entry(occasion.id).or_default() += photos;
        }
    }
    Ok(counts.into_iter().map(|(occasion, photos)| (photos, occasion)).max().map(|(_, occasion)| occasion))
}

/// What the pictures look like and, with the image model, what they show. The cache usually has both.
fn look_at(
    workspace: &Workspace,
    records: &[Record],
    occasion: &StoredEvent,
) -> Result<(Vec<Option<Look>>, Option<Pixels>)> {
    let photos = records.iter().map(|record| &record.photo).collect_vec();
    if !workspace.settings.vision {
        return Ok((pictures::look(workspace, &photos, None)?, None));
    }
    let embeddings = Embeddings::of(workspace, &photos)?;
    let pixels =
        embeddings.pixels(&embeddings.looks, &Domain::compile(&workspace.ontology()?, Some(occasion.class()))?)?;
    Ok((embeddings.looks, Some(pixels)))
}

//! Which missing source would help a story most.

use super::ShotGroup;
use crate::{
    model::{Term, counted, lore},
    narrate::{Event, Narrative},
    ontology::Ontology,
    sources::Bucket,
};

/// How many photos each kind of source could say more about.
#[derive(Default)]
pub struct MissingEvidence {
    unplaced: usize,
    unnamed: usize,
    untagged: usize,
}

impl MissingEvidence {
    pub fn count(&mut self, group: &ShotGroup, narrative: &Narrative) {
        for event in narrative.roots.iter().flat_map(Event::walk) {
            let (located, size) =
                (event.shots.iter().filter(|&&shot| group.shots[shot].located.is_some()).count(), event.shots.len());
            let is_vague =
                event.tag.as_ref().is_none_or(|tag| tag.confidence < 0.5) || event.class == *lore::Miscellaneous;
            self.unplaced += if event.span.is_some() { size - located } else { 0 };
            self.unnamed += if event.tag.as_ref().is_some_and(|tag| tag.venue.is_none()) { located } else { 0 };
            self.untagged += if is_vague && group.domain.root.is_some() { size } else { 0 };
        }
    }

    pub fn advice(&self, ontology: &Ontology, bucket: &Bucket, has_vision: bool) -> Option<String> {
        let missing = [
            (lore::Map, self.unnamed, "have a position and no venue"),
            (lore::Track, self.unplaced, "have no position"),
            (lore::ImageModel, if has_vision { 0 } else { self.untagged }, "have no certain event"),
            (lore::Calendar, self.untagged, "have no certain event"),
        ];
        // A track is something that few people have, so it must promise more.
        let promise =
            |(source, photos, _): &(&Term, usize, &str)| if *source == lore::Track { photos / 3 } else { *photos };
        let (source, photos, lack) = missing
            .into_iter()
            .rev()
            .filter(|(source, photos, _)| *photos > 1 && !bucket.has(source))
            .max_by_key(promise)?;
        Some(format!("{} {lack}: {}.", counted(photos, "photo"), ontology.values(source, lore::advice).next()?))
    }
}

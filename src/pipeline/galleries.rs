//! An occasion as the second paper sees it: galleries, and the events that their photos witness.

use super::ShotGroup;
use crate::{
    contextualize::Collection,
    model::Shot,
    narrate::{Event, Narrative, Pixels},
    vision::Look,
};
use itertools::Itertools;

/// For each shot, the number of its gallery and of its outermost ranked event.
pub struct Galleries {
    pub numbers: Vec<usize>,
    events: Vec<Option<usize>>,
}

impl Galleries {
    /// The gallery of the seed of an enrichment.
    pub const SEED: usize = 0;

    /// Each device is a gallery, except that the seed's photos are one whatever took them.
    pub fn new(shots: &[Shot], events: Vec<Option<usize>>, is_seed: impl Fn(usize) -> bool) -> Self {
        let firsts =
            shots.iter().zip(0..).map(|(shot, at)| (&shot.device, (&shot.photo.path, at))).into_grouping_map().min();
        let devices = firsts.into_iter().sorted_by_key(|(_, first)| *first).map(|(device, _)| device).collect_vec();
        let number = |shot: &Shot| {
            Self::SEED + 1 + devices.iter().position(|device| **device == shot.device).unwrap_or_default()
        };
        let numbers = shots.iter().enumerate().map(|(at, shot)| if is_seed(at) { Self::SEED } else { number(shot) });
        Self { numbers: numbers.collect(), events }
    }

    /// The galleries of a group that has just been narrated.
    pub fn narrated(group: &ShotGroup, narrative: &Narrative) -> Self {
        let mut events = vec![None; group.shots.len()];
        let ranked = narrative.roots.iter().flat_map(Event::walk).filter(|event| event.tag.is_some());
        for (number, event) in ranked.enumerate() {
            event.all_shots().for_each(|shot| events[shot] = events[shot].or(Some(number)));
        }
        Self::new(&group.shots, events, |_| false)
    }

    /// All that the matcher takes.
    pub fn collection<'a>(
        &'a self,
        shots: &'a [Shot<'a>],
        looks: &'a [Option<Look>],
        pixels: Option<&'a Pixels>,
    ) -> Collection<'a> {
        let concepts = pixels.map_or(&[][..], Pixels::concepts);
        Collection { shots, galleries: &self.numbers, looks, concepts, events: &self.events }
    }
}

//! Finds the sub-events that several galleries of one occasion share, and enriches one gallery from the others.

mod distance;
mod enrich;
mod gate;
mod matching;
mod merge;
mod selection;
mod space;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;

pub use distance::Distance;
pub use enrich::{Added, Kind, enrich};
pub use matching::{Match, Matcher, fit, matched, matches};
pub use merge::sub_events;
pub use selection::{SHARP, significance};

use crate::model::{MediaKind, Shot};
use crate::vision::{Appearance, Embedding, Look};
#[cfg(test)]
use enrich::Enrichment;
use gate::gate;
use itertools::Itertools;
use matching::moments;
use std::cmp::Reverse;

/// The photos of one occasion. The slices are parallel, except that the last three may be empty.
#[derive(Clone, Copy, Debug)]
pub struct Collection<'a> {
    /// The captures, with corrected times.
    pub shots: &'a [Shot<'a>],
    /// The number of each shot's gallery.
    pub galleries: &'a [usize],
    /// What each picture looks like.
    pub looks: &'a [Option<Look>],
    /// The probability of each of the domain's prompts.
    pub concepts: &'a [Option<Vec<f32>>],
    /// The number of the narrative event that each shot witnesses.
    pub events: &'a [Option<usize>],
}

impl<'a> Collection<'a> {
    fn appearance(&self, shot: usize) -> Option<&'a Appearance> {
        Some(&self.looks.get(shot)?.as_ref()?.appearance)
    }

    /// The look of a shot that shows its surroundings. Two black frames or two screenshots are alike anywhere.
    fn scene(&self, shot: usize) -> Option<&'a Look> {
        let is_screenshot = self.shots[shot].photo.kind == MediaKind::Screenshot;
        self.looks.get(shot)?.as_ref().filter(|look| !look.appearance.is_blank && !is_screenshot)
    }

    fn embedding(&self, shot: usize) -> Option<&'a Embedding> {
        self.scene(shot)?.embedding.as_ref()
    }

    fn scores(&self, shot: usize) -> Option<&'a [f32]> {
        self.scene(shot).and(self.concepts.get(shot)?.as_deref())
    }

    /// Whether two shots are one file, or nearly one picture.
    fn are_duplicates(&self, a: usize, b: usize) -> bool {
        self.shots[a].photo.id == self.shots[b].photo.id
            || self.appearance(a).zip(self.appearance(b)).is_some_and(|(a, b)| a.is_near_duplicate(b))
    }

    /// The first frame of each burst.
    fn distinct(&self, shots: &[usize]) -> Vec<usize> {
        shots.iter().copied().dedup_by(|&a, &b| self.are_duplicates(a, b)).collect()
    }

    /// Every shot, in an order that does not depend on that of the files.
    fn ordered(&self) -> Vec<usize> {
        (0..self.shots.len()).sorted_by_cached_key(|&shot| (self.shots[shot].order(), self.galleries[shot])).collect()
    }
}

/// The photos that one gallery has of one action.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SubEvent {
    /// The gallery's number.
    pub gallery: usize,
    /// Indices of shots, in [`Shot::order`].
    pub shots: Vec<usize>,
}

impl SubEvent {
    /// The commonest label of its shots. The lowest wins a tie.
    pub fn label(&self, labels: &[Option<usize>]) -> Option<usize> {
        let counts = self.shots.iter().filter_map(|&shot| *labels.get(shot)?).counts();
        counts.into_iter().max_by_key(|&(label, count)| (count, Reverse(label))).map(|(label, _)| label)
    }

    /// The sub-events that labels define: one for each label in each gallery. Shots with no label are left out.
    pub fn labelled(collection: &Collection, labels: &[Option<usize>]) -> Vec<Self> {
        let key = |shot: usize| Some(((collection.galleries[shot], (*labels.get(shot)?)?), shot));
        let groups = collection.ordered().into_iter().filter_map(key).into_group_map();
        groups.into_iter().sorted().map(|((gallery, _), shots)| Self { gallery, shots }).collect()
    }
}

/// At most `limit` evenly spaced indices below `length`.
fn thinned(length: usize, limit: usize) -> impl Iterator<Item = usize> + Clone {
    let count = length.min(limit);
    (0..count).map(move |at| at * length / count)
}

//! The matches that `narrate` has stored, as the galleries of an enrichment see them.

use crate::{
    contextualize::{Collection, Match, SubEvent, sub_events},
    model::PhotoId,
};
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// The sub-events and matches of a collection in which each device lies within one gallery.
///
/// The graph has only the sub-events that match, so the other photos are cut into sub-events here.
pub fn in_collection(
    matched_photos: &[Vec<PhotoId>],
    matches: &[Match],
    collection: &Collection,
) -> (Vec<SubEvent>, Vec<Match>) {
    let labels: FxHashMap<PhotoId, usize> = matched_photos
        .iter()
        .enumerate()
        .flat_map(|(label, photos)| photos.iter().map(move |&photo| (photo, label)))
        .collect();
    let labels = collection.shots.iter().map(|shot| labels.get(&shot.photo.id).copied()).collect_vec();
    let mut all = SubEvent::labelled(collection, &labels);
    let index_of: FxHashMap<usize, usize> =
        all.iter().enumerate().filter_map(|(at, sub_event)| Some((sub_event.label(&labels)?, at))).collect();
    let between_galleries = |found: &Match| {
        let (a, b) = (*index_of.get(&found.a)?, *index_of.get(&found.b)?);
        (all[a].gallery != all[b].gallery).then(|| Match::new(a, b, found.distance))
    };
    let matches = matches.iter().filter_map(between_galleries).sorted_by_key(|found| (found.a, found.b)).collect();
    for mut unmatched in sub_events(collection) {
        unmatched.shots.retain(|&shot| labels[shot].is_none());
        all.extend((!unmatched.shots.is_empty()).then_some(unmatched));
    }
    (all, matches)
}

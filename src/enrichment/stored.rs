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
    let renumbered =
        |found: &Match| Match::new(found.members.iter().filter_map(|at| index_of.get(at)).copied(), found.distance);
    let matches = matches.iter().map(renumbered).filter(|found| found.is_across(&all));
    let matches = matches.sorted_by(|a, b| a.members.cmp(&b.members)).collect();
    for mut unmatched in sub_events(collection) {
        unmatched.shots.retain(|&shot| labels[shot].is_none());
        all.extend((!unmatched.shots.is_empty()).then_some(unmatched));
    }
    (all, matches)
}

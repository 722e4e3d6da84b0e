//! Moves captures between occasions as the user has corrected them.

use super::{
    Run,
    draft::Draft,
    partition::{OccasionId, Outline, Partition},
};
use crate::{
    captures::CaptureId,
    corrections::{PinId, Stated},
    model::{CameraTime, Ground, Instant, lore, nearest},
    narrate::Justification,
    occasions::{Candidate, Certainty, choose},
    sources::Bucket,
};
use itertools::Itertools;
use std::collections::BTreeMap;
use typed_index_collections::TiVec;

/// The captures that each occasion had before the corrections.
type FoundMembers = TiVec<OccasionId, Vec<CaptureId>>;
/// Where each capture that a correction of an occasion names has to go. `None` is the ordinary days.
type Destinations = BTreeMap<CaptureId, Option<OccasionId>>;

/// Applies the corrections of occasions, and keeps each corrected event within one.
pub fn as_corrected(mut partition: Partition, run: &Run, draft: &Draft, bucket: &mut Bucket) -> Partition {
    let Stated { occasions, events, .. } = &run.stated;
    if occasions.pins.is_empty() && events.pins.is_empty() {
        return partition;
    }
    let mut found = partition.members().occasions;
    let mut destinations = Destinations::new();
    let pinned = occasions.of_capture.iter().map(|(&capture, &pin)| (pin, capture)).into_group_map();
    for (pin, mut captures) in pinned.into_iter().sorted() {
        captures.sort_unstable();
        let outline = pinned_outline(pin, &captures, &partition, &found, run, draft, bucket);
        let occasion = outline.map(|outline| partition.occasions.push_and_get_key(outline));
        destinations.extend(captures.into_iter().map(|capture| (capture, occasion)));
    }
    found.resize(partition.occasions.len(), Vec::new());
    follow_pinned(&mut partition, &found, &destinations, run);
    destinations.into_iter().for_each(|(capture, occasion)| partition.occasion_of[capture] = occasion);

    let settled = partition.occasion_of.clone();
    for (&capture, &pin) in &events.of_capture {
        partition.occasion_of[capture] = settled[events.leaders[pin].unwrap_or(capture)];
    }
    renest(&mut partition, &found);
    partition
}

/// The value that occurs most, and how often.
fn commonest<T: Ord + std::hash::Hash + Copy>(values: impl Iterator<Item = T>) -> Option<(T, usize)> {
    values.counts().into_iter().max_by_key(|&(value, count)| (count, value))
}

/// The occasion that a pin's captures make, unless the user has said that they are none.
fn pinned_outline(
    pin: PinId,
    captures: &[CaptureId],
    partition: &Partition,
    found: &FoundMembers,
    run: &Run,
    draft: &Draft,
    bucket: &mut Bucket,
) -> Option<Outline> {
    let ontology = run.ontology;
    let said = &run.stated.occasions.pins[pin];
    let former = commonest(captures.iter().filter_map(|&capture| partition.occasion_of[capture]));
    let ranked = || {
        let undeclared = &draft.undeclared;
        let shots = captures.iter().filter_map(|capture| undeclared.captures.binary_search(capture).ok()).collect();
        let candidate = Candidate { shots, certainty: Certainty::Likely, ..Candidate::default() };
        choose(undeclared.occasion(ontology), &candidate, bucket).map(|choice| choice.root)
    };
    let inferred = || former.map(|(id, _)| partition.occasions[id].class.clone()).or_else(ranked);
    let stated = said.class.clone().filter(|class| ontology.ancestors(class).len() > 1);
    let class = stated.or_else(|| said.rejected.is_empty().then(inferred)?)?;

    // It takes the place of an occasion with which it shares most photos, and may lie inside a trip that is larger.
    let replaced = former.filter(|&(id, shared)| shared * 2 > found[id].len().max(captures.len()));
    let replaced = replaced.map(|(id, _)| &partition.occasions[id]);
    let host = former.filter(|&(id, shared)| {
        ontology.is_a(&partition.occasions[id].class, lore::Trip)
            && shared < found[id].len()
            && ontology.is_flagged(&class, lore::nests)
    });
    let mut justification = replaced.map(|outline| outline.justification.clone()).unwrap_or_default();
    justification.grounds.insert(0, Ground::Corrected);
    if replaced.is_some_and(|outline| outline.class != class) {
        justification = Justification { grounds: justification.grounds, ..Justification::default() };
    }
    Some(Outline {
        within: host.map(|(id, _)| id).or(replaced.and_then(|outline| outline.within)),
        entry: replaced.and_then(|outline| outline.entry.clone()),
        album: replaced.and_then(|outline| outline.album.clone()),
        place: said.place.clone().filter(|place| !place.is_empty()),
        justification,
        is_declared: false,
        class,
    })
}

/// Photos that came later join the corrected occasion whose photos are nearest in time.
fn follow_pinned(partition: &mut Partition, found: &FoundMembers, destinations: &Destinations, run: &Run) {
    let time = |capture: CaptureId| {
        run.captures.photos[capture].camera_time.and_then(CameraTime::reading).unwrap_or_default().and_utc()
    };
    for (id, members) in found.iter_enumerated() {
        let fixed = members.iter().filter_map(|capture| Some((time(*capture), *destinations.get(capture)?)));
        let fixed: Vec<(Instant, Option<OccasionId>)> = fixed.sorted().collect();
        let Some((first, last)) = fixed.first().zip(fixed.last()) else { continue };
        // What is left of a trip does not follow the wedding that was found in it.
        let hosts =
            fixed.iter().all(|(_, inner)| inner.is_some_and(|inner| partition.occasions[inner].within == Some(id)));
        let is_mostly_fixed = fixed.len() * 2 >= members.len() && !hosts;
        for &capture in members {
            if let Some((&(_, occasion), _)) = nearest(&fixed, time(capture), |other| other.0)
                && (is_mostly_fixed || (first.0..=last.0).contains(&time(capture)))
            {
                partition.occasion_of[capture] = occasion;
            }
        }
    }
}

/// The trip around an occasion may have been replaced, by the one that now has most of its captures.
fn renest(partition: &mut Partition, found: &FoundMembers) {
    for id in partition.occasions.keys() {
        let around = partition.occasions[id].within.into_iter().flat_map(|outer| &found[outer]);
        let successors = around.map(|&capture| partition.occasion_of[capture]).filter(|&outer| outer != Some(id));
        let outer = commonest(successors).and_then(|(outer, _)| outer);
        partition.occasions[id].within = outer.filter(|&outer| partition.occasions[outer].within.is_none());
    }
}

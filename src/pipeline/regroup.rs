//! Moves captures between occasions as the user has corrected them.

use super::{
    Run,
    draft::Draft,
    partition::{OccasionId, Outline, Partition},
};
use crate::{
    captures::CaptureId,
    corrections::{Fence, PinId, Stated},
    model::{Ground, LocalTime, lore, nearest},
    narrate::Justification,
    occasions::{Candidate, Certainty, choose},
    sources::Bucket,
};
use chrono::NaiveDateTime;
use itertools::Itertools;
use std::collections::BTreeMap;
use typed_index_collections::TiVec;

/// The captures that each occasion had before the corrections.
type FoundMembers = TiVec<OccasionId, Vec<CaptureId>>;
/// Where each capture that a correction of an occasion names has to go. `None` is the ordinary days.
type Destinations = BTreeMap<CaptureId, Option<OccasionId>>;

/// The occasions as the user has corrected them.
pub struct Corrected {
    pub partition: Partition,
    /// The same before each corrected event was gathered in one occasion, if that moved any capture.
    pub ungathered: Option<Partition>,
}

/// Applies the corrections of occasions, and keeps each corrected event within one. `None` if that changes nothing.
pub fn as_corrected(as_found: &Partition, run: &Run, draft: &Draft, bucket: &mut Bucket) -> Option<Corrected> {
    let Stated { occasions, events, .. } = &run.stated;
    let leader = |capture: CaptureId, pin: PinId| events.leaders[pin].unwrap_or(capture);
    let stays = |(&capture, &pin)| as_found.occasion_of[capture] == as_found.occasion_of[leader(capture, pin)];
    if occasions.pins.is_empty() && events.of_capture.iter().all(stays) {
        return None;
    }
    let (mut partition, mut found) = (as_found.clone(), as_found.members().occasions);
    let mut destinations = Destinations::new();
    let mut fences = BTreeMap::new();
    let pinned = occasions.of_capture.iter().map(|(&capture, &pin)| (pin, capture)).into_group_map();
    for (pin, mut captures) in pinned.into_iter().sorted() {
        captures.sort_unstable();
        let outline = pinned_outline(pin, &captures, &partition, &found, run, draft, bucket);
        let occasion = outline.map(|outline| partition.occasions.push_and_get_key(outline));
        fences.insert(pin, Fence::new(&captures, &occasions.others[pin], |capture| time_of(capture, run, draft)));
        destinations.extend(captures.into_iter().map(|capture| (capture, occasion)));
    }
    found.resize(partition.occasions.len(), Vec::new());
    follow_pinned(&mut partition, &found, &destinations, &fences, run, draft);
    destinations.iter().for_each(|(&capture, &occasion)| partition.occasion_of[capture] = occasion);
    return_rejected(&mut partition, as_found, &found, &destinations, run);

    let settled = partition.occasion_of.clone();
    for (&capture, &pin) in &events.of_capture {
        partition.occasion_of[capture] = settled[leader(capture, pin)];
    }
    for id in partition.occasions.keys() {
        let outer = partition.occasions[id].within.and_then(|outer| successor(&partition, &found[outer], Some(id)));
        partition.occasions[id].within = outer.filter(|&outer| partition.occasions[outer].within.is_none());
    }
    let ungathered =
        (settled != partition.occasion_of).then(|| Partition { occasion_of: settled, ..partition.clone() });
    Some(Corrected { partition, ungathered })
}

/// A capture's time in the draft, or else as its file gives it.
fn time_of(capture: CaptureId, run: &Run, draft: &Draft) -> Option<NaiveDateTime> {
    match draft.undeclared.captures.binary_search(&capture) {
        Ok(shot) => draft.undeclared.shots[shot].time.map(LocalTime::wall),
        Err(_) => run.captures.photos[capture].camera_time?.reading(),
    }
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
    let inferred = || {
        let class = former.map(|(id, _)| partition.occasions[id].class.clone());
        class.or_else(ranked).unwrap_or(lore::Occasion.clone())
    };
    let stated = said.class.clone().filter(|class| ontology.ancestors(class).len() > 1);
    let class = stated.or_else(|| said.rejected.is_empty().then(inferred))?;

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
fn follow_pinned(
    partition: &mut Partition,
    found: &FoundMembers,
    destinations: &Destinations,
    fences: &BTreeMap<PinId, Fence>,
    run: &Run,
    draft: &Draft,
) {
    let time = |capture: CaptureId| time_of(capture, run, draft).unwrap_or_default().and_utc();
    for (id, members) in found.iter_enumerated() {
        let fixed = members.iter().filter(|capture| destinations.contains_key(capture));
        let fixed = fixed.map(|&capture| (time(capture), capture)).sorted().collect_vec();
        let Some((first, last)) = fixed.first().zip(fixed.last()) else { continue };
        // What is left of a trip does not follow the wedding that was found in it.
        let is_inner = |inner: OccasionId| partition.occasions[inner].within == Some(id);
        let hosts = fixed.iter().all(|(_, capture)| destinations[capture].is_some_and(is_inner));
        let is_mostly_fixed = fixed.len() * 2 >= members.len() && !hosts;
        for &capture in members {
            if let Some((&(_, beside), _)) = nearest(&fixed, time(capture), |other| other.0)
                && (is_mostly_fixed || (first.0..=last.0).contains(&time(capture)))
                && fences[&run.stated.occasions.of_capture[&beside]].admits(capture, time_of(capture, run, draft))
            {
                partition.occasion_of[capture] = destinations[&beside];
            }
        }
    }
}

/// The photos of a rejected wedding go back to the trip that it lay in, and not to the ordinary days.
fn return_rejected(
    partition: &mut Partition,
    as_found: &Partition,
    found: &FoundMembers,
    destinations: &Destinations,
    run: &Run,
) {
    let (ontology, pinned) = (run.ontology, &run.stated.occasions);
    let trip_around = |capture: &CaptureId| {
        let id = as_found.occasion_of[*capture]?;
        let rejected = pinned.pins[pinned.of_capture[capture]].rejected.last()?;
        let outline = &as_found.occasions[id];
        let was_inside = ontology.is_flagged(rejected, lore::nests) && ontology.is_a(&outline.class, lore::Trip);
        outline.within.or(was_inside.then_some(id))
    };
    let rejected = destinations.iter().filter(|(_, occasion)| occasion.is_none());
    let by_trip = rejected.filter_map(|(capture, _)| Some((trip_around(capture)?, *capture))).into_group_map();
    for (trip, captures) in by_trip.into_iter().sorted() {
        let rest = found[trip].iter().copied().filter(|capture| captures.binary_search(capture).is_err());
        let trip = successor(partition, &rest.collect_vec(), None);
        captures.into_iter().for_each(|capture| partition.occasion_of[capture] = trip);
    }
}

/// An occasion may have been replaced, by the one that now has most of its captures.
fn successor(partition: &Partition, captures: &[CaptureId], except: Option<OccasionId>) -> Option<OccasionId> {
    let now = captures.iter().map(|&capture| partition.occasion_of[capture]);
    commonest(now.filter(|occasion| except.is_none() || *occasion != except))?.0
}

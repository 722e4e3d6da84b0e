//! Adds photos from the other galleries to a seed gallery.

use super::selection::{Candidate, Certainty, Pool};
use super::space::{Group, Space};
use super::{Collection, Match, SubEvent, moments};
use chrono::TimeDelta;
use itertools::Itertools;
use rayon::prelude::*;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use strum::IntoEnumIterator;

/// A photo within this joint distance and this time of a seed sub-event is surely of it.
const CLOSE: f64 = 0.8;
const SOON: TimeDelta = TimeDelta::minutes(10);
/// A moment beyond this joint distance and this time from every seed sub-event is surely none of them.
const FAR: f64 = 1.5;
const LONG: TimeDelta = TimeDelta::minutes(90);
/// A moment this far from all that the seed has is more likely a wrong date than a part of the occasion.
const STRAY: TimeDelta = TimeDelta::days(7);

/// How an added photo relates to the seed gallery.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, serde::Serialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// From a sub-event that the seed has.
    Similar,
    /// From one that it missed.
    Different,
}

/// A photo chosen for the seed gallery.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Added {
    /// The index of the shot.
    pub shot: usize,
    /// Whether the seed has its sub-event.
    pub kind: Kind,
    /// Why it was chosen.
    pub reason: String,
}

/// The outcome of [`enrich`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Enrichment {
    /// The photos, in the order in which they were taken. Those with no time come first.
    pub added: Vec<Added>,
    /// How many similar photos were asked for.
    pub wanted_similar: usize,
    /// How many different photos were asked for.
    pub wanted_different: usize,
}

impl Enrichment {
    /// How many photos of a kind the other galleries could not supply.
    pub fn shortfall(&self, kind: Kind) -> usize {
        let wanted = if kind == Kind::Similar { self.wanted_similar } else { self.wanted_different };
        wanted - self.added.iter().filter(|added| added.kind == kind).count()
    }
}

/// Adds `a` photos for each one in the seed gallery, the share `b` of them from sub-events that it has and the rest
/// from those that it missed. `a` is at least 0 and `b` lies between 0 and 1; other values are clamped.
pub fn enrich(
    collection: &Collection,
    sub_events: &[SubEvent],
    matches: &[Match],
    seed_gallery: usize,
    a: f64,
    b: f64,
) -> Enrichment {
    let mut kept = (0..collection.shots.len()).filter(|&shot| collection.galleries[shot] == seed_gallery).collect_vec();
    let total = (a * kept.len() as f64).round() as usize;
    let wanted_similar = ((b * total as f64).round() as usize).min(total);
    let wanted_different = total - wanted_similar;

    let space = Space::new(collection);
    let groups = sub_events.par_iter().map(|sub_event| space.group(&sub_event.shots)).collect();
    let archive = Archive { collection, space: &space, sub_events, groups, matches, seed_gallery };
    let counterparts = archive.counterparts();
    let mut added = round_robin(archive.shared(&counterparts), Kind::Similar, wanted_similar, &mut kept);
    added.extend(round_robin(archive.missed(&counterparts), Kind::Different, wanted_different, &mut kept));
    added.sort_by_cached_key(|added| collection.shots[added.shot].order());
    Enrichment { added, wanted_similar, wanted_different }
}

/// The other galleries, seen from the seed.
struct Archive<'a> {
    collection: &'a Collection<'a>,
    space: &'a Space,
    sub_events: &'a [SubEvent],
    groups: Vec<Group>,
    matches: &'a [Match],
    seed_gallery: usize,
}

/// A moment to draw photos from, and how to speak of it.
type Source<'a> = (Pool<'a>, String);

impl<'a> Archive<'a> {
    fn is_seed(&self, sub_event: usize) -> bool {
        self.sub_events[sub_event].gallery == self.seed_gallery
    }

    fn distance(&self, a: usize, b: usize) -> f64 {
        self.space.distance(&self.groups[a], &self.groups[b])
    }

    /// For each sub-event that matches any of the seed's, the distance to the closest and its index.
    fn counterparts(&self) -> BTreeMap<usize, (f64, usize)> {
        let of_seed = self.matches.iter().flat_map(|found| found.pairs(self.sub_events, self.seed_gallery));
        let grouped = of_seed.map(|(own, other)| (other, (self.distance(other, own), own))).into_grouping_map();
        grouped.min_by(|_, a, b| a.0.total_cmp(&b.0)).into_iter().collect()
    }

    /// One source for each of the seed's sub-events that others saw too, the closest match first.
    fn shared(&self, counterparts: &BTreeMap<usize, (f64, usize)>) -> Vec<Source<'a>> {
        let closest_first = counterparts.iter().sorted_by(|a, b| a.1.0.total_cmp(&b.1.0)).collect_vec();
        let others = closest_first.iter().map(|&(&other, &(_, own))| (own, &self.sub_events[other])).into_group_map();
        let source = |own: usize| {
            let certainty = |shot: usize| {
                let (shot, own) = (&self.space.shots[shot], &self.groups[own]);
                Certainty::of(self.space.distance(shot, own) <= CLOSE, shot.gap(own).is_some_and(|gap| gap <= SOON))
            };
            let held = &self.sub_events[own].shots;
            let first = held.first().and_then(|&shot| self.collection.shots[shot].photo.path.file_name());
            let pool = Pool::new(self.collection, self.space, &others[&own], held, certainty);
            (pool, format!("the sub-event of {}", first.unwrap_or_default().display()))
        };
        closest_first.iter().map(|(_, (_, own))| *own).unique().collect_vec().into_par_iter().map(source).collect()
    }

    /// One source for each moment that the seed missed, those that most people photographed first.
    fn missed(&self, counterparts: &BTreeMap<usize, (f64, usize)>) -> Vec<Source<'a>> {
        let seed = (0..self.sub_events.len()).filter(|&at| self.is_seed(at)).collect_vec();
        let is_missed = |at: usize| !self.is_seed(at) && !counterparts.contains_key(&at);
        let among_missed = self.matches.iter().filter(|found| found.members.iter().all(|&at| is_missed(at))).cloned();
        let mut missed = moments(self.sub_events.len(), &among_missed.collect_vec());
        missed.retain(|members| is_missed(members[0]));
        let galleries = |members: &[usize]| members.iter().map(|&at| self.sub_events[at].gallery).unique().count();
        missed.sort_by_cached_key(|members| {
            Reverse((galleries(members), members.iter().map(|&at| self.sub_events[at].shots.len()).sum::<usize>()))
        });
        // All that a gallery with a wrong clock has seems to be missed. One shared moment vouches for its clock.
        let timed = |found: &Match| {
            Match::new(found.members.iter().copied().filter(|&at| self.groups[at].interval.is_some()), found.distance)
        };
        let timed = self.matches.iter().map(timed).filter(|found| found.is_across(self.sub_events));
        let vouched: BTreeSet<_> =
            timed.flat_map(|found| found.members).map(|at| self.sub_events[at].gallery).collect();
        let event = |shot: &usize| *self.collection.events.get(*shot)?;
        let witnessed: BTreeSet<_> = seed.iter().flat_map(|&at| &self.sub_events[at].shots).filter_map(event).collect();
        let source = |members: &Vec<usize>| {
            let pairs = || members.iter().copied().cartesian_product(seed.iter().copied());
            let gap = pairs().filter_map(|(other, own)| self.groups[other].gap(&self.groups[own])).min();
            let is_apart = gap.is_some_and(|gap| gap < STRAY) && pairs().all(|(other, own)| self.is_far(other, own));
            // Another view of an event at which the seed was is no missed sub-event, even if nothing else is left.
            let shots = || members.iter().flat_map(|&at| &self.sub_events[at].shots);
            let at_witnessed = shots().filter(|shot| event(shot).is_some_and(|it| witnessed.contains(&it))).count();
            if !is_apart && 2 * at_witnessed > shots().count() {
                return None;
            }
            let certainty = |shot: usize| {
                let is_dated = self.collection.shots[shot].time.is_some();
                let is_vouched = vouched.contains(&self.collection.galleries[shot]);
                Certainty::of(is_apart && is_dated, is_vouched && gap >= Some(LONG))
            };
            let sub_events = members.iter().map(|&at| &self.sub_events[at]).collect_vec();
            let name = match galleries(members) {
                1 => "a sub-event that the seed missed".to_owned(),
                count => format!("a sub-event that {count} galleries have and the seed missed"),
            };
            Some((Pool::new(self.collection, self.space, &sub_events, &[], certainty), name))
        };
        missed.par_iter().filter_map(source).collect()
    }

    /// A seed sub-event with no time is never far by the clock, so it need only not be close.
    fn is_far(&self, other: usize, own: usize) -> bool {
        self.distance(other, own) > if self.groups[own].interval.is_some() { FAR } else { CLOSE }
    }
}

/// Takes one photo from each source in turn: the photos whose kind is surest first.
fn round_robin(mut sources: Vec<Source>, kind: Kind, wanted: usize, kept: &mut Vec<usize>) -> Vec<Added> {
    let mut added = Vec::new();
    for certainty in Certainty::iter() {
        let mut open = sources.iter_mut().collect_vec();
        while !open.is_empty() {
            open.retain_mut(|(pool, name)| {
                let picked = (added.len() < wanted).then(|| pool.take(certainty, kept)).flatten();
                let Some(picked) = picked else { return false };
                kept.push(picked.shot);
                added.push(Added { shot: picked.shot, kind, reason: reason(&picked, name) });
                true
            });
        }
    }
    added
}

fn reason(picked: &Candidate, source: &str) -> String {
    let from = match picked.certainty {
        Certainty::Sure => "from",
        Certainty::Likely => "probably from",
        Certainty::Doubtful => "perhaps from",
    };
    match picked.novelty {
        Some(novelty) => format!("{from} {source}; least like the photos held of it (dissimilarity {novelty:.2})"),
        None => {
            format!("{from} {source}; the most photographed instant left (significance {:.1})", picked.significance)
        }
    }
}

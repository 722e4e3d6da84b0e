//! The measures of the contextualization paper, on an occasion whose true sub-events are known.

use crate::contextualize::{Collection, Distance, Kind, Match, Matcher, SubEvent, enrich, fit, matches, sub_events};
use itertools::{Itertools, iproduct};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use strum::IntoEnumIterator;

/// The values of a and b in the paper's third table.
const AMOUNTS: [f64; 2] = [0.5, 1.0];
const SHARES: [f64; 3] = [0.2, 0.5, 0.8];

/// Where the sub-events of an experiment come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Clustering {
    /// The truth, as in the paper.
    True,
    /// [`sub_events`]. Each then stands for the true sub-event of most of its photos.
    Inferred,
}

/// How well the matches of a seed's sub-events agree with the truth.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Scores {
    /// The share of matches that are true. It is 0 where there are none.
    pub precision: f64,
    /// The share of true pairs that are matched.
    pub recall: f64,
    /// Their harmonic mean.
    pub f1: f64,
}

/// One method's line in the paper's first two tables.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MatchingRow {
    /// Where the sub-events come from.
    pub sub_events: Clustering,
    /// The name of the [`Distance`].
    pub method: String,
    /// The threshold used.
    pub threshold: f64,
    /// With the first gallery as the seed, unless it shares no sub-event.
    pub first: Option<Scores>,
    /// The mean over the galleries that have two true sub-events or more, and share one.
    pub averaged: Option<Scores>,
}

/// One column of the paper's third table, with the first gallery as the seed.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct EnrichmentRow {
    /// Where the sub-events come from.
    pub sub_events: Clustering,
    /// Photos asked for, for each of the seed's.
    pub a: f64,
    /// The share of them asked to be similar.
    pub b: f64,
    /// How many were added.
    pub added: usize,
    /// The share of the labelled photos added as similar that truly are.
    pub pos: Option<f64>,
    /// The share of the labelled photos added as different that truly are.
    pub pod: Option<f64>,
    /// The share of the occasion's sub-events that the seed has.
    pub cluster_recall_before: Option<f64>,
    /// The same with the added photos.
    pub cluster_recall_after: Option<f64>,
}

/// Every method with its threshold fitted to the true sub-events, or its usual one where none can be.
/// `segments` gives each shot's true sub-event.
pub fn fitted(collection: &Collection, segments: &[Option<usize>]) -> Vec<Matcher> {
    let truth = SubEvent::labelled(collection, segments);
    Distance::iter()
        .map(|distance| fit(collection, &truth, segments, distance).unwrap_or(Matcher::new(distance)))
        .collect()
}

/// Scores each matcher, with true and then with inferred sub-events.
pub fn matching(collection: &Collection, segments: &[Option<usize>], matchers: &[Matcher]) -> Vec<MatchingRow> {
    let first = collection.galleries.iter().min();
    let sizes = SubEvent::labelled(collection, segments).into_iter().counts_by(|sub_event| sub_event.gallery);
    let row = |((clustering, sub_events), &matcher): (&(Clustering, Vec<SubEvent>), &Matcher)| {
        let seeds = by_seed(sub_events, &matches(collection, sub_events, matcher), segments);
        let large =
            seeds.iter().filter(|(seed, _)| sizes.get(seed) >= Some(&2)).map(|(_, scores)| scores).collect_vec();
        let mean = |field: fn(&Scores) -> f64| large.iter().copied().map(field).sum::<f64>() / large.len() as f64;
        MatchingRow {
            sub_events: *clustering,
            method: matcher.distance.to_string(),
            threshold: matcher.threshold,
            first: first.and_then(|first| seeds.get(first)).copied(),
            averaged: (!large.is_empty()).then(|| Scores {
                precision: mean(|scores| scores.precision),
                recall: mean(|scores| scores.recall),
                f1: mean(|scores| scores.f1),
            }),
        }
    };
    clusterings(collection, segments).iter().cartesian_product(matchers).map(row).collect()
}

/// Enriches the first gallery over the paper's grid of a and b, with true and then with inferred sub-events.
pub fn enrichment(collection: &Collection, segments: &[Option<usize>], matcher: Matcher) -> Vec<EnrichmentRow> {
    let Some(&seed) = collection.galleries.iter().min() else { return Vec::new() };
    let of_seed = collection.galleries.iter().zip(segments).filter(|(gallery, _)| **gallery == seed);
    let held: BTreeSet<usize> = of_seed.filter_map(|(_, segment)| *segment).collect();
    let all = segments.iter().flatten().unique().count();
    let mut rows = Vec::new();
    for (clustering, sub_events) in clusterings(collection, segments) {
        let found = matches(collection, &sub_events, matcher);
        for (a, b) in iproduct!(AMOUNTS, SHARES) {
            let added = enrich(collection, &sub_events, &found, seed, a, b).added;
            let labelled = || added.iter().filter_map(|added| Some((added.kind, (*segments.get(added.shot)?)?)));
            let right = |kind: Kind| {
                let of_kind = labelled().filter(|added| added.0 == kind).collect_vec();
                let is_right = |(_, segment): &&(Kind, usize)| held.contains(segment) == (kind == Kind::Similar);
                share(of_kind.iter().filter(is_right).count(), of_kind.len())
            };
            let covered = labelled().map(|(_, segment)| segment).chain(held.iter().copied()).unique().count();
            rows.push(EnrichmentRow {
                sub_events: clustering,
                a,
                b,
                added: added.len(),
                pos: right(Kind::Similar),
                pod: right(Kind::Different),
                cluster_recall_before: share(held.len(), all),
                cluster_recall_after: share(covered, all),
            });
        }
    }
    rows
}

fn clusterings(collection: &Collection, segments: &[Option<usize>]) -> [(Clustering, Vec<SubEvent>); 2] {
    [(Clustering::True, SubEvent::labelled(collection, segments)), (Clustering::Inferred, sub_events(collection))]
}

/// The scores of each gallery that truly shares a sub-event. Sub-events with no labelled photo are not judged.
fn by_seed(sub_events: &[SubEvent], found: &[Match], segments: &[Option<usize>]) -> BTreeMap<usize, Scores> {
    let labels = sub_events.iter().map(|sub_event| sub_event.label(segments)).collect_vec();
    let owners = labels.iter().zip(sub_events).filter_map(|(label, sub_event)| Some(((*label)?, sub_event.gallery)));
    let true_pairs = owners.into_group_map().into_values().flat_map(|owners| owners.into_iter().array_combinations());
    let expected = true_pairs.filter(|[a, b]| a != b).flatten().counts();
    let pairs = found.iter().flat_map(|found| {
        let galleries = found.members.iter().map(|&at| sub_events[at].gallery).unique();
        galleries.flat_map(|gallery| found.pairs(sub_events, gallery))
    });
    let verdicts =
        pairs.filter_map(|(own, other)| Some((sub_events[own].gallery, labels[own]? == labels[other]?))).counts();
    let scores = |(seed, expected): (usize, usize)| {
        let [right, wrong] = [true, false].map(|verdict| verdicts.get(&(seed, verdict)).copied().unwrap_or(0));
        let [precision, recall, f1] =
            [(right, right + wrong), (right, expected), (2 * right, right + wrong + expected)]
                .map(|(part, whole)| share(part, whole).unwrap_or(0.0));
        (seed, Scores { precision, recall, f1 })
    };
    expected.into_iter().map(scores).collect()
}

fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::contextualize::testing::Album;

    /// Scenes 0 and 1 run side by side. The first gallery has 0 and 2, and nobody else has 3.
    fn album() -> Album {
        let mut album = Album::default();
        for (gallery, scene, minute) in [(0, 0, 0), (0, 2, 300), (1, 0, 2), (1, 2, 302), (2, 1, 1), (2, 3, 600)] {
            album.take(gallery, scene, minute, 4);
        }
        album
    }

    #[test]
    fn time_alone_confuses_parallel_sub_events() {
        let album = album();
        let matchers = [Distance::Time, Distance::Joint].map(Matcher::new);
        let rows = album.with(|collection| matching(collection, &album.scenes, &matchers));
        let two_of_three = Scores { precision: 2.0 / 3.0, recall: 1.0, f1: 0.8 };
        let perfect = Scores { precision: 1.0, recall: 1.0, f1: 1.0 };
        let expected = [two_of_three, perfect, two_of_three, perfect].map(|scores| (Some(scores), Some(scores)));
        assert_eq!(rows.iter().map(|row| (row.first, row.averaged)).collect_vec(), expected);
    }

    #[test]
    fn enrichment_raises_cluster_recall() {
        let album = album();
        let rows = album.with(|collection| enrichment(collection, &album.scenes, Matcher::new(Distance::Joint)));
        let row = rows.iter().find(|row| (row.sub_events, row.a, row.b) == (Clustering::Inferred, 1.0, 0.2)).unwrap();
        assert_eq!((row.added, row.pos, row.pod), (8, Some(1.0), Some(1.0)));
        assert_eq!((row.cluster_recall_before, row.cluster_recall_after), (Some(0.5), Some(1.0)));
    }

    #[test]
    fn a_pick_that_the_truth_denies_lowers_the_share() {
        let mut album = album();
        album.scenes[8..12].fill(Some(9));
        let rows = album.with(|collection| enrichment(collection, &album.scenes, Matcher::new(Distance::Joint)));
        let row = rows.iter().find(|row| (row.sub_events, row.a, row.b) == (Clustering::Inferred, 1.0, 0.5)).unwrap();
        assert_eq!((row.pos, row.pod), (Some(0.5), Some(1.0)));
    }
}

//! Decides which sub-events of different galleries are the same.

use super::{
    Collection, Distance, SubEvent,
    distance::pairwise,
    merge::{shared, sub_events_in},
    space::Space,
};
use itertools::Itertools;
use rayon::prelude::*;
use std::str::FromStr;
use strum::IntoEnumIterator;

/// The largest threshold that is fitted: two hours by time alone, and more than any distance between looks.
const LOOSEST: f64 = 4.0;

/// Sub-events that show the same thing, from at least two galleries.
#[derive(Clone, Debug, PartialEq)]
pub struct Match {
    /// Their indexes, in order.
    pub members: Vec<usize>,
    /// The distance at which the last of them joined, on the scale of the [`Distance`] used.
    pub distance: f64,
}

impl Match {
    /// A match of some sub-events, in any order.
    pub fn new(members: impl IntoIterator<Item = usize>, distance: f64) -> Self {
        Self { members: members.into_iter().sorted().collect(), distance }
    }

    /// Whether it holds sub-events of several galleries.
    pub fn is_across(&self, sub_events: &[SubEvent]) -> bool {
        !self.members.iter().map(|&at| sub_events[at].gallery).all_equal()
    }

    /// Each member from one gallery, with each from the others.
    pub fn pairs(&self, sub_events: &[SubEvent], gallery: usize) -> impl Iterator<Item = (usize, usize)> + use<> {
        let (own, others): (Vec<_>, Vec<_>) = self.members.iter().partition(|&&at| sub_events[at].gallery == gallery);
        own.into_iter().cartesian_product::<Vec<usize>>(others)
    }
}

/// A distance, and how small it must be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Matcher {
    /// How sub-events are compared.
    pub distance: Distance,
    /// The largest distance that is a match.
    pub threshold: f64,
}

impl Matcher {
    /// A distance with its usual threshold. They come from fits to a conference and a road trip.
    pub fn new(distance: Distance) -> Self {
        let threshold = match distance {
            Distance::Time => 0.8,
            Distance::TimeHsv => 0.63,
            Distance::TimeScores => 0.67,
            Distance::TimeSignatures => 0.65,
            Distance::Hsv => 0.26,
            Distance::Scores => 0.34,
            Distance::Signatures => 0.42,
            Distance::Joint => 0.95,
        };
        Self { distance, threshold }
    }

    /// The best matcher for what the collection has: the joint distance, unless there are only times.
    pub fn default_for(collection: &Collection) -> Self {
        let has_more = collection.looks.iter().any(Option::is_some) || collection.events.iter().any(Option::is_some);
        Self::new(if has_more { Distance::Joint } else { Distance::Time })
    }
}

/// Reads a method such as `time+hsv`, or one with a threshold, such as `time+hsv=0.5`.
impl FromStr for Matcher {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, threshold) = text.split_once('=').map_or((text, None), |(name, number)| (name, Some(number)));
        let distance = name.trim().parse().map_err(|_| format!("the methods are {}", Distance::iter().join(", ")))?;
        let Some(threshold) = threshold else { return Ok(Self::new(distance)) };
        let threshold = threshold.trim().parse().ok().filter(|number| (0.0..=LOOSEST).contains(number));
        Ok(Self { distance, threshold: threshold.ok_or(format!("a threshold is a number from 0 to {LOOSEST}"))? })
    }
}

/// The matches between sub-events of different galleries, many to many, sorted by index.
pub fn matches(collection: &Collection, sub_events: &[SubEvent], matcher: Matcher) -> Vec<Match> {
    matches_in(collection, &Space::new(collection), sub_events, matcher)
}

/// The sub-events and their matches, by the default matcher unless one is given.
pub fn matched(collection: &Collection, matcher: Option<Matcher>) -> (Vec<SubEvent>, Vec<Match>) {
    let space = Space::new(collection);
    let sub_events = sub_events_in(collection, &space);
    let matches = matches_in(collection, &space, &sub_events, matcher.unwrap_or(Matcher::default_for(collection)));
    (sub_events, matches)
}

fn matches_in(collection: &Collection, space: &Space, sub_events: &[SubEvent], matcher: Matcher) -> Vec<Match> {
    let groups: Vec<_> = sub_events.par_iter().map(|sub_event| space.group(&sub_event.shots)).collect();
    let mut found = match matcher.distance {
        Distance::Joint => shared(space, sub_events, &groups, matcher.threshold, |_, _, _| ()),
        distance => pairwise(collection, space, sub_events, &groups, distance, matcher.threshold),
    };
    found.sort_by(|a, b| a.members.cmp(&b.members));
    found
}

/// The threshold with the best F1 on an event where `segments` gives each shot's true sub-event, for use on another.
/// It is `None` if the distance finds no true match there.
pub fn fit(
    collection: &Collection,
    sub_events: &[SubEvent],
    segments: &[Option<usize>],
    distance: Distance,
) -> Option<Matcher> {
    let labels: Vec<_> = sub_events.iter().map(|sub_event| sub_event.label(segments)).collect();
    let by_label = labels.iter().zip(sub_events).filter_map(|(label, sub_event)| Some(((*label)?, sub_event.gallery)));
    let pairs = |galleries: Vec<usize>| galleries.into_iter().array_combinations().filter(|[a, b]| a != b).count();
    let expected: usize = by_label.into_group_map().into_values().map(pairs).sum();
    let judged = joined_pairs(collection, sub_events, distance).into_iter();
    let judged = judged.filter_map(|(a, b, distance)| Some((distance, labels[a]? == labels[b]?)));
    let judged = judged.sorted_by(|a, b| a.0.total_cmp(&b.0)).collect_vec();
    let (mut right, mut best) = (0, (0.0, None));
    for (rank, &(distance, is_right)) in judged.iter().enumerate() {
        right += usize::from(is_right);
        let next = judged.get(rank + 1).map(|next| next.0);
        let f1 = 2.0 * right as f64 / (rank + 1 + expected) as f64;
        if next != Some(distance) && f1 > best.0 {
            best = (f1, Some(next.map_or(distance, |next| next.midpoint(distance))));
        }
    }
    best.1.map(|threshold| Matcher { distance, threshold })
}

/// The pairs from different galleries that some threshold matches, with the least that does.
fn joined_pairs(collection: &Collection, sub_events: &[SubEvent], distance: Distance) -> Vec<(usize, usize, f64)> {
    if distance != Distance::Joint {
        let found = matches(collection, sub_events, Matcher { distance, threshold: LOOSEST });
        return found.iter().map(|pair| (pair.members[0], pair.members[1], pair.distance)).collect();
    }
    let (space, mut pairs) = (Space::new(collection), Vec::new());
    let groups = sub_events.iter().map(|sub_event| space.group(&sub_event.shots)).collect_vec();
    shared(&space, sub_events, &groups, LOOSEST, |a, b, height| {
        pairs.extend(a.cartesian_product(b.collect_vec()).map(|(a, b)| (a, b, height)));
    });
    pairs.retain(|&(a, b, _)| sub_events[a].gallery != sub_events[b].gallery);
    pairs
}

/// The moments that matches tie `count` sub-events into, as sorted lists of indices. One that nobody else saw is alone.
pub(super) fn moments(count: usize, matches: &[Match]) -> Vec<Vec<usize>> {
    let mut links = vec![Vec::new(); count];
    for &[a, b] in matches.iter().flat_map(|found| found.members.array_windows()) {
        links[a].push(b);
        links[b].push(a);
    }
    let mut seen = vec![false; count];
    let moment = |first: usize| {
        let (mut pending, mut members) = (vec![first], Vec::new());
        while let Some(next) = pending.pop() {
            if !std::mem::replace(&mut seen[next], true) {
                members.push(next);
                pending.append(&mut links[next]);
            }
        }
        members.sort_unstable();
        members
    };
    (0..count).map(moment).filter(|members| !members.is_empty()).collect()
}

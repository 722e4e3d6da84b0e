//! Agglomerative clustering by the joint distance: shots into sub-events, and sub-events into shared moments.

use super::space::{Group, Space, most_alike};
use super::{Collection, Match, SubEvent};
use chrono::TimeDelta;
use itertools::Itertools;
use rayon::prelude::*;
use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

/// Within a gallery, the gap that costs 1 and the distance up to which shots are one sub-event.
const PAUSE: TimeDelta = TimeDelta::minutes(45);
const ONE_SUB_EVENT: f64 = 1.5;
/// The cost of joining two large clusters, of which clusters of four pay half. One odd photo is a glance aside, but
/// many that look different are another sub-event, even with no pause between.
const SETTLED: f64 = 0.7;
/// The cost of joining what a gallery has kept apart as two sub-events.
const KEPT_APART: f64 = 0.3;
/// Each shot and each sub-event is first compared with this many that follow it, which keeps the work linear.
const NEXT_SHOTS: usize = 8;
const NEXT_SUB_EVENTS: usize = 48;
/// One without a time is also compared with its closest few in a sample of all.
const ALIKE: usize = 8;
const SAMPLE: usize = 256;

/// Cuts each gallery into sub-events by time, location, look and concept scores. They may interleave, as when someone
/// steps out of a talk and returns. The result is sorted by gallery, then by first shot.
pub fn sub_events(collection: &Collection) -> Vec<SubEvent> {
    sub_events_in(collection, &Space::new(collection))
}

pub(super) fn sub_events_in(collection: &Collection, space: &Space) -> Vec<SubEvent> {
    let rolls = collection.ordered().into_iter().into_group_map_by(|&shot| collection.galleries[shot]);
    let cut = |(gallery, roll): (usize, Vec<usize>)| {
        let leaves = roll.iter().map(|&shot| (space.shots[shot].clone(), gallery)).collect();
        let distance = |a: &Cluster, b: &Cluster| {
            let smaller = a.members.len().min(b.members.len()) as f64;
            space.distance_on(PAUSE, &a.group, &b.group) + SETTLED * (smaller - 1.0) / (smaller + 2.0)
        };
        let clusters = merge(leaves, NEXT_SHOTS, ONE_SUB_EVENT, distance, |_, _, _| ());
        let sub_event = |members: Vec<usize>| SubEvent { gallery, shots: members.iter().map(|&at| roll[at]).collect() };
        clusters.into_iter().map(sub_event).collect_vec()
    };
    rolls.into_iter().sorted().collect_vec().into_par_iter().flat_map(cut).collect()
}

/// The moments that several galleries have. `on_merge` sees the two sides of each merge, and its distance.
pub(super) fn shared(
    space: &Space,
    sub_events: &[SubEvent],
    groups: &[Group],
    ceiling: f64,
    mut on_merge: impl FnMut(&mut dyn Iterator<Item = usize>, &mut dyn Iterator<Item = usize>, f64),
) -> Vec<Match> {
    let order = (0..groups.len()).sorted_by_key(|&at| groups[at].interval).collect_vec();
    let leaves = order.iter().map(|&at| (groups[at].clone(), sub_events[at].gallery)).collect();
    let distance = |a: &Cluster, b: &Cluster| {
        let both = a.galleries.intersection(&b.galleries).count() as f64;
        space.distance(&a.group, &b.group) + KEPT_APART * both / a.galleries.len().min(b.galleries.len()) as f64
    };
    let (mut heights, mut height) = (vec![0.0; order.len()], 0.0);
    let moments = merge(leaves, NEXT_SUB_EVENTS, ceiling, distance, |a, b, distance| {
        // A merged cluster can be closer to a third than its parts were. A threshold must still cut a prefix.
        height = distance.max(height);
        heights[a[0]] = height;
        on_merge(&mut a.iter().map(|&at| order[at]), &mut b.iter().map(|&at| order[at]), height);
    });
    let found = |members: Vec<usize>| {
        Match::new(members.iter().map(|&at| order[at]), members.iter().map(|&at| heights[at]).fold(0.0, f64::max))
    };
    moments.into_iter().map(found).filter(|found| found.is_across(sub_events)).collect()
}

struct Cluster {
    group: Group,
    galleries: BTreeSet<usize>,
    members: Vec<usize>,
    neighbours: BTreeSet<usize>,
}

/// Merges the closest two neighbours until none are within `ceiling`, and returns the sorted clusters. The leaves
/// are groups with their galleries, in time order. A cluster has the neighbours of all its members.
fn merge(
    leaves: Vec<(Group, usize)>,
    window: usize,
    ceiling: f64,
    distance: impl Fn(&Cluster, &Cluster) -> f64,
    mut on_merge: impl FnMut(&[usize], &[usize], f64),
) -> Vec<Vec<usize>> {
    let (groups, galleries): (Vec<_>, Vec<_>) = leaves.into_iter().unzip();
    let links = links(&groups, window);
    let leaf = |(at, ((group, gallery), neighbours))| {
        Some(Cluster { group, galleries: BTreeSet::from([gallery]), members: vec![at], neighbours })
    };
    // A merged cluster takes a new slot, so an entry of the queue is stale exactly when one of its slots is empty.
    let mut clusters: Vec<_> = groups.into_iter().zip(galleries).zip(links).enumerate().map(leaf).collect();
    let offers = |clusters: &[Option<Cluster>], at: usize| {
        let offer = |cluster: &Cluster, other: usize| {
            let distance = distance(cluster, clusters[other].as_ref()?).max(0.0);
            // The bits of a number that is not negative sort as it does.
            (distance <= ceiling).then_some(Reverse((distance.to_bits(), other, at)))
        };
        let cluster = clusters[at].iter();
        cluster
            .flat_map(|cluster| cluster.neighbours.range(..at).filter_map(|&other| offer(cluster, other)))
            .collect_vec()
    };
    let mut queue: BinaryHeap<_> = (0..clusters.len()).flat_map(|at| offers(&clusters, at)).collect();
    while let Some(Reverse((bits, left, right))) = queue.pop() {
        if clusters[left].is_none() || clusters[right].is_none() {
            continue;
        }
        let Some((mut a, mut b)) = clusters[left].take().zip(clusters[right].take()) else { continue };
        on_merge(&a.members, &b.members, f64::from_bits(bits));
        let slot = clusters.len();
        b.group = a.group.join(&b.group);
        b.galleries.append(&mut a.galleries);
        b.members.append(&mut a.members);
        b.neighbours.append(&mut a.neighbours);
        b.neighbours.retain(|&other| {
            let Some(Cluster { neighbours, .. }) = &mut clusters[other] else { return false };
            neighbours.remove(&left);
            neighbours.remove(&right);
            neighbours.insert(slot)
        });
        clusters.push(Some(b));
        queue.extend(offers(&clusters, slot));
    }
    clusters.into_iter().flatten().map(|cluster| cluster.members.into_iter().sorted().collect_vec()).sorted().collect()
}

/// The first neighbours of each group.
fn links(groups: &[Group], window: usize) -> Vec<BTreeSet<usize>> {
    let alike = |at: usize| if groups[at].interval.is_none() { most_alike(groups, at, ALIKE, SAMPLE) } else { vec![] };
    let alike: Vec<_> = (0..groups.len()).into_par_iter().map(alike).collect();
    let mut links = vec![BTreeSet::new(); groups.len()];
    for (at, alike) in alike.into_iter().enumerate() {
        for other in (at + 1..groups.len()).take(window).chain(alike) {
            links[at].insert(other);
            links[other].insert(at);
        }
    }
    links
}

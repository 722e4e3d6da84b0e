//! Joins clusters of one kind into events: the seed events that refinement works on.

use super::{Cluster, boundaries::Boundaries, clusters::span_of, observed::Evidence};
use crate::model::Span;
use itertools::Itertools;
use rayon::prelude::*;

/// One event of a kind.
#[derive(Clone, Debug)]
pub struct Tag {
    pub kind: usize,
    /// In order of time; those with no time come last.
    pub clusters: Vec<usize>,
    pub evidence: Evidence,
    /// The correction that fixes it.
    pub pin: Option<usize>,
    /// The clusters that the user has moved to it. They are no evidence of what it is.
    pub added: Vec<usize>,
    /// The kind that was found, if the user has stated its class.
    pub overruled: Option<usize>,
}

impl Tag {
    pub fn new(kind: usize, mut members: Vec<usize>, clusters: &[Cluster]) -> Self {
        members.sort_by_key(|&at| (clusters[at].span.is_none(), clusters[at].span.map(Span::interval), at));
        let mut evidence =
            Evidence::pooled(members.iter().map(|&at| (clusters[at].shots.len(), &clusters[at].evidence)));
        evidence.span = span_of(clusters, &members);
        // No map or calendar can be asked about a photo with no time and no position, so it counts against neither.
        let asked = members.iter().map(|&at| &clusters[at]).filter(|it| it.span.is_some() || it.fix.is_some());
        evidence.confine_context(asked.map(|cluster| cluster.shots.len()).sum());
        let pin = members.iter().find_map(|&at| clusters[at].pin);
        Self { kind, pin, clusters: members, evidence, added: Vec::new(), overruled: None }
    }
}

/// The corrected events, and then the others in order of time.
pub fn group(boundaries: &Boundaries) -> Vec<Tag> {
    let Boundaries { clusters, kinds, weights, .. } = *boundaries;
    let tops = boundaries.links().tops(|link| link.holds(weights));
    let pin = |at: usize| clusters[tops[at]].pin;
    let pinned = (0..clusters.len()).filter_map(|at| Some((pin(at)?, at))).into_group_map();
    let mut groups = pinned.into_iter().sorted().map(|(_, members)| members).collect_vec();
    let is_told = |&at: &usize| clusters[at].span.is_some() || boundaries.is_told_without_time(at);
    let free = (0..clusters.len()).filter(|&at| pin(at).is_none()).filter(is_told).into_group_map_by(|&at| tops[at]);
    let in_time = |members: &Vec<usize>| {
        let interval = span_of(clusters, members).map(Span::interval);
        (interval.is_none(), interval, members[0])
    };
    groups.extend(free.into_values().sorted_by_cached_key(in_time));
    groups.into_par_iter().map(|members| Tag::new(kinds[members[0]], members, clusters)).collect()
}

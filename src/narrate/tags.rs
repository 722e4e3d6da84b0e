//! Joins clusters of one kind into events: the seed events that refinement works on.

use super::{
    Cluster, Occasion, Tuning,
    clusters::span_of,
    links::lookalikes,
    observed::Evidence,
    pixels::likeness,
    refine::{entry_for, venue_for},
};
use crate::{
    cluster::Paths,
    model::{Metres, Span, Term, day_of},
    ontology::Domain,
};
use chrono::TimeDelta;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// A class whose reach exceeds this passes from venue to venue.
const ROAMS: Metres = Metres(1_000.0);
/// A cluster further than this from an event's venue joins the event only if the venue is still possible for it.
const NEXT_DOOR: Metres = Metres(50.0);
const POSSIBLE: f64 = 0.15;
/// Pictures this alike are of one event, where nothing else tells.
const SAME_EVENT: f64 = 0.6;
/// Shorter pauses are within one moment, and longer ones between days.
const BURST: TimeDelta = TimeDelta::minutes(3);
const NIGHT: TimeDelta = TimeDelta::hours(6);

/// One event of a kind.
#[derive(Clone, Debug)]
pub struct Tag {
    pub kind: usize,
    /// In order of time; those with no time come last.
    pub clusters: Vec<usize>,
    pub evidence: Evidence,
    /// The correction that fixes it.
    pub pin: Option<usize>,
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
        Self { kind, pin: members.iter().find_map(|&at| clusters[at].pin), clusters: members, evidence }
    }
}

/// An event while clusters are still joining it.
struct Seed<'a> {
    kind: usize,
    clusters: Vec<usize>,
    span: Span,
    /// The last that was known of each.
    located: Option<&'a Cluster>,
    venue: Option<&'a Term>,
    entry: Option<&'a Term>,
}

/// The events, in order of time.
pub fn group(occasion: Occasion, clusters: &[Cluster], kinds: &[usize], paths: &Paths, tuning: Tuning) -> Vec<Tag> {
    let pinned =
        (0..clusters.len()).filter_map(|at| Some((clusters[at].pin?, at))).into_group_map().into_iter().sorted();
    let mut groups = pinned.map(|(_, members)| (kinds[members[0]], members)).collect_vec();
    let spans = groups.iter().map(|(_, members)| span_of(clusters, members)).collect_vec();
    for (kind, members) in dated(occasion, clusters, kinds, paths, tuning) {
        // Photos that came after a correction, as from another camera, join the corrected event that they fall in.
        let is_inside =
            |span: Span| members.iter().filter_map(|&at| clusters[at].span).all(|own| span.union(own) == span);
        let is_near = |fixed: &[usize]| {
            fixed
                .iter()
                .cartesian_product(&members)
                .any(|(&a, &b)| clusters[a].fix.zip(clusters[b].fix).is_none_or(|(a, b)| a.gap(b) <= ROAMS))
        };
        match (0..spans.len())
            .find(|&at| groups[at].0 == kind && spans[at].is_some_and(is_inside) && is_near(&groups[at].1))
        {
            Some(at) => groups[at].1.extend(members),
            None => groups.push((kind, members)),
        }
    }
    add_undated(occasion, clusters, kinds, &mut groups);
    groups.into_par_iter().map(|(kind, members)| Tag::new(kind, members, clusters)).collect()
}

/// Puts each cluster with no time in the event of its kind that it looks like, or else in one with its neighbours.
fn add_undated(occasion: Occasion, clusters: &[Cluster], kinds: &[usize], groups: &mut Vec<(usize, Vec<usize>)>) {
    let dated_count = groups.len();
    let device = |at: usize| &clusters[at].first(occasion).device;
    let day = |at: usize| clusters[at].first(occasion).bare_day();
    let follows = |&a: &usize, &b: &usize| {
        let reach = occasion.domain.head(kinds[a]).reach;
        let is_near = clusters[a].fix.zip(clusters[b].fix).is_none_or(|(a, b)| a.gap(b) <= reach);
        a + 1 == b && kinds[a] == kinds[b] && device(a) == device(b) && day(a) == day(b) && is_near
    };
    let undated = (0..clusters.len())
        .filter(|&at| clusters[at].span.is_none() && clusters[at].pin.is_none())
        .filter(|&at| kinds[at] != Domain::MISCELLANEOUS || (day(at).is_some() && clusters[at].fix.is_some()))
        .collect_vec();
    for run in undated.chunk_by(follows) {
        let kind = kinds[run[0]];
        let mut rest = Vec::new();
        for &at in run {
            let same_kind = groups[..dated_count].iter().filter(|group| group.0 == kind).flat_map(|group| &group.1);
            let twin = lookalikes(clusters, at, same_kind.copied().filter(|&other| clusters[other].span.is_some()))
                .find(|(_, alike)| *alike >= SAME_EVENT);
            twin.and_then(|(twin, _)| groups.iter_mut().find(|group| group.1.contains(&twin)))
                .map_or(&mut rest, |group| &mut group.1)
                .push(at);
        }
        // Nothing can tell the one ceremony of a camera with no clock from the one that is already known.
        let only = groups
            .iter_mut()
            .filter(|group| group.0 == kind && occasion.domain.head(kind).limit == Some(1))
            .max_by_key(|group| group.1.len());
        match only {
            Some(group) => group.1.extend(rest),
            None => groups.extend((!rest.is_empty()).then_some((kind, rest))),
        }
    }
}

/// The pause between photos that is usual within a day of the occasion: the geometric mean of those that are no burst.
fn usual_pause(occasion: Occasion) -> TimeDelta {
    let instants = occasion.shots.iter().filter_map(|shot| shot.instant()).sorted();
    let pauses = instants.tuple_windows().map(|(a, b)| b - a).filter(|pause| (BURST..NIGHT).contains(pause));
    let logs = pauses.map(|pause| pause.as_seconds_f64().ln()).collect_vec();
    TimeDelta::seconds((logs.iter().sum::<f64>() / logs.len().max(1) as f64).exp() as i64)
}

fn dated(
    occasion: Occasion,
    clusters: &[Cluster],
    kinds: &[usize],
    paths: &Paths,
    tuning: Tuning,
) -> Vec<(usize, Vec<usize>)> {
    // Someone who keeps four photos a day has not left the garden because an hour has passed. An ordinary day must not
    // depend on the rest of the library.
    let usual = occasion.domain.root.as_ref().map_or(0.0, |_| usual_pause(occasion).as_seconds_f64());
    let patience = TimeDelta::seconds((usual * tuning.patience) as i64);
    let timeline = clusters
        .iter()
        .enumerate()
        .filter_map(|(at, cluster)| Some((at, cluster.span?)))
        .sorted_by_key(|(at, span)| (span.interval(), *at));
    let (mut seeds, mut open): (Vec<Seed>, Vec<usize>) = (Vec::new(), Vec::new());
    let mut last_seed = FxHashMap::default();
    for (at, span) in timeline {
        let (cluster, kind) = (&clusters[at], kinds[at]);
        let class = occasion.domain.head(kind);
        let venue = venue_for(occasion, class, &cluster.evidence, &[]).map(|(place, _)| &place.id);
        let entry = entry_for(occasion, class, &cluster.evidence, None).map(|entry| &entry.id);
        let located = cluster.fix.map(|_| cluster);
        let next = Seed { kind, clusters: vec![at], span, located, venue, entry };
        let device = &cluster.first(occasion).device;
        if cluster.pin.is_some() {
            last_seed.insert(device, (usize::MAX, span.end.time));
            continue;
        }
        open.retain(|&seed| {
            seeds[seed].span.interval().gap(span.interval()) <= occasion.domain.head(seeds[seed].kind).pause * 2
        });
        // The device has photographed something else since this event's last photo.
        let is_interrupted = |seed: usize| {
            last_seed.get(device).is_some_and(|&(last, end)| last != seed && end > seeds[seed].span.end.time)
        };
        let joined =
            open.iter().rev().copied().find(|&seed| {
                continues(occasion, clusters, paths, &seeds[seed], &next, is_interrupted(seed), patience)
            });
        last_seed.insert(device, (joined.unwrap_or(seeds.len()), span.end.time));
        match joined {
            Some(seed) => {
                let seed = &mut seeds[seed];
                seed.clusters.push(at);
                (seed.span, seed.located, seed.venue, seed.entry) =
                    (seed.span.union(span), located.or(seed.located), venue.or(seed.venue), entry.or(seed.entry));
            }
            None => {
                open.push(seeds.len());
                seeds.push(next);
            }
        }
    }
    seeds.into_iter().map(|seed| (seed.kind, seed.clusters)).collect()
}

/// Whether the next cluster belongs to an event that has begun.
fn continues(
    occasion: Occasion,
    clusters: &[Cluster],
    paths: &Paths,
    seed: &Seed,
    next: &Seed,
    is_interrupted: bool,
    patience: TimeDelta,
) -> bool {
    let class = occasion.domain.head(seed.kind);
    let (last, cluster) = (&clusters[seed.clusters[seed.clusters.len() - 1]], &clusters[next.clusters[0]]);
    let gap = seed.span.interval().gap(next.span.interval());
    let distance = seed.located.and_then(|located| Some(located.fix?.gap(cluster.fix?)));
    // Photos with no position take no place from a device that is not shown to be with them.
    let is_stranger = last.first(occasion).party != cluster.first(occasion).party
        && seed.located.is_some() != next.located.is_some()
        && (seed.kind == Domain::MISCELLANEOUS || seed.venue.or(next.venue).is_some());
    let day = |span: Span| day_of(span.start.time.naive_local());
    if seed.kind != next.kind || is_stranger || (seed.kind == Domain::MISCELLANEOUS && day(seed.span) != day(next.span))
    {
        return false;
    }
    if class.limit == Some(1) {
        return true;
    }
    // People in different places are in parallel events, unless one venue holds them all.
    let shares_venue = seed.venue.is_some() && seed.venue == next.venue;
    if !shares_venue && seed.located.is_some_and(|located| located.is_apart_from(cluster, occasion, paths)) {
        return false;
    }
    let rules_out = |cluster: &Cluster, venue: Option<&Term>| {
        venue.is_some_and(|id| !cluster.evidence.venues().any(|(place, share)| place.id == *id && share >= POSSIBLE))
    };
    let is_roaming = class.reach > ROAMS;
    match (seed.entry.zip(next.entry), seed.venue.zip(next.venue)) {
        (Some((a, b)), _) => a == b && distance.is_none_or(|distance| distance <= class.reach),
        (_, Some((a, b))) if a == b => gap <= if is_interrupted { class.pause / 3 } else { class.pause * 2 },
        (_, Some(_)) if !is_roaming => false,
        _ if !is_roaming
            && distance.is_some_and(|distance| distance > NEXT_DOOR)
            && (rules_out(cluster, seed.venue) || rules_out(last, next.venue)) =>
        {
            false
        }
        _ if is_interrupted || distance.is_some_and(|distance| distance > class.reach) => false,
        _ => {
            let looks_same =
                likeness(last.look.as_ref(), cluster.look.as_ref()).is_some_and(|alike| alike >= SAME_EVENT);
            let stays_put = distance.is_some_and(|distance| is_roaming || distance.0 <= class.reach.0 / 3.0);
            let longest = if stays_put { class.pause } else { patience.clamp(class.pause / 2, class.pause * 3 / 2) };
            gap <= if looks_same { longest * 3 / 2 } else { longest }
        }
    }
}

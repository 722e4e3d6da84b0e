//! Filtering: gives each tag the untagged clusters and lone photos inside its extent, and takes away photos that do not belong.

use super::{Cluster, Inference, Occasion, rank::Siblings, tags::Tag};
use crate::{
    cluster::{Dendrogram, Visit},
    model::{Interval, Span},
    ontology::Domain,
};
use chrono::TimeDelta;
use itertools::Itertools;

/// Photos only sample an event, so its extent is a little longer than they show.
const PADDING: TimeDelta = TimeDelta::minutes(2);
/// So few photos are no event of their own in the middle of another.
const LONE: usize = 2;
/// A cluster leaves its tag when it is this plausibly Miscellaneous in its own right, as a screenshot is.
const STRAY: f64 = 0.9;

/// How a cluster came to another event than ranking gave it.
#[derive(Clone, Copy, Debug, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Filtering {
    /// It lies inside the event's extent.
    Matched,
    /// It does not belong in the event that it was in.
    Removed,
}

/// Finds the intervals that lie inside an extent without testing them all.
struct Timeline(Dendrogram<Interval>);

impl Timeline {
    fn new(sorted: &[Interval]) -> Self {
        let gaps = sorted.windows(2).map(|pair| pair[0].gap(pair[1]).as_seconds_f64()).collect_vec();
        Self(Dendrogram::new(sorted.iter().copied(), &gaps, |a, b| Interval {
            start: a.start.min(b.start),
            end: a.end.max(b.end),
        }))
    }

    /// Equations 5 to 7: prune what is disjoint, match what is inside, and traverse the rest.
    fn inside(&self, extent: Interval) -> impl Iterator<Item = usize> {
        let nodes = self.0.search(|node| match node.summary {
            span if span.gap(extent) > TimeDelta::zero() => Visit::Prune,
            span if extent.contains(span.start) && extent.contains(span.end) => Visit::Match,
            _ => Visit::Traverse,
        });
        nodes.into_iter().flat_map(|node| node.range.clone())
    }
}

/// The tags after filtering, and the clusters that it moved.
pub fn filter(
    occasion: Occasion,
    clusters: &[Cluster],
    inference: &Inference,
    span: Option<Span>,
) -> (Vec<Tag>, Vec<(usize, Filtering)>) {
    let (domain, tags) = (occasion.domain, &inference.tags);
    let siblings = Siblings::new(occasion, clusters, tags, span, true);
    let score =
        |at: usize, kind: usize| siblings.view(&clusters[at].evidence, &[at], |scene| scene.score(domain.head(kind)));
    let is_stray = |at: usize| clusters[at].pin.is_none() && score(at, Domain::MISCELLANEOUS).plausibility >= STRAY;
    let is_loose = |tag: &Tag| (tag.kind == Domain::MISCELLANEOUS || tag.evidence.photos <= LONE) && tag.pin.is_none();
    let rest = tags.iter().enumerate().filter(|(_, tag)| is_loose(tag));
    let rest = rest
        .flat_map(|(from, tag)| {
            tag.clusters.iter().filter_map(move |&at| Some((clusters[at].span?.interval(), at, from)))
        })
        .sorted()
        .collect_vec();
    let timeline = Timeline::new(&rest.iter().map(|(interval, ..)| *interval).collect_vec());
    let mut members = tags.iter().map(|tag| (tag.kind, tag.clusters.clone())).collect_vec();
    let mut moved = Vec::new();
    for (to, tag) in tags.iter().enumerate().filter(|(_, tag)| tag.kind != Domain::MISCELLANEOUS && tag.pin.is_none()) {
        if members[to].1.is_empty() {
            continue;
        }
        let holds = |guest: &Tag| {
            let is_inside = tag.evidence.span.zip(guest.evidence.span).is_some_and(|(own, guest)| {
                [guest.start, guest.end].iter().all(|time| own.interval().contains(time.instant()))
            });
            guest.kind == Domain::MISCELLANEOUS || (is_inside && guest.evidence.photos <= tag.evidence.photos)
        };
        let party = |at: usize| clusters[at].first(occasion).party;
        let is_there = |at: usize| match clusters[at].fix {
            Some(fix) if !tag.evidence.fixes.is_empty() => {
                tag.evidence.fixes.iter().any(|other| other.gap(fix).0 <= domain.scale.space.0)
            }
            _ => tag.clusters.iter().any(|&other| party(other) == party(at)),
        };
        let inside = tag.evidence.span.iter().flat_map(|span| timeline.inside(span.interval().padded(PADDING)));
        for (_, at, from) in inside.map(|found| rest[found]) {
            let was_cancelled = inference.cancelled[at].iter().any(|cancellation| cancellation.kind == tag.kind);
            if from != to
                && members[from].1.contains(&at)
                && holds(&tags[from])
                && is_there(at)
                && !was_cancelled
                && !is_stray(at)
                && score(at, tag.kind).veto.is_none()
            {
                members[from].1.retain(|&other| other != at);
                members[to].1.push(at);
                moved.push((at, Filtering::Matched));
            }
        }
        let strays =
            members[to].1.extract_if(.., |at| is_stray(*at)).filter(|&at| clusters[at].span.is_some()).collect_vec();
        moved.extend(strays.iter().map(|&at| (at, Filtering::Removed)));
        members.push((Domain::MISCELLANEOUS, strays));
    }
    let rebuild = |(at, (kind, members)): (usize, (usize, Vec<usize>))| {
        tags.get(at).filter(|tag| tag.clusters == members).cloned().unwrap_or_else(|| Tag::new(kind, members, clusters))
    };
    (members.into_iter().enumerate().filter(|(_, (_, members))| !members.is_empty()).map(rebuild).collect(), moved)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tree_finds_what_a_flat_scan_finds() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut interval = |longest| {
            let start = chrono::DateTime::UNIX_EPOCH + TimeDelta::seconds(random.i64(0..1000));
            Interval { start, end: start + TimeDelta::seconds(random.i64(0..longest)) }
        };
        for count in 0..100 {
            let all = (0..count).map(|_| interval(60)).sorted().collect_vec();
            let extent = interval(500);
            let flat = all.iter().positions(|span| extent.contains(span.start) && extent.contains(span.end));
            assert_eq!(Timeline::new(&all).inside(extent).collect_vec(), flat.collect_vec());
        }
    }
}

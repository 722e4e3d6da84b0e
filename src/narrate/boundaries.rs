//! Where events begin and end. Each cluster is linked to the event that it might continue, with the features that tell
//! whether it does. The ontology's limits decide which links there are, and the weights which of them hold.

use super::{
    Cluster, Occasion, Weight, Weights,
    forest::{Edge, Forest},
    neighbours::{Gap, Neighbours},
    refine::{entry_for, venue_for},
};
use crate::{
    model::{Instant, Metres, Span, Term, day_of},
    ontology::Domain,
};
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// A class whose reach exceeds this passes from venue to venue.
pub const ROAMS: Metres = Metres(1_000.0);
/// A cluster further than this from an event's venue joins the event only if the venue is still possible for it.
const NEXT_DOOR: Metres = Metres(50.0);
const POSSIBLE: f64 = 0.15;
/// A stay counts up to this many of its class's pauses.
const LONGEST_STAY: f64 = 2.0;

/// Why two clusters of one kind may be one event.
#[derive(Clone, Debug)]
pub enum Link {
    /// The occasion has only one event of the kind.
    Certain,
    /// These features tell.
    Weighed(Vec<(Weight, f64)>),
}

impl Link {
    /// The probability that they are one event.
    pub fn probability(&self, weights: &Weights) -> f64 {
        match self {
            Self::Certain => 1.0,
            Self::Weighed(features) => weights.probability(features),
        }
    }

    pub(super) fn holds(&self, weights: &Weights) -> bool {
        self.probability(weights) > 0.5
    }
}

/// An event while clusters are still joining it.
struct Seed<'a> {
    kind: usize,
    last: usize,
    span: Span,
    /// The last that was known of each.
    located: Option<&'a Cluster>,
    venue: Option<&'a Term>,
    entry: Option<&'a Term>,
    /// When it came to its venue.
    arrived: Instant,
}

/// An occasion's clusters, once their kinds are chosen.
pub struct Boundaries<'a> {
    pub occasion: Occasion<'a>,
    pub clusters: &'a [Cluster],
    pub neighbours: &'a Neighbours,
    pub kinds: &'a [usize],
    pub weights: &'a Weights,
}

impl<'a> Boundaries<'a> {
    /// The links. None joins two corrected clusters, and only a cluster with no time is linked to one.
    pub fn links(&self) -> Forest<Link> {
        let is_settled = self.clusters.iter().map(|cluster| cluster.span.is_some() || cluster.pin.is_some());
        Forest::spanning(&is_settled.collect_vec(), self.dated(), self.undated())
    }

    fn dated(&self) -> Vec<Edge<Link>> {
        let Self { occasion, clusters, .. } = *self;
        let mut links = Vec::new();
        let mut open: Vec<Seed> = Vec::new();
        let mut last_photographed = FxHashMap::default();
        for (at, span) in self.neighbours.timeline.iter().filter_map(|&at| Some((at, clusters[at].span?))) {
            let device = &clusters[at].first(occasion).device;
            let last_end = last_photographed.insert(device, span.end.instant());
            if clusters[at].pin.is_some() {
                continue;
            }
            let mut next = self.seed(at, span);
            open.retain(|seed| seed.span.interval().gap(span.interval()) <= occasion.domain.head(seed.kind).pause * 2);
            if let Some(rank) = open.iter().rposition(|seed| self.may_continue(seed, &next)) {
                let seed = open.remove(rank);
                let link = self.link(&seed, &next, last_end.is_some_and(|end| end > seed.span.end.instant()));
                if link.holds(self.weights) {
                    if next.venue.is_none() || next.venue == seed.venue {
                        next.arrived = seed.arrived;
                    }
                    next.span = seed.span.union(span);
                    next.located = next.located.or(seed.located);
                    next.venue = next.venue.or(seed.venue);
                    next.entry = next.entry.or(seed.entry);
                }
                links.push(Edge { parent: seed.last, child: at, value: link });
            }
            open.push(next);
        }
        links
    }

    fn seed(&self, at: usize, span: Span) -> Seed<'a> {
        let cluster = &self.clusters[at];
        let class = self.occasion.domain.head(self.kinds[at]);
        Seed {
            kind: self.kinds[at],
            last: at,
            span,
            arrived: span.start.instant(),
            located: cluster.fix.map(|_| cluster),
            venue: venue_for(self.occasion, class, &cluster.evidence, &[]).map(|(place, _)| &place.id),
            entry: entry_for(self.occasion, class, &cluster.evidence, None).map(|entry| &entry.id),
        }
    }

    /// An event has one kind and one calendar entry, and unless its class roams one venue. No step in it is longer than
    /// the class's reach, and its photographers are together.
    fn may_continue(&self, seed: &Seed, next: &Seed) -> bool {
        if seed.kind != next.kind {
            return false;
        }
        let class = self.occasion.domain.head(seed.kind);
        let (last, cluster) = (&self.clusters[seed.last], &self.clusters[next.last]);
        let is_classless = seed.kind == Domain::MISCELLANEOUS;
        // Photos with no position take no place from a device that is not shown to be with them.
        let is_stranger = last.first(self.occasion).party != cluster.first(self.occasion).party
            && seed.located.is_some() != next.located.is_some()
            && (is_classless || seed.venue.or(next.venue).is_some());
        let day = |span: Span| day_of(span.start.time.naive_local());
        if is_stranger || (is_classless && day(seed.span) != day(next.span)) {
            return false;
        }
        if class.limit == Some(1) {
            return true;
        }
        if is_same(seed.entry, next.entry) == Some(false) {
            return false;
        }
        if is_same(seed.venue, next.venue) == Some(true) {
            return true;
        }
        let keeps_to_venue = class.reach <= ROAMS && is_same(seed.entry, next.entry).is_none();
        let is_apart = |located: &Cluster| located.is_apart_from(cluster, self.occasion, &self.neighbours.paths);
        let is_too_far = distance(seed, next) > Some(class.reach) || seed.located.is_some_and(is_apart);
        !(is_too_far || (keeps_to_venue && self.has_left_venue(seed, next)))
    }

    fn has_left_venue(&self, seed: &Seed, next: &Seed) -> bool {
        let rules_out = |side: &Seed, venue: Option<&Term>| {
            let mut possible = self.clusters[side.last].evidence.venues().filter(|(_, share)| *share >= POSSIBLE);
            venue.is_some_and(|id| possible.all(|(place, _)| place.id != *id))
        };
        match is_same(seed.venue, next.venue) {
            Some(is_same) => !is_same,
            None => {
                distance(seed, next) > Some(NEXT_DOOR) && (rules_out(next, seed.venue) || rules_out(seed, next.venue))
            }
        }
    }

    fn link(&self, seed: &Seed, next: &Seed, is_interrupted: bool) -> Link {
        let class = self.occasion.domain.head(seed.kind);
        if class.limit == Some(1) {
            return Link::Certain;
        }
        let (last, cluster) = (&self.clusters[seed.last], &self.clusters[next.last]);
        let gap = Gap {
            pause: Some(seed.span.interval().gap(next.span.interval())),
            distance: distance(seed, next),
            ..Gap::between(last, cluster)
        };
        let is_named_alike = is_same(seed.venue, next.venue) == Some(true)
            || (seed.entry.is_some() && is_same(seed.entry, next.entry) != Some(false));
        let has_left = self.has_left_venue(seed, next);
        let stay = (seed.span.end.instant() - seed.arrived).as_seconds_f64() / class.pause.as_seconds_f64().max(1.0);
        let is_other_device = last.first(self.occasion).device != cluster.first(self.occasion).device;
        let mut features = self.neighbours.joining(gap, class);
        features.extend([
            (Weight::JoinNamedAlike, f64::from(is_named_alike)),
            (Weight::JoinLeftVenue, f64::from(has_left)),
            (Weight::JoinLongStay, f64::from(has_left && seed.venue.is_some()) * stay.min(LONGEST_STAY)),
            (Weight::JoinInterrupted, f64::from(is_interrupted)),
            (Weight::JoinOtherDevice, f64::from(is_other_device)),
        ]);
        Link::Weighed(features)
    }

    /// Whether enough is known for an event without a time: a class, or a day and a position.
    pub fn is_told_without_time(&self, at: usize) -> bool {
        let cluster = &self.clusters[at];
        self.kinds[at] != Domain::MISCELLANEOUS
            || (cluster.fix.is_some() && cluster.first(self.occasion).bare_day().is_some())
    }

    /// The links of the clusters that have no time, the likeliest first.
    fn undated(&self) -> Vec<Edge<Link>> {
        let Self { occasion, clusters, .. } = *self;
        let classified = (0..clusters.len()).filter(|&at| self.is_told_without_time(at));
        let day = |at: usize| clusters[at].first(occasion).day();
        let mut links = Vec::new();
        for (kind, members) in classified.into_group_map_by(|&at| self.kinds[at]).into_iter().sorted() {
            let class = occasion.domain.head(kind);
            if class.limit == Some(1) {
                let host = members.iter().copied().find(|&at| clusters[at].span.is_some()).unwrap_or(members[0]);
                let undated = members.iter().filter(|&&at| clusters[at].span.is_none());
                links.extend(undated.map(|&child| Edge { parent: host, child, value: Link::Certain }));
                continue;
            }
            for Edge { parent, child, value: gap } in self.neighbours.of_undated(occasion, clusters, &members) {
                if gap.distance <= Some(class.reach) && day(parent).zip(day(child)).is_none_or(|(a, b)| a == b) {
                    links.push(Edge { parent, child, value: Link::Weighed(self.neighbours.joining(gap, class)) });
                }
            }
        }
        links.sort_by(|a, b| b.value.probability(self.weights).total_cmp(&a.value.probability(self.weights)));
        links
    }
}

/// `None` unless both are known.
fn is_same(a: Option<&Term>, b: Option<&Term>) -> Option<bool> {
    Some(a? == b?)
}

fn distance(seed: &Seed, next: &Seed) -> Option<Metres> {
    Some(seed.located?.fix?.gap(next.located?.fix?))
}

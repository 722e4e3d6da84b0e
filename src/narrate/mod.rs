//! The narrative method: from one occasion's photos to a tree of validated, expressive event tags.

mod checks;
mod clusters;
mod consistency;
mod event_builder;
mod filter;
mod legs;
mod links;
mod motion;
mod narrative;
mod observed;
mod pins;
mod pixels;
mod rank;
mod refine;
mod relations;
mod sequence;
mod sites;
mod support;
mod tags;
#[cfg(test)]
mod tests;
mod titles;
mod tuning;
mod venues;
mod words;

pub use checks::{Check, Reason, check, concept};
pub use clusters::Cluster;
pub use legs::legs;
pub use narrative::{Event, Justification, Narrative, Tagging};
pub use observed::{Evidence, pool};
pub use pins::{Name, Pin, Pins};
pub use pixels::{Pixels, Prompts, mean_concepts};
pub use rank::{Scene, Score, Siblings};
pub use refine::Alternative;
pub use relations::relations;
pub use titles::{Locality, capitalised, time_of_day};
pub use tuning::Tuning;

use crate::{
    cluster::{self, Method, Paths},
    model::{Instant, Shot, Span, by_device},
    ontology::{Domain, Ontology},
    sources::{Bucket, Stop},
};
use itertools::Itertools;
use rank::Cancellation;
use tags::Tag;

/// Relative constraints and cancellations feed back into the ranking for at most this many rounds.
const MOST_ROUNDS: usize = 6;

/// One occasion, and the knowledge with which it is told.
#[derive(Clone, Copy)]
pub struct Occasion<'a> {
    /// All the ontologies.
    pub ontology: &'a Ontology,
    /// The occasion's domain.
    pub domain: &'a Domain,
    /// Its captures, with settled times and positions.
    pub shots: &'a [Shot<'a>],
    /// What the image model saw, if it is on.
    pub pixels: Option<&'a Pixels>,
    /// What the user has corrected.
    pub pins: &'a Pins,
    /// How to cluster.
    pub method: Method,
}

/// Tells the story of an occasion. Without a bucket, it uses the files and the ontology alone.
pub fn narrate(occasion: Occasion, bucket: Option<&mut Bucket>) -> Narrative {
    narrate_with(occasion, bucket, Tuning::default())
}

/// The same with other parameters, to measure what they do.
pub fn narrate_with(occasion: Occasion, mut bucket: Option<&mut Bucket>, tuning: Tuning) -> Narrative {
    let Occasion { shots, domain, .. } = occasion;
    let span = Span::of(shots.iter().filter_map(|shot| shot.time));
    let groups = by_device(shots).into_iter().flat_map(|roll| {
        let breaks = bucket.as_ref().map(|bucket| breaks(shots, &roll, bucket)).unwrap_or_default();
        cluster::stops(shots, &roll, &breaks, domain.scale, occasion.method)
    });
    let pinned_alike = |members: Vec<usize>| {
        members.chunk_by(|&a, &b| occasion.pins.of(a) == occasion.pins.of(b)).map(<[usize]>::to_vec).collect::<Vec<_>>()
    };
    let mut stops: Vec<Stop> = groups.flat_map(pinned_alike).map(|members| Stop::new(shots, members)).collect();
    motion::describe(shots, &mut stops);
    let mut reserves = vec![Vec::new(); stops.len()];
    if let Some(bucket) = &mut bucket {
        bucket.run(&mut stops);
        reserves = venues::propose(occasion, &mut stops);
        // The venues are now known, so the sources that take one as input can answer.
        bucket.run(&mut stops);
    }
    let clusters = clusters::sound_clusters(occasion, &stops, &reserves);
    let inference = infer(occasion, &clusters, span, tuning);
    narrative::tell(occasion, &stops, clusters, inference, span)
}

/// When calendar entries begin and end during a roll, sorted. An entry is read on the clock of the photos around it.
fn breaks(shots: &[Shot], roll: &[usize], bucket: &Bucket) -> Vec<Instant> {
    let times = roll.iter().filter_map(|&shot| shots[shot].time).collect_vec();
    let days = times.chunk_by(|a, b| a.time.date_naive() == b.time.date_naive() && a.time.offset() == b.time.offset());
    let entries = days.filter_map(|day| Span::of(day.iter().copied())).flat_map(|span| bucket.schedule(span));
    entries.flat_map(|entry| [entry.start, entry.end]).sorted().collect()
}

/// The outcome of ranking.
struct Inference {
    tags: Vec<Tag>,
    /// For each cluster, the probability of each kind.
    beliefs: Vec<Vec<f64>>,
    /// For each cluster, the tags that were cancelled.
    cancelled: Vec<Vec<Cancellation>>,
}

/// Ranks, groups and validates. Each round sees the tags of the last, until they repeat and none is cancelled.
fn infer(occasion: Occasion, clusters: &[Cluster], span: Option<Span>, tuning: Tuning) -> Inference {
    let paths = Paths::new(occasion.shots);
    let group = |kinds: &[usize]| tags::group(occasion, clusters, kinds, &paths, tuning);
    if occasion.domain.kinds.len() == 1 {
        let count = clusters.len();
        let tags = group(&vec![0; count]);
        return Inference { tags, beliefs: vec![vec![1.0]; count], cancelled: vec![Vec::new(); count] };
    }
    let links = links::ClusterLinks::new(occasion, clusters, &paths, tuning);
    let mut inference =
        Inference { tags: Vec::new(), beliefs: Vec::new(), cancelled: vec![Vec::new(); clusters.len()] };
    let mut seen = Vec::new();
    for round in 1..=MOST_ROUNDS {
        let siblings = rank::Siblings::new(occasion, clusters, &inference.tags, span, round > 1);
        let mut evidence = rank::evidence(&siblings, &links.evidence_weights, &inference.cancelled);
        pins::constrain(occasion, clusters, &mut evidence);
        let (mut kinds, mut beliefs) = sequence::decode(occasion, clusters, &links, &evidence);
        pins::unify(clusters, &beliefs, &mut kinds);
        inference.tags = group(&kinds);
        if support::drop_unsupported(occasion.domain, &inference.tags, &evidence, &mut kinds, &mut beliefs) {
            inference.tags = group(&kinds);
        }
        inference.beliefs = beliefs;
        let siblings = rank::Siblings::new(occasion, clusters, &inference.tags, span, true);
        let failures = refine::validate(&siblings, &evidence, &inference.cancelled);
        let is_settled = failures.is_empty() && (!occasion.domain.is_relative() || seen.contains(&kinds));
        for (tag, cancellation) in failures {
            let tag = &mut inference.tags[tag];
            tag.clusters.iter().for_each(|&cluster| inference.cancelled[cluster].push(cancellation.clone()));
            // There is no round left in which a runner-up could be validated.
            if round == MOST_ROUNDS {
                tag.kind = Domain::MISCELLANEOUS;
            }
        }
        if is_settled {
            break;
        }
        seen.push(kinds);
    }
    inference.tags = filter::filter(occasion, clusters, &inference, span);
    inference
}

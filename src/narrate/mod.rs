//! The narrative method: from one occasion's photos to a tree of validated, expressive event tags.

mod boundaries;
mod checks;
mod clusters;
pub mod confidence;
mod consistency;
mod consult;
mod corrected;
mod dates;
mod event_builder;
mod examples;
mod filter;
mod forest;
mod inference;
mod kinds;
mod legs;
mod motion;
mod narrative;
mod neighbours;
mod observed;
mod order;
mod pins;
mod pixels;
mod rank;
mod refine;
mod relations;
mod sites;
mod support;
mod tags;
#[cfg(test)]
mod tests;
mod titles;
mod venues;
mod weights;
mod words;

pub use checks::{Check, Reason, check, concept};
pub use clusters::Cluster;
pub use examples::Example;
pub use inference::Features;
pub use legs::legs;
pub use narrative::{Event, Justification, Narrative, Tagging};
pub use observed::{Evidence, pool};
pub use pins::{Name, Pin, Pins, Whereabouts};
pub use pixels::{Pixels, Prompts, mean_concepts};
pub use rank::{Scene, Score, Siblings};
pub use refine::Alternative;
pub use relations::relations;
pub use titles::Locality;
pub use weights::{Decision, Weight, Weights};

use crate::{
    cluster::{self, Method},
    model::{Fact, Instant, Shot, Span, Value, by_device, lore},
    ontology::{Domain, Ontology},
    sources::{Bucket, Stop},
};
use inference::Inference;
use itertools::Itertools;
use neighbours::Neighbours;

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
    Clustered::new(occasion, bucket).tell(occasion, Weights::shipped())
}

/// An occasion's sound clusters, with all that the sources say of them. Nothing is ranked yet.
#[derive(Clone)]
pub struct Clustered {
    stops: Vec<Stop>,
    clusters: Vec<Cluster>,
    neighbours: Neighbours,
    span: Option<Span>,
    /// The same as if there were no corrections, if there are any.
    uncorrected: Option<Box<Self>>,
}

impl Clustered {
    /// Clusters the photos and asks the sources.
    pub fn new(occasion: Occasion, mut bucket: Option<&mut Bucket>) -> Self {
        let Occasion { shots, domain, .. } = occasion;
        let span = Span::of(shots.iter().filter_map(|shot| shot.time));
        let groups = by_device(shots).into_iter().flat_map(|roll| {
            let breaks = bucket.as_ref().map(|bucket| breaks(shots, &roll, bucket)).unwrap_or_default();
            cluster::stops(shots, &roll, &breaks, domain.scale, occasion.method)
        });
        let mut stops: Vec<Stop> = groups.map(|members| Stop::new(shots, members)).collect();
        motion::describe(shots, &mut stops);
        for stop in stops.iter_mut().filter(|stop| venues::is_at_haunt(occasion, stop)) {
            stop.facts.push(Fact::new(lore::haunt, Value::Term(lore::Frequent.clone()), 1.0, lore::Exif));
        }
        let mut reserves = vec![Vec::new(); stops.len()];
        if let Some(bucket) = &mut bucket {
            bucket.run(&mut stops);
            reserves = venues::propose(occasion, &mut stops);
            // The venues are now known, so the sources that take one as input can answer.
            bucket.run(&mut stops);
        }
        let mut of = |occasion: Occasion| {
            let mut clusters = clusters::sound_clusters(occasion, &stops, &reserves);
            bucket.iter_mut().for_each(|bucket| consult::consult(occasion, &mut stops, &mut clusters, bucket));
            let neighbours = Neighbours::new(occasion, &clusters);
            Self { neighbours, stops: Vec::new(), clusters, span, uncorrected: None }
        };
        let Pins { pins, examples, held, .. } = occasion.pins;
        let is_corrected = !(pins.is_empty() && examples.is_empty() && held.is_empty());
        let uncorrected = is_corrected.then(|| Box::new(of(Occasion { pins: &Pins::default(), ..occasion })));
        let clustered = of(occasion);
        Self { stops, uncorrected, ..clustered }
    }

    /// Ranks, validates and names the events.
    pub fn tell(mut self, occasion: Occasion, weights: &Weights) -> Narrative {
        let inference = match self.uncorrected.take() {
            Some(uncorrected) => self.infer_corrected(&uncorrected, occasion, weights),
            None => self.infer(occasion, weights),
        };
        for &(cluster, filtering) in &inference.filtered {
            self.clusters[cluster].filtering = Some(filtering);
        }
        narrative::tell(occasion, &self.stops, self.clusters, inference, self.span, weights)
    }
}

/// When calendar entries begin and end during a roll, sorted. An entry is read on the clock of the photos around it.
fn breaks(shots: &[Shot], roll: &[usize], bucket: &Bucket) -> Vec<Instant> {
    let times = roll.iter().filter_map(|&shot| shots[shot].time).collect_vec();
    let days = times.chunk_by(|a, b| a.time.date_naive() == b.time.date_naive() && a.time.offset() == b.time.offset());
    let entries = days.filter_map(|day| Span::of(day.iter().copied())).flat_map(|span| bucket.schedule(span));
    entries.flat_map(|entry| [entry.start, entry.end]).sorted().collect()
}

//! Learns from the user: an event whose class they have confirmed or set shows what that kind looks like, and where.

use super::{Cluster, Occasion};
use crate::{
    model::{Fix, Metres, PhotoId, Term, day_of},
    ontology::Domain,
    vision::Embedding,
};
use chrono::NaiveDate;
use itertools::Itertools;
use rayon::prelude::*;
use std::hash::{Hash, Hasher};

/// Pictures with a lower cosine than this teach nothing about each other.
const RELATED: f32 = 0.7;
/// What an example says of a place fades over this distance.
const SPOT: Metres = Metres(50.0);
/// An example reaches another occasion only if that has a picture this alike or a photo this near. Otherwise every
/// correction would have the whole library told again.
const SAME_SCENE: f32 = 0.85;
const SAME_PLACE: Metres = Metres(150.0);
/// At most so many photos stand for a corrected event, and so many for an occasion that an example may reach.
const OF_EVENT: usize = 8;
const OF_OCCASION: usize = 500;

/// A photo of an event whose class the user has given.
#[derive(Clone, Debug)]
pub struct Example {
    photo: PhotoId,
    class: Term,
    day: Option<NaiveDate>,
    fix: Option<Fix>,
    look: Option<Embedding>,
}

impl Hash for Example {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let position = self.fix.map(|fix| [fix.position.latitude, fix.position.longitude].map(f64::to_bits));
        (self.photo, &self.class, self.day, position, self.look.is_some()).hash(state);
    }
}

impl Example {
    /// Those that an occasion's own corrections give.
    pub fn all_of(occasion: Occasion) -> Vec<Self> {
        let pinned = (0..occasion.pins.of_shot.len()).filter_map(|shot| Some((occasion.pins.of(shot)?, shot)));
        let mut examples = Vec::new();
        for (pin, mut shots) in pinned.into_group_map().into_iter().sorted() {
            let Some(class) = &occasion.pins.pins[pin].class else { continue };
            shots.sort_by_key(|&shot| occasion.shots[shot].order());
            examples.extend(shots.iter().step_by(shots.len().div_ceil(OF_EVENT)).map(|&shot| Self {
                photo: occasion.shots[shot].photo.id,
                class: class.clone(),
                day: occasion.shots[shot].time.map(|time| day_of(time.time.naive_local())),
                fix: occasion.shots[shot].fix(),
                look: look_of(occasion, shot).cloned(),
            }));
        }
        examples
    }

    /// Whether it has something to teach another occasion.
    pub fn reaches(&self, occasion: Occasion) -> bool {
        let is_related = |shot: usize| {
            let is_near = self.fix.zip(occasion.shots[shot].fix()).is_some_and(|(a, b)| a.gap(b) <= SAME_PLACE);
            is_near || self.look.as_ref().zip(look_of(occasion, shot)).is_some_and(|(a, b)| a.cosine(b) >= SAME_SCENE)
        };
        let count = occasion.shots.len();
        occasion.domain.kind_of(&self.class).is_some()
            && (0..count).step_by(count.div_ceil(OF_OCCASION).max(1)).any(is_related)
    }

    fn likeness(&self, cluster: &Cluster) -> Option<f64> {
        Some(((cluster.look.as_ref()?.cosine(self.look.as_ref()?) - RELATED) / (1.0 - RELATED)).into())
    }

    /// People come back to a hotel or a café for the same thing, but one hall holds all the events of a wedding day.
    fn nearness(&self, cluster: &Cluster) -> Option<f64> {
        let distance = cluster.fix?.gap(self.fix?);
        let day = cluster.span.map(|span| day_of(span.start.time.naive_local()));
        (day != self.day).then(|| (-distance.0 / SPOT.0).exp())
    }
}

fn look_of<'a>(occasion: Occasion<'a>, shot: usize) -> Option<&'a Embedding> {
    occasion.pixels?.embeddings.get(shot)?.as_ref()
}

/// How far a cluster resembles the nearest example of a kind. Both lie between 0 and 1.
#[derive(Clone, Copy, Debug, Default)]
pub struct Resemblance {
    pub likeness: f64,
    pub nearness: f64,
}

/// For each cluster, its resemblance to the examples of each kind.
pub fn compare(occasion: Occasion, clusters: &[Cluster]) -> Vec<Vec<Resemblance>> {
    let own = Example::all_of(occasion);
    let examples = own.iter().chain(&occasion.pins.examples);
    let examples = examples.filter_map(|example| Some((occasion.domain.kind_of(&example.class)?, example)));
    // Events with no class have nothing in common.
    let examples = examples.filter(|(kind, _)| *kind != Domain::MISCELLANEOUS).collect_vec();
    let of_cluster = |cluster: &Cluster| {
        let mut all = vec![Resemblance::default(); occasion.domain.kinds.len()];
        for &(kind, example) in &examples {
            let nearest = &mut all[kind];
            nearest.likeness = nearest.likeness.max(example.likeness(cluster).unwrap_or(0.0));
            nearest.nearness = nearest.nearness.max(example.nearness(cluster).unwrap_or(0.0));
        }
        all
    };
    clusters.par_iter().map(of_cluster).collect()
}

//! Smooth stand-ins for the measures, which fitting can follow downhill.

use super::{Label, Truth};
use crate::narrate::{Cluster, Features, Occasion, Weights};
use itertools::Itertools;

/// The share of labels that are taken to be wrong. It bounds what one photo can cost.
const MISLABELLED: f64 = 0.01;

/// What is true of an occasion's clusters. Corrected ones are left out, since nothing is inferred of them.
pub struct Targets {
    classed: Vec<Classed>,
    /// For each cluster, its true sub-events and their numbers of photos there.
    segments: Vec<Vec<(usize, f64)>>,
    /// The number of photos in each true sub-event.
    sizes: Vec<f64>,
}

/// A photo with accepted classes.
struct Classed {
    cluster: usize,
    kinds: Vec<usize>,
    /// Half of it is the same for each photo, as in label F1, and half for each class, as in class recall.
    share: f64,
}

impl Targets {
    pub fn new(occasion: Occasion, clusters: &[Cluster], truth: &Truth) -> Self {
        let uncorrected = clusters.iter().enumerate().filter(|(_, cluster)| cluster.pin.is_none());
        let photos = uncorrected.flat_map(|(at, cluster)| cluster.shots.iter().map(move |&shot| (at, shot)));
        let labelled = photos.filter_map(|(at, shot)| Some((at, truth.of(&occasion.shots[shot].photo.path)?)));
        let labelled = labelled.collect_vec();
        let names = labelled.iter().filter_map(|(_, label)| label.segment.as_ref()).sorted().dedup().collect_vec();
        let mut segments = vec![Vec::new(); clusters.len()];
        let mut sizes = vec![0.0; names.len()];
        let numbered =
            labelled.iter().filter_map(|(at, label)| Some((*at, names.binary_search(&label.segment.as_ref()?).ok()?)));
        for (photos, (at, segment)) in numbered.sorted().dedup_with_count() {
            segments[at].push((segment, photos as f64));
            sizes[segment] += photos as f64;
        }
        Self { classed: classed(occasion, &labelled), segments, sizes }
    }

    /// The log loss of the accepted kinds.
    pub fn kinds(&self, features: &Features, weights: &Weights) -> f64 {
        let beliefs = features.beliefs(weights);
        let accepted = |photo: &Classed| photo.kinds.iter().map(|&kind| beliefs[photo.cluster][kind]).sum::<f64>();
        self.classed.iter().map(|photo| -photo.share * (accepted(photo) + MISLABELLED).ln()).sum()
    }

    /// One less B-cubed F1, with two photos in one event as far as all the links between them are likely to hold.
    pub fn boundaries(&self, features: &Features, weights: &Weights) -> f64 {
        let chances = features.links.edges.iter().map(|edge| edge.value.probability(weights)).collect_vec();
        // For each cluster, how many of the photos that `own` counts are expected in its event.
        let expected = |own: &dyn Fn(&(usize, f64)) -> f64| {
            let mut photos = self.segments.iter().map(|segments| segments.iter().map(own).sum::<f64>()).collect_vec();
            for (edge, chance) in features.links.edges.iter().zip(&chances).rev() {
                photos[edge.parent] += chance * photos[edge.child];
            }
            for (edge, chance) in features.links.edges.iter().zip(&chances) {
                photos[edge.child] += chance * (photos[edge.parent] - chance * photos[edge.child]);
            }
            photos
        };
        let all = expected(&|(_, photos)| *photos);
        let (mut precision, mut recall) = (0.0, 0.0);
        for (segment, size) in self.sizes.iter().enumerate() {
            let own = |&(other, photos): &(usize, f64)| if other == segment { photos } else { 0.0 };
            for (at, shared) in expected(&own).into_iter().enumerate().filter(|(at, _)| all[*at] > 0.0) {
                let photos: f64 = self.segments[at].iter().map(own).sum();
                precision += photos * shared / all[at];
                recall += photos * shared / size;
            }
        }
        let total: f64 = self.sizes.iter().sum();
        if total == 0.0 { 0.0 } else { 1.0 - 2.0 * precision * recall / (precision + recall) / total }
    }
}

fn classed(occasion: Occasion, labelled: &[(usize, &Label)]) -> Vec<Classed> {
    let accepted = labelled.iter().map(|&(cluster, label)| (cluster, label, label.kinds(occasion.domain)));
    let accepted = accepted.filter(|(.., kinds)| !kinds.is_empty()).collect_vec();
    let sizes = accepted.iter().counts_by(|(_, label, _)| label.accept[0].as_str());
    let photo = |(cluster, label, kinds): &(usize, &Label, Vec<usize>)| Classed {
        cluster: *cluster,
        kinds: kinds.clone(),
        share: 0.5 / accepted.len() as f64 + 0.5 / (sizes.len() * sizes[label.accept[0].as_str()]) as f64,
    };
    accepted.iter().map(photo).collect()
}

//! The paper's distances between sub-events.

use super::space::{Group, Space, most_alike};
use super::{Collection, Match, SubEvent, thinned};
use crate::cluster::Scale;
use crate::vision::Embedding;
use itertools::Itertools;
use rayon::prelude::*;

/// The weight of time in a fusion, w.
const TIME_WEIGHT: f64 = 0.5;
/// The length of a signature, u.
const SIGNATURE: usize = 10;
/// The pictures that stand for a sub-event. The minimum over all would make a large one match everything.
const PICTURES: usize = 16;
/// Without time to narrow the search, a sub-event is compared with this many, the most alike in a sample.
const SHORTLIST: usize = 128;
const SAMPLE: usize = 2048;

/// How sub-events are compared. All but the last are the paper's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::EnumIter)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Distance {
    /// The gap between them, in units of 30 minutes.
    Time,
    /// The mean of `Time` and `Hsv`.
    #[strum(serialize = "time+hsv")]
    TimeHsv,
    /// The mean of `Time` and `Scores`.
    #[strum(serialize = "time+scores")]
    TimeScores,
    /// The mean of `Time` and `Signatures`.
    #[strum(serialize = "time+signatures")]
    TimeSignatures,
    /// The least cosine distance between the colour histograms of two of their photos.
    Hsv,
    /// The least chi-square distance between the concept scores of two of their photos.
    Scores,
    /// How differently they rank their leading concepts.
    Signatures,
    /// Time, place, mean look and narrative events, with all galleries clustered together.
    Joint,
}

impl Distance {
    /// The share of time in one of the paper's distances.
    fn time_weight(self) -> f64 {
        match self {
            Self::Time => 1.0,
            Self::TimeHsv | Self::TimeScores | Self::TimeSignatures => TIME_WEIGHT,
            Self::Hsv | Self::Scores | Self::Signatures | Self::Joint => 0.0,
        }
    }
}

/// A sub-event's pictures, as one distance sees them.
enum Pictures<'a> {
    Ignored,
    Histograms(Vec<Embedding>),
    Scores(Vec<&'a [f32]>),
    Signature(Vec<usize>),
}

impl<'a> Pictures<'a> {
    fn of(collection: &Collection<'a>, sub_event: &SubEvent, distance: Distance) -> Self {
        let mut shots = collection.distinct(&sub_event.shots);
        shots.retain(|&shot| collection.scene(shot).is_some());
        let some = thinned(shots.len(), PICTURES).map(|at| shots[at]);
        let histogram = |shot| Embedding::new(&collection.appearance(shot)?.histogram.0.map(f32::from));
        match distance {
            Distance::Time | Distance::Joint => Self::Ignored,
            Distance::Hsv | Distance::TimeHsv => Self::Histograms(some.filter_map(histogram).collect()),
            Distance::Scores | Distance::TimeScores => {
                Self::Scores(some.filter_map(|shot| collection.scores(shot)).collect())
            }
            Distance::Signatures | Distance::TimeSignatures => {
                Self::Signature(signature(&shots.iter().filter_map(|&shot| collection.scores(shot)).collect_vec()))
            }
        }
    }

    /// From 0 to 1, or `None` if either has no picture.
    fn distance(&self, other: &Self) -> Option<f64> {
        fn least<T>(a: &[T], b: &[T], distance: impl Fn(&T, &T) -> f32) -> Option<f64> {
            a.iter().cartesian_product(b).map(|(a, b)| distance(a, b)).reduce(f32::min).map(f64::from)
        }
        match (self, other) {
            (Self::Histograms(a), Self::Histograms(b)) => least(a, b, |a, b| (1.0 - a.cosine(b)).max(0.0)),
            (Self::Scores(a), Self::Scores(b)) => least(a, b, |a, b| chi_square(a, b)),
            (Self::Signature(a), Self::Signature(b)) => signature_distance(a, b),
            _ => Some(0.0),
        }
    }
}

/// The pairs from different galleries that pass the geographic gate and are within `ceiling` by one of the paper's
/// distances. A sub-event that lacks what the distance needs matches nothing.
pub(super) fn pairwise(
    collection: &Collection,
    space: &Space,
    sub_events: &[SubEvent],
    groups: &[Group],
    distance: Distance,
    ceiling: f64,
) -> Vec<Match> {
    let pictures: Vec<_> =
        sub_events.par_iter().map(|sub_event| Pictures::of(collection, sub_event, distance)).collect();
    let weight = distance.time_weight();
    let time = |a: usize, b: usize| match weight > 0.0 {
        true => Some(weight * groups[a].gap(&groups[b])?.as_seconds_f64() / Scale::default().time.as_seconds_f64()),
        false => Some(0.0),
    };
    let candidates: Vec<(usize, usize)> = if weight > 0.0 {
        let order = (0..groups.len()).sorted_by_key(|&at| groups[at].interval).collect_vec();
        let following = |(rank, &a): (usize, &usize)| {
            let is_near = move |b: &&usize| time(a, **b).is_some_and(|time| time <= ceiling);
            order[rank + 1..].iter().take_while(is_near).map(move |&b| (a, b))
        };
        order.iter().enumerate().flat_map(following).collect()
    } else {
        let alike = |a| most_alike(groups, a, SHORTLIST, SAMPLE).into_iter().map(move |b| (b.min(a), b.max(a)));
        (0..groups.len()).into_par_iter().flat_map_iter(alike).collect::<Vec<_>>().into_iter().unique().collect()
    };
    let measure = |(a, b): (usize, usize)| {
        let distance = time(a, b)? + (1.0 - weight) * pictures[a].distance(&pictures[b])?;
        (distance <= ceiling && space.pass_gate(&groups[a], &groups[b])).then(|| Match::new([a, b], distance))
    };
    let is_across = |&(a, b): &(usize, usize)| sub_events[a].gallery != sub_events[b].gallery;
    candidates.into_par_iter().filter(is_across).filter_map(measure).collect()
}

/// The chi-square distance between two distributions, from 0 to 1.
fn chi_square(a: &[f32], b: &[f32]) -> f32 {
    (a.iter().zip(b).map(|(a, b)| (a - b).powi(2) / (a + b).max(f32::MIN_POSITIVE)).sum::<f32>() / 2.0).sqrt()
}

/// The concepts with the highest means, steadiest first. Ties, as in a single photo, keep the order of means.
fn signature(scores: &[&[f32]]) -> Vec<usize> {
    let concepts = scores.iter().map(|scores| scores.len()).min().unwrap_or(0);
    let moments = |concept: usize| {
        let values = || scores.iter().map(|scores| f64::from(scores[concept]));
        let mean = values().sum::<f64>() / scores.len() as f64;
        (concept, mean, values().map(|value| (value - mean).powi(2)).sum::<f64>())
    };
    let leading = (0..concepts).map(moments).sorted_by(|a, b| b.1.total_cmp(&a.1)).take(SIGNATURE);
    leading.sorted_by(|a, b| a.2.total_cmp(&b.2)).map(|(concept, ..)| concept).collect()
}

/// From 0 for equal signatures to 1 for disjoint ones. Each concept weighs the inverse of its better rank.
fn signature_distance(a: &[usize], b: &[usize]) -> Option<f64> {
    let missing = (a.len().max(b.len()) + 1) as f64;
    let (mut cost, mut disjoint) = (0.0, 0.0);
    for (one, other) in [(a, b), (b, a)] {
        for (rank, concept) in one.iter().enumerate() {
            let weight = 1.0 / (rank + 1) as f64;
            // A shared concept is charged once, on the side that ranks it higher.
            let shift = other.iter().position(|other| other == concept).map(|other| other.saturating_sub(rank));
            cost += weight * shift.map_or(missing, |shift| shift as f64);
            disjoint += weight * missing;
        }
    }
    (!a.is_empty() && !b.is_empty()).then(|| cost / disjoint)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chi_square_runs_from_equal_to_disjoint() {
        assert_eq!(chi_square(&[0.5, 0.5, 0.0], &[0.5, 0.5, 0.0]), 0.0);
        assert_eq!(chi_square(&[1.0, 0.0, 0.0], &[0.0, 1.0, 0.0]), 1.0);
        assert!((chi_square(&[0.75, 0.25], &[0.25, 0.75]) - 0.5).abs() < 1e-6);
    }

    #[test]
    fn a_signature_puts_steady_concepts_first() {
        assert_eq!(signature(&[&[0.7, 0.2, 0.1], &[0.4, 0.2, 0.4], &[0.7, 0.2, 0.1], &[0.2, 0.2, 0.2]]), [1, 2, 0]);
        assert_eq!(signature(&[&[0.2, 0.7, 0.1]]), [1, 0, 2]);
        let rising: Vec<f32> = (0..12u8).map(f32::from).collect();
        assert_eq!(signature(&[&rising]), [11, 10, 9, 8, 7, 6, 5, 4, 3, 2]);
    }

    #[test]
    fn signatures_run_from_equal_to_disjoint() {
        assert_eq!(signature_distance(&[1, 2], &[1, 2]), Some(0.0));
        assert_eq!(signature_distance(&[1, 2], &[3, 4]), Some(1.0));
        assert_eq!(signature_distance(&[1, 2], &[2, 1]), Some(2.0 / 9.0));
        assert_eq!(signature_distance(&[1, 2], &[]), None);
    }
}

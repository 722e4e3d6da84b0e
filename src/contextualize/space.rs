//! The joint distance between groups of shots: time, place, look and narrative event in one number.

use super::{Collection, gate, thinned};
use crate::model::{Fix, Interval, Metres};
use crate::vision::Embedding;
use chrono::TimeDelta;
use itertools::{EitherOrBoth, Itertools};
use rayon::prelude::*;

/// The weight of concept scores beside the embedding that they come from.
const CONCEPTS: f32 = 0.3;
/// The mean look is shrunk as if this many more photos were at the origin. Else two lone photos are opposites.
const PRIOR_PHOTOS: f32 = 4.0;
/// A coordinate that all photos share, so that groups that both look like the whole occasion are alike.
const COMMON: f32 = 0.1;
/// The cosine assumed where a group has no picture.
const UNSEEN: f64 = 0.2;
/// The fixes that stand for a group.
const FIXES: usize = 8;

/// How far the look is trusted against the clock.
#[derive(Clone, Copy, Debug)]
struct Balance {
    /// The weight of the visual distance.
    look: f64,
    /// The gap that costs 1 between sub-events of different galleries.
    time: TimeDelta,
    /// What a missing time costs.
    undated: f64,
    /// Half of it is earned by one narrative event, and half is the cost of different ones.
    events: f64,
}

/// Embeddings tell more than narrative events, whose mistakes would only be copied.
const BY_MODEL: Balance = Balance { look: 1.0, time: TimeDelta::minutes(150), undated: 0.3, events: 0.0 };
const BY_COLOUR: Balance = Balance { look: 0.6, time: TimeDelta::hours(1), undated: 0.75, events: 0.3 };

/// What the distance needs to know of some shots. Its size does not grow with their number.
#[derive(Clone, Debug, Default)]
pub(super) struct Group {
    pub interval: Option<Interval>,
    pub direction: Option<Embedding>,
    /// The length of the sum of the shots' directions.
    mass: f32,
    fixes: Vec<Fix>,
    /// How many shots witness each narrative event, sorted by event.
    events: Vec<(usize, usize)>,
}

impl Group {
    pub fn join(&self, other: &Self) -> Self {
        let (direction, mass) = match (&self.direction, &other.direction) {
            (Some(a), Some(b)) => {
                let terms = a.as_slice().iter().zip(b.as_slice());
                let sum: Vec<f32> = terms.map(|(a, b)| a * self.mass + b * other.mass).collect();
                let square = self.mass.powi(2) + other.mass.powi(2) + 2.0 * self.mass * other.mass * a.cosine(b);
                (Embedding::new(&sum), square.max(0.0).sqrt())
            }
            (a, b) => (a.clone().or(b.clone()), self.mass + other.mass),
        };
        let intervals = self.interval.into_iter().chain(other.interval);
        Self {
            interval: intervals.reduce(|a, b| Interval { start: a.start.min(b.start), end: a.end.max(b.end) }),
            direction,
            mass,
            fixes: spread([self.fixes.as_slice(), &other.fixes].concat()),
            events: self.beside(other).map(|counts| counts.reduce(|a, b| (a.0, a.1 + b.1))).collect(),
        }
    }

    /// The time between two groups, which is zero when they overlap.
    pub fn gap(&self, other: &Self) -> Option<TimeDelta> {
        Some(self.interval?.gap(other.interval?))
    }

    /// The cosine of their mean looks.
    pub fn likeness(&self, other: &Self) -> Option<f64> {
        Some(self.direction.as_ref()?.cosine(other.direction.as_ref()?).into())
    }

    fn beside(&self, other: &Self) -> impl Iterator<Item = EitherOrBoth<(usize, usize)>> {
        self.events.iter().copied().merge_join_by(other.events.iter().copied(), |a, b| a.0.cmp(&b.0))
    }

    /// The share of their shots that is in the same narrative events.
    fn agreement(&self, other: &Self) -> Option<f64> {
        let [mine, theirs] = [self, other].map(|group| group.events.iter().map(|event| event.1).sum::<usize>() as f64);
        let shared = self.beside(other).filter_map(EitherOrBoth::both);
        (mine * theirs > 0.0).then(|| shared.map(|(a, b)| (a.1 as f64 / mine).min(b.1 as f64 / theirs)).sum())
    }
}

/// Drops the fixes that lie closest to another, so that those left still outline a walk.
fn spread(mut fixes: Vec<Fix>) -> Vec<Fix> {
    let mut points: Vec<_> = fixes.iter().map(|fix| fix.position.cartesian()).collect();
    while fixes.len() > FIXES {
        let square = |&[a, b]: &[usize; 2]| (0..3).map(|axis| (points[a][axis] - points[b][axis]).powi(2)).sum::<f64>();
        let closest = (0..fixes.len()).array_combinations().min_by_key(|pair| square(pair) as u64);
        let Some([_, later]) = closest else { break };
        fixes.remove(later);
        points.remove(later);
    }
    fixes
}

/// The shots of a collection as groups of one, and the scales on which they are compared.
pub(super) struct Space {
    pub shots: Vec<Group>,
    balance: Balance,
    gate: Metres,
}

impl Space {
    pub fn new(collection: &Collection) -> Self {
        let order = collection.ordered();
        let by_model = order.iter().any(|&shot| collection.embedding(shot).is_some());
        let roots = |values: &mut dyn Iterator<Item = f32>| Embedding::new(&values.map(f32::sqrt).collect_vec());
        let looks = centred(&order, |shot| match by_model {
            true => collection.embedding(shot).cloned(),
            false => roots(&mut collection.scene(shot)?.appearance.histogram.0.into_iter().map(f32::from)),
        });
        let concepts = centred(&order, |shot| roots(&mut collection.scores(shot)?.iter().copied()));
        let group = |(index, (look, concepts)): (usize, (Option<Embedding>, Option<Embedding>))| {
            let scores = concepts.iter().flat_map(Embedding::as_slice).map(|score| score * CONCEPTS);
            let direction = look.and_then(|look| {
                Embedding::new(&look.as_slice().iter().copied().chain([COMMON]).chain(scores).collect_vec())
            });
            let shot = &collection.shots[index];
            Group {
                interval: shot.instant().map(|instant| Interval { start: instant, end: instant }),
                mass: direction.is_some().into(),
                direction,
                fixes: shot.fix().into_iter().collect(),
                events: collection.events.get(index).into_iter().flatten().map(|&event| (event, 1)).collect(),
            }
        };
        Self {
            shots: looks.into_par_iter().zip(concepts).enumerate().map(group).collect(),
            balance: if by_model { BY_MODEL } else { BY_COLOUR },
            gate: gate(collection),
        }
    }

    pub fn group(&self, shots: &[usize]) -> Group {
        shots.iter().fold(Group::default(), |group, &shot| group.join(&self.shots[shot]))
    }

    /// Whether two groups come within the geographic gate of each other. One with no position passes.
    pub fn pass_gate(&self, a: &Group, b: &Group) -> bool {
        let mut pairs = a.fixes.iter().cartesian_product(&b.fixes).peekable();
        pairs.peek().is_none() || pairs.any(|(a, b)| a.gap(*b) <= self.gate)
    }

    /// The joint distance between groups from different galleries. At one time and place, it is under 1 when they
    /// look more alike than the occasion's photos do on average.
    pub fn distance(&self, a: &Group, b: &Group) -> f64 {
        self.distance_on(self.balance.time, a, b)
    }

    /// The joint distance, where a gap of `time` costs 1.
    pub fn distance_on(&self, time: TimeDelta, a: &Group, b: &Group) -> f64 {
        let (gap, likeness, agreement) = (a.gap(b), a.likeness(b), a.agreement(b));
        let is_comparable = gap.is_some() || likeness.is_some() || agreement.is_some_and(|share| share > 0.0);
        if !is_comparable || !self.pass_gate(a, b) {
            return f64::INFINITY;
        }
        gap.map_or(self.balance.undated, |gap| gap.as_seconds_f64() / time.as_seconds_f64())
            + self.balance.look * (1.0 - likeness.unwrap_or(UNSEEN))
            + agreement.map_or(0.0, |share| self.balance.events * (0.5 - share))
    }
}

/// Each shot's direction from the occasion's mean. What every photo shows, such as one hall, then counts for nothing.
fn centred(order: &[usize], vector: impl Fn(usize) -> Option<Embedding> + Send + Sync) -> Vec<Option<Embedding>> {
    let vectors: Vec<_> = (0..order.len()).into_par_iter().map(vector).collect();
    let (mut sum, mut count) = (Vec::new(), PRIOR_PHOTOS);
    for vector in order.iter().filter_map(|&shot| vectors[shot].as_ref()) {
        sum.resize(vector.as_slice().len(), 0.0);
        sum.iter_mut().zip(vector.as_slice()).for_each(|(sum, value)| *sum += value);
        count += 1.0;
    }
    let centre = |vector: Option<Embedding>| {
        Embedding::new(&vector?.as_slice().iter().zip(&sum).map(|(value, sum)| value - sum / count).collect_vec())
    };
    vectors.into_par_iter().map(centre).collect()
}

/// For one group, the `count` others that look most like it among an even sample of them all.
pub(super) fn most_alike(groups: &[Group], of: usize, count: usize, sample: usize) -> Vec<usize> {
    let likeness = |(other, group)| Some((groups[of].likeness(group)?, other)).filter(|_| other != of);
    let alike = thinned(groups.len(), sample).map(|other| (other, &groups[other])).filter_map(likeness);
    alike.k_largest_by(count, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))).map(|(_, other)| other).collect()
}

//! Which clusters lie next to each other, in time, on a roll or by their looks, and what lies between them.

use super::{Cluster, Occasion, Weight, forest::Edge, pixels::likeness};
use crate::{cluster::Paths, model::Metres, ontology::EventClass, vision::Embedding};
use chrono::TimeDelta;
use itertools::Itertools;
use rayon::prelude::*;
use std::ops::Range;

/// Shorter pauses are within one moment, and longer ones between days.
const BURST: TimeDelta = TimeDelta::minutes(3);
const NIGHT: TimeDelta = TimeDelta::hours(6);
/// The usual pause of someone of whom nothing is known.
const USUAL_PAUSE: TimeDelta = TimeDelta::minutes(20);
/// Lookalikes are searched for among at most this many clusters.
const SEARCHED: usize = 2_000;
/// File names give the order of a roll if neighbours are this much more alike than other pairs.
const IN_ORDER: f64 = 0.2;

/// How an occasion's clusters lie.
#[derive(Clone)]
pub struct Neighbours {
    pub paths: Paths,
    /// The clusters with a time, in order.
    pub timeline: Vec<usize>,
    /// Each device's clusters with a time, and those without.
    pub rolls: Vec<Range<usize>>,
    /// For each cluster, from 0 to 1: how far its roll is in the order of shooting.
    pub orderliness: Vec<f64>,
    usual_pause: TimeDelta,
}

/// What lies between two clusters.
#[derive(Clone, Copy, Debug)]
pub struct Gap {
    /// `None` if either has no time.
    pub pause: Option<TimeDelta>,
    pub distance: Option<Metres>,
    pub likeness: Option<f64>,
    /// For neighbours on a roll with no times, its orderliness.
    pub on_roll: f64,
}

impl Gap {
    pub fn between(a: &Cluster, b: &Cluster) -> Self {
        Self {
            pause: a.span.zip(b.span).map(|(a, b)| a.interval().gap(b.interval())),
            distance: a.fix.zip(b.fix).map(|(a, b)| a.gap(b)),
            likeness: likeness(a.look.as_ref(), b.look.as_ref()),
            on_roll: 0.0,
        }
    }

    /// The pause against another, on a log scale that starts at 0.
    pub fn pauses(self, unit: TimeDelta) -> f64 {
        self.pause.map_or(0.0, |pause| (pause.as_seconds_f64() / unit.as_seconds_f64().max(1.0)).ln_1p())
    }

    /// The same for the distance.
    pub fn steps(self, unit: Metres) -> f64 {
        self.distance.map_or(0.0, |distance| (distance.0 / unit.0.max(1.0)).ln_1p())
    }
}

impl Neighbours {
    pub fn new(occasion: Occasion, clusters: &[Cluster]) -> Self {
        let device = |cluster: &Cluster| &cluster.first(occasion).device;
        let rolls = clusters
            .chunk_by(|a, b| device(a) == device(b) && a.span.is_some() == b.span.is_some())
            .scan(0, |end, roll| Some(std::mem::replace(end, *end + roll.len())..*end))
            .collect_vec();
        let of_roll = |roll: &Range<usize>| std::iter::repeat_n(orderliness(&clusters[roll.clone()]), roll.len());
        let dated = clusters.iter().enumerate().filter_map(|(at, cluster)| Some((cluster.span?.interval(), at)));
        Self {
            paths: Paths::new(occasion.shots),
            timeline: dated.sorted().map(|(_, at)| at).collect(),
            orderliness: rolls.iter().flat_map(of_roll).collect(),
            rolls,
            usual_pause: usual_pause(occasion),
        }
    }

    /// A gap's pause against a class's, which is longer for someone who takes few photos. Without pictures to check the
    /// kind by, it is stretched less.
    pub fn paced(&self, gap: Gap, class: &EventClass) -> f64 {
        let pace = self.usual_pause.as_seconds_f64() / USUAL_PAUSE.as_seconds_f64();
        let stretch = pace.powf(if gap.likeness.is_some() { 0.5 } else { 0.25 });
        gap.pauses(TimeDelta::seconds((class.pause.as_seconds_f64() * stretch) as i64))
    }

    /// The features that tell whether one event of a class spans a gap.
    pub fn joining(&self, gap: Gap, class: &EventClass) -> Vec<(Weight, f64)> {
        let likeness = gap.likeness.map_or(0.0, |likeness| likeness - 0.5);
        if gap.pause.is_none() {
            return vec![
                (Weight::UndatedJoin, 1.0),
                (Weight::UndatedJoinLikeness, likeness),
                (Weight::UndatedJoinRoll, gap.on_roll),
            ];
        }
        vec![
            (Weight::Join, 1.0),
            (Weight::JoinPause, gap.pauses(class.pause)),
            (Weight::JoinUsualPause, gap.pauses(self.usual_pause)),
            (Weight::JoinLocated, f64::from(gap.distance.is_some())),
            (Weight::JoinDistance, gap.steps(class.reach)),
            (Weight::JoinLikeness, likeness),
        ]
    }

    /// For each of some clusters that has no time: the one before it on its roll, the most alike with a time, and the
    /// most alike without. They are given in ascending order.
    pub fn of_undated(&self, occasion: Occasion, clusters: &[Cluster], members: &[usize]) -> Vec<Edge<Gap>> {
        let (dated, undated): (Vec<usize>, Vec<usize>) = members.iter().partition(|&&at| clusters[at].span.is_some());
        let device = |at: usize| &clusters[at].first(occasion).device;
        let edges = |(rank, &child): (usize, &usize)| {
            let edge = |parent: usize, on_roll: f64| {
                let value = Gap { on_roll, ..Gap::between(&clusters[parent], &clusters[child]) };
                Edge { parent, child, value }
            };
            let previous = undated[..rank].last().filter(|&&previous| device(previous) == device(child));
            let lookalikes = [&dated, &undated].into_iter().filter_map(|among| lookalike(clusters, child, among));
            let on_roll = previous.map(|&previous| edge(previous, self.orderliness[child]));
            on_roll.into_iter().chain(lookalikes.map(|other| edge(other, 0.0))).collect_vec()
        };
        undated.par_iter().enumerate().flat_map_iter(edges).collect()
    }
}

fn lookalike(clusters: &[Cluster], at: usize, among: &[usize]) -> Option<usize> {
    let look = clusters[at].look.as_ref()?;
    let searched = among.iter().step_by(among.len().div_ceil(SEARCHED).max(1)).filter(|&&other| other != at);
    let cosines = searched.filter_map(|&other| Some((other, look.cosine(clusters[other].look.as_ref()?))));
    cosines.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(other, _)| other)
}

/// The geometric mean of the pauses within a day. Someone who keeps four photos a day has not left the garden because
/// an hour has passed.
fn usual_pause(occasion: Occasion) -> TimeDelta {
    // An ordinary day must not depend on the rest of the library.
    if occasion.domain.root.is_none() {
        return USUAL_PAUSE;
    }
    let instants = occasion.shots.iter().filter_map(|shot| shot.instant()).sorted();
    let pauses = instants.tuple_windows().map(|(a, b)| b - a).filter(|pause| (BURST..NIGHT).contains(pause));
    let logs = pauses.chain([USUAL_PAUSE]).map(|pause| pause.as_seconds_f64().ln()).collect_vec();
    TimeDelta::seconds((logs.iter().sum::<f64>() / logs.len() as f64).exp() as i64)
}

/// Without times, only the pictures can show that the file names are out of order.
fn orderliness(roll: &[Cluster]) -> f64 {
    let looks: Vec<&Embedding> = roll.iter().filter_map(|cluster| cluster.look.as_ref()).collect();
    if roll[0].span.is_some() || looks.is_empty() {
        return 1.0;
    }
    let alike = |step: usize| {
        let pairs = looks.iter().zip(looks.iter().cycle().skip(step));
        pairs.filter_map(|(a, b)| likeness(Some(a), Some(b))).sum::<f64>() / looks.len() as f64
    };
    let far = (1..=3).map(|part| alike(looks.len() * part / 6 + 1)).sum::<f64>() / 3.0;
    ((alike(1) - far) / IN_ORDER).clamp(0.0, 1.0)
}

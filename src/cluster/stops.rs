//! Cuts one device's photos into stops: the groups about which sources are asked.

use super::{Dendrogram, OpticalDistance, Scale};
use crate::model::{Extent, Instant, Shot};

/// How photos are clustered. All but the first are the paper's baselines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumIter)]
#[strum(serialize_all = "SCREAMING-KEBAB-CASE")]
pub enum Method {
    /// The spatiotemporal tree, extended by optical subtrees.
    #[default]
    StOcp,
    /// The spatiotemporal tree alone.
    St,
    /// Single linkage over space, time and optics at once.
    Stocp,
    /// Single linkage over time.
    T,
    /// Single linkage over space.
    S,
    /// Single linkage over optics.
    Ocp,
}

/// The optical distance at which the baselines cut.
const OPTICAL_CUT: f64 = 0.15;
/// A stop is no wider than this share of σ, or a walk would chain museum, street and restaurant together.
const WIDEST: f64 = 0.25;

/// The stops of a roll, which lists one device's shots in order. No stop runs across one of the sorted `breaks`.
pub fn stops(shots: &[Shot], roll: &[usize], breaks: &[Instant], scale: Scale, method: Method) -> Vec<Vec<usize>> {
    let optical = || {
        let distance = OpticalDistance::new(roll.iter().map(|&index| &shots[index].photo.optics));
        move |a: &Shot, b: &Shot| distance.between(&a.photo.optics, &b.photo.optics) / OPTICAL_CUT
    };
    match method {
        Method::StOcp | Method::St => spatiotemporal(shots, roll, breaks, scale),
        Method::T => single_linkage(shots, roll, |a, b| scale.temporal(a, b)),
        Method::S => single_linkage(shots, roll, |a, b| scale.spatial(a, b)),
        Method::Ocp => single_linkage(shots, roll, optical()),
        Method::Stocp => {
            let optical = optical();
            single_linkage(shots, roll, |a, b| scale.spatiotemporal(a, b).hypot(optical(a, b)))
        }
    }
}

fn spatiotemporal(shots: &[Shot], roll: &[usize], breaks: &[Instant], scale: Scale) -> Vec<Vec<usize>> {
    let period = |shot: &Shot| (shot.day(), shot.instant().map(|instant| breaks.partition_point(|&at| at <= instant)));
    let gap = |pair: &[usize]| {
        let (a, b) = (&shots[pair[0]], &shots[pair[1]]);
        if period(a) == period(b) { scale.spatiotemporal(a, b) } else { f64::INFINITY }
    };
    let gaps: Vec<f64> = roll.windows(2).map(gap).collect();
    let tree = Dendrogram::new(roll.iter().map(|&index| Extent::of(shots[index].fix())), &gaps, |a, b| a.union(*b));
    let cut = tree.highest(|node| node.height <= 1.0 && node.summary.diameter().0 <= WIDEST * scale.space.0);
    cut.into_iter().map(|range| roll[range].to_vec()).collect()
}

/// Exact single linkage cut at distance 1, in O(n²).
fn single_linkage(shots: &[Shot], roll: &[usize], distance: impl Fn(&Shot, &Shot) -> f64) -> Vec<Vec<usize>> {
    let mut rest: Vec<usize> = roll.iter().rev().copied().collect();
    let mut groups = Vec::new();
    while let Some(seed) = rest.pop() {
        let mut group = vec![seed];
        let mut next = 0;
        while let Some(&member) = group.get(next) {
            group.extend(rest.extract_if(.., |other| distance(&shots[member], &shots[*other]) <= 1.0));
            next += 1;
        }
        group.sort_by_key(|&index| shots[index].order());
        groups.push(group);
    }
    groups
}

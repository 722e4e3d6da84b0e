//! Moves captures between occasions as the user has corrected them.

use super::{captures::Captures, corrections::Replayed, group::Group, grouping::Plan};
use crate::{
    model::{CameraTime, Instant, lore, nearest},
    narrate::occasions::{Spell, choose},
    ontology::Ontology,
    sources::Bucket,
};
use itertools::Itertools;
use std::collections::BTreeMap;

/// Applies the corrections of occasions, and keeps each corrected event within one.
pub fn add_corrected(
    plans: &mut Vec<Plan>,
    rest: &Group,
    ontology: &Ontology,
    captures: &Captures,
    corrections: &Replayed,
    bucket: &mut Bucket,
) {
    let Replayed { occasions, events, .. } = corrections;
    if occasions.pins.is_empty() && events.pins.is_empty() {
        return;
    }
    let mut plan_of = vec![0; captures.photos.len()];
    plans.iter().enumerate().for_each(|(at, plan)| plan.members.iter().for_each(|&capture| plan_of[capture] = at));
    let plan_of_pin = add_pinned(plans, &plan_of, rest, ontology, corrections, bucket);
    let pinned = |capture: usize| Some(plan_of_pin[occasions.of_capture.get(&capture)?]);
    follow_pinned(plans, &mut plan_of, captures, pinned);
    occasions.of_capture.iter().for_each(|(&capture, pin)| plan_of[capture] = plan_of_pin[pin]);
    let settled = plan_of.clone();
    events.of_capture.iter().for_each(|(&capture, &pin)| plan_of[capture] = settled[events.anchors[pin]]);
    // The trip around an occasion may have become another plan.
    for at in 0..plans.len() {
        let successors =
            plans[at].within.into_iter().flat_map(|outer| &plans[outer].members).map(|&capture| plan_of[capture]);
        let outer = commonest(successors.filter(|&outer| outer != at));
        plans[at].within = outer.map(|(outer, _)| outer).filter(|&outer| outer > 0 && plans[outer].within.is_none());
    }
    plans.iter_mut().for_each(|plan| plan.members.clear());
    plan_of.into_iter().enumerate().for_each(|(capture, plan)| plans[plan].members.push(capture));
}

/// The plan that occurs most, and how often.
fn commonest(plans: impl Iterator<Item = usize>) -> Option<(usize, usize)> {
    plans.counts().into_iter().max_by_key(|&(plan, count)| (count, plan))
}

/// Adds an empty plan for each corrected occasion, and gives each pin's plan. A rejected one has the ordinary days.
fn add_pinned(
    plans: &mut Vec<Plan>,
    plan_of: &[usize],
    rest: &Group,
    ontology: &Ontology,
    Replayed { occasions, .. }: &Replayed,
    bucket: &mut Bucket,
) -> BTreeMap<usize, usize> {
    let pinned = occasions.of_capture.iter().map(|(&capture, &pin)| (pin, capture)).into_group_map();
    let mut plan_of_pin = BTreeMap::new();
    for (pin, mut members) in pinned.into_iter().sorted() {
        members.sort_unstable();
        let said = &occasions.pins[pin];
        let (at, shared) =
            commonest(members.iter().map(|&capture| plan_of[capture]).filter(|&plan| plan > 0)).unwrap_or_default();
        let former = Some(&plans[at]).filter(|_| at > 0);
        let ranked = || {
            let shots = members.iter().filter_map(|capture| rest.members.binary_search(capture).ok()).collect();
            choose(rest.occasion(ontology), &Spell { shots, from_home: None, is_certain: true }, bucket)
                .map(|choice| choice.root)
        };
        let known = said.class.clone().filter(|class| ontology.ancestors(class).len() > 1);
        let root = known
            .or_else(|| said.rejected.is_empty().then(|| former.and_then(|plan| plan.root.clone()).or_else(ranked))?);
        plan_of_pin.insert(pin, if root.is_some() { plans.len() } else { 0 });
        if let Some(class) = &root {
            let whole = former.filter(|plan| shared * 2 > plan.members.len().max(members.len()));
            let nests = |plan: &&Plan| {
                let is_trip = plan.root.as_ref().is_some_and(|root| ontology.is_a(root, lore!("Trip")));
                is_trip && shared < plan.members.len() && ontology.is_flagged(class, lore!("nests"))
            };
            let within = former.filter(nests).map(|_| at).or(whole.and_then(|plan| plan.within));
            let entry = whole.and_then(|plan| plan.entry.clone());
            plans.push(Plan { root, members: Vec::new(), within, entry });
        }
    }
    plan_of_pin
}

/// Photos that came later join the corrected occasion whose photos are nearest in time.
fn follow_pinned(plans: &[Plan], plan_of: &mut [usize], captures: &Captures, pinned: impl Fn(usize) -> Option<usize>) {
    let time = |capture: usize| {
        captures.photos[capture].camera_time.and_then(CameraTime::reading).unwrap_or_default().and_utc()
    };
    for (number, plan) in plans.iter().enumerate().skip(1) {
        let fixed: Vec<(Instant, usize)> = plan
            .members
            .iter()
            .filter_map(|&capture| pinned(capture).map(|plan| (time(capture), plan)))
            .sorted()
            .collect();
        let Some((first, last)) = fixed.first().zip(fixed.last()) else { continue };
        // What is left of a trip does not follow the wedding that was found in it.
        let hosts = fixed.iter().all(|&(_, plan)| plans[plan].within == Some(number));
        let is_mostly_fixed = fixed.len() * 2 >= plan.members.len() && !hosts;
        for &capture in &plan.members {
            let at = time(capture);
            if let Some((&(_, plan), _)) = nearest(&fixed, at, |other| other.0)
                && (is_mostly_fixed || (first.0..=last.0).contains(&at))
            {
                plan_of[capture] = plan;
            }
        }
    }
}

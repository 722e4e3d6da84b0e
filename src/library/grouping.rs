//! Which captures make which occasion: as the user has corrected, as they have declared, or as is found.

use super::{Library, captures::Captures, corrections::Replayed, pipeline::Group};
use crate::{
    graph::Record,
    model::{Instant, Term, lore, nearest},
    narrate::occasions::{Choice, Spell, choose, spells},
    ontology::Ontology,
    sources::Bucket,
};
use itertools::Itertools;
use std::collections::BTreeMap;

/// The captures of one occasion, or all those that are in none.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub root: Option<Term>,
    /// Ascending.
    pub members: Vec<usize>,
    /// The plan of the occasion that it lies in.
    pub within: Option<usize>,
    /// The title of the calendar entry that it is.
    pub entry: Option<String>,
}

impl Library {
    /// The ordinary days, which start with every capture that no declared occasion has, and then those occasions.
    pub(super) fn declared_plans(&self, records: &[Record], captures: &Captures) -> Vec<Plan> {
        let roots = self.settings.occasions.iter().map(|occasion| Some(Term::new(&occasion.class)));
        let mut plans = [None].into_iter().chain(roots).map(|root| Plan { root, ..Plan::default() }).collect_vec();
        for (capture, &record) in captures.records.iter().enumerate() {
            let declared = records[record]
                .files
                .iter()
                .find_map(|file| self.settings.occasion_of(file.table.as_ref().unwrap_or(&file.path)));
            plans[declared.map_or(0, |at| at + 1)].members.push(capture);
        }
        plans
    }
}

/// Moves captures from the ordinary days, which come first, into the occasions that are found among them.
pub fn add_found(
    plans: &mut Vec<Plan>,
    rest: &Group,
    ontology: &Ontology,
    corrections: &Replayed,
    bucket: &mut Bucket,
) {
    let library = rest.occasion(ontology);
    let mut plan_of = vec![0; rest.members.len()];
    let mut add = |choice: &Choice, within| {
        choice.shots.iter().for_each(|&shot| plan_of[shot] = plans.len());
        plans.push(Plan { root: Some(choice.root.clone()), members: Vec::new(), within, entry: choice.entry.clone() });
        plans.len() - 1
    };
    let spells = spells(&rest.shots, &corrections.homes, bucket);
    for choice in spells.iter().filter_map(|spell| choose(library, spell, bucket)) {
        let outer = add(&choice, None);
        for inner in &choice.nested {
            add(inner, Some(outer));
        }
    }
    plans[0].members.clear();
    rest.members.iter().zip(plan_of).for_each(|(&capture, plan)| plans[plan].members.push(capture));
}

/// Applies the corrections of occasions, and keeps each corrected event within one.
pub fn add_corrected(
    plans: &mut Vec<Plan>,
    rest: &Group,
    ontology: &Ontology,
    captures: &Captures,
    corrections: &Replayed,
    bucket: &mut Bucket,
) {
    if corrections.occasions.pins.is_empty() && corrections.events.pins.is_empty() {
        return;
    }
    let mut plan_of = vec![0; captures.photos.len()];
    plans.iter().enumerate().for_each(|(at, plan)| plan.members.iter().for_each(|&capture| plan_of[capture] = at));
    let layer = &corrections.occasions;
    let pinned: BTreeMap<usize, Vec<usize>> =
        layer.of_capture.iter().map(|(&capture, &pin)| (pin, capture)).into_group_map().into_iter().collect();
    let before = plan_of.clone();
    let mut plan_of_pin = BTreeMap::new();
    for (pin, mut members) in pinned {
        members.sort_unstable();
        let (said, former) =
            (&layer.pins[pin], members.iter().map(|&capture| before[capture]).filter(|&plan| plan > 0).counts());
        let (at, shared) = former.into_iter().max_by_key(|&(plan, count)| (count, plan)).unwrap_or_default();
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
    // Photos that came later join the corrected occasion whose photos are nearest in time.
    let time = |capture: usize| {
        captures.photos[capture].camera_time.and_then(|time| time.reading()).map(|wall| wall.and_utc())
    };
    for (number, plan) in plans.iter().enumerate().skip(1) {
        let fixed: Vec<(Instant, usize)> = plan
            .members
            .iter()
            .filter_map(|capture| Some((time(*capture).unwrap_or_default(), *layer.of_capture.get(capture)?)))
            .sorted()
            .collect();
        // What is left of a trip does not follow the wedding that was found in it.
        let hosts = fixed.iter().all(|(_, pin)| plans[plan_of_pin[pin]].within == Some(number));
        let span = fixed.first().zip(fixed.last()).map(|(first, last)| first.0..=last.0);
        for &capture in &plan.members {
            let at = time(capture).unwrap_or_default();
            let follows = (fixed.len() * 2 >= plan.members.len() && !hosts)
                || span.as_ref().is_some_and(|span| span.contains(&at));
            plan_of[capture] = nearest(&fixed, at, |other| other.0)
                .filter(|_| follows)
                .map_or(plan_of[capture], |((_, pin), _)| plan_of_pin[pin]);
        }
    }
    layer.of_capture.iter().for_each(|(&capture, pin)| plan_of[capture] = plan_of_pin[pin]);
    let settled = plan_of.clone();
    corrections
        .events
        .of_capture
        .iter()
        .for_each(|(&capture, &pin)| plan_of[capture] = settled[corrections.events.anchors[pin]]);
    // The trip around an occasion may have become another plan.
    for at in 0..plans.len() {
        let successors =
            plans[at].within.into_iter().flat_map(|outer| &plans[outer].members).map(|&capture| plan_of[capture]);
        let outer =
            successors.filter(|&outer| outer != at).counts().into_iter().max_by_key(|&(plan, count)| (count, plan));
        plans[at].within = outer.map(|(outer, _)| outer).filter(|&outer| outer > 0 && plans[outer].within.is_none());
    }
    plans.iter_mut().for_each(|plan| plan.members.clear());
    plan_of.into_iter().enumerate().for_each(|(capture, plan)| plans[plan].members.push(capture));
}

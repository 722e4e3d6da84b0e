//! Which captures make which occasion: as the user has declared, or as is found.

use super::{Library, captures::Captures, corrections::Replayed, group::Group};
use crate::{
    graph::Record,
    model::Term,
    narrate::occasions::{Choice, choose, spells},
    ontology::Ontology,
    sources::Bucket,
};
use itertools::Itertools;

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

//! Guesses the country of each trip that has neither a position nor a place from the user.

use super::{Groups, Run};
use crate::{model::lore, narrate::Whereabouts, occasions::country};
use anyhow::Result;
use itertools::Itertools;

pub fn infer(run: &Run, groups: &mut Groups) -> Result<()> {
    for (outline, group) in groups.occasions.values_mut() {
        let is_placed = group.pins.whereabouts.is_some() || group.shots.iter().any(|it| it.whereabouts().is_some());
        if is_placed || !run.ontology.is_a(&outline.class, lore::Trip) {
            continue;
        }
        let prompt: String = run.ontology.inherited(&outline.class, lore::countryPrompt).unwrap_or_default();
        let prompts = country::candidates().map(|it| prompt.replace("{place}", it.names.english)).collect_vec();
        let pictured = run.embeddings.as_ref().map(|all| all.mean_chances(&group.looks, &prompts)).transpose()?;
        let title = outline.album.as_ref().and_then(|album| album.words.as_deref()).or(outline.entry.as_deref());
        let country = country::infer(&group.shots, title, pictured.flatten().as_deref());
        group.pins.whereabouts = country.map(|country| Whereabouts::Inferred(country.names));
    }
    Ok(())
}

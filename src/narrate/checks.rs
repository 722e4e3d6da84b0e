//! A constraint's verdict in words, with the observations behind it.

use super::rank::Scene;
use crate::{
    lang::Verdict,
    model::{Term, Value, lore},
    ontology::Criterion,
};
use itertools::Itertools;

/// The verdict of one constraint.
#[derive(Clone, Debug)]
pub struct Check {
    /// The constraint's text.
    pub constraint: String,
    /// Whether it can veto.
    pub required: bool,
    /// Its verdict.
    pub verdict: Verdict,
    /// The observations behind it, in words.
    pub evidence: String,
    /// Where they came from.
    pub sources: Vec<Term>,
}

/// Why a required constraint fails.
pub fn reason(scene: &Scene, criterion: &Criterion) -> String {
    let check = check(scene, criterion);
    let seen = if check.evidence.is_empty() { String::new() } else { format!(" ({})", check.evidence) };
    format!("`{}` is false{seen}", check.constraint)
}

/// A constraint's verdict, with the observations behind it.
pub fn check(scene: &Scene, criterion: &Criterion) -> Check {
    let (this, formula) = (&scene.this, &criterion.constraint.formula);
    let verdict = scene.verdict(criterion);
    let (mut seen, mut sources) = (Vec::new(), Vec::new());
    for kind in formula.descriptor_types() {
        let likeliest = this.of_kind(&kind).sorted_by(|a, b| b.1.total_cmp(&a.1)).collect_vec();
        let floor = likeliest.first().map_or(0.0, |(_, confidence)| confidence / 4.0);
        for (fact, confidence) in likeliest.into_iter().filter(|(_, confidence)| *confidence >= floor).take(2) {
            let value = match (fact.venue(), &fact.descriptor.value) {
                (Some(place), _) => {
                    format!("{} ({})", place.display_name().unwrap_or("unnamed"), place.categories.iter().join(", "))
                }
                (None, Value::Text(text)) => format!("\"{text}\""),
                (None, value) => format!("{kind} {value}"),
            };
            seen.push(if confidence < 0.995 { format!("{value} {:.0}%", confidence * 100.0) } else { value });
            sources.push(fact.descriptor.source.clone());
        }
    }
    if let Some(concepts) = this.evidence.concepts.as_ref().filter(|_| !formula.prompts().is_empty()) {
        let best = this.occasion.domain.prompts.iter().zip(concepts).max_by(|a, b| a.1.total_cmp(b.1));
        seen.extend(best.map(|(prompt, probability)| format!("'{prompt}' {:.0}%", probability * 100.0)));
        sources.push(lore::ImageModel.clone());
    }
    if sources.is_empty() && verdict.truth().is_some() {
        sources.push(lore::Exif.clone());
    }
    let constraint = criterion.constraint.text.split_whitespace().join(" ");
    Check {
        constraint,
        required: criterion.required,
        verdict,
        evidence: seen.join(", "),
        sources: sources.into_iter().unique().collect(),
    }
}

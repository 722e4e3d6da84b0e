//! The case for an event, as a person reads it.

use super::{
    graph,
    output::{self, printable},
    prose,
};
use crate::{
    library::{Explanation, Library},
    model::counted,
};
use anyhow::{Result, ensure};
use itertools::Itertools;
use std::io::Write;

/// A longer constraint is cut short.
const WIDEST: usize = 110;

fn cut(text: &str) -> String {
    let text = printable(text);
    if text.chars().count() > WIDEST { text.chars().take(WIDEST - 1).chain(['…']).collect() } else { text }
}

/// Explains an event with what is inferred about it or, given terms or another thing, only what is inferred.
pub fn run(
    library: &Library,
    wanted: &str,
    terms: &[String],
    brief: bool,
    json: bool,
    out: &mut dyn Write,
) -> Result<()> {
    let proofs = library.proofs(wanted, terms)?;
    let case = match library.explain(wanted) {
        Ok(case) if terms.is_empty() => case,
        Err(error) if terms.is_empty() && proofs.is_empty() => return Err(error),
        _ => {
            ensure!(
                !proofs.is_empty(),
                "no statement about {wanted} with {} is inferred or among your facts",
                terms.join(" and ")
            );
            return if json {
                output::json(out, &serde_json::json!({ "inferred": proofs }))
            } else {
                graph::proofs(out, &proofs, 0)
            };
        }
    };
    if json {
        let mut whole = serde_json::to_value(&case)?;
        whole["inferred"] = serde_json::to_value(proofs)?;
        return output::json(out, &whole);
    }
    let event = library.stored_story().event(&case.event.id)?;
    print(out, &case, &prose::line(&event, &library.settings().wording()?), !brief)?;
    if !proofs.is_empty() {
        writeln!(out, "\nYour facts about it, and what is inferred")?;
    }
    graph::proofs(out, &proofs, 1)
}

/// With `queries`, each source's SPARQL is shown too.
fn print(out: &mut dyn Write, case: &Explanation, heading: &str, queries: bool) -> Result<()> {
    let event = &case.event;
    writeln!(out, "{heading}")?;
    let place = [&event.place, &event.town, &event.country].into_iter().flatten().join(", ");
    let scores = event
        .plausibility
        .zip(event.confidence)
        .map(|(plausibility, confidence)| format!("{plausibility:.2} (confidence {:.0}%)", confidence * 100.0));
    for (name, value) in [
        ("id", event.id.clone()),
        ("class", event.types.join(" < ")),
        ("starts", event.start.clone().unwrap_or_default()),
        ("place", place),
        ("with", event.participants.join(", ")),
        ("conditions", case.conditions.join(", ")),
        ("credit", case.credits.join("; ")),
        ("plausibility", scores.unwrap_or_default()),
    ] {
        if !value.is_empty() {
            writeln!(out, "  {name:<13}{}", printable(&value))?;
        }
    }
    for leg in &case.legs {
        let (place, days) = ([&leg.town, &leg.country], [&leg.start, &leg.end]);
        let (place, days) = (
            place.into_iter().flatten().join(", "),
            days.iter().filter_map(|time| time.get(..10)).dedup().join(" to "),
        );
        writeln!(out, "  {:<13}{days}: {}, {}", "leg", printable(&place), counted(leg.photos, "photo"))?;
    }
    if !case.reasons.is_empty() {
        writeln!(out, "\nWhy it is an occasion")?;
        case.reasons.iter().try_for_each(|reason| writeln!(out, "  {}", printable(reason)))?;
    }
    match (event.confidence, case.checks.is_empty()) {
        (None, true) if event.is_occasion && event.types.first().is_some_and(|class| class != "Occasion") => {}
        (None, true) if !event.is_occasion => writeln!(out, "\nIt only holds the events or photos of one date.")?,
        (_, true) => writeln!(out, "\nNo class has enough evidence.")?,
        _ => writeln!(out, "\nConstraints")?,
    }
    for check in &case.checks {
        let verdict = if check.verdict == "unknown" {
            "unknown".to_owned()
        } else {
            format!("{} {:.2}", check.verdict, check.confidence)
        };
        writeln!(
            out,
            "  {verdict:<12}{} {}",
            if check.required { "requires" } else { "expects" },
            cut(&check.constraint)
        )?;
        if !check.sources.is_empty() {
            writeln!(
                out,
                "  {:<12}  {}from {}",
                "",
                check.evidence.iter().map(|seen| printable(seen) + ", ").join(""),
                check.sources.join(" and ")
            )?;
        }
    }
    for (rank, other) in case.alternatives.iter().enumerate() {
        let heading = if other.cancelled.is_some() {
            "cancelled"
        } else if rank == 0 {
            "runner-up"
        } else {
            "or"
        };
        let why = other.cancelled.clone().unwrap_or(format!(
            "plausibility {:.2}, confidence {:.0}%",
            other.plausibility,
            other.confidence * 100.0
        ));
        let venue = other.place.iter().map(|place| format!(" at {place}")).join("");
        writeln!(
            out,
            "{}  {heading:<12}{}",
            if rank == 0 { "\nAlternatives\n" } else { "" },
            printable(&format!("{}{venue}: {why}", other.class))
        )?;
    }
    for (rank, link) in case.sources.iter().enumerate() {
        writeln!(
            out,
            "{}  {:<12}{}: {} → {}",
            if rank == 0 { "\nSources, in the order asked\n" } else { "" },
            link.outcome,
            printable(&link.source),
            link.inputs.join(", "),
            link.outputs.join(", ")
        )?;
        for text in link
            .query
            .iter()
            .flat_map(|query| query.lines())
            .filter(|text| queries && !text.trim().is_empty() && !text.starts_with('#'))
        {
            writeln!(out, "  {:<12}  {}", "", printable(text))?;
        }
    }
    Ok(())
}

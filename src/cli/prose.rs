//! The story, explanations and summaries, as a person reads them.

use super::output::printable;
use crate::library::{EventFilter, EventView, Explanation, Library, OntologyReport, ScanSummary};
use anyhow::Result;
use itertools::Itertools;
use std::io::Write;

/// Below this confidence a tag is marked as a guess.
const DOUBTFUL: f64 = 0.5;
/// A story with more events than this is not printed whole.
const LONGEST_TREE: usize = 300;
/// Nor is one with more ordinary days than this.
const MOST_DAYS: usize = 14;
/// A longer constraint is cut short.
const WIDEST: usize = 110;

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "Visit to Musei Vaticani, 13:44–16:35, 6 photos".
fn line(event: &EventView) -> String {
    let clock = |time: &Option<String>| time.as_ref().and_then(|time| time.get(11..16)).map(String::from);
    let times =
        event.confidence.map(|_| [clock(&event.start), clock(&event.end)].into_iter().flatten().dedup().join("–"));
    let is_guess = event.confidence.is_some_and(|confidence| confidence < DOUBTFUL)
        && event.types.first().is_some_and(|class| class != "Miscellaneous");
    let with = (!event.participants.is_empty() && event.participants.len() <= 4)
        .then(|| format!("with {}", event.participants.join(", ")));
    let label = format!("{}{}", event.label, if is_guess { " (?)" } else { "" });
    printable(
        &[Some(label), times, Some(counted(event.photos, "photo")), with]
            .into_iter()
            .flatten()
            .filter(|part| !part.is_empty())
            .join(", "),
    )
}

/// The whole tree or, for a large library, only its occasions.
pub fn story(out: &mut dyn Write, library: &Library) -> Result<()> {
    let occasions = library.events(&EventFilter { occasions: true, ..EventFilter::default() })?;
    let outermost = occasions.iter().filter(|event| event.depth == 0).count();
    // One wedding is printed whole, however long it was.
    let longest = if outermost == 1 { LONGEST_TREE * 10 } else { LONGEST_TREE };
    let events =
        if library.has_more_events_than(longest) { None } else { Some(library.events(&EventFilter::default())?) };
    let ordinary = |events: &[EventView]| events.iter().filter(|event| event.depth == 0 && !event.is_occasion).count();
    if let Some(events) = events.filter(|events| ordinary(events) <= MOST_DAYS) {
        return tree(out, &events);
    }
    for event in &occasions {
        writeln!(out, "{}  {}{}", event.short_id(), "  ".repeat(event.depth), line(event))?;
    }
    Ok(writeln!(
        out,
        "{}. `photolore story ID` tells one, and `photolore events` also lists the ordinary days.",
        counted(occasions.len(), "occasion")
    )?)
}

/// Events in the order of the story, as a tree.
fn tree(out: &mut dyn Write, events: &[EventView]) -> Result<()> {
    // Read backwards, it is known at each event whether a sibling follows at each depth.
    let (mut follows, mut lines): (Vec<bool>, Vec<String>) = (Vec::new(), Vec::new());
    for event in events.iter().rev() {
        follows.resize(event.depth + 1, false);
        let branch = |depth: usize| match (depth == event.depth, follows[depth]) {
            (true, true) => "├─ ",
            (true, false) => "└─ ",
            (false, true) => "│  ",
            (false, false) => "   ",
        };
        lines.push((1..=event.depth).map(branch).collect::<String>() + &line(event));
        follows[event.depth] = true;
    }
    Ok(lines.iter().rev().try_for_each(|line| writeln!(out, "{line}"))?)
}

pub fn scan(summary: &ScanSummary) -> String {
    let counts = [
        (summary.unchanged, "unchanged"),
        (summary.moved, "moved"),
        (summary.missing, "not found, and kept until `photolore forget --missing`"),
    ];
    let more = counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!(", {count} {what}")).join("");
    let one = |reason: &str| {
        let forms = [("files and folders", "file or folder"), ("files that are", "file that is"), ("files", "file")];
        let forms = forms.into_iter().chain([("sidecars", "sidecar"), ("links", "link")]);
        forms.fold(reason.to_owned(), |reason, (many, one)| reason.replace(many, one))
    };
    let skipped = (summary.skipped.iter())
        .map(|(reason, &count)| format!("{count} {}", if count == 1 { one(reason) } else { reason.clone() }))
        .join(", ");
    format!(
        "Read {}{more}.{}",
        counted(summary.read, "file"),
        if skipped.is_empty() { skipped } else { format!(" Skipped {skipped}.") }
    )
}

fn cut(text: &str) -> String {
    let text = printable(text);
    if text.chars().count() > WIDEST { text.chars().take(WIDEST - 1).chain(['…']).collect() } else { text }
}

pub fn explanation(out: &mut dyn Write, case: &Explanation, queries: bool) -> Result<()> {
    let event = &case.event;
    writeln!(out, "{}", line(event))?;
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
    match (event.confidence, case.checks.is_empty()) {
        (None, _) => writeln!(out, "\nIt holds other events or was named by you, and was not ranked.")?,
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

pub fn ontology(out: &mut dyn Write, report: &OntologyReport, constraints: bool) -> Result<()> {
    writeln!(
        out,
        "{}: {} classes, {}",
        report.file.as_ref().unwrap_or(&report.name),
        report.classes,
        counted(report.constraints, "constraint")
    )?;
    report.occasion.iter().try_for_each(|occasion| writeln!(out, "{occasion}"))?;
    for (depth, class, texts) in &report.events {
        let indent = "  ".repeat(depth + 1);
        writeln!(out, "{indent}{class}")?;
        texts.iter().filter(|_| constraints).try_for_each(|text| writeln!(out, "{indent}    {}", printable(text)))?;
    }
    if !report.uninterpreted.is_empty() {
        writeln!(out, "{} kept in the graph but not interpreted:", counted(report.uninterpreted.len(), "axiom"))?;
    }
    for (kind, axioms) in report.uninterpreted.iter().into_group_map_by(|(kind, _)| kind).into_iter().sorted() {
        writeln!(out, "  {} {kind}", axioms.len())?;
        axioms.iter().try_for_each(|(_, text)| writeln!(out, "    {}", printable(text)))?;
    }
    Ok(())
}

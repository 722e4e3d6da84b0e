//! The story and the summaries of a scan and an ontology, as a person reads them.

use super::output::printable;
use crate::{
    library::{EventFilter, Library, OntologyReport, ScanSummary},
    model::counted,
    ontology::{Ontology, Phrase},
    site::words,
    story::{DOUBTFUL, StoredEvent},
};
use anyhow::Result;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use std::{cmp::Reverse, io::Write};

/// A story with more events than this is not printed whole.
const LONGEST_TREE: usize = 300;
/// Nor is one with more ordinary days than this.
const MOST_DAYS: usize = 14;
/// Undated events are summed up when more than this many follow the dated ones, or make up an undated occasion.
const MOST_STRAYS: usize = 3;
const MOST_UNDATED: usize = 60;
/// Their summary names this many classes.
const NAMED: usize = 4;

/// "Visit to Musei Vaticani, 13:44–16:35, 6 photos".
pub fn line(event: &StoredEvent, wording: &Ontology) -> String {
    let times = event.confidence.and(event.hours());
    let is_guess = event.confidence.is_some_and(|confidence| confidence < DOUBTFUL) && !event.is_miscellaneous();
    let with = (!event.participants.is_empty() && event.participants.len() <= 4)
        .then(|| wording.phrase(Phrase::WithPeople, &[("people", &event.participants.join(", "))]));
    let label = format!("{}{}", event.label, if is_guess { " (?)" } else { "" });
    printable(
        &[Some(label), times, Some(wording.counted(Phrase::Photos, event.photos, &[])), with]
            .into_iter()
            .flatten()
            .filter(|part| !part.is_empty())
            .join(", "),
    )
}

/// The whole tree or, for a large library, only its occasions.
pub fn story(out: &mut dyn Write, library: &Library) -> Result<()> {
    let (stored, wording) = (library.stored_story(), library.settings().wording()?);
    let occasions = stored.events(&EventFilter { occasions: true, ..EventFilter::default() })?;
    let outermost = occasions.iter().filter(|event| event.depth == 0).count();
    // One wedding is printed whole, however long it was.
    let longest = if outermost == 1 { LONGEST_TREE * 10 } else { LONGEST_TREE };
    let events =
        if stored.has_more_events_than(longest) { None } else { Some(stored.events(&EventFilter::default())?) };
    let ordinary =
        |events: &[StoredEvent]| events.iter().filter(|event| event.depth == 0 && !event.is_occasion()).count();
    if let Some(events) = events.filter(|events| ordinary(events) <= MOST_DAYS) {
        return tree(out, &lines(&events, &wording));
    }
    for event in &occasions {
        writeln!(out, "{}  {}{}", event.short_id(), "  ".repeat(event.depth), line(event, &wording))?;
    }
    Ok(writeln!(
        out,
        "{}. `photolore story ID` tells one, and `photolore events` also lists the ordinary days.",
        counted(occasions.len(), "occasion")
    )?)
}

/// Each event's depth and line. A run of undated events, which can be as long as a box of prints, has one between them.
fn lines(events: &[StoredEvent], wording: &Ontology) -> Vec<(usize, String)> {
    let parents = events.iter().filter_map(|event| event.parent.as_ref()).collect::<FxHashSet<_>>();
    let dated = events.iter().filter(|event| event.span.is_some()).filter_map(|event| event.parent.as_ref());
    let parents_of_dated = dated.collect::<FxHashSet<_>>();
    let is_stray = |event: &StoredEvent| {
        event.span.is_none() && !event.is_corrected && !event.is_occasion() && !parents.contains(&event.id)
    };
    let mut lines = Vec::new();
    for run in events.chunk_by(|a, b| is_stray(a) && is_stray(b) && a.parent == b.parent) {
        let follows_dated = run[0].parent.as_ref().is_none_or(|parent| parents_of_dated.contains(parent));
        if run.len() > if follows_dated { MOST_STRAYS } else { MOST_UNDATED } {
            lines.push((run[0].depth, undated(run)));
        } else {
            lines.extend(run.iter().map(|event| (event.depth, line(event, wording))));
        }
    }
    lines
}

/// "Undated, 57 photos: sightseeing 31, meal 12, show 5, flight 4, others 5".
fn undated(events: &[StoredEvent]) -> String {
    let class = |event: &StoredEvent| words(event.class().name()).to_lowercase();
    let sizes = events.iter().map(|event| (class(event), event.photos)).into_grouping_map().sum();
    let mut sizes = sizes.into_iter().sorted_by_key(|(class, size)| (Reverse(*size), class.clone())).collect_vec();
    let total = sizes.iter().map(|(_, size)| size).sum();
    if sizes.len() > NAMED + 1 {
        let rest = sizes.drain(NAMED..).map(|(_, size)| size).sum();
        sizes.push(("others".to_owned(), rest));
    }
    let sizes = sizes.iter().map(|(class, size)| format!("{class} {size}")).join(", ");
    printable(&format!("Undated, {}: {sizes}", counted(total, "photo")))
}

/// Lines with their depths, each before those below it, as a tree.
fn tree(out: &mut dyn Write, lines: &[(usize, String)]) -> Result<()> {
    // Read backwards, it is known at each line whether a sibling follows at each depth.
    let (mut follows, mut drawn): (Vec<bool>, Vec<String>) = (Vec::new(), Vec::new());
    for &(own, ref line) in lines.iter().rev() {
        follows.resize(own + 1, false);
        let branch = |depth: usize| match (depth == own, follows[depth]) {
            (true, true) => "├─ ",
            (true, false) => "└─ ",
            (false, true) => "│  ",
            (false, false) => "   ",
        };
        drawn.push((1..=own).map(branch).collect::<String>() + line);
        follows[own] = true;
    }
    Ok(drawn.iter().rev().try_for_each(|line| writeln!(out, "{line}"))?)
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
        writeln!(
            out,
            "{} not interpreted in finding events; queries use them as far as OWL 2 RL does:",
            counted(report.uninterpreted.len(), "axiom")
        )?;
    }
    for (kind, axioms) in report.uninterpreted.iter().into_group_map_by(|(kind, _)| kind).into_iter().sorted() {
        writeln!(out, "  {} {kind}", axioms.len())?;
        axioms.iter().try_for_each(|(_, text)| writeln!(out, "    {}", printable(text)))?;
    }
    Ok(())
}

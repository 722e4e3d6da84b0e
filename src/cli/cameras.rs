//! Clocks, enrichment and their measures, as printed.

use super::{
    output::{self, Format},
    progress::Terminal,
};
use crate::{
    library::{ClockView, Enriched, MatchingEvaluation},
    model::counted,
};
use anyhow::Result;
use itertools::Itertools;
use std::{io::Write, path::Path};

const CLOCK_COLUMNS: [(&str, &str); 8] = [
    ("occasion", "/occasion"),
    ("device", "/device"),
    ("photos", "/photos"),
    ("status", "/status"),
    ("offset_s", "/offset_s"),
    ("uncertainty_s", "/uncertainty_s"),
    ("basis", "/basis"),
    ("pairs", "/pairs"),
];
const MATCHING_COLUMNS: [(&str, &str); 9] = [
    ("sub_events", "/sub_events"),
    ("method", "/method"),
    ("threshold", "/threshold"),
    ("first_p", "/first/precision"),
    ("first_r", "/first/recall"),
    ("first_f1", "/first/f1"),
    ("mean_p", "/averaged/precision"),
    ("mean_r", "/averaged/recall"),
    ("mean_f1", "/averaged/f1"),
];
const ENRICHMENT_COLUMNS: [(&str, &str); 8] = [
    ("sub_events", "/sub_events"),
    ("a", "/a"),
    ("b", "/b"),
    ("added", "/added"),
    ("pos", "/pos"),
    ("pod", "/pod"),
    ("recall_before", "/cluster_recall_before"),
    ("recall_after", "/cluster_recall_after"),
];

/// No more moved clocks than this are named after a story.
const MOST_MOVED: usize = 20;

/// A line for each device and offset among some repaired clocks, and where to learn more.
pub fn moved_clocks(repaired: &[ClockView]) -> Vec<String> {
    let mut by_move = repaired.iter().into_group_map_by(|clock| (&clock.device, clock.offset_s));
    let moves = repaired.iter().filter_map(|clock| by_move.remove(&(&clock.device, clock.offset_s))).collect_vec();
    let line = |clocks: &Vec<&ClockView>| {
        let ClockView { device, offset, occasion, .. } = clocks[0];
        let photos = counted(clocks.iter().map(|clock| clock.photos).sum(), "photo");
        let more = if clocks.len() > 1 { format!(", and {} more", clocks.len() - 1) } else { String::new() };
        format!("Moved the clock of {device} by {offset} for {photos} ({occasion}{more}).")
    };
    let (earlier, latest) = moves.split_at(moves.len().saturating_sub(MOST_MOVED));
    let mut lines = latest.iter().map(line).collect_vec();
    if !earlier.is_empty() {
        lines.push(format!("Also moved {}.", counted(earlier.len(), "earlier clock")));
    }
    if !moves.is_empty() {
        lines.push("`photolore clocks` gives the evidence, and `photolore correct offset` overrules it.".to_owned());
    }
    lines
}

pub fn clocks(out: &mut dyn Write, format: Format, clocks: &[ClockView]) -> Result<()> {
    if format != Format::Table {
        return output::list(out, format, clocks, &CLOCK_COLUMNS);
    }
    // Every camera has an IMG_0001.jpg, so the folder is shown too.
    let name = |path: &String| Path::new(path).iter().tail(2).map(|part| part.display()).join("/");
    let row = |clock: &ClockView| {
        let pairs = clock.pairs.iter().take(1).map(|pair| pair.iter().map(name).join(" = ")).join(", ");
        let is_measured = !["cannot-tell", "no-clock"].contains(&clock.status.as_str());
        let offset =
            format!("{}{}", clock.offset, clock.uncertainty_s.iter().map(|seconds| format!(" ±{seconds} s")).join(""));
        vec![
            clock.device.clone(),
            clock.photos.to_string(),
            clock.status.replace('-', " "),
            if is_measured { offset } else { String::new() },
            clock.basis.join(", "),
            pairs,
        ]
    };
    for occasion in clocks.chunk_by(|a, b| a.occasion_id == b.occasion_id) {
        writeln!(out, "{}", output::printable(&occasion[0].occasion))?;
        output::table(
            out,
            &["device", "photos", "status", "offset", "evidence", "best pair"],
            occasion.iter().map(row),
        )?;
    }
    Ok(())
}

pub fn enriched(out: &mut dyn Write, format: Format, enriched: &Enriched, terminal: &Terminal) -> Result<()> {
    for (missing, kind) in
        [(enriched.missing_similar, "that the seed has"), (enriched.missing_different, "that it missed")]
    {
        if missing > 0 {
            terminal.note(&format!(
                "The other galleries are {missing} short of the photos asked for from sub-events {kind}."
            ));
        }
    }
    if format == Format::Json {
        return output::json(out, enriched);
    }
    output::list(
        out,
        format,
        &enriched.added,
        &[("time", "/time"), ("kind", "/kind"), ("path", "/path"), ("reason", "/reason")],
    )
}

pub fn evaluation(out: &mut dyn Write, format: Format, measures: &MatchingEvaluation) -> Result<()> {
    if format == Format::Json {
        return output::json(out, measures);
    }
    for (heading, rows) in [
        ("Matching at the usual or given thresholds", &measures.matching),
        ("\nMatching at thresholds fitted here", &measures.fitted),
    ] {
        writeln!(out, "{heading}")?;
        output::list(out, format, rows, &MATCHING_COLUMNS)?;
    }
    writeln!(out, "\nEnrichment of the first gallery")?;
    output::list(out, format, &measures.enrichment, &ENRICHMENT_COLUMNS)
}

//! Tables that a spreadsheet opens as text, and the table of a library's photos.

use super::{
    selection::{Selected, Selection},
    shareable::device_name,
};
use crate::{sources::privacy, story::Story, workspace::Workspace};
use anyhow::Result;
use itertools::Itertools;
use std::io::Write;

const COLUMNS: [&str; 17] = [
    "path",
    "time",
    "latitude",
    "longitude",
    "position_source",
    "occasion",
    "event",
    "class",
    "confidence",
    "place",
    "town",
    "country",
    "people",
    "keywords",
    "caption",
    "device",
    "event_id",
];

/// Writes a header and rows. No cell can become a formula.
pub fn csv(out: &mut dyn Write, header: &[&str], rows: impl IntoIterator<Item = Result<Vec<String>>>) -> Result<()> {
    // The crate's own error would hide a closed pipe, so lines are made in memory.
    let mut line = |cells: Vec<String>| {
        let mut writer = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
        writer.write_record(cells.iter().map(|cell| inert(cell)))?;
        anyhow::Ok(out.write_all(&writer.into_inner()?)?)
    };
    line(header.iter().map(ToString::to_string).collect())?;
    rows.into_iter().try_for_each(|row| line(row?))
}

/// A spreadsheet would run a cell that starts like a formula, and in many countries it starts one at each semicolon.
fn inert(cell: &str) -> String {
    let is_formula = |text: &str| {
        text.starts_with(['\t', '\r'])
            || (text.trim_start().starts_with(['=', '+', '-', '@']) && !text.parse().is_ok_and(f64::is_finite))
    };
    cell.split(';').map(|text| format!("{}{text}", if is_formula(text) { "'" } else { "" })).join(";")
}

/// Writes CSV with a row for each file, in true order.
pub fn export_csv(workspace: &Workspace, event: Option<&str>, out: &mut dyn Write) -> Result<()> {
    let selection = Selection::of(workspace, event)?;
    let all = selection.photos();
    let devices = Story::of(&workspace.graph).device_labels(all.iter().map(|selected| selected.primary))?;
    let files = all.iter().flat_map(|selected| selected.record.files.iter().map(move |file| (selected, &file.path)));
    let rows = files.map(|(selected, path)| {
        let device = selected.primary.settled.device.as_ref().map(|device| device_name(&devices[device]));
        Ok([path.to_string_lossy().into_owned()].into_iter().chain(cells(selected, device)).collect())
    });
    csv(out, &COLUMNS, rows)
}

/// A row's cells after the path.
fn cells(selected: &Selected, device: Option<String>) -> [String; 16] {
    let (photo, settled, event) = (&selected.record.photo, &selected.primary.settled, selected.events.last());
    let cells = [
        settled.time.map(|time| time.to_string()),
        settled.located.map(|located| format!("{:.6}", located.fix.position.latitude)),
        settled.located.map(|located| format!("{:.6}", located.fix.position.longitude)),
        settled.located.map(|located| located.source.to_string()),
        selected.events.iter().rfind(|event| event.is_occasion()).map(|event| event.label.clone()),
        event.map(|event| event.label.clone()),
        event.map(|event| event.class().name().to_owned()),
        event.and_then(|event| event.confidence).map(|confidence| confidence.to_string()),
        selected.events.iter().rev().find_map(|event| event.place.clone()),
        event.filter(|_| settled.located.is_some()).and_then(|event| event.town.clone()),
        event.filter(|_| settled.located.is_some()).and_then(|event| event.country.clone()),
        Some(photo.people.iter().filter_map(|name| privacy::name(name)).join("; ")),
        Some(photo.keywords.join("; ")),
        photo.caption.clone(),
        device,
        event.map(|event| event.id.as_str().to_owned()),
    ];
    cells.map(Option::unwrap_or_default)
}

//! CSV that a spreadsheet reads as data.

use anyhow::Result;
use itertools::Itertools;
use std::io::Write;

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

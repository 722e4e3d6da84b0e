//! Lists as aligned tables, JSON or CSV.

pub use crate::export::csv;

use anyhow::Result;
use clap::ValueEnum;
use comfy_table::{Table, presets::NOTHING};
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::Value;
use std::io::Write;

const ROWS_AT_ONCE: usize = 4096;

/// How to print a list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Json,
    Csv,
}

/// Text from files and maps must not drive the terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

pub fn json(out: &mut dyn Write, value: &impl Serialize) -> Result<()> {
    // As an I/O error, a closed pipe can be told from a failure.
    serde_json::to_writer_pretty(&mut *out, value).map_err(std::io::Error::from)?;
    Ok(writeln!(out)?)
}

pub fn table(out: &mut dyn Write, header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Result<()> {
    let mut table = Table::new();
    table.load_style(NOTHING).set_header(header);
    table.add_rows(rows.into_iter().map(|row| row.iter().map(|cell| printable(cell)).collect::<Vec<_>>()));
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    Ok(writeln!(out, "{}", table.trim_fmt())?)
}

/// Prints all of each item as JSON, or some of its fields, given as JSON pointers with their headings.
pub fn list<T: Serialize + Sync>(
    out: &mut dyn Write,
    format: Format,
    items: &[T],
    columns: &[(&str, &str)],
) -> Result<()> {
    let header: Vec<&str> = columns.iter().map(|(heading, _)| *heading).collect();
    let row = |item: &T| {
        let value = serde_json::to_value(item)?;
        anyhow::Ok(
            columns
                .iter()
                .map(|(_, pointer)| value.pointer(pointer).map(|value| cell(value, format)).unwrap_or_default())
                .collect::<Vec<_>>(),
        )
    };
    let rows = items.chunks(ROWS_AT_ONCE).flat_map(|items| items.par_iter().map(row).collect::<Vec<_>>());
    match format {
        Format::Json => json(out, &items),
        Format::Csv => csv(out, &header, rows),
        Format::Table => table(out, &header, rows.collect::<Result<Vec<_>>>()?),
    }
}

fn cell(value: &Value, format: Format) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(|item| cell(item, format)).join("; "),
        Value::Number(number) if format == Format::Table && number.is_f64() => {
            number.as_f64().map(|number| format!("{number:.3}")).unwrap_or_default()
        }
        other => other.to_string(),
    }
}

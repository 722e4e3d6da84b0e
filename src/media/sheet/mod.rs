//! Tables as spreadsheets save them: any separator, title rows, empty rows, decimal commas, local date spellings.

mod number;
mod stamp;

pub(super) use number::may_group;
pub use number::parse_number;
pub use stamp::Stamp;
pub(super) use stamp::{nanoseconds, parse_offset};

use super::Text;
use anyhow::{Context, Result, anyhow, bail};
use std::path::{Path, PathBuf};

/// The header must be among this many rows.
const HEADER_SEARCH: usize = 100;

/// A CSV file, split at its header row.
#[derive(Clone, Debug)]
pub struct Sheet {
    /// The rows above the header.
    pub preamble: Vec<Row>,
    /// The header's cells, trimmed and in lower case.
    pub headers: Vec<String>,
    /// The rows below the header, without empty rows and repeats of the header.
    pub rows: Vec<Row>,
    path: PathBuf,
    /// The marks, by name, that may group thousands in this table.
    doubtful: Vec<(char, &'static str)>,
}

/// One row that is not empty.
#[derive(Clone, Debug)]
pub struct Row {
    /// The line on which it starts, from 1.
    pub line: u64,
    /// The cells, trimmed.
    pub cells: Vec<String>,
}

impl Row {
    /// The cell's text, unless it is empty or missing.
    pub fn cell(&self, column: usize) -> Option<&str> {
        self.cells.get(column).map(String::as_str).filter(|text| !text.is_empty())
    }

    fn as_headers(&self) -> Vec<String> {
        self.cells.iter().map(|cell| cell.to_lowercase()).collect()
    }
}

impl Sheet {
    /// Reads a table whose header is the first row that `is_header` accepts. It is given trimmed, lower-case cells.
    pub fn read(path: &Path, is_header: impl Fn(&[String]) -> bool) -> Result<Self> {
        Self::parse(&Text::read(path)?, is_header)
    }

    /// The same from a file that has been read.
    pub fn parse(Text { path, content: text, .. }: &Text, is_header: impl Fn(&[String]) -> bool) -> Result<Self> {
        let (separator, index, headers) = [b'|', b'\t', b';', b',']
            .into_iter()
            .filter_map(|separator| {
                let mut candidates = rows(text, separator).take(HEADER_SEARCH).map(|row| row.as_headers()).enumerate();
                candidates.find(|(_, headers)| is_header(headers)).map(|(index, headers)| (separator, index, headers))
            })
            .max_by_key(|(_, _, headers)| headers.len())
            .with_context(|| format!("{}: no header row with the expected columns was found", path.display()))?;
        let mut all = rows(text, separator);
        let preamble = all.by_ref().take(index).collect();
        let repeats = |row: &Row| row.cells.iter().zip(&headers).all(|(cell, name)| cell.eq_ignore_ascii_case(name));
        let rows: Vec<_> = all.skip(1).filter(|row| !repeats(row)).collect();
        let shows = |mark| rows.iter().flat_map(|row| &row.cells).any(|cell| number::is_decimal(cell, mark));
        let (point, comma) = (shows('.'), shows(','));
        let doubts = [((',', "comma"), separator == b',' || (point && !comma)), (('.', "point"), comma && !point)];
        let doubtful = doubts.into_iter().filter_map(|(mark, is_doubtful)| is_doubtful.then_some(mark)).collect();
        Ok(Self { preamble, headers, rows, path: path.clone(), doubtful })
    }

    /// The column of the first of these lower-case names that the header has.
    pub fn column(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.headers.iter().position(|header| header == name))
    }

    /// The number in a cell, or `None` when the cell is empty.
    pub fn number(&self, row: &Row, column: usize) -> Result<Option<f64>> {
        let Some(text) = row.cell(column) else { return Ok(None) };
        if let Some((_, mark)) = self.doubtful.iter().find(|(mark, _)| may_group(text, *mark)) {
            bail!(
                "{}: the {mark} may mark decimals or thousands; save numbers with a decimal point and no other mark",
                self.locate(row, column)
            );
        }
        parse_number(text).map(Some).ok_or_else(|| anyhow!("{}: not a number", self.locate(row, column)))
    }

    /// A column's dates, one for each row, with `None` for a cell that is empty or holds no date.
    /// A date that can be read only one way settles the order of day and month for the whole column.
    pub fn dates(&self, column: usize) -> Result<Vec<Option<Stamp>>> {
        let readings: Vec<_> =
            self.rows.iter().map(|row| row.cell(column).map_or([None; 2], Stamp::readings)).collect();
        let shown = |order: usize| readings.iter().any(|both| both[order].is_some() && both[1 - order].is_none());
        let (day_first, month_first) = (shown(0), shown(1));
        let settle = |(both, row): (&[Option<Stamp>; 2], &Row)| match *both {
            [Some(a), Some(b)] if a != b && day_first == month_first => bail!(
                "{}: the date may be {} or {}; save dates as year-month-day",
                self.locate(row, column),
                a.date,
                b.date
            ),
            [a, b] => Ok(if month_first { b.or(a) } else { a.or(b) }),
        };
        readings.iter().zip(&self.rows).map(settle).collect()
    }

    /// Names a cell and its value, to start a message about it.
    pub fn locate(&self, row: &Row, column: usize) -> String {
        let (header, value) = (self.headers.get(column).map_or("", String::as_str), row.cell(column).unwrap_or(""));
        format!("{}, line {}, {header} \"{value:.80}\"", self.path.display(), row.line)
    }
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    // Reading valid text from memory with rows of any length cannot fail.
    let rows = reader.into_records().map_while(Result::ok).map(move |record| {
        // The reader's position lies before the line ends that it skips.
        let (start, line) = record.position().map_or((0, 1), |position| (position.byte() as usize, position.line()));
        let skipped = text.as_bytes()[start..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n'));
        let line = line + skipped.filter(|&&byte| byte == b'\n').count() as u64;
        Row { line, cells: record.iter().map(|cell| cell.trim().to_owned()).collect() }
    });
    rows.filter(|row| row.cells.iter().any(|cell| !cell.is_empty()))
}

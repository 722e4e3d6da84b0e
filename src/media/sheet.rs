//! Tables as spreadsheets save them: any separator, title rows, empty rows, decimal commas, local date spellings.

use anyhow::{Context, Result, anyhow, bail};
use chrono::{FixedOffset, NaiveDate, NaiveDateTime, NaiveTime};
use std::{
    fmt,
    path::{Path, PathBuf},
};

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
    /// Whether some bytes were not text in UTF-8 or UTF-16, and were replaced.
    pub undecodable: bool,
    path: PathBuf,
    separator: u8,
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

/// A date, with as much of a time and an offset as its text gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    /// The day.
    pub date: NaiveDate,
    /// The time of day.
    pub time: Option<NaiveTime>,
    /// The offset from UTC.
    pub offset: Option<FixedOffset>,
}

impl Stamp {
    /// The wall clock, with midnight for a bare day.
    pub fn wall(self) -> NaiveDateTime {
        self.date.and_time(self.time.unwrap_or_default())
    }

    /// Reads a date in the one way that it can be read: ISO 8601, EXIF, with a month's name, or with a day past 12.
    pub fn parse(text: &str) -> Option<Self> {
        match Self::readings(text) {
            [Some(a), Some(b)] => (a == b).then_some(a),
            [a, b] => a.or(b),
        }
    }

    /// The text read with the day first and with the month first.
    fn readings(text: &str) -> [Option<Self>; 2] {
        let Some(([a, b, c], rest)) = date_fields(text.trim()) else { return [None; 2] };
        let Some((time, offset)) = clock(rest) else { return [None; 2] };
        let stamp = |year: &str, month: &str, day: &str| {
            let year = match (year.len(), year.parse().ok()?) {
                (4, year) => year,
                (2, year @ 70..) => 1900 + year,
                (2, year) => 2000 + year,
                _ => return None,
            };
            let date = NaiveDate::from_ymd_opt(year, month_number(month)?, day.parse().ok()?)?;
            Some(Self { date, time, offset })
        };
        if a.len() == 4 && a.parse::<u32>().is_ok() {
            [stamp(a, b, c); 2]
        } else if text.trim()[a.len()..].starts_with('.') {
            // No country writes the month first between dots.
            [stamp(c, b, a); 2]
        } else {
            [stamp(c, b, a), stamp(c, a, b)]
        }
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.date)?;
        self.time.map_or(Ok(()), |time| write!(f, "T{time}"))?;
        self.offset.map_or(Ok(()), |offset| write!(f, "{offset}"))
    }
}

fn month_number(text: &str) -> Option<u32> {
    text.parse().ok().or_else(|| Some(text.parse::<chrono::Month>().ok()?.number_from_month()))
}

/// The three fields of a leading date, and what follows them.
fn date_fields(text: &str) -> Option<([&str; 3], &str)> {
    if text.bytes().take_while(u8::is_ascii_digit).count() == 8 {
        return Some(([&text[..4], &text[4..6], &text[6..8]], &text[8..]));
    }
    let (mut fields, mut rest) = ([""; 3], text);
    for field in &mut fields {
        rest = rest.trim_start_matches([' ', '-', '/', '.', ':', ',']);
        let numeric = rest.bytes().next()?.is_ascii_digit();
        let end = rest.find(|c: char| if numeric { !c.is_ascii_digit() } else { !c.is_ascii_alphabetic() });
        (*field, rest) = rest.split_at(end.unwrap_or(rest.len()));
    }
    Some((fields, rest))
}

/// What follows a date: nothing, or a time with an optional AM or PM and an optional offset.
fn clock(text: &str) -> Option<(Option<NaiveTime>, Option<FixedOffset>)> {
    let text = text.trim_start_matches(['T', ' ', ',', '_', ':']).trim_end_matches("DST").trim();
    if text.is_empty() {
        return Some((None, None));
    }
    let (digits, rest) = text.split_at(text.find(|c| !matches!(c, '0'..='9' | ':' | '.' | ',')).unwrap_or(text.len()));
    let (whole, fraction) = digits.split_once(['.', ',']).unwrap_or((digits, ""));
    let parts: Vec<&str> = if whole.len() == 6 && !whole.contains(':') {
        vec![&whole[..2], &whole[2..4], &whole[4..]]
    } else {
        whole.split(':').collect()
    };
    let (mut hour, minute, second): (u32, _, _) = match parts[..] {
        [h, m] => (h.parse().ok()?, m.parse().ok()?, 0),
        [h, m, s] => (h.parse().ok()?, m.parse().ok()?, s.parse().ok()?),
        _ => return None,
    };
    let mut rest = rest.trim();
    for (half, base) in [("am", 0), ("pm", 12)] {
        if rest.get(..2).is_some_and(|start| start.eq_ignore_ascii_case(half)) {
            (hour, rest) = (hour % 12 + base, rest[2..].trim());
        }
    }
    let time = NaiveTime::from_hms_nano_opt(hour, minute, second, nanoseconds(fraction)?)?;
    Some((Some(time), if rest.is_empty() { None } else { Some(parse_offset(rest)?) }))
}

/// The digits after a second's decimal point, as nanoseconds.
pub fn nanoseconds(digits: &str) -> Option<u32> {
    digits.chars().chain(std::iter::repeat('0')).take(9).try_fold(0, |sum, c| Some(sum * 10 + c.to_digit(10)?))
}

/// Reads `Z`, `UTC`, `+02:00`, `+0200`, `+2` and the like, up to the 14 hours that zones reach.
pub fn parse_offset(text: &str) -> Option<FixedOffset> {
    let text = text.trim();
    let rest = ["Z", "UTC", "GMT"].iter().find_map(|name| text.strip_prefix(name));
    if rest == Some("") {
        return FixedOffset::east_opt(0);
    }
    let text = rest.unwrap_or(text);
    let (sign, digits) = text.strip_prefix(['-', '−']).map_or((1, text.trim_start_matches('+')), |rest| (-1, rest));
    let (hours, minutes) = match digits.split_once(':') {
        Some((hours, rest)) => (hours, rest.split(':').next()?),
        None if digits.len() == 4 => digits.split_at_checked(2)?,
        None => (digits, "0"),
    };
    let (hours, minutes) = (hours.parse::<u8>().ok()?, minutes.parse::<u8>().ok()?);
    let total = i32::from(hours) * 60 + i32::from(minutes);
    FixedOffset::east_opt(sign * total * 60).filter(|_| minutes < 60 && total <= 14 * 60)
}

/// Reads a finite number with a decimal point or comma. Where it has both, the first one groups thousands.
pub fn parse_number(text: &str) -> Option<f64> {
    let finite = |text: &str| text.parse().ok().filter(|number: &f64| number.is_finite());
    finite(text).or_else(|| {
        let text = text.replace([' ', '\u{a0}', '\u{202f}', '\''], "").replace('−', "-");
        let comma_is_decimal = text.rfind(',') > text.rfind('.') && text.matches(',').count() == 1;
        finite(&if comma_is_decimal { text.replace('.', "").replace(',', ".") } else { text.replace(',', "") })
    })
}

impl Sheet {
    /// Reads a table whose header is the first row that `is_header` accepts. It is given trimmed, lower-case cells.
    pub fn read(path: &Path, is_header: impl Fn(&[String]) -> bool) -> Result<Self> {
        let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let (text, _, undecodable) = encoding_rs::UTF_8.decode(&bytes);
        let (separator, index, headers) = [b'|', b'\t', b';', b',']
            .into_iter()
            .filter_map(|separator| {
                let mut candidates = rows(&text, separator).take(HEADER_SEARCH).map(|row| row.as_headers()).enumerate();
                candidates.find(|(_, headers)| is_header(headers)).map(|(index, headers)| (separator, index, headers))
            })
            .max_by_key(|(_, _, headers)| headers.len())
            .with_context(|| format!("{}: no header row with the expected columns was found", path.display()))?;
        let mut all = rows(&text, separator);
        let preamble = all.by_ref().take(index).collect();
        let repeats = |row: &Row| row.cells.iter().zip(&headers).all(|(cell, name)| cell.eq_ignore_ascii_case(name));
        let rows = all.skip(1).filter(|row| !repeats(row)).collect();
        Ok(Self { preamble, headers, rows, undecodable, path: path.to_owned(), separator })
    }

    /// The column of the first of these lower-case names that the header has.
    pub fn column(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.headers.iter().position(|header| header == name))
    }

    /// The number in a cell, or `None` when the cell is empty.
    pub fn number(&self, row: &Row, column: usize) -> Result<Option<f64>> {
        let Some(text) = row.cell(column) else { return Ok(None) };
        let grouped = text.split_once(',').is_some_and(|(whole, rest)| {
            matches!(whole.trim_start_matches('-').parse(), Ok(1..1000)) && rest.len() == 3 && !rest.contains('.')
        });
        if grouped && self.separator == b',' {
            bail!("{}: the comma may mark decimals or thousands; save numbers with a point", self.locate(row, column));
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

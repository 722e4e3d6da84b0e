//! Weather as CSV. Open-Meteo writes a table of places and then one for each series; Meteostat writes one table.

use super::series::{self, Column};
use super::{Provider, Reading, Station, Weather};
use crate::media::Text;
use crate::media::sheet::{Row, Sheet, Stamp, parse_number};
use crate::model::{Instant, Position};
use anyhow::{Context, Result, ensure};
use chrono::{FixedOffset, NaiveDate, Offset, TimeDelta, Utc};
use std::collections::BTreeMap;

/// The columns of Meteostat's hourly and daily bulk files, which have no header.
const BULK: [&[&str]; 2] = [
    &["date", "hour", "temp", "dwpt", "rhum", "prcp", "snow", "wdir", "wspd", "wpgt", "pres", "tsun", "coco"],
    &["date", "tavg", "tmin", "tmax", "prcp", "snow", "wdir", "wspd", "wpgt", "pres", "tsun"],
];
/// Open-Meteo and Meteostat's tools write these where a value is missing.
const MISSING: [&str; 5] = ["nan", "na", "<na>", "n/a", "null"];

/// Whether the start of a file, in lower case, is such a table.
pub(super) fn recognises(head: &str) -> bool {
    let first_row: Vec<_> = head.lines().next().unwrap_or_default().split(',').map(str::to_owned).collect();
    ["utc_offset_seconds", "temperature_2m"].iter().any(|name| head.contains(name))
        || (head.contains("prcp") && head.contains("wspd"))
        || bulk_columns(&first_row).is_some()
}

fn is_header(cells: &[String]) -> bool {
    cells.len() > 1 && cells.iter().any(|cell| ["time", "date", "year"].iter().any(|n| cell.eq_ignore_ascii_case(n)))
}

/// The column names for a row of a bulk file.
fn bulk_columns(cells: &[String]) -> Option<&'static [&'static str]> {
    let (date, values) = cells.split_first()?;
    let numeric = values.iter().all(|cell| cell.is_empty() || parse_number(cell).is_some());
    BULK.into_iter().find(|names| names.len() == cells.len() && numeric && Stamp::parse(date).is_some())
}

pub(super) fn read(text: &Text) -> Result<Weather> {
    let mut sheet = Sheet::parse(text, |cells| is_header(cells) || bulk_columns(cells).is_some())?;
    let mut rows = std::mem::take(&mut sheet.rows);
    if let Some(names) = bulk_columns(&sheet.headers) {
        let cells = std::mem::replace(&mut sheet.headers, names.iter().map(|&name| name.into()).collect());
        rows.insert(0, Row { line: sheet.preamble.last().map_or(1, |row| row.line + 1), cells });
    }
    let provider = if sheet.column(&["prcp"]).is_some() { Provider::Meteostat } else { Provider::OpenMeteo };
    let places = places(&sheet)?;
    sheet.preamble.clear();
    let (mut readings, mut warnings) = (BTreeMap::<String, Vec<Reading>>::new(), Vec::new());
    for mut section in rows.chunk_by(|_, next| !is_header(&next.cells)) {
        if is_header(&section[0].cells) {
            sheet.headers = section[0].cells.iter().map(|cell| cell.to_lowercase()).collect();
            section = &section[1..];
        }
        let mut by_place: BTreeMap<String, Vec<Row>> = BTreeMap::new();
        for row in section {
            by_place.entry(place_id(&sheet, row)).or_default().push(row.clone());
        }
        for (id, rows) in by_place {
            let offset = places.get(&id).map_or(Utc.fix(), |place| place.1);
            sheet.rows = rows;
            readings.entry(id).or_default().extend(section_readings(&mut sheet, offset, &mut warnings)?);
        }
    }
    let station = |(id, readings)| Station {
        position: places.get::<String>(&id).and_then(|place| place.0),
        readings: series::merged(readings),
    };
    Ok(Weather { stations: readings.into_iter().map(station).collect(), provider, warnings })
}

fn place_id(sheet: &Sheet, row: &Row) -> String {
    sheet.column(&["location_id", "station"]).and_then(|column| row.cell(column)).unwrap_or_default().to_owned()
}

/// The position and offset of each place in the table above the header.
fn places(sheet: &Sheet) -> Result<BTreeMap<String, (Option<Position>, FixedOffset)>> {
    let has_latitude = |row: &&Row| row.cells.iter().any(|cell| cell.eq_ignore_ascii_case("latitude"));
    let mut rows = sheet.preamble.iter().skip_while(|row| !has_latitude(row));
    let mut table = sheet.clone();
    table.headers = rows.next().iter().flat_map(|row| &row.cells).map(|cell| cell.to_lowercase()).collect();
    let place = |row| {
        let number = |name| table.column(&[name]).map_or(Ok(None), |column| table.number(row, column));
        let position = number("latitude")?.zip(number("longitude")?).and_then(|(y, x)| Position::new(y, x));
        let offset = FixedOffset::east_opt(number("utc_offset_seconds")?.unwrap_or(0.0) as i32);
        let offset = offset.with_context(|| format!("{}: the offset is out of range", table.locate(row, 0)))?;
        Ok((place_id(&table, row), (position, offset)))
    };
    let is_title = |row: &Row| row.cells.iter().all(|cell| parse_number(cell).is_none());
    rows.filter(|row| !is_title(row)).map(place).collect()
}

/// The readings in rows that share a header and a place.
fn section_readings(sheet: &mut Sheet, offset: FixedOffset, warnings: &mut Vec<String>) -> Result<Vec<Reading>> {
    let cells = sheet.rows.iter_mut().flat_map(|row| &mut row.cells);
    cells.filter(|cell| MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word))).for_each(String::clear);
    let column = sheet.column(&["date", "time", "year"]).context("a table has no time column")?;
    let times = times(sheet, column, offset)?;
    let mut untimed = sheet.rows.iter().zip(&times).filter(|(_, time)| time.is_none());
    if let Some((row, _)) = untimed.next() {
        let (cell, count) = (sheet.locate(row, column), untimed.count() + 1);
        ensure!(count < times.len() || count == 1, "{cell}: not a time");
        warnings.push(format!("{cell}: not a time; rows left out: {count}"));
    }
    let mut columns = Vec::new();
    for (index, header) in sheet.headers.iter().enumerate() {
        let (name, unit) = header.split_once('(').map_or((header.as_str(), None), |(n, u)| (n, u.strip_suffix(')')));
        let value = |(row, time): (_, &Option<_>)| if time.is_some() { sheet.number(row, index) } else { Ok(None) };
        columns.extend(Column::new(name.trim(), unit, || sheet.rows.iter().zip(&times).map(value).collect())?);
    }
    let is_daily =
        |header: &String| ["_max", "_min", "_mean", "_sum", "tavg", "tmax"].iter().any(|n| header.contains(n));
    let all_dates = sheet.column(&["hour"]).is_none()
        && sheet.rows.iter().all(|row| row.cell(column).and_then(Stamp::parse).is_some_and(|at| at.time.is_none()));
    let step = match sheet.column(&["prcp"]) {
        _ if all_dates || sheet.headers.iter().any(is_daily) => TimeDelta::days(1),
        // Meteostat's sums are of one hour even where a station reports less often.
        Some(_) => TimeDelta::hours(1),
        None => series::step(&times),
    };
    Ok(series::readings(&times, step, &columns))
}

/// Each row's time: a date, Unix time, or year, month and day, with any hour that has a column of its own.
fn times(sheet: &Sheet, column: usize, offset: FixedOffset) -> Result<Vec<Option<Instant>>> {
    let [year, month, day, hour] = ["year", "month", "day", "hour"].map(|name| sheet.column(&[name]));
    let time = |(row, stamp): (&Row, Option<Stamp>)| {
        let whole = |column: Option<usize>| parse_number(row.cell(column?)?)?.to_string().parse::<u16>().ok();
        let wall = match stamp {
            Some(stamp) => stamp.instant(offset).naive_utc(),
            None if year == Some(column) => {
                NaiveDate::from_ymd_opt(whole(year)?.into(), whole(month)?.into(), whole(day)?.into())?.into()
            }
            None => return series::unix_time(row.cell(column).filter(|text| text.len() > 5)?.parse().ok()?),
        };
        let hours = if hour.is_some() { whole(hour).filter(|&hour| hour <= 24)? } else { 0 };
        Some(wall.and_utc() + TimeDelta::hours(hours.into()))
    };
    Ok(sheet.rows.iter().zip(sheet.dates(column)?).map(time).collect())
}

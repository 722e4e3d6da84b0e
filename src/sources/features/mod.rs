//! A user's own data, as CSV or GeoJSON: things with a place, a time or both.

#[cfg(test)]
mod tests;

use super::when::When;
use crate::graph::terms::read_geometry;
use crate::media::sheet::{Row, Sheet, Stamp, parse_number};
use crate::media::{Text, extension};
use anyhow::{Context, Result, bail, ensure};
use chrono::{DateTime, FixedOffset, NaiveDate, TimeDelta};
use geo::{CoordsIter, Geometry, Point};
use geojson::GeoJson;
use heck::ToSnakeCase;
use serde_json::Value;
use std::path::Path;

const LATITUDE: &[&str] = &["latitude", "lat"];
const LONGITUDE: &[&str] = &["longitude", "lon", "lng"];
const WKT: &[&str] = &["wkt"];
/// In the order that [`when`] takes them.
const TIMES: [&str; 4] = ["date", "time", "start", "end"];

/// One row or GeoJSON feature.
#[derive(Clone, Debug, PartialEq)]
pub struct Feature {
    /// Where it is, with x as longitude.
    pub geometry: Option<Geometry>,
    /// When it holds.
    pub when: Option<When>,
    /// Everything else that is not empty, sorted by name. Names are in lower snake case.
    pub properties: Vec<(String, Property)>,
}

/// The value of a property.
#[derive(Clone, Debug, PartialEq)]
pub enum Property {
    /// A JSON number, or a cell in a column that holds only numbers.
    Number(f64),
    /// Anything else.
    Text(String),
}

/// Whether a file that starts with `head` is GeoJSON, or a table with places or times.
pub fn recognises(path: &Path, head: &[u8]) -> bool {
    let text = Text::decode(path, head).content;
    match extension(path).as_str() {
        "geojson" => true,
        "json" => text.contains("\"FeatureCollection\"") || text.contains("\"Feature\""),
        "csv" | "tsv" => text.split([',', ';', '\t', '|', '\n']).any(|cell| is_reserved(&cell.to_snake_case())),
        _ => false,
    }
}

/// Reads GeoJSON or CSV, as the extension says.
pub fn read(text: &Text) -> Result<Vec<Feature>> {
    let path = &text.path;
    if !matches!(extension(path).as_str(), "json" | "geojson") {
        return read_table(text);
    }
    let json = text.content.parse();
    let features = match json.with_context(|| format!("{}: not valid GeoJSON", path.display()))? {
        GeoJson::FeatureCollection(collection) => collection.features,
        GeoJson::Feature(feature) => vec![feature],
        GeoJson::Geometry(geometry) => vec![geometry.into()],
    };
    let convert = |(feature, n)| from_json(feature).with_context(|| format!("{}, feature {n}", path.display()));
    features.into_iter().zip(1..).map(convert).collect()
}

fn is_reserved(name: &str) -> bool {
    [LATITUDE, LONGITUDE, WKT, &TIMES].iter().any(|names| names.contains(&name))
}

fn read_table(text: &Text) -> Result<Vec<Feature>> {
    let is_header = |cells: &[String]| cells.iter().any(|cell| is_reserved(&cell.to_snake_case()));
    // A table that is looked up by a key has neither places nor times. A title above it fills only one cell.
    let is_wide = |cells: &[String]| cells.iter().filter(|cell| !cell.is_empty()).count() > 1;
    let mut sheet = Sheet::parse(text, is_header).or_else(|_| Sheet::parse(text, is_wide))?;
    sheet.headers = sheet.headers.iter().map(|header| header.to_snake_case()).collect();
    // Whole columns settle whether the day or the month comes first.
    let mut times = Vec::new();
    for name in TIMES {
        times.push(sheet.column(&[name]).map(|column| sheet.dates(column).map(|dates| (column, dates))).transpose()?);
    }
    // A leading zero or plus sign marks a code, such as a postcode or a telephone number.
    let is_number =
        |text: &str| !matches!(text.as_bytes(), [b'+', ..] | [b'0', b'0'..=b'9', ..]) && parse_number(text).is_some();
    let is_numeric = |column| sheet.rows.iter().filter_map(|row| row.cell(column)).all(is_number);
    let others = sheet.headers.iter().enumerate().filter(|(_, name)| !name.is_empty() && !is_reserved(name));
    let others: Vec<_> = others.map(|(column, name)| (column, name, is_numeric(column))).collect();

    let feature = |(index, row): (usize, &Row)| {
        let mut properties = Vec::new();
        for &(column, name, numeric) in &others {
            let text = || row.cell(column).map(|text| Property::Text(text.into()));
            let value = if numeric { sheet.number(row, column)?.map(Property::Number) } else { text() };
            properties.extend(value.map(|value| (name.clone(), value)));
        }
        let times = std::array::from_fn(|role| {
            let (column, dates) = times[role].as_ref()?;
            Some((row.cell(*column)?, dates[index]))
        });
        let cell = |names: &[&str]| row.cell(sheet.column(names)?);
        assemble(None, cell, times, properties).with_context(|| format!("{}, line {}", text.path.display(), row.line))
    };
    sheet.rows.iter().enumerate().map(feature).collect()
}

fn from_json(feature: geojson::Feature) -> Result<Feature> {
    let (mut reserved, mut properties) = (Vec::new(), Vec::new());
    for (name, value) in feature.properties.into_iter().flatten() {
        let name = name.to_snake_case();
        let text = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned());
        match value {
            Value::Null => {}
            _ if text.is_empty() || name.is_empty() => {}
            _ if is_reserved(&name) => reserved.push((name, text)),
            _ => properties.push((name, value.as_f64().map_or(Property::Text(text), Property::Number))),
        }
    }
    let field = |names: &[&str]| reserved.iter().find(|(name, _)| names.contains(&&**name)).map(|(_, text)| &**text);
    let times = TIMES.map(|name| field(&[name]).map(|text| (text, Stamp::parse(text))));
    assemble(feature.geometry.map(Geometry::try_from).transpose()?, field, times, properties)
}

/// A time as written, and as read if it includes a date.
type Written<'a> = Option<(&'a str, Option<Stamp>)>;

fn assemble<'a>(
    geometry: Option<Geometry>,
    field: impl Fn(&[&str]) -> Option<&'a str>,
    times: [Written; 4],
    mut properties: Vec<(String, Property)>,
) -> Result<Feature> {
    let degrees = |text: &str| {
        parse_number(text.trim_end_matches('°')).with_context(|| format!("\"{text:.40}\" is not in decimal degrees"))
    };
    let geometry = match (geometry, field(WKT), field(LATITUDE), field(LONGITUDE)) {
        (Some(geometry), ..) => Some(geometry),
        (_, Some(text), ..) => Some(read_geometry(text)?),
        (_, _, Some(latitude), Some(longitude)) => Some(Point::new(degrees(longitude)?, degrees(latitude)?).into()),
        (_, _, None, None) => None,
        _ => bail!("it has only one of latitude and longitude"),
    };
    let mut corners = geometry.iter().flat_map(CoordsIter::coords_iter);
    if let Some(corner) = corners.find(|corner| !(corner.x.abs() <= 180.0 && corner.y.abs() <= 90.0)) {
        bail!("latitude {} and longitude {} are out of range; use WGS 84 degrees", corner.y, corner.x);
    }
    drop(corners);
    properties.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(Feature { geometry, when: when(times)?, properties })
}

/// A bare time of day falls on the row's date, and a bare date as an end includes that day.
fn when([date, time, start, end]: [Written; 4]) -> Result<Option<When>> {
    let stamp = |written: Written, day: Option<NaiveDate>| {
        let read = |(text, stamp): (&str, Option<Stamp>)| {
            let stamp = stamp.or_else(|| Stamp::parse(&format!("{} {text}", day?)));
            stamp.with_context(|| format!("\"{text:.40}\" is not a clear date; write it as 2024-05-31 18:30"))
        };
        written.map(read).transpose()
    };
    let date = stamp(date, None)?;
    let Some(first) = stamp(start.or(time), date.map(|date| date.date))?.or(date) else {
        ensure!(end.is_none(), "it has an end but no start");
        return Ok(None);
    };
    let last = stamp(end, Some(first.date))?.unwrap_or(first);
    let overnight = end.is_some_and(|(_, dated)| dated.is_none()) && last.wall() < first.wall();
    let until = last.wall() + TimeDelta::days((overnight || last.time.is_none()).into());
    let zoned = |wall, offset: FixedOffset| DateTime::from_naive_utc_and_offset(wall - offset, offset);
    let (when, ordered) = match first.offset.or(last.offset) {
        _ if first.time.or(last.time).is_none() => {
            (When::AllDay { first: first.date, last: last.date }, first.date <= last.date)
        }
        None => (When::Floating { start: first.wall(), end: until }, first.wall() <= until),
        Some(offset) => {
            let (start, end) = (zoned(first.wall(), offset), zoned(until, last.offset.unwrap_or(offset)));
            (When::Zoned { start, end }, start <= end)
        }
    };
    ensure!(ordered, "it ends before it starts");
    Ok(Some(when))
}

//! Columns of numbers under the providers' names and units, turned into readings.

use super::{Code, Reading};
use crate::model::{Instant, Interval};
use anyhow::{Result, bail};
use chrono::{DateTime, Datelike, TimeDelta};

/// What a column measures.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Quantity {
    Temperature,
    Lowest,
    Highest,
    Precipitation,
    Wind,
    Cloud,
    Wmo,
    Meteostat,
}

/// Column names without their underscores, the better first, each with the unit meant where the file gives none.
const VARIABLES: [(Quantity, &str, &[&str]); 9] = [
    (Quantity::Temperature, "c", &["temperature2m", "temperature2mmean", "temp", "tavg"]),
    (Quantity::Lowest, "c", &["temperature2mmin", "tmin"]),
    (Quantity::Highest, "c", &["temperature2mmax", "tmax"]),
    (Quantity::Precipitation, "mm", &["precipitation", "precipitationsum", "prcp", "rain", "rainsum"]),
    (Quantity::Wind, "km/h", &["windspeed10m", "windspeed10mmean", "wspd", "windspeed10mmax"]),
    (Quantity::Cloud, "%", &["cloudcover", "cloudcovermean"]),
    (Quantity::Cloud, "okta", &["cldc"]),
    (Quantity::Wmo, "", &["weathercode"]),
    (Quantity::Meteostat, "", &["coco"]),
];

/// A known variable's values, in the units of a [`Reading`].
pub(super) struct Column {
    quantity: Quantity,
    preference: usize,
    values: Vec<Option<f64>>,
}

impl Column {
    /// `None` for a variable that is not used, whose values are then never read.
    pub fn new(
        name: &str,
        unit: Option<&str>,
        values: impl FnOnce() -> Result<Vec<Option<f64>>>,
    ) -> Result<Option<Self>> {
        let key = name.replace(['_', ' '], "");
        let known = VARIABLES
            .iter()
            .find_map(|&(quantity, usual, names)| Some((quantity, usual, names.iter().position(|&name| name == key)?)));
        let Some((quantity, usual, preference)) = known else { return Ok(None) };
        let unit = unit.unwrap_or(usual);
        // The degree sign is often mangled, and adds nothing.
        let plain: String = unit.chars().filter(char::is_ascii).collect();
        let (zero, scale) = match (usual, plain.trim().to_lowercase().as_str()) {
            ("", _) | ("c", "c") | ("mm", "mm") | ("km/h", "m/s") => (0.0, 1.0),
            ("c", "f") => (32.0, 5.0 / 9.0),
            ("mm", "inch" | "in") => (0.0, 25.4),
            ("km/h", "km/h") => (0.0, 1.0 / 3.6),
            ("km/h", "mp/h" | "mph") => (0.0, 0.44704),
            ("km/h", "kn") => (0.0, 1852.0 / 3600.0),
            ("%", "%") => (0.0, 0.01),
            ("okta", "okta") => (0.0, 0.125),
            _ => bail!("the unit \"{unit:.20}\" of {name} is unknown"),
        };
        let values = values()?.into_iter().map(|value| Some((value? - zero) * scale)).collect();
        Ok(Some(Self { quantity, preference, values }))
    }
}

/// Seconds since 1970, within the years that can be written.
pub(super) fn unix_time(seconds: i64) -> Option<Instant> {
    DateTime::from_timestamp(seconds, 0).filter(|time| (1..=9999).contains(&time.year()))
}

/// The time between the records of a regular series, which is an hour unless they show otherwise.
pub(super) fn step(times: &[Option<Instant>]) -> TimeDelta {
    let gaps = times.windows(2).filter_map(|pair| Some((pair[1]? - pair[0]?).abs()));
    gaps.filter(|gap| !gap.is_zero()).min().filter(|gap| gap.num_hours() <= 6).unwrap_or(TimeDelta::hours(1))
}

/// One reading for each time with a value. A day starts at its time; a shorter `step` ends there, because
/// precipitation is summed over the period before.
pub(super) fn readings(times: &[Option<Instant>], step: TimeDelta, columns: &[Column]) -> Vec<Reading> {
    let reading = |(row, time): (usize, &Option<Instant>)| {
        let value = |quantity| {
            let candidates = columns.iter().filter(|column| column.quantity == quantity);
            let known = candidates.filter_map(|column| Some((column.preference, (*column.values.get(row)?)?)));
            known.min_by_key(|candidate| candidate.0).map(|candidate| candidate.1)
        };
        let code = |quantity| u8::try_from(value(quantity)? as i64).ok();
        let start = if step.num_days() > 0 { (*time)? } else { (*time)? - step };
        let reading = Reading {
            interval: Interval { start, end: start + step },
            temperature: value(Quantity::Temperature)
                .or_else(|| Some(value(Quantity::Lowest)?.midpoint(value(Quantity::Highest)?))),
            precipitation: value(Quantity::Precipitation).map(|sum| sum / (step.as_seconds_f64() / 3600.0)),
            wind: value(Quantity::Wind),
            cloud_cover: value(Quantity::Cloud).map(|cover| cover.clamp(0.0, 1.0)),
            code: code(Quantity::Wmo).map(Code::Wmo).or(code(Quantity::Meteostat).map(Code::Meteostat)),
        };
        let values = [reading.temperature, reading.precipitation, reading.wind, reading.cloud_cover];
        (reading.code.is_some() || values.iter().any(Option::is_some)).then_some(reading)
    };
    times.iter().enumerate().filter_map(reading).collect()
}

/// Sorts a station's readings, and drops the days that have finer ones.
pub(super) fn merged(mut readings: Vec<Reading>) -> Vec<Reading> {
    readings.sort_by_key(|reading| reading.interval);
    readings.dedup_by_key(|reading| reading.interval);
    let is_day = |reading: &Reading| reading.interval.duration().num_days() > 0;
    let finer: Vec<_> = readings.iter().filter(|reading| !is_day(reading)).map(|r| r.interval.start).collect();
    readings.retain(|reading| {
        let next = finer.get(finer.partition_point(|&start| start < reading.interval.start));
        !is_day(reading) || next.is_none_or(|&start| start >= reading.interval.end)
    });
    readings
}

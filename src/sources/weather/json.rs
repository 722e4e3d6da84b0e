//! Open-Meteo's JSON, saved or fresh from the service.

use super::Station;
use super::series::{self, Column};
use crate::media::sheet::Stamp;
use crate::model::Position;
use anyhow::{Context, Result, bail, ensure};
use chrono::{FixedOffset, TimeDelta};
use serde_json::Value;

/// Reads a reply for one place or several, in the order asked. The service's own error becomes an error.
pub fn parse_open_meteo(json: &str) -> Result<Vec<Station>> {
    match serde_json::from_str(json).context("not valid JSON")? {
        Value::Array(places) => places.iter().map(station).collect(),
        place => Ok(vec![station(&place)?]),
    }
}

fn station(place: &Value) -> Result<Station> {
    if place["error"] == true {
        bail!("Open-Meteo reported: {}", place["reason"].as_str().unwrap_or("an error"));
    }
    ensure!(place["hourly"].is_object() || place["daily"].is_object(), "it has no hourly or daily series");
    // One offset applies to the whole series, whatever daylight saving the named zone has.
    let offset = i32::try_from(place["utc_offset_seconds"].as_f64().unwrap_or(0.0) as i64).ok();
    let offset = offset.and_then(FixedOffset::east_opt).context("utc_offset_seconds is out of range")?;
    let mut readings = Vec::new();
    for section in ["hourly", "daily"] {
        let Some(variables) = place[section].as_object() else { continue };
        let time = |value: &Value| {
            let local = || Some(Stamp::parse(value.as_str()?)?.instant(offset));
            let time = value.as_i64().map_or_else(local, series::unix_time);
            time.map(Some).with_context(|| format!("{section}.time: {value} is not a time"))
        };
        let times = place[section]["time"].as_array().with_context(|| format!("{section} has no list of times"))?;
        let times = times.iter().map(time).collect::<Result<Vec<_>>>()?;
        let mut columns = Vec::new();
        for (name, values) in variables {
            columns.extend(Column::new(name, place[format!("{section}_units")][name].as_str(), || {
                let values: Vec<_> =
                    serde_json::from_value(values.clone()).with_context(|| format!("{section}.{name}"))?;
                ensure!(values.len() == times.len(), "{section}.{name} does not have one value for each time");
                Ok(values)
            })?);
        }
        let step = if section == "daily" { TimeDelta::days(1) } else { series::step(&times) };
        readings.extend(series::readings(&times, step, &columns));
    }
    let position = place["latitude"].as_f64().zip(place["longitude"].as_f64());
    Ok(Station {
        position: position.and_then(|(latitude, longitude)| Position::new(latitude, longitude)),
        readings: series::merged(readings),
    })
}

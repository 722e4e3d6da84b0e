//! Weather records from Open-Meteo and Meteostat, in one set of units.

mod json;
mod series;
mod table;
#[cfg(test)]
mod tests;

pub use json::parse_open_meteo;

use super::gzip;
use crate::media::{Text, extension};
use crate::model::{Interval, Position};
use anyhow::{Context, Result, ensure};
use flate2::read::MultiGzDecoder;
use std::io::Read;
use std::path::Path;

/// The most bytes that a compressed file may hold: several centuries of hourly records.
const LARGEST_UNPACKED: u64 = 256 << 20;

/// What a weather file holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Weather {
    /// One for each place in the file.
    pub stations: Vec<Station>,
    /// Whose data it is.
    pub provider: Provider,
    /// What was left out, and why.
    pub warnings: Vec<String>,
}

/// A service whose files are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Provider {
    /// open-meteo.com.
    OpenMeteo,
    /// meteostat.net.
    Meteostat,
}

/// The readings at one place.
#[derive(Clone, Debug, PartialEq)]
pub struct Station {
    /// The station or grid cell. Meteostat files do not give it.
    pub position: Option<Position>,
    /// In order of time. A whole day appears only where no finer reading does.
    pub readings: Vec<Reading>,
}

/// The weather during an hour or a day. At least one value is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    /// The day, or the hour that ends at the record's time.
    pub interval: Interval,
    /// Degrees Celsius; for a day, the mean.
    pub temperature: Option<f64>,
    /// Millimetres an hour, averaged over the interval.
    pub precipitation: Option<f64>,
    /// Metres a second; for a day, the mean or else the maximum.
    pub wind: Option<f64>,
    /// From 0, clear, to 1, overcast.
    pub cloud_cover: Option<f64>,
    /// The provider's summary.
    pub code: Option<Code>,
}

/// A summary of the conditions. The two scales give different meanings to the same numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    /// WMO code table 4677, as Open-Meteo uses it.
    Wmo(u8),
    /// Meteostat's own scale, from 1 to 27.
    Meteostat(u8),
}

/// Whether a file that starts with `head` holds weather records.
pub fn recognises(path: &Path, head: &[u8]) -> bool {
    let text = Text::decode(path, &gzip::content_head(head)).content.to_lowercase();
    match extension(path).as_str() {
        "json" => text.contains("\"utc_offset_seconds\""),
        "csv" | "tsv" | "txt" | "gz" => table::recognises(&text),
        _ => false,
    }
}

/// Reads Open-Meteo JSON or CSV, or Meteostat CSV, which may be compressed with gzip.
pub fn read(path: &Path) -> Result<Weather> {
    let name = || path.display().to_string();
    let mut bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    if gzip::is_packed(&bytes) {
        bytes = unpack(&bytes).with_context(name)?;
    }
    // Only numbers are read, so a degree sign in another encoding is no cause for a warning.
    let text = Text::decode(path, &bytes);
    let mut weather = if text.content.trim_start().starts_with(['{', '[']) {
        let stations = parse_open_meteo(&text.content).with_context(name)?;
        Weather { stations, provider: Provider::OpenMeteo, warnings: Vec::new() }
    } else {
        table::read(&text)?
    };
    weather.stations.retain(|station| !station.readings.is_empty());
    ensure!(!weather.stations.is_empty(), "{}: no temperature, precipitation, wind, cloud or weather code", name());
    Ok(weather)
}

fn unpack(packed: &[u8]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let size = MultiGzDecoder::new(packed).take(LARGEST_UNPACKED + 1).read_to_end(&mut bytes)?;
    ensure!(size as u64 <= LARGEST_UNPACKED, "it unpacks to more than {} MB", LARGEST_UNPACKED >> 20);
    Ok(bytes)
}

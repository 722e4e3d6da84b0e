//! Hourly weather from the Open-Meteo archive.

use super::client::{Answer, Question, Service};
use super::grid::Grid;
use super::{Allowance, Fetched, Gap, Online};
use crate::model::Position;
use anyhow::{Context, Result, anyhow, bail, ensure};
use chrono::{Datelike, NaiveDate};
use serde_json::Value;
use std::time::Duration;

/// About 11 km, close to the spacing of the archive's finest model.
const GRID: Grid = Grid(10);
const VARIABLES: &str = "temperature_2m,precipitation,cloud_cover,weather_code,wind_speed_10m";
/// A longer request counts as several.
const MAX_DAYS: usize = 14;
const FIRST_YEAR: i32 = 1940;

impl Online {
    /// The archive's JSON replies for the cells of these positions on these days in GMT. The last few days before
    /// today may hold nulls.
    pub fn weather(&self, visits: &[(Position, NaiveDate)]) -> Fetched<Vec<String>> {
        let service = Service {
            name: "Open-Meteo",
            address: &self.addresses.open_meteo,
            accept: "application/json",
            pause: Duration::from_millis(200),
            allowance: Allowance::for_a_run(2_000),
        };
        let mut days: Vec<_> = visits.iter().map(|&(position, day)| (GRID.cell(position), day)).collect();
        days.sort();
        days.dedup();
        let runs = days.chunk_by(|a, b| a.0 == b.0 && a.1.succ_opt() == Some(b.1)).flat_map(|run| run.chunks(MAX_DAYS));
        let mut runs: Vec<_> = runs.map(|run| (run[0].1, run[run.len() - 1].1, run[0].0)).collect();
        // The service refuses the future, so a wrong clock must not spend its patience before the real days are asked.
        runs.sort();
        let mut fetched = Fetched::<Vec<String>>::default();
        for (first, last, cell) in runs {
            let area = GRID.area(cell);
            let query = format!(
                "latitude={:.2}&longitude={:.2}&start_date={first}&end_date={last}&hourly={VARIABLES}&timezone=GMT",
                area.center().y,
                area.center().x
            );
            let reply = if first.year() < FIRST_YEAR {
                Err(anyhow!("Open-Meteo has no weather before {FIRST_YEAR}"))
            } else {
                self.client.ask(&service, &Question::Get(&query), parse)
            };
            match reply {
                Ok(reply) => fetched.value.push(reply),
                Err(cause) => fetched.fail(Gap { area, days: Some(first..=last) }, &cause),
            }
        }
        fetched
    }
}

fn parse(bytes: &[u8]) -> Result<Answer<String>> {
    let reply: Value = serde_json::from_slice(bytes).context("the reply is not complete JSON")?;
    if let Some(reason) = reply["reason"].as_str() {
        bail!("{reason}");
    }
    let hourly = &reply["hourly"];
    ensure!(hourly["time"].as_array().is_some_and(|times| !times.is_empty()), "the reply has no hourly data");
    let mut series = hourly.as_object().into_iter().flat_map(|all| all.values()).filter_map(Value::as_array);
    Ok(Answer { lasting: !series.any(|values| values.contains(&Value::Null)), value: String::from_utf8(bytes.into())? })
}

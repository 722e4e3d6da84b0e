//! Clients for Overpass, the Open-Meteo archive, Wikidata and SPARQL endpoints.
//!
//! The first three are asked about cells of fixed grids, never about a position, and complete replies are cached.

mod allowance;
mod client;
mod grid;
mod overpass;
mod sparql;
#[cfg(test)]
mod tests;
mod weather;

pub use allowance::Allowance;
pub use sparql::Notable;

use chrono::NaiveDate;
use client::Client;
use geo::Rect;
use std::ops::RangeInclusive;
use std::path::Path;

/// The credit that must accompany data from a service.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attribution {
    /// What to show.
    pub text: &'static str,
    /// What to link it to.
    pub link: &'static str,
    /// The data's licence.
    pub licence: &'static str,
}

/// For map data, from Overpass or from a file.
pub const OPENSTREETMAP: Attribution = Attribution {
    text: "© OpenStreetMap contributors",
    link: "https://www.openstreetmap.org/copyright",
    licence: "ODbL 1.0",
};
/// To be shown next to the weather.
pub const OPEN_METEO: Attribution =
    Attribution { text: "Weather data by Open-Meteo.com", link: "https://open-meteo.com/", licence: "CC BY 4.0" };
/// For notable places. The licence does not require it.
pub const WIKIDATA: Attribution =
    Attribution { text: "Data from Wikidata", link: "https://www.wikidata.org/", licence: "CC0 1.0" };

/// Where the services are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Addresses {
    /// An Overpass interpreter.
    pub overpass: String,
    /// How much that interpreter is asked.
    pub overpass_allowance: Allowance,
    /// An Open-Meteo archive. It may carry a query, such as `?apikey=…`.
    pub open_meteo: String,
    /// A Wikidata query service.
    pub wikidata: String,
}

impl Addresses {
    /// The public services, or those that `PHOTOLORE_OVERPASS_URL`, `PHOTOLORE_OPEN_METEO_URL` and
    /// `PHOTOLORE_WIKIDATA_URL` name. `PHOTOLORE_OVERPASS_IS_OWN` lifts the public servers' limit from another one.
    pub fn from_env() -> Self {
        // A garbled address must fail, not fall back to a public server.
        let address = |variable, public: &str| {
            let set = std::env::var_os(variable).filter(|value| !value.is_empty());
            set.map_or(public.into(), |value| value.to_string_lossy().trim().into())
        };
        const PUBLIC_OVERPASS: &str = "https://overpass-api.de/api/interpreter";
        let overpass = address("PHOTOLORE_OVERPASS_URL", PUBLIC_OVERPASS);
        let is_own = overpass != PUBLIC_OVERPASS
            && std::env::var_os("PHOTOLORE_OVERPASS_IS_OWN").is_some_and(|value| value == "1");
        Self {
            overpass,
            overpass_allowance: if is_own { Allowance::for_a_run(2_000) } else { Allowance::OVERPASS },
            open_meteo: address("PHOTOLORE_OPEN_METEO_URL", "https://archive-api.open-meteo.com/v1/archive"),
            wikidata: address("PHOTOLORE_WIKIDATA_URL", "https://query.wikidata.org/sparql"),
        }
    }
}

/// What a service was asked about and did not answer.
#[derive(Clone, Debug, PartialEq)]
pub struct Gap {
    /// A grid cell, with x as longitude.
    pub area: Rect,
    /// The days in GMT, for weather.
    pub days: Option<RangeInclusive<NaiveDate>>,
}

/// The answers of a service. Whatever was asked and is not in `failed` was answered, possibly with nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fetched<T> {
    /// What came back.
    pub value: T,
    /// What did not.
    pub failed: Vec<Gap>,
    /// Each cause, once.
    pub warnings: Vec<String>,
}

impl<T> Fetched<T> {
    fn fail(&mut self, gap: Gap, cause: &anyhow::Error) {
        self.failed.push(gap);
        let warning = format!("{cause:#}");
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    fn fail_everywhere(&mut self, cause: &anyhow::Error) {
        self.fail(Gap { area: Rect::new((-180.0, -90.0), (180.0, 90.0)), days: None }, cause);
    }
}

/// The services, for one run: a service that was given up on stays so. Requests are made one at a time, even from
/// several threads.
pub struct Online {
    client: Client,
    addresses: Addresses,
}

impl Online {
    /// Keeps replies under the folder `cache`. Opens no connection.
    pub fn new(cache: &Path, addresses: Addresses) -> Self {
        Self { client: Client::new(cache), addresses }
    }
}

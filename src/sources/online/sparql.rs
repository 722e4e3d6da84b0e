//! SPARQL endpoints: Wikidata's and the user's own.

use super::client::{Answer, Question, Service};
use super::grid::Grid;
use super::{Allowance, Fetched, Gap, Online};
use crate::{
    http::Address,
    model::{Metres, Position},
};
use anyhow::{Context, Result};
use geo::Rect;
use serde::Deserialize;
use serde_json::Value;
use std::time::Duration;

/// About 5 km.
const GRID: Grid = Grid(20);
/// A neighbouring cell is fetched too when a position is this close to it.
const MARGIN: Metres = Metres(500.0);
/// The most items from a cell, best known first.
const MAX_ITEMS: usize = 2_000;
const RESULTS: &str = "application/sparql-results+json";

/// A Wikidata item with a position and at least one article.
#[derive(Clone, Debug, PartialEq)]
pub struct Notable {
    /// Such as `Q243`.
    pub id: String,
    /// In English where there is one.
    pub label: String,
    /// Its coordinate location.
    pub position: Position,
    /// How many Wikimedia projects have a page on it.
    pub sitelinks: u32,
    /// The items that it is an instance of, sorted.
    pub classes: Vec<String>,
}

impl Online {
    /// The items in the cells around these positions, sorted by id.
    pub fn notable(&self, positions: &[Position]) -> Fetched<Vec<Notable>> {
        let service = Service {
            name: "Wikidata",
            address: &self.addresses.wikidata,
            accept: RESULTS,
            pause: Duration::from_secs(2),
            allowance: Allowance::for_a_run(300),
        };
        let mut fetched = Fetched::<Vec<Notable>>::default();
        let areas = GRID.areas(positions.iter().map(|&position| (position, MARGIN)));
        for area in areas.inspect_err(|cause| fetched.fail_everywhere(cause)).unwrap_or_default() {
            let parse = |bytes: &[u8]| Ok(Answer { value: rows(bytes)?, lasting: true });
            match self.client.ask(&service, &Question::Post("query", &query(area)), parse) {
                Ok(rows) => fetched.value.extend(rows.iter().filter_map(notable)),
                Err(cause) => fetched.fail(Gap { area, days: None }, &cause),
            }
        }
        // An item with several positions comes once for each, in no fixed order.
        let place = |item: &Notable| [item.position.latitude, item.position.longitude].map(f64::to_bits);
        fetched.value.sort_by(|a, b| (&a.id, place(a)).cmp(&(&b.id, place(b))));
        fetched.value.dedup_by(|a, b| a.id == b.id);
        fetched
    }

    /// The complete SPARQL JSON results of a SELECT query, which is sent as it is.
    pub fn select(&self, endpoint: &str, query: &str) -> Result<Vec<u8>> {
        let host: Address = endpoint.parse().with_context(|| format!("cannot ask {endpoint:?}"))?;
        let name = format!("the SPARQL endpoint at {host}");
        let pause = Duration::from_millis(if endpoint == self.addresses.wikidata { 2_000 } else { 200 });
        let service =
            Service { name: &name, address: endpoint, accept: RESULTS, pause, allowance: Allowance::for_a_run(2_000) };
        let parse = |bytes: &[u8]| rows(bytes).map(|_| Answer { value: bytes.to_vec(), lasting: true });
        self.client.ask(&service, &Question::Post("query", query), parse)
    }
}

/// Fails for results that a time-out cut short or followed with a stack trace.
fn rows(bytes: &[u8]) -> Result<Vec<Value>> {
    #[derive(Deserialize)]
    struct Reply {
        results: Results,
    }
    #[derive(Deserialize)]
    struct Results {
        bindings: Vec<Value>,
    }
    Ok(serde_json::from_slice::<Reply>(bytes)
        .context("the reply is not complete SPARQL JSON results")?
        .results
        .bindings)
}

fn query(area: Rect) -> String {
    let (low, high) = (area.min(), area.max());
    format!(
        r#"SELECT ?item ?label ?position ?sitelinks (GROUP_CONCAT(DISTINCT STR(?class); separator=" ") AS ?classes) WHERE {{
  SERVICE wikibase:box {{
    ?item wdt:P625 ?position .
    bd:serviceParam wikibase:cornerSouthWest "Point({:.2} {:.2})"^^geo:wktLiteral .
    bd:serviceParam wikibase:cornerNorthEast "Point({:.2} {:.2})"^^geo:wktLiteral .
  }}
  ?item wikibase:sitelinks ?sitelinks .
  FILTER(?sitelinks > 0)
  OPTIONAL {{ ?item wdt:P31 ?class }}
  SERVICE wikibase:label {{
    bd:serviceParam wikibase:language "en,mul,fr,de,es,it,pt,nl,pl,sv,ru,ja,zh,ar" .
    ?item rdfs:label ?label .
  }}
}} GROUP BY ?item ?label ?position ?sitelinks ORDER BY DESC(?sitelinks) ?item LIMIT {MAX_ITEMS}"#,
        low.x, low.y, high.x, high.y
    )
}

/// `None` for an item with no label, or on another globe.
fn notable(row: &Value) -> Option<Notable> {
    let text = |name: &str| row[name]["value"].as_str();
    let item = |iri: &str| iri.rsplit('/').next().filter(|id| id.starts_with('Q')).map(String::from);
    let id = item(text("item")?)?;
    let (longitude, latitude) = text("position")?.strip_prefix("Point(")?.strip_suffix(')')?.split_once(' ')?;
    let mut classes: Vec<_> = text("classes").unwrap_or_default().split(' ').filter_map(item).collect();
    classes.sort();
    Some(Notable {
        label: text("label").filter(|&label| label != id)?.into(),
        position: Position::new(latitude.parse().ok()?, longitude.parse().ok()?)?,
        sitelinks: text("sitelinks")?.parse().ok()?,
        classes,
        id,
    })
}

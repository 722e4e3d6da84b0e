//! Maps from Overpass.

use super::client::{Answer, Question, Service};
use super::grid::Grid;
use super::{Fetched, Gap, Online};
use crate::sources::osm::{Filter, Map, Reply, Want};
use anyhow::Result;
use geo::Rect;
use std::collections::BTreeMap;
use std::time::Duration;

/// About 2 km, which keeps a city centre's reply to a few megabytes.
const GRID: Grid = Grid(50);

impl Online {
    /// The features that a map file would give, except boundaries above `admin_level` 6. It has no bounds.
    pub fn map(&self, want: &Want) -> Fetched<Map> {
        let mut fetched = Fetched::default();
        if let Err(cause) = self.fill_map(want, &mut fetched) {
            fetched.fail_everywhere(&cause);
        }
        fetched
    }

    fn fill_map(&self, want: &Want, fetched: &mut Fetched<Map>) -> Result<()> {
        let service = Service {
            name: "Overpass",
            address: &self.addresses.overpass,
            accept: "*/*",
            pause: Duration::from_secs(2),
            allowance: self.addresses.overpass_allowance,
        };
        let filter = Filter::new(want)?;
        let mut features = BTreeMap::new();
        for area in GRID.areas(want.near.iter().copied().filter(|_| !want.tags.is_empty()))? {
            let parse = |bytes: &[u8]| Ok(Answer { value: Reply::parse(bytes)?.map(&filter)?, lasting: true });
            match self.client.ask(&service, &Question::Post("data", &query(area, &filter)), parse) {
                Ok(map) => {
                    features.extend(map.features.into_iter().map(|feature| (feature.id.clone(), feature)));
                    fetched.value.warnings.extend(map.warnings);
                }
                Err(cause) => fetched.fail(Gap { area, days: None }, &cause),
            }
        }
        fetched.value.features = features.into_values().collect();
        fetched.value.warnings.sort();
        fetched.value.warnings.dedup();
        Ok(())
    }
}

/// An outline that holds any point of a cell either crosses the cell, and the box finds it, or holds its centre.
fn query(area: Rect, filter: &Filter) -> String {
    // A country's border is tens of megabytes, and would come with every cell.
    const OUTLINES: &str = r#"["type"~"^(multipolygon|boundary)$"]["admin_level"!~"^[1-5]$"]"#;
    let (low, high, centre) = (area.min(), area.max(), area.center());
    let cell = format!("({:.2},{:.2},{:.2},{:.2})", low.y, low.x, high.y, high.x);
    let mut query = format!("[out:json][timeout:90];\nis_in({:.2},{:.2})->.around;\n", centre.y, centre.x);
    query += &format!("(way(pivot.around);rel(pivot.around){OUTLINES};)->.enclosing;\n(\n");
    for (key, values) in &filter.keys {
        let tag = match values {
            None => format!("[{}]", quoted(key)),
            Some(values) => {
                let values: Vec<_> = values.iter().map(|value| literal(value)).collect();
                format!("[{}~{}]", quoted(key), quoted(&format!("(^|;) *({}) *(;|$)", values.join("|"))))
            }
        };
        query += &format!("nw{tag}{cell};rel{tag}{OUTLINES}{cell};wr.enclosing{tag};\n");
    }
    query + ");\nout geom;"
}

/// Overpass QL escapes strings as JSON does.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// A POSIX regular expression for exactly this text.
fn literal(text: &str) -> String {
    text.chars().flat_map(|c| r"\.[]{}()*+?^$|".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

//! Which elements are wanted, and what their tags say.

use super::circles::Circles;
use super::element::{Element, Shape};
use super::{Feature, Want};
use crate::model::Position;
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet};

/// A [`Want`], indexed.
pub struct Filter {
    /// For each key its wanted values, or `None` for any.
    pub keys: BTreeMap<String, Option<BTreeSet<String>>>,
    pub(super) circles: Circles,
}

impl Filter {
    /// Fails for a circle that is not on the Earth, or for too many.
    pub fn new(want: &Want) -> Result<Self> {
        let mut keys = BTreeMap::new();
        for (key, value) in &want.tags {
            match (keys.entry(key.clone()).or_insert(Some(BTreeSet::new())), value) {
                (Some(values), Some(value)) => _ = values.insert(value.clone()),
                (values, _) => *values = None,
            }
        }
        Ok(Self { keys, circles: Circles::new(&want.near)? })
    }

    /// The element, unless its tags or, for a point, its position rule it out. `kind` is the first part of its id.
    pub(super) fn element(&self, kind: &str, id: i64, tags: &[(&str, &str)], shape: Shape) -> Option<Element> {
        let get =
            |wanted| tags.iter().find(|(key, _)| *key == wanted).map(|tag| tag.1.trim()).filter(|v| !v.is_empty());
        let mut matched = self.matching(tags);
        let wanted = !matched.is_empty()
            && match shape {
                Shape::Point(spot) => self.circles.cover(spot.coord()),
                Shape::Way(_) => true,
                Shape::Relation(_) => matches!(get("type"), Some("multipolygon" | "boundary")),
            };
        if !wanted {
            return None;
        }
        matched.sort();
        matched.dedup();
        let mut translations: Vec<(String, String)> = tags
            .iter()
            .filter_map(|(key, name)| Some((key.strip_prefix("name:")?, name.trim())))
            .filter(|(language, name)| is_language(language) && !name.is_empty())
            .map(|(language, name)| (language.into(), name.into()))
            .collect();
        translations.sort();
        let article = tags.iter().any(|(key, _)| *key == "wikipedia" || key.starts_with("wikipedia:"));
        // A chain's name is translated because of the chain, not of this branch.
        let languages = if get("brand").or(get("brand:wikidata")).is_some() { 0 } else { translations.len() };
        let wikidata = get("wikidata").filter(|&item| Some(item) != get("brand:wikidata"));
        let feature = Feature {
            id: format!("{kind}/{id}"),
            tags: matched,
            name: get("name").map(Into::into),
            translations,
            opening_hours: get("opening_hours").map(Into::into),
            wikidata: wikidata.map(Into::into),
            notability: notability(wikidata.is_some(), article, get("heritage"), languages),
            position: Position { latitude: 0.0, longitude: 0.0 },
            outline: None,
            admin_level: get("admin_level").and_then(|level| level.parse().ok()),
        };
        Some(Element { feature, shape, area: get("area") != Some("no") })
    }

    fn matching(&self, tags: &[(&str, &str)]) -> Vec<(String, String)> {
        let mut matched = Vec::new();
        for &(key, list) in tags {
            let Some(wanted) = self.keys.get(key) else { continue };
            let values = list.split(';').map(str::trim).filter(|&value| match wanted {
                Some(values) => values.contains(value),
                None => !matches!(value, "" | "no"),
            });
            matched.extend(values.map(|value| (key.into(), value.into())));
        }
        matched
    }
}

/// Whether the end of a `name:` key is a language tag such as `zh-Hant`, not `etymology` or `left`.
fn is_language(code: &str) -> bool {
    let mut parts = code.split('-');
    parts.next().is_some_and(|main| (2..=3).contains(&main.len()) && main.bytes().all(|c| c.is_ascii_lowercase()))
        && !matches!(code, "old" | "alt")
        && parts.all(|part| (2..=8).contains(&part.len()) && part.bytes().all(|c| c.is_ascii_alphanumeric()))
}

/// An item and an article show that a place is known at all; how many languages name it shows how widely.
fn notability(item: bool, article: bool, heritage: Option<&str>, languages: usize) -> f64 {
    const WORLD_FAMOUS: f64 = 30.0;
    let listed = match heritage {
        None | Some("no") => 0.0,
        Some("1") => 0.25,
        Some(_) => 0.1,
    };
    let spread = ((languages as f64).max(1.0).ln() / WORLD_FAMOUS.ln()).min(1.0);
    let sum = 0.2 * f64::from(item) + 0.25 * f64::from(article) + listed + 0.55 * spread;
    (sum.min(1.0) * 1000.0).round() / 1000.0
}

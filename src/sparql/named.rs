//! The queries that ship with the program.

use super::QueryError;
use itertools::Itertools;

macro_rules! embedded {
    ($folder:literal: $($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../queries/", $folder, $name, ".rq")))),*]
    };
}

const NAMED: &[(&str, &str)] = embedded!("":
    "alternatives", "busiest-days", "cancelled", "classes", "companions", "countries", "days-away", "devices", "meals", "museums", "people", "photos-by-event",
    "places", "rainy-events", "series", "talk-before-meeting", "timeline", "uncertain", "undated",
);
const SOURCES: &[(&str, &str)] =
    embedded!("sources/": "calendar", "gazetteer", "map", "map-hours", "sun", "timetable", "track", "weather");

/// Each named query's name and the comment that opens it.
pub fn named_queries() -> impl Iterator<Item = (&'static str, &'static str)> {
    NAMED.iter().map(|(name, text)| (*name, text.lines().next().unwrap_or_default().trim_start_matches(['#', ' '])))
}

/// The text of a named query.
pub fn named_query(name: &str) -> Option<&'static str> {
    NAMED.iter().find(|query| query.0 == name).map(|query| query.1)
}

/// The text of a built-in source's query, by its file name.
pub fn source_query(file: &str) -> Option<&'static str> {
    SOURCES.iter().find(|query| Some(query.0) == file.strip_suffix(".rq")).map(|query| query.1)
}

/// The text of a named query, or else the text itself unless it looks like a name.
pub fn named_or_literal(query: &str) -> Result<&str, QueryError> {
    let is_name = query.len() < 100 && query.chars().all(|letter| letter.is_alphanumeric() || "-_./".contains(letter));
    match named_query(query) {
        Some(text) => Ok(text),
        None if query.trim().is_empty() => Err(QueryError::Invalid("the query is empty".into())),
        None if is_name => {
            let names = named_queries().map(|(name, _)| name).join(", ");
            Err(QueryError::Invalid(format!("there is no named query `{query}`; there are {names}")))
        }
        None => Ok(query),
    }
}

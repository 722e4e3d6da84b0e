//! Parsing queries, and the queries that ship with the program.

use super::terms::PREFIXES;
use anyhow::{Result, ensure};
use oxigraph::sparql::SparqlEvaluator;
use spargebra::{Query, SparqlParser};

/// The parser recurses on brackets, so deeper nesting could overflow the stack.
const DEEPEST: usize = 64;
const LONGEST: usize = 1 << 20;

macro_rules! embedded {
    ($folder:literal: $($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../queries/", $folder, $name, ".rq")))),*]
    };
}

const NAMED: &[(&str, &str)] = embedded!("":
    "alternatives", "busiest-days", "cancelled", "classes", "devices", "meals", "museums", "people", "photos-by-event",
    "places", "rainy-events", "talk-before-meeting", "timeline", "uncertain", "undated",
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

/// Parses SPARQL with the standard prefixes declared.
pub fn parse_query(text: &str) -> Result<Query> {
    ensure!(text.len() <= LONGEST, "the query is longer than {LONGEST} bytes");
    let step = |depth: &mut usize, byte| {
        *depth = match byte {
            b'(' | b'{' | b'[' => *depth + 1,
            b')' | b'}' | b']' => depth.saturating_sub(1),
            _ => *depth,
        };
        Some(*depth)
    };
    ensure!(text.bytes().scan(0, step).all(|depth| depth <= DEEPEST), "the query nests more than {DEEPEST} brackets");
    let parser =
        PREFIXES.iter().try_fold(SparqlParser::new(), |parser, (name, iri)| parser.with_prefix(*name, *iri))?;
    Ok(parser.parse_query(text.trim_start_matches('\u{feff}'))?)
}

/// An evaluator with the GeoSPARQL functions. It has no HTTP client, so `SERVICE` reaches nothing.
pub fn evaluator() -> SparqlEvaluator {
    let functions = spargeo::GEOSPARQL_EXTENSION_FUNCTIONS.into_iter();
    functions.fold(SparqlEvaluator::new(), |evaluator, (name, function)| {
        evaluator.with_custom_function(name.into(), function)
    })
}

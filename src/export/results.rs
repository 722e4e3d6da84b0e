//! A query's results in the standard formats.

use super::{
    rdf::{self, Syntax},
    turtle,
};
use crate::sparql::QueryError;
use anyhow::{Context, Result};
use itertools::Itertools;
use oxigraph::{
    model::GraphName,
    sparql::{
        QueryResults,
        results::{QueryResultsFormat, QueryResultsSerializer},
    },
};
use std::io::Write;

/// The media types in which results of this kind can be written, the usual one first.
pub fn media_types(results: &QueryResults) -> &'static [&'static str] {
    match results {
        QueryResults::Graph(_) => {
            &["text/turtle", "application/n-triples", "application/rdf+xml", "application/ld+json"]
        }
        _ => &[
            "application/sparql-results+json",
            "application/sparql-results+xml",
            "text/csv",
            "text/tab-separated-values",
        ],
    }
}

/// Writes results in one of their [`media_types`].
pub fn write_results(out: &mut dyn Write, results: QueryResults, media_type: &str) -> Result<(), QueryError> {
    write(out, results, media_type).map_err(|error| error.downcast().unwrap_or_else(QueryError::Failed))
}

fn write(out: &mut dyn Write, results: QueryResults, media_type: &str) -> Result<()> {
    let unfit = || format!("these results cannot be written as {media_type}");
    let table = || QueryResultsFormat::from_media_type(media_type).map(QueryResultsSerializer::from_format);
    match results {
        QueryResults::Boolean(answer) => drop(table().with_context(unfit)?.serialize_boolean_to_writer(out, answer)?),
        QueryResults::Solutions(rows) => {
            let mut writer =
                table().with_context(unfit)?.serialize_solutions_to_writer(out, rows.variables().to_vec())?;
            for row in rows {
                writer.serialize(&row.map_err(QueryError::from)?)?;
            }
            writer.finish()?;
        }
        QueryResults::Graph(triples) => {
            let triples = triples.map(|triple| Ok(triple.map_err(QueryError::from)?));
            match media_type.parse().with_context(unfit)? {
                Syntax::Turtle => turtle(out, triples)?,
                syntax => rdf::write(out, syntax, triples.map_ok(|triple| triple.in_graph(GraphName::DefaultGraph)))?,
            }
        }
    }
    Ok(())
}

//! A query's results in the standard formats.

use super::{
    csv,
    rdf::{self, Syntax},
    turtle,
};
use crate::{graph::terms::text, sparql::QueryError};
use anyhow::{Context, Result};
use itertools::Itertools;
use oxigraph::{
    model::GraphName,
    sparql::{
        QueryResults, QuerySolution, QuerySolutionIter,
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

/// Writes rows as CSV in which no cell can be taken for a formula.
pub fn write_spreadsheet(out: &mut dyn Write, rows: QuerySolutionIter) -> Result<()> {
    let variables = rows.variables().to_vec();
    let cells =
        |row: QuerySolution| row.values().iter().map(|cell| cell.as_ref().map_or("", text).to_owned()).collect();
    let header = variables.iter().map(|variable| variable.as_str()).collect_vec();
    csv(out, &header, rows.map(|row| Ok(cells(row.map_err(QueryError::from)?))))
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

//! SPARQL over the library, and its results in the standard formats.

pub use crate::graph::{Cancel, LONGEST_QUERY, Limits, QueryError, QueryOptions};

use super::Library;
use crate::{
    export::{
        self,
        rdf::{self, Syntax},
    },
    graph::{named_queries, named_query, run_query},
};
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

impl Library {
    /// Runs SPARQL 1.1, or a named query. Each of `values` fixes a variable to a text.
    pub fn query(&self, query: &str, values: &[(String, String)]) -> Result<QueryResults<'static>> {
        Ok(self.query_with(query, &QueryOptions { values: values.to_vec(), ..QueryOptions::default() })?)
    }

    /// The same with a dataset, limits and a way to cancel. Rows are worked out as they are read, and the results keep
    /// the store open.
    pub fn query_with(&self, query: &str, options: &QueryOptions) -> Result<QueryResults<'static>, QueryError> {
        let is_name =
            query.len() < 100 && query.chars().all(|letter| letter.is_alphanumeric() || "-_./".contains(letter));
        let text = match named_query(query) {
            Some(text) => text,
            None if query.trim().is_empty() => return Err(QueryError::Invalid("the query is empty".into())),
            None if is_name => {
                let names = named_queries().map(|(name, _)| name).join(", ");
                return Err(QueryError::Invalid(format!("there is no named query `{query}`; there are {names}")));
            }
            None => query,
        };
        run_query(&self.graph, text, options)
    }
}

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
                Syntax::Turtle => export::turtle(out, triples)?,
                syntax => rdf::write(out, syntax, triples.map_ok(|triple| triple.in_graph(GraphName::DefaultGraph)))?,
            }
        }
    }
    Ok(())
}

//! SPARQL over the library, and its results in the standard formats.

pub use crate::{
    export::{media_types, write_results},
    sparql::{Cancel, LONGEST_QUERY, Limits, QueryError, QueryOptions},
};

use super::Library;
use crate::sparql::{named_or_literal, run_query};
use anyhow::Result;
use oxigraph::sparql::QueryResults;

impl Library {
    /// Runs SPARQL 1.1, or a named query. Each of `values` fixes a variable to a text.
    pub fn query(&self, query: &str, values: &[(String, String)]) -> Result<QueryResults<'static>> {
        Ok(self.query_with(query, &QueryOptions { values: values.to_vec(), ..QueryOptions::default() })?)
    }

    /// As [`Library::query`], with a dataset, limits and a way to cancel. Rows are worked out as they are read, and the
    /// results keep the store open.
    pub fn query_with(&self, query: &str, options: &QueryOptions) -> Result<QueryResults<'static>, QueryError> {
        run_query(&self.workspace.graph, named_or_literal(query)?, options)
    }
}

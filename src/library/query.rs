//! SPARQL over the library.

use super::Library;
use crate::graph::{evaluator, named_queries, named_query, parse_query};
use anyhow::{Context, Result, bail};
use itertools::Itertools;
use oxigraph::{
    model::{Literal, Variable},
    sparql::QueryResults,
};

impl Library {
    /// Runs SPARQL 1.1, or a named query. Each of `values` fixes a selected variable to a text.
    pub fn query(&self, query: &str, values: &[(String, String)]) -> Result<QueryResults<'static>> {
        let is_name = !query.contains(['{', ' ', '\n']);
        let text = match named_query(query) {
            Some(text) => text,
            None if is_name => bail!(
                "there is no named query `{query}`; there are {}",
                named_queries().map(|(name, _)| name).join(", ")
            ),
            None => query,
        };
        let mut prepared = evaluator().for_query(parse_query(text).context("the query is not valid SPARQL")?);
        for (name, value) in values {
            prepared = prepared.substitute_variable(
                Variable::new(name.trim_start_matches('?')).with_context(|| format!("`{name}` is no variable name"))?,
                Literal::from(value.as_str()),
            );
        }
        Ok(prepared.on_store(self.graph.store()).execute()?)
    }
}

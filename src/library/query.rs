//! SPARQL over the library, its results in the standard formats, and the reasons for what is inferred.

pub use crate::{
    export::{media_types, write_results},
    facts::{Edit, Update},
    reason::{Proof, Violation},
    sparql::{Cancel, LONGEST_QUERY, Limits, QueryError, QueryOptions},
};

use super::Library;
use crate::{
    facts,
    sparql::{named_or_literal, run_query, unknown_terms, with_stack},
};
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

    /// A warning for each term of a query that the library has never seen, with the nearest that it has.
    pub fn unknown_terms(&self, query: &str) -> Result<Vec<String>> {
        let text = named_or_literal(query)?;
        with_stack(|| unknown_terms(&self.workspace.graph, text))
    }

    /// Why the statements that are inferred about a thing hold. It is named by its IRI, or as an event or a photo is.
    /// Each of `words` is a predicate or an object that they must have.
    pub fn proofs(&self, subject: &str, words: &[String]) -> Result<Vec<Proof>> {
        facts::explain(&self.workspace, subject, words)
    }

    /// The statements of the story, the ontologies and the user's facts that contradict each other under OWL 2 RL.
    pub fn violations(&self) -> Result<Vec<Violation>> {
        facts::violations(&self.workspace)
    }
}

//! SPARQL: parsing within limits, planning with statistics, and evaluation that can be stopped.
//!
//! Oxigraph evaluates every query. This module rewrites the algebra first, and watches the evaluation.

mod functions;
mod memory;
mod mistake;
mod named;
mod options;
mod order;
mod parse;
mod plan;
mod ranges;
mod reach;
mod rewrite;
mod run;
mod service;
#[cfg(test)]
mod tests;
mod times;
mod tree;
mod unknown;
mod watch;

pub use functions::{evaluator, function_names};
pub use memory::Metered;
pub use named::{named_or_literal, named_queries, named_query, source_query};
pub use options::{Cancel, Limits, QueryError, QueryOptions};
pub use parse::{LONGEST_QUERY, parse_query, parse_update};
pub use run::{run_parsed, run_query, with_stack};
pub use unknown::{unknown_terms, vocabulary};

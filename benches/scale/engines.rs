//! photolore's evaluation of a query, and stock Oxigraph's on the same store.

use anyhow::Result;
use oxigraph::sparql::QueryResults;
use photolore::{
    graph::{Graph, terms},
    sparql::{QueryOptions, evaluator, run_query},
};

pub type Engine = fn(&Graph, &str) -> Result<QueryResults<'static>>;

pub const OURS: Engine = |graph, query| Ok(run_query(graph, query, &QueryOptions::default())?);
pub const STOCK: Engine = |graph, query| {
    let stock = terms::PREFIXES.iter().try_fold(evaluator(), |stock, (name, iri)| stock.with_prefix(*name, *iri))?;
    Ok(stock.parse_query(query)?.on_store(graph.store()).execute()?)
};

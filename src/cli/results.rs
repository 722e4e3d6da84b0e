//! SPARQL results in each format.

use super::output;
use crate::{
    export::write_spreadsheet,
    graph::terms::{self, prefixed},
    library::query::{QueryError, write_results},
};
use anyhow::{Result, bail};
use clap::ValueEnum;
use oxigraph::{
    model::Term,
    sparql::{QueryResults, QuerySolutionIter},
};
use std::io::Write;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum ResultFormat {
    #[default]
    Table,
    Json,
    Csv,
    Tsv,
    Xml,
    Turtle,
}

pub fn print(out: &mut dyn Write, results: QueryResults, format: ResultFormat) -> Result<()> {
    use ResultFormat::{Csv, Json, Table, Tsv, Turtle, Xml};
    let (results, media_type) = match (results, format) {
        (QueryResults::Solutions(rows), Table) => return print_table(out, rows),
        (QueryResults::Solutions(rows), Csv) => return write_spreadsheet(out, rows),
        (graph @ QueryResults::Graph(_), Table | Turtle) => (graph, "text/turtle"),
        (graph @ QueryResults::Graph(_), Json) => (graph, "application/ld+json"),
        (graph @ QueryResults::Graph(_), Xml) => (graph, "application/rdf+xml"),
        (QueryResults::Graph(_), _) => {
            bail!("this query gives a graph, which has no rows; use --format turtle, json or xml")
        }
        (_, Turtle) => bail!("only CONSTRUCT and DESCRIBE give Turtle; use another --format"),
        (other, Json) => (other, "application/sparql-results+json"),
        (other, Xml) => (other, "application/sparql-results+xml"),
        (other, Table | Csv | Tsv) => (other, "text/tab-separated-values"),
    };
    let ends_its_line = matches!(format, Table | Turtle | Tsv) && !matches!(results, QueryResults::Boolean(_));
    write_results(out, results, media_type).map_err(|error| match error {
        // Unwrapped, a closed pipe can be told from a failure.
        QueryError::Failed(cause) => cause,
        other => other.into(),
    })?;
    if !ends_its_line {
        writeln!(out)?;
    }
    Ok(())
}

fn print_table(out: &mut dyn Write, rows: QuerySolutionIter) -> Result<()> {
    let variables = rows.variables().to_vec();
    let header: Vec<&str> = variables.iter().map(|variable| variable.as_str()).collect();
    let show = |term: &Term| match term {
        Term::NamedNode(node) => prefixed(node.as_str()),
        _ => terms::text(term).to_owned(),
    };
    let rows =
        rows.map(|row| Ok(row?.values().iter().map(|cell| cell.as_ref().map(show).unwrap_or_default()).collect()));
    output::table(out, &header, rows.collect::<Result<Vec<_>>>()?)
}

//! SPARQL results in each format.

use super::output;
use crate::{
    export,
    graph::terms::{self, PREFIXES},
};
use anyhow::{Result, bail};
use clap::ValueEnum;
use oxigraph::{
    io::{JsonLdProfileSet, RdfFormat, RdfSerializer},
    model::Term,
    sparql::{
        QueryResults, QuerySolution,
        results::{QueryResultsFormat, QueryResultsSerializer},
    },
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
    let standard = QueryResultsSerializer::from_format(match format {
        ResultFormat::Json => QueryResultsFormat::Json,
        ResultFormat::Xml => QueryResultsFormat::Xml,
        _ => QueryResultsFormat::Tsv,
    });
    match (results, format) {
        (QueryResults::Graph(triples), ResultFormat::Table | ResultFormat::Turtle) => {
            return export::turtle(out, triples.map(|triple| Ok(triple?)));
        }
        (QueryResults::Graph(triples), ResultFormat::Json | ResultFormat::Xml) => {
            let syntax = if format == ResultFormat::Xml {
                RdfFormat::RdfXml
            } else {
                RdfFormat::JsonLd { profile: JsonLdProfileSet::empty() }
            };
            let mut writer = RdfSerializer::from_format(syntax).for_writer(&mut *out);
            triples.into_iter().try_for_each(|triple| anyhow::Ok(writer.serialize_triple(&triple?)?))?;
            writer.finish()?;
        }
        (QueryResults::Graph(_), _) => {
            bail!("this query gives a graph, which has no rows; use --format turtle, json or xml")
        }
        (_, ResultFormat::Turtle) => bail!("only CONSTRUCT and DESCRIBE give Turtle; use another --format"),
        (QueryResults::Boolean(answer), _) => drop(standard.serialize_boolean_to_writer(&mut *out, answer)?),
        (QueryResults::Solutions(solutions), ResultFormat::Table | ResultFormat::Csv) => {
            let variables = solutions.variables().to_vec();
            let header: Vec<&str> = variables.iter().map(|variable| variable.as_str()).collect();
            let show =
                |term: &Term| if format == ResultFormat::Table { short(term) } else { terms::text(term).to_owned() };
            let row = |solution: QuerySolution| {
                variables
                    .iter()
                    .map(|variable| solution.get(variable).map(show).unwrap_or_default())
                    .collect::<Vec<_>>()
            };
            let rows = solutions.map(|solution| Ok(row(solution?)));
            return if format == ResultFormat::Csv {
                output::csv(out, &header, rows)
            } else {
                output::table(out, &header, rows.collect::<Result<Vec<_>>>()?)
            };
        }
        (QueryResults::Solutions(solutions), _) => {
            let mut writer = standard.serialize_solutions_to_writer(&mut *out, solutions.variables().to_vec())?;
            solutions.into_iter().try_for_each(|solution| anyhow::Ok(writer.serialize(&solution?)?))?;
            writer.finish()?;
            if format == ResultFormat::Tsv {
                return Ok(());
            }
        }
    }
    Ok(writeln!(out)?)
}

/// A value as a person reads it, with an IRI under its prefix.
fn short(term: &Term) -> String {
    let text = terms::text(term);
    let prefixed = PREFIXES.iter().find_map(|(prefix, iri)| Some(format!("{prefix}:{}", text.strip_prefix(iri)?)));
    prefixed.filter(|_| term.is_named_node()).unwrap_or_else(|| text.to_owned())
}

//! Compares RDF graphs whatever their blank nodes are called, through sophia's canonical form.

use itertools::Itertools;
use oxigraph::{
    io::{RdfFormat, RdfParser},
    model::{GraphName, NamedNode, NamedOrBlankNode, Quad, Term},
    sparql::{
        QuerySolution,
        results::{QueryResultsFormat, QueryResultsParser, SliceQueryResultsParserOutput},
    },
};
use sophia_api::{quad::Spog, source::QuadSource, term::SimpleTerm};
use std::collections::HashSet;

/// The sorted lines of canonical N-Quads (RDFC-1.0). Two datasets have the same lines if and only if they are the same.
pub fn canonical(quads: impl IntoIterator<Item = Quad>) -> Vec<String> {
    let text = quads.into_iter().map(|quad| format!("{quad} .\n")).join("");
    let dataset: HashSet<Spog<SimpleTerm>> = sophia_turtle::parser::nq::parse_str(&text).collect_quads().unwrap();
    let mut output = Vec::new();
    sophia_c14n::rdfc10::normalize(&dataset, &mut output).unwrap();
    String::from_utf8(output).unwrap().lines().map(String::from).collect()
}

/// Fails with some of the statements in which two [canonical] graphs differ.
#[track_caller]
pub fn assert_same(found: &[String], expected: &[String], case: &str) {
    let only = |these: &[String], those: &[String]| {
        these.iter().filter(|line| those.binary_search(line).is_err()).take(12).join("\n")
    };
    assert!(found == expected, "{case}\nlost:\n{}\ngained:\n{}", only(expected, found), only(found, expected));
}

impl super::Scratch {
    /// Every statement of a library, in [canonical] form, but for its notes on its own work and its events' old IRIs.
    #[track_caller]
    pub fn graph(&self, library: &str) -> Vec<String> {
        const ALL: &str = "SELECT * { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } \
            FILTER (?g NOT IN (<urn:photolore:graph:ledger>, <urn:photolore:graph:aliases>)) } }";
        let table = self.run(&["query", ALL, "--format", "tsv", "--library", library]);
        let parsed = QueryResultsParser::from_format(QueryResultsFormat::Tsv).for_slice(&table).unwrap();
        let SliceQueryResultsParserOutput::Solutions(rows) = parsed else { panic!("no table: {table}") };
        canonical(rows.map(|row| quad(&row.unwrap())))
    }
}

fn quad(row: &QuerySolution) -> Quad {
    let subject = NamedOrBlankNode::try_from(row["s"].clone()).unwrap();
    let iri = |term: &Term| NamedNode::try_from(term.clone()).unwrap();
    let graph = row.get("g").map_or(GraphName::DefaultGraph, |name| iri(name).into());
    Quad::new(subject, iri(&row["p"]), row["o"].clone(), graph)
}

#[test]
fn the_names_of_blank_nodes_do_not_count_but_their_links_do() {
    let read =
        |turtle: &str| canonical(RdfParser::from_format(RdfFormat::Turtle).for_slice(turtle).map(Result::unwrap));
    let graph = read("_:a <urn:p> _:b . _:b <urn:q> 1 .");
    assert_eq!(graph, read("_:x <urn:q> 1 . _:y <urn:p> _:x ."));
    assert_ne!(graph, read("_:a <urn:p> _:b . _:a <urn:q> 1 ."));
}

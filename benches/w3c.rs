//! `cargo bench --bench w3c -- MANIFEST` runs a manifest of <https://github.com/w3c/rdf-tests> through photolore and
//! through stock Oxigraph.

#[path = "scale/engines.rs"]
mod engines;

use anyhow::{Context, Result, ensure};
use engines::{Engine, OURS, STOCK};
use oxigraph::{
    io::{RdfFormat, RdfParser},
    model::{
        BlankNode, Graph, GraphName, Literal, NamedNode, Term, Triple, dataset::CanonicalizationAlgorithm, vocab::rdf,
    },
    sparql::{
        QueryResults, QueryTripleIter,
        results::{QueryResultsFormat, QueryResultsParser},
    },
    store::Store,
};
use photolore::{graph::terms::text, sparql::parse_query};
use spareval::ExpressionTerm;
use std::fs;

const MANIFEST: &str = "http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#";
const QUERY: &str = "http://www.w3.org/2001/sw/DataAccess/tests/test-query#";
const RESULTS: &str = "http://www.w3.org/2001/sw/DataAccess/tests/result-set#";

fn main() -> Result<()> {
    let Some(manifest) = std::env::args().skip(1).find(|argument| argument != "--bench") else {
        println!("w3c: give a manifest; docs/figures.md says which");
        return Ok(());
    };
    let mut counts = [0; 3];
    run_manifest(&format!("file://{}", fs::canonicalize(manifest)?.display()), &mut counts)?;
    let [tests, ours, stock] = counts;
    println!("Of {tests} tests, photolore passes {ours} and Oxigraph {stock}");
    Ok(())
}

fn run_manifest(address: &str, counts: &mut [usize; 3]) -> Result<()> {
    let document = Document::read(address)?;
    for included in document.list("include") {
        run_manifest(text(&included), counts)?;
    }
    for test in document.list("entries") {
        let [ours, stock] = [OURS, STOCK].map(|engine| document.attempt(&test, engine));
        *counts = [counts[0] + 1, counts[1] + usize::from(ours.is_ok()), counts[2] + usize::from(stock.is_ok())];
        if let Err(error) = ours {
            println!("{test}: {error:#}{}", if stock.is_err() { " (Oxigraph fails too)" } else { "" });
        }
    }
    Ok(())
}

fn file(address: &str) -> Result<Vec<u8>> {
    fs::read(address.trim_start_matches("file://")).with_context(|| format!("cannot read {address}"))
}

fn extension(address: &str) -> &str {
    address.rsplit('.').next().unwrap_or_default()
}

struct Document(Vec<Triple>);

impl Document {
    fn read(address: &str) -> Result<Self> {
        let parser = RdfParser::from_format(RdfFormat::from_extension(extension(address)).context("it is no RDF")?);
        let bytes = file(address)?;
        let quads = parser.with_base_iri(address)?.rename_blank_nodes().for_slice(&bytes);
        Ok(Self(quads.map(|quad| Ok(quad?.into())).collect::<Result<_>>()?))
    }

    fn objects(&self, subject: Option<&Term>, predicate: &str) -> Vec<Term> {
        let is_it = |triple: &&Triple| {
            triple.predicate.as_str() == predicate
                && subject.is_none_or(|subject| *subject == triple.subject.clone().into())
        };
        self.0.iter().filter(is_it).map(|triple| triple.object.clone()).collect()
    }

    fn one(&self, subject: &Term, predicate: &str) -> Result<Term> {
        self.objects(Some(subject), predicate).pop().with_context(|| format!("it has no {predicate}"))
    }

    fn list(&self, name: &str) -> Vec<Term> {
        let head = self.objects(None, &format!("{MANIFEST}{name}")).pop();
        let cells = std::iter::successors(head, |cell| self.one(cell, rdf::REST.as_str()).ok());
        cells.filter_map(|cell| self.one(&cell, rdf::FIRST.as_str()).ok()).collect()
    }

    fn attempt(&self, test: &Term, engine: Engine) -> Result<()> {
        let (kind, action) = (self.one(test, rdf::TYPE.as_str())?, self.one(test, &format!("{MANIFEST}action"))?);
        let query_at = |address: &str| anyhow::Ok(format!("BASE <{address}>\n{}", String::from_utf8(file(address)?)?));
        if text(&kind).contains("SyntaxTest") {
            let parsed = parse_query(&query_at(text(&action))?);
            ensure!(parsed.is_ok() == text(&kind).contains("Positive"), "the parser says {:?}", parsed.err());
            return Ok(());
        }
        let query = query_at(text(&self.one(&action, &format!("{QUERY}query"))?))?;
        let store = Store::new()?;
        let mut graphs: Vec<(GraphName, Term)> = Vec::new();
        let inputs = |name| self.objects(Some(&action), &format!("{QUERY}{name}")).into_iter();
        graphs.extend(inputs("data").map(|data| (GraphName::DefaultGraph, data)));
        let from = parse_query(&query)?.dataset().map(|dataset| dataset.default.clone()).unwrap_or_default();
        let named = inputs("graphData").chain(from.into_iter().map(Term::from));
        graphs.extend(named.map(|data| (NamedNode::new_unchecked(text(&data)).into(), data)));
        for (name, data) in graphs {
            if let GraphName::NamedNode(name) = &name {
                store.insert_named_graph(name)?;
            }
            store.extend(Self::read(text(&data))?.0.into_iter().map(|triple| triple.in_graph(name.clone())))?;
        }
        let is_ordered = query.to_uppercase().rsplit('}').next().is_some_and(|end| end.contains("ORDER BY"));
        let found = canonical(engine(&store.into(), &query)?, is_ordered)?;
        let expected = canonical(expected(text(&self.one(test, &format!("{MANIFEST}result"))?))?, is_ordered)?;
        ensure!(found == expected, "the answer differs");
        Ok(())
    }
}

fn expected(address: &str) -> Result<QueryResults<'static>> {
    if let Some(format) = QueryResultsFormat::from_extension(extension(address)) {
        return Ok(QueryResultsParser::from_format(format).for_reader(std::io::Cursor::new(file(address)?))?.into());
    }
    let document = Document::read(address)?;
    let property = |name| format!("{RESULTS}{name}");
    let names = document.objects(None, &property("resultVariable"));
    if names.is_empty() {
        return Ok(QueryTripleIter::new(document.0.into_iter().map(Ok)).into());
    }
    let row = |solution: &Term| {
        let bindings = document.objects(Some(solution), &property("binding"));
        let value = |name: &Term| {
            let binding = bindings
                .iter()
                .find(|binding| document.one(binding, &property("variable")).is_ok_and(|own| own == *name));
            document.one(binding?, &property("value")).ok()
        };
        Ok(names.iter().map(value).collect())
    };
    let rows: Vec<_> = document.objects(None, &property("solution")).iter().map(row).collect();
    let variables = names.iter().map(|name| oxigraph::model::Variable::new_unchecked(text(name))).collect();
    Ok(oxigraph::sparql::QuerySolutionIter::from_tuples(variables, rows).into())
}

/// Results as a graph with canonical blank nodes. Literals are taken by value, as the store keeps them.
fn canonical(results: QueryResults, is_ordered: bool) -> Result<Graph> {
    let mut graph = Graph::new();
    let by_value = |term: Term| Term::from(ExpressionTerm::from(term));
    let mut add = |row: &BlankNode, name: &str, value: Term| {
        graph.insert(&Triple::new(row.clone(), NamedNode::new_unchecked(format!("{RESULTS}{name}")), by_value(value)));
    };
    match results {
        QueryResults::Boolean(answer) => add(&BlankNode::default(), "boolean", Literal::from(answer).into()),
        QueryResults::Solutions(rows) => {
            for (at, row) in (0_i64..).zip(rows) {
                let node = BlankNode::default();
                add(&node, "index", Literal::from(if is_ordered { at } else { 0 }).into());
                row?.iter().for_each(|(name, value)| add(&node, &format!("_{}", name.as_str()), value.clone()));
            }
        }
        QueryResults::Graph(triples) => {
            for triple in triples {
                let triple = triple?;
                graph.insert(&Triple { object: by_value(triple.object), ..triple });
            }
        }
    }
    graph.canonicalize(CanonicalizationAlgorithm::Unstable);
    Ok(graph)
}

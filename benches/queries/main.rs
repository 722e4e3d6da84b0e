//! Users' queries through photolore, beside stock Oxigraph on the same store.
//!
//! `cargo bench --bench queries -- LIBRARY [WORDS]...` times twenty questions, or those with the words in their names.
//! `cargo bench --bench queries -- --w3c MANIFEST` runs a W3C test manifest through both.

mod w3c;

use anyhow::{Context, Result, bail, ensure};
use oxigraph::{model::Term, sparql::QueryResults};
use photolore::graph::{Access, Graph, Metered, QueryOptions, evaluator, run_query, terms};
use std::{
    path::Path,
    time::{Duration, Instant},
};

#[global_allocator]
static ALLOCATOR: Metered<mimalloc::MiMalloc> = Metered(mimalloc::MiMalloc);

type Engine = fn(&Graph, &str) -> Result<QueryResults<'static>>;

const OURS: Engine = |graph, query| Ok(run_query(graph, query, &QueryOptions::default())?);
const STOCK: Engine = |graph, query| {
    let stock = terms::PREFIXES.iter().try_fold(evaluator(), |stock, (name, iri)| stock.with_prefix(*name, *iri))?;
    Ok(stock.parse_query(query)?.on_store(graph.store()).execute()?)
};

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    match &arguments[..] {
        [flag, manifest] if flag == "--w3c" => w3c::run(Path::new(manifest)),
        [library, only @ ..] => compare(&Graph::open(Path::new(library), Access::Read, || {})?, only),
        [] => {
            println!("queries: give a narrated library, or --w3c MANIFEST; docs/figures.md says how");
            Ok(())
        }
    }
}

fn compare(graph: &Graph, only: &[String]) -> Result<()> {
    let visits = "SELECT ?trip ?visit ?museum ?town (SUBSTR(STR(?start), 1, 10) AS ?day) {
        ?visit a vacation:MuseumVisit ; lore:subeventOf ?trip ; lore:occursAt/rdfs:label ?museum ; lore:townName ?town ;
            lore:localStart ?start . ?trip a lore:Trip } ORDER BY ?start";
    let QueryResults::Solutions(visits) = OURS(graph, visits)? else { bail!("these are no rows") };
    let visits = visits.collect::<Result<Vec<_>, _>>()?;
    let visit = visits.get(visits.len() / 2).context("the library has no trip with a museum")?;
    let questions = visit.iter().fold(include_str!("questions.rq").to_owned(), |text, (name, value): (_, &Term)| {
        let value = if name.as_str() == "day" { terms::text(value).to_owned() } else { value.to_string() };
        text.replace(&format!("${}", name.as_str().to_uppercase()), &value)
    });
    println!("| Question | Rows | Oxigraph (ms) | photolore (ms) | Times as fast |\n|---|---|---|---|---|");
    let mut ratios = Vec::new();
    for question in questions.split("\n\n").skip(1) {
        let name = question.lines().next().unwrap_or_default().trim_start_matches("# ");
        if !only.is_empty() && !only.iter().any(|words| name.contains(words)) {
            continue;
        }
        let (mut best, mut spent, mut rows) = ([Duration::MAX; 2], Duration::ZERO, 0);
        // The two take turns, so that both meet the same caches and the same load.
        for round in 0..30 {
            let [stock, ours] = [STOCK, OURS].map(|engine| time(engine, graph, question));
            let (stock, ours) = (stock?, ours?);
            let is_same = if question.contains("LIMIT") { stock.1.len() == ours.1.len() } else { stock.1 == ours.1 };
            ensure!(is_same, "the answers to `{name}` differ");
            (best, spent, rows) = ([best[0].min(stock.0), best[1].min(ours.0)], spent + stock.0 + ours.0, ours.1.len());
            if round > 0 && spent > Duration::from_secs(1) {
                break;
            }
        }
        let [stock, ours] = best.map(|time| time.as_secs_f64() * 1000.0);
        println!("| {name} | {rows} | {stock:.2} | {ours:.2} | {:.2} |", stock / ours);
        ratios.push(stock / ours);
    }
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    println!("\nGeometric mean {mean:.2}, worst {:.2}", ratios.iter().copied().fold(f64::MAX, f64::min));
    Ok(())
}

/// The time from the text to the last row, and the rows, sorted.
fn time(engine: Engine, graph: &Graph, query: &str) -> Result<(Duration, Vec<String>)> {
    let began = Instant::now();
    let mut rows: Vec<String> = match engine(graph, query)? {
        QueryResults::Boolean(answer) => vec![answer.to_string()],
        QueryResults::Graph(triples) => triples.map(|triple| Ok(triple?.to_string())).collect::<Result<_>>()?,
        QueryResults::Solutions(rows) => {
            rows.map(|row| Ok(row?.iter().map(|(_, term)| terms::text(term)).collect())).collect::<Result<_>>()?
        }
    };
    let spent = began.elapsed();
    rows.sort_unstable();
    Ok((spent, rows))
}

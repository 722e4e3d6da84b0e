//! Twenty questions through photolore, beside stock Oxigraph on the same store.

use crate::engines::{Engine, OURS, STOCK};
use anyhow::{Context, Result, bail, ensure};
use oxigraph::{model::Term, sparql::QueryResults};
use photolore::graph::{Graph, terms};
use std::time::{Duration, Instant};

/// One question's times, in milliseconds.
pub struct Timed {
    pub name: String,
    pub rows: usize,
    pub stock: f64,
    pub ours: f64,
}

/// Times every question, and checks that the answers agree.
pub fn ask(graph: &Graph) -> Result<Vec<Timed>> {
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
    let mut all = Vec::new();
    for question in questions.split("\n\n").skip(1) {
        let name = question.lines().next().unwrap_or_default().trim_start_matches("# ");
        let (mut best, mut spent, mut rows) = ([Duration::MAX; 2], Duration::ZERO, 0);
        // The two take turns, so that both meet the same caches and the same load.
        for round in 0..100 {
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
        all.push(Timed { name: name.to_owned(), rows, stock, ours });
    }
    Ok(all)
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

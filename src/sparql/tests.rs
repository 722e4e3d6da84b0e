//! Rewritten queries against the same queries as written, with no optimiser at all.

use super::{Limits, QueryError, QueryOptions, rewrite::rewrite, run_query, watch::Watch};
use fastrand::Rng;
use itertools::Itertools;
use oxigraph::{
    io::RdfFormat,
    sparql::{QueryResults, SparqlEvaluator},
    store::Store,
};
use std::time::Duration;

struct Writer(Rng);

impl Writer {
    fn pick(&mut self, choices: &[&str]) -> String {
        choices[self.0.usize(..choices.len())].to_owned()
    }

    fn variable(&mut self) -> String {
        self.pick(&["?a", "?a", "?b", "?b", "?c", "?d"])
    }

    fn node(&mut self) -> String {
        // Skewed, so that patterns differ in size.
        format!("<e:n{}>", self.0.u8(..9).min(self.0.u8(..9)))
    }

    fn predicate(&mut self) -> String {
        self.pick(&["<e:p>", "<e:p>", "<e:p>", "<e:q>", "<e:q>", "<e:r>"])
    }

    fn object(&mut self) -> String {
        if self.0.u8(..5) == 0 { self.0.u8(..3).to_string() } else { self.node() }
    }

    fn store(&mut self) -> Store {
        let size = self.0.usize(30..110);
        let quad = |_| {
            let graph = self.pick(&["", "", "", "<e:g>", "<e:h>"]);
            format!("{graph} {{ {} {} {} }}", self.node(), self.predicate(), self.object())
        };
        let store = Store::new().unwrap();
        // Unrewritten, a path of no steps finds only nodes that are in the graph.
        let nodes = (0..9).map(|at| format!("<e:n{at}> <e:is> 0 .")).join(" ");
        store.load_from_slice(RdfFormat::Turtle, &nodes).unwrap();
        store.load_from_slice(RdfFormat::TriG, &(0..size).map(quad).join("\n")).unwrap();
        store
    }

    fn triple(&mut self) -> String {
        let subject = if self.0.u8(..8) == 0 { self.node() } else { self.variable() };
        let object = if self.0.u8(..4) == 0 { self.object() } else { self.variable() };
        let (p, q) = (self.predicate(), self.predicate());
        let predicate = match self.0.u8(..20) {
            0 => format!("{p}+"),
            1 => format!("{p}*"),
            2 => format!("{p}/{q}"),
            3 => format!("({p}|^{q})"),
            4 => "?e".to_owned(),
            _ => p,
        };
        format!("{subject} {predicate} {object} .")
    }

    fn condition(&mut self, depth: u8) -> String {
        let (a, b) = (self.variable(), self.variable());
        match self.0.u8(..if depth == 0 { 6 } else { 9 }) {
            0 => format!("BOUND({a})"),
            1 => format!("!BOUND({a})"),
            2 => format!("{a} != {b}"),
            3 => format!("{a} IN ({}, {}, {})", self.object(), self.object(), self.object()),
            4 => format!("STR({a}) < STR({b})"),
            5 => format!("isIRI({a})"),
            6 => format!("({} {} {})", self.condition(depth - 1), self.pick(&["&&", "||"]), self.condition(depth - 1)),
            _ => format!("{} EXISTS {{ {} {} }}", self.pick(&["", "NOT", "NOT"]), self.triple(), self.maybe_triple()),
        }
    }

    fn maybe_triple(&mut self) -> String {
        if self.0.bool() { self.triple() } else { String::new() }
    }

    fn group(&mut self, depth: u8) -> String {
        let parts = (0..self.0.u8(..3)).map(|_| self.part(depth)).join(" ");
        format!("{{ {} {parts} }}", self.triple())
    }

    fn part(&mut self, depth: u8) -> String {
        let (a, b) = (self.variable(), self.variable());
        match self.0.u8(..if depth == 0 { 7 } else { 16 }) {
            0..=3 => self.triple(),
            4 => format!("FILTER ({})", self.condition(depth)),
            5 => format!("VALUES {a} {{ {} {} {} }}", self.object(), self.node(), self.pick(&["", "", "UNDEF"])),
            6 => format!("BIND (COALESCE({a}, {}) AS {b})", self.object()),
            7..=9 => format!("OPTIONAL {}", self.group(depth - 1)),
            10 => format!("{} UNION {}", self.group(depth - 1), self.group(depth - 1)),
            11 => format!("MINUS {}", self.group(depth - 1)),
            12 => format!("GRAPH {} {}", self.pick(&["?g", "<e:g>"]), self.group(depth - 1)),
            13 => format!("{{ SELECT {} {a} {} }}", self.pick(&["", "DISTINCT"]), self.group(depth - 1)),
            14 => format!("{{ SELECT {a} (COUNT(*) AS ?n) {} GROUP BY {a} }}", self.group(depth - 1)),
            _ => self.group(depth - 1),
        }
    }
}

fn run(store: &Store, query: &str, options: &QueryOptions) -> Result<QueryResults<'static>, QueryError> {
    run_query(&store.clone().into(), query, options)
}

fn rows(results: QueryResults) -> Vec<String> {
    let QueryResults::Solutions(rows) = results else { panic!("these are no rows") };
    rows.map(|row| row.unwrap().iter().map(|(name, term)| format!("{name}={term}")).join(" ")).collect()
}

#[test]
fn generated_queries_keep_their_answers() {
    let (mut compared, mut answered) = (0, 0);
    for seed in 0..std::env::var("PHOTOLORE_SEEDS").map_or(3000, |seeds| seeds.parse().unwrap()) {
        let mut writer = Writer(Rng::with_seed(seed));
        let store = writer.store();
        let ending = writer.pick(&["", "", "ORDER BY ?a DESC(?b)", "LIMIT 9999"]);
        let query = format!("SELECT * {{ {} {} {} }} {ending}", writer.triple(), writer.part(2), writer.part(2));
        // A BIND of a variable that is already there is no SPARQL.
        let Ok(plain) = SparqlEvaluator::new().without_optimizations().parse_query(&query) else { continue };
        let expected = rows(plain.on_store(&store).execute().unwrap()).into_iter().sorted().collect_vec();
        if expected.len() < 9999 {
            let found = rows(run(&store, &query, &QueryOptions::default()).unwrap());
            let (found, wanted) = (found.len(), found.into_iter().sorted().eq(expected.iter().cloned()));
            assert!(wanted, "seed {seed} gives {found} rows, not {}: {query}", expected.len());
            compared += 1;
            answered += usize::from(found > 0);
        }
    }
    assert!(answered > compared / 2 && answered > 1000, "{answered} of {compared} have rows");
}

#[test]
fn the_order_of_rows_is_that_of_oxigraph() {
    let store = Store::new().unwrap();
    let lists = [
        "3 -1.5 2e0 10 -7e0 0 9007199254740993 9007199254740992 UNDEF <e:b> <e:a>",
        "'b' 'a' 'B' '' 'é'",
        "'2024-06-01T12:00:00+09:00'^^xsd:dateTime '2024-06-01T04:00:00Z'^^xsd:dateTime '1950-01-01T00:00:00Z'^^xsd:dateTime",
        "'PT10M'^^xsd:dayTimeDuration 'PT2M'^^xsd:dayTimeDuration '-P1D'^^xsd:dayTimeDuration 'PT30S'^^xsd:dayTimeDuration",
        "'10:00:00+09:00'^^xsd:time '02:00:00Z'^^xsd:time",
        "'2024-06-02'^^xsd:date '2024-06-01'^^xsd:date",
        "true false",
    ];
    for (list, ending) in lists.into_iter().cartesian_product(["?x", "DESC(?x)", "isIRI(?x) DESC(?y) ?x"]) {
        let query = format!("SELECT DISTINCT ?x {{ VALUES ?x {{ {list} }} VALUES ?y {{ 1 2 }} }} ORDER BY {ending}");
        let plain = SparqlEvaluator::new().for_query(super::parse_query(&query).unwrap()).on_store(&store).execute();
        assert_eq!(rows(run(&store, &query, &QueryOptions::default()).unwrap()), rows(plain.unwrap()), "{query}");
    }
}

#[test]
fn the_first_rows_are_those_of_the_whole_order() {
    let (store, mut random) = (Store::new().unwrap(), Rng::with_seed(1));
    let thing = |at: usize| {
        // Distinct instants a minute apart, some of them without a zone.
        let zone = ["", "Z", "+09:00", "-05:00"][random.usize(..4)];
        let hours = zone.get(..3).map_or(0, |hours| hours.parse::<i64>().unwrap());
        let wall =
            chrono::DateTime::from_timestamp(1_700_000_000 + 60 * at as i64 + 3600 * hours, 0).unwrap().naive_utc();
        let note = if random.bool() { format!("; <e:note> {}", random.u8(..9)) } else { String::new() };
        let time = format!("'{wall:?}{zone}'^^<http://www.w3.org/2001/XMLSchema#dateTime>");
        format!("<e:{at}> a <e:{}> ; <e:time> {time} ; <e:name> '{at}' {note} .", random.u8(..2))
    };
    store.load_from_slice(RdfFormat::Turtle, &(0..5000).map(thing).join("\n")).unwrap();
    let (graph, options) = (store.clone().into(), QueryOptions::default());
    let groups = [
        "?x a <e:0> ; <e:name> ?name ; <e:time> ?time",
        "?x <e:time> ?time ; <e:name> ?name OPTIONAL { ?x <e:note> ?note } FILTER (!BOUND(?note) || ?note > 3)",
        "?x <e:note> ?note ; <e:name> ?name ; <e:time> ?time FILTER NOT EXISTS { ?x a <e:1> }",
        "?x <e:note> ?note OPTIONAL { ?x <e:time> ?time } ?x <e:time> ?time",
    ];
    let mut sorted_first = 0;
    for (group, key) in groups.into_iter().cartesian_product(["?time", "DESC(?time)"]) {
        let whole = format!("SELECT DISTINCT ?name ?note ?time {{ {group} }} ORDER BY {key}");
        let (all, first) = (rows(run(&store, &whole, &options).unwrap()), format!("{whole} LIMIT 40 OFFSET 3"));
        assert_eq!(rows(run(&store, &first, &options).unwrap()), all[3..43], "{first}");
        let plan = rewrite(&graph, super::parse_query(&first).unwrap(), &options, &Watch::new(&options))
            .unwrap()
            .query
            .to_sse();
        // The pattern that is sorted by itself stands twice.
        sorted_first += usize::from(plan.matches("<e:time>").count() > group.matches("<e:time>").count());
    }
    assert!(sorted_first >= 4, "{sorted_first}");
}

/// A query that went on would hang the test.
#[test]
fn runaway_queries_stop() {
    let store = Store::new().unwrap();
    let ring = (0..3000).map(|at| format!("<e:{at}> <e:p> <e:{}> .", (at + 1) % 3000)).join("\n");
    store.load_from_slice(RdfFormat::Turtle, &ring).unwrap();
    let tables = (0..12).map(|at| format!("VALUES ?v{at} {{ {} }}", (0..50).join(" "))).join(" ");
    let sum = (0..12).map(|at| format!("?v{at}")).join(" + ");
    let runaways = [
        format!("SELECT (COUNT(*) AS ?n) {{ {tables} }}"),
        format!("ASK {{ {tables} FILTER ({sum} < 0) }}"),
        format!("SELECT DISTINCT ?v0 {{ {tables} }}"),
        format!("SELECT * {{ {tables} }} OFFSET 999999999999999"),
        format!("SELECT * {{ ?s ?p ?o FILTER NOT EXISTS {{ {tables} FILTER ({sum} < 0) }} }}"),
        format!("CONSTRUCT {{ <e:a> <e:b> <e:c> }} {{ {tables} }}"),
        format!("DESCRIBE ?v0 {{ {tables} }}"),
        "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }".into(),
        "SELECT (COUNT(*) AS ?n) { ?a (((<e:p>*)/<e:p>)*/<e:p>)* ?b }".into(),
    ];
    let limits = Limits { time: Some(Duration::from_millis(100)), ..Limits::default() };
    for query in runaways {
        let outcome = run(&store, &query, &QueryOptions { limits, ..QueryOptions::default() });
        assert!(matches!(outcome, Err(QueryError::Stopped(_))), "{query}");
    }
    let options = QueryOptions::default();
    let mut endless = match run(&store, &format!("SELECT * {{ {tables} }}"), &options).unwrap() {
        QueryResults::Solutions(rows) => rows,
        _ => panic!("these are no rows"),
    };
    options.cancel.cancel();
    assert!(matches!(endless.find_map(Result::err).map(QueryError::from), Some(QueryError::Stopped(_))));
}

#[test]
fn a_result_past_its_limit_is_an_error() {
    let store = Store::new().unwrap();
    let fits = |rows, bytes| {
        let options = QueryOptions { limits: Limits { rows, bytes, ..Limits::default() }, ..QueryOptions::default() };
        run(&store, "SELECT * { VALUES ?x { 'ab' 'cd' 'ef' } }", &options).is_ok()
    };
    assert_eq!([fits(Some(3), Some(6)), fits(Some(2), None), fits(None, Some(5))], [true, false, false]);
}

#[global_allocator]
static ALLOCATOR: super::Metered<std::alloc::System> = super::Metered(std::alloc::System);

#[test]
fn memory_is_limited_to_what_is_held_at_once() {
    let store = Store::new().unwrap();
    let options =
        QueryOptions { limits: Limits { memory: Some(4 << 20), ..Limits::default() }, ..QueryOptions::default() };
    let tables = |count| (0..count).map(|at| format!("VALUES ?v{at} {{ {} }}", (0..40).join(" "))).join(" ");
    let doublings = (0..60).map(|at| format!("BIND (CONCAT(?s{at}, ?s{at}) AS ?s{})", at + 1)).join(" ");
    for query in [
        format!("SELECT * {{ {} }} ORDER BY ?v1", tables(9)),
        format!("SELECT * {{ {} }} ORDER BY ?v1 LIMIT 1", tables(9)),
        format!("SELECT (COUNT(DISTINCT *) AS ?n) {{ {} }}", tables(9)),
        format!("SELECT (GROUP_CONCAT(STR(?v0); SEPARATOR = '{}') AS ?all) {{ {} }}", "-".repeat(999), tables(9)),
        format!("SELECT (STRLEN(?s60) AS ?n) {{ BIND ('x' AS ?s0) {doublings} }}"),
    ] {
        let refusal = run(&store, &query, &options).err().map(|error| error.to_string());
        assert_eq!(refusal.as_deref(), Some("the query was stopped: it needs more than 4 MB of memory"), "{query}");
    }
    // Rows that have been handed on no longer count.
    assert_eq!(rows(run(&store, &format!("SELECT * {{ {} }}", tables(3)), &options).unwrap()).len(), 64_000);
}

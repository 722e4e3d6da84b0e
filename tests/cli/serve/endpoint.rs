//! The SPARQL 1.1 protocol.

use super::{Served, encoded};
use crate::support::{Scratch, assert_mentions, server::Server};
use std::{process::Command, thread};

const COUNT: &str = "SELECT (COUNT(*) AS ?n) { ?photo a lore:Photo }";
const RUNAWAY: &str = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }";
const CSV: (&str, &str) = ("Accept", "text/csv");
const DIRECT: (&str, &str) = ("Content-Type", "application/sparql-query; charset=UTF-8");
const FORM: (&str, &str) = ("Content-Type", "application/x-www-form-urlencoded");

fn address(query: &str) -> String {
    format!("/sparql?{}", encoded(&[("query", query)]))
}

#[test]
fn a_query_comes_by_get_or_either_post_and_goes_back_as_asked() {
    let scratch = Scratch::with_sample();
    let served = Served::start(&scratch, &[]);
    let answers = [
        served.get(&address(COUNT), &[CSV]),
        served.send("POST", "/sparql", &[CSV, DIRECT], COUNT),
        served.send("POST", "/sparql", &[CSV, FORM], &encoded(&[("query", COUNT)])),
    ];
    assert_eq!(answers.map(|answer| answer.text), ["n\r\n32\r\n"; 3]);
    let graph = "CONSTRUCT WHERE { ?place a lore:Castle }";
    for (query, accept, kind, words) in [
        (COUNT, "*/*", "application/sparql-results+json", r#""value":"32""#),
        (COUNT, "application/json", "application/sparql-results+json", r#""value":"32""#),
        (COUNT, "text/csv;q=0.2, application/sparql-results+xml", "application/sparql-results+xml", ">32<"),
        (COUNT, "text/tab-separated-values", "text/tab-separated-values", "?n\n32"),
        ("ASK { ?x rdfs:label 'Café Maré' }", "*/*", "application/sparql-results+json", "true"),
        (graph, "*/*", "text/turtle", "lore:Castle"),
        (graph, "application/rdf+xml", "application/rdf+xml", "Castle"),
        (COUNT, "text/turtle", "text/plain", "text/csv"),
    ] {
        let answer = served.get(&address(query), &[("Accept", accept)]);
        assert_eq!(answer.status, if kind == "text/plain" { 406 } else { 200 });
        assert_mentions(answer.header("Content-Type"), &[kind]);
        assert_mentions(&answer.text, &[words]);
    }
    let description = served.get("/sparql", &[("Accept", "application/n-triples")]).text;
    assert_mentions(&description, &["#Service>", &format!("<{}/sparql>", served.origin), "geosparql/distance"]);
}

#[test]
fn dataset_parameters_outrank_the_query() {
    let scratch = Scratch::with_sample();
    let served = Served::start(&scratch, &[]);
    let hypotheses = "urn:photolore:graph:hypotheses";
    let ask = |query: &str, more: &[(&str, &str)]| {
        served.send("POST", &format!("/sparql?{}", encoded(more)), &[DIRECT], query).text.contains("true")
    };
    let plain = "ASK FROM <urn:nothing> { ?event lore:alternative ?other }";
    assert!(!ask(plain, &[]) && ask(plain, &[("default-graph-uri", hypotheses)]));
    let named = "ASK { GRAPH ?graph { ?event lore:alternative ?other } }";
    assert!(ask(named, &[("named-graph-uri", hypotheses)]) && !ask(named, &[("named-graph-uri", "urn:nothing")]));
}

#[test]
fn bad_requests_and_updates_are_refused() {
    let scratch = Scratch::with_sample();
    let served = Served::start(&scratch, &[]);
    let deep = format!("ASK {{ FILTER({}1{}) }}", "(".repeat(50_000), ")".repeat(50_000));
    for (status, answer) in [
        (400, served.get(&address("SELEKT"), &[])),
        (400, served.get(&format!("{}&query=ASK%7B%7D", address(COUNT)), &[])),
        (400, served.get(&format!("{}&default-graph-uri=no+iri", address(COUNT)), &[])),
        (400, served.get(&address("CLEAR ALL"), &[])),
        (400, served.send("POST", "/sparql", &[FORM], "update=CLEAR+ALL")),
        (400, served.send("POST", "/sparql", &[("Content-Type", "application/sparql-update")], "CLEAR ALL")),
        (400, served.send("POST", "/sparql", &[DIRECT], &deep)),
        (413, served.send("POST", "/sparql", &[DIRECT], &" ".repeat(5 << 20))),
        (415, served.send("POST", "/sparql", &[("Content-Type", "text/plain")], COUNT)),
        (405, served.send("DELETE", "/sparql", &[], "")),
    ] {
        assert_eq!(answer.status, status, "{}", answer.text);
    }
    assert_eq!(served.get(&address(COUNT), &[CSV]).text, "n\r\n32\r\n");
}

#[test]
fn a_runaway_query_is_stopped_and_the_server_goes_on() {
    let scratch = Scratch::with_sample();
    let served = Served::start(&scratch, &["--timeout", "1"]);
    assert_eq!(served.get(&address(RUNAWAY), &[]).status, 503);
    assert_mentions(&served.page(&address(RUNAWAY).replace("/sparql", "/query")), &["class=\"error\""]);
    assert_mentions(&served.page("/"), &["Lisbon"]);
}

#[test]
fn a_runaway_query_does_not_keep_a_command_waiting() {
    let scratch = Scratch::with_sample();
    let served = Served::start(&scratch, &["--timeout", "600"]);
    thread::scope(|scope| {
        let query = scope.spawn(|| served.get(&address(RUNAWAY), &[]));
        while !query.is_finished() {
            scratch.run(&["narrate"]);
        }
        assert_eq!(query.join().unwrap().status, 503);
    });
}

#[test]
fn service_and_load_reach_nothing_unless_online() {
    let scratch = Scratch::with_sample();
    let other = Server::start(|_, _| (200, r#"{"head":{"vars":[]},"results":{"bindings":[]}}"#.into()));
    let service = format!("SELECT * {{ SERVICE <{}/sparql> {{ ?s ?p ?o }} }}", other.address);
    let served = Served::start(&scratch, &[]);
    for query in [&service, &format!("LOAD <{}/data>", other.address)] {
        assert_eq!(served.get(&address(query), &[]).status, 400);
    }
    served.get(&address(&format!("SELECT * FROM <{}/data> {{ ?s ?p ?o }}", other.address)), &[]);
    assert_eq!(other.asked(), [""; 0]);
    Served::start(&scratch, &["--online"]).get(&address(&service), &[]);
    assert_eq!(other.asked().len(), 1);
}

#[test]
#[ignore = "needs curl, and Python with rdflib and SPARQLWrapper"]
fn real_clients_get_their_answers() {
    const TOKEN: &str = "a-token-for-this-test";
    let scratch = Scratch::with_sample();
    let served = Served::start(&scratch, &["--token", TOKEN]);
    let endpoint = format!("{}/sparql", served.origin);
    let run = |command: &mut Command| {
        let output = command.env("no_proxy", "127.0.0.1").output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    let (query, bearer) = (format!("query={COUNT}"), format!("Authorization: Bearer {TOKEN}"));
    let curl = ["-sSf", "-H", "Accept: text/csv", "-H", &bearer, "--data-urlencode", &query, &endpoint];
    assert_eq!(run(Command::new("curl").args(curl)), "n\r\n32\r\n");
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/serve/clients.py");
    let answers = run(Command::new("python3").args([script, &endpoint, TOKEN]));
    assert_eq!(answers.split_whitespace().collect::<Vec<_>>(), ["32"; 10]);
}

#[test]
fn an_update_is_taken_only_with_the_token_and_reads_no_file() {
    const TOKEN: &str = "0123456789abcdef";
    let (scratch, insert) = (Scratch::with_sample(), "INSERT DATA { <urn:x:a> <urn:x:b> '=1+1' }");
    let post = |served: &Served, token: &str, body: &str| {
        let headers = [("Content-Type", "application/sparql-update"), ("Authorization", &format!("Bearer {token}"))];
        served.send("POST", "/sparql", &headers, body).status
    };
    assert_eq!(post(&Served::start(&scratch, &[]), TOKEN, insert), 400);
    let served = Served::start(&scratch, &["--token", TOKEN]);
    let load = format!("LOAD <file://{}>", scratch.write("facts.ttl", "<urn:x:a> <urn:x:b> 2 .").display());
    assert_eq!(
        [("wrong", insert), (TOKEN, &load), (TOKEN, insert)].map(|(token, body)| post(&served, token, body)),
        [401, 400, 204]
    );
    let ask = |query: &str| {
        served
            .get(&format!("/sparql?{}", encoded(&[("token", TOKEN), ("accept", "spreadsheet"), ("query", query)])), &[])
    };
    assert_eq!(ask("SELECT ?o { <urn:x:a> ?p ?o }").text.lines().collect::<Vec<_>>(), ["o", "'=1+1"]);
    assert!(ask("SELECT * { ?s lore:ocursAt ?o }").header("Photolore-Warning").contains("lore:occursAt"));
    assert_eq!(
        served.get(&format!("/sparql?{}", encoded(&[("token", TOKEN), ("update", "DROP ALL")])), &[]).status,
        400
    );
    assert!(served.get(&format!("/.well-known/void?token={TOKEN}"), &[]).text.contains("sparqlEndpoint"));
}

//! rdflib and icalendar as outside readers.

use super::{AWKWARD, backup::corrected_sample, tool};
use crate::support::{Scratch, files, north};
use photolore::{sample::Jpeg, sparql};

fn referee(scratch: &Scratch, arguments: &[&str]) -> String {
    tool(
        scratch,
        "python",
        &[&[concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/exports/readers.py")], arguments].concat(),
    )
}

#[test]
#[ignore = "needs Python with rdflib"]
fn rdflib_reads_the_same_graph_in_every_syntax() {
    let scratch = corrected_sample();
    let stated =
        "SELECT (COUNT(*) AS ?n) { ?s ?p ?o FILTER NOT EXISTS { GRAPH <urn:photolore:graph:entailed> { ?s ?p ?o } } }";
    let whole = scratch.rows(stated).remove(0);
    let story = scratch.run(&["export", "rdf", "--format", "nt"]).lines().count().to_string();
    for (files, size) in [(["a.nq", "a.trig", "a.jsonld"], whole), (["a.nt", "a.ttl", "a.rdf"], story)] {
        files.iter().for_each(|file| drop(scratch.run(&["export", "rdf", "-o", file])));
        assert_eq!(referee(&scratch, &[&["same"], &files[..]].concat()), format!("{size}\n"));
    }
}

#[test]
#[ignore = "needs Python with rdflib"]
fn the_named_queries_give_the_same_answers_in_rdflib() {
    let scratch = corrected_sample();
    // A conference in wind and rain, so that the queries about people and weather have answers.
    scratch.visit("2024-06-10T10:00:00", 4, north(0.0), Some(6.0));
    scratch.visit("2024-06-10T12:00:00", 4, north(300.0), Some(6.0));
    scratch.photo("photos/undated.jpg", Jpeg { model: Some("Phone"), ..Jpeg::default() });
    let entries = [
        "DTSTART:20240610T080000Z|DTEND:20240610T084500Z|SUMMARY:Keynote talk",
        "DTSTART:20240610T100000Z|DTEND:20240610T104500Z|SUMMARY:Meeting|ATTENDEE;CN=Ana:mailto:a@example.org",
    ];
    scratch.write("work.ics", files::calendar(&entries));
    scratch.write("weather.json", files::weather(&[("2024-06-10", 63, 55.0)]));
    scratch.narrate("professional-trip", &["work.ics", "weather.json"]);
    scratch.run(&["export", "rdf", "-o", "all.trig"]);
    for (name, _) in sparql::named_queries() {
        scratch.write(&format!("queries/{name}.rq"), sparql::named_query(name).unwrap());
        scratch.write(&format!("queries/{name}.json"), scratch.run(&["query", name, "--format", "json"]));
    }
    let counts = referee(&scratch, &["answers", "all.trig", "queries"]);
    let empty = counts.lines().filter(|line| line.ends_with(" 0")).count();
    assert!(counts.lines().count() == sparql::named_queries().count() && empty <= 2, "{counts}");
}

#[test]
#[ignore = "needs Python with icalendar"]
fn icalendar_reads_the_labels_back() {
    let scratch = corrected_sample();
    scratch.run(&["export", "ics", "-o", "out.ics"]);
    let entries = referee(&scratch, &["calendar", "out.ics"]);
    assert!(entries.lines().any(|line| line == format!("2024-05-17 19:10:00+00:00 {AWKWARD}")), "{entries}");
}

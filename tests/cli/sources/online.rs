//! `--online`, against servers on loopback.

use super::{chain, own::source};
use crate::support::{Scratch, assert_mentions, files, server::Server};
use oxigraph::{
    io::RdfFormat,
    sparql::{
        QueryResults, SparqlEvaluator,
        results::{QueryResultsFormat, QueryResultsSerializer},
    },
    store::Store,
};
use photolore::model::Position;
use serde_json::json;

/// In the middle of a cell of each service's grid, which keeps the requests and the pauses between them few.
const SPOT: Position = Position { latitude: 41.870_37, longitude: 12.470_41 };

fn evening() -> Scratch {
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T20:07:00", 3, SPOT, Some(4.0));
    scratch
}

/// Narrates with every service at the server, and returns the messages.
fn narrate(scratch: &Scratch, server: &Server, options: &[&str]) -> String {
    let mut command = scratch.command(&[&["narrate", "photos", "--domain", "vacation"], options].concat());
    for service in ["OVERPASS", "OPEN_METEO", "WIKIDATA"] {
        command.env(format!("PHOTOLORE_{service}_URL"), format!("{}/{service}", server.address));
    }
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

fn services(path: &str, _fields: &str) -> (u16, String) {
    let tags = json!({ "amenity": "restaurant", "name": "Da Lia" });
    let node = json!({ "type": "node", "id": 1, "lat": SPOT.latitude, "lon": SPOT.longitude, "tags": tags });
    match path {
        "/OVERPASS" => (200, json!({ "version": 0.6, "elements": [node] }).to_string()),
        "/OPEN_METEO" => (200, files::weather(&[("2024-06-01", 63, 5.0)])),
        _ => (200, json!({ "head": { "vars": [] }, "results": { "bindings": [] } }).to_string()),
    }
}

#[track_caller]
fn assert_coarse(requests: &[String]) {
    for secret in ["41.870", "12.470", "20:07", "20:17", "18:07", "18:17", ".jpg"] {
        assert_eq!(requests.iter().find(|request| request.contains(secret)), None, "{secret}");
    }
}

#[test]
fn services_are_asked_only_with_the_flag_coarsely_and_once() {
    let (scratch, server) = (evening(), Server::start(services));
    narrate(&scratch, &server, &[]);
    assert_eq!((server.asked(), scratch.tags()), (vec![], vec!["Miscellaneous".into()]));
    assert_mentions(&narrate(&scratch, &server, &["--online"]), &["© OpenStreetMap contributors", "Open-Meteo.com"]);
    let asked = server.asked();
    assert_mentions(&asked.join("\n"), &["/OVERPASS data=", "/WIKIDATA query=", "start_date=2024-06-01"]);
    assert_coarse(&asked);
    assert_eq!(scratch.rows("rainy-events"), ["2024-06-01T20:07:00,Dinner at Da Lia"]);
    narrate(&scratch, &server, &["--online"]);
    // The flag is not remembered, and what it brought is.
    scratch.visit("2024-06-02T20:00:00", 3, crate::support::LONDON, None);
    narrate(&scratch, &server, &[]);
    assert_eq!((server.asked(), &*scratch.tags()[0]), (vec![], "Dinner at Da Lia"));
    assert!(
        chain(&scratch, "02-2000.jpg").contains(&"map: not covered".into()),
        "{:?}",
        chain(&scratch, "02-2000.jpg")
    );
}

#[test]
fn a_failed_service_leaves_a_warning_and_is_asked_again() {
    let (scratch, refusing) = (evening(), Server::start(|_, _| (403, "no".into())));
    assert_mentions(&narrate(&scratch, &refusing, &["--online"]), &["warning", "Overpass", "403"]);
    assert_mentions(&chain(&scratch, "01-2007.jpg").join("\n"), &["map: failed", "weather: failed"]);
    narrate(&scratch, &refusing, &[]);
    assert!(!chain(&scratch, "01-2007.jpg").contains(&"map: empty".into()));
    narrate(&scratch, &Server::start(services), &["--online"]);
    assert_eq!(scratch.tags(), ["Dinner at Da Lia"]);
}

/// An endpoint at `/sparql` that holds some TriG.
fn endpoint(data: &str) -> Server {
    let store = Store::new().unwrap();
    store.load_from_slice(RdfFormat::TriG, data).unwrap();
    Server::start(move |path, fields| {
        if path != "/sparql" {
            return (403, String::new());
        }
        let query = SparqlEvaluator::new().parse_query(fields.strip_prefix("query=").unwrap()).unwrap();
        let QueryResults::Solutions(solutions) = query.on_store(&store).execute().unwrap() else { panic!("{fields}") };
        let json = QueryResultsSerializer::from_format(QueryResultsFormat::Json);
        let mut writer = json.serialize_solutions_to_writer(Vec::new(), solutions.variables().to_vec()).unwrap();
        solutions.for_each(|solution| writer.serialize(&solution.unwrap()).unwrap());
        (200, String::from_utf8(writer.finish().unwrap()).unwrap())
    })
}

#[test]
fn an_endpoint_is_asked_in_standard_sparql() {
    let server = endpoint(
        "<urn:a> <urn:town> 'Rome' ; <urn:south> 41.8 ; <urn:what> 'Brass concert' .
        <urn:b> <urn:town> 'Rome' ; <urn:south> 41.9 ; <urn:what> 'Dinner' .",
    );
    let scratch = evening();
    let declaration = format!(
        r#"lore:endpoint <{}/sparql> ; lore:input lore:town, lore:position, lore:moment ; lore:output lore:note ;
        lore:query """SELECT ?note {{ ?x <urn:town> ?town ; <urn:south> ?south ; <urn:what> ?note
            FILTER (?latitude > ?south && YEAR(?moment) = 2024) }}""""#,
        server.address
    );
    scratch.write("source.ttl", source(&declaration));
    assert_mentions(&narrate(&scratch, &server, &["--context", "source.ttl"]), &["only with --online"]);
    assert_eq!(server.asked(), [""; 0]);
    narrate(&scratch, &server, &["--online"]);
    let asked = server.asked();
    assert_coarse(&asked);
    assert_eq!(asked.iter().filter(|request| request.starts_with("/sparql")).count(), 1);
    assert_eq!(scratch.tags(), ["Concert"]);
    narrate(&scratch, &server, &[]);
    assert_eq!((server.asked(), scratch.tags()), (vec![], vec!["Concert".into()]));
}

#[test]
fn an_endpoint_answers_each_input_as_a_file_would_and_its_answers_last() {
    let data =
        "[] <urn:town> 'Rome' ; <urn:what> 'Brass concert', 'Dinner' . [] <urn:town> 'London' ; <urn:what> 'Ballet' .";
    let server = endpoint(&format!("{data} <urn:g> {{ [] <urn:town> 'Rome', 'London' ; <urn:what> 'Opera' }}"));
    let (remote, local) = (format!("lore:endpoint <{}/sparql>", server.address), "lore:data 'data.ttl'");
    let pattern = "[ <urn:town> ?t ; <urn:what> ?w ] FILTER (?t = ?town)";
    let first = ["Ballet", "Brass concert"];
    let limited = format!("SELECT (?w AS ?note) {{ {pattern} }} ORDER BY ?w LIMIT 1");
    let grouped = format!("SELECT (MIN(?w) AS ?note) {{ {pattern} }}");
    let cases = [
        (&*remote, limited.clone(), &first[..]),
        (local, limited, &first),
        (&remote, grouped.clone(), &first),
        (local, grouped, &first),
        (
            &remote,
            format!("SELECT (?w AS ?note) FROM <urn:g> {{ {{ {pattern} }} UNION {{ FILTER (false) }} }}"),
            &["Opera"],
        ),
    ];
    for (data_is, query, expected) in cases {
        let scratch = evening();
        scratch.visit("2024-06-02T20:00:00", 3, crate::support::LONDON, None);
        scratch.write("data.ttl", data);
        let declared = format!(r#"{data_is} ; lore:input lore:town ; lore:output lore:note ; lore:query "{query}""#);
        scratch.write("source.ttl", source(&declared));
        let notes = "SELECT DISTINCT ?v { ?d lore:descriptorType lore:note ; lore:value ?v } ORDER BY ?v";
        for options in [&["--context", "source.ttl", "--online"][..], &[]] {
            narrate(&scratch, &server, options);
            assert_eq!(scratch.rows(notes), expected, "{data_is} {query} {options:?}");
        }
    }
}

#[test]
fn an_endpoint_that_gives_positions_learns_only_the_day() {
    let (scratch, server) = (Scratch::new(), endpoint("[] <urn:year> 2024 ; <urn:at> 'POINT(12.48 41.89)' ."));
    scratch.photo("photos/a.jpg", crate::support::at("2024-06-01T20:07:00"));
    let declaration = format!(
        r#"lore:endpoint <{}/sparql> ; lore:input lore:moment ; lore:output lore:position ;
        lore:query "SELECT ?position {{ ?x <urn:year> ?year ; <urn:at> ?position FILTER (?year = YEAR(?moment)) }}""#,
        server.address
    );
    scratch.write("source.ttl", source(&declaration));
    narrate(&scratch, &server, &["--context", "source.ttl", "--online"]);
    assert_coarse(&server.asked());
    assert_eq!(scratch.listed("a.jpg")["town"], "Rome");
}

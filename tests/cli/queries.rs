//! SPARQL, and each named query with its answer.

use crate::support::{ROME, Scratch, assert_mentions, at, files, north};
use photolore::sample::Jpeg;

/// Two days in Rome: a wet one with a museum and lunch, and a fine one with dinner beside a closed museum.
fn weekend() -> Scratch {
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T10:00:00", 5, ROME, Some(6.0));
    scratch.visit("2024-06-01T13:00:00", 2, north(2000.0), Some(6.0));
    scratch.visit("2024-06-02T20:00:00", 3, north(4000.0), Some(5.0));
    scratch.photo("photos/scan.jpg", Jpeg { model: Some("Scanner"), ..Jpeg::default() });
    let venues = [
        (ROME, "tourism=museum|name=Museo Blu"),
        (north(2000.0), "amenity=restaurant|name=Da Lia"),
        (north(4000.0), "tourism=museum|name=Museo Chiuso|opening_hours=Mo-Fr 09:00-17:00"),
        (north(4010.0), "amenity=restaurant|name=Da Ugo"),
    ];
    scratch.write("map.osm", files::map(&venues));
    scratch.write("weather.json", files::weather(&[("2024-06-01", 65, 5.0), ("2024-06-02", 0, 5.0)]));
    let lunch =
        "SUMMARY:Lunch with Ana|DTSTART:20240601T110000Z|DTEND:20240601T120000Z|ATTENDEE;CN=Ana:mailto:a@example.org";
    scratch.write("calendar.ics", files::calendar(&[lunch]));
    scratch.narrate("vacation", &["map.osm", "weather.json", "calendar.ics"]);
    scratch
}

/// Some columns of a query's rows.
fn columns(scratch: &Scratch, query: &str, names: &[&str]) -> Vec<String> {
    let results = scratch.json(&["query", query]);
    let cells = |row: &serde_json::Value| {
        names.iter().map(|name| row[name]["value"].as_str().unwrap_or_default()).collect::<Vec<_>>().join(",")
    };
    results["results"]["bindings"].as_array().unwrap().iter().map(cells).collect()
}

#[test]
fn named_queries_give_their_answers() {
    let scratch = weekend();
    let answers: [(&str, &[&str]); 7] = [
        ("busiest-days", &["Saturday 1 June 2024,7", "Sunday 2 June 2024,3"]),
        ("devices", &["Phone,10,2024-06-01T10:00:00,2024-06-02T20:20:00", "Scanner,1,,"]),
        (
            "meals",
            &["2024-06-01T13:00:00,Lunch with Ana,Da Lia,Rome", "2024-06-02T20:00:00,Dinner at Da Ugo,Da Ugo,Rome"],
        ),
        ("museums", &["2024-06-01T10:00:00,2024-06-01T10:40:00,Museo Blu,5"]),
        ("people", &["Ana,Lunch with Ana,2024-06-01T13:00:00"]),
        ("places", &["Museo Blu,1,5", "Da Ugo,1,3", "Da Lia,1,2"]),
        ("rainy-events", &["2024-06-01T10:00:00,Visit to Museo Blu", "2024-06-01T13:00:00,Lunch with Ana"]),
    ];
    for (name, rows) in answers {
        assert_eq!(scratch.rows(name), rows, "{name}");
    }
    assert_eq!(scratch.rows("undated"), [format!("{},", scratch.path("photos/scan.jpg").display())]);
    assert_mentions(
        &scratch.rows("classes").join("\n"),
        &["vacation,1,11", "day,2,10", "museum visit,1,5", "dinner,1,3"],
    );
    let photos = columns(&scratch, "photos-by-event", &["event", "time"]);
    assert_eq!((photos.len(), &*photos[6]), (11, "Lunch with Ana,2024-06-01T13:00:00"));
    assert_eq!(
        columns(&scratch, "timeline", &["start", "class", "place"]),
        [
            "2024-06-01T10:00:00+02:00,museum visit,Museo Blu",
            "2024-06-01T13:00:00+02:00,lunch,Da Lia",
            "2024-06-02T20:00:00+02:00,dinner,Da Ugo"
        ]
    );
    assert_eq!(columns(&scratch, "cancelled", &["event", "cancelled"]), ["Dinner at Da Ugo,museum visit"]);
    let numbers = |query, name| {
        columns(&scratch, query, &[name]).iter().map(|number| number.parse().unwrap()).collect::<Vec<f64>>()
    };
    let (doubts, odds) = (numbers("uncertain", "confidence"), numbers("alternatives", "otherConfidence"));
    assert!(doubts.len() == 3 && doubts.is_sorted() && doubts[0] > 0.0, "{doubts:?}");
    assert!(odds.len() >= 3 && odds.iter().rev().is_sorted() && odds[0] < doubts[2], "{odds:?}");
    assert!(scratch.run(&["query"]).lines().count() > 12);
}

#[test]
fn an_undated_photo_does_not_hide_when_its_device_was_in_use() {
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T10:00:00", 2, ROME, None);
    scratch.photo("photos/undated.jpg", Jpeg { model: Some("Phone"), ..Jpeg::default() });
    scratch.narrate("vacation", &[]);
    assert_eq!(scratch.rows("devices"), ["Phone,3,2024-06-01T10:00:00,2024-06-01T10:10:00"]);
}

#[test]
fn a_talk_at_most_two_hours_before_a_meeting_with_someone_on_a_windy_day() {
    let (scratch, mut entries) = (Scratch::new(), Vec::new());
    for day in ["03", "04"] {
        for (hour, title) in [("08", "Early talk"), ("12", "Noon talk"), ("14", "Meeting"), ("16", "Late talk")] {
            scratch.visit(&format!("2024-06-{day}T{hour}:05:00"), 4, ROME, Some(6.0));
            let guest = if title == "Meeting" { "|ATTENDEE;CN=Ana:mailto:a@example.org" } else { "" };
            let times = format!("DTSTART:202406{day}T{hour}0000|DTEND:202406{day}T{hour}4500");
            entries.push(format!("SUMMARY:{title} {day}|{times}{guest}"));
        }
    }
    scratch.write("calendar.ics", files::calendar(&entries.iter().map(String::as_str).collect::<Vec<_>>()));
    scratch.write("weather.json", files::weather(&[("2024-06-03", 1, 8.0), ("2024-06-04", 1, 45.0)]));
    scratch.narrate("professional-trip", &["calendar.ics", "weather.json"]);
    let with = |person: &str| scratch.run(&["query", "talk-before-meeting", "--set", person, "--format", "csv"]);
    let answer = "Noon talk 04,2024-06-04T12:35:00+02:00,Meeting 04,2024-06-04T14:05:00+02:00,Ana";
    assert_eq!(with("person=Ana").lines().skip(1).collect::<Vec<_>>(), [answer]);
    assert_eq!(with("person=Bo").lines().count(), 1);
    assert_eq!(scratch.rows("talk-before-meeting"), [answer]);
}

#[test]
fn the_vocabulary_reaches_classes_parts_clusters_and_geometry() {
    let scratch = weekend();
    let count = |pattern: &str| scratch.rows(&format!("SELECT (COUNT(DISTINCT ?x) AS ?n) {{ {pattern} }}")).concat();
    assert_eq!(
        count("?x a lore:Photo ; lore:witnesses ?e . ?e a vacation:Meal ; rdfs:label ?l ; lore:subeventOf ?p"),
        "5"
    );
    assert_eq!(count("?x a vacation:Meal ; lore:subeventOf [ a lore:Trip ]"), "2");
    assert_eq!(count("?x a vacation:Meal ; lore:after [ a vacation:MuseumVisit ]"), "1");
    assert_eq!(
        count(
            "?x lore:cluster [ a lore:Cluster ; lore:descriptor [ lore:value lore:HeavyRain ; lore:confidence ?c ] ]"
        ),
        "7"
    );
    let near = "?x lore:occursAt/geo:hasGeometry/geo:asWKT ?at FILTER (geof:distance(?at, 'POINT(12.4829 41.8933)'^^geo:wktLiteral, \
        <http://www.opengis.net/def/uom/OGC/1.0/metre>) < 3000)";
    assert_eq!(count(near), "2");
    let area = "'POLYGON((12.4 41.9, 12.6 41.9, 12.6 41.92, 12.4 41.92, 12.4 41.9))'^^geo:wktLiteral";
    let inside = format!("FILTER geof:sfWithin(lore:point(?lat, ?lon), {area})");
    assert_eq!(count(&format!("?x a lore:Photo ; lore:latitude ?lat ; lore:longitude ?lon {inside}")), "2");
    assert_eq!(count("?x rdfs:subClassOf* <urn:unheard-of>"), "1");
    assert_eq!(scratch.rows("SELECT (GROUP_CONCAT(?n) AS ?all) { ?e a vacation:Dinner ; lore:size ?n }"), ["3"]);
    // A plain query sees the story, and neither the rest of the map nor what was rejected.
    assert_eq!(count("?x lore:reason ?why"), "0");
    assert_eq!(count("?x schema:openingHours ?hours"), "0");
    assert_eq!(count("GRAPH ?g { ?x schema:openingHours ?hours }"), "1");
}

#[test]
fn results_come_in_every_format() {
    let scratch = weekend();
    let print = |query, format| scratch.run(&["query", query, "--format", format]);
    let select = "SELECT ?class ?n { ?e lore:class ?class ; lore:size ?n ; a vacation:Dinner }";
    assert_eq!(print(select, "table"), "class            n\nvacation:Dinner  3\n");
    assert_eq!(print(select, "tsv"), "?class\t?n\n<https://w3id.org/photolore/vacation#Dinner>\t3\n");
    assert_mentions(&print(select, "xml"), &["<uri>https://w3id.org/photolore/vacation#Dinner</uri>"]);
    assert_eq!(scratch.json(&["query", "ASK { ?e a vacation:Flight }"])["boolean"], false);
    let construct = "CONSTRUCT { ?p rdfs:label ?l } { ?p a lore:Restaurant ; rdfs:label ?l }";
    assert_mentions(&print(construct, "turtle"), &["rdfs:label \"Da Lia\""]);
    assert_mentions(&scratch.messages(1, &["query", construct, "--format", "csv"]), &["--format turtle"]);
    assert_mentions(&scratch.messages(1, &["query", select, "--format", "turtle"]), &["CONSTRUCT"]);
    scratch.write("saved.rq", format!("\u{feff}# Mine\r\n{select}\r\n"));
    assert_eq!(scratch.run(&["query", "--file", "saved.rq"]), print(select, "table"));
}

#[test]
fn comparisons_keep_photos_whose_zone_is_unknown() {
    let scratch = Scratch::new();
    scratch.photo("photos/zoned.jpg", Jpeg { offset: Some("+02:00"), ..at("2024-06-01T12:00:00") });
    scratch.photo("photos/floating.jpg", Jpeg { model: Some("Camera"), ..at("2024-06-01T22:00:00") });
    scratch.run(&["scan", "photos"]);
    assert_eq!(scratch.listed("floating.jpg")["zone_source"], "unknown");
    let count = |property: &str, condition: &str| {
        scratch.rows(&format!("SELECT ?p {{ ?p lore:{property} ?t FILTER ({condition}) }}")).len()
    };
    for property in ["time", "localTime", "cameraTime"] {
        for (condition, photos) in [
            ("?t > '2024-06-01T09:00:00Z'^^xsd:dateTime", 2),
            ("?t > '2024-06-01T11:00:00'^^xsd:dateTime", 2),
            ("'2024-06-01T13:00:00'^^xsd:dateTime <= ?t", 1),
            ("!(?t >= '2024-06-01T13:00:00'^^xsd:dateTime)", 1),
            ("?t = '2024-06-01T12:00:00'^^xsd:dateTime", 1),
            ("?t - '2024-06-01T11:30:00'^^xsd:dateTime < 'PT1H'^^xsd:dayTimeDuration", 1),
            ("?t >= '2024-06-01'^^xsd:date && ?t <= '2024-06-01'^^xsd:date", 2),
            ("?t = '2024-06-01'^^xsd:date", 2),
            ("?t < '2024-06-01'^^xsd:date", 0),
        ] {
            assert_eq!(count(property, condition), photos, "{property}: {condition}");
        }
    }
    // Two zones are still compared as instants.
    assert_eq!(count("time", "?t = '2024-06-01T10:00:00Z'^^xsd:dateTime"), 1);
    assert_eq!(scratch.rows("SELECT ?p { ?p lore:cameraTime ?a . ?q lore:cameraTime ?b FILTER (?a < ?b) }").len(), 1);
}

#[test]
fn each_pair_of_spans_is_in_exactly_one_of_allens_relations() {
    let scratch = weekend();
    let hour = |hour: u8| format!("'2024-06-01T{hour:02}:00:00+02:00'^^xsd:dateTime");
    let spans = [
        ("before", 1, 2),
        ("meets", 1, 4),
        ("overlaps", 1, 5),
        ("finishedBy", 1, 7),
        ("contains", 1, 9),
        ("starts", 4, 5),
        ("equals", 4, 7),
        ("startedBy", 4, 9),
        ("during", 5, 6),
        ("finishes", 5, 7),
        ("overlappedBy", 5, 9),
        ("metBy", 7, 9),
        ("after", 8, 9),
    ];
    let values = spans.map(|(name, start, end)| format!("('{name}' {} {})", hour(start), hour(end))).join(" ");
    for (name, ..) in spans {
        let call = format!("lore:{name}(?start, ?end, {}, {})", hour(4), hour(7));
        assert_eq!(
            scratch.rows(&format!("SELECT ?name {{ VALUES (?name ?start ?end) {{ {values} }} FILTER {call} }}")),
            [name]
        );
    }
    // The museum was left at 10:40, and lunch began at 13:00.
    let meals = |call: &str| {
        scratch.rows(&format!(
            "SELECT ?l {{ ?v a vacation:MuseumVisit . ?m a vacation:Meal ; rdfs:label ?l FILTER {call} }} ORDER BY ?l"
        ))
    };
    assert_eq!(meals("lore:before(?v, ?m)"), ["Dinner at Da Ugo", "Lunch with Ana"]);
    assert_eq!(meals("lore:meets(?v, ?m, 'PT2H20M'^^xsd:dayTimeDuration)"), ["Lunch with Ana"]);
    assert!(meals("lore:meets(?v, ?m, 'PT2H19M'^^xsd:dayTimeDuration)").is_empty());
    assert_eq!(meals("lore:contains(?m, '2024-06-01T13:05:00'^^xsd:dateTime)"), ["Lunch with Ana"]);
    assert_eq!(
        scratch.rows("SELECT ?p { ?p a lore:Photo . ?v a vacation:MuseumVisit FILTER lore:during(?p, ?v) }").len(),
        3
    );
}

#[test]
fn mistakes_are_named() {
    let scratch = weekend();
    let cases: [(&[&str], &[&str]); 7] = [
        (&["SELECT ?x {\n ?x a lore:Photo\n ?x lore:path ?y }"], &["not valid SPARQL", "3:", "?x lore:path ?y"]),
        (&["SELECT ?x { ?x a nowhere:Thing }"], &["a prefix is not declared"]),
        (&["DELETE WHERE { ?s ?p ?o }"], &["cannot change a library"]),
        (&["meal"], &["no named query `meal`", "meals"]),
        (&["ASK { FILTER lore:beside(1, 2) }"], &["no function", "beside"]),
        (&["meals", "--set", "city=Rome"], &["no variable ?city"]),
        (&["places", "--set", "1 2=3"], &["no variable name"]),
    ];
    for (arguments, parts) in cases {
        assert_mentions(&scratch.messages(1, &[&["query"], arguments].concat()), parts);
    }
}

#[test]
fn a_value_that_is_set_stays_text_and_reaches_groups_and_filters() {
    let scratch = weekend();
    let rows = |query, value| {
        scratch.run(&["query", query, "--set", value, "--format", "csv"]).lines().skip(1).collect::<String>()
    };
    assert_eq!(rows("places", "place=Da Lia"), "Da Lia,1,2");
    assert_eq!(rows("places", "place=x\" } UNION { ?node rdfs:label ?place"), "");
    assert_eq!(
        rows("SELECT ?l { ?e a vacation:Meal ; rdfs:label ?l FILTER CONTAINS(?l, ?word) }", "word=Ugo"),
        "Dinner at Da Ugo"
    );
}

#[test]
fn a_runaway_query_ends_at_its_time_limit() {
    let endless = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }";
    assert_mentions(&weekend().messages(1, &["query", endless, "--timeout", "1"]), &["took more than 1 s"]);
}

#[test]
fn a_service_is_asked_only_online() {
    let (scratch, server) = (weekend(), tiny_http::Server::http("127.0.0.1:0").unwrap());
    let service =
        format!("SERVICE <http://{}/sparql> {{ ?x rdfs:label ?name ; schema:telephone ?phone }}", server.server_addr());
    let query = format!("SELECT ?name ?phone {{ ?place a lore:Restaurant ; rdfs:label ?name . {service} }}");
    assert_mentions(&scratch.messages(1, &["query", &query]), &["--online"]);
    assert!(server.try_recv().unwrap().is_none());
    let answering = std::thread::spawn(move || {
        let (mut request, mut form) = (server.recv().unwrap(), String::new());
        request.as_reader().read_to_string(&mut form).unwrap();
        let kind = tiny_http::Header::from_bytes("Content-Type", "text/tab-separated-values").unwrap();
        let rows = "?name\t?phone\n\"Da Lia\"\t\"06 1\"\n\"Elsewhere\"\t\"06 2\"\n";
        request.respond(tiny_http::Response::from_string(rows).with_header(kind)).unwrap();
        form
    });
    assert_eq!(scratch.run(&["query", &query, "--online", "--format", "csv"]), "name,phone\nDa Lia,06 1\n");
    let form = answering.join().unwrap();
    assert!(form.contains("telephone") && !form.contains("Lia") && !form.contains("photolore"), "{form}");
}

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
    for (property, since) in [("time", "2024-06-01T09:00:00Z"), ("localTime", "2024-06-01T11:00:00")] {
        let query = format!("SELECT ?p {{ ?p lore:{property} ?t FILTER (?t > '{since}'^^xsd:dateTime) }}");
        assert_eq!(scratch.rows(&query).len(), 2, "{property}");
    }
}

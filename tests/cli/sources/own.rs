//! Sources that a user adds with files only.

use super::chain;
use crate::support::{LONDON, ROME, Scratch, assert_mentions, documented, files::ontology, north};
use serde_json::json;

/// A declaration of `:Mine`, and two descriptor types for it to use.
pub fn source(statements: &str) -> String {
    let types = ":hall a lore:DescriptorType . :crowd a lore:DescriptorType ; lore:dimension \"plain\" .";
    ontology("mine", &format!("{types}\n:Mine a lore:Source ; rdfs:label \"mine\" ; {statements} ."))
}

pub const PLACES: &str = "lore:input lore:position ; lore:output lore:place";

fn evening() -> Scratch {
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T20:00:00", 3, ROME, Some(4.0));
    scratch
}

#[test]
fn the_example_in_the_docs_works() {
    let scratch = Scratch::new();
    scratch.run(&["sample", "trip"]);
    let [tables, declarations] = ["csv", "turtle"].map(|language| documented("sources.md", language));
    scratch.write("stages.csv", &tables[0]);
    scratch.write("bill.csv", &tables[1]);
    scratch.write("stages.ttl", declarations[..2].concat());
    scratch.run(&["narrate", "trip/photos", "--domain", "vacation", "--context", "stages.ttl"]);
    assert_eq!(scratch.listed("IMG_0005.jpg")["events"][0]["types"][0], "Concert");
    assert!(chain(&scratch, "IMG_0005.jpg").ends_with(&["stages: answered".into(), "bill: answered".into()]));
}

#[test]
fn two_chained_sources_change_the_tags() {
    let scratch = evening();
    scratch.write("halls.csv", "code,lat,lon\nH1,41.8933,12.4829\nH2,41.95,12.4829\n");
    scratch.write("programme.csv", "hall,what\nH1,Brass concert\nH2,Ballet\n");
    // The cheaper source needs what the dearer gives, so the planner has to come back to it.
    let halls = r#"lore:data "halls.csv" ; lore:cost 20 ; lore:input lore:position ; lore:output :hall ;
        lore:query "SELECT ?hall { ?feature column:code ?hall }""#;
    let programme = r#":Programme a lore:Source ; rdfs:label "programme" ; lore:data "programme.csv" ; lore:cost 1 ;
        lore:input <https://example.org/mine#hall> ; lore:output lore:note ; lore:queryFile "programme.rq" ."#;
    scratch.write("programme.rq", "SELECT ?note { ?row column:hall ?hall ; column:what ?note }");
    scratch.write("halls.ttl", source(halls));
    scratch.write("programme.ttl", ontology("programme", programme));
    scratch.narrate("vacation", &["halls.ttl"]);
    assert_eq!(scratch.tags(), ["Miscellaneous"]);
    scratch.narrate("vacation", &["programme.ttl"]);
    assert_eq!(scratch.tags(), ["Concert"]);
    assert!(chain(&scratch, "01-2000.jpg").ends_with(&["mine: answered".into(), "programme: answered".into()]));
    assert_mentions(&scratch.run(&["explain", "01-2000.jpg"]), &["\"Brass concert\"", "?feature column:code ?hall"]);
    scratch.write("programme.csv", "hall,what\nH1,Dinner for the choir\n");
    scratch.run(&["narrate"]);
    assert_eq!(scratch.tags(), ["Dinner"]);
    scratch.write("programme.rq", "SELECT ?note { ?row column:hall ?hall ; column:title ?note }");
    scratch.run(&["narrate"]);
    assert_eq!(scratch.tags(), ["Miscellaneous"]);
}

#[test]
fn places_come_from_csv_geojson_or_rdf() {
    let ring = [[12.482, 41.893], [12.484, 41.893], [12.484, 41.894], [12.482, 41.894], [12.482, 41.893]];
    let feature = json!({
        "type": "Feature", "properties": { "name": "Da Lia", "kind": "restaurant" },
        "geometry": { "type": "Polygon", "coordinates": [ring] },
    });
    let columns = "SELECT ?place ?name { ?feature column:kind ?place ; column:name ?name }";
    let rdf = "SELECT ?place ?name { ?feature a ?place ; rdfs:label ?name }";
    let described = "a lore:Restaurant ; rdfs:label \"Da Lia\" ; lore:latitude 41.8933 ; lore:longitude 12.4829 .";
    let data = [
        ("places.csv", "Name;Kind;Lat;Lon\r\nDa Lia;Restaurant;41,8933;12,4829\r\n".to_owned(), columns),
        ("places.geojson", json!({ "type": "FeatureCollection", "features": [feature] }).to_string(), columns),
        ("PLACES.JSON", feature.to_string(), columns),
        ("places.ttl", ontology("places", &format!(":lia {described}")), rdf),
        ("blank.ttl", ontology("places", &format!("[] {described}")), rdf),
    ];
    for (name, text, query) in data {
        let scratch = evening();
        scratch.write(&format!("mine/{name}"), text);
        scratch.write("mine/source.ttl", source(&format!(r#"{PLACES} ; lore:data "{name}" ; lore:query "{query}""#)));
        scratch.narrate("vacation", &["mine/source.ttl"]);
        assert_eq!(scratch.tags(), ["Dinner at Da Lia"], "{name}");
    }
}

#[test]
fn a_source_of_places_must_say_where_they_are() {
    let scratch = evening();
    let query = "SELECT ?place { BIND (lore:Restaurant AS ?place) }";
    scratch.write("source.ttl", source(&format!(r#"{PLACES} ; lore:query "{query}""#)));
    assert_mentions(&scratch.messages(1, &["context", "add", "source.ttl"]), &["source.ttl", "?feature"]);
}

#[test]
fn answered_empty_not_covered_and_failed_are_told_apart() {
    let scratch = evening();
    scratch.visit("2024-06-02T20:00:00", 3, north(3000.0), None);
    scratch.visit("2024-06-03T20:00:00", 3, LONDON, None);
    scratch.visit("2024-06-09T20:00:00", 3, ROME, None);
    scratch.write("crowds.csv", "people,lat,lon\n500,41.8933,12.4829\n");
    let declared = r#"lore:input lore:position ; lore:output :crowd ; lore:query "SELECT ?crowd { ?feature column:people ?crowd }" ;
        lore:covers "POLYGON((12 41, 13 41, 13 43, 12 43, 12 41))" ; lore:coversUntil "2024-06-05"^^xsd:date ;
        lore:data "crowds.csv""#;
    scratch.write("source.ttl", source(declared));
    scratch.narrate("vacation", &["source.ttl"]);
    let outcomes = ["01", "02", "03", "09"].map(|day| chain(&scratch, &format!("{day}-2000.jpg")).pop().unwrap());
    assert_eq!(outcomes, ["mine: answered", "mine: empty", "mine: not covered", "mine: not covered"]);
    scratch.write("source.ttl", source(&declared.replace("?feature column:people ?crowd", "?a ?b ?crowd")));
    assert_mentions(&scratch.narrate("vacation", &[]), &["\"mine\" failed", "more than 1000 solutions"]);
    assert_eq!(chain(&scratch, "01-2000.jpg").pop().unwrap(), "mine: failed");
}

#[test]
fn a_faulty_declaration_is_refused_with_its_cause() {
    let scratch = evening();
    scratch.write("halls.csv", "code,lat,lon\nH1,north,12.4829\n");
    let good =
        r#"lore:input lore:position ; lore:output :hall ; lore:query "SELECT ?hall { ?feature column:code ?hall }""#;
    let faults = [
        (good.replace(":hall", ":hal"), "is not declared as a lore:DescriptorType"),
        (good.replace("SELECT ?hall", "SELECT ?feature"), "does not select ?hall"),
        (good.replace(" }", ""), "in its query"),
        (format!("{good} ; lore:data \"halls.csv\" ; lore:reliability 7"), "between 0 and 1"),
        (format!("{good} ; lore:data \"halls.csv\" ; lore:covers \"Rome\""), "not WKT"),
        (
            format!("{good} ; lore:data 'halls.csv' ; lore:covers '{}'", "GEOMETRYCOLLECTION(".repeat(100_000)),
            "16 deep",
        ),
        (good.to_owned(), "no lore:data"),
        (format!("{good} ; lore:data \"absent.csv\""), "absent.csv"),
        (format!("{good} ; lore:data \"halls.csv\""), "north"),
    ];
    for (declaration, cause) in faults {
        scratch.write("source.ttl", source(&declaration));
        assert_mentions(&scratch.messages(1, &["narrate", "photos", "--context", "source.ttl"]), &["source", cause]);
        assert_eq!(scratch.json(&["context", "list"]), json!([]));
    }
    assert_mentions(&scratch.messages(1, &["context", "add", "halls.csv"]), &["needs a source declaration"]);
}

#[test]
fn a_value_that_its_type_does_not_have_is_reported() {
    let scratch = evening();
    scratch.write("places.csv", "name,kind,lat,lon\nDa Lia,Trattoria,41.8933,12.4829\n");
    let query = "SELECT ?place ?name { ?feature column:kind ?place ; column:name ?name }";
    scratch.write("source.ttl", source(&format!(r#"{PLACES} ; lore:data "places.csv" ; lore:query "{query}""#)));
    assert_mentions(&scratch.narrate("vacation", &["source.ttl"]), &["\"mine\"", "`Trattoria`", "?place"]);
}

#[test]
fn data_is_found_by_a_relative_iri_and_a_bare_date_is_its_day() {
    let scratch = evening();
    scratch.visit("2024-06-02T20:00:00", 3, ROME, Some(4.0));
    let show = r#":a lore:latitude 41.8933 ; lore:longitude 12.4829 ; rdfs:label "Concert" ; lore:start "2024-06-02"^^xsd:date ."#;
    scratch.write("my données/shows.ttl", ontology("shows", show));
    let declared = r#"lore:data <shows.ttl> ; lore:input lore:position ; lore:output lore:note ;
        lore:query "SELECT ?note { ?feature rdfs:label ?note }""#;
    scratch.write("my données/source.ttl", source(declared));
    scratch.narrate("vacation", &["my données/source.ttl"]);
    assert_eq!(scratch.tags(), ["Miscellaneous", "Concert"]);
}

#[test]
fn text_in_an_old_encoding_is_reported() {
    let scratch = evening();
    scratch.write("places.csv", b"name,kind,lat,lon\nCaf\xe9,Cafe,41.8933,12.4829\n");
    scratch.write("old.ics", b"BEGIN:VCALENDAR\nX-WR-CALNAME:Caf\xe9\nEND:VCALENDAR\n");
    let query = "SELECT ?place ?name { ?feature column:kind ?place ; column:name ?name }";
    let declaration = source(&format!(r#"{PLACES} ; lore:data "places.csv" ; lore:query "{query}""#));
    let wide: Vec<u8> = format!("\u{feff}{declaration}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    scratch.write("source.ttl", wide);
    let messages = scratch.narrate("vacation", &["source.ttl", "old.ics"]);
    assert_mentions(&messages, &["places.csv: some text is not UTF-8", "old.ics: some text is not UTF-8"]);
}

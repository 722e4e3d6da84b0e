//! Evidence is stored as links to descriptors, and worded when it is shown.

use crate::support::{ROME, Scratch, assert_mentions, files};

/// A dinner with a private entry, and a class that is cancelled by that entry's words.
fn dinner() -> Scratch {
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T20:00:00", 3, ROME, Some(6.0));
    scratch.write("map.osm", files::map(&[(ROME, "amenity=restaurant|name=Da Enzo")]));
    let entry = "DTSTART:20240601T174500Z|DTEND:20240601T190000Z|CLASS:PRIVATE|SUMMARY:Dinner with Quorn";
    scratch.write("calendar.ics", files::calendar(&[entry]));
    let constraints = r#"rdfs:label "revel" ; lore:requires "words mentions 'revel'" ;
        lore:expects "duration >= 5 min weight 30""#;
    let class = files::event_class(":Revel", "<https://w3id.org/photolore/vacation#Vacation>", constraints);
    scratch.write("class.ttl", files::ontology("class", &class));
    scratch.run(&["ontology", "add", "class.ttl"]);
    scratch.narrate("vacation", &["map.osm", "calendar.ics"]);
    scratch
}

#[test]
fn a_query_follows_a_verdict_to_its_descriptors_and_their_sources() {
    let scratch = dinner();
    let behind = |subject: &str| {
        scratch.rows(&format!(
            "SELECT DISTINCT ?source (COALESCE(?name, STR(?value)) AS ?seen) {{ {subject}
                ?descriptor lore:value ?value ; prov:wasDerivedFrom/rdfs:label ?source .
                OPTIONAL {{ ?value rdfs:label ?name }} }} ORDER BY ?source"
        ))
    };
    let of_checks = behind("[] lore:check/lore:observation ?descriptor .");
    assert_eq!(of_checks, ["calendar,Dinner with Quorn", "map,Da Enzo", "the files,6"]);
    let of_cancelled = behind("GRAPH ?g { [] lore:reason [] ; lore:observation ?descriptor }");
    assert_eq!(of_cancelled, ["calendar,Dinner with Quorn"]);
    // The entry's words are stored once in the story, so withholding that one value withholds them everywhere.
    let quoting = "SELECT ?p { { ?s ?p ?o } UNION { GRAPH <urn:photolore:graph:hypotheses> { ?s ?p ?o } }
        FILTER CONTAINS(STR(?o), 'Quorn') }";
    assert_eq!(scratch.rows(quoting), ["https://w3id.org/photolore/core#value"]);
    let shared = scratch.run(&["export", "rdf", "--format", "trig", "--event", "Da Enzo"]);
    assert!(shared.contains("lore:observation <") && shared.contains("is false") && !shared.contains("Quorn"));
}

#[test]
fn the_links_are_worded_for_a_reader() {
    let parts = [
        "exposure 6, from the files",
        "Da Enzo (Restaurant) ",
        "\"Dinner with Quorn\" 85%, from calendar",
        "Revel at Da Enzo: `words mentions 'revel'` is false (\"Dinner with Quorn\" 85%)",
    ];
    assert_mentions(&dinner().run(&["explain", "01-2000.jpg"]), &parts);
}

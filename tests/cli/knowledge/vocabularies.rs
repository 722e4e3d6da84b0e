//! Questions in the words of schema.org, OWL-Time, GeoSPARQL, SEM, LODE and PROV-O.

use super::MEALS;
use crate::support::{ROME, Scratch, assert_mentions, files::map};
use itertools::Itertools;
use oxigraph::io::{RdfFormat, RdfParser};
use std::fs;

#[test]
fn each_standard_term_answers_what_our_own_does_and_no_row_twice() {
    let scratch = Scratch::with_sample();
    for (standard, own) in [
        ("?s schema:startDate ?o", "?s a lore:Event ; lore:start ?o"),
        ("?s sem:hasEndTimeStamp ?o ; a sem:Event", "?s a lore:Event ; lore:end ?o"),
        ("?s schema:superEvent ?o", "?s lore:subeventOf ?o"),
        ("?o schema:subEvent ?s", "?s lore:subeventOf ?o"),
        ("?o sem:hasSubEvent+ ?s", "?s lore:subeventOf ?o"),
        ("?s a schema:Photograph ; schema:dateCreated ?o", "?s lore:time ?o"),
        ("?s a schema:Event ; schema:name ?o", "?s a lore:Event ; rdfs:label ?o"),
        ("?s schema:location/schema:name ?o", "?s lore:occursAt/rdfs:label ?o"),
        ("?s schema:contentLocation ?o", "?s lore:witnesses/lore:occursAt ?o"),
        ("?s lode:illustrate/lode:atPlace ?o", "?s lore:witnesses/lore:occursAt ?o"),
        (
            "?s time:hasTime/time:hasBeginning/time:inXSDDateTimeStamp ?t BIND (xsd:dateTime(?t) AS ?o)",
            "?s a lore:Event ; lore:start ?o",
        ),
        (
            "?s a lore:Photo ; geo:hasGeometry [ a geo:Geometry ; geo:asWKT ?o ]",
            "?s a lore:Photo ; lore:latitude ?y ; lore:longitude ?x BIND (lore:point(?y, ?x) AS ?o)",
        ),
        ("VALUES ?p { schema:location } ?s ?p ?o", "?s lore:occursAt ?o"),
    ] {
        let rows = |pattern| scratch.rows(&format!("SELECT ?s ?o {{ {pattern} }}")).into_iter().sorted().collect_vec();
        assert!(!rows(own).is_empty(), "{own}");
        assert_eq!(rows(standard), rows(own), "{standard}");
    }
    let names = |pattern: &str| scratch.ask(&format!("?e schema:name ?x . {pattern}"));
    let long = "?e a vacation:Meal ; time:hasTime/time:hasXSDDuration ?length FILTER (?length > 'PT30M'^^xsd:duration)";
    assert_eq!(names(long), [MEALS[0]]);
    let during = "?e time:hasTime/time:intervalDuring/^time:hasTime [ schema:name 'Saturday 18 May 2024' ]";
    assert_eq!(names(during), [MEALS[1]]);
    assert_eq!(names("?e a vacation:Meal ; time:hasTime/time:before/^time:hasTime [ a vacation:MuseumVisit ]"), MEALS);
    let within = "?e a lore:Occasion ; geo:hasGeometry/geo:asWKT ?shape \
        FILTER geof:sfWithin(?shape, 'POLYGON((-10 38, -9 38, -9 39, -10 39, -10 38))'^^geo:wktLiteral)";
    assert_eq!(names(within), ["\"Lisbon, May 2024\""]);
}

#[test]
fn an_export_can_hold_all_that_a_query_sees() {
    let scratch = Scratch::with_sample();
    scratch
        .add_axioms(":Treat a owl:Class . vacation:Meal rdfs:subClassOf :Treat . :Nice owl:equivalentClass :Treat .");
    scratch.update("INSERT { ?meal :note 'ours alone' } WHERE { ?meal a vacation:Dinner }");
    let plain = scratch.run(&["export", "rdf"]);
    assert!(!plain.contains("ours alone") && !plain.contains("Pay rent"));
    let whole = scratch.run(&["export", "rdf", "--inferred", "--format", "ntriples"]);
    assert!(!whole.contains("Pay rent") && whole.lines().all_unique());
    let triples = RdfParser::from_format(RdfFormat::NTriples).for_slice(&whole).map(Result::unwrap).collect_vec();
    for property in
        ["schema:startDate", "schema:subEvent", "time:inXSDDateTimeStamp", "geo:asWKT", "lode:illustrate", ":note"]
    {
        let name = property.split(':').next_back().unwrap();
        let exported = triples.iter().filter(|quad| quad.predicate.as_str().rsplit(['#', '/']).next() == Some(name));
        assert_eq!(exported.count(), scratch.ask(&format!("?x {property} ?o")).len(), "{property}");
    }
}

#[test]
fn a_place_links_to_its_item_in_wikidata() {
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T11:00:00", 6, ROME, Some(6.0));
    scratch.write("map.osm", map(&[(ROME, "tourism=museum|name=Musei Capitolini|wikidata=Q333906")]));
    scratch.narrate("vacation", &["map.osm"]);
    assert_eq!(scratch.ask("?e schema:location ?x"), ["https://www.openstreetmap.org/node/1"]);
    assert_eq!(scratch.ask("?e schema:location/schema:sameAs ?x"), ["http://www.wikidata.org/entity/Q333906"]);
}

#[test]
fn each_event_says_what_made_it() {
    let scratch = Scratch::with_sample();
    assert_eq!(
        scratch.ask("?x a lore:Event ; prov:wasGeneratedBy [ a prov:Activity ]"),
        scratch.ask("?x a lore:Event")
    );
    let version = env!("CARGO_PKG_VERSION");
    assert_eq!(scratch.ask("?run a prov:Activity ; prov:wasAssociatedWith/owl:versionInfo ?x"), [version]);
    let versions = scratch.ask("?o a owl:Ontology ; owl:versionIRI ?x");
    assert!(versions.iter().all(|iri| iri.ends_with(version)));
    assert_eq!((versions.len(), scratch.ask("?run prov:used ?x")), (scratch.ask("?x a owl:Ontology").len(), versions));
    let before = scratch.ask("?x a prov:Activity");
    scratch.add_axioms(":Treat a owl:Class .");
    scratch.run(&["narrate"]);
    assert_ne!(scratch.ask("?x a prov:Activity"), before);
    assert_eq!(scratch.ask("?run prov:used/prov:specializationOf ?x"), ["https://example.org/own"]);
}

#[test]
fn the_dataset_description_counts_what_the_export_holds() {
    let scratch = Scratch::with_sample();
    let (void, story) = (scratch.run(&["export", "void"]), scratch.run(&["export", "rdf", "--format", "ntriples"]));
    let described = RdfParser::from_format(RdfFormat::Turtle).for_slice(&void).map(Result::unwrap).collect_vec();
    let size = described
        .iter()
        .find(|it| it.subject.to_string() == "<urn:photolore:story>" && it.predicate.as_str().ends_with("#triples"));
    assert_eq!(size.unwrap().object, oxigraph::model::Literal::from(story.lines().count() as i64).into());
}

#[test]
fn an_exported_ontology_takes_its_imports_along_and_keeps_a_catalog_that_is_there() {
    let scratch = Scratch::with_sample();
    scratch.write("out/catalog-v001.xml", "<catalog>\n<uri name=\"urn:theirs\" uri=\"theirs.ttl\"/>\n</catalog>\n");
    for _ in 0..2 {
        scratch.run(&["export", "owl", "--output", "out/story.ttl"]);
    }
    let catalog = fs::read_to_string(scratch.path("out/catalog-v001.xml")).unwrap();
    assert_mentions(&catalog, &["urn:theirs", "photolore-imports/core.ttl", "photolore-imports/vacation.ttl"]);
    assert!(catalog.lines().all_unique());
}

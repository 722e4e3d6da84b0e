//! The `ontology` commands, every OWL syntax, mistakes, and the augmented ontology.

use super::{domain, regatta};
use crate::support::{
    ROME, Scratch, assert_mentions, documented,
    files::{event_class, ontology},
    north, shared,
};
use std::fs;

const FUNCTIONAL: &str = r#"Prefix(:=<https://example.org/regatta#>) Prefix(lore:=<https://w3id.org/photolore/core#>)
Ontology(<https://example.org/regatta> Import(<https://w3id.org/photolore/core>)
  Declaration(Class(:Regatta)) Declaration(Class(:Race)) SubClassOf(:Regatta lore:Occasion) SubClassOf(:Race lore:Event)
  SubClassOf(:Race ObjectSomeValuesFrom(lore:subeventOf :Regatta))
  AnnotationAssertion(lore:expects :Race "scene is Daylight"))"#;

const MANCHESTER: &str = r#"Prefix: : <https://example.org/regatta#>
Prefix: lore: <https://w3id.org/photolore/core#>
Ontology: <https://example.org/regatta>
Import: <https://w3id.org/photolore/core>
Class: Regatta
    SubClassOf: lore:Occasion
Class: Race
    Annotations: lore:expects "scene is Daylight"
    SubClassOf: lore:Event, lore:subeventOf some Regatta
"#;

const RDF_XML: &str = r##"<rdf:RDF xml:base="https://example.org/regatta" xmlns:lore="https://w3id.org/photolore/core#"
    xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#"
    xmlns:owl="http://www.w3.org/2002/07/owl#">
  <owl:Ontology rdf:about=""><owl:imports rdf:resource="https://w3id.org/photolore/core"/></owl:Ontology>
  <owl:Class rdf:about="#Regatta"><rdfs:subClassOf rdf:resource="https://w3id.org/photolore/core#Occasion"/></owl:Class>
  <owl:Class rdf:about="#Race"><rdfs:subClassOf rdf:resource="https://w3id.org/photolore/core#Event"/>
    <rdfs:subClassOf><owl:Restriction><owl:onProperty rdf:resource="https://w3id.org/photolore/core#subeventOf"/>
      <owl:someValuesFrom rdf:resource="#Regatta"/></owl:Restriction></rdfs:subClassOf>
    <lore:expects>scene is Daylight</lore:expects></owl:Class>
</rdf:RDF>"##;

const OWL_XML: &str = r##"<Ontology xmlns="http://www.w3.org/2002/07/owl#" xml:base="https://example.org/regatta"
    ontologyIRI="https://example.org/regatta">
  <Prefix name="lore" IRI="https://w3id.org/photolore/core#"/><Import>https://w3id.org/photolore/core</Import>
  <Declaration><Class IRI="#Regatta"/></Declaration><Declaration><Class IRI="#Race"/></Declaration>
  <SubClassOf><Class IRI="#Regatta"/><Class abbreviatedIRI="lore:Occasion"/></SubClassOf>
  <SubClassOf><Class IRI="#Race"/><Class abbreviatedIRI="lore:Event"/></SubClassOf>
  <SubClassOf><Class IRI="#Race"/><ObjectSomeValuesFrom><ObjectProperty abbreviatedIRI="lore:subeventOf"/>
    <Class IRI="#Regatta"/></ObjectSomeValuesFrom></SubClassOf>
  <AnnotationAssertion><AnnotationProperty abbreviatedIRI="lore:expects"/><IRI>#Race</IRI>
    <Literal>scene is Daylight</Literal></AnnotationAssertion>
</Ontology>"##;

#[test]
fn every_syntax_is_checked_added_shown_and_used() {
    let turtle = domain(&[(":Race", r#"lore:expects "scene is Daylight""#)], "");
    let syntaxes = [("ttl", &*turtle), ("ofn", FUNCTIONAL), ("omn", MANCHESTER), ("owl", RDF_XML), ("owx", OWL_XML)];
    for (extension, text) in syntaxes {
        let (scratch, file) = (Scratch::new(), format!("regatta.{extension}"));
        scratch.write(&file, text);
        assert_mentions(&scratch.run(&["ontology", "check", &file]), &["2 classes, 1 constraint\nRegatta\n  Race\n"]);
        assert!(!scratch.path("library").exists());
        scratch.run(&["ontology", "add", &file]);
        assert_mentions(&scratch.run(&["ontology", "list"]), &[&file, "wedding"]);
        assert_mentions(&scratch.run(&["ontology", "show", "regatta"]), &["expects scene is Daylight"]);
        scratch.visit("2024-06-01T12:00:00", 3, ROME, Some(14.0));
        scratch.narrate("regatta", &[]);
        assert_eq!(scratch.tags(), ["Race"], "{file}");
        let labelled = "SELECT ?c { ?e lore:class ?c . ?c rdfs:subClassOf lore:Occasion }";
        assert_eq!(scratch.rows(labelled), ["https://example.org/regatta#Regatta"], "{file}");
        scratch.run(&["ontology", "remove", "regatta"]);
        scratch.run(&["narrate"]);
        assert!(!scratch.tags().contains(&"Race".into()), "{file}");
    }
}

#[test]
fn the_example_in_the_docs_works_after_each_step() {
    let scratch = Scratch::new();
    scratch.run(&["sample", "trip"]);
    let steps = documented("domains.md", "turtle");
    let told = |step: usize| {
        scratch.write("field-trip.ttl", steps[..step].concat());
        assert_eq!(scratch.messages(0, &["ontology", "check", "field-trip.ttl"]), "");
        scratch.run(&["narrate", "trip/photos", "--domain", "field-trip.ttl", "--context", "trip/map.osm"]);
        scratch.tags().into_iter().filter(|tag| !tag.starts_with("Miscellaneous")).collect::<Vec<_>>()
    };
    let (castle, cafe) = ("FieldWork at Castelo das Gaivotas", "Debrief at Café Maré");
    let (museum, aquarium) = ("Lesson at Museu dos Faróis", "Lesson at Aquário do Farol");
    assert_eq!(told(1), [museum, aquarium]);
    assert_eq!(told(2), [castle, cafe, museum, aquarium]);
    assert_eq!(told(3), [castle, cafe, museum, &format!("Biology{aquarium}")]);
    assert_eq!(scratch.rows(&documented("domains.md", "sparql")[0]).len(), 2);
}

#[test]
fn the_festival_in_the_shared_design_works_as_it_stands() {
    let Some(page) = shared("design/interface.md") else { return };
    let page = fs::read_to_string(page).unwrap();
    let scratch = Scratch::new();
    scratch.write("festival.ttl", page.split("```turtle\n").nth(1).unwrap().split("```").next().unwrap());
    scratch.visit("2024-06-01T21:30:00", 5, ROME, Some(1.0));
    scratch.visit("2024-06-01T23:30:00", 2, north(900.0), Some(6.0));
    assert_eq!(scratch.messages(0, &["ontology", "check", "festival.ttl"]), "");
    scratch.narrate("festival.ttl", &[]);
    assert_eq!(scratch.tags(), ["Headliner", "Afterparty"]);
}

#[test]
fn a_malformed_axiom_is_an_error_and_no_crash() {
    let scratch = Scratch::new();
    scratch.write("chain.ttl", ontology("chain", ":p owl:propertyChainAxiom ( 1 ) ."));
    let messages = scratch.messages(1, &["ontology", "check", "chain.ttl"]);
    assert_mentions(&messages, &["chain.ttl", "malformed"]);
    assert_eq!(messages.lines().count(), 1, "{messages}");
}

#[test]
fn a_mistake_is_shown_with_its_line_a_caret_and_a_suggestion() {
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T12:00:00", 1, ROME, None);
    let mistakes = [
        ("scen is Indoor", "    ^^^^ did you mean `scene`?"),
        ("place is Resturant", "             ^^^^^^^^^ did you mean `Restaurant`?"),
        ("some Rase r: this after r", "         ^^^^ did you mean `Race`?"),
        ("duration > 20", "^"),
    ];
    for (constraint, caret) in mistakes {
        scratch.write("regatta.ttl", domain(&[(":Race", &format!("lore:expects \"{constraint}\""))], ""));
        for arguments in [&["ontology", "check"][..], &["ontology", "add"], &["narrate", "photos", "--domain"]] {
            let messages = scratch.messages(1, &[arguments, &["regatta.ttl"]].concat());
            assert_mentions(&messages, &["regatta.ttl:8: ", &format!("\n    {constraint}\n"), caret]);
        }
    }
    assert!(!scratch.run(&["ontology", "list"]).contains("regatta"));
    scratch.write("regatta.ttl", ontology("regatta", ":Regatta a owl:Class\n:Race a owl:Class ."));
    assert_mentions(&scratch.messages(1, &["ontology", "check", "regatta.ttl"]), &["regatta.ttl", "line 8"]);
}

#[test]
fn a_setting_that_cannot_be_read_is_a_mistake() {
    let scratch = Scratch::new();
    for setting in [
        r#"lore:pauseMinutes "2 hours""#,
        "lore:reachMetres -5",
        r#"lore:radiusMetres "NaN""#,
        r#"lore:dimension "metres""#,
    ] {
        scratch.write("regatta.ttl", domain(&[(":Race", setting)], ""));
        let property = setting.split(' ').next().unwrap();
        assert_mentions(&scratch.messages(1, &["ontology", "check", "regatta.ttl"]), &["regatta.ttl:8", property]);
    }
}

#[test]
fn what_the_engine_cannot_use_is_reported() {
    let scratch = Scratch::new();
    let more = r#"<https://example.org/regatta> owl:imports <https://example.org/absent> .
        :Stray a owl:Class ; lore:expects "photos > 1" ; lore:require "photos > 2" .
        :Either a owl:Class ; owl:equivalentClass [ a owl:Class ; owl:unionOf ( :Race :Stray ) ] ."#;
    scratch.write("regatta.ttl", regatta() + more);
    let warnings = scratch.messages(0, &["ontology", "check", "regatta.ttl"]);
    assert_mentions(
        &warnings,
        &["example.org/absent", "Stray has constraints but is never a candidate", "no lore:require"],
    );
    assert_mentions(
        &scratch.run(&["ontology", "check", "regatta.ttl"]),
        &["1 axiom not interpreted in finding events", "Either"],
    );
}

#[test]
fn a_file_extends_a_local_import_or_a_built_in_domain() {
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T12:00:00", 3, ROME, Some(14.0));
    scratch.write("regatta.ttl", regatta());
    let class = |whole| event_class(":Swim", whole, r#"lore:expects "scene is Daylight weight 3""#);
    let import = "<https://example.org/club> owl:imports <https://example.org/regatta> .";
    scratch.write("club.ttl", ontology("club", &(class("<https://example.org/regatta#Regatta>") + import)));
    scratch.narrate("club.ttl", &[]);
    assert_eq!(scratch.tags(), ["Swim"]);
    scratch.write("more.ttl", ontology("more", &class("lore:Trip")));
    scratch.run(&["ontology", "add", "more.ttl"]);
    scratch.narrate("vacation", &[]);
    assert_eq!(scratch.rows("SELECT ?n { ?e a <https://example.org/more#Swim> ; lore:size ?n }"), ["3"]);
}

#[test]
fn published_ontologies_load() {
    let Some(folder) = shared("formats/owl") else { return };
    let scratch = Scratch::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.extension().unwrap() != "nq" {
            let report = scratch.run(&["ontology", "check", path.to_str().unwrap()]);
            assert!(report.contains("not interpreted") && !report.contains(": 0 classes"), "{report}");
        }
    }
}

#[test]
fn the_augmented_ontology_holds_only_validated_tags_and_reloads() {
    let scratch = Scratch::with_sample();
    scratch.visit("2023-01-05T23:00:00", 2, ROME, None);
    scratch.narrate("vacation", &[]);
    assert!(scratch.tags().contains(&"Miscellaneous".into()));
    let turtle = scratch.run(&["export", "owl"]);
    assert_mentions(&turtle, &["owl:imports", "<https://w3id.org/photolore/vacation>", "Dinner at Tasca da Sardinha"]);
    assert!(!turtle.contains("Miscellaneous") && !turtle.contains("alternative"));
    for file in ["story.ttl", "story.owl", "story.owx", "story.ofn"] {
        scratch.run(&["export", "owl", "--output", file]);
        assert_eq!(scratch.messages(0, &["ontology", "add", file, "--library", "other"]), "");
        let query = "SELECT ?n { ?e a vacation:Dinner ; lore:occursAt/rdfs:label ?n }";
        assert_eq!(scratch.run(&["query", query, "--library", "other", "--format", "csv"]), "n\nTasca da Sardinha\n");
        scratch.run(&["ontology", "remove", file, "--library", "other"]);
    }
}

//! The user's own facts: they are kept like corrections, join the story's people, and reach the sources.

use super::{MEALS, OWN};
use crate::support::{ROME, Scratch, assert_mentions, at, documented, files::ontology, north};
use photolore::sample::Jpeg;

#[test]
fn facts_are_kept_backed_up_and_undone_like_corrections() {
    let scratch = Scratch::with_sample();
    scratch.update("INSERT { ?meal :cost 40 ; :with [ :name 'Aunt' ] } WHERE { ?meal a vacation:Meal }");
    scratch.update("DELETE { ?m :cost ?old } INSERT { ?m :cost ?new } WHERE { ?m a vacation:Lunch ; :cost ?old BIND (?old - 28 AS ?new) }");
    let costs = || scratch.ask("?meal :cost ?x ; :with/:name 'Aunt'");
    assert_eq!(costs(), ["12", "40"]);
    assert_mentions(&scratch.run(&["correct", "list"]), &["added 6 facts", "added 1 fact and removed 1 fact"]);

    scratch.run(&["export", "rdf", "--output", "backup.nq"]);
    scratch.run(&["import", "backup.nq", "--library", "restored"]);
    let restored =
        scratch.run(&["query", &format!("{OWN}SELECT (SUM(?x) AS ?all) {{ ?m :cost ?x }}"), "--library", "restored"]);
    assert_mentions(&restored, &["52"]);
    std::fs::remove_dir_all(scratch.path("library/graph")).unwrap();
    scratch.run(&["narrate"]);
    assert_eq!(costs(), ["12", "40"]);

    scratch.run(&["correct", "undo"]);
    assert_eq!(costs(), ["40", "40"]);
    scratch.run(&["correct", "undo"]);
    assert!(scratch.ask("?x :cost ?any").is_empty());
}

#[test]
fn a_fact_follows_its_event_when_that_gets_another_iri() {
    let scratch = Scratch::with_sample();
    scratch.update("INSERT { ?meal :cost 40 } WHERE { ?meal a vacation:Dinner }");
    let before = scratch.ask("?x :cost 40");
    scratch.run(&["forget", "trip/photos/IMG_0007.jpg"]);
    assert_ne!(scratch.ask("?x :cost 40"), before);
    assert_eq!(scratch.ask("?meal :cost 40 ; rdfs:label ?x"), [MEALS[0]]);
    scratch.update("DELETE WHERE { ?meal :cost ?any }");
    assert!(scratch.ask("?x :cost ?any").is_empty());
}

#[test]
fn no_update_can_damage_the_story_and_a_failed_one_changes_nothing() {
    let scratch = Scratch::with_sample();
    let (graph, story) = (scratch.graph("library"), scratch.run(&["narrate"]));
    assert_mentions(&scratch.update("DELETE WHERE { ?s ?p ?o }"), &["Not deleted", "photolore correct"]);
    scratch.update("DROP ALL");
    for (update, cause) in [
        ("CLEAR GRAPH <urn:photolore:graph:ledger>", "only your facts"),
        ("INSERT DATA { GRAPH <urn:photolore:graph:hypotheses> { :a :b :c } }", "only your facts"),
        ("LOAD <https://example.org/facts.ttl>", "fetches nothing"),
        (
            "INSERT DATA { :a :b :c } ; INSERT { ?s :d :e } WHERE { ?s :b :c } ; LOAD <file:///nowhere.ttl>",
            "nowhere.ttl",
        ),
        ("INSERT DATA { :C owl:unionOf _:l . _:l rdf:first :D ; rdf:rest _:l }", "circular"),
        ("INSERT { ?a :b :c } WHERE { ?a :b :c ?d :e :f }", "a dot is missing"),
        ("SELECT * { ?s ?p ?o }", "no update"),
    ] {
        assert_mentions(&scratch.messages(1, &["update", &format!("{OWN}{update}")]), &[cause]);
    }
    assert!(scratch.graph("library") == graph);
    scratch.update("INSERT { ?e rdfs:label 'Mine' ; lore:parent ?e ; lore:size 0 } WHERE { ?e a lore:Event }");
    scratch.update("INSERT DATA { <https://www.openstreetmap.org/node/3> rdfs:label 'Aaa' }");
    assert_eq!(scratch.run(&["narrate"]), story);
}

#[test]
fn a_file_is_loaded_in_any_syntax_and_a_later_step_sees_an_earlier() {
    let scratch = Scratch::with_sample();
    scratch.write("a.TTL", "\u{feff}<urn:x:a> <urn:x:p> 1 .\r\n");
    scratch.write("b.jsonld", r#"{ "@id": "urn:x:b", "urn:x:p": 2 }"#);
    scratch.write("c.rdf", r#"<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><r:Description r:about="urn:x:c"><p xmlns="urn:x:">3</p></r:Description></r:RDF>"#);
    scratch.write(
        "d.ru",
        "INSERT DATA { <urn:x:p> rdfs:subPropertyOf <urn:x:q> } ; INSERT { ?s <urn:x:r> ?o } WHERE { ?s <urn:x:q> ?o }",
    );
    for file in ["a.TTL", "b.jsonld", "c.rdf", "d.ru"] {
        scratch.run(&["update", "--file", file]);
    }
    assert_eq!(scratch.ask("?x <urn:x:r> ?any"), ["urn:x:a", "urn:x:b", "urn:x:c"]);
    assert_eq!(scratch.run(&["update", "--file", "a.TTL"]), "Your facts are as they were.\n");
}

/// Two dinners with one person, a day apart, and a lunch with another.
fn dinners() -> Scratch {
    let scratch = Scratch::new();
    for (day, hour, name) in [(1, 20, "Spouse"), (2, 13, "Colleague"), (2, 20, "Spouse")] {
        for minute in [0, 20, 40] {
            let wall = at(&format!("2024-06-0{day}T{hour}:{minute:02}:00"));
            let jpeg = Jpeg {
                position: Some(north(f64::from(hour) * 60.0)),
                offset: Some("+02:00"),
                exposure: Some(5.0),
                ..wall
            };
            let file = format!("photos/{day}-{hour}-{minute}");
            scratch.photo(
                &format!("{file}.jpg"),
                Jpeg { caption: Some(if hour == 20 { "dinner" } else { "lunch" }), ..jpeg },
            );
            scratch.write(&format!("{file}.xmp"), crate::support::files::sidecar(0, &[name]));
        }
    }
    scratch
}

#[test]
fn a_declared_person_is_the_one_in_the_face_tags() {
    let scratch = dinners();
    scratch.narrate("vacation", &[]);
    scratch.update("INSERT DATA { :me schema:spouse :them . :them a schema:Person ; schema:name 'spouse' }");
    assert_eq!(scratch.ask("SELECT DISTINCT ?x { :me schema:spouse/^lore:depicts ?x }").len(), 6);
    assert_eq!(scratch.ask("?x schema:attendee :them").len(), 2);
    assert_eq!(scratch.rows("people").len(), 3);
    assert_mentions(&scratch.run(&["explain", "https://example.org/own#them", "sameAs"]), &["by their names"]);
    let warning = scratch.update("INSERT DATA { :namesake a lore:Person ; rdfs:label 'Spouse' }");
    assert_mentions(&warning, &["several of your people are called Spouse"]);
    assert!(scratch.ask("?x lore:depicts :them").is_empty());
}

#[test]
fn a_dinner_with_a_spouse_on_their_wedding_date_is_an_anniversary() {
    let scratch = dinners();
    scratch.write("family.ttl", documented("knowledge.md", "turtle")[..2].concat());
    scratch.run(&["ontology", "add", "family.ttl"]);
    scratch.narrate("vacation", &[]);
    assert_eq!(scratch.tags(), ["Dinner", "Lunch", "Dinner"]);
    let facts = ":them rdfs:label 'Spouse' ; :marriedTo :me . :me :weddingDate '2011-06-02'^^xsd:date";
    scratch.run(&["update", &format!("PREFIX : <https://example.org/family#> INSERT DATA {{ {facts} }}")]);
    assert_eq!(scratch.tags(), ["Dinner", "Lunch", "AnniversaryDinner"]);
    scratch.run(&["correct", "undo"]);
    assert_eq!(scratch.tags(), ["Dinner", "Lunch", "Dinner"]);
}

#[test]
fn any_descriptor_can_be_the_input_of_a_source_that_has_only_a_mapping() {
    for (input, value) in [("person", "SPOUSE"), ("scene", "indoor"), ("weekday", "Saturday"), ("words", "dinner")] {
        let scratch = dinners();
        scratch.write("habits.csv", format!("When,What They Do\n{value},Brass concert\nnever,Ballet\n"));
        let source = format!(
            ":Habits a lore:Source ; lore:data 'habits.csv' ; lore:input lore:{input} ; lore:output lore:note ; lore:mapping
                [ lore:maps lore:{input} ; lore:column 'When' ], [ lore:maps lore:note ; lore:column 'What They Do' ] ."
        );
        scratch.write("habits.ttl", ontology("habits", &source));
        scratch.narrate("vacation", &["habits.ttl"]);
        let notes =
            "?d prov:wasDerivedFrom <https://example.org/habits#Habits> ; lore:value ?value BIND (STR(?value) AS ?x)";
        let mut found = scratch.ask(notes);
        found.dedup();
        assert_eq!(found, ["Brass concert"], "{input}");
    }
}

#[test]
fn a_table_needs_no_query_and_a_domain_is_checked_against_the_librarys_sources() {
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T20:00:00", 3, ROME, Some(4.0));
    scratch.write("halls.csv", "hall,lat,lon\nH1,41.8933,12.4829\nH2,41.95,12.4829\n");
    let source = ":hall a lore:DescriptorType . :floor a lore:DescriptorType .
        :Halls a lore:Source ; lore:data 'halls.csv' ; lore:input lore:position ; lore:output :hall, :floor .";
    scratch.write("halls.ttl", ontology("halls", source));
    assert_mentions(&scratch.narrate("vacation", &["halls.ttl"]), &["no value of column:floor"]);
    assert_eq!(scratch.ask("?d lore:descriptorType <https://example.org/halls#hall> ; lore:value ?x"), ["H1"]);
    assert_mentions(
        &scratch.run(&["explain", "01-2000.jpg"]),
        &["?feature <https://w3id.org/photolore/column#hall> ?hall"],
    );
    scratch.write("domain.ttl", ontology("domain", ":Gig a owl:Class ; lore:expects \"hall mentions 'h1'\" ."));
    scratch.run(&["ontology", "check", "domain.ttl"]);
    assert_mentions(&scratch.messages(1, &["ontology", "check", "domain.ttl", "--library", "other"]), &["`hall`"]);
}

//! A user's own domain: constraints, limits, order and rules, as `narrate` applies them.

mod files;
pub mod reasoner;

use crate::support::{
    ROME, Scratch,
    files::{event_class, map, ontology, some},
    north,
};

/// A regatta has an evening race, and a prize-giving that must follow one closely.
fn regatta() -> String {
    let race = r#"rdfs:label "night race"@en ; lore:requires "local time between 19:00 and 01:00" ;
        lore:expects "duration >= 20 min", "looks like 'sailing boats at dusk'""#;
    let prizes = r#"lore:expects "scene is Indoor or place is Bar" ;
        lore:requires "some Race r: start - r.end between 0 min and 3 h and distance(this, r) <= 2 km""#;
    domain(&[(":Race", race), (":PrizeGiving", prizes)], "")
}

/// The occasion `:Regatta` with some event classes, and further statements.
fn domain(classes: &[(&str, &str)], more: &str) -> String {
    let classes: String = classes.iter().map(|(name, statements)| event_class(name, ":Regatta", statements)).collect();
    ontology("regatta", &format!(":Regatta a owl:Class ; rdfs:subClassOf lore:Occasion .\n{classes}{more}"))
}

#[track_caller]
fn tags(scratch: &Scratch, domain: String) -> Vec<String> {
    scratch.write("regatta.ttl", domain);
    let has_map = scratch.path("map.osm").exists();
    scratch.narrate("regatta.ttl", if has_map { &["map.osm"] } else { &[] });
    scratch.tags()
}

#[test]
fn a_class_can_depend_on_another_event() {
    for (start, metres, follows) in [("01T23:30", 900.0, true), ("02T03:00", 900.0, false), ("01T23:30", 6000.0, false)]
    {
        let scratch = Scratch::new();
        scratch.visit("2024-06-01T14:00:00", 4, ROME, Some(14.0));
        scratch.visit("2024-06-01T21:30:00", 5, ROME, Some(1.0));
        scratch.visit(&format!("2024-06-{start}:00"), 2, north(metres), Some(6.0));
        let tags = tags(&scratch, regatta());
        assert_eq!(tags[..2], ["Miscellaneous", "Race"], "{start} {metres}");
        assert_eq!(tags[2] == "PrizeGiving", follows, "{start} {metres}: {tags:?}");
        assert_eq!(scratch.listed("01-2130.jpg")["events"][0]["label"], "Night race in Rome");
    }
}

#[test]
fn a_domain_is_remembered_and_read_again_when_it_changes() {
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T14:00:00", 4, ROME, None);
    assert_eq!(tags(&scratch, regatta()), ["Miscellaneous"]);
    scratch.write("regatta.ttl", regatta().replace("19:00", "13:00"));
    scratch.run(&["narrate"]);
    assert_eq!(scratch.tags(), ["Race"]);
    assert_eq!(scratch.rows("SELECT ?n { ?e a <https://example.org/regatta#Race> ; lore:size ?n }"), ["4"]);
}

#[test]
fn weights_decide_between_classes_and_unknown_counts_for_nothing() {
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T14:00:00", 3, ROME, Some(14.0));
    let race = r#"lore:expects "scene is Daylight weight 2", "wind > 5 m/s weight 9""#;
    for (weight, winner) in [(1, "Race"), (4, "Rigging")] {
        let rigging = format!(r#"lore:expects "local time between 13:00 and 15:00 weight {weight}""#);
        assert_eq!(tags(&scratch, domain(&[(":Race", race), (":Rigging", &rigging)], "")), [winner]);
    }
    assert_eq!(scratch.explained("01-1400.jpg")["alternatives"][0]["class"], "Race");
}

#[test]
fn pause_and_reach_decide_where_an_event_ends() {
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T10:00:00", 2, ROME, Some(14.0));
    scratch.visit("2024-06-01T12:00:00", 2, north(3000.0), Some(14.0));
    for (pause, reach, events) in [(180, 5000, 1), (60, 5000, 2), (180, 500, 2)] {
        let race = format!(
            r#"lore:expects "scene is Daylight weight 3" ; lore:pauseMinutes {pause} ; lore:reachMetres {reach}"#
        );
        assert_eq!(tags(&scratch, domain(&[(":Race", &race)], "")), vec!["Race"; events], "{pause} {reach}");
    }
}

#[test]
fn a_limit_keeps_the_best_and_the_runner_up_takes_the_rest() {
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T10:00:00", 2, ROME, Some(14.0));
    scratch.visit("2024-06-01T15:00:00", 6, ROME, Some(14.0));
    let classes = [
        (":Final", r#"lore:expects "scene is Daylight weight 3""#),
        (":Heat", r#"lore:expects "scene is Daylight weight 2""#),
    ];
    assert_eq!(tags(&scratch, domain(&classes, "")), ["Final", "Final"]);
    let limit = r#":Regatta rdfs:subClassOf [ a owl:Restriction ; owl:onProperty lore:hasSubevent ; owl:onClass :Final ;
        owl:maxQualifiedCardinality "1"^^xsd:nonNegativeInteger ] ."#;
    assert_eq!(tags(&scratch, domain(&classes, limit)), ["Heat", "Final"]);
}

#[test]
fn order_settles_what_evidence_leaves_open() {
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T09:00:00", 3, ROME, Some(5.0));
    scratch.visit("2024-06-01T12:00:00", 3, ROME, Some(14.0));
    scratch.visit("2024-06-01T15:00:00", 3, ROME, Some(5.0));
    let indoors = r#"lore:expects "scene is Indoor weight 3""#;
    let classes =
        [(":Briefing", indoors), (":Race", r#"lore:expects "scene is Daylight weight 3""#), (":Protest", indoors)];
    let order = |first: &str, last: &str| {
        format!(
            "{first} rdfs:subClassOf {} . {last} rdfs:subClassOf {} .",
            some("lore:before", ":Race"),
            some("lore:after", ":Race")
        )
    };
    assert_eq!(tags(&scratch, domain(&classes, &order(":Briefing", ":Protest"))), ["Briefing", "Race", "Protest"]);
    assert_eq!(tags(&scratch, domain(&classes, &order(":Protest", ":Briefing"))), ["Protest", "Race", "Briefing"]);
}

#[test]
fn a_part_lies_within_its_whole() {
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T12:00:00", 3, ROME, Some(14.0));
    scratch.visit("2024-06-01T13:10:00", 3, north(600.0), Some(14.0));
    let race = r#"lore:expects "scene is Daylight weight 3" ; lore:pauseMinutes 120 ; lore:reachMetres 3000"#;
    let finish = event_class(":Finish", ":Race", r#"lore:expects "local time between 13:00 and 14:00""#);
    assert_eq!(tags(&scratch, domain(&[(":Race", race)], &finish)), ["Race", "Finish"]);
    let events = &scratch.listed("01-1310.jpg")["events"];
    assert_eq!([0, 1, 2].map(|depth| &events[depth]["types"][0]), ["Finish", "Race", "Regatta"]);
    assert_eq!(scratch.listed("01-1200.jpg")["events"][0], events[1]);
}

/// The values of one descriptor type that the clusters keep, and the reasons for those that they lost.
fn descriptors(rules: &str, kind: &str) -> (Vec<String>, String) {
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T12:00:00", 3, ROME, Some(8.0));
    scratch.write(
        "map.osm",
        map(&[(ROME, "amenity=cafe|name=Bar Vela"), (north(25.0), "amenity=restaurant|name=Da Lia")]),
    );
    let rules = format!(":Rules a lore:Rule ; lore:rule {rules} .");
    tags(&scratch, domain(&[(":Break", r#"lore:expects "place is Eatery weight 3""#)], &rules));
    let kept = scratch.rows(&format!(
        "SELECT DISTINCT ?name {{ ?c a lore:Cluster ; lore:descriptor [ lore:descriptorType lore:{kind} ; lore:value ?v ;
            lore:confidence ?p ] . ?v rdfs:label ?name FILTER (?p >= 0.5) }} ORDER BY ?name"
    ));
    (kept, scratch.rows("SELECT ?why { GRAPH ?g { ?c lore:discarded/lore:reason ?why } }").join("\n"))
}

#[test]
fn rules_derive_in_chains() {
    let rules = r#""weather is Fog -> weather is Wet", "exposure < 9 and place is Eatery -> weather is Fog""#;
    assert_eq!(descriptors(rules, "weather").0, ["fog", "wet"]);
}

#[test]
fn a_rule_removes_a_descriptor_and_says_so() {
    assert_eq!(descriptors(r#""exposure > 20 -> remove scene is Indoor""#, "scene").0, ["indoor"]);
    let (kept, reasons) = descriptors(r#""place is Eatery -> remove scene is Indoor""#, "scene");
    assert!(kept.is_empty() && reasons.contains("removed by `place is Eatery"), "{kept:?} {reasons}");
}

#[test]
fn a_contradiction_negates_its_weaker_side() {
    let (kept, reasons) = descriptors(r#""setting is Town and scene is Indoor -> false""#, "scene");
    assert!(kept == ["outdoor"] && reasons.contains("contradicts `setting is Town"), "{kept:?} {reasons}");
}

#[test]
fn a_contradicted_venue_gives_way_to_the_next() {
    assert_eq!(descriptors(r#""exposure > 20 -> sky is Dark""#, "place").0, ["Da Lia"]);
    let (kept, reasons) = descriptors(r#""sky is Light and place is Restaurant -> false""#, "place");
    assert!(kept == ["Bar Vela"] && reasons.contains("contradicts `sky is Light"), "{kept:?} {reasons}");
}

//! What a query that is not quite right is told.

use crate::support::{Scratch, assert_mentions};

#[test]
fn an_unknown_term_gets_a_warning_with_the_nearest() {
    let scratch = Scratch::with_sample();
    for (pattern, nearest) in [
        ("?e lore:ocursAt ?p", "lore:occursAt"),
        ("?e a lore:Meal", "vacation:Meal"),
        ("?e <http://schema.org/startDate> ?t", "schema:startDate"),
        ("?e lore:subEventOf+ ?p", "lore:subeventOf"),
    ] {
        let warning = scratch.messages(0, &["query", &format!("SELECT * {{ {pattern} }}")]);
        assert_mentions(&warning, &["has no statement with", &format!("the nearest is {nearest}\n")]);
    }
    let known =
        "SELECT * { ?e a wedding:Ceremony ; schema:attendee ?p ; time:hasTime/time:intervalMeets ?i ; rdfs:label ?l }";
    assert_eq!(scratch.messages(0, &["query", known]), "");
}

#[test]
fn a_syntax_error_is_named_as_its_author_would() {
    let scratch = Scratch::with_sample();
    for (query, cause) in [
        ("SELECT * {\n  ?e a lore:Event\n  ?e rdfs:label ?l\n}", "3:3, a dot is missing before `?e`"),
        ("SELECT * { ?e a lore:Event ?e rdfs:label ?l }", "a dot is missing before `?e`"),
        ("SELECT * {\n  ?e a lore:Event\n  ?e rdfs:label ?l\n  ?e lore:size ?n\n}", "3:3, a dot is missing"),
        ("SELECT * { ?e a lore:Event rdfs:label ?l }", "a semicolon is missing before `rdfs:label`"),
        ("SELECT * { ?e a lore:Event", "a closing brace is missing"),
        (
            "SELECT ?c ?l (COUNT(*) AS ?n) { ?e lore:class ?c ; rdfs:label ?l } GROUP BY ?c",
            "?l is selected beside an aggregate, and is not in GROUP BY",
        ),
        ("SELECT ?c (COUNT(*) AS ?n) { ?e lore:class ?c }", "?c is selected beside an aggregate"),
    ] {
        let message = scratch.messages(1, &["query", query]);
        assert_mentions(&message, &[cause]);
        assert!(!message.contains("OPTIONAL"), "{message}");
    }
}

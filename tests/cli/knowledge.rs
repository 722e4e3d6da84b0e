//! The graph as a researcher meets it: standard vocabularies, reasoning, their own facts, and help with queries.

mod facts;
mod help;
mod referees;
mod vocabularies;

use crate::support::{Scratch, assert_mentions, files::ontology};

const OWN: &str = "PREFIX : <https://example.org/own#> ";

impl Scratch {
    /// Adds an ontology in which `:` is the namespace that [`Scratch::ask`] declares.
    #[track_caller]
    fn add_axioms(&self, axioms: &str) -> String {
        let prefixes =
            "@prefix vacation: <https://w3id.org/photolore/vacation#> . @prefix schema: <https://schema.org/> .";
        self.write("own.ttl", ontology("own", &format!("{prefixes}\n{axioms}")));
        self.messages(0, &["ontology", "add", "own.ttl"])
    }

    #[track_caller]
    fn update(&self, update: &str) -> String {
        self.messages(0, &["update", &format!("{OWN}{update}")])
    }

    /// The sorted values of `?x`, each as often as the pattern gives it.
    #[track_caller]
    fn ask(&self, pattern: &str) -> Vec<String> {
        self.rows(&format!("{OWN}SELECT ?x {{ {pattern} }} ORDER BY ?x"))
    }
}

const MEALS: [&str; 2] = ["Dinner at Tasca da Sardinha", "Lunch at Café Maré"];

#[test]
fn ordinary_owl_infers_with_no_flag_and_no_retelling() {
    let scratch = Scratch::with_sample();
    scratch.add_axioms(
        ":Outing owl:equivalentClass [ a owl:Class ; owl:unionOf (vacation:Meal vacation:MuseumVisit) ] .
         :AtMuseum owl:equivalentClass [ a owl:Restriction ; owl:onProperty lore:occursAt ; owl:someValuesFrom lore:Museum ] .
         :AtCafe owl:equivalentClass [ a owl:Restriction ; owl:onProperty lore:occursAt ;
             owl:hasValue <https://www.openstreetmap.org/node/6> ] .
         :Snack owl:equivalentClass [ a owl:Class ; owl:intersectionOf (lore:Photo
             [ a owl:Restriction ; owl:onProperty schema:about ; owl:someValuesFrom :AtCafe ]) ] .
         :hosts a owl:ObjectProperty ; owl:inverseOf lore:occursAt .
         :takenAt a owl:ObjectProperty ; owl:propertyChainAxiom (lore:witnesses lore:occursAt) .
         :earlier a owl:TransitiveProperty . lore:before rdfs:subPropertyOf :earlier .
         :nextTo a owl:SymmetricProperty . lore:before rdfs:subPropertyOf :nextTo .
         :favourite owl:sameAs <https://www.openstreetmap.org/node/3> .",
    );
    let labels = |pattern: &str| scratch.ask(&format!("{pattern} . ?it rdfs:label ?x"));
    assert_eq!(labels("?it a :Outing"), [MEALS[0], "Lighthouse exhibition", MEALS[1]]);
    assert_eq!(labels("?it a :AtMuseum"), ["Lighthouse exhibition"]);
    assert_eq!(labels("?it a :AtCafe"), [MEALS[1]]);
    assert_eq!(scratch.ask("?x a :Snack").len(), 2);
    assert_eq!(labels(":favourite :hosts ?it"), [MEALS[0]]);
    assert_eq!(labels("?it schema:location :favourite"), [MEALS[0]]);
    assert_eq!(scratch.ask("?x :takenAt/rdfs:label 'Museu dos Faróis'").len(), 6);
    assert_eq!(labels("?it :earlier [ a :AtMuseum ]"), [MEALS[1], "Visit to Castelo das Gaivotas"]);
    assert_eq!(labels("[ a :AtCafe ] :nextTo ?it"), ["Lighthouse exhibition", "Visit to Castelo das Gaivotas"]);
    assert_eq!(scratch.ask("?x a vacation:Meal").len(), 2);

    let why = scratch.run(&["explain", "Lighthouse", "a", "AtMuseum"]);
    assert_mentions(
        &why,
        &["(lore:occursAt some lore:Museum)", "by cls-svf1", "a lore:Museum, in the story", "own.ttl"],
    );
    assert_mentions(&scratch.run(&["explain", "Lighthouse"]), &["Constraints", "own#Outing>, by cax-sco"]);

    scratch.run(&["correct", "class", "Lunch at", "Shopping"]);
    assert_eq!(scratch.ask("?x a :Outing").len(), 2);
    scratch.run(&["ontology", "remove", "own.ttl"]);
    assert!(scratch.ask("?x a :Outing").is_empty());
}

#[test]
fn a_contradiction_is_reported_with_the_statements_behind_it() {
    let scratch = Scratch::with_sample();
    assert_eq!(scratch.run(&["violations"]), "0 violations.\n");
    let warning = scratch.add_axioms(
        ":Cheap a owl:Class ; owl:disjointWith vacation:Dinner .
         [ a owl:Restriction ; owl:onProperty lore:occursAt ; owl:someValuesFrom lore:Eatery ] rdfs:subClassOf :Cheap .",
    );
    assert_mentions(&warning, &["1 contradiction", "photolore violations"]);
    let report = scratch.run(&["violations"]);
    assert_mentions(
        &report,
        &["two disjoint classes", MEALS[0], "a vacation:Dinner, in the story", "a lore:Eatery", "1 violation."],
    );
    assert_eq!(scratch.json(&["violations"])[0]["rule"], "cax-dw");
    assert_eq!(scratch.ask("?x a vacation:Dinner").len(), 1);
}

#[test]
fn the_papers_steps_can_be_queried() {
    let scratch = Scratch::with_sample();
    let clusters = scratch.ask("?x a lore:Cluster");
    assert_eq!(scratch.ask("[ a lore:Occasion ] lore:clusterTree/lore:branch+ ?x . ?x a lore:Cluster"), clusters);
    assert!(scratch.ask("?x lore:height ?own ; lore:branch/lore:height ?below FILTER (?below > ?own)").is_empty());
    assert!(!scratch.ask("?x lore:height ?own FILTER (?own > 1)").is_empty());
    let chosen = "?e a vacation:Meal ; rdfs:label ?x ; lore:granularity ?own ; lore:coarserGranularity ?above FILTER (?own > ?above)";
    assert_eq!(scratch.ask(chosen), MEALS);
}

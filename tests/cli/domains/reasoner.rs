//! HermiT and the OWL API as outside referees.

use crate::support::{Scratch, assert_mentions, files::ontology};
use std::{fs, path::Path, process::Command};

/// What the referee says of the built-in ontologies together with some files.
pub fn verdict(scratch: &Scratch, files: &[&str]) -> String {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let shipped = fs::read_dir(root.join("ontologies")).unwrap().map(|entry| entry.unwrap().path());
    let mut command = Command::new("python");
    command.arg(root.join("tests/cli/domains/referee.py")).args(shipped).args(files).current_dir(scratch.path(""));
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs a JDK, and Python with owlready2 and rdflib"]
fn the_built_in_and_augmented_ontologies_are_consistent_owl_2_dl() {
    let scratch = Scratch::with_sample();
    scratch.run(&["export", "owl", "--output", "story.ttl"]);
    assert_eq!(verdict(&scratch, &[]), "consistent\n");
    assert_eq!(verdict(&scratch, &["story.ttl"]), "consistent\n");
}

#[test]
#[ignore = "needs a JDK, and Python with owlready2 and rdflib"]
fn the_referee_finds_faults() {
    let faults = [
        (":a a lore:Event, lore:Place .", "inconsistent"),
        (
            ":Odd a owl:Class ; rdfs:subClassOf lore:Event, lore:Place .",
            "unsatisfiable: <https://example.org/faulty#Odd>",
        ),
        ("lore:subeventOf a owl:FunctionalProperty .", "not OWL 2 DL"),
    ];
    let scratch = Scratch::new();
    for (statement, finding) in faults {
        scratch.write("faulty.ttl", ontology("faulty", statement));
        assert_mentions(&verdict(&scratch, &["faulty.ttl"]), &[finding]);
    }
}

//! owlrl, pySHACL and HermiT as outside referees.

use crate::{
    domains::reasoner::verdict,
    support::{Scratch, assert_mentions, documented, shared},
};
use std::{fs, path::Path, process::Command};

#[track_caller]
fn python(scratch: &Scratch, arguments: &[&str]) -> String {
    let binary = scratch.command(&[]);
    let mut command = Command::new("python");
    command.envs(binary.get_envs().filter_map(|(name, value)| Some((name, value?)))).current_dir(scratch.path(""));
    let folder = Path::new(binary.get_program()).parent().unwrap().display().to_string();
    let output =
        command.env("PATH", format!("{folder}:{}", std::env::var("PATH").unwrap())).args(arguments).output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{text}");
    text.into_owned()
}

#[test]
#[ignore = "needs Python with owlrl"]
fn random_ontologies_entail_what_owlrl_says() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/knowledge/random_ontologies.py");
    assert_mentions(&python(&Scratch::with_sample(), &[script]), &["agreed"]);
}

#[test]
#[ignore = "needs Python with pySHACL"]
fn the_story_has_the_shapes_that_ship_and_a_damaged_one_has_not() {
    let scratch = Scratch::with_sample();
    scratch.run(&["sample", "life", "--photos", "400", "--years", "2"]);
    scratch.run(&["narrate", "life/photos", "--context", "life/map.osm"]);
    scratch.write("shapes.ttl", scratch.run(&["export", "shapes"]));
    let story = scratch.run(&["export", "rdf", "--format", "ntriples"]);
    let check = "import pyshacl; print(pyshacl.validate('story.nt', shacl_graph='shapes.ttl')[2])";
    scratch.write("story.nt", &story);
    assert_mentions(&python(&scratch, &["-c", check]), &["Conforms: True"]);
    scratch.write("story.nt", story.replacen("core#size>", "core#sizes>", 1));
    assert_mentions(&python(&scratch, &["-c", check]), &["Conforms: False"]);
}

#[test]
#[ignore = "needs a JDK, and Python with owlready2 and rdflib"]
fn the_story_is_consistent_with_the_real_vocabularies() {
    let Some(real) = shared("formats/owl") else { return };
    let scratch = Scratch::with_sample();
    scratch.run(&["export", "rdf", "--inferred", "--output", "story.ttl"]);
    let real = ["prov-o.ttl", "time.ttl", "geosparql-1.0.1.rdf"].map(|name| real.join(name).display().to_string());
    let files = |story| [&["--beyond-dl", story][..], &real.each_ref().map(String::as_str)].concat();
    assert_eq!(verdict(&scratch, &files("story.ttl")), "consistent\n");
    let story = fs::read_to_string(scratch.path("story.ttl")).unwrap();
    scratch.write("faulty.ttl", story + "\nlore:Event rdfs:subClassOf prov:Activity .");
    assert_eq!(verdict(&scratch, &files("faulty.ttl")), "inconsistent\n");
}

#[test]
#[ignore = "needs Python with rdflib"]
fn the_researchers_page_runs_from_its_domain_to_its_answers() {
    let scratch = Scratch::new();
    let page = |language| documented("knowledge.md", language);
    scratch.write("family.ttl", page("turtle").concat());
    scratch.write("steps.sh", page("bash").concat());
    scratch.write("answers.py", page("python").concat());
    let shell = python(&scratch, &["-c", "import subprocess; subprocess.run(['bash', '-e', 'steps.sh'], check=True)"]);
    let printed = page("text");
    assert_mentions(&shell, &["Our anniversary at Tasca da Sardinha"]);
    assert_eq!(&python(&scratch, &["answers.py"]), printed.last().unwrap());
}

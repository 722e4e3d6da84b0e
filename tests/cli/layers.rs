//! The shape of the code: modules keep their order, and event knowledge stays in the ontologies.

use regex::Regex;
use std::{
    fs,
    path::{Path, PathBuf},
};

const ORDER: &str = "model error file http lang cluster clocks vision graph reason sparql ontology media sources contextualize \
    narrate occasions workspace captures story pictures search highlights corrections facts scan pipeline evaluate export \
    immich enrichment site sample library web cli";

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The Rust files under a path, without their tests and comments.
fn code(path: &Path) -> Vec<(PathBuf, String)> {
    if ["tests", "testing"].iter().any(|name| path.file_stem().unwrap() == *name) {
        Vec::new()
    } else if path.is_dir() {
        fs::read_dir(path).unwrap().flat_map(|entry| code(&entry.unwrap().path())).collect()
    } else if path.extension().is_some_and(|extension| extension == "rs") {
        let text = fs::read_to_string(path).unwrap();
        let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        let lines: Vec<_> = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
        vec![(path.strip_prefix(root().join("src")).unwrap().to_owned(), lines.join("\n"))]
    } else {
        Vec::new()
    }
}

/// The first name of every path that starts at `crate::`, those in braces included.
fn imports(text: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for rest in text.split("crate::").skip(1) {
        let name = |at: usize| rest[at..].trim_start().split(|c: char| !c.is_alphanumeric()).next().unwrap();
        names.push(name(0));
        let mut depth = 0;
        for (at, letter) in rest.char_indices() {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            match (depth, letter) {
                (..=0, _) => break,
                (1, '{' | ',') => names.push(name(at + 1)),
                _ => {}
            }
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

#[test]
fn imports_are_found_in_nested_braces() {
    assert_eq!(imports("use crate::{a::{b, c},\n d,\n};\nlet x = crate::e::f({ g, h });"), ["a", "d", "e"]);
}

#[test]
fn a_module_imports_only_from_those_before_it() {
    let rank = |module: &str| ORDER.split_whitespace().position(|known| known == module);
    for (path, text) in code(&root().join("src")) {
        let module = path.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        if !["lib", "main"].contains(&module) {
            let own = rank(module).unwrap_or_else(|| panic!("`{module}` has no place in the order"));
            for import in imports(&text) {
                assert!(rank(import) <= Some(own), "{} imports `{import}`, which comes later", path.display());
            }
        }
    }
}

#[test]
fn no_code_names_an_event_class_of_a_domain() {
    let declaration = Regex::new(r"(?m)^:(\w+) a owl:Class").unwrap();
    let files = fs::read_dir(root().join("ontologies")).unwrap();
    let text: String = files.filter_map(|file| fs::read_to_string(file.unwrap().path()).ok()).collect();
    let classes: Vec<_> = declaration.captures_iter(&text).map(|found| found[1].to_owned()).collect();
    assert!(classes.len() > 40, "{classes:?}");
    let any = classes.join("|");
    let naming = Regex::new(&format!(r#""({any})"|(#|[a-z]:)({any})\b"#)).unwrap();
    for (path, text) in code(&root().join("src")) {
        assert_eq!(naming.find(&text).map(|found| found.as_str()), None, "in {}", path.display());
    }
}

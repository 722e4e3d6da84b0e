//! The manual: its commands run, and its links lead somewhere.

use crate::support::{Scratch, documented};
use regex::Regex;
use std::{cell::LazyCell, env, fs, path::Path, process::Command};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn pages() -> Vec<String> {
    let names = fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().file_name());
    names.map(|name| name.into_string().unwrap()).filter(|name| name.ends_with(".md")).collect()
}

/// Runs a line in a shell whose home is the scratch folder. It must succeed.
#[track_caller]
fn run(scratch: &Scratch, page: &str, line: &str) {
    let binaries = Path::new(env!("CARGO_BIN_EXE_photolore")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), env::var("PATH").unwrap());
    let (binary, mut shell) = (scratch.command(&[]), Command::new("sh"));
    shell.envs(binary.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell.env("PATH", path).env("HOME", scratch.path("")).current_dir(scratch.path(""));
    let output = shell.args(["-c", line]).output().unwrap();
    assert!(output.status.success(), "{page}: {line}\n{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn every_console_example_runs_on_the_sample() {
    let mut count = 0;
    for page in pages().into_iter().chain(["../README.md".to_owned()]) {
        let (text, scratch) = (documented(&page, "console").concat(), LazyCell::new(Scratch::with_sample));
        for line in text.lines().filter_map(|line| line.strip_prefix("$ ")) {
            run(&scratch, &page, line);
            count += 1;
        }
    }
    assert!(count >= 10, "only {count} examples were found");
}

#[test]
fn the_examples_that_need_more_than_the_sample_name_real_commands_and_options() {
    let (scratch, command) = (Scratch::new(), Regex::new(r"(?m)^(?:\w+=\S+ )*(photolore [^#>|\n]*)").unwrap());
    let mut count = 0;
    for page in pages().into_iter().chain(["../README.md".to_owned()]) {
        for found in command.captures_iter(&documented(&page, "sh").concat().replace("\\\n", "")) {
            // All that stands before `--help` is parsed, and nothing is run.
            run(&scratch, &page, &format!("{} --help", &found[1]));
            count += 1;
        }
    }
    assert!(count >= 2, "only {count} examples were found");
}

/// A heading's anchor is its words in lower case, joined by hyphens.
fn has_heading(page: &Path, anchor: &str) -> bool {
    let is_dropped = |letter: char| !letter.is_alphanumeric() && !" -_".contains(letter);
    let text = fs::read_to_string(page).unwrap().to_lowercase();
    let mut headings = text.lines().filter(|line| line.starts_with('#'));
    headings.any(|line| line.replace(is_dropped, "").trim().replace(' ', "-") == anchor)
}

#[test]
fn links_resolve_and_the_readme_lists_every_page() {
    let (docs, link) = (Path::new(ROOT).join("docs"), Regex::new(r"\]\(([^):#]*)(?:#([^)]+))?\)").unwrap());
    let readme = fs::read_to_string(Path::new(ROOT).join("README.md")).unwrap();
    for page in pages() {
        assert!(readme.contains(&format!("(docs/{page})")), "the README does not list {page}");
    }
    for page in
        pages().iter().map(String::as_str).chain(["../README.md", "../CHANGELOG.md"]).map(|page| docs.join(page))
    {
        for target in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            let file = if target[1].is_empty() { page.clone() } else { page.with_file_name(&target[1]) };
            let is_there = file.exists() && target.get(2).is_none_or(|anchor| has_heading(&file, anchor.as_str()));
            assert!(is_there, "{} links to {}", page.display(), &target[0][1..]);
        }
    }
}

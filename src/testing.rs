//! What a test does when something that it needs is absent. The tests of the binary include this file too.

use std::{
    env,
    fmt::Display,
    io::{self, Write},
    path::{Path, PathBuf},
    thread,
};

/// Says why the running test checks less than it should. Where `CI` is set nothing may be missing, so there it fails.
#[track_caller]
pub fn skip(reason: impl Display) {
    let is_ci = env::var_os("CI").is_some_and(|value| !value.is_empty());
    assert!(!is_ci, "{reason}, and no test may be skipped while CI is set");
    // Not `eprintln!`, whose output the harness hides when the test passes.
    let note = format!("skipped {}: {reason}\n", thread::current().name().unwrap_or("a test"));
    io::stderr().write_all(note.as_bytes()).unwrap();
}

/// A path in the public albums and sample files beside the project. Where it is absent, the test is [skipped](skip).
#[track_caller]
pub fn shared(name: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(name).canonicalize().ok();
    if path.is_none() {
        skip(format_args!("../shared/{name} is absent"));
    }
    path
}

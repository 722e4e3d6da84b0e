//! The pages in headless Chromium. `browser.cjs` holds the steps.

use super::{HOSTILE, Served};
use crate::support::{Scratch, server::Server};
use std::process::Command;

#[track_caller]
fn drive(scenario: &str, address: &str) {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/serve/browser.cjs");
    let output = Command::new("node").args([script, scenario, address]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
#[ignore = "needs Chromium, and Node with playwright-core on NODE_PATH"]
fn browse_ask_why_correct_reload_undo_and_query() {
    let scratch = Scratch::with_two_cameras();
    scratch.run(&["correct", "rename", "Mercado", HOSTILE]);
    drive("tour", &Served::start(&scratch, &["--token", "a-token-for-this-test"]).url);
}

#[test]
#[ignore = "needs Chromium, and Node with playwright-core on NODE_PATH"]
fn set_clocks_survive_failures_undo_with_a_choice_and_review_by_keyboard() {
    let scratch = Scratch::with_two_cameras();
    drive("corrections", &Served::start(&scratch, &[]).url);
}

#[test]
#[ignore = "needs Chromium, and Node with playwright-core on NODE_PATH"]
fn a_shared_site_works_from_its_files() {
    let scratch = Scratch::with_sample();
    scratch.run(&["export", "html", "Lisbon, May 2024", "--output", "site", "--map"]);
    drive("shared", &format!("file://{}", scratch.path("site/index.html").display()));
}

#[test]
#[ignore = "needs Chromium, and Node with playwright-core on NODE_PATH"]
fn online_maps_ask_for_tiles() {
    let (scratch, tiles) = (Scratch::with_sample(), Server::start(|_, _| (200, String::new())));
    let template = format!("{}/{{z}}/{{x}}/{{y}}.png", tiles.address);
    let served = Served::start(&scratch, &["--online", "--tiles", &template]);
    drive("tiles", &format!("{}/event/{}", served.origin, scratch.event_id("Castelo")));
    // The tile that holds the castle.
    assert!(tiles.asked().iter().any(|asked| asked.starts_with("/16/31105/25112.png")));
}

//! The pages in headless Chromium and Firefox. `browser.cjs` and `firefox.cjs` hold the steps.

use super::{HOSTILE, Served};
use crate::support::{Scratch, server::Server};
use std::process::Command;

#[track_caller]
fn drive(scenario: &str, address: &str) {
    node("browser.cjs", &[scenario, address]);
}

#[track_caller]
fn node(script: &str, arguments: &[&str]) {
    let script = format!("{}/tests/cli/serve/{script}", env!("CARGO_MANIFEST_DIR"));
    let output = Command::new("node").arg(script).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
#[ignore = "needs Chromium, and Node with playwright-core on NODE_PATH"]
fn search_step_through_photos_and_list_the_visits_of_a_pin() {
    let scratch = Scratch::with_sample();
    for photo in ["IMG_0001.jpg", "IMG_0003.jpg"] {
        scratch.run(&["correct", "rename", photo, "Arriving"]);
    }
    drive("browsing", &Served::start(&scratch, &[]).url);
}

#[test]
#[ignore = "needs Firefox, openssl, and Node with puppeteer-core on NODE_PATH"]
fn firefox_shows_a_shared_site_and_corrects_behind_a_tls_proxy() {
    let scratch = Scratch::with_sample();
    scratch.run(&["export", "html", "Lisbon, May 2024", "--output", "site", "--map"]);
    node("firefox.cjs", &[&format!("file://{}", scratch.path("site/index.html").display())]);
    let [key, certificate] = ["key.pem", "certificate.pem"].map(|name| scratch.path(name).display().to_string());
    let request = [
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-subj",
        "/CN=photos.test",
        "-keyout",
        &key,
        "-out",
        &certificate,
    ];
    assert!(Command::new("openssl").args(request).output().unwrap().status.success());
    node("firefox.cjs", &[&Served::start(&scratch, &["--name", "photos.test"]).url, &key, &certificate]);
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

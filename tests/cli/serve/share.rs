//! `export html`.

use super::found;
use crate::support::{Scratch, assert_mentions};
use std::{fs, path::Path};

/// Every file under a folder, as one text.
fn contents(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| contents(&entry.unwrap().path())).collect(),
        Err(_) => String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned(),
    }
}

#[test]
fn a_site_stands_alone_and_holds_no_position_path_or_metadata() {
    let scratch = Scratch::with_sample();
    scratch.run(&["export", "html", "Lisbon, May 2024", "--output", "site"]);
    let page = fs::read_to_string(scratch.path("site/index.html")).unwrap().replace("&#x2f;", "/");
    assert_mentions(&page, &["Lisbon, May 2024", "Lunch at Café Maré", "32 photos"]);
    assert_eq!(found(r#"data-photo="(\w+)""#, &page).len(), 32);
    for link in found(r#"(?:href|src)="([^"]*)""#, &page) {
        assert!(!link.starts_with('/') && scratch.path("site").join(&link).is_file(), "{link}");
    }
    let all = contents(&scratch.path("site"));
    for secret in ["38.7", "-9.1", "IMG_", "trip/photos", "Exif", "Sample Phone", "Pay rent", "<form"] {
        assert!(!all.contains(secret), "{secret}");
    }
    assert_mentions(&scratch.messages(1, &["export", "html", "Lisbon, May 2024", "--output", "site"]), &["not empty"]);
    assert_mentions(
        &scratch.messages(1, &["export", "html", "Tasca", "-o", "trip/photos/site"]),
        &["among the photos"],
    );
    // The pictures of an unfinished site do not go into another.
    fs::remove_file(scratch.path("site/index.html")).unwrap();
    assert_mentions(&scratch.messages(1, &["export", "html", "Tasca", "--output", "site"]), &["not empty"]);
}

#[test]
fn even_with_a_map_a_site_hides_home() {
    let scratch = Scratch::with_sample();
    let site = |name: &str| {
        scratch.run(&["export", "html", "Lisbon, May 2024", "--output", name, "--map"]);
        fs::read_to_string(scratch.path(name).join("index.html")).unwrap()
    };
    assert_mentions(&site("open"), &["Hotel Andorinha", "Lisbon", "[38.713"]);
    // The second is a home from the second day on.
    for (name, days) in [("always", &[][..]), ("later", &["--from", "2024-05-18"])] {
        scratch.run(&[&["correct", "home", "38.7139", "-9.1394"], days].concat());
        let page = site(name);
        assert_mentions(&page, &["Aquário do Farol", "[38.735"]);
        for secret in ["Andorinha", "Sardinha", "[38.713", "[38.714"] {
            assert!(!page.contains(secret), "{name}: {secret}");
        }
        scratch.run(&["correct", "undo"]);
    }
}

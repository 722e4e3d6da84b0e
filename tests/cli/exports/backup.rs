//! RDF out, and in again.

use super::{AWKWARD, contents, read};
use crate::support::{Scratch, assert_mentions, at};
use photolore::sample::Jpeg;
use std::{collections::HashSet, ffi::OsStr, fs, os::unix::ffi::OsStrExt};

/// The sample with corrections, an alias, and text that is hard to write.
pub fn corrected_sample() -> Scratch {
    let scratch = Scratch::with_sample();
    scratch
        .photo("trip/photos/odd.jpg", Jpeg { caption: Some("a\u{1}b\r\nc \"\"\" ]]>"), ..at("2024-05-18T10:20:00") });
    scratch.run(&["narrate"]);
    scratch.run(&["correct", "rename", "IMG_0005.jpg", AWKWARD]);
    scratch.run(&["correct", "class", "IMG_0016.jpg", "Shopping"]);
    scratch
}

#[test]
fn a_full_export_restores_everything_in_each_dataset_syntax() {
    let scratch = corrected_sample();
    // Some file systems refuse a name that is not UTF-8.
    fs::rename(scratch.path("trip/photos/odd.jpg"), scratch.path("trip/photos").join(OsStr::from_bytes(b"\xe9.jpg")))
        .ok();
    scratch.run(&["narrate"]);
    let views: [&[&str]; 7] = [
        &["export", "rdf", "--format", "nquads"],
        &["photos", "--format", "json"],
        &["events", "--format", "json"],
        &["events", "--from", "2024-05-19", "--class", "Shopping"],
        &["correct", "export"],
        &["context", "list"],
        &["explain", "IMG_0010.jpg"],
    ];
    for file in ["backup.nq", "backup.trig", "backup.jsonld"] {
        scratch.run(&["export", "rdf", "--output", file]);
        let copy = |arguments: &[&str]| scratch.run(&[&["--library", &format!("{file}-library")], arguments].concat());
        copy(&["import", file]);
        for view in views {
            assert!(copy(view) == scratch.run(view), "{file}: {view:?}");
        }
    }
    // The copy goes on as the original does.
    scratch.photo("trip/photos/new.jpg", at("2024-05-19T12:00:00"));
    for library in ["library", "backup.trig-library"] {
        scratch.run(&["--library", library, "correct", "undo"]);
        scratch.run(&["--library", library, "narrate"]);
    }
    let story = |library| scratch.run(&["--library", library, "export", "rdf"]);
    assert!(story("library") == story("backup.trig-library") && story("library").contains("new.jpg"));
}

#[test]
fn a_damaged_backup_leaves_the_library_empty_and_a_full_library_is_not_touched() {
    let scratch = Scratch::with_sample();
    scratch.run(&["export", "rdf", "-o", "all.nq"]);
    scratch.run(&["export", "rdf", "-o", "part.nq", "--event", "Tasca"]);
    scratch.run(&["export", "rdf", "-o", "story.ttl"]);
    let whole = read(&scratch, "all.nq");
    let lines: Vec<_> = whole.split_inclusive('\n').collect();
    scratch.write("short.nq", lines[..lines.len() - 1].concat());
    scratch.write("gap.nq", lines[1..].concat());
    scratch.write("broken.nq", whole.replacen("> .", "", 1));
    scratch.write("newer.nq", whole.replace("schemaVersion> \"", "schemaVersion> \"9"));
    scratch.write("backup.zip", "");
    for (file, cause) in [
        ("short.nq", "cut short"),
        ("part.nq", "not the export of a whole library"),
        ("gap.nq", "should hold"),
        ("broken.nq", "line"),
        ("newer.nq", "upgrade"),
        ("story.ttl", "only the story"),
        ("backup.zip", "--format"),
        ("absent.nq", "cannot read"),
    ] {
        assert_mentions(&scratch.messages(1, &["--library", "new", "import", file]), &[file, cause]);
    }
    // A library that has more than the backup, or less.
    scratch.run(&["--library", "less", "scan", "trip/photos"]);
    scratch.photo("trip/photos/new.jpg", at("2024-05-19T12:00:00"));
    scratch.run(&["scan", "trip/photos"]);
    for library in ["library", "less"] {
        let before = scratch.run(&["--library", library, "export", "rdf", "--format", "nq"]);
        assert_mentions(&scratch.messages(1, &["--library", library, "import", "all.nq"]), &["is not empty"]);
        assert!(scratch.run(&["--library", library, "export", "rdf", "--format", "nq"]) == before);
    }
    // As an editor on Windows saves it.
    scratch.write("saved.nq", format!("\u{feff}{}", whole.replace('\n', "\r\n")));
    scratch.run(&["--library", "new", "import", "saved.nq"]);
    assert!(scratch.run(&["--library", "new", "export", "rdf", "--format", "nq"]) == whole);
}

#[test]
fn the_same_photos_give_the_same_bytes() {
    let scratch = Scratch::with_sample();
    let narrate = "narrate trip/photos --domain vacation --context trip/map.osm --context trip/calendar.ics";
    let mut again = scratch.command(&narrate.split(' ').collect::<Vec<_>>());
    assert!(again.args(["--library", "again"]).env("RAYON_NUM_THREADS", "1").output().unwrap().status.success());
    for syntax in ["turtle", "ntriples", "rdfxml", "nquads", "trig", "jsonld"] {
        let export = |library| scratch.run(&["--library", library, "export", "rdf", "--format", syntax]);
        assert!(export("library") == export("again"), "{syntax}");
    }
    assert_mentions(&scratch.run(&["export", "rdf"]), &["@prefix lore:", " a lore:Photo;", "[ a owl:Restriction;"]);
}

#[test]
fn one_event_comes_with_its_photos_and_nothing_of_the_others() {
    let scratch = Scratch::with_sample();
    let text = scratch.run(&["export", "rdf", "--format", "trig", "--event", "Friday 17 May 2024"]);
    assert_mentions(
        &text,
        &["IMG_0001.jpg", "IMG_0007.jpg", "Tasca da Sardinha", "vacation:Dinner ", "graph:hypotheses"],
    );
    for other in ["IMG_0008.jpg", "Lighthouse", "Pay rent", "Saturday 18", "ledger", "settings.json"] {
        assert!(!text.contains(other), "{other}");
    }
}

#[test]
fn only_a_backup_quotes_a_calendar_entry_that_merely_overlaps_the_photos() {
    let scratch = Scratch::with_sample();
    let export = |options: &[&str]| scratch.run(&[&["export", "rdf", "--format"], options].concat());
    for options in [&["ttl"][..], &["nt"], &["rdf"], &["nq", "--event", "Saturday 18 May 2024"]] {
        let text = export(options);
        assert!(text.contains("Lighthouse exhibition") && !text.contains("Pay rent"), "{options:?}");
    }
    assert!(!scratch.run(&["export", "owl"]).contains("Pay rent"));
    // Nothing else of the default graph is left out.
    let (story, backup) = (export(&["nt"]), export(&["nq"]));
    let told: HashSet<_> = story.lines().collect();
    let (kept, left): (Vec<_>, Vec<_>) = backup
        .lines()
        .filter(|line| !line.contains(" <urn:photolore:graph:") && !line.starts_with("<urn:photolore:backup>"))
        .partition(|line| told.contains(line));
    assert_eq!(kept.len(), told.len());
    assert!(left.iter().any(|line| line.contains("Pay rent")));
    let withheld = [
        "Pay rent",
        "Lighthouse exhibition",
        "core#about> <urn:photolore:entry",
        "core#query> \"",
        "core#queryFile> \"",
    ];
    assert!(left.iter().all(|line| withheld.iter().any(|words| line.contains(words))), "{left:#?}");
    assert_mentions(&scratch.messages(0, &["export", "rdf", "-o", "all.trig"]), &["backup", "calendars"]);
}

#[test]
fn an_output_never_replaces_an_input_and_a_failure_leaves_the_old_file() {
    let scratch = Scratch::with_sample();
    scratch.write("trip/old.csv", "old");
    let before = contents(&scratch.path("trip"));
    for (format, file) in [
        ("ics", "trip/calendar.ics"),
        ("csv", "trip/photos/IMG_0001.jpg"),
        ("csv", "library/settings.json"),
        ("csv", "library/format"),
        ("csv", "library/graph/CURRENT"),
    ] {
        assert_mentions(&scratch.messages(1, &["export", format, "-o", file]), &["left as it is"]);
    }
    assert_mentions(&scratch.messages(1, &["export", "csv", "-o", "trip/old.csv", "--event", "zzz"]), &["no event"]);
    assert_mentions(&scratch.messages(1, &["export", "csv", "-o", "none/a.csv"]), &["cannot write none/a.csv"]);
    assert!(contents(&scratch.path("trip")) == before);
    assert_eq!(scratch.run(&["export", "csv", "-o", "/dev/stdout"]), scratch.run(&["export", "csv"]));
}

#[test]
fn exports_into_one_folder_at_once_are_whole_and_remove_what_a_killed_one_left() {
    use std::os::unix::fs::MetadataExt;
    let scratch = Scratch::with_sample();
    scratch.write(&format!("out/.photolore-{}.part", scratch.path("").metadata().unwrap().uid()), "half");
    let start = |name: &str| scratch.command(&["export", "rdf", "-o", name]).spawn().unwrap();
    for mut child in ["out/a.nq", "out/a.nq", "out/b.nq", "out/c.nq"].map(start) {
        assert!(child.wait().unwrap().success());
    }
    let (files, whole) = (contents(&scratch.path("out")), scratch.run(&["export", "rdf", "--format", "nq"]));
    assert!(files.len() == 3 && files.values().all(|bytes| bytes == whole.as_bytes()));
}

//! What every command promises: exit statuses, messages, output formats, and the same graph from the same input.

use crate::support::{ROME, Scratch, assert_mentions, files, north};
use photolore::sample;
use serde_json::json;
use std::{fs, process::Stdio};

#[test]
fn the_sample_is_told_as_a_tree_and_listed_for_scripts() {
    let scratch = Scratch::with_sample();
    let story = scratch.run(&["narrate"]);
    assert_mentions(
        &story,
        &["Lisbon, May 2024, 32 photos\n", "─ Visit to Castelo das Gaivotas, 10:15–11:39, 8 photos"],
    );
    let photo = scratch.listed("IMG_0005.jpg");
    assert_eq!(photo["camera_time"], "2024-05-17T20:10:00");
    assert_eq!(photo["time"], "2024-05-17T20:10:00+01:00");
    let events = photo["events"].as_array().unwrap();
    assert_eq!(events[0]["place"], "Tasca da Sardinha");
    assert_eq!(events[0]["types"].as_array().unwrap()[..2], ["Dinner", "Meal"]);
    assert_eq!(events.last().unwrap()["types"].as_array().unwrap()[..2], ["Vacation", "Trip"]);
    assert_eq!(events.last().unwrap()["place"], json!(null));
    for listing in ["photos", "events"] {
        let count = scratch.json(&[listing]).as_array().unwrap().len();
        assert_eq!(scratch.run(&[listing]).lines().count(), count + 1);
        let csv = scratch.run(&[listing, "--format", "csv"]);
        assert_eq!(csv::Reader::from_reader(csv.as_bytes()).records().map(Result::unwrap).count(), count);
    }
}

#[test]
fn a_long_run_of_undated_events_is_summed_up() {
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T12:00:00", 4, ROME, None);
    let add = |numbers: std::ops::Range<usize>| {
        for number in numbers {
            let (model, caption) = (format!("Scanner {number}"), ["museum", "flight", "museum"][number % 3]);
            let print = sample::Jpeg { model: Some(&model), caption: Some(caption), ..sample::Jpeg::default() };
            scratch.photo(&format!("photos/print{number}.jpg"), print);
        }
        scratch.run(&["narrate", "photos", "--domain", "vacation"])
    };
    let few = add(0..3);
    assert!(few.lines().count() == 5 && !few.contains("Undated"), "{few}");
    let many = add(3..30);
    assert!(
        many.lines().count() == 3 && many.ends_with("└─ Undated, 30 photos: museum visit 20, flight 10\n"),
        "{many}"
    );
}

#[test]
fn events_are_filtered_and_explained() {
    let scratch = Scratch::with_sample();
    let labels = |filter: &[&str]| {
        let events = scratch.json(&[&["events"], filter].concat());
        events.as_array().unwrap().iter().map(|event| event["label"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(labels(&["--class", "meal"]), ["Dinner at Tasca da Sardinha", "Lunch at Café Maré"]);
    assert_eq!(labels(&["--class", "Meal", "--from", "2024-05-18", "--to", "2024-05-18"]), ["Lunch at Café Maré"]);
    assert_eq!(labels(&["--place", "FARÓIS"]), ["Lighthouse exhibition"]);
    let by_label = scratch.run(&["explain", "dinner at"]);
    assert_mentions(
        &by_label,
        &["place is Eatery", "Tasca da Sardinha (Restaurant)", "from map", "runner-up", "SELECT"],
    );
    let id = scratch.explained("dinner at")["event"]["id"].clone();
    for name in [id.as_str().unwrap(), "IMG_0005.jpg", "trip/photos/IMG_0006.jpg"] {
        assert_eq!(scratch.run(&["explain", name]), by_label);
    }
    assert_mentions(&scratch.messages(1, &["explain", "Visit to"]), &["fits", "Castelo", "Aquário"]);
}

#[test]
fn wrong_usage_is_status_2() {
    let scratch = Scratch::new();
    let usages: [&[&str]; 6] = [
        &[],
        &["narate"],
        &["scan"],
        &["photos", "--format", "yaml"],
        &["events", "--from", "yesterday"],
        &["query", "meals", "--set", "person"],
    ];
    for arguments in usages {
        assert_mentions(&scratch.messages(2, arguments), &["--help"]);
    }
}

#[test]
fn a_failure_is_status_1_names_its_cause_and_is_not_remembered() {
    let scratch = Scratch::new();
    assert_mentions(&scratch.messages(1, &["photos"]), &["none yet", "photolore narrate"]);
    assert_mentions(&scratch.messages(1, &["narrate"]), &["no photos yet"]);
    scratch.visit("2024-06-01T12:00:00", 2, ROME, None);
    scratch.narrate("vacation", &[]);
    let story = scratch.run(&["narrate"]);
    scratch.write("notes.txt", "milk, eggs");
    scratch.write("empty.ics", "");
    scratch.write("cut.osm", r#"<osm version="0.6"><node id="1" lat="41.89" lo"#);
    scratch.write("cut.osm.pbf", b"\0\0\0\x0d\x0a\x09OSMHeader\x18\x7f");
    scratch.write("cut.rq", "SELECT ?x WHERE {");
    let failures: [(&[&str], &[&str]); 13] = [
        (&["scan", "nowhere"], &["nowhere", "No such file"]),
        (&["narrate", "photos", "--domain", "vacatoin"], &["vacatoin", "vacation", "wedding"]),
        (&["narrate", "--context", "nowhere.gpx"], &["nowhere.gpx", "No such file"]),
        (&["narrate", "--context", "notes.txt"], &["notes.txt", "not a map"]),
        (&["narrate", "--context", "empty.ics"], &["empty.ics", "is empty"]),
        (&["narrate", "--context", "cut.osm"], &["cut.osm"]),
        (&["narrate", "--context", "cut.osm.pbf"], &["cut.osm.pbf"]),
        (&["context", "remove", "notes.txt"], &["notes.txt", "context list"]),
        (&["query", "meal"], &["`meal`", "meals"]),
        (&["query", "--file", "cut.rq"], &["cut.rq", "not valid SPARQL", "1:18"]),
        (&["query", "DELETE WHERE { ?s ?p ?o }"], &["cannot change"]),
        (&["explain", "picnic"], &["`picnic`"]),
        (&["forget", "elsewhere"], &["nothing under", "elsewhere"]),
    ];
    for (arguments, parts) in failures {
        assert_mentions(&scratch.messages(1, arguments), parts);
        assert_eq!(scratch.run(&["narrate"]), story, "after {arguments:?}");
    }
}

#[test]
fn a_newer_library_is_refused_and_left_alone() {
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T12:00:00", 1, ROME, None);
    scratch.run(&["scan", "photos"]);
    let version = fs::read(scratch.path("library/format")).unwrap();
    scratch.write("library/format", "99\n");
    for arguments in [&["photos"][..], &["narrate"], &["scan", "photos"], &["query", "meals"]] {
        assert_mentions(&scratch.messages(1, arguments), &["format version 99", "upgrade"]);
    }
    scratch.write("library/format", version);
    assert_eq!(scratch.listed("01-1200.jpg")["camera_time"], "2024-06-01T12:00:00");
}

#[test]
fn the_library_option_outranks_the_variable() {
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T12:00:00", 1, ROME, None);
    scratch.run(&["scan", "photos", "--library", "other"]);
    assert_eq!(scratch.json(&["--library", "other", "photos"]).as_array().unwrap().len(), 1);
    assert!(!scratch.path("library").exists());
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let scratch = Scratch::with_sample();
    for format in ["table", "json", "csv", "tsv", "xml"] {
        let mut command = scratch.command(&["query", "SELECT * { ?s ?p ?o }", "--format", format]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(0), ""), "{format}");
    }
}

#[test]
fn names_from_a_map_drive_neither_a_terminal_nor_a_spreadsheet() {
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T12:00:00", 4, ROME, Some(6.0));
    scratch.write("map.osm", files::map(&[(ROME, "tourism=museum|name==1+1&#x9b;2J")]));
    scratch.narrate("vacation", &["map.osm"]);
    assert_mentions(&scratch.run(&["events", "--format", "csv"]), &[",'=1+1"]);
    for arguments in [&["narrate"][..], &["events"], &["explain", "01-1200.jpg"], &["query", "places"]] {
        assert_mentions(&scratch.run(arguments), &["=1+1 2J"]);
    }
}

#[test]
fn eval_measures_the_story_and_its_ablations() {
    let scratch = Scratch::new();
    scratch.visit("2024-06-01T10:00:00", 2, ROME, Some(6.0));
    scratch.visit("2024-06-01T13:00:00", 2, north(2000.0), Some(6.0));
    let venues = [(ROME, "tourism=museum|name=Museo Blu"), (north(2000.0), "amenity=restaurant|name=Da Lia")];
    scratch.write("map.osm", files::map(&venues));
    scratch.narrate("vacation", &["map.osm"]);
    let truth = "file,segment,accept,venue\n01-1000.jpg,a,MuseumVisit,Blu\n01-1010.jpg,a,MuseumVisit,Blu\n\
        01-1300.jpg,b,Shopping,Mercato\n01-1310.jpg,b,Shopping,Mercato\n";
    scratch.write("truth.csv", truth);
    let rows = scratch.json(&["eval", "truth.csv", "--ablations"]);
    let row = |name: &str| rows.as_array().unwrap().iter().find(|row| row["variant"] == name).unwrap();
    for method in ["S", "T", "OCP", "STOCP", "ST"] {
        assert!(row(method)["segment_f1"].as_f64() > Some(0.0));
    }
    assert_eq!([&row("ST-OCP")["f1"], &row("ST-OCP")["segment_f1"], &row("no sources")["f1"]], [0.5, 1.0, 0.0]);
    scratch.write("other.csv", "file,accept\nelsewhere.jpg,Meal\n");
    assert_mentions(&scratch.messages(1, &["eval", "other.csv"]), &["none of the files", "other.csv"]);
}

#[test]
fn the_graph_is_the_same_whatever_the_order_threads_zone_and_locale() {
    let scratch = Scratch::new();
    sample::write_trip(&scratch.path("trip")).unwrap();
    let mut photos: Vec<_> = (1..=32).map(|number| format!("trip/photos/IMG_{number:04}.jpg")).collect();
    let graph = |library: &str, photos: &[String], contexts: [&str; 2], [threads, zone, locale]: [&str; 3]| {
        let run = |arguments: &[&str]| {
            let mut command = scratch.command(&[arguments, &["--library", library]].concat());
            let output = command.envs([("RAYON_NUM_THREADS", threads), ("TZ", zone), ("LC_ALL", locale)]).output();
            let output = output.unwrap();
            assert!(output.status.success(), "{output:?}");
            String::from_utf8(output.stdout).unwrap()
        };
        // In two steps, so that what the first leaves behind would show.
        let photos: Vec<_> = photos.iter().map(String::as_str).collect();
        run(&[&["scan"], &photos[..13]].concat());
        let options = ["narrate", "--domain", "vacation", "--context", contexts[0], "--context", contexts[1]];
        let story = run(&[&options, &photos[..]].concat());
        let all =
            "SELECT * { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } FILTER (?g != <urn:photolore:graph:ledger>) } }";
        let mut quads: Vec<_> = run(&["query", all, "--format", "tsv"]).lines().map(String::from).collect();
        quads.sort();
        (story, run(&["photos", "--format", "json"]), quads)
    };
    let first = graph("a", &photos, ["trip/map.osm", "trip/calendar.ics"], ["1", "UTC", "C"]);
    fastrand::Rng::with_seed(1).shuffle(&mut photos);
    let second = graph("b", &photos, ["trip/calendar.ics", "trip/map.osm"], ["5", "Pacific/Chatham", "tr_TR.UTF-8"]);
    assert!(first.2.len() > 3000);
    assert_eq!(first.2.iter().zip(&second.2).find(|(a, b)| a != b), None);
    assert_eq!(first, second);
}

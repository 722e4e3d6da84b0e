//! Matching sub-events across galleries, and enriching one gallery from the others.

use crate::support::{Scratch, assert_mentions, at, north};
use chrono::TimeDelta;
use photolore::sample::Jpeg;
use serde_json::{Value, json};
use std::fs;

/// Ana has the sub-events of 9 and 12 o'clock. Ben and Cleo have some of those, and two that she missed.
fn outing() -> Scratch {
    let (scratch, mut truth) = (Scratch::new(), String::from("file,segment\n"));
    for (late, (owner, hours)) in (0..).zip([("ana", &[9, 12][..]), ("ben", &[9, 12, 15]), ("cleo", &[12, 15, 18])]) {
        for (hour, frame) in hours.iter().flat_map(|hour| (0..4).map(move |frame| (hour, frame))) {
            let start = at(&format!("2024-06-01T{hour:02}:00:00"));
            let jpeg = Jpeg {
                wall: start.wall.map(|wall| wall + TimeDelta::seconds(180 * frame + 7 * late)),
                position: Some(north(f64::from(*hour) * 1000.0)),
                model: Some(owner),
                ..start
            };
            scratch.photo(&format!("photos/{owner}/{hour}-{frame}.jpg"), jpeg);
            truth += &format!("{owner}/{hour}-{frame}.jpg,{hour}\n");
        }
    }
    scratch.write("truth.csv", truth);
    scratch.narrate("vacation", &[]);
    scratch
}

fn hour(path: &Value) -> &str {
    path.as_str().unwrap().rsplit('/').next().unwrap().split('-').next().unwrap()
}

/// The hours of the added photos of one kind.
fn added<'a>(enriched: &'a Value, kind: &str) -> Vec<&'a str> {
    let added = enriched["added"].as_array().unwrap().iter();
    added.filter(|photo| photo["kind"] == kind).map(|photo| hour(&photo["path"])).collect()
}

#[test]
fn a_and_b_decide_how_many_photos_come_from_shared_and_missed_sub_events() {
    let scratch = outing();
    let enriched = scratch.json(&["enrich", "--seed", "photos/ana"]);
    assert_eq!([added(&enriched, "similar"), added(&enriched, "different")], [["9", "12"], ["15", "18"]]);
    let matches = enriched["matches"].as_array().unwrap();
    assert!(matches.len() == 3 && matches.iter().all(|found| hour(&found["seed"][0]) == hour(&found["archive"][0])));
    assert_mentions(&scratch.run(&["enrich", "--seed", "photos/ana"]), &["2 galleries have and the seed missed"]);
    let enriched = scratch.json(&["enrich", "--seed", "photos/ana", "-a", "1", "-b", "0.25"]);
    assert_eq!([added(&enriched, "similar").len(), added(&enriched, "different").len()], [2, 6]);
    let greedy = ["enrich", "--seed", "photos/ana", "-a", "2", "-b", "0"];
    let missing = 16 - added(&scratch.json(&greedy), "different").len();
    assert_mentions(&scratch.messages(0, &greedy), &[&format!("{missing} short")]);
}

#[test]
fn a_moment_is_one_event_with_its_contributors_and_matches_are_in_the_graph() {
    let scratch = outing();
    let noon = scratch.listed("ana/12-0.jpg")["events"][0]["id"].clone();
    assert_eq!(scratch.rows(&format!("SELECT ?d {{ <{}> lore:contributor ?d }}", noon.as_str().unwrap())).len(), 3);
    let pairs = "SELECT ?m { ?m a lore:Match ; lore:matches ?a, ?b FILTER (STR(?a) < STR(?b)) }";
    assert_eq!(scratch.rows(pairs).len(), 5);
    assert_eq!(scratch.rows("SELECT ?m { ?m a lore:Match }").len(), 3);
}

#[test]
fn the_result_is_copied_or_linked_in_true_order_and_overwrites_nothing() {
    let scratch = outing();
    for option in ["--copy", "--link"] {
        let folder = &option[2..];
        scratch.run(&["enrich", "--seed", "photos/ana", option, folder]);
        let mut files: Vec<_> = fs::read_dir(scratch.path(folder)).unwrap().map(|file| file.unwrap().path()).collect();
        files.sort();
        let hour =
            |file: &std::path::PathBuf| file.to_str().unwrap().rsplit('-').nth(1).unwrap().parse::<u8>().unwrap();
        assert!(files.len() == 12 && files.iter().map(hour).is_sorted(), "{files:?}");
        assert_eq!(fs::read(&files[0]).unwrap(), fs::read(scratch.path("photos/ana/9-0.jpg")).unwrap());
        assert_eq!(files[0].is_symlink(), option == "--link");
        assert_mentions(&scratch.messages(1, &["enrich", "--seed", "photos/ana", option, "photos"]), &["not empty"]);
    }
}

#[test]
fn a_threshold_from_elsewhere_is_used_to_match_and_to_measure() {
    let scratch = outing();
    let matches = |matcher| scratch.json(&["enrich", "--seed", "photos/ana", "--matcher", matcher])["matches"].clone();
    assert_eq!((matches("time").as_array().unwrap().len(), matches("time+hsv=0")), (3, json!([])));
    let measures = scratch.json(&["eval", "truth.csv", "--matching", "--matcher", "time+hsv=0"]);
    let row = &measures["matching"][1];
    assert_eq!(json!([row["method"], row["threshold"], row["first"]["recall"]]), json!(["time+hsv", 0.0, 0.0]));
    assert_mentions(&scratch.messages(2, &["enrich", "--seed", "photos/ana", "--matcher", "colour"]), &["time+hsv"]);
}

#[test]
fn a_seed_or_a_share_that_makes_no_sense_is_refused() {
    let scratch = outing();
    assert_mentions(&scratch.messages(1, &["enrich", "--seed", "photos/dan"]), &["no photos under", "dan"]);
    assert_mentions(&scratch.messages(1, &["enrich", "--seed", "photos/ana", "-b", "2"]), &["between 0 and 1"]);
}

#[test]
fn eval_scores_every_method_with_true_and_inferred_sub_events() {
    let measures = outing().json(&["eval", "truth.csv", "--matching"]);
    let rows = measures["matching"].as_array().unwrap();
    let f1 = |method: &str| {
        let rows = rows.iter().filter(|row| row["method"] == method);
        Value::from_iter(rows.map(|row| row["averaged"]["f1"].clone()))
    };
    assert_eq!((rows.len(), f1("time"), f1("joint")), (16, json!([1.0, 1.0]), json!([1.0, 1.0])));
    // Concept scores come from the image model, which is off.
    assert_eq!(f1("scores"), json!([0.0, 0.0]));
    let rows = measures["enrichment"].as_array().unwrap();
    assert!(rows.len() == 12 && rows.iter().all(|row| row["pos"] == 1.0 && row["pod"] == 1.0), "{rows:?}");
}

#[test]
#[ignore = "needs the image model"]
fn enrichment_uses_the_matches_that_the_graph_holds() {
    let scratch = outing();
    scratch.run(&["narrate", "--vision"]);
    let of_seed = "?match lore:matches ?own, ?other . ?own lore:gallery/rdfs:label 'ana' FILTER (?own != ?other)";
    let stored = scratch.rows(&format!("SELECT ?d {{ {of_seed} . ?match lore:distance ?d }} ORDER BY ?d"));
    let stored: Vec<f64> = stored.iter().map(|distance| distance.parse().unwrap()).collect();
    let enriched = scratch.json(&["enrich", "--seed", "photos/ana"]);
    // The graph rounds a distance to thousandths, which a match that is found afresh does not.
    let mut used: Vec<f64> =
        enriched["matches"].as_array().unwrap().iter().map(|found| found["distance"].as_f64().unwrap()).collect();
    used.sort_by(f64::total_cmp);
    assert!(!stored.is_empty());
    assert_eq!(used, stored);
    assert_eq!(enriched["added"], scratch.json(&["enrich", "--seed", "photos/ana", "--matcher", "joint"])["added"]);
}

#[test]
fn a_guest_s_subfolder_is_not_the_seed_s_own() {
    let scratch = outing();
    let collection = || {
        let enriched = scratch.json(&["enrich", "--seed", "photos/ana", "--occasion", "photos/ana/9-0.jpg"]);
        (enriched["collection"].as_array().unwrap().len(), enriched["added"].as_array().unwrap().len())
    };
    let before = collection();
    fs::rename(scratch.path("photos/ben"), scratch.path("photos/ana/ben")).unwrap();
    scratch.run(&["narrate"]);
    assert_eq!(collection(), before);
}

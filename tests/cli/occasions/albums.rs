//! The five dated albums in one library, under names that say nothing.

use crate::support::{Scratch, shared};
use std::{collections::BTreeSet, process::Command};

const ALBUMS: [&str; 5] = ["icme-2011", "mthood-hike-2014", "uk-ireland-2017", "italy-2021", "japan-2024"];

/// The types of each album's one occasion, which must have nearly all of its photos and none of another's.
fn found(options: &[&str]) -> Option<Vec<Vec<String>>> {
    let (albums, scratch) = (shared("albums")?, Scratch::new());
    std::fs::create_dir(scratch.path("pictures")).unwrap();
    for (number, album) in ALBUMS.iter().enumerate() {
        let (from, to) = (albums.join(album).join("photos"), scratch.path(&format!("pictures/{number}")));
        assert!(Command::new("cp").args(["-r", "--no-preserve=mode"]).args([from, to]).status().unwrap().success());
    }
    scratch.run(&[&["narrate", "pictures"], options].concat());
    let (photos, occasions) = (scratch.json(&["photos"]), scratch.json(&["events", "--occasions"]));
    assert_eq!(occasions.as_array().unwrap().len(), ALBUMS.len(), "{occasions:#}");
    let types = |(number, occasion): (usize, &serde_json::Value)| {
        let paths = |keep: &dyn Fn(&serde_json::Value) -> bool| -> BTreeSet<_> {
            photos
                .as_array()
                .unwrap()
                .iter()
                .filter(|photo| keep(photo))
                .map(|photo| photo["path"].to_string())
                .collect()
        };
        let album = paths(&|photo| photo["path"].as_str().unwrap().contains(&format!("/pictures/{number}/")));
        let inside =
            paths(&|photo| photo["events"].as_array().unwrap().iter().any(|event| event["id"] == occasion["id"]));
        assert!(inside.is_subset(&album) && inside.len() * 10 >= album.len() * 9, "{occasion:#}");
        serde_json::from_value(occasion["types"].clone()).unwrap()
    };
    Some(occasions.as_array().unwrap().iter().enumerate().map(types).collect())
}

#[test]
fn each_album_is_one_trip_without_the_image_model() {
    for types in found(&[]).unwrap_or_default() {
        assert!(types.contains(&"Trip".to_owned()), "{types:?}");
    }
}

#[test]
#[ignore = "needs the image model"]
fn each_album_has_its_class_with_the_image_model() {
    let Some(found) = found(&["--vision"]) else { return };
    let classes: Vec<_> = found.iter().map(|types| types[0].as_str()).collect();
    assert_eq!(classes, ["ProfessionalTrip", "DayOut", "Vacation", "Vacation", "Vacation"]);
}

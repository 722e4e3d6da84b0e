//! Corrections outrank inference, feed back into it, and last.

mod identity;
mod laws;
mod property;
mod scope;

use crate::{
    occasions::{Diary, occasions},
    support::{LONDON, ROME, Scratch, assert_mentions, at, files, north},
};
use photolore::sample::Jpeg;
use std::fs;

#[test]
fn a_confirmed_event_moves_the_class_of_its_neighbour() {
    let scratch = Scratch::new();
    let body = [
        ":Festival a owl:Class ; rdfs:subClassOf lore:Occasion .\n".to_owned(),
        files::event_class(":Headliner", ":Festival", "lore:expects \"words mentions 'headliner'\""),
        files::event_class(
            ":Afterparty",
            ":Festival",
            "lore:requires \"some Headliner h: start - h.end between 0 min and 4 h weight 4\"",
        ),
    ];
    scratch.write("festival.ttl", files::ontology("festival", &body.concat()));
    scratch.visit("2024-06-01T19:00:00", 3, ROME, None);
    scratch.visit("2024-06-01T22:30:00", 3, north(900.0), None);
    scratch.narrate("festival.ttl", &[]);
    assert_eq!(scratch.tags(), ["Miscellaneous", "Miscellaneous"]);
    scratch.run(&["correct", "class", "01-1900.jpg", "headliner"]);
    assert_eq!(scratch.tags(), ["Headliner", "Afterparty"]);
    scratch.run(&["correct", "undo"]);
    assert_eq!(scratch.tags(), ["Miscellaneous", "Miscellaneous"]);
}

#[test]
fn occasions_are_split_merged_named_reclassed_and_rejected() {
    let scratch = Scratch::new();
    Diary::at_home(&["One"], LONDON).away("One", "2023-09-10", 4, Some(ROME)).narrated(&[], &scratch);
    scratch.run(&["correct", "rename", "Rome, September 2023", "Our summer"]);
    scratch.run(&["correct", "split", "Our summer", "One/P09121000.jpg"]);
    assert_eq!(occasions(&scratch), ["Our summer: 40", "Rome, September 2023: 40"]);
    scratch.run(&["correct", "merge", "Our summer", "Rome, September 2023"]);
    scratch.run(&["correct", "class", "Our summer", "professional trip"]);
    assert_eq!(occasions(&scratch), ["Our summer: 80"]);
    assert_eq!(scratch.explained("Our summer")["event"]["types"][0], "ProfessionalTrip");
    scratch.run(&["correct", "class", "Monday 11 September 2023", "wedding"]);
    assert_eq!(occasions(&scratch), ["Our summer: 80", " Wedding in Rome, 11 September 2023: 20"]);
    scratch.run(&["correct", "undo"]);
    scratch.run(&["correct", "reject", "Our summer"]);
    assert_eq!(occasions(&scratch), [""; 0]);
    scratch.run(&["correct", "class", "Tuesday 3 January 2023", "birthday"]);
    assert_eq!(occasions(&scratch), ["Birthday in London, 3 January 2023: 1"]);
}

#[test]
fn corrections_travel_in_one_file_and_follow_an_edited_photo() {
    let scratch = Scratch::with_sample();
    scratch.run(&["correct", "rename", "IMG_0005.jpg", "Sardines"]);
    scratch.run(&["correct", "place", "Sardines", "A friend's kitchen"]);
    let exported = scratch.run(&["correct", "export"]);
    assert_mentions(&exported, &["\"rename\"", "IMG_0005.jpg"]);
    scratch.write("saved.json", format!("\u{feff}{}", exported.replace('\n', "\r\n")));
    fs::remove_dir_all(scratch.path("library")).unwrap();
    fs::rename(scratch.path("trip/photos"), scratch.path("photos")).unwrap();
    scratch.narrate("vacation", &["trip/map.osm"]);
    assert_eq!(scratch.run(&["correct", "import", "saved.json"]), "Imported: 2.\n");
    assert_eq!(scratch.run(&["correct", "import", "saved.json"]), "Imported: 0.\n");
    scratch.photo("photos/IMG_0005.jpg", Jpeg { offset: Some("+01:00"), ..at("2024-05-17T20:10:00") });
    scratch.run(&["narrate"]);
    let event = &scratch.listed("IMG_0005.jpg")["events"][0];
    assert_eq!([&event["label"], &event["place"]], ["Sardines", "A friend's kitchen"]);
}

#[test]
fn a_mistaken_correction_is_refused_and_not_kept() {
    let scratch = Scratch::with_sample();
    scratch.write("bad.json", "[{\"summary\": \"x\", \"action\": \"class\", \"class\": \"no IRI\"}]");
    for (arguments, message) in [
        (&["class", "IMG_0005.jpg", "diner"][..], "the nearest is Dinner"),
        (&["class", "IMG_0005.jpg", "wedding"], "a class of occasions"),
        (&["rename", "IMG_0005.jpg", " "], "empty"),
        (&["rename", "nothing such", "x"], "no event or photo"),
        (&["merge", "IMG_0005.jpg", "IMG_0006.jpg"], "two different events"),
        (&["split", "IMG_0005.jpg", "IMG_0020.jpg"], "is not in"),
        (&["home", "91", "0"], "no position"),
        (&["undo"], "no correction"),
        (&["import", "bad.json"], "no IRI"),
    ] {
        assert_mentions(&scratch.messages(1, &[&["correct"], arguments].concat()), &[message]);
    }
    assert_eq!(scratch.run(&["correct", "export"]), "[]\n");
}

#[test]
fn photos_with_no_time_cost_an_event_neither_its_title_nor_its_venue() {
    let scratch = Scratch::with_sample();
    let named = |photo: &str| ["label", "place"].map(|field| scratch.listed(photo)["events"][0][field].clone());
    assert_eq!(named("IMG_0019.jpg"), ["Lighthouse exhibition", "Museu dos Faróis"]);
    let scans: Vec<_> = (0..40).map(|number| format!("trip/photos/scan-{number}.jpg")).collect();
    for scan in &scans {
        scratch.photo(scan, Jpeg { model: Some("Scanner"), ..Jpeg::default() });
    }
    scratch.run(&["narrate"]);
    let scans: Vec<_> = scans.iter().map(String::as_str).collect();
    scratch.run(&[&["correct", "move", "--to", "IMG_0019.jpg"], &scans[..]].concat());
    assert_eq!(named("scan-7.jpg"), ["Lighthouse exhibition", "Museu dos Faróis"]);
}

//! Exports that are made again as the library changes.

use super::contents;
use crate::support::{ROME, Scratch, assert_mentions, at};
use photolore::{model::Position, sample::Jpeg};
use regex::Regex;
use std::{collections::BTreeSet, fs};

fn names(scratch: &Scratch, folder: &str) -> String {
    contents(&scratch.path(folder)).keys().map(|name| format!("{}\n", name.display())).collect()
}

#[test]
fn a_tree_follows_a_rename_and_loses_only_what_the_export_made() {
    for form in [&[][..], &["--copy"]] {
        let scratch = Scratch::with_sample();
        let export = |folder| scratch.messages(0, &[&["export", "folders", "-o", folder], form].concat());
        export("out");
        let day = "out/2024-05-17 Lisbon, May 2024/1 Friday 17 May 2024";
        let own = scratch.write(&format!("{day}/notes.txt"), "mine");
        scratch.run(&["correct", "rename", "Lisbon, May 2024", "Spring break"]);
        export("out");
        export("fresh");
        let own_name = own.strip_prefix(scratch.path("out")).unwrap().display();
        assert_eq!(names(&scratch, "out"), format!("{own_name}\n{}", names(&scratch, "fresh")));
        assert_eq!(fs::read_dir(own.parent().unwrap()).unwrap().count(), 1);
        assert_mentions(
            &scratch.messages(1, &["export", "folders", "-o", "out", "--event", "Castelo"]),
            &["not empty"],
        );
    }
}

#[test]
fn the_last_copy_of_a_photo_stays() {
    let scratch = Scratch::with_sample();
    scratch.run(&["export", "folders", "-o", "out", "--copy"]);
    fs::remove_file(scratch.path("trip/photos/IMG_0005.jpg")).unwrap();
    scratch.run(&["forget", "--missing"]);
    assert_mentions(&scratch.messages(0, &["export", "folders", "-o", "out", "--copy"]), &["originals are gone"]);
    assert_eq!((names(&scratch, "out").matches("IMG_0005").count(), names(&scratch, "out").lines().count()), (1, 32));
}

/// The tags in the sidecars under `photos/`.
pub fn tags(scratch: &Scratch) -> BTreeSet<String> {
    let sidecars = contents(&scratch.path("photos")).into_iter().filter(|(name, _)| name.extension().unwrap() == "xmp");
    let text: String = sidecars.map(|(_, bytes)| String::from_utf8(bytes).unwrap()).collect();
    Regex::new("<rdf:li>photolore/([^<]+)").unwrap().captures_iter(&text).map(|found| found[1].to_owned()).collect()
}

/// Two days in Rome and three in Florence, which arrive night by night. `each_night` follows each export.
pub fn growing_trip(scratch: &Scratch, mut each_night: impl FnMut()) {
    let florence = Position { latitude: 43.7696, longitude: 11.2558 };
    for (day, position) in
        [("05-30", ROME), ("05-31", ROME), ("06-01", florence), ("06-02", florence), ("06-03", florence)]
    {
        scratch.visit(&format!("2024-{day}T11:00:00"), 4, position, None);
        scratch.narrate("vacation", &[]);
        scratch.run(&["export", "xmp"]);
        each_night();
    }
}

#[test]
fn a_trip_that_grows_keeps_its_title_and_its_days_sort_by_date() {
    let (scratch, mut all) = (Scratch::new(), BTreeSet::new());
    growing_trip(&scratch, || all.extend(tags(&scratch)));
    let titles: BTreeSet<_> = all.iter().map(|tag| tag.split('/').next().unwrap()).collect();
    assert_eq!(titles.len(), 1, "{all:?}");
    let days: Vec<_> = tags(&scratch).iter().map(|tag| tag.split('/').nth(1).unwrap().to_owned()).collect();
    assert_eq!(days[1..3], ["2024-05-31 Friday", "2024-06-01 Saturday"]);
    assert_mentions(&scratch.messages(0, &["export", "xmp"]), &["20 unchanged"]);
    scratch.run(&["correct", "rename", "Florence, May", "Tuscany"]);
    scratch.run(&["export", "xmp"]);
    assert!(tags(&scratch).iter().all(|tag| tag.starts_with("Tuscany/")));
}

#[test]
fn ordinary_days_share_their_months_folder_and_sidecars_take_either_name() {
    let scratch = Scratch::new();
    for day in ["01-05", "01-19", "02-02"] {
        scratch.photo(&format!("photos/{day}.jpg"), Jpeg { seed: 1, ..at(&format!("2024-{day}T12:00:00")) });
    }
    scratch.run(&["narrate", "photos"]);
    scratch.run(&["export", "folders", "-o", "out"]);
    let expected =
        "2024/2024-01 January/1-01-05.jpg\n2024/2024-01 January/2-01-19.jpg\n2024/2024-02 February/1-02-02.jpg\n";
    assert_eq!(names(&scratch, "out"), expected);
    scratch.run(&["export", "xmp", "--names", "short"]);
    assert_mentions(&names(&scratch, "photos"), &["01-05.xmp"]);
    assert_eq!(tags(&scratch), ["2024/2024-01 January", "2024/2024-02 February"].map(String::from).into());
}

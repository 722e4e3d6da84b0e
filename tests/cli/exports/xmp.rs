//! Sidecars.

mod copies;
mod managers;
mod stores;

use super::{AWKWARD, contents, dinner, read, tool};
use crate::support::{Scratch, assert_mentions, at, shared};
use serde_json::{Value, json};
use std::{fs, os::unix::fs::PermissionsExt};

fn packet(attributes: &str, properties: &str) -> String {
    format!(
        r#"<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:exif="http://ns.adobe.com/exif/1.0/"
 xmlns:lr="http://ns.adobe.com/lightroom/1.0/" xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/"
 xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:digiKam="http://www.digikam.org/ns/1.0/"
 xmlns:crs="http://ns.adobe.com/camera-raw-settings/1.0/" {attributes}>{properties}</rdf:Description>
</rdf:RDF></x:xmpmeta>"#
    )
}

fn bag(name: &str, item: &str) -> String {
    format!("<{name}><rdf:Bag><rdf:li>{item}</rdf:li></rdf:Bag></{name}>")
}

/// Puts a packet inside a JPEG.
fn embed(scratch: &Scratch, name: &str, packet: &str) {
    insert_segment(scratch, name, 0xe1, format!("http://ns.adobe.com/xap/1.0/\0{packet}").as_bytes());
}

fn insert_segment(scratch: &Scratch, name: &str, marker: u8, body: &[u8]) {
    let jpeg = fs::read(scratch.path(name)).unwrap();
    let length = u16::try_from(body.len() + 2).unwrap().to_be_bytes();
    scratch.write(name, [&jpeg[..2], &[0xff, marker], &length, body, &jpeg[2..]].concat());
}

/// Writes a RAW file with a JPEG's EXIF.
fn raw_of(scratch: &Scratch, jpeg: &str, name: &str) {
    let bytes = fs::read(scratch.path(jpeg)).unwrap();
    scratch.write(name, &bytes[bytes.windows(6).position(|part| part == b"Exif\0\0").unwrap() + 6..]);
}

/// The dinner, with an editor's sidecar and a photo that has a keyword inside it.
fn edited_dinner() -> Scratch {
    let scratch = dinner();
    let attributes = r#"crs:Exposure2012="+0.35" exif:DateTimeOriginal="2024-05-17T19:10:30""#;
    scratch.write("photos/c0.xmp", packet(attributes, &bag("lr:hierarchicalSubject", "Food|pasta")));
    embed(&scratch, "photos/p1.jpg", &packet(r#"photoshop:City="Roma""#, &bag("dc:subject", "wine")));
    scratch.run(&["narrate"]);
    scratch.run(&["correct", "rename", "p0.jpg", AWKWARD]);
    scratch
}

#[test]
fn a_dry_run_writes_nothing_a_second_run_changes_nothing_and_undo_restores_every_byte() {
    let scratch = edited_dinner();
    let photos = scratch.path("photos");
    let before = contents(&photos);
    let plan = scratch.run(&["export", "xmp", "--dry-run"]);
    assert_mentions(&plan, &["update", "c0.xmp", "create", "p2.jpg.xmp", "2024-05-17T20:10:30+02:00"]);
    assert!(plan.lines().count() == 8 && contents(&photos) == before);

    assert_mentions(&scratch.messages(0, &["export", "xmp", "--positions"]), &["7 created, 1 updated"]);
    let (after, modified) = (contents(&photos), || photos.join("c0.xmp").metadata().unwrap().modified().unwrap());
    assert_eq!(after.len(), before.len() + 7);
    assert!(before.iter().all(|(name, bytes)| name.ends_with("c0.xmp") || after[name] == *bytes));
    assert_mentions(&read(&scratch, "photos/c0.xmp"), &[r#"crs:Exposure2012="+0.35""#, ">Food/pasta<"]);

    let first = modified();
    scratch.run(&["narrate"]);
    assert_mentions(&scratch.messages(0, &["export", "xmp", "--positions"]), &["Sidecars: 8 unchanged."]);
    assert!(contents(&photos) == after && modified() == first);

    // A sidecar that has lost its photo is cleaned too.
    fs::copy(photos.join("p0.jpg.xmp"), photos.join("gone.jpg.xmp")).unwrap();
    scratch.run(&["export", "xmp", "--undo"]);
    assert!(contents(&photos) == before);
}

#[test]
fn our_sidecars_are_no_evidence_and_move_no_clock_twice() {
    let scratch = edited_dinner();
    let graph = || scratch.run(&["export", "rdf", "--format", "nt"]);
    let before = graph();
    scratch.run(&["export", "xmp", "--positions"]);
    assert_mentions(&read(&scratch, "photos/c1.jpg.xmp"), &[">2024-05-17T20:11:30+02:00<"]);
    assert_mentions(&read(&scratch, "photos/p2.jpg.xmp"), &["<exif:GPSLatitude>41,53."]);
    assert_mentions(&scratch.messages(0, &["narrate"]), &["Read 8 files"]);
    assert!(graph() == before);

    // An editor that exports a picture carries its sidecar into it.
    scratch.photo("exported/a.jpg", at("2024-05-17T20:12:00"));
    embed(&scratch, "exported/a.jpg", &read(&scratch, "photos/p2.jpg.xmp"));
    let other = |arguments: &[&str]| scratch.run(&[&["--library", "other"], arguments].concat());
    other(&["scan", "exported"]);
    let listed: Value = serde_json::from_str(&other(&["photos", "--format", "json"])).unwrap();
    assert_eq!((&listed[0]["latitude"], &listed[0]["keywords"]), (&Value::Null, &json!([])));
}

#[test]
fn positions_are_written_only_if_asked_and_only_where_there_is_none() {
    let scratch = dinner();
    let has_position = |name: &str| read(&scratch, &format!("photos/{name}.jpg.xmp")).contains("GPSLatitude");
    scratch.run(&["export", "xmp"]);
    assert!(!has_position("p2"));
    scratch.run(&["export", "xmp", "--positions"]);
    assert!(has_position("p2") && !has_position("p1"));
    assert!(!read(&scratch, "photos/p1.jpg.xmp").contains("DateTimeOriginal"));
}

#[test]
fn new_tags_replace_ours_and_leave_the_owners() {
    let scratch = edited_dinner();
    scratch.run(&["export", "xmp"]);
    // A catalogue writes back a tag from an export before the last, with its steps.
    let stale = read(&scratch, "photos/p1.jpg.xmp")
        .replacen("<rdf:li>photolore|", "<rdf:li>photolore|Old trip</rdf:li><rdf:li>photolore|", 1)
        .replace(
            "<dc:subject>\n    <rdf:Bag>",
            "<dc:subject><rdf:Bag><rdf:li>Old trip</rdf:li><rdf:li>olives</rdf:li>",
        );
    scratch.write("photos/p1.jpg.xmp", stale);
    scratch.run(&["narrate"]);
    scratch.run(&["correct", "rename", "p0.jpg", "Supper"]);
    assert_eq!(scratch.listed("p1.jpg")["keywords"], json!(["olives", "wine"]));
    scratch.run(&["export", "xmp"]);
    let text = read(&scratch, "photos/p1.jpg.xmp");
    assert_mentions(&text, &["/Supper<", "|Supper<", ">Supper<", ">olives<", ">wine<", ">Roma<"]);
    assert!(!text.contains("*é*") && !text.contains("Old trip") && !text.contains("photoshop:Country"), "{text}");
}

#[test]
fn the_sidecar_that_exists_is_the_one_that_is_updated() {
    let scratch = dinner();
    for step in 0..3 {
        raw_of(&scratch, &format!("photos/c{step}.jpg"), &format!("photos/c{step}.dng"));
    }
    for name in ["c1.dng.xmp", "c2.xmp", "c2.dng.xmp"] {
        scratch.write(&format!("photos/{name}"), packet("", ""));
    }
    // Two photos that merely share a name.
    scratch.photo("photos/p0.jpeg", at("2024-05-18T12:00:00"));
    let shared_by_strangers = scratch.write("photos/p0.xmp", packet("", ""));
    scratch.run(&["narrate"]);
    assert_mentions(&scratch.messages(0, &["export", "xmp"]), &["p0.xmp is left as it is", "p0.jpeg and p0.jpg"]);
    let tagged = |(name, bytes): (std::path::PathBuf, Vec<u8>)| {
        let name = name.to_str()?.to_owned();
        (name.starts_with('c') && String::from_utf8(bytes).ok()?.contains("20:1")).then_some(name)
    };
    let names: Vec<_> = contents(&scratch.path("photos")).into_iter().filter_map(tagged).collect();
    assert_eq!(names, ["c0.xmp", "c1.dng.xmp", "c1.jpg.xmp", "c2.dng.xmp", "c2.xmp"]);
    assert_eq!(fs::read_to_string(shared_by_strangers).unwrap(), packet("", ""));
    assert_mentions(&scratch.messages(0, &["export", "xmp"]), &["Sidecars: 9 unchanged, 1 skipped."]);
}

#[test]
fn what_cannot_be_merged_is_left_alone() {
    let scratch = dinner();
    scratch.write("photos/p0.jpg.xmp", &packet("", "")[..150]);
    scratch.write("photos/p1.jpg.xmp", b"\xff\xfe<\0x\0");
    scratch.write("photos/c0.jpg.xmp", packet(r#"exif:DateTimeOriginal="2024-05-17T21:00:00""#, ""));
    let mode = |name: &str, mode| {
        fs::set_permissions(scratch.write(name, packet("", "")), fs::Permissions::from_mode(mode)).unwrap()
    };
    mode("photos/p3.jpg.xmp", 0o444);
    mode("photos/p4.jpg.xmp", 0o600);
    let before = contents(&scratch.path("photos"));
    let messages = scratch.messages(1, &["export", "xmp"]);
    assert_mentions(
        &messages,
        &["p0.jpg.xmp is left", "not UTF-8", "edited since", "read-only", "3 created, 1 updated"],
    );
    let after = contents(&scratch.path("photos"));
    assert!(before.iter().all(|(name, bytes)| name.ends_with("p4.jpg.xmp") != (after[name] == *bytes)));
    assert_eq!(scratch.path("photos/p4.jpg.xmp").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn one_event_gets_its_sidecars_alone() {
    let scratch = Scratch::with_sample();
    assert_mentions(&scratch.messages(0, &["export", "xmp", "--event", "Tasca"]), &["Sidecars: 3 created."]);
    assert_mentions(&scratch.messages(0, &["export", "xmp", "--undo", "--event", "Farol"]), &["Sidecars: none."]);
}

fn exiftool(scratch: &Scratch, name: &str) -> Value {
    serde_json::from_str::<Value>(&tool(scratch, "exiftool", &["-j", "-n", "-G1", name])).unwrap()[0].take()
}

#[test]
#[ignore = "needs exiftool and exiv2"]
fn exiftool_and_exiv2_read_back_what_was_written() {
    let scratch = edited_dinner();
    scratch.run(&["export", "xmp", "--positions"]);
    let label = AWKWARD.replace('/', "∕").replace('|', "¦");
    let events = scratch.listed("c0.jpg")["events"].take();
    let above = events.as_array().unwrap()[1..].iter().rev().map(|event| event["label"].as_str().unwrap());
    let path = ["photolore"].into_iter().chain(above).chain([label.as_str()]).collect::<Vec<_>>();

    let camera = exiftool(&scratch, "photos/c0.xmp");
    assert_eq!(camera["XMP-digiKam:TagsList"], json!(["Food/pasta", path.join("/")]));
    assert_eq!(camera["XMP-lr:HierarchicalSubject"], json!(["Food|pasta", path.join("|").replace(',', "‚")]));
    let steps = ["pasta"].iter().chain(&path[1..]).map(|step| step.replace(',', "‚"));
    assert_eq!(camera["XMP-dc:Subject"], json!(steps.collect::<Vec<_>>()));
    assert_eq!(camera["XMP-exif:DateTimeOriginal"], "2024:05:17 20:10:30+02:00");
    assert_eq!((&camera["XMP-crs:Exposure2012"], &camera["ExifTool:Warning"]), (&json!("+0.35"), &Value::Null));
    assert_eq!(exiftool(&scratch, "photos/p1.jpg.xmp")["XMP-digiKam:TagsList"][0], "wine");
    let phone = exiftool(&scratch, "photos/p2.jpg.xmp");
    let latitude = scratch.listed("p2.jpg")["latitude"].as_f64().unwrap();
    assert!((phone["XMP-exif:GPSLatitude"].as_f64().unwrap() - latitude).abs() < 1e-6);
    assert_eq!([&phone["XMP-iptcCore:Location"], &phone["XMP-photoshop:Country"]], ["Da Enzo", "Italy"]);

    let listing = tool(&scratch, "exiv2", &["-PXkyv", "photos/c0.xmp"]);
    let line = |key: &str| listing.lines().find(|line| line.starts_with(key)).unwrap_or_else(|| panic!("{listing}"));
    assert_mentions(line("Xmp.digiKam.TagsList"), &["XmpSeq", "Food/pasta", &path.join("/")]);
    assert_mentions(line("Xmp.lr.hierarchicalSubject"), &["XmpBag", "Food|pasta", &path.join("|").replace(',', "‚")]);
    assert_mentions(line("Xmp.photoshop.DateCreated"), &["2024-05-17T20:10:30+02:00"]);
}

#[test]
#[ignore = "needs exiftool and exiv2"]
fn sidecars_that_other_programs_rewrite_or_list_are_still_no_evidence() {
    let scratch = edited_dinner();
    let graph = || scratch.run(&["export", "rdf", "--format", "nt"]);
    let tabled = |option: &str, file: &str| {
        scratch.write(file, tool(&scratch, "exiftool", &["-q", option, "photos"]));
        let library = format!("{file}-library");
        scratch.run(&["--library", &library, "scan", file]);
        scratch.run(&["--library", &library, "photos", "--format", "json"])
    };
    let before = (graph(), tabled("-j", "a.json"), tabled("-csv", "a.csv"));
    scratch.run(&["export", "xmp", "--positions"]);
    assert_eq!(tabled("-j", "b.json"), before.1);
    assert_eq!(tabled("-csv", "b.csv"), before.2);

    tool(&scratch, "exiftool", &["-q", "-overwrite_original", "-Rating=4", "photos/c0.xmp", "photos/p2.jpg.xmp"]);
    tool(&scratch, "exiv2", &["-M", "set Xmp.xmp.Rating 4", "photos/c1.jpg.xmp", "photos/p1.jpg.xmp"]);
    scratch.run(&["narrate"]);
    let after = graph();
    let (ratings, rest): (Vec<_>, Vec<_>) = after.lines().partition(|line| line.contains("core#rating> \"4\""));
    assert!(ratings.len() >= 4 && rest.into_iter().eq(before.0.lines()), "{ratings:?}");
    scratch.run(&["export", "xmp", "--undo"]);
    for name in ["c0.xmp", "p2.jpg.xmp", "c1.jpg.xmp", "p1.jpg.xmp"] {
        let text = read(&scratch, &format!("photos/{name}"));
        assert!(text.contains("Rating") && !text.contains("Rome") && !text.contains("T20:1"), "{text}");
    }
}

#[test]
#[ignore = "needs exiftool and exiv2"]
fn real_editors_sidecars_keep_every_property() {
    let Some(folder) = shared("formats/media/xmp") else { return };
    let (scratch, samples) = (Scratch::new(), contents(&folder));
    let samples = samples.iter().filter(|(name, _)| name.extension().is_some_and(|extension| extension == "xmp"));
    let names = samples.map(|(name, bytes)| {
        let name = format!("photos/{}", name.display().to_string().replace('.', "-"));
        scratch.photo(&format!("{name}.jpg"), at("2024-05-17T20:10:00"));
        scratch.write(&format!("{name}.jpg.xmp"), bytes);
        format!("{name}.jpg.xmp")
    });
    let names: Vec<_> = names.collect();
    let values = |name: &String| {
        let tags = exiftool(&scratch, name).as_object().unwrap().clone().into_iter();
        let items = |value: Value| value.as_array().cloned().unwrap_or(vec![value]);
        let tags = tags.filter(|(tag, _)| tag.starts_with("XMP") && !tag.contains("Date"));
        tags.flat_map(|(tag, value)| items(value).into_iter().map(move |item| (tag.clone(), item))).collect::<Vec<_>>()
    };
    let (before, old) = (contents(&scratch.path("photos")), names.iter().map(values).collect::<Vec<_>>());
    scratch.run(&["narrate", "photos"]);
    assert_mentions(&scratch.messages(0, &["export", "xmp"]), &[&format!("Sidecars: {} updated.", names.len())]);
    for (name, old) in names.iter().zip(old) {
        let new = values(name);
        assert_eq!(old.iter().find(|value| !new.contains(value)), None, "in {name}");
        assert_mentions(&tool(&scratch, "exiv2", &["-q", "-K", "Xmp.digiKam.TagsList", "-PXv", name]), &["photolore/"]);
    }
    scratch.run(&["export", "xmp", "--undo"]);
    assert!(contents(&scratch.path("photos")) == before);
}

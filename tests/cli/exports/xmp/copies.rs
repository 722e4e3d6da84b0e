//! A sidecar hides nothing that the file says, and brings back nothing that the owner has removed.

use super::{bag, contents, embed, exiftool, insert_segment, packet, raw_of, read, tool};
use crate::support::{ROME, Scratch, assert_mentions, at, shared};
use photolore::{model::Position, sample::Jpeg};
use serde_json::{Value, json};
use std::fs;

const PHOTO: &str = "photos/a.jpg";
const SIDECAR: &str = "photos/a.jpg.xmp";

const FACE: &str = r#"<r:Regions xmlns:r="http://www.metadataworkinggroup.com/schemas/regions/" rdf:parseType="Resource">
<r:RegionList><rdf:Bag><rdf:li><rdf:Description r:Name="Kim &amp; Co" r:Type="Face"/></rdf:li></rdf:Bag></r:RegionList>
</r:Regions>"#;

fn shoot(scratch: &Scratch, position: Position) {
    scratch.photo(PHOTO, Jpeg { position: Some(position), ..at("2024-05-17T20:10:00") });
}

/// Writes the photo anew, with a packet inside it.
fn tag(scratch: &Scratch, attributes: &str, properties: &str) {
    shoot(scratch, ROME);
    embed(scratch, PHOTO, &packet(attributes, properties));
}

fn keywords(items: &[&str]) -> String {
    bag("dc:subject", &items.join("</rdf:li><rdf:li>"))
}

/// Narrates and exports. Returns the sidecar without its notes, once a second export has left it alone.
#[track_caller]
fn export(scratch: &Scratch) -> String {
    scratch.run(&["narrate", "photos"]);
    scratch.run(&["export", "xmp"]);
    assert_mentions(&scratch.messages(0, &["export", "xmp"]), &["Sidecars: 1 unchanged."]);
    let notes = regex::Regex::new(r"(?s)<photolore:.*?</photolore:\w+>").unwrap();
    notes.replace_all(&read(scratch, SIDECAR), "").into_owned()
}

#[track_caller]
fn edit(scratch: &Scratch, old: &str, new: &str) {
    let text = read(scratch, SIDECAR);
    assert_mentions(&text, &[old]);
    scratch.write(SIDECAR, text.replace(old, new));
}

#[track_caller]
fn assert_lacks(text: &str, parts: &[&str]) {
    assert_eq!(parts.iter().find(|part| text.contains(*part)), None, "in {text}");
}

#[test]
fn a_new_sidecar_repeats_the_file_follows_its_edits_and_is_removed_again() {
    let scratch = Scratch::new();
    let history = r#"xmlns:dt="http://darktable.sf.net/" dt:history_end="9""#;
    tag(&scratch, &format!(r#"xmp:Rating="5" xmp:Label="Red" {history}"#), &(keywords(&["wine"]) + FACE));
    let first = export(&scratch);
    assert_mentions(&first, &["<xmp:Rating>5<", "<xmp:Label>Red<", "Name>Kim &amp; Co<", ">wine<"]);
    assert_lacks(&first, &["history"]);

    tag(&scratch, r#"xmp:Rating="2" photoshop:Credit="Agency""#, &keywords(&["bread"]));
    // A new rating changes no conclusion, so the export need not wait for `narrate`.
    assert_mentions(&scratch.messages(0, &["export", "xmp"]), &["Sidecars: 1 updated."]);
    let second = export(&scratch);
    assert_mentions(&second, &["<xmp:Rating>2<", ">Agency<", ">bread<"]);
    assert_lacks(&second, &["Red", "Kim", "wine"]);

    assert_mentions(&scratch.messages(0, &["export", "xmp", "--undo"]), &["Sidecars: 1 removed."]);
}

#[test]
fn a_stale_copy_is_no_evidence() {
    let scratch = Scratch::new();
    tag(&scratch, r#"exif:DateTimeOriginal="2001-02-03T04:05:06""#, &bag("dc:description", "Before"));
    export(&scratch);
    tag(&scratch, "", &bag("dc:description", "After"));
    scratch.run(&["narrate"]);
    let listed = scratch.listed("a.jpg");
    assert_eq!([&listed["caption"], &listed["camera_time"]], ["After", "2024-05-17T20:10:00"]);
}

#[test]
fn edits_in_our_sidecar_outlast_exports_and_an_undo_that_hides_nothing() {
    let scratch = Scratch::new();
    tag(&scratch, r#"xmp:Rating="5" xmp:Label="Red" photoshop:Credit="Agency""#, &keywords(&["wine", "blurred"]));
    export(&scratch);
    edit(&scratch, "<xmp:Rating>5<", "<xmp:Rating>1<");
    edit(&scratch, "<xmp:Label>Red</xmp:Label>", "");
    // Immich edits one list of the three.
    edit(&scratch, "<rdf:Seq>\n     <rdf:li>blurred</rdf:li>", "<rdf:Seq><rdf:li>olives</rdf:li>");
    let text = export(&scratch);
    assert_eq!(["wine", "olives", "blurred"].map(|word| text.matches(word).count()), [3, 3, 0]);
    assert_mentions(&text, &["<xmp:Rating>1<", ">Agency<"]);
    assert_lacks(&text, &["Red"]);
    scratch.run(&["narrate"]);
    assert_eq!(scratch.listed("a.jpg")["keywords"], json!(["olives", "wine"]));

    scratch.run(&["export", "xmp", "--undo"]);
    let left = read(&scratch, SIDECAR);
    assert_mentions(&left, &["<xmp:Rating>1<", ">Agency<", ">wine<", ">olives<"]);
    assert_lacks(&left, &["Red", "blurred", "photolore:", "photolore/", "Italy"]);
    assert_lacks(&export(&scratch), &["Red", "blurred"]);
}

#[test]
fn the_owners_sidecar_decides_which_keywords_a_photo_has() {
    let by_editor = packet(r#"xmp:Rating="1""#, "").replace("meta/\"", "meta/\" x:xmptk=\"XMP Core 4.4.0-Exiv2\"");
    for (sidecar, wine, blurred, listed) in [
        (packet("", &keywords(&["wine"])), 3, 0, json!(["wine"])),
        (packet("", "<dc:subject><rdf:Bag/></dc:subject>"), 0, 0, json!([])),
        (by_editor, 0, 0, json!(["blurred", "wine"])),
        // It holds one change, and a list of events alone would hide the file's keywords.
        (packet(r#"xmp:Rating="1""#, ""), 3, 3, json!(["blurred", "wine"])),
    ] {
        let scratch = Scratch::new();
        tag(&scratch, r#"xmp:Label="Red""#, &keywords(&["wine", "blurred"]));
        scratch.write(SIDECAR, &sidecar);
        let text = export(&scratch);
        assert_eq!(["wine", "blurred", "Red"].map(|word| text.matches(word).count()), [wine, blurred, 0], "{text}");
        scratch.run(&["narrate"]);
        assert_eq!(scratch.listed("a.jpg")["keywords"], listed);
        scratch.run(&["export", "xmp", "--undo"]);
        assert_eq!(read(&scratch, SIDECAR), sidecar);
    }
}

#[test]
fn iptc_and_extended_xmp_are_repeated_and_a_place_there_is_the_owners() {
    let scratch = Scratch::new();
    shoot(&scratch, ROME);
    let dataset = |(number, text): (u8, &[u8])| [&[0x1c, 2, number, 0, text.len() as u8], text].concat();
    let iptc =
        [(5, &b"Caf\xe9"[..]), (25, b"wine"), (80, b"Ana"), (80, b"Bo"), (92, b"Trastevere")].map(dataset).concat();
    let header = [&b"Photoshop 3.0\08BIM\x04\x04\0\0"[..], &(iptc.len() as u32).to_be_bytes()].concat();
    insert_segment(&scratch, PHOTO, 0xed, &[header, iptc].concat());
    let overflow = packet("", FACE);
    for (offset, piece) in [(0u32, &overflow[..100]), (100, &overflow[100..])] {
        let sizes = [(overflow.len() as u32).to_be_bytes(), offset.to_be_bytes()].concat();
        let label = b"http://ns.adobe.com/xmp/extension/\0";
        insert_segment(&scratch, PHOTO, 0xe1, &[label, &[b'0'; 32][..], &sizes, piece.as_bytes()].concat());
    }
    let text = export(&scratch);
    assert_mentions(&text, &[">Café<", ">wine<", ">Ana<", ">Bo<", "Location>Trastevere<", "Name>Kim"]);
    assert_lacks(&text, &["photoshop:City", "photoshop:Country"]);
}

#[test]
fn a_sidecar_that_a_raw_file_shares_takes_no_rendering_from_the_jpeg() {
    let scratch = Scratch::new();
    tag(&scratch, r#"xmp:Rating="4" crs:Exposure2012="+2""#, "");
    raw_of(&scratch, PHOTO, "photos/a.dng");
    scratch.run(&["narrate", "photos"]);
    scratch.run(&["export", "xmp"]);
    assert_mentions(&read(&scratch, "photos/a.xmp"), &["<xmp:Rating>4<"]);
    assert_lacks(&read(&scratch, "photos/a.xmp"), &["Exposure2012"]);
}

/// A sidecar as version 0.1.0 made it, for a photo with the keyword "wine".
const FIRST_VERSION: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="photolore">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/"
    xmlns:lr="http://ns.adobe.com/lightroom/1.0/" xmlns:photolore="https://w3id.org/photolore/xmp/1.0/"
    xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/">
   <lr:hierarchicalSubject><rdf:Bag><rdf:li>wine</rdf:li><rdf:li>photolore|Ostia, 2024|Sunset</rdf:li></rdf:Bag></lr:hierarchicalSubject>
   <dc:subject><rdf:Bag><rdf:li>wine</rdf:li><rdf:li>Ostia, 2024</rdf:li><rdf:li>Sunset</rdf:li></rdf:Bag></dc:subject>
   <photoshop:City>Ostia</photoshop:City>
   <photolore:Added><rdf:Bag>
     <rdf:li>lr:hierarchicalSubject=wine</rdf:li><rdf:li>lr:hierarchicalSubject=photolore|Ostia, 2024|Sunset</rdf:li>
     <rdf:li>dc:subject=wine</rdf:li><rdf:li>dc:subject=Ostia, 2024</rdf:li><rdf:li>dc:subject=Sunset</rdf:li>
     <rdf:li>photoshop:City=Ostia</rdf:li>
   </rdf:Bag></photolore:Added>
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
"#;

#[test]
fn the_first_versions_sidecars_are_completed_and_removed() {
    let cut_by_darktable = FIRST_VERSION.replacen("Ostia, 2024|Sunset", "Ostia</rdf:li><rdf:li>2024|Sunset", 1);
    for old in [FIRST_VERSION, &cut_by_darktable] {
        let scratch = Scratch::new();
        tag(&scratch, r#"xmp:Rating="5""#, &keywords(&["wine"]));
        scratch.write(SIDECAR, old);
        let text = export(&scratch);
        assert_mentions(&text, &["<xmp:Rating>5<", ">wine<"]);
        assert_lacks(&text, &["Ostia", "Sunset"]);
        for sidecar in [&read(&scratch, SIDECAR), old] {
            scratch.write(SIDECAR, sidecar);
            assert_mentions(&scratch.messages(0, &["export", "xmp", "--undo"]), &["Sidecars: 1 removed."]);
        }
    }
}

#[test]
fn an_undo_finds_the_sidecars_of_forgotten_photos() {
    let scratch = Scratch::new();
    for name in ["photos/a.jpg", "photos/inner/b.jpg", "card/c.jpg"] {
        scratch.photo(name, Jpeg { position: Some(ROME), ..at("2024-05-17T20:10:00") });
    }
    scratch.run(&["narrate", "photos", "card"]);
    scratch.run(&["export", "xmp"]);
    // Version 0.1.0 kept no list of where it wrote.
    fs::remove_file(scratch.path("library/sidecar-folders")).unwrap();
    scratch.run(&["forget", "card", "photos/inner"]);
    // What lies on a drive that is away is found once it is back.
    fs::rename(scratch.path("card"), scratch.path("away")).unwrap();
    assert_mentions(&scratch.messages(0, &["export", "xmp", "--undo"]), &["Sidecars: 2 removed."]);
    fs::rename(scratch.path("away"), scratch.path("card")).unwrap();
    assert_mentions(&scratch.messages(0, &["export", "xmp", "--undo"]), &["Sidecars: 1 removed."]);
}

#[test]
fn an_undo_finds_the_sidecars_that_moved_photos_have_left_behind() {
    let scratch = Scratch::new();
    shoot(&scratch, ROME);
    export(&scratch);
    fs::create_dir(scratch.path("elsewhere")).unwrap();
    fs::rename(scratch.path(PHOTO), scratch.path("elsewhere/a.jpg")).unwrap();
    fs::rename(scratch.path("photos"), scratch.path("away")).unwrap();
    scratch.run(&["narrate", "elsewhere"]);
    fs::rename(scratch.path("away"), scratch.path("photos")).unwrap();
    assert_mentions(&scratch.messages(0, &["export", "xmp", "--undo"]), &["Sidecars: 1 removed."]);
}

#[test]
fn a_town_region_or_country_is_written_only_where_it_holds() {
    for (latitude, longitude, wanted) in [
        (41.8933, 12.4829, [Some("Rome"), Some("Lazio"), Some("Italy")]),
        // Across a river from another district.
        (38.7139, -9.1394, [Some("Lisbon"), Some("Lisbon"), Some("Portugal")]),
        // In a suburb that is a city of its own.
        (41.3597, 2.1000, [Some("L'Hospitalet de Llobregat"), Some("Catalonia"), Some("Spain")]),
        // In Berlin's outskirts, nearest to the centre of a town in Brandenburg.
        (52.4125, 13.2450, [None, None, Some("Germany")]),
        // On a mountain, far from any town and any border.
        (45.3735, -121.6959, [None, Some("Oregon"), Some("United States")]),
    ] {
        let scratch = Scratch::new();
        shoot(&scratch, Position { latitude, longitude });
        let text = export(&scratch);
        let value = |name: &str| text.split_once(&format!("<photoshop:{name}>"))?.1.split('<').next();
        assert_eq!(["City", "State", "Country"].map(value), wanted);
    }
}

#[test]
#[ignore = "needs exiftool"]
fn real_files_sidecars_repeat_all_of_their_xmp() {
    let Some(folder) = shared("formats/media") else { return };
    let scratch = Scratch::new();
    let is_media = |name: &str| !name.ends_with(".xmp") && !name.ends_with(".json");
    for (name, bytes) in contents(&folder) {
        let name = name.display().to_string();
        if is_media(&name) {
            scratch.write(&format!("photos/{}/{name}", name.replace(['.', '/'], "-")), bytes);
        }
    }
    scratch.run(&["narrate", "photos"]);
    let before = contents(&scratch.path("photos"));
    scratch.run(&["export", "xmp"]);
    let listing = tool(&scratch, "exiftool", &["-q", "-q", "-r", "-j", "-n", "-G1", "-XMP:all", "photos"]);
    let rows: Vec<Value> = serde_json::from_str(&listing).unwrap();
    let mut compared = 0;
    let mut lost = Vec::new();
    for file in rows.iter().filter(|row| is_media(row["SourceFile"].as_str().unwrap())) {
        let folder = file["SourceFile"].as_str().unwrap().rsplit_once('/').unwrap().0;
        let is_its_sidecar = |name: &str| name.starts_with(folder) && name.ends_with(".xmp");
        let Some(sidecar) = rows.iter().find(|row| is_its_sidecar(row["SourceFile"].as_str().unwrap())) else {
            continue;
        };
        let text = |item: &Value| item.to_string().trim_matches(['"', ' ']).to_owned();
        let items = |value: &Value| value.as_array().map_or(vec![text(value)], |all| all.iter().map(text).collect());
        for (name, value) in file.as_object().unwrap() {
            let tag = name.rsplit(':').next().unwrap();
            let is_ours = ["SourceFile", "XMPToolkit", "About", "DateCreated", "DateTimeOriginal"].contains(&tag);
            let is_bytes =
                ["HasExtendedXMP", "Thumbnail", "HdrPlusMakernote"].iter().any(|start| tag.starts_with(start))
                    || value.to_string().contains("(Binary");
            if !is_ours && !is_bytes {
                let kept = items(&sidecar[name]);
                lost.extend(items(value).iter().any(|item| !kept.contains(item)).then(|| format!("{tag} of {folder}")));
                compared += 1;
            }
        }
    }
    assert!(compared > 200 && lost.is_empty(), "of {compared}: {lost:?}");
    scratch.run(&["export", "xmp", "--undo"]);
    assert!(contents(&scratch.path("photos")) == before);
}

#[test]
#[ignore = "needs exiftool and exiv2"]
fn copies_follow_the_file_after_other_programs_have_rewritten_the_sidecar() {
    let scratch = Scratch::new();
    tag(&scratch, r#"xmp:CreateDate="2024-05-17T20:10:00.00""#, FACE);
    let write = |tags: &[&str]| tool(&scratch, "exiftool", &[&["-q", "-overwrite_original"], tags].concat());
    write(&["-EXIF:Artist=Ana", "-EXIF:Copyright=© Ana", "-XPTitle=Café", "-EXIF:UserComment=Über", PHOTO]);
    export(&scratch);
    write(&["-Label=Red", SIDECAR]);
    tool(&scratch, "exiv2", &["-M", "set Xmp.xmp.Rating 4", SIDECAR]);
    write(&["-EXIF:Artist=Bo", "-XMP-mwg-rs:all=", "-XMP-xmp:CreateDate=", PHOTO]);
    export(&scratch);
    let tags = exiftool(&scratch, SIDECAR);
    let names = ["dc:Creator", "dc:Rights", "dc:Title", "exif:UserComment", "xmp:Rating", "mwg-rs:RegionName"];
    let values = names.map(|name| tags[format!("XMP-{name}")].clone());
    assert_eq!(json!(values), json!(["Bo", "© Ana", "Café", "Über", 4, null]));
}

//! Walking folders and matching sidecars.

use super::*;
use std::path::Path;

fn named(names: &[&str]) -> TempDir {
    folder(&names.iter().map(|&name| (name, &b"x"[..])).collect::<Vec<_>>())
}

#[test]
fn system_files_are_skipped_and_counted() {
    let system =
        ["@eaDir/a.jpg/t.jpg", "#recycle/a.jpg", "#snapshot/a.jpg", ".@__thumb/a.jpg", ".stversions/a.jpg", "._a.jpg"];
    let rest = ["a.JPG", "trip.jpg/b.heic", "notes.txt", "table.csv", "metadata.json", "gone.jpg.json", "gone.xmp"];
    let root = named(&[&system[..], &rest].concat());
    fs::write(root.path().join("bare"), segments(&[])).unwrap();
    let listing = walk(root.path()).unwrap();
    let paths: Vec<_> = listing.entries.iter().map(|entry| entry.path.strip_prefix(&root).unwrap()).collect();
    assert_eq!(paths, ["a.JPG", "bare", "trip.jpg/b.heic"].map(Path::new));
    assert_eq!(listing.skipped, [(Skip::System, 6), (Skip::NotMedia, 3), (Skip::UnmatchedSidecar, 2)].into());
    assert!(walk(&root.path().join("absent")).unwrap_err().to_string().contains("absent"));
}

#[test]
fn each_photo_gets_its_own_takeout_sidecar() {
    let long = "0123456789".repeat(5);
    let cut = |length: usize, end: &str| format!("{}{end}", &long[..length]);
    let mut pairs: Vec<(String, String)> = [
        ("a.jpg", "a.jpg.json"),
        ("a(1).jpg", "a.jpg(1).json"),
        ("a(2).jpg", ""),
        ("a-edited.jpg", "a.jpg.json"),
        ("a-bearbeitet(1).jpg", "a.jpg(1).json"),
        ("a.png", ""),
        ("b.HEIC", "b.HEIC.supplemental-metadata.json"),
        ("b.MP4", "b.HEIC.supplemental-metadata.json"),
        ("b-modifié.jpg", "b.HEIC.supplemental-metadata.json"),
        ("b(1).HEIC", "b.HEIC.supplemental-metadata(1).json"),
        ("b(1).MP4", "b.HEIC.supplemental-metadata(1).json"),
        ("c(1).jpg", "c(1).jpg.json"),
        ("c.jpg", ""),
        ("d.jpg", "d.json"),
        ("e.MP", "e.MP.jpg.json"),
    ]
    .map(|(media, json)| (media.into(), json.into()))
    .into();
    pairs.extend([
        (cut(30, ".jpg"), cut(30, ".jpg.supplementa.json")),
        (cut(41, ".jpg"), cut(41, ".jpg..json")),
        (cut(44, ".jpg"), cut(44, ".j.json")),
        (cut(44, "-ed.jpg"), cut(44, ".j.json")),
        (cut(45, ".jpg"), cut(45, "..json")),
        (cut(47, ".jpg"), cut(46, ".json")),
        (cut(47, "(1).jpg"), cut(46, "(1).json")),
    ]);
    let names: Vec<&str> = pairs.iter().flat_map(|(a, b)| [&**a, b]).filter(|name| !name.is_empty()).collect();
    let root = named(&names);
    let listing = walk(root.path()).unwrap();
    for (media, json) in &pairs {
        let entry = listing.entries.iter().find(|entry| entry.path.ends_with(media)).unwrap();
        assert_eq!(entry.sidecars, Vec::from_iter((!json.is_empty()).then(|| root.path().join(json))), "{media}");
    }
    assert!(listing.skipped.is_empty());
}

#[test]
fn a_split_takeout_is_joined_by_album() {
    let root = named(&["1/Photos/Trip/a.jpg", "2/Photos/Trip/a.jpg.json", "3/Photos/Home/a.jpg"]);
    let entries = walk(root.path()).unwrap().entries;
    assert_eq!(entries[0].sidecars, [root.path().join("2/Photos/Trip/a.jpg.json")]);
    assert!(entries[1].sidecars.is_empty());
}

#[test]
fn the_stamp_follows_the_file_and_its_sidecars_but_not_the_folder() {
    let root = named(&["old/a.jpg"]);
    let stamp = || walk(root.path()).unwrap().entries[0].stamp;
    let mut seen = vec![stamp()];
    fs::rename(root.path().join("old"), root.path().join("new")).unwrap();
    assert_eq!(stamp(), seen[0]);
    for (name, content) in [("a.xmp", "1"), ("a.xmp", "22"), ("a.jpg", "333")] {
        fs::write(root.path().join("new").join(name), content).unwrap();
        assert!(!seen.contains(&stamp()));
        seen.push(stamp());
    }
}

#[cfg(target_os = "linux")]
#[test]
fn links_are_followed_once_and_any_name_is_read() {
    use std::os::unix::{ffi::OsStrExt, fs::symlink};
    let top = named(&["root/sub/a.jpg", "outside/b.jpg"]);
    let links = [("..", "root/sub/up"), ("..", "root/top"), ("../outside", "root/out"), (".", "outside/again")];
    for (target, link) in links.into_iter().chain([("nowhere", "root/broken.jpg")]) {
        symlink(target, top.path().join(link)).unwrap();
    }
    let root = top.path().join("root");
    fs::write(root.join(std::ffi::OsStr::from_bytes(b"z\xe9.jpg")), jpeg(shot(NOON, vec![]))).unwrap();
    let listing = walk(&root).unwrap();
    assert_eq!(listing.skipped, [(Skip::Unreadable, 1), (Skip::Loop, 3)].into());
    assert_eq!((listing.entries.len(), listing.warnings.len()), (3, 1));
    assert_eq!(time(&read(&listing.entries[2]).unwrap().photo), "2021-06-05 12:30:10");
}

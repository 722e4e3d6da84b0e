//! Damage to a library, drives that are away, and what other users of the machine can read.

use crate::support::{ROME, Scratch, assert_mentions};
use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

fn store_files(scratch: &Scratch, part_of_name: &str) -> Vec<PathBuf> {
    let all = fs::read_dir(scratch.path("library/graph")).unwrap().map(|entry| entry.unwrap().path());
    all.filter(|path| path.file_name().unwrap().to_str().unwrap().contains(part_of_name)).collect()
}

#[test]
fn a_damaged_graph_is_named_as_such_and_rebuilt_with_the_corrections() {
    let scratch = Scratch::with_sample();
    scratch.run(&["correct", "rename", "IMG_0005.jpg", "Sardines"]);
    let (events, corrections) = (scratch.json(&["events"]), scratch.run(&["correct", "export"]));
    let remove = |path: &Path| fs::remove_file(path).unwrap();
    let empty = |path: &Path| fs::write(path, "").unwrap();
    let scramble = |path: &Path| {
        let mut bytes = fs::read(path).unwrap();
        let half = bytes.len() / 2;
        bytes[..half].iter_mut().step_by(97).for_each(|byte| *byte ^= 0x55);
        fs::write(path, bytes).unwrap();
    };
    type Harm = fn(&Path);
    let harms: [(&str, Harm); 8] = [
        ("", remove),
        ("CURRENT", remove),
        ("CURRENT", empty),
        ("MANIFEST", remove),
        ("MANIFEST", empty),
        (".sst", remove),
        (".sst", empty),
        (".sst", scramble),
    ];
    for (number, (files, harm)) in harms.into_iter().enumerate() {
        store_files(&scratch, files).iter().for_each(|file| harm(file));
        assert_mentions(&scratch.messages(1, &["events"]), &["missing or damaged", "`photolore narrate` rebuilds it"]);
        assert_eq!(scratch.run(&["correct", "export"]), corrections);
        assert_mentions(&scratch.messages(0, &["narrate"]), &["is made again"]);
        assert_eq!(scratch.json(&["events"]), events, "harm {number}");
        assert!(scratch.path("library/graph.damaged").is_dir());
    }
}

#[test]
fn a_backup_that_could_not_be_imported_does_not_replace_the_last() {
    let scratch = Scratch::with_sample();
    scratch.run(&["correct", "rename", "IMG_0005.jpg", "Sardines"]);
    scratch.run(&["export", "rdf", "--output", "backup.trig"]);
    let good = fs::read(scratch.path("backup.trig")).unwrap();
    for damaged in ["", "[{\"summary\": \"cut", "{}"] {
        scratch.write("library/corrections.json", damaged);
        assert_mentions(&scratch.messages(1, &["export", "rdf", "--output", "backup.trig"]), &["corrections.json"]);
        assert!(fs::read(scratch.path("backup.trig")).unwrap() == good);
    }
}

#[test]
fn photos_on_a_drive_that_is_away_are_not_missing() {
    // The mount point is the scanned folder or lies within it, and stays behind empty or goes with the drive.
    for (scanned, stays) in [("mnt/drive", true), ("mnt/drive", false), ("mnt", true)] {
        let scratch = Scratch::new();
        scratch.visit("2024-06-01T12:00:00", 4, ROME, None);
        scratch.write("mnt/notes.txt", "");
        fs::create_dir(scratch.path("mnt/drive")).unwrap();
        fs::rename(scratch.path("photos"), scratch.path("mnt/drive/2024")).unwrap();
        scratch.run(&["narrate", scanned]);
        fs::rename(scratch.path("mnt/drive"), scratch.path("away")).unwrap();
        if stays {
            scratch.write("mnt/drive/.DS_Store", "");
        }
        assert_mentions(&scratch.messages(0, &["forget", "--missing"]), &["kept 4 files", "Forgot 0 files"]);
        assert_mentions(&fs::read_to_string(scratch.path("library/settings.json")).unwrap(), &[scanned]);
        assert_mentions(&scratch.messages(0, &["forget", "mnt/drive"]), &["Forgot 4 files"]);
    }
}

#[test]
fn a_forgotten_photo_leaves_nothing_that_was_made_from_its_picture() {
    let scratch = Scratch::with_sample();
    scratch.run(&["export", "html", "Lisbon, May 2024", "--output", "site"]);
    scratch.run(&["enrich", "--seed", "trip/photos"]);
    let photo = scratch.listed("IMG_0005.jpg")["id"].as_str().unwrap().rsplit(':').next().unwrap().to_owned();
    let key = u128::from_str_radix(&photo, 16).unwrap().to_le_bytes();
    let traces = || {
        let [pictures, looks] =
            ["pictures", "looks"].map(|part| super::files(&scratch.path("library/cache").join(part)));
        let pictured = pictures.keys().filter(|path| path.to_str().unwrap().contains(&photo)).count();
        (pictured, pictures.len() - pictured, looks.values().any(|bytes| bytes.windows(16).any(|window| window == key)))
    };
    assert_eq!(traces(), (2, 62, true));
    scratch.run(&["forget", "trip/photos/IMG_0005.jpg"]);
    assert_eq!(traces(), (0, 62, false));
}

#[test]
fn other_users_cannot_read_a_library() {
    let is_private = |path: PathBuf| fs::metadata(path).unwrap().permissions().mode() & 0o077 == 0;
    let open_up = |path: PathBuf| fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    let scratch = Scratch::with_sample();
    assert!(is_private(scratch.path("library")));
    // The first format left a library as the umask made it.
    scratch.write("library/format", "1\n");
    open_up(scratch.path("library"));
    scratch.run(&["narrate"]);
    assert!(is_private(scratch.path("library")));
    // A folder that holds other things too stays as its owner has it.
    open_up(scratch.path("trip"));
    scratch.run(&["narrate", "trip/photos", "--library", "trip"]);
    scratch.run(&["correct", "rename", "IMG_0005.jpg", "Sardines", "--library", "trip"]);
    assert!(!is_private(scratch.path("trip")));
    for entry in ["graph", "cache", "settings.json", "corrections.json"] {
        assert!(is_private(scratch.path("trip").join(entry)), "{entry}");
    }
}

#[test]
fn the_sidecar_of_a_private_photo_is_private() {
    let scratch = Scratch::with_sample();
    let mode = |name: &str| fs::metadata(scratch.path(name)).unwrap().permissions().mode() & 0o044;
    fs::set_permissions(scratch.path("trip/photos/IMG_0005.jpg"), fs::Permissions::from_mode(0o600)).unwrap();
    scratch.run(&["export", "xmp"]);
    for photo in ["trip/photos/IMG_0005.jpg", "trip/photos/IMG_0006.jpg"] {
        assert_eq!(mode(&format!("{photo}.xmp")), mode(photo));
    }
}

//! A scan takes only the owner's photos, and an export writes nothing in another program's store.

use super::contents;
use crate::support::{ROME, Scratch, assert_mentions, at};
use photolore::sample::Jpeg;
use std::{collections::BTreeSet, fs, os::unix::fs::symlink, path::Path};

/// Writes files below `photos/`: a photo for each `.jpg`, and otherwise an empty file.
fn fill(scratch: &Scratch, names: &[&str]) {
    for name in names.iter().map(|name| format!("photos/{name}")) {
        if name.ends_with(".jpg") {
            scratch.photo(&name, Jpeg { position: Some(ROME), ..at("2024-05-17T20:10:00") });
        } else {
            scratch.write(&name, "");
        }
    }
}

#[track_caller]
fn assert_listed(scratch: &Scratch, names: &[&str]) {
    let root = scratch.path("photos");
    let listed = scratch.json(&["photos"]);
    let paths = listed.as_array().unwrap().iter().map(|photo| Path::new(photo["path"].as_str().unwrap()));
    let paths: BTreeSet<_> = paths.map(|path| path.strip_prefix(&root).unwrap().to_str().unwrap()).collect();
    assert_eq!(paths, BTreeSet::from_iter(names.iter().copied()));
}

#[test]
fn stores_give_their_originals_and_get_no_sidecars() {
    let own = ["2024/a.jpg", "Bin/a.jpg", "server/mine/a.jpg", "session/Capture/a.jpg", "thumbs/a.jpg", "cache/a.jpg"];
    let stored = [
        "Photos Library.photoslibrary/originals/0/a.jpg",
        "Old.aplibrary/Masters/2011/a.jpg",
        "iPhoto Library/Originals/2008/a.jpg",
        "One.cocatalog/Originals/a.jpg",
        "Lightroom Library.lrlibrary/0f/originals/2020/a.jpg",
        "server/library/admin/a.jpg",
        "server/upload/0f/a.jpg",
    ];
    let others = [
        "Photos Library.photoslibrary/resources/derivatives/masters/a.jpg",
        "Photos Library.photoslibrary/scopes/cloudsharing/a.jpg",
        "Photos Library.photoslibrary/cover.jpg",
        "Old.aplibrary/Previews/a.jpg",
        "iPhoto Library/AlbumData.xml",
        "iPhoto Library/Data/2008/a.jpg",
        "One.cocatalog/Cache/a.jpg",
        "Lightroom Library.lrlibrary/0f/previews/a.jpg",
        "Catalog Previews.lrdata/0/a.jpg",
        "server/thumbs/0f/a.jpg",
        "server/profile/0f/a.jpg",
        "session/s.cosessiondb",
        "session/Trash/a.jpg",
        "session/Capture/CaptureOne/Cache/a.jpg",
        "2024/.dtrash/files/a.jpg",
        "2024/.trashed-1700000000-a.jpg",
        "2024/SYNOPHOTO_THUMB_XL.jpg",
        "chat/.nomedia",
        "chat/Sent/a.jpg",
        "built/CACHEDIR.TAG",
        "built/a.jpg",
        "other library/format",
        "other library/graph/CURRENT",
        "other library/cache/pictures/a.jpg",
        "Takeout/Google Fotos/Papierkorb/a.jpg",
        "iCloud Photos/Recently Deleted/a.jpg",
    ];
    let scratch = Scratch::new();
    fill(&scratch, &[&own[..], &stored, &others].concat());
    assert_mentions(&scratch.messages(0, &["narrate", "photos"]), &["of other programs", "marked", "deleted"]);
    assert_listed(&scratch, &[&own[..], &stored].concat());

    assert_mentions(&scratch.messages(0, &["export", "xmp"]), &["photoslibrary belongs to another program"]);
    let written = contents(&scratch.path("photos")).into_keys().filter(|path| path.extension() == Some("xmp".as_ref()));
    let described: BTreeSet<_> = written.map(|path| path.with_extension("")).collect();
    assert_eq!(described, BTreeSet::from(own.map(Into::into)));
}

#[test]
fn a_link_into_a_store_gets_no_sidecars_either() {
    let scratch = Scratch::new();
    scratch.photo("A.photoslibrary/originals/a.jpg", Jpeg { position: Some(ROME), ..at("2024-05-17T20:10:00") });
    fs::create_dir(scratch.path("photos")).unwrap();
    symlink(scratch.path("A.photoslibrary/originals"), scratch.path("photos/apple")).unwrap();
    scratch.run(&["narrate", "photos"]);
    assert_mentions(&scratch.messages(0, &["export", "xmp"]), &["Sidecars: 1 skipped."]);
}

#[test]
fn a_marked_folder_is_read_if_it_is_named() {
    let scratch = Scratch::new();
    fill(&scratch, &["a.jpg", "chat/.nomedia", "chat/b.jpg", "chat/Kept/c.jpg"]);
    scratch.run(&["narrate", "photos/chat/Kept", "photos"]);
    assert_listed(&scratch, &["a.jpg", "chat/Kept/c.jpg"]);
    scratch.run(&["scan", "photos"]);
    assert_listed(&scratch, &["a.jpg", "chat/Kept/c.jpg"]);
}

#[test]
fn takeouts_trash_is_known_by_its_json_in_any_folder() {
    let scratch = Scratch::new();
    fill(&scratch, &["Ruslakarfa/a.jpg", "Album/b.jpg", "Album/b-edited.jpg", "Album/c.jpg"]);
    let mark = |name: &str, trashed: bool| {
        scratch.write(&format!("photos/{name}.json"), format!(r#"{{"trashed": {trashed}}}"#))
    };
    mark("Ruslakarfa/a.jpg.supplemental-metadata", true);
    mark("Album/b.jpg", true);
    mark("Album/c.jpg", false);
    assert_mentions(&scratch.messages(0, &["narrate", "photos"]), &["3 deleted"]);
    assert_listed(&scratch, &["Album/c.jpg"]);
    // A later export is unpacked over the first.
    mark("Album/b.jpg", false);
    mark("Album/c.jpg", true);
    scratch.run(&["narrate"]);
    assert_listed(&scratch, &["Album/b.jpg", "Album/b-edited.jpg"]);
}

#[test]
fn a_library_drops_what_turns_out_not_to_be_the_owners_and_an_undo_cleans_up() {
    let scratch = Scratch::new();
    fill(&scratch, &["a.jpg", "gone/b.jpg", "chat/c.jpg", "iPhoto/Originals/d.jpg", "iPhoto/Data/e.jpg"]);
    scratch.run(&["narrate", "photos"]);
    assert_mentions(&scratch.messages(0, &["export", "xmp"]), &["5 created"]);
    fs::remove_file(scratch.path("library/sidecar-folders")).unwrap();
    fill(&scratch, &["chat/.nomedia", "iPhoto/AlbumData.xml"]);
    fs::remove_file(scratch.path("photos/gone/b.jpg")).unwrap();
    scratch.run(&["narrate"]);
    // A file that is merely missing stays.
    assert_listed(&scratch, &["a.jpg", "gone/b.jpg", "iPhoto/Originals/d.jpg"]);
    assert_mentions(&scratch.messages(0, &["export", "xmp", "--undo"]), &["Sidecars: 5 removed."]);
}

#[test]
fn a_table_leaves_out_what_its_paths_show_to_be_previews_or_trash() {
    let scratch = Scratch::new();
    let own = ["a.jpg", "A.photoslibrary/originals/b.jpg"];
    let others = ["A.photoslibrary/resources/derivatives/c.jpg", "Takeout/Google Photos/Bin/d.jpg"];
    let rows = own.iter().chain(&others).map(|name| format!("{name},2024:05:17 20:10:00\n"));
    scratch.write("photos/table.csv", format!("SourceFile,DateTimeOriginal\n{}", rows.collect::<String>()));
    scratch.run(&["scan", "photos/table.csv"]);
    assert_listed(&scratch, &own);
}

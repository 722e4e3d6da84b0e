//! Nothing is lost to a kill, a full disk or a second command, and no input crashes the program.

mod disks;
mod format;
mod kills;
mod limits;
mod mutants;
mod recovery;

use crate::support::{Scratch, graphs::assert_same};
use itertools::Itertools;
use std::{
    collections::BTreeMap,
    fs, io,
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::Command,
};

const SCAN: &[&str] = &["scan", "trip/photos"];
const NARRATE: &[&str] =
    &["narrate", "trip/photos", "--domain", "vacation", "--context", "trip/map.osm", "--context", "trip/calendar.ics"];
const RENAME: &[&str] = &["correct", "rename", "IMG_0010.jpg", "Up the towers"];
const RECLASS: &[&str] = &["correct", "class", "IMG_0016.jpg", "Shopping"];
const IMPORT: &[&str] = &["import", "backup.nq"];
/// The first writes beside the photos, and the others in `out/`.
const EXPORTS: [&[&str]; 8] = [
    &["export", "xmp"],
    &["export", "rdf", "-o", "out/graph.nq"],
    &["export", "owl", "-o", "out/story.ttl"],
    &["export", "csv", "-o", "out/photos.csv"],
    &["export", "ics", "-o", "out/events.ics"],
    &["export", "geojson", "-o", "out/events.geojson"],
    &["export", "folders", "-o", "out/folders", "--copy"],
    &["export", "html", "IMG_0010.jpg", "-o", "out/site"],
];
const LINKS: &[&str] = &["export", "folders", "-o", "out/links"];

/// Files by their paths.
type Files = BTreeMap<PathBuf, Vec<u8>>;

/// The sample's files, with no library yet.
fn untold() -> Scratch {
    let scratch = Scratch::new();
    photolore::sample::write_trip(&scratch.path("trip")).unwrap();
    scratch
}

/// The sample told and corrected once, with a sidecar and an earlier export that must not be damaged.
fn corrected() -> Scratch {
    let scratch = untold();
    scratch.write(
        "trip/photos/IMG_0003.jpg.xmp",
        sidecar("<dc:subject><rdf:Bag><rdf:li>mine</rdf:li></rdf:Bag></dc:subject>"),
    );
    scratch.write("out/graph.nq", "# an earlier export\n");
    scratch.run(NARRATE);
    scratch.run(RENAME);
    scratch
}

/// The backup of the corrected sample, with no library.
fn backed_up() -> Scratch {
    let scratch = corrected();
    scratch.run(&["export", "rdf", "-o", "backup.nq"]);
    fs::remove_dir_all(scratch.path("library")).unwrap();
    scratch
}

fn sidecar(properties: &str) -> String {
    format!(
        r#"<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:exif="http://ns.adobe.com/exif/1.0/">
{properties}</rdf:Description></rdf:RDF></x:xmpmeta>"#
    )
}

fn files(folder: &Path) -> Files {
    let paths = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| if path.is_dir() { files(&path) } else { [(path.clone(), fs::read(path).unwrap())].into() })
        .collect()
}

/// The photos, their sidecars and the exports.
fn outside(scratch: &Scratch) -> Files {
    files(&scratch.path("trip")).into_iter().chain(files(&scratch.path("out"))).collect()
}

/// Puts the scratch folder back as it was. Files that are the same are not touched, so a scan finds them unchanged.
fn restore(scratch: &Scratch, saved: &Files) {
    for folder in ["library", "out"] {
        fs::remove_dir_all(scratch.path(folder)).ok();
    }
    let now = files(&scratch.path(""));
    now.keys().filter(|path| !saved.contains_key(*path)).for_each(|path| fs::remove_file(path).unwrap());
    for (path, bytes) in saved.iter().filter(|(path, bytes)| now.get(*path) != Some(bytes)) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
}

#[track_caller]
fn graph(scratch: &Scratch) -> Vec<String> {
    scratch.graph("library")
}

#[track_caller]
fn assert_graph(scratch: &Scratch, expected: &[String], case: &str) {
    assert_same(&graph(scratch), expected, case);
}

/// The library can be read, unless the command never got as far as making it.
#[track_caller]
fn assert_opens(scratch: &Scratch, case: &str) {
    let output = scratch.output(&["photos"]);
    let messages = String::from_utf8_lossy(&output.stderr);
    let is_unborn = !scratch.path("library/format").exists() && messages.contains("there is none yet");
    assert!(output.status.success() || is_unborn, "{case}: {messages}");
}

/// Each file is as it was before an export or as it is after one, but for one scratch file to a folder.
#[track_caller]
fn assert_whole(now: &Files, before: &Files, after: &Files, case: &str) {
    let is_known = |path: &PathBuf| before.contains_key(path) || after.contains_key(path);
    let (known, strays): (Vec<_>, Vec<_>) = now.iter().partition(|(path, _)| is_known(path));
    for (path, bytes) in known {
        assert!([before, after].iter().any(|files| files.get(path) == Some(bytes)), "{case}: {path:?} is half written");
    }
    assert!(before.keys().all(|path| now.contains_key(path) || !after.contains_key(path)), "{case}: a file is gone");
    let strays = strays.into_iter().map(|(path, _)| path).collect_vec();
    let are_hidden = strays.iter().all(|path| path.file_name().unwrap().as_encoded_bytes().starts_with(b"."));
    assert!(are_hidden && strays.iter().map(|path| path.parent()).all_unique(), "{case}: {strays:?}");
}

/// The command, after a call that prepares its process and returns 0.
fn prepared(scratch: &Scratch, arguments: &[&str], prepare: impl Fn() -> i32 + Send + Sync + 'static) -> Command {
    let mut command = scratch.command(arguments);
    // SAFETY: the callers make only system calls, which are safe between fork and exec.
    unsafe { command.pre_exec(move || if prepare() == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }) };
    command
}

fn at_most(amount: u64) -> libc::rlimit {
    libc::rlimit { rlim_cur: amount, rlim_max: amount }
}

/// Runs a command with 1.5 GB of memory and a minute of processor time. It must end in order; returns whether it
/// succeeded, and its messages.
#[track_caller]
fn run_capped(scratch: &Scratch, arguments: &[&str], case: &str) -> (bool, String) {
    // SAFETY: each call is given a valid limit.
    let cap = || unsafe {
        libc::setrlimit(libc::RLIMIT_DATA, &at_most(1500 << 20)) | libc::setrlimit(libc::RLIMIT_CPU, &at_most(60))
    };
    // What is only reserved counts too: the stacks of threads, and the allocator's first gigabyte.
    let modest = [("RAYON_NUM_THREADS", "2"), ("MIMALLOC_ARENA_RESERVE", "64MiB")];
    let output = prepared(scratch, arguments, cap).envs(modest).output().unwrap();
    let messages = String::from_utf8_lossy(&output.stderr).into_owned();
    let is_orderly = matches!(output.status.code(), Some(0 | 1)) && !messages.contains("panicked");
    assert!(is_orderly, "{case}: {}: {messages}", output.status);
    (output.status.success(), messages)
}

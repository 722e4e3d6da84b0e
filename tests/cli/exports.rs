//! Other formats, other programs, and the shell.

mod backup;
mod files;
mod publish;
mod referees;
mod repeated;
mod secrets;
mod shell;
mod story;
mod xmp;

use crate::support::{Scratch, at, files as text, north};
use photolore::sample::Jpeg;
use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

/// A label that means something to a shell, a path, XML, Markdown, iCalendar and a spreadsheet.
const AWKWARD: &str = "=A/B|C: <b>*é*</b> & \"d\"; e\\f, g?";

/// Every file below a folder, by its relative path.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = PathBuf::from(entry.file_name());
        if entry.path().is_dir() {
            files.extend(contents(&entry.path()).into_iter().map(|(inner, bytes)| (name.join(inner), bytes)));
        } else if name != Path::new(".photolore-tree.json") {
            files.insert(name, fs::read(entry.path()).unwrap());
        }
    }
    files
}

fn read(scratch: &Scratch, name: &str) -> String {
    fs::read_to_string(scratch.path(name)).unwrap()
}

/// What another program prints when it runs in the scratch folder. It must have no complaint.
#[track_caller]
fn tool(scratch: &Scratch, program: &str, arguments: &[&str]) -> String {
    let output = Command::new(program).args(arguments).current_dir(scratch.path("")).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// A dinner in `photos/`. Of a phone's `p0.jpg` to `p4.jpg` the middle one has no position, and a camera's `c0.jpg` to
/// `c2.jpg` have no zone and a clock that the user has put forward by an hour.
fn dinner() -> Scratch {
    let scratch = Scratch::new();
    for step in 0..5 {
        let (offset, position) = (Some("+02:00"), (step != 2).then(|| north(f64::from(step))));
        let phone = Jpeg { offset, position, exposure: Some(5.0), ..at(&format!("2024-05-17T20:1{step}:00")) };
        scratch.photo(&format!("photos/p{step}.jpg"), phone);
    }
    for step in 0..3 {
        let camera = Jpeg { model: Some("Reflex"), exposure: Some(5.0), ..at(&format!("2024-05-17T19:1{step}:30")) };
        scratch.photo(&format!("photos/c{step}.jpg"), camera);
    }
    scratch.write("map.osm", text::map(&[(north(0.0), "amenity=restaurant|name=Da Enzo")]));
    scratch.narrate("vacation", &["map.osm"]);
    scratch.run(&["correct", "offset", "Reflex", "+1:00:00"]);
    scratch
}

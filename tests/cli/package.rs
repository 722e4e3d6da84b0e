//! The archive and the wheel.

use crate::support::{Scratch, assert_mentions};
use std::{fs, path::Path, process::Command};

#[test]
#[ignore = "needs Python with venv"]
fn both_packages_run_with_nothing_else_at_hand_and_carry_the_licences() {
    let scratch = Scratch::new();
    let run = |command: &mut Command| {
        let output = command.current_dir(scratch.path("")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    let pack = Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts/pack.py");
    let made = run(Command::new("python3").arg(pack).args([env!("CARGO_BIN_EXE_photolore"), "dist"]));
    let (archive, wheel) = made.trim().split_once('\n').unwrap();
    run(Command::new("tar").args(["-xf", archive, "--strip-components=1"]));
    run(Command::new("python3").args(["-m", "venv", "venv"]));
    run(Command::new(scratch.path("venv/bin/pip")).args(["install", "--no-index", wheel]));
    for (number, program) in ["photolore", "venv/bin/photolore"].into_iter().enumerate() {
        let bare = |arguments: &[&str]| run(Command::new(scratch.path(program)).env_clear().args(arguments));
        let (trip, library) = (format!("trip{number}"), format!("library{number}"));
        bare(&["sample", &trip]);
        assert_mentions(&bare(&["narrate", &trip, "--domain", "vacation", "--library", &library]), &["Lisbon"]);
    }
    let notice = fs::read_to_string(scratch.path("NOTICE")).unwrap();
    assert_mentions(&notice, &["horned-owl", "GNU LESSER GENERAL PUBLIC LICENSE", "LevelDB Authors", "GeoNames"]);
    let listed = run(Command::new(scratch.path("venv/bin/pip")).args(["show", "--files", "photolore"]));
    assert_mentions(&listed, &["licenses/NOTICE", "licenses/LICENSE-MIT", "licenses/LICENSE-APACHE"]);
}

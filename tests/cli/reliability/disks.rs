//! Disks that are full, and folders that cannot be written.

use super::*;
use crate::support::{assert_mentions, skip};
use std::{os::unix::fs::PermissionsExt, process::Output};

/// Runs a command in which no file can grow past a size, as on a disk that fills up at that moment.
fn run_cramped(scratch: &Scratch, arguments: &[&str], bytes: u64) -> Output {
    // SAFETY: plain system calls. With the signal ignored, a write past the limit fails.
    let cramp = move || unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        libc::setrlimit(libc::RLIMIT_FSIZE, &at_most(bytes))
    };
    prepared(scratch, arguments, cramp).output().unwrap()
}

/// Whether a command failed. If so, it must have named the cause.
#[track_caller]
fn fails_with(output: &Output, cause: &str, case: &str) -> bool {
    let messages = String::from_utf8_lossy(&output.stderr);
    let is_clear = output.status.code() == Some(1) && messages.contains(cause);
    assert!(output.status.success() || is_clear, "{case}: {}: {messages}", output.status);
    is_clear
}

#[test]
fn a_shell_that_allows_few_open_files_is_no_hindrance() {
    // SAFETY: a plain system call. Below the hard limit, a process may raise its own.
    let few = || unsafe { libc::setrlimit(libc::RLIMIT_NOFILE, &libc::rlimit { rlim_cur: 24, rlim_max: 1024 }) };
    let scratch = untold();
    let output = prepared(&scratch, NARRATE, few).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

const SIZES: [u64; 7] = [0, 300, 10_000, 70_000, 100_000, 200_000, 500_000];

#[test]
fn a_full_disk_fails_a_narration_or_an_import_and_the_next_completes_it() {
    for (scratch, arguments) in [(untold(), NARRATE), (backed_up(), IMPORT)] {
        let start = files(&scratch.path(""));
        scratch.run(arguments);
        let (expected, mut failures) = (graph(&scratch), 0);
        for bytes in SIZES {
            let case = format!("{} with files of {bytes} bytes", arguments[0]);
            restore(&scratch, &start);
            failures += usize::from(fails_with(&run_cramped(&scratch, arguments, bytes), "File too large", &case));
            assert_opens(&scratch, &case);
            scratch.run(arguments);
            assert_graph(&scratch, &expected, &case);
        }
        assert!(failures >= 4, "{arguments:?}");
    }
}

#[test]
fn a_full_disk_loses_no_correction_and_can_still_be_read() {
    let scratch = corrected();
    let (start, before) = (files(&scratch.path("")), graph(&scratch));
    scratch.run(RECLASS);
    let after = graph(&scratch);
    for bytes in SIZES {
        let case = format!("files of {bytes} bytes");
        restore(&scratch, &start);
        let has_failed = fails_with(&run_cramped(&scratch, RECLASS, bytes), "File too large", &case);
        let events = run_cramped(&scratch, &["events"], 0);
        assert_mentions(&String::from_utf8_lossy(&events.stdout), &["Up the towers"]);
        let is_made = scratch.run(&["correct", "list"]).to_lowercase().contains("shopping");
        assert!(if has_failed { bytes > 0 || !is_made } else { is_made && bytes > 0 }, "{case}");
        scratch.run(&["narrate"]);
        assert_graph(&scratch, if is_made { &after } else { &before }, &case);
    }
}

#[test]
fn a_full_disk_leaves_exports_whole() {
    let scratch = corrected();
    let (start, before) = (files(&scratch.path("")), outside(&scratch));
    for arguments in EXPORTS {
        scratch.run(arguments);
        let after = outside(&scratch);
        restore(&scratch, &start);
        let case = format!("{arguments:?}");
        assert!(fails_with(&run_cramped(&scratch, arguments, 300), "File too large", &case), "{case}");
        assert_whole(&outside(&scratch), &before, &after, &case);
        scratch.run(arguments);
        assert!(outside(&scratch) == after, "{case}");
        restore(&scratch, &start);
    }
}

/// A small file system, for as long as the value lives.
struct Mount(PathBuf);

impl Mount {
    fn set(&self, options: &str) -> bool {
        Command::new("mount")
            .args(["-t", "tmpfs", "-o", options, "tmpfs"])
            .arg(&self.0)
            .output()
            .is_ok_and(|run| run.status.success())
    }
}

impl Drop for Mount {
    fn drop(&mut self) {
        Command::new("umount").arg(&self.0).output().ok();
    }
}

#[test]
#[ignore = "needs the right to mount a tmpfs"]
fn a_library_survives_a_file_system_that_is_really_full() {
    let scratch = untold();
    scratch.run(NARRATE);
    let expected = graph(&scratch);
    for kilobytes in [16, 100, 300, 600, 1000] {
        let (disk, case) = (Mount(scratch.path("library")), format!("a disk of {kilobytes} kB"));
        if !disk.set(&format!("size={kilobytes}k")) {
            return skip("no tmpfs can be mounted");
        }
        let has_failed = fails_with(&scratch.output(NARRATE), "No space left", &case);
        assert!(has_failed || kilobytes > 300, "{case}");
        assert_opens(&scratch, &case);
        assert!(disk.set("remount,size=500m"));
        scratch.run(NARRATE);
        assert_graph(&scratch, &expected, &case);
    }
}

fn set_writable(path: &Path, is_writable: bool) {
    fs::set_permissions(path, fs::Permissions::from_mode(if is_writable { 0o755 } else { 0o555 })).unwrap();
    for entry in fs::read_dir(path).into_iter().flatten() {
        set_writable(&entry.unwrap().path(), is_writable);
    }
}

/// Runs a command that must heed permissions, even for root.
fn run_modestly(scratch: &Scratch, arguments: &[&str]) -> Output {
    let give_up_override = || {
        // SAFETY: plain system calls. Capability 1 is CAP_DAC_OVERRIDE.
        #[cfg(target_os = "linux")]
        if unsafe { libc::geteuid() } == 0 {
            return unsafe { libc::prctl(libc::PR_CAPBSET_DROP, 1, 0, 0, 0) };
        }
        0
    };
    prepared(scratch, arguments, give_up_override).output().unwrap()
}

#[test]
fn a_read_only_library_can_be_read_and_refuses_changes() {
    let scratch = corrected();
    let before = files(&scratch.path("library"));
    set_writable(&scratch.path("library"), false);
    let reading: [&[&str]; 5] =
        [&["events"], &["photos"], &["query", "meals"], &["explain", "IMG_0010.jpg"], EXPORTS[1]];
    let read = reading.map(|arguments| run_modestly(&scratch, arguments));
    let written = [SCAN, NARRATE, RECLASS].map(|arguments| run_modestly(&scratch, arguments));
    set_writable(&scratch.path("library"), true);
    assert!(read.iter().all(|output| output.status.success()), "{read:?}");
    assert!(written.iter().all(|output| fails_with(output, "Permission denied", "a change")));
    assert!(files(&scratch.path("library")) == before);
}

#[test]
fn read_only_photos_are_told_and_get_no_sidecars() {
    let scratch = untold();
    let before = outside(&scratch);
    set_writable(&scratch.path("trip"), false);
    let [told, exported] = [NARRATE, EXPORTS[0]].map(|arguments| run_modestly(&scratch, arguments));
    set_writable(&scratch.path("trip"), true);
    assert!(told.status.success(), "{told:?}");
    assert!(fails_with(&exported, "Permission denied", "sidecars"));
    assert!(outside(&scratch) == before);
}

#[test]
fn a_read_only_folder_gets_no_export() {
    let scratch = corrected();
    let before = outside(&scratch);
    let set_mode = |mode| fs::set_permissions(scratch.path("out"), fs::Permissions::from_mode(mode)).unwrap();
    set_mode(0o555);
    let outputs = EXPORTS[1..].iter().chain([&LINKS]).map(|arguments| run_modestly(&scratch, arguments)).collect_vec();
    set_mode(0o755);
    assert!(outputs.iter().all(|output| fails_with(output, "Permission denied", "an export")), "{outputs:?}");
    assert!(outside(&scratch) == before);
}

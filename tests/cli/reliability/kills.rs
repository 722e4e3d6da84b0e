//! Commands that are killed, interrupted or run at once.

use super::*;
use crate::support::assert_mentions;
use fastrand::Rng;
use libc::{SIGINT, SIGKILL};
use std::{
    os::unix::process::ExitStatusExt,
    process::Stdio,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

/// A command that is stopped again and again, each time from the same start.
struct Victim<'a> {
    scratch: &'a Scratch,
    arguments: &'a [&'a str],
    start: Files,
    /// How long the command takes.
    span: Duration,
    random: Rng,
    /// Those that are yet to stop it, the last first.
    signals: Vec<i32>,
}

impl<'a> Victim<'a> {
    /// Runs the command once to its end. After the kills, whose number `PHOTOLORE_KILLS` replaces, come a fifth as many
    /// presses of Ctrl-C.
    fn new(scratch: &'a Scratch, arguments: &'a [&'a str], kills: usize) -> Self {
        let (start, began) = (files(&scratch.path("")), Instant::now());
        scratch.run(arguments);
        let kills = std::env::var("PHOTOLORE_KILLS").map_or(kills, |kills| kills.parse().unwrap());
        let signals = [vec![SIGINT; kills / 5], vec![SIGKILL; kills]].concat();
        Self { scratch, arguments, start, span: began.elapsed(), random: Rng::with_seed(12), signals }
    }

    /// Goes back to the start, unless there have been enough kills.
    fn restart(&self) -> bool {
        restore(self.scratch, &self.start);
        !self.signals.is_empty()
    }

    /// Starts the command and signals it at a random moment. Returns what it had printed, and names the case.
    fn kill(&mut self) -> (String, String) {
        // SAFETY: a plain system call. A shell starts its background jobs deaf to Ctrl-C.
        let listen = || i32::from(unsafe { libc::signal(SIGINT, libc::SIG_DFL) } == libc::SIG_ERR);
        let mut command = prepared(self.scratch, self.arguments, listen);
        let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (moment, signal) = (self.span.mul_f64(self.random.f64()), *self.signals.last().unwrap_or(&SIGKILL));
        std::thread::sleep(moment);
        // SAFETY: the child has not been waited for, so the number is still its own.
        unsafe { libc::kill(child.id().cast_signed(), signal) };
        let output = child.wait_with_output().unwrap();
        let case = format!("{:?} with signal {signal} after {moment:?}", self.arguments);
        if output.status.success() {
            // It was too late, and does not count.
            self.span = self.span.mul_f64(0.9);
        } else {
            assert_eq!(output.status.signal(), Some(signal), "{case}: {}", String::from_utf8_lossy(&output.stderr));
            self.signals.pop();
            self.span = self.span.mul_f64(1.02);
        }
        (String::from_utf8_lossy(&output.stdout).into_owned(), case)
    }
}

/// The library's files, apart from those that RocksDB numbers and clears away itself.
fn litter(scratch: &Scratch) -> Vec<PathBuf> {
    let is_numbered = |path: &PathBuf| {
        let name = path.file_name().unwrap().to_string_lossy();
        let is_rotated = ["LOG.old.", "MANIFEST-", "OPTIONS-"].iter().any(|start| name.starts_with(start));
        path.parent().unwrap().ends_with("graph") && (is_rotated || name.starts_with(char::is_numeric))
    };
    files(&scratch.path("library")).into_keys().filter(|path| !is_numbered(path)).collect()
}

/// Kills a command up to three times running, and then lets it finish.
fn survives(scratch: &Scratch, arguments: &[&str], kills: usize) {
    let mut victim = Victim::new(scratch, arguments, kills);
    let (expected, tidy) = (graph(scratch), litter(scratch));
    while victim.restart() {
        let mut cases = Vec::new();
        for _ in 0..victim.random.usize(1..=3) {
            cases.push(victim.kill().1);
            assert_opens(scratch, &cases.join(", then "));
        }
        scratch.run(arguments);
        assert_graph(scratch, &expected, &cases.join(", then "));
        let strays = litter(scratch).into_iter().filter(|path| !tidy.contains(path)).collect_vec();
        assert!(strays.is_empty(), "{cases:?}: {strays:?}");
        let is_log = |path: &PathBuf| path.to_string_lossy().contains("/LOG");
        assert!(files(&scratch.path("library")).into_keys().filter(is_log).count() <= 3, "{cases:?}");
    }
}

#[test]
fn a_killed_scan_is_completed_by_the_next() {
    survives(&untold(), SCAN, 30);
}

#[test]
fn a_killed_narration_is_completed_by_the_next() {
    survives(&untold(), NARRATE, 25);
}

#[test]
fn a_killed_retelling_leaves_nothing_of_the_old_story() {
    let scratch = corrected();
    let map = fs::read_to_string(scratch.path("trip/map.osm")).unwrap();
    scratch.write("trip/map.osm", map.replace("Farol", "Porto").replace("\"cafe\"", "\"bar\""));
    scratch.photo("trip/photos/late.jpg", crate::support::at("2024-05-18T16:40:00"));
    survives(&scratch, &["narrate"], 25);
}

#[test]
fn a_killed_run_of_many_batches_is_completed_by_the_next() {
    let scratch = Scratch::new();
    scratch.run(&["sample", "life", "--photos", "3000", "--years", "2"]);
    scratch.run(&["narrate", "life/photos/2023.csv"]);
    // The map replaces the old year's story while the new year's is loaded.
    survives(&scratch, &["narrate", "life/photos/2024.csv", "--context", "life/map.osm"], 5);
}

#[test]
fn a_killed_import_is_completed_by_the_next() {
    let scratch = backed_up();
    survives(&scratch, IMPORT, 20);
    scratch.run(IMPORT);
    // As after a kill in its last moment.
    scratch.run(IMPORT);
    assert!(
        scratch.run(&["export", "rdf", "--format", "nq"]).as_bytes() == fs::read(scratch.path("backup.nq")).unwrap()
    );
}

#[test]
fn a_killed_correction_is_made_wholly_or_not_at_all() {
    let scratch = corrected();
    let before = graph(&scratch);
    let mut victim = Victim::new(&scratch, RECLASS, 20);
    let after = graph(&scratch);
    assert_ne!(before, after);
    while victim.restart() {
        let (printed, case) = victim.kill();
        assert_opens(&scratch, &case);
        let list = scratch.run(&["correct", "list"]).to_lowercase();
        assert_mentions(&list, &["up the towers"]);
        let is_made = list.contains("shopping");
        assert!(is_made || printed.is_empty(), "{case}: it was acknowledged with {printed}");
        scratch.run(&["narrate"]);
        assert_graph(&scratch, if is_made { &after } else { &before }, &case);
    }
}

/// Kills an export up to three times running, and then lets it finish.
fn leaves_whole_files(scratch: &Scratch, arguments: &[&str]) {
    let before = outside(scratch);
    let mut victim = Victim::new(scratch, arguments, 15);
    let (after, tidy) = (outside(scratch), litter(scratch));
    assert_ne!(before, after);
    // A site that is complete is not written again.
    let is_finished = || scratch.path("out/site/index.html").exists();
    while victim.restart() {
        for _ in (0..victim.random.usize(1..=3)).take_while(|_| !is_finished()) {
            let (_, case) = victim.kill();
            assert_whole(&outside(scratch), &before, &after, &case);
        }
        if !is_finished() {
            scratch.run(arguments);
        }
        let now = outside(scratch);
        assert!(now == after, "{arguments:?} left {:?}", now.keys().find(|path| now.get(*path) != after.get(*path)));
        assert_eq!(litter(scratch), tidy, "{arguments:?}");
    }
}

#[test]
fn a_killed_export_leaves_whole_files() {
    let scratch = corrected();
    EXPORTS.into_iter().chain([LINKS]).for_each(|arguments| leaves_whole_files(&scratch, arguments));
    scratch.run(EXPORTS[0]);
    leaves_whole_files(&scratch, &["export", "xmp", "--undo"]);
}

#[test]
fn a_killed_publication_changes_no_library_and_is_completed_by_the_next() {
    // A graph store that keeps each request's body under its address, unless that was cut short.
    let (server, graphs) = (tiny_http::Server::http("127.0.0.1:0").unwrap(), Arc::new(Mutex::new(Files::new())));
    let (address, stored) = (format!("http://{}/", server.server_addr()), graphs.clone());
    std::thread::spawn(move || {
        for mut request in server.incoming_requests() {
            let mut body = Vec::new();
            if request
                .as_reader()
                .read_to_end(&mut body)
                .is_ok_and(|size| size > 0 && request.body_length() == Some(size))
            {
                stored.lock().unwrap().insert(request.url().into(), body);
            }
            request.respond(tiny_http::Response::empty(204)).ok();
        }
    });
    let (scratch, arguments) = (corrected(), ["publish", address.as_str()]);
    let (mut victim, take) = (Victim::new(&scratch, &arguments, 15), || std::mem::take(&mut *graphs.lock().unwrap()));
    let after = take();
    assert_eq!(after.len(), 3);
    while victim.restart() {
        let (_, case) = victim.kill();
        assert_whole(&take(), &Files::new(), &after, &case);
        assert!(files(&scratch.path("")) == victim.start, "{case}");
        scratch.run(&arguments);
        assert!(take() == after, "{case}");
    }
}

#[test]
fn the_same_export_twice_at_once_is_whole() {
    let scratch = corrected();
    let start = files(&scratch.path(""));
    for arguments in EXPORTS.into_iter().chain([LINKS]) {
        scratch.run(arguments);
        let after = outside(&scratch);
        restore(&scratch, &start);
        let spawn = |()| scratch.command(arguments).stderr(Stdio::piped()).spawn().unwrap();
        for output in [(); 2].map(spawn).map(|child| child.wait_with_output().unwrap()) {
            let is_late = String::from_utf8_lossy(&output.stderr).contains("index.html is no part");
            assert!(output.status.success() || is_late, "{arguments:?}: {output:?}");
        }
        assert!(outside(&scratch) == after, "{arguments:?}");
        restore(&scratch, &start);
    }
}

#[test]
fn commands_at_once_take_turns() {
    let scratch = untold();
    let together = |commands: &[&[&str]]| {
        let start =
            |arguments: &&[&str]| scratch.command(arguments).stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
        for (child, arguments) in commands.iter().map(start).collect_vec().into_iter().zip(commands) {
            let output = child.unwrap().wait_with_output().unwrap();
            assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        }
    };
    together(&[NARRATE, SCAN, NARRATE]);
    let rename: &[&str] = &["correct", "rename", "IMG_0005.jpg", "Sardines"];
    together(&[RENAME, &["events"], RECLASS, &["narrate"], rename, &["query", "meals"], EXPORTS[0], EXPORTS[0]]);
    let raced = graph(&scratch);
    assert_mentions(&scratch.run(&["events"]), &["Up the towers", "Sardines"]);
    fs::remove_dir_all(scratch.path("library")).unwrap();
    for arguments in [NARRATE, RENAME, RECLASS, rename] {
        scratch.run(arguments);
    }
    // In which order the corrections were made is stated too, so only the photos and events are compared.
    let story = |lines: Vec<String>| lines.into_iter().filter(|line| !line.contains(":correction")).collect_vec();
    assert_eq!(story(graph(&scratch)), story(raced));
}

//! The exports that follow each run. Each is kept as it was typed, and is repeated as a process of its own.

use super::{commands::Session, output::printable};
use crate::{file, library::Progress};
use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::{
    env,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

const FILE: &str = "kept-exports.json";
/// Is set for a repeated command, which then sets off no others.
const IS_REPEATED: &str = "PHOTOLORE_IS_KEPT";

#[derive(PartialEq, Serialize, Deserialize)]
struct Kept {
    /// Where it was typed, since its paths may be relative.
    folder: PathBuf,
    arguments: Vec<String>,
}

impl Kept {
    /// This process's command, without the options that say where it is kept.
    fn current() -> Result<Self> {
        let mut typed = env::args_os().skip(1).map(|argument| argument.into_string().ok());
        let mut arguments = Vec::new();
        while let Some(argument) = typed.next() {
            match argument.context("a command can be kept only if it is all UTF-8")? {
                library if library == "--library" => drop(typed.next()),
                other if other == "--keep" || other.starts_with("--library=") => {}
                other => arguments.push(other),
            }
        }
        Ok(Self { folder: env::current_dir()?, arguments })
    }

    fn is(&self, command: &str) -> bool {
        self.arguments.iter().take(2).any(|argument| argument == command)
    }

    fn text(&self) -> String {
        printable(&shlex::try_join(self.arguments.iter().map(String::as_str)).unwrap_or_default())
    }
}

fn load(library: &Path) -> Result<Vec<Kept>> {
    file::load_json(&library.join(FILE))
}

/// After a command has succeeded: stops keeping those that it has undone, or keeps it.
pub fn note(session: &Session, undone: Option<&str>, keep: bool) -> Result<()> {
    let mut all = load(&session.folder)?;
    let is_changed = all.extract_if(.., |kept| undone.is_some_and(|command| kept.is(command))).count() > 0;
    if keep {
        let current = Kept::current()?;
        // Two forms of these would undo each other's work at every run.
        all.retain(|old| *old != current && !["xmp", "immich"].iter().any(|it| old.is(it) && current.is(it)));
        all.push(current);
        session.terminal.note("This is repeated after each run. `photolore kept` lists such commands.");
    }
    if keep || is_changed { file::save_json(&session.folder.join(FILE), &all) } else { Ok(()) }
}

pub fn list(session: &Session, remove: Option<usize>, out: &mut dyn Write) -> Result<()> {
    let mut all = load(&session.folder)?;
    if let Some(number) = remove {
        ensure!((1..=all.len()).contains(&number), "no kept export has the number {number}");
        all.remove(number - 1);
        file::save_json(&session.folder.join(FILE), &all)?;
    }
    if all.is_empty() {
        session.terminal.note("No export is kept current. Add --keep to one.");
    }
    for (number, kept) in (1..).zip(&all) {
        writeln!(out, "{number}  {}  (in {})", kept.text(), kept.folder.display())?;
    }
    Ok(())
}

/// Whether one of them also brings photos in, and so is worth repeating when no file has changed.
pub fn has_immich(library: &Path) -> bool {
    load(library).is_ok_and(|all| all.iter().any(|kept| kept.is("immich")))
}

/// Repeats them. What they warn of, and why one fails, become warnings.
pub fn repeat(library: &Path, progress: &dyn Progress) -> Result<()> {
    let all = if env::var_os(IS_REPEATED).is_some() { Vec::new() } else { load(library)? };
    for kept in all.iter().sorted_by_key(|kept| !kept.is("immich")) {
        progress.begin(&format!("Repeating `{}`", kept.text()), None);
        let mut command = Command::new(env::current_exe()?);
        command.args(&kept.arguments).current_dir(&kept.folder).stdin(Stdio::null()).stdout(Stdio::null());
        command.env("PHOTOLORE_LIBRARY", std::path::absolute(library)?).env(IS_REPEATED, "1");
        let said = command.output().map_or_else(
            |error| format!("error: {error}"),
            |output| String::from_utf8_lossy(&output.stderr).into_owned(),
        );
        for line in said.lines() {
            let problem = line.strip_prefix("warning: ").or(line.strip_prefix("error: "));
            problem.into_iter().for_each(|problem| progress.warn(&format!("`{}`: {problem}", kept.text())));
        }
    }
    Ok(())
}

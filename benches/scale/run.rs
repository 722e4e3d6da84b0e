//! Running and timing commands in a scratch folder.

use anyhow::{Context, Result, ensure};
use photolore::sample::{Form, Life, Recipe, Timing};
use std::{
    fs,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    time::Instant,
};

/// What one run used.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    /// In seconds.
    pub wall: f64,
    /// In seconds, on all cores.
    pub cpu: f64,
    /// The peak resident set, in bytes.
    pub memory: f64,
}

/// Runs the commands side by side. With `is_strict`, each must succeed.
pub fn timed(commands: &mut [Command], is_strict: bool) -> Result<Cost> {
    // Otherwise a command that syncs its files also waits for those that the benchmark has just written.
    // SAFETY: the call takes nothing and cannot fail.
    unsafe { libc::sync() };
    let start = Instant::now();
    let spawn = |command: &mut Command| {
        command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .with_context(|| format!("cannot run {:?}", command.get_program()))
    };
    let children: Vec<Child> = commands.iter_mut().map(spawn).collect::<Result<_>>()?;
    let mut cost = Cost::default();
    for (child, command) in children.iter().zip(commands) {
        // SAFETY: zeros are a valid `rusage`, and both pointers are to live locals.
        let (status, usage) = unsafe {
            let (mut status, mut usage) = (-1, std::mem::zeroed::<libc::rusage>());
            libc::wait4(child.id().cast_signed(), &mut status, 0, &mut usage);
            (status, usage)
        };
        ensure!(status == 0 || !is_strict, "{command:?} failed");
        cost.cpu += [usage.ru_utime, usage.ru_stime]
            .iter()
            .map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6)
            .sum::<f64>();
        cost.memory = cost.memory.max(usage.ru_maxrss as f64 * 1024.0);
    }
    Ok(Cost { wall: start.elapsed().as_secs_f64(), ..cost })
}

/// The fastest of some runs.
pub fn best(runs: usize, run: impl FnMut(usize) -> Result<Cost>) -> Result<Cost> {
    let costs: Vec<Cost> = (0..runs).map(run).collect::<Result<_>>()?;
    costs.into_iter().min_by(|a, b| a.wall.total_cmp(&b.wall)).context("no runs")
}

/// A generated library's files, in a folder that goes with it.
pub struct Album {
    pub life: Life,
    folder: tempfile::TempDir,
    form: Form,
}

impl Album {
    pub fn new(photos: usize, seed: u64, timing: &Option<Timing>, form: Form) -> Result<Self> {
        let life = Life::generate(&Recipe { photos, years: 15, seed, timing: timing.clone() });
        let folder = tempfile::tempdir()?;
        life.write(folder.path(), form)?;
        Ok(Self { life, folder, form })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The folder of JPEGs, or the tables.
    pub fn photos(&self) -> Result<Vec<PathBuf>> {
        if self.form == Form::Jpegs { Ok(vec![self.path("photos")]) } else { files(&self.path("photos")) }
    }

    pub fn command(&self, library: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_photolore"));
        command.current_dir(self.folder.path()).env("XDG_CONFIG_HOME", self.path("config"));
        command.args(arguments).args(["--library", library]);
        command
    }

    pub fn run(&self, library: &str, arguments: &[&str]) -> Result<Cost> {
        timed(&mut [self.command(library, arguments)], true)
    }

    /// Scans or narrates all the photos.
    pub fn ingest(&self, library: &str, verb: &str, contexts: &[&str]) -> Result<Cost> {
        let mut command = self.command(library, &[verb]);
        command.args(self.photos()?).args(contexts.iter().flat_map(|file| ["--context", file]));
        timed(&mut [command], true)
    }

    /// What a command prints.
    pub fn output(&self, library: &str, arguments: &[&str]) -> Result<Vec<u8>> {
        let output = self.command(library, arguments).output()?;
        ensure!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(output.stdout)
    }
}

/// Every file below a folder, sorted.
pub fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut all = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        all.extend(if path.is_dir() { files(&path)? } else { vec![path] });
    }
    all.sort();
    Ok(all)
}

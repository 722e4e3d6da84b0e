//! A scratch folder with a library, and made-up photos to put in it.

pub mod files;
pub mod graphs;
pub mod server;
#[path = "../../src/testing.rs"]
mod testing;

pub use testing::{shared, skip};

use photolore::{
    model::Position,
    sample::{self, Jpeg},
};
use serde_json::Value;
use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};

pub const ROME: Position = Position { latitude: 41.8933, longitude: 12.4829 };
pub const LONDON: Position = Position { latitude: 51.5072, longitude: -0.1276 };

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With the sample trip in `trip/`, told as a vacation with its map and calendar.
    pub fn with_sample() -> Self {
        let scratch = Self::new();
        sample::write_trip(&scratch.path("trip")).unwrap();
        scratch.run(&[
            "narrate",
            "trip/photos",
            "--domain",
            "vacation",
            "--context",
            "trip/map.osm",
            "--context",
            "trip/calendar.ics",
        ]);
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    /// Writes a photo whose picture follows from its name.
    pub fn photo(&self, name: &str, jpeg: Jpeg) -> PathBuf {
        let seed = name.bytes().fold(jpeg.seed, |seed, byte| seed.wrapping_mul(31).wrapping_add(byte.into()));
        self.write(name, Jpeg { seed, ..jpeg }.encode().unwrap())
    }

    /// Writes a phone's photos in `photos/`, ten minutes apart, in Rome's summer time.
    pub fn visit(&self, start: &str, photos: i64, position: Position, exposure: Option<f64>) {
        for step in 0..photos {
            let wall = at(start).wall.unwrap() + chrono::TimeDelta::minutes(10 * step);
            let (offset, position, error) = (Some("+02:00"), Some(position), Some(8.0));
            let name = format!("photos/{}.jpg", wall.format("%d-%H%M"));
            self.photo(&name, Jpeg { wall: Some(wall), offset, position, error, exposure, ..at(start) });
        }
    }

    /// Tells `photos/` as one occasion, and returns the warnings and notes.
    #[track_caller]
    pub fn narrate(&self, domain: &str, contexts: &[&str]) -> String {
        let contexts = contexts.iter().flat_map(|file| ["--context", file]);
        self.messages(0, &["narrate", "photos", "--domain", domain].into_iter().chain(contexts).collect::<Vec<_>>())
    }

    /// The class of each ranked event in order, followed by its venue if it has one: `Lunch at Da Enzo`.
    #[track_caller]
    pub fn tags(&self) -> Vec<String> {
        let tag = |event: &Value| {
            let venue = event["place"].as_str().map(|place| format!(" at {place}")).unwrap_or_default();
            format!("{}{venue}", event["types"][0].as_str().unwrap())
        };
        let events = self.json(&["events"]);
        events.as_array().unwrap().iter().filter(|event| !event["plausibility"].is_null()).map(tag).collect()
    }

    #[track_caller]
    pub fn explained(&self, wanted: &str) -> Value {
        serde_json::from_str(&self.run(&["explain", wanted, "--json"])).unwrap()
    }

    /// The command, run in the folder, with its library in `library/`.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_photolore"));
        command.args(arguments).current_dir(self.0.path()).env("PHOTOLORE_LIBRARY", self.path("library"));
        command.env("XDG_CONFIG_HOME", self.path("config"));
        command
    }

    pub fn output(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// Standard output of a command that must succeed.
    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> String {
        let output = self.output(arguments);
        assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Standard error of a command that must end with this status.
    #[track_caller]
    pub fn messages(&self, status: i32, arguments: &[&str]) -> String {
        let output = self.output(arguments);
        let messages = String::from_utf8_lossy(&output.stderr).into_owned();
        assert_eq!(output.status.code(), Some(status), "{arguments:?}: {messages}");
        messages
    }

    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.run(&[arguments, &["--format", "json"]].concat())).unwrap()
    }

    /// The listing of the photo whose path ends so.
    #[track_caller]
    pub fn listed(&self, name: &str) -> Value {
        let photos = self.json(&["photos"]);
        let is_it = |photo: &&Value| Path::new(photo["path"].as_str().unwrap()).ends_with(name);
        photos.as_array().unwrap().iter().find(is_it).unwrap_or_else(|| panic!("{name} is not listed")).clone()
    }

    /// The rows of a query, each as its cells joined by commas.
    #[track_caller]
    pub fn rows(&self, query: &str) -> Vec<String> {
        self.run(&["query", query, "--format", "csv"]).lines().skip(1).map(String::from).collect()
    }
}

/// A phone's photo at a wall clock such as `2024-05-17T15:40:00`.
pub fn at(wall: &str) -> Jpeg<'static> {
    Jpeg { wall: Some(wall.parse().unwrap()), model: Some("Phone"), ..Jpeg::default() }
}

/// The code blocks of one language in a page of the docs.
pub fn documented(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(page)).unwrap();
    let blocks = text.split("```").skip(1).step_by(2);
    blocks.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).map(String::from).collect()
}

/// The position some metres north of the centre of Rome.
pub fn north(metres: f64) -> Position {
    sample::offset(ROME, metres, 0.0)
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}

//! Corrections: the only data in a library that cannot be rebuilt. They hang on photos, so they outlive any event.

mod amendment;
mod members;
mod replay;
mod rolls;

pub use amendment::Amendment;
pub(super) use replay::Replayed;

use super::{Library, settings};
use crate::{
    graph::Record,
    model::{PhotoId, Position},
    narrate::occasions::Home,
};
use anyhow::{Context, Result, ensure};
use chrono::{Datelike, NaiveDateTime};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::{cell::OnceCell, ffi::OsStr, path::Path};

const FILE: &str = "corrections.json";

/// A photo, by its content and by where it was. Either finds it: a move keeps the first, and an edit the second.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PhotoRef {
    /// Its content's digest.
    pub id: String,
    /// Its path.
    pub path: String,
}

/// What a correction says. Classes are IRIs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "kebab-case")]
#[allow(missing_docs, reason = "the fields are named by their variant")]
pub enum Action {
    /// The first group has this label.
    Rename { label: String },
    /// The occasion, day or part of this class that holds the first group has this label.
    Name { label: String, class: String },
    /// The first group has this class, and this place if one is given.
    Class { class: String, place: Option<String> },
    /// The first group took place here.
    Place { place: String },
    /// The first group does not have this class.
    Reject { class: String },
    /// The first group is one event.
    Merge,
    /// The groups are separate events, of which the first keeps the label.
    Split,
    /// Each group is one event.
    Move,
    /// This was home.
    Home(Home),
    /// The clock behind the photos needs these seconds added.
    Offset { seconds: i64 },
    /// The first photo was taken at the same moment as the second.
    Simultaneous,
    /// The photo was taken at this local time.
    Shows { time: NaiveDateTime },
}

/// One correction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Correction {
    /// What it says, in words.
    pub summary: String,
    /// What it says.
    #[serde(flatten)]
    pub action: Action,
    /// Whether the groups are occasions, and not events within one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub of_occasions: bool,
    /// The photos that it is about.
    #[serde(default)]
    pub groups: Vec<Vec<PhotoRef>>,
}

impl Library {
    /// Every correction, oldest first.
    pub fn corrections(&self) -> Result<Vec<Correction>> {
        settings::load(&self.folder.join(FILE))
    }

    /// Makes a correction, and retells the story with it. It is on disk before the story is touched.
    pub fn correct(&mut self, amendment: &Amendment) -> Result<Correction> {
        let correction = self.interpret(amendment)?;
        self.revise(|all| {
            all.push(correction.clone());
            Ok(correction)
        })
    }

    /// Takes back a correction by its number, from 1, or else the last.
    pub fn undo(&mut self, number: Option<usize>) -> Result<Correction> {
        self.revise(|all| {
            let number = number.unwrap_or(all.len());
            ensure!(!all.is_empty(), "there is no correction to undo");
            ensure!(
                (1..=all.len()).contains(&number),
                "there is no correction {number}; they run from 1 to {}",
                all.len()
            );
            Ok(all.remove(number - 1))
        })
    }

    /// Adds the corrections in an exported file that the library lacks, and counts them.
    pub fn import_corrections(&mut self, file: &Path) -> Result<usize> {
        let read = || {
            anyhow::Ok(serde_json::from_str::<Vec<Correction>>(
                std::fs::read_to_string(file)?.trim_start_matches('\u{feff}'),
            )?)
        };
        let imported = read().with_context(|| format!("cannot read corrections from {}", file.display()))?;
        for correction in &imported {
            correction.check().with_context(|| format!("{}: in \"{}\"", file.display(), correction.summary))?;
        }
        self.revise(|all| {
            let known = all.len();
            let identity = |correction: &Correction| {
                (
                    correction.action.clone(),
                    correction.groups.iter().flatten().map(|photo| photo.id.clone()).collect::<Vec<_>>(),
                )
            };
            // Each known correction answers for one imported, so that saying A, then B, then A again stays so.
            let mut unmatched: Vec<_> = all.iter().map(identity).collect();
            for correction in imported {
                let own = identity(&correction);
                match unmatched.iter().position(|other| *other == own) {
                    Some(at) => drop(unmatched.swap_remove(at)),
                    None => all.push(correction),
                }
            }
            Ok(all.len() - known)
        })
    }

    fn revise<T>(&mut self, change: impl FnOnce(&mut Vec<Correction>) -> Result<T>) -> Result<T> {
        let mut all = self.corrections()?;
        let result = change(&mut all)?;
        settings::save(&self.folder.join(FILE), &all)?;
        if !self.settings.paths.is_empty() {
            self.retell().context("the correction is saved, but the story could not be retold")?;
        }
        Ok(result)
    }

    /// Keeps the corrections' references up to date, so that an edit followed by a move loses none.
    pub(super) fn follow_photos(&self, records: &[Record]) -> Result<()> {
        let mut all = self.corrections()?;
        if all.is_empty() {
            return Ok(());
        }
        let finder = Finder::new(records);
        for photo in all.iter_mut().flat_map(|correction| &mut correction.groups).flatten() {
            if let Some(at) = finder.find(photo) {
                *photo = PhotoRef::of(&records[at]);
            }
        }
        settings::save(&self.folder.join(FILE), &all)
    }
}

impl Correction {
    fn check(&self) -> Result<()> {
        /// Bounds what date arithmetic has to bear.
        const CENTURY: i64 = 100 * 366 * 86_400;
        match &self.action {
            Action::Offset { seconds } => {
                ensure!(seconds.unsigned_abs() <= CENTURY.unsigned_abs(), "the offset is more than a century")
            }
            Action::Shows { time } => {
                ensure!((1826..=2200).contains(&time.year()), "{time} is no time for a photo")
            }
            Action::Home(home) => {
                ensure!(
                    Position::new(home.latitude, home.longitude).is_some(),
                    "{}, {} is no position",
                    home.latitude,
                    home.longitude
                );
                ensure!(
                    home.from.zip(home.to).is_none_or(|(from, to)| from <= to),
                    "the home's last day is before its first"
                );
            }
            Action::Class { class, .. } | Action::Reject { class } | Action::Name { class, .. } => {
                drop(oxigraph::model::NamedNode::new(class).with_context(|| format!("`{class}` is no IRI"))?)
            }
            _ => {}
        }
        Ok(())
    }
}

impl PhotoRef {
    fn of(record: &Record) -> Self {
        Self { id: record.photo.id.to_string(), path: record.photo.path.to_string_lossy().into_owned() }
    }
}

/// Finds the record that a reference means.
struct Finder<'a> {
    records: &'a [Record],
    by_path: OnceCell<FxHashMap<&'a OsStr, usize>>,
}

impl<'a> Finder<'a> {
    fn new(records: &'a [Record]) -> Self {
        Self { records, by_path: OnceCell::new() }
    }

    fn find(&self, photo: &PhotoRef) -> Option<usize> {
        let by_id = photo
            .id
            .parse::<PhotoId>()
            .ok()
            .and_then(|id| self.records.binary_search_by_key(&id, |record| record.photo.id).ok());
        let by_path = || {
            let files = self.records.iter().enumerate();
            files.flat_map(|(at, record)| record.files.iter().map(move |file| (file.path.as_os_str(), at))).collect()
        };
        by_id.or_else(|| self.by_path.get_or_init(by_path).get(OsStr::new(&photo.path)).copied())
    }
}

//! Corrections: the only data in a library that cannot be rebuilt. They hang on photos, so they outlive any event.

mod amendment;
mod members;
mod photo_ref;
mod replay;
mod rolls;

pub use amendment::Amendment;
pub(super) use photo_ref::Finder;
pub use photo_ref::{CaptureTime, PhotoRef};
pub(super) use replay::Replayed;

use super::{Library, captures::Captures, settings};
use crate::{
    graph::{Graph, NoLibrary, Record},
    model::Position,
    narrate::occasions::Home,
};
use anyhow::{Context, Result, anyhow, ensure};
use chrono::{Datelike, NaiveDateTime};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::path::Path;

const FILE: &str = "corrections.json";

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
    /// For a clock: the photos that it has moved, each with the time that its file gave then. A file that has been
    /// given another time since, such as the corrected one, is not moved again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub moved: Vec<PhotoRef>,
}

impl Library {
    /// Every correction, oldest first.
    pub fn corrections(&self) -> Result<Vec<Correction>> {
        Correction::load(&self.folder)
    }

    /// The numbers, from 1, of the corrections whose photos are not in the library, and which so apply to nothing.
    pub fn idle_corrections(&self) -> Result<Vec<usize>> {
        let all = self.corrections()?;
        Ok(if all.is_empty() { Vec::new() } else { idle(&all, &self.graph.records()?) })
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

    /// Notes the corrections' photos as they are now, so that the next edit starts from there.
    pub(super) fn follow_photos(&self, records: &[Record], captures: &Captures, replayed: &Replayed) -> Result<()> {
        let mut all = self.corrections()?;
        if all.is_empty() {
            return Ok(());
        }
        let finder = Finder::new(records);
        for (correction, shifted) in all.iter_mut().zip(&replayed.shifted) {
            for photo in correction.groups.iter_mut().flatten() {
                finder.find(photo).into_iter().for_each(|at| *photo = PhotoRef::of(&records[at]));
            }
            let mut unlisted: std::collections::BTreeSet<usize> = shifted.iter().copied().collect();
            for photo in &mut correction.moved {
                if let Some(at) = finder.find(photo) {
                    let now = PhotoRef::of(&records[at]);
                    let corrected_time = now.corrected_time.or(now.time.filter(|_| now.time != photo.time));
                    *photo = PhotoRef { time: photo.time, corrected_time, ..now };
                    unlisted.remove(&captures.capture_of[at]);
                }
            }
            correction.moved.extend(unlisted.into_iter().map(|capture| PhotoRef {
                time: CaptureTime::of(captures.photos[capture].camera_time),
                ..PhotoRef::of(&records[captures.records[capture]])
            }));
        }
        settings::save(&self.folder.join(FILE), &all)
    }

    /// Completes corrections of the first format from the stored records, before a scan replaces any of those.
    pub(super) fn complete_corrections(&self, records: &[Record]) -> Result<()> {
        let all = self.corrections()?;
        let finder = Finder::new(records);
        let is_incomplete = |correction: &Correction| {
            let lacks_moved = correction.action.is_of_clock() && correction.moved.is_empty();
            correction
                .groups
                .iter()
                .flatten()
                .any(|photo| (lacks_moved || photo.is_bare()) && finder.find(photo).is_some())
        };
        if !all.iter().any(is_incomplete) {
            return Ok(());
        }
        let mut captures = Captures::of(records);
        let replayed = Replayed::new(&all, records, &mut captures);
        self.follow_photos(records, &captures, &replayed)
    }

    /// Says which corrections apply to nothing.
    pub(super) fn warn_of_idle(&self, records: &[Record]) -> Result<()> {
        let all = self.corrections()?;
        for number in idle(&all, records) {
            let summary = &all[number - 1].summary;
            self.progress.warn(&format!(
                "correction {number} applies to nothing, as its photos are not in the library: {summary}"
            ));
        }
        Ok(())
    }
}

fn idle(corrections: &[Correction], records: &[Record]) -> Vec<usize> {
    let finder = Finder::new(records);
    let is_found = |photo: &PhotoRef| finder.find(photo).is_some();
    let applies = |correction: &Correction| {
        let mut named = correction.groups.iter().flatten();
        match correction.action {
            Action::Home(_) => true,
            Action::Simultaneous => named.all(is_found),
            Action::Offset { .. } => named.chain(&correction.moved).any(is_found),
            _ => named.any(is_found),
        }
    };
    corrections.iter().positions(|correction| !applies(correction)).map(|at| at + 1).collect()
}

impl Action {
    fn is_of_clock(&self) -> bool {
        matches!(self, Self::Offset { .. } | Self::Simultaneous | Self::Shows { .. })
    }
}

impl Correction {
    /// The corrections in a library's folder, oldest first. It needs no graph.
    pub fn load(library: &Path) -> Result<Vec<Self>> {
        ensure!(
            Graph::exists(library),
            anyhow!(NoLibrary).context(format!("cannot open the library at {}", library.display()))
        );
        settings::load(&library.join(FILE))
    }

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

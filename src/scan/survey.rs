//! Lists what a scan would read, without opening it.

use super::ScanSummary;
use crate::{
    media::{self, Entry},
    model::fingerprint,
    sources::stamp,
    workspace::{Progress, Settings},
};
use anyhow::Result;
use itertools::Itertools;
use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

/// What lies under some paths.
#[derive(Default)]
pub struct Survey {
    pub roots: Vec<PathBuf>,
    pub entries: Vec<Entry>,
    pub tables: Vec<PathBuf>,
    pub skipped: BTreeMap<String, usize>,
    /// The files and folders that are there, but are not the owner's photos.
    excluded: BTreeSet<PathBuf>,
}

impl Survey {
    /// Changes whenever a scan would find something to do.
    pub fn digest(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        // BLAKE3 is many times faster on long pieces.
        for entries in self.entries.chunks(1024) {
            let mut bytes = Vec::new();
            for entry in entries {
                bytes.extend(entry.path.as_os_str().as_encoded_bytes());
                bytes.extend(entry.stamp.to_le_bytes());
            }
            hasher.update(&bytes);
        }
        hasher.update(fingerprint(&self.tables.iter().map(|table| (table, stamp(table))).collect_vec()).as_bytes());
        hasher.finalize().to_string()
    }

    /// Whether a file was left out on purpose, and lies in nothing that the user has named all the same.
    pub fn excludes(&self, file: &Path, named: &[PathBuf]) -> bool {
        let is_named = |path: &Path| self.roots.iter().chain(named).any(|root| root == path);
        file.ancestors().take_while(|path| !is_named(path)).any(|path| self.excluded.contains(path))
    }

    /// The summary of a scan that had nothing to do.
    pub fn unchanged(self) -> ScanSummary {
        ScanSummary { unchanged: self.entries.len(), skipped: self.skipped, ..ScanSummary::default() }
    }
}

impl Survey {
    /// Lists the files under some paths.
    pub fn of(settings: &Settings, progress: &dyn Progress, paths: &[PathBuf]) -> Result<Self> {
        progress.begin("Looking for photos", None);
        let mut survey = Survey { roots: paths.to_vec(), ..Survey::default() };
        // Outer folders come first, since what they leave out is still read if the user has named it.
        for path in paths.iter().sorted_by_key(|path| paths.iter().any(|outer| is_inside(path, outer)).then_some(*path))
        {
            let is_listed_by = |outer: &PathBuf| {
                let mut between = path.ancestors().take_while(|folder| folder != outer);
                is_inside(path, outer)
                    && !is_forgotten(settings, path, outer)
                    && !between.any(|it| survey.excluded.contains(it))
            };
            if !path.exists() {
                progress.warn(&format!("{} is not there; its photos stay in the library", path.display()));
            } else if media::is_table(path) {
                survey.tables.push(path.clone());
            } else if !paths.iter().any(is_listed_by) {
                let mut listing = media::waiting(|| media::walk(path))?;
                listing.warnings.iter().for_each(|warning| progress.warn(warning));
                listing.entries.retain(|entry| !is_forgotten(settings, &entry.path, path));
                survey.entries.extend(listing.entries);
                survey.excluded.extend(listing.excluded);
                listing
                    .skipped
                    .into_iter()
                    .for_each(|(reason, count)| *survey.skipped.entry(reason.to_string()).or_default() += count);
            }
        }
        Ok(survey)
    }
}

/// A forgotten path is passed over unless it is itself named.
fn is_forgotten(settings: &Settings, path: &Path, root: &Path) -> bool {
    settings.forgotten.iter().any(|forgotten| path.starts_with(forgotten) && !root.starts_with(forgotten))
}

fn is_inside(path: &Path, outer: &Path) -> bool {
    path != outer && path.starts_with(outer)
}

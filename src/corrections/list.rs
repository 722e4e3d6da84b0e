//! The list of corrections: its file, and the changes that are made to it.

use super::{Action, Correction, dependents};
use crate::{error::LibraryError, file, graph::Graph, occasions::Home};
use anyhow::{Context, Result, anyhow, ensure};
use itertools::Itertools;
use std::path::Path;

/// Its name in a library's folder.
pub const FILE: &str = "corrections.json";

impl Correction {
    /// The corrections in a library's folder, oldest first. It needs no graph.
    pub fn load(library: &Path) -> Result<Vec<Self>> {
        let absent =
            || anyhow!(LibraryError::NoLibrary).context(format!("cannot open the library at {}", library.display()));
        ensure!(Graph::exists(library), absent());
        file::load_json(&library.join(FILE))
    }
}

/// Replaces a library's corrections. They are on the disk when this returns.
pub fn save(library: &Path, all: &[Correction]) -> Result<()> {
    file::save_json(&library.join(FILE), &all)
}

/// What becomes of the later corrections that build on one that is undone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Later {
    /// If there are any, nothing is undone, and the error lists them.
    #[default]
    Refuse,
    /// They are undone too.
    Undo,
    /// They stay, with the photos that they name.
    Keep,
}

/// Removes a correction by its number, from 1, or else the last. It is the first of those that are returned.
pub fn take_back(all: &mut Vec<Correction>, number: Option<usize>, later: Later) -> Result<Vec<Correction>> {
    let number = number.unwrap_or(all.len());
    ensure!(!all.is_empty(), "there is no correction to undo");
    ensure!((1..=all.len()).contains(&number), "there is no correction {number}; they run from 1 to {}", all.len());
    let mut indexes = if later == Later::Keep { Vec::new() } else { dependents(all, number - 1) };
    let listed = indexes.iter().map(|&at| (at + 1, all[at].summary.clone())).collect_vec();
    ensure!(later == Later::Undo || listed.is_empty(), LibraryError::BuiltOn(listed));
    indexes.insert(0, number - 1);
    Ok(indexes.iter().enumerate().map(|(removed, at)| all.remove(at - removed)).collect())
}

/// Adds the corrections in an exported file that the list lacks, and counts them.
pub fn add_imported(all: &mut Vec<Correction>, file: &Path) -> Result<usize> {
    let read = || anyhow::Ok(serde_json::from_str(std::fs::read_to_string(file)?.trim_start_matches('\u{feff}'))?);
    let imported: Vec<Correction> =
        read().with_context(|| format!("cannot read corrections from {}", file.display()))?;
    let identity = |correction: &Correction| {
        (correction.action.clone(), correction.groups.iter().flatten().map(|photo| photo.id.clone()).collect_vec())
    };
    // Each known correction answers for one imported, so that saying A, then B, then A again stays so.
    let mut unmatched = all.iter().map(identity).collect_vec();
    let known = all.len();
    for correction in imported {
        correction.check().with_context(|| format!("{}: in \"{}\"", file.display(), correction.summary))?;
        let own = identity(&correction);
        match unmatched.iter().position(|other| *other == own) {
            Some(at) => drop(unmatched.swap_remove(at)),
            None => all.push(correction),
        }
    }
    Ok(all.len() - known)
}

/// The labels that the user has typed.
pub fn given_labels(all: &[Correction]) -> Vec<String> {
    let label = |correction: &Correction| match &correction.action {
        Action::Rename { label } | Action::Name { label, .. } => Some(label.clone()),
        _ => None,
    };
    all.iter().filter_map(label).collect()
}

/// The homes that the user has stated.
pub fn stated_homes(all: &[Correction]) -> Vec<Home> {
    let home =
        |correction: &Correction| if let Action::Home(home) = &correction.action { Some(home.clone()) } else { None };
    all.iter().filter_map(home).collect()
}

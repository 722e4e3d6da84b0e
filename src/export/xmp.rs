//! Events, places and corrected times, written where photo managers look for them.

use super::{
    filing::Titles,
    selection::{Selected, Selection},
    sidecars::{self, Addresses, Effect, Folder, Known, Sidecar, SidecarNames, Written},
};
use crate::{
    media::{self, Additions},
    model::Position,
    workspace::{Workspace, resolve_gone},
};
use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

/// What [`Library::export_xmp`](crate::Library::export_xmp) should do. The default writes the sidecars of the whole library.
#[derive(Clone, Debug, Default)]
pub struct XmpOptions {
    /// Only the photos of this event, named as for [`Library::find_event`](crate::Library::find_event).
    pub event: Option<String>,
    /// Also write inferred positions, for files that have none.
    pub positions: bool,
    /// Take out all that photolore has written.
    pub undo: bool,
    /// Report the changes, and make none.
    pub dry_run: bool,
    /// What a new sidecar is called.
    pub names: SidecarNames,
}

/// One sidecar that changes.
#[derive(Clone, Debug)]
pub struct SidecarChange {
    /// The sidecar.
    pub path: PathBuf,
    /// What happens to it.
    pub effect: Effect,
    /// The steps of its event tag.
    pub tag: Vec<String>,
    /// The time that it gets.
    pub time: Option<String>,
    /// The position that it gets.
    pub position: Option<Position>,
}

/// What [`Library::export_xmp`](crate::Library::export_xmp) did, or would do.
#[derive(Clone, Debug, Default)]
pub struct XmpReport {
    /// The changes, by path.
    pub changes: Vec<SidecarChange>,
    /// Sidecars that need no change.
    pub unchanged: usize,
    /// Sidecars and folders that were passed over, each with a warning.
    pub skipped: usize,
    /// Sidecars that could not be written, each with a warning. They are as they were.
    pub failed: usize,
}

/// Brings XMP sidecars up to date with the story. What others wrote in them is kept, and no photo is written.
pub fn export_xmp(workspace: &Workspace, options: &XmpOptions) -> Result<XmpReport> {
    let selection = Selection::of(workspace, options.event.as_deref())?;
    let mut folders: BTreeMap<&Path, Folder> = BTreeMap::new();
    let mut addresses = Addresses::new(workspace.settings.language.clone());
    let titles = Titles::of(workspace, selection.events.iter().chain(selection.above.iter().flatten()))?;
    let mut listed = 0;
    for selected in selection.photos() {
        listed += selected.record.files.iter().filter(|file| file.table.is_some()).count();
        for file in selected.record.files.iter().filter(|file| file.table.is_none()) {
            let additions = if options.undo {
                Additions::default()
            } else {
                additions(&selected, options, &titles, &mut addresses)
            };
            let known = Known { photo: &selected.record.photo, capture: selected.primary.photo.id, additions };
            folders.entry(file.path.parent().unwrap_or(&file.path)).or_default().insert(&file.path, known);
        }
    }
    if listed > 0 {
        workspace.progress.warn(&format!("{listed} files are known only from a table, and get no sidecar"));
    }
    let written = Written::of(&workspace.folder);
    let is_whole_undo = options.undo && options.event.is_none();
    let others = if is_whole_undo { folders_to_undo(workspace, &written)? } else { BTreeSet::new() };
    for folder in &others {
        folders.entry(folder).or_default();
    }
    let mut all = XmpReport::default();
    if !options.undo {
        all.skipped = leave_stores_alone(workspace, &mut folders);
        if !options.dry_run {
            written.add(folders.keys().copied())?;
            titles.save(workspace)?;
        }
    }
    workspace.progress.begin("Writing sidecars", Some(folders.values().map(|known| known.len() as u64).sum()));
    let reports: Vec<_> =
        folders.par_iter().map(|(folder, known)| in_folder(workspace, folder, known, options)).collect();
    let mut finished = BTreeSet::new();
    for (folder, report) in folders.keys().zip(reports) {
        finished.extend((report.skipped + report.failed == 0).then_some(*folder));
        all.changes.extend(report.changes);
        all.unchanged += report.unchanged;
        all.skipped += report.skipped;
        all.failed += report.failed;
    }
    if is_whole_undo && !options.dry_run {
        written.retain(|folder| !finished.contains(folder))?;
        Titles::clear(workspace)?;
    }
    Ok(all)
}

/// Lists the sidecars in scanned folders that are about to be forgotten, so that an undo still finds them.
pub fn note_sidecars_under(workspace: &Workspace, paths: &[PathBuf]) -> Result<()> {
    let paths: Vec<_> = paths.iter().map(|path| resolve_gone(path)).try_collect()?;
    let is_named = |root: &&PathBuf| paths.is_empty() || paths.iter().any(|path| root.starts_with(path));
    Written::of(&workspace.folder).add_found(workspace.settings.paths.iter().filter(is_named))
}

/// Where sidecars may lie that no photo of the library leads to any more. Version 0.1.0 kept no list of them.
fn folders_to_undo(workspace: &Workspace, written: &Written) -> Result<BTreeSet<PathBuf>> {
    let mut folders = written.folders()?;
    folders.retain(|folder| folder.is_dir());
    folders.extend(workspace.settings.paths.iter().flat_map(|root| media::folders_with_xmp(root)));
    Ok(folders)
}

/// Takes out the folders that lie in other programs' stores, and returns how many files they hold.
fn leave_stores_alone(workspace: &Workspace, folders: &mut BTreeMap<&Path, Folder>) -> usize {
    let stores: Vec<_> = folders.par_iter().map(|(folder, _)| (*folder, media::store_around(folder))).collect();
    let mut counts: BTreeMap<PathBuf, usize> = BTreeMap::new();
    for (folder, store) in stores {
        if let Some(store) = store {
            *counts.entry(store).or_default() += folders.remove(folder).map_or(0, |known| known.len());
        }
    }
    for (store, files) in &counts {
        workspace.progress.warn(&format!(
            "{} belongs to another program, so no sidecar is written there ({files} skipped)",
            store.display()
        ));
    }
    counts.values().sum()
}

fn in_folder(workspace: &Workspace, folder: &Path, known: &Folder, options: &XmpOptions) -> XmpReport {
    let mut report = XmpReport::default();
    let list = || {
        let mut all = Sidecar::all(folder, known, options.names)?;
        if options.undo && options.event.is_none() {
            all.extend(Sidecar::others(folder, known)?);
        }
        anyhow::Ok(all.into_iter().unique_by(|sidecar| sidecar.path.clone()).collect_vec())
    };
    let sidecars = list().unwrap_or_else(|error| {
        workspace.progress.warn(&format!("{error:#}"));
        report.skipped += 1;
        Vec::new()
    });
    if !options.dry_run {
        sidecars::tidy(folder);
    }
    for sidecar in sidecars {
        match if options.undo { sidecar.undo() } else { sidecar.update(known) } {
            Err(error) => {
                workspace.progress.warn(&format!("{} is left as it is: {error:#}", sidecar.path.display()));
                report.skipped += 1;
            }
            Ok(None) => report.unchanged += usize::from(sidecar.path.exists()),
            Ok(Some(edit)) => match if options.dry_run { Ok(()) } else { sidecar.apply(&edit) } {
                Err(error) => {
                    workspace.progress.warn(&format!("{error:#}"));
                    report.failed += 1;
                }
                Ok(()) => report.changes.push(SidecarChange {
                    path: sidecar.path,
                    effect: edit.effect,
                    tag: edit.additions.events,
                    time: edit.additions.time.map(|time| time.to_string()),
                    position: edit.additions.fix.map(|fix| fix.position),
                }),
            },
        }
    }
    workspace.progress.advance(known.len() as u64);
    report
}

fn additions(selected: &Selected, options: &XmpOptions, titles: &Titles, addresses: &mut Addresses) -> Additions {
    let settled = &selected.primary.settled;
    let venue = selected.events.iter().rev().find_map(|event| event.place.clone());
    let fix = settled.located.map(|located| located.fix);
    let [town, region, country] = fix.map(|fix| addresses.of(fix)).unwrap_or_default();
    Additions {
        events: titles.tag(&selected.events),
        place: [venue, town, region, country],
        time: settled.time,
        fix: fix.filter(|_| options.positions),
    }
}

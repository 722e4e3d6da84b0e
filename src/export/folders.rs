//! The story as a tree of folders.

use super::{
    XmpOptions, ensure_unscanned, export_xmp, filing, numbered, safe_name,
    selection::{Selected, Selection},
    tree::update_tree,
};
use crate::{
    error::LibraryError,
    highlights, media,
    model::Language,
    story::{Role, StoredEvent},
    workspace::Workspace,
};
use anyhow::{Result, ensure};
use itertools::Itertools;
use oxigraph::model::NamedNode;
use rustc_hash::{FxHashMap, FxHashSet};
use std::{
    fs,
    path::{Path, PathBuf},
};

/// Hands out names that differ in more than their case.
#[derive(Default)]
struct DistinctNames(FxHashSet<String>);

impl DistinctNames {
    fn unique(&mut self, folder: &Path, stem: &str, extension: &str) -> PathBuf {
        let (mut path, mut count) = (folder.join(format!("{stem}{extension}")), 1);
        while !self.0.insert(path.to_string_lossy().to_lowercase()) {
            count += 1;
            path = folder.join(format!("{stem} ({count}){extension}"));
        }
        path
    }
}

/// What [`Library::export_folders_with`](crate::Library::export_folders_with) should do. The default links every photo.
#[derive(Clone, Debug, Default)]
pub struct FolderOptions {
    /// Only the photos of this event, named as for [`Library::find_event`](crate::Library::find_event).
    pub event: Option<String>,
    /// Copy the files.
    pub copy: bool,
    /// Only so many [highlights](crate::Library::highlights) of the event, or of each occasion and ordinary day.
    pub highlights: Option<usize>,
}

/// Fills a folder with a folder for each event, holding links to its photos or copies of them, numbered in true
/// order, or brings such a tree up to date. XMP sidecars go along. Returns the number of files.
pub fn export_folders(workspace: &Workspace, folder: &Path, options: &FolderOptions) -> Result<usize> {
    let (event, as_links) = (options.event.as_deref(), !options.copy);
    ensure_unscanned(workspace, folder)?;
    let selection = Selection::of(workspace, event)?;
    let chosen = options.highlights.map(|count| highlights::of_event(workspace, event, count)).transpose()?;
    let chosen = chosen.map(FxHashSet::from_iter);
    let is_chosen = |selected: &Selected| chosen.as_ref().is_none_or(|it| it.contains(&selected.primary.photo.id));
    let mut names = DistinctNames::default();
    let folders = folders(&selection.events, event.is_none(), &workspace.settings.language, &mut names);
    let folder_of = |selected: &Selected| selected.events.last().and_then(|event| folders.get(&event.id)).cloned();
    let groups = selection
        .photos()
        .into_iter()
        .filter(is_chosen)
        .into_group_map_by(|selected| folder_of(selected).unwrap_or("Unsorted".into()));
    let (mut files, mut listings, mut missing) = (Vec::new(), FxHashMap::default(), 0);
    for (branch, members) in groups.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)) {
        let captures = members.chunk_by(|a, b| a.primary.photo.id == b.primary.photo.id).collect_vec();
        for (rank, selected) in
            (1..).zip(&captures).flat_map(|(rank, all)| all.iter().map(move |selected| (rank, selected)))
        {
            let Some(source) = selected.record.files.iter().map(|file| &file.path).find(|path| path.is_file()) else {
                missing += 1;
                continue;
            };
            let name = numbered(rank, captures.len(), source);
            let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
            let target = names.unique(&branch, stem, extension);
            let beside = listings.entry(source.parent()).or_insert_with(|| sidecars_beside(source));
            for sidecar in beside.get(source).into_iter().flatten() {
                let is_long =
                    sidecar.with_extension("").extension().is_some() && sidecar.file_stem() != source.file_stem();
                let name = if is_long { target.with_added_extension("xmp") } else { target.with_extension("xmp") };
                // A RAW file and its JPEG share one.
                if names.0.insert(name.to_string_lossy().to_lowercase()) {
                    files.push((name, sidecar.clone()));
                }
            }
            files.push((target, source.clone()));
        }
    }
    ensure!(missing == 0 || !files.is_empty(), "no file is where it was last seen; connect the drive and export again");
    if missing > 0 {
        workspace.progress.warn(&format!("{missing} files are not where they were last seen, and are left out"));
    }
    if !as_links {
        drop_outdated_sidecars(workspace, &mut files, event)?;
    }
    workspace.progress.begin(if as_links { "Linking" } else { "Copying" }, Some(files.len() as u64));
    update_tree(workspace, folder, &files, as_links, event.is_none())?;
    Ok(files.len())
}

/// A sidecar that was written for an earlier story may hold words that have since been found to be private.
fn drop_outdated_sidecars(
    workspace: &Workspace,
    files: &mut Vec<(PathBuf, PathBuf)>,
    event: Option<&str>,
) -> Result<()> {
    let is_ours = |path: &&PathBuf| {
        media::extension(path) == "xmp" && fs::read(path).is_ok_and(|bytes| media::has_additions(&bytes))
    };
    let mut outdated: FxHashSet<PathBuf> = files.iter().map(|(_, source)| source).filter(is_ours).cloned().collect();
    // One is up to date if either form of the export would leave it as it is.
    for positions in [false, true] {
        if outdated.is_empty() {
            return Ok(());
        }
        let options = XmpOptions { event: event.map(String::from), positions, dry_run: true, ..XmpOptions::default() };
        let changed = export_xmp(workspace, &options)?.changes.into_iter().map(|change| change.path);
        outdated = changed.filter(|path| outdated.contains(path)).collect();
    }
    if !outdated.is_empty() {
        files.retain(|(_, source)| !outdated.contains(source));
        workspace.progress.warn_of(&LibraryError::OutdatedSidecars(outdated.len()).into());
    }
    Ok(())
}

/// Each event's folder. The outermost start with their date, and the others with their rank. In a whole library, ordinary
/// days share their month's folder, in which only an event with a name has its own.
fn folders(
    events: &[StoredEvent],
    is_library: bool,
    language: &Language,
    names: &mut DistinctNames,
) -> FxHashMap<NamedNode, PathBuf> {
    let mut months = FxHashSet::default();
    let siblings = events.iter().counts_by(|event| &event.parent);
    let (mut folders, mut ranks) = (FxHashMap::<NamedNode, PathBuf>::default(), FxHashMap::<_, usize>::default());
    for event in events {
        let date = event.start().map(|start| start.date());
        let above = event.parent.as_ref().and_then(|parent| folders.get(parent));
        let month = date.filter(|_| is_library && event.ordinary_year().is_some());
        let month: Option<PathBuf> = month.map(|day| filing::month(day, language).iter().collect());
        months.extend(month.clone());
        let month = month.or(above.filter(|above| months.contains(*above)).cloned());
        let says_nothing = event.is_nameless() || (event.role == Role::Day && !filing::is_renamed(event, language));
        if let Some(month) = month.clone().filter(|_| says_nothing) {
            folders.insert(event.id.clone(), month);
            continue;
        }
        let (above, lead) = match above.filter(|_| month.is_none()) {
            Some(above) => {
                let (rank, width) =
                    (ranks.entry(&event.parent).or_default(), siblings[&event.parent].to_string().len());
                *rank += 1;
                (above.clone(), format!("{rank:0width$}"))
            }
            None => (month.unwrap_or_default(), date.map_or("Undated".to_owned(), |day| day.to_string())),
        };
        folders.insert(event.id.clone(), names.unique(&above, &safe_name(&format!("{lead} {}", event.label)), ""));
    }
    folders
}

/// The XMP sidecars of each media file in a file's folder.
fn sidecars_beside(file: &Path) -> FxHashMap<PathBuf, Vec<PathBuf>> {
    let entries = file.parent().and_then(|folder| media::beside(folder).ok()).unwrap_or_default().0;
    entries.into_iter().map(|entry| (entry.path.clone(), entry.xmp().cloned().collect())).collect()
}

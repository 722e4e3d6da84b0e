//! One occasion as a static site, to send to people who have no photolore.

use super::{
    ASSETS, Page,
    covers::cover,
    discreet::Discreet,
    map::Atlas,
    tree::{EventTree, Frame},
};
use crate::{
    error::LibraryError,
    export::{self, HomeArea, ensure_unscanned, events_to_share},
    file, highlights,
    model::{MediaKind, PhotoId, counted},
    pictures::{Size, thumbnail},
    sources::Credits,
    story::{Listed, Story},
    workspace::Workspace,
};
use anyhow::{Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde_json::{Value, json};
use std::{
    fs,
    path::{Path, PathBuf},
};

const SIZES: [Size; 2] = [Size::Large, Size::Small];
const PAGE: &str = "index.html";

/// Writes an occasion, named as for [`Library::find_event`](crate::Library::find_event), as a site in a new or empty folder, and counts its
/// pictures. The site has no metadata, paths, screenshots or home, and no position unless it is `with_map`. With `most`,
/// it has only so many highlights.
pub fn export_html(
    workspace: &Workspace,
    occasion: &str,
    folder: &Path,
    with_map: bool,
    most: Option<usize>,
) -> Result<usize> {
    let (tree, at) = (EventTree::of(workspace, events_to_share(workspace, Some(occasion))?)?, 0);
    ensure!(tree.events[at].photos > 0, "\"{}\" has no photos", tree.events[at].label);
    ensure_unscanned(workspace, folder)?;
    let photos = Story::of(&workspace.graph).listed(&tree)?;
    let mut frames = tree.all_frames(workspace, at)?;
    if let Some(count) = most {
        let chosen = highlights::choose(workspace, &tree, Listed::within(&photos, &tree, at), count)?;
        frames.retain(|frame| chosen.iter().any(|photo| photo.id == frame.id));
    }
    let stills = frames.iter().filter(|frame| frame.kind == MediaKind::Still).map(|frame| frame.id).collect_vec();
    prepare_folder(folder, &stills)?;
    let pictures = write_pictures(workspace, &frames, &stills, folder)?;
    let count = pictures.len();
    let cover = cover(workspace, &tree, &photos, at)?.into_iter().chain(stills).find(|cover| pictures.contains(cover));
    let presenter = Discreet::new(workspace, &tree, pictures)?;
    warn_of_unknown_home(workspace, &presenter.area);

    let is_away = |position| presenter.area.is_away(position);
    let map = with_map.then(|| tree.map(workspace, &Atlas::read(workspace)?, at, &|at| presenter.label(at), &is_away));
    let map = map.transpose()?.filter(|map| map["route"].as_array().is_some_and(|route| !route.is_empty()));
    let mut whole = tree.branch(workspace, at, &presenter)?;
    whole["event"]["photos"] = count.into();
    if most.is_some() {
        drop_bare_branches(&mut whole);
    }
    let data = json!({
        "is_shared": true,
        "event": whole["event"],
        "own": whole["strip"],
        "branches": whole["children"],
        "people": tree.people(at),
        "cover": cover.map(|cover| cover.to_string()),
        "has_map": map.is_some(),
        "map": map.map(|map| map.to_string()),
    });
    let page = Page::new("story.html", data).with_credits(&Credits::of(&workspace.graph)?);
    ASSETS.iter().try_for_each(|(name, text)| file::save(&folder.join(asset_name(name)), text.as_bytes()))?;
    file::save(&folder.join(PAGE), page.render()?.as_bytes())?;
    Ok(count)
}

fn drop_bare_branches(branch: &mut Value) {
    let is_empty = |list: &Value| list.as_array().is_none_or(Vec::is_empty);
    if let Some(children) = branch["children"].as_array_mut() {
        children.iter_mut().for_each(drop_bare_branches);
        children.retain(|child| !(is_empty(&child["children"]) && is_empty(&child["strip"]["shown"])));
    }
}

/// Writes each still in both sizes, and returns those that could be decoded. It fails if most of them are gone.
fn write_pictures(
    workspace: &Workspace,
    frames: &[Frame],
    stills: &[PhotoId],
    folder: &Path,
) -> Result<FxHashSet<PhotoId>> {
    workspace.progress.begin("Writing pictures", Some(stills.len() as u64));
    let one = |&id: &PhotoId| {
        workspace.progress.advance(1);
        for size in SIZES {
            let Some(jpeg) = thumbnail(workspace, id, size)? else { return Ok(None) };
            file::save(&folder.join(picture_name(id, size)), &jpeg)?;
        }
        Ok(Some(id))
    };
    let written: Vec<_> = stills.par_iter().map(one).collect::<Result<_>>()?;
    let written: FxHashSet<_> = written.into_iter().flatten().collect();
    let mut gone = Vec::new();
    for &id in stills.iter().filter(|id| !written.contains(id)) {
        let files = workspace.graph.files_of(id)?;
        gone.extend(files.first().filter(|_| files.iter().all(|file| !file.path.exists())).cloned());
    }
    if let Some(first) = gone.first() {
        let photos = counted(gone.len(), "photo");
        let message =
            format!("cannot find {photos}, such as {}; connect the drive and export again", first.path.display());
        ensure!(gone.len() <= written.len(), message);
        workspace.progress.warn(&message);
    }
    ensure!(!written.is_empty(), "there is no picture to show, only videos, screenshots or unreadable files");
    let others = frames.len() - written.len() - gone.len();
    if others > 0 {
        workspace.progress.warn(&format!("{others} videos, screenshots or unreadable pictures are left out"));
    }
    Ok(written)
}

fn warn_of_unknown_home(workspace: &Workspace, area: &HomeArea) {
    let outcome = match area {
        HomeArea::Known(_) => return,
        HomeArea::Guessed(_) => "the trip is taken to be away from it, apart from an outlying start or end",
        HomeArea::Anywhere => "the site has no venue, town, calendar title or map",
    };
    workspace.progress.warn_of(&LibraryError::NoHome(outcome).into());
}

/// Makes the folder, or accepts one that holds this site unfinished: without its page, or without some pictures.
fn prepare_folder(folder: &Path, stills: &[PhotoId]) -> Result<()> {
    let pictures = stills.iter().flat_map(|&id| SIZES.map(|size| picture_name(id, size))).collect_vec();
    let is_our_page = fs::read_to_string(folder.join(PAGE)).is_ok_and(|page| page.contains(r#"<body data-root="">"#));
    let is_unfinished = is_our_page && pictures.iter().any(|name| !folder.join(name).exists());
    let assets = ASSETS.iter().map(|(name, _)| asset_name(name));
    let names = pictures.into_iter().chain(assets).chain(is_unfinished.then(|| PAGE.into())).collect_vec();
    export::resume(folder, names.iter().map(PathBuf::as_path), |_| true).map(drop)
}

fn asset_name(name: &str) -> PathBuf {
    Path::new("assets").join(name)
}

fn picture_name(photo: PhotoId, size: Size) -> PathBuf {
    format!("photo/{photo}/{size}.jpg").into()
}

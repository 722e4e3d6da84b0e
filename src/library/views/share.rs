//! One occasion as a static site, to send to people who have no photolore.

use super::{
    Size,
    discreet::Discreet,
    index::{Frame, Index},
    map::Atlas,
};
use crate::{
    export::{self, HomeArea},
    library::Library,
    model::{MediaKind, PhotoId},
    pages::{self, Page, counted},
    sources::Credits,
};
use anyhow::{Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde_json::json;
use std::{
    fs,
    path::{Path, PathBuf},
};

const SIZES: [Size; 2] = [Size::Large, Size::Small];
const PAGE: &str = "index.html";

impl Library {
    /// Writes an occasion, named as for [`Library::find_event`], as a site in a new or empty folder, and counts its
    /// pictures. The site has no metadata, paths, screenshots or home, and no position unless it is `with_map`.
    pub fn export_html(&self, occasion: &str, folder: &Path, with_map: bool) -> Result<usize> {
        let (index, at) = (Index::of(self, self.events_to_share(Some(occasion))?)?, 0);
        ensure!(index.events[at].photos > 0, "\"{}\" has no photos", index.events[at].label);
        self.ensure_unscanned(folder)?;
        let frames = index.all_frames(self, at)?;
        let stills = frames.iter().filter(|frame| frame.kind == MediaKind::Still).map(|frame| frame.id).collect_vec();
        prepare_folder(folder, &stills)?;
        let pictures = self.write_pictures(&frames, &stills, folder)?;
        let count = pictures.len();
        let cover = index.cover(self, at)?.filter(|cover| pictures.contains(cover));
        let telling = Discreet::new(self, &index, pictures)?;
        self.warn_of_unknown_home(&telling.area);

        let is_away = |position| telling.area.is_away(position);
        let map = with_map.then(|| index.map(self, &Atlas::read(self)?, at, &|at| telling.label(at), &is_away));
        let map = map.transpose()?.filter(|map| map["route"].as_array().is_some_and(|route| !route.is_empty()));
        let mut whole = index.branch(self, at, &telling)?;
        whole["event"]["photos"] = count.into();
        let data = json!({
            "is_shared": true,
            "event": whole["event"],
            "own": whole["strip"],
            "branches": whole["children"],
            "people": index.people(at),
            "cover": cover.map(|cover| cover.to_string()),
            "has_map": map.is_some(),
            "map": map.map(|map| map.to_string()),
        });
        let page = Page::new("story.html", data).with_credits(&Credits::of(&self.graph)?);
        pages::ASSETS
            .iter()
            .try_for_each(|(name, text)| export::save(&folder.join(asset_name(name)), text.as_bytes()))?;
        export::save(&folder.join(PAGE), page.render()?.as_bytes())?;
        Ok(count)
    }

    /// Writes each still in both sizes, and returns those that could be decoded. It fails if most of them are gone.
    fn write_pictures(&self, frames: &[Frame], stills: &[PhotoId], folder: &Path) -> Result<FxHashSet<PhotoId>> {
        self.progress.begin("Writing pictures", Some(stills.len() as u64));
        let one = |&id: &PhotoId| {
            self.progress.advance(1);
            for size in SIZES {
                let Some(jpeg) = self.picture(id, size)? else { return Ok(None) };
                export::save(&folder.join(picture_name(id, size)), &jpeg)?;
            }
            Ok(Some(id))
        };
        let written: Vec<_> = stills.par_iter().map(one).collect::<Result<_>>()?;
        let written: FxHashSet<_> = written.into_iter().flatten().collect();
        let mut gone = Vec::new();
        for &id in stills.iter().filter(|id| !written.contains(id)) {
            let files = self.graph.files_of(id)?;
            gone.extend(files.first().filter(|_| files.iter().all(|file| !file.path.exists())).cloned());
        }
        if let Some(first) = gone.first() {
            let photos = counted(gone.len(), "photo");
            let message =
                format!("cannot find {photos}, such as {}; connect the drive and export again", first.path.display());
            ensure!(gone.len() <= written.len(), message);
            self.progress.warn(&message);
        }
        ensure!(!written.is_empty(), "there is no picture to show, only videos, screenshots or unreadable files");
        let others = frames.len() - written.len() - gone.len();
        if others > 0 {
            self.progress.warn(&format!("{others} videos, screenshots or unreadable pictures are left out"));
        }
        Ok(written)
    }

    fn warn_of_unknown_home(&self, area: &HomeArea) {
        let outcome = match area {
            HomeArea::Known(_) => return,
            HomeArea::Guessed(_) => "the trip is taken to be away from it, apart from an outlying start or end",
            HomeArea::Anywhere => "the site has no venue, town, calendar title or map",
        };
        self.progress.warn(&format!(
            "no home is known for these days, so {outcome}; `photolore correct home LATITUDE LONGITUDE` states one"
        ));
    }
}

/// Makes the folder, or accepts one that holds this site unfinished: without its page, or without some pictures.
fn prepare_folder(folder: &Path, stills: &[PhotoId]) -> Result<()> {
    let pictures = stills.iter().flat_map(|&id| SIZES.map(|size| picture_name(id, size))).collect_vec();
    let is_our_page = fs::read_to_string(folder.join(PAGE)).is_ok_and(|page| page.contains(r#"<body data-root="">"#));
    let is_unfinished = is_our_page && pictures.iter().any(|name| !folder.join(name).exists());
    let assets = pages::ASSETS.iter().map(|(name, _)| asset_name(name));
    let names = pictures.into_iter().chain(assets).chain(is_unfinished.then(|| PAGE.into())).collect_vec();
    export::resume(folder, names.iter().map(PathBuf::as_path), |_| true).map(drop)
}

fn asset_name(name: &str) -> PathBuf {
    Path::new("assets").join(name)
}

fn picture_name(photo: PhotoId, size: Size) -> PathBuf {
    format!("photo/{photo}/{size}.jpg").into()
}

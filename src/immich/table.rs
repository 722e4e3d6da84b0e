//! The assets as an ExifTool table over a tree of previews, in which each of the user's albums is a folder.

use super::{
    Immich,
    api::{Asset, Id},
    client::unless_refused,
    times::Reading,
};
use crate::{
    export::safe_name,
    file,
    model::{Camera, CameraTime, Photo, Stars, is_phone},
    vision::Picture,
};
use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use serde_json::{Value, json};
use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

/// Immich's thumbnails are smaller than this unless its owner has changed that.
const LARGEST_PREVIEW: u32 = 720;

/// Returns the path by which the library knows each asset.
pub fn write(immich: &Immich, table: &Path, scanned: &[Photo]) -> Result<BTreeMap<Id, PathBuf>> {
    let Immich { mirror, state, .. } = immich;
    let root = table.parent().unwrap_or(table);
    let is_ours = |id: &Id| state.albums.iter().any(|album| album.id.as_ref() == Some(id));
    // An asset is filed under the smallest of its albums, which says most about it.
    let albums = mirror.albums.values().filter(|(album, _)| !is_ours(&album.id));
    let albums = albums.sorted_by_key(|(_, assets)| std::cmp::Reverse(assets.len()));
    let albums: FxHashMap<_, _> =
        albums.flat_map(|(album, ids)| ids.iter().map(move |id| (id, &album.album_name))).collect();
    let scanned = scanned.iter().into_group_map_by(|photo| photo.path.file_name().unwrap_or_default());
    let (mut paths, mut rows, mut previews, mut taken) =
        (BTreeMap::new(), Vec::new(), Vec::new(), FxHashSet::default());
    for asset in mirror.assets.values().filter(|asset| ["IMAGE", "VIDEO"].contains(&asset.kind.as_str())) {
        let reading = state.times.get(&asset.id).map_or(Reading::of(asset), |time| time.original(asset));
        let namesakes = scanned.get(Path::new(&asset.original_file_name).as_os_str()).into_iter().flatten();
        let has_size =
            |photo: &&&Photo| photo.path.metadata().ok().map(|it| it.len()) == asset.exif_info.file_size_in_byte;
        let own_file = namesakes.into_iter().find(has_size);
        let album = albums.get(&asset.id).map(|name| safe_name(name)).unwrap_or_default();
        let folder = Path::new(&album).join(reading.wall.date().to_string());
        let mut source = folder.join(file_name(asset));
        if !taken.insert(source.to_string_lossy().to_lowercase()) {
            source = folder.join(safe_name(&asset.id)).join(file_name(asset));
        }
        paths.insert(asset.id.clone(), own_file.map_or(root.join(&source), |photo| photo.path.clone()));
        let names = asset.people.iter().filter_map(|person| Some(mirror.people.get(&person.id)?.name.as_str()));
        let mut row = Row {
            source_file: source,
            date_time_original: reading.text(),
            person_in_image: names.collect(),
            rating: asset.is_favorite.then_some(Stars::FAVOURITE.0.into()).or(asset.exif_info.rating),
            rest: json!({}),
        };
        match own_file.map(|photo| photo.camera_time.and_then(CameraTime::reading)) {
            None => {
                previews.push((&asset.id, root.join(&row.source_file)));
                rows.push(Row { rest: camera_tags(asset), ..row });
            }
            // With the file's name and time and nothing else, the row becomes a version of that photo.
            Some(Some(wall)) if !row.person_in_image.is_empty() || asset.is_favorite => {
                row.date_time_original = wall.format("%Y:%m:%d %H:%M:%S").to_string();
                rows.push(row);
            }
            Some(_) => {}
        }
    }
    fetch_previews(immich, &previews)?;
    remove_others(root, &previews.iter().map(|(_, path)| path.as_path()).chain([table]).collect())?;
    let text = serde_json::to_vec(&rows)?;
    if fs::read(table).ok().as_ref() != Some(&text) {
        file::save(table, &text)?;
    }
    Ok(paths)
}

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct Row<'a> {
    source_file: PathBuf,
    date_time_original: String,
    person_in_image: Vec<&'a str>,
    rating: Option<f64>,
    #[serde(flatten)]
    rest: Value,
}

fn file_name(asset: &Asset) -> String {
    let (stem, extension) = asset.original_file_name.rsplit_once('.').unwrap_or((&asset.original_file_name, "jpg"));
    format!("{}.{}", safe_name(stem), safe_name(extension))
}

fn camera_tags(asset: &Asset) -> Value {
    let exif = &asset.exif_info;
    // Two people's phones of one model are two devices. A camera is often shared.
    let is_personal = is_phone(&Camera { make: exif.make.clone(), model: exif.model.clone(), serial: None });
    json!({
        "Make": exif.make, "Model": exif.model, "SerialNumber": is_personal.then_some(&asset.owner_id),
        "GPSLatitude": exif.latitude, "GPSLongitude": exif.longitude, "Description": exif.description,
        "ExposureTime": exif.exposure_time, "FNumber": exif.f_number, "ISO": exif.iso, "FocalLength": exif.focal_length,
    })
}

/// An asset whose thumbnail Immich has not made yet gets it in a later run.
fn fetch_previews(Immich { client, progress, .. }: &Immich, previews: &[(&Id, PathBuf)]) -> Result<()> {
    let missing = previews.iter().filter(|(_, path)| !path.exists()).collect_vec();
    progress.begin("Fetching previews", Some(missing.len() as u64));
    missing.into_par_iter().try_for_each(|(id, path)| {
        let bytes =
            unless_refused(client.send("GET", &format!("/assets/{id}/thumbnail?size=thumbnail"), &Value::Null))?;
        progress.advance(1);
        let picture = bytes.and_then(|bytes| Picture::decode(&bytes).ok());
        picture.map_or(Ok(()), |picture| file::save(path, &picture.jpeg(LARGEST_PREVIEW)))
    })
}

/// Removes the previews of assets that have been locked, hidden, deleted or filed elsewhere.
fn remove_others(folder: &Path, kept: &FxHashSet<&Path>) -> Result<()> {
    for entry in folder.read_dir()? {
        let (path, kind) = entry.and_then(|entry| Ok((entry.path(), entry.file_type()?)))?;
        if kind.is_dir() {
            remove_others(&path, kept)?;
            drop(fs::remove_dir(path));
        } else if !kept.contains(path.as_path()) {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

//! Which physical camera took each photo.
//!
//! Serial numbers decide where there are any. Phones write none, so the folders of one model are one device
//! unless their photos show two cameras at work in the same hours.

use super::frame_number;
use crate::model::{CameraTime, DeviceId, Photo};
use chrono::{NaiveDateTime, TimeDelta};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

/// Photos from two folders this close in time were taken at one sitting.
const SITTING: TimeDelta = TimeDelta::hours(3);
/// One camera's counter advances by no more than this between two photos that were kept from one sitting.
const FRAME_STEP: u64 = 200;
/// No more than this many folders or devices are compared with each one, which keeps the work linear.
const COMPARED: usize = 32;

/// The photos of one model in one folder.
struct Folder<'a> {
    path: &'a Path,
    photos: Vec<usize>,
}

/// Each photo's device. Photos that name no camera are grouped by folder.
pub fn devices(photos: &[Photo]) -> Vec<DeviceId> {
    let mut groups: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (index, photo) in photos.iter().enumerate() {
        let model = photo.camera.model.as_deref().or(photo.camera.make.as_deref());
        groups.entry((model, photo.path.parent().unwrap_or(&photo.path).as_os_str())).or_default().push(index);
    }
    let mut models: BTreeMap<_, Vec<Folder>> = BTreeMap::new();
    let mut numbered: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for ((model, path), members) in groups {
        let serial = |index: usize| photos[index].camera.serial.as_deref();
        let serials: BTreeSet<_> = members.iter().filter_map(|&index| serial(index)).collect();
        // Exports lose the serial number that the originals beside them have.
        let only = serials.first().copied().filter(|_| serials.len() == 1 && model.is_some());
        let mut rest = Vec::new();
        for index in members {
            match serial(index).or(only) {
                Some(serial) => numbered.entry((model, serial)).or_default().push(index),
                None => rest.push(index),
            }
        }
        if !rest.is_empty() {
            models.entry(model).or_default().push(Folder { path: Path::new(path), photos: rest });
        }
    }

    let mut ids = vec![DeviceId("".into()); photos.len()];
    let mut taken: FxHashMap<String, usize> = FxHashMap::default();
    let mut christen = |name: String, members: &mut dyn Iterator<Item = &usize>| {
        let count = taken.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        let id = DeviceId(if *count == 1 { name } else { format!("{name} [{count}]") }.into());
        members.for_each(|&index| ids[index] = id.clone());
    };
    for ((model, serial), members) in numbered {
        christen(format!("{} #{serial}", model.unwrap_or("Unknown camera")), &mut members.iter());
    }
    for (model, mut folders) in models {
        folders.sort_by_key(|folder| folder.path);
        let owners = match model {
            Some(_) => {
                let rivals = rivals(photos, &mut folders);
                merge(&folders, &rivals)
            }
            None => (0..folders.len()).map(|folder| vec![folder]).collect(),
        };
        for owner in &owners {
            let name = match model {
                Some(model) if owners.len() == 1 => model.to_owned(),
                _ => format!("{} in {}", model.unwrap_or("Unknown camera"), label(folders[owner[0]].path)),
            };
            christen(name, &mut owner.iter().flat_map(|&folder| &folders[folder].photos));
        }
    }
    ids
}

/// The last folder that a person named, unlike `DCIM/100APPLE` or `2023/06`, with those below it left out.
fn label(folder: &Path) -> String {
    let names = || folder.iter().rev().map(|name| name.to_string_lossy());
    let chosen = |name: &str| !name.starts_with(|c: char| c.is_ascii_digit()) && !matches!(name, "DCIM" | "Camera");
    names().take(4).find(|name| chosen(name)).or_else(|| names().next()).unwrap_or(".".into()).into_owned()
}

/// For each folder, those that another camera filled. Copies move to the largest folder that holds them.
fn rivals(photos: &[Photo], folders: &mut [Folder]) -> Vec<Vec<usize>> {
    let sizes: Vec<usize> = folders.iter().map(|folder| folder.photos.len()).collect();
    let mut timeline = Vec::new();
    for (place, folder) in folders.iter_mut().enumerate() {
        let size = Reverse(sizes[place]);
        folder.photos.retain(|&index| {
            let reading = photos[index].camera_time.and_then(CameraTime::reading);
            timeline.extend(reading.map(|at| (at, photos[index].path.file_stem(), size, place, index)));
            reading.is_none()
        });
    }
    timeline.par_sort_unstable();

    // For each pair of folders: how often shooting passed between them, and how often one counter cannot explain it.
    let mut turns: FxHashMap<(usize, usize), (usize, usize)> = FxHashMap::default();
    let mut recent: Vec<(usize, NaiveDateTime, usize)> = Vec::new();
    let mut shared: FxHashMap<(usize, usize), usize> = FxHashMap::default();
    for copies in timeline.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let (at, _, _, place, index) = copies[0];
        folders[place].photos.extend(copies.iter().map(|copy| copy.4));
        for copy in &copies[1..] {
            *shared.entry((place.min(copy.3), place.max(copy.3))).or_default() += 1;
        }
        let since = recent.iter().take_while(|(other, then, _)| *other != place && at - *then <= SITTING);
        for &(other, _, earlier) in since {
            let frame = |index: usize| frame_number(&photos[index].path);
            let step = frame(index).zip(frame(earlier)).and_then(|(now, then)| now.checked_sub(then));
            let (all, unexplained) = turns.entry((place.min(other), place.max(other))).or_default();
            *all += 1;
            *unexplained += usize::from(!step.is_some_and(|step| (1..=FRAME_STEP).contains(&step)));
        }
        recent.retain(|(other, ..)| *other != place);
        recent.insert(0, (place, at, index));
        recent.truncate(COMPARED);
    }
    let mut rivals = vec![Vec::new(); folders.len()];
    for ((a, b), (all, unexplained)) in turns {
        // Two selections from one roll have much in common, while friends swap only a few photos.
        let one_roll = shared.get(&(a, b)).is_some_and(|&copies| copies * 3 >= sizes[a].min(sizes[b]));
        // One unexplained turn is a counter that wrapped, or a new folder begun.
        if !one_roll && unexplained >= 2 && unexplained * 4 >= all {
            rivals[a].push(b);
            rivals[b].push(a);
        }
    }
    rivals
}

/// Merges folders from the leaves of the tree upwards, so that one person's folders join before they meet another's.
fn merge(folders: &[Folder], rivals: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut owners: Vec<Vec<usize>> =
        (0..folders.len()).filter(|&folder| !folders[folder].photos.is_empty()).map(|folder| vec![folder]).collect();
    let deepest = folders.iter().map(|folder| folder.path.iter().count()).max().unwrap_or(0);
    for depth in (0..deepest.max(1)).rev() {
        let branch = |folder: usize| folders[folder].path.iter().take(depth);
        let mut merged: Vec<Vec<usize>> = Vec::new();
        let mut slot_of = FxHashMap::default();
        let mut first = 0;
        for owner in owners {
            if merged.get(first).is_some_and(|other| !branch(other[0]).eq(branch(owner[0]))) {
                first = merged.len();
            }
            let barred: FxHashSet<usize> = owner
                .iter()
                .flat_map(|&folder| &rivals[folder])
                .filter_map(|rival| slot_of.get(rival).copied())
                .collect();
            // In `2023/ana`, `2023/ben`, `2024/ben`, the name shows who is who.
            let slot = (first..merged.len())
                .take(COMPARED)
                .filter(|slot| !barred.contains(slot))
                .min_by_key(|&slot| folders[merged[slot][0]].path.file_name() != folders[owner[0]].path.file_name())
                .unwrap_or(merged.len());
            slot_of.extend(owner.iter().map(|&folder| (folder, slot)));
            match merged.get_mut(slot) {
                Some(other) => other.extend(owner),
                None => merged.push(owner),
            }
        }
        owners = merged;
    }
    owners
}

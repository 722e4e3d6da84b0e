//! Photos with no clock go where the rest of their folder goes.

use super::Candidate;
use crate::model::{CameraTime, MediaKind, Shot};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::{collections::BTreeMap, path::Path};

/// The share of a folder's dated photos that must be of one occasion.
const NEARLY_ALL: f64 = 0.9;
/// A folder with no dates at all needs this many photos to be a possible occasion.
const FEWEST: usize = 20;

/// Adds the undated shots to candidates, or makes candidates of their folders.
pub fn add_undated(shots: &[Shot], candidates: &mut Vec<Candidate>) {
    let undated = shots
        .iter()
        .positions(|shot| {
            let has_date = matches!(shot.photo.camera_time, Some(CameraTime::Day(_))) || shot.photo.period.is_some();
            shot.time.is_none() && !has_date && shot.photo.kind != MediaKind::Screenshot
        })
        .collect_vec();
    if undated.is_empty() {
        return;
    }
    let mut spell_of = vec![None; shots.len()];
    candidates
        .iter()
        .enumerate()
        .for_each(|(at, candidate)| candidate.shots.iter().for_each(|&shot| spell_of[shot] = Some(at)));
    let dated = shots.iter().zip(&spell_of).filter(|(shot, _)| shot.time.is_some());
    let mut folders: FxHashMap<&Path, BTreeMap<Option<usize>, usize>> = FxHashMap::default();
    for ((folder, candidate), count) in dated.counts_by(|(shot, candidate)| (shot.photo.path.parent(), *candidate)) {
        for folder in folder.into_iter().flat_map(Path::ancestors) {
            *folders.entry(folder).or_default().entry(candidate).or_default() += count;
        }
    }
    let mut apart: BTreeMap<Option<&Path>, Vec<usize>> = BTreeMap::new();
    for shot in undated {
        let above = || shots[shot].photo.path.ancestors().skip(1);
        // Only its own folder and the one above speak for a photo.
        let counts = above().take(2).find_map(|folder| folders.get(folder));
        let main = counts.and_then(|counts| {
            counts.iter().find(|(_, count)| **count as f64 >= NEARLY_ALL * counts.values().sum::<usize>() as f64)
        });
        match main.and_then(|(candidate, _)| *candidate) {
            Some(candidate) => candidates[candidate].shots.push(shot),
            None => apart
                .entry(above().take(2).take_while(|folder| !folders.contains_key(folder)).last())
                .or_default()
                .push(shot),
        }
    }
    let albums = apart.into_iter().filter(|(folder, shots)| folder.is_some() && shots.len() >= FEWEST);
    candidates.extend(albums.map(|(_, shots)| Candidate { shots, from_home: None, is_certain: false }));
}

//! The owner's own folders as evidence: those that are named for an occasion, and those of undated photos.

mod albums;
mod names;
mod tree;

use super::{Candidate, Certainty};
use crate::{
    model::{Ground, Shot},
    ontology::Ontology,
};
use albums::{Filed, Sorter, Standing};
use itertools::Itertools;
use names::{Lexicon, Subject};
use std::path::PathBuf;
use tree::{Folder, Tree};

/// The share of a folder's dated photos that must be of one candidate for its undated ones to follow, and that of a candidate's
/// photos which must be in albums for those to divide it.
const NEARLY_ALL: f64 = 0.9;
/// An album joins a candidate that has this share of its photos.
const SOME: f64 = 0.1;

/// Joins, divides and adds to the candidates as the folders below `roots` suggest. `at_home` says of each shot whether it
/// was taken at home.
pub fn regroup(
    mut candidates: Vec<Candidate>,
    shots: &[Shot],
    at_home: &[bool],
    roots: &[PathBuf],
    ontology: &Ontology,
) -> Vec<Candidate> {
    let tree = Tree::new(shots, roots, &Lexicon::new(ontology));
    let mut standings = at_home.iter().map(|&is_at_home| Standing { is_at_home, ..Standing::default() }).collect_vec();
    for (number, candidate) in candidates.iter().enumerate() {
        for &at in &candidate.shots {
            standings[at].candidate = Some(number);
            standings[at].is_on_trip = candidate.certainty == Certainty::Away;
        }
    }
    let mut candidate_of = standings.iter().map(|standing| standing.candidate).collect_vec();
    let mut sorter = Sorter { shots, tree: &tree, standings: &standings, is_filed: vec![false; shots.len()] };
    let mut albums = sorter.named();
    // Undated photos are judged with the named or dated folder around them, and failing that with their own.
    let is_telling = |folder: &Folder| folder.has_words() || folder.name.date.is_some();
    let is_not_device = |folder: &Folder| folder.name.subject != Subject::Device;
    let telling = sorter.unfiled_by(is_telling).into_iter().filter(|(folder, _)| is_telling(folder)).collect_vec();
    albums.extend(sort_undated(telling, &mut sorter, &mut candidates, &mut candidate_of));
    albums.extend(sort_undated(sorter.unfiled_by(is_not_device), &mut sorter, &mut candidates, &mut candidate_of));
    divide(&mut candidates, &mut candidate_of, &albums, shots);
    albums.into_iter().for_each(|album| join(&mut candidates, &mut candidate_of, album));
    candidates.retain(|candidate| !candidate.shots.is_empty());
    candidates
}

/// The undated photos of each folder go where nearly all of its dated ones are, or else make an album.
fn sort_undated<'a>(
    folders: Vec<(&Folder<'a>, Vec<usize>)>,
    sorter: &mut Sorter<'a>,
    candidates: &mut [Candidate],
    candidate_of: &mut [Option<usize>],
) -> Vec<Filed> {
    let mut albums = Vec::new();
    for (folder, members) in folders {
        let (dated, undated): (Vec<usize>, Vec<usize>) =
            members.iter().partition(|&&at| sorter.shots[at].day().is_some());
        if undated.is_empty() {
            continue;
        }
        let shares = dated.iter().filter_map(|&at| candidate_of[at]).counts();
        let main = shares.into_iter().find(|&(_, count)| count as f64 >= NEARLY_ALL * dated.len() as f64);
        if let Some(album) = sorter.undated_album(folder, members) {
            albums.push(album);
        } else if let Some((candidate, _)) = main {
            for at in undated.into_iter().filter(|&at| sorter.shots[at].photo.period.is_none()) {
                candidates[candidate].shots.push(at);
                candidate_of[at] = Some(candidate);
                sorter.is_filed[at] = true;
            }
        }
    }
    albums
}

/// Dissolves each candidate that the owner keeps as several albums, one after another, unless positions hold it together.
fn divide(candidates: &mut [Candidate], candidate_of: &mut [Option<usize>], albums: &[Filed], shots: &[Shot]) {
    let parts = albums.iter().flat_map(|album| {
        let by_candidate = album.shots.iter().filter_map(|&at| Some((candidate_of[at]?, at))).into_group_map();
        by_candidate.into_iter()
    });
    for (number, parts) in parts.into_group_map() {
        let candidate = &mut candidates[number];
        let filed: usize = parts.iter().map(Vec::len).sum();
        let moment = |&at: &usize| (shots[at].day(), shots[at].instant());
        let spans = parts.iter().filter_map(|part| part.iter().map(moment).minmax().into_option()).sorted();
        let is_sequence = parts.len() > 1 && spans.tuple_windows().all(|((_, end), (start, _))| end < start);
        if candidate.certainty < Certainty::Away
            && is_sequence
            && filed as f64 >= NEARLY_ALL * candidate.shots.len() as f64
        {
            candidate.shots.drain(..).for_each(|at| candidate_of[at] = None);
        }
    }
}

/// Makes one candidate of an album's photos and of the candidates that they are in. A stray photo of another candidate stays there.
fn join(
    candidates: &mut Vec<Candidate>,
    candidate_of: &mut [Option<usize>],
    Filed { shots, name, album, certainty }: Filed,
) {
    let shares = shots.iter().filter_map(|&at| candidate_of[at]).counts().into_iter().sorted();
    let is_joined = |&(number, count): &(usize, usize)| {
        count as f64 >= SOME * shots.len() as f64 || count * 2 > candidates[number].shots.len()
    };
    let joined = shares.filter(is_joined).map(|(number, _)| number).collect_vec();
    let number = joined.first().copied().unwrap_or_else(|| {
        candidates.push(Candidate::default());
        candidates.len() - 1
    });
    let mut added = shots.iter().copied().filter(|&at| candidate_of[at].is_none()).collect_vec();
    for &other in joined.iter().skip(1) {
        let other = std::mem::take(&mut candidates[other]);
        added.extend(other.shots);
        candidates[number].certainty = candidates[number].certainty.max(other.certainty);
        for ground in other.grounds {
            if candidates[number].grounds.iter().all(|known| known.kind() != ground.kind()) {
                candidates[number].grounds.push(ground);
            }
        }
    }
    added.iter().for_each(|&at| candidate_of[at] = Some(number));
    let candidate = &mut candidates[number];
    candidate.shots.extend(added);
    candidate.certainty = candidate.certainty.max(certainty);
    // A phone's roll may add as many photos again, but the folder of one day does not name a whole trip.
    if shots.len() * 2 >= candidate.shots.len() {
        candidate.album = Some(album);
        candidate.grounds.push(Ground::Folder(name));
    }
}

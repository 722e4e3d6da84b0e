//! Which folders hold one occasion each.

use super::{
    names::Subject,
    tree::{Folder, Tree},
};
use crate::{
    model::{Album, Dating, Shot},
    occasions::Certainty,
};
use chrono::NaiveDate;
use itertools::Itertools;
use std::collections::BTreeMap;

/// An album has at least this many photos, and from this many on it needs no other evidence.
const FEWEST: usize = 3;
const ENOUGH: usize = 5;
/// The share of a folder's dated photos that must be of one run of days.
const MOST: f64 = 0.8;
/// A run pauses for no more than this many days, or for the larger number between stays of several days.
const PAUSE_DAYS: i64 = 4;
const PAUSE_BETWEEN_STAYS: i64 = 14;
/// A longer run is a stretch of life, such as a term or a season. At home, so is one of more than a long weekend.
const LONGEST_DAYS: i64 = 45;
const LONGEST_AT_HOME: i64 = 4;

/// What has been found out about a shot without its folder.
#[derive(Clone, Copy, Debug, Default)]
pub struct Standing {
    /// The candidate that has it.
    pub candidate: Option<usize>,
    /// Whether positions put that candidate away from home.
    pub is_on_trip: bool,
    /// Whether it was taken at home.
    pub is_at_home: bool,
}

/// Shots that the owner keeps together.
pub struct Filed {
    pub shots: Vec<usize>,
    /// The folder's whole name.
    pub name: String,
    pub album: Album,
    pub certainty: Certainty,
}

/// Sorts shots into albums, each shot into one at most.
pub struct Sorter<'a> {
    pub shots: &'a [Shot<'a>],
    pub tree: &'a Tree<'a>,
    pub standings: &'a [Standing],
    pub is_filed: Vec<bool>,
}

impl<'a> Sorter<'a> {
    /// The folders with words in their names whose photos are of one run of days. A trip outranks the folders of its
    /// towns, and a folder of many years can still be an album by the photos that are in no named folder below it.
    pub fn named(&mut self) -> Vec<Filed> {
        let tree = self.tree;
        let mut albums = Vec::new();
        for folder in tree.folders().filter(|folder| folder.has_words()) {
            let is_own = |inner: &&Folder<'a>| {
                tree.around(inner).find(|outer| outer.has_words()).is_some_and(|outer| outer.path == folder.path)
            };
            let whole = self.dated_album(self.unfiled(tree.within(folder)));
            let members = whole.or_else(|| self.dated_album(self.unfiled(tree.within(folder).filter(is_own))));
            albums.extend(members.map(|members| self.file(folder, members)));
        }
        albums
    }

    /// The shots that are in no album yet, by the nearest folder around them that is accepted, or else by their own.
    pub fn unfiled_by(&self, accepts: impl Fn(&Folder) -> bool) -> Vec<(&'a Folder<'a>, Vec<usize>)> {
        let mut groups: BTreeMap<_, (&Folder, Vec<usize>)> = BTreeMap::new();
        for folder in self.tree.folders() {
            let outer = self.tree.around(folder).find(|outer| accepts(outer)).unwrap_or(folder);
            groups.entry(outer.path).or_insert((outer, Vec::new())).1.extend(self.unfiled([folder]));
        }
        groups.into_values().collect()
    }

    /// The album of a folder that is mostly undated. The few dated photos are in it if they are of one run.
    pub fn undated_album(&mut self, folder: &Folder<'a>, members: Vec<usize>) -> Option<Filed> {
        let (dated, mut members): (Vec<_>, Vec<_>) =
            members.into_iter().partition(|&at| self.shots[at].day().is_some());
        // Prints that their owner has dated to different years are a collection, and no one occasion.
        let is_one_year = members.iter().filter_map(|&at| self.shots[at].photo.period).map(|it| it.year).all_equal();
        if !is_one_year || members.len() < FEWEST || members.len() <= dated.len() {
            return None;
        }
        members.extend(self.main_run(dated).unwrap_or_default());
        Some(self.file(folder, members))
    }

    fn unfiled(&self, folders: impl IntoIterator<Item = &'a Folder<'a>>) -> Vec<usize> {
        folders.into_iter().flat_map(|folder| &folder.shots).copied().filter(|&at| !self.is_filed[at]).collect()
    }

    fn file(&mut self, folder: &Folder<'a>, shots: Vec<usize>) -> Filed {
        shots.iter().for_each(|&at| self.is_filed[at] = true);
        let words = if let Subject::Words(words) = &folder.name.subject { Some(words.clone()) } else { None };
        let name = folder.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let is_enough = shots.len() >= ENOUGH && folder.name.subject != Subject::Device;
        let certainty = if is_enough { Certainty::Likely } else { Certainty::Doubtful };
        let own_period = shots.iter().find_map(|&at| self.shots[at].photo.period).map(Dating::Period);
        Filed { shots, name, album: Album { words, date: self.tree.date(folder).or(own_period) }, certainty }
    }

    /// The main run and the undated shots, if most are dated.
    fn dated_album(&self, members: Vec<usize>) -> Option<Vec<usize>> {
        let (dated, undated): (Vec<_>, Vec<_>) = members.into_iter().partition(|&at| self.shots[at].day().is_some());
        if dated.len() < undated.len() {
            return None;
        }
        let mut members = self.main_run(dated)?;
        let first = self.shots[members[0]].day()?;
        members
            .extend(undated.into_iter().filter(|&at| self.shots[at].photo.period.is_none_or(|it| it.contains(first))));
        Some(members).filter(|members| members.len() >= FEWEST)
    }

    /// The run of days that has most of some dated shots, if there is one and it can be an occasion.
    fn main_run(&self, mut dated: Vec<usize>) -> Option<Vec<usize>> {
        let day = |at: usize| self.shots[at].day().unwrap_or(NaiveDate::MIN);
        let days = |from: usize, to: usize| (day(to) - day(from)).num_days();
        let length = |run: &[usize]| days(run[0], run[run.len() - 1]) + 1;
        let trip = |at: usize| self.standings[at].candidate.filter(|_| self.standings[at].is_on_trip);
        dated.sort_by_cached_key(|&at| day(at));
        let stays = dated.chunk_by(|&a, &b| days(a, b) <= PAUSE_DAYS || (trip(a).is_some() && trip(a) == trip(b)));
        let stays = stays.collect_vec();
        let runs =
            stays.chunk_by(|a, b| length(a) > 1 && length(b) > 1 && days(a[a.len() - 1], b[0]) <= PAUSE_BETWEEN_STAYS);
        let run = runs.map(<[_]>::concat).find(|run| run.len() as f64 >= MOST * dated.len() as f64)?;
        // Days are counted, since a week away can have more photos than the year at home around it.
        let count = |shots: &mut dyn Iterator<Item = &usize>| shots.map(|&at| day(at)).dedup().count();
        let is_at_home =
            2 * count(&mut run.iter().filter(|&&at| self.standings[at].is_at_home)) > count(&mut run.iter());
        let longest = if is_at_home { LONGEST_AT_HOME } else { LONGEST_DAYS };
        let is_one_trip = run.iter().filter_map(|&at| trip(at)).all_equal_value().is_ok() && !is_at_home;
        (length(&run) <= longest || is_one_trip).then_some(run)
    }
}

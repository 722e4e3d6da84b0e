//! Every photo in little memory, for searching and choosing among them.

use super::{Story, Tree};
use crate::{
    graph::Record,
    model::{Days, LocalTime, MediaKind, PhotoId, Stars, searchable},
};
use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;

/// One capture, with what any of its versions says.
pub struct Listed {
    pub id: PhotoId,
    /// Its innermost event in the tree.
    pub event: Option<usize>,
    pub kind: MediaKind,
    pub time: Option<LocalTime>,
    /// Its local day, or the month or year that is all its date.
    pub days: Option<Days>,
    pub rating: Option<Stars>,
    /// Those who are tagged in it.
    pub people: Vec<String>,
    /// Its caption, keywords and people, [`searchable`] and with a space on both sides of each word.
    pub words: String,
}

impl Listed {
    /// The photos of an event and its sub-events, among all of them.
    pub fn within<'a>(all: &'a [Self], tree: &Tree, at: usize) -> &'a [Self] {
        let before = |event: usize| all.partition_point(|photo| photo.event < Some(event));
        &all[before(at)..before(tree.within(at).end)]
    }

    fn add_version(&mut self, record: &Record) {
        let photo = &record.photo;
        self.rating = self.rating.max(photo.rating);
        self.people = self.people.iter().merge(&photo.people).dedup().cloned().collect();
        for text in photo.caption.iter().chain(&photo.keywords).chain(&photo.people) {
            self.words.extend([" ", &searchable(text), " "]);
        }
    }
}

impl Story<'_> {
    /// Every capture, by its event's place in a tree and then by time. Those in none of its events come first.
    pub fn listed(self, tree: &Tree) -> Result<Vec<Listed>> {
        let records = self.graph.records()?;
        let capture = |record: &Record| {
            let day = record.settled.time.map(|time| time.wall().date()).or_else(|| record.shot().bare_day());
            let Record { photo, settled, .. } = record;
            let mut listed = Listed {
                id: photo.id,
                event: settled.event.as_ref().and_then(|event| tree.at(event.as_str())),
                kind: photo.kind,
                time: settled.time,
                days: day.map(Days::on).or_else(|| Days::of(photo.period?)),
                rating: None,
                people: Vec::new(),
                words: String::new(),
            };
            listed.add_version(record);
            listed
        };
        let mut all: Vec<_> = records.par_iter().filter(|it| it.settled.version_of.is_none()).map(capture).collect();
        for record in &records {
            if let Some(Ok(at)) = record.settled.version_of.map(|id| all.binary_search_by_key(&id, |photo| photo.id)) {
                all[at].add_version(record);
            }
        }
        all.par_sort_by_key(|photo| (photo.event, photo.time.map(LocalTime::instant)));
        Ok(all)
    }
}

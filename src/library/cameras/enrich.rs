//! One person's collection, enriched from the other galleries of its occasion.

use super::Seeded;
use crate::{
    contextualize::{self, Kind, Matcher},
    export,
    library::{Library, photos},
    model::LocalTime,
};
use anyhow::{Result, ensure};
use itertools::Itertools;
use serde::Serialize;
use std::path::Path;

/// A photo that enrichment adds.
#[derive(Clone, Debug, Serialize)]
pub struct AddedView {
    /// The file.
    pub path: String,
    /// `similar` if the seed has its sub-event, and otherwise `different`.
    pub kind: &'static str,
    /// Its corrected local time.
    pub time: Option<String>,
    /// Why it was chosen.
    pub reason: String,
}

/// A sub-event of the seed and one of another gallery that match.
#[derive(Clone, Debug, Serialize)]
pub struct MatchView {
    /// The seed's photos.
    pub seed: Vec<String>,
    /// The other gallery's.
    pub archive: Vec<String>,
    /// Their distance.
    pub distance: f64,
}

/// What enrichment proposes.
#[derive(Clone, Debug, Serialize)]
pub struct Enriched {
    /// The added photos, in true order.
    pub added: Vec<AddedView>,
    /// The seed's matches.
    pub matches: Vec<MatchView>,
    /// How many similar photos were asked for and could not be found.
    pub missing_similar: usize,
    /// The same for different ones.
    pub missing_different: usize,
    /// The seed's photos and the added ones together, in true order.
    pub collection: Vec<String>,
}

impl Library {
    /// Adds `a` times as many photos as the seed folder has, from the other galleries of its occasion: the share `b` from
    /// sub-events that the seed has, and the rest from those that it missed.
    pub fn enrich(&self, seed: &Path, a: f64, b: f64) -> Result<Enriched> {
        self.enrich_by(seed, a, b, None)
    }

    /// The same with a chosen method of matching.
    pub fn enrich_by(&self, seed: &Path, a: f64, b: f64, matcher: Option<Matcher>) -> Result<Enriched> {
        self.seeded(seed, matcher)?.enrich(a, b)
    }
}

impl Seeded {
    /// See [`Library::enrich`].
    pub fn enrich(&self, a: f64, b: f64) -> Result<Enriched> {
        ensure!(a > 0.0 && a <= 1_000.0, "a is {a}, and must lie above 0 and at most at 1000");
        ensure!((0.0..=1.0).contains(&b), "b is {b}, and must lie between 0 and 1");
        let (shots, sub_events, matches) = (self.shots(), &self.sub_events, &self.matches);
        let found = contextualize::enrich(&self.collection(&shots), sub_events, matches, 0, a, b);
        let path = |shot: usize| shots[shot].photo.path.to_string_lossy().into_owned();
        let order = |shot: &usize| {
            (shots[*shot].time.is_none(), shots[*shot].time.map(LocalTime::instant), &shots[*shot].photo.path)
        };
        let paths = |at: usize| sub_events[at].shots.iter().map(|&shot| path(shot)).collect();
        let sides =
            matches.iter().flat_map(|found| [(found.a, found.b, found.distance), (found.b, found.a, found.distance)]);
        let all = (0..shots.len())
            .filter(|&shot| self.galleries[shot] == 0)
            .chain(found.added.iter().map(|added| added.shot));
        let view = |added: &contextualize::Added| AddedView {
            path: path(added.shot),
            kind: if added.kind == Kind::Similar { "similar" } else { "different" },
            time: shots[added.shot].time.map(photos::written),
            reason: added.reason.clone(),
        };
        Ok(Enriched {
            added: found.added.iter().sorted_by_key(|added| order(&added.shot)).map(view).collect(),
            matches: sides
                .filter(|side| sub_events[side.0].gallery == 0)
                .map(|(own, other, distance)| MatchView { seed: paths(own), archive: paths(other), distance })
                .collect(),
            missing_similar: found.shortfall(Kind::Similar),
            missing_different: found.shortfall(Kind::Different),
            collection: all.sorted_by_key(order).map(path).collect(),
        })
    }
}

impl Enriched {
    /// Copies or links the collection into a new or empty folder, numbered in true order.
    pub fn gather(&self, folder: &Path, as_links: bool) -> Result<()> {
        let named =
            |(rank, path): (usize, &Path)| (export::numbered(rank, self.collection.len(), path).into(), path.into());
        let files = (1..).zip(self.collection.iter().map(Path::new)).map(named).collect_vec();
        export::gather(folder, &files, as_links, || ())
    }
}

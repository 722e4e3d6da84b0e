//! One person's collection, enriched from the other galleries of its occasion.

mod seeded;
mod stored;

pub use seeded::Seeded;

use crate::{
    contextualize::{self, Kind},
    export,
    model::LocalTime,
    pipeline::Galleries,
};
use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde::Serialize;
use std::{
    fs::File,
    io::{Seek, Write},
    path::{Path, PathBuf},
};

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

impl Seeded {
    /// Adds `a` times as many photos as the seed has, of which the share `b` are from sub-events that it has.
    pub fn enrich(&self, a: f64, b: f64) -> Result<Enriched> {
        ensure!(a > 0.0 && a <= 1_000.0, "a is {a}, and must lie above 0 and at most at 1000");
        ensure!((0.0..=1.0).contains(&b), "b is {b}, and must lie between 0 and 1");
        let (shots, sub_events, matches) = (self.shots(), &self.sub_events, &self.matches);
        let found = contextualize::enrich(&self.collection(&shots), sub_events, matches, Galleries::SEED, a, b);
        let path = |shot: usize| shots[shot].photo.path.to_string_lossy().into_owned();
        let order = |shot: &usize| {
            (shots[*shot].time.is_none(), shots[*shot].time.map(LocalTime::instant), &shots[*shot].photo.path)
        };
        let paths = |at: usize| sub_events[at].shots.iter().map(|&shot| path(shot)).collect();
        let sides = matches.iter().flat_map(|found| {
            found.pairs(sub_events, Galleries::SEED).map(|(own, other)| (own, other, found.distance))
        });
        let all = (0..shots.len())
            .filter(|&shot| self.galleries.numbers[shot] == Galleries::SEED)
            .chain(found.added.iter().map(|added| added.shot));
        let view = |added: &contextualize::Added| AddedView {
            path: path(added.shot),
            kind: if added.kind == Kind::Similar { "similar" } else { "different" },
            time: shots[added.shot].time.map(|time| time.to_string()),
            reason: added.reason.clone(),
        };
        Ok(Enriched {
            added: found.added.iter().sorted_by_key(|added| order(&added.shot)).map(view).collect(),
            matches: sides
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
        export::gather(folder, &self.numbered(), as_links, || ())
    }

    /// Writes the same files as one ZIP archive.
    pub(crate) fn zip(&self, out: impl Write + Seek) -> Result<()> {
        let mut archive = zip::ZipWriter::new(out);
        for (name, path) in self.numbered() {
            let mut file = File::open(&path).with_context(|| format!("cannot read {}", path.display()))?;
            let options = zip::write::SimpleFileOptions::default().large_file(file.metadata()?.len() >> 32 > 0);
            archive.start_file_from_path(name, options)?;
            std::io::copy(&mut file, &mut archive)?;
        }
        Ok(archive.finish().map(drop)?)
    }

    /// Each file's name in the collection, and its path.
    fn numbered(&self) -> Vec<(PathBuf, PathBuf)> {
        let named =
            |(rank, path): (usize, &Path)| (export::numbered(rank, self.collection.len(), path).into(), path.into());
        (1..).zip(self.collection.iter().map(Path::new)).map(named).collect()
    }
}

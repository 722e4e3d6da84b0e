//! Reads a real album from a library, and prints the outcome of each trial on it.

use super::{
    Tally,
    trials::{Frame, SLACK, Trial, UNLABELLED, attempt, shift, shots},
};
use anyhow::{Context, Result};
use itertools::Itertools;
use photolore::{
    clocks::busy,
    graph::{Access, Graph},
    library::Settings,
    model::{Interval, Photo},
    ontology::Ontology,
    sources::{Bucket, ContextKind, Importer, Need},
    vision::{Cache, Model},
};
use rayon::prelude::*;
use std::{collections::BTreeMap, path::Path};

const SEEDS: u64 = 40;

/// Prints a row for each trial on the album in a library, whose galleries are folders.
pub fn run(library: &Path, truth: Option<&Path>) -> Result<()> {
    let frames = frames(library, truth)?;
    let busy = programme(library, &frames)?;
    let trials = <Trial as strum::VariantArray>::VARIANTS;
    for (&trial, with_looks) in trials.iter().filter(|trial| trial.suits(&frames)).cartesian_product([true, false]) {
        let seeds = if trial == Trial::Found { 1 } else { SEEDS };
        let outcomes: Vec<_> =
            (0..seeds).into_par_iter().flat_map(|seed| attempt(&frames, &busy, trial, seed, with_looks)).collect();
        let mut tally = Tally::default();
        outcomes.into_iter().for_each(|[before, after, tolerance]| tally.count(before, after, tolerance));
        println!("| {trial} | {} | {tally} |", if with_looks { "yes" } else { "no" });
    }
    Ok(())
}

/// The photos of the galleries whose clocks are known, put right. Without a table all clocks are taken to be right.
fn frames(library: &Path, truth: Option<&Path>) -> Result<Vec<Frame>> {
    let mut clocks = BTreeMap::new();
    for row in truth.map(csv::Reader::from_path).transpose()?.into_iter().flat_map(csv::Reader::into_records) {
        let row = row?;
        clocks.insert(row[0].to_owned(), row[1].parse::<i64>().ok().zip(row[2].parse::<i64>().ok()));
    }
    let downloaded = || Model::fetch(&dirs::cache_dir().context("no cache")?.join("photolore"), &|_, _| ());
    let model = Model::open(&Settings::load(library)?.model.map_or_else(downloaded, Ok)?)?;
    let cache = Cache::open(&library.join("cache/looks"))?;
    let frame = |mut photo: Photo| {
        let gallery = photo.path.parent()?.file_name()?.to_str()?.to_owned();
        let (ahead, tolerance) = *clocks.get(&gallery).unwrap_or(&Some((0, UNLABELLED))).as_ref()?;
        photo.camera_time?.reading()?;
        shift(&mut photo, -ahead);
        Some(Frame { look: cache.embedding(&model, photo.id), photo, gallery, ahead, tolerance: tolerance + SLACK })
    };
    let records = Graph::open(library, Access::Read, || ())?.records()?;
    let frames = records.into_iter().filter_map(|record| frame(record.photo));
    Ok(frames.sorted_by(|a, b| a.photo.path.cmp(&b.photo.path)).collect())
}

/// The entries of the library's calendars.
fn programme(library: &Path, frames: &[Frame]) -> Result<Vec<Interval>> {
    let (graph, ontology, shots) = (Graph::in_memory()?, Ontology::load(&[""; 0])?, shots(frames));
    let mut importer = Importer::new(&graph, &ontology);
    for calendar in Settings::load(library)?.contexts.iter().filter(|context| context.kind == ContextKind::Calendar) {
        importer.context(calendar, &Need::of(&shots))?;
    }
    let bucket = Bucket::new(&graph, &ontology, &importer.datasets, None)?;
    Ok(busy(&shots, |span| bucket.schedule(span)))
}

//! Trials on a real album: its clocks are put right, shifted at random and repaired.

use super::Tally;
use anyhow::{Context, Result};
use chrono::{Datelike, TimeDelta};
use fastrand::Rng;
use itertools::Itertools;
use photolore::{
    clocks::{Evidence, busy, repair, settle_zones},
    cluster::trust_positions,
    graph::{Access, Graph},
    library::Settings,
    media,
    model::{Camera, CameraTime, DeviceId, Interval, Photo, Shot},
    ontology::Ontology,
    sources::{Bucket, ContextKind, Importer, Need, gazetteer},
    vision::{Cache, Embedding, Model},
};
use rayon::prelude::*;
use std::{collections::BTreeMap, path::Path};

const SEEDS: u64 = 40;
/// In seconds: what is allowed beyond a labelled clock's own tolerance, and for a clock with no label.
const SLACK: i64 = 60;
const UNLABELLED: i64 = 240;

/// A photo at its true time.
#[derive(Clone)]
struct Frame {
    photo: Photo,
    gallery: String,
    look: Option<Embedding>,
    ahead: i64,
    tolerance: i64,
}

#[derive(Clone, Copy, PartialEq, strum::Display, strum::VariantArray)]
enum Trial {
    /// The album's own errors, once.
    #[strum(to_string = "As found")]
    Found,
    #[strum(to_string = "Shifted")]
    Whole,
    #[strum(to_string = "Whole hours")]
    Zones,
    #[strum(to_string = "A fifth dropped")]
    Thinned,
    #[strum(to_string = "No GPS or makers")]
    Bare,
    /// The first gallery's photos are dealt to a phone and a camera.
    #[strum(to_string = "Dealt by photo")]
    Companions,
    /// The same by days, or by hours in a short album, so that the two share no moment. No clock is shifted.
    #[strum(to_string = "Dealt by day")]
    Strangers,
}

/// Prints a row for each trial on the album in a library, whose galleries are folders.
pub fn run(library: &Path, truth: Option<&Path>) -> Result<()> {
    let frames = frames(library, truth)?;
    let busy = programme(library, &frames)?;
    let is_shared = !frames.iter().map(|frame| &frame.gallery).all_equal();
    let trials = <Trial as strum::VariantArray>::VARIANTS;
    for (&trial, with_looks) in trials[if is_shared { 0 } else { 5 }..].iter().cartesian_product([true, false]) {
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
    let model = Model::open(&Model::fetch(&dirs::cache_dir().context("no cache")?.join("photolore"), &|_, _| ())?)?;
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

fn shots(frames: &[Frame]) -> Vec<Shot<'_>> {
    let shot = |frame| {
        let Frame { photo, gallery, .. }: &Frame = frame;
        Shot::new(photo, DeviceId(gallery.as_str().into()), media::frame_number(&photo.path))
    };
    let mut shots = frames.iter().map(shot).collect_vec();
    for _ in 0..2 {
        trust_positions(&mut shots);
        settle_zones(&mut shots, gazetteer::zone_at);
    }
    shots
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

fn shift(photo: &mut Photo, seconds: i64) {
    let by = TimeDelta::seconds(seconds);
    match &mut photo.camera_time {
        Some(CameraTime::Wall(time) | CameraTime::Container(time)) => *time += by,
        Some(CameraTime::Zoned(time)) => *time += by,
        Some(CameraTime::Utc(time)) => *time += by,
        Some(CameraTime::Day(_)) | None => {}
    }
}

fn strip(photo: &mut Photo) {
    (photo.fix, photo.gps_time, photo.camera) = (None, None, Camera::default());
    photo.camera_time = photo.camera_time.and_then(CameraTime::reading).map(CameraTime::Wall);
}

/// For each clock, its error before and after, and its tolerance.
fn attempt(frames: &[Frame], busy: &[Interval], trial: Trial, seed: u64, with_looks: bool) -> Vec<[i64; 3]> {
    let (mut rng, mut frames) = (Rng::with_seed(seed), frames.to_vec());
    let reference = frames[0].gallery.clone();
    let wall = |frame: &Frame| frame.photo.camera_time.and_then(CameraTime::reading).unwrap_or_default();
    match trial {
        Trial::Found | Trial::Whole | Trial::Zones => {}
        Trial::Thinned => frames.retain(|_| rng.usize(..5) > 0),
        Trial::Bare => frames.iter_mut().for_each(|frame| strip(&mut frame.photo)),
        Trial::Companions | Trial::Strangers => {
            frames.retain(|frame| frame.gallery == reference);
            let is_short = frames.iter().map(|frame| wall(frame).ordinal()).unique().count() < 4;
            let mut hands = BTreeMap::new();
            for (at, frame) in (0..).zip(&mut frames) {
                let lot = match (trial, is_short) {
                    (Trial::Companions, _) => at,
                    (_, true) => wall(frame).and_utc().timestamp() / 7200,
                    (_, false) => wall(frame).ordinal().into(),
                };
                if *hands.entry(lot).or_insert_with(|| rng.bool()) {
                    strip(&mut frame.photo);
                    (frame.gallery, frame.tolerance) = (format!("{reference} dealt"), UNLABELLED + SLACK);
                }
            }
        }
    }
    let mut errors = BTreeMap::new();
    for frame in &mut frames {
        let draw = || {
            let size = if trial == Trial::Zones {
                3600.0 * f64::from(rng.u8(1..10))
            } else {
                600.0 * 525_600_f64.powf(rng.f64())
            };
            let size = size.copysign(rng.f64() - 0.5) as i64;
            if frame.gallery == reference || trial == Trial::Strangers || rng.usize(..3) == 0 { 0 } else { size }
        };
        let error = errors.entry(frame.gallery.clone());
        let error = *if trial == Trial::Found { error.or_insert(frame.ahead) } else { error.or_insert_with(draw) };
        shift(&mut frame.photo, error);
    }
    let shots = shots(&frames);
    let looks = frames.iter().map(|frame| Some(frame.look.as_ref().filter(|_| with_looks)?.as_slice())).collect_vec();
    let evidence = Evidence { looks: &looks, sun: &gazetteer::sun_elevation, track: None, busy, anchors: &[] };
    let outcome = |clock: photolore::clocks::Clock| {
        let frame = &frames[clock.shots[0]];
        [errors[&frame.gallery], errors[&frame.gallery] + clock.correction.num_seconds(), frame.tolerance]
    };
    repair(&shots, &evidence).into_iter().map(outcome).collect()
}

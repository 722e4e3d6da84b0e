//! Fits the weights on labelled albums, and measures each album with weights that never saw its owner.

use super::{
    Evaluation, Truth,
    album::{Album, labelled, with_pins},
    libraries::{self, Listed},
    losses::Targets,
    measure,
    minimise::refit,
    review::reviewed,
    variants::variants,
};
use crate::{
    model::{Shot, by_device},
    narrate::{Clustered, Decision, Features, Occasion, Weight, Weights, confidence},
    pipeline::{Prepared, Run, prepare},
    workspace::Progress,
};
use anyhow::Result;
use itertools::{Itertools, izip};
use rayon::prelude::*;
use serde::Serialize;
use std::{path::Path, sync::Arc};

/// Kinds and boundaries depend on each other, so they are fitted in turn, this often.
const SWEEPS: usize = 2;
/// How firmly each decision's weights are held to their priors, in units of its loss.
const KINDS_CAUTION: f64 = 0.01;
const BOUNDARIES_CAUTION: f64 = 0.01;
const CONFIDENCE_CAUTION: f64 = 0.001;

/// Weights fitted on some libraries, and how well they do on an owner whom they have not seen.
#[derive(Clone, Debug)]
pub struct Fit {
    /// The weights from all the libraries, as the table that the program ships.
    pub weights: String,
    /// Each library's measures, with the weights from other owners' libraries.
    pub left_out: Vec<LeftOut>,
}

/// The measures of a library whose owner chose no weight.
#[derive(Clone, Debug, Serialize)]
pub struct LeftOut {
    /// The library, as the table names it.
    pub library: String,
    /// One variant's measures.
    #[serde(flatten)]
    pub evaluation: Evaluation,
}

/// An occasion in one of the states in which users have theirs.
struct Case<'a> {
    owner: &'a str,
    occasion: Occasion<'a>,
    clustered: Clustered,
    truth: &'a Truth,
    targets: Targets,
}

/// Fits the weights on the libraries that a table lists.
pub fn fit(table: &Path, ablations: bool, progress: &Arc<dyn Progress>) -> Result<Fit> {
    let listed = libraries::open(table, progress)?;
    let labels: Vec<_> = listed.iter().map(|it| labelled(&it.workspace, &it.truth)).try_collect()?;
    let ontologies: Vec<_> =
        listed.iter().map(|it| crate::facts::with_facts(&it.workspace, it.workspace.ontology()?)).try_collect()?;
    let runs: Vec<Run> = izip!(&listed, &ontologies, &labels)
        .map(|(it, ontology, (_, records))| Run::new(&it.workspace, ontology, records, false))
        .try_collect()?;
    let prepared: Vec<_> = runs.iter().map(prepare).try_collect()?;
    let (groups, buckets): (Vec<_>, Vec<_>) =
        prepared.into_iter().map(|Prepared { groups, bucket }| (groups, bucket)).unzip();
    let albums = izip!(&ontologies, &groups, buckets, &labels)
        .map(|(ontology, groups, bucket, (truth, _))| Album::new(ontology, groups, bucket, truth));
    Ok(fit_albums(&listed, &albums.collect_vec(), ablations, &**progress))
}

/// Fits on each album as it is, without its pictures, with the clocks of all cameras but one taken away, and after ten
/// corrections.
fn fit_albums(listed: &[Listed], albums: &[Album], ablations: bool, progress: &dyn Progress) -> Fit {
    let owners = listed.iter().map(|it| &it.owner).unique().collect_vec();
    progress.begin("Fitting without each owner", Some(owners.len() as u64));
    let corrections = |album: &Album| reviewed(&album.tell(&album.occasions, &Weights::priors()), album.truth);
    let pins = albums.iter().map(corrections).collect_vec();
    let clockless = albums.iter().map(|album| album.occasions.iter().map(with_one_clock).collect_vec()).collect_vec();
    let mut cases = Vec::new();
    for (Listed { owner, .. }, album, pins, clockless) in izip!(listed, albums, &pins, &clockless) {
        let mut occasions = with_pins(&album.occasions, pins);
        for (&all, shots) in album.occasions.iter().zip(clockless) {
            occasions.push(all);
            occasions.extend(all.pixels.map(|_| Occasion { pixels: None, ..all }));
            occasions.extend(shots.as_ref().map(|shots| Occasion { shots, ..all }));
        }
        for occasion in occasions {
            let clustered = album.cluster(occasion);
            let targets = Targets::new(occasion, clustered.clusters(), album.truth);
            cases.push(Case { owner, occasion, clustered, truth: album.truth, targets });
        }
    }
    let mut left_out = Vec::new();
    for owner in owners {
        let weights = fit_cases(&cases.iter().filter(|case| case.owner != owner).collect_vec());
        for (it, album) in listed.iter().zip(albums).filter(|(it, _)| it.owner == *owner) {
            let named = |evaluation| LeftOut { library: it.name.clone(), evaluation };
            left_out.extend(variants(album, &weights, ablations).into_iter().map(named));
        }
        progress.advance(1);
    }
    Fit { weights: fit_cases(&cases.iter().collect_vec()).to_string(), left_out }
}

/// The shots as if only the busiest camera had a clock and positions. `None` if there is no other, or no pictures by
/// which to place them.
fn with_one_clock<'a>(occasion: &Occasion<'a>) -> Option<Vec<Shot<'a>>> {
    let mut rolls = by_device(occasion.shots);
    rolls.sort_by_key(Vec::len);
    rolls.pop();
    let mut shots = occasion.shots.to_vec();
    for &shot in rolls.iter().flatten() {
        shots[shot] = Shot { time: None, located: None, rough: None, ..shots[shot].clone() };
    }
    (occasion.pixels.is_some() && !rolls.is_empty()).then_some(shots)
}

fn fit_cases(cases: &[&Case]) -> Weights {
    let mut weights = Weights::priors();
    if cases.is_empty() {
        return weights;
    }
    let fitted = |weights: &Weights, decision, caution, loss: fn(&Targets, &Features, &Weights) -> f64| {
        let features: Vec<_> = cases.par_iter().map(|case| case.clustered.features(case.occasion, weights)).collect();
        refit(weights, decision, caution, |trial| {
            let losses = cases.iter().zip(&features).map(|(case, features)| loss(&case.targets, features, trial));
            losses.sum::<f64>() / cases.len() as f64
        })
    };
    for _ in 0..SWEEPS {
        weights = fitted(&weights, Decision::Kinds, KINDS_CAUTION, Targets::kinds);
        weights = fitted(&weights, Decision::Boundaries, BOUNDARIES_CAUTION, Targets::boundaries);
    }
    calibrated(cases, &weights)
}

/// Fits the confidence to whether events prove right.
fn calibrated(cases: &[&Case], weights: &Weights) -> Weights {
    let uncalibrated = weights
        .with(Weight::ConfidenceOdds, 1.0)
        .with(Weight::Confidence, 0.0)
        .with(Weight::ConfidenceWithoutPictures, 0.0);
    let outcomes = |case: &&Case| {
        let told = [(case.occasion, case.clustered.clone().tell(case.occasion, &uncalibrated))];
        let has_pictures = case.occasion.pixels.is_some();
        let claims = measure(&told, case.truth).confidences.into_iter();
        claims.map(move |(belief, is_right)| (confidence::features(belief, has_pictures), is_right))
    };
    let uncorrected = cases.par_iter().filter(|case| case.occasion.pins.pins.is_empty());
    let outcomes: Vec<_> = uncorrected.flat_map_iter(outcomes).collect();
    refit(weights, Decision::Confidence, CONFIDENCE_CAUTION, |trial| {
        let likelihoods = outcomes.iter().map(|(features, is_right)| {
            if *is_right { trial.probability(features) } else { 1.0 - trial.probability(features) }
        });
        -likelihoods.map(f64::ln).sum::<f64>() / outcomes.len().max(1) as f64
    })
}

//! Measures a library's story against a truth table, as the method tells it and as its variants do.

use super::{
    Measures,
    album::{Album, labelled, with_pins},
    measure,
    review::reviewed,
};
use crate::{
    captures::{settle_own, settle_together},
    cluster::Method,
    model::Shot,
    narrate::{Clustered, Occasion, Weight, Weights},
    pipeline::{Prepared, Run, prepare},
    workspace::Workspace,
};
use anyhow::Result;
use chrono::TimeDelta;
use itertools::Itertools;
use serde::Serialize;
use std::path::Path;
use strum::IntoEnumIterator;

/// The measures of one variant of the method.
#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    /// The clustering method, or what was left out.
    pub variant: String,
    /// Its measures.
    #[serde(flatten)]
    pub measures: Measures,
}

/// Tells the story afresh with the shipped weights, without storing it, and measures it.
pub fn evaluate(workspace: &Workspace, truth: &Path, ablations: bool) -> Result<Vec<Evaluation>> {
    let (truth, records) = labelled(workspace, truth)?;
    let ontology = crate::facts::with_facts(workspace, workspace.ontology()?)?;
    let run = Run::new(workspace, &ontology, &records, false)?;
    let Prepared { groups, bucket } = prepare(&run)?;
    Ok(variants(&Album::new(&ontology, &groups, bucket, &truth), Weights::shipped(), ablations))
}

/// The method as it is. The ablations add the paper's baselines, the method without each kind of evidence and without
/// each weight, and what ten corrections teach it.
pub(super) fn variants(album: &Album, weights: &Weights, ablations: bool) -> Vec<Evaluation> {
    let Album { occasions: plain, truth, .. } = album;
    let mut rows = Vec::new();
    let mut add = |variant: &str, measures| rows.push(Evaluation { variant: variant.to_owned(), measures });
    for method in Method::iter().filter(|method| ablations || *method == Method::default()) {
        let occasions = plain.iter().map(|&all| Occasion { method, ..all }).collect_vec();
        add(&method.to_string(), measure(&album.tell(&occasions, weights), truth));
    }
    if !ablations {
        return rows;
    }

    let blind = plain.iter().map(|&all| Occasion { pixels: None, ..all }).collect_vec();
    let alone = |&occasion| (occasion, Clustered::new(occasion, None).tell(occasion, weights));
    add("no sources", measure(&blind.iter().map(alone).collect_vec(), truth));
    add("no pictures", measure(&album.tell(&blind, weights), truth));
    add("pictures alone", measure(&plain.iter().map(alone).collect_vec(), truth));
    let unrepaired = plain.iter().map(|occasion| unrepaired(occasion.shots)).collect_vec();
    let as_set = plain.iter().zip(&unrepaired).map(|(&all, shots)| Occasion { shots, ..all }).collect_vec();
    add("no clock repair", measure(&album.tell(&as_set, weights), truth));

    let before = album.tell(plain, weights);
    let pins = reviewed(&before, truth);
    let after = album.tell(&with_pins(plain, &pins), weights);
    let rest = truth.without(after.iter().flat_map(|(occasion, _)| {
        let corrected = occasion.pins.of_shot.iter().positions(Option::is_some);
        corrected.map(|shot| occasion.shots[shot].photo.path.as_path())
    }));
    add("ten corrections", measure(&after, truth));
    add("the rest, before ten corrections", measure(&before, &rest));
    add("the rest, after ten corrections", measure(&after, &rest));

    let clustered = plain.iter().map(|&occasion| (occasion, album.cluster(occasion))).collect_vec();
    for weight in Weight::iter() {
        let weights = weights.with(weight, 0.0);
        let told = clustered.iter().map(|(occasion, it)| (*occasion, it.clone().tell(*occasion, &weights)));
        add(&format!("without {weight}"), measure(&told.collect_vec(), truth));
    }
    rows
}

/// Some shots with every clock as its owner left it.
fn unrepaired<'a>(shots: &[Shot<'a>]) -> Vec<Shot<'a>> {
    let mut shots = shots.to_vec();
    if shots.iter().any(|shot| !shot.correction.is_zero()) {
        shots.iter_mut().for_each(|shot| shot.correction = TimeDelta::zero());
        settle_own(&mut shots);
        settle_together(&mut shots, true);
    }
    shots
}

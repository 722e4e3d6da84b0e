//! Measures a library's story against a truth table, as the method tells it and as its variants do.

use super::{Measures, Truth, measure};
use crate::{
    captures::{settle_own, settle_together},
    cluster::Method,
    graph::Record,
    model::Shot,
    narrate::{Occasion, Tuning, narrate_with},
    pipeline::{Prepared, Run, ShotGroup, prepare},
    workspace::Workspace,
};
use anyhow::{Result, ensure};
use chrono::TimeDelta;
use itertools::Itertools;
use serde::Serialize;
use std::path::Path;
use strum::IntoEnumIterator;

/// The measures of one variant of the method.
#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    /// The clustering method, what was left out, or the parameter that was changed.
    pub variant: String,
    /// Its measures.
    #[serde(flatten)]
    pub measures: Measures,
}

/// Tells the story afresh, without storing it, and measures it. The ablations add the paper's baselines, the method
/// without each kind of evidence, and each parameter halved and doubled.
pub fn evaluate(workspace: &Workspace, truth: &Path, ablations: bool) -> Result<Vec<Evaluation>> {
    let (labels, records) = labelled(workspace, truth)?;
    let ontology = workspace.ontology()?;
    let run = Run::new(workspace, &ontology, &records, false)?;
    let Prepared { groups, mut bucket } = prepare(&run)?;
    let plain = groups.iter().map(|group| group.occasion(&ontology)).collect_vec();
    let usual = Tuning::default();
    let mut rows = Vec::new();
    let mut add = |variant: String, occasions: Vec<Occasion>, has_sources: bool, tuning| {
        let tell = |occasion| (occasion, narrate_with(occasion, has_sources.then_some(&mut bucket), tuning));
        let told = occasions.into_iter().map(tell).collect_vec();
        rows.push(Evaluation { variant, measures: measure(&told, &labels) });
    };
    for method in Method::iter().filter(|method| ablations || *method == Method::default()) {
        add(method.to_string(), plain.iter().map(|&all| Occasion { method, ..all }).collect(), true, usual);
    }
    if !ablations {
        return Ok(rows);
    }
    let blind = plain.iter().map(|&all| Occasion { pixels: None, ..all }).collect_vec();
    add("no sources".to_owned(), blind.clone(), false, usual);
    add("no pictures".to_owned(), blind, true, usual);
    add("pictures alone".to_owned(), plain.clone(), false, usual);
    let as_set = groups.iter().map(unrepaired).collect_vec();
    let occasions = plain.iter().zip(&as_set).map(|(&all, shots)| Occasion { shots, ..all });
    add("no clock repair".to_owned(), occasions.collect(), true, usual);
    for factor in [0.5, 2.0] {
        for (name, tuning) in Tuning::varied(factor) {
            add(format!("{name} x {factor}"), plain.clone(), true, tuning);
        }
    }
    Ok(rows)
}

/// A truth table with the library's records, of which it must name some.
pub(super) fn labelled(workspace: &Workspace, truth: &Path) -> Result<(Truth, Vec<Record>)> {
    let (labels, records) = (Truth::read(truth)?, workspace.graph.records()?);
    let known = records.iter().flat_map(|record| &record.files).filter(|file| labels.of(&file.path).is_some()).count();
    ensure!(known > 0, "none of the files in {} is in the library", truth.display());
    if known < labels.rows() {
        workspace.progress.warn(&format!(
            "{} files of {} are not in the library, and are left out",
            labels.rows() - known,
            truth.display()
        ));
    }
    Ok((labels, records))
}

/// A group's shots with every clock as its owner left it.
fn unrepaired<'a>(group: &ShotGroup<'a>) -> Vec<Shot<'a>> {
    let mut shots = group.shots.clone();
    if shots.iter().any(|shot| !shot.correction.is_zero()) {
        shots.iter_mut().for_each(|shot| shot.correction = TimeDelta::zero());
        settle_own(&mut shots);
        settle_together(&mut shots, true);
    }
    shots
}

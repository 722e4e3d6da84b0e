//! Measures matching and enrichment against a truth table.

use super::{album::labelled, matching};
use crate::{
    contextualize::{Distance, Matcher},
    narrate::narrate,
    pictures,
    pipeline::{Galleries, Prepared, Run, ShotGroup, prepare},
    workspace::Workspace,
};
use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde::Serialize;
use std::path::Path;
use strum::IntoEnumIterator;

/// The second paper's measures.
#[derive(Clone, Debug, Serialize)]
pub struct MatchingEvaluation {
    /// Each method at its usual or given threshold, with true and with inferred sub-events.
    pub matching: Vec<matching::MatchingRow>,
    /// The same at the thresholds that fit this occasion best, for use on another.
    pub fitted: Vec<matching::MatchingRow>,
    /// Enrichment of the first gallery over a and b.
    pub enrichment: Vec<matching::EnrichmentRow>,
}

/// Measures matching and enrichment on the occasion that the truth table labels most. `matchers` replace the usual
/// thresholds of their methods, and the first of them is used to enrich.
pub fn evaluate_matching(workspace: &Workspace, truth: &Path, matchers: &[Matcher]) -> Result<MatchingEvaluation> {
    let (labels, records) = labelled(workspace, truth)?;
    let ontology = crate::facts::with_facts(workspace, workspace.ontology()?)?;
    let run = Run::new(workspace, &ontology, &records, false)?;
    let Prepared { groups, mut bucket } = prepare(&run)?;
    let names =
        |group: &ShotGroup| group.shots.iter().map(|shot| labels.of(&shot.photo.path)?.segment.as_ref()).collect_vec();
    let group =
        groups.iter().max_by_key(|group| names(group).iter().flatten().count()).context("the library is empty")?;
    let known = names(group).into_iter().flatten().sorted().dedup().collect_vec();
    ensure!(!known.is_empty(), "{} gives no photo a segment", truth.display());
    let segments = names(group).into_iter().map(|name| known.binary_search(&name?).ok()).collect_vec();
    let looks = match run.embeddings {
        Some(_) => group.looks.clone(),
        None => pictures::look(workspace, &group.shots.iter().map(|shot| shot.photo).collect_vec(), None)?,
    };
    let galleries = Galleries::narrated(group, &narrate(group.occasion(&ontology), Some(&mut bucket)));
    let collection = galleries.collection(&group.shots, &looks, group.pixels.as_ref());
    let fitted = matching::fitted(&collection, &segments);
    let given = |distance| matchers.iter().copied().find(|matcher| matcher.distance == distance);
    let used = Distance::iter().map(|distance| given(distance).unwrap_or(Matcher::new(distance))).collect_vec();
    let enricher = matchers.first().copied().unwrap_or(Matcher::default_for(&collection));
    Ok(MatchingEvaluation {
        matching: matching::matching(&collection, &segments, &used),
        fitted: matching::matching(&collection, &segments, &fitted),
        enrichment: matching::enrichment(&collection, &segments, enricher),
    })
}

//! Measures the library's story against a truth table.

use super::{Library, cameras::Galleries, pipeline::Group};
use crate::{
    cluster::Method,
    contextualize::Matcher,
    evaluate::{Measures, Truth, matching, measure},
    narrate::{Occasion, narrate},
};
use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde::Serialize;
use std::path::Path;
use strum::IntoEnumIterator;

/// The measures of one variant of the method.
#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    /// The clustering method, or `no sources` for the ontology alone.
    pub variant: String,
    /// Its measures.
    #[serde(flatten)]
    pub measures: Measures,
}

/// The second paper's measures.
#[derive(Clone, Debug, Serialize)]
pub struct MatchingEvaluation {
    /// Each method at its shipped threshold, with true and with inferred sub-events.
    pub matching: Vec<matching::MatchingRow>,
    /// The same at the thresholds that fit this occasion best, for use on another.
    pub fitted: Vec<matching::MatchingRow>,
    /// Enrichment of the first gallery over a and b.
    pub enrichment: Vec<matching::EnrichmentRow>,
}

impl Library {
    /// Measures matching and enrichment on the occasion that the truth table labels most.
    pub fn evaluate_matching(&self, truth: &Path) -> Result<MatchingEvaluation> {
        let (labels, records) = self.labelled(truth)?;
        let ontology = self.settings.ontology()?;
        self.with_groups(&ontology, &records, false, |_, groups, bucket| {
            let names = |group: &Group| {
                group.shots.iter().map(|shot| labels.of(&shot.photo.path)?.segment.as_ref()).collect_vec()
            };
            let group = groups
                .iter()
                .max_by_key(|group| names(group).iter().flatten().count())
                .context("the library is empty")?;
            let known = names(group).into_iter().flatten().sorted().dedup().collect_vec();
            ensure!(!known.is_empty(), "{} gives no photo a segment", truth.display());
            let segments = names(group).into_iter().map(|name| known.binary_search(&name?).ok()).collect_vec();
            let (story, looks) = (narrate(group.occasion(&ontology), Some(bucket)), self.looks_of(group)?);
            let galleries = Galleries::new(group, &story, &looks, |_| false);
            let collection = galleries.collection();
            let fitted = matching::fitted(&collection, &segments);
            let shipped = fitted.iter().map(|matcher| Matcher::new(matcher.distance)).collect_vec();
            Ok(MatchingEvaluation {
                matching: matching::matching(&collection, &segments, &shipped),
                fitted: matching::matching(&collection, &segments, &fitted),
                enrichment: matching::enrichment(&collection, &segments, Matcher::default_for(&collection)),
            })
        })
    }

    /// Tells the story afresh, without storing it, and measures it. The ablations add the paper's baselines.
    pub fn evaluate(&self, truth: &Path, ablations: bool) -> Result<Vec<Evaluation>> {
        let (labels, records) = self.labelled(truth)?;
        let ontology = self.settings.ontology()?;
        self.with_groups(&ontology, &records, false, |_, groups, bucket| {
            let mut rows = Vec::new();
            for method in Method::iter().filter(|method| ablations || *method == Method::default()) {
                let occasions = groups.iter().map(|group| Occasion { method, ..group.occasion(&ontology) });
                let told = occasions.map(|occasion| (occasion, narrate(occasion, Some(bucket)))).collect_vec();
                rows.push(Evaluation { variant: method.to_string(), measures: measure(&told, &labels) });
            }
            if ablations {
                let occasions = groups.iter().map(|group| Occasion { pixels: None, ..group.occasion(&ontology) });
                let told = occasions.map(|occasion| (occasion, narrate(occasion, None))).collect_vec();
                rows.push(Evaluation { variant: "no sources".to_owned(), measures: measure(&told, &labels) });
            }
            Ok(rows)
        })
    }

    /// A truth table with the library's records, of which it must name some.
    pub(super) fn labelled(&self, truth: &Path) -> Result<(Truth, Vec<crate::graph::Record>)> {
        let (labels, records) = (Truth::read(truth)?, self.graph.records()?);
        let known =
            records.iter().flat_map(|record| &record.files).filter(|file| labels.of(&file.path).is_some()).count();
        ensure!(known > 0, "none of the files in {} is in the library", truth.display());
        if known < labels.rows() {
            self.progress.warn(&format!(
                "{} files of {} are not in the library, and are left out",
                labels.rows() - known,
                truth.display()
            ));
        }
        Ok((labels, records))
    }
}

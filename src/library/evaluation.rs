//! Measures the library's story against a truth table.

use super::Library;
use crate::{
    cluster::Method,
    evaluate::{Measures, Truth, measure},
    narrate::{Occasion, narrate},
};
use anyhow::{Result, ensure};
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

impl Library {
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

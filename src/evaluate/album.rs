//! A labelled library that is ready to be told, again and again.

use super::Truth;
use crate::{
    graph::Record,
    narrate::{Clustered, Narrative, Occasion, Pins, Weights},
    ontology::Ontology,
    pipeline::Groups,
    sources::Bucket,
    workspace::Workspace,
};
use anyhow::{Result, ensure};
use std::{cell::RefCell, path::Path};

/// A library's occasions and sources, with what is true of its photos.
pub struct Album<'a> {
    pub occasions: Vec<Occasion<'a>>,
    pub truth: &'a Truth,
    bucket: RefCell<Bucket<'a>>,
}

impl<'a> Album<'a> {
    pub fn new(ontology: &'a Ontology, groups: &'a Groups, bucket: Bucket<'a>, truth: &'a Truth) -> Self {
        let occasions = groups.iter().map(|group| group.occasion(ontology)).collect();
        Self { occasions, truth, bucket: RefCell::new(bucket) }
    }

    /// Clusters one of its occasions, or a variant of one.
    pub fn cluster(&self, occasion: Occasion) -> Clustered {
        Clustered::new(occasion, Some(&mut self.bucket.borrow_mut()))
    }

    pub fn tell<'o>(&self, occasions: &[Occasion<'o>], weights: &Weights) -> Vec<(Occasion<'o>, Narrative)> {
        occasions.iter().map(|&occasion| (occasion, self.cluster(occasion).tell(occasion, weights))).collect()
    }
}

pub fn with_pins<'a>(occasions: &[Occasion<'a>], pins: &'a [Pins]) -> Vec<Occasion<'a>> {
    occasions.iter().zip(pins).map(|(&occasion, pins)| Occasion { pins, ..occasion }).collect()
}

/// A truth table with the library's records, of which it must name some.
pub fn labelled(workspace: &Workspace, truth: &Path) -> Result<(Truth, Vec<Record>)> {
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

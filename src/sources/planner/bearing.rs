//! Which of the context bears on some photos, so that a changed file retells only those.

use super::{Bucket, Entry};
use crate::{
    model::{Metres, Position, fingerprint},
    sources::{ContextKind, Need, declaration::Data, index::Feature},
};
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

impl Bucket<'_> {
    /// For each need, a fingerprint of what the context files and the services say about its places and days.
    pub fn fingerprints(&self, needs: &[Need]) -> Vec<blake3::Hash> {
        let of_entries = self.entries.iter().map(|entry| (entry, entry.digests(needs))).collect_vec();
        let of_need = |at: usize| {
            let parts = of_entries.iter().map(|(entry, digests)| {
                (entry.datasets.iter().map(|dataset| &dataset.graph).collect_vec(), digests.get(at))
            });
            fingerprint(&parts.collect_vec())
        };
        (0..needs.len()).map(of_need).collect()
    }
}

impl Entry {
    /// One for each need, or none if the source has no context, or reaches the story only through positions.
    fn digests(&self, needs: &[Need]) -> Vec<u64> {
        let features = &self.index.features;
        match self.source.data {
            // The user's query may read any of it.
            Data::Contexts(_) if self.source.is_own() => vec![sum(features.iter().map(|it| it.digest)); needs.len()],
            Data::Contexts(ContextKind::Map) => {
                let key = |cell: &Position| [cell.latitude, cell.longitude].map(f64::to_bits);
                let cells = needs.iter().flat_map(Need::places).unique_by(key).collect_vec();
                let digests: FxHashMap<_, _> = cells.par_iter().map(|cell| (key(cell), self.around(*cell))).collect();
                needs.iter().map(|need| sum(need.places().iter().map(|cell| digests[&key(cell)]))).collect()
            }
            Data::Contexts(ContextKind::Calendar | ContextKind::Weather) => {
                let digest =
                    |need: &Need| sum(need.days().flat_map(|day| self.index.about(day)).map(|at| features[at].digest));
                needs.par_iter().map(digest).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Covers the features that are kept for a cell's own sake, and whether each map reaches it.
    fn around(&self, cell: Position) -> u64 {
        let is_felt = |feature: &&Feature| {
            let reach = feature.reach.unwrap_or(Need::NEAR).0 + Need::CELL_RADIUS.0;
            feature.geometry.as_ref().is_some_and(|shape| cell.distance_to(shape).0 <= reach)
        };
        let near = self.index.near(cell, Metres(Need::NEAR.0 + Need::CELL_RADIUS.0));
        let bounds = self.datasets.iter().filter_map(|dataset| dataset.bounds.as_ref());
        let maps = bounds.filter(|areas| areas.hold(Some(cell.point()), None)).count() as u64;
        sum(near.into_iter().map(|at| &self.index.features[at]).filter(is_felt).map(|it| it.digest).chain([maps]))
    }
}

fn sum(digests: impl Iterator<Item = u64>) -> u64 {
    digests.fold(0, u64::wrapping_add)
}

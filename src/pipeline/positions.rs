//! The second pass over positions: from tracks, and from photos that were taken together.

use super::{Run, clocks::Timed, group::Groups, partition::Partition};
use crate::{
    captures::settle_together,
    model::Shot,
    occasions::haunts,
    sources::{Importer, OccasionShots},
};
use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;

/// The groups with their final times and positions.
pub struct Placed<'a>(Groups<'a>);

pub fn settle<'a>(run: &Run, Timed(mut groups): Timed<'a>, importer: &mut Importer) -> Result<Placed<'a>> {
    let ordinary = groups.ordinary.iter_mut().map(|group| (group, false));
    let occasions = groups.occasions.values_mut().map(|(outline, group)| (group, outline.is_declared));
    let mut all = ordinary
        .chain(occasions)
        .map(|(group, is_declared)| OccasionShots { shots: &mut group.shots, is_declared })
        .collect_vec();
    importer.follow_tracks(&run.workspace.settings.contexts, run.online.as_ref(), &mut all)?;
    all.into_par_iter().for_each(|group| settle_together(group.shots, group.is_declared));
    groups.ordinary.iter_mut().for_each(|days| haunts::mark(&mut days.shots));
    Ok(Placed(groups))
}

impl<'a> Placed<'a> {
    pub fn shots(&self) -> impl Iterator<Item = &Shot<'a>> {
        self.0.iter().flat_map(|group| &group.shots)
    }

    /// Regroups the shots as the user has corrected them, cuts the ordinary days into months, and scores the pictures.
    pub fn into_scored_groups(self, run: &'a Run, corrected: Option<Partition>) -> Result<Groups<'a>> {
        let mut groups = match corrected {
            Some(partition) => self.0.regrouped(run, partition)?,
            None => self.0,
        };
        groups.ordinary = groups.ordinary.into_iter().flat_map(|days| days.months(&run.stated)).collect();
        groups.iter_mut().try_for_each(|group| group.score(run))?;
        Ok(groups)
    }
}

//! The second pass over positions: from tracks, and from photos that were taken together.

use super::{Run, clocks::Timed, group::Groups, held, regroup::Corrected};
use crate::{
    captures::settle_together,
    model::Shot,
    occasions::haunts,
    sources::{Bucket, Importer, OccasionShots},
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
    pub fn into_scored_groups(
        self,
        run: &'a Run,
        corrected: Option<Corrected>,
        bucket: &mut Bucket,
    ) -> Result<Groups<'a>> {
        let Some(Corrected { partition, ungathered }) = corrected else { return scored(self.0, run) };
        let Some(ungathered) = ungathered else { return scored(self.0.regrouped(run, partition)?, run) };
        let touched = held::touched(&ungathered, &partition, run);
        let before = scored(self.0.regrouped(run, ungathered)?, run)?;
        let events = held::events(&before, &touched, run, bucket);
        let mut groups = scored(before.regrouped(run, partition)?, run)?;
        groups.iter_mut().for_each(|group| held::hold(group, &events));
        Ok(groups)
    }
}

fn scored<'a>(mut groups: Groups<'a>, run: &Run) -> Result<Groups<'a>> {
    groups.ordinary = groups.ordinary.into_iter().flat_map(|days| days.months(&run.stated)).collect();
    groups.iter_mut().try_for_each(|group| group.score(run))?;
    Ok(groups)
}

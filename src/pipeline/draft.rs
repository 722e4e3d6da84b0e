//! The first pass over times and positions: good enough to find occasions, and never stored.

use super::{Run, ShotGroup, clocks, context, partition::Partition};
use crate::{
    captures::{settle_own, settle_together},
    graph::Graph,
    ontology::Domain,
    sources::{Importer, Need, OccasionShots},
};
use anyhow::Result;
use std::sync::Arc;

/// The captures that are in no declared occasion, with draft times and positions.
pub struct Draft<'a> {
    /// Its domain has the classes of occasions in place of those of events, and its clocks are those that the library
    /// as a whole shows to be wrong.
    pub undeclared: ShotGroup<'a>,
}

/// Settles the draft, and imports the calendars for its days.
pub fn settle<'a>(run: &'a Run, declared: &Partition, importer: &mut Importer) -> Result<Draft<'a>> {
    let members = declared.members();
    let mut undeclared =
        ShotGroup::outside_occasions(run, Arc::new(Domain::of_occasions(run.ontology)?), members.ordinary);
    settle_own(&mut undeclared.shots);
    clocks::repair_undivided(run, &mut undeclared);
    undeclared.score(run)?;
    context::import_calendars(run, importer, || {
        let declared = run.captures.shots(members.occasions.into_iter().flatten());
        Need::of(undeclared.shots.iter().chain(&declared))
    })?;
    if !undeclared.shots.is_empty() {
        follow_tracks(run, &mut undeclared)?;
        settle_together(&mut undeclared.shots, false);
    }
    Ok(Draft { undeclared })
}

/// Only the points near the photos' times are imported, and those times may yet change, so they go to a scratch graph.
fn follow_tracks(run: &Run, group: &mut ShotGroup) -> Result<()> {
    let scratch = Graph::in_memory()?;
    let mut importer = Importer::new(&scratch, run.ontology);
    importer.declared()?;
    let shots = OccasionShots { shots: &mut group.shots, is_declared: false };
    // A track that cannot be read is reported in the second pass.
    importer.follow_tracks(&run.workspace.settings.contexts, None, &mut [shots]).ok();
    Ok(())
}

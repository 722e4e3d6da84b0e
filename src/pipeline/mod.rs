//! From records to a stored story. [`prepare`] lists the steps up to inference, and `update` puts the scan before them
//! and the store after.
//!
//! Times are settled twice. Occasions are found from draft times, in which only the plainest errors are repaired. Most
//! clocks need all the other devices of their occasion, so the times and positions that are stored come from a second pass.
//! Both passes work on the occasions as found, so that no correction of an occasion or event changes a time.

mod advice;
mod aside;
mod capture_clocks;
mod clocks;
mod context;
mod countries;
mod draft;
mod galleries;
mod group;
mod held;
mod nesting;
mod partition;
mod positions;
mod regroup;
mod run;
mod store;
mod update;

pub use aside::{inputs, narrate_aside};
pub use galleries::Galleries;
pub use group::{Groups, ShotGroup};
pub use run::{Run, store_ontology};
pub use update::{Narration, narrate, retell};

use crate::sources::Bucket;
use anyhow::Result;
use partition::Partition;

/// All that inference needs: the shots of each occasion and month, and the sources to ask about them.
pub struct Prepared<'a> {
    pub groups: Groups<'a>,
    pub bucket: Bucket<'a>,
}

/// Takes the captures of a run through every step before inference.
pub fn prepare<'a>(run: &'a Run) -> Result<Prepared<'a>> {
    let progress = &run.workspace.progress;
    let mut importer = context::importer(run)?;

    progress.begin("Finding occasions", None);
    let declared = Partition::declared(run);
    let draft = draft::settle(run, &declared, &mut importer)?;
    let mut calendars = context::bucket(run, &importer)?;
    let found = declared.with_found(run, &draft, &mut calendars);
    let corrected = regroup::as_corrected(&found, run, &draft, &mut calendars);

    progress.begin("Settling clocks and places", None);
    let timed = clocks::repair(run, found, draft, calendars)?;
    let placed = positions::settle(run, timed, &mut importer)?;

    progress.begin("Reading context", None);
    let mut bucket = context::import_for(run, &placed, importer)?;
    let mut groups = placed.into_scored_groups(run, corrected, &mut bucket)?;
    groups.share_examples(run.ontology);
    countries::infer(run, &mut groups)?;
    Ok(Prepared { groups, bucket })
}

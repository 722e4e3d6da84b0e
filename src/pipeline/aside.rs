//! Runs in a draft of the library, which then takes its place in one step. Meanwhile the library is free.

use super::{
    Narration, narrate,
    run::{shared_inputs, stamps},
};
use crate::{
    graph::{Access, Damaged, Draft, Graph},
    model::fingerprint,
    scan::Survey,
    sources::stamp,
    workspace::{Progress, Request, Settings, Workspace},
};
use anyhow::Result;
use std::{path::Path, sync::Arc};

/// After the story without pictures, the image model looks at this many photos. Each later round looks at twice as many
/// as the one before, so that retelling takes a small share of the time.
const FIRST_ROUND: usize = 2_000;

/// As [`narrate`], in rounds if there is much to look at. A round during which the library changes is made again.
pub fn narrate_aside(library: &Path, request: &Request, progress: &Arc<dyn Progress>) -> Result<Narration> {
    let is_whole =
        Graph::exists(library) && !Graph::open(library, Access::Read, || ()).is_err_and(|it| it.is::<Damaged>());
    if !is_whole {
        Workspace::open(library, Access::Rebuild, progress.clone())?;
    }
    let mut draft = Draft::take(library, || progress.begin("Waiting for another photolore to finish", None))?;
    let (mut first, mut limit): (Option<Narration>, _) = (None, 0);
    loop {
        draft.copy()?;
        let mut workspace = Workspace::open(&draft.folder, Access::Rebuild, progress.clone())?;
        workspace.look_limit = Some(limit);
        let narration = narrate(&mut workspace, request)?;
        drop(workspace);
        if !draft.adopt()? {
            continue;
        }
        let scan = first.get_or_insert_with(|| narration.clone()).scan.clone();
        if narration.unseen == 0 {
            return Ok(Narration { scan, ..narration });
        }
        limit = (2 * limit).max(FIRST_ROUND);
    }
}

/// Changes whenever a run or an export would find something to do. It reads no photo and takes no lock.
pub fn inputs(library: &Path) -> Result<blake3::Hash> {
    let settings = Settings::load(library)?;
    let files = Survey::of(&settings, &(), &settings.paths)?.digest();
    let shared = (shared_inputs(&settings, &settings.ontology()?)?, stamps(&settings.contexts));
    Ok(fingerprint(&(files, shared, &settings, stamp(&library.join("corrections.json")))))
}

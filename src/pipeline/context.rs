//! Imports the context files and online sources, as far as the photos need them.

use super::{Run, positions::Placed};
use crate::sources::{Bucket, ContextKind, Importer, Need};
use anyhow::Result;
use itertools::Itertools;

/// An importer that has only the data of the user's own sources so far.
pub fn importer<'a>(run: &'a Run) -> Result<Importer<'a>> {
    let mut importer = Importer::new(&run.workspace.graph, run.ontology);
    importer.declared()?;
    Ok(importer)
}

/// A bucket of what has been imported so far.
pub fn bucket<'a>(run: &'a Run, importer: &Importer) -> Result<Bucket<'a>> {
    Bucket::new(&run.workspace.graph, run.ontology, &importer.datasets, run.online.as_ref())
}

/// Imports the calendars alone. They are needed before any position is, to find occasions and to repair clocks.
pub fn import_calendars(run: &Run, importer: &mut Importer, need: impl FnOnce() -> Need) -> Result<()> {
    let calendars =
        run.workspace.settings.contexts.iter().filter(|context| context.kind == ContextKind::Calendar).collect_vec();
    if calendars.is_empty() {
        return Ok(());
    }
    let need = need();
    calendars.into_iter().try_for_each(|context| importer.context(context, &need))
}

/// Imports all the context for the shots' final times and places, and drops what no file gives any more.
pub fn import_for<'a>(run: &'a Run, placed: &Placed, mut importer: Importer) -> Result<Bucket<'a>> {
    let need = Need::of(placed.shots());
    run.workspace.settings.contexts.iter().try_for_each(|context| importer.context(context, &need))?;
    importer.online(run.online.as_ref(), &need)?;
    importer.drop_unused()?;
    run.workspace.warn_all(importer.warnings.iter().unique());
    bucket(run, &importer)
}

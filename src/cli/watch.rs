//! Keeps a library up to date. It lists the files again and again, since a network share tells of no change.

use super::{advice, kept, narrate};
use crate::{
    library::{Progress, Request, Settings},
    pipeline,
};
use std::{
    path::Path,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

/// Listing takes at most one part in this many of the time, however slow the disk is.
const IDLE: u32 = 20;
const SHORTEST_PAUSE: Duration = Duration::from_secs(2);
/// Files that are still being copied are waited for, but no longer than this.
const LONGEST_WAIT: Duration = Duration::from_secs(600);
/// A failed run is tried again, and Immich is asked for news, this often.
const RETRY: Duration = Duration::from_secs(900);

/// Never returns. `first` is what the first run adds to the library.
pub fn watch(library: &Path, first: Request, progress: &Arc<dyn Progress>) -> ! {
    let (mut request, mut told, mut listed) = (first, None, None);
    let (mut last_run, mut last_rest, mut has_failed) = (Instant::now(), Instant::now(), false);
    loop {
        let start = Instant::now();
        // A run says why the inputs cannot be listed.
        let inputs = Some(pipeline::inputs(library).ok());
        let pause = (start.elapsed() * IDLE).max(SHORTEST_PAUSE);
        let is_settled = std::mem::replace(&mut listed, inputs) == inputs || last_rest.elapsed() >= LONGEST_WAIT;
        let is_due = last_run.elapsed() >= RETRY && (has_failed || kept::has_immich(library));
        let is_empty = request.paths.is_empty() && Settings::load(library).is_ok_and(|it| it.paths.is_empty());
        if !is_empty && (told.is_none() || (inputs != told && is_settled) || is_due) {
            let outcome = narrate::update(library, &request, progress.clone());
            has_failed = outcome.inspect_err(|error| progress.warn(&advice::message(error))).is_err();
            if !has_failed {
                request = Request::default();
            }
            (told, last_run) = (inputs, Instant::now());
        }
        if inputs == told {
            last_rest = Instant::now();
        }
        thread::sleep(pause);
    }
}

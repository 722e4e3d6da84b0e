//! The main job: a run, its story, and the exports that follow it.

use super::{advice, cameras, commands::Session, kept, prose};
use crate::{
    graph::is_served,
    library::{Access, Damaged, Library, Narration, Progress, Request, Settings},
    model::counted,
    workspace::Recorder,
};
use anyhow::Result;
use std::{io::Write, path::Path, sync::Arc};

pub fn run(session: &Session, request: &Request, out: &mut dyn Write) -> Result<()> {
    let terminal = session.terminal;
    let narration = session.done(update(&session.folder, request, terminal.clone()))?;
    terminal.note(&prose::scan(&narration.scan));
    if narration.retold > 0 {
        terminal.note(&format!("Found the events of {}.", counted(narration.retold, "photo")));
    }
    let library = session.open(Access::Read)?;
    prose::story(out, &library)?;
    out.flush()?;
    cameras::moved_clocks(&library.repaired_clocks()?).iter().for_each(|line| terminal.note(line));
    if narration.undated > 0 {
        let undated = counted(narration.undated, "photo");
        terminal.note(&format!("In no event, for want of a date: {undated}. `photolore query undated` lists them."));
    }
    narration.notes.iter().for_each(|note| terminal.note(note));
    Ok(())
}

/// Tells the story and repeats the kept exports. Beside a server, both are noted for its page of activity.
pub fn update(folder: &Path, request: &Request, progress: Arc<dyn Progress>) -> Result<Narration> {
    let recorder = is_served(folder).then(|| Recorder::new(folder, progress.clone()));
    let progress = recorder.clone().map_or(progress, |recorder| recorder);
    let narration = tell(folder, request, &progress);
    let narration = narration.and_then(|narration| kept::repeat(folder, &*progress).map(|()| narration));
    recorder.inspect(|recorder| recorder.finish(narration.as_ref().err().map(advice::message)));
    narration
}

/// A library that is being shown, or that waits for the image model, is not locked meanwhile. Damage that shows only
/// half way through is mended by a second run.
pub fn tell(folder: &Path, request: &Request, progress: &Arc<dyn Progress>) -> Result<Narration> {
    let has_vision =
        request.vision.unwrap_or(request.model.is_some() || Settings::load(folder).is_ok_and(|it| it.vision));
    let in_place = || Library::open(folder, Access::Rebuild, progress.clone())?.narrate(request);
    let is_aside = has_vision || is_served(folder);
    match if is_aside { Library::narrate_aside(folder, request, progress.clone()) } else { in_place() } {
        Err(error) if Damaged::is_cause_of(&error) => {
            Damaged::note(folder);
            in_place()
        }
        outcome => outcome,
    }
}

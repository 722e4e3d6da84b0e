//! Where an export may not go: over a file that the library reads, or among its photos.

use super::backup;
use crate::{
    file, media,
    workspace::{Workspace, resolve_gone},
};
use anyhow::{Result, ensure};
use std::{io::Write, path::Path};

/// Writes a file whole or not at all. It refuses to write over a photo or a file that the library reads.
pub fn save_as(workspace: &Workspace, path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    if let Ok(real) = path.canonicalize() {
        let settings = &workspace.settings;
        let contexts = settings.contexts.iter().map(|context| &context.path);
        let own = backup::FILES.iter().chain(&["format", "graph"]);
        let mut own = own.filter_map(|name| workspace.folder.join(name).canonicalize().ok());
        let mut inputs = contexts.chain(&settings.ontologies).chain(&settings.paths);
        let is_input =
            media::is_original(&real) || inputs.any(|input| *input == real) || own.any(|own| real.starts_with(own));
        ensure!(
            !is_input || real.is_dir(),
            "{} is one of the files that photolore reads, and is left as it is",
            path.display()
        );
    }
    file::replace(path, write)
}

/// Refuses a folder whose files the next scan would take for the user's photos.
pub fn ensure_unscanned(workspace: &Workspace, folder: &Path) -> Result<()> {
    let real = resolve_gone(folder)?;
    ensure!(
        !workspace.settings.paths.iter().any(|scanned| real.starts_with(scanned)),
        "{} lies among the photos that the library scans; choose a folder outside them",
        folder.display()
    );
    Ok(())
}

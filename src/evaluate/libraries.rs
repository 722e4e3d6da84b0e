//! The table of labelled libraries that `eval --fit` reads.

use crate::{
    graph::Access,
    media::sheet::Sheet,
    workspace::{Progress, Workspace},
};
use anyhow::{Context, Result, ensure};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

/// One row, with its library open.
pub struct Listed {
    pub name: String,
    /// Libraries of one owner are left out together.
    pub owner: String,
    pub workspace: Workspace,
    pub truth: PathBuf,
}

/// Reads the columns `library` and `truth`, which are relative to the table, and `owner`. A library with no owner is its
/// own.
pub fn open(table: &Path, progress: &Arc<dyn Progress>) -> Result<Vec<Listed>> {
    let sheet = Sheet::read(table, |cells| cells.iter().any(|cell| cell == "library"))?;
    let column = |name| sheet.column(&[name]).with_context(|| format!("{} has no `{name}` column", table.display()));
    let library = column("library")?;
    let truth = column("truth")?;
    let owner = sheet.column(&["owner"]);
    let beside = table.parent().unwrap_or(table);
    let mut listed: Vec<Listed> = Vec::new();
    for row in &sheet.rows {
        let cell = |column| row.cell(column).with_context(|| format!("{} is empty", sheet.locate(row, column)));
        let name = cell(library)?;
        let folder = beside.join(name).canonicalize().with_context(|| sheet.locate(row, library))?;
        // It would wait for its own lock.
        ensure!(listed.iter().all(|it| it.workspace.folder != folder), "{} lists {name} twice", table.display());
        // Opening to write would make a library of any folder.
        Workspace::open(&folder, Access::Read, progress.clone()).with_context(|| sheet.locate(row, library))?;
        listed.push(Listed {
            name: name.to_owned(),
            owner: owner.and_then(|owner| row.cell(owner)).unwrap_or(name).to_owned(),
            workspace: Workspace::open(&folder, Access::Write, progress.clone())?,
            truth: beside.join(cell(truth)?),
        });
    }
    ensure!(!listed.is_empty(), "{} lists no library", table.display());
    Ok(listed)
}

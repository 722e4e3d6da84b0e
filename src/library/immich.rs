//! One exchange with an Immich server.

use super::{Access, Library, Progress, Request};
use crate::{graph::Graph, immich::Immich};
use anyhow::Result;
use std::{path::Path, sync::Arc};

/// What [`Library::sync_immich`] should do. The default reads the server, and only lists what it would write.
#[derive(Clone, Debug, Default)]
pub struct ImmichOptions {
    /// The server. The library remembers it.
    pub address: Option<String>,
    /// Send the key to another machine even over plain HTTP. The library remembers this too.
    pub trusts_network: bool,
    /// Ask for every asset, and not only for those that have changed.
    pub reads_all: bool,
    /// Turn the image model on.
    pub vision: bool,
    /// Make the albums and tags.
    pub write: bool,
    /// Also write the times that have been repaired.
    pub times: bool,
    /// Take back all that has been written.
    pub undo: bool,
}

/// What an exchange did.
#[derive(Clone, Debug, Default)]
pub struct ImmichReport {
    /// How many assets the server shows.
    pub assets: usize,
    /// The corrections that were made of the user's edits there.
    pub corrections: Vec<String>,
    /// The changes on the server, each in a line.
    pub changes: Vec<String>,
}

impl Library {
    /// Reads an Immich server into the library in a folder, tells the story, and gives it back as albums and tags. The
    /// library is not locked while the server is asked.
    pub fn sync_immich(
        folder: &Path,
        key: &str,
        options: &ImmichOptions,
        progress: Arc<dyn Progress>,
    ) -> Result<ImmichReport> {
        let open = |access| Self::open(folder, access, progress.clone());
        if !Graph::exists(folder) {
            open(Access::Write)?;
        }
        let mut immich =
            Immich::connect(folder, options.address.as_deref(), key, options.trusts_network, progress.clone())?;
        let mut report = ImmichReport { assets: immich.read(options.reads_all)?, ..ImmichReport::default() };
        if options.undo {
            return Ok(ImmichReport { changes: immich.undo()?, ..report });
        }
        let records = open(Access::Read)?.workspace.graph.records()?.into_iter();
        let scanned = records.filter(|record| record.files.iter().any(|file| file.table.is_none()));
        let table = immich.write_table(&scanned.map(|record| record.photo).collect::<Vec<_>>())?;
        let request = Request { paths: vec![table], vision: options.vision.then_some(true), ..Request::default() };
        Self::narrate_aside(folder, &request, progress.clone())?;
        let edits = immich.edits(&open(Access::Read)?.workspace)?;
        for amendment in edits {
            match open(Access::Write)?.correct(&amendment) {
                Ok(correction) => report.corrections.push(correction.summary),
                Err(error) => progress.warn(&format!("an album's edit is no correction: {error:#}")),
            }
        }
        immich.save()?;
        let plan = immich.plan(&open(Access::Read)?.workspace, options.times, options.write)?;
        Ok(ImmichReport { changes: immich.write(&plan, options.write)?, ..report })
    }
}

//! An Immich server, by version 3 of its API: its photos as a table that a scan reads, and the story as its albums and tags.

mod albums;
mod api;
mod client;
mod mirror;
mod plan;
mod state;
mod table;
mod tags;
mod times;

use crate::{
    corrections::Amendment,
    scan::COMPLETE_TABLE,
    workspace::{Progress, Workspace},
};
use anyhow::{Context, Result, ensure};
use client::Client;
use mirror::Mirror;
pub use plan::Plan;
use state::State;
use std::{
    fs,
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
    sync::Arc,
};

/// A library's link to one server. Only one process has it at a time.
pub struct Immich {
    folder: PathBuf,
    client: Client,
    mirror: Mirror,
    state: State,
    progress: Arc<dyn Progress>,
    _lock: fs::File,
}

/// One thing that is done on the server, or would be.
pub type Change = String;

impl Immich {
    /// Connects to the server at an address, or to the one that the library last used. The key is only held in memory.
    pub fn connect(
        library: &Path,
        address: Option<&str>,
        key: &str,
        trusts_network: bool,
        progress: Arc<dyn Progress>,
    ) -> Result<Self> {
        let folder = std::path::absolute(library)?.join("immich");
        fs::DirBuilder::new().recursive(true).mode(0o700).create(folder.join("photos"))?;
        let lock = fs::File::open(&folder)?;
        lock.lock()?;
        let mut state = State::load(&folder)?;
        if let Some(address) = address.filter(|address| *address != state.address) {
            (state.address, state.trusts_network) = (address.to_owned(), false);
        }
        state.trusts_network |= trusts_network;
        ensure!(!state.address.is_empty(), "name the server, as in `photolore immich https://photos.example.org`");
        let client = Client::connect(&state.address, key, state.trusts_network)?;
        state.save(&folder)?;
        Ok(Self { mirror: Mirror::load(&folder), folder: folder.canonicalize()?, client, state, progress, _lock: lock })
    }

    /// Asks for what has changed on the server, or for all of it, and counts the assets that it has.
    pub fn read(&mut self, is_whole: bool) -> Result<usize> {
        if is_whole {
            self.mirror = Mirror::default();
        }
        self.mirror.update(&self.client, &*self.progress)?;
        self.mirror.save(&self.folder)?;
        Ok(self.mirror.assets.len())
    }

    /// Writes the table of the assets, with their previews, and returns its path. `scanned` are the library's own files.
    pub fn write_table(&mut self, scanned: &[crate::model::Photo]) -> Result<PathBuf> {
        let path = self.folder.parent().context("the library has no folder")?.join(COMPLETE_TABLE);
        self.mirror.paths = table::write(self, &path, scanned)?;
        Ok(path)
    }

    /// Gives up the albums that the user has edited on the server, and returns those edits as corrections.
    pub fn edits(&mut self, workspace: &Workspace) -> Result<Vec<Amendment>> {
        let plan = Plan::of(workspace, &self.mirror, false)?;
        Ok(albums::give_up_edited(&mut self.state.albums, &self.mirror, &plan))
    }

    /// Notes that the [edits](Self::edits) have been made into corrections.
    pub fn save(&self) -> Result<()> {
        self.state.save(&self.folder)
    }

    /// What the server should have.
    pub fn plan(&self, workspace: &Workspace, with_times: bool, is_for_real: bool) -> Result<Plan> {
        let mut plan = Plan::of(workspace, &self.mirror, is_for_real)?;
        plan.describe(workspace, &self.state.albums, is_for_real)?;
        plan.times.retain(|_, _| with_times);
        Ok(plan)
    }

    /// Lists the changes that a plan needs, and makes them if it is for real.
    pub fn write(&mut self, plan: &Plan, is_for_real: bool) -> Result<Vec<Change>> {
        let mut next = self.state.clone();
        let changes = [
            albums::intend(&mut next.albums, plan, &*self.progress),
            tags::intend(&mut next.tags, plan, &self.mirror),
            times::intend(&mut next.times, plan, &self.mirror),
        ];
        if is_for_real {
            tags::note_present(&mut next.tags, &self.client)?;
            self.state = next;
            self.carry_out(|Self { client, state, mirror, progress, .. }| {
                albums::apply(&mut state.albums, mirror, client, &**progress)?;
                tags::apply(&mut state.tags, client, &**progress)?;
                times::apply(&mut state.times, client, &**progress)
            })?;
        }
        Ok(changes.concat())
    }

    /// Takes back the albums, tags and times that are still as they were written.
    pub fn undo(&mut self) -> Result<Vec<Change>> {
        albums::give_up_edited(&mut self.state.albums, &self.mirror, &Plan::default());
        self.carry_out(|Self { client, state, mirror, .. }| {
            let albums = albums::undo(&mut state.albums, client)?;
            let tags = tags::undo(&mut state.tags, client)?;
            Ok([albums, tags, times::undo(&mut state.times, mirror, client)?].concat())
        })
    }

    /// The intentions are on the disk before the server hears of them, so a run that is cut off is finished by the next.
    fn carry_out<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.save()?;
        let outcome = work(self);
        self.save().and(outcome)
    }
}

//! What each page shows, and the templates that show it, for the server and for exported sites.

mod cameras;
mod coast;
mod corrections;
mod covers;
mod discreet;
mod enrichment;
mod filters;
mod forms;
mod life;
mod map;
mod moment;
mod ontology;
mod page;
mod resource;
mod search;
mod shared;
mod timeline;
mod tree;
mod years;

pub use covers::Lack;
pub use filters::words;
pub use page::{ASSETS, Page};
pub use shared::export_html;

use crate::{
    graph::{Access, Graph},
    ontology::Ontology,
    pictures::{Comparer, model_at_hand},
    sources::{Credits, Track},
    story::{ClockView, EventFilter, HomeView, Listed, Story},
    workspace::Workspace,
};
use anyhow::{Result, anyhow};
use std::{
    os::unix::fs::MetadataExt,
    path::Path,
    sync::{Arc, OnceLock},
};
use tree::EventTree;

/// A library that is open for reading, with what its pages have read so far. Nothing can change it meanwhile.
pub struct Site {
    workspace: Workspace,
    inode: Option<u64>,
    tree: EventTree,
    credits: Credits,
    ontology: Lazy<Ontology>,
    clocks: Lazy<Vec<ClockView>>,
    idle_corrections: Lazy<Vec<usize>>,
    homes: Lazy<Vec<HomeView>>,
    atlas: Lazy<map::Atlas>,
    tracks: Lazy<Vec<Track>>,
    photos: Lazy<Vec<Listed>>,
    words: Lazy<search::Words>,
    comparer: Lazy<Comparer>,
    strays: Lazy<Vec<tree::Frame>>,
    packed_records: Lazy<enrichment::PackedRecords>,
    last_seed: enrichment::LastSeed,
}

impl Site {
    /// Opens a library and lists its events, waiting for any process that is writing to it.
    pub fn open(folder: &Path) -> Result<Self> {
        let workspace = Workspace::open(folder, Access::Read, Arc::new(()))?;
        Ok(Self {
            tree: EventTree::of(&workspace, Story::of(&workspace.graph).events(&EventFilter::default())?)?,
            credits: Credits::of(&workspace.graph)?,
            workspace,
            inode: inode(folder),
            ontology: Lazy::default(),
            clocks: Lazy::default(),
            idle_corrections: Lazy::default(),
            homes: Lazy::default(),
            atlas: Lazy::default(),
            tracks: Lazy::default(),
            photos: Lazy::default(),
            words: Lazy::default(),
            comparer: Lazy::default(),
            strays: Lazy::default(),
            packed_records: Lazy::default(),
            last_seed: Default::default(),
        })
    }

    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    fn story(&self) -> Story<'_> {
        Story::of(&self.workspace.graph)
    }

    /// Whose data the pages show.
    pub fn credits(&self) -> &Credits {
        &self.credits
    }

    /// Whether it should be closed: another command is waiting for the library, or its folder has been replaced.
    pub fn must_yield(&self) -> bool {
        Graph::is_wanted(&self.workspace.folder) || inode(&self.workspace.folder) != self.inode
    }

    /// Reads what pages will need, in small steps for as long as `goes_on` says so. A page reports any failure itself.
    pub fn read_ahead(&self, goes_on: impl Fn() -> bool) {
        let wholes: [&dyn Fn(); 6] = [
            &coast::prepare,
            &|| drop(self.ontology()),
            &|| drop(self.clocks()),
            &|| drop(self.words()),
            &|| drop(self.atlas()),
            &|| drop(self.strays()),
        ];
        wholes.iter().take_while(|_| goes_on()).for_each(|read| read());
        for at in (0..self.tree.events.len()).rev().take_while(|_| goes_on()) {
            drop(self.tree.detail(&self.workspace, at));
        }
        // Nobody has asked for a download.
        if goes_on() && model_at_hand(&self.workspace).is_some() {
            self.comparer().into_iter().for_each(|comparer| comparer.read_ahead(&goes_on));
        }
    }

    fn photos(&self) -> Result<&Vec<Listed>> {
        self.photos.get(|| self.story().listed(&self.tree))
    }

    fn comparer(&self) -> Result<&Comparer> {
        self.comparer.get(|| Comparer::new(&self.workspace, self.photos()?.iter().map(|photo| photo.id)))
    }

    fn ontology(&self) -> Result<&Ontology> {
        self.ontology.get(|| self.workspace.settings.ontology())
    }
}

fn inode(folder: &Path) -> Option<u64> {
    Some(folder.metadata().ok()?.ino())
}

/// A value that is read once, when it is first needed. The reading must not wait for a rayon job that needs it too.
struct Lazy<T>(OnceLock<Result<T, String>>);

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> Lazy<T> {
    fn get(&self, read: impl FnOnce() -> Result<T>) -> Result<&T> {
        let value = self.0.get_or_init(|| read().map_err(|error| format!("{error:#}")));
        value.as_ref().map_err(|message| anyhow!("{message}"))
    }
}

/// At most `count` items, evenly spread.
fn spread<T>(items: &[T], count: usize) -> impl Iterator<Item = &T> {
    let count = count.min(items.len());
    (0..count).map(move |step| &items[(2 * step + 1) * items.len() / (2 * count)])
}

/// One page of a list, counted from 1, and the pager that the templates draw. A page past the end is the last.
fn paged<T>(items: &[T], page: usize, size: usize) -> (&[T], serde_json::Value) {
    let last = items.len().div_ceil(size).max(1);
    let page = page.clamp(1, last);
    let shown = &items[(page - 1) * size..items.len().min(page * size)];
    (shown, serde_json::json!({ "page": page, "last": last, "total": items.len() }))
}

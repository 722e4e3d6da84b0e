//! Changes of any size, in bounded memory.

use super::{
    Graph, Quads,
    terms::{LEDGER, iri},
};
use crate::model::lore;
use anyhow::{Context, Result};
use oxigraph::{
    model::{NamedNode, NamedNodeRef, Quad},
    store::BulkLoader,
};
use rustc_hash::FxHashSet;
use std::{mem::take, sync::atomic::Ordering};

/// This many statements are held before they go to the store. Each loading thread needs about 1 kB for each.
const BATCH: usize = 40_000;
const MOST_THREADS: usize = 4;
/// From this many, the bulk loader beats a transaction: by itself, and when a transaction is needed as well.
const BULK_ALONE: usize = 2_000;
const BULK: usize = 20_000;
/// Every batch leaves files that each later read must search, so after this many statements they are merged.
const WORTH_MERGING: usize = 1_000_000;
const UNWRITABLE: &str = "cannot write to the library";

/// Statements to remove, then statements to insert.
#[derive(Debug, Default)]
pub struct Change {
    /// Removed first.
    pub remove: Vec<Quad>,
    /// Inserted second.
    pub insert: Vec<Quad>,
}

impl Change {
    /// What turns the old statements into the new.
    pub fn between(old: Vec<Quad>, new: Vec<Quad>) -> Self {
        if old.is_empty() || new.is_empty() {
            return Self { remove: old, insert: new };
        }
        let (before, after): (FxHashSet<_>, FxHashSet<_>) = (old.iter().collect(), new.iter().collect());
        Self {
            remove: before.difference(&after).map(|quad| (*quad).clone()).collect(),
            insert: after.difference(&before).map(|quad| (*quad).clone()).collect(),
        }
    }
}

/// Gathers changes and applies them.
///
/// A small set is one transaction. A large one takes three steps: the removals, all the insertions at once, and what
/// was put last. A note that is withdrawn first and made last therefore shows that everything between is there.
pub struct Writer<'a> {
    graph: &'a Graph,
    remove: Vec<Quad>,
    /// Insertions into the default graph, and into named ones. A batch that mixed them would write the files of both.
    insert: [Vec<Quad>; 2],
    last: Change,
    loader: Option<BulkLoader<'a>>,
    loaded: usize,
}

impl Graph {
    /// Starts on some changes. None is certain to be stored before [`Writer::finish`].
    pub fn writer(&self) -> Writer<'_> {
        let (remove, insert, last) = Default::default();
        Writer { graph: self, remove, insert, last, loader: None, loaded: 0 }
    }

    /// Applies a change and makes it durable.
    pub fn apply(&self, change: Change) -> Result<()> {
        let mut writer = self.writer();
        writer.push(change)?;
        writer.finish()
    }

    /// Merges the files that bulk loading has left, so that later reads search few.
    pub fn merge_files(&self) -> Result<()> {
        self.store().optimize().context(UNWRITABLE)?;
        self.folder.iter().for_each(|folder| folder.is_merged.store(true, Ordering::Relaxed));
        Ok(())
    }

    /// The digest of the inputs from which something was last made.
    pub fn made_from(&self, thing: NamedNodeRef) -> Result<Option<String>> {
        Ok(self.node_in(LEDGER, thing.as_str())?.get(lore::madeFrom))
    }

    /// Makes a named graph hold exactly these statements, and notes what they were made from.
    pub fn replace_graph(&self, name: &NamedNode, quads: Vec<Quad>, digest: Option<&str>) -> Result<()> {
        let old = self.store().quads_for_pattern(None, None, None, Some(name.into())).collect::<Result<_, _>>()?;
        let mut writer = self.writer();
        writer.withdraw(name)?;
        writer.push(Change::between(old, quads))?;
        digest.into_iter().for_each(|digest| writer.note(name, digest));
        writer.finish()
    }
}

impl Writer<'_> {
    /// Adds a change.
    pub fn push(&mut self, change: Change) -> Result<()> {
        self.remove.extend(change.remove);
        if self.remove.len() >= BATCH {
            let remove = take(&mut self.remove);
            self.transact(Change { remove, insert: Vec::new() })?;
        }
        for quad in change.insert {
            let is_named = usize::from(!quad.graph_name.is_default_graph());
            self.insert[is_named].push(quad);
            // A named graph has twice the indexes.
            if self.insert[is_named].len() >= BATCH >> is_named {
                self.load(is_named)?;
            }
        }
        Ok(())
    }

    /// Removes statements only once everything else is stored.
    pub fn remove_last(&mut self, quads: impl IntoIterator<Item = Quad>) {
        self.last.remove.extend(quads);
    }

    /// Takes back the note of what something was made from. Call it before changing the thing.
    pub fn withdraw(&mut self, thing: &NamedNode) -> Result<()> {
        let made_from = iri(lore::madeFrom);
        let notes = self.graph.quads(thing.into(), LEDGER.into())?;
        self.remove.extend(notes.into_iter().filter(|quad| quad.predicate == made_from));
        Ok(())
    }

    /// Notes what something is made from, once everything else is stored.
    pub fn note(&mut self, thing: &NamedNode, digest: &str) {
        let mut note = Quads::default();
        note.within(LEDGER, thing).values(lore::madeFrom, [digest]);
        self.last.insert.extend(note.0);
    }

    /// Stores everything durably.
    pub fn finish(mut self) -> Result<()> {
        let (mut last, mut remove) = (take(&mut self.last), take(&mut self.remove));
        self.graph.drop_derived();
        let most = if remove.is_empty() && last.remove.is_empty() { BULK_ALONE } else { BULK };
        if self.loader.is_none() && self.insert.iter().map(Vec::len).sum::<usize>() <= most {
            remove.append(&mut last.remove);
            last.insert.extend(take(&mut self.insert).into_iter().flatten());
            return self.transact(Change::between(remove, last.insert));
        }
        if last.remove.is_empty() {
            self.insert[1].append(&mut last.insert);
        }
        (0..2).try_for_each(|is_named| self.load(is_named))?;
        self.transact(Change { remove, insert: Vec::new() })?;
        self.loader.take().map(BulkLoader::commit).transpose().context(UNWRITABLE)?;
        self.transact(last)?;
        if self.loaded >= WORTH_MERGING {
            self.graph.merge_files()?;
        }
        Ok(())
    }

    /// Hands one kind of insertions to the bulk loader, which works on them in the background.
    fn load(&mut self, is_named: usize) -> Result<()> {
        let quads = &mut self.insert[is_named];
        if quads.is_empty() {
            return Ok(());
        }
        let threads = rayon::current_num_threads().min(MOST_THREADS);
        // The loader takes its batch size from this setting, at a thousand statements to the megabyte.
        let loader = self.loader.get_or_insert_with(|| {
            let loader = self.graph.store().bulk_loader();
            loader.with_num_threads(threads).with_max_memory_size_in_megabytes(BATCH / 1000 * threads)
        });
        self.loaded += quads.len();
        loader.load_quads(quads.drain(..)).context(UNWRITABLE)
    }

    fn transact(&self, change: Change) -> Result<()> {
        if change.remove.is_empty() && change.insert.is_empty() {
            return Ok(());
        }
        let mut transaction = self.graph.store().start_transaction()?;
        change.remove.iter().for_each(|quad| transaction.remove(quad));
        change.insert.iter().for_each(|quad| transaction.insert(quad));
        transaction.commit().context(UNWRITABLE)?;
        // Without a flush the next process replays the log, which takes seconds.
        self.graph.store().flush().context(UNWRITABLE)
    }
}

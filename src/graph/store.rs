//! Opening the store safely, and changing it.

use super::{Node, node::Predicate};
use anyhow::{Context, Result, bail, ensure};
use oxigraph::{
    model::{GraphNameRef, NamedNode, NamedNodeRef, NamedOrBlankNode, Quad, TermRef},
    store::Store,
};
use rustc_hash::FxHashSet;
use std::{fs, io::Write, path::Path};

/// The version of what a library holds on disk.
pub const FORMAT_VERSION: u32 = 1;

/// What a command needs of the library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Shared with other readers.
    Read,
    /// Exclusive. The library is created if it is not there.
    Write,
}

/// Statements to remove, then statements to insert.
#[derive(Debug, Default)]
pub struct Change {
    /// Removed first.
    pub remove: Vec<Quad>,
    /// Inserted second.
    pub insert: Vec<Quad>,
}

impl Change {
    /// Adds what turns the old statements into the new.
    pub fn replace(&mut self, old: Vec<Quad>, new: Vec<Quad>) {
        if old.is_empty() {
            return self.insert.extend(new);
        }
        let (before, after): (FxHashSet<_>, FxHashSet<_>) = (old.iter().collect(), new.iter().collect());
        self.remove.extend(before.difference(&after).map(|quad| (*quad).clone()));
        self.insert.extend(after.difference(&before).map(|quad| (*quad).clone()));
    }
}

/// An open store.
pub struct Graph {
    store: Store,
    // Dropped after the store. Reading beside a writer is undefined in RocksDB.
    _lock: Option<fs::File>,
}

impl Graph {
    /// Opens the store in a library's folder. `waiting` is called if another process has to finish first.
    pub fn open(library: &Path, access: Access, waiting: impl FnOnce()) -> Result<Self> {
        Self::open_folder(library, access, waiting)
            .with_context(|| format!("cannot open the library at {}", library.display()))
    }

    /// A store that lasts only as long as the process.
    pub fn in_memory() -> Result<Self> {
        Ok(Self { store: Store::new()?, _lock: None })
    }

    fn open_folder(library: &Path, access: Access, waiting: impl FnOnce()) -> Result<Self> {
        let (marker, folder) = (library.join("format"), library.join("graph"));
        if access == Access::Read && !marker.exists() {
            bail!("there is none yet; `photolore narrate FOLDER` makes it");
        }
        fs::create_dir_all(library)?;
        let lock = fs::File::open(library)?;
        let is_free = if access == Access::Read { lock.try_lock_shared() } else { lock.try_lock() }.is_ok();
        if !is_free {
            waiting();
            if access == Access::Read { lock.lock_shared() } else { lock.lock() }?;
        }
        if !marker.exists() {
            // The marker comes last, so a library that has one is complete.
            Store::open(&folder)?.flush()?;
            let mut file = tempfile::NamedTempFile::new_in(library)?;
            writeln!(file, "{FORMAT_VERSION}")?;
            file.persist(&marker)?;
        }
        let version: u32 = fs::read_to_string(&marker)?.trim().parse().context("its `format` file holds no number")?;
        ensure!(
            version <= FORMAT_VERSION,
            "it has format version {version}, and this photolore reads up to {FORMAT_VERSION}; upgrade photolore"
        );
        let store = if access == Access::Read {
            Store::open_read_only(&folder)?
        } else {
            for entry in fs::read_dir(&folder)? {
                let entry = entry?;
                // Left by a bulk load that was killed.
                if entry.file_name().to_string_lossy().starts_with("bulk-") {
                    fs::remove_file(entry.path())?;
                }
            }
            Store::open(&folder)?
        };
        Ok(Self { store, _lock: Some(lock) })
    }

    /// The Oxigraph store, for queries.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// Applies a change and makes it durable.
    ///
    /// It is atomic unless it both removes statements and inserts very many. Those go in by a second atomic step, and
    /// the ledger entries that the first one removed make the next run repeat the work.
    pub fn apply(&self, change: Change) -> Result<()> {
        let Change { remove, mut insert } = change;
        if remove.is_empty() && insert.is_empty() {
            return Ok(());
        }
        let is_bulk = insert.len() > if remove.is_empty() { 2_000 } else { 100_000 };
        let bulk = if is_bulk { std::mem::take(&mut insert) } else { Vec::new() };
        if !(remove.is_empty() && insert.is_empty()) {
            let mut transaction = self.store.start_transaction()?;
            remove.iter().for_each(|quad| transaction.remove(quad));
            insert.iter().for_each(|quad| transaction.insert(quad));
            transaction.commit().context("cannot write to the library")?;
            // Without a flush the next process replays the log, which takes seconds.
            self.store.flush().context("cannot write to the library")?;
        }
        if is_bulk {
            let mut loader = self.store.bulk_loader();
            loader.load_quads(bulk).and_then(|()| loader.commit()).context("cannot write to the library")?;
        }
        Ok(())
    }

    /// What the default graph says about an IRI.
    pub fn node(&self, subject: &str) -> Result<Node> {
        self.node_in(GraphNameRef::DefaultGraph, subject)
    }

    /// What one graph says about an IRI.
    pub fn node_in<'a>(&self, graph: impl Into<GraphNameRef<'a>>, subject: &str) -> Result<Node> {
        let quads = self.store.quads_for_pattern(
            Some(NamedNodeRef::new_unchecked(subject).into()),
            None,
            None,
            Some(graph.into()),
        );
        Ok(Node(quads.map(|quad| quad.map(|quad| (quad.predicate, quad.object))).collect::<Result<_, _>>()?))
    }

    /// Every subject of a graph, with what the graph says about it, sorted.
    pub fn nodes(&self, graph: NamedNodeRef) -> Result<Vec<(NamedOrBlankNode, Node)>> {
        let mut nodes: Vec<(NamedOrBlankNode, Node)> = Vec::new();
        let mut index = rustc_hash::FxHashMap::default();
        for quad in self.store.quads_for_pattern(None, None, None, Some(graph.into())) {
            let quad = quad?;
            let at = *index.entry(quad.subject.clone()).or_insert(nodes.len());
            if at == nodes.len() {
                nodes.push((quad.subject, Node::default()));
            }
            nodes[at].1.0.push((quad.predicate, quad.object));
        }
        nodes.sort_by_cached_key(|(subject, _)| subject.to_string());
        Ok(nodes)
    }

    /// The sorted IRIs that have this predicate and object in the default graph.
    pub fn subjects<'a>(&self, predicate: impl Predicate, object: impl Into<TermRef<'a>>) -> Result<Vec<NamedNode>> {
        let predicate = predicate.node();
        let mut subjects = Vec::new();
        for quad in self.store.quads_for_pattern(
            None,
            Some(predicate.as_ref()),
            Some(object.into()),
            Some(GraphNameRef::DefaultGraph),
        ) {
            if let NamedOrBlankNode::NamedNode(subject) = quad?.subject {
                subjects.push(subject);
            }
        }
        subjects.sort_unstable();
        Ok(subjects)
    }
}

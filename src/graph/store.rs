//! Opening the store safely, and reading it.

use super::{Node, node::Predicate};
use anyhow::{Context, Result, bail, ensure};
use oxigraph::{
    model::{GraphNameRef, NamedNode, NamedNodeRef, NamedOrBlankNode, NamedOrBlankNodeRef, Quad, TermRef},
    store::Store,
};
use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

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

/// An open store.
pub struct Graph {
    store: Store,
    /// Where the records are copied.
    pub(super) copy: Option<PathBuf>,
    // Dropped after the store. Reading beside a writer is undefined in RocksDB.
    _lock: Option<fs::File>,
}

impl Graph {
    /// Opens the store in a library's folder. `waiting` is called if another process has to finish first.
    pub fn open(library: &Path, access: Access, waiting: impl FnOnce()) -> Result<Self> {
        Self::open_folder(library, access, waiting)
            .with_context(|| format!("cannot open the library at {}", library.display()))
    }

    /// Whether another command is waiting for the library.
    pub fn is_wanted(library: &Path) -> bool {
        fs::File::open(library.join("format")).is_ok_and(|marker| marker.try_lock().is_err())
    }

    /// A store that lasts only as long as the process.
    pub fn in_memory() -> Result<Self> {
        Ok(Self { store: Store::new()?, copy: None, _lock: None })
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
            // Tells a server that holds the library to let go of it.
            let signal = fs::File::open(&marker).ok();
            signal.iter().try_for_each(fs::File::lock_shared)?;
            if access == Access::Read { lock.lock_shared() } else { lock.lock() }?;
        }
        if !marker.exists() {
            // The marker comes last, so a library that has one is complete.
            Store::open(&folder)?.flush()?;
            let scratch = marker.with_extension("new");
            let mut file = fs::File::create(&scratch)?;
            writeln!(file, "{FORMAT_VERSION}")?;
            file.sync_all()?;
            fs::rename(scratch, &marker)?;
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
                // Left by a bulk load that was killed, and by every earlier opening.
                if ["bulk-", "LOG.old."].iter().any(|start| entry.file_name().to_string_lossy().starts_with(start)) {
                    fs::remove_file(entry.path())?;
                }
            }
            Store::open(&folder)?
        };
        Ok(Self { store, copy: Some(library.join("cache/records")), _lock: Some(lock) })
    }

    /// The Oxigraph store, for queries.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// One subject's statements in one graph.
    pub fn quads(&self, subject: NamedOrBlankNodeRef, graph: GraphNameRef) -> Result<Vec<Quad>> {
        Ok(self.store.quads_for_pattern(Some(subject), None, None, Some(graph)).collect::<Result<_, _>>()?)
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

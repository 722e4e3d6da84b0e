//! Reading the store.

use super::{Access, Node, damage, folder::Folder, node::Predicate, terms};
use anyhow::{Context, Result};
use itertools::Itertools;
use oxigraph::{
    model::{GraphNameRef, NamedNode, NamedNodeRef, NamedOrBlankNode, NamedOrBlankNodeRef, Quad, TermRef},
    store::Store,
};
use std::{
    any::Any,
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

/// An open store.
pub struct Graph {
    store: Store,
    /// What a higher layer has worked out from the store as it is now.
    derived: Mutex<Option<Arc<dyn Any + Send + Sync>>>,
    /// Absent for a store in memory. It is dropped after the store.
    pub(super) folder: Option<Folder>,
}

impl From<Store> for Graph {
    fn from(store: Store) -> Self {
        Self { store, derived: Mutex::default(), folder: None }
    }
}

impl Graph {
    /// Opens the store in a library's folder. `waiting` is called if another process has to finish first.
    pub fn open(library: &Path, access: Access, waiting: impl FnOnce()) -> Result<Self> {
        let (folder, store) = Folder::open(library, access, waiting)
            .with_context(|| format!("cannot open the library at {}", library.display()))?;
        Ok(Self { folder: Some(folder), ..store.into() })
    }

    /// Whether a folder holds a library, whatever the state of its store.
    pub fn exists(library: &Path) -> bool {
        Folder::holds_library(library)
    }

    /// Whether the store was found damaged on opening, and begun afresh.
    pub fn is_rebuilt(&self) -> bool {
        self.folder.as_ref().is_some_and(|folder| folder.is_rebuilt)
    }

    /// Removes the store that was last set aside, if there is one.
    pub fn remove_damaged(&self) -> Result<()> {
        Ok(self.folder.iter().try_for_each(|folder| damage::remove_set_aside(&folder.path))?)
    }

    /// Whether another command is waiting for the library.
    pub fn is_wanted(library: &Path) -> bool {
        Folder::is_wanted(library)
    }

    /// A store that lasts only as long as the process.
    pub fn in_memory() -> Result<Self> {
        Ok(Store::new()?.into())
    }

    /// The Oxigraph store, for queries.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// A value that lasts until the store changes, such as the planner's statistics. There is room for one.
    pub fn derived<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        let mut derived = self.derived.lock().unwrap_or_else(PoisonError::into_inner);
        let value: Arc<T> = derived.take().and_then(|value| value.downcast().ok()).unwrap_or_default();
        *derived = Some(value.clone());
        value
    }

    pub(super) fn drop_derived(&self) {
        *self.derived.lock().unwrap_or_else(PoisonError::into_inner) = None;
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

    /// The first of a subject's values in the default graph, which is cheaper than its [`Graph::node`].
    pub fn value(&self, subject: &NamedNode, predicate: impl Predicate) -> Result<Option<String>> {
        let (predicate, graph) = (predicate.node(), Some(GraphNameRef::DefaultGraph));
        let quads = self.store.quads_for_pattern(Some(subject.into()), Some(predicate.as_ref()), None, graph);
        Ok(quads.map_ok(|quad| terms::text(&quad.object).to_owned()).process_results(|all| all.min())?)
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

//! The dataset of a query that names an aligned term.

use super::{
    Aligned, Pattern, Statement,
    aligned::{Found, listed, none, quads, statement},
    intervals::{Intervals, relation},
};
use crate::graph::terms::{ENTAILED, text};
use itertools::Itertools;
use oxigraph::{
    model::{GraphName, GraphNameRef, Quad, Term},
    store::{StorageError, Store},
};
use spareval::{InternalQuad, QueryableDataset};
use std::{cell::OnceCell, rc::Rc};

/// A store whose default graph also has the restatements and what is entailed.
pub struct Queried {
    view: Aligned,
    intervals: OnceCell<Rc<Intervals>>,
}

impl Queried {
    /// The dataset of a store.
    pub fn of(store: &Store) -> Self {
        Self { view: Aligned::of(store), intervals: OnceCell::new() }
    }

    fn related(&self, [subject, predicate, object]: Pattern) -> Result<Found<Statement>, StorageError> {
        let Some((predicate, relation)) = predicate.and_then(|it| Some((it.clone(), relation(text(it))?))) else {
            return Ok(none());
        };
        let intervals = match self.intervals.get() {
            Some(intervals) => intervals,
            None => {
                let read = Rc::new(Intervals::read(&self.view)?);
                self.intervals.get_or_init(|| read)
            }
        };
        let pairs = intervals.clone().pairs(relation, subject, object);
        Ok(Box::new(pairs.map_ok(move |[subject, object]| [subject, predicate.clone(), object])))
    }
}

type Row = InternalQuad<Rc<Term>>;

fn row(statement: Statement, graph: Option<Term>) -> Row {
    let [subject, predicate, object] = statement.map(Rc::new);
    InternalQuad { subject, predicate, object, graph_name: graph.map(Rc::new) }
}

fn named_row(quad: Quad) -> Option<Row> {
    let GraphName::NamedNode(name) = quad.graph_name.clone() else { return None };
    Some(row(statement(quad), Some(name.into())))
}

impl QueryableDataset<'static> for Queried {
    type InternalTerm = Rc<Term>;
    type Error = StorageError;

    fn internal_quads_for_pattern(
        &self,
        subject: Option<&Rc<Term>>,
        predicate: Option<&Rc<Term>>,
        object: Option<&Rc<Term>>,
        graph_name: Option<Option<&Rc<Term>>>,
    ) -> impl Iterator<Item = Result<Row, StorageError>> + use<> {
        let (pattern, store) = ([subject, predicate, object].map(|term| term.map(Rc::as_ref)), self.view.store());
        let named = |graph: Option<GraphNameRef>| Box::new(quads(store, pattern, graph).filter_map_ok(named_row));
        let rows: Found<Row> = match graph_name.map(|name| name.map(Rc::as_ref)) {
            None => named(None),
            Some(Some(Term::NamedNode(name))) => named(Some(name.into())),
            Some(Some(_)) => none(),
            Some(None) => {
                let entailed = quads(store, pattern, Some(ENTAILED.into())).map_ok(statement);
                let related = self.related(pattern).unwrap_or_else(|error| listed(Err(error)));
                Box::new(self.view.matching(pattern).chain(entailed).chain(related).map_ok(|it| row(it, None)))
            }
        };
        rows
    }

    fn internal_named_graphs(&self) -> impl Iterator<Item = Result<Rc<Term>, StorageError>> + use<> {
        self.view.store().named_graphs().map_ok(|name| Rc::new(name.into()))
    }

    fn internalize_term(&self, term: Term) -> Result<Rc<Term>, StorageError> {
        Ok(Rc::new(term))
    }

    fn externalize_term(&self, term: Rc<Term>) -> Result<Term, StorageError> {
        Ok(Rc::unwrap_or_clone(term))
    }
}

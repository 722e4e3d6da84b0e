//! The story with its restatements in the standard vocabularies.

use super::{
    Pattern, Statement,
    alignment::{Origin, RESTATEMENTS, Restatement},
};
use itertools::Itertools;
use oxigraph::{
    model::{GraphNameRef, NamedOrBlankNodeRef, Quad, Term, vocab::rdf},
    store::{StorageError, Store},
};
use std::{iter, sync::Arc};

/// Things that are read as they are asked for.
pub type Found<T> = Box<dyn Iterator<Item = Result<T, StorageError>>>;

/// The default graph of a store, with all that the alignment adds to it. Clones share the store.
#[derive(Clone)]
pub struct Aligned {
    store: Store,
    /// One subject's stored statements, while every restatement is tried on it.
    focus: Option<Arc<(Term, Vec<Statement>)>>,
}

pub(super) fn none<T: 'static>() -> Found<T> {
    Box::new(iter::empty())
}

/// All that each of some things leads to.
pub(super) fn then<A: 'static, B: 'static>(found: Found<A>, next: impl Fn(A) -> Found<B> + 'static) -> Found<B> {
    Box::new(found.flat_map(move |item| item.map_or_else(|error| Box::new(iter::once(Err(error))) as Found<B>, &next)))
}

/// Some things that were read at once.
pub(super) fn listed<T: 'static>(all: Result<Vec<T>, StorageError>) -> Found<T> {
    Box::new(iter::once(all).flatten_ok())
}

/// The statements of one graph, or of every graph, that match a pattern.
pub(super) fn quads(store: &Store, [subject, predicate, object]: Pattern, graph: Option<GraphNameRef>) -> Found<Quad> {
    let subject: Option<NamedOrBlankNodeRef> = match subject {
        Some(Term::NamedNode(node)) => Some(node.into()),
        Some(Term::BlankNode(node)) => Some(node.into()),
        Some(Term::Literal(_)) => return none(),
        None => None,
    };
    let predicate = match predicate {
        Some(Term::NamedNode(node)) => Some(node.as_ref()),
        Some(_) => return none(),
        None => None,
    };
    Box::new(store.quads_for_pattern(subject, predicate, object.map(Term::as_ref), graph))
}

pub(super) fn statement(quad: Quad) -> Statement {
    [quad.subject.into(), quad.predicate.into(), quad.object]
}

impl Aligned {
    /// The view of a store.
    pub fn of(store: &Store) -> Self {
        Self { store: store.clone(), focus: None }
    }

    pub(super) fn store(&self) -> &Store {
        &self.store
    }

    /// The statements that match a pattern, each once. The relations between intervals are not among them.
    pub fn matching(&self, pattern: Pattern) -> Found<Statement> {
        let [subject, predicate, object] = pattern;
        if let (Some(subject), None, None) = (subject, predicate, &self.focus) {
            let focused = self.stored([Some(subject), None, None]).try_collect().and_then(|stored| {
                let focus = Some(Arc::new((subject.clone(), stored)));
                Self { focus, ..self.clone() }.matching(pattern).try_collect()
            });
            return listed(focused);
        }
        let fits = |it: &&Restatement| {
            predicate.is_none_or(|predicate| *predicate == it.predicate)
                && object.zip(it.class.as_ref()).is_none_or(|(object, class)| object == class)
        };
        let groups = RESTATEMENTS.iter().filter(fits).into_group_map_by(|it| (&it.predicate, &it.class));
        let groups = groups.into_values().sorted_by_key(|group| std::ptr::from_ref(group[0])).collect_vec();
        let (view, subject, object) = (self.clone(), subject.cloned(), object.cloned());
        let restated = groups.into_iter().flat_map(move |group| view.restated(&group, &subject, &object));
        Box::new(self.stored(pattern).chain(restated))
    }

    /// Whether a node is one that the alignment makes for a thing, such as an interval's end or a photo's geometry.
    pub fn is_made_for(&self, node: &Term, thing: &Term) -> bool {
        super::computed::whole(node).as_ref() == Some(thing) && self.stored([Some(node), None, None]).next().is_none()
    }

    /// What the restatements of one term add to the stored statements.
    fn restated(
        &self,
        group: &[&'static Restatement],
        subject: &Option<Term>,
        object: &Option<Term>,
    ) -> Found<Statement> {
        let Restatement { predicate, class, .. } = group[0];
        let object = object.as_ref().or(class.as_ref());
        let mut pairs: Found<[Term; 2]> = Box::new(
            group.iter().map(|it| self.pairs(it, subject.as_ref(), object)).collect_vec().into_iter().flatten(),
        );
        if group.len() > 1 || matches!(group[0].origin, Origin::Range(_) | Origin::Chain(..)) {
            let mut seen = rustc_hash::FxHashSet::default();
            pairs = Box::new(pairs.filter_ok(move |pair| seen.insert(pair.clone())));
        }
        let statements = Box::new(pairs.map_ok(|[subject, object]| [subject, predicate.clone(), object]));
        if self.stored([subject.as_ref(), Some(predicate), object]).next().is_none() {
            return statements;
        }
        let view = self.clone();
        Box::new(statements.filter_ok(move |statement| view.stored(statement.each_ref().map(Some)).next().is_none()))
    }

    /// The subjects and objects that one restatement gives.
    fn pairs(&self, it: &'static Restatement, subject: Option<&Term>, object: Option<&Term>) -> Found<[Term; 2]> {
        let member = move |member: Term| [member, it.class.clone().expect("only a class has members")];
        let view = self.clone();
        match &it.origin {
            Origin::Class(class) => Box::new(self.members(class, subject).map_ok(member)),
            Origin::Range(property) => Box::new(self.ends(None, property, subject).map_ok(move |[_, it]| member(it))),
            Origin::Property(property) => self.ends(subject, property, object),
            Origin::Inverse(property) => Box::new(self.ends(object, property, subject).map_ok(|[a, b]| [b, a])),
            Origin::Copy(property, classes) if subject.is_none() && object.is_none() => {
                let members = classes.iter().map(|class| self.members(class, None)).collect_vec();
                then(Box::new(members.into_iter().flatten()), move |it| view.ends(Some(&it), property, None))
            }
            Origin::Copy(property, classes) => {
                let is_member =
                    move |it: &Term| classes.iter().any(|class| view.members(class, Some(it)).next().is_some());
                Box::new(self.ends(subject, property, object).filter_ok(move |[it, _]| is_member(it)))
            }
            Origin::Chain(first, second) if subject.is_some() => {
                let object = object.cloned();
                then(self.ends(subject, first, None), move |[start, middle]| {
                    let ends = view.ends(Some(&middle), second, object.as_ref());
                    Box::new(ends.map_ok(move |[_, end]| [start.clone(), end]))
                })
            }
            Origin::Chain(first, second) => then(self.ends(None, second, object), move |[middle, end]| {
                Box::new(view.ends(None, first, Some(&middle)).map_ok(move |[start, _]| [start, end.clone()]))
            }),
            Origin::Computed(computed) => computed.pairs(self, subject, object),
        }
    }

    fn ends(&self, subject: Option<&Term>, property: &Term, object: Option<&Term>) -> Found<[Term; 2]> {
        Box::new(self.matching([subject, Some(property), object]).map_ok(|[subject, _, object]| [subject, object]))
    }

    /// The members of a class, or one thing if it is among them.
    pub(super) fn members(&self, class: &Term, only: Option<&Term>) -> Found<Term> {
        Box::new(self.ends(only, &rdf::TYPE.into(), Some(class)).map_ok(|[member, _]| member))
    }

    /// The stored statements that match a pattern.
    pub(super) fn stored(&self, pattern: Pattern) -> Found<Statement> {
        // The store knows which literals are one, so only it can look one up.
        let is_focused = |focus: &&(Term, _)| pattern[0] == Some(&focus.0) && !pattern[2].is_some_and(Term::is_literal);
        if let Some((_, all)) = self.focus.as_deref().filter(is_focused) {
            let fits = |statement: &&Statement| (1..3).all(|at| pattern[at].is_none_or(|term| *term == statement[at]));
            return listed(Ok(all.iter().filter(fits).cloned().collect()));
        }
        Box::new(quads(&self.store, pattern, Some(GraphNameRef::DefaultGraph)).map_ok(statement))
    }
}

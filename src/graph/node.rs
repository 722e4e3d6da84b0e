//! Writing and reading one subject's statements.

use super::terms;
use crate::model;
use oxigraph::model::{
    GraphName, NamedNode, NamedNodeRef, Quad, Term,
    vocab::{rdf, rdfs, xsd},
};
use std::str::FromStr;

/// A predicate: a constant of `lore`, or one of another vocabulary.
pub trait Predicate: Copy {
    /// The full IRI.
    fn node(self) -> NamedNode;
    /// Whether the IRI is this predicate's.
    fn is(self, iri: &str) -> bool;
}

impl Predicate for &model::Term {
    fn node(self) -> NamedNode {
        terms::iri(self)
    }

    fn is(self, iri: &str) -> bool {
        iri == self.iri()
    }
}

impl Predicate for NamedNodeRef<'_> {
    fn node(self) -> NamedNode {
        self.into_owned()
    }

    fn is(self, iri: &str) -> bool {
        iri == self.as_str()
    }
}

/// Statements being gathered.
#[derive(Debug, Default)]
pub struct Quads(pub Vec<Quad>);

impl Quads {
    /// Starts on a subject in the default graph.
    pub fn about(&mut self, subject: &NamedNode) -> Statements<'_> {
        self.within(GraphName::DefaultGraph, subject)
    }

    /// Starts on a subject in any graph.
    pub fn within(&mut self, graph: impl Into<GraphName>, subject: &NamedNode) -> Statements<'_> {
        Statements { quads: &mut self.0, subject: subject.clone(), graph: graph.into() }
    }
}

/// Adds statements about one subject.
pub struct Statements<'a> {
    quads: &'a mut Vec<Quad>,
    subject: NamedNode,
    graph: GraphName,
}

impl Statements<'_> {
    /// States one value.
    pub fn add(&mut self, predicate: impl Predicate, object: impl Into<Term>) -> &mut Self {
        self.quads.push(Quad::new(self.subject.clone(), predicate.node(), object, self.graph.clone()));
        self
    }

    /// States each value, of which an `Option` has one or none.
    pub fn each<T: Into<Term>>(
        &mut self,
        predicate: impl Predicate,
        objects: impl IntoIterator<Item = T>,
    ) -> &mut Self {
        for object in objects {
            self.add(predicate, object);
        }
        self
    }

    /// States each value as a plain literal: text, a number or a truth value.
    pub fn values<T>(&mut self, predicate: impl Predicate, values: impl IntoIterator<Item = T>) -> &mut Self
    where
        oxigraph::model::Literal: From<T>,
    {
        self.each(predicate, values.into_iter().map(oxigraph::model::Literal::from))
    }

    /// Gives the subject a class.
    pub fn a(&mut self, class: &model::Term) -> &mut Self {
        self.add(rdf::TYPE, terms::iri(class))
    }

    /// Gives the subject a label.
    pub fn label<'t>(&mut self, label: impl Into<Option<&'t str>>) -> &mut Self {
        self.values(rdfs::LABEL, label.into())
    }
}

/// One subject's statements, as read from the store.
#[derive(Clone, Debug, Default)]
pub struct Node(pub Vec<(NamedNode, Term)>);

impl Node {
    /// Whether nothing is stated.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The IRIs or lexical forms of a predicate's objects, sorted.
    pub fn all(&self, predicate: impl Predicate) -> Vec<&str> {
        let mut all: Vec<_> = self.objects(predicate).collect();
        all.sort_unstable();
        all
    }

    /// The first of [`Node::all`].
    pub fn text(&self, predicate: impl Predicate) -> Option<&str> {
        self.objects(predicate).min()
    }

    /// The first of [`Node::all`], parsed.
    pub fn get<T: FromStr>(&self, predicate: impl Predicate) -> Option<T> {
        self.text(predicate)?.parse().ok()
    }

    /// Whether a predicate's object is plain text, and not an IRI, a number or a time.
    pub fn is_words(&self, predicate: impl Predicate) -> bool {
        let is_plain = |object: &Term| matches!(object, Term::Literal(literal) if literal.datatype() == xsd::STRING);
        self.0.iter().any(|(iri, object)| predicate.is(iri.as_str()) && is_plain(object))
    }

    /// Its `rdfs:label`.
    pub fn label(&self) -> Option<&str> {
        self.text(rdfs::LABEL)
    }

    /// Whether it has a class.
    pub fn is_a(&self, class: &model::Term) -> bool {
        self.objects(rdf::TYPE).any(|iri| class.is(iri))
    }

    fn objects(&self, predicate: impl Predicate) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(iri, _)| predicate.is(iri.as_str())).map(|(_, object)| terms::text(object))
    }
}

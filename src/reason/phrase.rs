//! Terms as a person reads them. An anonymous class is spelt as in OWL's Manchester syntax.

use super::aligned::quads;
use crate::{
    graph::{
        Graph,
        terms::{DATA, prefixed, text},
    },
    model::lore,
};
use anyhow::Result;
use itertools::Itertools;
use oxigraph::model::{
    Term,
    vocab::{rdf, rdfs, xsd},
};

/// An expression is spelt out with at most this many nodes.
const MOST_NODES: usize = 100;
/// Each property of a restriction with its word.
const RESTRICTIONS: [(&str, &str); 9] = [
    ("someValuesFrom", "some"),
    ("allValuesFrom", "only"),
    ("hasValue", "value"),
    ("minCardinality", "min"),
    ("minQualifiedCardinality", "min"),
    ("maxCardinality", "max"),
    ("maxQualifiedCardinality", "max"),
    ("cardinality", "exactly"),
    ("qualifiedCardinality", "exactly"),
];

/// A term in words. One of the library's own things is followed by its label or its file's name.
pub fn phrase(graph: &Graph, term: &Term) -> Result<String> {
    Speller { graph, left: MOST_NODES }.spell(term)
}

struct Speller<'a> {
    graph: &'a Graph,
    left: usize,
}

impl Speller<'_> {
    fn spell(&mut self, term: &Term) -> Result<String> {
        Ok(match term {
            Term::Literal(literal) if [xsd::INTEGER, xsd::DECIMAL, xsd::BOOLEAN].contains(&literal.datatype()) => {
                literal.value().to_owned()
            }
            Term::Literal(literal) if literal.datatype() == xsd::STRING || literal.language().is_some() => {
                term.to_string()
            }
            Term::Literal(literal) => format!("{:?}^^{}", literal.value(), prefixed(literal.datatype().as_str())),
            Term::NamedNode(node) if *node == rdf::TYPE => "a".to_owned(),
            Term::NamedNode(node) if node.as_str().starts_with(DATA) => {
                let file =
                    self.graph.value(node, lore::path)?.and_then(|path| Some(path.rsplit('/').next()?.to_owned()));
                let name = self.graph.value(node, rdfs::LABEL)?.or(file);
                format!("{node}{}", name.map(|name| format!(" ({name})")).unwrap_or_default())
            }
            Term::NamedNode(node) => {
                Some(prefixed(node.as_str())).filter(|it| it != node.as_str()).unwrap_or(node.to_string())
            }
            Term::BlankNode(_) => self.anonymous(term)?.unwrap_or_else(|| "[]".to_owned()),
        })
    }

    /// A node's values under the local names of their properties.
    fn about(&mut self, node: &Term) -> Result<Vec<(String, Term)>> {
        self.left = self.left.saturating_sub(1);
        let all = quads(self.graph.store(), [Some(node), None, None], None).filter(|_| self.left > 0);
        let name = |iri: &str| iri.rsplit('#').next().unwrap_or_default().to_owned();
        Ok(all.map_ok(|quad| (name(quad.predicate.as_str()), quad.object)).try_collect()?)
    }

    fn anonymous(&mut self, node: &Term) -> Result<Option<String>> {
        let about = self.about(node)?;
        let value = |name: &str| about.iter().find(|(own, _)| own == name).map(|(_, value)| value);
        let restriction = RESTRICTIONS.iter().find_map(|(name, word)| Some((word, value(name)?)));
        if let Some((property, (word, filler))) = value("onProperty").zip(restriction) {
            let class = value("onClass").or(value("onDataRange")).map(|class| self.spell(class)).transpose()?;
            let words = [self.spell(property)?, (*word).to_owned(), self.spell(filler)?].into_iter().chain(class);
            return Ok(Some(format!("({})", words.format(" "))));
        }
        for (name, word) in [("complementOf", "not"), ("inverseOf", "inverse")] {
            if let Some(operand) = value(name) {
                return Ok(Some(format!("({word} {})", self.spell(operand)?)));
            }
        }
        for (name, open, between, close) in
            [("unionOf", "(", " or ", ")"), ("intersectionOf", "(", " and ", ")"), ("oneOf", "{", ", ", "}")]
        {
            if let Some(list) = value(name) {
                return Ok(Some(format!("{open}{}{close}", self.members(list)?.join(between))));
            }
        }
        value("first").map(|_| Ok(format!("({})", self.members(node)?.join(" ")))).transpose()
    }

    fn members(&mut self, list: &Term) -> Result<Vec<String>> {
        let (mut members, mut list) = (Vec::new(), list.clone());
        while text(&list) != rdf::NIL.as_str() {
            let about = self.about(&list)?;
            let value = |name: &str| about.iter().find(|(own, _)| own == name).map(|(_, value)| value.clone());
            let Some((first, rest)) = value("first").zip(value("rest")) else {
                members.push("…".to_owned());
                break;
            };
            members.push(self.spell(&first)?);
            list = rest;
        }
        Ok(members)
    }
}

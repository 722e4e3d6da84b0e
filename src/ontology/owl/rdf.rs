//! Axioms from RDF triples.
//!
//! horned-owl's reader needs every property declared and stops at much that published ontologies do. So it sees only
//! the triples that build axioms, with the declarations that their use implies.

use super::{OWL, STANDARD_PREFIXES, Uninterpreted, axioms::Axiom, prepare::MAX_DEPTH};
use crate::model::{Term, lore};
use anyhow::{Result, anyhow, ensure};
use horned_owl::{
    io::{
        ParserConfiguration, RDFParserConfiguration,
        ofn::writer::AsFunctional,
        rdf::reader::{self, ConcreteRcRDFOntology, IncompleteParse},
    },
    model::RcStr,
};
use oxrdf::{
    TermRef, Triple,
    vocab::{rdf, rdfs},
};
use oxrdfio::RdfFormat;
use std::collections::{HashMap, HashSet};

/// The most triples in one expression, with shared parts counted each time they are used.
const MAX_EXPRESSION: usize = 100_000;

pub(super) fn owl_name(iri: &str) -> Option<&str> {
    iri.strip_prefix(OWL)
}

/// The name of the class in OWL's own vocabulary that the triple gives its subject.
pub(super) fn owl_type(triple: &Triple) -> Option<&str> {
    match &triple.object {
        oxrdf::Term::NamedNode(class) if triple.predicate == rdf::TYPE => owl_name(class.as_str()),
        _ => None,
    }
}

/// Whether the IRI is in a namespace that OWL reserves.
pub(super) fn is_reserved(iri: &str) -> bool {
    STANDARD_PREFIXES.iter().any(|(_, namespace)| iri.starts_with(namespace))
}

/// Whether the predicate builds axioms, as opposed to giving a property value.
pub(super) fn is_structural(predicate: &str) -> bool {
    const ANNOTATIONS: [&str; 11] = [
        "label",
        "comment",
        "seeAlso",
        "isDefinedBy",
        "value",
        "versionInfo",
        "versionIRI",
        "priorVersion",
        "deprecated",
        "backwardCompatibleWith",
        "incompatibleWith",
    ];
    predicate.starts_with("http://www.w3.org/2003/11/swrl#")
        || is_reserved(predicate) && !predicate.rsplit('#').next().is_some_and(|name| ANNOTATIONS.contains(&name))
}

/// Triples by their subject.
struct Graph<'a>(HashMap<TermRef<'a>, Vec<&'a Triple>>);

impl<'a> Graph<'a> {
    fn about(&self, node: TermRef<'a>) -> impl Iterator<Item = &'a Triple> {
        self.0.get(&node).into_iter().flatten().copied()
    }

    fn is_declared(&self, node: TermRef<'a>) -> bool {
        self.about(node).any(|triple| triple.predicate == rdf::TYPE)
    }

    /// The size of a blank node's expression. The limits keep the reader's time and stack bounded.
    fn measure(
        &self,
        node: TermRef<'a>,
        depth: usize,
        known: &mut HashMap<TermRef<'a>, (usize, usize)>,
    ) -> Result<(usize, usize)> {
        if !node.is_blank_node() {
            return Ok((0, 0));
        }
        let (mut size, mut height) = known.get(&node).copied().unwrap_or_default();
        ensure!(
            depth + height <= MAX_DEPTH,
            "an expression or list is circular, or goes deeper than the limit of {MAX_DEPTH}"
        );
        if size == 0 {
            for triple in self.about(node) {
                let part = self.measure(triple.object.as_ref(), depth + 1, known)?;
                (size, height) = (size + part.0 + 1, height.max(part.1 + 1));
            }
            ensure!(size <= MAX_EXPRESSION, "an expression is larger than the limit of {MAX_EXPRESSION} triples");
            known.insert(node, (size, height));
        }
        Ok((size, height))
    }

    /// The node in Turtle's nested form, with lists flattened. Adds the blank nodes that it spells out to `seen`.
    fn describe(&self, node: TermRef<'a>, seen: &mut HashSet<TermRef<'a>>) -> String {
        if !node.is_blank_node() {
            return if node == rdf::NIL.into() { String::new() } else { node.to_string() };
        }
        seen.insert(node);
        let is_list = self.about(node).any(|triple| triple.predicate == rdf::FIRST);
        let parts = self.about(node).map(|triple| match self.describe(triple.object.as_ref(), seen) {
            object if is_list => object,
            object => format!("{} {object}", Term::new(triple.predicate.as_str())),
        });
        let parts: Vec<_> = parts.collect();
        if is_list { parts.join(" ").trim_end().into() } else { format!("[ {} ]", parts.join(" ; ")) }
    }
}

/// The axioms that the triples spell. Triples that spell none go to `left_over`.
pub(super) fn axioms(triples: &[Triple], left_over: &mut Vec<Uninterpreted>) -> Result<Vec<Axiom>> {
    let subject = |triple| -> TermRef { Triple::as_ref(triple).subject.into() };
    let about_axioms = triples.iter().filter(|triple| matches!(owl_type(triple), Some("Axiom" | "Annotation")));
    let mut withheld: HashSet<_> = about_axioms.map(subject).collect();
    let (structural, values): (Vec<_>, Vec<_>) = (triples.iter())
        .filter(|triple| !withheld.contains(&subject(triple)))
        .filter(|triple| owl_type(triple) != Some("Ontology") && owl_name(triple.predicate.as_str()) != Some("imports"))
        .partition(|triple| is_structural(triple.predicate.as_str()));
    for triple in values.into_iter().filter(|triple| !is_reserved(triple.predicate.as_str())) {
        let is_of_mapping = [lore::mapping, lore::maps, lore::column, lore::property]
            .iter()
            .any(|it| it.iri() == triple.predicate.as_str());
        if (triple.subject.is_blank_node() || triple.object.is_blank_node()) && !is_of_mapping {
            left_over.push(Uninterpreted { kind: "Triple".into(), text: triple.to_string() });
        }
    }

    let mut graph = Graph(HashMap::new());
    structural.iter().for_each(|triple| graph.0.entry(subject(triple)).or_default().push(triple));
    let mut sizes = HashMap::new();
    for triple in &structural {
        graph.measure(subject(triple), 0, &mut sizes)?;
    }
    // The reader does not know the first two forms, and reads the third or not as its hash order falls.
    for triple in &structural {
        let combines =
            |triple: &Triple| matches!(owl_name(triple.predicate.as_str()), Some("unionOf" | "intersectionOf"));
        let is_datatype = triple.subject.is_blank_node() && triple.object.as_ref() == rdfs::DATATYPE.into();
        let kind = match owl_type(triple) {
            Some(kind @ ("AllDisjointClasses" | "AllDisjointProperties")) => kind,
            _ if is_datatype && graph.about(subject(triple)).any(combines) => "DataRange",
            _ => continue,
        };
        left_over.push(Uninterpreted { kind: kind.into(), text: graph.describe(subject(triple), &mut withheld) });
    }

    let mut text = String::new();
    for triple in structural.iter().filter(|triple| !withheld.contains(&subject(triple))) {
        text += &format!("{triple} .\n");
        let implied = match owl_name(triple.predicate.as_str()) {
            Some("equivalentClass") => "Class",
            Some("equivalentProperty" | "propertyDisjointWith") if !graph.is_declared(triple.object.as_ref()) => {
                "ObjectProperty"
            }
            _ => continue,
        };
        if triple.subject.is_named_node() && !graph.is_declared(subject(triple)) {
            text += &format!("{} {} <{OWL}{implied}> .\n", triple.subject, rdf::TYPE);
        }
    }
    let mut common = ParserConfiguration::default();
    common.lax = true;
    let configuration = RDFParserConfiguration { common, format: Some(RdfFormat::NTriples) };
    let (ontology, rest): (ConcreteRcRDFOntology, _) =
        reader::read(&mut text.as_bytes(), configuration).map_err(|error| anyhow!("not valid OWL: {error}"))?;
    left_over.extend(leftovers(&rest));
    Ok(ontology.into_iter().map(|axiom| axiom.component).collect())
}

fn leftovers(rest: &IncompleteParse<RcStr>) -> impl Iterator<Item = Uninterpreted> {
    let spell = |terms: &[reader::Term<RcStr>]| {
        let terms = terms.iter().map(|term| match term {
            reader::Term::OWL(iri) => format!("<{}>", iri.as_ref()),
            reader::Term::RDF(iri) => format!("<{}>", iri.as_ref()),
            reader::Term::RDFS(iri) => format!("<{}>", iri.as_ref()),
            reader::Term::SWRL(iri) => format!("<{}>", iri.as_ref()),
            reader::Term::FacetTerm(iri) => format!("<{}>", iri.as_ref()),
            reader::Term::Iri(iri) => format!("<{iri}>"),
            reader::Term::Literal(literal) => literal.as_functional().to_string(),
            reader::Term::BNode(_) => "[]".into(),
        });
        terms.collect::<Vec<_>>().join(" ")
    };
    let nodes = rest.bnode.iter().map(move |node| node.iter().map(|triple| spell(&triple[1..])).collect::<Vec<_>>());
    let triples = (rest.simple.iter().map(move |triple| spell(triple.triple())))
        .chain(nodes.map(|pairs| format!("[ {} ]", pairs.join(" ; "))))
        .chain(rest.bnode_seq.iter().map(move |list| format!("( {} )", spell(list))));
    let expressions = (rest.class_expression.iter().map(|class| class.as_functional().to_string()))
        .chain(rest.object_property_expression.iter().map(|property| property.as_functional().to_string()))
        .chain(rest.data_range.iter().map(|range| range.as_functional().to_string()))
        .chain(rest.atom.values().map(|atom| atom.as_functional().to_string()));
    let item = |kind: &'static str| move |text| Uninterpreted { kind: kind.into(), text };
    triples.map(item("Triple")).chain(expressions.map(item("UnusedExpression")))
}

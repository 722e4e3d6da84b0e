//! The augmented ontology: assertions about individuals, in an ontology that imports their domains.

use super::{
    Document, Format, STANDARD_PREFIXES,
    axioms::Axiom,
    rdf::{is_reserved, is_structural, owl_name, owl_type},
    syntax::to_ntriples,
};
use crate::model::{CORE, Term};
use anyhow::{Context, Result, anyhow, bail};
use horned_owl::{
    io,
    model::{self as owl, Build, Individual, MutableOntology, RcStr},
    ontology::component_mapped::RcComponentMappedOntology,
};
use oxrdf::{
    NamedOrBlankNode, TermRef, Triple,
    vocab::{rdf, xsd},
};
use oxrdfio::{RdfFormat, RdfParser, RdfSerializer};
use std::{collections::HashMap, io::Write};

/// Writes an ontology that imports others and asserts the triples.
///
/// A predicate is an object or data property if one of `declared` says so, and otherwise an annotation property.
/// Everything that the assertions use is declared. A triple that OWL 2 DL cannot state is an error.
pub fn write_augmented(
    iri: &Term,
    imports: &[Term],
    triples: &[Triple],
    declared: &[&Document],
    format: Format,
    mut out: impl Write,
) -> Result<()> {
    let declarations = declared.iter().flat_map(|document| &document.triples);
    let kinds = declarations.filter_map(|triple| match (&triple.subject, owl_type(triple)?) {
        (NamedOrBlankNode::NamedNode(property), kind @ ("ObjectProperty" | "DatatypeProperty")) => {
            Some((property.as_str(), kind))
        }
        _ => None,
    });
    let mut writer =
        Writer { iri, kinds: kinds.collect(), build: Build::new_rc(), ontology: RcComponentMappedOntology::new_rc() };
    writer.add(owl::OntologyID { iri: Some(writer.build.iri(iri.iri())), viri: None });
    for import in imports {
        writer.add(owl::Import(writer.build.iri(import.iri())));
    }
    for triple in triples {
        writer.assert(triple).with_context(|| format!("cannot state {triple} in OWL 2 DL"))?;
    }
    let ontology = &writer.ontology;
    match format {
        Format::Turtle => return write_rdf(ontology, RdfFormat::Turtle, out),
        Format::RdfXml => return write_rdf(ontology, RdfFormat::RdfXml, out),
        Format::OwlXml => io::owx::writer::write(&mut out, ontology, None),
        Format::Functional => io::ofn::writer::write(&mut out, ontology, None),
        Format::Manchester => bail!("Manchester syntax can be read but not written; use .ttl, .rdf, .owx or .ofn"),
    }
    .map_err(|error| anyhow!("{error}"))?;
    Ok(out.flush()?)
}

/// horned-owl gives the triples axiom by axiom. People read them better by subject, and with prefixes.
fn write_rdf(ontology: &RcComponentMappedOntology, format: RdfFormat, out: impl Write) -> Result<()> {
    let text = to_ntriples(ontology)?;
    let mut quads = RdfParser::from_format(RdfFormat::NTriples).for_slice(&text).collect::<Result<Vec<_>, _>>()?;
    let header = quads.first().map(|quad| quad.subject.clone());
    quads.sort_by_cached_key(|quad| (Some(&quad.subject) != header.as_ref(), quad.subject.to_string()));
    let mut serializer = RdfSerializer::from_format(format);
    for (prefix, namespace) in STANDARD_PREFIXES.into_iter().chain([("lore", CORE)]) {
        serializer = serializer.with_prefix(prefix, namespace)?;
    }
    let mut serializer = serializer.for_writer(out);
    quads.iter().try_for_each(|quad| serializer.serialize_quad(quad))?;
    Ok(serializer.finish()?.flush()?)
}

struct Writer<'a> {
    iri: &'a Term,
    kinds: HashMap<&'a str, &'a str>,
    build: Build<RcStr>,
    ontology: RcComponentMappedOntology,
}

impl Writer<'_> {
    fn add(&mut self, axiom: impl Into<Axiom>) {
        self.ontology.insert(axiom.into());
    }

    /// OWL's own vocabulary needs no declaration.
    fn declare(&mut self, iri: &str, entity: impl Into<owl::NamedOWLEntity<RcStr>>) {
        if !is_reserved(iri) && iri != self.iri.iri() {
            self.add(entity.into());
        }
    }

    fn individual(&mut self, node: TermRef) -> Result<Individual<RcStr>> {
        match node {
            TermRef::NamedNode(node) => {
                let individual = self.build.named_individual(node.as_str());
                self.declare(node.as_str(), individual.clone());
                Ok(individual.into())
            }
            TermRef::BlankNode(node) => Ok(self.build.anon(node.as_str()).into()),
            TermRef::Literal(_) => bail!("the property takes an individual, not a literal"),
        }
    }

    fn literal(&mut self, node: TermRef) -> Result<owl::Literal<RcStr>> {
        let TermRef::Literal(node) = node else { bail!("the property takes a literal") };
        let (literal, datatype) = (node.value().to_owned(), node.datatype().as_str());
        self.declare(datatype, self.build.datatype(datatype));
        Ok(match node.language() {
            Some(language) => owl::Literal::Language { literal, lang: language.into() },
            None if node.datatype() == xsd::STRING => owl::Literal::Simple { literal },
            None => owl::Literal::Datatype { literal, datatype_iri: self.build.iri(datatype) },
        })
    }

    fn assert(&mut self, triple: &Triple) -> Result<()> {
        let from = self.individual(triple.subject.as_ref().into())?;
        let (property, object) = (triple.predicate.as_str(), triple.object.as_ref());
        match (self.kinds.get(property).copied(), object) {
            _ if owl_type(triple) == Some("NamedIndividual") => {}
            (_, TermRef::NamedNode(class)) if triple.predicate == rdf::TYPE && !is_reserved(class.as_str()) => {
                self.declare(class.as_str(), self.build.class(class.as_str()));
                self.add(owl::ClassAssertion { ce: self.build.class(class.as_str()).into(), i: from });
            }
            _ if owl_name(property) == Some("sameAs") => {
                let other = self.individual(object)?;
                self.add(owl::SameIndividual(vec![from, other]));
            }
            _ if is_structural(property) => bail!("it is not an assertion about an individual"),
            (Some("ObjectProperty"), _) => {
                let (named, to) = (self.build.object_property(property), self.individual(object)?);
                self.declare(property, named.clone());
                self.add(owl::ObjectPropertyAssertion { ope: named.into(), from, to });
            }
            (Some(_), _) => {
                let (dp, to) = (self.build.data_property(property), self.literal(object)?);
                self.declare(property, dp.clone());
                self.add(owl::DataPropertyAssertion { dp, from, to });
            }
            (None, _) => {
                let av = match object {
                    TermRef::NamedNode(node) => self.build.iri(node.as_str()).into(),
                    TermRef::BlankNode(node) => self.build.anon(node.as_str()).into(),
                    TermRef::Literal(_) => self.literal(object)?.into(),
                };
                let subject = match from {
                    Individual::Named(named) => named.0.into(),
                    Individual::Anonymous(anonymous) => anonymous.into(),
                };
                let ap = self.build.annotation_property(property);
                self.declare(property, ap.clone());
                self.add(owl::AnnotationAssertion {
                    subject,
                    ann: owl::Annotation { ap, av, ann: Default::default() },
                });
            }
        }
        Ok(())
    }
}

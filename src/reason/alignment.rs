//! The terms that are answered and not stored, as `ontologies/alignment.ttl` defines them.

use super::{computed::Computed, intervals, named};
use crate::graph::terms::text;
use itertools::Itertools;
use oxigraph::{
    io::{RdfFormat, RdfParser},
    model::{Term, Triple, vocab::rdf},
};
use std::sync::LazyLock;
use strum::VariantArray;

/// Where the statements of an aligned term come from. They may be aligned themselves, though never in a circle.
#[derive(Debug)]
pub enum Origin {
    /// The members of a class.
    Class(Term),
    /// The values of a property.
    Range(Term),
    Property(Term),
    Inverse(Term),
    /// A property, on the members of some classes only.
    Copy(Term, Vec<Term>),
    /// One property and then another.
    Chain(Term, Term),
    Computed(Computed),
}

/// One way in which a property or a class gets statements.
#[derive(Debug)]
pub struct Restatement {
    pub predicate: Term,
    /// The class, if the predicate is `rdf:type`.
    pub class: Option<Term>,
    pub origin: Origin,
}

pub static RESTATEMENTS: LazyLock<Vec<Restatement>> = LazyLock::new(|| {
    let parser = RdfParser::from_format(RdfFormat::Turtle).for_slice(include_str!("../../ontologies/alignment.ttl"));
    let triples = parser.map(|quad| Triple::from(quad.expect("the alignment is valid Turtle"))).collect_vec();
    let values = |subject: &Term, property: &str| {
        let property = named(property);
        let is_it = |triple: &&Triple| property == triple.predicate.clone().into() && *subject == subject_of(triple);
        triples.iter().filter(is_it).map(|triple| triple.object.clone()).collect_vec()
    };
    let of_property = |predicate: Term, origin| Restatement { predicate, class: None, origin };
    let of_class = |class: Term, origin| Restatement { predicate: rdf::TYPE.into(), class: Some(class), origin };
    let stated = triples.iter().filter_map(|triple| {
        let (subject, object) = (subject_of(triple), triple.object.clone());
        Some(match triple.predicate.as_str().rsplit('#').next()? {
            "subClassOf" => of_class(object, Origin::Class(subject)),
            "range" => of_class(object, Origin::Range(subject)),
            "subPropertyOf" => of_property(object, Origin::Property(subject)),
            "inverseOf" => of_property(subject, Origin::Inverse(object)),
            "copies" => of_property(subject.clone(), Origin::Copy(object, values(&subject, "lore:copiedFor"))),
            "propertyChainAxiom" => {
                let second = values(&values(&object, "rdf:rest").pop()?, "rdf:first").pop()?;
                of_property(subject, Origin::Chain(values(&object, "rdf:first").pop()?, second))
            }
            _ => return None,
        })
    });
    let computed = Computed::VARIANTS.iter().map(|&computed| {
        let (predicate, class) = computed.term();
        Restatement { predicate, class, origin: Origin::Computed(computed) }
    });
    stated.chain(computed).collect()
});

fn subject_of(triple: &Triple) -> Term {
    triple.subject.clone().into()
}

/// Whether a property or class has statements that are not stored.
pub fn is_aligned(iri: &str) -> bool {
    RESTATEMENTS.iter().any(|it| text(it.class.as_ref().unwrap_or(&it.predicate)) == iri)
        || intervals::relation(iri).is_some()
}

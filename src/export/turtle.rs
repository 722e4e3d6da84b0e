//! Readable Turtle, through sophia.

use crate::graph::terms::PREFIXES;
use anyhow::{Result, anyhow};
use oxigraph::model::{Term, Triple};
use sophia_api::{
    prefix::Prefix,
    prelude::{Iri, IriRef, TripleSerializer},
    serializer::Stringifier,
    source::IntoSource,
    term::{BnodeId, LanguageTag, SimpleTerm},
};
use sophia_turtle::serializer::turtle::{TurtleConfig, TurtleSerializer};
use std::io::Write;

/// Writes triples sorted and grouped by subject, under the standard prefixes. They are all held in memory.
pub fn turtle(out: &mut dyn Write, triples: impl Iterator<Item = Result<Triple>>) -> Result<()> {
    let triples: Vec<_> = triples
        .map(|triple| triple.map(|triple| [triple.subject.into(), triple.predicate.into(), triple.object].map(simple)))
        .collect::<Result<_>>()?;
    let prefixes = PREFIXES.map(|(prefix, iri)| (Prefix::new_unchecked(prefix.into()), Iri::new_unchecked(iri.into())));
    let config = TurtleConfig::new().with_pretty(true).with_own_prefix_map(prefixes.into());
    let mut serializer = TurtleSerializer::new_stringifier_with_config(config);
    serializer.serialize_triples(triples.into_iter().into_source()).map_err(|error| anyhow!("{error}"))?;
    Ok(out.write_all(serializer.as_utf8())?)
}

fn simple(term: Term) -> SimpleTerm<'static> {
    match term {
        Term::NamedNode(node) => SimpleTerm::Iri(IriRef::new_unchecked(node.into_string().into())),
        Term::BlankNode(node) => SimpleTerm::BlankNode(BnodeId::new_unchecked(node.into_string().into())),
        Term::Literal(literal) => match literal.language() {
            Some(language) => SimpleTerm::LiteralLanguage(
                literal.value().to_owned().into(),
                LanguageTag::new_unchecked(language.to_owned().into()),
                None,
            ),
            None => SimpleTerm::LiteralDatatype(
                literal.value().to_owned().into(),
                IriRef::new_unchecked(literal.datatype().as_str().to_owned().into()),
            ),
        },
    }
}

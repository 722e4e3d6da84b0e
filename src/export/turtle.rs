//! Readable Turtle, through sophia.

use crate::graph::terms::PREFIXES;
use anyhow::{Result, anyhow};
use itertools::Itertools;
use oxigraph::model::{Term, Triple};
use rayon::prelude::*;
use sophia_api::{
    prefix::Prefix,
    prelude::{Iri, IriRef, TripleSerializer},
    serializer::Stringifier,
    source::IntoSource,
    term::{BnodeId, LanguageTag, SimpleTerm},
};
use sophia_turtle::serializer::turtle::{TurtleConfig, TurtleSerializer};
use std::io::Write;

/// So many subjects are written in parallel.
const BATCH: usize = 4_096;

/// Writes triples sorted and grouped by subject, under the standard prefixes. They are all held in memory.
pub fn turtle(out: &mut dyn Write, triples: impl Iterator<Item = Result<Triple>>) -> Result<()> {
    let mut triples: Vec<Triple> = triples.try_collect()?;
    triples.sort_by_cached_key(|triple| triple.subject.to_string());
    stream(out, triples.into_iter().map(Ok))
}

/// Writes triples that come grouped by subject.
///
/// Sophia's time grows with the square of what it is given, so it gets one subject at a time. Whatever involves a
/// blank node waits until the end, since those can be nested only when all their uses are known.
pub(super) fn stream(out: &mut dyn Write, triples: impl Iterator<Item = Result<Triple>>) -> Result<()> {
    let prefixes = PREFIXES.map(|(prefix, iri)| (Prefix::new_unchecked(prefix.into()), Iri::new_unchecked(iri.into())));
    let config = TurtleConfig::new().with_pretty(true).with_own_prefix_map(prefixes.into());
    let pretty = |triples: Vec<Triple>| {
        let triples = triples
            .into_iter()
            .map(|triple| [triple.subject.into(), triple.predicate.into(), triple.object].map(simple));
        let mut serializer = TurtleSerializer::new_stringifier_with_config(config.clone());
        serializer.serialize_triples(triples.into_source()).map_err(|error| anyhow!("{error}"))?;
        anyhow::Ok(serializer.as_utf8().to_vec())
    };
    let header = pretty(Vec::new())?.len();
    // The form that every reader knows: sophia's `PREFIX` is as young as Turtle 1.1.
    PREFIXES.iter().try_for_each(|(prefix, iri)| writeln!(out, "@prefix {prefix}: <{iri}> ."))?;
    let mut held = Vec::new();
    let subjects = triples.chunk_by(|triple| triple.as_ref().ok().map(|triple| triple.subject.clone()));
    let groups = subjects.into_iter().map(|(_, group)| group.collect::<Result<Vec<Triple>>>());
    for batch in &groups.chunks(BATCH) {
        let mut batch: Vec<_> = batch.try_collect()?;
        let has_blank = |triple: &Triple| triple.subject.is_blank_node() || triple.object.is_blank_node();
        held.extend(batch.extract_if(.., |group| group.iter().any(has_blank)).flatten());
        let texts: Vec<_> = batch.into_par_iter().map(pretty).collect::<Result<_>>()?;
        texts.iter().try_for_each(|text| out.write_all(&text[header..]))?;
    }
    Ok(out.write_all(&pretty(held)?[header..])?)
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

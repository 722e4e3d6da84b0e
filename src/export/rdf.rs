//! The store's statements in a fixed order, and the syntaxes that hold them.

use super::{shareable, turtle};
use crate::graph::{
    Graph, Reader,
    terms::{DATA, HYPOTHESES, PREFIXES},
};
use crate::model::lore;
use anyhow::Result;
use itertools::Itertools;
use oxigraph::{
    io::{JsonLdProfile, RdfFormat, RdfSerializer},
    model::{GraphName, Literal, NamedNode, NamedOrBlankNode, Quad, Term, Triple},
    sparql::{QueryResults, SparqlEvaluator},
};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::{io::Write, path::Path};

/// This many subjects are read at a time, and so many of them by one thread.
const CHUNK: usize = 4_096;
const SHARE: usize = 256;

/// A way to write RDF.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub enum Syntax {
    /// Turtle.
    #[default]
    #[strum(serialize = "turtle", serialize = "ttl", serialize = "text/turtle")]
    Turtle,
    /// N-Triples.
    #[strum(serialize = "ntriples", serialize = "n-triples", serialize = "nt", serialize = "application/n-triples")]
    NTriples,
    /// RDF/XML.
    #[strum(
        serialize = "rdfxml",
        serialize = "rdf/xml",
        serialize = "rdf",
        serialize = "xml",
        serialize = "application/rdf+xml"
    )]
    RdfXml,
    /// N-Quads.
    #[strum(serialize = "nquads", serialize = "n-quads", serialize = "nq")]
    NQuads,
    /// TriG.
    TriG,
    /// JSON-LD.
    #[strum(serialize = "jsonld", serialize = "json-ld", serialize = "json", serialize = "application/ld+json")]
    JsonLd,
}

impl Syntax {
    /// The syntax that a file's extension stands for.
    pub fn of(path: &Path) -> Option<Self> {
        path.extension()?.to_str()?.parse().ok()
    }

    /// Whether it can hold named graphs, and so a whole library.
    pub fn has_graphs(self) -> bool {
        self.format().supports_datasets()
    }

    pub(crate) fn format(self) -> RdfFormat {
        match self {
            Self::Turtle => RdfFormat::Turtle,
            Self::NTriples => RdfFormat::NTriples,
            Self::RdfXml => RdfFormat::RdfXml,
            Self::NQuads => RdfFormat::NQuads,
            Self::TriG => RdfFormat::TriG,
            Self::JsonLd => RdfFormat::JsonLd { profile: JsonLdProfile::Streaming.into() },
        }
    }
}

/// Writes statements as they come. They must be grouped by graph and then by subject.
pub fn write(out: &mut dyn Write, syntax: Syntax, quads: impl Iterator<Item = Result<Quad>>) -> Result<()> {
    if syntax == Syntax::Turtle {
        return turtle::stream(out, quads.map_ok(Triple::from));
    }
    let serializer = RdfSerializer::from_format(syntax.format());
    let serializer = PREFIXES.iter().try_fold(serializer, |all, (prefix, iri)| all.with_prefix(*prefix, *iri))?;
    let mut writer = serializer.for_writer(&mut *out);
    for quad in quads {
        writer.serialize_quad(&if syntax == Syntax::RdfXml { for_xml(quad?) } else { quad? })?;
    }
    writer.finish()?;
    if matches!(syntax, Syntax::RdfXml | Syntax::JsonLd) {
        writeln!(out)?;
    }
    Ok(())
}

/// XML has no way to write most control characters, which cameras do put in captions.
fn for_xml(mut quad: Quad) -> Quad {
    let is_illegal =
        |letter| matches!(letter, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}');
    if let Term::Literal(literal) = &mut quad.object
        && literal.value().contains(is_illegal)
    {
        *literal = Literal::from(literal.value().replace(is_illegal, "\u{fffd}"));
    }
    quad
}

/// Who the statements are for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    /// The library's owner, whose backup has them all.
    Owner,
    /// Other people.
    Others,
}

/// Which subjects to write.
#[derive(Clone)]
pub enum Scope {
    /// All of them.
    Everything,
    /// These.
    Only(Vec<NamedOrBlankNode>),
}

impl Scope {
    /// An event with its sub-events, photos and clocks, and whatever those refer to short of other events and photos.
    pub fn of_event(graph: &Graph, event: &str) -> Result<Self> {
        let mut own = vec![NamedNode::new_unchecked(event)];
        for link in [lore::subeventOf, lore::witnesses, lore::versionOf, lore::occasion, lore::matches] {
            let linked: Vec<_> = own.iter().map(|node| graph.subjects(link, node)).flatten_ok().try_collect()?;
            own.extend(linked);
        }
        let mut seen: FxHashSet<NamedOrBlankNode> = own.into_iter().map(Into::into).collect();
        let mut pending = seen.iter().cloned().collect_vec();
        let is_foreign = |node: &NamedNode| {
            let kind = node.as_str().strip_prefix(DATA).filter(|rest| !rest.contains('/'));
            kind.is_some_and(|kind| kind.starts_with("event:") || kind.starts_with("photo:"))
        };
        while let Some(subject) = pending.pop() {
            for name in [GraphName::DefaultGraph, HYPOTHESES.into()] {
                for quad in graph.quads(subject.as_ref(), name.as_ref())? {
                    let object: NamedOrBlankNode = match quad.object {
                        Term::NamedNode(node) if !is_foreign(&node) => node.into(),
                        Term::BlankNode(node) => node.into(),
                        _ => continue,
                    };
                    pending.extend(seen.insert(object.clone()).then_some(object));
                }
            }
        }
        Ok(Self::Only(seen.into_iter().collect()))
    }

    /// One graph's statements, sorted. Only the subjects' names are held in memory.
    pub fn quads<'a>(
        &self,
        graph: &'a Graph,
        name: GraphName,
        audience: Audience,
    ) -> Result<impl Iterator<Item = Result<Quad>> + use<'a>> {
        let subjects = match self {
            Self::Everything => subjects(graph, &name)?,
            Self::Only(subjects) => subjects.clone(),
        };
        let shown = move |quads| if audience == Audience::Others { shareable::statements(quads) } else { quads };
        let reader = Reader::new(graph, name);
        Ok(in_chunks(subjects, move |some| Ok(reader.about(some)?.into_iter().map(sorted).flat_map(shown).collect())))
    }
}

/// The statements of some subjects, in their order and each once. A chunk at a time is read, in parallel.
pub(super) fn in_chunks(
    mut subjects: Vec<NamedOrBlankNode>,
    about: impl Fn(&[NamedOrBlankNode]) -> Result<Vec<Quad>> + Sync,
) -> impl Iterator<Item = Result<Quad>> {
    subjects.par_sort_unstable_by(|a, b| key(a).cmp(&key(b)));
    subjects.dedup();
    let chunks = (0..subjects.len()).step_by(CHUNK).map(move |start| {
        let read = subjects[start..subjects.len().min(start + CHUNK)].par_chunks(SHARE).map(&about);
        read.collect::<Result<Vec<_>>>().map(|all| all.into_iter().flatten())
    });
    chunks.flatten_ok()
}

/// The library's own things come first, then the vocabulary.
fn key(subject: &NamedOrBlankNode) -> (u8, &str) {
    match subject {
        NamedOrBlankNode::NamedNode(node) => (u8::from(!node.as_str().starts_with(DATA)), node.as_str()),
        NamedOrBlankNode::BlankNode(node) => (2, node.as_str()),
    }
}

pub(super) fn subjects(graph: &Graph, name: &GraphName) -> Result<Vec<NamedOrBlankNode>> {
    // A query looks up the text of each subject once, and that of nothing else.
    let mut query = SparqlEvaluator::new().parse_query("SELECT DISTINCT ?s { ?s ?p ?o }")?;
    query.dataset_mut().set_default_graph(vec![name.clone()]);
    let mut subjects = Vec::new();
    if let QueryResults::Solutions(solutions) = query.on_store(graph.store()).execute()? {
        for solution in solutions {
            subjects.extend(solution?.get(0).and_then(|term| NamedOrBlankNode::try_from(term.clone()).ok()));
        }
    }
    Ok(subjects)
}

pub(super) fn sorted(mut quads: Vec<Quad>) -> Vec<Quad> {
    quads.sort_unstable_by(|a, b| {
        a.predicate.cmp(&b.predicate).then_with(|| a.object.to_string().cmp(&b.object.to_string()))
    });
    quads
}

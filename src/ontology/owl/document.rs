//! One ontology file, reduced to what the engine interprets and a list of what it does not.

use super::{
    OWL, rdf,
    syntax::{self, Format, Statement},
};
use crate::model::Term;
use anyhow::{Context, Result, anyhow, ensure};
use itertools::Itertools;
use oxrdf::{NamedOrBlankNode, Triple};
use std::{collections::BTreeSet, fs::File, io::Read, panic, path::Path, sync::Once, thread};

const MAX_BYTES: usize = 32 << 20;
/// horned-owl recurses once for each level of nesting and each member of a list.
const STACK_BYTES: usize = 256 << 20;
const READER: &str = "owl-reader";

/// An ontology. Every list is sorted and free of repeats.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Document {
    /// The file, as messages name it.
    pub name: String,
    /// The ontology's own IRI.
    pub iri: Option<Term>,
    /// The IRIs that it imports.
    pub imports: Vec<Term>,
    /// The classes that it declares or gives a superclass.
    pub classes: BTreeSet<Term>,
    /// Class and superclass, also as they follow from equivalences and intersections.
    pub subclasses: Vec<(Term, Term)>,
    /// The restrictions on named classes.
    pub restrictions: Vec<Restriction>,
    /// The property values of named things. Object and data property assertions are here too, because only an import
    /// may tell them from annotations.
    pub annotations: Vec<Annotation>,
    /// Individual and class.
    pub types: Vec<(Term, Term)>,
    /// The logical axioms that the other fields do not capture in full, and any triples that form no axiom.
    pub uninterpreted: Vec<Uninterpreted>,
    /// The whole ontology as RDF. Blank node identifiers derive from the file's content.
    pub triples: Vec<Triple>,
}

/// Every member of `class` has, by `property`, a bounded number of values of the class `filler`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Restriction {
    /// The restricted class.
    pub class: Term,
    /// An object property.
    pub property: Term,
    /// `owl:Thing` when the restriction names no class.
    pub filler: Term,
    /// An exact cardinality gives two restrictions, one with each bound.
    pub bound: Bound,
}

/// How many values a restriction allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bound {
    /// At least one.
    Some,
    /// No more than this.
    AtMost(u32),
}

/// A property value of a named thing.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Annotation {
    /// What it is about.
    pub subject: Term,
    /// The property.
    pub property: Term,
    /// A literal's lexical form, or an IRI.
    pub value: String,
    /// A literal's language tag.
    pub language: Option<String>,
    /// The line on which the value ends, from 1, where it could be found.
    pub line: Option<usize>,
}

/// Something in the file that has no effect on the engine.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Uninterpreted {
    /// The kind of axiom, such as `DisjointClasses`, or `Triple`.
    pub kind: String,
    /// The axiom in functional syntax, or the triples.
    pub text: String,
}

impl Document {
    /// The file's name without its folder or extension.
    pub fn short_name(&self) -> &str {
        Path::new(&self.name).file_stem().and_then(|stem| stem.to_str()).unwrap_or(&self.name)
    }

    /// Reads a file in any [`Format`], told by its extension or else its content. Imports are not followed.
    pub fn read(path: &Path) -> Result<Self> {
        Self::from_text(&path.display().to_string(), &std::path::absolute(path)?, &read_text(path)?)
    }

    /// The triples of an RDF/XML file, read within the same limits, whether or not they spell an ontology.
    pub fn triples_of(path: &Path) -> Result<Vec<Triple>> {
        let (name, text) = (path.display().to_string(), read_text(path)?);
        let (statements, _) =
            syntax::Source { name: &name, path: &std::path::absolute(path)?, text: &text }.read(Format::RdfXml)?;
        Ok(statements.into_iter().map(|statement| statement.triple).collect())
    }

    /// Reads a text as if it were the file `name`.
    pub(crate) fn parse(name: &str, text: &str) -> Result<Self> {
        Self::from_text(name, Path::new(name), text)
    }

    /// The IRI of its version, if it states one.
    pub fn version_iri(&self) -> Option<&str> {
        let is_version = |it: &&Annotation| it.property.iri().strip_prefix(OWL) == Some("versionIRI");
        self.annotations
            .iter()
            .filter(is_version)
            .find_or_first(|it| Some(&it.subject) == self.iri.as_ref())
            .map(|it| &*it.value)
    }

    /// Whether an import of this IRI means this ontology or its version.
    pub fn answers_to(&self, import: &Term) -> bool {
        let mut names = self.iri.iter().map(Term::iri).chain(self.version_iri());
        names.any(|name| name.trim_end_matches(['#', '/']) == import.iri().trim_end_matches(['#', '/']))
    }

    /// The reader has a thread of its own, for a deep stack and because horned-owl panics on some malformed axioms.
    fn from_text(name: &str, path: &Path, text: &str) -> Result<Self> {
        let build = || Self::build(name, path, text.trim_start_matches('\u{feff}'));
        hush_reader();
        thread::scope(|scope| {
            let reader =
                thread::Builder::new().name(READER.into()).stack_size(STACK_BYTES).spawn_scoped(scope, build)?;
            let malformed = "an axiom is malformed, as when a list of properties or classes holds something else";
            reader.join().map_err(|_| anyhow!("{name}: {malformed}"))?
        })
    }

    fn build(name: &str, path: &Path, text: &str) -> Result<Self> {
        let source = syntax::Source { name, path, text };
        let (statements, axioms) = source.read(Format::detect(path, text))?;
        ensure!(!statements.is_empty() || axioms.is_some(), "{name}: the file holds no ontology");
        let mut document = Self { name: name.into(), ..Self::default() };
        statements.iter().for_each(|statement| document.add_statement(statement));
        document.triples = statements.into_iter().map(|statement| statement.triple).collect();
        document.triples.sort_by_cached_key(Triple::to_string);
        document.triples.dedup();
        document.iri = own_iri(&document.triples);
        let axioms = match axioms {
            Some(axioms) => axioms,
            None => rdf::axioms(&document.triples, &mut document.uninterpreted).context(name.to_owned())?,
        };
        axioms.iter().for_each(|axiom| document.add_axiom(axiom));
        tidy(&mut document.imports);
        tidy(&mut document.subclasses);
        tidy(&mut document.restrictions);
        tidy(&mut document.types);
        tidy(&mut document.uninterpreted);
        document.annotations.sort();
        document.annotations.dedup_by(|later, first| Annotation { line: first.line, ..later.clone() } == *first);
        Ok(document)
    }

    /// Takes the imports and the property values, which read the same whatever is declared.
    fn add_statement(&mut self, Statement { triple, line }: &Statement) {
        let named = if let NamedOrBlankNode::NamedNode(node) = &triple.subject { Some(node.as_str()) } else { None };
        let (value, language) = match &triple.object {
            oxrdf::Term::NamedNode(node) => (node.as_str(), None),
            oxrdf::Term::Literal(literal) => (literal.value(), literal.language()),
            oxrdf::Term::BlankNode(_) => return,
        };
        if rdf::owl_name(triple.predicate.as_str()) == Some("imports") {
            self.imports.push(Term::new(value));
        } else if let Some(subject) = named.filter(|_| !rdf::is_structural(triple.predicate.as_str())) {
            self.annotations.push(Annotation {
                subject: Term::new(subject),
                property: Term::new(triple.predicate.as_str()),
                value: value.into(),
                language: language.map(Into::into),
                line: *line,
            });
        }
    }
}

/// The reader's panics are reported as errors in the file, so their own text is not printed. Other threads' is.
fn hush_reader() {
    static HOOKED: Once = Once::new();
    HOOKED.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if thread::current().name() != Some(READER) {
                usual(info);
            }
        }));
    });
}

/// A file may call several things an ontology, such as those it imports. Its own is the one it says most about.
fn own_iri(sorted: &[Triple]) -> Option<Term> {
    let subjects = sorted.chunk_by(|a, b| a.subject == b.subject);
    let headers = subjects.filter(|about| about.iter().any(|triple| rdf::owl_type(triple) == Some("Ontology")));
    match &headers.max_by_key(|about| about.len())?.first()?.subject {
        NamedOrBlankNode::NamedNode(node) => Some(Term::new(node.as_str())),
        NamedOrBlankNode::BlankNode(_) => None,
    }
}

/// Reads no further than is needed to see that a file is too long.
pub(super) fn read_text(path: &Path) -> Result<String> {
    let (name, mut bytes) = (path.display(), Vec::new());
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {name}"))?;
    ensure!(bytes.len() <= MAX_BYTES, "{name}: an ontology may have at most {} MiB", MAX_BYTES >> 20);
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_damaged, "{name}: some text is not UTF-8; save it as UTF-8");
    Ok(text.into_owned())
}

fn tidy<T: Ord>(items: &mut Vec<T>) {
    items.sort();
    items.dedup();
}

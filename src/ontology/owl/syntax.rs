//! Text in any of OWL's syntaxes to triples, with the line of each.

use super::axioms::Axiom;
use anyhow::{Context, Result, anyhow};
use horned_owl::{
    error::{HornedError, Location},
    io::{self, ParserConfiguration, ResourceType},
    model::RcStr,
    ontology::{component_mapped::RcComponentMappedOntology, set::SetOntology},
};
use oxrdf::{BlankNode, NamedOrBlankNode, Term, Triple};
use oxrdfio::{RdfFormat, RdfParseError, RdfParser};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use std::{borrow::Cow, cell::Cell, collections::HashMap, fmt::Display, io::Read, path::Path};

const PATH_ESCAPES: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b':');

/// A syntax of OWL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Turtle, which includes N-Triples: `.ttl` or `.nt`.
    Turtle,
    /// RDF/XML: `.rdf` or `.owl`.
    RdfXml,
    /// OWL/XML: `.owx`.
    OwlXml,
    /// Functional syntax: `.ofn`.
    Functional,
    /// Manchester syntax: `.omn`.
    Manchester,
}

impl Format {
    /// The syntax that the file's extension stands for.
    pub fn from_path(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()?.to_lowercase().as_str() {
            "ttl" | "nt" => Self::Turtle,
            "rdf" | "owl" => Self::RdfXml,
            "owx" => Self::OwlXml,
            "ofn" => Self::Functional,
            "omn" => Self::Manchester,
            _ => return None,
        })
    }

    /// Editors save every syntax as `.owl`, so there the content decides.
    pub(super) fn detect(path: &Path, text: &str) -> Self {
        match Self::from_path(path) {
            named @ (None | Some(Self::RdfXml)) => match io::detect_format(text.as_bytes()) {
                Some((ResourceType::OWX, _)) => Self::OwlXml,
                Some((ResourceType::OFN, _)) => Self::Functional,
                Some((ResourceType::OMN, _)) => Self::Manchester,
                Some((_, Some(RdfFormat::RdfXml))) => Self::RdfXml,
                None if text.trim_start().starts_with('<') => named.unwrap_or(Self::Turtle),
                _ => Self::Turtle,
            },
            Some(format) => format,
        }
    }
}

pub(super) struct Statement {
    pub triple: Triple,
    pub line: Option<usize>,
}

/// The text of a file. Relative IRIs resolve against its path.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub name: &'a str,
    pub path: &'a Path,
    pub text: &'a str,
}

impl Source<'_> {
    /// The triples and, for a syntax that is not RDF, the axioms as written.
    pub fn read(self, format: Format) -> Result<(Vec<Statement>, Option<Vec<Axiom>>)> {
        let configuration = ParserConfiguration::<RcStr>::default();
        let text = match format {
            Format::Turtle => return Ok((self.statements(RdfFormat::Turtle)?, None)),
            Format::RdfXml => return Ok((self.check_xml().and_then(|_| self.statements(RdfFormat::RdfXml))?, None)),
            Format::OwlXml => self.prepare_xml()?,
            Format::Functional | Format::Manchester => self.prepare_plain(format)?,
        };
        let mut bytes = text.trim().as_bytes();
        let read: Result<(SetOntology<RcStr>, _), _> = match format {
            Format::OwlXml => io::owx::reader::read(&mut bytes, configuration),
            Format::Functional => io::ofn::reader::read(&mut bytes, configuration),
            _ => io::omn::reader::read(&mut bytes, configuration),
        };
        let (ontology, _) = read.map_err(|error| Source { text: &text, ..self }.explain(&error, bytes.len()))?;
        let axioms = ontology.iter().map(|axiom| axiom.component.clone()).collect();
        let triples = to_ntriples(&ontology.into()).context(self.name.to_owned())?;
        let mut statements = Source { text: &triples, ..self }.statements(RdfFormat::Turtle)?;
        let lines = self.literal_lines(format);
        for Statement { triple, line } in &mut statements {
            *line =
                if let Term::Literal(literal) = &triple.object { lines.get(literal.value()).copied() } else { None };
        }
        Ok((statements, Some(axioms)))
    }

    pub fn error_at(self, byte: usize, message: impl Display) -> anyhow::Error {
        let line = 1 + self.text.bytes().take(byte).filter(|byte| *byte == b'\n').count();
        anyhow!("{}:{line}: {message}", self.name)
    }

    /// horned-owl counts bytes from the first that is not a space. Where it gives none, the bytes left unread tell.
    fn explain(self, error: &HornedError, unread: usize) -> anyhow::Error {
        let (message, location) = match error {
            // The grammar's errors draw the line, with a number that ignores leading blank lines, and end in the cause.
            HornedError::ParserError(cause, at) => {
                (cause.to_string().rsplit("  = ").next().unwrap_or_default().into(), at)
            }
            HornedError::ValidityError(message, at) => (message.clone(), at),
            other => (other.to_string(), &Location::Unknown),
        };
        let byte = match location {
            Location::BytePosition(byte) => *byte as usize,
            Location::ByteSpan(span) => span.start as usize,
            Location::Unknown if unread > 0 => self.text.trim().len() - unread,
            Location::Unknown => return anyhow!("{}: {message}", self.name),
        };
        self.error_at(byte + self.text.len() - self.text.trim_start().len(), message)
    }

    /// The file's own IRI.
    pub fn base(self) -> String {
        let path = self.path.to_string_lossy().replace('\\', "/");
        format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), PATH_ESCAPES))
    }

    fn statements(self, format: RdfFormat) -> Result<Vec<Statement>> {
        let prefix = blake3::hash(self.text.as_bytes()).to_hex();
        let mut numbers = HashMap::new();
        let mut rename = |node: &mut BlankNode| {
            let next = numbers.len();
            *node =
                BlankNode::new_unchecked(format!("b{}n{}", &prefix[..12], numbers.entry(node.clone()).or_insert(next)));
        };
        let (line, backlog) = (Cell::new(0), Cell::new(0));
        let feed = Feed { rest: self.text.as_bytes(), newlines: 0, line: &line, backlog: &backlog };
        let quads = RdfParser::from_format(format).with_base_iri(self.base())?.for_reader(feed);
        let statements = quads.map(|quad| {
            let mut triple = Triple::from(quad.map_err(|error| {
                let place = if let RdfParseError::Syntax(syntax) = &error { syntax.location() } else { None };
                anyhow!("{}:{}: {error}", self.name, place.map_or(line.get(), |place| place.start.line as usize + 1))
            })?);
            if let NamedOrBlankNode::BlankNode(node) = &mut triple.subject {
                rename(node);
            }
            if let Term::BlankNode(node) = &mut triple.object {
                rename(node);
            }
            backlog.set(0);
            Ok(Statement { triple, line: Some(line.get()) })
        });
        statements.collect()
    }

    /// The first line of each stretch of text that could be a literal.
    fn literal_lines(&self, format: Format) -> HashMap<Cow<'_, str>, usize> {
        let is_xml = format == Format::OwlXml;
        let mut lines = HashMap::new();
        for (line, text) in (1..).zip(self.text.lines()) {
            for piece in text.split(if is_xml { &['<', '>'][..] } else { &['"'] }) {
                let unescaped = if is_xml { quick_xml::escape::unescape(piece).ok() } else { None };
                lines.entry(unescaped.unwrap_or(piece.into())).or_insert(line);
            }
        }
        lines
    }
}

pub(super) fn to_ntriples(ontology: &RcComponentMappedOntology) -> Result<String> {
    let bytes = io::rdf::writer::write_to_rdf_format(Vec::new(), ontology, "nt").map_err(|error| anyhow!("{error}"))?;
    // An anonymous individual from a text syntax keeps its `_:`, and is written with a second one.
    let mend = |term: &str| term.strip_prefix("_:_:").map_or_else(|| term.to_owned(), |label| format!("_:a{label}"));
    let lines = str::from_utf8(&bytes)?.lines();
    Ok(lines.map(|line| line.splitn(3, ' ').map(mend).collect::<Vec<_>>().join(" ") + "\n").collect())
}

/// Hands a parser one line at a time, so that `line` is that of its latest triple or error.
struct Feed<'a> {
    rest: &'a [u8],
    newlines: usize,
    line: &'a Cell<usize>,
    /// Bytes handed over since the last triple.
    backlog: &'a Cell<usize>,
}

impl Read for Feed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let room = buffer.len().min(self.rest.len());
        // The parser scans an unfinished token again after each read, so a very long one is fed in growing steps.
        let least = (self.backlog.get().saturating_sub(4096) / 8).min(room);
        let length = self.rest[least..room].iter().position(|byte| *byte == b'\n').map_or(room, |at| least + at + 1);
        let length = self.rest.read(&mut buffer[..length])?;
        if let Some((last, others)) = buffer[..length].split_last() {
            self.newlines += others.iter().filter(|byte| **byte == b'\n').count();
            self.line.set(self.newlines + 1);
            self.newlines += usize::from(*last == b'\n');
        }
        self.backlog.set(self.backlog.get() + length);
        Ok(length)
    }
}

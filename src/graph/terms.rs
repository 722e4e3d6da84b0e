//! IRIs and literals.

use crate::model::{CORE, Position, Term};
use anyhow::{Result, anyhow, ensure};
use chrono::{DateTime, Datelike, FixedOffset, NaiveDate, NaiveDateTime, SecondsFormat, Timelike};
use oxigraph::model::{Literal, NamedNode, NamedNodeRef, NamedOrBlankNodeRef, vocab::xsd};
use wkt::{ToWkt, TryFromWkt};

/// The prefixes that every query has.
pub const PREFIXES: [(&str, &str); 17] = [
    ("lore", CORE),
    ("vacation", "https://w3id.org/photolore/vacation#"),
    ("professional-trip", "https://w3id.org/photolore/professional-trip#"),
    ("wedding", "https://w3id.org/photolore/wedding#"),
    ("everyday", "https://w3id.org/photolore/everyday#"),
    ("column", COLUMN),
    ("rdf", "http://www.w3.org/1999/02/22-rdf-syntax-ns#"),
    ("rdfs", "http://www.w3.org/2000/01/rdf-schema#"),
    ("owl", "http://www.w3.org/2002/07/owl#"),
    ("xsd", "http://www.w3.org/2001/XMLSchema#"),
    ("schema", "https://schema.org/"),
    ("time", "http://www.w3.org/2006/time#"),
    ("geo", "http://www.opengis.net/ont/geosparql#"),
    ("geof", "http://www.opengis.net/def/function/geosparql/"),
    ("prov", "http://www.w3.org/ns/prov#"),
    ("sem", "http://semanticweb.cs.vu.nl/2009/11/sem/"),
    ("lode", "http://linkedevents.org/ontology/"),
];

/// The namespace of the columns of a user's CSV or GeoJSON source.
pub const COLUMN: &str = "https://w3id.org/photolore/column#";
/// The namespace of everything that a library holds.
pub const DATA: &str = "urn:photolore:";

/// The named graph of alternatives, cancelled tags and discarded descriptors.
pub const HYPOTHESES: NamedNodeRef = NamedNodeRef::new_unchecked("urn:photolore:graph:hypotheses");
/// The named graph in which the library notes what it has read and written, so as not to do it again.
pub const LEDGER: NamedNodeRef = NamedNodeRef::new_unchecked("urn:photolore:graph:ledger");

/// The named graph of IRIs that events used to have.
pub const ALIASES: NamedNodeRef = NamedNodeRef::new_unchecked("urn:photolore:graph:aliases");

/// The named graph of the statements that the user has made.
pub const FACTS: NamedNodeRef = NamedNodeRef::new_unchecked("urn:photolore:graph:facts");
/// The named graph of what a query sees beyond the default graph: those, and all that follows under OWL 2 RL.
pub const ENTAILED: NamedNodeRef = NamedNodeRef::new_unchecked("urn:photolore:graph:entailed");

/// `schema:sameAs`, which links to another page about a thing and, unlike `owl:sameAs`, merges nothing.
pub const SAME_AS: NamedNodeRef = NamedNodeRef::new_unchecked("https://schema.org/sameAs");
/// `prov:wasGeneratedBy`.
pub const GENERATED_BY: NamedNodeRef = NamedNodeRef::new_unchecked("http://www.w3.org/ns/prov#wasGeneratedBy");
/// `geo:asWKT`.
pub const AS_WKT: NamedNodeRef = NamedNodeRef::new_unchecked("http://www.opengis.net/ont/geosparql#asWKT");
/// `geo:hasGeometry`.
pub const HAS_GEOMETRY: NamedNodeRef = NamedNodeRef::new_unchecked("http://www.opengis.net/ont/geosparql#hasGeometry");
/// `prov:wasDerivedFrom`.
pub const DERIVED_FROM: NamedNodeRef = NamedNodeRef::new_unchecked("http://www.w3.org/ns/prov#wasDerivedFrom");
const WKT_LITERAL: NamedNodeRef = NamedNodeRef::new_unchecked("http://www.opengis.net/ont/geosparql#wktLiteral");

/// The node for a term.
pub fn iri(term: &Term) -> NamedNode {
    NamedNode::new_unchecked(term.iri())
}

/// An IRI under its standard prefix, if it has one.
pub fn prefixed(iri: &str) -> String {
    let short = PREFIXES.iter().find_map(|(prefix, start)| Some(format!("{prefix}:{}", iri.strip_prefix(start)?)));
    short.unwrap_or_else(|| iri.to_owned())
}

/// The IRI that a name with one of the standard prefixes stands for.
pub fn expanded(name: &str) -> Option<NamedNode> {
    let (prefix, rest) = name.split_once(':')?;
    let (_, start) = PREFIXES.iter().find(|(known, _)| *known == prefix)?;
    Some(NamedNode::new_unchecked([start, rest].concat()))
}

/// The IRI of a thing in the library, from a digest of what makes it that thing.
pub fn minted(kind: &str, content: impl AsRef<[u8]>) -> NamedNode {
    NamedNode::new_unchecked([DATA, kind, ":", &blake3::hash(content.as_ref()).to_hex()[..16]].concat())
}

/// What the ledger calls the story as a whole.
pub fn story() -> NamedNode {
    NamedNode::new_unchecked(format!("{DATA}story"))
}

/// What the ledger notes once a story has been told with private words kept out of its labels.
pub fn screened() -> NamedNode {
    NamedNode::new_unchecked(format!("{DATA}screened"))
}

/// The IRI of a part of another node.
pub fn part(whole: &NamedNode, name: impl std::fmt::Display) -> NamedNode {
    NamedNode::new_unchecked(format!("{}/{name}", whole.as_str()))
}

/// A score as a decimal of three places, which reads well and is the same on every processor.
pub fn score(value: f64) -> Literal {
    Literal::new_typed_literal(thousandths(value).to_string(), xsd::DECIMAL)
}

/// The number that a [`score`] states.
pub fn thousandths(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0 + 0.0
}

/// A time with its offset, in the form in which the store gives it back.
pub fn zoned(time: DateTime<FixedOffset>) -> Literal {
    date_time(time.to_rfc3339_opts(SecondsFormat::AutoSi, true), time.timestamp_subsec_nanos())
}

/// A wall clock.
pub fn wall(time: NaiveDateTime) -> Literal {
    let mut text = time.and_utc().to_rfc3339_opts(SecondsFormat::AutoSi, true);
    text.pop();
    date_time(text, time.nanosecond())
}

/// The store drops the zeros at the end of a fraction. Whole seconds are in its form already.
fn date_time(text: String, nanoseconds: u32) -> Literal {
    let canonical = (nanoseconds > 0).then(|| text.parse::<oxsdatatypes::DateTime>().ok()).flatten();
    canonical.map_or_else(|| Literal::new_typed_literal(text, xsd::DATE_TIME), Literal::from)
}

/// A day.
pub fn date(day: NaiveDate) -> Literal {
    Literal::new_typed_literal(day.to_string(), xsd::DATE)
}

/// The months from that of one day to that of another.
pub fn months(first: NaiveDate, last: NaiveDate) -> impl Iterator<Item = Literal> {
    let number = |day: NaiveDate| day.year() * 12 + day.month0() as i32;
    (number(first.min(last))..=number(first.max(last)))
        .map(|month| Literal::new_typed_literal(format!("{:04}-{:02}", month / 12, month % 12 + 1), xsd::G_YEAR_MONTH))
}

/// A GeoSPARQL geometry.
pub fn geometry(shape: &impl ToWkt<f64>) -> Literal {
    Literal::new_typed_literal(shape.wkt_string(), WKT_LITERAL)
}

/// The shape that some WKT describes.
pub fn read_geometry(text: &str) -> Result<geo::Geometry> {
    // The parser recurses.
    const DEEPEST: i32 = 16;
    let mut depth = 0;
    for byte in text.bytes() {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        ensure!(depth <= DEEPEST, "the geometry is nested more than {DEEPEST} deep");
    }
    // GeoSPARQL lets the default reference system be named in front.
    let shape = text.rsplit_once('>').map_or(text, |(_, shape)| shape).trim();
    geo::Geometry::try_from_wkt_str(shape).map_err(|error| anyhow!("\"{text:.40}\" is not WKT: {error}"))
}

/// The same where the reason for none does not matter.
pub fn parse_geometry(text: &str) -> Option<geo::Geometry> {
    read_geometry(text).ok()
}

/// The position that a WKT point describes.
pub fn parse_position(text: &str) -> Option<Position> {
    let point = geo::Point::try_from(parse_geometry(text)?).ok()?;
    Position::new(point.y(), point.x())
}

/// An IRI or a literal's lexical form.
pub fn text(term: &oxigraph::model::Term) -> &str {
    match term {
        oxigraph::model::Term::NamedNode(node) => node.as_str(),
        oxigraph::model::Term::BlankNode(node) => node.as_str(),
        oxigraph::model::Term::Literal(literal) => literal.value(),
    }
}

/// An IRI, or a blank node's identifier, which has no colon.
pub fn name(subject: NamedOrBlankNodeRef<'_>) -> &str {
    match subject {
        NamedOrBlankNodeRef::NamedNode(node) => node.as_str(),
        NamedOrBlankNodeRef::BlankNode(node) => node.as_str(),
    }
}

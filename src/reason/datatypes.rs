//! The values of literals, as far as OWL 2 RL's rules need them.

use oxigraph::model::{
    Literal, Term,
    vocab::{rdf, rdfs, xsd},
};
use spareval::ExpressionTerm;

const XSD: &str = "http://www.w3.org/2001/XMLSchema#";

/// A term as the store gives it back: a number, a time or a truth value has one spelling.
pub fn normalised(term: Term) -> Term {
    if term.is_literal() { ExpressionTerm::from(term).into() } else { term }
}

pub fn is_datatype(iri: &str) -> bool {
    iri.starts_with(XSD) || [rdfs::LITERAL, rdf::LANG_STRING].iter().any(|known| known.as_str() == iri)
}

/// Whether two normalised literals have one value.
pub fn are_same(a: &Literal, b: &Literal) -> bool {
    let value = |literal: &Literal| ExpressionTerm::from(Term::from(literal.clone()));
    a == b || value(a) == value(b) || whole_number(a).is_some_and(|number| whole_number(b) == Some(number))
}

fn whole_number(literal: &Literal) -> Option<i128> {
    [xsd::INTEGER, xsd::DECIMAL].contains(&literal.datatype()).then(|| literal.value().parse().ok())?
}

/// Whether the value of a normalised literal is one of a datatype's. `None` if that is not a built-in datatype.
pub fn has_value(datatype: &str, literal: &Literal) -> Option<bool> {
    let own = literal.datatype();
    if !is_datatype(datatype) {
        return None;
    }
    let signed = |bits: u32| -(1 << (bits - 1))..=(1 << (bits - 1)) - 1;
    let range = match datatype.strip_prefix(XSD).unwrap_or(datatype) {
        _ if own.as_str() == datatype || datatype == rdfs::LITERAL.as_str() => return Some(true),
        "decimal" => return Some(own == xsd::INTEGER),
        "dateTimeStamp" => {
            return Some(own == xsd::DATE_TIME && chrono::DateTime::parse_from_rfc3339(literal.value()).is_ok());
        }
        "duration" => return Some([xsd::DAY_TIME_DURATION, xsd::YEAR_MONTH_DURATION].contains(&own)),
        "string" | "normalizedString" | "token" | "Name" | "NCName" | "NMTOKEN" | "language" => {
            let texts = [xsd::STRING, xsd::NORMALIZED_STRING, xsd::TOKEN, xsd::NAME, xsd::NC_NAME, xsd::NMTOKEN];
            return Some(texts.contains(&own) || own == xsd::LANGUAGE);
        }
        "integer" => i128::MIN..=i128::MAX,
        "nonNegativeInteger" => 0..=i128::MAX,
        "positiveInteger" => 1..=i128::MAX,
        "nonPositiveInteger" => i128::MIN..=0,
        "negativeInteger" => i128::MIN..=-1,
        "long" => signed(64),
        "int" => signed(32),
        "short" => signed(16),
        "byte" => signed(8),
        "unsignedLong" => 0..=u64::MAX.into(),
        "unsignedInt" => 0..=u32::MAX.into(),
        "unsignedShort" => 0..=u16::MAX.into(),
        "unsignedByte" => 0..=u8::MAX.into(),
        _ => return Some(false),
    };
    Some(whole_number(literal).is_some_and(|number| range.contains(&number)))
}

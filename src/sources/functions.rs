//! The built-in knowledge that source queries can call as SPARQL functions.

use super::{
    gazetteer::{self, Locality},
    hours,
};
use crate::{
    graph::terms::{self, parse_position},
    model::Position,
    sparql,
};
use chrono::{DateTime, FixedOffset};
use oxigraph::{
    model::{Literal, Term},
    sparql::SparqlEvaluator,
};

type Function = fn(&[Term]) -> Option<Literal>;

const FUNCTIONS: [(&str, Function); 7] = [
    ("sunElevation", |arguments| {
        let elevation = gazetteer::sun_elevation(position(arguments, 0)?, moment(arguments, 1)?.to_utc());
        Some(((elevation * 10.0).round() / 10.0).into())
    }),
    ("townAt", |arguments| Some(locality(arguments)?.town?.into())),
    ("townWithin", |arguments| {
        let outline = terms::parse_geometry(terms::text(arguments.first()?))?;
        Some(gazetteer::town_within(&outline, position(arguments, 1)?)?.into())
    }),
    ("regionAt", |arguments| Some(locality(arguments)?.region?.into())),
    ("countryAt", |arguments| Some(locality(arguments)?.country?.into())),
    ("isInTown", |arguments| locality(arguments).map(|locality| (locality.town.is_some() && !locality.near).into())),
    ("isOpen", |arguments| {
        Some(
            hours::is_open(
                terms::text(arguments.first()?),
                moment(arguments, 2)?.naive_local(),
                position(arguments, 1)?,
            )?
            .into(),
        )
    }),
];

fn position(arguments: &[Term], at: usize) -> Option<Position> {
    parse_position(terms::text(arguments.get(at)?))
}

fn moment(arguments: &[Term], at: usize) -> Option<DateTime<FixedOffset>> {
    terms::text(arguments.get(at)?).parse().ok()
}

fn locality(arguments: &[Term]) -> Option<Locality> {
    gazetteer::locality(position(arguments, 0)?)
}

/// An evaluator that knows them.
pub fn evaluator() -> SparqlEvaluator {
    FUNCTIONS.into_iter().fold(sparql::evaluator(), |evaluator, (name, function)| {
        evaluator.with_custom_function(terms::iri(&crate::model::Term::core(name)), move |arguments| {
            function(arguments).map(Term::from)
        })
    })
}

//! The extension functions.

use super::{
    super::terms::{self, core},
    times,
    tree::internal,
};
use crate::{lang::Allen, model::Position};
use oxigraph::{
    model::{NamedNode, Term},
    sparql::SparqlEvaluator,
    store::Store,
};
use spargeo::GEOSPARQL_EXTENSION_FUNCTIONS;
use strum::VariantArray;

/// An evaluator with the GeoSPARQL functions. It has no HTTP client, so `SERVICE` reaches nothing.
pub fn evaluator() -> SparqlEvaluator {
    GEOSPARQL_EXTENSION_FUNCTIONS
        .into_iter()
        .fold(SparqlEvaluator::new(), |evaluator, (name, function)| {
            evaluator.with_custom_function(name.into(), function)
        })
        .with_custom_function(core("point"), point)
}

/// The same with the functions on time, some of which read the store.
pub(super) fn evaluator_for(store: &Store) -> SparqlEvaluator {
    let evaluator = evaluator().with_custom_function(internal("difference"), times::difference);
    Allen::VARIANTS.iter().fold(evaluator, |evaluator, &relation| {
        let store = store.clone();
        let function = move |arguments: &[Term]| times::relate(&store, relation, arguments);
        evaluator.with_custom_function(times::function_name(relation), function)
    })
}

/// The functions that a query may call besides those of SPARQL 1.1.
pub fn function_names() -> Vec<NamedNode> {
    let spatial = GEOSPARQL_EXTENSION_FUNCTIONS.into_iter().map(|(name, _)| name.into_owned());
    spatial.chain([core("point")]).chain(Allen::VARIANTS.iter().copied().map(times::function_name)).collect()
}

/// The geometry at a latitude and longitude, which is all that a photo has.
fn point(arguments: &[Term]) -> Option<Term> {
    let [latitude, longitude] = arguments else { return None };
    let position = Position::new(terms::text(latitude).parse().ok()?, terms::text(longitude).parse().ok()?)?;
    Some(terms::geometry(&position.point()).into())
}

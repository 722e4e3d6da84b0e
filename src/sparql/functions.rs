//! The extension functions.

use super::{times, tree::internal};
use crate::{
    graph::terms::{self, iri},
    lang::Allen,
    model::Position,
};
use oxigraph::{
    model::{NamedNode, Term},
    sparql::SparqlEvaluator,
    store::Store,
};
use rustc_hash::FxHashSet;
use spargeo::GEOSPARQL_EXTENSION_FUNCTIONS;
use strum::VariantArray;

/// An evaluator with the GeoSPARQL functions. It has no HTTP client, so `SERVICE` reaches nothing.
pub fn evaluator() -> SparqlEvaluator {
    plain_functions()
        .fold(SparqlEvaluator::new(), |evaluator, (name, function)| evaluator.with_custom_function(name, function))
}

type Function = fn(&[Term]) -> Option<Term>;

/// The functions that do not read the store.
fn plain_functions() -> impl Iterator<Item = (NamedNode, Function)> {
    let spatial = GEOSPARQL_EXTENSION_FUNCTIONS.into_iter().map(|(name, function)| (name.into_owned(), function));
    spatial.chain([(iri(&crate::model::Term::core("point")), point as Function)])
}

/// An evaluator with some of those, or of the functions on time. Defining them all would slow a small query.
pub(super) fn evaluator_for(store: &Store, called: &FxHashSet<NamedNode>) -> SparqlEvaluator {
    let mut evaluator = SparqlEvaluator::new();
    for name in called {
        let is_relation = |relation: &&Allen| times::function_name(**relation) == *name;
        evaluator = if let Some((_, function)) = plain_functions().find(|(known, _)| known == name) {
            evaluator.with_custom_function(name.clone(), function)
        } else if let Some(&relation) = Allen::VARIANTS.iter().find(is_relation) {
            let store = store.clone();
            evaluator.with_custom_function(name.clone(), move |arguments| times::relate(&store, relation, arguments))
        } else {
            evaluator
        };
    }
    evaluator.with_custom_function(internal("difference"), times::difference)
}

/// The functions that a query may call besides those of SPARQL 1.1.
pub fn function_names() -> Vec<NamedNode> {
    plain_functions().map(|(name, _)| name).chain(Allen::VARIANTS.iter().copied().map(times::function_name)).collect()
}

/// The geometry at a latitude and longitude, which is all that a photo has.
fn point(arguments: &[Term]) -> Option<Term> {
    let [latitude, longitude] = arguments else { return None };
    let position = Position::new(terms::text(latitude).parse().ok()?, terms::text(longitude).parse().ok()?)?;
    Some(terms::geometry(&position.point()).into())
}

//! The statements that RDF for other people may hold. Whatever is not listed here stays in the library.

use crate::{
    graph::{
        Predicate,
        terms::{AS_WKT, DERIVED_FROM, HAS_GEOMETRY, SAME_AS, text},
    },
    model::{self, CORE, lore},
    sources::privacy,
};
use oxigraph::model::{
    Literal, Quad, Term,
    vocab::{rdf, rdfs, xsd},
};
use rustc_hash::FxHashSet;
use std::sync::LazyLock;

/// The namespaces in which ontologies and provenance are written.
const STANDARD: [&str; 6] = [
    "http://www.w3.org/ns/prov#",
    "http://www.w3.org/2004/02/skos/core#",
    "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "http://www.w3.org/2000/01/rdf-schema#",
    "http://www.w3.org/2002/07/owl#",
    "http://www.w3.org/2001/XMLSchema#",
];

const OF_EVENTS: &str = "class subeventOf parent hasSubevent occursDuring occursAt participant contributor before \
    after temporalOverlap coOccurringWith spatiallyNear coLocatedWith sameAs ambientConstraint start end localStart \
    localEnd month leg corrected size order townName regionName countryName areaName inferredCountry series ground groundType translation";
const OF_PHOTOS: &str = "depicts versionOf witnesses device camera make model path mediaKind cameraTime utcTime containerTime \
    cameraDay cameraPeriod rivalTime offsetSource gpsTime gpsLatitude gpsLongitude gpsError exposureTime fNumber iso \
    focalLength flash subjectDistance sceneCaptureType meteringMode orientation captureId caption keyword rating timeSource \
    time localTime zoneSource latitude longitude positionError positionSource";
const OF_EVIDENCE: &str = "branch clusterTree height filtering granularity coarserGranularity \
    cluster descriptor descriptorType confidence coverage plausibility check alternative \
    inquiry discarded venue source constraint required support observation outcome";
const OF_CLOCKS: &str = "occasion clockOf pair ownPhoto otherPhoto gallery member matches status offsetSeconds \
    uncertaintySeconds basis distance";
const OF_ONTOLOGIES: &str = "requires expects title pauseMinutes reachMetres clusterMinutes clusterMetres nests rule \
    deviceWords storageWords monthNames mayInclude yearly countryPrompt falls ordinal phrases refines nameWord picturedAs \
    valueClass dimension functional ambient broader complement weatherCode sceneCode osmTag wikidataClass radiusMetres \
    draw stayMinutes encloses landmark input output reads reliability cost advice sentence copies copiedFor";

/// The properties of the core vocabulary whose values are shared as they are.
static ALLOWED: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    [OF_EVENTS, OF_PHOTOS, OF_EVIDENCE, OF_CLOCKS, OF_ONTOLOGIES].into_iter().flat_map(str::split_whitespace).collect()
});

/// What others may see of one subject's statements.
pub fn statements(quads: Vec<Quad>) -> Vec<Quad> {
    let is_device = has(&quads, rdf::TYPE, lore::Device.iri());
    let has_public_value = has_public_value(&quads);
    let shared = |mut quad: Quad| {
        let (predicate, value) = (quad.predicate.as_str(), text(&quad.object));
        let words = match predicate.strip_prefix(CORE) {
            // A descriptor's IRI is a digest of both, so whoever knew one could test a guess at the other.
            Some("value" | "about") => return has_public_value.then_some(quad),
            Some("taggedPerson") => privacy::name(value)?,
            Some("reason") => without_observations(value).to_owned(),
            Some(name) => return ALLOWED.contains(name).then_some(quad),
            None if is_device && quad.predicate == rdfs::LABEL => device_name(value),
            None => return is_standard(predicate).then_some(quad),
        };
        quad.object = Literal::from(words).into();
        Some(quad)
    };
    quads.into_iter().filter_map(shared).collect()
}

/// The same, with all that is in other vocabularies than ours, for an export that is asked to hold the user's facts.
pub fn statements_and_facts(quads: Vec<Quad>) -> Vec<Quad> {
    let is_screened = |quad: &Quad| quad.predicate.as_str().starts_with(CORE) || is_standard(quad.predicate.as_str());
    let (screened, others): (Vec<_>, Vec<_>) = quads.into_iter().partition(is_screened);
    [statements(screened), others].concat()
}

/// A device's name with a short digest in place of its serial number, by which its other photos could be traced.
pub fn device_name(name: &str) -> String {
    match name.split_once(" #") {
        Some((model, _)) => format!("{model} [{}]", &blake3::hash(name.as_bytes()).to_hex()[..4]),
        None => name.to_owned(),
    }
}

fn is_standard(predicate: &str) -> bool {
    STANDARD.iter().any(|namespace| predicate.starts_with(namespace))
        || [AS_WKT, HAS_GEOMETRY, SAME_AS].iter().any(|known| known.is(predicate))
}

fn has(quads: &[Quad], predicate: impl Predicate, object: &str) -> bool {
    quads.iter().any(|quad| predicate.is(quad.predicate.as_str()) && text(&quad.object) == object)
}

/// Whether a descriptor's value is a class, a place, a number, or words that nobody typed in private. Those of a
/// calendar or of the user's own source may have nothing to do with the photos that they overlap.
fn has_public_value(quads: &[Quad]) -> bool {
    let Some(value) = quads.iter().find(|quad| lore::value.is(quad.predicate.as_str())) else { return false };
    let is_words = matches!(&value.object, Term::Literal(literal) if literal.datatype() == xsd::STRING);
    let is_of_type = |kind: &model::Term| has(quads, lore::descriptorType, kind.iri());
    !is_words
        || [lore::town, lore::region, lore::country, lore::concept].into_iter().any(is_of_type)
        || (is_of_type(lore::note) && has(quads, DERIVED_FROM, lore::Exif.iri()))
}

/// A reason without the observations that version 0.1.0 quoted after its constraint.
fn without_observations(reason: &str) -> &str {
    reason.split_inclusive("` is false").next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Properties that are screened, that only the sources' graphs use, or that say where and how a source is asked.
    const OTHERS: &str = "value about taggedPerson reason evidence serial directDescriptor code notability access joinable \
        groundValue \
        mapping maps column property provider query queryFile data endpoint covers coversFrom coversUntil";

    #[test]
    fn the_prose_of_an_old_story_quotes_nothing() {
        let mut quads = crate::graph::Quads::default();
        quads
            .about(&crate::graph::terms::story())
            .values(lore::evidence, ["\"Pay rent\" 85%"])
            .values(lore::reason, ["`words mentions 'tea'` is false (\"Pay rent\" 85%)"]);
        let shared = statements(quads.0);
        assert_eq!(Vec::from_iter(shared.iter().map(|quad| text(&quad.object))), ["`words mentions 'tea'` is false"]);
    }

    #[test]
    fn every_property_of_the_core_vocabulary_is_either_shared_or_known_not_to_be() {
        let declaration = regex::Regex::new(r"(?m)^lore:(\w+) a owl:\w+Property").unwrap();
        let declared = declaration.captures_iter(include_str!("../../ontologies/core.ttl"));
        let names: Vec<_> = declared.map(|found| found[1].to_owned()).collect();
        let is_other = |name: &str| OTHERS.split_whitespace().any(|other| other == name);
        let undecided: Vec<_> = names.iter().filter(|name| ALLOWED.contains(name.as_str()) == is_other(name)).collect();
        assert!(names.len() > 100 && undecided.is_empty(), "{undecided:?}");
    }
}

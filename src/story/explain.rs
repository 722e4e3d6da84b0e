//! Why an event has its class: each constraint's verdict, the sources behind it, and the alternatives.

use super::{EventView, StoredEvent, Story};
use crate::{
    graph::{
        Node,
        terms::{DERIVED_FROM, HYPOTHESES},
    },
    lang::Verdict,
    model::{Term, lore},
    sources::{Credits, query_of},
    sparql::source_query,
    workspace::Settings,
};
use anyhow::Result;
use itertools::Itertools;
use oxigraph::model::vocab::rdfs;
use serde::Serialize;

/// One constraint's verdict.
#[derive(Clone, Debug, Serialize)]
pub struct CheckView {
    /// The constraint.
    pub constraint: String,
    /// Whether it can veto the class.
    pub required: bool,
    /// `true`, `false` or `unknown`.
    pub verdict: &'static str,
    /// The confidence in that verdict.
    pub confidence: f64,
    /// The observations behind it.
    pub evidence: Option<String>,
    /// The strongest of them, as a sentence.
    pub sentence: Option<String>,
    /// Where they came from.
    pub sources: Vec<String>,
}

/// Something else that the event might have been.
#[derive(Clone, Debug, Serialize)]
pub struct AlternativeView {
    /// The local name of the class.
    pub class: String,
    /// The venue.
    pub place: Option<String>,
    /// Its plausibility.
    pub plausibility: f64,
    /// Its probability.
    pub confidence: f64,
    /// Why it was cancelled, if it was.
    pub cancelled: Option<String>,
}

/// One link in the chain of sources.
#[derive(Clone, Debug, Serialize)]
pub struct InquiryView {
    /// The source.
    pub source: String,
    /// What it takes.
    pub inputs: Vec<String>,
    /// What it gives.
    pub outputs: Vec<String>,
    /// `answered`, `empty`, `not covered` or `failed`.
    pub outcome: String,
    /// Its SPARQL, or the file that holds it.
    pub query: Option<String>,
}

/// The days of a trip that are spent in one area.
#[derive(Clone, Debug, Serialize)]
pub struct LegView {
    /// The town of most of its photos.
    pub town: Option<String>,
    /// Its country.
    pub country: Option<String>,
    /// The wall clock of its first photo.
    pub start: String,
    /// The same for its last.
    pub end: String,
    /// How many photos it has.
    pub photos: usize,
}

/// The case for an event.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    /// The event.
    pub event: EventView,
    /// Why the photos of an occasion are taken to be one, in sentences.
    pub reasons: Vec<String>,
    /// The legs of a trip that has several.
    pub legs: Vec<LegView>,
    /// Its scene and weather, in words.
    pub conditions: Vec<String>,
    /// The credit for the weather among those, with its link.
    pub credits: Vec<String>,
    /// Each constraint of its class.
    pub checks: Vec<CheckView>,
    /// The runner-up first, and the cancelled tags last.
    pub alternatives: Vec<AlternativeView>,
    /// The sources, in the order in which they were asked.
    pub sources: Vec<InquiryView>,
}

/// A class and venue that an event was not given.
pub struct StoredAlternative {
    pub class: Term,
    pub place: Option<String>,
    pub plausibility: f64,
    pub confidence: f64,
    /// Why it was cancelled, if it was.
    pub cancelled: Option<String>,
}

/// One of an event's ambient constraints, such as its weather.
pub struct Condition {
    /// The type of its descriptor.
    pub kind: Term,
    /// Its value: an IRI or a number.
    pub value: String,
    /// The same in English words.
    pub text: String,
    pub confidence: f64,
}

impl Story<'_> {
    /// The case for an event. The settings lead to the queries of the user's own sources.
    pub fn explain(&self, event: StoredEvent, settings: &Settings) -> Result<Explanation> {
        let node = self.graph.node(event.id.as_str())?;
        let names = |iris: Vec<&str>| iris.into_iter().map(|iri| Term::new(iri).name().to_owned()).collect_vec();
        let check = |iri: &str| {
            let check = self.graph.node(iri)?;
            let support: f64 = check.get(lore::support).unwrap_or_default();
            anyhow::Ok(CheckView {
                constraint: check.get(lore::constraint).unwrap_or_default(),
                required: check.get(lore::required).unwrap_or_default(),
                verdict: Verdict(support).truth().map_or("unknown", |truth| if truth { "true" } else { "false" }),
                confidence: support.abs(),
                evidence: self.evidence(&check)?,
                sentence: self.sentence(&check)?,
                sources: check.all(DERIVED_FROM).into_iter().map(|source| self.label(source)).try_collect()?,
            })
        };
        let alternative = |other: StoredAlternative| AlternativeView {
            class: other.class.name().to_owned(),
            place: other.place,
            plausibility: other.plausibility,
            confidence: other.confidence,
            cancelled: other.cancelled,
        };
        let inquiry = |inquiry: &Node| {
            let iri = inquiry.text(lore::source).unwrap_or_default();
            let source = self.graph.node(iri)?;
            // A user's own query may lie in a file beside its declaration, or be made from it, and either may be gone by now.
            let own = || query_of(&settings.ontology().ok()?, &Term::new(iri)).ok()?;
            let file = source.text(lore::queryFile);
            let file = file.map(|file| source_query(file).map(String::from).or_else(own).unwrap_or(file.to_owned()));
            anyhow::Ok(InquiryView {
                source: self.label(iri)?,
                inputs: names(source.all(lore::input)),
                outputs: names(source.all(lore::output)),
                outcome: inquiry.get(lore::outcome).unwrap_or_default(),
                query: source.get(lore::query).or(file).or_else(own),
            })
        };
        let mut inquiries: Vec<_> =
            node.all(lore::inquiry).into_iter().map(|iri| self.graph.node(iri)).try_collect()?;
        inquiries.sort_by_key(|inquiry| inquiry.get::<usize>(lore::order));
        let is_of_weather = |inquiry: &Node| {
            inquiry.text(lore::source) == Some(lore::WeatherRecords.iri())
                && inquiry.text(lore::outcome) == Some("answered")
        };
        let credits = if inquiries.iter().any(is_of_weather) { Credits::of(self.graph)?.weather } else { Vec::new() };
        let leg = |iri: &str| {
            let leg = self.graph.node(iri)?;
            anyhow::Ok(LegView {
                town: leg.get(lore::townName),
                country: leg.get(lore::countryName),
                start: leg.get(lore::localStart).unwrap_or_default(),
                end: leg.get(lore::localEnd).unwrap_or_default(),
                photos: leg.get(lore::size).unwrap_or_default(),
            })
        };
        Ok(Explanation {
            reasons: node.all(lore::ground).into_iter().map(|iri| self.ground(iri)).try_collect()?,
            legs: node.all(lore::leg).into_iter().map(leg).try_collect()?,
            conditions: self.conditions(&event)?.into_iter().map(|condition| condition.text).collect(),
            credits: credits.iter().map(|it| format!("{} ({}, {})", it.text, it.link, it.licence)).collect(),
            checks: node.all(lore::check).into_iter().map(check).try_collect()?,
            alternatives: self.alternatives(&event)?.into_iter().map(alternative).collect(),
            sources: inquiries.iter().map(inquiry).try_collect()?,
            event: event.into(),
        })
    }

    /// A ground for an occasion, in its type's words.
    fn ground(&self, iri: &str) -> Result<String> {
        let ground = self.graph.node(iri)?;
        let words: Option<String> = self.value(ground.text(lore::groundType).unwrap_or_default(), rdfs::COMMENT)?;
        Ok(words.unwrap_or_default().replace("{value}", ground.text(lore::groundValue).unwrap_or_default()))
    }

    /// What else an event might have been: the runner-up first, and the cancelled tags last.
    pub fn alternatives(&self, event: &StoredEvent) -> Result<Vec<StoredAlternative>> {
        let read = |iri: &str| {
            let other = self.graph.node_in(HYPOTHESES, iri)?;
            Ok(StoredAlternative {
                class: Term::new(other.text(lore::class).unwrap_or_default()),
                place: other.label().map(String::from),
                plausibility: other.get(lore::plausibility).unwrap_or_default(),
                confidence: other.get(lore::confidence).unwrap_or_default(),
                cancelled: self.cancellation(&other)?,
            })
        };
        self.graph.node_in(HYPOTHESES, event.id.as_str())?.all(lore::alternative).into_iter().map(read).collect()
    }

    /// An event's scene and weather.
    pub fn conditions(&self, event: &StoredEvent) -> Result<Vec<Condition>> {
        let read = |iri: &str| {
            let descriptor = self.graph.node(iri)?;
            let kind = Term::new(descriptor.text(lore::descriptorType).unwrap_or_default());
            let value = descriptor.text(lore::value).unwrap_or_default().to_owned();
            let text = self.in_words(&kind, &value)?;
            Ok(Condition { kind, value, text, confidence: descriptor.get(lore::confidence).unwrap_or_default() })
        };
        self.graph.node(event.id.as_str())?.all(lore::ambientConstraint).into_iter().map(read).collect()
    }

    /// A descriptor's value: a term's label, or a number with its name and unit.
    fn in_words(&self, kind: &Term, value: &str) -> Result<String> {
        if value.parse::<f64>().is_err() {
            return self.label(value);
        }
        Ok(format!("{} {}", self.label(kind.iri())?, self.number(kind, value)?))
    }
}

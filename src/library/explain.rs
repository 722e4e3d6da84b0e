//! Why an event has its class: each constraint's verdict, the sources behind it, and the alternatives.

mod lookup;

use super::{EventView, Library};
use crate::{
    graph::{
        Node, source_query,
        terms::{DERIVED_FROM, HYPOTHESES},
    },
    lang::Verdict,
    model::{Term, lore},
    sources::{Credits, query_of},
};
use anyhow::Result;
use itertools::Itertools;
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

impl Library {
    /// Explains an event, or the event of a photo. See [`Library::find_event`].
    pub fn explain(&self, wanted: &str) -> Result<Explanation> {
        let event = self.find_event(wanted)?;
        let node = self.graph.node(&event.id)?;
        let names = |iris: Vec<&str>| iris.into_iter().map(|iri| Term::new(iri).name().to_owned()).collect_vec();
        let check = |iri: &str| {
            let check = self.graph.node(iri)?;
            let support: f64 = check.get("support").unwrap_or_default();
            anyhow::Ok(CheckView {
                constraint: check.get("constraint").unwrap_or_default(),
                required: check.get("required").unwrap_or_default(),
                verdict: Verdict(support).truth().map_or("unknown", |truth| if truth { "true" } else { "false" }),
                confidence: support.abs(),
                evidence: check.get("evidence"),
                sources: check.all(DERIVED_FROM).into_iter().map(|source| self.label(source)).try_collect()?,
            })
        };
        let alternative = |iri: &str| {
            let other = self.graph.node_in(HYPOTHESES, iri)?;
            anyhow::Ok(AlternativeView {
                class: names(other.all("class")).concat(),
                place: other.label().map(String::from),
                plausibility: other.get("plausibility").unwrap_or_default(),
                confidence: other.get("confidence").unwrap_or_default(),
                cancelled: other.get("reason"),
            })
        };
        let inquiry = |inquiry: &Node| {
            let iri = inquiry.text("source").unwrap_or_default();
            let source = self.graph.node(iri)?;
            // A user's own query lies in a file beside its declaration, which may be gone by now.
            let own = || query_of(&self.settings.ontology().ok()?, &Term::new(iri)).ok()?;
            let file = source.text("queryFile");
            let file = file.map(|file| source_query(file).map(String::from).or_else(own).unwrap_or(file.to_owned()));
            anyhow::Ok(InquiryView {
                source: self.label(iri)?,
                inputs: names(source.all("input")),
                outputs: names(source.all("output")),
                outcome: inquiry.get("outcome").unwrap_or_default(),
                query: source.get("query").or(file),
            })
        };
        let mut inquiries: Vec<_> = node.all("inquiry").into_iter().map(|iri| self.graph.node(iri)).try_collect()?;
        inquiries.sort_by_key(|inquiry| inquiry.get::<usize>("order"));
        let is_of_weather = |inquiry: &Node| {
            inquiry.text("source") == Some(lore!("WeatherRecords").iri()) && inquiry.text("outcome") == Some("answered")
        };
        let credits = if inquiries.iter().any(is_of_weather) { Credits::of(&self.graph)?.weather } else { Vec::new() };
        let leg = |iri: &str| {
            let leg = self.graph.node(iri)?;
            anyhow::Ok(LegView {
                town: leg.get("townName"),
                country: leg.get("countryName"),
                start: leg.get("localStart").unwrap_or_default(),
                end: leg.get("localEnd").unwrap_or_default(),
                photos: leg.get("size").unwrap_or_default(),
            })
        };
        Ok(Explanation {
            legs: node.all("leg").into_iter().map(leg).try_collect()?,
            conditions: self.conditions(&event.id)?,
            credits: credits.iter().map(|it| format!("{} ({}, {})", it.text, it.link, it.licence)).collect(),
            checks: node.all("check").into_iter().map(check).try_collect()?,
            alternatives: self
                .graph
                .node_in(HYPOTHESES, &event.id)?
                .all("alternative")
                .into_iter()
                .map(alternative)
                .try_collect()?,
            sources: inquiries.iter().map(inquiry).try_collect()?,
            event,
        })
    }

    /// An event's ambient constraints, in words.
    pub(super) fn conditions(&self, event: &str) -> Result<Vec<String>> {
        let describe = |iri: &str| {
            let descriptor = self.graph.node(iri)?;
            let (kind, value) =
                (descriptor.text("descriptorType").unwrap_or_default(), descriptor.text("value").unwrap_or_default());
            if value.parse::<f64>().is_err() {
                return self.label(value);
            }
            let unit = match self.graph.node(kind)?.text("dimension") {
                Some("temperature") => " °C",
                Some("speed") => " m/s",
                _ => "",
            };
            Ok(format!("{} {value}{unit}", self.label(kind)?))
        };
        self.graph.node(event)?.all("ambientConstraint").into_iter().map(describe).collect()
    }
}

//! Why an event has its class: each constraint's verdict, the sources behind it, and the alternatives.

use super::{EventView, Library, resolve_gone};
use crate::{
    graph::{
        source_query,
        terms::{DATA, DERIVED_FROM, HYPOTHESES, core},
    },
    model::Term,
    sources::query_of,
};
use anyhow::{Context, Result, bail};
use itertools::Itertools;
use oxigraph::model::{
    Literal, NamedNode,
    vocab::{rdf, rdfs},
};
use serde::Serialize;
use std::path::Path;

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
                verdict: crate::lang::Verdict(support)
                    .truth()
                    .map_or("unknown", |truth| if truth { "true" } else { "false" }),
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
        let inquiry = |inquiry: &crate::graph::Node| {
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

    /// The event with this IRI, identifier or label, or the innermost event of the photo with this path or file name.
    pub fn find_event(&self, wanted: &str) -> Result<EventView> {
        for id in [wanted.to_owned(), format!("{DATA}event:{wanted}")] {
            if self.graph.node(&id)?.is_a("Event") {
                return self.event(&id);
            }
            if let Some(event) = self.follow_alias(&id)? {
                return Ok(event);
            }
        }
        if let Some(photo) = self.photo_at(wanted)? {
            return self.event_of(photo.as_str(), wanted);
        }
        let lower = wanted.to_lowercase();
        let read = |ids: Vec<NamedNode>| {
            let events = ids.iter().filter(|id| id.as_str().starts_with(&format!("{DATA}event:")));
            events.map(|id| self.event(id.as_str())).collect::<Result<Vec<_>>>()
        };
        let mut found = read(self.graph.subjects(rdfs::LABEL, &Literal::from(wanted))?)?;
        if found.is_empty() && wanted.len() >= 4 && wanted.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            let (mut ids, prefix) = (self.graph.subjects(rdf::TYPE, &core("Event"))?, format!("{DATA}event:{wanted}"));
            ids.retain(|id| id.as_str().starts_with(&prefix));
            found = read(ids)?;
        }
        if found.is_empty() {
            found = read(self.matching(rdfs::LABEL, |label| label.to_lowercase() == lower)?)?;
        }
        if found.is_empty() {
            if let Some(photo) = self.photo_named(wanted)? {
                return self.event_of(photo.as_str(), wanted);
            }
            found = read(self.matching(rdfs::LABEL, |label| label.to_lowercase().contains(&lower))?)?;
        }
        found.sort_by(|a, b| (&a.start, a.depth).cmp(&(&b.start, b.depth)));
        match found.as_slice() {
            [] => bail!("the library has no event or photo `{wanted}`; `photolore events` lists the events"),
            [event] => Ok(event.clone()),
            several => {
                let lines = several.iter().take(10).map(|event| {
                    format!("  {}  {}  {}", event.short_id(), event.start.as_deref().unwrap_or_default(), event.label)
                });
                bail!(
                    "`{wanted}` fits {} events; give one of their identifiers:\n{}",
                    several.len(),
                    lines.format("\n")
                )
            }
        }
    }

    /// The capture with this IRI, path or file name.
    pub(super) fn find_photo(&self, wanted: &str) -> Result<NamedNode> {
        let found = self.photo_at(wanted)?.map_or_else(|| self.photo_named(wanted), |photo| Ok(Some(photo)))?;
        let photo = found.with_context(|| format!("the library has no photo `{wanted}`"))?;
        Ok(self.graph.node(photo.as_str())?.text("versionOf").map_or(photo, NamedNode::new_unchecked))
    }

    fn photo_at(&self, wanted: &str) -> Result<Option<NamedNode>> {
        if self.graph.node(wanted)?.text("path").is_some() {
            return Ok(Some(NamedNode::new_unchecked(wanted)));
        }
        let Ok(path) = resolve_gone(Path::new(wanted)) else { return Ok(None) };
        Ok(self.graph.subjects("path", &Literal::from(path.to_string_lossy()))?.pop())
    }

    fn photo_named(&self, wanted: &str) -> Result<Option<NamedNode>> {
        let files = self.graph.records()?.into_iter().filter_map(|record| {
            Some((record.photo.id, record.files.into_iter().find(|file| file.path.ends_with(wanted))?))
        });
        match files.collect_vec().as_slice() {
            [] => Ok(None),
            [(id, _)] => Ok(Some(crate::graph::Record::iri(*id))),
            several => bail!(
                "`{wanted}` fits {} photos, such as {} and {}",
                several.len(),
                several[0].1.path.display(),
                several[1].1.path.display()
            ),
        }
    }

    fn event_of(&self, photo: &str, name: &str) -> Result<EventView> {
        let capture = self.graph.node(self.find_photo(photo)?.as_str())?;
        let why = if capture.text("time").is_some() { "run `photolore narrate`" } else { "it has no date" };
        self.event(capture.text("witnesses").with_context(|| format!("{name} is in no event: {why}"))?)
    }
}

impl EventView {
    /// The end of its IRI, which is enough to name it.
    pub fn short_id(&self) -> &str {
        self.id.rsplit(':').next().unwrap_or_default()
    }
}

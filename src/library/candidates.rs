//! Narrows a filter down through the store's indexes, so that a small question reads few events.

use super::{EventFilter, Library, plain};
use crate::{
    graph::{
        Predicate,
        terms::{self, DATA, core},
    },
    model::Term,
};
use anyhow::Result;
use chrono::{NaiveDate, TimeDelta};
use itertools::Itertools;
use oxigraph::model::{
    GraphNameRef, NamedNode, NamedOrBlankNode,
    vocab::{rdf, rdfs},
};

/// No photo lies outside these days.
const EARLIEST: NaiveDate = NaiveDate::from_ymd_opt(1826, 1, 1).expect("a date");
const LATEST: NaiveDate = NaiveDate::from_ymd_opt(2200, 12, 31).expect("a date");
/// An event's local date can lie this far outside its parent's, when the zone changes.
const SLACK: TimeDelta = TimeDelta::days(1);

impl Library {
    /// The IRIs of some events, among which are all that pass the filter.
    pub(super) fn candidates(&self, filter: &EventFilter) -> Result<Vec<String>> {
        let of_class = |class: &NamedNode| self.graph.subjects(rdf::TYPE, class);
        let found = match filter {
            EventFilter { occasions: true, .. } => of_class(&core("Occasion"))?,
            EventFilter { from: Some(from), to: Some(to), .. } => self.during(*from, *to)?,
            EventFilter { person: Some(name), .. } => self.linked("participant", "Person", name)?,
            EventFilter { class: Some(name), .. } => {
                let classes = self.matching(rdfs::SUB_CLASS_OF, |_| true)?.into_iter().unique();
                let named = classes.filter(|class| plain(Term::new(class.as_str()).name()) == plain(name));
                named.map(|class| of_class(&class)).flatten_ok().try_collect()?
            }
            EventFilter { place: Some(name), .. } => self.located(name)?,
            EventFilter { text: Some(text), .. } => {
                [self.containing(rdfs::LABEL, text)?, self.located(text)?, self.linked("participant", "Person", text)?]
                    .concat()
            }
            EventFilter { from: None, to: None, .. } => of_class(&core("Event"))?,
            EventFilter { from, to, .. } => self.during(from.unwrap_or(EARLIEST), to.unwrap_or(LATEST))?,
        };
        let prefix = format!("{DATA}event:");
        let is_event = |id: &String| id.strip_prefix(&prefix).is_some_and(|rest| !rest.contains('/'));
        Ok(found.into_iter().map(NamedNode::into_string).filter(is_event).sorted_unstable().dedup().collect())
    }

    /// The events that may touch some days, found from the months of their roots.
    fn during(&self, from: NaiveDate, to: NaiveDate) -> Result<Vec<NamedNode>> {
        let (from, to) = (from.clamp(EARLIEST, LATEST) - SLACK, to.clamp(EARLIEST, LATEST) + SLACK);
        let roots = terms::months(from, to).map(|month| self.graph.subjects("month", &month)).flatten_ok();
        let (mut pending, mut found): (Vec<_>, Vec<_>) =
            (roots.process_results(|roots| roots.unique().collect())?, Vec::new());
        while let Some(event) = pending.pop() {
            let day = |name: &str| {
                anyhow::Ok(self.graph.value(&event, name)?.and_then(|time| time.get(..10)?.parse::<NaiveDate>().ok()))
            };
            if day("localStart")?.is_some_and(|start| start <= to) && day("localEnd")?.is_some_and(|end| end >= from) {
                pending.extend(self.graph.subjects("parent", &event)?);
                found.push(event);
            }
        }
        Ok(found)
    }

    fn located(&self, name: &str) -> Result<Vec<NamedNode>> {
        let venues = self.linked("occursAt", "Place", name)?;
        Ok([venues, self.containing("townName", name)?, self.containing("countryName", name)?].concat())
    }

    /// The events that refer to a thing of a class whose name holds some text.
    fn linked(&self, predicate: &str, class: &str, text: &str) -> Result<Vec<NamedNode>> {
        let (text, mut events) = (text.to_lowercase(), Vec::new());
        for thing in self.graph.subjects(rdf::TYPE, &core(class))? {
            if self.label(thing.as_str())?.to_lowercase().contains(&text) {
                events.extend(self.graph.subjects(predicate, &thing)?);
            }
        }
        Ok(events)
    }

    fn containing(&self, predicate: impl Predicate, text: &str) -> Result<Vec<NamedNode>> {
        let text = text.to_lowercase();
        self.matching(predicate, |value| value.to_lowercase().contains(&text))
    }

    /// The subjects with an acceptable value. It runs through one predicate's statements, and reads no others.
    pub(super) fn matching(&self, predicate: impl Predicate, accepts: impl Fn(&str) -> bool) -> Result<Vec<NamedNode>> {
        let (predicate, graph) = (predicate.node(), Some(GraphNameRef::DefaultGraph));
        let mut found = Vec::new();
        for quad in self.graph.store().quads_for_pattern(None, Some(predicate.as_ref()), None, graph) {
            let quad = quad?;
            if let NamedOrBlankNode::NamedNode(subject) = quad.subject
                && accepts(terms::text(&quad.object))
            {
                found.push(subject);
            }
        }
        Ok(found)
    }
}

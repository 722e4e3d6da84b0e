//! Which events pass a filter. The store's indexes narrow it down first, so that a small question reads few events.

use super::{StoredEvent, Story};
use crate::{
    graph::{
        Predicate,
        terms::{self, DATA, iri},
    },
    model::{Term, folded, lore},
};
use anyhow::Result;
use chrono::{NaiveDate, NaiveDateTime, TimeDelta};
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

/// Which events to list. Text is matched anywhere, in any case.
#[derive(Clone, Debug, Default)]
pub struct EventFilter {
    /// Ends on or after this day.
    pub from: Option<NaiveDate>,
    /// Starts on or before this day.
    pub to: Option<NaiveDate>,
    /// Has this class, or a subclass.
    pub class: Option<String>,
    /// In its venue, town or country.
    pub place: Option<String>,
    /// In a participant's name.
    pub person: Option<String>,
    /// In its label, place or participants.
    pub text: Option<String>,
    /// Is an occasion.
    pub occasions: bool,
}

impl EventFilter {
    pub(crate) fn accepts(&self, event: &StoredEvent) -> bool {
        let has = |wanted: &Option<String>, texts: &[&String]| {
            wanted
                .as_ref()
                .is_none_or(|wanted| texts.iter().any(|text| text.to_lowercase().contains(&wanted.to_lowercase())))
        };
        let places = [&event.place, &event.town, &event.country].into_iter().flatten().collect_vec();
        let people = event.participants.iter().collect_vec();
        self.from.is_none_or(|from| event.end().is_some_and(|end| end.date() >= from))
            && self.to.is_none_or(|to| event.start().is_some_and(|start| start.date() <= to))
            && self
                .class
                .as_ref()
                .is_none_or(|name| event.types.iter().any(|class| folded(class.name()) == folded(name)))
            && (!self.occasions || event.is_occasion())
            && has(&self.place, &places)
            && has(&self.person, &people)
            && has(&self.text, &[&[&event.label][..], &places, &people].concat())
    }
}

impl Story<'_> {
    /// The IRIs of some events, among which are all that pass the filter.
    pub(super) fn candidates(&self, filter: &EventFilter) -> Result<Vec<NamedNode>> {
        let of_class = |class: &NamedNode| self.graph.subjects(rdf::TYPE, class);
        let found = match filter {
            EventFilter { occasions: true, .. } => of_class(&iri(lore::Occasion))?,
            EventFilter { from: Some(from), to: Some(to), .. } => self.during(*from, *to)?,
            EventFilter { person: Some(name), .. } => self.linked(lore::participant, lore::Person, name)?,
            EventFilter { class: Some(name), .. } => {
                let classes = self.matching(rdfs::SUB_CLASS_OF, |_| true)?.into_iter().unique();
                let named = classes.filter(|class| folded(Term::new(class.as_str()).name()) == folded(name));
                named.map(|class| of_class(&class)).flatten_ok().try_collect()?
            }
            EventFilter { place: Some(name), .. } => self.located(name)?,
            EventFilter { text: Some(text), .. } => [
                self.containing(rdfs::LABEL, text)?,
                self.located(text)?,
                self.linked(lore::participant, lore::Person, text)?,
            ]
            .concat(),
            EventFilter { from: None, to: None, .. } => of_class(&iri(lore::Event))?,
            EventFilter { from, to, .. } => self.during(from.unwrap_or(EARLIEST), to.unwrap_or(LATEST))?,
        };
        let prefix = format!("{DATA}event:");
        let is_event = |id: &NamedNode| id.as_str().strip_prefix(&prefix).is_some_and(|rest| !rest.contains('/'));
        Ok(found.into_iter().filter(is_event).sorted_unstable().dedup().collect())
    }

    /// The events that may touch some days, found from the months of their roots.
    fn during(&self, from: NaiveDate, to: NaiveDate) -> Result<Vec<NamedNode>> {
        let (from, to) = (from.clamp(EARLIEST, LATEST) - SLACK, to.clamp(EARLIEST, LATEST) + SLACK);
        let roots = terms::months(from, to).map(|month| self.graph.subjects(lore::month, &month)).flatten_ok();
        let (mut pending, mut found): (Vec<_>, Vec<_>) =
            (roots.process_results(|roots| roots.unique().collect())?, Vec::new());
        while let Some(event) = pending.pop() {
            let wall = |predicate| self.value::<NaiveDateTime>(event.as_str(), predicate);
            if wall(lore::localStart)?.is_some_and(|start| start.date() <= to)
                && wall(lore::localEnd)?.is_some_and(|end| end.date() >= from)
            {
                pending.extend(self.graph.subjects(lore::parent, &event)?);
                found.push(event);
            }
        }
        Ok(found)
    }

    fn located(&self, name: &str) -> Result<Vec<NamedNode>> {
        let venues = self.linked(lore::occursAt, lore::Place, name)?;
        Ok([venues, self.containing(lore::townName, name)?, self.containing(lore::countryName, name)?].concat())
    }

    /// The events that refer to a thing of a class whose name holds some text.
    fn linked(&self, predicate: &Term, class: &Term, text: &str) -> Result<Vec<NamedNode>> {
        let (text, mut events) = (text.to_lowercase(), Vec::new());
        for thing in self.graph.subjects(rdf::TYPE, &iri(class))? {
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

//! Narrows a question down by the store's indexes, so that a small one reads few events.

use super::{Filter, Pattern, PlaceName, Story, events::AREAS};
use crate::{
    graph::{
        Predicate,
        terms::{self, DATA, iri},
    },
    model::{Days, Term, lore},
};
use anyhow::Result;
use chrono::{NaiveDateTime, TimeDelta};
use itertools::Itertools;
use oxigraph::model::{
    GraphNameRef, NamedNode, NamedOrBlankNode,
    vocab::{rdf, rdfs},
};
use rustc_hash::FxHashMap;

/// An event's local date can lie this far outside its parent's, when the zone changes.
const SLACK: TimeDelta = TimeDelta::days(1);

impl Story<'_> {
    /// The IRIs of some events. With those that hold them, they are all that pass the filters or decide what does.
    pub(super) fn candidates(self, filters: &[Filter]) -> Result<Vec<NamedNode>> {
        let of_class = |class: &Term| self.graph.subjects(rdf::TYPE, &iri(class));
        // Whether an occasion has a place or a person is decided by its events, whatever their class and day.
        let urgency = |filter: &&Filter| match filter {
            Filter::Place(_) => 0,
            Filter::Person(_) => 1,
            Filter::Occasion => 2,
            Filter::Days(_) => 3,
            Filter::Class(..) => 4,
            Filter::Text(_) | Filter::Month(_) => 5,
        };
        let found = match filters.iter().min_by_key(urgency) {
            Some(Filter::Place(places)) => self.with_sub_events(self.located(places)?, filters)?,
            Some(Filter::Person(name)) => {
                self.with_sub_events(self.linked(lore::participant, lore::Person, name)?, filters)?
            }
            Some(Filter::Occasion) => of_class(lore::Occasion)?,
            Some(Filter::Days(days)) => self.during(*days)?,
            Some(Filter::Class(classes, _)) => classes.iter().map(of_class).flatten_ok().try_collect()?,
            Some(Filter::Text(text)) => [
                self.matching(rdfs::LABEL, |label| text.matches(label))?,
                self.located(&[PlaceName::new(text.clone())])?,
                self.linked(lore::participant, lore::Person, text)?,
            ]
            .concat(),
            Some(Filter::Month(_)) | None => of_class(lore::Event)?,
        };
        let prefix = format!("{DATA}event:");
        let is_event = |id: &NamedNode| id.as_str().strip_prefix(&prefix).is_some_and(|rest| !rest.contains('/'));
        Ok(found.into_iter().filter(is_event).sorted_unstable().dedup().collect())
    }

    /// Adds the events that may take their place from those found. An occasion may have its place from one event and
    /// its person from another, so where both are asked for, that person's events are added too.
    fn with_sub_events(self, mut found: Vec<NamedNode>, filters: &[Filter]) -> Result<Vec<NamedNode>> {
        if !filters.iter().any(|filter| matches!(filter, Filter::Place(_))) {
            return Ok(found);
        }
        for event in found.clone() {
            found.extend(self.graph.subjects(lore::subeventOf, &event)?);
        }
        for filter in filters {
            if let Filter::Person(name) = filter {
                found.extend(self.linked(lore::participant, lore::Person, name)?);
            }
        }
        Ok(found)
    }

    /// The events that may touch some days, found from the months of their roots.
    fn during(self, Days { first, last }: Days) -> Result<Vec<NamedNode>> {
        let [first, last] = [first, last].map(|day| day.clamp(Days::ALL.first, Days::ALL.last));
        let (from, to) = (first - SLACK, last + SLACK);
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

    fn located(self, places: &[PlaceName]) -> Result<Vec<NamedNode>> {
        let mut found = Vec::new();
        let mut known = FxHashMap::default();
        let mut is_place = |name: &str| {
            *known.entry(name.to_owned()).or_insert_with(|| places.iter().any(|place| place.is(name, None)))
        };
        for predicate in [lore::townName, lore::countryName].into_iter().chain(AREAS) {
            found.extend(self.matching(predicate, &mut is_place)?);
        }
        for place in places {
            found.extend(self.linked(lore::occursAt, lore::Place, &place.pattern)?);
        }
        for occasion in self.graph.subjects(rdf::TYPE, &iri(lore::Occasion))? {
            let title = self.label(occasion.as_str())?;
            found.extend(places.iter().any(|place| place.is_in(&title)).then_some(occasion));
        }
        Ok(found)
    }

    /// The events that refer to a thing of a class with some name.
    fn linked(self, predicate: &Term, class: &Term, name: &Pattern) -> Result<Vec<NamedNode>> {
        let mut things = self.matching(lore::translation, |translation| name.matches(translation))?;
        for thing in self.graph.subjects(rdf::TYPE, &iri(class))? {
            things.extend(name.matches(&self.label(thing.as_str())?).then_some(thing));
        }
        things.iter().map(|thing| self.graph.subjects(predicate, thing)).flatten_ok().collect()
    }

    /// The subjects with an acceptable value. It runs through one predicate's statements, and reads no others.
    pub(super) fn matching(
        self,
        predicate: impl Predicate,
        mut accepts: impl FnMut(&str) -> bool,
    ) -> Result<Vec<NamedNode>> {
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

//! Finding events and photos.

use super::{Page, Site, paged, timeline::strip};
use crate::{
    graph::{
        Record,
        terms::{self, iri},
    },
    model::{PhotoId, lore},
    pictures,
    story::{EventFilter, StoredEvent},
};
use anyhow::Result;
use itertools::Itertools;
use oxigraph::model::{GraphNameRef, NamedOrBlankNode};
use rayon::prelude::*;
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};

const EVENTS_A_PAGE: usize = 48;
const PHOTOS: usize = 120;
/// A form suggests at most this many places.
const SUGGESTIONS: usize = 300;

/// What the search form asks for.
#[derive(Clone, Debug, Default)]
pub struct Search {
    /// Each word must be in an event's label, place or participants, or in a photo's caption, keywords or people.
    pub words: String,
    /// Whether the words describe the pictures, for the image model.
    pub by_look: bool,
    /// What else an event must meet, or the event of a photo.
    pub filter: EventFilter,
}

/// The words on photos, and the values that the form suggests.
pub struct Texts {
    /// Each photo's own words, in lower case.
    photos: BTreeMap<PhotoId, String>,
    classes: BTreeSet<String>,
    places: Vec<String>,
    people: BTreeSet<String>,
}

impl Site {
    pub(super) fn texts(&self) -> Result<&Texts> {
        self.texts.get(|| {
            let (store, graph) = (self.workspace.graph.store(), Some(GraphNameRef::DefaultGraph));
            let mut photos: BTreeMap<_, String> = BTreeMap::new();
            for predicate in [lore::caption, lore::keyword, lore::taggedPerson].map(iri) {
                for quad in store.quads_for_pattern(None, Some(predicate.as_ref()), None, graph) {
                    let quad = quad?;
                    if let NamedOrBlankNode::NamedNode(photo) = &quad.subject
                        && let Some(id) = Record::id_of(photo.as_str())
                    {
                        photos.entry(id).or_default().extend([terms::text(&quad.object).to_lowercase().as_str(), " "]);
                    }
                }
            }
            let events = &self.tree.events;
            let places = events.iter().flat_map(|event| [&event.place, &event.town, &event.country]).flatten().counts();
            let places = places.into_iter().sorted_by_key(|&(name, count)| (std::cmp::Reverse(count), name));
            Ok(Texts {
                photos,
                classes: events
                    .iter()
                    .flat_map(|event| event.types.iter())
                    .unique()
                    .map(|class| class.name().to_owned())
                    .collect(),
                places: places.take(SUGGESTIONS).map(|(name, _)| name.clone()).collect(),
                people: events.iter().flat_map(|event| &event.participants).unique().cloned().collect(),
            })
        })
    }

    /// The form, and one page of what it finds, the latest first.
    pub fn search(&self, search: &Search, page: usize) -> Result<Page> {
        let (texts, filter) = (self.texts()?, &search.filter);
        let words = search.words.split_whitespace().map(str::to_lowercase).unique().collect_vec();
        let is_narrowed = [&filter.class, &filter.place, &filter.person].iter().any(|text| text.is_some())
            || filter.from.or(filter.to).is_some();
        let is_asked = is_narrowed || !words.is_empty();
        let (events, candidates) = match (is_asked, search.by_look && !words.is_empty()) {
            (false, _) => (Vec::new(), Vec::new()),
            (true, true) => self.by_look(&search.words)?,
            (true, false) => self.by_words(&words)?,
        };
        let events: Vec<_> = events.into_par_iter().filter(|event| filter.accepts(event)).collect();
        let mut photos = Vec::new();
        for photo in candidates {
            if photos.len() <= PHOTOS && (!is_narrowed || self.is_in_accepted(photo, filter)?) {
                photos.push(photo);
            }
        }
        let frames = self.tree.frames(&self.workspace, photos.iter().copied().take(PHOTOS))?;
        let (shown, pager) = paged(&events, page, EVENTS_A_PAGE);
        let data = json!({
            "is_asked": is_asked, "events": shown, "pager": pager,
            "strip": strip(&frames, PHOTOS), "has_more_photos": photos.len() > PHOTOS,
            "classes": texts.classes, "places": texts.places, "people": texts.people,
            "has_vision": self.workspace.settings.vision,
        });
        Ok(Page::new("search.html", data))
    }

    /// Whether a photo's own event passes a filter. One that holds it may have the class, as a trip does.
    fn is_in_accepted(&self, photo: PhotoId, filter: &EventFilter) -> Result<bool> {
        let event: Option<String> = self.story().value(Record::iri(photo).as_str(), lore::witnesses)?;
        let Some(at) = event.and_then(|event| self.tree.at(&event)) else { return Ok(false) };
        let of_class = EventFilter { class: filter.class.clone(), ..EventFilter::default() };
        Ok(EventFilter { class: None, ..filter.clone() }.accepts(&self.tree.events[at])
            && self.tree.outward(at).any(|outer| of_class.accepts(&self.tree.events[outer])))
    }

    fn by_words(&self, words: &[String]) -> Result<(Vec<&StoredEvent>, Vec<PhotoId>)> {
        let filter = |word: &String| EventFilter { text: Some(word.clone()), ..EventFilter::default() };
        let filters = words.iter().map(filter).collect_vec();
        let events = self.tree.events.par_iter().filter(|event| filters.iter().all(|word| word.accepts(event)));
        let mut events: Vec<_> = events.collect();
        events.sort_by_key(|event| std::cmp::Reverse(event.start()));
        let has_all = |text: &str| !words.is_empty() && words.iter().all(|word| text.contains(word));
        Ok((events, self.texts()?.photos.iter().filter(|(_, text)| has_all(text)).map(|(id, _)| *id).collect()))
    }

    fn by_look(&self, description: &str) -> Result<(Vec<&StoredEvent>, Vec<PhotoId>)> {
        let found = pictures::search(&self.workspace, description, EVENTS_A_PAGE)?;
        Ok((
            found.iter().filter_map(|found| Some(&self.tree.events[self.tree.at(&found.id)?])).collect(),
            found.iter().filter_map(|found| Record::id_of(&found.id)).collect(),
        ))
    }
}

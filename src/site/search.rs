//! The search page.

use super::{Page, Site, paged, timeline::strip, tree::Frame};
use crate::search::{Meaning, Part, Reading, Search, Searchable, Vocabulary};
use anyhow::Result;
use itertools::Itertools;
use serde_json::json;
use std::{cmp::Reverse, collections::BTreeSet};

const EVENTS_A_PAGE: usize = 12;
const PHOTOS_A_PAGE: usize = 120;
/// A form suggests at most this many places.
const SUGGESTIONS: usize = 300;

/// What sentences are read by, and the values that the form suggests.
pub struct Words {
    vocabulary: Vocabulary,
    classes: BTreeSet<String>,
    places: Vec<String>,
    people: BTreeSet<String>,
}

impl Site {
    pub(super) fn words(&self) -> Result<&Words> {
        self.words.get(|| {
            let (events, photos) = (&self.tree.events, self.photos()?);
            let places = events.iter().flat_map(|event| event.place.iter().chain(event.whereabouts())).counts();
            let places = places.into_iter().k_smallest_by_key(SUGGESTIONS, |&(name, count)| (Reverse(count), name));
            let classes = events.iter().flat_map(|event| event.types.iter()).unique();
            let people = events.iter().flat_map(|it| &it.participants).chain(photos.iter().flat_map(|it| &it.people));
            Ok(Words {
                vocabulary: Vocabulary::new(&self.tree, photos, self.ontology()?),
                classes: classes.map(|class| class.name().to_owned()).collect(),
                places: places.map(|(name, _)| name.clone()).collect(),
                people: people.unique().cloned().collect(),
            })
        })
    }

    /// The form, how the sentence was read, and one page each of the events and the photos that it finds.
    pub fn search(&self, search: &Search, page_of_events: usize, page_of_photos: usize) -> Result<Page> {
        let (words, photos, has_vision) = (self.words()?, self.photos()?, self.workspace.settings.vision);
        let further = self.story().filters(&search.filter)?;
        let reading = Reading::of(&search.text, &words.vocabulary, has_vision);
        let is_narrowed = !further.is_empty();
        let comparer = (has_vision && reading.is_pictured()).then(|| self.comparer()).transpose()?;
        let results = Searchable { tree: &self.tree, photos, comparer }.find(&reading, further)?;

        let (events, events_pager) = paged(&results.events, page_of_events, EVENTS_A_PAGE);
        let events = events.iter().map(|found| {
            let photo = found.photos.first().filter(|it| it.cosine.is_some() || reading.description().is_some());
            json!({ "event": self.tree.events[found.at], "photo": photo.map(|it| photos[it.at].id.to_string()) })
        });
        let (shown, pager) = paged(&results.photos, page_of_photos, PHOTOS_A_PAGE);
        let frames = shown.iter().map(|found| Frame::from(&photos[found.at])).collect_vec();
        let part = |part: &Part| {
            let can_describe = has_vision && matches!(part.meaning, Meaning::Filter(_)) && part.sort() != "date";
            json!({
                "sort": part.sort(), "text": part.text, "without": reading.without(part),
                "describing": can_describe.then(|| reading.describing(part)),
            })
        };
        let data = json!({
            "is_asked": is_narrowed || !reading.parts.is_empty(), "is_narrowed": is_narrowed,
            "reading": reading.parts.iter().map(part).collect_vec(),
            "events": events.collect_vec(), "events_pager": events_pager,
            "strip": strip(&frames, PHOTOS_A_PAGE), "pager": pager,
            "classes": words.classes, "places": words.places, "people": words.people,
            "lacks_vision": !has_vision && reading.description().is_some(),
        });
        Ok(Page::new("search.html", data))
    }
}

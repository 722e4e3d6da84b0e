//! Puts the photos and events that pass a search's filters in order.

use super::{Meaning, Reading, Searchable};
use crate::{
    model::{LocalTime, searchable},
    story::{Filter, Passes, Role},
};
use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

/// The model's log odds below which a picture has nothing to do with a text.
const IRRELEVANT: f32 = -9.0;
/// What it adds to them that a photo's own words, or else its event's title, have the description.
const OWN_WORDS: f32 = 8.0;
const TITLE: f32 = 4.0;
/// The last time of something is sought among the photos that are this near to the best, so as not to be a poor match.
const NEARLY_BEST: f32 = 3.0;
/// An event is as good as the mean of this many of its best photos.
const BEST: usize = 3;

/// A photo that was found.
#[derive(Clone, Copy)]
pub struct RankedPhoto {
    pub at: usize,
    /// Between its picture and the description, or else the class's name.
    pub cosine: Option<f32>,
    log_odds: f32,
    /// The event that it is found for.
    event: Option<usize>,
}

/// An event that was found.
pub struct RankedEvent {
    pub at: usize,
    /// Its photos that match best.
    pub photos: Vec<RankedPhoto>,
}

/// What was found, the best first and otherwise the latest.
#[derive(Default)]
pub struct Results {
    pub events: Vec<RankedEvent>,
    pub photos: Vec<RankedPhoto>,
}

impl Searchable<'_> {
    /// Finds what a sentence asks for, among what passes some further filters.
    pub fn find(&self, reading: &Reading, further: Vec<Filter>) -> Result<Results> {
        let filters = reading.filters().cloned().chain(further).collect_vec();
        let description = reading.description();
        if filters.is_empty() && description.is_none() {
            return Ok(Results::default());
        }
        let passes = Passes::new(self.tree, &filters);
        let has_class = filters.iter().any(|filter| matches!(filter, Filter::Class(..)));
        let passing = passes.photos(self.photos);
        let classes = reading.parts.iter().filter(|part| matches!(part.meaning, Meaning::Filter(Filter::Class(..))));
        let pictured = description.clone().unwrap_or_else(|| classes.map(|part| &part.text).join(" "));
        let cosines = match self.comparer.filter(|_| !pictured.is_empty()) {
            Some(comparer) => comparer.cosines(&pictured, &passing)?,
            None => vec![None; passing.len()],
        };
        let words = description.as_deref().map(|text| self.words(text));
        let ranked = |(at, cosine): (usize, Option<f32>)| {
            let photo = &self.photos[at];
            let mut outward = photo.event.into_iter().flat_map(|event| self.tree.outward(event));
            let log_odds = cosine.zip(self.comparer).map_or(IRRELEVANT, |(cosine, it)| it.model.logit(cosine));
            let worded = words.as_ref().and_then(|words| words.weight(&photo.words, photo.event));
            let event = match &words {
                _ if has_class => outward.find(|&event| passes.events[event]),
                Some(words) => outward.take_while(|&event| words.in_titles[event] == words.all).last().or(photo.event),
                None => photo.event,
            };
            let is_found = words.is_none() || worded.is_some() || log_odds > IRRELEVANT;
            let log_odds = worded.map_or(log_odds, |weight| log_odds.max(IRRELEVANT) + weight);
            is_found.then_some(RankedPhoto { at, cosine, log_odds, event })
        };
        let mut photos: Vec<_> = passing.into_par_iter().zip(cosines).filter_map(ranked).collect();
        photos.par_sort_by(|a, b| b.log_odds.total_cmp(&a.log_odds).then(self.preference(b).cmp(&self.preference(a))));
        let only = self.keep_one_time(reading, &mut photos, description.is_some(), has_class);
        let is_listed = |at: &usize| {
            let event = &self.tree.events[*at];
            let says_little = event.role == Role::Day || (event.is_nameless() && event.span.is_some());
            passes.events[*at] && (has_class || !says_little) && only.is_none_or(|it| self.tree.within(it).contains(at))
        };
        let events = match description {
            Some(_) => events_of(&photos),
            None => self.latest_first((0..self.tree.events.len()).filter(is_listed), &photos),
        };
        Ok(Results { events, photos })
    }

    fn preference(&self, photo: &RankedPhoto) -> impl Ord + use<> {
        let photo = &self.photos[photo.at];
        (photo.rating.map_or(0, |stars| stars.0), photo.days.map(|days| days.first), photo.time.map(LocalTime::instant))
    }

    /// For "last time" or "first time", keeps the photos of one occasion, day or event of the class, and returns it.
    fn keep_one_time(
        &self,
        reading: &Reading,
        photos: &mut Vec<RankedPhoto>,
        is_described: bool,
        has_class: bool,
    ) -> Option<usize> {
        let only = reading.parts.iter().find(|part| matches!(part.meaning, Meaning::Latest | Meaning::Earliest))?;
        let least = if is_described { photos.first()?.log_odds - NEARLY_BEST } else { f32::MIN };
        let whole = |photo: &RankedPhoto| if has_class { photo.event } else { self.tree.outward(photo.event?).last() };
        let wholes = photos.iter().take_while(|photo| photo.log_odds >= least).filter_map(whole);
        let dated = wholes.filter_map(|at| Some((self.tree.events[at].start()?, at)));
        let (_, kept) = if matches!(only.meaning, Meaning::Latest) { dated.max()? } else { dated.min()? };
        photos.retain(|photo| whole(photo) == Some(kept));
        Some(kept)
    }

    /// Occasions before other events, each with the first of some photos that it holds.
    fn latest_first(&self, events: impl Iterator<Item = usize>, photos: &[RankedPhoto]) -> Vec<RankedEvent> {
        let mut best = vec![None; self.tree.events.len()];
        for photo in photos {
            for event in self.photos[photo.at].event.into_iter().flat_map(|event| self.tree.outward(event)) {
                best[event].get_or_insert(*photo);
            }
        }
        let order = |&at: &usize| Reverse((self.tree.events[at].is_occasion(), self.tree.events[at].start()));
        events.sorted_by_key(order).map(|at| RankedEvent { at, photos: Vec::from_iter(best[at]) }).collect()
    }

    /// With pictures only whole words count, so that a cathedral does not come before a cat.
    fn words(&self, description: &str) -> Words {
        let spellings = |word: &str| match self.comparer {
            Some(_) => {
                [word, word.strip_suffix('s').unwrap_or(word), &format!("{word}s")].map(|it| format!(" {it} ")).into()
            }
            None => vec![word.to_owned()],
        };
        let spellings =
            searchable(description).split(' ').unique().take(u64::BITS as usize).map(spellings).collect_vec();
        let mut words =
            Words { all: u64::MAX >> (u64::BITS as usize - spellings.len()), spellings, in_titles: Vec::new() };
        let titles = self.tree.events.par_iter().map(|event| event.venue_names().chain([&event.label]).join(" "));
        words.in_titles = titles.map(|title| words.within(&format!(" {} ", searchable(&title)))).collect();
        for at in 0..words.in_titles.len() {
            words.in_titles[at] |= self.tree.parent(at).map_or(0, |parent| words.in_titles[parent]);
        }
        words
    }
}

/// The words of a description. A set of them has a bit for each.
struct Words {
    spellings: Vec<Vec<String>>,
    all: u64,
    /// For each event, those in its title or in that of an event that holds it.
    in_titles: Vec<u64>,
}

impl Words {
    fn within(&self, text: &str) -> u64 {
        let has = |spellings: &Vec<String>| spellings.iter().any(|spelling| text.contains(spelling));
        self.spellings.iter().positions(has).map(|at| 1 << at).sum()
    }

    /// What they add to a photo's log odds, if it and its events have them all.
    fn weight(&self, own_words: &str, event: Option<usize>) -> Option<f32> {
        let own = if own_words.is_empty() { 0 } else { self.within(own_words) };
        (own | event.map_or(0, |event| self.in_titles[event]) == self.all).then_some(if own > 0 {
            OWN_WORDS
        } else {
            TITLE
        })
    }
}

/// The events that some ranked photos are found for.
fn events_of(photos: &[RankedPhoto]) -> Vec<RankedEvent> {
    let (mut events, mut ranks) = (Vec::new(), FxHashMap::default());
    for (at, photo) in photos.iter().filter_map(|photo| Some((photo.event?, *photo))) {
        let rank = *ranks.entry(at).or_insert(events.len());
        if rank == events.len() {
            events.push(RankedEvent { at, photos: Vec::new() });
        }
        if events[rank].photos.len() < BEST {
            events[rank].photos.push(photo);
        }
    }
    let mean = |event: &RankedEvent| event.photos.iter().map(|it| it.log_odds).sum::<f32>() / event.photos.len() as f32;
    events.sort_by(|a, b| mean(b).total_cmp(&mean(a)));
    events
}

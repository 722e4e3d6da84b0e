//! Labels as a person would write them.

use super::{Event, Occasion, narrative::Tagging, observed::Evidence};
use crate::{
    model::{Dating, Metres, Span, Term, Value, lore},
    ontology::Ontology,
};
use chrono::{Datelike, NaiveDate, NaiveDateTime, Timelike};
use itertools::Itertools;
use std::cmp::Reverse;

/// An event with a longer reach is a journey, and no one town names it.
const LOCAL: Metres = Metres(20_000.0);
/// Towns this near to each other are one destination.
const SUBURB: Metres = Metres(8_000.0);
/// A town or country is in an occasion's title when it has this share of the located photos.
const NOTEWORTHY: f64 = 0.15;

/// Where an event is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Locality {
    /// The town in which, or near which, it is.
    pub town: Option<String>,
    /// Whether it is only near the town.
    pub is_near: bool,
    /// The state or province.
    pub region: Option<String>,
    /// The country.
    pub country: Option<String>,
}

impl Locality {
    pub(super) fn of(evidence: &Evidence) -> Self {
        let text = |kind| evidence.text(kind).map(String::from);
        let setting = evidence.facts.iter().find(|fact| fact.descriptor.kind == *lore::setting);
        let is_near = setting.is_some_and(|fact| fact.descriptor.value != Value::Term(lore::Town.clone()));
        Self { town: text(lore::town), is_near, region: text(lore::region), country: text(lore::country) }
    }

    /// The locality of the most photos.
    pub(crate) fn commonest(events: &[Event]) -> Self {
        let towns = shares(events, |locality| locality.town.as_ref().or(locality.country.as_ref()).map(|_| locality));
        towns
            .into_iter()
            .min_by_key(|(_, photos)| Reverse(*photos))
            .map(|(locality, _)| locality.clone())
            .unwrap_or_default()
    }

    fn phrase(&self) -> Option<String> {
        Some(format!("{} {}", if self.is_near { "near" } else { "in" }, self.town.as_ref()?))
    }
}

/// The photos for each value, in order of first appearance.
fn shares<'a, T: PartialEq>(events: &'a [Event], value: impl Fn(&'a Locality) -> Option<T>) -> Vec<(T, usize)> {
    let mut shares: Vec<(T, usize)> = Vec::new();
    for event in events.iter().flat_map(Event::walk) {
        let Some(value) = value(&event.locality) else { continue };
        match shares.iter_mut().find(|share| share.0 == value) {
            Some(share) => share.1 += event.shots.len(),
            None => shares.push((value, event.shots.len())),
        }
    }
    shares
}

/// The text with its first letter in upper case.
pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub fn day(day: NaiveDate) -> String {
    day.format("%A %-d %B %Y").to_string()
}

/// The calendar's title, or else the class with its venue or its town. An event with no class and no venue is called by
/// its time of day: "Afternoon in Lisbon".
pub fn event(
    ontology: &Ontology,
    class: &Term,
    reach: Metres,
    tagging: &Tagging,
    locality: &Locality,
    span: Option<Span>,
) -> String {
    if let Some(title) = tagging.entry.as_ref().and_then(|entry| entry.public.as_ref()?.title.clone()) {
        return title;
    }
    let name = match span {
        Some(span) if class == lore::Miscellaneous => {
            time_of_day(span.start.time.naive_local(), span.end.time.naive_local()).to_owned()
        }
        _ => capitalised(ontology.label(class)),
    };
    let venue = tagging.venue.as_ref().and_then(|venue| venue.display_name()).or(tagging.address.as_deref());
    match (venue, locality.phrase()) {
        (Some(venue), _) => ontology
            .inherited::<String>(class, lore::title)
            .unwrap_or(format!("{name} at {{place}}"))
            .replace("{place}", venue),
        (None, Some(town)) if reach <= LOCAL => format!("{name} {town}"),
        _ => name,
    }
}

/// The part of the day that holds the middle of two wall clocks.
pub fn time_of_day(start: NaiveDateTime, end: NaiveDateTime) -> &'static str {
    match (start + (end - start) / 2).hour() {
        5..12 => "Morning",
        12..18 => "Afternoon",
        18..23 => "Evening",
        _ => "Night",
    }
}

/// The words of its folder, or else "Rome and Naples, September 2021" for a trip with destinations, or else the calendar's title, or else "Wedding in
/// Bath, 5 June 2021".
pub fn occasion(occasion: Occasion, whole: &Event, dates: Option<(NaiveDate, NaiveDate)>) -> String {
    let ontology = occasion.ontology;
    let album = occasion.pins.album.as_ref();
    let is_long = dates.is_some_and(|(first, last)| first < last);
    let is_journey = whole.class == *lore::Trip || (is_long && ontology.is_a(&whole.class, lore::Trip));
    let by_class = || {
        let town = whole.locality.phrase().filter(|_| !is_journey);
        [capitalised(ontology.label(&whole.class))].into_iter().chain(town).join(" ")
    };
    let destinations = is_journey.then(|| destinations(whole)).flatten();
    let own_words = album.and_then(|album| album.words.clone());
    let what = own_words.or(destinations).or_else(|| occasion.pins.entry.clone()).unwrap_or_else(by_class);
    match album.and_then(|album| album.date).filter(|_| dates.is_none()) {
        Some(Dating::Period(period)) => format!("{what}, {}", period.in_words()),
        named => dated(what, dates.or_else(|| named?.days())),
    }
}

/// The few towns, the one region or the few countries that hold most of the photos, if there are such.
fn destinations(whole: &Event) -> Option<String> {
    let main = |shares: Vec<(&String, usize)>, most: usize| {
        let total = shares.iter().map(|share| share.1).sum::<usize>() as f64;
        let main = shares.iter().filter(|share| share.1 as f64 >= NOTEWORTHY * total).collect_vec();
        let covers = total > 0.0 && main.iter().map(|share| share.1).sum::<usize>() as f64 >= 0.7 * total;
        let (last, rest) = main.split_last().filter(|_| covers && main.len() <= most)?;
        let rest = rest.iter().map(|share| share.0).join(", ");
        Some(if rest.is_empty() { last.0.clone() } else { format!("{rest} and {}", last.0) })
    };
    main(towns(whole), 3)
        .or_else(|| main(shares(&whole.children, |locality| locality.region.as_ref()), 1))
        .or_else(|| main(shares(&whole.children, |locality| locality.country.as_ref()), 3))
}

/// The photos of each town. Those of a suburb count for the neighbour that has more.
fn towns(whole: &Event) -> Vec<(&String, usize)> {
    let mut towns = shares(&whole.children, |locality| locality.town.as_ref());
    let events = whole.walk();
    let position = |town: &String| {
        let there = events.iter().filter(|event| event.locality.town.as_ref() == Some(town));
        there.filter_map(|event| event.tag.as_ref()?.fix).next()
    };
    let positions = towns.iter().map(|(town, _)| position(town)).collect_vec();
    let order = (0..towns.len()).sorted_by_key(|&at| Reverse(towns[at].1)).collect_vec();
    for (rank, &at) in order.iter().enumerate() {
        let is_beside = |other: usize| positions[at].zip(positions[other]).is_some_and(|(a, b)| a.gap(b) <= SUBURB);
        if let Some(&host) = order[..rank].iter().find(|&&other| towns[other].1 > 0 && is_beside(other)) {
            towns[host].1 += std::mem::take(&mut towns[at].1);
        }
    }
    towns
}

fn dated(what: String, dates: Option<(NaiveDate, NaiveDate)>) -> String {
    match dates {
        None => what,
        Some((first, last)) if first == last => format!("{what}, {}", first.format("%-d %B %Y")),
        Some((first, last)) if first.year() != last.year() => {
            format!("{what}, {} to {}", first.format("%B %Y"), last.format("%B %Y"))
        }
        Some((first, last)) if first.month() != last.month() => {
            format!("{what}, {} to {}", first.format("%B"), last.format("%B %Y"))
        }
        Some((first, _)) => format!("{what}, {}", first.format("%B %Y")),
    }
}

//! Labels as a person would write them.

mod destinations;
mod locality;

pub use locality::Locality;

use super::{Event, Occasion, Whereabouts, narrative::Tagging};
use crate::{
    model::{Dating, Metres, Span, Term, capitalised, lore},
    ontology::{Ontology, Phrase},
};
use chrono::{Datelike, NaiveDate};
use itertools::Itertools;

/// An event with a longer reach is a journey, and no one town names it.
const LOCAL: Metres = Metres(20_000.0);

/// "Sightseeing", or "Afternoon" for an event with no class.
pub fn activity(ontology: &Ontology, class: &Term, span: Option<Span>) -> String {
    match span.filter(|_| class == lore::Miscellaneous) {
        Some(span) => ontology.phrase(Phrase::time_of_day(span.start.wall(), span.end.wall()), &[]),
        None => capitalised(ontology.name(class)),
    }
}

/// The calendar's title, or else the activity with its venue or its town.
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
    let name = activity(ontology, class, span);
    match tagging.venue.as_ref().and_then(|venue| venue.display_name()).or(tagging.address.as_deref()) {
        Some(venue) => ontology.title(class, &name, venue),
        None if reach <= LOCAL => in_town(ontology, name, locality),
        None => name,
    }
}

fn in_town(ontology: &Ontology, name: String, locality: &Locality) -> String {
    let phrase = if locality.is_near { Phrase::NearPlace } else { Phrase::InTown };
    locality.town.as_ref().map(|town| ontology.phrase(phrase, &[("event", &name), ("place", town)])).unwrap_or(name)
}

/// The words of its folder; or else where a trip went; or else the calendar's title; or else its class and town. Its
/// date follows.
pub fn occasion(occasion: Occasion, whole: &Event, dates: Option<(NaiveDate, NaiveDate)>) -> String {
    let Occasion { ontology, pins, .. } = occasion;
    let is_long = dates.is_some_and(|(first, last)| first < last);
    let is_journey = whole.class == *lore::Trip || (is_long && ontology.is_a(&whole.class, lore::Trip));
    let name = capitalised(ontology.name(&whole.class));
    let stated = match &pins.whereabouts {
        Some(Whereabouts::Stated(place)) if is_journey => Some(place.clone()),
        Some(Whereabouts::Stated(place)) => {
            Some(ontology.phrase(Phrase::InTown, &[("event", &name), ("place", place)]))
        }
        _ => None,
    };
    let own_words = || pins.album.as_ref()?.words.clone();
    let visited = || {
        let places = is_journey.then(|| destinations::main_places(occasion, whole))?;
        let names = places.iter().map(|names| names.in_language(ontology.language.code())).collect_vec();
        (!names.is_empty()).then(|| ontology.language.list(&names))
    };
    let inferred = || match pins.whereabouts {
        Some(Whereabouts::Inferred(country)) => {
            Some(ontology.phrase(Phrase::InferredPlace, &[("place", country.in_language(ontology.language.code()))]))
        }
        _ => None,
    };
    let what = stated.or_else(own_words).or_else(visited).or_else(|| pins.entry.clone()).or_else(inferred);
    let what = what.unwrap_or_else(|| if is_journey { name } else { in_town(ontology, name, &whole.locality) });
    let when = match pins.album.as_ref().and_then(|album| album.date).filter(|_| dates.is_none()) {
        Some(Dating::Period(period)) => Some(ontology.language.period(period)),
        named => dates.or_else(|| named?.days()).map(|(first, last)| days(ontology, first, last)),
    };
    when.map(|when| ontology.phrase(Phrase::Dated, &[("event", &what), ("date", &when)])).unwrap_or(what)
}

/// "5 June 2021", "June 2021" or "June to July 2021".
fn days(ontology: &Ontology, first: NaiveDate, last: NaiveDate) -> String {
    let language = &ontology.language;
    let from = match (first.year() == last.year(), first.month() == last.month()) {
        _ if first == last => return language.day(first),
        (true, true) => return language.month_and_year(first),
        (true, false) => language.month(first),
        (false, _) => language.month_and_year(first),
    };
    ontology.phrase(Phrase::Months, &[("first", &from), ("last", &language.month_and_year(last))])
}

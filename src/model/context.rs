//! What maps and calendars know.

use super::{Confidence, Descriptor, Interval, Metres, Position, Term, Value};
use geo::MultiPolygon;
use std::sync::Arc;

/// A venue or site on a map.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    /// Its IRI, the same in every import.
    pub id: Term,
    /// The map's own name. Some sites, such as a beach or a car park, have none.
    pub name: Option<String>,
    /// The English name where the map gives one, for display only.
    pub translation: Option<String>,
    /// Its item in Wikidata, where the source names one.
    pub wikidata: Option<Term>,
    /// Its classes under `lore:Place`, sorted.
    pub categories: Vec<Term>,
    /// The mapped point, or a point inside the outline.
    pub position: Position,
    /// The outline, with x as longitude.
    pub outline: Option<MultiPolygon>,
    /// From 0, where nothing suggests that it is known, to 1 for a world-famous site.
    pub notability: f64,
}

/// One occurrence of a calendar entry.
#[derive(Clone, Debug, PartialEq)]
pub struct Appointment {
    /// Its IRI, the same in every import.
    pub id: Term,
    /// The summary line as typed. It is evidence, and never a label.
    pub title: String,
    /// When it takes place, on the same timeline as the photos that it was found for.
    pub interval: Interval,
    /// The location as typed. It is evidence, and never a venue.
    pub location: Option<String>,
    /// The position, where the entry carries one.
    pub position: Option<Position>,
    /// Whether it is held by video or telephone, and so at no place.
    pub is_call: bool,
    /// What it may give to an event. A private entry has nothing.
    pub public: Option<PublicDetails>,
}

/// The words of a calendar entry that others may see.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PublicDetails {
    /// Its title.
    pub title: Option<String>,
    /// The name of its venue.
    pub place: Option<String>,
    /// The names of the people who did not decline.
    pub participants: Vec<String>,
}

/// What a descriptor is about.
#[derive(Clone, Debug)]
pub enum About {
    /// The photos themselves.
    Photos,
    /// One candidate venue. Unless the descriptor proposes that venue, it holds only if the venue is the right one.
    Place(Arc<Place>),
    /// A calendar entry.
    Entry(Arc<Appointment>),
}

impl About {
    /// The IRI of the venue or entry.
    pub fn id(&self) -> Option<&Term> {
        match self {
            Self::Photos => None,
            Self::Place(place) => Some(&place.id),
            Self::Entry(entry) => Some(&entry.id),
        }
    }
}

/// A descriptor, with what it is about.
#[derive(Clone, Debug)]
pub struct Fact {
    /// The descriptor.
    pub descriptor: Descriptor,
    /// What it is about.
    pub about: About,
}

impl Fact {
    /// A fact about the photos themselves.
    pub fn new(kind: &Term, value: Value, confidence: f64, source: &Term) -> Self {
        let descriptor =
            Descriptor { kind: kind.clone(), value, confidence: Confidence::new(confidence), source: source.clone() };
        Self { descriptor, about: About::Photos }
    }

    /// The descriptor's confidence.
    pub fn confidence(&self) -> f64 {
        self.descriptor.confidence.get()
    }

    /// Whether it comes from the calendar entry of a call.
    pub fn is_of_call(&self) -> bool {
        matches!(&self.about, About::Entry(entry) if entry.is_call)
    }

    /// The venue that this fact proposes, if it is a `place` descriptor.
    pub fn venue(&self) -> Option<&Arc<Place>> {
        match &self.about {
            About::Place(place) if self.descriptor.kind == *super::lore::place => Some(place),
            _ => None,
        }
    }
}

impl Place {
    /// The distance from a position to the mapped point, or to the outline, inside which it is zero.
    pub fn distance(&self, from: Position) -> Metres {
        match &self.outline {
            Some(outline) => from.distance_to(outline),
            None => from.distance(self.position),
        }
    }

    /// The name to show.
    pub fn display_name(&self) -> Option<&str> {
        Self::name_to_show(self.name.as_deref(), self.translation.as_deref())
    }

    /// The map's own name, unless that is in a script that an English label cannot carry.
    pub fn name_to_show<'a>(name: Option<&'a str>, translation: Option<&'a str>) -> Option<&'a str> {
        let is_latin = |name: &&str| name.chars().any(|letter| letter.is_ascii_alphabetic());
        name.filter(is_latin).or(translation).or(name)
    }
}

//! What maps and calendars know.

use super::{Interval, Position, Term};
use geo::MultiPolygon;

/// A venue or site on a map.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    /// Its IRI, the same in every import.
    pub id: Term,
    /// The map's own name. Some sites, such as a beach or a car park, have none.
    pub name: Option<String>,
    /// The English name where the map gives one, for display only.
    pub translation: Option<String>,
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
    /// The summary line.
    pub title: String,
    /// When it takes place, on the same timeline as the photos that it was found for.
    pub interval: Interval,
    /// Whether it names days and no times.
    pub all_day: bool,
    /// The location as typed.
    pub location: Option<String>,
    /// The position, where the entry carries one.
    pub position: Option<Position>,
    /// The names of the people who did not decline, sorted.
    pub participants: Vec<String>,
}

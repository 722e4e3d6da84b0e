//! An event as the public API, JSON and the templates show it: all text and numbers.

use super::{Role, StoredEvent};
use serde::{Serialize, Serializer};

/// One event.
#[derive(Clone, Debug, Default, Serialize)]
pub struct EventView {
    /// Its IRI.
    pub id: String,
    /// What a person would call it.
    pub label: String,
    /// The local names of its class and then its superclasses, nearest first.
    pub types: Vec<String>,
    /// The local time of its first photo, with an offset where the zone is known.
    pub start: Option<String>,
    /// The same for its last photo.
    pub end: Option<String>,
    /// The venue or site, under the map's own name.
    pub place: Option<String>,
    /// The town in which, or near which, it is.
    pub town: Option<String>,
    /// The country.
    pub country: Option<String>,
    /// The people who were there.
    pub participants: Vec<String>,
    /// Its photos, with those of its sub-events.
    pub photos: usize,
    /// The weighted mean of its constraints' verdicts, from -1 to 1.
    pub plausibility: Option<f64>,
    /// The probability that its class is right.
    pub confidence: Option<f64>,
    /// Whether it is a trip, a wedding or the like, and not a day or an event within one.
    pub is_occasion: bool,
    /// Whether the user has corrected it.
    pub is_corrected: bool,
    /// The IRI of the event that it is part of.
    pub parent: Option<String>,
    /// How many events lie above it.
    pub depth: usize,
}

impl EventView {
    /// The end of its IRI, which is enough to name it.
    pub fn short_id(&self) -> &str {
        self.id.rsplit(':').next().unwrap_or_default()
    }
}

impl From<StoredEvent> for EventView {
    fn from(event: StoredEvent) -> Self {
        Self {
            types: event.type_names(),
            id: event.id.into_string(),
            label: event.label,
            start: event.span.map(|span| span.start.to_string()),
            end: event.span.map(|span| span.end.to_string()),
            place: event.place,
            town: event.town,
            country: event.country,
            participants: event.participants,
            photos: event.photos,
            plausibility: event.plausibility,
            confidence: event.confidence,
            is_occasion: event.role == Role::Occasion,
            is_corrected: event.is_corrected,
            parent: event.parent.map(|parent| parent.into_string()),
            depth: event.depth,
        }
    }
}

impl Serialize for StoredEvent {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        EventView::from(self.clone()).serialize(to)
    }
}

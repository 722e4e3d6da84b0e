//! One event of the stored story.

use crate::model::{Days, Span, Term, lore};
use chrono::{Datelike, NaiveDateTime};
use oxigraph::model::NamedNode;
use serde::Serialize;
use std::sync::Arc;

/// Below this confidence a tag is a guess.
pub const DOUBTFUL: f64 = 0.5;

/// What an event is in the tree, which decides how it can be corrected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// A trip, a wedding or the like.
    Occasion,
    /// A day of an occasion, or an ordinary one.
    Day,
    /// An event directly within an occasion or a day, such as a dinner.
    Tag,
    /// An event within a tag, such as the speeches at a reception.
    Part,
}

impl Role {
    /// Whether it is corrected as an occasion is: a day can become one.
    pub fn is_occasion_or_day(self) -> bool {
        matches!(self, Self::Occasion | Self::Day)
    }
}

/// An event as it is read back from the graph.
#[derive(Clone, Debug)]
pub struct StoredEvent {
    pub id: NamedNode,
    pub label: String,
    /// Its class and then its superclasses, nearest first, short of those that every event or occasion has.
    pub types: Arc<[Term]>,
    pub role: Role,
    /// From its first photo to its last. The graph keeps only whether the zone is known, and not how.
    pub span: Option<Span>,
    /// The IRI of its venue.
    pub venue: Option<NamedNode>,
    /// The venue's name.
    pub place: Option<String>,
    /// Its English name, if the map has one besides its own.
    pub translated_place: Option<String>,
    pub town: Option<String>,
    /// Its region, its island or city, or the country that was inferred for it.
    pub areas: Vec<String>,
    pub country: Option<String>,
    /// Their names, sorted.
    pub participants: Vec<String>,
    /// Its photos, with those of its sub-events.
    pub photos: usize,
    /// Only an event that was ranked has this and a confidence.
    pub plausibility: Option<f64>,
    pub confidence: Option<f64>,
    pub is_corrected: bool,
    pub parent: Option<NamedNode>,
    /// How many events lie above it.
    pub depth: usize,
    /// Its rank from 1 among its siblings, if they were told together.
    pub(super) order: Option<usize>,
}

impl StoredEvent {
    pub fn class(&self) -> &Term {
        &self.types[0]
    }

    /// The local names of its [`types`](Self::types).
    pub fn type_names(&self) -> Vec<String> {
        self.types.iter().map(|class| class.name().to_owned()).collect()
    }

    /// The end of its IRI, which is enough to name it.
    pub fn short_id(&self) -> &str {
        self.id.as_str().rsplit(':').next().unwrap_or_default()
    }

    /// The wall clock of its first photo.
    pub fn start(&self) -> Option<NaiveDateTime> {
        self.span.map(|span| span.start.wall())
    }

    /// The wall clock of its last photo.
    pub fn end(&self) -> Option<NaiveDateTime> {
        self.span.map(|span| span.end.wall())
    }

    /// The local days of its first and last photo.
    pub fn days(&self) -> Option<Days> {
        Some(Days { first: self.start()?.date(), last: self.end()?.date() })
    }

    /// The names of its town and of what holds that.
    pub fn whereabouts(&self) -> impl Iterator<Item = &String> {
        self.town.iter().chain(&self.areas).chain(&self.country)
    }

    /// The names of its venue.
    pub fn venue_names(&self) -> impl Iterator<Item = &String> {
        self.place.iter().chain(&self.translated_place)
    }

    /// "20:10–21:00", or one time if it began and ended in the same minute.
    pub fn hours(&self) -> Option<String> {
        let [start, end] = [self.start()?, self.end()?].map(|time| time.format("%H:%M").to_string());
        Some(if start == end { start } else { format!("{start}–{end}") })
    }

    pub fn is_occasion(&self) -> bool {
        self.role == Role::Occasion
    }

    pub fn is_miscellaneous(&self) -> bool {
        self.class() == lore::Miscellaneous
    }

    /// Whether nothing is known of it but that its photos belong together.
    pub fn is_nameless(&self) -> bool {
        self.is_miscellaneous() && self.place.is_none() && !self.is_corrected
    }

    /// The year under which it is filed, if it is a day outside any occasion. Those are too many to list together.
    pub fn ordinary_year(&self) -> Option<i32> {
        self.start().filter(|_| self.depth == 0 && !self.is_occasion()).map(|start| start.year())
    }
}

//! What a search can ask of events and photos, whether it was given as options or read from a sentence.

use super::Story;
use crate::{
    error::LibraryError,
    model::{Days, Recurrence, Term, folded, lore, searchable},
    sources::gazetteer::{Named, Names},
};
use anyhow::Result;
use chrono::NaiveDate;
use itertools::Itertools;
use oxigraph::model::vocab::rdfs;

/// Which events to list. Text is matched anywhere, in any case and with or without accents.
#[derive(Clone, Debug, Default)]
pub struct EventFilter {
    /// Ends on or after this day.
    pub from: Option<NaiveDate>,
    /// Starts on or before this day.
    pub to: Option<NaiveDate>,
    /// Has this class, or a subclass.
    pub class: Option<String>,
    /// In its venue, town, region or country, or another name of one of those.
    pub place: Option<String>,
    /// In a participant's name.
    pub person: Option<String>,
    /// In its label, place or participants.
    pub text: Option<String>,
    /// Is an occasion.
    pub occasions: bool,
}

/// One thing that is asked.
#[derive(Clone, Debug)]
pub enum Filter {
    Days(Days),
    /// A month of any year, from 1.
    Month(u32),
    /// Any of some classes, or any day on which one of them falls.
    Class(Vec<Term>, Vec<Recurrence>),
    /// Any of some places.
    Place(Vec<PlaceName>),
    Person(Pattern),
    Text(Pattern),
    Occasion,
}

/// Some [`searchable`] text, and how much of a name it must be.
#[derive(Clone, Debug)]
pub enum Pattern {
    Anywhere(String),
    Words(String),
    Whole(String),
}

impl Pattern {
    /// Text that has no letter or digit, such as an emoji, is looked for as it is.
    fn anywhere(text: &str) -> Self {
        Self::Anywhere(Some(searchable(text)).filter(|plain| !plain.is_empty()).unwrap_or(text.to_owned()))
    }

    pub fn text(&self) -> &str {
        let (Self::Anywhere(text) | Self::Words(text) | Self::Whole(text)) = self;
        text
    }

    pub fn matches(&self, name: &str) -> bool {
        match self {
            Self::Anywhere(text) => name.contains(text) || searchable(name).contains(text),
            Self::Words(text) => format!(" {} ", searchable(name)).contains(&format!(" {text} ")),
            Self::Whole(text) => searchable(name) == *text,
        }
    }
}

/// A place as it was typed, with the gazetteer's places of that name.
#[derive(Clone, Debug)]
pub struct PlaceName {
    pub pattern: Pattern,
    known: &'static [Named],
}

impl PlaceName {
    pub fn new(pattern: Pattern) -> Self {
        Self { known: Named::all(pattern.text()), pattern }
    }

    /// Whether it is a town, region or country that the story names so. `country` tells namesakes apart.
    pub fn is(&self, name: &str, country: Option<&str>) -> bool {
        let has = |names: Names, name: &str| names.all().any(|own| own == name);
        let is_there = |place: &Named| country.is_none_or(|country| has(place.country.names, country));
        self.pattern.matches(name) || self.known.iter().any(|place| has(place.names, name) && is_there(place))
    }

    /// Whether a title has any of its names.
    pub fn is_in(&self, title: &str) -> bool {
        let names = self.known.iter().flat_map(|place| place.names.all()).map(searchable);
        let title = format!(" {} ", searchable(title));
        names.chain([self.pattern.text().to_owned()]).any(|name| title.contains(&format!(" {name} ")))
    }
}

impl Story<'_> {
    /// What some options ask. It fails if they name a class that no ontology has.
    pub fn filters(self, options: &EventFilter) -> Result<Vec<Filter>> {
        let EventFilter { from, to, class, place, person, text, occasions } = options;
        let days = Days { first: from.unwrap_or(Days::ALL.first), last: to.unwrap_or(Days::ALL.last) };
        let classes = class.as_deref().map(|name| self.classes_named(name)).transpose()?;
        let filters = [
            from.or(*to).map(|_| Filter::Days(days)),
            classes.map(|classes| Filter::Class(classes, Vec::new())),
            place.as_deref().map(|name| Filter::Place(vec![PlaceName::new(Pattern::anywhere(name))])),
            person.as_deref().map(Pattern::anywhere).map(Filter::Person),
            text.as_deref().map(Pattern::anywhere).map(Filter::Text),
            occasions.then_some(Filter::Occasion),
        ];
        Ok(filters.into_iter().flatten().collect())
    }

    /// The classes that have a local name, or else a label.
    fn classes_named(self, name: &str) -> Result<Vec<Term>> {
        let all = self.matching(rdfs::SUB_CLASS_OF, |_| true)?;
        let all = all.iter().map(|class| Term::new(class.as_str())).unique().collect_vec();
        let wanted = folded(name);
        let mut found = all.iter().filter(|class| folded(class.name()) == wanted).cloned().collect_vec();
        // A library that was only scanned has no ontology yet.
        if !found.is_empty() || all.is_empty() {
            return Ok(found);
        }
        let mut names = Vec::new();
        for class in all {
            let ancestors = self.ancestors(class.iri())?;
            if ancestors.contains(lore::Event) || ancestors.contains(lore::Occasion) {
                let label = folded(&self.label(class.iri())?);
                found.extend((label == wanted).then(|| class.clone()));
                let likeness = [label, folded(class.name())].map(|name| strsim::jaro_winkler(&name, &wanted));
                names.push((likeness[0].max(likeness[1]), class.name().to_owned()));
            }
        }
        let nearest = names.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default().1;
        if found.is_empty() { Err(LibraryError::UnknownClass(name.to_owned(), nearest).into()) } else { Ok(found) }
    }
}

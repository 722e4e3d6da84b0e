//! The words that mean something in one library: its people, places and classes, and those that tie a sentence.

use crate::{
    model::{Recurrence, Term, lore, searchable},
    ontology::Ontology,
    sources::gazetteer::Named,
    story::{Listed, Tree},
};
use heck::ToSnakeCase;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use strum::IntoEnumIterator;

const LABELS: [&str; 3] = [
    "http://www.w3.org/2000/01/rdf-schema#label",
    "http://www.w3.org/2004/02/skos/core#prefLabel",
    "http://www.w3.org/2004/02/skos/core#altLabel",
];

/// A word that says how others are meant. Each is the label of a `lore:Word`, which has its other wordings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumIter)]
#[strum(serialize_all = "lowercase")]
pub enum Cue {
    /// It stands before a place.
    In,
    And,
    /// It says nothing.
    The,
    Since,
    After,
    Before,
    Until,
    #[strum(serialize = "last time")]
    LastTime,
    #[strum(serialize = "first time")]
    FirstTime,
    #[strum(serialize = "this year")]
    ThisYear,
    #[strum(serialize = "last year")]
    LastYear,
}

/// The classes that go by one name.
#[derive(Default)]
pub struct Classes {
    pub terms: Vec<Term>,
    pub label: String,
    pub feasts: Vec<Recurrence>,
}

/// Every key is [`searchable`].
#[derive(Default)]
pub struct Vocabulary {
    /// Whole names, and each word of one.
    pub people: FxHashSet<String>,
    /// Towns, regions and countries.
    whereabouts: FxHashSet<String>,
    pub venues: FxHashSet<String>,
    /// Those that an event has, and the feasts.
    pub classes: FxHashMap<String, Classes>,
    pub months: FxHashMap<String, u32>,
    pub cues: FxHashMap<String, Cue>,
}

impl Vocabulary {
    pub fn new(tree: &Tree, photos: &[Listed], ontology: &Ontology) -> Self {
        let events = || tree.events.iter();
        let people = events().flat_map(|event| &event.participants).chain(photos.iter().flat_map(|it| &it.people));
        let people = people.unique().map(|name| searchable(name)).flat_map(|name| {
            let words = name.split(' ').filter(|word| word.chars().count() > 1).map(String::from).collect_vec();
            words.into_iter().chain([name])
        });
        let synonyms = ontology.synonyms();
        let wordings = |name: String| {
            let others = synonyms.get(&name).into_iter().flatten().map(|phrase| searchable(phrase));
            others.chain([name]).collect_vec()
        };
        let months = ontology.values(lore::FolderNames, lore::monthNames);
        let months = months.flat_map(|names| names.split_whitespace().map(searchable).zip(1..=12));
        let cues = Cue::iter().flat_map(|cue| wordings(cue.to_string()).into_iter().map(move |word| (word, cue)));
        let mut classes: FxHashMap<String, Classes> = FxHashMap::default();
        let feasts = ontology.feasts.iter().map(|(class, _)| class);
        for class in events().flat_map(|event| event.types.iter()).chain(feasts).unique() {
            let labels = LABELS.iter().flat_map(|label| ontology.annotations(class, label));
            let names = labels.map(|(_, label)| label.value.clone()).chain([class.name().to_snake_case()]);
            for name in names.flat_map(|name| wordings(searchable(&name))).unique() {
                let named = classes.entry(name).or_default();
                named.terms.push(class.clone());
                named.feasts.extend(ontology.feasts.iter().filter(|feast| feast.0 == *class).map(|feast| feast.1));
                if named.label.is_empty() {
                    named.label = ontology.label(class).to_owned();
                }
            }
        }
        Self {
            people: people.collect(),
            whereabouts: events().flat_map(|event| event.whereabouts()).unique().map(|it| searchable(it)).collect(),
            venues: events().flat_map(|event| event.venue_names()).unique().map(|it| searchable(it)).collect(),
            classes,
            months: months.collect(),
            cues: cues.collect(),
        }
    }

    /// Whether the library has photos from a town, region or country that has this name in some language.
    pub fn has_been_to(&self, name: &str) -> bool {
        let mut others = Named::all(name).iter().flat_map(|place| place.names.all());
        self.whereabouts.contains(name) || others.any(|other| self.whereabouts.contains(&searchable(other)))
    }
}

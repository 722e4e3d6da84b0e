//! Names and sentences in the reader's language.

use super::{Ontology, knowledge::LABEL, owl::Annotation};
use crate::model::{Term, capitalised, lore};
use chrono::{NaiveDateTime, Timelike};
use regex::{Captures, Regex};
use std::sync::LazyLock;

/// Translations are no `rdfs:label`, so that a query for labels still gives one row for each class.
const PREFERRED_LABEL: &str = "http://www.w3.org/2004/02/skos/core#prefLabel";
const PHRASES: &str = "https://w3id.org/photolore/phrases#";

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{(\w+)\}").expect("a valid pattern"));

/// A sentence or a part of one, which `ontologies/phrases.ttl` words under the same name.
#[derive(Clone, Copy, Debug, strum::Display, strum::EnumIter)]
#[allow(missing_docs, reason = "the ontology has the words")]
pub enum Phrase {
    AtPlace,
    InTown,
    NearPlace,
    PastPlaces,
    Dated,
    Months,
    InferredPlace,
    Morning,
    Afternoon,
    Evening,
    Night,
    Photos,
    Others,
    WithPeople,
    TakenOn,
    TakenBetween,
    InOrNear,
    KindOfOccasion,
    NamedPeople,
    Cameras,
    LeftOut,
    ProbablyAt,
    Unrecognised,
    Probably,
    Possibly,
    OrElse,
    Weather,
    Inferred,
    InferredWithoutDates,
    UnknownZone,
    ClockCorrected,
    ClockUnchecked,
}

impl Phrase {
    /// The part of the day that holds the middle of two wall clocks.
    pub fn time_of_day(start: NaiveDateTime, end: NaiveDateTime) -> Self {
        match (start + (end - start) / 2).hour() {
            5..12 => Self::Morning,
            12..18 => Self::Afternoon,
            18..23 => Self::Evening,
            _ => Self::Night,
        }
    }

    fn term(self, suffix: &str) -> Term {
        Term::new(&format!("{PHRASES}{self}{suffix}"))
    }
}

impl Ontology {
    /// What a class is called, or else its English label.
    pub fn name<'a>(&'a self, term: &'a Term) -> &'a str {
        self.translation(term).unwrap_or_else(|| self.label(term))
    }

    /// A phrase with its placeholders filled in.
    pub fn phrase(&self, phrase: Phrase, values: &[(&str, &str)]) -> String {
        filled(self.name(&phrase.term("")), values)
    }

    /// The same in the form that goes with a number, which fills `{count}`.
    pub fn counted(&self, phrase: Phrase, count: usize, values: &[(&str, &str)]) -> String {
        let (special, general) = (phrase.term(&format!("-{}", self.language.plural_form(count))), phrase.term(""));
        let translated = self.translation(&special).or_else(|| self.translation(&general));
        let number = self.language.number(count);
        filled(translated.unwrap_or_else(|| self.label(&general)), &[values, &[("count", &number)]].concat())
    }

    /// An event of some class at a venue, by the nearest `lore:title`. `name` is what it is called without the venue.
    pub fn title(&self, class: &Term, name: &str, place: &str) -> String {
        let titles = |class| self.annotations(class, lore::title.iri()).map(|(_, annotation)| annotation);
        let titled = self.ancestors(class).iter().find(|class| titles(class).next().is_some());
        let is_translated = !self.language.is_english() && self.translation(class).is_some();
        let as_stated = || titles(titled?).last().filter(|_| !is_translated).map(|title| title.value.as_str());
        match titled.and_then(|class| self.in_language(titles(class))).or_else(as_stated) {
            Some(title) => filled(title, &[("place", place)]),
            None => self.phrase(Phrase::AtPlace, &[("event", &capitalised(name)), ("place", place)]),
        }
    }

    /// Whether anything is worded in the reader's language.
    pub fn speaks_language(&self) -> bool {
        let mut all = self.documents.iter().flat_map(|document| &document.annotations);
        all.any(|annotation| self.in_language([annotation].into_iter()).is_some())
    }

    fn translation(&self, term: &Term) -> Option<&str> {
        let labels = [PREFERRED_LABEL, LABEL].into_iter().flat_map(|property| self.annotations(term, property));
        self.in_language(labels.map(|(_, annotation)| annotation))
    }

    /// The last in the reader's own variety of the language, or else in any. A user's documents come last.
    fn in_language<'a>(&self, annotations: impl Iterator<Item = &'a Annotation>) -> Option<&'a str> {
        let tagged = annotations.filter_map(|annotation| Some((annotation.language.as_deref()?, annotation)));
        let same = tagged.filter(|(tag, _)| tag.split('-').next() == Some(self.language.code()));
        let best = same.max_by_key(|(tag, _)| (self.language.is_tagged(tag), !tag.contains('-')));
        best.map(|(_, annotation)| annotation.value.as_str())
    }
}

/// In one pass, so that braces in a value stay as they are.
fn filled(template: &str, values: &[(&str, &str)]) -> String {
    let value = |found: &Captures| {
        values.iter().find(|(name, _)| *name == &found[1]).map_or(&found[0], |(_, value)| value).to_owned()
    };
    PLACEHOLDER.replace_all(template, value).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use itertools::Itertools;
    use strum::IntoEnumIterator;

    fn speaking(language: &str) -> Ontology {
        Ontology::load(&[""; 0]).unwrap().for_reader(language.parse().unwrap())
    }

    #[test]
    fn every_phrase_and_class_is_translated_with_the_same_placeholders() {
        let english = speaking("en");
        let placeholders = |text: &str| PLACEHOLDER.find_iter(text).map(|it| it.as_str().to_owned()).sorted().join("");
        let classes = [lore::Event, &Term::core("Weather")].map(|top| english.descendants(top)).concat();
        let told = classes.into_iter().filter(|class| ![lore::Event, lore::Day].contains(&class));
        let terms = Phrase::iter().map(|phrase| phrase.term("")).chain(told).collect_vec();
        for language in ["de", "fr", "es", "it", "pt", "nl"] {
            let ontology = speaking(language);
            let is_faulty = |term: &&Term| {
                ontology.translation(term).map(placeholders) != english.translation(term).map(placeholders)
                    || english.translation(term).is_none()
            };
            assert_eq!(terms.iter().filter(is_faulty).join(" "), "", "{language}");
        }
    }

    #[test]
    fn counts_take_the_plural_and_the_digits_of_the_language() {
        let photos = |language, count| speaking(language).counted(Phrase::Photos, count, &[]);
        assert_eq!([photos("en", 1), photos("en", 0), photos("en", 1204)], ["1 photo", "0 photos", "1,204 photos"]);
        assert_eq!([photos("de-AT", 1), photos("de", 12040), photos("fr", 0)], ["1 Foto", "12.040 Fotos", "0 photo"]);
    }

    #[test]
    fn braces_in_a_value_stay_text() {
        assert_eq!(filled("{a} and {b}", &[("a", "{b}"), ("b", "{a}")]), "{b} and {a}");
    }
}

//! Reads a sentence by the library's own vocabulary. The longest phrase that means something is taken at each word, and
//! what is left describes the photos.

use super::{
    dates,
    vocabulary::{Cue, Vocabulary},
};
use crate::{
    model::{Days, searchable},
    sources::gazetteer::Named,
    story::{Filter, Pattern, PlaceName},
};
use itertools::Itertools;
use regex::Regex;
use std::{fmt, ops::Range, sync::LazyLock};

/// No name has more words than this.
const LONGEST_NAME: usize = 8;
const QUOTES: [char; 4] = ['"', '“', '”', '„'];

/// What some words of a sentence mean.
#[derive(Clone, Debug)]
pub enum Meaning {
    Filter(Filter),
    /// Only the last occasion or event that is found.
    Latest,
    Earliest,
    /// They are looked for in titles, captions and keywords, and in the pictures.
    Description,
}

/// Some words of a sentence.
#[derive(Clone, Debug)]
pub struct Part {
    pub meaning: Meaning,
    /// The words as they were typed, or a class's label.
    pub text: String,
    /// Their bytes in the sentence.
    pub range: Range<usize>,
    /// Where the little words before them begin, such as "in the".
    lead: usize,
}

/// A sentence and its parts.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    sentence: String,
    pub parts: Vec<Part>,
}

struct Word<'a> {
    typed: &'a str,
    /// [`searchable`], but for a date.
    plain: String,
    range: Range<usize>,
    is_quoted: bool,
}

/// A phrase of the sentence, by the indexes of its words.
struct Phrase {
    words: Range<usize>,
    sense: Sense,
}

enum Sense {
    Cue(Cue),
    Known(Filter, Option<String>),
    Unknown,
}

impl Reading {
    /// With `has_pictures`, a class beside other words is part of a description: "birthday cake" is no birthday.
    pub fn of(sentence: &str, vocabulary: &Vocabulary, has_pictures: bool) -> Self {
        let words = words(sentence);
        let mut phrases: Vec<Phrase> = Vec::new();
        while let Some(start) = Some(phrases.last().map_or(0, |last| last.words.end)).filter(|&at| at < words.len()) {
            let follows_in = matches!(phrases.last(), Some(Phrase { sense: Sense::Cue(Cue::In), .. }));
            let (sense, count) = sense(&words[start..], follows_in, vocabulary);
            phrases.push(Phrase { words: start..start + count, sense });
        }
        let is_unknown = phrases.iter().map(|phrase| matches!(phrase.sense, Sense::Unknown)).collect_vec();
        for (at, phrase) in phrases.iter_mut().enumerate().filter(|_| has_pictures) {
            let beside = &is_unknown[at.saturating_sub(1)..is_unknown.len().min(at + 2)];
            if matches!(phrase.sense, Sense::Known(Filter::Class(..), _)) && beside.contains(&true) {
                phrase.sense = Sense::Unknown;
            }
        }
        let mut reading = Self { sentence: sentence.to_owned(), parts: Vec::new() };
        let (mut cues, mut lead) = (Vec::new(), None);
        for Phrase { words: span, sense } in phrases {
            let range = words[span.start].range.start..words[span.end - 1].range.end;
            let start = *lead.get_or_insert(range.start);
            let (meaning, label) = match sense {
                Sense::Cue(Cue::LastTime) => (Meaning::Latest, None),
                Sense::Cue(Cue::FirstTime) => (Meaning::Earliest, None),
                Sense::Cue(cue) => {
                    cues.push(cue);
                    continue;
                }
                Sense::Known(filter, label) => (Meaning::Filter(filter), label),
                Sense::Unknown => (Meaning::Description, None),
            };
            let text = label.unwrap_or_else(|| sentence[range.clone()].to_owned());
            reading.add(Part { meaning, text, range, lead: start }, &cues);
            (cues, lead) = (Vec::new(), None);
        }
        reading
    }

    /// Adds a part that follows some cues, or joins it to the last one.
    fn add(&mut self, mut part: Part, cues: &[Cue]) {
        use {Filter::*, Meaning::Description, Meaning::Filter as Is};
        if let Is(Days(days)) = &mut part.meaning
            && let Some(bounded) = cues.iter().find_map(|&cue| dates::bounded(*days, cue))
        {
            (*days, part.range.start) = (bounded, part.lead);
            part.text = self.sentence[part.range.clone()].to_owned();
        }
        let Some(last) = self.parts.last_mut() else { return self.parts.push(part) };
        let is_listed = cues.contains(&Cue::And);
        match (&mut last.meaning, &part.meaning) {
            (Description, Description) => {}
            (Is(Days(days)), Is(Days(more))) => *days = dates::together(*days, *more),
            (Is(Place(places)), Is(Place(more))) if is_listed => places.extend_from_slice(more),
            (Is(Class(classes, feasts)), Is(Class(more, more_feasts))) if is_listed => {
                classes.extend_from_slice(more);
                feasts.extend_from_slice(more_feasts);
            }
            _ => return self.parts.push(part),
        }
        last.range.end = part.range.end;
        last.text = self.sentence[last.range.clone()].replace(QUOTES, "");
    }

    pub fn filters(&self) -> impl Iterator<Item = &Filter> {
        self.parts
            .iter()
            .filter_map(|part| if let Meaning::Filter(filter) = &part.meaning { Some(filter) } else { None })
    }

    /// All the words that describe the photos.
    pub fn description(&self) -> Option<String> {
        let parts = self.parts.iter().filter(|part| matches!(part.meaning, Meaning::Description));
        Some(parts.map(|part| &part.text).join(" ")).filter(|text| !text.is_empty())
    }

    /// Whether pictures can put what it finds in order.
    pub fn is_pictured(&self) -> bool {
        self.parts.iter().any(|part| matches!(part.meaning, Meaning::Description | Meaning::Filter(Filter::Class(..))))
    }

    /// The sentence without a part.
    pub fn without(&self, part: &Part) -> String {
        let (before, after) = (&self.sentence[..part.lead], &self.sentence[part.range.end..]);
        let (before, after) = (before.trim_end_matches(QUOTES), after.trim_start_matches(QUOTES));
        before.split_whitespace().chain(after.split_whitespace()).join(" ")
    }

    /// The sentence with a part taken as a description.
    pub fn describing(&self, Part { range, .. }: &Part) -> String {
        format!("{}\"{}\"{}", &self.sentence[..range.start], &self.sentence[range.clone()], &self.sentence[range.end..])
    }
}

impl Part {
    /// What sort of thing it is, in a word.
    pub fn sort(&self) -> &'static str {
        match &self.meaning {
            Meaning::Filter(Filter::Days(_) | Filter::Month(_)) => "date",
            Meaning::Filter(Filter::Class(..) | Filter::Occasion) => "class",
            Meaning::Filter(Filter::Place(_)) => "place",
            Meaning::Filter(Filter::Person(_)) => "person",
            Meaning::Latest | Meaning::Earliest => "only",
            Meaning::Description | Meaning::Filter(Filter::Text(_)) => "words",
        }
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.parts.iter().map(|part| format!("{} “{}”", part.sort(), part.text)).join(", "))
    }
}

fn words(sentence: &str) -> Vec<Word<'_>> {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b[0-9]{4}([-/.][0-9]{1,2}){1,2}\b|[\w--_]+").expect("the pattern is valid"));
    let word = |found: regex::Match<'_>| {
        let typed = &sentence[found.range()];
        Word {
            typed,
            plain: if typed.parse::<Days>().is_ok() { typed.to_owned() } else { searchable(typed) },
            range: found.range(),
            is_quoted: sentence[..found.start()].matches(QUOTES).count() % 2 == 1,
        }
    };
    WORD.find_iter(sentence).map(word).collect()
}

/// What the first of some words mean, and how many they are.
fn sense(words: &[Word], follows_in: bool, vocabulary: &Vocabulary) -> (Sense, usize) {
    let free = words.iter().take_while(|word| !word.is_quoted).take(LONGEST_NAME);
    let free = free.map(|word| word.plain.as_str()).collect_vec();
    if free.is_empty() {
        return (Sense::Unknown, 1);
    }
    if let Some((days, count)) = dates::date(&free, vocabulary) {
        return (Sense::Known(Filter::Days(days), None), count);
    }
    let is_capitalised = words[0].typed.starts_with(char::is_uppercase);
    let named = |count: usize| {
        let phrase = free[..count].join(" ");
        let known = |filter| Some((Sense::Known(filter, None), count));
        let place = || known(Filter::Place(vec![PlaceName::new(Pattern::Whole(phrase.clone()))]));
        let singulars = [("", ""), ("s", ""), ("es", ""), ("ies", "y")];
        let singulars =
            singulars.iter().filter_map(|(plural, end)| Some(phrase.strip_suffix(plural)?.to_owned() + end));
        if let Some(&cue) = vocabulary.cues.get(&phrase) {
            Some((Sense::Cue(cue), count))
        } else if follows_in && vocabulary.has_been_to(&phrase) {
            place()
        } else if vocabulary.people.contains(&phrase) {
            known(Filter::Person(Pattern::Words(phrase.clone())))
        } else if let Some(classes) = singulars.clone().find_map(|name| vocabulary.classes.get(&name)) {
            let filter = Filter::Class(classes.terms.clone(), classes.feasts.clone());
            Some((Sense::Known(filter, Some(classes.label.clone())), count))
        } else if let Some(&month) = vocabulary.months.get(&phrase) {
            known(Filter::Month(month))
        } else {
            // A venue may be called "Beach", and there is a town for most words. One where nobody has been must find
            // nothing, and not pictures of somewhere else.
            let is_venue = vocabulary.venues.contains(&phrase) && (count > 1 || is_capitalised);
            let elsewhere = Named::all(&phrase).first();
            let is_country = elsewhere.is_some_and(|place| place.names == place.country.names);
            let signs = [is_country, is_capitalised, follows_in].into_iter().filter(|sign| *sign).count();
            (is_venue || vocabulary.has_been_to(&phrase) || (elsewhere.is_some() && signs >= 2)).then(place)?
        }
    };
    (1..=free.len()).rev().find_map(named).unwrap_or((Sense::Unknown, 1))
}

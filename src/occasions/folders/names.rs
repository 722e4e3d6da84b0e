//! What a folder's name says: a date, the owner's own words, or only where the files came from.

use crate::{
    model::{Dating, Period, Term, lore, unaccented},
    ontology::Ontology,
};
use chrono::NaiveDate;
use itertools::Itertools;
use regex::{Captures, Regex};
use rustc_hash::FxHashSet;
use std::sync::LazyLock;
use unicode_normalization::UnicodeNormalization;

/// A month's name may be cut to this many letters.
const SHORTEST_MONTH: usize = 3;

/// The forms of a date, the most exact first.
static DATES: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let forms = [
        r"YEAR[-_. ]?(?<month>[01][0-9])[-_. ]?(?<day>[0-3][0-9])",
        r"(?<day>[0-3]?[0-9])[-.](?<month>[01]?[0-9])[-.]YEAR",
        r"(?<day>[0-3]?[0-9])\.?[-_ ](?:de )?(?<name>\pL+)\.?[-_ ](?:de )?YEAR",
        r"(?<name>\pL+)\.? (?<day>[0-3]?[0-9]), YEAR",
        r"YEAR[-_. ]?(?<month>[01][0-9])",
        r"(?<month>[01][0-9])[-_.]YEAR",
        r"(?<name>\pL+)\.?[-_ ]?(?:de )?YEAR",
        r"YEAR[-_ ]?(?<name>\pL+)",
        r"YEAR",
    ];
    let compile = |form: &str| {
        let date = form.replace("YEAR", "(?<year>(?:18[4-9]|19[0-9]|20[0-9])[0-9])");
        Regex::new(&format!("(?:^|[^0-9])??(?<date>{date})(?:[^0-9]|$)")).expect("a valid pattern")
    };
    forms.map(compile).into()
});
/// A folder of a memory card, such as `100CANON`.
static CARD: LazyLock<Regex> = LazyLock::new(|| Regex::new("^[1-9][0-9]{2}[0-9A-Z_]{5}$").expect("a valid pattern"));
/// Letters among digits, as in a digest or a model's number.
static CODE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)[0-9]\pL+[0-9][\pL0-9]*|\b[0-9a-f]*[0-9][0-9a-f]*\b").expect("a valid pattern"));

/// What a name is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    /// A card, a camera, a phone or an app.
    Device,
    /// Nothing, or only how the files are kept.
    Storage,
    /// What the owner calls the photos, without the date.
    Words(String),
}

/// A folder's name, read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FolderName {
    pub subject: Subject,
    pub date: Option<Dating>,
}

/// The words that name no occasion, in every language of the ontologies.
pub struct Lexicon {
    devices: FxHashSet<String>,
    storage: FxHashSet<String>,
    /// Each name with its month, from 1.
    months: Vec<(String, u8)>,
}

impl Lexicon {
    pub fn new(ontology: &Ontology) -> Self {
        let lists = |property: &'static Term| {
            ontology.values(lore::FolderNames, property).map(|list| list.split_whitespace().map(unaccented))
        };
        Self {
            devices: lists(lore::deviceWords).flatten().collect(),
            storage: lists(lore::storageWords).flatten().collect(),
            months: lists(lore::monthNames).flat_map(|names| names.zip(1..=12)).collect(),
        }
    }

    pub fn read(&self, name: &str) -> FolderName {
        if CARD.is_match(name) {
            return FolderName { subject: Subject::Device, date: None };
        }
        let mut rest: String = name.nfc().collect();
        let date = self.take_date(&mut rest);
        // The end of a range, as in `2019-05-03 to 2019-05-10`.
        self.take_date(&mut rest);
        FolderName { subject: if name.starts_with('.') { Subject::Storage } else { self.subject(&rest) }, date }
    }

    fn subject(&self, text: &str) -> Subject {
        let without_codes = CODE.replace_all(text, " ");
        let words = without_codes.split(|letter: char| !letter.is_alphabetic()).filter(|word| word.chars().count() > 1);
        let is_storage =
            |word: &String| self.storage.contains(word) || self.months.iter().any(|(name, _)| name == word);
        let (devices, others): (Vec<_>, Vec<_>) =
            words.map(unaccented).filter(|word| !is_storage(word)).partition(|word| self.devices.contains(word));
        match (devices.len(), others.len()) {
            (0, 0) => Subject::Storage,
            (1.., 0..=1) => Subject::Device,
            _ => {
                let spaced = text.replace('_', " ").replace("()", " ").split_whitespace().join(" ");
                Subject::Words(spaced.trim_matches(|letter| " -–—,.:".contains(letter)).to_owned())
            }
        }
    }

    /// Removes the most exact date from a text.
    fn take_date(&self, text: &mut String) -> Option<Dating> {
        let mut found = DATES.iter().flat_map(|form| form.captures_iter(text));
        let (date, range) = found.find_map(|found| Some((self.date(&found)?, found.name("date")?.range())))?;
        text.replace_range(range, "");
        Some(date)
    }

    fn date(&self, found: &Captures) -> Option<Dating> {
        let year: u16 = found["year"].parse().ok()?;
        let month = match (found.name("month"), found.name("name")) {
            (Some(number), _) => Some(number.as_str().parse().ok().filter(|month| (1..=12).contains(month))?),
            (_, Some(name)) => Some(self.month(name.as_str())?),
            _ => None,
        };
        Some(match month.zip(found.name("day")) {
            Some((month, day)) => {
                Dating::Day(NaiveDate::from_ymd_opt(year.into(), month.into(), day.as_str().parse().ok()?)?)
            }
            None => Dating::Period(Period { year, month }),
        })
    }

    fn month(&self, word: &str) -> Option<u8> {
        let word = Some(unaccented(word)).filter(|word| word.len() >= SHORTEST_MONTH)?;
        self.months.iter().find(|(name, _)| name.starts_with(&word)).map(|(_, month)| *month)
    }
}

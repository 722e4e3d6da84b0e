//! The reader's language, with its dates, lists and plurals.

use super::Period;
use anyhow::{Context, Result};
use chrono::{Datelike, NaiveDate};
use icu_calendar::{Date, Gregorian};
use icu_datetime::{
    FixedCalendarDateTimeFormatter as Formatter,
    fieldsets::{E, M, YM, YMD, YMDE},
};
use icu_list::{ListFormatter, options::ListFormatterOptions};
use icu_locale_core::{Locale, locale};
use icu_plurals::{PluralCategory, PluralRules};
use serde::{Deserialize, Serialize};
use std::{fmt, str::FromStr};

/// The English of Ireland puts the day before the month, and no comma before "and".
const PLAIN_ENGLISH: Locale = locale!("en-IE");
/// Every locale falls back to a root that is compiled in.
const HAS_DATA: &str = "the locale data is built in";

/// A BCP 47 language tag, such as `de` or `pt-BR`. The default is English.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Language(Locale);

impl Default for Language {
    fn default() -> Self {
        Self(locale!("en"))
    }
}

impl Language {
    /// The language without its region or script: `pt` for `pt-BR`.
    pub fn code(&self) -> &str {
        self.0.id.language.as_str()
    }

    pub(crate) fn is_english(&self) -> bool {
        self.code() == "en"
    }

    /// Whether an RDF language tag is this very one.
    pub(crate) fn is_tagged(&self, tag: &str) -> bool {
        self.0.normalizing_eq(tag)
    }

    pub(crate) fn is_default(&self) -> bool {
        *self == Self::default()
    }

    fn locale(&self) -> &Locale {
        static PLAIN: Locale = PLAIN_ENGLISH;
        if self.is_default() { &PLAIN } else { &self.0 }
    }

    /// "Friday 17 May 2024".
    pub(crate) fn day_with_weekday(&self, day: NaiveDate) -> String {
        let formatter = Formatter::try_new(self.locale().into(), YMDE::long()).expect(HAS_DATA);
        let text = formatter.format(&date(day)).to_string();
        // Lines of the story put commas between a label, its hours and its photos.
        if self.is_default() { text.replace(',', "") } else { text }
    }

    /// "Friday".
    pub(crate) fn weekday(&self, day: NaiveDate) -> String {
        Formatter::try_new(self.locale().into(), E::long()).expect(HAS_DATA).format(&date(day)).to_string()
    }

    /// "17 May 2024".
    pub(crate) fn day(&self, day: NaiveDate) -> String {
        Formatter::try_new(self.locale().into(), YMD::long()).expect(HAS_DATA).format(&date(day)).to_string()
    }

    /// "May 2024".
    pub(crate) fn month_and_year(&self, day: NaiveDate) -> String {
        Formatter::try_new(self.locale().into(), YM::long()).expect(HAS_DATA).format(&date(day)).to_string()
    }

    /// "May".
    pub(crate) fn month(&self, day: NaiveDate) -> String {
        Formatter::try_new(self.locale().into(), M::long()).expect(HAS_DATA).format(&date(day)).to_string()
    }

    /// "1987" or "July 1987".
    pub(crate) fn period(&self, Period { year, month }: Period) -> String {
        let first = month.and_then(|month| NaiveDate::from_ymd_opt(year.into(), month.into(), 1));
        first.map_or(year.to_string(), |first| self.month_and_year(first))
    }

    /// "A, B and C".
    pub(crate) fn list(&self, items: &[impl AsRef<str>]) -> String {
        let formatter = ListFormatter::try_new_and(self.locale().into(), ListFormatterOptions::default());
        formatter.expect(HAS_DATA).format_to_string(items.iter().map(AsRef::as_ref))
    }

    /// "1,204".
    pub(crate) fn number(&self, number: usize) -> String {
        let formatter = icu_decimal::DecimalFormatter::try_new(self.locale().into(), Default::default());
        formatter.expect(HAS_DATA).format_to_string(&(number as u64).into())
    }

    /// CLDR's name for the form that a noun takes after a number.
    pub(crate) fn plural_form(&self, number: usize) -> &'static str {
        match PluralRules::try_new_cardinal(self.locale().into()).expect(HAS_DATA).category_for(number) {
            PluralCategory::Zero => "zero",
            PluralCategory::One => "one",
            PluralCategory::Two => "two",
            PluralCategory::Few => "few",
            PluralCategory::Many => "many",
            PluralCategory::Other => "other",
        }
    }
}

/// A year that no calendar of people holds is taken as the nearest that does.
pub fn date(day: NaiveDate) -> Date<Gregorian> {
    let at = |year, day_of_month| Date::try_new_gregorian(year, day.month() as u8, day_of_month);
    at(day.year(), day.day() as u8).or(at(day.year().clamp(1, 9999), 1)).expect("every month has a first day")
}

impl FromStr for Language {
    type Err = anyhow::Error;

    /// Also takes a POSIX locale, such as `de_DE.UTF-8`.
    fn from_str(text: &str) -> Result<Self> {
        let tag = text.trim().split('.').next().unwrap_or_default().replace('_', "-");
        let locale = tag.parse().ok().filter(|locale: &Locale| !locale.id.language.is_unknown());
        locale.map(Self).with_context(|| format!("`{text}` is no language tag; write one such as de, fr or pt-BR"))
    }
}

impl TryFrom<String> for Language {
    type Error = anyhow::Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Language> for String {
    fn from(language: Language) -> Self {
        language.to_string()
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

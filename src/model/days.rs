//! A run of calendar days.

use super::{Dating, Period};
use chrono::{Datelike, NaiveDate};
use std::str::FromStr;

/// From one day to another, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Days {
    /// The first.
    pub first: NaiveDate,
    /// The last.
    pub last: NaiveDate,
}

impl Days {
    /// All the days on which a photo can have been taken.
    pub const ALL: Self = Self {
        first: NaiveDate::from_ymd_opt(1826, 1, 1).expect("a date"),
        last: NaiveDate::from_ymd_opt(2200, 12, 31).expect("a date"),
    };

    /// One day.
    pub fn on(day: NaiveDate) -> Self {
        Self { first: day, last: day }
    }

    /// A year or a month.
    pub fn of(period: Period) -> Option<Self> {
        Dating::Period(period).days().map(|(first, last)| Self { first, last })
    }

    /// Whether they share a day.
    pub fn overlap(self, other: Self) -> bool {
        self.first <= other.last && other.first <= self.last
    }

    /// Each of them.
    pub fn each(self) -> impl Iterator<Item = NaiveDate> {
        self.first.iter_days().take_while(move |day| *day <= self.last)
    }
}

impl FromStr for Days {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().replace(['/', '.', ':'], "-");
        let days = text.parse().ok().map(Self::on).or_else(|| Self::of(text.parse().ok()?));
        // With a short year, nobody can tell which number is the day.
        days.filter(|days| days.first.year() >= 1000)
            .ok_or("a date is a year, a month or a day, as in 2021, 2021-09 or 2021-09-28")
    }
}

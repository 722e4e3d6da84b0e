//! The day on which something falls each year, in any of several calendars.

use super::language::date;
use anyhow::{Context, Result};
use chrono::{Datelike, NaiveDate, TimeDelta, Weekday};
use icu_calendar::{
    AsCalendar, Date, Gregorian,
    cal::{ChineseTraditional, Hebrew, Hijri, Julian, Persian},
    types::RataDie,
};
use std::str::FromStr;

/// When a feast begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Start {
    /// On a month's day in a calendar.
    Date(Calendar, u8, u8),
    /// On the first such weekday from a Gregorian month and day on.
    Weekday(Weekday, u8, u8),
    /// On the day of the first new moon from a Gregorian month and day on.
    NewMoon(u8, u8),
    Easter,
    OrthodoxEaster,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
enum Calendar {
    Gregorian,
    Hebrew,
    Hijri,
    Chinese,
    Persian,
}

/// Some days of each year, as `lore:falls` gives them: `12-24 0..2`, `easter -2..1`, `hebrew 03-25 -1..7`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recurrence {
    start: Start,
    /// The first and the last day, counted from the start.
    days: (i8, i8),
}

impl Recurrence {
    /// Whether a day is one of them.
    pub fn holds(self, day: NaiveDate) -> bool {
        let starts =
            (self.days.0..=self.days.1).filter_map(|since| day.checked_sub_signed(TimeDelta::days(since.into())));
        starts.filter(|start| (1600..=2400).contains(&start.year())).any(|start| self.start.is(start))
    }
}

impl Start {
    fn is(self, day: NaiveDate) -> bool {
        let since = |month: u8, first: u8| {
            NaiveDate::from_ymd_opt(day.year(), month.into(), first.into()).map_or(-1, |first| (day - first).num_days())
        };
        let is_new_moon = |day: NaiveDate| Calendar::Chinese.date_of(day).1 == 1;
        match self {
            Self::Date(calendar, month, first) => calendar.date_of(day) == (Some(month), first),
            Self::Weekday(weekday, month, first) => day.weekday() == weekday && (0..7).contains(&since(month, first)),
            Self::NewMoon(month, first) => (0..30).contains(&since(month, first)) && is_new_moon(day),
            Self::Easter => Gregorian::easter(day.year()).to_rata_die() == rata_die(day),
            Self::OrthodoxEaster => Julian::easter(day.year()).to_rata_die() == rata_die(day),
        }
    }
}

fn rata_die(day: NaiveDate) -> RataDie {
    date(day).to_rata_die()
}

impl Calendar {
    /// The month and the day in it. A leap month has no number.
    fn date_of(self, day: NaiveDate) -> (Option<u8>, u8) {
        fn parts(day: NaiveDate, calendar: impl AsCalendar) -> (Option<u8>, u8) {
            let date = Date::from_rata_die(rata_die(day), calendar);
            let month = date.month().to_input();
            ((!month.is_leap()).then_some(month.number()), date.day_of_month().0)
        }
        match self {
            Self::Gregorian => (Some(day.month() as u8), day.day() as u8),
            Self::Hebrew => parts(day, Hebrew),
            Self::Hijri => parts(day, Hijri::new_umm_al_qura()),
            Self::Chinese => parts(day, ChineseTraditional::new()),
            Self::Persian => parts(day, Persian),
        }
    }
}

impl FromStr for Recurrence {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let month_and_day = |text: &str| {
            let (month, day) = text.split_once('-')?;
            let (month, day) = (month.parse().ok()?, day.parse().ok()?);
            ((1..=13).contains(&month) && (1..=31).contains(&day)).then_some((month, day))
        };
        let parse = || {
            let mut words: Vec<&str> = text.split_whitespace().collect();
            let days = match words.pop_if(|last| last.contains("..")).and_then(|last| last.split_once("..")) {
                Some((first, last)) => (first.parse().ok()?, last.parse().ok()?),
                None => (0, 0),
            };
            let start = match words[..] {
                ["easter"] => Start::Easter,
                ["orthodox", "easter"] => Start::OrthodoxEaster,
                [date] => month_and_day(date).map(|(month, day)| Start::Date(Calendar::Gregorian, month, day))?,
                ["new", "moon", "from", date] => month_and_day(date).map(|(month, day)| Start::NewMoon(month, day))?,
                [weekday, "from", date] => {
                    let (month, day) = month_and_day(date)?;
                    Start::Weekday(weekday.parse().ok()?, month, day)
                }
                [calendar, date] => {
                    let (month, day) = month_and_day(date)?;
                    Start::Date(calendar.parse().ok()?, month, day)
                }
                _ => return None,
            };
            (days.0 <= days.1).then_some(Self { start, days })
        };
        parse().context("not a yearly date")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn feasts_fall_on_their_published_dates() {
        for (rule, first, last) in [
            ("12-24 0..2", "2024-12-24", "2024-12-26"),
            ("easter -2..1", "2024-03-29", "2024-04-01"),
            ("orthodox easter", "2024-05-05", "2024-05-05"),
            ("thursday from 11-22", "2024-11-28", "2024-11-28"),
            ("hebrew 07-15 -1..1", "2024-04-22", "2024-04-24"),
            ("hijri 10-01 0..2", "2024-04-10", "2024-04-12"),
            ("chinese 01-01", "2024-02-10", "2024-02-10"),
            ("persian 01-01", "2024-03-20", "2024-03-20"),
            ("new moon from 10-17", "2024-11-01", "2024-11-01"),
        ] {
            let recurrence: Recurrence = rule.parse().unwrap();
            let year = NaiveDate::from_ymd_opt(2024, 1, 1).unwrap().iter_days().take(366);
            let days: Vec<_> = year.filter(|day| recurrence.holds(*day)).map(|day| day.to_string()).collect();
            assert_eq!((&*days[0], &*days[days.len() - 1]), (first, last), "{rule}");
        }
        assert!(["", "14-01", "mayan 01-01", "12-24 2..0"].iter().all(|rule| rule.parse::<Recurrence>().is_err()));
    }
}

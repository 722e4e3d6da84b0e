//! The dates in a sentence.

use super::vocabulary::{Cue, Vocabulary};
use crate::model::{Days, Period};
use chrono::{Datelike, Local, NaiveDate};

/// A date at the start of some words, and how many of them it takes: "2017", "2017-09-28", "September 2017",
/// "28 September 2017", "Sep 28th 2017" or "last year".
pub fn date(words: &[&str], vocabulary: &Vocabulary) -> Option<(Days, usize)> {
    let year =
        |word: &str| word.parse().ok().filter(|year| (Days::ALL.first.year()..=Days::ALL.last.year()).contains(year));
    let day = |word: &str| word.trim_end_matches(char::is_alphabetic).parse::<u32>().ok();
    let month = |word: &str| {
        let is_short_for = |name: &str| word.len() >= 3 && name.starts_with(word);
        vocabulary.months.iter().filter(|(name, _)| is_short_for(name)).map(|(_, month)| *month).min()
    };
    let period =
        |year: i32, month: Option<u32>| Days::of(Period { year: year as u16, month: month.map(|it| it as u8) });
    let one_day = || {
        let &[first, second, third, ..] = words else { return None };
        let (month, day) = month(second).zip(day(first)).or(month(first).zip(day(second)))?;
        Some((Days::on(NaiveDate::from_ymd_opt(year(third)?, month, day)?), 3))
    };
    let one_month = || Some((period(year(words.get(1)?)?, Some(month(words[0])?))?, 2));
    let relative = |count: usize| {
        let ago = match vocabulary.cues.get(&words.get(..count)?.join(" "))? {
            Cue::ThisYear => 0,
            Cue::LastYear => 1,
            _ => return None,
        };
        Some((period(Local::now().year() - ago, None)?, count))
    };
    let written = || Some((words[0].parse().ok().filter(|days| Days::ALL.overlap(*days))?, 1));
    one_day().or_else(one_month).or_else(|| (2..=3).find_map(relative)).or_else(written)
}

/// The days that a date stands for after a word such as "since".
pub fn bounded(days: Days, cue: Cue) -> Option<Days> {
    Some(match cue {
        Cue::Since => Days { first: days.first, ..Days::ALL },
        Cue::After => Days { first: days.last.succ_opt()?, ..Days::ALL },
        Cue::Before => Days { last: days.first.pred_opt()?, ..Days::ALL },
        Cue::Until => Days { last: days.last, ..Days::ALL },
        _ => return None,
    })
}

/// The days of two dates in one sentence. Two bounds narrow each other, and "2015 to 2017" runs from one to the other.
pub fn together(a: Days, b: Days) -> Days {
    let first = if [a.first, b.first].contains(&Days::ALL.first) { a.first.max(b.first) } else { a.first.min(b.first) };
    let last =
        if a.last == Days::ALL.last || b.last == Days::ALL.last { a.last.min(b.last) } else { a.last.max(b.last) };
    Days { first, last }
}

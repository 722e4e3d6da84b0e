//! iCalendar files, read as the occurrences that matter to some stretches of time.

mod details;
mod series;
#[cfg(test)]
mod tests;
mod zones;

use super::when::{When, Windows};
use crate::media::{Text, extension};
use crate::model::{Interval, Position};
use anyhow::{Context, Result, ensure};
use calcard::Parser;
use calcard::icalendar::{ICalendar, ICalendarComponentType};
use encoding_rs::{Encoding, UTF_8};
use regex::bytes::Regex;
use series::Event;
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use zones::Zones;

/// The most occurrences that a file may return.
const MOST_ENTRIES: usize = 1_000_000;
/// The most occurrences that a file's rules may generate, inside the windows or not.
const MOST_STEPS: usize = 20_000_000;

/// What a calendar file says about the windows asked for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Calendar {
    /// The occurrences, by start.
    pub entries: Vec<Entry>,
    /// What was left out or only partly understood, and why.
    pub warnings: Vec<String>,
}

/// One occurrence of a calendar entry.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// The entry's UID and the occurrence's original start, so that it survives being moved.
    pub uid: String,
    /// The summary line, which may be empty.
    pub title: String,
    /// The notes.
    pub description: Option<String>,
    /// When it takes place.
    pub when: When,
    /// The location as typed.
    pub location: Option<String>,
    /// From `GEO` or Apple's structured location.
    pub position: Option<Position>,
    /// The names, or else the addresses, of the people who did not decline, sorted.
    pub participants: Vec<String>,
    /// Whether it, its series or its calendar is marked as anything but public.
    pub is_private: bool,
    /// Whether it comes with a way to join by video or telephone.
    pub is_joinable: bool,
}

/// Whether a file that starts with `head` is a calendar.
pub fn recognises(path: &Path, head: &[u8]) -> bool {
    extension(path) == "ics" || Text::decode(path, head).content.trim_start().starts_with("BEGIN:VCALENDAR")
}

/// Reads the occurrences whose [`When::reach`] overlaps one of the windows, which are sorted by start.
pub fn read(path: &Path, windows: &[Interval]) -> Result<Calendar> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let text = Text::decode(path, &with_whole_characters(&bytes));
    let mut calendar = parse(&text.content, windows).with_context(|| path.display().to_string())?;
    calendar.warnings.extend(text.warning);
    Ok(calendar)
}

/// Lines are folded by their length in bytes, and many programs fold inside a character of UTF-8.
fn with_whole_characters(bytes: &[u8]) -> Cow<'_, [u8]> {
    if Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != UTF_8) {
        return bytes.into();
    }
    let fold = Regex::new(r"(?-u)[\r\n]+[ \t]([\x80-\xBF])").expect("the pattern is valid");
    fold.replace_all(bytes, b"$1")
}

fn parse(text: &str, windows: &[Interval]) -> Result<Calendar> {
    let text = without_trailing_spaces(text);
    let mut parser = Parser::new(&text);
    let mut expansion = Expansion { windows: Windows::new(windows), ..Expansion::default() };
    let mut found = false;
    loop {
        match parser.entry() {
            calcard::Entry::ICalendar(calendar) => {
                found = true;
                expansion.add(&calendar)?;
            }
            calcard::Entry::Eof => break,
            _ => {}
        }
    }
    ensure!(found, "not an iCalendar file: it has no BEGIN:VCALENDAR line");
    if !text.lines().rev().any(|line| line.trim().eq_ignore_ascii_case("END:VCALENDAR")) {
        expansion.warnings.insert("the file has no END:VCALENDAR line and may be cut short".into());
    }
    let mut entries: Vec<_> = expansion.entries.into_values().collect();
    entries.sort_by_key(|entry| entry.when.reach());
    Ok(Calendar { entries, warnings: expansion.warnings.into_iter().collect() })
}

/// The parser would take `BEGIN:VEVENT ` for another component. A space before a folded line is text, and stays.
fn without_trailing_spaces(text: &str) -> String {
    let mut clean = String::with_capacity(text.len());
    for line in text.split(['\r', '\n']).filter(|line| !line.is_empty()) {
        if !line.starts_with([' ', '\t']) {
            clean.truncate(clean.trim_end().len());
        }
        clean.extend(["\n", line]);
    }
    format!("{}\n", clean.trim())
}

/// The occurrences gathered so far.
#[derive(Default)]
struct Expansion {
    windows: Windows,
    entries: BTreeMap<String, Entry>,
    warnings: BTreeSet<String>,
    steps: usize,
}

impl Expansion {
    fn add(&mut self, calendar: &ICalendar) -> Result<()> {
        let zones = Zones::of(calendar, &mut self.warnings);
        let mut by_uid: BTreeMap<String, Vec<Event>> = BTreeMap::new();
        for component in calendar.components.iter().filter(|c| c.component_type == ICalendarComponentType::VEvent) {
            match Event::new(component, &zones) {
                // A calendar may have imported our own events, and a guess is no evidence for itself.
                Ok(event) if event.uid.starts_with(crate::graph::terms::DATA) => {}
                Ok(event) => by_uid.entry(event.uid.clone()).or_default().push(event),
                Err(error) => self.warn(&details::title(component), &format!("left out: {error}")),
            }
        }
        let is_all_private = calendar.components.first().is_some_and(details::is_private);
        for events in by_uid.values_mut() {
            // An occurrence that was moved need not repeat the class of its series.
            let is_series_private = events.iter().any(|event| event.is_private && event.replaces.is_none());
            events.iter_mut().for_each(|event| event.is_private |= is_all_private || is_series_private);
            series::expand(events, self);
            ensure!(self.steps <= MOST_STEPS, "its entries repeat more than {MOST_STEPS} times in all");
            ensure!(self.entries.len() <= MOST_ENTRIES, "more than {MOST_ENTRIES} occurrences overlap the photos");
        }
        Ok(())
    }

    fn warn(&mut self, title: &str, message: &str) {
        self.warnings.insert(format!("entry \"{title:.80}\": {message}"));
    }
}

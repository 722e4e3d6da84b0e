//! An event as a short account in Markdown. Every statement in it is read from the graph.

use super::{selection::events_to_share, shareable::device_name};
use crate::{
    corrections::{Correction, given_labels},
    graph::Graph,
    model::{Term, capitalised, day_of, lore},
    ontology::{Ontology, Phrase},
    sources::Credits,
    story::{DOUBTFUL, Role, StoredEvent, Story},
    workspace::Workspace,
};
use anyhow::Result;
use chrono::NaiveDateTime;
use itertools::Itertools;
use std::{cmp::Reverse, fmt::Write};

/// From this confidence on, a tag is stated without a hedge.
const SURE: f64 = 0.8;
/// An account has about this many lines of events. In a longer one each list keeps its largest.
const LINES: usize = 60;
/// No more than this many towns, people or cameras are named together.
const NAMED: usize = 5;

/// Tells an event, named as for [`Library::find_event`](crate::Library::find_event), in Markdown. What is uncertain is said to be.
pub fn markdown(workspace: &Workspace, event: &str) -> Result<String> {
    let events = events_to_share(workspace, Some(event))?;
    let root = &events[0];
    let lists = events.iter().filter(|event| event.role == Role::Day).count().max(1);
    let room = if events.len() > LINES { (LINES / lists).max(3) } else { LINES };
    let given_labels = given_labels(&Correction::load(&workspace.folder)?);
    let mut report = MarkdownReport {
        graph: &workspace.graph,
        words: &workspace.settings.wording()?,
        events: &events,
        room,
        given_labels,
        has_weather: false,
        text: String::new(),
    };
    writeln!(report.text, "# {}\n\n{}", escaped(&root.label), report.opening()?)?;
    if root.confidence.is_some() && !root.is_occasion() {
        report.list(&[root], 0)?;
    } else {
        report.parts(root)?;
    }
    writeln!(report.text, "\n*{}*", report.caveats()?.join(" "))?;
    if let Some(credits) = report.credits()? {
        writeln!(report.text, "\n*{credits}*")?;
    }
    Ok(report.text)
}

struct MarkdownReport<'a> {
    graph: &'a Graph,
    words: &'a Ontology,
    /// The event and those inside it.
    events: &'a [StoredEvent],
    /// The most lines in one list.
    room: usize,
    /// The labels that the user has given to events.
    given_labels: Vec<String>,
    /// Whether the text so far tells of the weather.
    has_weather: bool,
    text: String,
}

impl<'a> MarkdownReport<'a> {
    fn story(&self) -> Story<'a> {
        Story::of(self.graph)
    }

    fn children(&self, parent: &StoredEvent) -> Vec<&'a StoredEvent> {
        self.events.iter().filter(|event| event.parent.as_ref() == Some(&parent.id)).collect()
    }

    /// "32 photos, taken from Friday 17 May 2024 to Sunday 19 May 2024, in or near Lisbon (Portugal)."
    fn opening(&self) -> Result<String> {
        let root = &self.events[0];
        let (words, day) = (self.words, |wall: NaiveDateTime| self.words.language.day_with_weekday(day_of(wall)));
        let when = root.start().map(day).zip(root.end().map(day)).map(|(first, last)| match first == last {
            true => words.phrase(Phrase::TakenOn, &[("date", &first)]),
            false => words.phrase(Phrase::TakenBetween, &[("first", &first), ("last", &last)]),
        });
        let countries = self.listed(visits(self.events.iter()).flat_map(|event| &event.country));
        let place = match (self.towns(self.events.iter()), countries) {
            (Some(towns), Some(countries)) => Some(format!("{towns} ({countries})")),
            (towns, countries) => towns.or(countries),
        };
        let place = place.map(|place| words.phrase(Phrase::InOrNear, &[("place", &place)]));
        let mut sentences = vec![[Some(self.photos(root.photos)), when, place].into_iter().flatten().join(", ") + "."];
        if let Some(hedge) = self.hedge(root).filter(|_| root.is_occasion()) {
            let (hedge, class) = (words.phrase(hedge, &[]), escaped(words.name(root.class())));
            sentences.push(words.phrase(Phrase::KindOfOccasion, &[("hedge", &hedge), ("class", &class)]));
        }
        if let Some(people) = self.listed(self.events.iter().flat_map(|event| &event.participants)) {
            sentences.push(words.phrase(Phrase::NamedPeople, &[("people", &people)]));
        }
        let devices = self.story().devices(root)?.iter().map(|name| device_name(name)).collect_vec();
        if let Some(names) = self.listed(devices.iter().sorted()).filter(|_| devices.len() > 1) {
            sentences.push(words.counted(Phrase::Cameras, devices.len(), &[("names", &names)]));
        }
        Ok(sentences.join(" "))
    }

    fn photos(&self, count: usize) -> String {
        self.words.counted(Phrase::Photos, count, &[])
    }

    fn towns<'e>(&self, events: impl Iterator<Item = &'e StoredEvent>) -> Option<String> {
        self.listed(visits(events).flat_map(|event| &event.town))
    }

    /// "A, B and C", without repeats.
    fn listed<'n>(&self, names: impl Iterator<Item = &'n String>) -> Option<String> {
        let mut names = names.unique().map(|name| escaped(name)).collect_vec();
        if names.len() > NAMED {
            let rest = names.split_off(NAMED - 1).len();
            names.push(self.words.counted(Phrase::Others, rest, &[]));
        }
        (!names.is_empty()).then(|| self.words.language.list(&names))
    }

    /// Days and occasions get headings, and the events between them are listed.
    fn parts(&mut self, whole: &StoredEvent) -> Result<()> {
        let is_section = |event: &StoredEvent| event.role == Role::Day || event.is_occasion();
        for run in self.children(whole).chunk_by(|a, b| !is_section(a) && !is_section(b)) {
            let section = run[0];
            if !is_section(section) {
                self.list(run, 0)?;
                continue;
            }
            let level = "#".repeat(1 + section.depth - self.events[0].depth);
            let doubt =
                self.hedge(section).map(|hedge| format!(" ({})", self.words.phrase(hedge, &[]))).unwrap_or_default();
            writeln!(self.text, "\n{level} {}{doubt}", escaped(&section.label))?;
            let own = self.towns(self.children(section).into_iter());
            if let Some(own) = own.filter(|own| Some(own) != self.towns(self.events.iter()).as_ref()) {
                writeln!(self.text, "\n{}.", capitalised(&self.words.phrase(Phrase::InOrNear, &[("place", &own)])))?;
            }
            self.parts(section)?;
        }
        Ok(())
    }

    fn list(&mut self, events: &[&StoredEvent], level: usize) -> Result<()> {
        let ranked = events.iter().sorted_by_key(|event| (event.is_nameless(), Reverse(event.photos))).collect_vec();
        // A line that stands for one other would save nothing.
        let (_, rest) = ranked.split_at(if ranked.len() > self.room + 1 { self.room } else { ranked.len() });
        let indent = "  ".repeat(level);
        if level == 0 {
            writeln!(self.text)?;
        }
        for event in events.iter().filter(|event| rest.iter().all(|other| other.id != event.id)) {
            let line = self.line(event)?;
            writeln!(self.text, "{indent}- {line}")?;
            self.list(&self.children(event), level + 1)?;
        }
        if !rest.is_empty() {
            let size = self.photos(rest.iter().map(|event| event.photos).sum());
            writeln!(self.text, "{indent}- {}", self.words.counted(Phrase::LeftOut, rest.len(), &[("photos", &size)]))?;
        }
        Ok(())
    }

    /// "20:10–21:00: probably **Dinner at Tasca da Sardinha**, with Ana (3 photos; rain)."
    fn line(&mut self, event: &StoredEvent) -> Result<String> {
        let (words, hours) = (self.words, event.hours().map(|hours| hours + ": ").unwrap_or_default());
        if event.is_miscellaneous() && !event.is_corrected {
            let place = event.place.as_ref().map(|it| words.phrase(Phrase::ProbablyAt, &[("place", &escaped(it))]));
            let what = [self.photos(event.photos)].into_iter().chain(place).join(", ");
            return Ok(format!("{hours}{what} ({}).", words.phrase(Phrase::Unrecognised, &[])));
        }
        let hedge = self.hedge(event);
        let label = format!("**{}**", escaped(&event.label));
        let mut text = hedge.map(|hedge| words.phrase(hedge, &[])).into_iter().chain([label]).join(" ");
        // A calendar's title or the user's own may not name the venue, and a label may use its translation.
        let mut names = event.venue_names();
        if let Some(place) = event.place.as_ref().filter(|_| !names.any(|name| event.label.contains(name))) {
            text = words.phrase(Phrase::AtPlace, &[("event", &text), ("place", &escaped(place))]);
        }
        if let Some(other) = self.runner_up(event)?.filter(|_| matches!(hedge, Some(Phrase::Possibly))) {
            write!(text, ", {}", words.phrase(Phrase::OrElse, &[("event", &escaped(&other))]))?;
        }
        if let Some(people) = self.listed(event.participants.iter()) {
            write!(text, ", {}", words.phrase(Phrase::WithPeople, &[("people", &people)]))?;
        }
        let conditions = self.story().conditions(event)?.into_iter();
        let weather =
            conditions.filter(|condition| condition.kind == *lore::weather && condition.confidence >= DOUBTFUL);
        let weather = weather.map(|condition| words.name(&Term::new(&condition.value)).to_owned()).collect_vec();
        self.has_weather |= !weather.is_empty();
        let weather =
            self.listed(weather.iter()).map(|weather| words.phrase(Phrase::Weather, &[("weather", &weather)]));
        Ok(format!("{hours}{text} ({}).", [self.photos(event.photos)].into_iter().chain(weather).join("; ")))
    }

    /// The likeliest other reading, if it is at least half as likely as the one that was chosen.
    fn runner_up(&self, event: &StoredEvent) -> Result<Option<String>> {
        for other in self.story().alternatives(event)? {
            let is_close = event.confidence.is_some_and(|own| other.confidence >= own / 2.0);
            // That a banquet may be a meal tells nothing.
            let is_vaguer = event.types[1..].iter().any(|class| class.name() == other.class.name());
            if is_close && !is_vaguer && other.cancelled.is_none() && other.class != *lore::Miscellaneous {
                let class = self.words.name(&other.class);
                let at = |venue: String| self.words.phrase(Phrase::AtPlace, &[("event", class), ("place", &venue)]);
                return Ok(Some(other.place.map_or(class.to_owned(), at)));
            }
        }
        Ok(None)
    }

    /// The word that a tag needs, unless it is sure or the user's own.
    fn hedge(&self, event: &StoredEvent) -> Option<Phrase> {
        let is_named = event.is_corrected && self.given_labels.contains(&event.label);
        let confidence = event.confidence.filter(|confidence| *confidence < SURE && !is_named)?;
        Some(if confidence < DOUBTFUL { Phrase::Possibly } else { Phrase::Probably })
    }

    fn caveats(&self) -> Result<Vec<String>> {
        let root = &self.events[0];
        let words = self.words;
        let inferred = if root.span.is_some() { Phrase::Inferred } else { Phrase::InferredWithoutDates };
        let mut notes = vec![words.phrase(inferred, &[])];
        if root.span.is_some_and(|span| !span.is_zoned()) {
            notes.push(words.phrase(Phrase::UnknownZone, &[]));
        }
        for clock in self.story().clocks_of(root.id.as_str())? {
            let device = escaped(&device_name(&clock.device));
            if clock.offset_s != 0 {
                notes.push(words.phrase(Phrase::ClockCorrected, &[("device", &device), ("offset", &clock.offset)]));
            } else if clock.status == "cannot-tell" {
                notes.push(words.phrase(Phrase::ClockUnchecked, &[("device", &device)]));
            }
        }
        Ok(notes)
    }

    /// A link to the source of each kind of data that the account shows.
    fn credits(&self) -> Result<Option<String>> {
        let Credits { weather, venues, towns } = Credits::of(self.graph)?;
        let has_venues = self.events.iter().any(|event| event.place.is_some());
        let has_towns = self.events.iter().any(|event| event.town.is_some());
        let kinds = [(weather, self.has_weather), (venues, has_venues), (towns, has_towns)];
        let due = kinds.into_iter().filter(|(_, is_shown)| *is_shown).flat_map(|(credits, _)| credits);
        let links = due.map(|credit| format!("[{}]({}) ({}).", credit.text, credit.link, credit.licence)).join(" ");
        Ok(Some(links).filter(|links| !links.is_empty()))
    }
}

/// The events that were at one place. A day or an occasion only has the place of most of its photos.
fn visits<'e>(events: impl Iterator<Item = &'e StoredEvent>) -> impl Iterator<Item = &'e StoredEvent> {
    events.filter(|event| !event.is_occasion() && event.role != Role::Day)
}

/// Text on one line that Markdown shows as it is.
fn escaped(text: &str) -> String {
    let words =
        text.split(|letter: char| letter.is_whitespace() || letter.is_control()).filter(|word| !word.is_empty());
    let with_backslash = |letter: char| "\\`*_[]<>#|~&$".contains(letter).then_some('\\').into_iter().chain([letter]);
    words.map(|word| word.chars().flat_map(with_backslash).collect::<String>()).join(" ")
}

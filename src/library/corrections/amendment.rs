//! A correction as the user words it, and what it means for the photos as they are now.

use super::{
    Action, Correction,
    members::{Member, Sort},
};
use crate::{
    library::plain,
    library::{EventView, Library, settings::remember},
    model::{Term, lore},
    narrate::occasions::Home,
    ontology::Ontology,
};
use anyhow::{Context, Result, ensure};
use chrono::NaiveDateTime;
use itertools::Itertools;
use serde::Deserialize;

/// Longer than any label that a person would type.
const LONGEST_TEXT: usize = 500;

/// Events and photos are named as for [`Library::find_event`], and classes by their local name or label.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "action", rename_all = "kebab-case")]
#[allow(missing_docs, reason = "the fields are named by their variant")]
pub enum Amendment {
    /// Gives an event another label.
    Rename { event: String, label: String },
    /// Gives an event another class, and another place too if one is given. A day can become an occasion.
    Class { event: String, class: String, place: Option<String> },
    /// Gives an event another place, or none if the name is empty.
    Place { event: String, place: String },
    /// Fixes an event's photos, class and place as they are.
    Confirm { event: String },
    /// Says that an event's class is wrong, or that an occasion is none.
    Reject { event: String },
    /// Makes several events one.
    Merge { events: Vec<String> },
    /// Starts a new event at one of an event's photos.
    Split { event: String, photo: String },
    /// Moves photos to an event.
    Move { photos: Vec<String>, event: String },
    /// Says where home is or was.
    Home(Home),
    /// Adds seconds to the clock of a device, named by its label or by one of its photos.
    Offset { device: String, seconds: i64 },
    /// Says that a photo was taken at the same moment as another. In one occasion the less trusted clock moves, and
    /// elsewhere that of the first photo.
    Simultaneous { photo: String, other: String },
    /// Gives the true local time of a photo, as a clock in it shows.
    Shows { photo: String, time: NaiveDateTime },
}

/// The fields of a [`Correction`]: its action, whether it is of occasions, its groups and its summary.
type Meaning = (Action, bool, Vec<Vec<Member>>, String);

impl Library {
    pub(super) fn interpret(&self, amendment: &Amendment) -> Result<Correction> {
        let (action, of_occasions, groups, summary) = match amendment {
            Amendment::Rename { event, label } => {
                let (event, label) = (self.find_event(event)?, tidy(label)?);
                ensure!(!label.is_empty(), "the label is empty");
                let summary = format!("\"{}\" is called \"{label}\"", event.label);
                let action = if self.sort(&event)? == Sort::Tag {
                    Action::Rename { label }
                } else {
                    Action::Name { label, class: self.class_of(&event)? }
                };
                (action, false, vec![self.members(&event)?], summary)
            }
            Amendment::Class { event, class, place } => {
                let event = self.find_event(event)?;
                let is_whole = matches!(self.sort(&event)?, Sort::Occasion | Sort::Day);
                let class = class_named(&self.settings.ontology()?, class, is_whole)?;
                let summary = format!("\"{}\" is of the class {class}", event.label);
                (
                    Action::Class { class: class.iri().to_owned(), place: place.as_deref().map(tidy).transpose()? },
                    is_whole,
                    vec![self.members(&event)?],
                    summary,
                )
            }
            Amendment::Place { event, place } => {
                let (event, place) = (self.find_event(event)?, tidy(place)?);
                ensure!(
                    self.sort(&event)? == Sort::Tag,
                    "\"{}\" has no place of its own; correct the event that has one",
                    event.label
                );
                let summary =
                    format!("\"{}\" is at {}", event.label, if place.is_empty() { "no venue" } else { &place });
                (Action::Place { place }, false, vec![self.members(&event)?], summary)
            }
            Amendment::Confirm { event } | Amendment::Reject { event } => {
                let event = self.find_event(event)?;
                let (sort, class) = (self.sort(&event)?, self.class_of(&event)?);
                ensure!(
                    matches!(sort, Sort::Occasion | Sort::Tag),
                    "\"{}\" is a day or a part; correct the event that it holds or belongs to",
                    event.label
                );
                let (action, verdict) = if matches!(amendment, Amendment::Confirm { .. }) {
                    (Action::Class { class, place: event.place.clone() }, "right")
                } else {
                    ensure!(class != lore!("Miscellaneous").iri(), "\"{}\" has no class to reject", event.label);
                    (Action::Reject { class }, "wrong")
                };
                (
                    action,
                    sort == Sort::Occasion,
                    vec![self.members(&event)?],
                    format!("\"{}\" is {verdict}", event.label),
                )
            }
            Amendment::Merge { events } => {
                let events: Vec<_> = events
                    .iter()
                    .map(|event| self.find_event(event))
                    .process_results(|events| events.unique_by(|event| event.id.clone()).collect())?;
                ensure!(events.len() >= 2, "merging takes two different events");
                let sorts: Vec<_> = events.iter().map(|event| self.sort(event)).try_collect()?;
                let is_whole = sorts.iter().all(|sort| matches!(sort, Sort::Occasion | Sort::Day));
                ensure!(
                    is_whole || sorts.iter().all(|sort| *sort == Sort::Tag),
                    "merge events with events, or occasions with occasions and days"
                );
                let members = events.iter().map(|event| self.members(event)).flatten_ok().try_collect()?;
                (
                    Action::Merge,
                    is_whole,
                    vec![members],
                    format!("{} are one", events.iter().map(|event| format!("\"{}\"", event.label)).join(" and ")),
                )
            }
            Amendment::Split { event, photo } => self.split(&self.find_event(event)?, photo)?,
            Amendment::Move { photos, event } => self.moved(photos, &self.find_event(event)?)?,
            Amendment::Home(home) => (
                Action::Home(home.clone()),
                false,
                Vec::new(),
                format!("home is at {}, {}", home.latitude, home.longitude),
            ),
            Amendment::Offset { device, seconds } => (
                Action::Offset { seconds: *seconds },
                false,
                vec![self.clock_photos(device)?],
                format!("the clock of {device} needs {seconds:+} s"),
            ),
            Amendment::Simultaneous { photo, other } => {
                let pair = vec![self.timed(photo)?, self.timed(other)?];
                let device =
                    |member: &Member| anyhow::Ok(self.graph.node(member.iri.as_str())?.get::<String>("device"));
                ensure!(device(&pair[0])? != device(&pair[1])?, "both photos are from one device");
                (Action::Simultaneous, false, vec![pair], format!("{photo} and {other} are of one moment"))
            }
            Amendment::Shows { photo, time } => (
                Action::Shows { time: *time },
                false,
                vec![vec![self.timed(photo)?]],
                format!("{photo} was taken at {time}"),
            ),
        };
        let groups = groups
            .into_iter()
            .map(|members: Vec<Member>| members.into_iter().map(|member| member.reference).collect())
            .collect();
        let correction = Correction { summary, action, of_occasions, groups, moved: Vec::new() };
        correction.check().map(|()| correction)
    }

    fn split(&self, event: &EventView, photo: &str) -> Result<Meaning> {
        let sort = self.sort(event)?;
        ensure!(
            matches!(sort, Sort::Occasion | Sort::Tag),
            "\"{}\" is a day or a part, and cannot be split",
            event.label
        );
        let (mut before, first) = (self.members(event)?, self.find_photo(photo)?);
        let at = before
            .iter()
            .position(|member| member.iri == first)
            .with_context(|| format!("{photo} is not in \"{}\"", event.label))?;
        let mut after = before.split_off(at);
        if sort == Sort::Occasion {
            // The photo's own event goes whole to the second occasion.
            let own = self.members(&self.tag_of(first.as_str())?)?;
            after.extend(before.extract_if(.., |member| own.contains(member)));
        }
        ensure!(!before.is_empty(), "{photo} already begins \"{}\"", event.label);
        Ok((
            Action::Split,
            sort == Sort::Occasion,
            vec![before, after],
            format!("\"{}\" ends before {photo}", event.label),
        ))
    }

    fn moved(&self, photos: &[String], event: &EventView) -> Result<Meaning> {
        ensure!(
            self.sort(event)? == Sort::Tag,
            "\"{}\" is an occasion, a day or a part; name one of the events",
            event.label
        );
        ensure!(!photos.is_empty(), "name the photos to move");
        let moved: Vec<Member> = photos.iter().map(|photo| self.member(self.find_photo(photo)?)).try_collect()?;
        let mut groups = vec![self.members(event)?];
        // What stays behind is fixed too, or it could follow.
        let sources = moved
            .iter()
            .filter_map(|member| self.tag_of(member.iri.as_str()).ok())
            .filter(|source| source.id != event.id && source.confidence.is_some());
        for source in sources.unique_by(|source| source.id.clone()).collect_vec() {
            groups.push(self.members(&source)?.into_iter().filter(|member| !moved.contains(member)).collect());
        }
        remember(&mut groups[0], moved);
        let what =
            if let [photo] = photos { format!("{photo} belongs") } else { format!("{} photos belong", photos.len()) };
        Ok((Action::Move, false, groups, format!("{what} to \"{}\"", event.label)))
    }
}

fn tidy(text: &str) -> Result<String> {
    ensure!(text.len() <= LONGEST_TEXT, "the text is longer than {LONGEST_TEXT} bytes");
    Ok(text.split_whitespace().join(" "))
}

/// The class of occasions, or else of events, with this name or label.
fn class_named(ontology: &Ontology, name: &str, is_occasion: bool) -> Result<Term> {
    let is_real = |class: &Term| ![lore!("Event"), lore!("Day"), lore!("Occasion")].contains(&class);
    let (fitting, other): (Vec<_>, Vec<_>) = ontology
        .descendants(lore!("Event"))
        .into_iter()
        .filter(is_real)
        .partition(|class| ontology.is_a(class, lore!("Occasion")) == is_occasion);
    let find = |classes: &[Term]| {
        let by_name = classes.iter().find(|class| class.iri() == name || plain(class.name()) == plain(name));
        by_name.or_else(|| classes.iter().find(|class| plain(ontology.label(class)) == plain(name))).cloned()
    };
    find(&fitting).with_context(|| match (find(&other), is_occasion) {
        (Some(class), true) => format!("{class} is a class of events, and this is a day or an occasion"),
        (Some(class), false) => format!("{class} is a class of occasions; give it to the day or the occasion"),
        (None, _) => {
            let nearest =
                fitting.iter().min_by_key(|class| strsim::damerau_levenshtein(&plain(class.name()), &plain(name)));
            format!(
                "there is no class `{name}`{}",
                nearest.iter().map(|class| format!("; the nearest is {class}")).join("")
            )
        }
    })
}

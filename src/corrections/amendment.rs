//! A correction as the user words it, and what it means for the photos as they are now.

use super::{Action, Correction};
use crate::{
    captures::PhotoRef,
    model::{Term, folded, lore},
    occasions::Home,
    ontology::Ontology,
    story::{Member, Role, StoredEvent, Story},
    workspace::{Settings, extend_distinct},
};
use anyhow::{Context, Result, bail, ensure};
use chrono::NaiveDateTime;
use itertools::Itertools;
use serde::Deserialize;

/// Longer than any label that a person would type.
const LONGEST_TEXT: usize = 500;

/// Events and photos are named as for [`Library::find_event`](crate::Library::find_event), and classes by their local name or label.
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

impl Amendment {
    /// The correction that this asks for, given the story as it stands.
    pub(crate) fn interpret(&self, story: Story, settings: &Settings) -> Result<Correction> {
        let correction = match self {
            Self::Rename { event, label } => rename(story, &story.find_event(event)?, tidy(label)?),
            Self::Class { event, class, place } => {
                let event = story.find_event(event)?;
                let class = class_named(&settings.ontology()?, class, event.role.is_occasion_or_day())?;
                let summary = format!("\"{}\" is of the class {class}", event.label);
                let place = place.as_deref().map(tidy).transpose()?;
                about(story, &event, Action::Class { class: class.iri().to_owned(), place }, summary)
            }
            Self::Place { event, place } => set_place(story, &story.find_event(event)?, tidy(place)?),
            Self::Confirm { event } => judge(story, &story.find_event(event)?, true),
            Self::Reject { event } => judge(story, &story.find_event(event)?, false),
            Self::Merge { events } => merge(story, events),
            Self::Split { event, photo } => split(story, &story.find_event(event)?, photo),
            Self::Move { photos, event } => move_photos(story, photos, &story.find_event(event)?),
            Self::Home(home) => {
                let summary = format!("home is at {}, {}", home.latitude, home.longitude);
                Ok(of_photos(Action::Home(home.clone()), Vec::new(), summary))
            }
            Self::Offset { device, seconds } => {
                let summary = format!("the clock of {device} needs {seconds:+} s");
                Ok(of_photos(Action::Offset { seconds: *seconds }, vec![clock_photos(story, device)?], summary))
            }
            Self::Simultaneous { photo, other } => {
                let pair = vec![timed(story, photo)?, timed(story, other)?];
                ensure!(pair[0].device != pair[1].device, "both photos are from one device");
                Ok(of_photos(Action::Simultaneous, vec![pair], format!("{photo} and {other} are of one moment")))
            }
            Self::Shows { photo, time } => {
                let summary = format!("{photo} was taken at {time}");
                Ok(of_photos(Action::Shows { time: *time }, vec![vec![timed(story, photo)?]], summary))
            }
        }?;
        correction.check().map(|()| correction)
    }
}

/// A correction of events or clocks. The next run notes the rest of what identifies its photos.
fn of_photos(action: Action, groups: Vec<Vec<Member>>, summary: String) -> Correction {
    let reference = |member: Member| PhotoRef { id: member.id.to_string(), path: member.path, ..PhotoRef::default() };
    let groups = groups.into_iter().map(|members| members.into_iter().map(reference).collect()).collect();
    Correction { summary, action, of_occasions: false, groups, moved: Vec::new() }
}

/// A correction of all the photos of an event or an occasion.
fn about(story: Story, event: &StoredEvent, action: Action, summary: String) -> Result<Correction> {
    let correction = of_photos(action, vec![story.members(event)?], summary);
    Ok(Correction { of_occasions: event.role.is_occasion_or_day(), ..correction })
}

fn rename(story: Story, event: &StoredEvent, label: String) -> Result<Correction> {
    ensure!(!label.is_empty(), "the label is empty");
    let summary = format!("\"{}\" is called \"{label}\"", event.label);
    let action = match event.role {
        Role::Tag => Action::Rename { label },
        _ => Action::Name { label, class: event.class().iri().to_owned() },
    };
    Ok(of_photos(action, vec![story.members(event)?], summary))
}

fn set_place(story: Story, event: &StoredEvent, place: String) -> Result<Correction> {
    ensure!(
        matches!(event.role, Role::Tag | Role::Occasion),
        "\"{}\" has no place of its own; correct the event that has one",
        event.label
    );
    let summary = format!("\"{}\" is at {}", event.label, if place.is_empty() { "no venue" } else { &place });
    about(story, event, Action::Place { place }, summary)
}

fn judge(story: Story, event: &StoredEvent, is_right: bool) -> Result<Correction> {
    let label = &event.label;
    ensure!(
        matches!(event.role, Role::Occasion | Role::Tag),
        "\"{label}\" is a day or a part; correct the event that it holds or belongs to"
    );
    let class = event.class().iri().to_owned();
    if is_right {
        return about(
            story,
            event,
            Action::Class { class, place: event.place.clone() },
            format!("\"{label}\" is right"),
        );
    }
    ensure!(!event.is_miscellaneous(), "\"{label}\" has no class to reject");
    about(story, event, Action::Reject { class }, format!("\"{label}\" is wrong"))
}

fn merge(story: Story, names: &[String]) -> Result<Correction> {
    let events: Vec<_> = names.iter().map(|name| story.find_event(name)).try_collect()?;
    let events = events.into_iter().unique_by(|event| event.id.clone()).collect_vec();
    ensure!(events.len() >= 2, "merging takes two different events");
    let of_occasions = events.iter().all(|event| event.role.is_occasion_or_day());
    ensure!(
        of_occasions || events.iter().all(|event| event.role == Role::Tag),
        "merge events with events, or occasions with occasions and days"
    );
    let members = events.iter().map(|event| story.members(event)).flatten_ok().try_collect()?;
    let summary = format!("{} are one", events.iter().map(|event| format!("\"{}\"", event.label)).join(" and "));
    Ok(Correction { of_occasions, ..of_photos(Action::Merge, vec![members], summary) })
}

fn split(story: Story, event: &StoredEvent, photo: &str) -> Result<Correction> {
    let label = &event.label;
    ensure!(matches!(event.role, Role::Occasion | Role::Tag), "\"{label}\" is a day or a part, and cannot be split");
    let first = story.member(&story.find_photo(photo)?)?;
    let mut before = story.members(event)?;
    let at =
        before.iter().position(|member| *member == first).with_context(|| format!("{photo} is not in \"{label}\""))?;
    let mut after = before.split_off(at);
    if event.is_occasion() {
        // The photo's own event goes whole to the second occasion.
        let own = story.members(&story.tag_of(first.id)?)?;
        after.extend(before.extract_if(.., |member| own.contains(member)));
    }
    ensure!(!before.is_empty(), "{photo} already begins \"{label}\"");
    let correction = of_photos(Action::Split, vec![before, after], format!("\"{label}\" ends before {photo}"));
    Ok(Correction { of_occasions: event.is_occasion(), ..correction })
}

fn move_photos(story: Story, photos: &[String], event: &StoredEvent) -> Result<Correction> {
    ensure!(event.role == Role::Tag, "\"{}\" is an occasion, a day or a part; name one of the events", event.label);
    ensure!(!photos.is_empty(), "name the photos to move");
    let moved: Vec<Member> = photos.iter().map(|photo| story.member(&story.find_photo(photo)?)).try_collect()?;
    let mut groups = vec![story.members(event)?];
    // What stays behind is fixed too, or it could follow.
    let sources = moved.iter().filter_map(|member| story.tag_of(member.id).ok());
    let sources = sources.filter(|source| source.id != event.id && source.confidence.is_some());
    for source in sources.unique_by(|source| source.id.clone()) {
        groups.push(story.members(&source)?.into_iter().filter(|member| !moved.contains(member)).collect());
    }
    extend_distinct(&mut groups[0], moved);
    let what =
        if let [photo] = photos { format!("{photo} belongs") } else { format!("{} photos belong", photos.len()) };
    Ok(of_photos(Action::Move, groups, format!("{what} to \"{}\"", event.label)))
}

fn timed(story: Story, photo: &str) -> Result<Member> {
    let member = story.member(&story.find_photo(photo)?)?;
    ensure!(member.time.is_some(), "{photo} has no time to correct");
    Ok(member)
}

/// One photo, or for a device's name one from each week in which it was used.
fn clock_photos(story: Story, name: &str) -> Result<Vec<Member>> {
    let devices = story.all_devices()?;
    let members = match devices.iter().find(|(label, _)| label.eq_ignore_ascii_case(name)) {
        Some((_, device)) => story.taken_by(device)?,
        None if story.find_photo(name).is_ok() => return Ok(vec![timed(story, name)?]),
        None => {
            let labels = devices.iter().map(|(label, _)| label).sorted().join(", ");
            bail!("`{name}` is neither a photo nor a device; the devices are {labels}")
        }
    };
    let week = |member: &Member| member.time.map(|time| time.timestamp() / (7 * 86_400));
    let weekly = members.into_iter().filter(|member| member.time.is_some()).unique_by(week).collect_vec();
    ensure!(!weekly.is_empty(), "{name} wrote no times");
    Ok(weekly)
}

fn tidy(text: &str) -> Result<String> {
    ensure!(text.len() <= LONGEST_TEXT, "the text is longer than {LONGEST_TEXT} bytes");
    Ok(text.split_whitespace().join(" "))
}

/// The class of occasions, or else of events, with this name or label.
fn class_named(ontology: &Ontology, name: &str, is_occasion: bool) -> Result<Term> {
    let is_real = |class: &Term| ![lore::Event, lore::Day, lore::Occasion].contains(&class);
    let (fitting, other): (Vec<_>, Vec<_>) = ontology
        .descendants(lore::Event)
        .into_iter()
        .filter(is_real)
        .partition(|class| ontology.is_a(class, lore::Occasion) == is_occasion);
    let find = |classes: &[Term]| {
        let by_name = classes.iter().find(|class| class.iri() == name || folded(class.name()) == folded(name));
        by_name.or_else(|| classes.iter().find(|class| folded(ontology.label(class)) == folded(name))).cloned()
    };
    find(&fitting).with_context(|| match (find(&other), is_occasion) {
        (Some(class), true) => format!("{class} is a class of events, and this is a day or an occasion"),
        (Some(class), false) => format!("{class} is a class of occasions; give it to the day or the occasion"),
        (None, _) => {
            let nearest =
                fitting.iter().min_by_key(|class| strsim::damerau_levenshtein(&folded(class.name()), &folded(name)));
            format!(
                "there is no class `{name}`{}",
                nearest.iter().map(|class| format!("; the nearest is {class}")).join("")
            )
        }
    })
}

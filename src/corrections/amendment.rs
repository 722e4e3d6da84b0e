//! A correction as the user words it, and what it means for the photos as they are now.

use super::{Action, Correction, clocks::Clocks, events::Events};
use crate::{occasions::Home, story::Story, workspace::Workspace};
use anyhow::{Result, ensure};
use chrono::{NaiveDate, NaiveDateTime};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// More characters than any label that a person would type.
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
    /// Gives the seconds to add to what a clock wrote, in place of any repair. It is named by one of its photos, or by
    /// the label of its device for all that this has taken.
    Offset { device: String, seconds: i64 },
    /// Moves the clock behind a photo by some seconds from where it now is.
    Nudge { photo: String, seconds: i64 },
    /// Says that a photo was taken at the same moment as another. The less trusted clock moves.
    Simultaneous { photo: String, other: String },
    /// Gives the true local time of a photo, as a clock in it shows.
    Shows { photo: String, time: NaiveDateTime },
}

/// A correction that is not made yet, and what it would change.
#[derive(Clone, Debug, Serialize)]
pub struct Preview {
    /// The correction.
    pub correction: Correction,
    /// What it would do beyond its summary, such as "moves 106 photos by 4 h 47 min". Only a large change has this.
    pub impact: Option<String>,
}

impl From<Correction> for Preview {
    fn from(correction: Correction) -> Self {
        Self { correction, impact: None }
    }
}

impl Amendment {
    /// The correction that this asks for, given the story as it stands.
    pub(crate) fn interpret(&self, workspace: &Workspace) -> Result<Preview> {
        let story = Story::of(&workspace.graph);
        let (events, clocks) = (Events { story, workspace }, Clocks { story, workspace });
        let preview = match self {
            Self::Rename { event, label } => events.rename(event, tidy(label)?),
            Self::Class { event, class, place } => {
                events.set_class(event, class, place.as_deref().map(tidy).transpose()?)
            }
            Self::Place { event, place } => events.set_place(event, tidy(place)?),
            Self::Confirm { event } => events.confirm(event),
            Self::Reject { event } => events.reject(event),
            Self::Merge { events: names } => events.merge(names),
            Self::Split { event, photo } => events.split(event, photo),
            Self::Move { photos, event } => events.move_photos(photos, event),
            Self::Home(home) => Ok(state_home(home)),
            Self::Offset { device, seconds } => clocks.offset(device, *seconds),
            Self::Nudge { photo, seconds } => clocks.nudge(photo, *seconds),
            Self::Simultaneous { photo, other } => clocks.simultaneous(photo, other),
            Self::Shows { photo, time } => clocks.shows(photo, *time),
        }?;
        preview.correction.check().map(|()| preview)
    }
}

fn state_home(home: &Home) -> Preview {
    let day = |day: NaiveDate| day.format("%-d %B %Y");
    let when = match (home.from.map(day), home.to.map(day)) {
        (Some(from), Some(to)) => format!("from {from} to {to}"),
        (Some(from), None) => format!("since {from}"),
        (None, Some(to)) => format!("until {to}"),
        (None, None) => "for all time".to_owned(),
    };
    let summary = format!("home is at {:.4}, {:.4} {when}", home.latitude, home.longitude);
    let impact = format!("replaces the homes that were found {when}, so days elsewhere may become trips");
    Preview { correction: Correction::new(Action::Home(home.clone()), &[], summary), impact: Some(impact) }
}

fn tidy(text: &str) -> Result<String> {
    ensure!(text.chars().count() <= LONGEST_TEXT, "the text is longer than {LONGEST_TEXT} characters");
    Ok(text.split_whitespace().join(" "))
}

//! Corrections: the only data in a library that cannot be rebuilt. They hang on photos, so they outlive any event.
//!
//! An [`Amendment`] is what the user asks for, in terms of the story as it stands. It becomes a [`Correction`], which
//! names photos and is kept in a file. Every run replays that file into [`Stated`].

mod amendment;
mod following;
mod list;
mod replay;
mod rolls;

pub use amendment::Amendment;
pub use following::{complete, follow_photos, idle};
pub use list::{FILE, add_imported, given_labels, save, stated_homes, take_back};
pub use replay::{PinId, Stated};

use crate::{captures::PhotoRef, model::Position, occasions::Home};
use anyhow::{Context, Result, ensure};
use chrono::{Datelike, NaiveDateTime};
use serde::{Deserialize, Serialize};

/// What a correction says. Classes are IRIs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "kebab-case")]
#[allow(missing_docs, reason = "the fields are named by their variant")]
pub enum Action {
    /// The first group has this label.
    Rename { label: String },
    /// The occasion, day or part of this class that holds the first group has this label.
    Name { label: String, class: String },
    /// The first group has this class, and this place if one is given.
    Class { class: String, place: Option<String> },
    /// The first group took place here.
    Place { place: String },
    /// The first group does not have this class.
    Reject { class: String },
    /// The first group is one event.
    Merge,
    /// The groups are separate events, of which the first keeps the label.
    Split,
    /// Each group is one event.
    Move,
    /// This was home.
    Home(Home),
    /// The clock behind the photos needs these seconds added.
    Offset { seconds: i64 },
    /// The first photo was taken at the same moment as the second.
    Simultaneous,
    /// The photo was taken at this local time.
    Shows { time: NaiveDateTime },
}

/// One correction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Correction {
    /// What it says, in words.
    pub summary: String,
    /// What it says.
    #[serde(flatten)]
    pub action: Action,
    /// Whether the groups are occasions, and not events within one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub of_occasions: bool,
    /// The photos that it is about.
    #[serde(default)]
    pub groups: Vec<Vec<PhotoRef>>,
    /// For a clock: the photos that it has moved, each with the time that its file gave then. A file that has been
    /// given another time since, such as the corrected one, is not moved again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub moved: Vec<PhotoRef>,
}

impl Action {
    fn is_of_clock(&self) -> bool {
        matches!(self, Self::Offset { .. } | Self::Simultaneous | Self::Shows { .. })
    }
}

impl Correction {
    /// Refuses values that a later step could not bear.
    fn check(&self) -> Result<()> {
        /// Bounds what date arithmetic has to bear.
        const CENTURY: i64 = 100 * 366 * 86_400;
        match &self.action {
            Action::Offset { seconds } => {
                ensure!(seconds.unsigned_abs() <= CENTURY.unsigned_abs(), "the offset is more than a century")
            }
            Action::Shows { time } => {
                ensure!((1826..=2200).contains(&time.year()), "{time} is no time for a photo")
            }
            Action::Home(home) => {
                ensure!(
                    Position::new(home.latitude, home.longitude).is_some(),
                    "{}, {} is no position",
                    home.latitude,
                    home.longitude
                );
                ensure!(
                    home.from.zip(home.to).is_none_or(|(from, to)| from <= to),
                    "the home's last day is before its first"
                );
            }
            Action::Class { class, .. } | Action::Reject { class } | Action::Name { class, .. } => {
                drop(oxigraph::model::NamedNode::new(class).with_context(|| format!("`{class}` is no IRI"))?)
            }
            _ => {}
        }
        Ok(())
    }
}

//! Corrections: the only data in a library that cannot be rebuilt. They hang on photos, so they outlive any event.
//!
//! An [`Amendment`] is what the user asks for, in terms of the story as it stands. It becomes a [`Correction`], which
//! names photos and is kept in a file. Every run replays that file into [`Stated`].

mod amendment;
mod clocks;
mod dependents;
mod effect;
mod events;
mod fence;
mod following;
mod list;
mod pinned;
mod replay;
mod rolls;

pub use amendment::{Amendment, Preview};
pub use dependents::dependents;
pub use effect::check_effect;
pub use fence::Fence;
pub use following::{complete, follow_photos, idle};
pub use list::{FILE, Later, add_imported, given_labels, save, stated_homes, take_back};
pub use pinned::PinId;
pub use replay::Stated;

use crate::{
    captures::PhotoRef,
    model::{Position, fingerprint},
    occasions::Home,
    story::Member,
};
use anyhow::{Context, Result, ensure};
use chrono::{DateTime, Datelike, FixedOffset, NaiveDateTime};
use oxigraph::{
    io::{RdfFormat, RdfParser},
    model::Triple,
};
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
    /// These statements, as lines of N-Triples, are taken from the user's facts and then added to them. Each of
    /// `things` is a photo or an event that they name, and has the group of the same index: a photo by which it is found again.
    Facts { removed: Vec<String>, added: Vec<String>, things: Vec<Thing> },
    /// The clock behind the first group needs these seconds added. A second group is the photo that it was set by.
    SetClock { seconds: i64 },
    /// Of version 0.1.0: the device behind the photos needs these seconds added, on the days around them.
    Offset { seconds: i64 },
    /// Of version 0.1.0: the first photo was taken at the same moment as the second.
    Simultaneous,
    /// Of version 0.1.0: the photo was taken at this local time.
    Shows { time: NaiveDateTime },
}

/// A photo or an event that the user's facts name. Its IRI changes with its photos.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Thing {
    /// The IRI that it had then.
    pub iri: String,
    /// The class of an event.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
}

/// One correction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Correction {
    /// What it says, in words.
    pub summary: String,
    /// When it was made. Version 0.1.0 did not note it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub made: Option<DateTime<FixedOffset>>,
    /// What it says.
    #[serde(flatten)]
    pub action: Action,
    /// Whether the groups are occasions, and not events within one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub of_occasions: bool,
    /// The photos that it is about.
    #[serde(default)]
    pub groups: Vec<Vec<PhotoRef>>,
    /// The photos that it has moved to an event or in time. Each has the time that its file gave then: a file that has
    /// been given another since, such as the corrected one, is not moved in time again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub moved: Vec<PhotoRef>,
    /// For a move to a part of an event: a photo of that part.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub beside: Option<PhotoRef>,
    /// For an occasion or a clock: the photos around it that it leaves out. Photos that come later may join it, but
    /// not these, nor any beyond them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<PhotoRef>,
}

impl Action {
    pub(crate) fn is_of_clock(&self) -> bool {
        matches!(self, Self::SetClock { .. } | Self::Offset { .. } | Self::Simultaneous | Self::Shows { .. })
    }
}

impl Correction {
    /// One that is made now. The next run notes the rest of what identifies its photos.
    pub(crate) fn new(action: Action, groups: &[Vec<Member>], summary: String) -> Self {
        Self {
            summary,
            made: Some(chrono::Local::now().fixed_offset()),
            action,
            of_occasions: false,
            groups: groups.iter().map(|members| members.iter().map(reference).collect()).collect(),
            moved: Vec::new(),
            beside: None,
            others: Vec::new(),
        }
    }

    /// A photo that stands for it: one that it moved, or else one from the middle of those that it names.
    pub fn photo(&self) -> Option<&PhotoRef> {
        let photos =
            if self.action == Action::Move && !self.moved.is_empty() { &self.moved } else { self.groups.first()? };
        photos.get(photos.len() / 2)
    }

    /// What tells it from every other correction, while their numbers shift.
    pub fn token(&self) -> String {
        let photos = self.groups.iter().flatten().map(|photo| &photo.id).filter(|_| self.made.is_none());
        fingerprint(&(&self.summary, self.made, photos.collect::<Vec<_>>())).to_hex()[..16].to_owned()
    }

    /// Refuses values that a later step could not bear.
    fn check(&self) -> Result<()> {
        /// Bounds what date arithmetic has to bear.
        const CENTURY: i64 = 100 * 366 * 86_400;
        match &self.action {
            Action::SetClock { seconds } | Action::Offset { seconds } => {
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
            Action::Facts { removed, added, things } => {
                ensure!(things.len() == self.groups.len(), "its photos and events do not match its groups");
                drop((triples(removed)?, triples(added)?))
            }
            Action::Class { class, .. } | Action::Reject { class } | Action::Name { class, .. } => {
                drop(oxigraph::model::NamedNode::new(class).with_context(|| format!("`{class}` is no IRI"))?)
            }
            _ => {}
        }
        Ok(())
    }
}

/// The statements that some lines of N-Triples spell.
pub fn triples(lines: &[String]) -> Result<Vec<Triple>> {
    let text = lines.join("\n");
    let quads = RdfParser::from_format(RdfFormat::NTriples).for_slice(&text);
    quads.map(|quad| Ok(quad.context("a fact is not valid N-Triples")?.into())).collect()
}

fn reference(member: &Member) -> PhotoRef {
    PhotoRef { id: member.id.to_string(), path: member.path.clone(), ..PhotoRef::default() }
}

//! What a shared site says of each event: only the fields that are listed here, and no place that may be home.

use super::{
    index::{Frame, Index},
    story::{Telling, strip},
};
use crate::{
    export::HomeArea,
    graph::{Record, terms::DATA},
    library::{Action, EventView, Library},
    model::{DeviceId, PhotoId, Position, Shot},
    narrate::{occasions::Homes, time_of_day},
    pages,
    sources::privacy,
};
use anyhow::Result;
use chrono::NaiveDateTime;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

/// Tells the first event of an index, and those within it, to other people.
pub struct Discreet<'a> {
    index: &'a Index,
    pub area: HomeArea,
    /// For each event, whether most of its photos are known to be taken away from home.
    is_away: Vec<bool>,
    /// The venues and towns at home, and the places that only a calendar or a correction names.
    hidden_names: FxHashSet<String>,
    /// The labels that the user has typed.
    given_labels: Vec<String>,
    pictures: FxHashSet<PhotoId>,
}

impl<'a> Discreet<'a> {
    pub fn new(library: &Library, index: &'a Index, pictures: FxHashSet<PhotoId>) -> Result<Self> {
        let is_trip = library.is_on_trip(&index.events[0])?;
        let area = library.home_area(index, is_trip)?;
        let details = index.details(library, index.within(0))?;
        let mut hidden_names = FxHashSet::default();
        // For each event, its own photos if it has a position: those that are away, and those at home.
        let mut placed = Vec::new();
        for (event, detail) in index.events.iter().zip(&details) {
            let is_home = detail.position.is_some_and(|position| !area.is_away(position));
            let place = library.value::<String>(&event.id, "occursAt")?;
            if let Some(place) = place.filter(|place| is_home || place.starts_with(DATA)) {
                hidden_names.extend(event.place.clone().into_iter().chain(library.value(&place, "translation")?));
            }
            hidden_names.extend(event.town.clone().filter(|_| is_home));
            placed.push(detail.position.map(|_| (is_home, event.photos)));
        }
        let is_away = |at: usize| {
            let photos = placed[index.within(at)].iter().flatten().copied().into_grouping_map().sum();
            match photos.is_empty() {
                true => is_trip && !matches!(area, HomeArea::Anywhere),
                false => photos.get(&false) > photos.get(&true),
            }
        };
        let is_away = index.within(0).map(is_away).collect();
        Ok(Self { index, area, is_away, hidden_names, given_labels: library.given_labels()?, pictures })
    }

    /// An inferred label may hold an address in a form that nothing recognises, so at home none is shown.
    pub fn label(&self, at: usize) -> String {
        let event = &self.index.events[at];
        let label = if self.given_labels.contains(&event.label) {
            privacy::title(&event.label)
        } else if event.is_class("Day") {
            return event.label.clone();
        } else {
            self.is_away[at].then(|| event.label.clone())
        };
        label.filter(|label| !self.has_hidden_name(label)).unwrap_or_else(|| label_without_place(event))
    }

    fn has_hidden_name(&self, text: &str) -> bool {
        self.hidden_names.iter().any(|name| text.contains(name.as_str()))
    }
}

impl Telling for Discreet<'_> {
    fn event(&self, at: usize) -> Value {
        let event = &self.index.events[at];
        let town = event.town.as_ref().filter(|town| self.is_away[at] && !self.has_hidden_name(town));
        json!({
            "id": event.id, "label": self.label(at), "types": event.types, "start": event.start, "end": event.end,
            "town": town, "participants": event.participants,
        })
    }

    fn strip(&self, frames: &[Frame]) -> Value {
        strip(&frames.iter().filter(|frame| self.pictures.contains(&frame.id)).copied().collect_vec(), frames.len())
    }
}

/// Its class, or for an event that has none its time of day.
fn label_without_place(event: &EventView) -> String {
    match wall_clock(&event.start).zip(wall_clock(&event.end)) {
        Some((start, end)) if event.is_class("Miscellaneous") => time_of_day(start, end).to_owned(),
        _ => event.types.first().map(|class| pages::words(class)).unwrap_or_default(),
    }
}

fn wall_clock(time: &Option<String>) -> Option<NaiveDateTime> {
    time.as_ref()?.get(..19)?.parse().ok()
}

impl Library {
    /// The labels that the user has given to events.
    pub(in crate::library) fn given_labels(&self) -> Result<Vec<String>> {
        let label = |action| match action {
            Action::Rename { label, .. } | Action::Name { label, .. } => Some(label),
            _ => None,
        };
        Ok(self.corrections()?.into_iter().filter_map(|correction| label(correction.action)).collect())
    }

    fn is_on_trip(&self, event: &EventView) -> Result<bool> {
        let node = self.graph.node(&event.id)?;
        let holders: Vec<_> = node.all("subeventOf").into_iter().map(|id| self.graph.node(id)).try_collect()?;
        Ok(node.is_a("Trip") || holders.iter().any(|holder| holder.is_a("Trip")))
    }

    fn home_area(&self, index: &Index, is_trip: bool) -> Result<HomeArea> {
        let records = self.graph.records()?;
        let shots = records.iter().map(|record| Shot {
            time: record.settled.time,
            located: record.settled.located,
            ..Shot::new(&record.photo, DeviceId("".into()), None)
        });
        let home = |action| if let Action::Home(home) = action { Some(home) } else { None };
        let stated = self.corrections()?.into_iter().filter_map(|correction| home(correction.action)).collect_vec();
        let days =
            index.events.iter().filter_map(|event| Some(wall_clock(&event.start)?.date())).unique().collect_vec();
        // With no home known, any run of days is taken for a trip. Only the user's word shows that it was one.
        let first = index.all_frames(self, 0)?.first().and_then(|frame| Record::find(&records, frame.id));
        let declared = first.and_then(|record| self.declared_occasion(record)).filter(|_| is_trip);
        let route = declared.map(|occasion| self.route_of(&records, occasion));
        Ok(HomeArea::new(&Homes::find(&shots.collect_vec(), &stated), &days, route.as_deref()))
    }

    /// The positions of a declared occasion's photos, in order of time.
    fn route_of(&self, records: &[Record], occasion: usize) -> Vec<Position> {
        let own = records.iter().filter(|record| self.declared_occasion(record) == Some(occasion));
        let stops =
            own.filter_map(|record| Some((record.settled.time?.instant(), record.settled.located?.fix.position)));
        stops.sorted_by_key(|(instant, _)| *instant).map(|(_, position)| position).collect()
    }

    fn declared_occasion(&self, record: &Record) -> Option<usize> {
        record.files.iter().find_map(|file| self.settings.occasion_of(file.table.as_ref().unwrap_or(&file.path)))
    }
}

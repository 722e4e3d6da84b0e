//! What a shared site says of each event: only the fields that are listed here, and no place that may be home.

use super::{
    timeline::{Presenter, strip},
    tree::{EventTree, Frame},
    words,
};
use crate::{
    corrections::{self, Correction},
    export::HomeArea,
    graph::{Record, terms::DATA},
    model::{PhotoId, Position, lore},
    occasions::{Home, Homes},
    ontology::Phrase,
    sources::privacy,
    story::{EventView, Role, StoredEvent, Story},
    workspace::{Settings, Workspace},
};
use anyhow::Result;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

/// Tells the first event of a tree, and those within it, to other people.
pub struct Discreet<'a> {
    tree: &'a EventTree,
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
    pub fn new(workspace: &Workspace, tree: &'a EventTree, pictures: FxHashSet<PhotoId>) -> Result<Self> {
        let story = Story::of(&workspace.graph);
        let all_corrections = Correction::load(&workspace.folder)?;
        let is_trip = story.outward(tree.events[0].id.as_str())?.iter().any(|event| event.types.contains(lore::Trip));
        let area = home_area(workspace, tree, &corrections::stated_homes(&all_corrections), is_trip)?;
        let details = tree.details(workspace, tree.within(0))?;
        let mut hidden_names = FxHashSet::default();
        // For each event, its own photos if it has a position: those that are away, and those at home.
        let mut placed = Vec::new();
        for (event, detail) in tree.events.iter().zip(&details) {
            let is_home = detail.position.is_some_and(|position| !area.is_away(position));
            if event.venue.as_ref().is_some_and(|venue| is_home || venue.as_str().starts_with(DATA)) {
                hidden_names.extend(event.venue_names().cloned());
            }
            hidden_names.extend(event.town.clone().filter(|_| is_home));
            placed.push(detail.position.map(|_| (is_home, event.photos)));
        }
        let is_away = |at: usize| {
            let photos = placed[tree.within(at)].iter().flatten().copied().into_grouping_map().sum();
            match photos.is_empty() {
                true => is_trip && !matches!(area, HomeArea::Anywhere),
                false => photos.get(&false) > photos.get(&true),
            }
        };
        let is_away = tree.within(0).map(is_away).collect();
        Ok(Self {
            tree,
            area,
            is_away,
            hidden_names,
            given_labels: corrections::given_labels(&all_corrections),
            pictures,
        })
    }

    /// An inferred label may hold an address in a form that nothing recognises, so at home none is shown.
    pub fn label(&self, at: usize) -> String {
        let event = &self.tree.events[at];
        let label = if self.given_labels.contains(&event.label) {
            privacy::title(&event.label)
        } else if event.role == Role::Day {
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

impl Presenter for Discreet<'_> {
    fn event(&self, at: usize) -> Value {
        let event = EventView::from(self.tree.events[at].clone());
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
fn label_without_place(event: &StoredEvent) -> String {
    match event.start().zip(event.end()) {
        Some((start, end)) if event.is_miscellaneous() => Phrase::time_of_day(start, end).to_string(),
        _ => words(event.class().name()),
    }
}

fn home_area(workspace: &Workspace, tree: &EventTree, stated: &[Home], is_trip: bool) -> Result<HomeArea> {
    let settings = &workspace.settings;
    let records = workspace.graph.records()?;
    let days = tree.events.iter().filter_map(|event| Some(event.start()?.date())).unique().collect_vec();
    // With no home known, any run of days is taken for a trip. Only the user's word shows that it was one.
    let first = tree.all_frames(workspace, 0)?.first().and_then(|frame| Record::find(&records, frame.id));
    let declared = first.and_then(|record| settings.occasion_of(record)).filter(|_| is_trip);
    let route = declared.map(|occasion| route_of(settings, &records, occasion));
    Ok(HomeArea::new(&Homes::find(&records.iter().map(Record::shot).collect_vec(), stated), &days, route.as_deref()))
}

/// The positions of a declared occasion's photos, in order of time.
fn route_of(settings: &Settings, records: &[Record], occasion: usize) -> Vec<Position> {
    let own = records.iter().filter(|record| settings.occasion_of(record) == Some(occasion));
    let stops = own.filter_map(|record| Some((record.settled.time?.instant(), record.settled.located?.fix.position)));
    stops.sorted_by_key(|(instant, _)| *instant).map(|(_, position)| position).collect()
}

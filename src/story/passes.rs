//! Which events and photos pass some filters.

use super::{Filter, Listed, PlaceName, Role, StoredEvent, Tree};
use crate::model::Days;
use chrono::Datelike;
use itertools::Itertools;
use rayon::prelude::*;

/// An event that lasts longer than this is no feast merely because one falls within it.
const FEAST_DAYS: usize = 3;

/// Where in the tree an event meets a filter.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Met {
    Nowhere,
    /// Only some of what lies within it does, as when a trip passes through a town.
    Within,
    Itself,
    /// An event that holds it does.
    Around,
}

/// Some filters, tested on every event of a tree.
pub struct Passes<'a> {
    tree: &'a Tree,
    filters: Vec<(&'a Filter, Vec<Met>)>,
    /// For each event, whether it passes.
    pub events: Vec<bool>,
}

impl<'a> Passes<'a> {
    pub fn new(tree: &'a Tree, filters: &'a [Filter]) -> Self {
        let filters = filters.iter().map(|filter| (filter, met(tree, filter))).collect_vec();
        let is_class = |filter: &Filter| matches!(filter, Filter::Class(..));
        // Of two classes, as in "dinners on vacation", the event has one and lies in the other.
        let passes = |at: usize| {
            let mut classes = filters.iter().filter(|(filter, _)| is_class(filter)).peekable();
            (classes.peek().is_none() || classes.any(|(_, met)| met[at] == Met::Itself))
                && filters.iter().all(|(filter, met)| match met[at] {
                    Met::Nowhere => false,
                    Met::Around => is_class(filter),
                    Met::Within | Met::Itself => true,
                })
        };
        Self { tree, events: (0..tree.events.len()).map(passes).collect(), filters }
    }

    /// The photos that pass, by their index.
    pub fn photos(&self, photos: &[Listed]) -> Vec<usize> {
        let is_tagged = |filter: &Filter, photo: &Listed| match filter {
            Filter::Person(name) => photo.people.iter().any(|person| name.matches(person)),
            _ => false,
        };
        // Someone who has face tags is in the photos that have them. Of anyone else only the events are known.
        let has_tags = self.filters.iter().map(|(filter, _)| photos.iter().any(|photo| is_tagged(filter, photo)));
        let has_tags = has_tags.collect_vec();
        let passes = |photo: &Listed| {
            let days = photo.days.or_else(|| self.tree.events[photo.event?].days());
            self.filters.iter().zip(&has_tags).all(|((filter, met), &has_tags)| {
                let by_event = photo.event.is_some_and(|at| matches!(met[at], Met::Itself | Met::Around));
                match filter {
                    Filter::Days(_) | Filter::Month(_) => is_on(filter, days),
                    Filter::Class(..) => by_event || is_on(filter, photo.days),
                    Filter::Person(_) if has_tags => is_tagged(filter, photo),
                    Filter::Text(text) => by_event || text.matches(&photo.words),
                    _ => by_event,
                }
            })
        };
        photos.par_iter().positions(passes).collect()
    }
}

/// Whether some days are among those that a filter asks for.
fn is_on(filter: &Filter, days: Option<Days>) -> bool {
    days.is_some_and(|days| match filter {
        Filter::Days(wanted) => wanted.overlap(days),
        Filter::Month(month) => days.each().any(|day| day.month() == *month),
        Filter::Class(_, feasts) if !feasts.is_empty() => {
            days.each().nth(FEAST_DAYS).is_none() && days.each().any(|day| feasts.iter().any(|feast| feast.holds(day)))
        }
        _ => false,
    })
}

fn met(tree: &Tree, filter: &Filter) -> Vec<Met> {
    let has = |event: &StoredEvent| match filter {
        Filter::Days(_) | Filter::Month(_) => is_on(filter, event.days()),
        Filter::Class(classes, _) => {
            event.types.iter().any(|class| classes.contains(class))
                || (event.role == Role::Day && is_on(filter, event.days()))
        }
        Filter::Place(places) => event.venue_names().any(|name| places.iter().any(|it| it.pattern.matches(name))),
        Filter::Person(name) => event.participants.iter().any(|person| name.matches(person)),
        Filter::Text(text) => {
            let names = event.venue_names().chain(event.whereabouts()).chain(&event.participants);
            names.chain([&event.label]).any(|name| text.matches(name))
        }
        Filter::Occasion => event.is_occasion(),
    };
    let mut met: Vec<_> =
        tree.events.par_iter().map(|event| if has(event) { Met::Itself } else { Met::Nowhere }).collect();
    // A time or a person is not handed down, since an event's parts have their own.
    let is_handed_down = !matches!(filter, Filter::Days(_) | Filter::Month(_) | Filter::Person(_));
    for at in 0..met.len() {
        let above = tree.parent(at).map(|parent| met[parent]);
        if is_handed_down && met[at] == Met::Nowhere && matches!(above, Some(Met::Itself | Met::Around)) {
            met[at] = Met::Around;
        }
        if matches!(filter, Filter::Person(_)) && met[at] == Met::Itself {
            for outer in tree.outward(at).skip(1).filter(|&outer| tree.events[outer].is_occasion()) {
                met[outer] = Met::Within;
            }
        }
    }
    if let Filter::Place(places) = filter {
        add_whereabouts(tree, places, &mut met);
    }
    met
}

/// An occasion or a day has every town, region and country of its events. An event with no position has those of its
/// day, or of an occasion that is nowhere else.
fn add_whereabouts(tree: &Tree, places: &[PlaceName], met: &mut [Met]) {
    let is_placed = |event: &StoredEvent| event.town.is_some() || event.country.is_some();
    let is_there = |event: &StoredEvent| {
        places.iter().any(|place| {
            event.whereabouts().any(|name| place.is(name, event.country.as_deref()))
                || (event.is_occasion() && place.is_in(&event.label))
        })
    };
    let is_there: Vec<bool> = tree.events.par_iter().map(is_there).collect();
    let mut is_wholly_there = vec![false; met.len()];
    for (at, event) in tree.events.iter().enumerate() {
        let is_partly_there = event.role.is_occasion_or_day() && tree.within(at).any(|inner| is_there[inner]);
        is_wholly_there[at] = if event.is_occasion() && is_partly_there {
            tree.within(at).all(|inner| is_there[inner] || !is_placed(&tree.events[inner]))
        } else {
            is_there[at] || (!is_placed(event) && tree.parent(at).is_some_and(|parent| is_wholly_there[parent]))
        };
        if is_wholly_there[at] {
            met[at] = Met::Itself;
        } else if is_partly_there && met[at] == Met::Nowhere {
            met[at] = Met::Within;
        }
    }
}

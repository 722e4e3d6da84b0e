//! The tree of events: the occasion, its days, their tags and the parts of those.

use super::{
    Cluster, Inference, Occasion, Weights, Whereabouts, checks::Check, corrected::add_moved,
    event_builder::EventBuilder, rank::Siblings, refine::Alternative, tags::Tag, titles, venues::name_venues,
};
use crate::{
    model::{Appointment, Descriptor, Fix, Ground, Language, Period, Place, Span, Term, capitalised, day_of, lore},
    sources::{Inquiry, Stop},
};
use chrono::{NaiveDate, TimeDelta};
use itertools::Itertools;
use rayon::prelude::*;
use std::{
    collections::BTreeMap,
    hash::{Hash, Hasher},
    sync::Arc,
};

/// No occasion goes this long without a photo.
const APART: TimeDelta = TimeDelta::days(60);

/// A node of the story.
#[derive(Clone, Debug)]
pub struct Event {
    /// Its most specific class.
    pub class: Term,
    /// What a person would call it.
    pub label: String,
    /// The shots for which it is the innermost event.
    pub shots: Vec<usize>,
    /// Its sub-events, in order.
    pub children: Vec<Event>,
    /// From its first photo to its last.
    pub span: Option<Span>,
    /// Where it is.
    pub locality: titles::Locality,
    /// Whether the user has corrected it.
    pub is_corrected: bool,
    /// What was inferred, for an event that was ranked.
    pub tag: Option<Tagging>,
}

/// Why an event has its class.
#[derive(Clone, Debug)]
pub struct Tagging {
    /// Its clusters.
    pub clusters: Vec<usize>,
    /// Their pooled position.
    pub fix: Option<Fix>,
    /// The venue.
    pub venue: Option<Arc<Place>>,
    /// The venue as a calendar or the user words it, where no map has it.
    pub address: Option<String>,
    /// The calendar entry that lent its title.
    pub entry: Option<Arc<Appointment>>,
    /// The people who were there, sorted.
    pub participants: Vec<String>,
    /// Equation 3.
    pub plausibility: f64,
    /// Equation 4 for the class above and for its own, where it chose between them.
    pub granularity: Option<[f64; 2]>,
    /// The probability that the kind is right.
    pub confidence: f64,
    /// Each constraint's verdict.
    pub checks: Vec<Check>,
    /// What else it might have been, likeliest first, and what was cancelled.
    pub alternatives: Vec<Alternative>,
    /// Its scene and weather.
    pub ambient: Vec<Descriptor>,
    /// The sources that were asked, in order.
    pub inquiries: Vec<Inquiry>,
}

/// Why some photos are an occasion, and why it has its class.
#[derive(Clone, Debug, Default)]
pub struct Justification {
    /// What makes them one occasion.
    pub grounds: Vec<Ground>,
    /// The verdict of each constraint of its class.
    pub checks: Vec<Check>,
    /// The other classes that it might have had, likeliest first.
    pub alternatives: Vec<Alternative>,
}

impl Hash for Justification {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for ground in &self.grounds {
            (ground.kind(), ground.value()).hash(state);
        }
        for check in &self.checks {
            check.hash(state);
        }
        for other in &self.alternatives {
            (&other.class, other.plausibility.to_bits(), other.confidence.to_bits(), &other.reason).hash(state);
        }
    }
}

/// An occasion, told.
#[derive(Clone, Debug)]
pub struct Narrative {
    /// The occasion, or without a domain its days.
    pub roots: Vec<Event>,
    /// The sound clusters.
    pub clusters: Vec<Cluster>,
}

impl Event {
    /// This event and all below it, parents first.
    pub fn walk(&self) -> Vec<&Self> {
        let (mut pending, mut all) = (vec![self], Vec::new());
        while let Some(event) = pending.pop() {
            all.push(event);
            pending.extend(event.children.iter().rev());
        }
        all
    }

    /// Its shots and those of its sub-events.
    pub fn all_shots(&self) -> impl Iterator<Item = usize> {
        self.walk().into_iter().flat_map(|event| event.shots.iter().copied())
    }

    /// Sorts by time. Events with none come last.
    fn order(&self) -> impl Ord + use<> {
        (self.span.is_none(), self.span.map(Span::interval))
    }

    /// A day whose photos have no times lasts from midnight to midnight.
    fn day(day: NaiveDate, events: Vec<Self>, language: &Language) -> Self {
        let mut whole = Self::around(lore::Day, capitalised(&language.day_with_weekday(day)), Vec::new(), events);
        whole.span.get_or_insert(Span::of_days(day, day));
        whole
    }

    fn around(class: &Term, label: String, shots: Vec<usize>, mut children: Vec<Self>) -> Self {
        children.sort_by_key(Self::order);
        let span = children.iter().filter_map(|child| child.span).reduce(Span::union);
        Self {
            class: class.clone(),
            label,
            shots,
            locality: titles::Locality::commonest(&children),
            children,
            span,
            is_corrected: false,
            tag: None,
        }
    }
}

/// Builds the tree.
pub fn tell(
    occasion: Occasion,
    stops: &[Stop],
    clusters: Vec<Cluster>,
    inference: Inference,
    span: Option<Span>,
    weights: &Weights,
) -> Narrative {
    let siblings = Siblings::new(occasion, &clusters, &inference.tags, span, true);
    let builder = EventBuilder { siblings: &siblings, stops, inference: &inference, weights };
    let event = |tag: &Tag| {
        let unnamed = |tag: &Tag| builder.event(tag, occasion.domain.kinds[tag.kind].class, 0);
        let overruled = tag.overruled.map(|kind| unnamed(&Tag { kind, pin: None, ..tag.clone() }).class);
        let mut event = name_venues(occasion, &clusters, &inference.cancelled, tag, overruled.as_ref(), unnamed(tag));
        let bare_day = || event.all_shots().find_map(|shot| occasion.shots[shot].bare_day());
        let day = event.span.map(|span| day_of(span.start.time.naive_local())).or_else(bare_day);
        add_moved(occasion, &clusters, tag, &mut event);
        (day, event)
    };
    let mut is_told = vec![false; occasion.shots.len()];
    let mut days: BTreeMap<Option<NaiveDate>, Vec<Event>> = BTreeMap::new();
    for (day, event) in inference.tags.par_iter().map(event).collect::<Vec<_>>() {
        event.all_shots().for_each(|shot| is_told[shot] = true);
        days.entry(day).or_default().push(event);
    }
    let untold = (0..is_told.len()).filter(|&shot| !is_told[shot]).sorted_by_key(|&shot| occasion.shots[shot].order());
    let (periods, untold) = periods(occasion, untold);
    let mut untold = untold.into_iter().into_group_map_by(|&shot| occasion.shots[shot].bare_day());
    let loose = untold.remove(&None).unwrap_or_default();
    for (day, shots) in untold {
        let label = titles::activity(occasion.ontology, lore::Miscellaneous, None);
        days.entry(day).or_default().push(Event::around(lore::Miscellaneous, label, shots, Vec::new()));
    }
    let undated = days.remove(&None).unwrap_or_default();
    let dates = main_dates(&days);
    let mut roots = if days.len() == 1 && occasion.domain.root.is_some() {
        days.into_values().concat()
    } else {
        days.into_iter()
            .filter_map(|(day, events)| Some(Event::day(day?, events, &occasion.ontology.language)))
            .collect()
    };
    roots.extend(periods);
    if let Some(root) = &occasion.domain.root {
        roots.extend(undated);
        let mut whole = Event::around(root, String::new(), loose, Vec::new());
        // The days are already in order, and one of them may have no times to be sorted by.
        let named = || occasion.pins.album.as_ref()?.date?.days();
        whole.span = span.or_else(|| dates.or_else(named).map(|(first, last)| Span::of_days(first, last)));
        whole.locality = match &occasion.pins.whereabouts {
            Some(Whereabouts::Stated(place)) => titles::Locality::named(place, &occasion.ontology.language),
            _ => titles::Locality::commonest(&roots),
        };
        if roots.iter().all(|event| event.class != *lore::Day) {
            roots.sort_by_key(Event::order);
        }
        whole.children = roots;
        whole.label = titles::occasion(occasion, &whole, dates);
        roots = vec![whole];
    }
    super::pins::rename(occasion, &mut roots);
    Narrative { roots, clusters }
}

/// An event for each year or month that is all the date of some shots, and the other shots.
fn periods(occasion: Occasion, shots: impl Iterator<Item = usize>) -> (Vec<Event>, Vec<usize>) {
    let mut by_period = shots.into_group_map_by(|&shot| occasion.shots[shot].photo.period);
    let others = by_period.remove(&None).unwrap_or_default();
    let event = |(period, shots): (Option<Period>, _)| {
        Some(Event::around(
            lore::Miscellaneous,
            capitalised(&occasion.ontology.language.period(period?)),
            shots,
            Vec::new(),
        ))
    };
    (by_period.into_iter().sorted().filter_map(event).collect(), others)
}

/// The first and last day, leaving out those that a camera with a wrong date puts far from most of the photos.
fn main_dates(days: &BTreeMap<Option<NaiveDate>, Vec<Event>>) -> Option<(NaiveDate, NaiveDate)> {
    let size = |events: &[Event]| events.iter().flat_map(Event::all_shots).count();
    let days = days.iter().filter_map(|(day, events)| Some(((*day)?, size(events)))).collect_vec();
    let photos = |days: &[(NaiveDate, usize)]| days.iter().map(|(_, photos)| photos).sum::<usize>();
    let main = days.chunk_by(|a, b| b.0 - a.0 <= APART).find(|run| 2 * photos(run) > photos(&days)).unwrap_or(&days);
    Some((main.first()?.0, main.last()?.0))
}

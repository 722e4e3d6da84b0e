//! The town, region and country of an event, in the reader's language.

use crate::{
    model::{Language, Value, lore},
    narrate::{Event, Evidence},
    sources::gazetteer::{Named, translated},
};
use std::cmp::Reverse;

/// Where an event is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Locality {
    /// The town in which, or near which, it is.
    pub town: Option<String>,
    /// Whether it is only near the town.
    pub is_near: bool,
    /// The state or province.
    pub region: Option<String>,
    /// The country.
    pub country: Option<String>,
}

impl Locality {
    pub(in crate::narrate) fn of(evidence: &Evidence, language: &Language) -> Self {
        let in_english = [lore::town, lore::region, lore::country].map(|kind| evidence.text(kind).map(String::from));
        let [town, region, country] = translated(in_english, language);
        let setting = evidence.facts.iter().find(|fact| fact.descriptor.kind == *lore::setting);
        let is_near = setting.is_some_and(|fact| fact.descriptor.value != Value::Term(lore::Town.clone()));
        Self { town, is_near, region, country }
    }

    /// A place that the user has named. One that the gazetteer lacks is taken for a town.
    pub(in crate::narrate) fn named(place: &str, language: &Language) -> Self {
        let Some(known) = Named::all(place).first() else {
            return Self { town: Some(place.to_owned()), ..Self::default() };
        };
        let [name, country] = [known.names, known.country.names].map(|it| it.in_language(language.code()).to_owned());
        let part = (known.names != known.country.names).then_some(name);
        let (town, region) = if known.population.is_some() { (part, None) } else { (None, part) };
        Self { town, is_near: false, region, country: Some(country) }
    }

    /// The locality of the most photos.
    pub(crate) fn commonest(events: &[Event]) -> Self {
        let known = events
            .iter()
            .flat_map(Event::walk)
            .filter(|it| it.locality.town.is_some() || it.locality.country.is_some());
        let photos = shares(known.map(|event| (&event.locality, event.shots.len())));
        photos.into_iter().min_by_key(|(_, photos)| Reverse(*photos)).map(|(it, _)| it.clone()).unwrap_or_default()
    }
}

/// The sum of the weights of each value, in order of first appearance.
pub fn shares<T: PartialEq, W: std::ops::AddAssign>(weighted: impl Iterator<Item = (T, W)>) -> Vec<(T, W)> {
    let mut shares: Vec<(T, W)> = Vec::new();
    for (value, weight) in weighted {
        match shares.iter_mut().find(|share| share.0 == value) {
            Some(share) => share.1 += weight,
            None => shares.push((value, weight)),
        }
    }
    shares
}

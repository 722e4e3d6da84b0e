//! What the user has said about events. It outranks inference, and inference builds on it.

use super::{Cluster, Event, Example, Occasion, rank::Support};
use crate::{
    model::{Album, Term, lore},
    ontology::Domain,
    sources::gazetteer::Names,
};
use itertools::Itertools;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// A name stays with the event that shares at least this much with the one that was named.
const SAME_EVENT: f64 = 0.2;

/// What holds for some photos that the user has fixed as one event.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pin {
    /// Its class.
    pub class: Option<Term>,
    /// The classes that it is not.
    pub rejected: Vec<Term>,
    /// Its label.
    pub label: Option<String>,
    /// Its venue's name. An empty one says that it has none.
    pub place: Option<String>,
    /// Whether a correction is about it. The event that a photo was moved out of is only held together.
    pub is_named: bool,
}

/// A label for an occasion, a day or a part, whose photos are left free to change.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Name {
    /// The shots that it held.
    pub shots: Vec<usize>,
    /// The class that it had.
    pub class: Term,
    /// Its label.
    pub label: String,
}

/// Where an occasion was, other than by the positions of its photos.
#[derive(Clone, Debug, Hash)]
pub enum Whereabouts {
    /// In the user's words.
    Stated(String),
    /// The country that its zone, its words and its pictures suggest.
    Inferred(Names),
}

/// The corrections of one occasion.
#[derive(Clone, Debug, Default, Hash)]
pub struct Pins {
    /// Each shot's pin. It may be empty.
    pub of_shot: Vec<Option<usize>>,
    /// The pins.
    pub pins: Vec<Pin>,
    /// The shots that were moved into their pin's event, each with a shot of the part that it was moved to, if any.
    pub added: BTreeMap<usize, Option<usize>>,
    /// For each shot, the first of its event, as they were before photos were moved to or from another occasion. It is
    /// empty if none were.
    pub held: Vec<Option<usize>>,
    /// The names, oldest first.
    pub names: Vec<Name>,
    /// What the user called the whole occasion in their calendar.
    pub entry: Option<String>,
    /// The folder in which they keep it.
    pub album: Option<Album>,
    /// Where it was.
    pub whereabouts: Option<Whereabouts>,
    /// What the corrections of other occasions teach it.
    pub examples: Vec<Example>,
}

impl Pins {
    pub(super) fn of(&self, shot: usize) -> Option<usize> {
        self.of_shot.get(shot).copied().flatten()
    }

    /// Whether the corrections treat two shots alike.
    pub(super) fn are_alike(&self, a: usize, b: usize) -> bool {
        self.of(a) == self.of(b) && self.added.get(&a) == self.added.get(&b) && self.held.get(a) == self.held.get(b)
    }
}

impl Pin {
    /// Whether it says what the class is, or is not.
    pub(super) fn judges_class(&self) -> bool {
        self.class.is_some() || !self.rejected.is_empty()
    }

    /// Whether the user has seen what its event now is. After a rejection they have not.
    pub(super) fn is_checked(&self) -> bool {
        self.class.is_some() || (self.is_named && self.rejected.is_empty())
    }

    /// The kind of its class. One from outside the domain is ranked as Miscellaneous, and keeps its class.
    pub(super) fn kind(&self, domain: &Domain) -> Option<usize> {
        Some(domain.kind_of(self.class.as_ref()?).unwrap_or(Domain::MISCELLANEOUS))
    }
}

/// Vetoes the kinds that the user has ruled out.
pub(super) fn constrain(occasion: Occasion, clusters: &[Cluster], supports: &mut [Vec<Option<Support>>]) {
    let domain = occasion.domain;
    for (cluster, supports) in clusters.iter().zip(supports) {
        let Some(pin) = cluster.pin.map(|pin| &occasion.pins.pins[pin]) else { continue };
        let chosen = pin.kind(domain);
        for (kind, support) in supports.iter_mut().enumerate() {
            match chosen {
                Some(chosen) => *support = (kind == chosen).then(Support::default),
                // Rejecting "Dinner" says that it was no meal; a finer class is changed with `class`.
                None if pin.rejected.iter().any(|class| occasion.ontology.is_a(class, &domain.head(kind).term)) => {
                    *support = None
                }
                None => {}
            }
        }
    }
}

/// Gives all the clusters of a pin the kind that most of its photos are believed to have.
pub(super) fn unify(clusters: &[Cluster], beliefs: &[Vec<f64>], kinds: &mut [usize]) {
    for members in (0..clusters.len())
        .filter(|&at| clusters[at].pin.is_some())
        .into_group_map_by(|&at| clusters[at].pin)
        .into_values()
    {
        let support =
            |kind: &usize| members.iter().map(|&at| beliefs[at][*kind] * clusters[at].shots.len() as f64).sum::<f64>();
        let kind =
            (0..beliefs[members[0]].len()).rev().max_by(|a, b| support(a).total_cmp(&support(b))).unwrap_or_default();
        members.into_iter().for_each(|at| kinds[at] = kind);
    }
}

/// Gives each name to the event of its sort that is most like the one that had it.
pub(super) fn rename(occasion: Occasion, roots: &mut [Event]) {
    let is_occasion = |class: &Term| occasion.ontology.is_a(class, lore::Occasion);
    for name in &occasion.pins.names {
        let named: FxHashSet<usize> = name.shots.iter().copied().collect();
        let likeness = |event: &Event| {
            // An occasion of one day has no event for the day.
            let is_its_day = name.class == *lore::Day && event.children.iter().all(|child| child.class != name.class);
            let is_same_sort =
                event.class == name.class || (is_occasion(&event.class) && (is_occasion(&name.class) || is_its_day));
            let (shared, all) = event.all_shots().fold((0, named.len()), |(shared, all), shot| {
                if named.contains(&shot) { (shared + 1, all) } else { (shared, all + 1) }
            });
            // An occasion may grow to many times the photos that it had when it was named.
            if is_same_sort {
                f64::from(shared) / if is_occasion(&name.class) { named.len() } else { all } as f64
            } else {
                0.0
            }
        };
        let best = roots.iter().flat_map(Event::walk).map(likeness).fold(SAME_EVENT, f64::max);
        let mut pending = roots.iter_mut().collect_vec();
        while let Some(event) = pending.pop() {
            if likeness(event) >= best {
                (event.label, event.is_corrected) = (name.label.clone(), true);
                break;
            }
            pending.extend(&mut event.children);
        }
    }
}

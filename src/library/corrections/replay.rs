//! What all the corrections, taken in order, say about the captures.

use super::{Action, Correction, Finder, rolls::Rolls};
use crate::{
    clocks::Anchor,
    graph::Record,
    library::captures::Captures,
    model::{DeviceId, Shot, Term},
    narrate::{Name, Pin, Pins, occasions::Home},
};
use chrono::TimeDelta;
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// What to add to a capture's clock, and the pair of captures that says so if one does.
type Shift = (TimeDelta, Option<(usize, usize)>);

/// Groups of captures that the user has fixed.
#[derive(Debug, Default)]
pub struct Layer {
    pub of_capture: FxHashMap<usize, usize>,
    pub pins: Vec<Pin>,
    /// Each pin's first capture, which the others follow.
    pub anchors: Vec<usize>,
}

impl Layer {
    /// Makes the captures a group, which inherits what was said of the group of `heir`.
    fn fix(&mut self, captures: &[usize], heir: Option<&usize>) -> &mut Pin {
        let pin = heir
            .and_then(|capture| self.of_capture.get(capture))
            .map(|&old| self.pins[old].clone())
            .unwrap_or_default();
        self.of_capture.extend(captures.iter().map(|&capture| (capture, self.pins.len())));
        self.anchors.push(captures.first().copied().unwrap_or_default());
        self.pins.push(pin);
        let last = self.pins.len() - 1;
        &mut self.pins[last]
    }
}

/// The corrections, resolved.
#[derive(Debug, Default)]
pub struct Replayed {
    pub events: Layer,
    pub occasions: Layer,
    pub homes: Vec<Home>,
    /// With captures in place of shots.
    names: Vec<Name>,
    shifts: FxHashMap<usize, Shift>,
}

impl Replayed {
    pub fn new(corrections: &[Correction], records: &[Record], captures: &Captures) -> Self {
        let mut replayed = Self::default();
        if corrections.is_empty() {
            return replayed;
        }
        let (finder, mut rolls) = (Finder::new(records), Rolls::new(captures));
        for correction in corrections {
            let groups = correction
                .groups
                .iter()
                .map(|group| {
                    group.iter().filter_map(|photo| Some(captures.capture_of[finder.find(photo)?])).collect_vec()
                })
                .collect_vec();
            replayed.apply(correction, &groups, &mut rolls);
        }
        replayed
    }

    fn apply(&mut self, correction: &Correction, groups: &[Vec<usize>], rolls: &mut Rolls) {
        let first = groups.first().map_or(&[][..], Vec::as_slice);
        let layer = if correction.of_occasions { &mut self.occasions } else { &mut self.events };
        match &correction.action {
            Action::Home(home) => self.homes.push(home.clone()),
            Action::Name { label, class } => {
                self.names.push(Name { shots: first.to_vec(), class: Term::new(class), label: label.clone() })
            }
            Action::Rename { label } => layer.fix(first, first.first()).label = Some(label.clone()),
            Action::Place { place } => layer.fix(first, first.first()).place = Some(place.clone()),
            Action::Class { class, place } => {
                let pin = layer.fix(first, first.first());
                (pin.class, pin.place) = (Some(Term::new(class)), place.clone().or(pin.place.take()));
            }
            Action::Reject { class } => {
                let pin = layer.fix(first, first.first());
                pin.class = None;
                pin.rejected.push(Term::new(class));
            }
            Action::Merge => {
                layer.fix(first, first.iter().find(|capture| layer.of_capture.contains_key(capture)));
            }
            Action::Split | Action::Move => {
                for (rank, group) in groups.iter().enumerate() {
                    let pin = layer.fix(group, group.first());
                    pin.label.take_if(|_| rank > 0 && correction.action == Action::Split);
                }
            }
            Action::Offset { seconds } => {
                first.iter().for_each(|&capture| self.shift(rolls.stretch(capture), TimeDelta::seconds(*seconds), None))
            }
            Action::Shows { time } => {
                if let Some(&capture) = first.first()
                    && let Some(own) = rolls.local_time(capture)
                {
                    self.shift(rolls.stretch(capture), *time - own, None);
                }
            }
            Action::Simultaneous => {
                if let [a, b] = *first
                    && let Some((from, to)) = rolls.local_time(a).zip(rolls.local_time(b))
                {
                    self.shift(rolls.stretch(a), to + self.shift_of(b) - from, Some((a, b)));
                }
            }
        }
    }

    fn shift(&mut self, captures: Vec<usize>, by: TimeDelta, pair: Option<(usize, usize)>) {
        self.shifts.extend(captures.into_iter().map(|capture| (capture, (by, pair))));
    }

    /// What the user has added to a capture's clock.
    pub fn shift_of(&self, capture: usize) -> TimeDelta {
        self.shifts.get(&capture).map(|(by, _)| *by).unwrap_or_default()
    }

    /// The user's words about the clocks of one occasion, whose captures are ascending.
    pub fn anchors(&self, members: &[usize], shots: &[Shot]) -> Vec<Anchor> {
        let shifted =
            members.iter().zip(shots).filter_map(|(capture, shot)| Some((&shot.device, *self.shifts.get(capture)?)));
        let anchor = |(device, (by, pair)): (&DeviceId, Shift)| match pair
            .and_then(|(a, b)| members.binary_search(&a).ok().zip(members.binary_search(&b).ok()))
        {
            Some((a, b)) => Anchor::Simultaneous { a, b },
            None => Anchor::Offset { device: device.clone(), by },
        };
        shifted.unique().map(anchor).collect()
    }

    /// The corrections of one occasion, whose captures are ascending.
    pub fn pins(&self, members: &[usize]) -> Pins {
        let used = members
            .iter()
            .filter_map(|capture| self.events.of_capture.get(capture))
            .copied()
            .sorted()
            .dedup()
            .collect_vec();
        let within = |name: &Name| {
            let shots = name.shots.iter().filter_map(|capture| members.binary_search(capture).ok()).collect_vec();
            // After a split, the name stays with the half that holds its first photo.
            name.shots
                .first()
                .is_some_and(|first| members.binary_search(first).is_ok())
                .then(|| Name { shots, ..name.clone() })
        };
        Pins {
            of_shot: members
                .iter()
                .map(|capture| used.binary_search(self.events.of_capture.get(capture)?).ok())
                .collect(),
            pins: used.iter().map(|&pin| self.events.pins[pin].clone()).collect(),
            names: self.names.iter().filter_map(within).collect(),
            entry: None,
        }
    }
}

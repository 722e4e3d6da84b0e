//! What all the corrections, taken in order, say about the captures.

use super::{Action, Correction, rolls::Rolls, stated_homes};
use crate::{
    captures::{CaptureId, CaptureTime, Captures, Finder},
    clocks::Anchor,
    graph::Record,
    model::{CameraTime, DeviceId, Shot, Term, index_type},
    narrate::{Name, Pin, Pins},
    occasions::Home,
};
use chrono::TimeDelta;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use typed_index_collections::TiVec;

index_type! {
    /// A pin's place in its [`Pinned`].
    PinId
}

/// What to add to a capture's clock, and the pair of captures that says so if one does.
type Shift = (TimeDelta, Option<(CaptureId, CaptureId)>);

/// Groups of captures that the user has fixed.
#[derive(Debug, Default)]
pub struct Pinned {
    pub of_capture: FxHashMap<CaptureId, PinId>,
    pub pins: TiVec<PinId, Pin>,
    /// Each pin's first capture, which the others follow.
    pub leaders: TiVec<PinId, Option<CaptureId>>,
}

impl Pinned {
    /// Makes the captures a group, which inherits what was said of the group of `heir`.
    fn fix(&mut self, captures: &[CaptureId], heir: Option<&CaptureId>) -> &mut Pin {
        let pin = heir
            .and_then(|capture| self.of_capture.get(capture))
            .map(|&old| self.pins[old].clone())
            .unwrap_or_default();
        let id = self.pins.push_and_get_key(pin);
        self.of_capture.extend(captures.iter().map(|&capture| (capture, id)));
        self.leaders.push(captures.first().copied());
        &mut self.pins[id]
    }
}

/// A [`Name`] before it is known which occasion's shots its captures are.
#[derive(Debug)]
struct CapturesName {
    captures: Vec<CaptureId>,
    class: Term,
    label: String,
}

/// What the corrections say about the captures.
#[derive(Debug, Default)]
pub struct Stated {
    pub events: Pinned,
    pub occasions: Pinned,
    pub homes: Vec<Home>,
    names: Vec<CapturesName>,
    shifts: FxHashMap<CaptureId, Shift>,
    /// The captures whose files were given another time after their shift was stated.
    rewritten: FxHashSet<CaptureId>,
    /// The captures whose clock each correction shifts.
    pub shifted: Vec<Vec<CaptureId>>,
}

impl Stated {
    /// A capture whose file has the corrected time by now is set back, so that its device's shift restores that time.
    pub fn replay(corrections: &[Correction], records: &[Record], captures: &mut Captures) -> Self {
        let mut stated = Self { homes: stated_homes(corrections), ..Self::default() };
        let finder = Finder::new(records);
        let mut rolls = Rolls::new(captures, FxHashMap::default());
        for correction in corrections {
            let found = |photos: &Vec<_>| {
                photos.iter().filter_map(|photo| Some(captures.capture_of[finder.find(photo)?])).collect_vec()
            };
            let groups = correction.groups.iter().map(found).collect_vec();
            let former = former_times(correction, &finder, records, captures);
            let mut as_they_were = (!former.is_empty()).then(|| Rolls::new(captures, former));
            stated.shifted.push(Vec::new());
            stated.apply(correction, &groups, &found(&correction.moved), as_they_were.as_mut().unwrap_or(&mut rolls));
        }
        for &capture in &stated.rewritten {
            let time = &mut captures.photos[capture].camera_time;
            *time = time.map(|time| set_back(time, stated.shift_of(capture)));
        }
        stated
    }

    fn apply(&mut self, correction: &Correction, groups: &[Vec<CaptureId>], moved: &[CaptureId], rolls: &mut Rolls) {
        let first = groups.first().map_or(&[][..], Vec::as_slice);
        let pinned = if correction.of_occasions { &mut self.occasions } else { &mut self.events };
        match &correction.action {
            Action::Home(_) => {}
            Action::Name { label, class } => self.names.push(CapturesName {
                captures: first.to_vec(),
                class: Term::new(class),
                label: label.clone(),
            }),
            Action::Rename { label } => pinned.fix(first, first.first()).label = Some(label.clone()),
            Action::Place { place } => pinned.fix(first, first.first()).place = Some(place.clone()),
            Action::Class { class, place } => {
                let pin = pinned.fix(first, first.first());
                (pin.class, pin.place) = (Some(Term::new(class)), place.clone().or(pin.place.take()));
            }
            Action::Reject { class } => {
                let pin = pinned.fix(first, first.first());
                pin.class = None;
                pin.rejected.push(Term::new(class));
            }
            Action::Merge => {
                pinned.fix(first, first.iter().find(|capture| pinned.of_capture.contains_key(capture)));
            }
            Action::Split | Action::Move => {
                for (rank, group) in groups.iter().enumerate() {
                    let pin = pinned.fix(group, group.first());
                    pin.label.take_if(|_| rank > 0 && correction.action == Action::Split);
                }
            }
            Action::Offset { seconds } => {
                // The photos that it moved stay so when the one that it names is deleted.
                let mut captures = first.iter().flat_map(|&capture| rolls.stretch(capture)).collect_vec();
                captures.extend(moved);
                self.shift(captures, (TimeDelta::seconds(*seconds), None), rolls);
            }
            Action::Shows { time } => {
                if let Some(&capture) = first.first()
                    && let Some(own) = rolls.local_time(capture)
                {
                    self.shift(rolls.stretch(capture), (*time - own, None), rolls);
                }
            }
            Action::Simultaneous => {
                if let [a, b] = *first
                    && let Some((from, to)) = rolls.local_time(a).zip(rolls.local_time(b))
                {
                    let to = if self.rewritten.contains(&b) { to } else { to + self.shift_of(b) };
                    self.shift(rolls.stretch(a), (to - from, Some((a, b))), rolls);
                }
            }
        }
    }

    fn shift(&mut self, captures: Vec<CaptureId>, shift: Shift, rolls: &Rolls) {
        for &capture in &captures {
            self.shifts.insert(capture, shift);
            if rolls.former.contains_key(&capture) {
                self.rewritten.insert(capture);
            } else {
                self.rewritten.remove(&capture);
            }
        }
        self.shifted.last_mut().into_iter().for_each(|shifted| shifted.extend(&captures));
    }

    /// What the user has added to a capture's clock.
    pub fn shift_of(&self, capture: CaptureId) -> TimeDelta {
        self.shifts.get(&capture).map(|(by, _)| *by).unwrap_or_default()
    }

    /// Whether the user has set a capture's clock, if only to what it was.
    pub fn is_shifted(&self, capture: CaptureId) -> bool {
        self.shifts.contains_key(&capture)
    }

    /// The user's words about the clocks of one occasion, whose captures are ascending.
    pub fn anchors(&self, members: &[CaptureId], shots: &[Shot]) -> Vec<Anchor> {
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
    pub fn pins(&self, members: &[CaptureId]) -> Pins {
        let used = members
            .iter()
            .filter_map(|capture| self.events.of_capture.get(capture))
            .copied()
            .sorted()
            .dedup()
            .collect_vec();
        let within = |name: &CapturesName| {
            let shots = name.captures.iter().filter_map(|capture| members.binary_search(capture).ok()).collect_vec();
            // After a split, the name stays with the half that holds its first photo.
            name.captures.first().is_some_and(|first| members.binary_search(first).is_ok()).then(|| Name {
                shots,
                class: name.class.clone(),
                label: name.label.clone(),
            })
        };
        Pins {
            of_shot: members
                .iter()
                .map(|capture| used.binary_search(self.events.of_capture.get(capture)?).ok())
                .collect(),
            pins: used.iter().map(|&pin| self.events.pins[pin].clone()).collect(),
            names: self.names.iter().filter_map(within).collect(),
            ..Pins::default()
        }
    }
}

/// The times that a correction found in the files which give others now.
fn former_times(
    correction: &Correction,
    finder: &Finder,
    records: &[Record],
    captures: &Captures,
) -> FxHashMap<CaptureId, CameraTime> {
    let former = |photo| {
        let record = finder.find(photo)?;
        let capture = captures.capture_of[record];
        // A capture may take its time from the sidecar of another version.
        let now = if captures.records[capture] == record { &captures.photos[capture] } else { &records[record].photo };
        let was = photo.time?;
        (!was.is_same(CaptureTime::of(now.camera_time)?)).then_some((capture, was.camera_time()?))
    };
    correction.moved.iter().filter_map(former).collect()
}

fn set_back(time: CameraTime, by: TimeDelta) -> CameraTime {
    match time {
        CameraTime::Wall(wall) => CameraTime::Wall(wall - by),
        CameraTime::Zoned(zoned) => CameraTime::Zoned(zoned - by),
        CameraTime::Utc(instant) => CameraTime::Utc(instant - by),
        CameraTime::Container(time) => CameraTime::Container(time - by),
        date => date,
    }
}

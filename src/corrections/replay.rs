//! What all the corrections, taken in order, say about the captures.

use super::{Action, Correction, pinned::Pinned, rolls::Rolls, stated_homes};
use crate::{
    captures::{CaptureId, CaptureTime, Captures, Finder, PhotoRef},
    clocks::{Anchor, Clock, Status},
    graph::Record,
    model::{CameraTime, DeviceId, Shot, Term},
    narrate::{Name, Pins},
    occasions::Home,
};
use chrono::TimeDelta;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

/// What the user has said of a capture's clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Shift {
    by: TimeDelta,
    /// The captures of one moment that say so, if any do.
    pair: Option<(CaptureId, CaptureId)>,
    /// Whether other clocks are measured against it, as version 0.1.0 meant its corrections.
    is_anchor: bool,
}

/// The photos of a correction that are in the library.
struct Found {
    groups: Vec<Vec<CaptureId>>,
    moved: Vec<CaptureId>,
    beside: Option<CaptureId>,
    others: Vec<CaptureId>,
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
            let find = |photo: &PhotoRef| Some(captures.capture_of[finder.find(photo)?]);
            let all = |photos: &Vec<PhotoRef>| photos.iter().filter_map(find).collect_vec();
            let found = Found {
                groups: correction.groups.iter().map(all).collect(),
                moved: all(&correction.moved),
                beside: correction.beside.as_ref().and_then(find),
                others: all(&correction.others),
            };
            let former = former_times(correction, &finder, records, captures);
            let mut as_they_were = (!former.is_empty()).then(|| Rolls::new(captures, former));
            stated.shifted.push(Vec::new());
            stated.apply(correction, found, as_they_were.as_mut().unwrap_or(&mut rolls));
        }
        for &capture in &stated.rewritten {
            let time = &mut captures.photos[capture].camera_time;
            *time = time.map(|time| set_back(time, stated.shift_of(capture)));
        }
        stated
    }

    fn apply(&mut self, correction: &Correction, found: Found, rolls: &mut Rolls) {
        let Found { mut groups, moved, beside, others } = found;
        let first = groups.first().map_or(&[][..], Vec::as_slice);
        let anchor = |by, pair| Shift { by, pair, is_anchor: true };
        match &correction.action {
            Action::Home(_) | Action::Facts { .. } => {}
            Action::Name { label, class } => self.names.push(CapturesName {
                captures: first.to_vec(),
                class: Term::new(class),
                label: label.clone(),
            }),
            Action::SetClock { seconds } => {
                let pair = groups.iter().flatten().copied().collect_tuple().filter(|_| groups.len() == 2);
                let shift = Shift { by: TimeDelta::seconds(*seconds), pair, is_anchor: false };
                self.shift(rolls.admitted(first, &moved, &others), shift, rolls);
            }
            Action::Offset { seconds } => {
                self.shift(rolls.admitted(first, &moved, &[]), anchor(TimeDelta::seconds(*seconds), None), rolls);
            }
            Action::Shows { time } => {
                if let Some(&capture) = first.first()
                    && let Some(own) = rolls.local_time(capture)
                {
                    self.shift(rolls.stretch(capture), anchor(*time - own, None), rolls);
                }
            }
            Action::Simultaneous => {
                if let [a, b] = *first
                    && let Some((from, to)) = rolls.local_time(a).zip(rolls.local_time(b))
                {
                    let to = if self.rewritten.contains(&b) { to } else { to + self.shift_of(b) };
                    self.shift(rolls.stretch(a), anchor(to - from, Some((a, b))), rolls);
                }
            }
            action if correction.of_occasions => {
                // A photo that was moved to an event goes where that does, and goes back when the move is undone.
                groups.iter_mut().for_each(|group| group.retain(|capture| !self.events.added.contains_key(capture)));
                self.occasions.apply(action, &groups, &others);
            }
            action => {
                self.events.added.extend(moved.into_iter().map(|capture| (capture, beside)));
                self.events.apply(action, &groups, &[]);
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
        self.shifts.get(&capture).map(|shift| shift.by).unwrap_or_default()
    }

    /// Whether the user has set a capture's clock, if only to what it was.
    pub fn is_shifted(&self, capture: CaptureId) -> bool {
        self.shifts.contains_key(&capture)
    }

    /// The shifts that the clocks of one occasion are measured against. Its captures are ascending.
    pub fn anchors(&self, members: &[CaptureId], shots: &[Shot]) -> Vec<Anchor> {
        let anchor = |(device, shift): (&DeviceId, Shift)| match shift.pair_in(members) {
            Some((a, b)) => Anchor::Simultaneous { a, b },
            None => Anchor::Offset { device: device.clone(), by: shift.by },
        };
        let shifted = self.shifts_in(members, shots).map(|(key, _)| key);
        shifted.filter(|(_, shift)| shift.is_anchor).unique().map(anchor).collect()
    }

    /// The clocks that the user has set among some ascending captures, `with_anchors` or without.
    pub fn set_clocks(&self, members: &[CaptureId], shots: &[Shot], with_anchors: bool) -> Vec<Clock> {
        let clock = |((device, shift), shots): ((&DeviceId, Shift), Vec<usize>)| Clock {
            pairs: Vec::from_iter(shift.pair_in(members)),
            ..Clock::unmeasured(device.clone(), shots, Status::Set, shift.by)
        };
        let shifted = self.shifts_in(members, shots).filter(|((_, shift), _)| with_anchors || !shift.is_anchor);
        shifted.into_group_map().into_iter().sorted().map(clock).collect()
    }

    fn shifts_in<'s>(
        &self,
        members: &[CaptureId],
        shots: &'s [Shot],
    ) -> impl Iterator<Item = ((&'s DeviceId, Shift), usize)> {
        (0..members.len()).filter_map(|at| Some(((&shots[at].device, *self.shifts.get(&members[at])?), at)))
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
        let shot = |capture: &CaptureId| members.binary_search(capture).ok();
        let within = |name: &CapturesName| {
            let shots = name.captures.iter().filter_map(shot).collect_vec();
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
            added: self
                .events
                .added
                .iter()
                .filter_map(|(it, part)| Some((shot(it)?, part.as_ref().and_then(shot))))
                .collect(),
            names: self.names.iter().filter_map(within).collect(),
            ..Pins::default()
        }
    }
}

impl Shift {
    /// Its pair as shots of some ascending captures, if both are among them.
    fn pair_in(self, members: &[CaptureId]) -> Option<(usize, usize)> {
        self.pair.and_then(|(a, b)| members.binary_search(&a).ok().zip(members.binary_search(&b).ok()))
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

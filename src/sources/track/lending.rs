//! Which photos a track may place.
//!
//! A track is one device's, and the file does not say whose. A photo's own device speaks first, by its fixes and its
//! zone. Then come the devices in whose company it is. Only when nobody else could be meant is a device presumed to
//! be with the track, as a camera without a receiver usually is.

use super::Track;
use crate::{
    clocks::is_phone,
    cluster::{are_together, speed},
    model::{CameraTime, DeviceId, Fix, Instant, Interval, Metres, Shot, ZoneSource, nearest},
    sources::gazetteer,
};
use chrono::{Offset, TimeDelta};
use itertools::Itertools;
use std::collections::BTreeMap;

/// A fix that misses the track by no more than this lies on it.
const ON_TRACK: Metres = Metres(250.0);
/// Clocks that count as right differ by about this much, which matters in a vehicle.
const CLOCK_SLACK: TimeDelta = TimeDelta::minutes(1);
/// How long a device stays with a track after a fix on it, and away from it after a fix elsewhere.
const STAYS_WITH: TimeDelta = TimeDelta::hours(1);
const STAYS_APART: TimeDelta = TimeDelta::hours(12);
/// A device that is on the track in this many separate hours, and seldom off it, goes where the track goes.
const HABIT: usize = 3;
/// A longer pause ends a sitting.
const PAUSE: TimeDelta = TimeDelta::hours(3);
/// Photos within the first are one moment, and within the second they suggest company.
const MOMENT: TimeDelta = TimeDelta::minutes(3);
const COMPANY: TimeDelta = TimeDelta::minutes(30);
/// With fewer moments than this, a sitting may fit a recording by chance.
const OUTING: usize = 4;
/// A phone with this many photos, within this time of a sitting, is in use.
const FEWEST_IN_USE: usize = 3;
pub const IN_USE: TimeDelta = TimeDelta::days(7);

/// A shot that has a time.
#[derive(Clone, Copy)]
pub struct Timed<'a> {
    pub shot: &'a Shot<'a>,
    pub instant: Instant,
    /// Whether the user has said that it belongs to one occasion with others.
    pub is_declared: bool,
}

impl Timed<'_> {
    /// Those of some shots, in order of time, that lie in an interval.
    pub fn within(shots: &[Self], interval: Interval) -> &[Self] {
        within(shots, interval, |timed| timed.instant)
    }
}

fn within<T>(sorted: &[T], interval: Interval, instant: impl Fn(&T) -> Instant) -> &[T] {
    let rest = &sorted[sorted.partition_point(|item| instant(item) < interval.start)..];
    &rest[..rest.partition_point(|item| instant(item) <= interval.end)]
}

/// What a track does for the shots that have no position.
#[derive(Default)]
pub struct Loans<'a> {
    pub granted: Vec<(&'a Shot<'a>, Fix)>,
    /// The shots that fall within it, but are not shown to be with it.
    pub refused: Vec<&'a Shot<'a>>,
}

/// Where a device is, compared with the track.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    With,
    /// Nearby, but its own fixes tell better where.
    Beside,
    Apart,
}

/// One device's shots, and how they compare with the track.
struct Roll<'a> {
    shots: Vec<Timed<'a>>,
    is_phone: bool,
    /// By how much the track misses each shot that can be compared with it.
    misses: Vec<(Instant, Metres)>,
    /// In how many separate hours it is on the track. `None` if it is off it too often to be its owner's.
    claim: Option<usize>,
}

/// A shot whose device's own evidence tells where it is.
struct Witness<'a> {
    timed: Timed<'a>,
    is_apart: bool,
}

/// Every device around the time of a track.
struct Company<'a> {
    rolls: Vec<Roll<'a>>,
    /// In order of time.
    witnesses: Vec<Witness<'a>>,
}

impl Track {
    /// Decides about some shots, which are in order of time and reach [`IN_USE`] beyond the track's ends.
    pub fn lend<'a>(&self, shots: &[Timed<'a>]) -> Loans<'a> {
        let company = Company::new(self, shots);
        let mut loans = Loans::default();
        for roll in &company.rolls {
            for sitting in roll.shots.chunk_by(|a, b| b.instant - a.instant <= PAUSE) {
                let wanting = sitting.iter().filter(|timed| timed.shot.located.is_none());
                let mut is_with = None;
                for (timed, fix) in wanting.filter_map(|&timed| Some((timed, self.at_shot(timed.shot)?))) {
                    match roll.standing(timed.instant) {
                        Some(Standing::With) => loans.granted.push((timed.shot, fix)),
                        Some(Standing::Beside) => {}
                        None if *is_with.get_or_insert_with(|| company.is_with_track(self, roll, sitting)) => {
                            loans.granted.push((timed.shot, fix))
                        }
                        Some(Standing::Apart) | None => loans.refused.push(timed.shot),
                    }
                }
            }
        }
        loans
    }

    fn at_shot(&self, shot: &Shot) -> Option<Fix> {
        self.at(self.instant_of(shot)?)
    }

    /// A wall clock with no zone of its own is read in the zone where the track is at about that time.
    fn instant_of(&self, shot: &Shot) -> Option<Instant> {
        let time = shot.time?;
        let is_floating = match time.zone {
            ZoneSource::Unknown => !matches!(shot.photo.camera_time, Some(CameraTime::Utc(_))),
            ZoneSource::Companions => matches!(shot.photo.camera_time, Some(CameraTime::Wall(_))),
            _ => false,
        };
        if !is_floating {
            return Some(time.instant());
        }
        let ((_, somewhere), _) = nearest(&self.points, time.instant(), |point| point.0)?;
        let zone = gazetteer::zone_at(somewhere.position)?;
        Some(time.time.naive_local().and_local_timezone(zone).earliest()?.to_utc())
    }

    /// Whether the recording begins shortly before a sitting and ends shortly after it, as that of one outing does.
    fn frames(&self, sitting: &[Timed]) -> bool {
        let [Some(start), Some(end)] = [0, sitting.len() - 1].map(|at| self.instant_of(sitting[at].shot)) else {
            return false;
        };
        let margin = (end - start) / 2;
        [start - margin, start, end, end + margin].map(|time| self.at(time).is_some()) == [false, true, true, false]
    }

    /// How far a shot is from the track, beyond their errors. `None` if that cannot be told.
    fn miss(&self, Timed { shot, instant, .. }: Timed, is_phone: bool) -> Option<Metres> {
        match (shot.whereabouts(), self.at(instant)) {
            (Some(own), Some(tracked)) => {
                let around = [-CLOCK_SLACK, CLOCK_SLACK].into_iter().filter_map(|slack| self.at(instant + slack));
                let travelled = around.map(|other| other.position.distance(tracked.position).0).fold(0.0, f64::max);
                let miss = Metres((own.gap(tracked).0 - travelled).max(0.0));
                let is_precise = own.accuracy().0 + tracked.accuracy().0 <= Fix::APART.0;
                (is_precise || miss > Fix::APART).then_some(miss)
            }
            (Some(own), None) => {
                let (&(_, tracked), time) = nearest(&self.points, instant, |point| point.0)?;
                let miss = own.gap(tracked);
                // Nobody who is on the ground is in the air within the hour.
                let airborne = (time - TimeDelta::hours(1)).max(TimeDelta::zero());
                let reach = speed::TRAIN * time.as_seconds_f64() + speed::AIRLINER * airborne.as_seconds_f64();
                (miss.0 > Fix::APART.0 + reach).then_some(miss)
            }
            // A phone sets its own zone, while a camera is often left in that of home.
            (None, Some(tracked)) if is_phone => {
                let time = shot.time.filter(|time| time.zone == ZoneSource::Tag)?.time;
                let there = time.with_timezone(&gazetteer::zone_at(tracked.position)?).offset().fix();
                (there != *time.offset()).then_some(Metres(f64::INFINITY))
            }
            (None, _) => None,
        }
    }
}

impl<'a> Roll<'a> {
    fn new(track: &Track, shots: Vec<Timed<'a>>) -> Self {
        let is_phone = is_phone(&shots[0].shot.photo.camera);
        let misses = shots.iter().filter_map(|&timed| Some((timed.instant, track.miss(timed, is_phone)?)));
        let misses = misses.collect_vec();
        let hours = |wanted: fn(Metres) -> bool| {
            let instants = misses.iter().filter(|(_, miss)| wanted(*miss)).map(|(instant, _)| instant);
            instants.map(|instant| instant.timestamp() / 3600).dedup().count()
        };
        let on = hours(|miss| miss <= ON_TRACK);
        let off = hours(|miss| miss > Fix::APART);
        Self { shots, is_phone, misses, claim: (off * 4 <= on).then_some(on) }
    }

    /// What the nearest comparison says, if it is near enough.
    fn standing(&self, instant: Instant) -> Option<Standing> {
        let (&(_, miss), time) = nearest(&self.misses, instant, |(instant, _)| *instant)?;
        if miss > Fix::APART {
            return (time <= STAYS_APART).then_some(Standing::Apart);
        }
        let strolled = (speed::STROLL * time.as_seconds_f64()).min(ON_TRACK.0);
        (time <= STAYS_WITH).then_some(if miss.0 <= strolled { Standing::With } else { Standing::Beside })
    }

    fn goes_with_track(&self) -> bool {
        self.claim >= Some(HABIT)
    }

    fn during(&self, interval: Interval) -> Vec<&'a Shot<'a>> {
        Timed::within(&self.shots, interval).iter().map(|timed| timed.shot).collect()
    }
}

impl<'a> Company<'a> {
    fn new(track: &Track, shots: &[Timed<'a>]) -> Self {
        let mut devices: BTreeMap<&DeviceId, Vec<Timed>> = BTreeMap::new();
        for &timed in shots {
            // A clock in no known zone can be compared with others only once it is read in one.
            let is_unzoned = timed.shot.time.is_some_and(|time| time.zone == ZoneSource::Unknown);
            let instant = is_unzoned.then(|| track.instant_of(timed.shot)).flatten().unwrap_or(timed.instant);
            devices.entry(&timed.shot.device).or_default().push(Timed { instant, ..timed });
        }
        devices.values_mut().for_each(|shots| shots.sort_by_key(|timed| timed.instant));
        let rolls = devices.into_values().map(|shots| Roll::new(track, shots)).collect_vec();
        let mut witnesses = Vec::new();
        for roll in &rolls {
            witnesses.extend(roll.shots.iter().filter_map(|&timed| {
                let standing = roll.standing(timed.instant).or(roll.goes_with_track().then_some(Standing::With))?;
                Some(Witness { timed, is_apart: standing == Standing::Apart })
            }));
        }
        witnesses.sort_by_key(|witness| witness.timed.instant);
        Self { rolls, witnesses }
    }

    /// Whether a sitting is with the track, where its device's own fixes do not tell.
    fn is_with_track(&self, track: &Track, roll: &Roll, sitting: &[Timed]) -> bool {
        if roll.goes_with_track() {
            return true;
        }
        let span = Interval { start: sitting[0].instant, end: sitting[sitting.len() - 1].instant };
        let witnesses = within(&self.witnesses, span.padded(PAUSE), |witness| witness.timed.instant);
        let sides = Sides::of(sitting, witnesses);
        let is_own_outing = sides.moments >= OUTING && sides.apart * 3 < sides.moments && track.frames(sitting);
        if is_own_outing && roll.claim.is_some() {
            return true;
        }
        let is_declared = sitting[0].is_declared;
        // Everyone has a phone of their own, while a camera goes with anyone.
        if roll.is_phone && !is_declared {
            let owners = witnesses.iter().filter(|witness| !witness.is_apart).map(|witness| witness.timed.shot);
            let guest = sitting.iter().map(|timed| timed.shot).filter(|shot| shot.located.is_none()).collect_vec();
            return are_together(&guest, &owners.collect_vec())
                || (roll.claim.is_some() && !self.has_rival(roll, span));
        }
        // Those who stayed away from a declared occasion do not have its cameras, unless they share most moments.
        let bearers = witnesses.iter().filter(|witness| witness.timed.is_declared || !is_declared);
        let is_contested = roll.claim.is_none() || is_someone_elsewhere(bearers) || sides.apart * 2 > sides.moments;
        !is_contested || (sides.with > 2 * sides.apart && sides.with * 3 >= sides.moments)
    }

    /// Whether the track may just as well be that of another phone, which is not in this one's company.
    fn has_rival(&self, roll: &Roll, span: Interval) -> bool {
        let others = self.rolls.iter().filter(|other| other.is_phone && !std::ptr::eq(*other, roll));
        others.filter(|other| other.claim >= roll.claim).any(|other| {
            let photos = Timed::within(&other.shots, span.padded(IN_USE)).len();
            let fewest = if other.claim > roll.claim { 1 } else { FEWEST_IN_USE };
            photos >= fewest && !are_together(&roll.during(span), &other.during(span.padded(PAUSE)))
        })
    }
}

/// Whether some device is away from the track more often than not. One wild fix does not make it so.
fn is_someone_elsewhere<'a>(witnesses: impl Iterator<Item = &'a Witness<'a>>) -> bool {
    let votes = witnesses.map(|witness| (&witness.timed.shot.device, if witness.is_apart { 1 } else { -1 }));
    votes.into_grouping_map().sum().into_values().any(|apart: i32| apart > 0)
}

/// How many moments a sitting has, and how many of them lie beside a photo on the track or one off it.
struct Sides {
    moments: usize,
    with: usize,
    apart: usize,
}

impl Sides {
    fn of(sitting: &[Timed], witnesses: &[Witness]) -> Self {
        let mut moments = sitting.iter().map(|timed| timed.instant).collect_vec();
        moments.dedup_by(|next, kept| *next - *kept <= MOMENT);
        let closest = moments.iter().filter_map(|&moment| nearest(witnesses, moment, |witness| witness.timed.instant));
        let beside = closest.filter(|(_, time)| *time <= COMPANY).collect_vec();
        let apart = beside.iter().filter(|(witness, _)| witness.is_apart).count();
        Self { moments: moments.len(), with: beside.len() - apart, apart }
    }
}

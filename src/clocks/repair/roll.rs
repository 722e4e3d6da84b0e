//! Divides each device's shots into stretches on one steady clock, and puts them all in local time.

use super::{Anchor, Basis, Evidence};
use crate::model::{CameraTime, DeviceId, Fix, Instant, MediaKind, Shot, ZoneSource, by_device, is_phone};
use chrono::{DateTime, Datelike, NaiveDateTime, Timelike};
use std::{cmp::Reverse, collections::BTreeMap, ops::Range};

pub const MINUTE: f64 = 60.0;
pub const HOUR: f64 = 3600.0;
pub const DAY: f64 = 86_400.0;

/// The odds that a clock is right, before any evidence.
const PHONE: f64 = 50.0;
const TAGGED_CAMERA: f64 = 2.0;
const CAMERA: f64 = 1.0;
const NEVER_SET: f64 = 0.01;
/// No lamp gives this exposure value.
const DAYLIGHT_EV: f32 = 12.0;
/// No occasion has a pause this long, so the clock jumped.
const LONGEST_PAUSE: f64 = 30.0 * DAY;
/// One counter advances by no more than this between two photos that were kept.
const FRAME_STEP: u64 = 500;
/// With more steps back than this, the frame numbers are not one counter's.
const MOST_STEPS_BACK: usize = 3;

/// A timed shot. Times are seconds on the local wall clock, as its device would have it.
#[derive(Clone, Copy)]
pub struct Mark<'a> {
    pub shot: usize,
    pub wall: f64,
    /// The local zone's offset, which is a placeholder unless `is_zoned`.
    pub offset: f64,
    pub is_zoned: bool,
    pub fix: Option<Fix>,
    pub look: Option<&'a [f32]>,
    /// The exposure value, unless the flash fired.
    pub light: Option<f32>,
}

impl Mark<'_> {
    pub fn moved(self, by: f64) -> Self {
        Self { wall: self.wall + by, ..self }
    }

    pub fn is_daylit(self) -> bool {
        self.light >= Some(DAYLIGHT_EV)
    }

    pub fn instant(self) -> Instant {
        DateTime::from_timestamp((self.wall - self.offset) as i64, 0).unwrap_or_default()
    }
}

/// The mark nearest to a wall time.
pub fn nearest<'m, 'a>(sorted: &'m [Mark<'a>], wall: f64) -> Option<&'m Mark<'a>> {
    let after = sorted.partition_point(|mark| mark.wall < wall);
    sorted[after.saturating_sub(1)..]
        .iter()
        .take(2)
        .min_by(|a, b| (a.wall - wall).abs().total_cmp(&(b.wall - wall).abs()))
}

/// A correction that needs no other clock.
#[derive(Clone, Copy)]
pub struct Known {
    pub correction: f64,
    pub uncertainty: Option<f64>,
    pub basis: Basis,
}

/// The shots of one device on one steady clock.
#[derive(Clone)]
pub struct Roll<'a> {
    pub device: DeviceId,
    /// In order of time.
    pub marks: Vec<Mark<'a>>,
    /// Shots that are no evidence: screenshots, and those with no time.
    pub others: Vec<Mark<'a>>,
    pub is_phone: bool,
    pub is_tagged: bool,
    pub known: Option<Known>,
}

impl<'a> Roll<'a> {
    /// Sorted marks of any devices, as one roll whose time is not in question. `None` if there are none.
    pub fn settled(marks: Vec<Mark<'a>>) -> Option<Self> {
        marks.first()?;
        let known = Some(Known { correction: 0.0, uncertainty: None, basis: Basis::SharedMoments });
        Some(Self { device: DeviceId("".into()), marks, others: Vec::new(), is_phone: false, is_tagged: true, known })
    }

    /// What the user or a witness adds to the clock.
    pub fn correction(&self) -> f64 {
        self.known.map_or(0.0, |known| known.correction)
    }

    /// From the first mark's wall time to the last one's. There must be marks.
    pub fn span(&self) -> Range<f64> {
        self.marks[0].wall..self.marks[self.marks.len() - 1].wall
    }

    /// Whether the clock has left its factory date.
    pub fn was_set(&self) -> bool {
        self.odds() >= CAMERA
    }

    /// Whether the clock takes its time from a network.
    pub fn sets_itself(&self) -> bool {
        self.odds() >= PHONE
    }

    /// Whether another roll is the same device's, and its frame numbers go on from this one's.
    pub fn is_followed_by(&self, next: &Self, shots: &[Shot]) -> bool {
        let [last, first] = [self.marks.last(), next.marks.first()].map(|mark| shots[mark?.shot].frame);
        let step = first.zip(last).and_then(|(first, last)| first.checked_sub(last));
        self.device == next.device && step.is_some_and(|step| (1..=FRAME_STEP).contains(&step))
    }

    /// The odds that the clock is right, by the kind of device.
    pub fn odds(&self) -> f64 {
        let start = self.marks.first().and_then(|mark| DateTime::from_timestamp(mark.wall as i64, 0));
        match start {
            Some(start) if start.year() <= 2000 => NEVER_SET,
            _ if self.is_phone => PHONE,
            Some(start) if start.ordinal() == 1 && start.hour() == 0 => NEVER_SET.sqrt(),
            _ if self.is_tagged => TAGGED_CAMERA,
            _ => CAMERA,
        }
    }

    /// The parts before, between and after some ascending wall times.
    pub fn cut(&self, at: &[f64]) -> Vec<Self> {
        let part = |mark: &Mark| at.partition_point(|cut| *cut <= mark.wall);
        let mut parts: Vec<_> = (0..=at.len()).map(|_| self.emptied()).collect();
        self.marks.iter().for_each(|mark| parts[part(mark)].marks.push(*mark));
        self.others.iter().for_each(|mark| parts[part(mark)].others.push(*mark));
        parts
    }

    fn emptied(&self) -> Self {
        Self { device: self.device.clone(), marks: Vec::new(), others: Vec::new(), ..*self }
    }

    pub fn mark(&self, shot: usize) -> Option<&Mark<'_>> {
        self.marks.iter().chain(&self.others).find(|mark| mark.shot == shot && mark.wall.is_finite())
    }
}

fn seconds(wall: NaiveDateTime) -> f64 {
    wall.and_utc().timestamp() as f64
}

/// Whether the file gives only a wall clock, which a correction must make the local one.
pub fn is_bare(shot: &Shot) -> bool {
    matches!(shot.photo.camera_time, Some(CameraTime::Wall(_)))
}

/// Every device's rolls, with the offsets that the user set.
pub fn rolls<'a>(shots: &[Shot], evidence: &Evidence<'a>) -> Vec<Roll<'a>> {
    let mut rolls: Vec<_> = by_device(shots).iter().map(|indices| whole(shots, indices, evidence)).collect();
    adopt_local_zones(&mut rolls, shots);
    let set = |roll: &Roll| {
        evidence.anchors.iter().rev().find_map(|anchor| match anchor {
            Anchor::Offset { device, by } if *device == roll.device => Some(by.as_seconds_f64()),
            _ => None,
        })
    };
    let mut parts = Vec::new();
    for mut roll in rolls {
        roll.known = set(&roll).map(|correction| Known { correction, uncertainty: None, basis: Basis::User });
        for run in runs(roll, shots) {
            let jumps =
                run.marks.windows(2).filter(|pair| run.known.is_none() && pair[1].wall - pair[0].wall > LONGEST_PAUSE);
            parts.extend(run.cut(&jumps.map(|pair| pair[1].wall).collect::<Vec<_>>()));
        }
    }
    parts
}

fn whole<'a>(shots: &[Shot], indices: &[usize], evidence: &Evidence<'a>) -> Roll<'a> {
    let mark = |&index: &usize| {
        let shot = &shots[index];
        let wall = match shot.photo.camera_time {
            Some(CameraTime::Wall(wall)) => Some(wall + shot.correction),
            _ => shot.time.map(|time| time.time.naive_local()),
        };
        Mark {
            shot: index,
            wall: wall.map_or(f64::NEG_INFINITY, seconds),
            offset: shot.time.map_or(0.0, |time| time.time.offset().local_minus_utc().into()),
            is_zoned: shot.time.is_some_and(|time| time.zone != ZoneSource::Unknown),
            fix: shot.fix(),
            look: evidence.looks.get(index).copied().flatten(),
            light: shot.photo.optics.ev100().filter(|_| shot.photo.optics.flash != Some(true)).map(|ev| ev as f32),
        }
    };
    let is_evidence =
        |mark: &Mark| shots[mark.shot].time.is_some() && shots[mark.shot].photo.kind != MediaKind::Screenshot;
    let (marks, others) = indices.iter().map(mark).partition(is_evidence);
    let photos = || indices.iter().map(|&index| shots[index].photo);
    Roll {
        device: shots[indices[0]].device.clone(),
        marks,
        others,
        is_phone: photos().any(|photo| is_phone(&photo.camera)),
        is_tagged: photos().any(|photo| matches!(photo.camera_time, Some(CameraTime::Zoned(_) | CameraTime::Utc(_)))),
        known: None,
    }
}

/// Gives shots with no position the zone of a better witness, so that a right instant tagged with the home zone agrees.
fn adopt_local_zones(rolls: &mut [Roll], shots: &[Shot]) {
    let entry = |mark: &Mark| (mark.instant().timestamp(), mark.offset);
    let is_placed = |mark: &Mark| mark.is_zoned && shots[mark.shot].whereabouts().is_some();
    let marks = rolls.iter().flat_map(|roll| &roll.marks);
    let mut zones: BTreeMap<_, _> = marks.filter(|mark| is_placed(mark)).map(entry).collect();
    let mut rolls: Vec<_> = rolls.iter_mut().collect();
    rolls.sort_by_key(|roll| Reverse((roll.is_phone, roll.is_tagged, roll.marks.len())));
    for roll in rolls {
        // A phone learns the zone by itself, so only a witness from the same hours overrules it.
        let reach = if roll.is_phone { 3.0 * HOUR } else { f64::INFINITY };
        for mark in
            roll.marks.iter_mut().chain(&mut roll.others).filter(|mark| mark.wall.is_finite() && !is_placed(mark))
        {
            let now = mark.instant().timestamp();
            let around = zones.range(..now).next_back().into_iter().chain(zones.range(now..).next());
            let nearest = around.min_by_key(|(then, _)| (*then - now).abs());
            if let Some((_, &offset)) = nearest.filter(|(then, _)| (*then - now).abs() as f64 <= reach) {
                let shot = &shots[mark.shot];
                let has_instant =
                    !is_bare(shot) && (mark.is_zoned || matches!(shot.photo.camera_time, Some(CameraTime::Utc(_))));
                let wall = if has_instant { now as f64 + offset } else { mark.wall };
                *mark = Mark { wall, offset, is_zoned: true, ..*mark };
            }
        }
        roll.marks.sort_by(|a, b| a.wall.total_cmp(&b.wall));
        let is_own = |mark: &&Mark| {
            shots[mark.shot].time.is_some_and(|time| matches!(time.zone, ZoneSource::Tag | ZoneSource::GpsTime))
        };
        zones.extend(roll.marks.iter().filter(is_own).map(entry));
    }
}

/// The roll divided where the frame counter goes on and the clock steps back.
fn runs<'a>(roll: Roll<'a>, shots: &[Shot]) -> Vec<Roll<'a>> {
    let frame = |mark: &Mark| shots[mark.shot].frame;
    let mut counted = roll.marks.clone();
    counted.sort_by_key(frame);
    let steps_back = |a: &Mark, b: &Mark| {
        let is_next = frame(a).zip(frame(b)).is_some_and(|(a, b)| b - a <= FRAME_STEP);
        is_next && b.wall - b.offset < a.wall - a.offset - 2.0 * MINUTE && b.wall < a.wall
    };
    let runs: Vec<_> = counted.chunk_by(|a, b| !steps_back(a, b)).collect();
    if roll.known.is_some() || !(2..=MOST_STEPS_BACK + 1).contains(&runs.len()) || runs.iter().any(|run| run.len() < 3)
    {
        return vec![roll];
    }
    let mut parts: Vec<_> = runs.iter().map(|run| Roll { marks: run.to_vec(), ..roll.emptied() }).collect();
    parts.iter_mut().for_each(|part| part.marks.sort_by(|a, b| a.wall.total_cmp(&b.wall)));
    for other in roll.others {
        parts[runs[1..].partition_point(|run| frame(&run[0]) <= frame(&other))].others.push(other);
    }
    parts
}

//! The photos that are taken on each outing, and what their devices write.

use super::{
    Recipe, Timing,
    diary::{Episode, Outing},
    log_normal,
    world::{TOWNS, scattered},
};
use crate::model::{Instant, Position};
use chrono::{DateTime, Datelike, FixedOffset, NaiveTime, TimeDelta, TimeZone};
use fastrand::Rng;
use itertools::Itertools;

const WITHOUT_GPS: f64 = 0.4;
/// The share of a phone's photos that miss a fix although its receiver is on.
const MISSED: f64 = 0.05;
/// An outing is squeezed into this many seconds.
const LONGEST_DAY: f64 = 13.0 * 3_600.0;
/// The device after the two phones.
pub const CAMERA: usize = 2;

/// One photo.
pub struct Frame {
    pub outing: usize,
    pub halt: usize,
    pub device: usize,
    /// The device's count of its photos.
    pub number: usize,
    /// By the device's clock.
    pub time: DateTime<FixedOffset>,
    /// Where it was taken, whether or not the file says so.
    pub position: Position,
    pub error: f64,
    pub exposure: f64,
    pub has_fix: bool,
    /// Whether its row in a table has more than the date.
    pub has_time: bool,
}

impl Frame {
    pub fn instant(&self) -> Instant {
        self.time.to_utc()
    }

    pub fn path(&self) -> String {
        let device = ["phone-a", "phone-b", "camera"][self.device];
        let prefix = if self.device == CAMERA { "DSC" } else { "IMG" };
        format!("{}/{device}/{:02}/{prefix}_{:07}.jpg", self.time.year(), self.time.month(), self.number)
    }

    pub fn model(&self) -> String {
        let generation = (self.time.year() + self.device as i32) / if self.device == CAMERA { 8 } else { 3 } % 100;
        format!("{} {generation}", ["Sample Phone A", "Sample Phone B", "Sample Camera"][self.device])
    }

    /// Phones have written their offset since about 2017.
    pub fn offset(&self) -> Option<String> {
        (self.device != CAMERA && self.time.year() >= 2017).then(|| self.time.offset().to_string())
    }
}

/// Exactly as many photos as the recipe asks for.
pub fn shoot(recipe: &Recipe, episodes: &[Episode], outings: &[Outing], random: &mut Rng) -> Vec<Frame> {
    let timing = recipe.timing.clone().unwrap_or_else(|| Timing::built_in(random));
    let total: f64 = outings.iter().flat_map(|outing| &outing.halts).map(|halt| halt.weight).sum();
    let (mut frames, mut weight, mut taken) = (Vec::with_capacity(recipe.photos), 0.0, 0);
    for (at, outing) in outings.iter().enumerate() {
        let mut gaps = Vec::new();
        for (number, halt) in outing.halts.iter().enumerate() {
            weight += halt.weight;
            let due = (weight / total * recipe.photos as f64).round() as usize;
            gaps.extend(timing.stop(due - taken, random).into_iter().map(|gap| (number, gap)));
            taken = due;
        }
        let length: f64 = gaps.iter().map(|(_, gap)| gap).sum();
        let squeeze = (LONGEST_DAY / length).min(1.0);
        let mut seconds = 8.0 * 3_600.0 + (LONGEST_DAY - length * squeeze + 1_800.0) * random.f64();
        let episode = outing.episode.map(|episode| &episodes[episode]);
        let mut devices = outing.people.to_vec();
        devices.extend(episode.filter(|episode| episode.has_camera && outing.people[0] == 0).map(|_| CAMERA));
        let mut device = devices[0];
        for (number, gap) in gaps {
            seconds += gap * squeeze;
            if random.f64() < 0.25 {
                device = devices[random.usize(..devices.len())];
            }
            let noon = outing.day.and_time(NaiveTime::MIN) + TimeDelta::hours(12);
            let Some(noon) = TOWNS[outing.town].3.from_local_datetime(&noon).earliest() else { continue };
            let time = noon + TimeDelta::seconds(seconds as i64 - 12 * 3_600);
            let is_behind = device == CAMERA && episode.is_some_and(|episode| episode.keeps_home_time);
            let (halt, error) = (&outing.halts[number], (10.0 * log_normal(random, 0.8)).ceil());
            let roam = if halt.exposure > 10.0 { 40.0 } else { 8.0 };
            frames.push(Frame {
                outing: at,
                halt: number,
                device,
                number: 0,
                time: time.with_timezone(&TOWNS[if is_behind { outing.home } else { outing.town }].3).fixed_offset(),
                position: scattered(halt.position, 0.0..roam + error, random),
                error,
                exposure: halt.exposure + random.f64() - 0.5,
                has_fix: device != CAMERA && random.f64() > MISSED,
                has_time: true,
            });
        }
    }
    let mut counts = [0; 3];
    for frame in frames.iter_mut().sorted_by_key(|frame| frame.instant()) {
        counts[frame.device] += 1;
        frame.number = counts[frame.device];
    }
    switch_receivers_off(&mut frames, random);
    frames
}

/// Takes the positions from one phone for two months at a time, until enough photos have none.
fn switch_receivers_off(frames: &mut [Frame], random: &mut Rng) {
    let stretch = |frame: &Frame| (frame.device, frame.time.year(), (frame.time.month() + frame.device as u32) / 2);
    let located = frames.iter().positions(|frame| frame.has_fix).collect_vec();
    let mut excess = located.len() as f64 - (1.0 - WITHOUT_GPS) * frames.len() as f64;
    let mut stretches =
        located.into_iter().into_group_map_by(|&at| stretch(&frames[at])).into_iter().sorted().collect_vec();
    random.shuffle(&mut stretches);
    for (_, members) in stretches {
        if members.len() as f64 / 2.0 <= excess {
            excess -= members.len() as f64;
            members.into_iter().for_each(|at| frames[at].has_fix = false);
        }
    }
}

//! The trials on a real album: its photos are dealt to galleries, and their clocks shifted at random and repaired.

use chrono::{Datelike, NaiveDateTime, TimeDelta};
use fastrand::Rng;
use itertools::Itertools;
use photolore::{
    clocks::{Clock, Evidence, repair, settle_zones},
    cluster::trust_positions,
    media,
    model::{Camera, CameraTime, DeviceId, Interval, Photo, Shot},
    sources::gazetteer,
    vision::Embedding,
};
use std::collections::BTreeMap;

/// In seconds: what is allowed beyond a labelled clock's own tolerance, and for a clock with no label.
pub const SLACK: i64 = 60;
pub const UNLABELLED: i64 = 240;
/// How many galleries a day's photos are dealt to.
const GUESTS: usize = 11;

/// A photo at its true time.
#[derive(Clone)]
pub struct Frame {
    pub photo: Photo,
    pub gallery: String,
    pub look: Option<Embedding>,
    pub ahead: i64,
    pub tolerance: i64,
}

#[derive(Clone, Copy, PartialEq, strum::Display, strum::VariantArray)]
pub enum Trial {
    /// The album's own errors, once.
    #[strum(to_string = "As found")]
    Found,
    #[strum(to_string = "Shifted")]
    Whole,
    #[strum(to_string = "Whole hours")]
    Zones,
    #[strum(to_string = "A fifth dropped")]
    Thinned,
    #[strum(to_string = "No GPS or makers")]
    Bare,
    /// The first gallery's photos are dealt to a phone and a camera.
    #[strum(to_string = "Dealt by photo")]
    Companions,
    /// The same by days, or by hours in a short album, so that the two share no moment. No clock is shifted.
    #[strum(to_string = "Dealt by day")]
    Strangers,
    /// Each photo of a one-day album goes to one of many cameras with no GPS, most of which get under twenty.
    #[strum(to_string = "Eleven galleries")]
    Guests,
    /// The same, with a third of the clocks wrong, by 6 to 90 minutes.
    #[strum(to_string = "Eleven, minutes out")]
    GuestsByMinutes,
    /// As the last, but each camera gets a few photos in a row, so that fewer moments are shared.
    #[strum(to_string = "Eleven, in runs")]
    GuestsInRuns,
}

impl Trial {
    /// Whether an album has what the trial needs.
    pub fn suits(self, frames: &[Frame]) -> bool {
        match self {
            Self::Companions | Self::Strangers => true,
            Self::Guests | Self::GuestsByMinutes | Self::GuestsInRuns => {
                let (first, last) = frames.iter().map(wall).minmax().into_option().unwrap_or_default();
                last - first < TimeDelta::days(1)
            }
            _ => !frames.iter().map(|frame| &frame.gallery).all_equal(),
        }
    }
}

fn wall(frame: &Frame) -> NaiveDateTime {
    frame.photo.camera_time.and_then(CameraTime::reading).unwrap_or_default()
}

/// Deals each real camera's photos to galleries of its own, of which the nth gets a share of 1 / (n + 1).
fn deal_to_guests(frames: &mut [Frame], mean_run: usize, rng: &mut Rng) {
    let cameras = frames.iter().map(|frame| &frame.gallery).dedup().count();
    let share = |guest: usize| 1.0 / (guest + 2) as f64;
    for (camera, roll) in frames.chunk_by_mut(|a, b| a.gallery == b.gallery).enumerate() {
        let mut guest = camera;
        for frame in roll {
            if rng.usize(..mean_run) == 0 {
                // The least of exponential draws is each one's in proportion to its rate.
                let draws = (camera..GUESTS).step_by(cameras).map(|guest| (guest, -rng.f64().ln() / share(guest)));
                guest = draws.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(camera, |(guest, _)| guest);
            }
            strip(&mut frame.photo);
            (frame.gallery, frame.tolerance) = (format!("guest {guest:02}"), UNLABELLED + SLACK);
        }
    }
}

pub fn shots(frames: &[Frame]) -> Vec<Shot<'_>> {
    let shot = |frame| {
        let Frame { photo, gallery, .. }: &Frame = frame;
        Shot::new(photo, DeviceId(gallery.as_str().into()), media::frame_number(&photo.path))
    };
    let mut shots = frames.iter().map(shot).collect_vec();
    for _ in 0..2 {
        trust_positions(&mut shots);
        settle_zones(&mut shots, gazetteer::zone_at);
    }
    shots
}

pub fn shift(photo: &mut Photo, seconds: i64) {
    let by = TimeDelta::seconds(seconds);
    match &mut photo.camera_time {
        Some(CameraTime::Wall(time) | CameraTime::Container(time)) => *time += by,
        Some(CameraTime::Zoned(time)) => *time += by,
        Some(CameraTime::Utc(time)) => *time += by,
        Some(CameraTime::Day(_)) | None => {}
    }
}

fn strip(photo: &mut Photo) {
    (photo.fix, photo.gps_time, photo.camera) = (None, None, Camera::default());
    photo.camera_time = photo.camera_time.and_then(CameraTime::reading).map(CameraTime::Wall);
}

/// For each clock, its error before and after, and its tolerance.
pub fn attempt(frames: &[Frame], busy: &[Interval], trial: Trial, seed: u64, with_looks: bool) -> Vec<[i64; 3]> {
    let (mut rng, mut frames) = (Rng::with_seed(seed), frames.to_vec());
    let mut reference = frames[0].gallery.clone();
    match trial {
        Trial::Found | Trial::Whole | Trial::Zones => {}
        Trial::Thinned => frames.retain(|_| rng.usize(..5) > 0),
        Trial::Bare => frames.iter_mut().for_each(|frame| strip(&mut frame.photo)),
        Trial::Guests | Trial::GuestsByMinutes | Trial::GuestsInRuns => {
            deal_to_guests(&mut frames, if trial == Trial::GuestsInRuns { 3 } else { 1 }, &mut rng);
            reference = frames[0].gallery.clone();
        }
        Trial::Companions | Trial::Strangers => {
            frames.retain(|frame| frame.gallery == reference);
            let is_short = frames.iter().map(|frame| wall(frame).ordinal()).unique().count() < 4;
            let mut hands = BTreeMap::new();
            for (at, frame) in (0..).zip(&mut frames) {
                let lot = match (trial, is_short) {
                    (Trial::Companions, _) => at,
                    (_, true) => wall(frame).and_utc().timestamp() / 7200,
                    (_, false) => wall(frame).ordinal().into(),
                };
                if *hands.entry(lot).or_insert_with(|| rng.bool()) {
                    strip(&mut frame.photo);
                    (frame.gallery, frame.tolerance) = (format!("{reference} dealt"), UNLABELLED + SLACK);
                }
            }
        }
    }
    let mut errors = BTreeMap::new();
    for frame in &mut frames {
        let draw = || {
            let (size, right_in_three) = match trial {
                Trial::Zones => (3600.0 * f64::from(rng.u8(1..10)), 1),
                Trial::GuestsByMinutes | Trial::GuestsInRuns => (360.0 * 15_f64.powf(rng.f64()), 2),
                _ => (600.0 * 525_600_f64.powf(rng.f64()), 1),
            };
            let size = size.copysign(rng.f64() - 0.5) as i64;
            if frame.gallery == reference || trial == Trial::Strangers || rng.usize(..3) < right_in_three {
                0
            } else {
                size
            }
        };
        let error = errors.entry(frame.gallery.clone());
        let error = *if trial == Trial::Found { error.or_insert(frame.ahead) } else { error.or_insert_with(draw) };
        shift(&mut frame.photo, error);
    }
    let shots = shots(&frames);
    let looks = frames.iter().map(|frame| Some(frame.look.as_ref().filter(|_| with_looks)?.as_slice())).collect_vec();
    let evidence = Evidence { looks: &looks, sun: &gazetteer::sun_elevation, track: None, busy, anchors: &[] };
    let outcome = |clock: Clock| {
        let frame = &frames[clock.shots[0]];
        [errors[&frame.gallery], errors[&frame.gallery] + clock.correction.num_seconds(), frame.tolerance]
    };
    repair(&shots, &evidence).into_iter().map(outcome).collect()
}

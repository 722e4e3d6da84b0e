//! Makes a life's photos as uneven as those of real archives.

use super::{
    diary::{Episode, Outing, Sort},
    log_normal,
    shooting::Frame,
};
use chrono::Datelike;
use fastrand::Rng;
use itertools::Itertools;
use std::collections::BTreeMap;

/// A year keeps at least this share of its days at home, and any share up to all of them on a logarithmic scale.
const FEWEST_AT_HOME: f64 = 0.01;
/// How widely occasions differ in their number of photos.
const SPREAD: f64 = 1.2;
/// The chance that the camera rests for some days in the middle of a stay in one town, and for how many.
const PAUSES: f64 = 0.5;
const PAUSE_DAYS: std::ops::Range<usize> = 4..10;
/// The share of the years, from the first on, whose photos have a date and no time.
const DATES_ONLY: f64 = 0.2;

/// Takes away most days at home in some years, and some days of long stays.
pub fn thin(episodes: &[Episode], outings: &mut Vec<Outing>, random: &mut Rng) {
    let is_trip = |outing: &Outing| outing.episode.is_some_and(|at| episodes[at].sort == Sort::Trip);
    let mut kept_at_home = BTreeMap::new();
    let eagerness = episodes.iter().map(|_| log_normal(random, SPREAD)).collect_vec();
    let mut is_kept = Vec::new();
    for outing in outings.iter_mut() {
        let share = *kept_at_home.entry(outing.day.year()).or_insert_with(|| FEWEST_AT_HOME.powf(random.f64()));
        is_kept.push(is_trip(outing) || random.f64() < share);
        let factor = outing.episode.map_or(1.0, |at| eagerness[at]);
        outing.halts.iter_mut().for_each(|halt| halt.weight *= factor);
    }
    let stays = outings.iter().positions(is_trip).into_group_map_by(|&at| (outings[at].episode, outings[at].town));
    for (_, days) in stays.into_iter().sorted() {
        let pause = random.usize(PAUSE_DAYS);
        if days.len() >= pause + 2 && random.f64() < PAUSES {
            days[random.usize(1..days.len() - pause)..][..pause].iter().for_each(|&at| is_kept[at] = false);
        }
    }
    let mut is_kept = is_kept.into_iter();
    outings.retain(|_| is_kept.next() == Some(true));
}

/// Takes the times from the photos of the first years.
pub fn drop_times(frames: &mut [Frame]) {
    let Some((first, last)) = frames.iter().map(|frame| frame.time.year()).minmax().into_option() else { return };
    let until = first + (DATES_ONLY * f64::from(last + 1 - first)) as i32;
    frames.iter_mut().for_each(|frame| frame.has_time = frame.time.year() >= until);
}

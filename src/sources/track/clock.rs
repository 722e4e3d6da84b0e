//! Whether a track's clock agrees with photos that know where they were taken.

use super::Track;
use crate::model::{Fix, Instant, Metres};
use chrono::TimeDelta;

/// Covers any mistake of zone, and stops short of the next day, when a routine repeats.
const LARGEST_SHIFT: TimeDelta = TimeDelta::hours(20);
/// A smaller shift is as likely to be the camera's drift.
const SMALLEST_SHIFT: TimeDelta = TimeDelta::minutes(5);
/// How far to look for a repeat of the route: past a weekend.
const ROUTINE: TimeDelta = TimeDelta::days(4);
/// Shifts this close are one answer.
const PEAK: TimeDelta = TimeDelta::minutes(15);
const SEARCH_STEP: TimeDelta = TimeDelta::seconds(20);
/// Fixes further apart than this are at different places, and a fix with a larger error tells nothing.
const PLACE: Metres = Metres(250.0);
/// What a shifted track may miss a photo by, beyond their errors.
const SLACK: Metres = Metres(50.0);
/// A shift must put the track at this many different places at the right moments.
const FEWEST_PLACES: usize = 4;
/// Fewer photos than this may all carry stale fixes.
const FEWEST_CONTRADICTIONS: usize = 3;
const MOST_SAMPLES: usize = 100;

/// How a track's times compare with geotagged photos.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ClockCheck {
    /// The track is where the photos are.
    Agrees,
    /// The track follows the photos only once its times are moved.
    Shifted {
        /// What to add to the track's times.
        by: TimeDelta,
        /// How many photos then lie on it, counting a burst once.
        support: usize,
        /// Their median distance from it.
        residual: Metres,
    },
    /// The photos contradict the track, and no single shift explains it. It may be someone else's.
    Disagrees,
    /// Too few photos fall within the track.
    CannotTell,
}

type Sample = (Instant, Fix);

impl Track {
    /// Compares the track with the true times and own fixes of photos.
    pub fn check_clock(&self, photos: &[(Instant, Fix)]) -> ClockCheck {
        let samples = self.samples(photos);
        let gaps: Vec<_> = self.pairs(&samples, TimeDelta::zero()).map(|(photo, track)| photo.gap(track)).collect();
        let agreeing = gaps.iter().filter(|&&gap| gap <= PLACE).count();
        if agreeing > 0 && agreeing * 2 >= gaps.len() {
            return ClockCheck::Agrees;
        }
        match self.shift(&samples, agreeing) {
            Some(ClockCheck::Shifted { by, .. }) if by.abs() < SMALLEST_SHIFT => ClockCheck::Agrees,
            Some(shifted) => shifted,
            None if gaps.len() - agreeing >= FEWEST_CONTRADICTIONS => ClockCheck::Disagrees,
            None => ClockCheck::CannotTell,
        }
    }

    /// The photos that some shift could reach, thinned so that a burst or a long stay does not outvote the rest.
    fn samples(&self, photos: &[Sample]) -> Vec<Sample> {
        let reach = self.interval().map(|interval| interval.padded(LARGEST_SHIFT));
        let useful = |(time, fix): &Sample| reach.is_some_and(|reach| reach.contains(*time)) && fix.accuracy() <= PLACE;
        let mut samples = Self::from_points(photos.iter().copied().filter(useful).collect()).points;
        samples.dedup_by(|next, kept| next.0 - kept.0 < PEAK && next.1.gap(kept.1) <= SLACK);
        let stride = samples.len().div_ceil(MOST_SAMPLES).max(1);
        samples.into_iter().step_by(stride).collect()
    }

    /// Each sample's fix beside that of the shifted track, where it has a useful one.
    fn pairs(&self, samples: &[Sample], by: TimeDelta) -> impl Iterator<Item = (Fix, Fix)> {
        let pairs = samples.iter().filter_map(move |&(time, photo)| Some((photo, self.at(time - by)?)));
        pairs.filter(|(_, track)| track.accuracy() <= PLACE)
    }

    fn matches(&self, samples: &[Sample], by: TimeDelta) -> impl Iterator<Item = (Fix, Fix)> {
        self.pairs(samples, by).filter(|(photo, track)| photo.gap(*track) <= SLACK)
    }

    /// The one shift that explains the samples far better than the `unshifted` count that agree already.
    fn shift(&self, samples: &[Sample], unshifted: usize) -> Option<ClockCheck> {
        let count = |by| self.matches(samples, by).count();
        let rough = steps(LARGEST_SHIFT, SEARCH_STEP).max_by_key(|&by| (count(by), -by.abs()))?;
        let misfit = |by: TimeDelta| {
            let gain = |(photo, track): (Fix, Fix)| (photo.position.distance(track.position).0 - PLACE.0).min(0.0);
            self.pairs(samples, by).map(gain).sum::<f64>() as i64
        };
        let by = steps(PEAK, TimeDelta::seconds(1)).map(|step| rough + step).min_by_key(|&by| misfit(by))?;

        let (mut places, mut distances) = (Vec::<Fix>::new(), Vec::new());
        for (photo, track) in self.matches(samples, by) {
            distances.push(photo.position.distance(track.position).0);
            if places.iter().all(|place| place.position.distance(photo.position) > PLACE) {
                places.push(photo);
            }
        }
        let support = distances.len();
        let convincing = places.len() >= FEWEST_PLACES
            && support > 2 * unshifted
            && support * 3 >= self.pairs(samples, by).count() * 2;
        let is_rival = |other: TimeDelta| (other - by).abs() > PEAK && count(other) * 4 >= support * 3;
        distances.sort_by(f64::total_cmp);
        (convincing && !steps(ROUTINE, SEARCH_STEP).any(is_rival)).then(|| ClockCheck::Shifted {
            by,
            support,
            residual: Metres(distances[support / 2]),
        })
    }
}

/// The multiples of `step` from `-reach` to `reach`.
fn steps(reach: TimeDelta, step: TimeDelta) -> impl Iterator<Item = TimeDelta> {
    let count = (reach.num_seconds() / step.num_seconds()) as i32;
    (-count..=count).map(move |index| step * index)
}

//! Whether a track's clock agrees with photos that know where they were taken.

use super::Track;
use crate::model::{Fix, Instant, Metres, Position};
use chrono::TimeDelta;
use itertools::Itertools;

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
/// A shift is sought for all devices together, and then for this many by themselves.
const MOST_ROLLS: usize = 4;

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

/// How some samples compare with the track as it is.
struct Tally {
    agreeing: usize,
    contradicting: usize,
    /// At how many different places they agree.
    places: usize,
}

impl Tally {
    fn agrees(&self) -> bool {
        self.agreeing > 0 && self.agreeing >= self.contradicting
    }
}

impl Track {
    /// Compares the track with the true times and own fixes of each device's photos. It is only one person's track,
    /// so a device that it follows outweighs any number that it does not.
    pub fn check_clock(&self, rolls: &[Vec<Sample>]) -> ClockCheck {
        let each = rolls.iter().map(|roll| self.samples(roll)).collect_vec();
        let unshifted = each.iter().map(|samples| self.tally(samples)).collect_vec();
        // Someone who follows the same route later agrees at most where it starts.
        if unshifted.iter().any(|tally| tally.agrees() && tally.places > 1) {
            return ClockCheck::Agrees;
        }
        let all = self.samples(&rolls.concat());
        let agreeing = unshifted.iter().map(|tally| tally.agreeing).max().unwrap_or_default();
        let busiest =
            each.iter().filter(|samples| samples.len() < all.len()).k_largest_by_key(MOST_ROLLS, |it| it.len());
        match std::iter::once(&all).chain(busiest).find_map(|samples| self.shift(samples, agreeing)) {
            Some(ClockCheck::Shifted { by, .. }) if by.abs() < SMALLEST_SHIFT => ClockCheck::Agrees,
            Some(shifted) => shifted,
            None if unshifted.iter().any(Tally::agrees) => ClockCheck::Agrees,
            None if self.tally(&all).contradicting >= FEWEST_CONTRADICTIONS => ClockCheck::Disagrees,
            None => ClockCheck::CannotTell,
        }
    }

    /// The unbroken stretches from the first of some photos to the last, on their clock. There are none if the track is
    /// not where any of the photos is.
    pub fn followed_by(&self, photos: &[Sample]) -> Vec<Vec<Position>> {
        let behind = match self.check_clock(&[photos.to_vec()]) {
            ClockCheck::Agrees => TimeDelta::zero(),
            ClockCheck::Shifted { by, .. } => by,
            ClockCheck::Disagrees | ClockCheck::CannotTell => return Vec::new(),
        };
        let Some((first, last)) = photos.iter().map(|photo| photo.0 - behind).minmax().into_option() else {
            return Vec::new();
        };
        let before = |instant: Instant| self.points.partition_point(|point| point.0 < instant);
        let stretches = self.points[before(first - PEAK)..before(last + PEAK)].chunk_by(|a, b| b.0 - a.0 <= PEAK);
        stretches.map(|points| points.iter().map(|point| point.1.position).collect()).collect()
    }

    fn tally(&self, samples: &[Sample]) -> Tally {
        let (agreeing, contradicting): (Vec<_>, Vec<_>) =
            self.pairs(samples, TimeDelta::zero()).partition(|(photo, track)| photo.gap(*track) <= PLACE);
        Tally { agreeing: agreeing.len(), contradicting: contradicting.len(), places: places(&agreeing) }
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
        if samples.len() < FEWEST_PLACES || samples.len() <= 2 * unshifted {
            return None;
        }
        let count = |by| self.matches(samples, by).count();
        let rough = steps(LARGEST_SHIFT, SEARCH_STEP).max_by_key(|&by| (count(by), -by.abs()))?;
        let misfit = |by: TimeDelta| {
            let gain = |(photo, track): (Fix, Fix)| (photo.position.distance(track.position).0 - PLACE.0).min(0.0);
            self.pairs(samples, by).map(gain).sum::<f64>() as i64
        };
        let by = steps(PEAK, TimeDelta::seconds(1)).map(|step| rough + step).min_by_key(|&by| misfit(by))?;

        let matches = self.matches(samples, by).collect_vec();
        let mut distances =
            matches.iter().map(|(photo, track)| photo.position.distance(track.position).0).collect_vec();
        let support = distances.len();
        let convincing = places(&matches) >= FEWEST_PLACES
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

/// The number of different places among the photos of some pairs.
fn places(pairs: &[(Fix, Fix)]) -> usize {
    let mut places: Vec<Fix> = Vec::new();
    for (photo, _) in pairs {
        if places.iter().all(|place| place.position.distance(photo.position) > PLACE) {
            places.push(*photo);
        }
    }
    places.len()
}

/// The multiples of `step` from `-reach` to `reach`.
fn steps(reach: TimeDelta, step: TimeDelta) -> impl Iterator<Item = TimeDelta> {
    let count = (reach.num_seconds() / step.num_seconds()) as i32;
    (-count..=count).map(move |index| step * index)
}
